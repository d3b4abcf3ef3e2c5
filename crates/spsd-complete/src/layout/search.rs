//! The search for an order.
//!
//! A block that can join stays able to as more is placed, so from one seed, joining greedily finds
//! an order if any does. A seed that an earlier seed reached can reach no more than that one did,
//! so only the others are tried.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap, HashSet};

use super::{Layout, Order, Overlap, RigidGroup, Unrecoverable};

/// How firmly some of a block's variables hold it.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Grip {
    /// How many more independent variables it needs.
    pub(crate) missing: usize,
    /// Not negative; firmer blocks join first.
    pub(crate) strength: f64,
    pub(crate) margin: Option<f64>,
}

/// The grip on a block of the variables at some positions within it.
type Judge<'a> = &'a dyn Fn(usize, &[usize]) -> Grip;

pub(crate) fn find_order(
    layout: &Layout,
    rank: usize,
    grip: Judge<'_>,
) -> Result<Order, Unrecoverable> {
    let mut search = Search::new(layout, grip);
    let mut seeds: Vec<usize> = (0..layout.blocks.len()).collect();
    seeds.sort_by_key(|&block| Reverse(layout.blocks[block].len()));
    let (mut reached, mut groups) = (vec![false; seeds.len()], Vec::new());
    for seed in seeds {
        if reached[seed] {
            continue;
        }
        let (order, frontier) = search.spread(seed);
        if order.blocks.len() == reached.len() {
            return Ok(order);
        }
        order.blocks.iter().for_each(|&block| reached[block] = true);
        groups.push((seed, rigid_group(layout, order.blocks, &frontier, rank)));
    }
    // A group that a later one swallowed, seed and all, is no group of its own.
    let mut later = HashSet::new();
    groups.reverse();
    groups.retain(|(seed, group)| {
        let stands = !later.contains(seed);
        later.extend(group.blocks.iter().copied());
        stands
    });
    let mut groups: Vec<RigidGroup> = groups.into_iter().map(|(_, group)| group).collect();
    groups.sort_by_key(|group| (Reverse(group.variables.len()), group.blocks[0]));
    Err(Unrecoverable { rank, groups })
}

fn rigid_group(
    layout: &Layout,
    mut blocks: Vec<usize>,
    frontier: &HashMap<usize, Contact>,
    rank: usize,
) -> RigidGroup {
    blocks.sort_unstable();
    let mut variables: Vec<usize> =
        blocks.iter().flat_map(|&block| &layout.blocks[block]).copied().collect();
    variables.sort_unstable();
    variables.dedup();
    let nearest =
        frontier.iter().filter_map(|(&block, contact)| Some((contact.grip?.missing, block))).min();
    RigidGroup {
        blocks,
        variables,
        nearest: nearest.map(|(_, block)| block),
        missing: nearest.map_or(rank, |(missing, _)| missing),
    }
}

/// What a block that has not joined shares with those that have.
#[derive(Default)]
struct Contact {
    positions: Vec<usize>,
    grip: Option<Grip>,
    /// How many positions that grip was judged on.
    judged: usize,
}

struct Search<'a> {
    layout: &'a Layout,
    grip: Judge<'a>,
    /// Each variable's (block, position) pairs are `places[starts[variable]..starts[variable + 1]]`.
    starts: Vec<usize>,
    places: Vec<(usize, usize)>,
    /// The seed under which each variable was last placed, and each block last joined.
    placed: Vec<Option<usize>>,
    joined: Vec<Option<usize>>,
}

impl<'a> Search<'a> {
    fn new(layout: &'a Layout, grip: Judge<'a>) -> Self {
        let mut starts = vec![0; layout.variables + 1];
        layout.blocks.iter().flatten().for_each(|&variable| starts[variable] += 1);
        (1..starts.len()).for_each(|variable| starts[variable] += starts[variable - 1]);
        let mut places = vec![(0, 0); starts[layout.variables]];
        for (block, variables) in layout.blocks.iter().enumerate() {
            for (position, &variable) in variables.iter().enumerate() {
                starts[variable] -= 1;
                places[starts[variable]] = (block, position);
            }
        }
        Self {
            layout,
            grip,
            starts,
            places,
            placed: vec![None; layout.variables],
            joined: vec![None; layout.blocks.len()],
        }
    }

    /// Joins all that can be joined from a seed. Also returns the blocks that touch, but cannot.
    fn spread(&mut self, seed: usize) -> (Order, HashMap<usize, Contact>) {
        let mut frontier: HashMap<usize, Contact> = HashMap::new();
        // Floats that are not negative sort as their bits do.
        let mut ready = BinaryHeap::from([(0u64, Reverse(seed))]);
        let (mut blocks, mut weakest) = (Vec::new(), None::<(f64, Overlap)>);
        while let Some((_, Reverse(block))) = ready.pop() {
            if self.joined[block].replace(seed) == Some(seed) {
                continue;
            }
            blocks.push(block);
            if let Some(mut contact) = frontier
                .remove(&block)
                .filter(|contact| contact.positions.len() < self.layout.blocks[block].len())
            {
                let Grip { strength, margin, .. } = self.judge(block, &mut contact);
                if weakest.is_none_or(|(least, _)| strength < least) {
                    weakest = Some((
                        strength,
                        Overlap { block, shared: contact.positions.len(), margin },
                    ));
                }
            }
            for touched in self.place(block, seed, &mut frontier) {
                let contact = frontier.entry(touched).or_default();
                // A block that can already join is judged anew only when that could matter much.
                if contact.grip.is_none_or(|grip| grip.missing > 0)
                    || 4 * contact.positions.len() >= 5 * contact.judged
                {
                    let grip = self.judge(touched, contact);
                    ready.extend(
                        (grip.missing == 0).then_some((grip.strength.to_bits(), Reverse(touched))),
                    );
                }
            }
        }
        (Order { blocks, weakest: weakest.map(|(_, overlap)| overlap) }, frontier)
    }

    /// Places a block's new variables, and returns the other blocks that hold any of them.
    fn place(
        &mut self,
        block: usize,
        seed: usize,
        frontier: &mut HashMap<usize, Contact>,
    ) -> Vec<usize> {
        let mut touches: Vec<(usize, usize)> = Vec::new();
        for &variable in &self.layout.blocks[block] {
            if self.placed[variable].replace(seed) != Some(seed) {
                let places = &self.places[self.starts[variable]..self.starts[variable + 1]];
                touches
                    .extend(places.iter().filter(|&&(other, _)| self.joined[other] != Some(seed)));
            }
        }
        touches.sort_unstable();
        let record = |run: &[(usize, usize)]| {
            frontier
                .entry(run[0].0)
                .or_default()
                .positions
                .extend(run.iter().map(|&(_, position)| position));
            run[0].0
        };
        touches.chunk_by(|a, b| a.0 == b.0).map(record).collect()
    }

    fn judge(&self, block: usize, contact: &mut Contact) -> Grip {
        let grip = contact.grip.filter(|_| contact.judged == contact.positions.len());
        contact.judged = contact.positions.len();
        *contact.grip.insert(grip.unwrap_or_else(|| (self.grip)(block, &contact.positions)))
    }
}
