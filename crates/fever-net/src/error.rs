/// Why a dictionary, a network or a simulation cannot be made.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    #[error(
        "the dictionary is not redundant enough: the other neurons' features cannot rebuild those of {}",
        list(neurons)
    )]
    NotRedundant { neurons: Vec<usize> },
    #[error(
        "the dictionary is not redundant enough for Dale's law: no positive mix of the other \
         neurons' features rebuilds those of {}",
        list(neurons)
    )]
    NotPositivelyRedundant { neurons: Vec<usize> },
    #[error(
        "the features are too nearly dependent for the weights of {} to be found",
        list(neurons)
    )]
    Degenerate { neurons: Vec<usize> },
    #[error("no inhibition that keeps the stimulus was found to make the network stable")]
    NoInhibition,
    #[error("the stimulus lies outside the span of the features")]
    OutsideSpan,
    #[error("the activity grew without bound by time {time:.3}: the network is unstable")]
    Diverged { time: f64 },
}

fn list(neurons: &[usize]) -> String {
    let first = neurons.iter().take(20).map(usize::to_string).collect::<Vec<_>>().join(", ");
    match neurons.len() {
        1 => format!("neuron {first}"),
        ..=20 => format!("neurons {first}"),
        count => format!("neurons {first} and {} more", count - 20),
    }
}
