//! From a pooled code back to codes, for the layers whose inputs are no symbols.

use super::{BLOCK, Pooler, Weights, dense, one_row};
use crate::math::row;
use crate::{CODE_ON, Code, Error};

impl Pooler {
    /// The block that `code` stands for: the ten strongest bits in each of its places.
    ///
    /// # Errors
    /// If the published rule has diverged.
    pub fn rebuild(&self, code: &Code) -> Result<[Code; BLOCK], Error> {
        let strongest =
            |block: &[f32]| std::array::from_fn(|slot| Code::top(row(block, slot), CODE_ON));
        Ok(match &self.0 {
            Weights::ThroughCode(pooler) => strongest(&pooler.rebuild(code)),
            Weights::Published(pooler) => {
                strongest(pooler.decode(one_row(&dense(&[*code])))?.as_slice())
            }
        })
    }
}
