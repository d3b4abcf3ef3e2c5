//! Exact designs and covering ellipsoids.

mod ellipsoid;
mod exact;
mod problems;

use crate::bench::Job;

pub(super) const JOBS: &[Job] = &[
    exact::FORTY,
    exact::VARIED,
    exact::SATURATED,
    ellipsoid::CONVEX_5,
    ellipsoid::CONVEX_20,
    ellipsoid::GAUSSIAN,
    ellipsoid::UNIFORM,
    ellipsoid::HEAVY,
    ellipsoid::SPHERE,
    ellipsoid::SHELL,
];
