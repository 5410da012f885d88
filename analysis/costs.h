/* Adds up what each instruction cost the waves of one engine. */
#pragma once

#include "analysis/loader.h"

struct cost_counter;

/* NULL when memory runs out. */
struct cost_counter *cost_counter_create(const struct loader *loader);
void cost_counter_destroy(struct cost_counter *counter);

void cost_counter_begin_wave(struct cost_counter *counter, unsigned slot, uint64_t time, struct code_place start);
void cost_counter_add(struct cost_counter *counter, unsigned slot, const struct step *steps, size_t count,
                      bool barrier_waits_are_silent);

void cost_counter_add_to_model(const struct cost_counter *counter, struct model *model, struct flaws *flaws);
