/* Streams put together field by field. */
#pragma once

#include <cstdint>
#include <string>
#include <vector>

/* A token's fields, from its lowest bit up. */
struct Field {
    int width;
    uint64_t value;
};
using Fields = std::vector<Field>;

inline std::string pack(const std::vector<Fields> &tokens)
{
    std::string bytes;
    size_t bit = 0;
    for (const Fields &fields : tokens) {
        for (Field field : fields) {
            bytes.resize((bit + field.width + 7) / 8);
            for (int i = 0; i < field.width; i++, bit++)
                bytes[bit / 8] |= (field.value >> i & 1) << bit % 8;
        }
    }
    return bytes;
}
