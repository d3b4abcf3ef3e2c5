//! Matching a header's cells to the columns under it.

use itertools::Itertools;

use super::profile::{Kind, Profile};
use super::record::Record;
use super::scanner::Delimiter;

/// A name for each column, or `None` if `header` cannot be matched to the columns of `rows`.
pub(super) fn names(
    header: &Record<'_>,
    rows: &[&Record<'_>],
    profile: &Profile,
    delimiter: Delimiter,
) -> Option<Vec<String>> {
    let width = profile.width();
    let mut names = header.fields.iter().map(|field| field.to_label()).collect_vec();
    if delimiter == Delimiter::Spaces && names.len() > width {
        // Names with spaces in them are told apart by wider gaps.
        let pieces = header.line.split('\t').flat_map(|piece| piece.split("  "));
        names = pieces.map(str::trim).filter(|name| !name.is_empty()).map(str::to_owned).collect();
        if names.len() > width {
            return None;
        }
    }
    // R and printed data frames give the column of row names no cell in the header.
    if names.len() + 1 == width
        && profile.kinds[width - 1] != Kind::Empty
        && starts_with_row_names(header, rows, profile, delimiter)
    {
        names.insert(0, String::new());
    }
    if profile.columns(Kind::Numeric).next_back().is_some_and(|last| last >= names.len()) {
        return None;
    }
    let named = names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1);
    names.resize(width.max(named), String::new());
    Some(names)
}

/// Bare integers need more of a sign than words do, since the "header" may be a short title.
fn starts_with_row_names(
    header: &Record<'_>,
    rows: &[&Record<'_>],
    profile: &Profile,
    delimiter: Delimiter,
) -> bool {
    let firsts = || rows.iter().map(|row| row.fields[0]);
    let are_keys = firsts().all(|field| field.text.parse::<u64>().is_ok())
        && firsts().map(|field| field.text).all_unique();
    let starts_low = firsts().next().is_some_and(|field| matches!(field.text, "0" | "1"));
    let is_indented = header.line.starts_with(' ');
    let is_no_title =
        is_indented || profile.width() > 2 && (starts_low || delimiter != Delimiter::Spaces);
    profile.kinds[0] == Kind::Text
        || are_keys && (is_no_title || firsts().all(|field| field.quoted))
}
