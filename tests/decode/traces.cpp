#include "tests/decode/traces.h"

#include "tests/harness/rgp_capture.h"

#include <map>

namespace fs = std::filesystem;

static gpu_generation generation_of(const std::string &folder)
{
    /* In order, so that a longer prefix overrides a shorter one. */
    const std::map<std::string, gpu_generation> prefixes = {
        {"gfx9", GPU_GFX9},   {"gfx10", GPU_GFX10},    {"gfx103", GPU_GFX10_3},
        {"gfx11", GPU_GFX11}, {"gfx115", GPU_GFX11_5}, {"gfx12", GPU_GFX12},
    };
    std::optional<gpu_generation> found;
    for (const auto &[prefix, generation] : prefixes) {
        if (folder.find(prefix) != std::string::npos)
            found = generation;
    }
    if (!found)
        throw std::runtime_error("no chip in the name of " + folder);
    return *found;
}

/* A table of waves is named after the dispatch alone, without the stream's engine. */
static std::string stem_of(fs::path stream)
{
    std::string stem = stream.replace_extension();
    std::string dispatch = stem.substr(0, stem.rfind("_se"));
    return fs::exists(dispatch + ".waves.tsv") ? dispatch : stem;
}

std::vector<Trace> real_traces()
{
    std::vector<Trace> traces;
    for (const fs::path &file : fs::recursive_directory_iterator(REFERENCE_DIR "/traces")) {
        fs::path folder = file.parent_path();
        if (file.extension() == ".sqtt") {
            traces.push_back({stem_of(file), generation_of(folder.filename()), read_file(file)});
        } else if (file.extension() == ".rgp") {
            RgpCapture capture(read_file(file));
            EXPECT_TRUE(capture.sound) << capture.fault.reason;
            for (const rgp_stream &stream : items_of(capture.file.streams))
                traces.push_back({folder / ("se" + std::to_string(stream.desc.engine)), capture.file.generation,
                                  std::string(stream.tokens, stream.tokens + stream.size_bytes)});
        }
    }
    return traces;
}
