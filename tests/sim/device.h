/* A client of the simulated device, through libdrm_amdgpu. */
#pragma once

#include "tests/harness/harness.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>

#include <functional>

using Dwords = std::vector<uint32_t>;

inline Dwords operator+(Dwords first, const Dwords &second)
{
    first.insert(first.end(), second.begin(), second.end());
    return first;
}

enum Ip : uint32_t {
    GFX = AMDGPU_HW_IP_GFX,
    COMPUTE = AMDGPU_HW_IP_COMPUTE,
    SDMA = AMDGPU_HW_IP_DMA
};

constexpr uint64_t ALWAYS_VALID = AMDGPU_GEM_CREATE_VM_ALWAYS_VALID;
constexpr uint64_t READ_WRITE = AMDGPU_VM_PAGE_READABLE | AMDGPU_VM_PAGE_WRITEABLE;

struct Buffer {
    amdgpu_bo_handle bo;
    amdgpu_va_handle range;
    uint32_t handle;
    uint64_t address, size_bytes;
    uint32_t *words;
};

struct Chunk {
    uint32_t id;
    Dwords data;

    template <typename Item> static Chunk of(uint32_t id, const Item &item)
    {
        Chunk chunk{id, Dwords(sizeof(item) / 4)};
        memcpy(chunk.data.data(), &item, sizeof(item));
        return chunk;
    }
};

class Device
{
  public:
    Device();
    Device(const Device &) = delete;
    ~Device();

    amdgpu_context_handle create_context();
    void free_context(amdgpu_context_handle unwanted);
    Buffer allocate(uint64_t size_bytes = 4096, uint64_t flags = ALWAYS_VALID, uint64_t access = READ_WRITE);
    void free_buffer(const Buffer &buffer);

    /* Pads the packets with NOPs and puts them in a buffer of their own. */
    Buffer upload(Dwords packets, Ip ip = GFX);
    Chunk ib(const Dwords &packets, Ip ip = GFX, uint32_t ring = 0);
    static Chunk raw_ib(uint64_t address, uint32_t size_bytes, Ip ip = GFX, uint32_t ring = 0);
    /* The chunk points at the entry. */
    static Chunk list(const drm_amdgpu_bo_list_entry &entry);

    /* The fence is for the last IB's ring. A NULL context means the first one. */
    int try_submit(const std::vector<Chunk> &chunks, amdgpu_context_handle from = nullptr,
                   amdgpu_cs_fence *fence_out = nullptr);
    amdgpu_cs_fence submit(const std::vector<Chunk> &chunks, amdgpu_context_handle from = nullptr);
    static bool wait(amdgpu_cs_fence fence, uint64_t timeout_ms = 60000);
    void run(const Dwords &packets, Ip ip = GFX);

    /* What a capture holds: the peak pstate and the reserved VMID. */
    void prepare_for_tracing();
    static int set_pstate(amdgpu_context_handle owner, uint32_t pstate);

    int fd;
    amdgpu_device_handle handle = nullptr;
    amdgpu_context_handle context;
    drm_amdgpu_info_device info{};
    drm_amdgpu_info_hw_ip graphics{};

  private:
    std::vector<Buffer> buffers;
    std::vector<amdgpu_context_handle> contexts;
};

using Scenario = std::function<void(Device &)>;

/* The simulator reads its settings once and ends the process at a violation, so each scenario runs in a child.
 * Its working directory has the logs, "effects" and "tokens". */
void expect_passes(const Words &env, const Scenario &scenario);
void expect_violation(const std::string &message, const Words &env, const Scenario &scenario);
Outcome run_scenario(const Words &env, const Scenario &scenario);

Words lines_starting(const std::string &path, const std::string &prefix);
