//! WAV files, read and written back.
#![no_main]

use latentia_io_fuzz::{read, write_back};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if data.get(8..12) == Some(b"WAVE") {
        write_back(read(data), "out.wav");
    }
});
