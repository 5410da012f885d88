/* The register file, and the rules on how each register may be written. Addresses are in bytes. */
#pragma once

#include "sim/engine/stream.h"

#define CONFIG_REGISTERS 0x8000u
#define SH_REGISTERS 0xb000u
#define SH_REGISTERS_END 0xc000u
#define CONTEXT_REGISTERS 0x28000u
#define UCONFIG_REGISTERS 0x30000u
#define REGISTERS_END 0x40000u

/* The kind of packet that writes. */
enum write_form {
    FORM_SET,
    FORM_PAIRS,
    FORM_COPY_PERF,
    FORM_COPY,
    FORM_WRITE_DATA,
    FORM_LOAD,
};

struct register_write {
    uint32_t address, value;
    enum write_form form;
    bool resets_cam, predicated;
};

void registers_write(struct stream *stream, struct register_write write);
uint32_t registers_read(const struct stream *stream, uint32_t address);

/* A change that the hardware makes by itself. */
void registers_set_bits(uint32_t address, uint32_t bits);

/* What GRBM_GFX_INDEX selects. */
bool registers_broadcasting(void);
uint32_t registers_selected_engines(void); /* A mask, harvested engines included. */
