//! WAV, EDF, BDF and raw frames.

use itertools::Itertools;
use latentia_io::nalgebra::DMatrix;
use latentia_io::{Locations, Note, Reader, Sample, SignalWriter, Table, WavFormat, read_wav};

use crate::{Folder, assert_refused, rows, try_read};

/// A stereo file at 8 kHz, with a chunk of odd length before its sound.
fn wav(tag: u16, size: u16, is_extensible: bool, length: u32, sound: &[u8]) -> Vec<u8> {
    let mut format =
        vec![if is_extensible { 0xfffe } else { tag }, 2, 8000, 0, 0, 0, 2 * size, 8 * size];
    if is_extensible {
        format.extend([22, 8 * size, 3, 0, tag, 0, 0, 0, 0, 0, 0, 0]);
    }
    let format = format.into_iter().flat_map(u16::to_le_bytes).collect_vec();
    let (format_length, length) = ((format.len() as u32).to_le_bytes(), length.to_le_bytes());
    [b"RIFF\0\0\0\0WAVEfmt ", &format_length[..], &format, b"LIST\x01\0\0\0x\0data", &length, sound]
        .concat()
}

#[test]
fn every_sample_type_reads_at_full_scale_one() {
    let cases: [(u16, Vec<u8>); 6] = [
        (1, vec![0, 0xc0]),
        (1, vec![0, 0x80, 0, 0x40]),
        (1, vec![0, 0, 0x80, 0, 0, 0x40]),
        (1, vec![0, 0, 0, 0x80, 0, 0, 0, 0x40]),
        (3, [-1_f32, 0.5].map(f32::to_le_bytes).concat()),
        (3, [-1_f64, 0.5].map(f64::to_le_bytes).concat()),
    ];
    for ((tag, sound), is_extensible) in cases.iter().cartesian_product([false, true]) {
        for length in [sound.len() as u32, 0, 0x7fff_f000, u32::MAX] {
            let file = wav(*tag, sound.len() as u16 / 2, is_extensible, length, sound);
            let table = try_read(&Reader::new(), file).unwrap();
            assert_eq!((rows(&table), table.rate()), (vec![vec![-1.0, 0.5]], Some(8000.0)));
            assert_eq!(table.notes(), []);
        }
    }
    let cut = try_read(&Reader::new(), wav(1, 1, false, 10, &[1, 2, 3])).unwrap();
    assert_eq!(cut.notes(), [Note::CutOff(1)]);
    assert_refused(&Reader::new(), wav(2, 1, false, 2, &[0, 0]), "WAV encoding 0x2");
}

#[test]
fn written_sound_never_clips_and_keeps_its_levels() {
    let folder = Folder::new();
    let sound = DMatrix::from_row_slice(3, 2, &[-9.9, 1.0, 5.0, -2.0, 0.0, 0.5]);
    let paths = [folder.path("a.wav"), folder.path("b.wav")];
    for (sample, bits) in [(Sample::U8, 8), (Sample::I16, 16), (Sample::I24, 24), (Sample::I32, 32)]
    {
        let gain = WavFormat { rate: 44_100, sample }.write_each(&paths, &sound).unwrap();
        assert!((gain - 0.1).abs() < 1e-15);
        for (path, column) in paths.iter().zip(sound.column_iter()) {
            let other = hound::WavReader::open(path).unwrap();
            assert_eq!((other.spec().sample_rate, other.spec().bits_per_sample), (44_100, bits));
            let expected =
                column.iter().map(|x| (gain * x * 2_f64.powi(i32::from(bits) - 1)).round() as i32);
            itertools::assert_equal(other.into_samples::<i32>().map(Result::unwrap), expected);
        }
    }
    let format = WavFormat { rate: 8000, sample: Sample::F32 };
    assert_eq!(format.write(&paths[0], &(&sound / 16.0)).unwrap(), 1.0);
    assert_eq!(read_wav(&paths[0]).unwrap().samples[1..3], [0.0625, 0.3125]);
    assert!(format.write(&paths[0], &(sound * f64::NAN)).is_err());
}

