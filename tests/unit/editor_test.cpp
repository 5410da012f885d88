/* The editor on streams that the test programs cannot make RADV write. */
#include "tests/harness/harness.h"

extern "C" {
#include "gpu/marker.h"
#include "gpu/registers.h"
#include "pm4/editor.h"
}

#include <map>
#include <random>

using Dwords = std::vector<uint32_t>;
using testing::HasSubstr;

constexpr uint64_t FIRST = 0x10000, SECOND = 0x20000, THIRD = 0x30000, ANCHORS = 0x40000, BLOCKS = 1ull << 32;

static Dwords operator+(Dwords first, const Dwords &second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

static Dwords packet(pm4_opcode opcode, const Dwords &body, uint32_t flags = 0)
{
    return Dwords{pm4_header(opcode, body.size()) | flags} + body;
}

static Dwords jump(uint64_t address, size_t dwords, uint32_t flags)
{
    return packet(PM4_INDIRECT_BUFFER, {uint32_t(address), 0, uint32_t(dwords) | flags});
}

static Dwords set_sh(uint32_t reg, const Dwords &values)
{
    return packet(PM4_SET_SH_REG, Dwords{(reg - PM4_SH_REGISTERS) / 4} + values);
}

static Dwords anchor(uint64_t address, uint32_t value)
{
    return packet(PM4_COPY_DATA, {PM4_COPY_IMMEDIATE, value, 0, uint32_t(address), 0});
}

static const Dwords DRAW = packet(PM4_DRAW_INDEX_AUTO, {3, 2}), DISPATCH = packet(PM4_DISPATCH_DIRECT, {1, 1, 1, 1});

class Editor : public testing::Test
{
  protected:
    /* The opcodes of the copy; a run of userdata writes is "markers". A refusal gives its reason. */
    std::string edit(const Dwords &stream, const char *chip = "navi31", pm4_ring ring = PM4_RING_GRAPHICS)
    {
        memory[FIRST] = stream;
        gpu_info_init_nominal(&info, gpu_chip_by_name(chip));
        auto state = std::make_unique<marking>();
        shader_state_init(&state->shaders, &info);
        uint32_t spare = 1000;
        state->next_spare_index = &spare;
        state->user = this;
        state->identify = [](void *user, const shader_set *shaders, shader_state *) {
            static_cast<Editor *>(user)->identified.push_back(*shaders);
            return 1 + shaders->stages[STAGE_GS].address + shaders->stages[STAGE_PS].address;
        };
        state->name = [](void *, uint64_t, uint32_t) {};
        pm4_editor editor{read, new_block, read_script, this, ANCHORS, counters_run};
        pm4_ib ib{FIRST, uint32_t(stream.size())};
        pm4_edit_result result = pm4_edit(&editor, state.get(), ring, &ib);
        counts = state->counts;
        EXPECT_EQ(ib.address == FIRST, result != PM4_EDITED);
        return result == PM4_EDITED ? describe(ib) : result == PM4_REFUSED ? editor.refusal : "unchanged";
    }

    std::map<uint64_t, Dwords> memory;
    std::map<uint32_t, std::string> scripts;
    std::vector<Dwords> blocks;
    size_t block_limit = 100;
    bool counters_run = false;
    Dwords userdata, copied;
    std::vector<shader_set> identified;
    gpu_info info;
    marking_counts counts;

  private:
    static const uint32_t *read(void *user, pm4_ib ib, unsigned)
    {
        auto &memory = static_cast<Editor *>(user)->memory;
        return memory.count(ib.address) && memory[ib.address].size() >= ib.dwords ? memory[ib.address].data() : nullptr;
    }

    static const char *read_script(void *user, uint32_t id, size_t *size_bytes)
    {
        const std::string &script = static_cast<Editor *>(user)->scripts[id];
        *size_bytes = script.size();
        return script.data();
    }

    static bool new_block(void *user, pm4_block *block)
    {
        auto *test = static_cast<Editor *>(user);
        if (test->blocks.size() == test->block_limit)
            return false;
        test->blocks.emplace_back(EDITOR_BLOCK_DWORDS);
        *block = {test->blocks.back().data(), test->blocks.size() * BLOCKS, EDITOR_BLOCK_DWORDS};
        return true;
    }

    std::string describe(pm4_ib ib)
    {
        std::ostringstream text;
        bool in_markers = false;
        pm4_ib way_back{};
        while (ib.dwords) {
            ib = ib.address < BLOCKS ? way_back : ib;
            EXPECT_EQ(ib.dwords % PM4_IB_PAD_DWORDS, 0u);
            const uint32_t *at = blocks.at(ib.address / BLOCKS - 1).data() + ib.address % BLOCKS / 4,
                           *end = at + ib.dwords;
            for (ib = {}; at < end; at += pm4_packet_dwords(*at)) {
                uint32_t opcode = FIELD_OF(PM4_OPCODE, *at);
                bool is_marker = opcode == PM4_SET_UCONFIG_REG && at[1] >= pm4_uconfig_offset(0x30d08) &&
                                 at[1] <= pm4_uconfig_offset(0x30d1c);
                Dwords &sink = is_marker ? userdata : copied;
                sink.insert(sink.end(), at + (is_marker ? 2 : 0), at + pm4_packet_dwords(*at));
                if (opcode == PM4_WRITE_DATA && pm4_packet_dwords(*at) == 8)
                    way_back = {pm4_address(at + 5), at[7] & PM4_IB_DWORDS};
                if (opcode == PM4_INDIRECT_BUFFER && (at[3] & PM4_IB_CHAIN))
                    ib = {pm4_address(at + 1), at[3] & PM4_IB_DWORDS};
                else if (is_marker && !in_markers)
                    text << "markers ";
                else if (!is_marker && opcode != PM4_NOP)
                    text << std::hex << opcode << " ";
                in_markers = is_marker;
            }
            EXPECT_EQ(at, end);
        }
        return text.str();
    }
};

TEST_F(Editor, AStreamWithNoWorkGoesInAsItIs)
{
    EXPECT_EQ(edit(set_sh(0xb830, {1}) + Dwords{0xffff1000} + anchor(ANCHORS + 4096, 1)), "unchanged");
}

TEST_F(Editor, AnchorsBecomeTheBoundsOfACommandBuffer)
{
    EXPECT_EQ(edit(anchor(ANCHORS, FIELD(MARKER_COMMAND_BUFFER_ID, 42)) + DRAW + anchor(ANCHORS + 4, 0)),
              "markers 2d 46 markers ");
    EXPECT_EQ(userdata, (Dwords{0x1501, 0, 0, 7, 0x2a0c, 1, 0, 0x206, 0, 42, 0, 0x8000206, 0x1502, 0, 0}));
}

TEST_F(Editor, NothingComesBetweenACondExecAndWhatItSkips)
{
    Dwords span = packet(PM4_COND_EXEC, {0, 0, 0, 8}) + set_sh(0xb900, {1}) + DISPATCH;
    EXPECT_EQ(edit(span, "navi31", PM4_RING_COMPUTE), "markers 22 76 15 46 markers ");
}

TEST_F(Editor, NothingComesBetweenAGfx9ReleaseAndItsGuard)
{
    Dwords barrier = anchor(ANCHORS + 4 * ANCHOR_CALL, CALL_FLUSHING_BARRIERS);
    Dwords flush = packet(PM4_EVENT_WRITE, {PM4_EVENT_ZPASS_DONE, 0, 0}) +
                   packet(PM4_RELEASE_MEM, {PM4_EVENT_FLUSH_COLOUR_AND_DEPTH, 0, 0, 0, 0, 0, 0});
    EXPECT_EQ(edit(barrier + DISPATCH + set_sh(0xb900, {1}) + flush + DISPATCH, "vega10"),
              "markers 15 46 markers 76 markers 46 49 markers 15 46 markers ");
}

TEST_F(Editor, ADispatchWithABaseHasItsOwnSize)
{
    edit(set_sh(GFX9_COMPUTE_START_X, {10, 20, 30}) + packet(PM4_DISPATCH_DIRECT, {11, 22, 33, 1}));
    EXPECT_EQ(Dwords(userdata.end() - 7, userdata.end() - 4), (Dwords{1, 2, 3}));
}

TEST_F(Editor, NothingComesBetweenMergedDraws)
{
    Dwords merged = packet(PM4_DRAW_INDEX_2, {9, 0, 0, 3, GFX10_VGT_DRAW_INITIATOR__NOT_EOP});
    Dwords last = packet(PM4_DRAW_INDEX_2, {9, 0, 0, 3, 0});
    EXPECT_EQ(edit(merged + merged + last + DRAW), "markers 27 27 27 46 markers 2d 46 markers ");
    EXPECT_THAT(edit(merged), HasSubstr("merged draws"));
}

TEST_F(Editor, TheGfx12WorkaroundStaysBehindItsDraw)
{
    Dwords workaround = packet(PM4_RELEASE_MEM, {0x528, 0, 0, 0, 0, 0, 0});
    EXPECT_EQ(edit(packet(PM4_NUM_INSTANCES, {5}) + DRAW + workaround, "gfx1201"), "2f markers 2d 49 46 markers ");
    EXPECT_EQ(Dwords(userdata.end() - 6, userdata.end() - 4), (Dwords{0x5f, 3}));
}

TEST_F(Editor, AMarkerEventHasItsDrawsPredicate)
{
    edit(packet(PM4_DRAW_INDEX_AUTO, {3, 2}, PM4_PREDICATED));
    EXPECT_EQ(Dwords(copied.begin() + 3, copied.begin() + 5), packet(PM4_EVENT_WRITE, {0x35}, PM4_PREDICATED));
}

TEST_F(Editor, AMultiDrawSendsItsOwnMarkerEvents)
{
    EXPECT_EQ(edit(packet(PM4_DRAW_INDIRECT_MULTI, {0, 0, 0, 1u << 30, 4, 0, 0, 16, 2})), "markers 2c markers ");
    EXPECT_EQ(copied[4], 3u << 29);
    EXPECT_EQ(FIELD_OF(MARKER_EVENT_TYPE, userdata[8]), EVENT_DRAW_INDIRECT_COUNT);
}

TEST_F(Editor, CallsAndChainsAreFlattened)
{
    memory[THIRD] = DISPATCH;
    memory[SECOND] = DRAW + jump(THIRD, DISPATCH.size(), PM4_IB_CHAIN);
    EXPECT_EQ(edit(jump(SECOND, memory[SECOND].size(), 0) + DRAW + jump(THIRD, DISPATCH.size(), PM4_IB_CHAIN)),
              "markers 2d 46 markers 15 46 markers 2d 46 markers 15 46 markers ");
}

TEST_F(Editor, ACallToGeneratedCommandsStaysAsItIs)
{
    Dwords call = packet(PM4_INDIRECT_BUFFER, {THIRD, 0, 8}, PM4_PREDICATED);
    EXPECT_EQ(edit(DRAW + call + DRAW), "markers 2d 46 markers 3f 46 markers 2d 46 markers ");
    EXPECT_EQ(Dwords(copied.begin() + 5, copied.begin() + 9), call);
    EXPECT_EQ(counts.unmarked_calls, 1u);
}

TEST_F(Editor, GeneratedCommandsOnAComputeRingReturnToTheCopy)
{
    memory[SECOND] = DISPATCH + anchor(ANCHORS + 4, 0);
    Dwords way_back = packet(PM4_WRITE_DATA, Dwords{0, THIRD, 0} + jump(SECOND, memory[SECOND].size(), PM4_IB_CHAIN));
    Dwords trip = way_back + Dwords{0xffff1000} + jump(THIRD + 256, 8, PM4_IB_CHAIN);
    EXPECT_EQ(edit(DISPATCH + trip, "navi31", PM4_RING_COMPUTE), "markers 15 46 markers 37 46 markers 15 46 markers ");
    EXPECT_EQ(counts.unmarked_calls, 1u);
    EXPECT_EQ(edit(packet(pm4_opcode(0x59), {0}) + trip, "navi31", PM4_RING_COMPUTE), "unknown packet 0x59");
    EXPECT_EQ(counts.anchored_ends, 1u);
    EXPECT_EQ(counts.hidden_chains, 0u);
}

TEST_F(Editor, ComputeCountersAreEnabledWhereTheStartJobCannotReach)
{
    counters_run = true;
    EXPECT_EQ(edit(DISPATCH + DISPATCH), "markers 15 46 markers 15 46 markers ");
    EXPECT_EQ(edit(DISPATCH + DISPATCH, "gfx1201"), "76 markers 15 46 markers 15 46 markers ");
    EXPECT_EQ(edit(DISPATCH, "navi31", PM4_RING_COMPUTE), "76 markers 15 46 markers 76 ");
}

TEST_F(Editor, WhatItDoesNotKnowGoesInUnedited)
{
    memory[SECOND] = jump(THIRD, 3, 0);
    EXPECT_EQ(edit(DRAW + packet(pm4_opcode(0x59), {0})), "unknown packet 0x59");
    EXPECT_EQ(edit(DRAW + Dwords{0x80000000}), "malformed packet");
    EXPECT_EQ(edit(Dwords(DRAW.begin(), DRAW.end() - 1)), "malformed packet");
    EXPECT_THAT(edit(DRAW + jump(THIRD, 8, PM4_IB_CHAIN)), HasSubstr("read-only"));
    EXPECT_THAT(edit(DISPATCH + jump(THIRD, 8, 0), "navi31", PM4_RING_COMPUTE), HasSubstr("compute ring"));
    EXPECT_EQ(edit(packet(PM4_INDIRECT_BUFFER, {SECOND, 0, 4}, PM4_PREDICATED)), "conditional jump");
    EXPECT_EQ(edit(jump(SECOND, 4, 0)), "a call inside a call");
    EXPECT_EQ(edit(packet(PM4_COND_EXEC, {0, 0, 0, 4}) + jump(SECOND, 4, 0)), "conditional jump");
    EXPECT_THAT(edit(packet(PM4_COND_EXEC, {0, 0, 0, 9}) + DRAW), HasSubstr("past the end"));
    EXPECT_EQ(edit(jump(FIRST, 4, PM4_IB_CHAIN)), "its chain does not end");
}

TEST_F(Editor, TheAnchorsOfAnUneditedIbAreCounted)
{
    Dwords unknown = packet(pm4_opcode(0x59), {0}), end = anchor(ANCHORS + 4, 0), of_another = anchor(ANCHORS + 4, 1);
    memory[SECOND] = end + of_another;
    edit(end + unknown + jump(THIRD, 8, 0) + jump(SECOND, memory[SECOND].size(), PM4_IB_CHAIN));
    EXPECT_EQ(counts.anchored_ends, 2u);
    EXPECT_EQ(counts.hidden_chains, 0u);
    edit(end + jump(THIRD, 8, PM4_IB_CHAIN));
    EXPECT_EQ(counts.hidden_chains, 1u);
}

TEST_F(Editor, ALongCopyIsChainedThroughBlocks)
{
    Dwords stream;
    for (int i = 0; i < 50000; i++)
        stream.insert(stream.end(), DRAW.begin(), DRAW.end());
    std::string opcodes = edit(stream);
    EXPECT_GE(blocks.size(), 3u);
    EXPECT_EQ(std::count(opcodes.begin(), opcodes.end(), 'd'), 50000);
    block_limit = blocks.size() + 1;
    EXPECT_THAT(edit(stream), HasSubstr("no GPU memory"));
}

TEST_F(Editor, APixelShaderBelongsOnlyToThePipelineThatSetIt)
{
    auto vertex = [](uint32_t page) { return set_sh(0xb320, {page}) + set_sh(0xb228, {0, 0}); };
    Dwords prolog = set_sh(0xb320, {9});
    edit(vertex(1) + set_sh(0xb020, {2}) + DRAW + prolog + DRAW + vertex(3) + DRAW + DRAW);
    ASSERT_EQ(identified.size(), 3u);
    EXPECT_EQ(identified[0].stages[STAGE_PS].address, 0x200u);
    EXPECT_EQ(identified[1].stages[STAGE_PS].address, 0x200u);
    EXPECT_EQ(identified[2].stages[STAGE_PS].address, 0u);
    EXPECT_EQ(identified[2].stages[STAGE_GS].address, 0x300u);
}

TEST_F(Editor, EveryFormOfRegisterWriteNamesAShader)
{
    uint32_t low = (GFX9_COMPUTE_PGM_LO - PM4_SH_REGISTERS) / 4;
    edit(packet(PM4_SET_SH_REG_INDEX, {3u << 28 | low, 1, 0x80}) + DISPATCH +
         packet(PM4_SET_SH_REG_PAIRS, {7, 7, low, 2}) + DISPATCH +
         packet(PM4_SET_SH_REG_PAIRS_PACKED, {2, low | 7 << 16, 3, 7}) + DISPATCH +
         packet(PM4_SET_SH_REG_PAIRS_PACKED_N, {2, 7 | low << 16, 7, 4}) + DISPATCH);
    ASSERT_EQ(identified.size(), 4u);
    for (uint64_t i = 0; i < 4; i++)
        EXPECT_EQ(identified[i].stages[STAGE_CS].address, 0x800000000000 | (i + 1) << 8);
}

/* The sanitizers, and the checks on each copy, judge this one. */
TEST_F(Editor, DamagedStreamsAreEditedOrRefused)
{
    std::mt19937 random(1);
    const Dwords whole = set_sh(0xb830, {1, 2}) + packet(PM4_COND_EXEC, {0, 0, 0, 5}) + DISPATCH + anchor(ANCHORS, 0) +
                         packet(PM4_DRAW_INDIRECT_MULTI, Dwords(9)) + DRAW + packet(PM4_RELEASE_MEM, Dwords(7));
    size_t edited = 0;
    for (int round = 0; round < 1000; round++) {
        Dwords stream = whole;
        stream[random() % stream.size()] ^= 1u << random() % 32;
        stream.resize(stream.size() - random() % 2 * (random() % 12));
        blocks.clear();
        edited += edit(stream, "gfx1201").find("markers") != std::string::npos;
    }
    EXPECT_GT(edited, 100u);
    EXPECT_LT(edited, 900u);
}

/* What runs, without the NOPs and jumps that only place it the events that we add and the anchors that we drop. */
static Dwords essence(const Dwords &stream)
{
    Dwords kept;
    for (size_t at = 0, dwords; at < stream.size(); at += dwords) {
        dwords = pm4_packet_dwords(stream[at]);
        uint32_t opcode = FIELD_OF(PM4_OPCODE, stream[at]);
        if (opcode != PM4_NOP && opcode != PM4_INDIRECT_BUFFER && opcode != PM4_EVENT_WRITE && opcode != PM4_COPY_DATA)
            kept.insert(kept.end(), &stream[at], &stream[at] + dwords);
    }
    return kept;
}

TEST_F(Editor, ACopyLessItsMarkersIsTheOriginalAndKeepsEachUnitWhole)
{
    std::mt19937 random(3);
    for (uint32_t id = 1; id < CALL_COUNT; id++)
        scripts[id] = "([)!@"[id % 5] + std::string(id * 40, 'x') + '\0';
    for (int round = 0; round < 60; round++) {
        std::vector<Dwords> units;
        Dwords original = DRAW, next;
        memory.clear();
        /* Built from the last IB to the first, since a jump holds its target's size. */
        for (uint64_t address = SECOND + random() % 4 * 0x100; address >= SECOND; address -= 0x100) {
            Dwords ib;
            for (size_t count = 1 + random() % 30; count--;) {
                uint32_t tag = random();
                Dwords state = set_sh(0xb900, Dwords(1 + random() % 3000 / 1000 * 2500, tag));
                Dwords merged = packet(PM4_DRAW_INDEX_2, {9, tag, 0, 3, GFX10_VGT_DRAW_INITIATOR__NOT_EOP});
                Dwords choices[] = {state,
                                    DRAW,
                                    DISPATCH,
                                    packet(PM4_ACQUIRE_MEM, {0, tag, 0, 0, 0, 0, GCR_GL2_WRITE_BACK}),
                                    merged + state + merged + DRAW,
                                    packet(PM4_COND_EXEC, {tag, 0, 0, uint32_t(state.size() + 5)}) + state + DISPATCH};
                units.push_back(choices[random() % std::size(choices)]);
                ib = ib + units.back();
                if (random() % 2)
                    ib = ib + anchor(ANCHORS + 4 * (random() % ANCHOR_KIND_COUNT), random() % CALL_COUNT);
            }
            original = ib + original;
            memory[address] = ib + next;
            next = jump(address, memory[address].size(), PM4_IB_CHAIN);
        }
        copied.clear();
        blocks.clear();
        edit(jump(SECOND, memory[SECOND].size(), 0) + DRAW);
        ASSERT_TRUE(essence(copied) == essence(original)) << "round " << round;
        for (const Dwords &unit : units)
            ASSERT_TRUE(std::any_of(blocks.begin(), blocks.end(),
                                    [&](const Dwords &block) {
                                        return std::search(block.begin(), block.end(), unit.begin(), unit.end()) !=
                                               block.end();
                                    }))
                << "round " << round;
    }
}
