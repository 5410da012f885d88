#include "test_apps/swapchain.h"

#include "test_apps/check.h"

#include <stdlib.h>

#define MAX_PRESENT_MODES 16
#define COLOUR_ACCESS (VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT)
#define COLOUR_STAGE VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, .levelCount = 1, .layerCount = 1};

/* Waiting for the display would hide the cost of a frame from a benchmark. */
static VkPresentModeKHR choose_present_mode(VkPhysicalDevice gpu, VkSurfaceKHR surface)
{
    VkPresentModeKHR modes[MAX_PRESENT_MODES];
    uint32_t count = MAX_PRESENT_MODES;
    VK_CHECK(vkGetPhysicalDeviceSurfacePresentModesKHR, gpu, surface, &count, modes);
    for (uint32_t i = 0; i < count; i++) {
        if (modes[i] == VK_PRESENT_MODE_IMMEDIATE_KHR)
            return modes[i];
    }
    return VK_PRESENT_MODE_FIFO_KHR;
}

static void create_swapchain(struct swapchain *swapchain)
{
    VkPhysicalDevice gpu = swapchain->device->physical;
    VkSurfaceKHR surface = swapchain->window.surface;
    VkSurfaceCapabilitiesKHR capabilities;
    VK_CHECK(vkGetPhysicalDeviceSurfaceCapabilitiesKHR, gpu, surface, &capabilities);
    VkSurfaceFormatKHR format;
    uint32_t format_count = 1;
    VK_CHECK(vkGetPhysicalDeviceSurfaceFormatsKHR, gpu, surface, &format_count, &format);
    swapchain->format = format.format;

    VkSwapchainCreateInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR,
        .surface = surface,
        .minImageCount = capabilities.minImageCount,
        .imageFormat = format.format,
        .imageColorSpace = format.colorSpace,
        .imageExtent = WINDOW_AREA.extent,
        .imageArrayLayers = 1,
        .imageUsage = VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT,
        .preTransform = capabilities.currentTransform,
        .compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR,
        .presentMode = choose_present_mode(gpu, surface),
        .clipped = VK_TRUE,
    };
    VK_CHECK(vkCreateSwapchainKHR, swapchain->device->handle, &info, NULL, &swapchain->handle);
}

static VkRenderPass create_pass(const struct swapchain *swapchain, bool clear)
{
    VkAttachmentDescription attachment = {
        .format = swapchain->format,
        .samples = VK_SAMPLE_COUNT_1_BIT,
        .loadOp = clear ? VK_ATTACHMENT_LOAD_OP_CLEAR : VK_ATTACHMENT_LOAD_OP_LOAD,
        .storeOp = VK_ATTACHMENT_STORE_OP_STORE,
        .stencilLoadOp = VK_ATTACHMENT_LOAD_OP_DONT_CARE,
        .stencilStoreOp = VK_ATTACHMENT_STORE_OP_DONT_CARE,
        .initialLayout = clear ? VK_IMAGE_LAYOUT_UNDEFINED : VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
        .finalLayout = VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
    };
    VkAttachmentReference reference = {.layout = VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass = {.colorAttachmentCount = 1, .pColorAttachments = &reference};
    VkSubpassDependency after_earlier_passes = {
        .srcSubpass = VK_SUBPASS_EXTERNAL,
        .srcStageMask = VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
        .dstStageMask = COLOUR_STAGE,
        .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
        .dstAccessMask = COLOUR_ACCESS,
    };
    VkRenderPassCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
        .attachmentCount = 1,
        .pAttachments = &attachment,
        .subpassCount = 1,
        .pSubpasses = &subpass,
        .dependencyCount = 1,
        .pDependencies = &after_earlier_passes,
    };
    VkRenderPass pass;
    VK_CHECK(vkCreateRenderPass, swapchain->device->handle, &info, NULL, &pass);
    return pass;
}

