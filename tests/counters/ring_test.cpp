/* From the text of COUNTERS to decoded samples and their chunks, on the simulated device. */
#include "tests/counters/signals.h"
#include "tests/harness/rgp_capture.h"
#include "tests/sim/device.h"

extern "C" {
#include "amdgpu/counter_ring.h"
#include "gpu/registers.h"
#include "rgp/counter_chunks.h"
#include "spm/formulas.h"
#include "spm/samples.h"
}

#include <fcntl.h>
#include <map>
#include <random>
#include <set>

using testing::HasSubstr;

struct Counting {
    explicit Counting(Device &device) : device(device)
    {
        EXPECT_TRUE(shared_device_init(&shared, amdgpu_device_get_fd(device.handle), &refusal)) << refusal.reason;
        settings_init(&chosen);
        described.gpu = shared.info;
    }
    Counting(const Counting &) = delete;
    ~Counting()
    {
        counter_ring_finish(&ring, &shared);
        shared_device_finish(&shared);
        settings_finish(&chosen);
    }

    bool prepare(const std::string &names, uint64_t expected_ns = 0)
    {
        snprintf(chosen.counters, sizeof(chosen.counters), "%s", names.c_str());
        counter_ring_finish(&ring, &shared);
        return counter_ring_init(&ring, &shared, &chosen, expected_ns, &refusal);
    }

    Dwords packets(pm4_ring for_ring = PM4_RING_GRAPHICS) const
    {
        Dwords dwords(PM4_COUNTERS_DWORDS);
        pm4_stream stream{dwords.data(), 0, PM4_COUNTERS_DWORDS, false, shared.info.generation, for_ring};
        for (auto emit : {pm4_counters_set_up, pm4_counters_start, pm4_counters_stop, pm4_counters_reset})
            emit(&stream, counter_ring_program(&ring));
        EXPECT_FALSE(stream.overflowed);
        dwords.resize(stream.count);
        return dwords;
    }

    void run(Ip ip = GFX)
    {
        device.run(packets(ip == GFX ? PM4_RING_GRAPHICS : PM4_RING_COMPUTE), ip);
        result = {};
        result.settings = &chosen;
        result.device = &described;
        counter_ring_collect(&ring, &result);
    }

    const double *derived(const std::string &title) const
    {
        for (const counter_series &series : items_of(ring.decoded.derived))
            if (series.title == title)
                return series.values;
        return nullptr;
    }

    Device &device;
    shared_device shared;
    settings chosen;
    capture_device described{};
    counter_ring ring{};
    capture result{};
    problem refusal{};
};

static void on_chip(const std::string &chip, uint32_t clocks, const std::function<void(Counting &)> &scenario)
{
    expect_passes({"SQTT_SIM_CHIP=" + chip, "SQTT_SIM_COUNTER_CLOCKS=" + std::to_string(clocks)}, [&](Device &device) {
        device.prepare_for_tracing();
        Counting counting(device);
        scenario(counting);
    });
}

/* The number of values that are not their counter's signal. `clamped` is set if one was too large for 16 bits. */
static unsigned count_wrong(const Counting &counting, const spm_event &event, uint32_t first_sample, bool &clamped)
{
    const capture_counters &decoded = counting.ring.decoded;
    std::vector<signal_source> sources = sources_of(counting.shared.info, event);
    bool always_32_bits = event.block == SPM_SQ || event.block == SPM_SQG, is_level = strstr(event.name, "LEVEL");
    unsigned found = 0, wrong = 0;
    for (const counter_instance &instance : items_of(decoded.instances)) {
        if (instance.block != sources[0].block || instance.event != event.number)
            continue;
        EXPECT_EQ(instance.instance, found++);
        for (uint32_t sample = 0; sample < decoded.sample_count; sample++) {
            uint32_t signal =
                signal_value(sources.at(instance.instance), first_sample + sample, decoded.interval_clocks);
            if (instance.value_bytes == 2 && !always_32_bits && signal > 0xffff) {
                clamped |= !is_level;
                signal = is_level && event.block == SPM_SQ_WGP ? signal & 0xffff : 0xffff;
            }
            wrong += signal != rgp_number_at((const uint8_t *)instance.values, sample, instance.value_bytes);
        }
    }
    EXPECT_EQ(found, sources.size()) << event.name;
    return wrong;
}

