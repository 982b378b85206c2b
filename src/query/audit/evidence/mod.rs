//! What a crawl could not judge, and which flag would. Whatever tells a user that all is well asks
//! [`Evidence::gaps`] first.

mod crawl;
mod kinds;
mod unjudged;

use self::crawl::Crawl;
use self::kinds::{Concerns, KINDS, imported_pages};
pub(crate) use self::unjudged::Unjudged;
use crate::{Database, Error, Report, store};

/// One thing that a crawl could not judge.
pub(crate) struct Gap {
    /// The name of the evidence that is lacking.
    pub(crate) kind: &'static str,
    /// What was not judged and how to have it judged, as a sentence without capital or full stop.
    pub(crate) text: String,
    concerns: Concerns,
}

/// What a crawl gives audits to go on.
pub(crate) struct Evidence {
    lacking: Vec<Gap>,
    /// Whether its pages were imported, so that nothing was requested.
    pub(crate) is_imported: bool,
}

impl Evidence {
    /// Why an audit cannot judge this crawl at all, and the remedy.
    pub(crate) fn lack(&self, audit: &Report) -> Option<&str> {
        let is_needed = |gap: &&Gap| audit.list("Needs").any(|kind| kind == gap.kind);
        self.lacking.iter().find(is_needed).map(|gap| gap.text.as_str())
    }

    /// Whether an audit is meant for this kind of crawl. If not, `all` leaves it out unmentioned.
    pub(crate) fn applies(&self, audit: &Report) -> bool {
        let is_needed = |gap: &Gap| audit.list("Needs").any(|kind| kind == gap.kind);
        !self.lacking.iter().any(|gap| gap.concerns == Concerns::OneAudit && is_needed(gap))
    }

    /// The gaps that mean pages are missing or only partly known, whatever is asked of them.
    pub(crate) fn gaps_in_pages(&self) -> impl Iterator<Item = &Gap> {
        let is_about_audits = |gap: &Gap| gap.kind == "published address";
        self.lacking.iter().filter(move |gap| {
            gap.kind == "requests"
                || (gap.concerns == Concerns::EveryAudit && !is_about_audits(gap))
        })
    }

    /// What a clean result of these audits leaves open. Without audits: what a summary of the
    /// whole crawl has to say.
    pub(crate) fn gaps<'a>(&'a self, audits: &'a [Report]) -> impl Iterator<Item = &'a Gap> {
        let named = || audits.iter().flat_map(|it| it.list("Needs").chain(it.list("Uses")));
        self.lacking.iter().filter(move |gap| match gap.concerns {
            Concerns::EveryAudit => true,
            Concerns::Summary if audits.is_empty() => true,
            Concerns::OneAudit if audits.len() > 1 => false,
            _ => named().any(|kind| kind == gap.kind),
        })
    }
}

impl Database {
    pub(crate) fn evidence(&self) -> Result<Evidence, Error> {
        self.read(|connection| {
            let last = store::last_crawl(connection)?;
            let options = last.as_ref().and_then(|last| last.options.clone()).unwrap_or_default();
            let crawl = Crawl { connection, last, options };
            let is_imported = imported_pages(&crawl)?.is_some();
            let mut lacking = Vec::new();
            for &(kind, concerns, find_lack) in KINDS {
                lacking.extend(find_lack(&crawl)?.map(|text| Gap { kind, text, concerns }));
            }
            Ok(Evidence { lacking, is_imported })
        })
    }
}

/// The names that an audit's header may give after `Needs:` and `Uses:`.
pub(super) fn names() -> impl Iterator<Item = &'static str> {
    KINDS.iter().map(|&(name, ..)| name)
}
