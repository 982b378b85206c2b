//! What only the reader of a page can notice about its markup. Audits report it later.

use super::Place;
use super::limits::{Budget, TooComplex};
use super::places;

/// A longer value is known by its beginning.
const MAX_VALUE_CHARACTERS: usize = 200;
/// What each flaw counts for beyond its value, towards the limit on extracted data.
const BYTES_PER_FLAW: usize = 48;

/// Why a piece of markup does not do what its author meant, or cannot be checked.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum FlawKind {
    /// Markdown's `[text][label]` without a definition of the label.
    UndefinedReference,
    /// Markdown's `[text]()`.
    EmptyLink,
    /// A relative link to one of GitHub's own pages. It is no mistake, but no file tells if it works.
    GitHubPage,
    MalformedMdx,
    CanonicalOutsideHead,
    HreflangOutsideHead,
    RelativeHreflang,
    MalformedJsonLd,
}

impl FlawKind {
    /// The name by which SQL knows it.
    pub(crate) fn as_str(self) -> &'static str {
        match self {
            Self::UndefinedReference => "undefined-reference",
            Self::EmptyLink => "empty-link",
            Self::GitHubPage => "github-page",
            Self::MalformedMdx => "malformed-mdx",
            Self::CanonicalOutsideHead => "canonical-outside-head",
            Self::HreflangOutsideHead => "hreflang-outside-head",
            Self::RelativeHreflang => "relative-hreflang",
            Self::MalformedJsonLd => "malformed-json-ld",
        }
    }
}

/// One flaw of a page. While the page is read, its place is still a byte offset.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Flaw<P = Place> {
    pub(crate) kind: FlawKind,
    /// The markup or the address as written. For MDX, it says what is wrong.
    pub(crate) value: String,
    pub(crate) place: Option<P>,
}

impl Flaw<usize> {
    pub(super) fn new(kind: FlawKind, value: &str, offset: Option<usize>) -> Self {
        Self { kind, value: value.chars().take(MAX_VALUE_CHARACTERS).collect(), place: offset }
    }
}

/// Turns the flaws' offsets in `source` into lines and columns.
pub(super) fn locate(
    flaws: Vec<Flaw<usize>>,
    source: &str,
    budget: &Budget,
) -> Result<Vec<Flaw>, TooComplex> {
    if flaws.is_empty() {
        return Ok(Vec::new());
    }
    budget.extract(flaws.iter().map(|flaw| flaw.value.len() + BYTES_PER_FLAW).sum())?;
    let places = places::locate(source, flaws.iter().map(|flaw| flaw.place));
    let placed = |(Flaw { kind, value, .. }, place)| Flaw { kind, value, place };
    Ok(flaws.into_iter().zip(places).map(placed).collect())
}