/// Three records of half a second. Sample k of channel c is -(10c + k), and a step is 0.5 from 10.
fn edf(width: usize, claimed: &str, variant: &str) -> Vec<u8> {
    let notes = if width == 2 { "EDF Annotations" } else { "BDF Annotations" };
    let channels = [("Fp1", 2), ("Pulse", 1), ("Status", 2), ("Cz", 2), (notes, 2)];
    let mut header =
        format!("{:168}01.02.0304.05.06{:<8}{variant:44}{claimed:8}{:8}5   ", "0", 256 * 6, "0.5");
    header.extend(channels.map(|(label, _)| format!("{label:16}")));
    for (text, size) in
        [("", 80), ("uV", 8), ("-40", 8), ("60", 8), ("-100", 8), ("100", 8), ("", 80)]
    {
        header += &format!("{text:size$}").repeat(5);
    }
    header.extend(channels.map(|(_, samples)| format!("{samples:<8}")));
    let mut bytes = (header + &" ".repeat(160)).into_bytes();
    if width == 3 {
        bytes[..8].copy_from_slice(b"\xffBIOSEMI");
    }
    for (record, (channel, (_, samples))) in (0..3).cartesian_product((0..).zip(channels)) {
        for k in record * samples..(record + 1) * samples {
            bytes.extend(&i32::to_le_bytes(-10 * channel - k)[..width]);
        }
    }
    bytes
}

fn notes(table: &Table) -> String {
    table.notes().iter().join("\n")
}

#[test]
fn edf_and_bdf_give_the_measured_channels_in_their_units() {
    for (width, claimed) in [2, 3].into_iter().cartesian_product(["3", "-1"]) {
        let table = try_read(&Reader::new(), edf(width, claimed, "")).unwrap();
        assert_eq!(table.column_names().unwrap(), ["Fp1", "Cz"]);
        assert_eq!((table.nrows(), table.rate()), (6, Some(4.0)));
        assert_eq!(rows(&table)[5], [7.5, -7.5]);
        assert!(["Status", "Annotations", "Pulse"].iter().all(|name| notes(&table).contains(name)));
    }
    let slow = try_read(&Reader::new().columns("Pulse"), edf(2, "3", "")).unwrap();
    assert_eq!((rows(&slow).concat(), slow.rate()), (vec![5.0, 4.5, 4.0], Some(2.0)));
    assert_refused(&Reader::new().columns("Pulse,Cz"), edf(2, "3", ""), "rate differs");
    let file = edf(2, "3", "EDF+D");
    let cut = try_read(&Reader::new(), &file[..file.len() - 1]).unwrap();
    assert!(cut.notes().ends_with(&[Note::CutOff(4), Note::Discontinuous]));
}

#[test]
fn no_damage_to_a_recording_makes_a_panic() {
    for file in [edf(2, "3", ""), wav(1, 2, true, 8, &[7; 8])] {
        // Most of an EDF header is padding.
        for at in (0..file.len()).filter(|&at| file[at] != b' ') {
            let changed = |byte| [&file[..at], &[byte], &file[at + 1..]].concat();
            for damaged in [file[..at].to_vec(), changed(b'9'), changed(0)] {
                if let Ok(table) = try_read(&Reader::new(), damaged) {
                    assert!(table.nrows() > 0 && table.ncols() > 0);
                }
            }
        }
    }
}

#[test]
fn an_edf_file_is_written_back_with_only_its_values_changed() {
    for (width, name) in [(2, "out.edf"), (3, "out.bdf")] {
        let (folder, file) = (Folder::new(), edf(width, "3", ""));
        let (table, out) =
            (Reader::new().read(folder.file("in", &file)).unwrap(), folder.path(name));
        let writer = SignalWriter::replacing(&table, &out, None).unwrap();
        writer.write(table.values(), |_| String::new()).unwrap();
        assert_eq!(std::fs::read(&out).unwrap(), file);

        // Past the header's range, which must widen.
        let loud = table.to_matrix() * 12.345;
        writer.write((&loud).into(), |_| String::new()).unwrap();
        assert!((Reader::new().read(&out).unwrap().to_matrix() - loud).amax() < 0.45);
        assert_eq!(rows(&Reader::new().columns("Status").read(&out).unwrap())[1], [-0.5]);
        assert!(SignalWriter::new(&table, &out, None).is_err());
    }
}

