/* Tokens that no real trace holds, put together field by field from the published layouts. */
#include "tests/decode/decoded.h"
#include "tests/decode/packed.h"
#include "tests/harness/harness.h"

using testing::ElementsAre;

static Words events_of(gpu_generation generation, const std::vector<Fields> &tokens)
{
    Words events;
    for (const token &token : decode(generation, pack(tokens)).tokens) {
        std::ostringstream line;
        line << token.time;
        if (token.kind == TOKEN_LOST)
            line << " lost";
        else if (token.kind == TOKEN_USERDATA)
            line << " userdata " << std::hex << token.word;
        else
            line << (token.kind == TOKEN_WAVE_START ? " start " : " end ") << +token.cu << "/" << +token.simd << "/"
                 << +token.slot;
        events.push_back(line.str());
    }
    return events;
}

constexpr uint64_t ONES = ~UINT64_C(0);

struct Sample {
    token_kind kind;
    uint64_t clocks;
    Fields fields;
};

/* Packs the samples one after another, so that a wrong length spoils all that follow. */
static void expect_samples(gpu_generation generation, const std::vector<Sample> &samples)
{
    std::vector<Fields> tokens;
    tokens.reserve(samples.size());
    for (const Sample &sample : samples)
        tokens.push_back(sample.fields);
    Decoded decoded = decode(generation, pack(tokens), TOKEN_ALL_KINDS);
    uint64_t time = 0, offset_bits = 0;
    for (size_t i = 0; i < samples.size(); i++) {
        SCOPED_TRACE("sample " + std::to_string(i));
        time += samples[i].clocks;
        ASSERT_EQ(decoded.tokens.at(i).offset_nibbles * 4, offset_bits);
        ASSERT_EQ(decoded.tokens.at(i).kind, samples[i].kind);
        ASSERT_EQ(decoded.tokens.at(i).time, time);
        for (Field field : samples[i].fields)
            offset_bits += field.width;
    }
    EXPECT_EQ(decoded.end_nibbles * 4, (offset_bits + 7) / 8 * 8);
}

static Fields rdna_register(uint64_t delta, uint64_t address, uint64_t data)
{
    return {{4, 0b1001}, {3, delta}, {9, ONES}, {16, address}, {32, data}};
}

TEST(BuiltTokens, Gfx10StepsOverEveryToken)
{
    const std::vector<Sample> samples = {
        {TOKEN_HEADER, 0, {{7, 0b0010001}, {6, 2}, {51, ONES}}},
        {TOKEN_PADDING, 0, {{4, 0}}},
        {TOKEN_INSTRUCTION, 5, {{3, 0b010}, {1, 1}, {3, 5}, {13, ONES}}},
        {TOKEN_VALU_INSTRUCTION, 6, {{3, 0b011}, {3, 6}, {6, ONES}}},
        {TOKEN_IMMEDIATE, 4, {{4, 0b1101}, {3, 4}, {5, ONES}}},
        {TOKEN_IMMEDIATE_MASK, 5, {{5, 0b00100}, {3, 5}, {16, ONES}}},
        {TOKEN_WAVE_READY, 6, {{5, 0b10100}, {3, 6}, {16, ONES}}},
        {TOKEN_NEW_PC, 5, {{8, 0b00100001}, {3, 5}, {53, ONES}}},
        {TOKEN_WAVE_START, 2, {{5, 0b01100}, {2, 2}, {25, ONES}}},
        {TOKEN_WAVE_START, 2, {{5, 0b11100}, {2, 2}, {41, ONES}}},
        {TOKEN_WAVE_ALLOC, 4, {{5, 0b00101}, {3, 4}, {12, ONES}}},
        {TOKEN_WAVE_END, 5, {{5, 0b10101}, {3, 5}, {12, ONES}}},
        {TOKEN_SHADER_DATA, 6, {{5, 0b00110}, {3, 6}, {44, ONES}}},
        {TOKEN_SHADER_DATA_SHORT, 4, {{5, 0b10110}, {3, 4}, {20, ONES}}},
        {TOKEN_COUNTERS, 2, {{7, 0b0110001}, {2, 2}, {55, ONES}}},
        {TOKEN_SHORT_DELAY, 9 + 4, {{4, 0b1000}, {4, 9}}},
        {TOKEN_MISC, 300, {{7, 0b1010001}, {9, 300}, {1, 0}, {7, ONES}}},
        {TOKEN_LOST, 301, {{7, 0b1010001}, {9, 301}, {1, 1}, {7, 0}}},
        {TOKEN_EVENT, 5, {{8, 0b01100001}, {3, 5}, {13, ONES}}},
        {TOKEN_EVENT_SYNC, 6, {{8, 0b11100001}, {3, 6}, {21, ONES}}},
        {TOKEN_REGISTER, 4, rdna_register(4, 0x2e00, ONES)},
        {TOKEN_REGISTER_INIT, 5, {{7, 0b1110001}, {3, 5}, {54, ONES}}},
        {TOKEN_LONG_DELAY, 0x800000000001, {{7, 1}, {7, ONES}, {2, 1}, {48, 0x800000000001}}},
        {TOKEN_TIMESTAMP, 0, {{7, 1}, {7, 0}, {2, 2}, {48, 123456}}},
        {TOKEN_UNKNOWN, 0, {{4, 0b0111}}},
    };
    expect_samples(GPU_GFX10, samples);
    expect_samples(GPU_GFX10_3, samples);
}