static void init_image(const struct swapchain *swapchain, struct swapchain_image *image, VkImage handle)
{
    image->handle = handle;
    image->rendered = semaphore_create(swapchain->device, VK_SEMAPHORE_TYPE_BINARY);
    VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = handle,
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = swapchain->format,
        .subresourceRange = whole_image,
    };
    VK_CHECK(vkCreateImageView, swapchain->device->handle, &view, NULL, &image->view);
    if (!swapchain->clearing_pass)
        return;

    VkFramebufferCreateInfo framebuffer = {
        .sType = VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
        .renderPass = swapchain->clearing_pass,
        .attachmentCount = 1,
        .pAttachments = &image->view,
        .width = WINDOW_SIDE_PIXELS,
        .height = WINDOW_SIDE_PIXELS,
        .layers = 1,
    };
    VK_CHECK(vkCreateFramebuffer, swapchain->device->handle, &framebuffer, NULL, &image->framebuffer);
}

static void init_images(struct swapchain *swapchain)
{
    VkDevice device = swapchain->device->handle;
    VkImage handles[MAX_SWAPCHAIN_IMAGES];
    VK_CHECK(vkGetSwapchainImagesKHR, device, swapchain->handle, &swapchain->image_count, NULL);
    if (swapchain->image_count > MAX_SWAPCHAIN_IMAGES)
        fail("the swapchain has more than %d images", MAX_SWAPCHAIN_IMAGES);
    VK_CHECK(vkGetSwapchainImagesKHR, device, swapchain->handle, &swapchain->image_count, handles);
    for (uint32_t i = 0; i < swapchain->image_count; i++)
        init_image(swapchain, &swapchain->images[i], handles[i]);
}

void swapchain_init(struct swapchain *swapchain, const struct device *device)
{
    *swapchain = (struct swapchain){.device = device, .presenting_queue = device->queues[QUEUE_MAIN].handle};
    window_init(&swapchain->window, device);
    create_swapchain(swapchain);
    if (!device->needs.dynamic_rendering) {
        swapchain->clearing_pass = create_pass(swapchain, true);
        swapchain->loading_pass = create_pass(swapchain, false);
    }
    init_images(swapchain);
    for (int slot = 0; slot < FRAMES_IN_FLIGHT; slot++) {
        swapchain->acquired[slot] = semaphore_create(device, VK_SEMAPHORE_TYPE_BINARY);
        swapchain->finished[slot] = fence_create(device, VK_FENCE_CREATE_SIGNALED_BIT);
    }
}

void swapchain_finish(struct swapchain *swapchain)
{
    VkDevice device = swapchain->device->handle;
    for (int slot = 0; slot < FRAMES_IN_FLIGHT; slot++) {
        vkDestroyFence(device, swapchain->finished[slot], NULL);
        vkDestroySemaphore(device, swapchain->acquired[slot], NULL);
    }
    for (uint32_t i = 0; i < swapchain->image_count; i++) {
        vkDestroyFramebuffer(device, swapchain->images[i].framebuffer, NULL);
        vkDestroyImageView(device, swapchain->images[i].view, NULL);
        vkDestroySemaphore(device, swapchain->images[i].rendered, NULL);
    }
    vkDestroyRenderPass(device, swapchain->loading_pass, NULL);
    vkDestroyRenderPass(device, swapchain->clearing_pass, NULL);
    vkDestroySwapchainKHR(device, swapchain->handle, NULL);
    window_finish(&swapchain->window, swapchain->device);
}

void swapchain_present_from(struct swapchain *swapchain, enum queue_role role)
{
    const struct queue *queue = &swapchain->device->queues[role];
    VkBool32 can_present = false;
    if (queue->handle)
        VK_CHECK(vkGetPhysicalDeviceSurfaceSupportKHR, swapchain->device->physical, queue->family,
                 swapchain->window.surface, &can_present);
    if (!can_present)
        exit(77);
    swapchain->presenting_queue = queue->handle;
}

