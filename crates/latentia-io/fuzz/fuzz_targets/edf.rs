//! EDF, EDF+ and BDF, read and written back.
#![no_main]

use latentia_io_fuzz::{read, write_back};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if data.starts_with(b"0       ") || data.starts_with(b"\xffBIOSEMI") {
        write_back(read(data), if data[0] == b'0' { "out.edf" } else { "out.bdf" });
    }
});
