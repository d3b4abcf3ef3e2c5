use infomax::iva::{Complex, Iva, Spectrogram};
use rand::rngs::ChaCha8Rng;
use rand::{RngExt, SeedableRng};

pub(crate) fn noise(random: &mut ChaCha8Rng) -> Complex {
    let size = (-random.random_range(1e-9..1.0f32).ln()).sqrt();
    Complex::from_polar(size, random.random_range(0.0..std::f32::consts::TAU))
}

/// Sources whose bins share a loudness, mixed at random in each bin, over faint noise.
pub(crate) struct Mixture {
    pub(crate) heard: Spectrogram,
    /// Each source at channel 0.
    images: Spectrogram,
}

impl Mixture {
    pub(crate) fn new(frames: usize, bins: usize, channels: usize, sources: usize) -> Self {
        let random = &mut ChaCha8Rng::seed_from_u64(1);
        let loudness: Vec<f32> =
            (0..frames * sources).map(|_| noise(random).norm_sqr() + 0.02).collect();
        let source = |t, _, k| noise(random) * loudness[t * sources + k];
        let dry = Spectrogram::from_fn(frames, bins, sources, source).unwrap();
        let path = |_, _, _| Complex::from_polar(1.0, noise(random).arg());
        let paths = Spectrogram::from_fn(channels, bins, sources, path).unwrap();
        let image = |t, f, m, k| paths.get(m, f, k) * dry.get(t, f, k);
        let sum = |t, f, m| {
            (0..sources).map(|k| image(t, f, m, k)).sum::<Complex>() + noise(random) * 1e-3
        };
        Self {
            heard: Spectrogram::from_fn(frames, bins, channels, sum).unwrap(),
            images: Spectrogram::from_fn(frames, bins, sources, |t, f, k| image(t, f, 0, k))
                .unwrap(),
        }
    }

    /// The signal-to-error ratio in dB of the worst source, over the `bins` and the last frames.
    pub(crate) fn quality(
        &self,
        found: &Spectrogram,
        bins: impl Iterator<Item = usize> + Clone,
    ) -> f32 {
        let delay = found.frames() - self.images.frames();
        let ratio = |source, output| {
            let (mut signal, mut error) = (0.0, 0.0);
            for (t, f) in (0..self.images.frames()).flat_map(|t| bins.clone().map(move |f| (t, f)))
            {
                let image = self.images.get(t, f, source);
                signal += image.norm_sqr();
                error += (image - found.get(t + delay, f, output)).norm_sqr();
            }
            10.0 * f32::log10(signal / error)
        };
        let best =
            |source| (0..found.channels()).map(|k| ratio(source, k)).fold(f32::MIN, f32::max);
        (0..self.images.channels()).map(best).fold(f32::MAX, f32::min)
    }
}

pub(crate) fn separate(iva: Iva, heard: &Spectrogram) -> Spectrogram {
    iva.fit(heard).unwrap().model.apply(heard).unwrap()
}
