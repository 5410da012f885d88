/* The order in which jobs run, and what each kind of fence promises. */
#include "tests/sim/streams.h"

#include <poll.h>
#include <thread>
#include <unistd.h>
#include <xf86drm.h>

using testing::ElementsAre;

constexpr const char *SLOW_GRAPHICS = "SQTT_SIM_SLOW_RING=gfx:400";

static Chunk after(amdgpu_cs_fence fence)
{
    drm_amdgpu_cs_chunk_dep dependency{};
    amdgpu_cs_chunk_fence_to_dep(&fence, &dependency);
    return Chunk::of(AMDGPU_CHUNK_ID_DEPENDENCIES, dependency);
}

static uint32_t create_syncobj(const Device &device)
{
    uint32_t syncobj = 0;
    EXPECT_EQ(amdgpu_cs_create_syncobj2(device.handle, 0, &syncobj), 0);
    return syncobj;
}

/* Graphics writes 1, and compute copies what it finds there. */
struct Race {
    explicit Race(Device &device)
        : data(device.allocate()), writer(device.ib(write_memory(data.address, 1))),
          reader(device.ib(copy_dword(data.address + 4, data.address), COMPUTE))
    {
    }
    uint32_t seen() const
    {
        return data.words[1];
    }
    Buffer data;
    Chunk writer, reader;
};

TEST(SimOrder, AMissingDependencyShows)
{
    expect_passes({SLOW_GRAPHICS}, [](Device &device) {
        Race race(device);
        amdgpu_cs_fence written = device.submit({race.writer});
        EXPECT_TRUE(Device::wait(device.submit({race.reader})));
        EXPECT_EQ(race.seen(), 0u);
        EXPECT_FALSE(Device::wait(written, 0));
    });
}

TEST(SimOrder, ADependencyOrdersRingsAndContexts)
{
    expect_passes({SLOW_GRAPHICS}, [](Device &device) {
        Race race(device);
        amdgpu_cs_fence written = device.submit({race.writer});
        EXPECT_TRUE(Device::wait(device.submit({after(written), race.reader}, device.create_context())));
        EXPECT_EQ(race.seen(), 1u);
    });
}

TEST(SimOrder, AnotherContextOvertakesButOneContextKeepsItsOrder)
{
    expect_passes({SLOW_GRAPHICS}, [](Device &device) {
        Chunk ib = device.ib({});
        amdgpu_context_handle other = device.create_context();
        device.submit({ib});
        amdgpu_cs_fence last = device.submit({ib});
        device.submit({ib}, other);
        EXPECT_TRUE(Device::wait(last));
        EXPECT_THAT(lines_starting("effects", "job"),
                    ElementsAre("job ip=gfx ring=0 ctx=2 seq=1", "job ip=gfx ring=0 ctx=1 seq=1",
                                "job ip=gfx ring=0 ctx=1 seq=2"));
    });
}

TEST(SimOrder, ABinarySyncobjOrdersJobsAndExportsASyncFile)
{
    expect_passes({SLOW_GRAPHICS}, [](Device &device) {
        Race race(device);
        uint32_t syncobj = create_syncobj(device), imported = create_syncobj(device);
        EXPECT_EQ(device.try_submit({race.reader, {AMDGPU_CHUNK_ID_SYNCOBJ_IN, {syncobj}}}), -EINVAL);
        device.submit({race.writer, {AMDGPU_CHUNK_ID_SYNCOBJ_OUT, {syncobj}}});

        pollfd file{.events = POLLIN};
        ASSERT_EQ(amdgpu_cs_syncobj_export_sync_file(device.handle, syncobj, &file.fd), 0);
        EXPECT_EQ(poll(&file, 1, 0), 0);
        EXPECT_EQ(amdgpu_cs_syncobj_wait(device.handle, &syncobj, 1, 0, 0, nullptr), -ETIME);
        EXPECT_EQ(amdgpu_cs_syncobj_import_sync_file(device.handle, imported, file.fd), 0);
        EXPECT_TRUE(Device::wait(device.submit({race.reader, {AMDGPU_CHUNK_ID_SYNCOBJ_IN, {imported}}})));
        EXPECT_EQ(race.seen(), 1u);
        EXPECT_EQ(poll(&file, 1, 0), 1);
        close(file.fd);
    });
}

