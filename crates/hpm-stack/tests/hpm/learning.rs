use std::ops::ControlFlow;

use hpm_stack::{CoreError, Error, Hpm, Report, Score, Step, Wiring};

use crate::{Outcome, designs, prose, uniform};

fn scores(settings: Hpm, symbols: &[u32]) -> Result<Vec<Score>, Error> {
    let mut stack = settings.start()?;
    symbols.iter().map(|&symbol| stack.step(symbol)).collect()
}

#[test]
fn changing_the_future_changes_no_earlier_prediction() -> Outcome {
    let text = prose(400, 0);
    for settings in designs() {
        let original = scores(settings, &text)?;
        for cut in [301, 302, 303, 304] {
            let changed = scores(settings, &[&text[..cut], &uniform(50, 27, 1)].concat())?;
            assert_eq!(changed[..cut], original[..cut]);
            assert_ne!(changed[cut..], original[cut..cut + 50]);
        }
    }
    Ok(())
}

/// A score that matches the distribution given out beforehand cannot have seen its own symbol.
#[test]
fn scores_are_those_of_the_distribution_given_beforehand() -> Outcome {
    let others = [Hpm::new(300), Hpm::new(33), Hpm::new(4097), Hpm::source(27).layers(2)];
    for settings in designs().into_iter().chain(others) {
        let mut stack = settings.start()?;
        for symbol in prose(400, 2) {
            let all = stack.probabilities();
            let (score, own) = (stack.step(symbol)?, all[symbol as usize]);
            assert!((all.iter().sum::<f64>() - 1.0).abs() < 1e-12 && all.iter().all(|&p| p > 0.0));
            assert!((score.bits + own.log2()).abs() < 1e-12);
            assert_eq!(score.is_right, all.iter().filter(|&&p| p >= own).count() == 1);
        }
    }
    Ok(())
}

#[test]
fn noise_costs_its_entropy() -> Outcome {
    for alphabet in [1, 2, 5, 256, 65_536] {
        let symbols = uniform(10_000, alphabet, 3);
        let bits = Hpm::new(alphabet as usize).start()?.learn(&symbols)?.total().bits_per_symbol();
        let entropy = f64::from(alphabet).log2();
        assert!((0.999 * entropy..=1.03 * entropy).contains(&bits), "{alphabet}: {bits}");
    }
    Ok(())
}

#[test]
fn words_cost_nearly_their_entropy_even_in_the_smallest_memory() -> Outcome {
    for limit in [1 << 16, 1 << 26] {
        let mut stack = Hpm::new(27).memory_limit(limit).start()?;
        stack.learn(&prose(24_000, 4))?;
        let bits = stack.learn(&prose(6000, 5))?.total().bits_per_symbol();
        assert!((0.82..0.9).contains(&bits), "{limit}: {bits}");
    }
    Ok(())
}

#[test]
fn a_constant_stream_is_nearly_free_and_a_change_is_learned() -> Outcome {
    let mut stack = Hpm::new(256).start()?;
    assert!(stack.learn(&[0_u8; 30_000])?.total().bits_per_symbol() < 0.01);
    assert!(stack.learn(&prose(12_000, 0))?.total().bits_per_symbol() < 1.2);
    Ok(())
}

#[test]
fn a_distant_passage_is_recalled_after_one_reading() -> Outcome {
    let passage = uniform(2000, 4, 6);
    let mut stack = Hpm::new(4).start()?;
    stack.learn(&[passage.clone(), uniform(10_000, 4, 7)].concat())?;
    assert!(stack.learn(&passage)?.total().accuracy() > 0.9);
    Ok(())
}

#[test]
fn the_hierarchy_learns_a_loop_that_the_window_cannot() -> Outcome {
    for period in [400, 403] {
        let text = uniform(period, 4, 8);
        let accuracy = |layers| -> Result<f64, Error> {
            let mut stack = Hpm::new(4).layers(layers).memory(false).start()?;
            stack.learn(&text.repeat(40))?;
            Ok(stack.learn(&text)?.total().accuracy())
        };
        let (window, stack) = (accuracy(1)?, accuracy(3)?);
        assert!(window < 0.75 && stack > 0.97, "{period}: {window} {stack}");
    }
    Ok(())
}

#[test]
fn context_reaches_the_lowest_layer_in_the_source_wirings() -> Outcome {
    let text = uniform(48, 4, 9).repeat(300);
    for wiring in [Wiring::Source, Wiring::TopDown] {
        let bits = |layers| -> Result<f64, Error> {
            let mut stack = Hpm::new(4).wiring(wiring).layers(layers).memory(false).start()?;
            Ok(stack.learn(&text)?.total().bits_per_symbol())
        };
        assert!(bits(3)? < 0.5 * bits(1)?, "{wiring:?}");
    }
    Ok(())
}

#[test]
fn a_perfect_predictor_reaches_the_ceiling_of_recall() -> Outcome {
    // With j bits kept and one added, j + 1 guesses among the ten score j / 10; but 10 / 11 at j = 10.
    let ceiling = 0.9 - 0.9_f64.powi(10) / 11.0;
    for (noise, expected) in [(false, 1.0), (true, ceiling)] {
        let mut stack = Hpm::new(3).noise(noise).recall(true).start()?;
        stack.learn(&[0_u8, 1, 2].repeat(100))?;
        let recall = stack.learn(&[0_u8, 1, 2].repeat(500))?.total().recall();
        assert!(recall.is_some_and(|recall| (recall - expected).abs() < 0.01), "{recall:?}");
    }
    Ok(())
}

#[test]
fn a_cancelled_stack_goes_on_as_if_never_stopped() -> Outcome {
    let text = prose(3000, 10);
    let (mut whole, mut stopped) = (Hpm::new(27).start()?, Hpm::new(27).start()?);
    whole.learn(&text)?;
    let stop =
        |step: Step| if step.done > 0 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
    assert_eq!(stopped.learn_with_progress(&text, &stop), Err(CoreError::Cancelled.into()));
    assert!((1..3000).contains(&stopped.seen()));
    stopped.learn(&text[stopped.seen() as usize..])?;
    assert_eq!(stopped.probabilities(), whole.probabilities());
    Ok(())
}

#[test]
fn neither_batches_nor_threads_change_a_score() -> Outcome {
    let text = prose(5000, 11);
    let mut expected = Report::default();
    scores(Hpm::new(300).noise(true), &text)?.into_iter().for_each(|score| expected.push(score));
    for threads in [1, 3] {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build()?;
        assert_eq!(pool.install(|| Hpm::new(300).noise(true).start()?.learn(&text))?, expected);
    }
    Ok(())
}

#[test]
fn bad_input_is_refused_before_anything_is_learned() -> Outcome {
    let good = Hpm::new(3);
    let sizes = [Hpm::new(0), Hpm::new(usize::MAX), good.memory_limit(100)];
    for bad in sizes.into_iter().chain([good.layers(0), good.layers(17)]) {
        assert!(matches!(bad.start(), Err(Error::Core(CoreError::Setting { .. }))), "{bad:?}");
    }
    let mut stack = good.start()?;
    let refusal = Error::Symbol { symbol: 3, position: 2, alphabet: 3 };
    assert_eq!(stack.learn(&[0_u8, 1, 3]), Err(refusal));
    assert_eq!(stack.learn::<u8>(&[])?.total().bits_per_symbol(), 0.0);
    assert_eq!(stack.seen(), 0);
    Ok(())
}
