//! What tells the user which component is which: in words, as JSON and as a picture.

use infomax::{Convergence, Unmixing};
use itertools::Itertools;
use latentia_io::plot::Traces;
use latentia_io::{Column, Locations, Table, Values};
use linalg_core::Stop;
use serde_json::{Value, json};

use super::{IcaArgs, MethodArg, component_name};
use crate::console::{Report, one_line};

/// The channels that are named for each component.
const STRONGEST: usize = 3;
/// With fewer samples than this for each entry of the unmixing matrix, chance shapes the components.
const LEAST_SAMPLES_PER_WEIGHT: usize = 5;
/// The room for channels' names in a caption of the plot.
const CAPTION_CHARACTERS: usize = 27;

pub(super) struct Fit {
    pub(super) model: Unmixing,
    pub(super) convergence: Convergence,
}

pub(super) struct Summary<'a> {
    fit: &'a Fit,
    channels: Vec<Column>,
    places: Vec<Option<(f64, f64)>>,
    units: Vec<&'static str>,
    samples: usize,
    rate: Option<f64>,
    shares: Vec<f64>,
    kurtosis: Vec<f64>,
}

impl<'a> Summary<'a> {
    pub(super) fn new(
        fit: &'a Fit,
        table: &Table,
        locations: &Locations,
        rate: Option<f64>,
        kurtosis: Vec<f64>,
    ) -> Self {
        let mut channels = (0..table.ncols()).map(|j| table.column(j)).collect_vec();
        // Text with no header takes the names of a file of locations that is as long as it is wide.
        let names = locations.names();
        if table.column_names().is_none() && names.len() == channels.len() {
            channels.iter_mut().zip(names).for_each(|(channel, name)| channel.name = Some(name));
        }
        let places =
            channels.iter().map(|channel| locations.find(channel.name.as_ref()?)).collect();
        let shares = fit.model.variance_shares();
        let units = (0..table.ncols()).filter_map(|j| table.unit(j)).unique().collect();
        Self { fit, channels, places, units, samples: table.nrows(), rate, shares, kurtosis }
    }

    fn strongest(&self, component: usize) -> impl Iterator<Item = &Column> {
        let size = |channel: usize| self.fit.model.mixing()[(channel, component)].abs();
        let order =
            (0..self.channels.len()).sorted_by(|&one, &other| size(other).total_cmp(&size(one)));
        order.take(STRONGEST).map(|channel| &self.channels[channel])
    }

    /// Names after the first are left out if they would pass `room` characters.
    fn strongest_text(&self, component: usize, room: usize) -> String {
        let name = |channel: &Column| {
            channel.name.as_deref().map_or_else(|| channel.position.to_string(), one_line)
        };
        let names = self.strongest(component).map(name).collect_vec();
        let lists = (1..=names.len()).rev().map(|count| names[..count].join(", "));
        lists.find_or_last(|list| list.chars().count() <= room).unwrap_or_default()
    }

    /// The channels on which no component has any weight.
    fn flat(&self) -> impl Iterator<Item = &Column> {
        let rows = self.channels.iter().zip(self.fit.model.mixing().row_iter());
        rows.filter(|(_, weights)| weights.amax() == 0.0).map(|(channel, _)| channel)
    }

