#include "decode/kernel_file.h"
#include "rgp/code_object_reader.h"
#include "tests/fuzz/released_seed.h"

#include <stdlib.h>

SEED_FROM_RELEASED_CAPTURE(1532, 2832); /* Its first code object. */

static void require_inside(const uint8_t *data, size_t size_bytes, const void *part, uint64_t part_bytes)
{
    size_t offset = (const uint8_t *)part - data;
    if (part_bytes && (offset > size_bytes || part_bytes > size_bytes - offset))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    struct rgp_code_object object;
    rgp_read_code_object(&object, data, size_bytes);
    ARRAY_FOR_EACH (shader, &object.shaders)
        require_inside(data, size_bytes, shader->code, shader->size_bytes);
    free(object.shaders.items);

    struct kernel_file file;
    kernel_file_read(&file, data, size_bytes, &(struct problem){0});
    ARRAY_FOR_EACH (kernel, &file.kernels) {
        require_inside(data, size_bytes, kernel->code, kernel->size_bytes);
        require_inside(data, size_bytes, kernel->name, kernel->name_length);
    }
    free(file.kernels.items);
    return 0;
}
