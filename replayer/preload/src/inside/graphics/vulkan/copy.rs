//! Copies the image that is about to be presented into memory.
//!
//! A structure is written as its 64-bit words. The first is its type, and the second `pNext`.

use super::{DEVICES, QUEUES, SWAPCHAINS, Swapchain, field};
use crate::inside::graphics::hooks::driver;
use crate::inside::harness;
use crate::inside::kernel::{address, output};
use crate::wire::{Layout, finding};

const PRESENT_LAYOUT: u32 = 1_000_001_002;
const COPY_SOURCE_LAYOUT: u32 = 6;
const ALL_COMMANDS: u32 = 0x1_0000;
const HOST: usize = 0x4000;
const MEMORY_READ_WRITE: u32 = 0x1_8000;
const COLOR: u32 = 1;

/// Two 32-bit fields in one word.
fn pair(first: u32, second: u32) -> usize {
    first as usize | (second as usize) << 32
}

fn layout(format: u32) -> Option<Layout> {
    Some(match format {
        37 | 43 | 51 | 57 => Layout::Rgba,
        44 | 50 => Layout::Bgra,
        58 => Layout::Bgr10,
        64 => Layout::Rgb10,
        _ => return None,
    })
}

/// Calls a function that takes a description and an allocator, and makes a handle.
fn make(function: &core::ffi::CStr, device: usize, description: &[usize]) -> Option<usize> {
    let mut handle = 0usize;
    let result = driver(function, &[device, address(description), 0, output(&mut handle)]);
    (result as i32 == 0).then_some(handle)
}

/// Memory for a buffer, which the processor can read.
fn allocate(device: usize, buffer: usize) -> Option<usize> {
    const VISIBLE_AND_COHERENT: u32 = 2 | 4;
    let (mut needs, mut kinds) = ([0usize; 3], [0u64; 65]);
    driver(c"vkGetBufferMemoryRequirements", &[device, buffer, output(&mut needs)]);
    driver(c"vkGetPhysicalDeviceMemoryProperties", &[DEVICES.get(device)?, output(&mut kinds)]);
    let flags = |kind: usize| field::<u32>(address(&kinds), 4 + kind * 8);
    let fits =
        |kind: &usize| needs[2] >> kind & 1 != 0 && !flags(*kind) & VISIBLE_AND_COHERENT == 0;
    let memory = make(c"vkAllocateMemory", device, &[5, 0, needs[0], (0..32).find(fits)?])?;
    driver(c"vkBindBufferMemory", &[device, buffer, memory, 0]);
    Some(memory)
}

fn record(
    commands: usize,
    image: usize,
    buffer: usize,
    Swapchain { width, height, .. }: Swapchain,
) {
    let change_layout = |from, to| {
        let (access, no_family) = (pair(MEMORY_READ_WRITE, MEMORY_READ_WRITE), usize::MAX);
        let barrier =
            [45, 0, access, pair(from, to), no_family, image, pair(COLOR, 0), pair(1, 0), 1];
        let (stages, memory) = (ALL_COMMANDS as usize, [46, 0, access]);
        let arguments =
            [commands, stages, stages | HOST, 0, 1, address(&memory), 0, 0, 1, address(&barrier)];
        driver(c"vkCmdPipelineBarrier", &arguments);
    };
    driver(c"vkBeginCommandBuffer", &[commands, address(&[42usize, 0, 1, 0])]);
    change_layout(PRESENT_LAYOUT, COPY_SOURCE_LAYOUT);
    let region = [0, 0, pair(COLOR, 0), pair(0, 1), 0, pair(0, width), pair(height, 1)];
    let arguments = [commands, image, COPY_SOURCE_LAYOUT as usize, buffer, 1, address(&region)];
    driver(c"vkCmdCopyImageToBuffer", &arguments);
    change_layout(COPY_SOURCE_LAYOUT, PRESENT_LAYOUT);
    driver(c"vkEndCommandBuffer", &[commands]);
}

/// `present` is the client's `VkPresentInfoKHR`. `None` if nothing was submitted.
pub(super) fn take_picture(queue: usize, present: usize) -> Option<()> {
    const COPIED_TO: u32 = 2;
    let handle: usize = field(field(present, 40), 0);
    let swapchain @ Swapchain { device, width, height, format } = SWAPCHAINS.get(handle)?;
    let Some(layout) = layout(format) else {
        harness::note(finding::UNKNOWN_FORMAT);
        return None;
    };
    let (mut images, mut count) = ([0usize; 16], 16u32);
    driver(c"vkGetSwapchainImagesKHR", &[device, handle, output(&mut count), output(&mut images)]);
    let image = *images.get(field::<u32>(field(present, 48), 0) as usize)?;

    let length = width as usize * height as usize * 4;
    let buffer = make(c"vkCreateBuffer", device, &[12, 0, 0, length, pair(COPIED_TO, 0), 0, 0])?;
    let memory = allocate(device, buffer)?;
    let pool =
        make(c"vkCreateCommandPool", device, &[39, 0, pair(0, QUEUES.get(queue).unwrap_or(0))])?;
    let mut commands = 0usize;
    driver(
        c"vkAllocateCommandBuffers",
        &[device, address(&[40, 0, pool, pair(0, 1)]), output(&mut commands)],
    );
    record(commands, image, buffer, swapchain);

    let stages = [ALL_COMMANDS; 32];
    let (waits, semaphores) = (field::<u32>(present, 16).min(32) as usize, field(present, 24));
    let submit = [4, 0, waits, semaphores, address(&stages), 1, address(&commands), 0, 0];
    driver(c"vkQueueSubmit", &[queue, 1, address(&submit), 0]);
    driver(c"vkQueueWaitIdle", &[queue]);
    let mut pixels = 0usize;
    if driver(c"vkMapMemory", &[device, memory, 0, length, 0, output(&mut pixels)]) as i32 == 0 {
        crate::inside::graphics::send(width, height, layout, pixels);
    }
    driver(c"vkDestroyCommandPool", &[device, pool, 0]);
    driver(c"vkDestroyBuffer", &[device, buffer, 0]);
    driver(c"vkFreeMemory", &[device, memory, 0]);
    Some(())
}
