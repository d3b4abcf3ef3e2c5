//! How often each pattern of connections occurs among two and three neurons.

use linalg_core::{Real, View, parallel};

use crate::Error;
use crate::network::Sparse;

/// Each class's name, and its count among 2,446 triples in Song et al. (2005).
const CLASSES: [(&str, u64); 16] = [
    ("003", 1375),
    ("012", 579),
    ("102", 274),
    ("021D", 33),
    ("021U", 25),
    ("021C", 41),
    ("111D", 41),
    ("111U", 24),
    ("030T", 9),
    ("030C", 4),
    ("201", 17),
    ("120D", 6),
    ("120U", 5),
    ("120C", 4),
    ("210", 6),
    ("300", 3),
];
/// The width of each of three counters that share a word. It limits the neurons, to far more than
/// fit in memory.
const COUNTER_BITS: usize = 21;

/// How one neuron stands to another: bit 0 if it sends to it, and bit 1 if it receives from it.
type Relation = usize;
const MUTUAL: Relation = 3;

/// The counts of pairs and of the 16 classes of triples in a directed graph.
///
/// ```
/// use fever_net::{Census, row_major};
///
/// let ring = Census::of(row_major(&[0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0], 3, 3)?)?;
/// assert_eq!(ring.triads().find(|triad| triad.count == 1).unwrap().name, "030C");
/// assert!((Census::cortex().reciprocity() - 4.0).abs() < 0.1);
/// # Ok::<(), fever_net::Error>(())
/// ```
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Census {
    /// Unconnected, one-way and mutual.
    pairs: [u64; 3],
    triads: [u64; 16],
}

/// One class of triples.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Triad {
    /// Its numbers of mutual, one-way and unconnected pairs, and a letter for their arrangement:
    /// the names of networkx and igraph.
    pub name: &'static str,
    /// How many there are.
    pub count: u64,
    /// How many there would be if pairs were independent, but each kind as frequent as it is.
    pub expected: f64,
}

impl Triad {
    /// The count over the expected count, if any are expected.
    pub fn ratio(&self) -> Option<f64> {
        (self.expected > 0.0).then(|| self.count as f64 / self.expected)
    }
}

impl Census {
    /// Of the graph with a connection from j to i wherever entry (i, j) is not zero, the diagonal
    /// aside. It costs O(connections x degree).
    ///
    /// # Errors
    /// Unless the matrix is square and finite.
    pub fn of<'a, T: Real>(weights: impl Into<View<'a, T>>) -> Result<Self, Error> {
        let weights = weights.into();
        weights.order()?;
        weights.largest_magnitude()?;
        Ok(Self::count(&Sparse::from_rows(weights.transpose())))
    }

    /// Layer 5 pyramidal cells of rat visual cortex: Song, Sjöström, Reigl, Nelson and Chklovskii
    /// (2005). Its seven most connected classes have counts of one digit.
    pub fn cortex() -> Self {
        Self { pairs: [3312, 495, 218], triads: CLASSES.map(|(_, count)| count) }
    }

    /// The share of the possible connections that exist.
    pub fn density(&self) -> f64 {
        let [_, one_way, mutual] = self.pair_shares();
        one_way / 2.0 + mutual
    }

    /// How many times more mutual pairs there are than chance would give; 0 without connections.
    pub fn reciprocity(&self) -> f64 {
        self.pair_shares()[2] / self.density().powi(2).max(f64::MIN_POSITIVE)
    }

    /// The 16 classes, in the order of networkx and igraph.
    pub fn triads(&self) -> impl Iterator<Item = Triad> + use<> {
        let [none, one_way, mutual] = self.pair_shares();
        let (chances, total) =
            ([none, one_way / 2.0, one_way / 2.0, mutual], self.triads.iter().sum::<u64>() as f64);
        let mut triads: [Triad; 16] = std::array::from_fn(|class| Triad {
            name: CLASSES[class].0,
            count: self.triads[class],
            expected: 0.0,
        });
        for relations in all_relations() {
            triads[class_of(relations)].expected +=
                total * relations.iter().map(|&relation| chances[relation]).product::<f64>();
        }
        triads.into_iter()
    }

    /// For each connected pair, sorts the third neurons by how they stand to the two. Only those
    /// next to both need be visited; the degrees give the rest.
    pub(crate) fn count(outgoing: &Sparse) -> Self {
        let (neurons, neighbours) = (outgoing.len(), neighbours(outgoing));
        let work = 8 * outgoing.entries().pow(2) / neurons.max(1);
        let parts = parallel::map_ranges(neurons, neurons.div_ceil(32), work, |range| {
            let (mut marks, mut table) = (vec![0u64; neurons], [[[0u64; 4]; 4]; 4]);
            for first in range {
                let around = || {
                    (1..4).flat_map(|relation| {
                        neighbours[first][relation]
                            .iter()
                            .map(move |&other| (relation, other as usize))
                    })
                };
                around().for_each(|(relation, other)| {
                    marks[other] = 1 << (COUNTER_BITS * (relation - 1))
                });
                for (relation, second) in around().filter(|&(_, second)| second > first) {
                    tally(
                        &mut table[relation],
                        relation,
                        &neighbours[first],
                        &neighbours[second],
                        &marks,
                    );
                }
                around().for_each(|(_, other)| marks[other] = 0);
            }
            table
        });

        let mut triads = [0; 16];
        let mut connected_pairs = [1; 16];
        for relations @ [pair, from_first, from_second] in
            all_relations().filter(|relations| relations[0] != 0)
        {
            triads[class_of(relations)] +=
                parts.iter().map(|table| table[pair][from_first][from_second]).sum::<u64>();
            connected_pairs[class_of(relations)] =
                relations.iter().filter(|&&relation| relation != 0).count() as u64;
        }
        triads.iter_mut().zip(connected_pairs).for_each(|(count, times_met)| *count /= times_met);
        let size = neurons as u64;
        let all_pairs = size * size.saturating_sub(1) / 2;
        triads[0] = all_pairs * size.saturating_sub(2) / 3 - triads.iter().sum::<u64>();
        let ends = |relation: Relation| {
            neighbours.iter().map(|lists| lists[relation].len() as u64).sum::<u64>()
        };
        Self { pairs: [all_pairs - ends(1) - ends(MUTUAL) / 2, ends(1), ends(MUTUAL) / 2], triads }
    }

    fn pair_shares(&self) -> [f64; 3] {
        self.pairs.map(|count| count as f64 / self.pairs.iter().sum::<u64>().max(1) as f64)
    }
}

