//! Finds the complete blocks in a matrix with gaps: maximal cliques of its observed pairs.

use std::collections::HashSet;

use linalg_core::Error;
use linalg_core::checks::check_memory;

/// Maximal cliques that together hold every observed pair. If the pairs are a union of blocks
/// that overlap as a chain or a tree, these are all the maximal cliques.
pub(super) fn cover(
    order: usize,
    is_observed: impl Fn(usize, usize) -> bool,
) -> Result<Vec<Vec<usize>>, Error> {
    let neighbours: Vec<Bits> =
        (0..order).map(|i| Bits::of(order, (0..order).filter(|&j| is_observed(i, j)))).collect();
    let mut cover = Cover {
        uncovered: neighbours.clone(),
        neighbours,
        cliques: Vec::new(),
        seen: HashSet::new(),
        entries: 0,
    };
    for seed in cover.chordal_seeds() {
        cover.grow(&seed)?;
    }
    for vertex in 0..order {
        while let Some(other) = cover.uncovered[vertex].first() {
            cover.grow(&[vertex, other])?;
        }
    }
    Ok(cover.cliques)
}

struct Cover {
    /// A vertex that was observed at all is its own neighbour.
    neighbours: Vec<Bits>,
    uncovered: Vec<Bits>,
    cliques: Vec<Vec<usize>>,
    seen: HashSet<Bits>,
    entries: usize,
}

impl Cover {
    /// The cliques that a maximum cardinality search meets. A block can matter to the stitching
    /// even though others hold each of its pairs, and a cover of the pairs alone would miss it.
    fn chordal_seeds(&self) -> Vec<Vec<usize>> {
        let order = self.neighbours.len();
        let mut waiting: Vec<usize> =
            (0..order).rev().filter(|&vertex| self.neighbours[vertex].contains(vertex)).collect();
        let (mut visited, mut weights) = (Bits::of(order, []), vec![0; order]);
        let mut runs: Vec<Bits> = Vec::new();
        while let Some(position) =
            (0..waiting.len()).max_by_key(|&position| weights[waiting[position]])
        {
            let vertex = waiting.remove(position);
            visited.insert(vertex);
            self.neighbours[vertex].iter().for_each(|other| weights[other] += 1);
            let earlier = self.neighbours[vertex].and(&visited);
            runs.pop_if(|last| last.is_within(&earlier));
            runs.push(earlier);
        }
        runs.retain(|run| run.iter().all(|vertex| run.is_within(&self.neighbours[vertex])));
        runs.iter().map(|run| run.iter().collect()).collect()
    }

    /// Extends a clique until it is maximal, by vertices that bring new pairs where there are any.
    fn grow(&mut self, seed: &[usize]) -> Result<(), Error> {
        let mut clique = Bits::of(self.neighbours.len(), []);
        let (mut candidates, mut wanted) =
            (self.neighbours[seed[0]].clone(), self.uncovered[seed[0]].clone());
        let mut seed = seed.iter().copied();
        while let Some(vertex) =
            seed.next().or_else(|| candidates.and(&wanted).first()).or_else(|| candidates.first())
        {
            clique.insert(vertex);
            candidates = candidates.and(&self.neighbours[vertex]).without(&clique);
            let narrowed = wanted.and(&self.uncovered[vertex]);
            if narrowed.and(&candidates).first().is_some() {
                wanted = narrowed;
            }
        }
        let members: Vec<usize> = clique.iter().collect();
        members
            .iter()
            .for_each(|&member| self.uncovered[member] = self.uncovered[member].without(&clique));
        if self.seen.insert(clique) {
            self.entries += members.len().pow(2);
            check_memory(self.entries, 1, "the gaps are too scattered to be read as blocks")?;
            self.cliques.push(members);
        }
        Ok(())
    }
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
struct Bits(Vec<u64>);

impl Bits {
    fn of(len: usize, members: impl IntoIterator<Item = usize>) -> Self {
        let mut bits = Self(vec![0; len.div_ceil(64)]);
        members.into_iter().for_each(|member| bits.insert(member));
        bits
    }

    fn insert(&mut self, member: usize) {
        self.0[member / 64] |= 1 << (member % 64);
    }

    fn contains(&self, member: usize) -> bool {
        self.0[member / 64] >> (member % 64) & 1 == 1
    }

    fn and(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & b).collect())
    }

    fn without(&self, other: &Self) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(a, b)| a & !b).collect())
    }

    fn is_within(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).all(|(a, b)| a & !b == 0)
    }

    fn first(&self) -> Option<usize> {
        self.iter().next()
    }

    fn iter(&self) -> impl Iterator<Item = usize> {
        let words = self.0.iter().enumerate().filter(|&(_, &word)| word != 0);
        words.flat_map(|(index, &word)| {
            (0..64).filter(move |bit| word >> bit & 1 == 1).map(move |bit| 64 * index + bit)
        })
    }
}
