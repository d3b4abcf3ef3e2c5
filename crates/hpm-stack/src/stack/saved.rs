//! Saving, and the checks on loading.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::{Stack, State};
use crate::hierarchy::Trail;
use crate::{Error, Hpm};

#[derive(Serialize, Deserialize)]
struct Saved<'a> {
    settings: Hpm,
    state: Cow<'a, State>,
}

impl Stack {
    fn load(saved: Saved<'_>) -> Result<Self, Error> {
        let stack = saved.settings.start()?;
        stack.check_state(&saved.state)?;
        Ok(Self { state: saved.state.into_owned(), ..stack })
    }

    /// Checks `state` against the shapes of this new stack.
    fn check_state(&self, state: &State) -> Result<(), Error> {
        let (settings, trails) = (&self.settings, &state.trails);
        let parts = [
            ("layers", state.hierarchy.is_valid(settings)),
            ("position", trails.len() == settings.layers && trails.iter().all(Trail::is_valid)),
        ];
        let lowest = state.predictor.soundness(settings, &self.state.predictor);
        match parts.into_iter().chain(lowest).find(|&(_, is_valid)| !is_valid) {
            Some((part, _)) => Err(Error::Corrupt { part }),
            None => Ok(()),
        }
    }
}

impl Serialize for Stack {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Saved { settings: self.settings, state: Cow::Borrowed(&self.state) }.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Stack {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::load(Saved::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
