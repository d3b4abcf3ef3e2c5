use std::collections::BTreeSet;

use rand::rngs::ChaCha8Rng;
use rand::seq::index;
use rand::{RngExt, SeedableRng};
use spsd_complete::{Error, Layout};

/// Whether the `rest` can follow the blocks that `placed` the variables, in some order.
fn can_finish(placed: &BTreeSet<usize>, rest: &[Vec<usize>], rank: usize) -> bool {
    rest.is_empty()
        || (0..rest.len()).any(|next| {
            let shared = rest[next].iter().filter(|variable| placed.contains(variable)).count();
            let placed_next = placed.iter().chain(&rest[next]).copied().collect();
            (placed.is_empty() || shared >= rank)
                && can_finish(&placed_next, &[&rest[..next], &rest[next + 1..]].concat(), rank)
        })
}

#[test]
fn an_order_is_found_exactly_when_one_exists() {
    let (mut rng, mut outcomes) = (ChaCha8Rng::seed_from_u64(0), [0; 2]);
    for _ in 0..2000 {
        let sizes: Vec<usize> = (0..5).map(|_| rng.random_range(3..6)).collect();
        let blocks: Vec<Vec<usize>> =
            sizes.iter().map(|&size| index::sample(&mut rng, 10, size).into_vec()).collect();
        let (rank, layout) = (rng.random_range(2..4), Layout::new(blocks.clone()).unwrap());
        let exists = can_finish(&BTreeSet::new(), &blocks, rank);
        match layout.check(rank) {
            Ok(order) => {
                let mut placed = BTreeSet::from_iter(&blocks[order.blocks[0]]);
                for &block in &order.blocks {
                    assert!(
                        blocks[block].iter().filter(|variable| placed.contains(variable)).count()
                            >= rank
                    );
                    placed.extend(&blocks[block]);
                }
                assert!(exists && BTreeSet::from_iter(order.blocks).len() == 5);
            }
            Err(Error::Unrecoverable(fault)) => {
                assert!(!exists && fault.groups.len() > 1);
                assert_eq!(
                    fault
                        .groups
                        .iter()
                        .flat_map(|group| &group.blocks)
                        .collect::<BTreeSet<_>>()
                        .len(),
                    5
                );
                for group in &fault.groups {
                    let outside = (0..5).filter(|block| !group.blocks.contains(block));
                    let most = outside
                        .map(|block| {
                            blocks[block]
                                .iter()
                                .filter(|variable| group.variables.contains(variable))
                                .count()
                        })
                        .max();
                    assert_eq!(group.missing, rank - most.unwrap());
                }
            }
            Err(other) => assert!(matches!(other, Error::Unobserved(_))),
        }
        outcomes[usize::from(exists)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count > 300));
}

#[test]
fn the_largest_block_need_not_be_the_seed() {
    let layout = Layout::new([vec![0, 3, 4, 5, 6], vec![0, 1, 2], vec![1, 2, 3]]).unwrap();
    assert_eq!(layout.check(2).unwrap().blocks, [1, 2, 0]);
}

#[test]
fn a_long_broken_chain_is_reported_briefly() {
    let error = Layout::new((0..20_000).map(|block| 9 * block..9 * block + 10))
        .unwrap()
        .check(3)
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("20000 rigid groups")
            && error.contains("needs 2 more")
            && error.len() < 1000,
        "{error}"
    );
}
