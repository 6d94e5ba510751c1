//! Takes pictures where the client presents them, and skips drawing that no picture needs.

mod gl;
mod hooks;
mod vulkan;

use super::harness::{self, GRANT, PICTURES, PRESENTER};
use super::kernel::{call, trapped};
use super::threads::{self, Wait};
use crate::wire::{Grant, Layout, Report, finding};

/// In the handler. Says whether this picture is wanted.
pub(super) fn before_present() -> isize {
    harness::attach();
    PICTURES.update(|count| count + 1);
    PRESENTER.set(Some(threads::current()));
    GRANT.replace(Grant { wants_picture: false, ..GRANT.get() }).wants_picture.into()
}

/// In the handler. Presenting waits for the next frame, as on a 60 Hz screen.
pub(super) fn after_present() -> isize {
    threads::wait(Wait::Frame, GRANT.get().until);
    0
}

/// `swap` presents, after taking the picture if it is told to.
fn present(swap: impl FnOnce(bool) -> usize) -> usize {
    let result = swap(trapped(call::BEFORE_PRESENT, [0; 3]) == 1);
    trapped(call::AFTER_PRESENT, [0; 3]);
    result
}

fn send(width: u32, height: u32, layout: Layout, pixels: usize) {
    let length = width as usize * height as usize * 4;
    harness::send(Report::Picture { width, height, layout }, pixels, length);
}

/// Only drawing into the window is ever skipped: what goes into a texture may be needed later.
fn may_skip() -> bool {
    GRANT.get().skips_drawing && !harness::has_noted(finding::READS_PIXELS)
}

/// For a call through which the client could tell that drawing was skipped.
fn stop_skipping(call: hooks::Call) -> usize {
    harness::note(finding::READS_PIXELS);
    call.forward()
}
