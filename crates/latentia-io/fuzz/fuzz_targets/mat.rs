//! MATLAB's files.
#![no_main]

use latentia_io_fuzz::read;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if data.len() > 130 && matches!(&data[126..128], b"IM" | b"MI") {
        read(data);
    }
});
