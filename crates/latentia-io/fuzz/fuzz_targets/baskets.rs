//! Baskets as lists, as a 0/1 table and as an order export.
#![no_main]

use latentia_io::{BasketLayout, BasketReader};
use latentia_io_fuzz::{file, split};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (contents, mut choices) = split(data);
    let mut reader = match choices.pick(&[0, 1, 2, 3]) {
        1 => BasketReader::new().layout(BasketLayout::Lists),
        2 => BasketReader::new().layout(BasketLayout::Table),
        3 => BasketReader::new().export("0", "-1"),
        _ => BasketReader::new(),
    };
    reader = choices.delimiter().into_iter().fold(reader, BasketReader::delimiter);
    reader = choices.header().into_iter().fold(reader, BasketReader::header);
    if let Ok(baskets) = reader.read(file(contents)) {
        assert!(baskets.iter().all(|basket| basket.is_sorted_by(|a, b| a < b)));
        assert!(baskets.iter().flatten().all(|&item| item < baskets.names().len()));
    }
});
