//! OpenGL and OpenGL ES, through GLX or EGL.

use super::hooks::{Call, cached, driver};
use crate::inside::kernel::{call, output, real};
use crate::inside::{Global, global};
use crate::wire::Layout;

const DRAW_FRAMEBUFFER_BINDING: usize = 0x8CA6;
const READ_FRAMEBUFFER_BINDING: usize = 0x8CAA;
const READ_FRAMEBUFFER: usize = 0x8CA8;
const PIXEL_PACK_BUFFER_BINDING: usize = 0x88ED;
const PIXEL_PACK_BUFFER: usize = 0x88EB;
/// The row length, the skipped rows and pixels, and the alignment, each with the value that we need.
const PACKING: [(usize, usize); 4] = [(0x0D02, 0), (0x0D03, 0), (0x0D04, 0), (0x0D05, 4)];
const READ_BUFFER: usize = 0x0C02;
const BACK: usize = 0x0405;
const RGBA: usize = 0x1908;
const UNSIGNED_BYTE: usize = 0x1401;

/// A draw call that goes into a display list is run later, and so cannot be skipped.
static IS_IN_LIST: Global<bool> = global(false);

fn integer(name: usize) -> usize {
    static GET: Global<usize> = global(0);
    let mut value = 0u32;
    cached(c"glGetIntegerv", &GET)(&[name, output(&mut value)]);
    value as usize
}

pub(super) fn draw(call: Call) -> usize {
    let skips = super::may_skip() && !IS_IN_LIST.get() && integer(DRAW_FRAMEBUFFER_BINDING) == 0;
    if skips { 0 } else { call.forward() }
}

pub(super) fn begin_list(call: Call) -> usize {
    IS_IN_LIST.set(true);
    call.forward()
}

pub(super) fn end_list(call: Call) -> usize {
    IS_IN_LIST.set(false);
    call.forward()
}

pub(super) fn read(call: Call) -> usize {
    if integer(READ_FRAMEBUFFER_BINDING) == 0 { super::stop_skipping(call) } else { call.forward() }
}

pub(super) fn swap_glx(call: Call) -> usize {
    swap(call, c"glXQueryDrawable", [0x801D, 0x801E])
}

pub(super) fn swap_egl(call: Call) -> usize {
    swap(call, c"eglQuerySurface", [0x3057, 0x3056])
}

/// `query` tells a surface's `sides`: its width and its height.
fn swap(call: Call, query: &core::ffi::CStr, sides: [usize; 2]) -> usize {
    let side = |name| {
        let mut pixels = 0u32;
        driver(query, &[call.arguments[0], call.arguments[1], name, output(&mut pixels)]);
        pixels
    };
    super::present(|is_wanted| {
        if is_wanted {
            take_picture(side(sides[0]), side(sides[1]));
        }
        call.forward()
    })
}

/// Leaves the client's state as it was.
fn take_picture(width: u32, height: u32) {
    const READ_WRITE: usize = 3;
    const PRIVATE_ANONYMOUS: usize = 0x22;
    let length = width as usize * height as usize * 4;
    let pixels = real(call::MMAP, [0, length, READ_WRITE, PRIVATE_ANONYMOUS, usize::MAX, 0]);
    let Ok(pixels) = usize::try_from(pixels) else { return };
    let (framebuffer, buffer) =
        (integer(READ_FRAMEBUFFER_BINDING), integer(PIXEL_PACK_BUFFER_BINDING));
    let packing = PACKING.map(|(name, _)| (name, integer(name)));
    let set = |framebuffer, buffer, packing: [(usize, usize); 4]| {
        driver(c"glBindFramebuffer", &[READ_FRAMEBUFFER, framebuffer]);
        driver(c"glBindBuffer", &[PIXEL_PACK_BUFFER, buffer]);
        packing.iter().for_each(|(name, value)| _ = driver(c"glPixelStorei", &[*name, *value]));
    };
    set(0, 0, PACKING);
    let source = integer(READ_BUFFER);
    driver(c"glReadBuffer", &[BACK]);
    driver(c"glReadPixels", &[0, 0, width as usize, height as usize, RGBA, UNSIGNED_BYTE, pixels]);
    driver(c"glReadBuffer", &[source]);
    set(framebuffer, buffer, packing);
    // An old context lacks some of that state, and the error is not the client's.
    driver(c"glGetError", &[]);
    super::send(width, height, Layout::RgbaUpwards, pixels);
    real(call::MUNMAP, [pixels, length]);
}