uint32_t swapchain_acquire(const struct swapchain *swapchain, VkSemaphore signal, VkFence fence)
{
    uint32_t image;
    VK_CHECK(vkAcquireNextImageKHR, swapchain->device->handle, swapchain->handle, UINT64_MAX, signal, fence, &image);
    return image;
}

void swapchain_present(const struct swapchain *swapchain, uint32_t image, VkSemaphore wait)
{
    VkPresentInfoKHR info = {
        .sType = VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
        .waitSemaphoreCount = wait != VK_NULL_HANDLE,
        .pWaitSemaphores = &wait,
        .swapchainCount = 1,
        .pSwapchains = &swapchain->handle,
        .pImageIndices = &image,
    };
    VK_CHECK(vkQueuePresentKHR, swapchain->presenting_queue, &info);
}

struct frame swapchain_begin_frame(const struct swapchain *swapchain, uint32_t frame_index)
{
    uint32_t slot = frame_index % FRAMES_IN_FLIGHT;
    fence_wait_and_reset(swapchain->device, swapchain->finished[slot]);
    return (struct frame){slot, swapchain_acquire(swapchain, swapchain->acquired[slot], VK_NULL_HANDLE)};
}

void swapchain_wait_for_image(const struct swapchain *swapchain, struct frame frame, struct submission *first)
{
    semaphore_list_add(&first->waits, swapchain->acquired[frame.slot], 0);
}

void swapchain_hand_over_image(const struct swapchain *swapchain, struct frame frame, struct submission *last)
{
    semaphore_list_add(&last->signals, swapchain->images[frame.image].rendered, 0);
    last->fence = swapchain->finished[frame.slot];
}

void swapchain_end_frame(const struct swapchain *swapchain, struct frame frame)
{
    swapchain_present(swapchain, frame.image, swapchain->images[frame.image].rendered);
}

void swapchain_begin_pass(const struct swapchain *swapchain, VkCommandBuffer commands, uint32_t image, bool clear)
{
    swapchain_begin_pass_of(swapchain, commands, image, clear, VK_SUBPASS_CONTENTS_INLINE);
}

void swapchain_begin_pass_of(const struct swapchain *swapchain, VkCommandBuffer commands, uint32_t image, bool clear,
                             VkSubpassContents contents)
{
    VkRenderPassBeginInfo info = {
        .sType = VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
        .renderPass = clear ? swapchain->clearing_pass : swapchain->loading_pass,
        .framebuffer = swapchain->images[image].framebuffer,
        .renderArea = WINDOW_AREA,
        .clearValueCount = clear,
        .pClearValues = &CLEAR_COLOUR,
    };
    vkCmdBeginRenderPass(commands, &info, contents);
}

void swapchain_change_layout(const struct swapchain *swapchain, VkCommandBuffer commands, uint32_t image,
                             VkImageLayout from, VkImageLayout to)
{
    VkImageMemoryBarrier barrier = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
        .srcAccessMask = VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
        .dstAccessMask = COLOUR_ACCESS,
        .oldLayout = from,
        .newLayout = to,
        .srcQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .dstQueueFamilyIndex = VK_QUEUE_FAMILY_IGNORED,
        .image = swapchain->images[image].handle,
        .subresourceRange = whole_image,
    };
    vkCmdPipelineBarrier(commands, COLOUR_STAGE, COLOUR_STAGE, 0, 0, NULL, 0, NULL, 1, &barrier);
}

void swapchain_submit_frame(const struct swapchain *swapchain, struct frame frame, VkCommandBuffer commands)
{
    struct submission submission = {.commands = &commands, .command_count = 1};
    swapchain_wait_for_image(swapchain, frame, &submission);
    swapchain_hand_over_image(swapchain, frame, &submission);
    commands_submit(swapchain->device, QUEUE_MAIN, &submission);
    swapchain_end_frame(swapchain, frame);
}
