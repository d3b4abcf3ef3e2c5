//! Models come back as they were saved, and damaged files are refused.

use std::collections::HashMap;
use std::fs;

use latentia_io::{ModelFile, model_bytes, write_model};
use safetensors::{Dtype, SafeTensors};
use serde::{Deserialize, Serialize};

use crate::Folder;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Array<T> {
    shape: [usize; 2],
    values: Vec<T>,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Rule {
    Plain,
    Rate(f64),
    Pair(u8, f32),
    Named { decay: Option<f64> },
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Model<T> {
    layers: Vec<Array<T>>,
    counts: Vec<u16>,
    seeds: Vec<u64>,
    gaps: Vec<Option<u8>>,
    empty: Vec<f32>,
    rules: Vec<Rule>,
    limits: [f64; 3],
    position: u128,
    names: HashMap<String, (bool, i32)>,
}

fn model<T: From<f32>>() -> Model<T> {
    let values = [0.1, -0.0, f32::MAX, 1e-45, 3.0, 1.0 / 3.0];
    Model {
        layers: vec![Array { shape: [2, 3], values: values.map(T::from).into() }],
        counts: (0..100).collect(),
        seeds: vec![u64::MAX, 1],
        gaps: (0..40).map(|i| (i != 30).then_some(i)).collect(),
        empty: Vec::new(),
        rules: vec![
            Rule::Plain,
            Rule::Rate(0.1 + 0.2),
            Rule::Pair(1, 0.7),
            Rule::Named { decay: None },
        ],
        limits: [f64::NEG_INFINITY, 5e-324, f64::MAX],
        position: 7,
        names: (0..20).map(|i| (format!("name {i}"), (true, -i))).collect(),
    }
}

fn saved(model: &impl Serialize) -> Vec<u8> {
    let folder = Folder::new();
    write_model(folder.path("model"), "toy", model).unwrap();
    fs::read(folder.path("model")).unwrap()
}

fn open(bytes: &[u8]) -> Result<ModelFile, latentia_io::Error> {
    ModelFile::open(Folder::new().file("model", bytes))
}

#[test]
fn a_model_loads_exactly_in_either_precision() {
    for (bytes, is_single) in [(saved(&model::<f32>()), true), (saved(&model::<f64>()), false)] {
        let file = open(&bytes).unwrap();
        assert_eq!((file.kind(), file.is_single_precision()), ("toy", is_single));
        assert_eq!(file.load::<Model<f32>>("toy").unwrap(), model());
        assert_eq!(file.load::<Model<f64>>("toy").unwrap(), model());
    }
}

#[test]
fn arrays_are_tensors_and_the_bytes_never_vary() {
    let bytes = saved(&model::<f32>());
    assert_eq!(bytes, saved(&model::<f32>()));
    let file = SafeTensors::deserialize(&bytes).unwrap();
    let (weights, counts) = (file.tensor("layers.0").unwrap(), file.tensor("counts").unwrap());
    assert_eq!((weights.dtype(), weights.shape()), (Dtype::F32, &[2, 3][..]));
    assert_eq!((counts.dtype(), counts.shape()), (Dtype::U16, &[100][..]));
}

#[test]
fn other_files_are_refused_with_the_reason() {
    let bytes = saved(&model::<f32>());
    let refusal = |bytes: &[u8], kind| {
        open(bytes).and_then(|file| file.load::<Model<f32>>(kind)).unwrap_err().to_string()
    };
    let edited = |old: &str, new: &str| {
        let at = memchr::memmem::find(&bytes, old.as_bytes()).unwrap();
        [&bytes[..at], new.as_bytes(), &bytes[at + old.len()..]].concat()
    };
    for (bytes, cause) in [
        (b"a,b\n1,2\n3,4\n".to_vec(), "not a Latentia model"),
        (edited("latentia", "somebody"), "not a Latentia model"),
        (bytes[..40].to_vec(), "cut off"),
        (bytes[..bytes.len() - 1].to_vec(), "cut off"),
        (edited(r#"version\":1"#, r#"version\":2"#), "format version 2"),
        (edited("[2,3]", "[9,9]"), "invalid shape"),
        (edited(r#""counts":"#, r#""mounts":"#), "\"counts\" is missing"),
    ] {
        let message = refusal(&bytes, "toy");
        assert!(message.contains(cause), "{message}");
    }
    assert!(refusal(&bytes, "parts").contains("\"toy\" model, where \"parts\""));
    (0..bytes.len()).step_by(7).for_each(|length| assert!(open(&bytes[..length]).is_err()));
}

#[test]
fn a_model_in_memory_is_its_file() {
    let bytes = model_bytes("toy", &model::<f64>()).unwrap();
    assert_eq!(bytes, saved(&model::<f64>()));
    assert!(ModelFile::from_bytes(bytes[..bytes.len() - 1].to_vec()).is_err());
    let file = ModelFile::from_bytes(bytes).unwrap();
    assert_eq!(file.load::<Model<f64>>("toy").unwrap(), model());
}
