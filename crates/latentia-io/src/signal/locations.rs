//! Where electrodes sit on the scalp.

use std::path::Path;

use crate::error::{Error, ErrorKind, Result};
use crate::{source, text};

/// The rows of the 10-10 system, from front to back.
const ROWS: [&[&str]; 9] =
    [&["fp"], &["af"], &["f"], &["fc", "ft"], &["c", "t"], &["cp", "tp"], &["p"], &["po"], &["o"]];
/// Older names, and the ears and mastoids.
const ALIASES: [(&str, &str); 8] = [
    ("t3", "t7"),
    ("t4", "t8"),
    ("t5", "p7"),
    ("t6", "p8"),
    ("a1", "t9"),
    ("a2", "t10"),
    ("m1", "tp9"),
    ("m2", "tp10"),
];

/// The places of named electrodes on a head seen from above: x to the right, y to the nose, and
/// the circle through Fpz, T7 and Oz at radius 1. The default knows only the standard names.
#[derive(Debug, Clone, Default)]
pub struct Locations(Vec<(String, (f64, f64))>);

impl Locations {
    /// Reads EEGLAB's `.locs`: for each channel a line of number, angle, radius and name.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or a line is not of that form.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let parse = |bytes: source::Bytes| Self::parse(&text::decode(&bytes).0);
        source::load(path).and_then(parse).map_err(|kind| kind.at(path))
    }

    fn parse(text: &str) -> Result<Self> {
        let lines = text.split_terminator(['\n', '\r']).map(str::trim);
        let lines = lines.filter(|line| !line.is_empty() && !line.starts_with(['#', '%']));
        let electrodes = lines.map(|line| {
            electrode(line).ok_or_else(|| {
                let what = format!("the location {:?}", String::from_iter(line.chars().take(60)));
                ErrorKind::unsupported(what, "give a number, an angle, a radius and a name")
            })
        });
        let electrodes = electrodes.collect::<Result<Vec<_>>>()?;
        if electrodes.is_empty() { Err(ErrorKind::NoRows) } else { Ok(Self(electrodes)) }
    }

    /// The file's names, in its order.
    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|(name, _)| name.clone()).collect()
    }

    /// The place that the file gives this name, or else roughly that of the 10-20 or 10-10 system.
    /// `EEG Fp1-REF` is Fp1.
    pub fn find(&self, name: &str) -> Option<(f64, f64)> {
        let name = bare(name);
        let listed = self.0.iter().find(|(other, _)| bare(other) == name);
        listed.map(|&(_, place)| place).or_else(|| standard(&name))
    }
}

fn electrode(line: &str) -> Option<(String, (f64, f64))> {
    let cells: Vec<_> = line.split_whitespace().collect();
    let number = |at: usize| cells.get(at)?.parse().ok().filter(|value: &f64| value.is_finite());
    let (angle, radius) = (number(1)?.to_radians(), 2.0 * number(2)?);
    // Names are padded with dots.
    let name = cells[3..].join(" ").trim_end_matches('.').to_owned();
    (!name.is_empty()).then(|| (name, (radius * angle.sin(), radius * angle.cos())))
}

/// A name without its case, its padding, the signal's type or a common reference.
fn bare(name: &str) -> String {
    let name = name.trim().trim_end_matches('.').to_lowercase();
    let name = name.strip_prefix("eeg ").unwrap_or(&name);
    let references = ["ref", "le", "avg", "a1", "a2", "m1", "m2"];
    let referenced = name.split_once('-').filter(|(_, reference)| references.contains(reference));
    referenced.map_or(name, |(site, _)| site).to_owned()
}

/// Each row runs from the midline to the outer circle, with odd numbers on the left.
fn standard(name: &str) -> Option<(f64, f64)> {
    let name = ALIASES.iter().find(|alias| alias.0 == name).map_or(name, |alias| alias.1);
    let (letters, site) = name.split_at(name.find(|c: char| c == 'z' || c.is_ascii_digit())?);
    let row = ROWS.iter().position(|names| names.contains(&letters))?;
    let middle = 1.0 - row as f64 / 4.0;
    if site == "z" {
        return Some((0.0, middle));
    }
    let number = site.parse::<u8>().ok().filter(|number| (1..=10).contains(number))?;
    let out = if matches!(letters, "fp" | "o") { 1.0 } else { f64::from(number.div_ceil(2)) / 4.0 };
    let side = if number % 2 == 1 { -1.0 } else { 1.0 };
    let (across, along) = (18.0 * (row + 1) as f64).to_radians().sin_cos();
    Some((side * out * across, middle + out * (along - middle)))
}
