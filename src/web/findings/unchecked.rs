//! Says what a result leaves open, so that nobody takes "nothing found" for more than it is.

use std::sync::LazyLock;

use maud::{Markup, Render, html};
use regex::{Captures, Regex};

use super::in_words;
use crate::Report;
use crate::counts::counted;
use crate::query::audit::Evidence;
use crate::web::html::sentence;

/// More audits than this that could not run are counted instead of named.
const NAMED_AUDITS: usize = 4;

/// A flag with any address after it, or what is marked as code already.
static CODE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"`[^`]*`|--[a-z][a-z0-9-]*( https?://\S+)?").expect("a valid pattern")
});

/// What some audits could not judge, and how to have it judged.
#[derive(Default)]
pub(in crate::web) struct Unchecked(Vec<Reason>);

/// One kind of evidence that the crawl lacks.
struct Reason {
    text: String,
    /// The audits that cannot run without it.
    unrun: Vec<String>,
}

impl Unchecked {
    /// Without audits: what a summary of the whole crawl has to say.
    pub(in crate::web) fn of(evidence: &Evidence, audits: &[Report]) -> Self {
        let mut gaps: Vec<_> = evidence.gaps(audits).collect();
        // What most crawls do without, and a summary leaves out, comes last.
        gaps.sort_by_key(|gap| evidence.gaps(&[]).all(|it| it.kind != gap.kind));
        let reasons = gaps.into_iter().map(|gap| {
            let unrun = audits.iter().filter(|it| evidence.lack(it) == Some(&gap.text));
            let as_code = |it: &Captures<'_>| format!("`{}`", it[0].trim_matches('`'));
            Reason {
                text: CODE.replace_all(&gap.text, as_code).into_owned(),
                unrun: unrun.map(in_words).collect(),
            }
        });
        Self(reasons.collect())
    }

    pub(super) fn waiting_if(mut self, is_running: bool) -> Self {
        let text = "most audits wait for the crawl to end".to_owned();
        self.0.extend(is_running.then_some(Reason { text, unrun: Vec::new() }));
        self
    }

    pub(in crate::web) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The same, out of the way of findings that matter more.
    pub(in crate::web) fn folded(&self) -> Markup {
        html! { @if !self.is_empty() {
            details.unchecked { summary { "Not checked" } (self.list()) }
        } }
    }

    fn list(&self) -> Markup {
        html! { ul { @for Reason { text, unrun } in &self.0 {
            li {
                (sentence(text))
                @match unrun.len() {
                    0 => {},
                    1..=NAMED_AUDITS => { " Not run: " (unrun.join(", ")) "." },
                    count => { " Not run: " (counted(count, "audit")) "." },
                }
            }
        } } }
    }
}

impl Render for Unchecked {
    fn render(&self) -> Markup {
        html! { @if !self.is_empty() { div.unchecked { h3 { "Not checked" } (self.list()) } } }
    }
}
