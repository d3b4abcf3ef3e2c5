//! What a fit has to say: its report and its notes.

use linalg_core::{Convergence, Real, Stop, View, simd};
use nnsae::Autoencoder;
use serde_json::json;

use crate::console::Report;

/// The size of values that come in blocks. No square is formed, since it could leave `f64`.
#[derive(Default)]
pub(super) struct RootMeanSquare {
    pub(super) rows: usize,
    pub(super) value: f64,
}

impl RootMeanSquare {
    /// Takes in more `rows`, whose own root mean square is `value`.
    pub(super) fn add(&mut self, value: f64, rows: usize) {
        self.rows += rows;
        let share = rows as f64 / self.rows.max(1) as f64;
        self.value = (self.value * (1.0 - share).sqrt()).hypot(value * share.sqrt());
    }

    /// Takes in `values`, none of which is above `largest`.
    pub(super) fn add_values<T: Real>(&mut self, values: View<'_, T>, largest: f64) {
        let (unit, mut row) = (largest.max(f64::MIN_POSITIVE), vec![0.0_f64; values.ncols()]);
        let squares = (0..values.nrows()).map(|index| {
            values.copy_row(index, &mut row);
            simd::scale(&mut row, unit.recip());
            simd::dot(&row, &row)
        });
        let mean = squares.sum::<f64>() / (values.nrows() * values.ncols()).max(1) as f64;
        self.add(unit * mean.sqrt(), values.nrows());
    }
}

/// There is no `convergence` for a single pass, which does not seek it.
pub(super) fn report<T: Real>(
    model: &Autoencoder<T>,
    seen: &RootMeanSquare,
    error: Option<f64>,
    convergence: Option<Convergence>,
) -> Report {
    let (rows, columns, units) = (seen.rows, model.inputs(), model.units());
    let used = model.used_units();
    let explained = error
        .filter(|_| seen.value > 0.0)
        .map(|error| (1.0 - (error / seen.value).powi(2)).max(0.0));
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
            "error       {:.3e} (root mean square){}\n",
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
        "rms_error": error,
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
