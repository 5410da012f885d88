add_library(sqtt_sim SHARED
    chips.c clock.c report.c settings.c util.c
    os/descriptor_calls.c os/libc.c os/path_calls.c os/tree.c
    kernel/buffer.c kernel/buffer_list.c kernel/context.c kernel/descriptor.c kernel/device.c kernel/fence.c
    kernel/handles.c kernel/info.c kernel/ioctl.c kernel/job.c kernel/power.c kernel/scheduler.c kernel/submit.c
    kernel/syncobj.c kernel/vm.c
    engine/memory.c engine/pm4.c engine/pm4_data.c engine/pm4_events.c engine/pm4_registers.c engine/pm4_work.c
    engine/recorder.c engine/registers.c engine/sdma.c engine/stream.c engine/tokens.c engine/trace.c
    engine/trace_layout.c)
# Only the kernel's headers: linking libdrm would load it ahead of the driver's own copy.
target_include_directories(sqtt_sim SYSTEM PRIVATE ${DRM_AMDGPU_INCLUDE_DIRS})
target_link_libraries(sqtt_sim PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
