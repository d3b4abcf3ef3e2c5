//! Saving and loading.
//!
//! The weights take over ten megabytes however little they have learned. So a young stack is saved
//! as its settings and its stream, and loading it learns the stream again.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Stack, State};
use crate::hierarchy::Trail;
use crate::{Error, Hpm, Pooling};

/// The longest stream that is saved in place of the weights.
const OPENING: u64 = 1 << 16;

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    settings: Hpm,
    opening: Cow<'a, [u16]>,
    state: Option<Cow<'a, State>>,
}

impl Stack {
    /// Keeps `symbol`, just learned, if the stream is still quick to learn again.
    pub(super) fn note(&mut self, symbol: usize) {
        if self.seen() <= OPENING && self.settings.pooling == Pooling::ThroughCode {
            self.opening.push(symbol as u16);
        } else {
            self.opening = Vec::new();
        }
    }

    fn load(saved: Saved<'_>) -> Result<Self, Error> {
        // Measuring recall changes no weight, and would only slow the loading.
        let mut stack = saved.settings.recall(false).start()?;
        match saved.state {
            Some(state) => {
                stack.check_state(&state)?;
                stack.state = state.into_owned();
            }
            None if saved.opening.len() as u64 <= OPENING => _ = stack.learn(&saved.opening)?,
            None => return Err(Error::Corrupt { part: "stream" }),
        }
        Ok(Self { settings: saved.settings, ..stack })
    }

    /// Checks `state` against the shapes of this new stack.
    fn check_state(&self, state: &State) -> Result<(), Error> {
        let (settings, trails) = (&self.settings, &state.cursor.trails);
        let has_memory = state.memory.as_ref().map(|memory| memory.is_valid(settings));
        let has_counts = state.visits.len() == self.state.visits.len()
            && state.visits.iter().all(|&visits| visits < 1 << 60)
            && state.separator < settings.alphabet;
        let parts = [
            ("layers", state.hierarchy.is_valid(settings)),
            ("network", state.network.is_like(&self.state.network)),
            ("memory", has_memory == settings.memory.then_some(true)),
            ("counts", has_counts),
            ("position", trails.len() == settings.layers && trails.iter().all(Trail::is_valid)),
        ];
        match parts.into_iter().find(|&(_, is_valid)| !is_valid) {
            Some((part, _)) => Err(Error::Corrupt { part }),
            None => Ok(()),
        }
    }
}

impl Serialize for Stack {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let is_young = self.opening.len() as u64 == self.seen();
        let state = (!is_young).then_some(Cow::Borrowed(&self.state));
        Saved { settings: self.settings, opening: Cow::Borrowed(&self.opening), state }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Stack {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::load(Saved::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
