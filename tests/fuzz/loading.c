#include "tests/fuzz/loading.h"

#include "common/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

static void require(bool promise)
{
    if (!promise)
        abort();
}

static void check_span(const struct model *model, struct span span)
{
    require(span.begin_ns == NO_TIME
                ? span.end_ns == NO_TIME
                : span.begin_ns >= 0 && span.begin_ns <= span.end_ns && span.end_ns <= model->end_ns);
}

static void check_row(const struct model *model, uint32_t queue, uint32_t frame, struct span span)
{
    require(queue < model->queues.count && frame < model->frames.count);
    check_span(model, span);
}

static void check_index(uint32_t index, size_t count)
{
    require(index == NO_INDEX || index < count);
}

static void check_model(const struct model *model)
{
    check_span(model, model->gpu);
    ARRAY_FOR_EACH (item, &model->queue_items)
        check_row(model, item->queue, item->frame, item->gpu);
    ARRAY_FOR_EACH (command_buffer, &model->command_buffers)
        check_row(model, command_buffer->queue, command_buffer->frame, command_buffer->gpu);
    ARRAY_FOR_EACH (label, &model->labels) {
        check_row(model, label->queue, label->frame, label->gpu);
        check_index(label->parent, label - model->labels.items);
    }
    ARRAY_FOR_EACH (event, &model->events) {
        check_row(model, event->queue, event->frame, event->gpu);
        check_index(event->command_buffer, model->command_buffers.count);
        check_index(event->label, model->labels.count);
        check_index(event->pipeline, model->pipelines.count);
    }
    ARRAY_FOR_EACH (pipeline, &model->pipelines)
        require(pipeline->first_shader + pipeline->shader_count <= model->shaders.count);
    ARRAY_FOR_EACH (wave, &model->waves)
        require(wave->begin <= wave->end);
}

void fuzz_load(const uint8_t *data, size_t size_bytes, const struct raw_options *raw, unsigned tables)
{
    log_set_level(LOG_NONE);
    int fd = memfd_create("capture", 0);
    require(fd >= 0 && write(fd, data, size_bytes) == (ssize_t)size_bytes);
    char path[32];
    snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

    struct input input;
    struct model model = {0};
    struct problem problem = {0};
    if (input_init(&input, path, raw, &problem) &&
        model_load(&model, &input, &(struct load_request){tables, NULL}, &problem))
        check_model(&model);
    else
        require(problem_is_set(&problem));
    model_finish(&model);
    input_finish(&input);
    close(fd);
}