/* PAL's numbers of 16-bit counters, or for SQ and SQG of 32-bit ones. */
static size_t slots_in(const std::string &block, gpu_generation generation)
{
    bool gfx12 = generation == GPU_GFX12;
    const std::map<std::string, size_t> larger{{"SQ", 16},
                                               {"SQ_WGP", 16},
                                               {"SQG", 8},
                                               {"TCP", 8},
                                               {"SPI", gfx12 ? 24 : 16},
                                               {"GL2C", gfx12 ? 16 : 8},
                                               {"GL1C", gfx12 ? 16 : 4}};
    return larger.count(block) ? larger.at(block) : 4;
}

using EventsByBlock = std::map<std::string, std::set<const spm_event *>>;

static void check_random_set(Counting &counting, const EventsByBlock &catalogue, std::mt19937 &random,
                             unsigned &refused)
{
    gpu_info &info = counting.shared.info;
    EventsByBlock asked;
    std::string text;
    std::set<std::string> overfull;
    for (const auto &[block, events] : catalogue) {
        size_t slots = slots_in(block, info.generation);
        for (size_t n = random() % 2    ? 0
                        : random() % 12 ? 1 + random() % slots
                                        : slots + 2;
             n && text.size() < 950; n--) {
            const spm_event *event = *std::next(events.begin(), long(random() % events.size()));
            asked[block].insert(event);
            text += event->name + std::string(random() % 2 ? "," : " ");
        }
        if (asked.count(block) && asked[block].size() > slots)
            overfull.insert(block);
    }
    if (text.empty())
        return;
    SCOPED_TRACE(text);
    counting.chosen.counter_interval = std::vector<uint32_t>{2048, 4096, 4097, 65535}[random() % 4];
    if (!counting.prepare(text)) {
        refused++;
        EXPECT_TRUE(std::any_of(overfull.begin(), overfull.end(), [&](const std::string &block) {
            return strstr(counting.refusal.reason, ("the " + block + " block").c_str());
        })) << counting.refusal.reason;
        return;
    }
    EXPECT_THAT(overfull, testing::IsEmpty());
    counting.run(random() % 4 ? GFX : COMPUTE);
    EXPECT_EQ(counting.result.status, CAPTURE_COMPLETE);
    EXPECT_EQ(counting.ring.decoded.sample_count, 140000 / counting.chosen.counter_interval);
    bool clamped = false;
    for (const auto &[block, events] : asked)
        for (const spm_event *event : events)
            EXPECT_EQ(count_wrong(counting, *event, 0, clamped), 0u) << event->name;
    EXPECT_TRUE(!clamped || counting.ring.decoded.clamped_event);
}

class EachChip : public testing::TestWithParam<const char *>
{
};
INSTANTIATE_TEST_SUITE_P(Counters, EachChip,
                         testing::Values("navi10", "navi21", "vangogh", "raphael", "rembrandt", "navi31", "navi33",
                                         "phoenix", "strix1", "gfx1201"),
                         [](const auto &info) { return info.param; });

TEST_P(EachChip, RandomSetsAreRefusedWithTheirCauseOrDecodeToTheirSignals)
{
    on_chip(GetParam(), 140000, [](Counting &counting) {
        const gpu_info whole = counting.shared.info;
        spm_family family = spm_family_of(whole.generation, whole.chip->name);
        EventsByBlock catalogue;
        for (const spm_event *event = spm_events; event < spm_events + spm_event_count; event++)
            if (event->families & family)
                catalogue[spm_block_of(spm_block_id(event->block), family).name].insert(event);

        std::mt19937 random(whole.report.device_id);
        unsigned refused = 0;
        counting.chosen.counter_buffer_mib = 1;
        for (unsigned round = 0; round < 60; round++) {
            /* Some rounds harvest a WGP, an L2 block or an engine, whose signals must then be left out. */
            gpu_info &info = counting.shared.info = whole;
            if (random() % 2 && whole.cu_mask[0][0] > 3)
                info.cu_mask[0][0] &= ~(3u << 2 * (random() % 2));
            info.report.tcc_disabled_mask = random() % 3;
            if (random() % 3 == 0 && whole.engine_count > 2)
                info.cu_mask[2][0] = info.cu_mask[2][1] = 0;
            check_random_set(counting, catalogue, random, refused);
        }
        EXPECT_GT(refused, 2u);
        EXPECT_LT(refused, 30u);
    });
}

