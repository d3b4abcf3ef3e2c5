use hpm_stack::{Hpm, Stack};
use serde_json::json;

use crate::{Outcome, designs, prose};

fn assert_resumes(settings: Hpm, len: usize) -> Outcome {
    let mut stack = settings.start()?;
    stack.learn(&prose(len, 0))?;
    let file = serde_json::to_vec(&stack)?;
    let mut loaded: Stack = serde_json::from_slice(&file)?;
    assert_eq!((loaded.settings(), loaded.seen()), (settings, len as u64));
    assert_eq!(loaded.learn(&prose(200, 1))?, stack.learn(&prose(200, 1))?);
    Ok(())
}

#[test]
fn every_design_resumes_exactly() -> Outcome {
    designs().into_iter().try_for_each(|settings| assert_resumes(settings, 1001))?;
    assert_resumes(Hpm::source(27).layers(2), 101)
}

#[test]
fn damage_is_refused() -> Outcome {
    // Without a pooler this stack is small.
    let mut stack = Hpm::source(27).layers(1).memory(true).start()?;
    stack.learn(&prose(100, 0))?;
    let saved = serde_json::to_value(&stack)?;
    serde_json::from_value::<Stack>(saved.clone())?;
    for (place, value) in [
        ("/settings/alphabet", json!(5)),
        ("/settings/layers", json!(2)),
        ("/state/predictor/separator", json!(27)),
        ("/state/predictor/network/outputs/energies/0", json!(-1.0)),
        ("/state/predictor/memory/table/lines", json!([0])),
        ("/state/predictor/memory/episodes/head", json!(1_000_000)),
        ("/state/predictor/memory/mixer/own/values/4", json!(2.0)),
        ("/state/trails/0/ring/0", json!([512])),
    ] {
        let mut damaged = saved.clone();
        *damaged.pointer_mut(place).ok_or(place)? = value;
        assert!(serde_json::from_value::<Stack>(damaged).is_err(), "{place}");
    }
    Ok(())
}
