//! Text in an invented language, about as hard to predict as English.

use itertools::Itertools;
use rand::seq::IndexedRandom;
use rand::{Rng, RngExt};

const ONSETS: &str = "t t th th s s h h w m n r l d b c f g p y v k st sh ch wh gr pl tr br";
const VOWELS: &str = "e e e e a a a o o i i u ea ou ee oo ai";
const CODAS: &str = "n n t t r r s s d d l m ng nd ll st ck p";

/// Exactly `length` bytes of sentences from a fresh vocabulary.
pub(crate) fn prose(length: usize, rng: &mut impl Rng) -> Vec<u8> {
    let grammar = Grammar::new(rng);
    let mut text = String::new();
    while text.len() < length {
        text += &grammar.sentence(rng);
    }
    text.truncate(length);
    text.into_bytes()
}

struct Grammar {
    articles: Words,
    links: Words,
    adjectives: Words,
    nouns: Words,
    verbs: Words,
}

impl Grammar {
    fn new(rng: &mut impl Rng) -> Self {
        Self {
            articles: Words::new(30, 1, "", rng),
            links: Words::new(50, 1, "", rng),
            adjectives: Words::new(600, 2, "y", rng),
            nouns: Words::new(2500, 2, "", rng),
            verbs: Words::new(1000, 2, "ed", rng),
        }
    }

    fn sentence(&self, rng: &mut impl Rng) -> String {
        let mut words = self.noun_phrase(rng);
        words.push(self.verbs.pick(rng));
        words.extend(self.noun_phrase(rng));
        while rng.random_bool(0.4) {
            words.push(self.links.pick(rng));
            words.extend(self.noun_phrase(rng));
        }
        let mut sentence = words.join(" ") + if rng.random_bool(0.2) { ".\n" } else { ". " };
        sentence[..1].make_ascii_uppercase();
        sentence
    }

    fn noun_phrase(&self, rng: &mut impl Rng) -> Vec<&str> {
        let mut words = vec![self.articles.pick(rng)];
        if rng.random_bool(0.3) {
            words.push(self.adjectives.pick(rng));
        }
        words.push(self.nouns.pick(rng));
        words
    }
}

/// A class of words, from the commonest to the rarest.
struct Words(Vec<String>);

impl Words {
    fn new(count: usize, most_syllables: usize, ending: &str, rng: &mut impl Rng) -> Self {
        let sounds = [ONSETS, VOWELS, CODAS].map(|list| list.split(' ').collect_vec());
        let mut word = || {
            // Every syllable is an onset and a vowel, and half of the words close on a coda.
            let open = sounds[..2].iter().cycle().take(2 * rng.random_range(1..=most_syllables));
            let slots = open.chain(rng.random_bool(0.5).then_some(&sounds[2]));
            slots.filter_map(|choices| choices.choose(rng)).join("") + ending
        };
        Self((0..count).map(|_| word()).collect())
    }

    /// Ranks follow Zipf's law, with the flatter head that Mandelbrot fitted to English.
    fn pick(&self, rng: &mut impl Rng) -> &str {
        const OFFSET: f64 = 3.7;
        let rank = OFFSET * ((self.0.len() as f64 / OFFSET + 1.0).powf(rng.random()) - 1.0);
        &self.0[(rank as usize).min(self.0.len() - 1)]
    }
}
