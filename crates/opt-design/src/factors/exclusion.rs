//! Combinations of settings that must not be run.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::Factor;
use crate::Error;

/// Each sign and the orders that satisfy it. Longer signs come before their beginnings.
const SIGNS: [(&str, &[Ordering]); 7] = [
    ("<=", &[Less, Equal]),
    (">=", &[Greater, Equal]),
    ("!=", &[Less, Greater]),
    ("==", &[Equal]),
    ("<", &[Less]),
    (">", &[Greater]),
    ("=", &[Equal]),
];

/// Conditions that may not all hold.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Exclusion(pub(super) Vec<Condition>);

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Condition {
    pub(super) factor: usize,
    orders: &'static [Ordering],
    value: f64,
}

impl Exclusion {
    pub(super) fn parse(text: &str, factors: &[Factor]) -> Result<Self, Error> {
        let conditions = text.split(',').map(|part| Condition::parse(part.trim(), factors));
        conditions.collect::<Result<_, _>>().map(Self)
    }

    pub(super) fn forbids(&self, point: &[f64]) -> bool {
        self.0.iter().all(|Condition { factor, orders, value }| {
            point[*factor].partial_cmp(value).is_some_and(|order| orders.contains(&order))
        })
    }
}

impl Condition {
    fn parse(text: &str, factors: &[Factor]) -> Result<Self, Error> {
        // Names may hold signs themselves, so the name is matched first.
        let split = |(index, factor): (usize, &Factor)| {
            let rest = text.strip_prefix(factor.name.as_str())?.trim_start();
            let &(sign, orders) = SIGNS.iter().find(|(sign, _)| rest.starts_with(sign))?;
            Some((index, sign, orders, rest[sign.len()..].trim()))
        };
        let (index, sign, orders, value) =
            factors.iter().enumerate().find_map(split).ok_or_else(|| {
                Error::syntax(text, "expected a factor's name, one of = != < <= > >=, and a value")
            })?;
        let factor = &factors[index];
        let is_order = sign.starts_with(['<', '>']);
        let is_level = |value: &f64| factor.settings.is_empty() || factor.settings.contains(value);
        let setting = match factor.labels() {
            Some(_) if is_order => return Err(factor.fault("is categorical, so it has no order")),
            Some(labels) => {
                labels.iter().position(|label| label == value).map(|level| level as f64)
            }
            None => value
                .parse()
                .ok()
                .filter(|value: &f64| value.is_finite() && (is_order || is_level(value))),
        };
        let value = setting.ok_or_else(|| factor.fault(format!("has no level {value:?}")))?;
        Ok(Self { factor: index, orders, value })
    }
}
