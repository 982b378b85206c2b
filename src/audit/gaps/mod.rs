//! What a crawl could not judge, and which flag would. Whatever tells a user that all is well shows
//! these gaps too.

mod evidence;
mod facts;
mod kind;
mod links;
mod pages;
mod stand_ins;

use std::fmt;

pub(super) use self::facts::Facts;
pub use self::kind::GapKind;
use self::kind::{Audience, KINDS};
use super::Audit;
use crate::{Database, Ending, Error};

const SOFT_404S: &str = "soft-404s";
/// The only audits that are true of a crawl's first part, and quick without its indexes.
const WHILE_CRAWLING: [&str; 2] = ["broken-links", "skipped"];

/// One thing that a crawl could not judge.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Gap {
    /// Why.
    pub kind: GapKind,
    /// What was not judged and how to have it judged, as a sentence without capital or full stop.
    pub text: String,
    /// The audits that could not run at all because of it.
    pub unrun: Vec<String>,
}

impl Gap {
    pub(super) fn of_old_addresses(text: &str) -> Self {
        Self { kind: GapKind::OldAddresses, text: text.to_owned(), unrun: Vec::new() }
    }

    pub(super) fn of_failed_audit(name: &str, error: &Error) -> Self {
        Self { kind: GapKind::FailedAudit, text: error.to_string(), unrun: vec![name.to_owned()] }
    }
}

impl fmt::Display for Gap {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unrun.is_empty() {
            true => write!(formatter, "{}", self.text),
            false => write!(formatter, "{}: {}", self.unrun.join(", "), self.text),
        }
    }
}

/// The gaps that concern some audits.
pub(super) struct Gaps {
    found: Vec<(Gap, Audience)>,
    is_running: bool,
    is_for_one_audit: bool,
}

impl Gaps {
    /// What a clean result of these audits leaves open.
    pub(super) fn find(database: &Database, audits: &[Audit]) -> Result<Self, Error> {
        let is_named = |kind| {
            audits.iter().any(|audit| audit.needs.contains(&kind) || audit.uses.contains(&kind))
        };
        // That audit's findings say it better.
        let shows_soft_errors = audits.iter().any(|audit| audit.name() == SOFT_404S);
        Self::detect(database, audits, |kind, audience| match audience {
            Audience::EveryAudit | Audience::EveryVerdict => true,
            _ => is_named(kind) && !(kind == GapKind::SoftErrors && shows_soft_errors),
        })
    }

    /// Only those that may keep one of the audits from running.
    pub(super) fn find_needed(database: &Database, audits: &[Audit]) -> Result<Self, Error> {
        Self::detect(database, audits, |kind, _| {
            audits.iter().any(|audit| audit.needs.contains(&kind))
        })
    }

    fn detect(
        database: &Database,
        audits: &[Audit],
        is_wanted: impl Fn(GapKind, Audience) -> bool,
    ) -> Result<Self, Error> {
        let mut gaps = database.read(|connection| {
            let (facts, mut found) = (Facts::load(connection)?, Vec::new());
            for &(kind, _, audience, detect) in
                KINDS.iter().filter(|kind| is_wanted(kind.0, kind.2))
            {
                found.extend(
                    detect(&facts)?.map(|text| (Gap { kind, text, unrun: Vec::new() }, audience)),
                );
            }
            let is_running = facts.ending() == Some(Ending::Interrupted);
            Ok(Self { found, is_running, is_for_one_audit: audits.len() == 1 })
        })?;
        for audit in audits {
            if let Some(at) = gaps.position_blocking(audit) {
                gaps.found[at].0.unrun.push(audit.name().to_owned());
            }
        }
        Ok(gaps)
    }

    /// Why an audit cannot judge this crawl at all.
    pub(super) fn blocking(&self, audit: &Audit) -> Option<&Gap> {
        self.position_blocking(audit).map(|at| &self.found[at].0)
    }

    fn position_blocking(&self, audit: &Audit) -> Option<usize> {
        let position = |is_it: &dyn Fn(GapKind) -> bool| {
            self.found.iter().position(|(gap, _)| is_it(gap.kind))
        };
        let must_wait =
            self.is_running && !self.is_for_one_audit && !WHILE_CRAWLING.contains(&audit.name());
        position(&|kind| audit.needs.contains(&kind))
            .or_else(|| position(&|kind| must_wait && kind == GapKind::Unfinished))
    }

    /// What a clean result of one of the audits leaves open.
    pub(super) fn bearing_on(&self, audit: &Audit) -> Vec<Gap> {
        let bears = |(gap, audience): &&(Gap, Audience)| {
            *audience == Audience::EveryAudit || audit.uses.contains(&gap.kind)
        };
        self.found
            .iter()
            .filter(bears)
            .map(|(gap, _)| Gap { unrun: Vec::new(), ..gap.clone() })
            .collect()
    }

    /// Among several audits, one that is meant for another kind of crawl is left out unmentioned.
    pub(super) fn into_reported(self) -> Vec<Gap> {
        let is_told = |(_, audience): &(Gap, Audience)| {
            self.is_for_one_audit || *audience != Audience::OneAudit
        };
        self.found.into_iter().filter(is_told).map(|(gap, _)| gap).collect()
    }
}

impl Database {
    /// What the crawl as a whole has left unchecked.
    pub fn gaps(&self) -> Result<Vec<Gap>, Error> {
        let is_wanted =
            |_, audience| !matches!(audience, Audience::NamingAudits | Audience::OneAudit);
        Gaps::detect(self, &[], is_wanted).map(Gaps::into_reported)
    }

    /// The gaps that mean pages are missing or only partly known, whatever is asked of them.
    pub(crate) fn gaps_in_pages(&self) -> Result<Vec<Gap>, Error> {
        let is_wanted = |kind, audience| match kind {
            GapKind::Imported => true,
            GapKind::ForeignCanonicals => false,
            _ => audience == Audience::EveryAudit,
        };
        Gaps::detect(self, &[], is_wanted).map(Gaps::into_reported)
    }
}
