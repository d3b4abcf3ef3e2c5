//! Learn non-negative parts from a stream, and encode in one pass: the non-negative sparse autoencoder.
