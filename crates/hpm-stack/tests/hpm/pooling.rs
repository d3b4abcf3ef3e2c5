use hpm_stack::{CODE_ON, Codebook, Error, Pooler, Pooling};

use crate::{Outcome, uniform};

#[test]
fn training_through_the_code_keeps_unseen_blocks() -> Outcome {
    let codebook = Codebook::new(20, 0)?;
    let codes = |block: &[u32; 4]| block.map(|symbol| codebook.code(symbol).unwrap_or_default());
    let kept = |pooler: &Pooler| -> Result<usize, Error> {
        let mut kept = 0;
        for block in uniform(2000, 20, 1).as_chunks().0 {
            let code = pooler.encode(&codes(block))?;
            assert_eq!(code.bits().len(), CODE_ON);
            kept += usize::from(pooler.decode(&code, &codebook)? == *block);
        }
        Ok(kept)
    };
    let mut pooler = Pooler::new(Pooling::ThroughCode, 0)?;
    let before = kept(&pooler)?;
    for block in uniform(80_000, 20, 2).as_chunks().0 {
        pooler.learn(&codes(block))?;
    }
    let after = kept(&pooler)?;
    assert!(after >= 475 && after > before, "{before} {after}");
    Ok(())
}
