//! Vulkan: which handles lead to the window, and presenting. Offsets are those of its C structures.

mod copy;

use core::cell::Cell;

use super::hooks::{Call, cached};
use crate::inside::kernel::{address, load};
use crate::inside::{Global, Shared, global, harness};
use crate::wire::finding;

/// Remembers something of the newest handles. What it forgets is only drawn when it need not be.
struct Recent<T, const N: usize> {
    entries: [Cell<Option<(usize, T)>>; N],
    added: Cell<usize>,
}

impl<T: Copy, const N: usize> Recent<T, N> {
    const fn new() -> Shared<Self> {
        Shared(Self { entries: [const { Cell::new(None) }; N], added: Cell::new(0) })
    }

    fn place(&self, handle: usize) -> Option<&Cell<Option<(usize, T)>>> {
        self.entries.iter().find(|entry| entry.get().is_some_and(|(own, _)| own == handle))
    }

    fn get(&self, handle: usize) -> Option<T> {
        Some(self.place(handle)?.get()?.1)
    }

    /// A handle's number is used again, so each new one must be set, if only to `None`.
    fn set(&self, handle: usize, value: Option<T>) {
        let oldest = || &self.entries[self.added.replace(self.added.get() + 1) % N];
        if let Some(place) = self.place(handle).or_else(|| value.map(|_| oldest())) {
            place.set(value.map(|value| (handle, value)));
        }
    }
}

#[derive(Clone, Copy)]
struct Swapchain {
    device: usize,
    format: u32,
    width: u32,
    height: u32,
}

/// Each device's adapter.
static DEVICES: Shared<Recent<usize, 16>> = Recent::new();
/// Each queue's family.
static QUEUES: Shared<Recent<u32, 64>> = Recent::new();
static SWAPCHAINS: Shared<Recent<Swapchain, 16>> = Recent::new();
/// The window's images, and the views and framebuffers of those.
static IMAGES: Shared<Recent<(), 32>> = Recent::new();
static VIEWS: Shared<Recent<(), 32>> = Recent::new();
static FRAMEBUFFERS: Shared<Recent<(), 32>> = Recent::new();
/// The command buffers that are submitted only once, and whether their present pass is skipped.
static COMMANDS: Shared<Recent<bool, 64>> = Recent::new();

fn field<T: Copy + Default>(structure: usize, offset: usize) -> T {
    load(structure + offset).unwrap_or_default()
}

/// The addresses of an array's items, from the offsets of its count and its pointer.
fn items(
    structure: usize,
    count: usize,
    pointer: usize,
    size: usize,
) -> impl Iterator<Item = usize> {
    let first: usize = field(structure, pointer);
    (0..field::<u32>(structure, count) as usize)
        .filter(move |_| first != 0)
        .map(move |at| first + at * size)
}

/// Forwards a call that makes a handle, and remembers `value` of it.
fn create<T: Copy, const N: usize>(call: Call, recent: &Recent<T, N>, value: Option<T>) -> usize {
    let result = call.forward();
    if result as i32 == 0 {
        recent.set(field(call.arguments[3], 0), value);
    }
    result
}

pub(super) fn create_device(call: Call) -> usize {
    create(call, &DEVICES, Some(call.arguments[0]))
}

pub(super) fn get_queue(call: Call) -> usize {
    call.forward();
    QUEUES.set(field(call.arguments[3], 0), Some(call.arguments[1] as u32));
    0
}

pub(super) fn create_swapchain(call: Call) -> usize {
    const COPIED_FROM: u32 = 1;
    const SAMPLED_OR_STORAGE: u32 = 4 | 8;
    const USAGE: usize = 14;
    let mut info: [u32; 26] = field(call.arguments[1], 0);
    if info[USAGE] & (COPIED_FROM | SAMPLED_OR_STORAGE) != 0 {
        harness::note(finding::READS_PIXELS);
    }
    info[USAGE] |= COPIED_FROM;
    let swapchain =
        Swapchain { device: call.arguments[0], format: info[9], width: info[11], height: info[12] };
    // Its pointers need their alignment.
    let aligned: [u64; 13] = field(address(&info), 0);
    create(call.with(1, address(&aligned)), &SWAPCHAINS, Some(swapchain))
}

pub(super) fn get_images(call: Call) -> usize {
    let (result, [_, _, count, images, ..]) = (call.forward(), call.arguments);
    for at in (0..field::<u32>(count, 0) as usize).filter(|_| images != 0) {
        IMAGES.set(field(images, at * 8), Some(()));
    }
    result
}

pub(super) fn create_image(call: Call) -> usize {
    create(call, &IMAGES, None)
}

pub(super) fn create_view(call: Call) -> usize {
    create(call, &VIEWS, IMAGES.get(field(call.arguments[1], 24)))
}

pub(super) fn create_framebuffer(call: Call) -> usize {
    const IMAGELESS: u32 = 1;
    let info = call.arguments[1];
    let mut views = items(info, 32, 40, 8).filter(|_| field::<u32>(info, 16) & IMAGELESS == 0);
    create(call, &FRAMEBUFFERS, views.find_map(|view| VIEWS.get(field(view, 0))))
}

pub(super) fn begin_commands(call: Call) -> usize {
    const ONE_TIME: u32 = 1;
    let is_one_time = field::<u32>(call.arguments[1], 16) & ONE_TIME != 0;
    COMMANDS.set(call.arguments[0], is_one_time.then_some(false));
    call.forward()
}

fn begin(call: Call, is_window: bool) -> usize {
    let commands = call.arguments[0];
    COMMANDS.set(commands, COMMANDS.get(commands).map(|_| is_window && super::may_skip()));
    call.forward()
}

pub(super) fn begin_pass(call: Call) -> usize {
    begin(call, FRAMEBUFFERS.get(field(call.arguments[1], 24)).is_some())
}

pub(super) fn begin_rendering(call: Call) -> usize {
    // Each attachment has a view, and one that it may be resolved into.
    let mut views =
        items(call.arguments[1], 44, 48, 72).flat_map(|it| [field(it, 16), field(it, 32)]);
    begin(call, views.any(|view| VIEWS.get(view).is_some()))
}

pub(super) fn draw(call: Call) -> usize {
    if COMMANDS.get(call.arguments[0]) == Some(true) { 0 } else { call.forward() }
}

pub(super) fn present(call: Call) -> usize {
    static WAIT_IDLE: Global<usize> = global(0);
    let [queue, info, ..] = call.arguments;
    super::present(|is_wanted| {
        let mut changed: [usize; 8] = field(info, 0);
        if is_wanted && copy::take_picture(queue, info).is_some() {
            // The copy has waited for the semaphores, and a semaphore can be waited for only once.
            changed[2] = 0;
        }
        let result = call.with(1, address(&changed)).forward();
        // A real GPU would finish at a different point on each run.
        cached(c"vkQueueWaitIdle", &WAIT_IDLE)(&[queue]);
        result
    })
}