TEST(BuiltTokens, Gfx10YieldsWavesAndUserdata)
{
    const std::vector<Fields> tokens = {
        rdna_register(1, 0xc341, 0x11111111),
        rdna_register(1, 0xc342, 0xdeadbeef),
        {{4, 0}}, /* The next word ends in the middle of a byte. */
        rdna_register(1, 0xc343, 0xf0000001),
        rdna_register(1, 0xc344, 0x22222222),
        /* The opcode, delta, array, SIMD, WGP and slot. */
        {{5, 0b01100}, {2, 3}, {1, 1}, {2, 2}, {3, 4}, {5, 19}, {14, ONES}},
        {{5, 0b11100}, {2, 1}, {1, 0}, {2, 1}, {3, 3}, {5, 6}, {30, ONES}},
        {{5, 0b10101}, {3, 7}, {1, 1}, {2, 2}, {3, 4}, {1, 1}, {5, 19}},
    };
    for (gpu_generation generation : {GPU_GFX10, GPU_GFX10_3}) {
        EXPECT_THAT(events_of(generation, tokens), ElementsAre("2 userdata deadbeef", "3 userdata f0000001",
                                                               "7 start 12/2/19", "8 start 3/1/6", "15 end 12/2/19"));
    }
}

TEST(BuiltTokens, Gfx11TellsLostDataFromDelaysAndTimestamps)
{
    auto long_token = [](uint64_t lost, uint64_t real_time, uint64_t time) {
        return Fields{{7, 1}, {1, 0}, {1, lost}, {1, real_time}, {2, 0}, {36, time}};
    };
    for (gpu_generation generation : {GPU_GFX11, GPU_GFX11_5}) {
        expect_samples(generation, {
                                       {TOKEN_LONG_DELAY, 0x800000001, long_token(0, 0, 0x800000001)},
                                       {TOKEN_LOST, 70, long_token(1, 0, 70)},
                                       {TOKEN_TIMESTAMP, 0, long_token(0, 1, 999)},
                                       {TOKEN_TIMESTAMP, 0, long_token(1, 1, 999)},
                                       /* This bit means lost data only on GFX10. */
                                       {TOKEN_MISC, 3, {{7, 0b1010001}, {9, 3}, {8, 1}}},
                                   });
    }
}

TEST(BuiltTokens, Gfx12StepsOverTheTokensThatChanged)
{
    auto long_token = [](uint64_t lost, uint64_t real_time, uint64_t time) {
        return Fields{{7, 1}, {1, real_time}, {1, lost}, {3, 0}, {52, time}};
    };
    const std::vector<Sample> samples = {
        {TOKEN_LONG_DELAY, 0x8000000000001, long_token(0, 0, 0x8000000000001)},
        {TOKEN_LOST, 70, long_token(1, 0, 70)},
        {TOKEN_TIMESTAMP, 0, long_token(0, 1, 999)},
        {TOKEN_WAVE_ALLOC, 4, {{5, 0b00101}, {3, 4}, {16, ONES}}},
        {TOKEN_SHADER_DATA, 5, {{7, 0b0000110}, {3, 5}, {46, ONES}}},
        {TOKEN_SHADER_DATA_SHORT, 6, {{7, 0b1000110}, {3, 6}, {22, ONES}}},
        {TOKEN_EXEC_COUNT, 4, {{7, 0b1100110}, {3, 4}, {14, ONES}}},
        {TOKEN_EXEC_COUNT, 5, {{6, 0b010110}, {3, 5}, {39, ONES}}},
        {TOKEN_WAVE_START, 2, {{5, 0b11100}, {2, 2}, {25, ONES}, {1, 0}, {7, ONES}}},
        {TOKEN_WAVE_START, 2, {{5, 0b11100}, {2, 2}, {25, ONES}, {1, 1}, {15, ONES}}},
        {TOKEN_NEW_PC, 6, {{8, 0b00100001}, {3, 6}, {61, ONES}}},
    };
    expect_samples(GPU_GFX12, samples);
}

