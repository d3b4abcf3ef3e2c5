//! Signals one above another. kuva's panels are too large for dozens of them, so this writes SVG.

use std::ops::Range;

use itertools::Itertools;
use nalgebra::DMatrix;

use super::pattern::{self, Place};
use crate::Values;

const ROW_HEIGHT: f64 = 84.0;
const TOP: f64 = 64.0;
const MARGIN: f64 = 16.0;
const CAPTION_WIDTH: f64 = 210.0;
const PATTERN_WIDTH: f64 = 150.0;
const TRACE_WIDTH: f64 = 420.0;
/// A close view lasts this many seconds, within these numbers of samples.
const CLOSE_SECONDS: f64 = 4.0;
const CLOSE_SAMPLES: (usize, usize) = (500, 4000);
const MOST_CHARACTERS: usize = 32;

/// A figure with a row for each signal: its caption, its whole course, and perhaps its pattern.
#[derive(Debug, Clone)]
#[must_use]
pub struct Traces<'a> {
    title: &'a str,
    signals: Values<'a>,
    rate: Option<f64>,
    captions: Vec<Vec<String>>,
    patterns: Option<(&'a DMatrix<f64>, &'a [Place])>,
}

impl<'a> Traces<'a> {
    /// Each column is a signal, and all share one scale. A `rate` puts time in seconds.
    pub fn new(title: &'a str, signals: Values<'a>, rate: Option<f64>) -> Self {
        Self { title, signals, rate, captions: Vec::new(), patterns: None }
    }

    /// Up to four short lines for each signal. The first is its name.
    pub fn captions(self, captions: Vec<Vec<String>>) -> Self {
        Self { captions, ..self }
    }

    /// Shows the signals as components: each on its own scale, with a close view of its largest
    /// peak, and with its column of `mixing`. That is a scalp map if most channels have `places`,
    /// as [`Locations`](crate::Locations) gives them, and otherwise bars.
    pub fn patterns(self, mixing: &'a DMatrix<f64>, places: &'a [Option<(f64, f64)>]) -> Self {
        Self { patterns: Some((mixing, places)), ..self }
    }

    /// The figure as a self-contained SVG document.
    pub fn to_svg(&self) -> String {
        let (samples, count) = self.signals.shape();
        let wholes = (0..count).map(|_| Envelope::new(0..samples)).collect_vec();
        let wholes = self.filled(wholes);
        let loudest = wholes.iter().map(|whole| whole.peak.1).fold(0.0, f64::max);
        let width = 3.0 * MARGIN + CAPTION_WIDTH + 2.0 * TRACE_WIDTH;
        let width = width + self.patterns.map_or(0.0, |_| PATTERN_WIDTH + MARGIN);
        let height = TOP + count as f64 * ROW_HEIGHT + 28.0;
        let mut svg = format!(
            "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width}\" height=\"{height}\" \
             font-family=\"sans-serif\" font-size=\"12\">\n\
             <rect width=\"100%\" height=\"100%\" fill=\"white\"/>\n"
        );
        svg += &text(width / 2.0, 26.0, "text-anchor=\"middle\" font-size=\"18\"", self.title);
        for (index, whole) in wholes.iter().enumerate() {
            svg += &self.row(index, whole, loudest);
        }
        let unit = if self.rate.is_some() { "time (s)" } else { "sample" };
        svg += &text(width - 2.0 * MARGIN - TRACE_WIDTH, height - 10.0, CENTRED, unit);
        svg + "</svg>\n"
    }

    /// One pass along the rows serves every signal.
    fn filled(&self, mut wholes: Vec<Envelope>) -> Vec<Envelope> {
        self.signals.for_each_row(|time, row| {
            let step = wholes.first().map_or(0, |whole| whole.step_of(time));
            wholes.iter_mut().zip(row).for_each(|(whole, &value)| whole.add(step, time, value));
        });
        wholes
    }

