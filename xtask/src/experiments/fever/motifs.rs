//! The wiring of a network, beside that of cortex.

use anyhow::Result;
use fever_net::{Census, Dictionary, Rule};
use itertools::{Itertools, iproduct};
use latentia_io::plot::{Figure, Panel};
use nalgebra::DMatrix;
use rand::seq::SliceRandom;
use rand::{Rng, RngExt};
use statrs::statistics::Statistics;

use super::{DIMENSIONS, NEURONS, connect, random_dictionary, synapse_matrix};
use crate::repro::{Claim, Context, Experiment, Outcome};

pub(super) const EXPERIMENT: Experiment = Experiment {
    name: "fever-motifs",
    summary: "Counts the motifs among the excitatory synapses of 288 neurons with Gabor features of \
              6 x 6 pixels, under Dale's law, beside those of rat visual cortex (Song et al. 2005). \
              Chance keeps the frequencies of one-way and mutual pairs.",
    data: &[],
    run,
};

/// Pairs whose features have at least this cosine are tuned alike.
const ALIKE: f64 = 0.5;

fn run(Context { rng, .. }: &mut Context) -> Result<Outcome> {
    let dictionary = Dictionary::gabor(NEURONS, DIMENSIONS.isqrt(), rng.random())?;
    let weights = synapse_matrix(&connect(Rule::Dale, &dictionary)?);
    let shuffled = shuffle(&weights, rng);
    let [ours, by_chance, cortex] =
        [Census::of(&weights)?, Census::of(&shuffled)?, Census::cortex()];
    let unstructured = connect(Rule::BasisPursuit, &random_dictionary(rng)?)?.census();
    let features = dictionary.to_matrix();
    let cosines = &features * features.transpose();

    let mut outcome = Outcome::default();
    let is_reciprocal = |who: &str, census: &Census| {
        let sentence = format!("{who}, mutual pairs are common: times chance");
        Claim::at_least(sentence, census.reciprocity(), 2.0)
    };
    outcome.claim(is_reciprocal("As in cortex", &ours));
    outcome.control(is_reciprocal("With shuffled synapses", &by_chance));
    let is_clustered = |who: &str, census: &Census| {
        let sentence = format!("{who}, triples with all pairs connected are common: times chance");
        Claim::at_least(sentence, triangles(census), 1.2)
    };
    outcome.claim(is_clustered("As in cortex", &ours));
    outcome.control(is_clustered("With basis pursuit on random features", &unstructured));
    let likes_alike = |who: &str, weights: &DMatrix<f64>| {
        let alike = pairs().filter(|&pair| cosines[pair] >= ALIKE);
        let sentence = format!("{who}, neurons tuned alike connect more: times the density");
        Claim::at_least(sentence, connected(weights, alike) / ours.density(), 2.0)
    };
    outcome.claim(likes_alike("In the network", &weights));
    outcome.control(likes_alike("With shuffled synapses", &shuffled));
    let summary = |census: &Census| [census.density(), census.reciprocity(), triangles(census)];
    outcome.note(format!(
        "Density, reciprocity and triangles are {:.2?} here, {:.2?} in cortex, and {:.2?} on random \
         features. Those come close on the first two, so such a match is weak evidence for the theory.",
        summary(&ours),
        summary(&cortex),
        summary(&unstructured)
    ));
    outcome.record("density, reciprocity and triangles", 2, summary(&ours));

    let tuning = |weights: &DMatrix<f64>| {
        let bins = pairs().into_group_map_by(|&pair| (5.0 * cosines[pair]).round() as i32);
        let bins = bins.into_iter().sorted().filter(|(_, pairs)| pairs.len() >= 50);
        bins.map(|(bin, pairs)| (f64::from(bin) / 5.0, connected(weights, pairs))).collect_vec()
    };
    let tuning = Panel::new("Tuning", "cosine of the two features", "probability of a synapse")
        .line("network", tuning(&weights))
        .dashed("shuffled", tuning(&shuffled));
    let triads = |title: &str, is_shown: fn(&str) -> bool| {
        let ratios = |census: &Census| {
            let shown = census.triads().filter(|triad| is_shown(triad.name));
            shown.filter_map(|triad| Some((triad.name, triad.ratio()?))).collect_vec()
        };
        Panel::new(title, "class of triple", "times chance")
            .bars("network", ratios(&ours))
            .bars("cortex", ratios(&cortex))
    };
    outcome.figure(
        Figure::new("Wiring under Dale's law, beside cortex")
            .panel(triads("Some pair unconnected", |name| !is_triangle(name)))
            .panel(triads("All pairs connected", is_triangle))
            .panel(histogram(&weights))
            .panel(tuning),
    );
    Ok(outcome)
}

/// Every ordered pair of different neurons.
fn pairs() -> impl Iterator<Item = (usize, usize)> {
    iproduct!(0..NEURONS, 0..NEURONS).filter(|(receiver, sender)| receiver != sender)
}

/// The share of `pairs` that have a synapse.
fn connected(weights: &DMatrix<f64>, pairs: impl IntoIterator<Item = (usize, usize)>) -> f64 {
    pairs.into_iter().map(|pair| f64::from(weights[pair] != 0.0)).mean()
}

/// The same weights, between random pairs.
fn shuffle(weights: &DMatrix<f64>, rng: &mut impl Rng) -> DMatrix<f64> {
    let (mut places, mut shuffled) = (pairs().collect_vec(), DMatrix::zeros(NEURONS, NEURONS));
    places.shuffle(rng);
    pairs().zip(places).for_each(|(from, to)| shuffled[to] = weights[from]);
    shuffled
}

/// The third digit of a class's name counts its unconnected pairs.
fn is_triangle(name: &str) -> bool {
    name[2..].starts_with('0')
}

/// The count of triangles over chance's. They are pooled, because cortex has few of each class.
fn triangles(census: &Census) -> f64 {
    let classes = || census.triads().filter(|triad| is_triangle(triad.name));
    classes().map(|triad| triad.count as f64).sum::<f64>()
        / classes().map(|triad| triad.expected).sum::<f64>()
}

/// The weights in bins of a quarter of a decade.
fn histogram(weights: &DMatrix<f64>) -> Panel {
    let synapses = weights.iter().filter(|&&weight| weight > 0.0);
    let bins = synapses.counts_by(|weight| (4.0 * weight.log10()).round() as i32);
    let outline = bins.into_iter().sorted().flat_map(|(bin, count)| {
        [-0.5, 0.5].map(|edge| (10f64.powf((f64::from(bin) + edge) / 4.0), count as f64))
    });
    Panel::new("Weights", "weight", "synapses").line("", outline).log_x()
}
