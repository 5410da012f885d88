#include "analysis/costs.h"

#include <stdlib.h>
#include <sys/param.h>

struct cost {
    uint64_t hits, latency, stall, idle;
};

struct follower {
    struct path path;
    uint32_t first_instruction; /* Of the path's shader. */
    uint64_t busy_until;
    bool has_misfit;
    struct step misfit;
};

struct cost_counter {
    const struct loader *loader;
    uint64_t steps, matched_steps;
    struct follower followers[STEP_SLOTS];
    struct cost costs[]; /* One for each of the model's instructions. Pages that no wave reaches cost nothing. */
};

struct cost_counter *cost_counter_create(const struct loader *loader)
{
    struct cost_counter *counter =
        calloc(1, sizeof(*counter) + loader->model->instructions.count * sizeof(struct cost));
    if (counter)
        counter->loader = loader;
    return counter;
}

void cost_counter_destroy(struct cost_counter *counter)
{
    free(counter);
}

static void move_to(const struct loader *loader, struct follower *follower, struct code_place place)
{
    follower->path = (struct path){.next = PATH_LOST};
    follower->has_misfit = false;
    const struct model_shader *shader = place.shader == NO_INDEX ? NULL : &loader->model->shaders.items[place.shader];
    if (!shader || !shader->instruction_count)
        return;
    follower->first_instruction = shader->first_instruction;
    follower->path.nodes = loader->path_nodes.items + shader->first_instruction;
    follower->path.node_count = shader->instruction_count;
    path_go_to(&follower->path, place.offset);
}

void cost_counter_begin_wave(struct cost_counter *counter, unsigned slot, uint64_t time, struct code_place start)
{
    counter->followers[slot].busy_until = time;
    move_to(counter->loader, &counter->followers[slot], start);
}

static bool charge(struct cost_counter *counter, struct follower *follower, const struct step *step,
                   bool barrier_waits_are_silent)
{
    uint32_t node = path_take_step(&follower->path, step->kind, barrier_waits_are_silent);
    if (node == PATH_LOST)
        return false;
    struct cost *cost = &counter->costs[follower->first_instruction + node];
    cost->hits++;
    cost->latency += step->clocks;
    cost->stall += step->stall_clocks;
    cost->idle += step->time - MIN(step->time, follower->busy_until);
    follower->busy_until = step->time + step->clocks;
    counter->matched_steps++;
    return true;
}

/* On GFX9 the kinds of two instructions in a row can arrive in the wrong order, so a misfit gets a second try. */
static void follow(struct cost_counter *counter, struct follower *follower, const struct step *step,
                   bool barrier_waits_are_silent)
{
    bool fits = charge(counter, follower, step, barrier_waits_are_silent);
    if (follower->has_misfit) {
        if (!fits || !charge(counter, follower, &follower->misfit, barrier_waits_are_silent))
            follower->path.next = PATH_LOST;
        follower->has_misfit = false;
    } else if (!fits && step->kind != STEP_EXPORT) {
        /* No real trace shows how many tokens an export makes, so a spare one is passed over. */
        follower->misfit = *step;
        follower->has_misfit = true;
    }
}

void cost_counter_add(struct cost_counter *counter, unsigned slot, const struct step *steps, size_t count,
                      bool barrier_waits_are_silent)
{
    const struct loader *loader = counter->loader;
    struct follower *follower = &counter->followers[slot];
    for (const struct step *step = steps; step < steps + count; step++) {
        if (step->kind != STEP_RESUME) {
            counter->steps++;
            follow(counter, follower, step, barrier_waits_are_silent);
        }
        if (step->kind == STEP_RESUME || step->kind == STEP_JUMP) {
            move_to(loader, follower, code_at_address(&loader->code, loader->model, step->target));
            follower->busy_until = step->time + step->clocks;
        }
    }
}

void cost_counter_add_to_model(const struct cost_counter *counter, struct model *model, struct flaws *flaws)
{
    for (size_t i = 0; i < model->instructions.count; i++) {
        struct model_instruction *instruction = &model->instructions.items[i];
        instruction->hits += counter->costs[i].hits;
        instruction->latency += counter->costs[i].latency;
        instruction->stall += counter->costs[i].stall;
        instruction->idle += counter->costs[i].idle;
    }
    flaws->steps += counter->steps;
    flaws->unmatched_steps += counter->steps - counter->matched_steps;
}
