//! Seeded randomness, for `getrandom`, `/dev/urandom` and C++'s `random_device`.
//!
//! Requests of each length have a stream of their own, and every frame starts them again. So one
//! more request changes few others.

use core::cell::Cell;

use super::kernel::{call, output, real, store};
use super::{Global, Shared, global};

static SEED: Global<u64> = global(0);
/// How many requests there have been of each length. The last place counts all longer ones.
static REQUESTS: Shared<[Cell<u64>; 66]> = Shared([const { Cell::new(0) }; 66]);

pub(super) fn seed(seed: u64) {
    if SEED.replace(seed) != seed {
        REQUESTS.iter().for_each(|count| count.set(0));
    }
}

/// SplitMix64's step.
fn mix(state: u64, word: u64) -> u64 {
    let state = (state ^ word).wrapping_add(0x9E37_79B9_7F4A_7C15);
    let state = (state ^ state >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
    let state = (state ^ state >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
    state ^ state >> 31
}

pub(super) fn fill(buffer: usize, length: usize) -> isize {
    let requests = &REQUESTS[length.min(REQUESTS.len() - 1)];
    let stream =
        [SEED.get(), length as u64, requests.replace(requests.get() + 1)].into_iter().fold(0, mix);
    for at in 0..length {
        store(buffer + at, mix(stream, at as u64 / 8).to_le_bytes()[at % 8]);
    }
    length as isize
}

pub(super) fn is_device(descriptor: usize) -> bool {
    const CHARACTER_DEVICE: u64 = 0o02_0000;
    const RANDOM: u64 = 0x108;
    const URANDOM: u64 = 0x109;
    let mut status = [0u64; 18];
    real(call::FSTAT, [descriptor, output(&mut status)]);
    status[3] & 0o17_0000 == CHARACTER_DEVICE && matches!(status[5], RANDOM | URANDOM)
}

/// `std::random_device::_M_getval`, which would use an instruction that cannot be trapped.
#[unsafe(no_mangle)]
extern "C" fn _ZNSt13random_device9_M_getvalEv() -> u32 {
    let mut value = 0;
    super::kernel::trapped(call::GETRANDOM, [output(&mut value), 4, 0]);
    value
}
