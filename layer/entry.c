/* How the loader finds our calls. Any name that is not listed here goes straight to what is below. */
#include "layer/device.h"
#include "layer/engine_calls.h"
#include "layer/process.h"

#include <string.h>

struct intercept {
    const char *name;
    PFN_vkVoidFunction function;
};

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_GetInstanceProcAddr(VkInstance handle, const char *name);
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_GetDeviceProcAddr(VkDevice handle, const char *name);

#define INTERCEPT(name, ...) {"vk" #name, (PFN_vkVoidFunction)layer_##name},
#define FIND(table, name) find(table, ARRAY_LENGTH(table), name)

/* A disabled layer keeps only these, which it needs to pass the other calls on. */
static const struct intercept instance_lifetime[] = {INTERCEPT(GetInstanceProcAddr) INTERCEPT(CreateDevice)
                                                         INSTANCE_INTERCEPTS(INTERCEPT)};
static const struct intercept device_lifetime[] = {INTERCEPT(GetDeviceProcAddr) DEVICE_LIFETIME_INTERCEPTS(INTERCEPT)};

static const struct intercept instance_calls[] = {OPTIONAL_INSTANCE_INTERCEPTS(INTERCEPT)};
static const struct intercept device_calls[] = {DEVICE_INTERCEPTS(INTERCEPT) NEWER_INTERCEPTS(INTERCEPT)};
static const struct intercept state_calls[] = {STATE_INTERCEPTS(INTERCEPT)};
static const struct intercept debug_marker_calls[] = {DEBUG_MARKER_INTERCEPTS(INTERCEPT)};

static PFN_vkVoidFunction find(const struct intercept *table, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++)
        if (strcmp(table[i].name, name) == 0)
            return table[i].function;
    return NULL;
}

static PFN_vkVoidFunction find_device_call(const char *name)
{
    PFN_vkVoidFunction ours = FIND(device_calls, name);
    return !ours && process_get()->settings.state_calls ? FIND(state_calls, name) : ours;
}

/* A call exists only where it exists below. */
static PFN_vkVoidFunction choose(PFN_vkVoidFunction ours, PFN_vkVoidFunction below)
{
    return ours && below && !process_get()->disabled ? ours : below;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_GetDeviceProcAddr(VkDevice handle, const char *name)
{
    PFN_vkVoidFunction lifetime = FIND(device_lifetime, name);
    if (lifetime || !handle)
        return lifetime;
    const struct device *device = device_from(handle);
    PFN_vkVoidFunction offered = device->can.offers_debug_marker ? FIND(debug_marker_calls, name) : NULL;
    if (!offered && !process_get()->disabled)
        offered = engine_call_named(name);
    return offered ? offered : choose(find_device_call(name), device->next.GetDeviceProcAddr(handle, name));
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_GetInstanceProcAddr(VkInstance handle, const char *name)
{
    PFN_vkVoidFunction lifetime = FIND(instance_lifetime, name);
    if (!lifetime)
        lifetime = FIND(device_lifetime, name);
    if (lifetime || !handle)
        return lifetime;
    PFN_vkVoidFunction ours = FIND(instance_calls, name);
    return choose(ours ? ours : find_device_call(name), instance_from(handle)->next.GetInstanceProcAddr(handle, name));
}

__attribute__((visibility("default"))) VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = layer_GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = layer_GetDeviceProcAddr;
    /* Without one, the loader takes unknown physical-device calls past us. */
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
