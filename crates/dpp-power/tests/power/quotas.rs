use dpp_power::{BestSubset, Chain, Error, Partition, Sampling};
use nalgebra::DMatrix;

use crate::oracle::{Law, REJECTED, degenerate, features, process};

pub(crate) fn meets(set: &[usize], groups: &[usize], quotas: &[usize]) -> bool {
    let count = |group| set.iter().filter(|&&item| groups[item] == group).count();
    (0..quotas.len()).all(|group| count(group) == quotas[group])
}

const GROUPS: [usize; 8] = [0, 1, 2, 0, 1, 0, 1, 1];

#[test]
fn draws_fit_the_law() {
    for (rows, quotas) in [(features(8, 5, 1), [2, 2, 0]), (degenerate(), [1, 2, 0])] {
        for power in [0.0, 1.0, 4.0] {
            let dpp = process(&rows, power, None).with_quotas(&GROUPS, &quotas).unwrap();
            Law::new(&rows, power, |set| meets(set, &GROUPS, &quotas)).assert_sampled_by(&dpp, 800);
        }
    }
}

#[test]
fn swaps_stay_within_a_group() {
    let rows = features(8, 5, 1);
    let dpp = process(&rows, 0.5, None)
        .with_quotas(&GROUPS, &[2, 2, 0])
        .unwrap()
        .given(&[3], &[])
        .unwrap();
    let mut chain = Chain::new(&dpp, 1).unwrap();
    let draw = |_| {
        chain.metropolis(60).unwrap();
        (0..8).filter(|item| chain.members().contains(item)).collect()
    };
    let law = Law::new(&rows, 0.5, |set| set.contains(&3) && meets(set, &GROUPS, &[2, 2, 0]));
    assert!(law.p_value(&(0..1000).map(draw).collect::<Vec<_>>()) > REJECTED);
}

#[test]
fn sets_that_no_single_swap_joins_are_both_drawn() {
    // Group g holds axes g and g + 1 of a cycle, so the two allowed sets share no item.
    for size in [2, 4] {
        let length = |item| if item == 0 { 2.0 } else { 1.0 };
        let rows = DMatrix::from_fn(2 * size, size, |item, axis| {
            length(item) * f64::from(item.div_ceil(2) % size == axis)
        });
        let (groups, quotas): (Vec<_>, _) =
            ((0..2 * size).map(|item| item / 2).collect(), vec![1; size]);
        let law = Law::new(&rows, 1.0, |set| meets(set, &groups, &quotas));
        assert_eq!(law.weights.len(), 2);
        law.assert_sampled_by(
            &process(&rows, 1.0, None).with_quotas(&groups, &quotas).unwrap(),
            500,
        );
    }
}

#[test]
fn sparse_rows_are_solved_or_refused_as_enumeration_says() {
    let (groups, quotas) = ([0, 0, 0, 1, 1, 2, 2, 3, 3], [2, 1, 1, 1]);
    let mut possible = 0;
    for seed in 0..150 {
        let rows = features(9, 5, seed).map(|entry| if entry > 1.0 { entry } else { 0.0 });
        let law = Law::new(&rows, 1.0, |set| meets(set, &groups, &quotas));
        let dpp = process(&rows, 1.0, None).with_quotas(&groups, &quotas).unwrap();
        let best = BestSubset::new().run(&dpp);
        if law.weights.is_empty() {
            assert!(matches!(best, Err(Error::QuotasUnmet { size: 5, .. })), "{seed}");
            assert!(Sampling::new().run(&dpp).is_err() && Partition::new().bounds(&dpp).is_err());
            continue;
        }
        possible += 1;
        let (best, most) = (best.unwrap(), law.weights.values().copied().fold(0.0, f64::max));
        assert_eq!(law.weights[&best.set], most, "{seed}");
        assert!((best.log_det - most.ln()).abs() < 1e-9);
    }
    assert!((30..140).contains(&possible), "{possible}");
}

#[test]
fn annealing_finds_the_best_set_where_swaps_alone_do_not() {
    let groups: Vec<usize> = (0..14).map(|item| item % 3).collect();
    let mut stuck = 0;
    for seed in 0..25 {
        let rows = features(14, 5, seed);
        let law = Law::new(&rows, 1.0, |set| set.len() == 5 && meets(set, &groups, &[2, 2, 1]));
        let most = law.weights.values().copied().fold(0.0, f64::max);
        let dpp = process(&rows, 1.0, None).with_quotas(&groups, &[2, 2, 1]).unwrap();
        assert_eq!(law.weights[&BestSubset::new().run(&dpp).unwrap().set], most, "{seed}");
        stuck +=
            usize::from(law.weights[&BestSubset::new().restarts(0).run(&dpp).unwrap().set] < most);
    }
    assert!(stuck > 0);
}
