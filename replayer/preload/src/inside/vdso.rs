//! Points the vDSO's functions at ours. The C library, rustix and Go read the clock there, without
//! a system call.

use super::clock;
use super::kernel::{call, error, load, real, store, text, trapped};

const PAGE: usize = 4096;

extern "C" fn get_random(
    buffer: usize,
    length: usize,
    flags: usize,
    _: usize,
    state: usize,
) -> isize {
    // That length asks how to allocate a state.
    if state == usize::MAX {
        error::NO_SUCH_CALL
    } else {
        trapped(call::GETRANDOM, [buffer, length, flags])
    }
}

fn replacement(name: &[u8]) -> Option<*const ()> {
    Some(match name {
        b"__vdso_clock_gettime" => clock::get_time as _,
        b"__vdso_gettimeofday" => clock::get_time_of_day as _,
        b"__vdso_time" => clock::time as _,
        b"__vdso_getrandom" => get_random as _,
        _ => return None,
    })
}

/// Looks a key up in a list of pairs that ends with the key 0.
pub(super) fn find(list: usize, key: usize) -> Option<usize> {
    let pairs = (0..).map_while(|at| load::<[usize; 2]>(list + at * 16).filter(|it| it[0] != 0));
    pairs.into_iter().find(|pair| pair[0] == key).map(|pair| pair[1])
}

/// `auxiliary` is the address of the auxiliary vector.
pub(super) fn patch(auxiliary: usize) -> Option<()> {
    const VDSO: usize = 33;
    const READ_EXECUTE: usize = 5;
    const WRITE: usize = 2;
    let Some(base) = find(auxiliary, VDSO) else { return Some(()) };
    let (headers, count) = (base + load::<usize>(base + 32)?, load::<u16>(base + 56)?);
    // A program header of this type, as its offset and its size in the file.
    let segment = |kind: u32| {
        let header = (0..usize::from(count))
            .map(|at| headers + at * 56)
            .find(|it| load(*it) == Some(kind))?;
        load::<usize>(header + 8).zip(load::<usize>(header + 32))
    };
    let (size, dynamic) = (segment(1)?.1.next_multiple_of(PAGE), base + segment(2)?.0);
    let (hash, names, symbols) = (find(dynamic, 4)?, find(dynamic, 5)?, find(dynamic, 6)?);

    (real(call::MPROTECT, [base, size, READ_EXECUTE | WRITE]) == 0).then_some(())?;
    for symbol in (0..load::<u32>(base + hash + 4)? as usize).map(|at| base + symbols + at * 24) {
        if let Some(ours) = replacement(text(base + names + load::<u32>(symbol)? as usize)) {
            // `mov rax, ours; jmp rax`. Functions are 16 bytes apart at least.
            let entry = base + load::<usize>(symbol + 8)?;
            store(entry, [0x48u8, 0xB8]);
            store(entry + 2, ours);
            store(entry + 10, [0xFFu8, 0xE0]);
        }
    }
    real(call::MPROTECT, [base, size, READ_EXECUTE]);
    Some(())
}
