/// Why a design, a sampler or an ellipsoid cannot be made. Rows and columns are counted from 0.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    /// The projection sampler could not be set up.
    #[error(transparent)]
    Dpp(dpp_core::Error),
    #[error("column {column} has a range of {range:e}, too extreme to square: rescale it")]
    ColumnRange { column: usize, range: f64 },
    #[error("an ellipsoid's shape must be positive definite")]
    Unbounded,
    /// No choice of runs can tell some terms apart. A bare matrix has no `names` for them.
    #[error("the model cannot be estimated from these candidates: {}", describe(aliases, names))]
    Aliased { aliases: Vec<Alias>, names: Vec<String> },
    #[error(
        "{runs} runs cannot estimate a model of {terms} terms: it needs at least {needed} new runs"
    )]
    TooFewRuns { runs: usize, needed: usize, terms: usize },
    #[error("{runs} runs need repeats, as only {available} candidates are available")]
    TooFewCandidates { runs: usize, available: usize },
    #[error(
        "the design is singular to rounding: rescale the columns, add runs or strengthen the prior"
    )]
    IllConditioned,
    #[error("the factor {name:?} {problem}")]
    Factor { name: String, problem: String },
    #[error("cannot read {text:?}: {expected}")]
    Syntax { text: String, expected: &'static str },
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
