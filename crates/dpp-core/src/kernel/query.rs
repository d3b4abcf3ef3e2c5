use linalg_core::checks::{check_length, check_setting, check_values};
use linalg_core::{Real, View, parallel, simd};

use crate::Error;

/// How to score rows by their likeness to a query. Higher is always more alike.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum QueryMeasure {
    /// The cosine, which is zero for a row of zeros.
    Cosine,
    /// The inner product.
    Dot,
    /// Minus the Euclidean distance.
    Distance,
}

impl QueryMeasure {
    /// Scores each row against `query`, for [`Select::scores`](crate::Select::scores).
    ///
    /// # Errors
    /// If the query has another length than the rows, a value is not finite, or the query is zero
    /// and so has no direction to compare.
    pub fn scores<'a, T: Real>(
        self,
        rows: impl Into<View<'a, T>>,
        query: &[f64],
    ) -> Result<Vec<f64>, Error> {
        let rows = rows.into();
        check_length("values in the query", query.len(), rows.ncols())?;
        check_values("query value", query, "finite", f64::is_finite)?;
        let query_length = length(query);
        let has_direction = query_length > 0.0 || self == Self::Distance;
        check_setting("query's length", query_length, "positive", has_direction)?;
        let direction: Vec<f64> = query.iter().map(|value| value / query_length).collect();

        let mut scores = vec![0.0; rows.nrows()];
        parallel::for_each_chunk(
            &mut scores,
            1024,
            4 * rows.nrows() * rows.ncols(),
            |first, scores| {
                let mut row = vec![0.0; query.len()];
                for (offset, score) in scores.iter_mut().enumerate() {
                    rows.copy_row(first + offset, &mut row);
                    *score = match self {
                        Self::Cosine => {
                            simd::dot(&row, &direction) / length(&row).max(f64::from_bits(1))
                        }
                        Self::Dot => simd::dot(&row, query),
                        Self::Distance => {
                            simd::add_scaled(&mut row, -1.0, query);
                            -length(&row)
                        }
                    };
                }
            },
        );
        if let Err(overflow) = check_values("score", &scores, "finite", f64::is_finite) {
            rows.largest_magnitude()?;
            return Err(overflow.into());
        }
        Ok(scores)
    }
}

fn length(vector: &[f64]) -> f64 {
    match simd::dot(vector, vector) {
        square @ 1e-280..1e280 => square.sqrt(),
        _ => vector.iter().fold(0.0, |length, value| value.hypot(length)),
    }
}
