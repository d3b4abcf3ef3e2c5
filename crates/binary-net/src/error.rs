/// Why a network cannot be built, run or measured.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Error {
    /// A matrix, setting or size is at fault, or the call was cancelled.
    #[error(transparent)]
    Core(#[from] linalg_core::Error),
    #[error("synapse {synapse} joins unit {unit}, but there are only {units} units")]
    NoSuchUnit { synapse: usize, unit: usize, units: usize },
    #[error("there are two synapses from unit {from} to unit {to}")]
    RepeatedSynapse { from: usize, to: usize },
    #[error("unit {unit} is {value} in trial {trial}, but a state must be 1 or -1")]
    NotSign { trial: usize, unit: usize, value: f64 },
}
