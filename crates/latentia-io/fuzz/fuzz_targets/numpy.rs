//! NumPy's `.npy` and `.npz`. A final `+` pads the file so that it is read in blocks.
#![no_main]

use latentia_io_fuzz::{compare_with_blocks, read, split};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if data.starts_with(b"\x93NUMPY") || data.starts_with(b"PK\x03\x04") {
        let (contents, mut choices) = split(data);
        if contents.ends_with(b"+") {
            compare_with_blocks(choices.reader(), &contents.repeat(70_000 / contents.len() + 1));
        } else {
            read(data);
        }
    }
});
