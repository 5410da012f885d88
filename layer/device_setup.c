#include "layer/device_setup.h"

#include "common/clock.h"
#include "layer/frame_boundary.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

typedef ARRAY(VkExtensionProperties) offered_list;

static bool list_offered(const struct instance *instance, VkPhysicalDevice physical, offered_list *offered)
{
    uint32_t count = 0;
    if (instance->next.EnumerateDeviceExtensionProperties(physical, NULL, &count, NULL) < 0 ||
        !ARRAY_RESERVE(offered, count) ||
        instance->next.EnumerateDeviceExtensionProperties(physical, NULL, &count, offered->items) < 0)
        return false;
    offered->count = count;
    return true;
}

static bool is_offered(const offered_list *offered, const char *name)
{
    ARRAY_FOR_EACH (extension, offered)
        if (strcmp(extension->extensionName, name) == 0)
            return true;
    return false;
}

static bool enable(struct device_request *request, const offered_list *offered, const char *name)
{
    if (!is_offered(offered, name))
        return false;
    extension_list_add(&request->extensions, name);
    return true;
}

static void describe(struct device *device, const struct instance *instance, VkPhysicalDevice physical,
                     const offered_list *offered)
{
    VkPhysicalDeviceDriverProperties driver = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, .pNext = &driver};
    if (is_offered(offered, VK_KHR_DRIVER_PROPERTIES_EXTENSION_NAME) && instance->next.GetPhysicalDeviceProperties2KHR)
        instance->next.GetPhysicalDeviceProperties2KHR(physical, &all);
    else
        instance->next.GetPhysicalDeviceProperties(physical, &all.properties);

    struct capture_device *description = &device->description;
    snprintf(description->name, sizeof(description->name), "%s", all.properties.deviceName);
    snprintf(description->driver, sizeof(description->driver), "%s %s", driver.driverName, driver.driverInfo);
    description->device_id = all.properties.deviceID;
    description->integrated = all.properties.deviceType != VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
    float tick_ns = all.properties.limits.timestampPeriod;
    description->timestamp_hz = tick_ns > 0 ? (uint64_t)((double)NS_PER_SECOND / tick_ns) : 0;
    device->can.is_radv = driver.driverID == VK_DRIVER_ID_MESA_RADV;
}

static bool has_both_clocks(const struct instance *instance, VkPhysicalDevice physical)
{
    VkTimeDomainEXT domains[16];
    uint32_t count = ARRAY_LENGTH(domains), found = 0;
    if (!instance->next.GetPhysicalDeviceCalibrateableTimeDomainsEXT ||
        instance->next.GetPhysicalDeviceCalibrateableTimeDomainsEXT(physical, &count, domains) < 0)
        return false;
    for (uint32_t i = 0; i < count; i++)
        found += domains[i] == VK_TIME_DOMAIN_DEVICE_EXT || domains[i] == VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT;
    return found == 2;
}

/* A structure of the program's that holds the feature decides: it cannot be changed, nor stand beside ours. */
static bool enable_host_query_reset(struct device_request *request, const offered_list *offered)
{
    const VkPhysicalDeviceVulkan12Features *core =
        find_in_chain(request->info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES);
    const VkPhysicalDeviceHostQueryResetFeatures *single =
        find_in_chain(request->info.pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES);
    if ((core && !core->hostQueryReset) || (single && !single->hostQueryReset) ||
        !enable(request, offered, VK_EXT_HOST_QUERY_RESET_EXTENSION_NAME))
        return false;
    if (!core && !single) {
        request->host_query_reset = (VkPhysicalDeviceHostQueryResetFeatures){
            VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_HOST_QUERY_RESET_FEATURES, (void *)request->info.pNext, VK_TRUE};
        request->info.pNext = &request->host_query_reset;
    }
    return true;
}

static enum queue_type queue_type_of(VkQueueFlags flags)
{
    if (flags & VK_QUEUE_GRAPHICS_BIT)
        return QUEUE_GRAPHICS;
    if (flags & VK_QUEUE_COMPUTE_BIT)
        return QUEUE_COMPUTE;
    return flags & VK_QUEUE_TRANSFER_BIT ? QUEUE_TRANSFER : QUEUE_OTHER;
}

static bool list_queues(struct device *device, const struct instance *instance, VkPhysicalDevice physical,
                        const VkDeviceCreateInfo *info)
{
    uint32_t family_count = 0;
    instance->next.GetPhysicalDeviceQueueFamilyProperties(physical, &family_count, NULL);
    VkQueueFamilyProperties *families = calloc(family_count + 1, sizeof(*families));
    if (!families)
        return false;
    instance->next.GetPhysicalDeviceQueueFamilyProperties(physical, &family_count, families);

    bool whole = true;
    for (uint32_t i = 0; i < info->queueCreateInfoCount; i++) {
        const VkDeviceQueueCreateInfo *group = &info->pQueueCreateInfos[i];
        uint32_t family = group->queueFamilyIndex;
        for (uint32_t index = 0; index < group->queueCount && family < family_count; index++)
            whole &= ARRAY_PUSH(&device->queues, (struct queue){
                                                     .flags = group->flags,
                                                     .family = family,
                                                     .index = index,
                                                     .type = queue_type_of(families[family].queueFlags),
                                                     .timestamp_bits = families[family].timestampValidBits,
                                                 });
    }
    free(families);
    return whole;
}

