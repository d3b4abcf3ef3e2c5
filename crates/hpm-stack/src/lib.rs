//! Predict a stream of symbols online, with a stack of sparse predictors and poolers.
