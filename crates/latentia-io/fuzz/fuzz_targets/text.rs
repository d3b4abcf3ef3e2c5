//! Delimited text, read whole and exactly.
#![no_main]

use latentia_io_fuzz::read;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    read(data);
});
