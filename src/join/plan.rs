//! What a caller can ask of a join.

use std::fmt;

/// Which rows a join gives.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// Each pair of rows with equal keys.
    #[default]
    Inner,
    /// The same, and each left row without a match, filled out with NULLs.
    Left,
    /// Each left row that has a match, once.
    Semi,
    /// Each left row that has none.
    Anti,
    /// Every pair of rows. It takes no key.
    Cross,
    /// Each left row, its key being a list, cut down to the items that have a match.
    Lateral,
}

/// How equal keys are found.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Algorithm {
    /// Compare every pair: time N².
    NestedLoop,
    /// Look one side up in a hash table of the other: time N.
    #[default]
    Hash,
    /// Sort both sides and walk them together: time N log N.
    SortMerge,
    /// Copy the tables into SQLite, index the right one, and ask in SQL.
    Sqlite,
}

/// How the rows are shared out between threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Partitioning {
    /// Deal out the larger side, and give every thread all of the smaller.
    Broadcast,
    /// Cut both sides at the same key values.
    Range,
    /// Send each row where the hash of its key says.
    Hash,
}

impl fmt::Display for Algorithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::NestedLoop => "nested-loop",
            Self::Hash => "hash",
            Self::SortMerge => "sort-merge",
            Self::Sqlite => "sqlite",
        })
    }
}

impl fmt::Display for Partitioning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Broadcast => "broadcast",
            Self::Range => "range",
            Self::Hash => "hash",
        })
    }
}

/// One column of a key, as each side names it.
#[derive(Clone, Debug)]
pub(super) struct On {
    pub(super) left: String,
    pub(super) right: String,
    pub(super) ignore_case: bool,
}

/// A join's settings, to be run on any two tables.
///
/// Whatever the algorithm and partitioning, duplicate keys multiply, NULL matches nothing, and
/// text meets a number as a number. The result has the left columns and then the right ones
/// without the key. Its order is unspecified, but the same on every run.
#[derive(Clone, Debug, Default)]
pub struct Join {
    pub(super) kind: Kind,
    pub(super) on: Vec<On>,
    pub(super) algorithm: Algorithm,
    pub(super) partitioning: Option<Partitioning>,
    pub(super) threads: usize,
    pub(super) bounds: Vec<String>,
    pub(super) suffixes: Option<[String; 2]>,
}

impl Join {
    /// A hash join on one thread, with no key yet.
    pub fn new(kind: Kind) -> Self {
        Self { kind, ..Self::default() }
    }

    /// Adds a column to the key. The names ignore case.
    pub fn on(mut self, left: &str, right: &str) -> Self {
        self.on.push(On { left: left.into(), right: right.into(), ignore_case: false });
        self
    }

    /// Adds a column to the key whose text matches in any case, in any alphabet.
    pub fn on_ignoring_case(mut self, left: &str, right: &str) -> Self {
        self.on.push(On { left: left.into(), right: right.into(), ignore_case: true });
        self
    }

    /// Chooses the algorithm.
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm, ..self }
    }

    /// Runs the algorithm on several threads.
    pub fn parallel(self, partitioning: Partitioning) -> Self {
        Self { partitioning: Some(partitioning), ..self }
    }

    /// How many threads a parallel join has. The default, 0, means one for each core.
    pub fn threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Where [`Partitioning::Range`] cuts the key's first column, in place of sampled values.
    /// Each bound is the lowest value of its range.
    pub fn bounds(self, bounds: impl IntoIterator<Item = impl ToString>) -> Self {
        Self { bounds: bounds.into_iter().map(|bound| bound.to_string()).collect(), ..self }
    }

    /// What to add to a name that both sides have. The default is nothing and `_right`.
    pub fn suffixes(self, left: &str, right: &str) -> Self {
        Self { suffixes: Some([left.into(), right.into()]), ..self }
    }
}
