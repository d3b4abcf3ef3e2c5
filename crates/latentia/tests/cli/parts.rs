//! `latentia parts`.

use std::fs;
use std::process::{Command, Stdio};

use itertools::Itertools;
use latentia_io::Reader;
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};

use crate::Desk;

/// Labelled 6 x 6 images of one or two of the 12 bars, whose pixels are 0 or `ink`.
pub(crate) fn bars(count: usize, ink: f64) -> String {
    let mut rng = StdRng::seed_from_u64(1);
    let image = |i| {
        let bars: [usize; 2] = [rng.random_range(0..12), rng.random_range(0..12)];
        let pixel = |p: usize| {
            if bars.contains(&(p / 6)) || bars.contains(&(6 + p % 6)) {
                format!("{ink:e}")
            } else {
                "0".into()
            }
        };
        format!("image {i},{}\n", (0..36).map(pixel).join(","))
    };
    format!(
        "name,{}\n{}",
        (0..36).map(|p| format!("p{p}")).join(","),
        (0..count).map(image).join("")
    )
}

/// A table whose row `i` is `ink` in column `i % kinds`, and 0 in the others.
fn spikes(rows: usize, columns: usize, kinds: usize, ink: u8) -> String {
    let row = |i| (0..columns).map(|j| if j == i % kinds { ink } else { 0 }).join(",") + "\n";
    (0..rows).map(row).collect()
}

/// What a command that succeeds says on standard error.
fn notes(desk: &Desk, line: &str) -> String {
    let output = desk.run(line);
    let notes = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.success(), "{notes}");
    notes
}

#[test]
fn finds_the_bars_at_any_scale() {
    for (ink, precision) in [(255.0, "f32"), (1e-60, "f64")] {
        let desk = Desk::with(&[("bars.csv", &bars(2000, ink))]);
        let json =
            desk.json("parts bars.csv --units 24 -o model --basis basis.csv --plot parts.svg");
        assert_eq!((&json["used_units"], &json["precision"]), (&12.into(), &precision.into()));
        assert!(json["rms_error"].as_f64().unwrap().powi(2) < 0.02 * ink * ink, "{json}");

        let basis = Reader::new().read(desk.path("basis.csv")).unwrap();
        assert_eq!((basis.nrows(), basis.column_names().unwrap()[35].as_str()), (24, "p35"));
        let basis = basis.to_matrix();
        let pixels = |unit: &serde_json::Value| {
            let part = basis.row(unit.as_u64().unwrap() as usize);
            part.iter().positions(|&weight| weight > part.max() / 2.0).collect_vec()
        };
        let bar = |bar| (0..36).filter(|p| p / 6 == bar || 6 + p % 6 == bar).collect_vec();
        let found = json["used"].as_array().unwrap().iter().map(pixels).sorted().collect_vec();
        assert_eq!(found, (0..12).map(bar).sorted().collect_vec());
        assert!(desk.read("parts.svg").contains("<image"));
    }
}

#[test]
fn models_are_reproducible_and_go_on_learning() {
    let desk = Desk::with(&[("bars.csv", &bars(300, 1.0))]);
    let before = desk.json("parts bars.csv --units 12 --epochs 1 -o a");
    desk.text("parts bars.csv --units 12 --epochs 1 -o b --threads 1");
    let bytes = |name| fs::read(desk.0.path().join(name)).unwrap();
    assert!(bytes("a") == bytes("b"));
    let after = desk.json("parts bars.csv --resume a --epochs 100 -o c");
    assert!(after["rounds"] == 100 && after["converged"].is_boolean(), "{after}");
    assert!(after["rms_error"].as_f64() < before["rms_error"].as_f64(), "{before} {after}");
    desk.assert_fails("parts bars.csv --model a --units 5 -o c", 1, "has 12 units");
    desk.assert_fails("parts bars.csv --resume a -o a", 1, "overwrite the input");
}

#[test]
fn a_long_pipe_gives_what_its_file_does() {
    let desk = Desk::with(&[("bars.csv", &bars(50_000, 1.0))]);
    desk.text("parts bars.csv --units 4 --epochs 1 -o a --codes a.csv");
    let mut child = Command::new(env!("CARGO_BIN_EXE_latentia"));
    child.args("parts - --units 4 --epochs 1 -o b --codes b.csv".split(' ')).current_dir(&desk.0);
    let output =
        child.stdin(Stdio::from(fs::File::open(desk.path("bars.csv")).unwrap())).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr).matches("as the header").count(), 1);
    assert!(desk.read("a.csv") == desk.read("b.csv"));
    assert!(desk.read("b.csv").lines().last().unwrap().starts_with("image 49999,"));
}