/// Each neuron's neighbours, by its relation to them.
fn neighbours(outgoing: &Sparse) -> Vec<[Vec<u32>; 4]> {
    let (incoming, mut relations) = (outgoing.transposed(), vec![0; outgoing.len()]);
    let of_neuron = |neuron: usize| {
        let sides = || {
            outgoing
                .line(neuron)
                .map(|(other, _)| (other, 1))
                .chain(incoming.line(neuron).map(|(other, _)| (other, 2)))
        };
        sides()
            .filter(|&(other, _)| other != neuron)
            .for_each(|(other, bit)| relations[other] |= bit);
        let mut lists: [Vec<u32>; 4] = Default::default();
        sides()
            .for_each(|(other, _)| lists[std::mem::take(&mut relations[other])].push(other as u32));
        lists[0] = Vec::new();
        lists
    };
    (0..outgoing.len()).map(of_neuron).collect()
}

/// Adds the third neurons of one connected pair to `table`, by their relations to the two. `marks`
/// holds a unit in the counter of the first neuron's relation to each.
fn tally(
    table: &mut [[u64; 4]; 4],
    pair: Relation,
    first: &[Vec<u32>; 4],
    second: &[Vec<u32>; 4],
    marks: &[u64],
) {
    let mut only_first =
        [0, 1, 2, 3].map(|relation| first[relation].len() as u64 - u64::from(relation == pair));
    let mut neither = marks.len() as u64 - 2 - only_first.iter().sum::<u64>();
    for from_second in 1..4 {
        let counters: u64 = second[from_second].iter().map(|&other| marks[other as usize]).sum();
        let mut only_second =
            second[from_second].len() as u64 - u64::from(from_second == reversed(pair));
        for from_first in 1..4 {
            let both = counters >> (COUNTER_BITS * (from_first - 1)) & ((1 << COUNTER_BITS) - 1);
            table[from_first][from_second] += both;
            only_first[from_first] -= both;
            only_second -= both;
        }
        table[0][from_second] += only_second;
        neither -= only_second;
    }
    (1..4).for_each(|from_first| table[from_first][0] += only_first[from_first]);
    table[0][0] += neither;
}

fn reversed(relation: Relation) -> Relation {
    [0, 2, 1, MUTUAL][relation]
}

/// The relations of neuron 0 to 1, of 0 to 2, and of 1 to 2.
fn all_relations() -> impl Iterator<Item = [Relation; 3]> {
    (0..64).map(|code| [code & 3, code >> 2 & 3, code >> 4])
}

fn class_of([a, b, c]: [Relation; 3]) -> usize {
    let views = [[a, b], [reversed(a), c], [reversed(b), reversed(c)]];
    let some_neuron = |one: Relation, other: Relation| {
        views.contains(&[one, other]) || views.contains(&[other, one])
    };
    let count =
        |kinds: &[Relation]| [a, b, c].iter().filter(|relation| kinds.contains(relation)).count();
    let letter = match (count(&[MUTUAL]), count(&[1, 2])) {
        (1, 1) => {
            if some_neuron(MUTUAL, 2) {
                "D"
            } else {
                "U"
            }
        }
        (0, 3) => {
            if some_neuron(1, 1) {
                "T"
            } else {
                "C"
            }
        }
        (_, 2) if some_neuron(1, 1) => "D",
        (_, 2) if some_neuron(2, 2) => "U",
        (_, 2) => "C",
        _ => "",
    };
    let name = format!("{}{}{}{letter}", count(&[MUTUAL]), count(&[1, 2]), count(&[0]));
    CLASSES.iter().position(|&(class, _)| class == name).expect("every triple has a class")
}
