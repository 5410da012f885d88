/* The default events, their order and the arithmetic are RADV 26.1's (ac_spm.c). So are the titles, slips included,
 * since RGP is known to show those. */
#include "spm/formulas.h"

#include "common/text.h"

#include <assert.h>
#include <string.h>

#define INSTRUCTION_EVENTS 8
#define RDNA (SPM_ANY_FAMILY & ~SPM_VEGA)

const struct spm_preset_event spm_preset_events[] = {
    {"TCP_REQ", "requests to the L0 cache", false},
    {"TCP_REQ_MISS", "requests that missed the L0 cache", false},
    {"SQC_DCACHE_HITS", "scalar cache hits", false},
    {"SQC_DCACHE_MISSES", "scalar cache misses", false},
    {"SQC_DCACHE_MISSES_DUPLICATE", "scalar cache misses on a line that was already on its way", false},
    {"SQC_ICACHE_HITS", "instruction cache hits", false},
    {"SQC_ICACHE_MISSES", "instruction cache misses", false},
    {"SQC_ICACHE_MISSES_DUPLICATE", "instruction cache misses on a line that was already on its way", false},
    {"GL1C_REQ", "requests to the L1 cache", false},
    {"GL1C_REQ_MISS", "requests that missed the L1 cache", false},
    {"GL2C_REQ", "requests to the L2 cache", false},
    {"GL2C_MISS", "requests that missed the L2 cache", false},
    {"CPF_STAT_BUSY", "clocks in which the GPU had work", false},
    {"SQC_LDS_BANK_CONFLICT", "clocks lost to LDS bank conflicts", false},
    {"GL2C_EA_RDREQ_32B", "reads of 32 bytes from memory", false},
    {"GL2C_EA_RDREQ_64B", "reads of 64 bytes from memory", false},
    {"GL2C_EA_RDREQ_96B", "reads of 96 bytes from memory", false},
    {"GL2C_EA_RDREQ_128B", "reads of 128 bytes from memory", false},
    {"GL2C_EA_RDREQ_256B", "reads of 256 bytes from memory", false},
    {"GL2C_MC_WRREQ", "writes to memory, of any size", false},
    {"GL2C_EA_WRREQ", "writes to memory, of any size", false},
    {"GL2C_EA_WRREQ_64B", "writes of 64 bytes to memory", false},
    {"GCEA_SARB_DRAM_SIZED_REQUESTS", "traffic with video memory, in units of 32 bytes", false},
    {"GCEA_SARB_IO_SIZED_REQUESTS", "traffic over PCIe, in units of 32 bytes", false},
    {"GCEA_CPWD_SARB_DRAM_RD_SIZE_REQ", "reads from video memory, in units of 32 bytes", false},
    {"GCEA_CPWD_SARB_DRAM_WR_SIZE_REQ", "writes to video memory, in units of 32 bytes", false},
    {"GCEA_SE_SARB_IO_RD_SIZE_REQ", "reads over PCIe, in units of 32 bytes", false},
    {"GCEA_SE_SARB_IO_WR_SIZE_REQ", "writes over PCIe, in units of 32 bytes", false},
    {"TA_BUSY", "clocks in which the texture addresser had work", true},
    {"TCP_TCP_TA_REQ_STALL", "clocks in which the L0 cache held the addresser up", true},
    {"GL2C_EA_WRREQ_STALL", "clocks in which a write to memory had to wait", true},
    {"TD_RAY_TRACING_BVH4_TRI_NODE", "triangle nodes tested", false},
    {"TD_RAY_TRACING_BVH4_FP16_BOX_NODE", "half-precision box nodes tested", false},
    {"TD_RAY_TRACING_BVH4_FP32_BOX_NODE", "single-precision box nodes tested", false},

    {"SQ_WAVES", "waves launched", false},
    {"SQ_INSTS_VALU", "vector ALU instructions issued", false},
    {"SQ_INSTS_SALU", "scalar ALU instructions issued", false},
    {"SQ_INSTS_SMEM", "scalar memory instructions issued", false},
    {"SQ_INSTS_LDS", "LDS instructions issued", false},
    {"SQ_INSTS_BRANCH", "branches issued", false},
    {"SQ_INSTS_TEX_LOAD", "vector memory loads issued", false},
    {"SQ_INSTS_TEX_STORE", "vector memory stores issued", false},
};
const size_t spm_preset_event_count = ARRAY_LENGTH(spm_preset_events);
const size_t spm_default_event_count = ARRAY_LENGTH(spm_preset_events) - INSTRUCTION_EVENTS;

