//! NumPy and MATLAB files, built here byte by byte.

use std::io::{Cursor, Write};

use flate2::Compression;
use flate2::write::ZlibEncoder;
use latentia_io::{Missing, Reader, Values};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

use crate::{Folder, assert_refused, rows, try_read};

fn npy(code: &str, order: &str, shape: &str, data: &[u8]) -> Vec<u8> {
    let header = format!("{{'descr': '{code}', 'fortran_order': {order}, 'shape': {shape}, }}");
    [b"\x93NUMPY\x01\0\x76\0", format!("{header:117}\n").as_bytes(), data].concat()
}

fn npz(arrays: &[(&str, Vec<u8>)]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in arrays {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

/// Compressed 2 x 2 doubles with one-letter names, stored as signed bytes.
fn mat(variables: &[(u8, [i8; 4])]) -> Vec<u8> {
    let mut file = format!("{:124}\0\x01IM", "MATLAB 5.0 MAT-file").into_bytes();
    for &(name, values) in variables {
        let values = u32::from_le_bytes(values.map(i8::cast_unsigned));
        let words = [14, 48, 6, 8, 6, 0, 5, 8, 2, 2, 0x1_0001, name.into(), 0x4_0001, values];
        let mut packer = ZlibEncoder::new(Vec::new(), Compression::default());
        packer.write_all(words.map(u32::to_le_bytes).as_flattened()).unwrap();
        let packed = packer.finish().unwrap();
        file.extend([15, packed.len() as u32].map(u32::to_le_bytes).as_flattened());
        file.extend(packed);
    }
    file
}

#[test]
fn every_type_and_byte_order_is_read() {
    for (code, data, expected) in [
        ("|b1", &[1, 0][..], [1.0, 0.0]),
        ("|i1", &[255, 2], [-1.0, 2.0]),
        (">u2", &[1, 0, 0, 2], [256.0, 2.0]),
        ("<f2", &[0, 0x3c, 0, 0xc0], [1.0, -2.0]),
        ("<i4", [16_777_217, -2].map(i32::to_le_bytes).as_flattened(), [16_777_217.0, -2.0]),
        (">f8", [0.1, 2.0].map(f64::to_be_bytes).as_flattened(), [0.1, 2.0]),
    ] {
        let table = try_read(&Reader::new(), npy(code, "False", "(2,)", data)).unwrap();
        assert_eq!(rows(&table), expected.map(|x| [x]), "{code}");
    }
}

#[test]
fn mapped_floats_keep_their_layout() {
    let data: Vec<_> = (0..30_000_u16).flat_map(|x| f32::from(x).to_le_bytes()).collect();
    let folder = Folder::new();
    for (order, transpose, strides) in
        [("False", false, (100, 1)), ("True", false, (1, 300)), ("False", true, (1, 100))]
    {
        let path = folder.file("a.npy", npy("<f4", order, "(300, 100)", &data));
        let table = Reader::new().transpose(transpose).read(path).unwrap();
        let Values::F32(view) = table.values() else { panic!("the precision changed") };
        assert_eq!(view.strides(), strides);
        assert_eq!(view[(2, 3)], (2 * strides.0 + 3 * strides.1) as f32);
    }
}

#[test]
fn gaps_in_an_array_are_reported_on_request() {
    let file = npy(
        "<f8",
        "False",
        "(2, 2)",
        [1.0, 2.0, 3.0, f64::NAN].map(f64::to_le_bytes).as_flattened(),
    );
    let message = try_read(&Reader::new(), &file).unwrap().missing_error().unwrap().to_string();
    assert!(message.contains("row 1, column 1") && message.contains("--missing"));
    assert_eq!(
        rows(&try_read(&Reader::new().missing(Missing::Drop), &file).unwrap()),
        [[1.0, 2.0]]
    );
}

#[test]
fn chosen_rows_keep_their_type() {
    let folder = Folder::new();
    let path = folder.file("in.npy", npy(">i2", "True", "(2, 2)", &[0, 1, 0, 2, 0, 3, 0, 4]));
    Reader::new().drop("0").read(path).unwrap().write_rows(folder.path("out.npy"), &[1]).unwrap();
    let file = std::fs::read(folder.path("out.npy")).unwrap();
    let header =
        b"\x93NUMPY\x01\0\x76\0{'descr': '<i2', 'fortran_order': False, 'shape': (1, 2), }";
    assert_eq!(file, [&header[..], &[b' '; 58], b"\n\x02\0\x04\0"].concat());
}

#[test]
fn python_2_headers_are_read() {
    let file = npy("|u1", "False", "(1L, 2L)", &[3, 4]);
    assert_eq!(rows(&try_read(&Reader::new(), file).unwrap()), [[3.0, 4.0]]);
}

#[test]
fn one_of_several_arrays_is_picked_by_name() {
    let square = |data: [u8; 4]| npy("|i1", "True", "(2, 2)", &data);
    let archive = npz(&[("a.npy", square([0; 4])), ("b.npy", square([1, 254, 3, 4]))]);
    for file in [archive, mat(&[(b'a', [0; 4]), (b'b', [1, -2, 3, 4])])] {
        let folder = Folder::new();
        folder.file("arrays", &file);
        assert_eq!(
            rows(&Reader::new().read(folder.path("arrays:b")).unwrap()),
            [[1.0, 3.0], [-2.0, 4.0]]
        );
        assert!(
            Reader::new()
                .read(folder.path("arrays:c"))
                .unwrap_err()
                .to_string()
                .contains("has a, b")
        );
        assert_refused(&Reader::new(), file, "FILE:NAME from a, b");
    }
}

#[test]
fn what_cannot_be_read_is_named() {
    for (file, cause) in [
        (npy("<f8", "False", "(4294967296, 4294967296)", &[0; 8]), "claims more"),
        (npy("<f8", "False", "(1000000, 1000000)", &[0; 8]), "claims more"),
        (npy("<f8", "False", &"(".repeat(60), &[]), "incomplete"),
        (npy("<f8", "False", "(1,), 'descr': [('a', '<f8')]", &[0; 8]), "record"),
        (npy("<f8", "0", "(1,)", &[0; 8]), "incomplete"),
        (b"\x93NUMPY\x02\0\xff\xff\xff\xff{".to_vec(), "incomplete"),
        (npy("<c8", "False", "(1,)", &[0; 8]), "complex numbers"),
        (npy("|u1", "False", "(2, 2, 2)", &[0; 8]), "[2, 2, 2]"),
        (npy("|u1", "False", "(0, 2)", &[]), "no rows"),
        (npz(&[("xl/workbook.xml", Vec::new())]), "save the sheet as CSV"),
        (format!("{:124}\0\x02IM", "MATLAB 7.3").into_bytes(), "-v7"),
        (vec![1; 500], "binary"),
    ] {
        assert_refused(&Reader::new(), file, cause);
    }
}

#[test]
fn damaged_files_give_a_table_or_an_error() {
    let mut rng = ChaCha8Rng::seed_from_u64(1);
    let array = npy("<i2", "False", "(2, 2)", &[1; 8]);
    let text = "Title\n,\"é, x\",y\n0,1.5,€2\n# c\n1,,4\nTotal,1,6\n";
    let files = [
        npz(&[("a.npy", array.clone())]),
        array,
        mat(&[(b'a', [1; 4])]),
        text.into(),
        "1 2\n3 4\n".into(),
    ];
    let alphabet = b"\0\xff\n\r\t ,;\"#019a";
    for round in 0..5000 {
        let mut file = files[round % files.len()].clone();
        for _ in 0..rng.random_range(1..6) {
            let at = rng.random_range(0..file.len());
            file[at] = alphabet[rng.random_range(0..alphabet.len())];
        }
        file.truncate(rng.random_range(0..file.len() * 3));
        let missing = [Missing::Keep, Missing::Mean, Missing::Refuse][round % 3];
        if let Ok(table) = try_read(&Reader::new().missing(missing), file) {
            assert!(!table.to_matrix().is_empty());
        }
    }
}
