use fearless_simd::SimdFloatElement;

/// `f32` or `f64`.
pub trait Real: SimdFloatElement + bytemuck::Pod + Into<f64> + Send + Sync {
    /// The gap between 1 and the next number of this type.
    const EPSILON: f64;

    /// The nearest number of this type.
    fn nearest(value: f64) -> Self;
}

impl Real for f32 {
    const EPSILON: f64 = f32::EPSILON as f64;

    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    const EPSILON: f64 = f64::EPSILON;

    #[inline(always)]
    fn nearest(value: f64) -> Self {
        value
    }
}

/// A power of two that brings `magnitude` near 1, so that scaling by it rounds nothing.
pub(crate) fn unit_scale(magnitude: f64) -> f64 {
    if magnitude == 0.0 {
        return 1.0;
    }
    2f64.powi(-magnitude.log2().round().clamp(-1022.0, 1022.0) as i32)
}
