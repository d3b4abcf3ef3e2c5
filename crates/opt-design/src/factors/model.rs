use std::collections::HashSet;

use linalg_core::checks::{check_memory, check_some};
use linalg_core::{RowMatrix, View};

use super::Factor;
use super::exclusion::Exclusion;
use crate::Error;
use crate::problem::{MAX_TERMS, check_terms, check_width};

/// Which terms a model has, besides its intercept.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum Terms {
    /// Each factor's main effect.
    #[default]
    Linear,
    /// Also the product of each two factors.
    Interactions,
    /// Also the square of each numeric factor.
    Quadratic,
}

impl Terms {
    /// The fewest levels of a numeric factor at which these terms can be estimated.
    pub fn levels(self) -> usize {
        if self == Self::Quadratic { 3 } else { 2 }
    }
}

/// A numeric factor's coded value, or the indicator of one level of a categorical factor.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Part {
    pub(super) factor: usize,
    pub(super) level: Option<usize>,
}

/// The calls that made a model from its factors, which is how it is saved.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Recipe {
    pub(crate) terms: Terms,
    pub(crate) main_effect_only: Vec<String>,
    pub(crate) exclude: Vec<String>,
}

/// A regression model in named factors, and the combinations of them that can be run.
#[derive(Debug, Clone, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(
    feature = "serde",
    serde(try_from = "crate::saved::ModelParts", into = "crate::saved::ModelParts")
)]
pub struct Model {
    pub(crate) recipe: Recipe,
    pub(super) factors: Vec<Factor>,
    /// Each term is a product of up to two parts.
    pub(super) terms: Vec<Vec<Part>>,
    pub(super) exclusions: Vec<Exclusion>,
}

impl Model {
    /// The model with an intercept and these terms.
    ///
    /// # Errors
    /// [`Error::Factor`] for a factor that cannot vary or shares its name, or if there are no
    /// factors or too many terms.
    pub fn new(factors: Vec<Factor>, terms: Terms) -> Result<Self, Error> {
        check_some("factors", factors.len())?;
        let (mut names, mut parts) = (HashSet::new(), Vec::new());
        for (index, factor) in factors.iter().enumerate() {
            factor.check()?;
            if !names.insert(factor.name()) {
                return Err(factor.fault("is named twice"));
            }
            let part = |level| Part { factor: index, level };
            match factor.labels() {
                Some(labels) => parts.extend((1..labels.len()).map(Some).map(part)),
                None => parts.push(part(None)),
            }
        }
        let mut all = vec![Vec::new()];
        all.extend(parts.iter().map(|&part| vec![part]));
        if terms != Terms::Linear && parts.len() < MAX_TERMS {
            for (index, &first) in parts.iter().enumerate() {
                let later = parts[index..].iter().filter(|second| second.factor != first.factor);
                all.extend(later.map(|&second| vec![first, second]));
            }
        }
        if terms == Terms::Quadratic {
            all.extend(parts.iter().filter(|part| part.level.is_none()).map(|&part| vec![part; 2]));
        }
        check_terms(all.len())?;
        let recipe = Recipe { terms, main_effect_only: Vec::new(), exclude: Vec::new() };
        Ok(Self { recipe, factors, terms: all, exclusions: Vec::new() })
    }

    /// Drops the interactions and the square of one factor, as for a block.
    ///
    /// # Errors
    /// [`Error::Factor`] if there is no such factor.
    pub fn main_effect_only(mut self, name: &str) -> Result<Self, Error> {
        let index = self.factors.iter().position(|factor| factor.name == name);
        let index = index.ok_or_else(|| Factor::measured(name).fault("is not in the model"))?;
        self.terms.retain(|term| term.len() < 2 || term.iter().all(|part| part.factor != index));
        self.recipe.main_effect_only.push(name.to_owned());
        Ok(self)
    }