/* clang-format off */
#define SUM(name, title, unit, ...) (&(const struct spm_sum){name, title, COUNTER_##unit, {__VA_ARGS__}, false})
#define TOTAL(unit, ...) {SUM(NULL, NULL, unit, __VA_ARGS__)}

#define FROM_HITS(cache, events) {                                                                     \
    SUM(cache "_requests", "Requests", ITEMS,                                                          \
        {events "_HITS", 1}, {events "_MISSES", 1}, {events "_MISSES_DUPLICATE", 1}),                  \
    SUM(cache "_hits", "Hits", ITEMS, {events "_HITS", 1}),                                            \
    SUM(cache "_misses", "Misses", ITEMS, {events "_MISSES", 1}, {events "_MISSES_DUPLICATE", 1})}

#define FROM_REQUESTS(cache, requests, misses) {                     \
    SUM(cache "_requests", "Requests", ITEMS, {requests, 1}),        \
    SUM(cache "_hits", "Hits", ITEMS, {requests, 1}, {misses, -1}),  \
    SUM(cache "_misses", "Misses", ITEMS, {misses, 1})}

#define OF_BUSY_TIME(name, title, event) {&gpu_busy, SUM(name, title, CYCLES, {event, 1})}

static const struct spm_sum gpu_busy =
    {"gpu_busy_cycles", "Gpu Busy Cycles", COUNTER_CYCLES, {{"CPF_STAT_BUSY", 1}}, false};
static const struct spm_sum lds_conflicts =
    {"lds_conflict_cycles", "LDS Busy Cycles", COUNTER_CYCLES, {{"SQC_LDS_BANK_CONFLICT", 1}}, true};

