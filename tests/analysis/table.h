/* What `sqtt dump` wrote. */
#pragma once

#include "tests/harness/rgp_capture.h"

#include <map>

using Row = std::map<std::string, std::string>;

inline Words cells_of(const std::string &line, char separator)
{
    Words cells{""};
    bool is_quoted = false;
    for (size_t i = 0; i < line.size(); i++) {
        if (is_quoted && line.compare(i, 2, "\"\"") == 0)
            cells.back() += line[i++];
        else if (line[i] == '"')
            is_quoted = !is_quoted;
        else if (line[i] == separator && !is_quoted)
            cells.emplace_back();
        else
            cells.back() += line[i];
    }
    return cells;
}

inline std::vector<Row> rows_of(const std::string &text, char separator = ',')
{
    std::vector<Row> rows;
    Words lines = lines_of(text), columns = cells_of(lines.at(0), separator);
    for (size_t i = 1; i < lines.size(); i++) {
        Words cells = cells_of(lines[i], separator);
        EXPECT_EQ(cells.size(), columns.size()) << lines[i];
        rows.emplace_back();
        for (size_t j = 0; j < columns.size(); j++)
            rows.back()[columns[j]] = cells.at(j);
    }
    return rows;
}

/* Some columns of each row, with spaces between. */
inline Words pick(const std::vector<Row> &rows, const Words &columns)
{
    Words picked;
    for (const Row &row : rows) {
        std::string line;
        for (const std::string &column : columns)
            line += " " + row.at(column);
        picked.push_back(line.substr(1));
    }
    return picked;
}

inline uint64_t sum_of(const std::vector<Row> &rows, const std::string &column)
{
    uint64_t sum = 0;
    for (const Row &row : rows)
        sum += std::stoull(row.at(column));
    return sum;
}

inline Words sorted(Words words)
{
    std::sort(words.begin(), words.end());
    return words;
}

inline const Words SQTT{BIN_DIR "/sqtt"};

/* A table of a capture that gives no reason for a warning. */
inline std::vector<Row> dump(const Scratch &scratch, const Words &arguments)
{
    Outcome outcome = scratch.run(SQTT + Words{"dump"} + arguments);
    EXPECT_EQ(outcome.status, 0);
    for (const std::string &line : lines_of(outcome.err))
        EXPECT_THAT(line, testing::HasSubstr(": Note: "));
    return rows_of(outcome.out);
}

/* Pairs starts and ends, given in the order of the stream, into lines of "se cu simd slot begin end". */
class WavePairs
{
  public:
    void add(const std::string &place, const std::string &time, bool starts)
    {
        if (starts)
            begins[place] = time;
        else
            waves.push_back(place + " " + begins.at(place) + " " + time);
    }

    void expect_as_in(const std::vector<Row> &rows) const
    {
        EXPECT_EQ(sorted(pick(rows, {"se", "cu", "simd", "slot", "begin", "end"})), sorted(waves));
    }

    Words waves;

  private:
    std::map<std::string, std::string> begins;
};
