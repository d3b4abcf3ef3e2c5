/// What can go wrong. Rows and columns are counted from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    /// The projection sampler could not be set up.
    #[error(transparent)]
    Dpp(dpp_core::Error),
    /// An ellipsoid's shape matrix would overflow or underflow.
    #[error("column {column} has a range of {range:e}, too extreme to square: rescale it")]
    ColumnRange {
        /// The column.
        column: usize,
        /// Its largest value less its smallest.
        range: f64,
    },
    /// No choice of runs can tell some terms apart.
    #[error("the model cannot be estimated from these candidates: {}", describe(aliases, names))]
    Aliased {
        /// Each term that earlier ones determine.
        aliases: Vec<Alias>,
        /// The names of all terms, or none if the model was a bare matrix.
        names: Vec<String>,
    },
    /// The design has fewer runs than there are unknowns.
    #[error(
        "{runs} runs cannot estimate a model of {terms} terms: it needs at least {needed} new runs"
    )]
    TooFewRuns {
        /// The new runs asked for.
        runs: usize,
        /// The fewest that would do, given the fixed runs and the prior.
        needed: usize,
        /// The model's terms.
        terms: usize,
    },
    /// The design has more runs than there are candidates, and may not repeat any.
    #[error("{runs} runs need repeats, as only {available} candidates are available")]
    TooFewCandidates {
        /// The new runs asked for.
        runs: usize,
        /// The candidates that no fixed run has used.
        available: usize,
    },
    /// The information matrix is singular to double precision.
    #[error(
        "the design is singular to rounding: rescale the columns, add runs or strengthen the prior"
    )]
    IllConditioned,
    /// A factor is malformed, or misused.
    #[error("the factor {name:?} {problem}")]
    Factor {
        /// Its name.
        name: String,
        /// What is wrong.
        problem: String,
    },
    /// Text is not a criterion, factor or condition.
    #[error("cannot read {text:?}: {expected}")]
    Syntax {
        /// The text.
        text: String,
        /// What would be understood.
        expected: &'static str,
    },
}

impl From<dpp_core::Error> for Error {
    fn from(error: dpp_core::Error) -> Self {
        match error {
            dpp_core::Error::Core(error) => Self::Core(error),
            other => Self::Dpp(other),
        }
    }
}

/// A column of the model matrix that is a linear combination of earlier ones.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Alias {
    /// The column.
    pub term: usize,
    /// The columns in the combination: none if it is always zero.
    pub with: Vec<usize>,
}

impl Error {
    pub(crate) fn syntax(text: &str, expected: &'static str) -> Self {
        Self::Syntax { text: text.to_owned(), expected }
    }
}

fn describe(aliases: &[Alias], names: &[String]) -> String {
    let name = |&term: &usize| names.get(term).cloned().unwrap_or_else(|| format!("column {term}"));
    let one = |Alias { term, with }: &Alias| match &with[..] {
        [] => format!("{} is always zero", name(term)),
        _ => format!("{} is aliased with {}", name(term), list(with.iter().map(name), ", ")),
    };
    list(aliases.iter().map(one), "; ")
}

fn list(items: impl ExactSizeIterator<Item = String>, separator: &str) -> String {
    const SHOWN: usize = 10;
    let more = (items.len() > SHOWN).then(|| format!("and {} more", items.len() - SHOWN));
    items.take(SHOWN).chain(more).collect::<Vec<_>>().join(separator)
}
