//! The columns that a model was fitted to, and finding them in another table.

use std::collections::HashMap;

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::error::{Column, ErrorKind, Result};
use crate::selection::Chosen;
use crate::table::Table;
use crate::{Note, Scaling};

/// What a model must remember of its table to read new rows alike.
///
/// It comes from [`Table::schema`], and goes to [`Reader::matching`](crate::Reader::matching).
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    names: Option<Vec<String>>,
    /// The file's position of each column of values.
    positions: Vec<usize>,
    /// The number of columns in the file, used or not.
    width: usize,
    labels: Vec<Column>,
    scaling: Option<Scaling>,
    /// The mean of each column, unless the scaling holds them or the rows are unknown.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    means: Option<Vec<f64>>,
    /// The columns whose unit the file stated.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    units: Vec<(usize, String)>,
}

/// A model with the columns that it reads. The file of every model of a table holds one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct TableModel<M> {
    /// The columns of the table that it was fitted to.
    pub columns: Schema,
    /// The model itself.
    pub model: M,
}

impl Schema {
    /// The schema of a bare matrix, or of one with a name for each column.
    pub fn new(ncols: usize, names: Option<Vec<String>>) -> Self {
        let positions = (0..ncols).collect();
        Self {
            names,
            positions,
            width: ncols,
            labels: Vec::new(),
            scaling: None,
            means: None,
            units: Vec::new(),
        }
    }

    /// The same columns, which were standardised in this way, if at all.
    #[must_use]
    pub fn with_scaling(self, scaling: Option<Scaling>) -> Self {
        Self { scaling, ..self }
    }

    pub(crate) fn of(table: &Table) -> Self {
        let frame = &table.frame;
        Self {
            names: frame.names.clone(),
            positions: (0..table.ncols()).map(|j| frame.position(j)).collect(),
            width: frame.file_width,
            labels: frame.label_columns.clone(),
            scaling: table.scaling.clone(),
            means: None,
            units: (0..table.ncols()).filter_map(|j| Some((j, table.unit(j)?.into()))).collect(),
        }
    }

    pub(crate) fn with_means(self, means: impl FnOnce() -> Vec<f64>) -> Self {
        Self { means: self.scaling.is_none().then(means), ..self }
    }

    /// The means of the table's columns, in its own units.
    pub(crate) fn means(&self) -> Option<&[f64]> {
        self.scaling.as_ref().map(|scaling| &scaling.means[..]).or(self.means.as_deref())
    }

    /// The number of columns of values.
    pub fn ncols(&self) -> usize {
        self.positions.len()
    }

    /// The name of each, if the table had a header.
    pub fn names(&self) -> Option<&[String]> {
        self.names.as_deref()
    }

    /// How they were standardised, if they were.
    pub fn scaling(&self) -> Option<&Scaling> {
        self.scaling.as_ref()
    }

    /// Narrows the user's choice among a file's `width` columns to this schema's.
    pub(crate) fn narrow(
        &self,
        chosen: &mut Chosen,
        width: usize,
        header: Option<&[String]>,
        notes: &mut Vec<Note>,
    ) -> Result<()> {
        self.check()?;
        let free = mask(width, &chosen.candidates);
        let is_laid_out_alike = width == self.width && self.positions.iter().all(|&j| free[j]);
        let (values, labels) = match self.names().zip(header) {
            Some((names, header)) => {
                let is_in_place = |(&j, name): (&usize, &String)| header[j] == *name;
                let values =
                    if is_laid_out_alike && self.positions.iter().zip(names).all(is_in_place) {
                        self.positions.clone()
                    } else {
                        by_name(names, header, &chosen.candidates)?
                    };
                let find = |label: &Column| {
                    header.iter().position(|name| Some(name) == label.name.as_ref())
                };
                (values, self.labels.iter().filter_map(find).collect_vec())
            }
            None => {
                notes
                    .extend((self.names.is_some() || header.is_some()).then_some(Note::ByPosition));
                // Otherwise the columns of numbers serve as they come, and `finish` counts them.
                if !is_laid_out_alike || chosen.is_listed {
                    return Ok(());
                }
                (self.positions.clone(), self.labels.iter().map(|label| label.position).collect())
            }
        };
        let used = mask(width, &values);
        if chosen.labels.is_empty() {
            chosen.labels = labels.into_iter().filter(|&j| free[j] && !used[j]).collect();
        }
        chosen.unused = chosen.candidates.iter().copied().filter(|&j| !used[j]).collect();
        (chosen.demanded, chosen.candidates) = (values.clone(), values);
        Ok(())
    }

    /// Checks the number of columns and their units, and scales them as the first table's were.
    pub(crate) fn finish(&self, table: &mut Table) -> Result<()> {
        let (found, expected) = (table.ncols(), self.ncols());
        if found != expected {
            let fits_transposed = table.original_len() == expected;
            return Err(ErrorKind::ColumnCount { found, expected, fits_transposed });
        }
        for (j, fitted) in self.units.iter().filter(|(j, _)| *j < found) {
            if let Some(unit) = table.unit(*j).filter(|unit| unit != fitted) {
                let what = format!("{} in {unit} for a model fitted in {fitted}", table.column(*j));
                return Err(ErrorKind::unsupported(what, "convert the file, or fit a model to it"));
            }
        }
        if let Some(scaling) = &self.scaling {
            table.frame.matrix = table.frame.matrix.map(|j, x| scaling.apply(j, x))?;
            table.scaling = Some(scaling.clone());
        }
        Ok(())
    }

    /// A schema from a file may contradict itself.
    fn check(&self) -> Result<()> {
        let scales = self.scaling.iter().flat_map(|scaling| [&scaling.means, &scaling.deviations]);
        let statistics = scales.chain(&self.means);
        let is_bounded = !statistics.clone().flatten().any(|x| x.is_infinite());
        let mut lengths = statistics.map(Vec::len).chain(self.names.as_ref().map(Vec::len));
        let mut positions =
            self.positions.iter().chain(self.labels.iter().map(|label| &label.position));
        if is_bounded
            && lengths.all(|length| length == self.ncols())
            && positions.all(|&j| j < self.width)
        {
            return Ok(());
        }
        Err(ErrorKind::InvalidModel("its record of the columns contradicts itself".into()))
    }
}

fn mask(width: usize, columns: &[usize]) -> Vec<bool> {
    let mut mask = vec![false; width];
    columns.iter().for_each(|&j| mask[j] = true);
    mask
}

/// The candidate for each of `names`. Case counts only if it must, and namesakes go in order.
fn by_name(names: &[String], header: &[String], candidates: &[usize]) -> Result<Vec<usize>> {
    let is_case_idle = [names, header]
        .iter()
        .all(|side| side.iter().unique().map(|name| name.to_lowercase()).all_unique());
    let key = |name: &String| if is_case_idle { name.to_lowercase() } else { name.clone() };
    let wanted = names.iter().map(key).counts();
    let mut offered: HashMap<_, _> =
        candidates.iter().rev().map(|&j| (key(&header[j]), j)).into_group_map();
    for name in names {
        if let Some(count) =
            offered.get(&key(name)).map(Vec::len).filter(|&count| count > wanted[&key(name)])
        {
            return Err(ErrorKind::RepeatedColumn { name: name.clone(), count });
        }
    }
    let (found, absent): (Vec<_>, Vec<_>) = (names.iter())
        .map(|name| {
            offered.get_mut(&key(name)).and_then(Vec::pop).ok_or_else(|| format!("{name:?}"))
        })
        .partition_result();
    if absent.is_empty() { Ok(found) } else { Err(ErrorKind::AbsentColumns { names: absent }) }
}