VKAPI_ATTR VkResult VKAPI_CALL layer_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                                        uint32_t *count,
                                                                        VkExtensionProperties *properties)
{
    static const VkExtensionProperties ours[] = {
        {VK_EXT_DEBUG_MARKER_EXTENSION_NAME, VK_EXT_DEBUG_MARKER_SPEC_VERSION},
        {FRAME_BOUNDARY_EXTENSION_NAME, FRAME_BOUNDARY_SPEC_VERSION},
    };
    const struct instance *instance = instance_from(physical);
    if (layer && *layer)
        return instance->next.EnumerateDeviceExtensionProperties(physical, layer, count, properties);

    offered_list offered = {0};
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    bool whole = list_offered(instance, physical, &offered);
    for (size_t i = 0; whole && i < ARRAY_LENGTH(ours); i++)
        whole = is_offered(&offered, ours[i].extensionName) || ARRAY_PUSH(&offered, ours[i]);
    if (whole) {
        result = properties && *count < offered.count ? VK_INCOMPLETE : VK_SUCCESS;
        if (result == VK_SUCCESS)
            *count = offered.count;
        for (uint32_t i = 0; properties && i < *count; i++)
            properties[i] = offered.items[i];
    }
    free(offered.items);
    return result;
}

#define FEATURES_INTERCEPT(name)                                                                              \
    VKAPI_ATTR void VKAPI_CALL layer_##name(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *features)   \
    {                                                                                                         \
        instance_from(physical)->next.name(physical, features);                                               \
        struct frame_boundary_features *ours = (void *)find_in_chain(features, FRAME_BOUNDARY_FEATURES_TYPE); \
        if (ours)                                                                                             \
            ours->supported = VK_TRUE;                                                                        \
    }

FEATURES_INTERCEPT(GetPhysicalDeviceFeatures2)
FEATURES_INTERCEPT(GetPhysicalDeviceFeatures2KHR)

static uint32_t find_host_memory_types(const struct instance *instance, VkPhysicalDevice physical)
{
    const VkMemoryPropertyFlags wanted = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    instance->next.GetPhysicalDeviceMemoryProperties(physical, &memory);
    uint32_t types = 0;
    for (uint32_t i = 0; i < memory.memoryTypeCount; i++)
        types |= (uint32_t)((memory.memoryTypes[i].propertyFlags & wanted) == wanted) << i;
    return types;
}

/* The program's chain can be read-only, where this fails and does no harm. */
static void relink(VkBaseOutStructure *link, VkBaseOutStructure *next)
{
    process_vm_writev(getpid(), &(struct iovec){&next, sizeof(void *)}, 1,
                      &(struct iovec){&link->pNext, sizeof(void *)}, 1, 0);
}

/* Some Mesa versions before 25.0 refuse a feature that they know of and lack, and this one is ours. */
static void hide_frame_boundary_feature(struct device_request *request)
{
    VkBaseOutStructure *link = (VkBaseOutStructure *)&request->info;
    while (link->pNext && link->pNext->sType != FRAME_BOUNDARY_FEATURES_TYPE)
        link = link->pNext;
    request->before_hidden = link;
    request->hidden = link->pNext;
    if (request->hidden)
        relink(link, request->hidden->pNext);
}

void device_request_finish(struct device_request *request)
{
    if (request->hidden)
        relink(request->before_hidden, request->hidden);
    free(request->extensions.items);
}

bool device_setup(struct device *device, VkPhysicalDevice physical, struct device_request *request)
{
    const struct instance *instance = instance_from(physical);
    VkDeviceCreateInfo *info = &request->info;
    offered_list offered = {0};
    bool whole =
        extension_list_init(&request->extensions, info->ppEnabledExtensionNames, info->enabledExtensionCount) &&
        list_offered(instance, physical, &offered) && list_queues(device, instance, physical, info);
    if (whole) {
        struct device_abilities *can = &device->can;
        describe(device, instance, physical, &offered);
        can->presents = extension_list_has(&request->extensions, VK_KHR_SWAPCHAIN_EXTENSION_NAME);
        can->marks_frames = extension_list_has(&request->extensions, FRAME_BOUNDARY_EXTENSION_NAME);
        can->host_memory_types = find_host_memory_types(instance, physical);
        can->calibrates = enable(request, &offered, VK_EXT_CALIBRATED_TIMESTAMPS_EXTENSION_NAME) &&
                          has_both_clocks(instance, physical);
        can->resets_queries_on_host = enable_host_query_reset(request, &offered);
        can->writes_anchors = can->is_radv && enable(request, &offered, VK_AMD_BUFFER_MARKER_EXTENSION_NAME);
        if (!is_offered(&offered, FRAME_BOUNDARY_EXTENSION_NAME))
            hide_frame_boundary_feature(request);
        info->ppEnabledExtensionNames = request->extensions.items;
        info->enabledExtensionCount = request->extensions.count;
    }
    free(offered.items);
    return whole;
}