#[test]
fn late_rows_are_judged_like_early_ones() {
    let ending = |value: &str| bars(50_000, 1.0) + "last,0," + value + &",0".repeat(34);
    let desk = Desk::with(&[("negative.csv", &ending("-1")), ("huge.csv", &ending("1e50"))]);
    let place = "line 50002 (row 50000), column 2 (\"p1\"): the value is negative";
    desk.assert_fails("parts negative.csv --units 2 --epochs 1 -o model", 1, place);
    assert!(!desk.path("model").exists());
    assert_eq!(desk.json("parts huge.csv --units 2 --epochs 1 -o model")["precision"], "f64");
}

#[test]
fn other_tables_are_drawn_with_their_names() {
    let desk = Desk::with(&[("t.csv", "tea,milk,<jam>\n2,1,0\n4,2,0\n0,0,3\n2,1,1\n")]);
    desk.text("parts t.csv --units 2 -o model --plot parts.svg");
    assert!(desk.read("parts.svg").contains("&lt;jam&gt;"));
    desk.assert_fails("parts t.csv --units 2 -o model --plot p.svg --image 2x2", 1, "3 columns");
    desk.assert_fails("parts t.csv --units 0 -o model", 2, "at least 1");
}

#[test]
fn two_spellings_of_one_output_are_refused() {
    let desk = Desk::with(&[("t.csv", "1,2\n3,0\n"), ("old.csv", "kept")]);
    fs::create_dir(desk.path("sub")).unwrap();
    let refuse = |outputs: &str| {
        desk.assert_fails(&format!("parts t.csv --units 2 {outputs}"), 1, "two outputs");
    };
    refuse("-o ./z.npy --basis z.npy");
    refuse("-o m --codes sub/../old.csv --basis old.csv");
    refuse("-o z.svg --plot ./z.svg");
    refuse("-o m --codes - --basis -");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../z.npy", desk.path("sub/link.npy")).unwrap();
        refuse("-o z.npy --basis sub/link.npy");
    }
    assert_eq!(desk.read("old.csv"), "kept");
    desk.text("parts t.csv --units 2 -o sub/z.npy --basis z.npy");
}

#[test]
fn the_share_explained_is_that_of_the_mean_square() {
    let desk = Desk::with(&[("t.csv", &spikes(60, 3, 3, 6)), ("zero.csv", "0,0\n0,0\n")]);
    let json = desk.json("parts t.csv --units 1 -o model");
    let explained = json["explained"].as_f64().unwrap();
    assert!(
        (explained - (1.0 - json["rms_error"].as_f64().unwrap().powi(2) / 12.0)).abs() < 1e-9,
        "{json}"
    );
    let text = desk.text("parts t.csv --units 1 -o model");
    assert!(text.contains(&format!("{:.1}% explained", 100.0 * explained)), "{text}");
    assert!(desk.json("parts zero.csv --units 1 -o model")["explained"].is_null());
}

#[test]
fn notes_name_the_setting_that_holds_a_fit_back() {
    let desk = Desk::with(&[("ones.csv", &bars(500, 1.0)), ("bytes.csv", &bars(500, 255.0))]);
    let notes = |flags: &str| notes(&desk, &format!("parts {flags} -o model"));
    let scale = "reach 255.0; divide them by that, or use the default rule, lateral";
    assert!(notes("bytes.csv --units 4 --epochs 1 --rule published").contains(scale));
    assert!(!notes("ones.csv --units 4 --epochs 1 --rule published").contains("default rule"));
    assert!(notes("bytes.csv --units 4").contains("more --units"));
    let ample = notes("bytes.csv --units 24");
    assert!(!ample.contains("more --units") && !ample.contains("default rule"), "{ample}");
}

#[test]
fn resuming_makes_one_pass_and_tells_what_it_forgot() {
    let (all, half) = (spikes(600, 6, 6, 1), spikes(30_000, 6, 3, 1));
    let desk = Desk::with(&[("all.csv", &all), ("half.csv", &half)]);
    desk.text("parts all.csv --units 12 -o a");
    let json = desk.json("parts all.csv --resume a -o b");
    assert!(json["rounds"] == 1 && json["converged"].is_null(), "{json}");
    assert!(!desk.text("parts all.csv --resume a -o b").contains("converged"));
    let same = notes(&desk, "parts all.csv --resume a -o b");
    assert!(!same.contains("retired") && !same.contains("converged"), "{same}");
    let forgetful = notes(&desk, "parts half.csv --resume a -o b");
    assert!(forgetful.contains("retired 3 of the 6 used units"), "{forgetful}");
}

#[test]
fn a_heatmap_has_a_row_for_each_used_unit() {
    let desk = Desk::with(&[("t.csv", &spikes(300, 30, 3, 1))]);
    let shapes = |units: usize| {
        let json = desk.json(&format!("parts t.csv --units {units} -o model --plot p.svg"));
        assert_eq!(json["used_units"], 3);
        desk.read("p.svg").matches("<rect").count()
    };
    assert!(shapes(8) > 90 && shapes(8) == shapes(20));
}
