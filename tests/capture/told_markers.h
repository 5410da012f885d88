/* A trace's markers as text, without their ids and hashes. */
#pragma once

#include "tests/capture/layer_test.h"

struct Told {
    marker_type type;
    std::vector<uint32_t> words;

    marker head() const
    {
        marker kept{type};
        std::copy_n(words.begin(), std::min<size_t>(words.size(), MARKER_KEPT_WORDS), kept.words);
        return kept;
    }

    std::string label() const
    {
        uint32_t step = FIELD_OF(MARKER_USER_EVENT_TYPE, words[0]);
        if (step == USER_EVENT_POP)
            return ")";
        const char *text = (const char *)(words.data() + 2);
        return (step == USER_EVENT_PUSH ? "(" : "!") + std::string(text, strnlen(text, words[1]));
    }

    std::string event() const
    {
        return marker_event_name(FIELD_OF(MARKER_EVENT_TYPE, words[0]));
    }
};

/* From the simulator's log, because RADV's file has no tokens where a shader copies them. */
inline std::vector<Told> told_in(const std::string &effects)
{
    std::vector<Told> told;
    std::vector<uint32_t> words;
    marker_reader reader{};
    for (const std::string &line : lines_of(traced_part(effects))) {
        token word{};
        marker whole;
        if (sscanf(line.c_str(), "userdata %x", &word.word) != 1)
            continue;
        words.push_back(word.word);
        if (marker_reader_feed(&reader, &word, &whole))
            told.push_back({whole.type, std::exchange(words, {})});
    }
    return told;
}

/* Command buffers in braces, with their labels and the program's events. Those with neither are left out. */
inline std::string outline_of(const std::string &effects)
{
    std::string text;
    for (const Told &told : told_in(effects)) {
        if (told.type == MARKER_COMMAND_BUFFER_START || told.type == MARKER_COMMAND_BUFFER_END)
            text += told.type == MARKER_COMMAND_BUFFER_START ? "{ " : "} ";
        if (told.type == MARKER_USER_EVENT)
            text += told.label() + " ";
        if (told.type == MARKER_EVENT && FIELD_OF(MARKER_EVENT_TYPE, told.words[0]) <= EVENT_DISPATCH_INDIRECT)
            text += told.event() + " ";
    }
    return std::regex_replace(text, std::regex("\\{ \\} "), "");
}

inline Words scene(const std::string &name, int frames = 5)
{
    return {BIN_DIR "/sqtt-markers", "--scene", name, "--frames", std::to_string(frames)};
}
