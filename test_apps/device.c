#include "test_apps/device.h"

#include "test_apps/check.h"

#include <errno.h>
#include <stdlib.h>
#include <xcb/xcb.h>

#include <vulkan/vulkan_xcb.h>

#define MAX_QUEUE_FAMILIES 16
#define MAX_EXTENSIONS 8
#define NO_FAMILY UINT32_MAX

static uint32_t api_version_for(const struct device_needs *needs)
{
    if (needs->submit2 || needs->dynamic_rendering || needs->every_stage)
        return VK_API_VERSION_1_3;
    return needs->side_queues || needs->device_group ? VK_API_VERSION_1_2 : VK_API_VERSION_1_0;
}

static void create_instance(struct device *device)
{
    const char *extensions[4];
    uint32_t extension_count = 0;
    if (device->needs.presents) {
        extensions[extension_count++] = VK_KHR_SURFACE_EXTENSION_NAME;
        extensions[extension_count++] = VK_KHR_XCB_SURFACE_EXTENSION_NAME;
    }
    if (device->needs.labels)
        extensions[extension_count++] = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
    if (device->needs.debug_report)
        extensions[extension_count++] = VK_EXT_DEBUG_REPORT_EXTENSION_NAME;

    VkApplicationInfo application = {
        .sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
        .pApplicationName = program_invocation_short_name,
        .apiVersion = api_version_for(&device->needs),
    };
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &application,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
    };
    VK_CHECK(vkCreateInstance, &info, NULL, &device->instance);

    if (device->needs.labels) {
        device->begin_label =
            (PFN_vkCmdBeginDebugUtilsLabelEXT)vkGetInstanceProcAddr(device->instance, "vkCmdBeginDebugUtilsLabelEXT");
        device->end_label =
            (PFN_vkCmdEndDebugUtilsLabelEXT)vkGetInstanceProcAddr(device->instance, "vkCmdEndDebugUtilsLabelEXT");
    }
}

static void choose_gpu(struct device *device)
{
    uint32_t count = 1;
    VK_CHECK(vkEnumeratePhysicalDevices, device->instance, &count, &device->physical);
    if (count == 0)
        fail("vkEnumeratePhysicalDevices found no GPU");

    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(device->physical, &properties);
    uint32_t version = api_version_for(&device->needs);
    if (properties.apiVersion < version)
        fail("%s lacks Vulkan 1.%u", properties.deviceName, VK_API_VERSION_MINOR(version));
}

static uint32_t find_family(const struct device *device, VkQueueFlags wanted, VkQueueFlags unwanted)
{
    VkQueueFamilyProperties families[MAX_QUEUE_FAMILIES];
    uint32_t count = MAX_QUEUE_FAMILIES;
    vkGetPhysicalDeviceQueueFamilyProperties(device->physical, &count, families);
    for (uint32_t i = 0; i < count; i++) {
        if ((families[i].queueFlags & (wanted | unwanted)) == wanted)
            return i;
    }
    return NO_FAMILY;
}

static void choose_families(struct device *device)
{
    const VkQueueFlags universal = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    const VkQueueFlags video = 0x20 | 0x40; /* Decode and encode; older headers name them only as beta. */
    uint32_t compute = find_family(device, VK_QUEUE_COMPUTE_BIT, VK_QUEUE_GRAPHICS_BIT);
    uint32_t transfer = find_family(device, VK_QUEUE_TRANSFER_BIT, universal | video);
    bool main_is_compute = device->needs.compute_only && compute != NO_FAMILY;

    device->queues[QUEUE_MAIN].family = main_is_compute ? compute : find_family(device, universal, 0);
    device->queues[QUEUE_ASYNC_COMPUTE].family = device->needs.side_queues ? compute : NO_FAMILY;
    device->queues[QUEUE_TRANSFER].family = device->needs.side_queues ? transfer : NO_FAMILY;
    device->queues[QUEUE_SPARSE].family =
        device->needs.sparse_queue ? find_family(device, VK_QUEUE_SPARSE_BINDING_BIT, universal | VK_QUEUE_TRANSFER_BIT)
                                   : NO_FAMILY;
    if (device->queues[QUEUE_MAIN].family == NO_FAMILY)
        fail("the GPU has no queue for graphics and compute");
}

