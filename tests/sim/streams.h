/* Hand-built packets. The numbers are those in RADV's recorded streams, and come from no table of the simulator's. */
#pragma once

#include "tests/sim/device.h"

constexpr uint32_t PREDICATED = 1, CAM = 4;
constexpr uint32_t GRBM_INDEX = 0x30800, BROADCAST = 0xe0000000, USERDATA_2 = 0x30d08;
constexpr uint32_t START = 0x33, STOP = 0x34, FINISH = 0x37;
constexpr uint32_t EQUAL = 3, NOT_EQUAL = 4;

Dwords qword(uint64_t value);
Dwords packet(uint32_t opcode, const Dwords &body, uint32_t flags = 0);
Dwords set_uconfig(uint32_t address, uint32_t value, uint32_t flags = 0);
Dwords select_engine(uint32_t engine);
Dwords event(uint32_t type);
Dwords write_memory(uint64_t address, uint32_t value, uint32_t flags = 0);
Dwords copy_dword(uint64_t target, uint64_t source);
Dwords wait_memory(uint64_t address, uint32_t value);
Dwords wait_register(uint32_t address, uint32_t function, uint32_t mask);
Dwords jump(const Buffer &target, bool chains);
Dwords draw();
Dwords dispatch(uint32_t groups);

/* A correct trace of the device's chip. A test changes a field to get one thing wrong. */
struct Trace {
    explicit Trace(Device &device, Ip ip = GFX, uint64_t buffer_flags = ALWAYS_VALID);

    Dwords start() const;
    Dwords stop() const;
    Dwords marker(uint32_t word) const;
    Dwords set(uint32_t address, uint32_t value) const;

    /* After the stop. */
    struct Result {
        uint32_t write_pointer, status, counter;
    };
    Result result(uint32_t engine) const;
    std::string tokens(uint32_t engine) const;

    static constexpr uint32_t ENGINE_BYTES = 128 << 10;
    Ip ip;
    uint32_t major, flags;
    bool pointer_includes_base, waits_for_finish = true;
    std::vector<uint32_t> engines;
    Buffer buffer;
    uint64_t data_address;
    uint32_t control_register, status_register, control, wave_mask, token_mask;

  private:
    Dwords set_up(uint32_t engine) const;
};
