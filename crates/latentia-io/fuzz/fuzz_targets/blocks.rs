//! Delimited text in blocks: a top, a middle that is repeated past a block or two, and an end.
#![no_main]

use latentia_io_fuzz::{compare_with_blocks, split};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let (contents, mut choices) = split(data);
    let parts: Vec<_> = contents.splitn(3, |&byte| byte == 1).collect();
    if let [top, middle @ [_, ..], end] = parts[..] {
        let middle =
            middle.repeat(if top.len() % 4 == 0 { 135_000 } else { 68_000 } / middle.len());
        compare_with_blocks(choices.reader(), &[top, &middle, end].concat());
    }
});