static void create_device(struct device *device)
{
    const float priority = 1;
    VkDeviceQueueCreateInfo queues[QUEUE_ROLE_COUNT];
    uint32_t queue_count = 0;
    for (int role = 0; role < QUEUE_ROLE_COUNT; role++) {
        if (device->queues[role].family == NO_FAMILY)
            continue;
        queues[queue_count++] = (VkDeviceQueueCreateInfo){
            .sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
            .flags = role == QUEUE_MAIN ? device->needs.main_queue_flags : 0,
            .queueFamilyIndex = device->queues[role].family,
            .queueCount = 1,
            .pQueuePriorities = &priority,
        };
    }

    uint32_t version = api_version_for(&device->needs);
    VkPhysicalDeviceVulkan13Features features13 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
        .pNext = (void *)device->needs.extension_features,
        .synchronization2 = device->needs.submit2,
        .dynamicRendering = device->needs.dynamic_rendering || device->needs.every_stage,
    };
    VkPhysicalDeviceVulkan12Features features12 = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
        .pNext = version >= VK_API_VERSION_1_3 ? &features13 : NULL,
        .drawIndirectCount = device->needs.every_stage,
        .bufferDeviceAddress = device->needs.every_stage,
        .timelineSemaphore = device->needs.side_queues || device->needs.device_group,
    };
    VkPhysicalDeviceFeatures stages = {.geometryShader = true,
                                       .tessellationShader = true,
                                       .multiDrawIndirect = true,
                                       .drawIndirectFirstInstance = true,
                                       .sparseBinding = device->needs.sparse_queue};
    const char *extensions[MAX_EXTENSIONS] = {VK_KHR_SWAPCHAIN_EXTENSION_NAME};
    uint32_t extension_count = device->needs.presents;
    if (device->needs.extension)
        extensions[extension_count++] = device->needs.extension;
    for (const char *const *name = device->needs.required_extensions; name && *name; name++)
        extensions[extension_count++] = *name;
    VkDeviceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
        .pNext = version >= VK_API_VERSION_1_2 ? &features12 : NULL,
        .queueCreateInfoCount = queue_count,
        .pQueueCreateInfos = queues,
        .enabledExtensionCount = extension_count,
        .ppEnabledExtensionNames = extensions,
        .pEnabledFeatures = device->needs.every_stage ? &stages : NULL,
    };
    VkResult result = vkCreateDevice(device->physical, &info, NULL, &device->handle);
    if (result == VK_ERROR_EXTENSION_NOT_PRESENT && device->needs.extension)
        exit(77);
    check_result("vkCreateDevice", result);
}

static void open_queue(const struct device *device, struct queue *queue)
{
    VkDeviceQueueInfo2 flagged = {VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2, NULL, device->needs.main_queue_flags,
                                  queue->family, 0};
    if (flagged.flags && queue == &device->queues[QUEUE_MAIN])
        vkGetDeviceQueue2(device->handle, &flagged, &queue->handle);
    else
        vkGetDeviceQueue(device->handle, queue->family, 0, &queue->handle);
    VkCommandPoolCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
        .flags = VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT,
        .queueFamilyIndex = queue->family,
    };
    VK_CHECK(vkCreateCommandPool, device->handle, &info, NULL, &queue->pool);
}

void device_init(struct device *device, struct device_needs needs)
{
    *device = (struct device){.needs = needs};
    create_instance(device);
    choose_gpu(device);
    choose_families(device);
    create_device(device);
    for (int role = 0; role < QUEUE_ROLE_COUNT; role++) {
        if (device->queues[role].family != NO_FAMILY)
            open_queue(device, &device->queues[role]);
    }
}

void device_name_object(const struct device *device, VkObjectType type, uint64_t handle, const char *name)
{
    PFN_vkSetDebugUtilsObjectNameEXT set_name =
        (PFN_vkSetDebugUtilsObjectNameEXT)vkGetInstanceProcAddr(device->instance, "vkSetDebugUtilsObjectNameEXT");
    VkDebugUtilsObjectNameInfoEXT info = {VK_STRUCTURE_TYPE_DEBUG_UTILS_OBJECT_NAME_INFO_EXT, NULL, type, handle, name};
    check_result("vkSetDebugUtilsObjectNameEXT", set_name(device->handle, &info));
}

void device_finish(struct device *device)
{
    for (int role = 0; role < QUEUE_ROLE_COUNT; role++)
        vkDestroyCommandPool(device->handle, device->queues[role].pool, NULL);
    vkDestroyDevice(device->handle, NULL);
    vkDestroyInstance(device->instance, NULL);
}
