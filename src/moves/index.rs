//! Finds the texts that are most like a given one, by the cosine of their tf-idf vectors.
//!
//! A search looks up only a text's weightiest words, and each word lists only the texts in which it
//! weighs most. So its cost does not grow with the number of texts.

use hashbrown::HashMap;

use super::sketch::Sketch;
use crate::sort::IndirectSort;

const WORDS_LOOKED_UP: usize = 24;
const TEXTS_PER_WORD: usize = 32;
/// How many texts that share words with the given one are compared with it in full.
const TEXTS_COMPARED: usize = 8;
/// A heading or an id that more texts have tells nothing.
const MAX_NAMESAKES: usize = 4;
/// What the same heading adds to the cosine, and the same id too.
const NAME_BONUS: f32 = 0.15;
const KEY_WORDS: usize = 3;
const MIN_KEY_WORD_COUNT: u32 = 3;

/// The weight of each word, sorted by word. The squares add up to 1.
type Vector = Vec<(u32, f32)>;

/// The texts of one site.
pub(super) struct Index<'a> {
    pub(super) sketches: &'a [&'a Sketch],
    vectors: Vec<Vector>,
    /// By word: its weight in a text, and that text's position.
    postings: HashMap<u32, Vec<(f32, usize)>>,
    /// The positions of the texts, by the hash of their heading, their id or all their words.
    by_name: HashMap<u64, Vec<usize>>,
}

/// A text that a search has found.
#[derive(Clone, Copy)]
pub(super) struct Neighbour {
    pub(super) position: usize,
    /// The cosine, plus the bonus for each name that is the same.
    pub(super) score: f32,
}

impl<'a> Index<'a> {
    /// The indexes of two sites, in which a word has the same weight.
    pub(super) fn of_both(sites: [&'a [&'a Sketch]; 2]) -> [Self; 2] {
        let mut texts_with = HashMap::<u32, u32>::new();
        for (word, _) in sites.into_iter().flatten().flat_map(|sketch| &sketch.word_counts) {
            *texts_with.entry(*word).or_default() += 1;
        }
        let total = (sites[0].len() + sites[1].len()) as f32;
        let idf = |word| (1.0 + total / texts_with[&word] as f32).ln();
        let (old, new) = rayon::join(|| Self::new(sites[0], &idf), || Self::new(sites[1], &idf));
        [old, new]
    }

    fn new(sketches: &'a [&'a Sketch], idf: &dyn Fn(u32) -> f32) -> Self {
        let (mut postings, mut by_name) =
            (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        let mut vectors = Vec::with_capacity(sketches.len());
        for (position, sketch) in sketches.iter().enumerate() {
            let weigh =
                |&(word, count): &(u32, u32)| (word, (1.0 + (count as f32).ln()) * idf(word));
            let mut vector: Vector = sketch.word_counts.iter().map(weigh).collect();
            let length = vector.iter().map(|(_, weight)| weight * weight).sum::<f32>().sqrt();
            for (word, weight) in &mut vector {
                *weight /= length;
                let texts = postings.entry(*word).or_default();
                texts.push((*weight, position));
                if texts.len() == 2 * TEXTS_PER_WORD {
                    keep_greatest(texts, TEXTS_PER_WORD);
                }
            }
            vectors.push(vector);
            names(sketch).for_each(|name| by_name.entry(name).or_default().push(position));
        }
        postings.values_mut().for_each(|texts| keep_greatest(texts, TEXTS_PER_WORD));
        Self { sketches, vectors, postings, by_name }
    }

    /// The words that a text is about: the weightiest of those that its body repeats.
    pub(super) fn key_words(&self, position: usize) -> Vec<u32> {
        let sketch = self.sketches[position];
        let counts = self.vectors[position]
            .iter()
            .map(|&(word, weight)| (word, weight, sketch.count_in_body(word)));
        let repeated = counts.filter(|&(.., count)| count >= MIN_KEY_WORD_COUNT);
        let mut words: Vec<_> = repeated.map(|(word, weight, _)| (weight, word as usize)).collect();
        keep_greatest(&mut words, KEY_WORDS);
        words.into_iter().map(|(_, word)| word as u32).collect()
    }

    /// The texts that are most like the one at `position` in `other`, best first.
    pub(super) fn nearest(&self, other: &Self, position: usize) -> Vec<Neighbour> {
        let (sketch, vector) = (other.sketches[position], &other.vectors[position]);
        let shared = vector.iter().filter(|(word, _)| self.postings.contains_key(word));
        let mut words: Vec<_> = shared.map(|&(word, weight)| (weight, word as usize)).collect();
        keep_greatest(&mut words, WORDS_LOOKED_UP);
        let mut sums = HashMap::<usize, f32>::new();
        for (weight, word) in words {
            for (other_weight, position) in &self.postings[&(word as u32)] {
                *sums.entry(*position).or_default() += weight * other_weight;
            }
        }
        let mut best: Vec<_> = sums.into_iter().map(|(position, sum)| (sum, position)).collect();
        keep_greatest(&mut best, TEXTS_COMPARED);

        let namesakes = names(sketch).filter_map(|name| self.by_name.get(&name));
        let namesakes = namesakes.filter(|texts| texts.len() <= MAX_NAMESAKES).flatten().copied();
        let mut positions: Vec<usize> =
            best.into_iter().map(|(_, at)| at).chain(namesakes).collect();
        positions.sort_unstable();
        positions.dedup();
        let scored = |position: usize| {
            let found = self.sketches[position];
            let names = u8::from(sketch.has_heading_of(found)) + u8::from(sketch.has_id_of(found));
            let score = cosine(vector, &self.vectors[position]) + NAME_BONUS * f32::from(names);
            Neighbour { position, score }
        };
        let mut found: Vec<Neighbour> = positions.into_iter().map(scored).collect();
        found.indirect_sort_by(|a, b| b.score.total_cmp(&a.score));
        found
    }
}

fn names(sketch: &Sketch) -> impl Iterator<Item = u64> {
    // The same words as a heading and as an id are two names.
    [sketch.heading_hash, sketch.id_hash.rotate_left(1), sketch.text_hash]
        .into_iter()
        .filter(|&hash| hash != 0)
}

/// Ties go to the lower number, so that the result is the same in every run.
fn keep_greatest(items: &mut Vec<(f32, usize)>, count: usize) {
    if items.len() > count {
        items.select_nth_unstable_by(count, |a, b| b.0.total_cmp(&a.0).then(a.1.cmp(&b.1)));
        items.truncate(count);
    }
}

fn cosine(one: &Vector, other: &Vector) -> f32 {
    let (short, mut long) =
        if one.len() < other.len() { (one, &other[..]) } else { (other, &one[..]) };
    let is_far_longer = long.len() > 8 * short.len();
    let mut sum = 0.0;
    for &(word, weight) in short {
        let is_before = |entry: &(u32, f32)| entry.0 < word;
        let skipped = match is_far_longer {
            true => long.partition_point(is_before),
            false => long.iter().take_while(|entry| is_before(entry)).count(),
        };
        long = &long[skipped..];
        sum += long.first().filter(|entry| entry.0 == word).map_or(0.0, |entry| weight * entry.1);
    }
    sum
}