TEST_P(EachChip, PresetsFollowTheirFormulasAtAnyInterval)
{
    on_chip(GetParam(), 140000, [](Counting &counting) {
        const gpu_info &info = counting.shared.info;
        for (uint32_t interval : {1024, 4096, 20000}) {
            counting.chosen.counter_interval = interval;
            ASSERT_TRUE(counting.prepare("default instructions")) << counting.refusal.reason;
            counting.run();
            auto total = [&](const char *name) { return total_signal(info, name, 5, interval); };
            EXPECT_EQ(counting.derived("Fetch size")[5], fetched_bytes(info, 5, interval));
            double writes = total("GL2C_MC_WRREQ") + total("GL2C_EA_WRREQ"), large = total("GL2C_EA_WRREQ_64B");
            EXPECT_EQ(counting.derived("Write size")[5], (writes - large) * 32 + large * 64);
            EXPECT_EQ(counting.derived("PCIe bytes")[5] / 32, total("GCEA_SARB_IO_SIZED_REQUESTS") +
                                                                  total("GCEA_SE_SARB_IO_RD_SIZE_REQ") +
                                                                  total("GCEA_SE_SARB_IO_WR_SIZE_REQ"));
            EXPECT_DOUBLE_EQ(counting.derived("L0 cache hit")[5], 100 - 100 * total("TCP_REQ_MISS") / total("TCP_REQ"));
            EXPECT_EQ(counting.derived("VALU instructions")[5], total("SQ_INSTS_VALU"));
        }
    });
}

TEST(Counters, ARingThatWrapsKeepsItsLatestSamplesInOrderAndSaysSo)
{
    for (const char *chip : {"navi21", "navi31", "gfx1201"}) {
        on_chip(chip, 3000 * 4096, [](Counting &counting) {
            counting.chosen.counter_buffer_mib = 1;
            ASSERT_TRUE(counting.prepare("default,TCP_REQ"));
            counting.run();
            const capture_counters &decoded = counting.ring.decoded;
            EXPECT_EQ(counting.result.status, CAPTURE_TRUNCATED);
            EXPECT_THAT(counting.result.problem.reason, HasSubstr("1 MiB ring of the counters wrapped"));
            EXPECT_EQ(decoded.sample_count, ((1 << 20) - 32) / spm_sample_bytes(&counting.ring.layout));
            EXPECT_TRUE(std::is_sorted(decoded.timestamps, decoded.timestamps + decoded.sample_count));
            bool clamped = false;
            EXPECT_EQ(count_wrong(counting, *counting.ring.request.events[0], 3000 - decoded.sample_count, clamped),
                      0u);

            /* The same ring again, for a trace that fits. */
            counting.ring.layout.program.interval_clocks = 65535;
            counting.run();
            EXPECT_EQ(counting.result.status, CAPTURE_COMPLETE);
            EXPECT_EQ(decoded.sample_count, 187u);
        });
    }
}

TEST(Counters, SamplesThatTheFileCannotHoldAreDroppedFromTheStart)
{
    on_chip("navi10", 64 * 4096, [](Counting &counting) {
        ASSERT_TRUE(counting.prepare("fetch_size"));
        counting.run();
        capture_counters few{};
        EXPECT_TRUE(spm_decode(&few, &counting.ring.request, &counting.ring.layout, counting.ring.buffer.memory, 240));
        EXPECT_TRUE(few.lost_earliest);
        ASSERT_EQ(few.sample_count, 10u);
        EXPECT_EQ(few.derived.items[0].values[0], fetched_bytes(counting.shared.info, 54));
        capture_counters_finish(&few);
    });
}

TEST(Counters, TheRingAndThenTheIntervalGrowWithTheExpectedLengthUnlessGiven)
{
    on_chip("navi31", 0, [](Counting &counting) {
        auto mib_for = [&](uint64_t ms) {
            EXPECT_TRUE(counting.prepare("default", ms * 1000000));
            return counting.ring.buffer.size_bytes >> 20;
        };
        EXPECT_EQ(mib_for(0), 32u);
        EXPECT_EQ(mib_for(2), 32u);
        uint64_t written_mib =
            50 * counting.shared.info.report.max_engine_khz / 4096 * spm_sample_bytes(&counting.ring.layout) >> 20;
        EXPECT_NEAR(mib_for(50), 2 * written_mib, 3);
        EXPECT_EQ(counting.ring.layout.program.interval_clocks, 4096u);
        EXPECT_THAT(mib_for(200), testing::AllOf(testing::Gt(200u), testing::Le(512u)));
        EXPECT_GT(counting.ring.layout.program.interval_clocks, 4096u);
        EXPECT_EQ(mib_for(10000), 512u);
        EXPECT_EQ(counting.ring.layout.program.interval_clocks, 32768u);

        counting.chosen.counter_buffer_mib = 3;
        ASSERT_TRUE(settings_set(&counting.chosen, setting_named("COUNTER_INTERVAL"), "4096", &counting.refusal));
        EXPECT_EQ(mib_for(50), 3u);
        EXPECT_EQ(counting.ring.layout.program.interval_clocks, 4096u);
    });
}