#[test]
fn new_values_go_back_among_the_columns_that_were_left_out() {
    let (folder, new) = (Folder::new(), DMatrix::from_element(6, 2, 0.5));
    let written = |table: &Table, name| {
        let out = folder.path(name);
        let writer = SignalWriter::replacing(table, &out, Some(1.0)).unwrap();
        writer.write((&new).into(), |_| String::new()).unwrap();
        out
    };
    let text = (0..6).map(|row| format!("{row},25;{};rest;{},5\n", row % 2, row % 3)).join("");
    let table = Reader::new()
        .read_channels(folder.file("in.csv", format!("time;a;state;b\n{text}")))
        .unwrap();
    assert_eq!(table.column_names().unwrap(), ["a", "b"]);
    let text = std::fs::read_to_string(written(&table, "out.csv")).unwrap();
    assert!(text.starts_with("time;a;state;b\n0,25;0,5;rest;0,5\n"), "{text}");
    for name in ["out.npy", "out.fdt"] {
        let back = Reader::new().channels(3).read(written(&table, name)).unwrap();
        assert_eq!(rows(&back)[5], [5.25, 0.5, 0.5]);
    }
    let table = Reader::new().read(folder.file("in.edf", edf(2, "3", ""))).unwrap();
    let text = std::fs::read_to_string(written(&table, "edf.csv")).unwrap();
    assert!(text.starts_with("Fp1,Status,Cz\n0.5,0.0,0.5\n"), "{text}");
}

#[test]
fn raw_frames_need_their_width() {
    let folder = Folder::new();
    let path =
        folder.file("raw.fdt", [1_f32, 2.0, 3.0, 4.0, 5.0, 6.0].map(f32::to_le_bytes).concat());
    assert_eq!(rows(&Reader::new().channels(3).read(&path).unwrap())[1], [4.0, 5.0, 6.0]);
    assert_eq!(
        rows(&Reader::new().channels(3).transpose(true).read(&path).unwrap())[1],
        [2.0, 4.0, 6.0]
    );
    let named = Reader::new().channel_names(vec!["a".into(), "b".into()]).drop("a");
    assert_eq!(rows(&named.read(&path).unwrap()).concat(), [2.0, 4.0, 6.0]);
    for reader in [Reader::new(), Reader::new().channels(4)] {
        assert!(reader.read(&path).unwrap_err().to_string().contains("--channels"));
    }
    assert_eq!(rows(&try_read(&Reader::new().channels(2), "1,2\n3,4\n").unwrap())[1], [3.0, 4.0]);
}

#[test]
fn electrodes_are_found_in_a_file_or_by_their_standard_names() {
    let folder = Folder::new();
    let locations =
        Locations::read(folder.file("cap.locs", "\u{feff}1\t90\t0.25\tEye.\r\n\r\n")).unwrap();
    assert_eq!(locations.names(), ["Eye"]);
    for (name, x, y) in
        [("eye", 0.5, 0.0), ("EEG T3-REF", -1.0, 0.0), ("Oz..", 0.0, -1.0), ("Fp2", 0.309, 0.951)]
    {
        let place = locations.find(name).unwrap();
        assert!((place.0 - x).hypot(place.1 - y) < 1e-3, "{name}: {place:?}");
    }
    assert_eq!(locations.find("ECG1"), None);
    assert!(Locations::read(folder.file("bad.locs", "1 2\n")).is_err());
}

#[test]
fn a_model_refuses_channels_in_another_unit() {
    let with_unit = |unit: &[u8; 2]| {
        let mut bytes = edf(2, "3", "");
        let fourth_unit = 256 + 96 * 5 + 8 * 3;
        bytes[fourth_unit..][..2].copy_from_slice(unit);
        bytes
    };
    let table = try_read(&Reader::new(), with_unit(b"mV")).unwrap();
    assert_eq!([0, 1].map(|column| table.unit(column)), [Some("uV"), Some("mV")]);
    let reader = Reader::new().matching(table.schema());
    assert_refused(&reader, with_unit(b"\xb5V"), "in uV for a model fitted in mV");
    assert!([b"mv", b"  "].iter().all(|unit| try_read(&reader, with_unit(unit)).is_ok()));
}
