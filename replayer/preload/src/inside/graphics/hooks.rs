//! Puts our functions in the place of OpenGL's and Vulkan's, however the client finds them: by
//! linking, through `dlsym`, or through a `GetProcAddress`.

#![allow(non_snake_case, reason = "the names are OpenGL's and Vulkan's")]

use core::arch::naked_asm;
use core::ffi::{CStr, c_char};

use super::{gl, stop_skipping, vulkan};
use crate::inside::kernel::{address, text};
use crate::inside::{Global, global};

/// These functions take integers and pointers only, so one signature with enough of them fits all.
type Function =
    extern "C" fn(usize, usize, usize, usize, usize, usize, usize, usize, usize, usize) -> usize;

const NEXT: usize = usize::MAX;

#[link(name = "dl")]
#[link(name = "c")]
unsafe extern "C" {
    fn dlopen(name: *const c_char, flags: i32) -> usize;
    fn dlvsym(handle: usize, name: *const c_char, version: *const c_char) -> usize;
    safe fn dlerror() -> usize;
}

/// Calls the function at an address. A null does nothing.
fn invoke(function: usize, given: &[usize]) -> usize {
    let [a, b, c, d, e, f, g, h, i, j] =
        core::array::from_fn(|at| given.get(at).copied().unwrap_or(0));
    // SAFETY: the address is a driver's or the loader's, for a function that fits `Function`.
    let function = unsafe { core::mem::transmute::<usize, Option<Function>>(function) };
    function.map_or(0, |function| function(a, b, c, d, e, f, g, h, i, j))
}

/// A call that the client made. An argument of 32 bits has noise above them.
#[derive(Clone, Copy)]
pub(super) struct Call {
    pub(super) arguments: [usize; 10],
    original: usize,
}

impl Call {
    pub(super) fn forward(self) -> usize {
        invoke(self.original, &self.arguments)
    }

    pub(super) fn with(mut self, place: usize, argument: usize) -> Self {
        self.arguments[place] = argument;
        self
    }
}

fn real_dlsym() -> usize {
    static FOUND: Global<usize> = global(0);
    if FOUND.get() == 0 {
        // SAFETY: both are C strings.
        FOUND.set(unsafe { dlvsym(NEXT, c"dlsym".as_ptr(), c"GLIBC_2.2.5".as_ptr()) });
    }
    FOUND.get()
}

/// A function of one of the system's graphics libraries, if the client has loaded it.
fn exported(name: usize) -> Option<usize> {
    const LAZY_IF_LOADED: i32 = 1 | 4;
    let libraries = [
        c"libvulkan.so.1",
        c"libGL.so.1",
        c"libGLX.so.0",
        c"libEGL.so.1",
        c"libOpenGL.so.0",
        c"libGLESv2.so.2",
    ];
    // SAFETY: they are C strings.
    let handles =
        libraries.iter().map(|library| unsafe { dlopen(library.as_ptr(), LAZY_IF_LOADED) });
    let mut found =
        handles.filter(|handle| *handle != 0).map(|it| invoke(real_dlsym(), &[it, name]));
    let found = found.find(|function| *function != 0);
    // The client must not take our misses for its own.
    dlerror();
    found
}

fn original(name: usize) -> usize {
    let getters = [c"glXGetProcAddressARB", c"eglGetProcAddress"].into_iter();
    let asked = || Some(invoke(getters.filter_map(|it| exported(address(it))).next()?, &[name]));
    exported(name).or_else(asked).unwrap_or(0)
}

/// Calls one of the driver's functions for ourselves.
pub(super) fn driver(name: &CStr, arguments: &[usize]) -> usize {
    invoke(original(address(name)), arguments)
}

/// As [`driver`], for a call that is made often.
pub(super) fn cached(name: &CStr, cache: &Global<usize>) -> impl Fn(&[usize]) -> usize + use<> {
    let function =
        Some(cache.get()).filter(|it| *it != 0).unwrap_or_else(|| original(address(name)));
    cache.set(function);
    move |arguments| invoke(function, arguments)
}

