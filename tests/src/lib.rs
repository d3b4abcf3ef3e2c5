//! Holds no code: the tests that span the workspace are in `tests/`, and the experiments'
//! snapshots in `snapshots/`.
