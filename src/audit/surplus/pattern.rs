//! Finds a short regular expression that matches many addresses of one set, and none of another.

use std::sync::LazyLock;

use hashbrown::{HashMap, HashSet};
use regex::{Regex, escape};

use crate::Error;
use crate::site::Address;

/// Enough for a wiki's actions, and few enough to read.
const MAX_FEATURES: usize = 6;
/// Each try walks the whole crawl's links.
const MAX_TRIES: usize = 2 * MAX_FEATURES;

pub(super) struct Pattern {
    pub(super) regex: String,
    /// How many of the surplus addresses it matches.
    pub(super) matches: usize,
}

impl Pattern {
    /// Adds the feature that most of the remaining surplus has, for as long as the result `is_harmless`.
    pub(super) fn choose(
        surplus: &HashSet<&str>,
        wanted: &HashSet<&str>,
        is_harmless: impl Fn(&str) -> Result<bool, Error>,
    ) -> Result<Self, Error> {
        let mut barred: HashSet<Feature> = wanted.iter().flat_map(|url| features(url)).collect();
        let mut left: Vec<HashSet<Feature>> =
            surplus.iter().map(|url| features(url).collect()).collect();
        let mut chosen = Vec::new();
        for _ in 0..MAX_TRIES {
            let mut counts = HashMap::<&Feature, usize>::new();
            for feature in left.iter().flatten().filter(|&feature| !barred.contains(feature)) {
                *counts.entry(feature).or_default() += 1;
            }
            let common =
                counts.into_iter().filter(|&(_, count)| count > 1 && chosen.len() < MAX_FEATURES);
            let Some((best, _)) = common.max_by_key(|&(feature, count)| (count, feature)) else {
                break;
            };
            let with_best = [&chosen[..], std::slice::from_ref(best)].concat();
            let best = best.clone();
            if is_harmless(&regex_of(&with_best))? {
                left.retain(|features| !features.contains(&best));
                chosen = with_best;
            }
            barred.insert(best);
        }
        Ok(Self { regex: regex_of(&chosen), matches: surplus.len() - left.len() })
    }
}

fn regex_of(features: &[Feature]) -> String {
    let (mut names, mut patterns) = (Vec::new(), Vec::new());
    for feature in features {
        match feature {
            Feature::Parameter(name) => names.push(name.as_str()),
            Feature::Path(pattern) => patterns.push(pattern.clone()),
        }
    }
    patterns.extend(match &names[..] {
        [] => None,
        [name] => Some(format!("[?&]{name}=")),
        _ => Some(format!("[?&]({})=", names.join("|"))),
    });
    patterns.join("|")
}

/// The `name=value` pairs of an address's query.
pub(super) fn parameters(url: &str) -> impl Iterator<Item = &str> {
    url.split_once('?').into_iter().flat_map(|(_, query)| query.split('&'))
}

/// A part of an address that a pattern can look for.
#[derive(PartialEq, Eq, PartialOrd, Ord, Hash, Clone)]
enum Feature {
    /// As a regular expression.
    Path(String),
    /// Its name, likewise.
    Parameter(String),
}

/// Only plain words, so that the pattern is safe between a shell's quotes.
fn features(url: &str) -> impl Iterator<Item = Feature> {
    let is_plain = |text: &&str| {
        !text.is_empty()
            && text.bytes().all(|it| it.is_ascii_alphanumeric() || b"-_.%:".contains(&it))
    };
    let names = parameters(url).filter_map(|pair| Some(pair.split_once('=')?.0)).filter(is_plain);
    let path = Address::of(Address::of(url).without_query()).path();
    let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
    let folders = folders.split('/').filter(is_plain).map(|name| format!("/{}/", escape(name)));
    let with_query =
        url.contains('?').then_some(file).filter(|file| file.is_empty() || is_plain(file));
    let paths = folders
        .chain(Some(file).filter(is_plain).map(numbered))
        .chain(with_query.map(|file| format!(r"/{}\?", escape(file))));
    names.map(|name| Feature::Parameter(escape(name))).chain(paths.map(Feature::Path))
}

/// The pattern of a file name with any numbers in place of its own, so that `print7.html` and
/// `print12.html` share one.
fn numbered(file: &str) -> String {
    static NUMBER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new("[0-9]+").expect("a constant pattern"));
    format!(r"/{}(\?|$)", NUMBER.replace_all(&escape(file), r"\d+"))
}