    fn row(&self, index: usize, whole: &Envelope, loudest: f64) -> String {
        let (mut left, top) = (MARGIN + CAPTION_WIDTH, TOP + index as f64 * ROW_HEIGHT);
        let mut svg = String::new();
        for (line, caption) in self.captions.get(index).into_iter().flatten().take(4).enumerate() {
            let style = if line == 0 { "font-weight=\"bold\"" } else { "" };
            let caption = String::from_iter(caption.chars().take(MOST_CHARACTERS));
            svg += &text(MARGIN, top + 16.0 * (line + 1) as f64, style, &caption);
        }
        let heading = |centre: f64, words: &str| match index {
            0 => text(centre, TOP - 10.0, CENTRED, words),
            _ => String::new(),
        };
        let Some((mixing, places)) = self.patterns else {
            svg += &heading(left + TRACE_WIDTH, "amplitude, on one scale");
            return svg + &self.trace(whole, (left, top), 2.0 * TRACE_WIDTH, loudest);
        };
        let weights =
            mixing.column_iter().nth(index).map(|column| column.iter().copied().collect_vec());
        svg +=
            &heading(left + PATTERN_WIDTH / 2.0, "weight on each channel (red +, blue \u{2212})");
        svg += &pattern::draw(
            &weights.unwrap_or_default(),
            places,
            (left, top),
            (PATTERN_WIDTH, ROW_HEIGHT - 6.0),
        );
        let close = self.close_view(index, whole.peak.0);
        left += PATTERN_WIDTH + MARGIN;
        for (envelope, name) in
            [(whole, "the whole recording"), (&close, "around its largest peak")]
        {
            svg += &heading(left + TRACE_WIDTH / 2.0, name);
            svg += &self.trace(envelope, (left, top), TRACE_WIDTH, whole.peak.1);
            left += TRACE_WIDTH + MARGIN;
        }
        svg
    }

    fn close_view(&self, signal: usize, centre: usize) -> Envelope {
        let samples = self.signals.shape().0;
        let length = (CLOSE_SECONDS * self.rate.unwrap_or(0.0)) as usize;
        let length = length.clamp(CLOSE_SAMPLES.0, CLOSE_SAMPLES.1).min(samples);
        let start = centre.saturating_sub(length / 2).min(samples - length);
        let mut close = Envelope::new(start..start + length);
        for time in start..start + length {
            close.add(close.step_of(time), time, self.signals.get(time, signal));
        }
        close
    }

    fn trace(&self, envelope: &Envelope, (left, top): (f64, f64), width: f64, peak: f64) -> String {
        let height = ROW_HEIGHT - 20.0;
        let point = |(step, value): (usize, f64)| {
            let x = left + width * (step as f64 + 0.5) / envelope.steps.len() as f64;
            let share = if peak > 0.0 { value / peak } else { 0.0 };
            format!("{x:.1},{:.1}", top + height * (0.5 - 0.48 * share))
        };
        let steps = envelope.steps.iter().enumerate().filter(|(_, [low, high])| low <= high);
        let upper = steps.clone().map(|(step, ends)| (step, ends[1]));
        let points =
            upper.chain(steps.rev().map(|(step, ends)| (step, ends[0]))).map(point).join(" ");
        let mut svg = format!(
            "<rect x=\"{left}\" y=\"{top}\" width=\"{width}\" height=\"{height}\" fill=\"#f5f5f5\"/>\n\
             <polygon points=\"{points}\" fill=\"#0072b2\" stroke=\"#0072b2\" stroke-width=\"0.8\" \
             stroke-linejoin=\"round\"/>\n"
        );
        let Range { start, end } = envelope.times;
        for (share, anchor) in [(0.0, "start"), (0.5, "middle"), (1.0, "end")] {
            let time = start as f64 + share * (end - start) as f64;
            let label = self
                .rate
                .map_or_else(|| format!("{time:.0}"), |rate| format!("{:.2}", time / rate));
            let style = format!("text-anchor=\"{anchor}\" font-size=\"10\" fill=\"#555\"");
            svg += &text(left + share * width, top + height + 11.0, &style, &label);
        }
        svg
    }
}

/// The least and greatest value in each of a few hundred steps of time.
struct Envelope {
    times: Range<usize>,
    steps: Vec<[f64; 2]>,
    /// The time and size of the largest magnitude.
    peak: (usize, f64),
}

impl Envelope {
    fn new(times: Range<usize>) -> Self {
        let steps = vec![[f64::INFINITY, f64::NEG_INFINITY]; times.len().min(CLOSE_SAMPLES.0)];
        Self { times, steps, peak: (0, 0.0) }
    }

    fn step_of(&self, time: usize) -> usize {
        (time - self.times.start) * self.steps.len() / self.times.len()
    }

    fn add(&mut self, step: usize, time: usize, value: f64) {
        if value.is_finite() {
            let [low, high] = &mut self.steps[step];
            (*low, *high) = (low.min(value), high.max(value));
            if value.abs() > self.peak.1 {
                self.peak = (time, value.abs());
            }
        }
    }
}

const CENTRED: &str = "text-anchor=\"middle\"";

fn text(x: f64, y: f64, style: &str, content: &str) -> String {
    let content = super::draw::printable(content);
    let content = content.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    format!("<text x=\"{x:.1}\" y=\"{y:.1}\" {style}>{content}</text>\n")
}
