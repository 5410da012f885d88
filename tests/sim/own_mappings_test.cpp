#include "tests/sim/device.h"

extern "C" {
#include "amdgpu/mappings.h"
}

TEST(Mappings, OnlyWhatTheGpuCannotWriteIsRead)
{
    expect_passes({}, [](Device &device) {
        Buffer buffer = device.allocate(3 * 4096);
        buffer.words[1024 + 5] = 77;
        mappings known{};
        size_t size_bytes = 0;
        auto word_at = [&](uint64_t address) {
            const void *view = mappings_view(&known, amdgpu_device_get_fd(device.handle), address, &size_bytes);
            return view ? *(const uint32_t *)view : ~0u;
        };
        auto note = [&](uint32_t operation, uint32_t flags, uint64_t address) {
            drm_amdgpu_gem_va change{buffer.handle, 0, operation, flags, address, 4096, 2 * 4096};
            mappings_note(&known, &change);
        };

        note(AMDGPU_VA_OP_MAP, AMDGPU_VM_PAGE_READABLE, 0xffff800000010000);
        EXPECT_EQ(word_at(0x800000010014), 77u);
        EXPECT_EQ(size_bytes, 2 * 4096u - 0x14);
        EXPECT_EQ(word_at(0x800000012000), ~0u);
        note(AMDGPU_VA_OP_REPLACE, READ_WRITE, 0xffff800000011000);
        EXPECT_EQ(word_at(0x800000011000), ~0u);
        note(AMDGPU_VA_OP_MAP, AMDGPU_VM_PAGE_READABLE, 0x20000);
        note(AMDGPU_VA_OP_UNMAP, 0, 0x20000);
        EXPECT_EQ(word_at(0x20014), ~0u);
        mappings_finish(&known);
    });
}
