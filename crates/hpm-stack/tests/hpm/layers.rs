//! What the layers show of themselves, on streams whose future is certain.

use hpm_stack::{Code, Codebook, Hpm, Pooler, Pooling, Wiring};

use crate::{Outcome, uniform};

#[test]
fn the_second_layer_ticks_every_four_symbols_and_foresees_a_loop() -> Outcome {
    let text = uniform(32, 27, 1);
    let mut stack = Hpm::new(27).wiring(Wiring::TopDown).memory(false).start()?;
    stack.learn(&text.repeat(500))?;
    for (at, &symbol) in (1..).zip(&text) {
        let before = stack.layers()[1];
        stack.step(symbol)?;
        let layers = stack.layers();
        assert_eq!((layers.len(), layers[0].forecast), (3, Code::default()));
        assert_eq!(layers[1].input == before.input, at % 4 != 0);
        assert!(at % 4 != 0 || before.forecast.overlap(&layers[1].input) >= 9);
    }
    Ok(())
}

#[test]
fn a_block_is_rebuilt_once_it_is_learned() -> Outcome {
    let codebook = Codebook::new(4, 0)?;
    let block = [0, 1, 2, 3].map(|symbol| codebook.code(symbol).unwrap());
    let mut pooler = Pooler::new(Pooling::default(), 0)?;
    assert_ne!(pooler.rebuild(&pooler.encode(&block)?)?, block);
    for _ in 0..200 {
        pooler.learn(&block)?;
    }
    assert_eq!(pooler.rebuild(&pooler.encode(&block)?)?, block);
    Ok(())
}
