#include "tests/sim/device.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/wait.h>
#include <unistd.h>

Device::Device() : fd(open("/dev/dri/renderD128", O_RDWR | O_CLOEXEC))
{
    uint32_t major = 0, minor = 0;
    if (amdgpu_device_initialize(fd, &major, &minor, &handle))
        throw std::runtime_error("the simulated device does not open");
    EXPECT_EQ(amdgpu_query_info(handle, AMDGPU_INFO_DEV_INFO, sizeof(info), &info), 0);
    EXPECT_EQ(amdgpu_query_hw_ip_info(handle, GFX, 0, &graphics), 0);
    context = create_context();
}

Device::~Device()
{
    while (!buffers.empty())
        free_buffer(Buffer(buffers.back()));
    while (!contexts.empty())
        free_context(contexts.back());
    amdgpu_device_deinitialize(handle);
    close(fd);
}

amdgpu_context_handle Device::create_context()
{
    EXPECT_EQ(amdgpu_cs_ctx_create(handle, &contexts.emplace_back()), 0);
    return contexts.back();
}

void Device::free_context(amdgpu_context_handle unwanted)
{
    contexts.erase(std::find(contexts.begin(), contexts.end(), unwanted));
    EXPECT_EQ(amdgpu_cs_ctx_free(unwanted), 0);
}

Buffer Device::allocate(uint64_t size_bytes, uint64_t flags, uint64_t access)
{
    Buffer buffer{.size_bytes = size_bytes};
    amdgpu_bo_alloc_request request{size_bytes, 4096, AMDGPU_GEM_DOMAIN_GTT, flags};
    void *memory = nullptr;
    /* The range is a page larger than the mapping, so that an overrun finds nothing. */
    if (amdgpu_bo_alloc(handle, &request, &buffer.bo) ||
        amdgpu_bo_export(buffer.bo, amdgpu_bo_handle_type_kms, &buffer.handle) ||
        amdgpu_va_range_alloc(handle, amdgpu_gpu_va_range_general, size_bytes + 4096, 4096, 0, &buffer.address,
                              &buffer.range, AMDGPU_VA_RANGE_HIGH) ||
        amdgpu_bo_va_op_raw(handle, buffer.bo, 0, (size_bytes + 4095) & ~4095ull, buffer.address, access,
                            AMDGPU_VA_OP_MAP) ||
        amdgpu_bo_cpu_map(buffer.bo, &memory))
        throw std::runtime_error("a buffer cannot be made");
    buffer.words = static_cast<uint32_t *>(memory);
    buffers.push_back(buffer);
    return buffer;
}

void Device::free_buffer(const Buffer &buffer)
{
    buffers.erase(std::find_if(buffers.begin(), buffers.end(), [&](const Buffer &b) { return b.bo == buffer.bo; }));
    EXPECT_EQ(amdgpu_bo_free(buffer.bo), 0);
    amdgpu_va_range_free(buffer.range);
}

Buffer Device::upload(Dwords packets, Ip ip)
{
    packets.resize(std::max<size_t>(8, (packets.size() + 7) / 8 * 8), ip == SDMA ? 0 : 0xffff1000);
    Buffer buffer = allocate(packets.size() * 4, ALWAYS_VALID, AMDGPU_VM_PAGE_READABLE);
    std::copy(packets.begin(), packets.end(), buffer.words);
    return buffer;
}

Chunk Device::raw_ib(uint64_t address, uint32_t size_bytes, Ip ip, uint32_t ring)
{
    return Chunk::of(AMDGPU_CHUNK_ID_IB,
                     drm_amdgpu_cs_chunk_ib{.va_start = address, .ib_bytes = size_bytes, .ip_type = ip, .ring = ring});
}

Chunk Device::ib(const Dwords &packets, Ip ip, uint32_t ring)
{
    Buffer buffer = upload(packets, ip);
    return raw_ib(buffer.address, buffer.size_bytes, ip, ring);
}

Chunk Device::list(const drm_amdgpu_bo_list_entry &entry)
{
    return Chunk::of(AMDGPU_CHUNK_ID_BO_HANDLES, drm_amdgpu_bo_list_in{~0u, ~0u, 1, sizeof(entry), uintptr_t(&entry)});
}

