/* The C harness as googletest cases use it. */
#pragma once

extern "C" {
#include "tests/harness/process.h"
#include "tests/harness/scratch.h"
}

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

using Words = std::vector<std::string>;

inline Words operator+(Words first, const Words &second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

#define SKIP_WITHOUT_REFERENCE()                 \
    if (!std::filesystem::exists(REFERENCE_DIR)) \
    GTEST_SKIP() << "the reference data is not at " REFERENCE_DIR

inline std::string read_file(const std::string &path)
{
    std::ostringstream text;
    text << std::ifstream(path, std::ios::binary).rdbuf();
    return text.str();
}

inline Words lines_of(const std::string &text)
{
    Words lines;
    std::istringstream stream(text);
    for (std::string line; std::getline(stream, line);)
        lines.push_back(line);
    return lines;
}

struct Outcome {
    int status;
    std::string out, err;
};

/* A folder for one test, and programs that run in it. */
class Scratch
{
  public:
    Scratch() = default;
    Scratch(const Scratch &) = delete;
    ~Scratch()
    {
        scratch_destroy(folder);
    }

    std::string path(const std::string &name = ".") const
    {
        return std::string(folder) + "/" + name;
    }

    process start(const Words &command, const Words &env = {}) const
    {
        process child;
        EXPECT_EQ(process_start(&child, pointers(command).data(), pointers(env).data(), folder), 0);
        return child;
    }

    static Outcome wait(process child, int timeout_seconds = 120)
    {
        process_wait(&child, timeout_seconds);
        Outcome outcome{child.status, child.out, child.err};
        process_finish(&child);
        return outcome;
    }

    Outcome run(const Words &command, const Words &env = {}) const
    {
        return wait(start(command, env));
    }

  private:
    static std::vector<const char *> pointers(const Words &words)
    {
        std::vector<const char *> list;
        for (const std::string &word : words)
            list.push_back(word.c_str());
        list.push_back(nullptr);
        return list;
    }

    char *folder = scratch_create();
};
