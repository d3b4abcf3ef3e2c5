use hpm_stack::Hpm;

use crate::{Outcome, prose, uniform};

const NO_PROMPT: &[u8] = &[];

#[test]
fn draws_follow_the_tempered_distribution() -> Outcome {
    let mut stack = Hpm::new(3).layers(1).start()?;
    stack.learn(&uniform(2000, 6, 0).iter().map(|&s| s.min(3).div_ceil(2)).collect::<Vec<_>>())?;
    let misfit = |counts: &[f64; 3], temperature: f64| -> f64 {
        let weights: Vec<_> =
            stack.probabilities().iter().map(|p| p.powf(1.0 / temperature)).collect();
        let expected = weights.iter().map(|w| 5000.0 * w / weights.iter().sum::<f64>());
        expected.zip(counts).map(|(mean, count)| (count - mean).powi(2) / mean).sum()
    };
    for temperature in [0.5, 1.0, 2.0] {
        let mut counts = [0.0; 3];
        for seed in 0..5000 {
            counts[stack.generate(NO_PROMPT, 1, temperature, seed)?[0] as usize] += 1.0;
        }
        // Chi-squared with two degrees of freedom passes 13.8 once in a thousand.
        assert!(misfit(&counts, temperature) < 13.8);
        assert!(misfit(&counts, 2.0 * temperature) > 13.8);
    }
    Ok(())
}

#[test]
fn a_seed_repeats_and_only_known_symbols_come() -> Outcome {
    let mut stack = Hpm::new(256).start()?;
    assert_eq!(stack.generate(NO_PROMPT, 5, 1.0, 0)?.len(), 5);
    stack.learn(&prose(2000, 1))?;
    let drawn = stack.generate(b"unknown", 300, f64::MAX, 1)?;
    assert!(drawn.iter().all(|&symbol| symbol < 27));
    assert_eq!(drawn, stack.generate(b"unknown", 300, f64::MAX, 1)?);
    assert_ne!(drawn, stack.generate(b"unknown", 300, f64::MAX, 2)?);
    for temperature in [-1.0, f64::NAN, f64::INFINITY] {
        assert!(stack.generate(NO_PROMPT, 1, temperature, 0).is_err());
    }
    assert!(stack.generate(b"a", usize::MAX, 1.0, 0).is_err());
    assert!(stack.generate(&[256_u16], 1, 1.0, 0).is_err());
    Ok(())
}

#[test]
fn greedy_generation_recites_a_loop_from_a_prompt() -> Outcome {
    let text = prose(500, 2);
    let mut stack = Hpm::new(27).start()?;
    stack.learn(&text.repeat(6))?;
    assert_eq!(stack.generate(&text[100..140], 200, 0.0, 0)?, text[140..340]);
    Ok(())
}
