//! The generic work, compiled here for both precisions and not again in every program that uses it.

use std::any::Any;

use linalg_core::{Progress, Real, RowMatrix, View};

use crate::model::Network;
use crate::{Autoencoder, Error, Fit, Nnsae, Stream, training};

type Outcome<T> = Result<T, Error>;

/// What the public functions call, by the names of its implementations.
pub(crate) struct Compiled<T: Real> {
    pub(crate) build: fn(&Nnsae<'_>, usize) -> Outcome<Autoencoder<T>>,
    pub(crate) adopt_basis: fn(View<'_, T>) -> Outcome<Autoencoder<T>>,
    pub(crate) restore: fn(Network<T>) -> Outcome<Autoencoder<T>>,
    pub(crate) check: fn(&Autoencoder<T>, View<'_, T>, usize) -> Outcome<()>,
    pub(crate) follow: fn(&mut Autoencoder<T>, View<'_, T>, Progress<'_>) -> Outcome<()>,
    pub(crate) train: Train<T>,
    pub(crate) take: fn(&mut Stream<'_, T>, View<'_, T>) -> Outcome<()>,
    pub(crate) conclude: fn(Stream<'_, T>) -> Outcome<Fit<T>>,
    pub(crate) codes: Map<T>,
    pub(crate) rebuild: Map<T>,
    pub(crate) root_mean_error: fn(&Autoencoder<T>, View<'_, T>) -> f64,
}

type Train<T> = fn(&Nnsae<'_>, Autoencoder<T>, View<'_, T>) -> Outcome<Fit<T>>;
type Map<T> = fn(&Autoencoder<T>, View<'_, T>) -> Outcome<RowMatrix<T>>;

impl<T: Real> Compiled<T> {
    const ALL: Self = Self {
        build: |settings, inputs| settings.build(inputs),
        adopt_basis: Autoencoder::adopt_basis,
        restore: Autoencoder::restore,
        check: Autoencoder::check,
        follow: Autoencoder::follow,
        train: training::train,
        take: |stream, block| stream.take(block),
        conclude: |stream| stream.conclude(),
        codes: Autoencoder::codes,
        rebuild: Autoencoder::rebuild,
        root_mean_error: Autoencoder::root_mean_error,
    };
}

static SINGLE: Compiled<f32> = Compiled::ALL;
static DOUBLE: Compiled<f64> = Compiled::ALL;

pub(crate) fn compiled<T: Real>() -> &'static Compiled<T> {
    let tables: [&'static dyn Any; 2] = [&SINGLE, &DOUBLE];
    tables.into_iter().find_map(<dyn Any>::downcast_ref).expect("a real is `f32` or `f64`")
}
