//! The lowest predictor: the network and the memory, which learn together from one error.

mod search;

use fearless_simd::{Level, dispatch, prelude::*};

use crate::lanes::{LANES, Row, load, odds, one_hot};
use crate::memory::{Cues, Evidence, Memory, Thread};
use crate::network::{Activity, Network};
use crate::scene::Scene;
use crate::tree::{self, MAX_DIGITS, Node};
use crate::{Code, Codebook, Hpm, Score};

/// A choice predicted this closely is a foregone conclusion, with nothing to teach.
const FOREGONE: f32 = 0.01;

#[derive(Clone)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Predictor {
    network: Network,
    memory: Option<Memory>,
    /// How many symbols have passed through each node of the tree.
    visits: Vec<u64>,
    /// The most frequent symbol, which is taken to end words: in most text, the space.
    separator: usize,
    pub(crate) place: Place,
}

/// A position in a stream. It is small, so that generation can wander off with a copy.
#[derive(Clone, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub(crate) struct Place {
    thread: Thread,
    latest: usize,
}

/// All that the predictor makes of the past at one moment. One serves for moment after moment.
#[derive(Default)]
pub(crate) struct Outlook {
    activity: Activity,
    cues: Cues,
    /// For each node on the path of the symbol that came.
    path: [Choice; MAX_DIGITS],
}

/// The prediction at one node.
#[derive(Default)]
struct Choice {
    evidence: Evidence,
    /// The children's probabilities are their odds times the scale.
    odds: Row,
    scale: f64,
}

impl Choice {
    #[inline(always)]
    fn share(&self, digit: usize) -> f64 {
        f64::from(self.odds[digit]) * self.scale
    }
}

impl Predictor {
    pub(crate) fn new(settings: &Hpm, scene: Scene<'_>) -> Self {
        Self {
            network: Network::new(settings, scene.inputs.len()),
            memory: settings.memory.then(Memory::new),
            visits: vec![0; tree::nodes(settings.alphabet, true)],
            separator: 0,
            place: Place::default(),
        }
    }

    /// How many of the symbols that it has learned lie under `node`.
    pub(crate) fn visits(&self, node: Node) -> u64 {
        self.visits[node.index]
    }

    /// Sets `outlook`.
    pub(crate) fn look(
        &self,
        settings: &Hpm,
        place: &Place,
        scene: Scene<'_>,
        outlook: &mut Outlook,
    ) {
        if let Some(memory) = &self.memory {
            memory.cue(&place.thread, scene.cues, &mut outlook.cues);
        }
        self.network.see(settings, scene.inputs, place.latest, &mut outlook.activity);
    }

    /// Starts to fetch what the memory needs for the second of two coming `symbols`, which has `scene`.
    pub(crate) fn foresee(&self, settings: &Hpm, scene: Scene<'_>, symbols: [u16; 2]) {
        if let Some(memory) = &self.memory {
            let (mut thread, [first, second]) = (self.place.thread.clone(), symbols);
            thread.advance(first, usize::from(first) == self.separator);
            memory.prefetch(&thread, scene.cues, Node::root(settings.alphabet), second.into());
        }
    }

    /// Moves `place` past `symbol`, which came after `outlook`.
    pub(crate) fn pass(&self, place: &mut Place, outlook: &Outlook, symbol: usize) {
        place.pass(outlook, symbol, self.separator);
    }

    /// Scores the prediction of `symbol`, whose code came as `code`, and then learns it.
    pub(crate) fn take(
        &mut self,
        (settings, codebook): (&Hpm, &Codebook),
        scene: Scene<'_>,
        (symbol, code): (usize, &Code),
        outlook: &mut Outlook,
    ) -> Score {
        let root = Node::root(settings.alphabet);
        let mut nodes = [root; MAX_DIGITS + 1];
        nodes.iter_mut().zip(root.path(symbol)).for_each(|(place, node)| *place = node);
        let (leaf, nodes) = (nodes[root.height as usize], &nodes[..root.height as usize]);

        self.look(settings, &self.place, scene, outlook);
        let mut probability = 1.0;
        for (&node, choice) in nodes.iter().zip(&mut outlook.path) {
            self.judge(settings, (&outlook.activity, &outlook.cues), node, choice);
            probability *= choice.share(node.digit(symbol));
        }
        let is_right = !self.has_rival(settings, outlook, symbol, probability);
        let recall = settings.recall.then(|| self.recall(settings, outlook, codebook, code));

        self.learn(settings, outlook, nodes, symbol);
        nodes.iter().chain([&leaf]).for_each(|node| self.visits[node.index] += 1);
        if self.visits[leaf.index] > self.visits[leaf.index - symbol + self.separator] {
            self.separator = symbol;
        }
        self.place.pass(outlook, symbol, self.separator);
        Score { bits: probability.recip().log2(), is_right, recall }
    }

    fn judge(
        &self,
        settings: &Hpm,
        (activity, cues): (&Activity, &Cues),
        node: Node,
        choice: &mut Choice,
    ) {
        dispatch!(Level::new(), simd => {
            let mut logits = self.network.logits(simd, activity, node.index);
            if let Some(memory) = &self.memory {
                logits += memory.logits(simd, cues, node, &mut choice.evidence);
            }
            let odds = odds(simd, logits, node.children(settings.alphabet));
            odds.store_slice(&mut choice.odds);
            let (low, high) = odds.widen();
            choice.scale = (low + high).reduce_sum().recip();
        });
    }

    fn learn(&mut self, settings: &Hpm, outlook: &mut Outlook, nodes: &[Node], symbol: usize) {
        let (Self { network, memory, .. }, Outlook { activity, cues, path }) = (self, outlook);
        dispatch!(Level::new(), simd => {
            let mut has_learned = false;
            for (node, choice) in nodes.iter().zip(&*path) {
                let digit = node.digit(symbol) % LANES;
                let miss = 1.0 - choice.share(digit) as f32;
                if miss > FOREGONE {
                    let errors = one_hot(simd, digit) - load(simd, &choice.odds) * choice.scale as f32;
                    network.learn_node(simd, settings, activity, node.index, errors);
                    if let Some(memory) = memory {
                        memory.learn(simd, &choice.evidence, errors, miss);
                    }
                    has_learned = true;
                }
                if let Some(memory) = memory {
                    memory.count(&choice.evidence, digit);
                }
            }
            if has_learned {
                network.learn_inputs(simd, activity);
            }
        });
        if let Some(memory) = memory {
            memory.record(cues, symbol as u16, settings.memory_limit);
        }
    }

    /// Whether each part of a loaded predictor suits the settings, which gave `new`.
    #[cfg(feature = "serde")]
    pub(crate) fn soundness(&self, settings: &Hpm, new: &Self) -> [(&'static str, bool); 3] {
        let has_memory = self.memory.as_ref().map(|memory| memory.is_valid(settings));
        let has_counts = self.visits.len() == new.visits.len()
            && self.visits.iter().all(|&visits| visits < 1 << 60)
            && self.separator < settings.alphabet;
        [
            ("network", self.network.is_like(&new.network)),
            ("memory", has_memory == settings.memory.then_some(true)),
            ("counts", has_counts),
        ]
    }
}

impl Place {
    fn pass(&mut self, outlook: &Outlook, symbol: usize, separator: usize) {
        self.latest = symbol;
        self.thread.follow(&outlook.cues);
        self.thread.advance(symbol as u16, symbol == separator);
    }
}