    /// Forbids the runs that meet every condition of `rule`, such as `temp>180,catalyst=B`.
    /// The signs are `=`, `!=`, `<`, `<=`, `>` and `>=`.
    ///
    /// # Errors
    /// If the rule names no factor or level of the model.
    pub fn exclude(mut self, rule: &str) -> Result<Self, Error> {
        self.exclusions.push(Exclusion::parse(rule, &self.factors)?);
        self.recipe.exclude.push(rule.to_owned());
        Ok(self)
    }

    /// The factors.
    pub fn factors(&self) -> &[Factor] {
        &self.factors
    }

    /// The name of each column of the model matrix, such as `temp*catalyst[B]` or `temp^2`.
    pub fn term_names(&self) -> Vec<String> {
        let name = |part: &Part| {
            let factor = &self.factors[part.factor];
            match part.level.zip(factor.labels()) {
                Some((level, labels)) => format!("{}[{}]", factor.name, labels[level]),
                None => factor.name.clone(),
            }
        };
        let term = |term: &Vec<Part>| match &term[..] {
            [] => "intercept".to_owned(),
            [first, second] if first == second => format!("{}^2", name(first)),
            parts => parts.iter().map(name).collect::<Vec<_>>().join("*"),
        };
        self.terms.iter().map(term).collect()
    }

    /// Every combination of settings that is not excluded, one a row. The last factor varies
    /// fastest.
    ///
    /// # Errors
    /// If a factor is measured, or the grid is too large to list.
    pub fn grid(&self) -> Result<RowMatrix, Error> {
        let (size, width) = (self.grid_size()?, self.factors.len());
        check_memory(size, 2 * width, "plan the design, which needs no list")?;
        let (mut points, mut point) = (Vec::new(), vec![0.0; width]);
        for mut number in 0..size {
            for (setting, factor) in point.iter_mut().zip(&self.factors).rev() {
                *setting = factor.settings[number % factor.settings.len()];
                number /= factor.settings.len();
            }
            if self.allows(&point) {
                points.extend_from_slice(&point);
            }
        }
        Ok(RowMatrix::from_fn(points.len() / width, width, |row, at| points[row * width + at]))
    }

    /// The model matrix of `points`, which have a setting for each factor.
    ///
    /// # Errors
    /// If a setting is not finite, or is not a level of its categorical factor.
    pub fn matrix<'a>(&self, points: impl Into<View<'a, f64>>) -> Result<RowMatrix, Error> {
        self.rows_of(points.into())
    }

    fn rows_of(&self, points: View<'_, f64>) -> Result<RowMatrix, Error> {
        check_width("settings in a run", points, self.factors.len())?;
        check_memory(points.nrows(), self.terms.len(), "use fewer candidates or terms")?;
        let mut matrix = RowMatrix::zeros(points.nrows(), self.terms.len());
        let mut coded = vec![0.0; self.factors.len()];
        for row in 0..points.nrows() {
            for (at, factor) in self.factors.iter().enumerate() {
                let setting = points[(row, at)];
                if factor.labels.is_some() && !factor.settings.contains(&setting) {
                    return Err(factor.fault(format!("has no level number {setting}")));
                }
                coded[at] = factor.code(setting);
            }
            self.expand(&coded, matrix.row_mut(row));
        }
        Ok(matrix)
    }

    /// The number of combinations, excluded ones too, or `usize::MAX` if there are more.
    pub(super) fn grid_size(&self) -> Result<usize, Error> {
        self.factors.iter().try_fold(1_usize, |size, factor| match factor.settings.len() {
            0 => Err(factor.fault("is measured, so it has no grid")),
            levels => Ok(size.saturating_mul(levels)),
        })
    }

    pub(super) fn allows(&self, point: &[f64]) -> bool {
        !self.exclusions.iter().any(|exclusion| exclusion.forbids(point))
    }

    pub(super) fn value(&self, term: usize, coded: &[f64]) -> f64 {
        let value = |&Part { factor, level }: &Part| {
            level.map_or(coded[factor], |level| f64::from(coded[factor] == level as f64))
        };
        self.terms[term].iter().map(value).product()
    }

    pub(super) fn expand(&self, coded: &[f64], row: &mut [f64]) {
        row.iter_mut().enumerate().for_each(|(term, entry)| *entry = self.value(term, coded));
    }
}
