/* The paths and ioctls, and the errors that they give. */
#include "tests/sim/streams.h"

#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>
#include <xf86drm.h>

using testing::ElementsAre;
using testing::HasSubstr;

static std::string level()
{
    return read_file("/sys/bus/pci/devices/0000:04:00.0/power_dpm_force_performance_level");
}

TEST(SimKernel, DescribesItselfThroughLibdrmAndSysfs)
{
    expect_passes({"SQTT_SIM_ISOLATION=1"}, [](Device &device) {
        drmVersionPtr version = drmGetVersion(device.fd);
        EXPECT_STREQ(version->name, "amdgpu");
        EXPECT_THAT(version->desc, HasSubstr("simulated"));
        drmFreeVersion(version);

        drmDevicePtr found = nullptr;
        ASSERT_EQ(drmGetDevice2(device.fd, 0, &found), 0);
        EXPECT_EQ(found->deviceinfo.pci->device_id, 0x73bf);
        EXPECT_STREQ(found->nodes[DRM_NODE_PRIMARY], "/dev/dri/card1");
        drmFreeDevice(&found);

        struct stat status = {};
        ASSERT_EQ(fstat(amdgpu_device_get_fd(device.handle), &status), 0);
        EXPECT_EQ(status.st_rdev, makedev(226, 128));
        EXPECT_EQ(read_file("/sys/dev/char/226:128/device/enforce_isolation"), "1\n");
        EXPECT_EQ(access("/dev/dri/card0", F_OK), -1);
        EXPECT_EQ(device.info.cu_active_number, 60u);
    });
}

TEST(SimKernel, ASecondOpenSharesTheDevice)
{
    expect_passes({}, [](Device &device) { EXPECT_EQ(Device().handle, device.handle); });
}

TEST(SimKernel, ABadSettingIsNamed)
{
    for (const char *setting : {"SQTT_SIM_CHIP=navi99", "SQTT_SIM_SLOW_RING=gfx", "SQTT_SIM_BYTES_PER_DRAW=-1"}) {
        Outcome outcome = run_scenario({setting}, [](Device &) {});
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(setting));
    }
}

TEST(SimKernel, OneContextOwnsThePstateUntilItIsFreed)
{
    expect_passes({}, [](Device &device) {
        amdgpu_context_handle owner = device.create_context();
        EXPECT_EQ(level(), "auto\n");
        EXPECT_EQ(Device::set_pstate(owner, AMDGPU_CTX_STABLE_PSTATE_PEAK), 0);
        EXPECT_EQ(level(), "profile_peak\n");
        uint32_t mhz = 0;
        EXPECT_EQ(amdgpu_query_sensor_info(device.handle, AMDGPU_INFO_SENSOR_GFX_SCLK, 4, &mhz), 0);
        EXPECT_EQ(mhz, 2475u);
        EXPECT_EQ(Device::set_pstate(device.context, AMDGPU_CTX_STABLE_PSTATE_PEAK), -EBUSY);
        EXPECT_EQ(Device::set_pstate(owner, AMDGPU_CTX_STABLE_PSTATE_NONE), 0);
        EXPECT_EQ(Device::set_pstate(device.context, AMDGPU_CTX_STABLE_PSTATE_PEAK), -EBUSY);
        EXPECT_EQ(Device::set_pstate(owner, AMDGPU_CTX_STABLE_PSTATE_STANDARD), 0);
        device.free_context(owner);
        device.prepare_for_tracing();
        EXPECT_THAT(lines_of(read_file("effects")), ElementsAre("ctx create 1", "ctx create 2", "pstate profile_peak",
                                                                "pstate auto", "pstate profile_standard", "ctx free 2",
                                                                "pstate auto", "pstate profile_peak", "vmid reserve"));
    });
}

TEST(SimKernel, ThePstateAndTheVmidCanBeOutOfReach)
{
    expect_passes({"SQTT_SIM_PSTATE=stuck"}, [](Device &device) {
        EXPECT_EQ(Device::set_pstate(device.context, AMDGPU_CTX_STABLE_PSTATE_PEAK), 0);
        EXPECT_EQ(level(), "auto\n");
    });
    expect_passes({"SQTT_SIM_PSTATE=busy", "SQTT_SIM_VMID=taken"}, [](Device &device) {
        EXPECT_EQ(Device::set_pstate(device.context, AMDGPU_CTX_STABLE_PSTATE_PEAK), -EBUSY);
        EXPECT_EQ(amdgpu_vm_reserve_vmid(device.handle, 0), -EINVAL);
    });
}

TEST(SimKernel, AForcedLevelComesBack)
{
    expect_passes({"SQTT_SIM_PSTATE=profile_standard"}, [](Device &device) {
        uint32_t pstate = 0;
        EXPECT_EQ(amdgpu_cs_ctx_stable_pstate(device.context, AMDGPU_CTX_OP_GET_STABLE_PSTATE, 0, &pstate), 0);
        EXPECT_EQ(pstate, uint32_t(AMDGPU_CTX_STABLE_PSTATE_STANDARD));
        device.prepare_for_tracing();
        device.free_context(device.context);
        EXPECT_EQ(level(), "profile_standard\n");
    });
}

