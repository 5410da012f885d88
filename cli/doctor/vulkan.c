#include "cli/doctor/vulkan.h"

#include <dlfcn.h>

bool vulkan_open(struct vulkan *vk, struct problem *problem)
{
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
    *vk = (struct vulkan){.GetInstanceProcAddr = loader ? dlsym(loader, "vkGetInstanceProcAddr") : NULL};
    if (!vk->GetInstanceProcAddr) {
        problem_set(problem, "%s", dlerror());
        return problem_advise(problem, "install the Vulkan loader (libvulkan1 on Debian)");
    }
#define VULKAN_LOAD(name) vk->name = (PFN_vk##name)vk->GetInstanceProcAddr(vk->instance, "vk" #name);
    LOADER_CALLS(VULKAN_LOAD)
    if (vk->EnumerateInstanceVersion)
        return true;
    problem_set(problem, "the loader is for Vulkan 1.0");
    return problem_advise(problem, "install a newer one");
}

bool vulkan_create_instance(struct vulkan *vk, struct problem *problem)
{
    VkInstanceCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
        .pApplicationInfo = &(VkApplicationInfo){VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_1},
        .enabledExtensionCount = 1,
        .ppEnabledExtensionNames = (const char *[]){VK_EXT_DEBUG_UTILS_EXTENSION_NAME},
    };
    VkResult result = vk->CreateInstance(&info, NULL, &vk->instance);
    if (result == VK_SUCCESS) {
        VULKAN_CALLS(VULKAN_LOAD)
        vk->gpu_count = MAX_GPUS;
        result = vk->EnumeratePhysicalDevices(vk->instance, &vk->gpu_count, vk->gpus);
        if (result >= 0 && vk->gpu_count)
            return true;
        vk->DestroyInstance(vk->instance, NULL);
    }
    problem_set(problem, "Vulkan finds no GPU (result %d)", result);
    return problem_advise(problem, "install a Vulkan driver (mesa-vulkan-drivers on Debian), and check that "
                                   "VK_DRIVER_FILES and VK_ICD_FILENAMES are unset or right");
}