int Device::try_submit(const std::vector<Chunk> &chunks, amdgpu_context_handle from, amdgpu_cs_fence *fence_out)
{
    amdgpu_cs_fence fence{.context = from ? from : context};
    std::vector<drm_amdgpu_cs_chunk> raw;
    for (const Chunk &chunk : chunks) {
        raw.push_back({chunk.id, uint32_t(chunk.data.size()), uintptr_t(chunk.data.data())});
        if (chunk.id == AMDGPU_CHUNK_ID_IB) {
            fence.ip_type = chunk.data[offsetof(drm_amdgpu_cs_chunk_ib, ip_type) / 4];
            fence.ring = chunk.data[offsetof(drm_amdgpu_cs_chunk_ib, ring) / 4];
        }
    }
    int result = amdgpu_cs_submit_raw2(handle, fence.context, 0, int(raw.size()), raw.data(), &fence.fence);
    if (fence_out)
        *fence_out = fence;
    return result;
}

amdgpu_cs_fence Device::submit(const std::vector<Chunk> &chunks, amdgpu_context_handle from)
{
    amdgpu_cs_fence fence{};
    EXPECT_EQ(try_submit(chunks, from, &fence), 0);
    return fence;
}

bool Device::wait(amdgpu_cs_fence fence, uint64_t timeout_ms)
{
    uint32_t done = 0;
    EXPECT_EQ(amdgpu_cs_query_fence_status(&fence, timeout_ms * 1000000, 0, &done), 0);
    return done;
}

void Device::run(const Dwords &packets, Ip ip)
{
    EXPECT_TRUE(wait(submit({ib(packets, ip)})));
}

int Device::set_pstate(amdgpu_context_handle owner, uint32_t pstate)
{
    return amdgpu_cs_ctx_stable_pstate(owner, AMDGPU_CTX_OP_SET_STABLE_PSTATE, pstate, nullptr);
}

void Device::prepare_for_tracing()
{
    EXPECT_EQ(set_pstate(context, AMDGPU_CTX_STABLE_PSTATE_PEAK), 0);
    EXPECT_EQ(amdgpu_vm_reserve_vmid(handle, 0), 0);
}

[[noreturn]] static void be_child(const Scratch &scratch, const Words &env, const Scenario &scenario)
{
    alarm(120);
    std::filesystem::current_path(scratch.path());
    dup2(creat("stderr", 0600), STDERR_FILENO);
    for (const std::string &entry : Words{"SQTT_SIM_EFFECTS=effects", "SQTT_SIM_TOKENS=tokens"} + env)
        setenv(entry.substr(0, entry.find('=')).c_str(), entry.substr(entry.find('=') + 1).c_str(), 1);
    try {
        Device device;
        scenario(device);
    } catch (const std::exception &error) {
        ADD_FAILURE() << error.what();
    }
    exit(testing::Test::HasFailure());
}

Outcome run_scenario(const Words &env, const Scenario &scenario)
{
    Scratch scratch;
    fflush(nullptr);
    pid_t child = fork();
    if (!child)
        be_child(scratch, env, scenario);
    int status = 0;
    EXPECT_EQ(waitpid(child, &status, 0), child);
    return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), "", read_file(scratch.path("stderr"))};
}

void expect_passes(const Words &env, const Scenario &scenario)
{
    Outcome outcome = run_scenario(env, scenario);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
}

void expect_violation(const std::string &message, const Words &env, const Scenario &scenario)
{
    Outcome outcome = run_scenario(env, scenario);
    EXPECT_EQ(outcome.status, 86) << message;
    EXPECT_THAT(lines_of(outcome.err), testing::ElementsAre(testing::AllOf(testing::StartsWith("sqtt-sim: violation: "),
                                                                           testing::HasSubstr(message))));
}

Words lines_starting(const std::string &path, const std::string &prefix)
{
    Words found;
    for (const std::string &line : lines_of(read_file(path)))
        if (line.rfind(prefix, 0) == 0)
            found.push_back(line);
    return found;
}