TEST(Counters, TheSimulatorGivesAWrongNumberForAWrongWireOrInstance)
{
    for (uint16_t change : {2, 1 << 5, 1 << 10}) {
        on_chip("navi31", 8 * 4096, [&](Counting &counting) {
            ASSERT_TRUE(counting.prepare("TCP_REQ,TCP_REQ_MISS,TCP_TCP_TA_REQ_STALL"));
            counting.ring.layout.program.muxsel[counting.ring.layout.places.items[0].low] ^= change;
            counting.run();
            bool clamped = false;
            EXPECT_EQ(count_wrong(counting, *counting.ring.request.events[0], 0, clamped), 8u);
        });
    }
}

TEST(Counters, TheSimulatorRejectsWhatWouldFault)
{
    using Spoil = std::function<void(pm4_counters &)>;
    const std::map<std::string, Spoil> faults{
        {"is not mapped", [](pm4_counters &program) { program.ring_bytes += 64 << 20; }},
        {"misaligned", [](pm4_counters &program) { program.ring_address += 8; }},
        {"their total says", [](pm4_counters &program) { program.sample_lines++; }},
        {"below 32 clocks", [](pm4_counters &program) { program.interval_clocks = 31; }},
        {"without a reserved VMID", nullptr},
    };
    for (const auto &fault : faults) {
        expect_violation(fault.first, {}, [&](Device &device) {
            Counting counting(device);
            ASSERT_TRUE(counting.prepare("default"));
            if (fault.second)
                fault.second(counting.ring.layout.program);
            counting.run();
        });
    }
}

TEST(Counters, TheSimulatorRejectsPacketsThatTheHardwareWouldMistake)
{
    auto write = [](uint32_t reg, uint32_t value, uint32_t flags) {
        return Dwords{pm4_header(PM4_SET_UCONFIG_REG, 2) | flags, pm4_uconfig_offset(reg), value};
    };
    const std::map<std::string, Dwords> faults{
        {"CAM-reset bit is missing", write(GFX10_TCP_PERFCOUNTER0_SELECT, 9, 0)},
        {"without their write pointer cleared", write(GFX10_CP_PERFMON_CNTL, 0x10, 0)},
        {"beyond the end of a muxsel RAM",
         write(GFX11_RLC_SPM_SE_MUXSEL_ADDR, 0x400, PM4_RESET_FILTER_CAM) + write(GFX11_RLC_SPM_SE_MUXSEL_DATA, 0, 0)},
    };
    for (const auto &fault : faults) {
        expect_violation(fault.first, {"SQTT_SIM_CHIP=gfx1201"}, [&](Device &device) {
            device.prepare_for_tracing();
            Counting counting(device);
            ASSERT_TRUE(counting.prepare("lds"));
            device.run(counting.packets() + fault.second);
        });
    }
}

TEST(Counters, DamagedChunksAreRefusedOrStayInsideTheirBytes)
{
    on_chip("raphael", 3 * 4096, [](Counting &counting) {
        for (bool raw : {true, false}) {
            ASSERT_TRUE(counting.prepare(raw ? "TCP_REQ,SQ_WAVE_CYCLES" : "cache"));
            counting.run();
            uint64_t size_bytes = 0;
            int fd = open("chunk", O_WRONLY | O_CREAT | O_TRUNC, 0600);
            ASSERT_EQ(rgp_write_counters(fd, &counting.ring.decoded, &size_bytes), 0);
            close(fd);
            std::string text = read_file("chunk");
            ASSERT_EQ(text.size(), size_bytes);

            auto is_sound = [&](const std::vector<uint8_t> &chunk) {
                rgp_counters read{};
                bool sound =
                    !(raw ? rgp_read_raw_counters : rgp_read_derived_counters)(&read, chunk.data(), chunk.size());
                for (const rgp_instance &instance : items_of(read.instances))
                    EXPECT_LE(instance.values + size_t{read.raw_samples.count} * instance.value_bytes,
                              &chunk.back() + 1);
                for (const rgp_series &series : items_of(read.derived))
                    for (uint32_t part = 0; sound && part < series.part_count; part++)
                        EXPECT_LE(rgp_series_part(&read, &series, part)->values +
                                      size_t{read.derived_samples.count} * 8,
                                  &chunk.back() + 1);
                rgp_counters_finish(&read);
                return sound;
            };
            std::vector<uint8_t> whole(text.begin(), text.end());
            EXPECT_TRUE(is_sound(whole));
            for (size_t at = 1; at < whole.size(); at++) {
                EXPECT_FALSE(is_sound({whole.begin(), whole.begin() + long(at)})) << at;
                whole[at] ^= 0x81;
                is_sound(whole);
                whole[at] ^= 0x81;
            }
        }
    });
}

