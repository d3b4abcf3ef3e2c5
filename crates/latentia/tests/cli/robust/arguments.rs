//! Seeded mutations of the flags that we parse ourselves. `LATENTIA_FUZZ_ROUNDS` asks for more.

use std::panic::{AssertUnwindSafe, catch_unwind};

use itertools::Itertools;
use latentia_io::Reader;
use opt_design::{Criterion, Factor, Model, Terms};
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::Value;

use crate::Desk;

#[rustfmt::skip]
const PIECES: [&str; 28] = [
    ",", ":", "=", "-", "..", ".", "<", ">", "!=", ">=", " ", "\"", "'", "\n", "\u{1b}", "é", "İ", "👩‍🎨",
    "0", "1", "9", "e", "1e308", "-1e308", "1e-320", "nan", "inf", "18446744073709551615",
];

/// Calls `accepts` on mutants of `seeds`. It must not panic, and must both accept and refuse some.
fn mutate(seeds: &[&str], rounds: usize, accepts: impl Fn(&str) -> bool) {
    let times = std::env::var("LATENTIA_FUZZ_ROUNDS").map_or(1, |times| times.parse().unwrap());
    let (rng, mut accepted) = (&mut ChaCha8Rng::seed_from_u64(0), 0);
    for _ in 0..rounds * times {
        let mut letters = seeds.choose(rng).unwrap().chars().collect_vec();
        for _ in 0..rng.random_range(1..4) {
            let start = rng.random_range(0..=letters.len());
            let end = letters.len().min(start + rng.random_range(0..3));
            let piece =
                *[&PIECES[..], &PIECES, seeds, &[""]].choose(rng).unwrap().choose(rng).unwrap();
            letters.splice(start..end, piece.chars());
        }
        let text = String::from_iter(letters);
        let outcome = catch_unwind(AssertUnwindSafe(|| accepts(&text)));
        accepted += usize::from(outcome.unwrap_or_else(|_| panic!("on {text:?}")));
    }
    assert!(0 < accepted && accepted < rounds * times, "{accepted} were accepted");
}

#[test]
fn factors() {
    let seeds = ["temp=150:200", "temp=-1.5:2e3:5", "dose=1,2,5", "catalyst=A,B"];
    mutate(&seeds, 3000, |text| {
        let Ok(factor) = Factor::parse(text, 3) else { return false };
        let Ok(model) = Model::new(vec![factor], Terms::Linear) else { return false };
        let grid = model.grid().unwrap();
        assert!(grid.nrows() >= 2 && grid.as_slice().iter().all(|level| level.is_finite()));
        true
    });
}

#[test]
fn exclusions() {
    let factors = ["temp=150:200", "catalyst=A,B"].map(|text| Factor::parse(text, 3).unwrap());
    let model = Model::new(factors.to_vec(), Terms::Linear).unwrap();
    let seeds = ["temp>180,catalyst=B", "temp<=150", "catalyst!=A"];
    mutate(&seeds, 3000, |text| model.clone().exclude(text).is_ok());
}

#[test]
fn criteria() {
    mutate(&["d", "A", "i", "e", "esp:2"], 3000, |text| {
        let Ok(criterion) = text.parse::<Criterion>() else { return false };
        assert_eq!(criterion.to_string().parse::<Criterion>().unwrap(), criterion);
        true
    });
}

#[test]
fn column_lists() {
    let desk = Desk::with(&[("t.csv", "age,\"a,b\",x-y,é,İ\n0,1,2,3,4\n0,1,2,3,4\n")]);
    mutate(&["age,3-4", "a,b,x-y", "age:é", "-1", "1..", "İ,-2"], 3000, |text| {
        let Ok(table) = Reader::new().columns(text).read(desk.path("t.csv")) else { return false };
        // Each cell holds its column's position.
        let positions = (0..table.ncols()).map(|j| table.column(j).position as f64).collect_vec();
        assert!(table.to_matrix().row(0).iter().eq(&positions));
        assert!(positions.iter().map(|&position| position as usize).all_unique());
        true
    });
}

#[test]
fn baskets() {
    let desk = Desk::with(&[("t.txt", "whole milk;tea\ntea;salt, fine\nİ;tea\n")]);
    desk.text("learn t.txt --delimiter ; --no-header --max-iterations 3 -o model");
    mutate(&["whole milk,tea", "salt, fine,TEA", "\"İ\""], 60, |text| {
        let mut command = desk.command("recommend model --json");
        let output = command.arg(format!("--basket={text}")).output().unwrap();
        assert!(output.status.success() && !output.stderr.contains(&0x1b));
        let found: Value = serde_json::from_slice(&output.stdout).unwrap();
        let [basket, items, unknown] =
            ["basket", "items", "unknown"].map(|key| found[key].as_array().unwrap());
        assert!(basket.len() + items.len() == 4 && !items.iter().any(|item| basket.contains(item)));
        unknown.is_empty()
    });
}
