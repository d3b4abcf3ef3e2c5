//! What a fit has to say: its report and its notes.

use linalg_core::{Convergence, Real, Stop, View, simd};
use nnsae::Autoencoder;
use serde_json::json;

use crate::console::Report;

/// The rows that a fit saw.
#[derive(Default)]
pub(super) struct Seen {
    pub(super) rows: usize,
    squares: f64,
}

impl Seen {
    pub(super) fn add<T: Real>(&mut self, values: View<'_, T>) {
        let mut row = vec![0.0_f64; values.ncols()];
        for index in 0..values.nrows() {
            values.copy_row(index, &mut row);
            self.squares += simd::dot(&row, &row);
        }
        self.rows += values.nrows();
    }

    /// The share of their mean square that is not error, unless it is zero or out of range.
    fn explained(&self, error: f64, columns: usize) -> Option<f64> {
        let mean_square = self.squares / (self.rows as f64 * columns as f64);
        (mean_square.is_normal() && error.is_finite()).then(|| 1.0 - error / mean_square)
    }
}

/// There is no `convergence` for a single pass, which does not seek it.
pub(super) fn report<T: Real>(
    model: &Autoencoder<T>,
    seen: &Seen,
    error: Option<f64>,
    convergence: Option<Convergence>,
) -> Report {
    let (rows, columns, units) = (seen.rows, model.inputs(), model.units());
    let used = model.used_units();
    let explained = error.and_then(|error| seen.explained(error, columns));
    let share = explained.map(|share| format!(", {:.1}% explained", 100.0 * share));
    let (rounds, converged) = convergence
        .map_or((1, None), |ending| (ending.iterations, Some(ending.stop == Stop::Converged)));
    let ending = match converged {
        Some(true) => "converged",
        Some(false) => "not converged",
        None => "a single pass over the new rows",
    };
    let lines = [
        format!("rows        {rows}, of {columns} columns\n"),
        format!("used units  {} of {units}\n", used.len()),
        format!(
            "error       {:.3e} (mean squared){}\n",
            error.unwrap_or(f64::NAN),
            share.unwrap_or_default()
        ),
        format!("rounds      {rounds}, {ending}\n"),
    ];
    let json = json!({
        "used_units": used.len(),
        "used": used,
        "units": units,
        "rows": rows,
        "columns": columns,
        "error": error,
        "explained": explained,
        "converged": converged,
        "rounds": rounds,
        "precision": std::any::type_name::<T>(),
    });
    Report { text: lines.concat(), json }
}

/// Notes on parts that may be missing. Both lists of units are in increasing order.
pub(super) fn notes(
    used_before: &[usize],
    used: &[usize],
    units: usize,
) -> impl Iterator<Item = String> {
    let retired = used_before.iter().filter(|unit| used.binary_search(unit).is_err()).count();
    let forgotten = (retired > 0).then(|| {
        format!(
            "resuming retired {retired} of the {} used units, since it follows the latest rows; \
             to keep their parts, fit old and new rows together",
            used_before.len()
        )
    });
    let full = (used.len() == units)
        .then(|| "every unit is used, so a fit with more --units may find more parts".to_owned());
    forgotten.into_iter().chain(full)
}