static Fields vega_misc(uint64_t type, uint64_t delta)
{
    return {{4, 0}, {8, delta}, {1, 0}, {3, type}};
}

static Fields vega_register(uint64_t is_write, uint64_t address, uint64_t data)
{
    return {{4, 2}, {1, 1}, {10, 0}, {1, is_write}, {16, address}, {32, data}};
}

static Fields vega_timestamp(uint64_t clocks)
{
    return {{16, 1}, {48, clocks}};
}

TEST(BuiltTokens, Gfx9StepsOverEveryToken)
{
    auto plain = [](token_kind kind, uint64_t opcode, int length_bits) {
        return Sample{kind, 4, {{4, opcode}, {1, 1}, {length_bits - 5, ONES}}};
    };
    const std::vector<Sample> samples = {
        {TOKEN_SHORT_DELAY, 800, vega_misc(0, 200)},
        {TOKEN_LOST, 8, vega_misc(2, 2)},
        {TOKEN_MISC, 12, vega_misc(3, 3)},
        {TOKEN_TIMESTAMP, 0, vega_timestamp(5000)},
        plain(TOKEN_REGISTER, 2, 64),
        plain(TOKEN_WAVE_START, 3, 32),
        plain(TOKEN_WAVE_ALLOC, 4, 16),
        plain(TOKEN_REGISTER, 5, 48),
        plain(TOKEN_WAVE_END, 6, 16),
        plain(TOKEN_EVENT, 7, 16),
        plain(TOKEN_EVENT, 8, 16),
        plain(TOKEN_EVENT, 9, 16),
        plain(TOKEN_INSTRUCTION, 10, 16),
        plain(TOKEN_NEW_PC, 11, 64),
        plain(TOKEN_SHADER_DATA, 12, 48),
        plain(TOKEN_ISSUE, 13, 32),
        plain(TOKEN_COUNTERS, 14, 64),
        plain(TOKEN_REGISTER, 15, 48),
    };
    expect_samples(GPU_GFX9, samples);
}

TEST(BuiltTokens, Gfx9YieldsWavesAndOnlyWritesOfUserdata)
{
    const std::vector<Fields> tokens = {
        vega_register(1, 0xc342, 0xdeadbeef),
        vega_register(0, 0xc342, 1),
        vega_register(1, 0xc343, 2),
        /* The opcode, delta, array, CU, slot and SIMD. */
        {{4, 3}, {1, 0}, {1, 1}, {4, 13}, {4, 9}, {2, 2}, {16, ONES}},
        {{4, 6}, {1, 1}, {1, 1}, {4, 13}, {4, 9}, {2, 2}},
    };
    EXPECT_THAT(events_of(GPU_GFX9, tokens),
                ElementsAre("4 userdata deadbeef", "12 userdata 2", "12 start 29/2/9", "16 end 29/2/9"));
}

TEST(BuiltTokens, Gfx9TimeResetTakesTheTimestampThatFollowsIt)
{
    const Fields reset = vega_misc(1, 0);
    auto mark = [](uint64_t word) { return vega_register(1, 0xc342, word); };
    const std::vector<Fields> tokens = {
        vega_misc(0, 26), /* 104 clocks, of which the first reset takes back 4. */
        reset,
        vega_timestamp(70000),
        mark(1), /* So 70000 on the clock is 100 in the stream. */
        reset,
        mark(2), /* This reset has no timestamp. */
        reset,
        mark(3),
        vega_timestamp(75002), /* This one moves the token before its timestamp too. */
        mark(4),
    };
    EXPECT_THAT(events_of(GPU_GFX9, tokens),
                ElementsAre("104 userdata 1", "108 userdata 2", "5104 userdata 3", "5108 userdata 4"));
}
