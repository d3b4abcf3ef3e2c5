//! Electrode locations.
#![no_main]

use latentia_io::Locations;
use latentia_io_fuzz::file;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    Locations::default().find(&String::from_utf8_lossy(data));
    if let Ok(locations) = Locations::read(file(data)) {
        assert!(locations.names().iter().take(8).all(|name| locations.find(name).is_some()));
    }
});
