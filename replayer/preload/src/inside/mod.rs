//! Runs inside the client.
//!
//! Syscall User Dispatch turns every system call of the process into a signal, which `calls`
//! handles. One thread runs at a time (`threads`), so no state here needs a lock. Time moves only
//! when no thread can run (`idle`).

mod calibration;
mod calls;
mod clock;
mod clone;
mod files;
mod futex;
mod graphics;
mod harness;
mod idle;
mod kernel;
mod random;
mod signals;
mod threads;
mod timers;
mod vdso;

use core::cell::Cell;
use core::ffi::{CStr, c_char};

use crate::wire::VARIABLE;

/// State that only the thread whose turn it is may touch.
struct Shared<T>(T);

// SAFETY: a thread waits for its turn before it runs any code, and a turn is passed on with a
// release and an acquire.
unsafe impl<T> Sync for Shared<T> {}

impl<T> core::ops::Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

type Global<T> = Shared<Cell<T>>;

const fn global<T>(value: T) -> Global<T> {
    Shared(Cell::new(value))
}

#[used]
#[unsafe(link_section = ".init_array")]
static START: unsafe extern "C" fn(i32, usize, *const *const c_char) = start;

/// The C library has not started yet, so the variables and the vDSO come from the arguments.
unsafe extern "C" fn start(_: i32, _: usize, mut variables: *const *const c_char) {
    const RANDOM_BYTES: usize = 25;
    let mut setting = None;
    // SAFETY: the loader passes the variables, which end in a null, and the auxiliary vector follows.
    unsafe {
        while !(*variables).is_null() {
            let value = CStr::from_ptr(*variables).to_bytes().strip_prefix(VARIABLE.as_bytes());
            setting = setting.or(value.and_then(|value| value.strip_prefix(b"=")));
            variables = variables.add(1);
        }
    }
    if setting.and_then(harness::configure).is_none() {
        return;
    }

    let auxiliary = variables.wrapping_add(1) as usize;
    // Go seeds itself from these bytes. The C library has taken its stack guard from them already.
    vdso::find(auxiliary, RANDOM_BYTES).map(|bytes| random::fill(bytes, 16));
    if vdso::patch(auxiliary).is_none() {
        kernel::fail("this kernel does not let the vDSO's clock be replaced");
    }
    signals::start();
    threads::start();
}

#[cfg(preload)]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    kernel::fail("its library has a fault")
}
