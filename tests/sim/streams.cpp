#include "tests/sim/streams.h"

Dwords qword(uint64_t value)
{
    return {uint32_t(value), uint32_t(value >> 32)};
}

Dwords packet(uint32_t opcode, const Dwords &body, uint32_t flags)
{
    return Dwords{3u << 30 | uint32_t(body.size() - 1) << 16 | opcode << 8 | flags} + body;
}

Dwords set_uconfig(uint32_t address, uint32_t value, uint32_t flags)
{
    return packet(0x79, {(address - 0x30000) / 4, value}, flags);
}

Dwords select_engine(uint32_t engine)
{
    return set_uconfig(GRBM_INDEX, 0x40000000 | engine << 16);
}

Dwords event(uint32_t type)
{
    return packet(0x46, {type});
}

Dwords write_memory(uint64_t address, uint32_t value, uint32_t flags)
{
    return packet(0x37, Dwords{5 << 8} + qword(address) + Dwords{value}, flags);
}

Dwords copy_dword(uint64_t target, uint64_t source)
{
    return packet(0x40, Dwords{1 | 5 << 8} + qword(source) + qword(target));
}

Dwords wait_memory(uint64_t address, uint32_t value)
{
    return packet(0x3c, Dwords{EQUAL | 1 << 4} + qword(address) + Dwords{value, ~0u, 4});
}

Dwords wait_register(uint32_t address, uint32_t function, uint32_t mask)
{
    return packet(0x3c, {function, address / 4, 0, 0, mask, 4});
}

Dwords jump(const Buffer &target, bool chains)
{
    return packet(0x3f, qword(target.address) + Dwords{uint32_t(target.size_bytes / 4) | chains << 20 | 1 << 23});
}

Dwords draw()
{
    return packet(0x2d, {3, 2});
}

Dwords dispatch(uint32_t groups)
{
    return packet(0x15, {groups, 1, 1, 1});
}

Trace::Trace(Device &device, Ip ip, uint64_t buffer_flags)
    : ip(ip), major(device.graphics.hw_ip_version_major), flags(ip == GFX && major >= 10 ? CAM : 0),
      pointer_includes_base(major == 11 && device.info.family != 150),
      buffer(device.allocate(4096 + device.info.num_shader_engines * ENGINE_BYTES, buffer_flags)),
      data_address(buffer.address + 4096)
{
    for (uint32_t engine = 0; engine < device.info.num_shader_engines; engine++)
        if (device.info.cu_bitmap[engine % 4][engine / 4 * 2])
            engines.push_back(engine);

    const uint32_t by_major[][5] = {{0x30cd8, 0x30ce8, 0x06249249, 0xcf81, 0x00ffbfff},
                                    {0x08d1c, 0x08d20, 0xa0422f41, 0x1fc00, 0x003f1800},
                                    {0x367b0, 0x367d0, 0x80023d41, 0x15430, 0x003f1000},
                                    {0x367b0, 0x367d0, 0x80405d41, 0x15400, 0x083f6000}};
    const uint32_t *values = by_major[std::max(major, 9u) - 9];
    control_register = values[0];
    status_register = values[1];
    control = values[2];
    wave_mask = values[3];
    token_mask = values[4];
}

Dwords Trace::set(uint32_t address, uint32_t value) const
{
    if (address >= 0x30000)
        return set_uconfig(address, value, flags);
    return packet(0x40, {5 | 4 << 8, value, 0, address / 4, 0});
}

Dwords Trace::marker(uint32_t word) const
{
    return set(USERDATA_2, word);
}

Dwords Trace::set_up(uint32_t engine) const
{
    uint64_t page = (data_address + engine * ENGINE_BYTES) >> 12;
    uint32_t low = page, high = page >> 32 & 0xf, pages = ENGINE_BYTES >> 12;
    if (major <= 9)
        return set(0x30cdc, high) + set(0x30cc0, low) + set(0x30cc4, pages) + set(0x30cd4, 1u << 31) +
               set(0x30cc8, wave_mask) + set(0x30ccc, token_mask);
    if (major == 10)
        return set(0x8d04, pages << 8 | high) + set(0x8d00, low) + set(0x8d14, wave_mask) + set(0x8d18, token_mask);
    Dwords place = major == 11 ? set(0x367a4, pages << 8 | high) + set(0x367a0, low)
                               : set(0x36798, pages) + set(0x3679c, low) + set(0x367a0, high) + set(0x367bc, 0);
    return place + set(0x367b4, wave_mask) + set(0x367b8, token_mask);
}

static Dwords compute_enable(uint32_t value)
{
    return packet(0x76, {(0xb878 - 0xb000) / 4, value});
}

Dwords Trace::start() const
{
    Dwords stream;
    for (uint32_t engine : engines)
        stream = stream + select_engine(engine) + set_up(engine) + set(control_register, control);
    return stream + set_uconfig(GRBM_INDEX, BROADCAST) + (ip == GFX ? event(START) : compute_enable(1));
}

Dwords Trace::stop() const
{
    Dwords stream = (ip == GFX ? event(STOP) : compute_enable(0)) + event(FINISH);
    Dwords results = major <= 9    ? Dwords{0x30ce4, 0x30ce8, 0x30cf0}
                     : major == 10 ? Dwords{0x8d10, 0x8d20, 0x8d24}
                                   : Dwords{0x367bc, 0x367d0, 0x367e8};
    for (uint32_t engine : engines) {
        stream = stream + select_engine(engine);
        if (major >= 10 && waits_for_finish)
            stream = stream + wait_register(status_register, NOT_EQUAL, 0xfff000);
        stream = stream + set(control_register, major >= 10 ? control & ~3u : 0) +
                 wait_register(status_register, EQUAL, major >= 10 ? 1 << 25 : 1 << 30);
        for (uint32_t i = 0; i < 3; i++)
            stream = stream + packet(0x40, Dwords{4 | 2 << 8, results[i] / 4, 0} +
                                               qword(buffer.address + engine * sizeof(Result) + 4 * i));
    }
    return stream + set_uconfig(GRBM_INDEX, BROADCAST);
}

Trace::Result Trace::result(uint32_t engine) const
{
    return {buffer.words[3 * engine], buffer.words[3 * engine + 1], buffer.words[3 * engine + 2]};
}

std::string Trace::tokens(uint32_t engine) const
{
    uint64_t offset = 4096 + engine * ENGINE_BYTES;
    uint32_t lines = (result(engine).write_pointer - (pointer_includes_base ? (buffer.address + offset) / 32 : 0));
    size_t size_bytes = size_t(lines & 0x1fffffff) * 32;
    EXPECT_LE(size_bytes, ENGINE_BYTES);
    return {reinterpret_cast<const char *>(buffer.words) + offset, std::min<size_t>(size_bytes, ENGINE_BYTES)};
}
