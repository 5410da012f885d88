/* The window's images, the render passes that draw to them, and the pacing of frames in flight. */
#pragma once

#include "test_apps/commands.h"
#include "test_apps/window.h"

#define FRAMES_IN_FLIGHT 2
#define MAX_SWAPCHAIN_IMAGES 16
#define CLEAR_COLOUR ((VkClearValue){.color.float32 = {0.1f, 0.1f, 0.2f, 1}})

struct swapchain_image {
    VkImage handle;
    VkImageView view;
    VkFramebuffer framebuffer;
    VkSemaphore rendered;
};

struct swapchain {
    const struct device *device;
    struct window window;
    VkSwapchainKHR handle;
    VkQueue presenting_queue;
    VkFormat format;
    VkRenderPass clearing_pass, loading_pass; /* Null with dynamic rendering, as the framebuffers are. */
    uint32_t image_count;
    struct swapchain_image images[MAX_SWAPCHAIN_IMAGES];
    VkSemaphore acquired[FRAMES_IN_FLIGHT];
    VkFence finished[FRAMES_IN_FLIGHT];
};

struct frame {
    uint32_t slot; /* Below FRAMES_IN_FLIGHT. The GPU is done with the last frame that had this slot. */
    uint32_t image;
};

void swapchain_init(struct swapchain *swapchain, const struct device *device);
void swapchain_finish(struct swapchain *swapchain);

/* Exits with 77 if there is no such queue, or if it cannot present. Nobody may need what the images hold. */
void swapchain_present_from(struct swapchain *swapchain, enum queue_role role);

/* A frame is: begin, a first submit that waits for the image, a last one that hands it over, end. */
struct frame swapchain_begin_frame(const struct swapchain *swapchain, uint32_t frame_index);
void swapchain_wait_for_image(const struct swapchain *swapchain, struct frame frame, struct submission *first);
void swapchain_hand_over_image(const struct swapchain *swapchain, struct frame frame, struct submission *last);
void swapchain_end_frame(const struct swapchain *swapchain, struct frame frame);

/* The last three, for a frame of one command buffer. */
void swapchain_submit_frame(const struct swapchain *swapchain, struct frame frame, VkCommandBuffer commands);

/* For frames that submit nothing. The semaphores and the fence may be null. */
uint32_t swapchain_acquire(const struct swapchain *swapchain, VkSemaphore signal, VkFence fence);
void swapchain_present(const struct swapchain *swapchain, uint32_t image, VkSemaphore wait);

/* The pass leaves the image in the present layout, and expects it there unless it clears. */
void swapchain_begin_pass(const struct swapchain *swapchain, VkCommandBuffer commands, uint32_t image, bool clear);
void swapchain_begin_pass_of(const struct swapchain *swapchain, VkCommandBuffer commands, uint32_t image, bool clear,
                             VkSubpassContents contents);
void swapchain_change_layout(const struct swapchain *swapchain, VkCommandBuffer commands, uint32_t image,
                             VkImageLayout from, VkImageLayout to);
