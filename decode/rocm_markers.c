#include "decode/rocm_markers.h"

#include "decode/token_formats.h"

#define CODE_OBJECT_OPCODE 4

enum field {
    FIELD_TAIL,
    FIELD_SIZE_LOW,
    FIELD_ADDRESS_LOW,
    FIELD_ADDRESS_HIGH,
    FIELD_SIZE_HIGH,
    FIELD_ID_LOW,
    FIELD_ID_HIGH,
};

static uint64_t joined(const struct rocm_reader *reader, enum field low, enum field high)
{
    return reader->values[low] | (uint64_t)reader->values[high] << 32;
}

bool rocm_reader_feed(struct rocm_reader *reader, const struct token *token, struct code_load *out)
{
    bool is_clock_reading = BITS(token->bits, 16, 1); /* Those go to USERDATA_3. */
    if (is_clock_reading)
        return false;
    if (!reader->awaits_value) {
        reader->is_rocm |= token->word == ROCM_FIRST_WORD;
        reader->field = BITS(token->word, 8, 4);
        reader->awaits_value =
            reader->is_rocm && (token->word & ~0xf00u) == CODE_OBJECT_OPCODE && reader->field <= FIELD_ID_HIGH;
        return false;
    }
    reader->awaits_value = false;
    reader->values[reader->field] = token->word;
    bool is_unload = token->word & 1;
    if (reader->field != FIELD_TAIL || is_unload)
        return false;
    uint32_t short_id = token->word >> 2;
    *out = (struct code_load){
        .id = short_id ? short_id : joined(reader, FIELD_ID_LOW, FIELD_ID_HIGH),
        .address = joined(reader, FIELD_ADDRESS_LOW, FIELD_ADDRESS_HIGH),
        .size_bytes = joined(reader, FIELD_SIZE_LOW, FIELD_SIZE_HIGH),
    };
    return true;
}
