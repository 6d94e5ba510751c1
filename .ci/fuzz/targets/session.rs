#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    acreplay_fuzz::session(input);
});
