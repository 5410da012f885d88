/* The words that ROCm's tools write into a trace. Source: aqlprofile, trace_decoder_instrument.h. */
#pragma once

#include "gpu/field.h"

/* On USERDATA_2. The decoder heeds no other word until it has seen the first. */
#define ROCM_MAGIC 0x434f5200u /* "\0ROC" */
#define ROCM_VERSION 0x00080201u

#define ROCM_OPCODE 0x000000ffu
#define ROCM_TYPE 0x00000f00u
#define ROCM_DATA 0xfffff000u

enum rocm_opcode {
    ROCM_CODE_OBJECT = 4, /* One word follows. */
    ROCM_CLOCK = 5,       /* GFX9, on USERDATA_3. A reading's low and high half follow, and a later low half. */
    ROCM_AGENT = 6,
};

enum rocm_agent_type {
    ROCM_AGENT_CLOCK_KHZ,
    ROCM_AGENT_COUNTER_INTERVAL,
};

enum rocm_code_type {
    ROCM_CODE_TAIL,
    ROCM_CODE_SIZE_LOW,
    ROCM_CODE_ADDRESS_LOW,
    ROCM_CODE_ADDRESS_HIGH,
    ROCM_CODE_SIZE_HIGH,
};

#define ROCM_TAIL_FROM_START 0x00000002u
#define ROCM_TAIL_ID 0xfffffffcu

/* The first of the two words that open the file of a GFX9 stream. */
#define ROCM_FILE_MAGIC 0x00000011u
#define ROCM_FILE_FAMILY 0x0000e000u
#define ROCM_FILE_SIMDS 0x000f0000u
#define ROCM_FILE_CU 0x01f00000u
#define ROCM_FILE_ENGINE 0xfc000000u
#define ROCM_FAMILY_BEFORE_MI300 4
