//! Asks the processor for memory ahead of its use. A large crowd does not fit the cache, and each
//! actor is a chain of pointers, so an update would otherwise spend most of its time waiting.

const CACHE_LINE: usize = 64;
/// The processor finds the rest of anything longer by itself.
const MOST_BYTES: usize = 1024;

pub(crate) fn prefetch<T>(items: &[T]) {
    // The library takes any index, so from an empty slice it reaches any byte.
    let base: &[u8] = &[];
    let start = items.as_ptr().addr();
    let end = start + size_of_val(items).min(MOST_BYTES);
    for line in start / CACHE_LINE..end.div_ceil(CACHE_LINE) {
        prefetch_index::prefetch_index(
            base,
            (line * CACHE_LINE).wrapping_sub(base.as_ptr().addr()),
        );
    }
}
