//! Figures as plain data, drawn as SVG.
//!
//! Drawing cannot fail: whatever has no place on an axis (NaN, an infinity, zero on a
//! logarithmic scale) is left out, and all text is shown literally.
//!
//! ```
//! use latentia_io::plot::{Figure, Panel};
//!
//! let errors = (1..=10).map(|step| (f64::from(step), 0.5_f64.powi(step)));
//! let panel = Panel::new("Halving", "step", "error").line("measured", errors).log_y();
//! let svg = Figure::new("Convergence").panel(panel).to_svg();
//! assert!(svg.contains("measured"));
//! ```

mod axis;
mod draw;
mod heatmap;
mod images;
mod panel;
mod pattern;
#[cfg(test)]
mod tests;
mod traces;

pub use panel::Panel;
pub use traces::Traces;

/// A titled grid of panels.
#[derive(Clone, Debug)]
#[must_use]
pub struct Figure {
    title: String,
    panels: Vec<Panel>,
}

impl Figure {
    /// A figure with no panels yet.
    pub fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), panels: Vec::new() }
    }

    /// Adds a panel. Panels fill a grid row by row.
    pub fn panel(mut self, panel: Panel) -> Self {
        self.panels.push(panel);
        self
    }

    /// The title, as given.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// The figure as a self-contained SVG document.
    pub fn to_svg(&self) -> String {
        draw::figure(self)
    }
}
