//! Greedy selection, one window after another.

use linalg_core::{PivotedCholesky, Precision};

use super::Window;
use super::lazy::Lazy;
use super::picks::Picks;
use super::sweep::Sweep;
use crate::Error;

/// The window that is being filled.
pub(super) struct OpenWindow<'a> {
    pub(super) cholesky: PivotedCholesky<'a>,
    /// The number of picks before it.
    pub(super) start: usize,
}

/// A way to find the item with the largest gain.
pub(super) trait Search {
    /// Makes the best candidate the window's next pivot. Returns it, and the share of its variance
    /// that counts as its own, unless none adds volume.
    fn pick(
        &mut self,
        window: &mut OpenWindow<'_>,
        picks: &mut Picks<'_>,
    ) -> Result<Option<(usize, f64)>, Error>;

    /// Restores the residuals, once `window` has closed.
    fn reopen(&mut self, window: &OpenWindow<'_>, picks: &Picks<'_>);

    /// Whether the present window looks at every candidate.
    fn sees_all(&self) -> bool {
        true
    }
}

/// Picks until the selection is complete, or only copies and items without weight remain.
pub(super) fn run(picks: &mut Picks<'_>) -> Result<(), Error> {
    let mut search: Box<dyn Search> = match Sweep::if_faster(picks) {
        Some(sweep) => Box::new(sweep),
        None => Box::new(Lazy::new(picks)),
    };
    loop {
        let mut window = OpenWindow {
            cholesky: PivotedCholesky::new(&picks.kernel.gram, Precision::Native),
            start: picks.indices().len(),
        };
        fill(&mut window, search.as_mut(), picks)?;
        if picks.is_complete() || (picks.indices().len() == window.start && search.sees_all()) {
            return Ok(());
        }
        search.reopen(&window, picks);
    }
}

fn fill(
    window: &mut OpenWindow<'_>,
    search: &mut dyn Search,
    picks: &mut Picks<'_>,
) -> Result<(), Error> {
    let page = match picks.settings.window {
        Window::Disjoint(width) => width,
        _ => usize::MAX,
    };
    while !picks.is_complete() && picks.indices().len() - window.start < page {
        let next = match picks.next_pinned() {
            Some(item) => match window.cholesky.push(item) {
                // A greedy pick that is spent here was the first of a new window.
                None if picks.is_replaying() && picks.indices().len() > window.start => None,
                residual => Some((item, residual.unwrap_or(0.0))),
            },
            None => search.pick(window, picks)?,
        };
        let Some((item, share)) = next else {
            picks.reach_rank();
            break;
        };
        picks.push(item, share.ln())?;
    }
    Ok(())
}