macro_rules! hooks {
    ($($handler:path => $($name:ident)+;)*) => {
        $($(
            mod $name {
                pub(super) static ORIGINAL: super::Global<usize> = super::global(0);
            }

            #[unsafe(no_mangle)]
            extern "C" fn $name(
                a: usize, b: usize, c: usize, d: usize, e: usize,
                f: usize, g: usize, h: usize, i: usize, j: usize,
            ) -> usize {
                if $name::ORIGINAL.get() == 0 {
                    $name::ORIGINAL.set(original(address(concat!(stringify!($name), "\0"))));
                }
                $handler(Call { arguments: [a, b, c, d, e, f, g, h, i, j], original: $name::ORIGINAL.get() })
            }
        )+)*

        /// Our function of that name, and where it keeps the original.
        fn hook(name: usize) -> Option<(usize, &'static Global<usize>)> {
            let name = core::str::from_utf8(text(name)).ok()?;
            Some(match name {
                $($(stringify!($name) => ($name as *const () as usize, &$name::ORIGINAL),)+)*
                _ => return None,
            })
        }
    };
}

hooks! {
    find_gl => glXGetProcAddress glXGetProcAddressARB eglGetProcAddress;
    gl::swap_glx => glXSwapBuffers;
    gl::swap_egl => eglSwapBuffers eglSwapBuffersWithDamageKHR eglSwapBuffersWithDamageEXT;
    gl::draw => glDrawArrays glDrawElements glDrawRangeElements glDrawArraysInstanced
        glDrawElementsInstanced glDrawElementsBaseVertex glDrawElementsInstancedBaseVertex;
    gl::begin_list => glNewList;
    gl::end_list => glEndList;
    gl::read => glReadPixels glCopyTexImage2D glCopyTexSubImage2D glBlitFramebuffer;
    stop_skipping => glBeginQuery glBeginTransformFeedback vkCmdBeginQuery;
    find_vulkan => vkGetInstanceProcAddr vkGetDeviceProcAddr;
    vulkan::create_device => vkCreateDevice;
    vulkan::get_queue => vkGetDeviceQueue;
    vulkan::create_swapchain => vkCreateSwapchainKHR;
    vulkan::get_images => vkGetSwapchainImagesKHR;
    vulkan::create_image => vkCreateImage;
    vulkan::create_view => vkCreateImageView;
    vulkan::create_framebuffer => vkCreateFramebuffer;
    vulkan::begin_commands => vkBeginCommandBuffer;
    vulkan::begin_pass => vkCmdBeginRenderPass vkCmdBeginRenderPass2 vkCmdBeginRenderPass2KHR;
    vulkan::begin_rendering => vkCmdBeginRendering vkCmdBeginRenderingKHR;
    vulkan::draw => vkCmdDraw vkCmdDrawIndexed vkCmdDrawIndirect vkCmdDrawIndexedIndirect;
    vulkan::present => vkQueuePresentKHR;
}

fn substitute(name: usize, found: usize) -> usize {
    let Some((ours, kept)) = hook(name).filter(|_| found != 0) else { return found };
    if kept.get() == 0 {
        // The loader's own function serves every device.
        kept.set(exported(name).unwrap_or(found));
    }
    ours
}

fn find_gl(call: Call) -> usize {
    substitute(call.arguments[0], call.forward())
}

fn find_vulkan(call: Call) -> usize {
    substitute(call.arguments[1], call.forward())
}

/// The answer to a `dlsym`, unless it is to be left to the real one.
#[repr(C)]
struct Lookup {
    answer: usize,
    real: usize,
}

extern "C" fn look_up(handle: usize, name: usize) -> Lookup {
    let (real, hook) = (real_dlsym(), hook(name).filter(|_| handle != NEXT));
    let Some((ours, _)) = hook else { return Lookup { answer: 0, real } };
    let system = exported(name);
    let answer = match invoke(real, &[handle, name]) {
        // The Vulkan loader asks its drivers and layers for the same names, and must get theirs.
        found if found != ours && Some(found) != system => found,
        _ => system.map_or(0, |_| ours),
    };
    Lookup { answer, real: 0 }
}

/// It jumps to the real one, which goes by its caller's address.
#[unsafe(naked)]
#[unsafe(no_mangle)]
extern "C" fn dlsym() {
    naked_asm!(
        "push rdi", "push rsi", "push rsi",
        "call {}",
        "pop rsi", "pop rsi", "pop rdi",
        "test rdx, rdx", "jz 2f", "jmp rdx",
        "2:", "ret",
        sym look_up,
    );
}