const struct spm_formula spm_formulas[] = {
    {"instruction_cache_hit", "Instruction cache hit", "cache", "Cache", RDNA,
     "the share of fetches of shader code that hit", FROM_HITS("instruction_cache", "SQC_ICACHE")},
    {"scalar_cache_hit", "Scalar cache hit", "cache", "Cache", RDNA,
     "the share of scalar loads that hit", FROM_HITS("scalar_cache", "SQC_DCACHE")},
    {"l0_cache_hit", "L0 cache hit", "cache", "Cache", RDNA,
     "the share of vector requests that hit in their CU", FROM_REQUESTS("l0_cache", "TCP_REQ", "TCP_REQ_MISS")},
    {"l1_cache_hit", "L1 cache hit", "cache", "Cache", SPM_GFX10 | SPM_GFX11,
     "the share of requests that hit in their shader array", FROM_REQUESTS("l1_cache", "GL1C_REQ", "GL1C_REQ_MISS")},
    {"l2_cache_hit", "L2 cache hit", "cache", "Cache", RDNA,
     "the share of requests that hit in the chip's L2 cache", FROM_REQUESTS("l2_cache", "GL2C_REQ", "GL2C_MISS")},

    {"lds_bank_conflict", "LDS Bank Conflict", "lds", "LDS", RDNA,
     "the share of busy time that a SIMD loses to LDS bank conflicts", {&gpu_busy, &lds_conflicts}},

    {"fetch_size", "Fetch size", "memory", "Memory (bytes)", RDNA, "what the L2 cache read from memory",
     TOTAL(BYTES, {"GL2C_EA_RDREQ_32B", 32}, {"GL2C_EA_RDREQ_64B", 64}, {"GL2C_EA_RDREQ_96B", 96},
           {"GL2C_EA_RDREQ_128B", 128}, {"GL2C_EA_RDREQ_256B", 256})},
    {"write_size", "Write size", "memory", "Memory (bytes)", RDNA, "what the L2 cache wrote to memory",
     TOTAL(BYTES, {"GL2C_MC_WRREQ", 32}, {"GL2C_EA_WRREQ", 32}, {"GL2C_EA_WRREQ_64B", 32})},
    {"video_memory_bytes", "Local video memory bytes", "memory", "Memory (bytes)", RDNA,
     "traffic with video memory or the Infinity Cache, both ways",
     TOTAL(BYTES, {"GCEA_SARB_DRAM_SIZED_REQUESTS", 32}, {"GCEA_CPWD_SARB_DRAM_RD_SIZE_REQ", 32},
           {"GCEA_CPWD_SARB_DRAM_WR_SIZE_REQ", 32})},
    {"pcie_bytes", "PCIe bytes", "memory", "Memory (bytes)", RDNA, "traffic over PCIe, both ways",
     TOTAL(BYTES, {"GCEA_SARB_IO_SIZED_REQUESTS", 32}, {"GCEA_SE_SARB_IO_RD_SIZE_REQ", 32},
           {"GCEA_SE_SARB_IO_WR_SIZE_REQ", 32})},

    {"memory_unit_busy", "Memory unity busy", "memory", "Memory (%)", RDNA,
     "the share of busy time in which the busiest texture unit works or waits",
     OF_BUSY_TIME("memory_unit_busy_cycles", "Memory unit busy cycles", "TA_BUSY")},
    {"memory_unit_stalled", "Memory unit stalled", "memory", "Memory (%)", RDNA,
     "the share of busy time in which the most stalled texture unit waits for its cache",
     OF_BUSY_TIME("memory_unit_stalled_cycles", "Memory unit stalled cycles", "TCP_TCP_TA_REQ_STALL")},
    {"write_unit_stalled", "WriteUnitStalled", "memory", "Memory (%)", SPM_NAVI4,
     "the share of busy time in which the most stalled L2 block waits to write",
     OF_BUSY_TIME("write_unit_stalled_cycles", "Write unit stalled cycles", "GL2C_EA_WRREQ_STALL")},

    {"ray_box_tests", "Ray-box tests", "rays", "Ray tracing", RDNA & ~SPM_NAVI1, "box nodes tested against a ray",
     TOTAL(ITEMS, {"TD_RAY_TRACING_BVH4_FP16_BOX_NODE", 1}, {"TD_RAY_TRACING_BVH4_FP32_BOX_NODE", 1})},
    {"ray_triangle_tests", "Ray-triangle tests", "rays", "Ray tracing", RDNA & ~SPM_NAVI1,
     "triangle nodes tested against a ray", TOTAL(ITEMS, {"TD_RAY_TRACING_BVH4_TRI_NODE", 1})},

    {"waves", "Waves", "instructions", "Instructions", SPM_ANY_FAMILY,
     "waves launched", TOTAL(ITEMS, {"SQ_WAVES", 1})},
    {"valu_instructions", "VALU instructions", "instructions", "Instructions", SPM_ANY_FAMILY,
     "vector ALU instructions", TOTAL(ITEMS, {"SQ_INSTS_VALU", 1})},
    {"salu_instructions", "SALU instructions", "instructions", "Instructions", SPM_ANY_FAMILY,
     "scalar ALU instructions", TOTAL(ITEMS, {"SQ_INSTS_SALU", 1})},
    {"smem_instructions", "SMEM instructions", "instructions", "Instructions", SPM_ANY_FAMILY,
     "scalar memory instructions", TOTAL(ITEMS, {"SQ_INSTS_SMEM", 1})},
    {"lds_instructions", "LDS instructions", "instructions", "Instructions", SPM_ANY_FAMILY,
     "LDS instructions", TOTAL(ITEMS, {"SQ_INSTS_LDS", 1})},
    {"branch_instructions", "Branch instructions", "instructions", "Instructions", SPM_ANY_FAMILY,
     "branches", TOTAL(ITEMS, {"SQ_INSTS_BRANCH", 1})},
    {"vmem_instructions", "VMEM instructions", "instructions", "Instructions", RDNA,
     "vector memory loads and stores", TOTAL(ITEMS, {"SQ_INSTS_TEX_LOAD", 1}, {"SQ_INSTS_TEX_STORE", 1})},
};
/* clang-format on */
const size_t spm_formula_count = ARRAY_LENGTH(spm_formulas);
static_assert(ARRAY_LENGTH(spm_formulas) <= 32, "a request has a bit for each");

bool spm_formula_in_preset(const struct spm_formula *formula, const char *preset)
{
    if (text_same(preset, "default"))
        return strcmp(formula->preset, "instructions") != 0;
    return text_same(preset, formula->preset);
}

const struct spm_preset_event *spm_preset_event_named(const char *name)
{
    for (size_t i = 0; i < spm_preset_event_count; i++)
        if (text_same(name, spm_preset_events[i].name))
            return &spm_preset_events[i];
    return NULL;
}

bool spm_formula_uses(const struct spm_formula *formula, const char *event_name)
{
    for (unsigned i = 0; i < COUNTER_MAX_PARTS && formula->sums[i]; i++)
        for (unsigned term = 0; term < SPM_MAX_TERMS && formula->sums[i]->terms[term].event; term++)
            if (strcmp(formula->sums[i]->terms[term].event, event_name) == 0)
                return true;
    return false;
}
