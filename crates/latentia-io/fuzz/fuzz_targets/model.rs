//! Model files, and the use of the columns that they record.
#![no_main]

use latentia_io::{ModelFile, Reader, TableModel};
use latentia_io_fuzz::{file, inspect};
use serde_json::Value;

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    // The header's length is set here, or nearly every change to it would be refused at once.
    let length = data.iter().position(|&byte| byte == 0).unwrap_or(data.len());
    let contents = [
        &(length as u64).to_le_bytes(),
        &data[..length],
        data.get(length + 1..).unwrap_or_default(),
    ];
    let Ok(model) = ModelFile::open(file(&contents.concat())) else { return };
    _ = model.load::<Value>(model.kind());
    _ = model.load::<Vec<(Option<f32>, Result<Vec<u8>, String>)>>(model.kind());
    if let Ok(saved) = model.load::<TableModel<Value>>(model.kind()) {
        let reader = Reader::new().missing(latentia_io::Missing::Mean).matching(saved.columns);
        for table in ["id,a,b\nx,1,2\ny,?,4\n", "1,2\n3,4\n"] {
            inspect(reader.read(file(table.as_bytes())));
        }
    }
});