TEST(SimKernel, BuffersFollowTheKernelsRules)
{
    expect_passes({}, [](Device &device) {
        amdgpu_bo_handle bo = nullptr;
        amdgpu_bo_alloc_request request{100, 0, AMDGPU_GEM_DOMAIN_VRAM, 1ull << 40};
        EXPECT_EQ(amdgpu_bo_alloc(device.handle, &request, &bo), -EINVAL);
        request = {1ull << 40, 0, AMDGPU_GEM_DOMAIN_VRAM, 0};
        EXPECT_EQ(amdgpu_bo_alloc(device.handle, &request, &bo), -ENOMEM);

        request = {100, 0, AMDGPU_GEM_DOMAIN_VRAM, AMDGPU_GEM_CREATE_NO_CPU_ACCESS};
        ASSERT_EQ(amdgpu_bo_alloc(device.handle, &request, &bo), 0);
        void *memory = nullptr;
        EXPECT_EQ(amdgpu_bo_cpu_map(bo, &memory), -EPERM);
        amdgpu_bo_info info{};
        EXPECT_EQ(amdgpu_bo_query_info(bo, &info), 0);
        EXPECT_EQ(info.alloc_size, 4096u);
        EXPECT_EQ(info.preferred_heap, uint32_t(AMDGPU_GEM_DOMAIN_VRAM));

        Buffer other = device.allocate();
        auto map = [&](uint64_t address, uint64_t size_bytes, uint32_t operation) {
            return amdgpu_bo_va_op_raw(device.handle, bo, 0, size_bytes, address, READ_WRITE, operation);
        };
        EXPECT_EQ(map(other.address, 4096, AMDGPU_VA_OP_MAP), -EINVAL);
        EXPECT_EQ(map(other.address, 4096, AMDGPU_VA_OP_UNMAP), -ENOENT);
        EXPECT_EQ(map(other.address & 0xffffffffffff, 4096, AMDGPU_VA_OP_REPLACE), -EINVAL);
        EXPECT_EQ(map(0x400100, 4096, AMDGPU_VA_OP_MAP), -EINVAL);
        EXPECT_EQ(map(0x400000, 8192, AMDGPU_VA_OP_MAP), -EINVAL);
        EXPECT_EQ(map(0x400000, 4096, AMDGPU_VA_OP_MAP), 0);
        amdgpu_bo_free(bo);
    });
}

TEST(SimKernel, OnlyABufferThatIsNotAlwaysValidCanBeShared)
{
    expect_passes({}, [](Device &device) {
        uint32_t fd = 0;
        EXPECT_NE(amdgpu_bo_export(device.allocate().bo, amdgpu_bo_handle_type_dma_buf_fd, &fd), 0);
        EXPECT_EQ(errno, EPERM);
        Buffer shared = device.allocate(8192, 0);
        ASSERT_EQ(amdgpu_bo_export(shared.bo, amdgpu_bo_handle_type_dma_buf_fd, &fd), 0);
        amdgpu_bo_import_result imported{};
        ASSERT_EQ(amdgpu_bo_import(device.handle, amdgpu_bo_handle_type_dma_buf_fd, fd, &imported), 0);
        EXPECT_EQ(imported.buf_handle, shared.bo);
        amdgpu_bo_free(imported.buf_handle);
        close(int(fd));
    });
}

TEST(SimKernel, ReplacingAPageSplitsTheMapping)
{
    expect_passes({}, [](Device &device) {
        Buffer whole = device.allocate(3 * 4096), page = device.allocate();
        EXPECT_EQ(amdgpu_bo_va_op_raw(device.handle, page.bo, 0, 4096, whole.address + 4096, READ_WRITE,
                                      AMDGPU_VA_OP_REPLACE),
                  0);
        device.run(packet(0x50, Dwords{2 << 29, 7, 0} + qword(whole.address) + Dwords{3 * 4096}));
        EXPECT_THAT((Dwords{whole.words[1023], whole.words[1024], page.words[0], whole.words[2048]}),
                    ElementsAre(7, 0, 7, 7));
    });
}

TEST(SimKernel, BadSubmissionsAreRefused)
{
    expect_passes({}, [](Device &device) {
        Chunk ib = device.ib({});
        drm_amdgpu_bo_list_entry missing{999};
        Chunk future = Chunk::of(AMDGPU_CHUNK_ID_DEPENDENCIES, drm_amdgpu_cs_chunk_dep{.ctx_id = 1, .handle = 5});
        EXPECT_EQ(device.try_submit({ib, Device::list(missing)}), -ENOENT);
        EXPECT_EQ(device.try_submit({ib, future}), -EINVAL);
        EXPECT_EQ(device.try_submit({ib, {99, {0}}}), -EINVAL);
        EXPECT_EQ(device.try_submit({ib, {AMDGPU_CHUNK_ID_SYNCOBJ_IN, {42}}}), -ENOENT);
        EXPECT_EQ(device.try_submit({device.ib({}, GFX, 1)}), -EINVAL);
        EXPECT_EQ(device.try_submit({Device::raw_ib(0x400000, 4 << 20)}), -EINVAL);
        EXPECT_EQ(device.try_submit(std::vector<Chunk>(193, ib)), -EINVAL);
        EXPECT_EQ(device.submit(std::vector<Chunk>(192, ib)).fence, 1u);
    });
}

TEST(SimKernel, EachSubmissionCanFailOnceFirst)
{
    expect_passes({"SQTT_SIM_CS_RETRY=enomem"}, [](Device &device) {
        for (uint64_t sequence : {1, 2}) {
            EXPECT_EQ(device.try_submit({device.ib({})}), -ENOMEM);
            EXPECT_EQ(device.submit({device.ib({})}).fence, sequence);
        }
    });
    /* libdrm repeats the call by itself after these. */
    for (const char *setting : {"SQTT_SIM_CS_RETRY=eintr", "SQTT_SIM_CS_RETRY=eagain"}) {
        expect_passes({setting}, [](Device &device) {
            errno = 0;
            EXPECT_EQ(device.submit({device.ib({})}).fence, 1u);
            EXPECT_THAT(errno, testing::AnyOf(EINTR, EAGAIN));
        });
    }
}