    pub(super) fn notes(&self, args: &IcaArgs) -> Vec<String> {
        let (fit, mut notes) = (self.fit, Vec::new());
        if self.flat().next().is_some() {
            notes.push(format!("flat channels take no part: {}", self.flat().join(", ")));
        }
        let (rank, live) = (fit.model.components(), self.channels.len() - self.flat().count());
        if args.components.is_none() && rank < live {
            notes.push(format!(
                "the {live} channels that change have rank {rank}, as after an average reference \
                 or an interpolation, so there are {rank} components"
            ));
        }
        if self.samples < LEAST_SAMPLES_PER_WEIGHT * rank * rank {
            notes.push(format!(
                "{} samples are too few to trust {rank} components, which need {} or more; \
                 --components asks for fewer",
                self.samples,
                LEAST_SAMPLES_PER_WEIGHT * rank * rank
            ));
        }
        if self.units.len() > 1 {
            notes.push(format!(
                "the channels are in different units ({}): that leaves the sources alone, but skews \
                 their order, shares of the variance, strongest channels and patterns",
                self.units.join(", ")
            ));
        }
        if fit.convergence.stop != Stop::Converged {
            let remedy = match fit.convergence.stop {
                _ if matches!(args.method, Some(MethodArg::Sobi)) => "try another --method",
                Stop::IterationLimit => "raise --max-iterations, or ask for fewer --components",
                _ => "no step gains any more",
            };
            notes.push(format!(
                "the fit did not converge: after {} iterations the gradient is {:.1e}; {remedy}",
                fit.convergence.iterations, fit.convergence.residual
            ));
        }
        let placed = self.places.iter().flatten().count();
        if args.locations.is_some() && placed < self.channels.len() {
            let unplaced =
                self.channels.iter().zip(&self.places).filter(|(_, place)| place.is_none());
            notes.push(format!(
                "--locations has no place for {}",
                unplaced.map(|pair| pair.0).join(", ")
            ));
        }
        if args.highpass.is_none() && 2 * placed > self.channels.len() {
            notes.push(
                "slow drifts blur the components of EEG; --highpass 1 fits without them".into(),
            );
        }
        notes
    }

    pub(super) fn report(&self, removed: &[usize]) -> Report {
        let (convergence, components) = (self.fit.convergence, self.fit.model.components());
        let converged = convergence.stop == Stop::Converged;
        let rate = self.rate.map(|rate| format!(" at {rate} Hz")).unwrap_or_default();
        let mut text = format!(
            "{components} components from {} channels and {} samples{rate}; {} after {} iterations\n\n\
             component  variance  kurtosis  strongest channels\n",
            self.channels.len(),
            self.samples,
            if converged { "converged" } else { "not converged" },
            convergence.iterations,
        );
        for (component, (share, kurtosis)) in self.shares.iter().zip(&self.kurtosis).enumerate() {
            let mark = if removed.contains(&component) { "  (removed)" } else { "" };
            let (percent, strongest) = (100.0 * share, self.strongest_text(component, usize::MAX));
            text += &format!("{component:9}  {percent:7.1}%  {kurtosis:8.1}  {strongest}{mark}\n");
        }
        let strongest = |component| self.strongest(component).map(identifier).collect_vec();
        let json = json!({
            "components": components,
            "converged": converged,
            "iterations": convergence.iterations,
            "gradient": convergence.residual,
            "samples": self.samples,
            "rate": self.rate,
            "channels": self.channels.iter().map(identifier).collect_vec(),
            "flat_channels": self.flat().map(identifier).collect_vec(),
            "variance_shares": self.shares,
            "kurtosis": self.kurtosis,
            "strongest_channels": (0..components).map(strongest).collect_vec(),
            "removed": removed.iter().sorted().dedup().collect_vec(),
        });
        Report { text, json }
    }

    pub(super) fn draw(&self, sources: Values<'_>) -> String {
        let caption = |component: usize| {
            vec![
                component_name(component),
                format!("{:.1}% of the variance", 100.0 * self.shares[component]),
                format!("kurtosis {:.1}", self.kurtosis[component]),
                format!("on {}", self.strongest_text(component, CAPTION_CHARACTERS)),
            ]
        };
        Traces::new("Independent components", sources, self.rate)
            .captions((0..self.shares.len()).map(caption).collect())
            .patterns(self.fit.model.mixing(), &self.places)
            .to_svg()
    }
}

/// A channel's name, or its position in the file if it has none.
fn identifier(channel: &Column) -> Value {
    channel.name.as_deref().map_or(channel.position.into(), Value::from)
}
