use std::collections::HashSet;
use std::str::FromStr;

use crate::Error;

const MAX_LEVELS: usize = 10_000;

/// Something that the experimenter sets.
///
/// A numeric factor enters the model coded from -1 to 1. A categorical one enters as a 0/1 column
/// for each level but the first, and its setting is the number of its level, from 0.
#[derive(Debug, Clone, PartialEq)]
pub struct Factor {
    pub(super) name: String,
    /// The settings that a run can have. A measured factor has none.
    pub(super) settings: Vec<f64>,
    pub(super) labels: Option<Vec<String>>,
    /// The settings that are coded as -1 and 1.
    ends: (f64, f64),
}

impl Factor {
    /// A number at `levels` evenly spaced settings from `low` to `high`.
    pub fn range(name: impl Into<String>, low: f64, high: f64, levels: usize) -> Self {
        let levels = levels.min(MAX_LEVELS + 1);
        // Rounding at the scale of the range gives a run sheet 0.3, not 0.30000000000000004.
        let decimals = 14.0 - low.abs().max(high.abs()).log10().ceil();
        let setting = |level: usize| {
            let share = level as f64 / (levels - 1).max(1) as f64;
            let value = low * (1.0 - share) + high * share;
            if level == 0 || level == levels - 1 || !(0.0..300.0).contains(&decimals) {
                return value;
            }
            format!("{value:.*}", decimals as usize).parse().unwrap_or(value) + 0.0
        };
        Self::numeric(name, (0..levels).map(setting).collect())
    }

    /// A number at the given settings.
    pub fn numeric(name: impl Into<String>, mut settings: Vec<f64>) -> Self {
        settings.sort_by(f64::total_cmp);
        let end = |setting: Option<&f64>| setting.copied().unwrap_or(f64::NAN);
        let ends = (end(settings.first()), end(settings.last()));
        Self { name: name.into(), settings, labels: None, ends }
    }

    /// A choice among named levels.
    pub fn categorical(
        name: impl Into<String>,
        levels: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        let labels: Vec<String> = levels.into_iter().map(Into::into).collect();
        let settings = (0..labels.len()).map(|level| level as f64).collect();
        Self { labels: Some(labels), ..Self::numeric(name, settings) }
    }

    /// A column of a table of candidates, which enters the model as it is and has no grid.
    pub fn measured(name: impl Into<String>) -> Self {
        Self { name: name.into(), settings: Vec::new(), labels: None, ends: (-1.0, 1.0) }
    }

    /// Reads `temp=150:200`, a range at `levels` settings; `temp=150:200:5`, one at five;
    /// `dose=1,2,5`, a list of numbers; or `catalyst=A,B`, a list of categories.
    ///
    /// # Errors
    /// [`Error::Syntax`].
    pub fn parse(text: &str, levels: usize) -> Result<Self, Error> {
        let fault =
            || Error::syntax(text, "expected NAME=LOW:HIGH, NAME=LOW:HIGH:LEVELS or NAME=A,B");
        let (name, rest) = text.split_once('=').ok_or_else(fault)?;
        let name = name.trim();
        if rest.contains(',') {
            let items = || rest.split(',').map(str::trim);
            return Ok(match items().map(f64::from_str).collect() {
                Ok(settings) => Self::numeric(name, settings),
                Err(_) if items().any(|item| item.parse::<f64>().is_ok()) && rest.contains(':') => {
                    return Err(Error::syntax(
                        text,
                        "expected a range or a list, not both; decimals take a point",
                    ));
                }
                Err(_) => Self::categorical(name, items()),
            });
        }
        let (low, high, levels) = match rest.split(':').map(str::trim).collect::<Vec<_>>()[..] {
            [low, high] => (low, high, levels),
            [low, high, levels] => (low, high, levels.parse().map_err(|_| fault())?),
            _ => return Err(fault()),
        };
        let number = |text: &str| text.parse().map_err(|_| fault());
        Ok(Self::range(name, number(low)?, number(high)?, levels))
    }

    /// The name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The settings that a run can have, in ascending order. A measured factor has none.
    pub fn settings(&self) -> &[f64] {
        &self.settings
    }

    /// The names of the levels, if the factor is categorical.
    pub fn labels(&self) -> Option<&[String]> {
        self.labels.as_deref()
    }

    pub(super) fn fault(&self, problem: impl Into<String>) -> Error {
        Error::Factor { name: self.name.clone(), problem: problem.into() }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let labels = self.labels().unwrap_or_default();
        let problem = if self.name.is_empty() {
            "needs a name"
        } else if self.settings.iter().any(|setting| !setting.is_finite()) {
            "has a setting that is not finite"
        } else if self.settings.len() > MAX_LEVELS {
            "has more than 10000 levels"
        } else if self.ends.0.partial_cmp(&self.ends.1).is_none_or(|order| order.is_ge()) {
            "needs at least two different levels"
        } else if labels.iter().any(String::is_empty) {
            "has a level with no name"
        } else if !self.settings.is_sorted_by(|a, b| a < b)
            || labels.iter().collect::<HashSet<_>>().len() < labels.len()
        {
            "has the same level twice"
        } else {
            return Ok(());
        };
        Err(self.fault(problem))
    }

    pub(super) fn code(&self, setting: f64) -> f64 {
        if self.labels.is_some() {
            return setting;
        }
        let (low, high) = (self.ends.0 / 2.0, self.ends.1 / 2.0);
        (setting - (low + high)) / (high - low)
    }
}
