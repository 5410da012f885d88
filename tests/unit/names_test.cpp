/* Names from SPIR-V, and lists of them. */
#include "tests/harness/harness.h"

extern "C" {
#include "common/spirv_name.h"
#include "common/text.h"
}

#include <spirv/unified1/spirv.h>

#include <cstring>

struct Instruction {
    SpvOp opcode;
    std::vector<uint32_t> operands;
    std::string text;
};

static std::string name_of(const std::vector<Instruction> &instructions)
{
    std::vector<uint32_t> words{SpvMagicNumber, 0x10000, 0, 100, 0};
    for (const Instruction &instruction : instructions) {
        size_t text_words = instruction.text.empty() ? 0 : instruction.text.size() / 4 + 1;
        words.push_back((1 + instruction.operands.size() + text_words) << SpvWordCountShift | instruction.opcode);
        words.insert(words.end(), instruction.operands.begin(), instruction.operands.end());
        words.resize(words.size() + text_words);
        memcpy(words.data() + words.size() - text_words, instruction.text.data(), instruction.text.size());
    }
    char name[16];
    spirv_name(words.data(), words.size(), name, sizeof(name));
    return name;
}

TEST(SpirvName, TheSourceFileComesBeforeTheFunctionsName)
{
    Instruction entry{SpvOpEntryPoint, {5, 4}, "main"}, function{SpvOpName, {4}, "BlurCS"};
    Instruction file{SpvOpString, {1}, "C:\\game/fx\\blur.hlsl"}, source{SpvOpSource, {5, 600, 1}, ""};
    EXPECT_EQ(name_of({entry, file, source, function}), "blur.hlsl");
    EXPECT_EQ(name_of({entry, file, {SpvOpName, {3}, "other"}, function}), "BlurCS");
    EXPECT_EQ(name_of({entry, {SpvOpEntryPoint, {5, 6}, "second"}, function}), "");
    EXPECT_EQ(name_of({entry, {SpvOpName, {4, 0x41414141}, ""}}), "");
    EXPECT_EQ(name_of({entry, {SpvOpName, {4}, std::string(40, 'x')}}), std::string(15, 'x'));
}

TEST(TextList, HoldsEachItemOnceAndIsCutAtItsEnd)
{
    char list[24] = "";
    for (const char *item : {"shadow", "", "shadow", "dow", "shad", "dow", "transparent"})
        text_list_add(list, sizeof(list), " | ", item);
    EXPECT_STREQ(list, "shadow | dow | shad | t");
}