static std::string events_for(const std::string &chip, const std::string &text)
{
    spm_request request;
    problem refusal{};
    if (!spm_request_init(&request, gpu_chip_by_name(chip.c_str()), text.c_str(), &refusal))
        return refusal.reason;
    std::string names;
    for (unsigned i = 0; i < request.event_count; i++)
        names += (i ? " " : "") + std::string(request.events[i]->name);
    return names;
}

TEST(CounterNames, AreTakenAsPeopleTypeThem)
{
    for (const char *text : {"TCP_REQ,GL2C_MISS", " gl2c_miss ,\tTcp_Req,\r\n", "TCP_PERF_SEL_REQ;gl2c-miss TCP_REQ"})
        EXPECT_EQ(events_for("navi21", text), "TCP_REQ GL2C_MISS") << text;
    EXPECT_EQ(events_for("gfx1201", "CPF_PERF_SEL_CPF_STAT_BUSY GC_EA_SE_PERF_SEL_SARB_IO_RD_SIZE_REQ "
                                    "TA_PERF_SEL_ta_busy SPI_PERF_CSN_BUSY"),
              "CPF_STAT_BUSY GCEA_SE_SARB_IO_RD_SIZE_REQ TA_BUSY SPI_CSN_BUSY");
    EXPECT_EQ(events_for("navi21", "L0_Cache_Hit"), "TCP_REQ TCP_REQ_MISS");
    EXPECT_EQ(events_for("navi21", "rays memory LDS cache"), events_for("navi21", "Default"));
    EXPECT_EQ(events_for("navi21", "NONE"), "");
    EXPECT_EQ(events_for("vega10", "default"), "");
    EXPECT_EQ(events_for("vega10", "waves,sq_wave_cycles"), "SQ_WAVES SQ_WAVE_CYCLES");
}

TEST(CounterNames, AreRefusedWithTheirCause)
{
    EXPECT_EQ(events_for("navi21", "TCP_REQ_MIS"), "NAVI21 has no counter \"TCP_REQ_MIS\" (nearest: TCP_REQ_MISS)");
    EXPECT_THAT(events_for("navi21", "cahce"), HasSubstr("(nearest: cache)"));
    EXPECT_THAT(events_for("navi21", "TD_RAY_TRACING_BVH4_FP32_BOX_NOD"),
                HasSubstr("(nearest: TD_RAY_TRACING_BVH4_FP32_BOX_NODE)"));
    EXPECT_THAT(events_for("navi10", "rays"), HasSubstr("NAVI10 has no counter \"rays\""));
    EXPECT_THAT(events_for("navi21", "none,cache"), HasSubstr("none cannot stand beside"));
    EXPECT_THAT(events_for("navi21", ","), HasSubstr("names no counter"));
    EXPECT_EQ(events_for("navi21", "default,GL2C_HIT"),
              "the GL2C block of NAVI21 counts 8 events at once, and has no slot left for GL2C_HIT");
    EXPECT_THAT(events_for("vega10", "instructions SQ_CYCLES SQ_BUSY_CYCLES SQ_WAVE_CYCLES"),
                HasSubstr("the SQ block of VEGA10 counts 8 events"));
}

TEST(CounterNames, EveryPresetFitsEveryChipAndHasItsEvents)
{
    for (const gpu_chip *chip = gpu_chips; chip < gpu_chips + gpu_chip_count; chip++) {
        if (chip->generation == GPU_GFX9)
            continue;
        gpu_info info;
        spm_request request;
        spm_layout layout{};
        problem refusal{};
        gpu_info_init_nominal(&info, chip);
        EXPECT_TRUE(spm_request_init(&request, chip, "default,instructions", &refusal) &&
                    spm_layout_init(&layout, &info, &request, 65535, &refusal))
            << chip->name << ": " << refusal.reason;
        spm_layout_finish(&layout);
        for (const spm_formula *formula = spm_formulas; formula < spm_formulas + spm_formula_count; formula++)
            EXPECT_NE(events_for(chip->name, formula->name), "") << chip->name << " " << formula->name;
    }
}
