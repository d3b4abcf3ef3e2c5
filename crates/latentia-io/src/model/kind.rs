//! The kinds of model that the command line and the Python package share.

/// An [`ItemModel`](crate::ItemModel) of `dpp_learn::Model`.
pub const BASKETS: &str = "baskets";
/// A [`TableModel`](crate::TableModel) of `infomax::Unmixing`.
pub const ICA: &str = "ica";
/// A [`TableModel`](crate::TableModel) of `dpp_apps::NystromModel`.
pub const NYSTROM: &str = "nystrom";
/// A [`TableModel`](crate::TableModel) of `nnsae::Autoencoder`.
pub const PARTS: &str = "parts";
/// An `hpm_stack::Stack`.
pub const PREDICT: &str = "predict";