TEST(SimOrder, ATimelinePointWaitsForThoseBeforeIt)
{
    expect_passes({SLOW_GRAPHICS}, [](Device &device) {
        Race race(device);
        uint32_t timeline = create_syncobj(device), binary = create_syncobj(device);
        uint64_t point = 9, value = 99;
        device.submit({race.writer, {AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, {timeline, 0, 5, 0}}});
        EXPECT_EQ(amdgpu_cs_syncobj_timeline_signal(device.handle, &timeline, &point, 1), 0);
        EXPECT_EQ(amdgpu_cs_syncobj_query(device.handle, &timeline, &value, 1), 0);
        EXPECT_EQ(value, 0u);
        EXPECT_EQ(amdgpu_cs_syncobj_query2(device.handle, &timeline, &value, 1, DRM_SYNCOBJ_QUERY_FLAGS_LAST_SUBMITTED),
                  0);
        EXPECT_EQ(value, 9u);

        EXPECT_EQ(amdgpu_cs_syncobj_transfer(device.handle, binary, 0, timeline, 10, 0), -1);
        EXPECT_EQ(errno, EINVAL);
        EXPECT_EQ(amdgpu_cs_syncobj_transfer(device.handle, binary, 0, timeline, 7, 0), 0);
        EXPECT_TRUE(Device::wait(device.submit({race.reader, {AMDGPU_CHUNK_ID_SYNCOBJ_IN, {binary}}})));
        EXPECT_EQ(race.seen(), 1u);
        EXPECT_EQ(amdgpu_cs_syncobj_query(device.handle, &timeline, &value, 1), 0);
        EXPECT_EQ(value, 9u);
    });
}

TEST(SimOrder, AWaitCanComeBeforeItsSignal)
{
    expect_passes({}, [](Device &device) {
        Race race(device);
        uint32_t timeline = create_syncobj(device);
        std::thread signaller([&] {
            usleep(50000);
            device.submit({race.writer, {AMDGPU_CHUNK_ID_SYNCOBJ_TIMELINE_SIGNAL, {timeline, 0, 1, 0}}});
        });
        uint64_t point = 1;
        EXPECT_EQ(amdgpu_cs_syncobj_timeline_wait(device.handle, &timeline, &point, 1, INT64_MAX,
                                                  DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT, nullptr),
                  0);
        EXPECT_EQ(race.data.words[0], 1u);
        signaller.join();
    });
}

TEST(SimOrder, AGangRunsTogetherAndWritesItsUserFence)
{
    expect_passes({}, [](Device &device) {
        uint64_t flags = device.allocate().address;
        Buffer fence = device.allocate();
        amdgpu_cs_fence done =
            device.submit({device.ib(wait_memory(flags, 1) + write_memory(flags + 4, 2), COMPUTE),
                           device.ib(write_memory(flags, 1) + wait_memory(flags + 4, 2)),
                           Chunk::of(AMDGPU_CHUNK_ID_FENCE, drm_amdgpu_cs_chunk_fence{fence.handle, 16})});
        EXPECT_TRUE(Device::wait(done));
        EXPECT_EQ(fence.words[4], 1u);
    });
}

TEST(SimOrder, ARingThatWaitsHoldsUpNoOther)
{
    expect_passes({}, [](Device &device) {
        uint64_t flag = device.allocate().address;
        amdgpu_cs_fence waiter = device.submit({device.ib(wait_memory(flag, 1), COMPUTE, 3)});
        EXPECT_FALSE(Device::wait(waiter, 20));
        device.run(write_memory(flag, 1), COMPUTE);
        EXPECT_TRUE(Device::wait(waiter));
    });
}

TEST(SimOrder, AFreedBufferLastsForTheJobsAlreadySubmitted)
{
    expect_passes({SLOW_GRAPHICS}, [](Device &device) {
        Buffer source = device.allocate(), target = device.allocate();
        source.words[0] = 7;
        amdgpu_cs_fence copied = device.submit({device.ib(copy_dword(target.address, source.address))});
        device.free_buffer(source);
        EXPECT_EQ(device.allocate().address, source.address);
        EXPECT_TRUE(Device::wait(copied));
        EXPECT_EQ(target.words[0], 7u);
    });
}
