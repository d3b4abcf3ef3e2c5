//! Annealed importance sampling in the power.

use dpp_core::Dpp;
use linalg_core::checks::check_memory;
use linalg_core::{Progress, parallel};
use rand::SeedableRng;
use rand::rngs::ChaCha8Rng;
use rand::seq::IndexedRandom;

use super::{Estimate, log_count, open_groups};
use crate::sample::moments;
use crate::state::{Level, Span, State};
use crate::{Error, PowerDpp};

/// The standard deviation that one stage adds to the log weights.
const SPREAD: f64 = 0.06;
/// Uniform draws that may be spent on each particle.
const TRIES: usize = 1000;

/// Exact draws at one power, and what is known of ln Z there.
struct Origin {
    power: f64,
    sets: Vec<Vec<usize>>,
    log_partition: f64,
    variance: f64,
}

struct Particle {
    set: Vec<usize>,
    log_det: f64,
    log_weight: f64,
    rng: ChaCha8Rng,
    outcome: Result<(), Error>,
}

pub(super) fn estimate(
    dpp: &PowerDpp<'_>,
    count: usize,
    seed: u64,
    progress: Progress<'_>,
) -> Result<Estimate, Error> {
    check_memory(count, dpp.size().unwrap_or(0) + 64, "use fewer particles")?;
    let origin = if dpp.quotas.is_some() {
        uniform(dpp, count, seed, progress)?
    } else {
        let (ordinary, log_partition) = ordinary(dpp, progress)?;
        let sets = dpp_core::Sampling::new().draws(count).seed(seed).run(&ordinary)?;
        Origin { power: 1.0, sets, log_partition, variance: 0.0 }
    };
    if origin.sets.iter().any(|set| set.len() > PowerDpp::MAX_MEMBERS) {
        return Err(Error::SetTooLarge);
    }
    let particle = |(index, set): (usize, Vec<usize>)| {
        let rng = parallel::stream(!seed, index as u64);
        let log_det = State::holding(dpp, &set).log_det();
        Particle { set, log_det, log_weight: 0.0, rng, outcome: Ok(()) }
    };
    let mut particles: Vec<Particle> = origin.sets.into_iter().enumerate().map(particle).collect();

    let mut power = origin.power;
    while power != dpp.power {
        let done = 100.0 * (power - origin.power) / (dpp.power - origin.power);
        progress.report("annealing", done as usize, 100)?;
        let logs: Vec<f64> = particles.iter().map(|particle| particle.log_det).collect();
        // The particles cannot foresee sets that none of them holds, hence the upper limit.
        let most = (0.1 * power).max(1e-3);
        let stride = (SPREAD / moments(&logs).1.sqrt()).min(most).max(most / 100.0);
        let next = dpp.power.clamp(power - stride, power + stride);
        advance(dpp, &mut particles, next - power, &Level::new(dpp, next))?;
        power = next;
    }

    let top = particles.iter().map(|particle| particle.log_weight).fold(f64::MIN, f64::max);
    let weights: Vec<f64> =
        particles.iter().map(|particle| (particle.log_weight - top).exp()).collect();
    let (mean, variance) = moments(&weights);
    let relative = variance / (mean * mean);
    Ok(Estimate {
        log_value: origin.log_partition + top + mean.ln(),
        standard_error: (origin.variance + relative / (count - 1) as f64).sqrt(),
        effective_samples: count as f64 / (1.0 + relative),
    })
}

/// Reweighs the particles for a change of power, and moves them at the new one. Only their sets
/// are kept in between, so that memory does not grow with their number.
fn advance(
    dpp: &PowerDpp<'_>,
    particles: &mut [Particle],
    change: f64,
    level: &Level,
) -> Result<(), Error> {
    let size = particles.iter().map(|particle| particle.set.len()).sum::<usize>() / particles.len();
    let steps = if dpp.size().is_some() { 2 * size } else { 4 * size + 4 };
    let work = particles.len() * steps * (size * size + 2048);
    parallel::for_each_chunk(particles, 4, work, |_, particles| {
        for particle in particles {
            particle.log_weight += change * particle.log_det;
            let mut state = State::holding(dpp, &particle.set);
            state.walk(level, steps, &mut particle.rng);
            (particle.set, particle.log_det) = (state.members().to_vec(), state.log_det());
            particle.outcome = state.check();
        }
    });
    particles.iter().try_for_each(|particle| particle.outcome.clone())
}

/// The process at p = 1 without its quotas, and its ln Z.
pub(super) fn ordinary<'a>(
    dpp: &PowerDpp<'a>,
    progress: Progress<'a>,
) -> Result<(Dpp<'a>, f64), Error> {
    let mut ordinary =
        Dpp::with_progress(dpp.kernel.clone(), progress)?.given(&dpp.included, &[])?;
    if let Some(size) = dpp.size() {
        ordinary = ordinary.with_size(size)?;
    }
    let log_partition = ordinary.log_partition()? + State::holding(dpp, &[]).log_det();
    Ok((ordinary, log_partition))
}

/// Uniform sets within the quotas. The share that is not singular gives ln Z at p = 0.
fn uniform(
    dpp: &PowerDpp<'_>,
    count: usize,
    seed: u64,
    progress: Progress<'_>,
) -> Result<Origin, Error> {
    // It names the fault if no set meets the quotas.
    State::greedy(dpp, false)?;
    let (groups, vacancies) = (open_groups(dpp), dpp.vacancies(&dpp.included));
    let (mut sets, mut tries, mut rng) = (Vec::new(), 0, ChaCha8Rng::seed_from_u64(seed));
    while sets.len() < count {
        progress.report("drawing", sets.len(), count)?;
        tries += 1;
        if tries > TRIES * (sets.len() + 8) {
            return Err(Error::Intractable(
                "nearly every set within the quotas is singular, so bound it",
            ));
        }
        let mut set = dpp.included.clone();
        for (group, &left) in groups.iter().zip(&vacancies) {
            set.extend(group.sample(&mut rng, left));
        }
        if Span::of(&dpp.kernel, &set).is_ok() {
            sets.push(set);
        }
    }
    // Unbiased when drawing stops at a set number of successes.
    let share = (count - 1) as f64 / (tries - 1) as f64;
    Ok(Origin {
        power: 0.0,
        sets,
        log_partition: log_count(dpp) + share.ln(),
        variance: (1.0 - share) / count as f64,
    })
}
