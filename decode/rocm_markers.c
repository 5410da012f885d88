#include "decode/rocm_markers.h"

#include "decode/token_formats.h"
#include "gpu/rocm_marker.h"

/* For an id that does not fit in the tail. */
enum {
    CODE_ID_LOW = ROCM_CODE_SIZE_HIGH + 1,
    CODE_ID_HIGH,
};

static uint64_t joined(const struct rocm_reader *reader, unsigned low, unsigned high)
{
    return reader->values[low] | (uint64_t)reader->values[high] << 32;
}

bool rocm_reader_feed(struct rocm_reader *reader, const struct token *token, struct code_load *out)
{
    bool is_clock_reading = BITS(token->bits, 16, 1); /* Those go to USERDATA_3. */
    if (is_clock_reading)
        return false;
    if (!reader->awaits_value) {
        reader->is_rocm |= token->word == ROCM_MAGIC;
        reader->field = FIELD_OF(ROCM_TYPE, token->word);
        reader->awaits_value =
            reader->is_rocm && (token->word & ~ROCM_TYPE) == ROCM_CODE_OBJECT && reader->field <= CODE_ID_HIGH;
        return false;
    }
    reader->awaits_value = false;
    reader->values[reader->field] = token->word;
    bool is_unload = token->word & 1;
    if (reader->field != ROCM_CODE_TAIL || is_unload)
        return false;
    uint32_t short_id = FIELD_OF(ROCM_TAIL_ID, token->word);
    *out = (struct code_load){
        .id = short_id ? short_id : joined(reader, CODE_ID_LOW, CODE_ID_HIGH),
        .address = joined(reader, ROCM_CODE_ADDRESS_LOW, ROCM_CODE_ADDRESS_HIGH),
        .size_bytes = joined(reader, ROCM_CODE_SIZE_LOW, ROCM_CODE_SIZE_HIGH),
    };
    return true;
}
