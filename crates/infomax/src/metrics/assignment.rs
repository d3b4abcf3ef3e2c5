use nalgebra::DMatrix;

/// A different column for each row, with the greatest sum of `gains`, by shortest augmenting paths.
/// The gains are finite, and have at least as many columns as rows.
pub(super) fn best_assignment(gains: &DMatrix<f64>) -> Vec<usize> {
    let (rows, columns) = gains.shape();
    let (mut prices, mut owners) = (vec![0.0; columns], vec![None; columns]);
    let mut chosen = vec![0; rows];
    for newcomer in 0..rows {
        // The least that the rows lose in all if a column is taken, and the row that takes it.
        let mut paths = vec![(f64::INFINITY, newcomer); columns];
        let (mut open, mut closed) = (Vec::from_iter(0..columns), Vec::new());
        let (mut row, mut base) = (newcomer, 0.0);
        let mut column = loop {
            for &column in &open {
                let loss = base + prices[column] - gains[(row, column)];
                if loss < paths[column].0 {
                    paths[column] = (loss, row);
                }
            }
            open.sort_by(|&first, &second| paths[first].0.total_cmp(&paths[second].0));
            let nearest = open.remove(0);
            let Some(owner) = owners[nearest] else { break nearest };
            closed.push(nearest);
            (row, base) = (owner, paths[nearest].0 + gains[(owner, nearest)] - prices[nearest]);
        };
        closed.iter().for_each(|&taken| prices[taken] += paths[column].0 - paths[taken].0);
        loop {
            let row = paths[column].1;
            owners[column] = Some(row);
            column = std::mem::replace(&mut chosen[row], column);
            if row == newcomer {
                break;
            }
        }
    }
    chosen
}
