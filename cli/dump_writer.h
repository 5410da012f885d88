/* Writes a table to standard output, as CSV with a header or as a JSON array of objects, a row at a time. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct dump_writer {
    bool as_json;
    const char *columns; /* Their names, with commas between. */
    const char *next_column;
    bool has_rows;
    size_t used_bytes;
    char buffer[1 << 16];
};

void dump_writer_init(struct dump_writer *writer, const char *columns, bool as_json);
void dump_writer_finish(struct dump_writer *writer);

/* Each of these fills the next cell, and a row ends with its last. */
void dump_number(struct dump_writer *writer, uint64_t number);
void dump_real(struct dump_writer *writer, double number);
void dump_nothing(struct dump_writer *writer);

/* The text must be printable, as the model's are. */
void dump_text(struct dump_writer *writer, const char *text);
