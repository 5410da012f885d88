/* The derived counters: weighted sums of events, and ratios of two sums. Presets are groups of them. */
#pragma once

#include "common/counters.h"
#include "spm/catalogue.h"

#define SPM_MAX_TERMS 5

struct spm_preset_event {
    const char *name, *description;
    bool takes_largest; /* Of its instances, where others add them up. */
};

/* An event that the chip lacks counts as zero. */
struct spm_term {
    const char *event;
    int weight;
};

struct spm_sum {
    const char *name, *title;
    enum counter_unit unit;
    struct spm_term terms[SPM_MAX_TERMS];
    bool per_simd;
};

struct spm_formula {
    const char *name, *title, *preset, *group;
    unsigned families;
    const char *description;
    /* One sum is the value. Of several, the value is the second as a percentage of the first. */
    const struct spm_sum *sums[COUNTER_MAX_PARTS];
};

/* Every event that a formula names, in the order in which they get their slots. Those of the default set come first. */
extern const struct spm_preset_event spm_preset_events[];
extern const size_t spm_preset_event_count, spm_default_event_count;

/* In the file's order. There are at most 32. */
extern const struct spm_formula spm_formulas[];
extern const size_t spm_formula_count;

/* "default" is RADV's set. Both take any letter case. */
bool spm_formula_in_preset(const struct spm_formula *formula, const char *preset);
const struct spm_preset_event *spm_preset_event_named(const char *name);

bool spm_formula_uses(const struct spm_formula *formula, const char *event_name);

static inline enum counter_unit spm_formula_unit(const struct spm_formula *formula)
{
    return formula->sums[1] ? COUNTER_PERCENT : formula->sums[0]->unit;
}
