//! One pass over the archives, which finds the capture that stands for each address.

use std::cell::Cell;
use std::fmt::Display;
use std::io;
use std::path::Path;

use hashbrown::{HashMap, HashSet};

use super::capture::{self, Answer, Holds, Key, Record, Worth};
use super::records::{Fault, Records};
use super::spool::{Span, Spool};
use crate::Error;
use crate::counts::grouped;
use crate::crawl::http::coding::BodyError;
use crate::crawl::{CrawlOptions, Observer, Progress};
use crate::site::Start;

/// An answer whose head and body have gone to the spool.
#[derive(Clone, Copy)]
pub(super) struct Capture {
    pub(super) holds: Holds,
    pub(super) head: Span,
    pub(super) body: Option<Result<Span, BodyError>>,
    worth: Worth,
}

/// A capture's claim to an address. It is judged at the end, because a response's request and a
/// revisit's original may come anywhere, even in another archive.
struct Claim {
    name: Box<str>,
    date: u128,
    ids: [Option<Key>; 2],
    capture: Option<Capture>,
    /// For a revisit, what it knows its original by.
    original: Option<Box<[Option<Key>; 3]>>,
}

struct Index {
    spool: Spool,
    claims: Vec<Claim>,
    /// Positions in `claims`.
    originals: HashMap<Key, usize>,
    /// The ids of requests other than GET, and of their answers.
    other_methods: HashSet<Key>,
    /// Each archive's file and first claim. A file that `cat` made holds several archives.
    beginnings: Vec<(String, usize)>,
    damage: Option<String>,
}

/// The outcome of the pass.
pub(super) struct Captures {
    pub(super) spool: Spool,
    pub(super) latest: HashMap<Box<str>, Capture>,
    /// For each archive, the first page in it that may be a start page.
    pub(super) first_pages: Vec<Start>,
    /// What is wrong with the first archive that could not be read to its end.
    pub(super) damage: Option<String>,
}

pub(super) fn build(
    paths: &[&Path],
    options: &CrawlOptions,
    may_start: &mut dyn FnMut(&str) -> bool,
    observer: &mut dyn Observer,
) -> Result<Captures, Error> {
    let mut index = Index {
        spool: Spool::new().map_err(cannot_spool)?,
        claims: Vec::new(),
        originals: HashMap::new(),
        other_methods: HashSet::new(),
        beginnings: Vec::new(),
        damage: None,
    };
    for path in paths {
        index.scan(path, options, observer)?;
    }
    Ok(index.judge(may_start, observer))
}

fn cannot_spool(error: io::Error) -> Error {
    let remedy = "an archive's pages wait here, so free some space or set TMPDIR to another folder";
    Error::file(&std::env::temp_dir(), format!("{error}; {remedy}"))
}

impl Index {
    fn scan(
        &mut self,
        path: &Path,
        options: &CrawlOptions,
        observer: &mut dyn Observer,
    ) -> Result<(), Error> {
        let fail = |problem: String| Error::source(path.display(), problem);
        let (queued, is_stopped) = (Cell::new(0), Cell::new(false));
        let mut should_stop = || {
            observer.progress(&Progress { queued: queued.get(), ..Progress::default() });
            is_stopped.set(is_stopped.get() || observer.should_stop());
            is_stopped.get()
        };
        let mut records =
            Records::open(path, &mut should_stop).map_err(|error| fail(error.to_string()))?;
        let (mut count, mut unreadable) = (0_u64, 0_u64);
        self.begin(path);
        let fault = loop {
            match records.next(|head, block| capture::read(head, block, options)) {
                Ok(None) => break None,
                Err(fault) => break Some(fault),
                Ok(Some(Record::Answer(answer))) => self.add(*answer).map_err(cannot_spool)?,
                Ok(Some(Record::OtherMethod(ids))) => {
                    self.other_methods.extend(ids.iter().flatten());
                }
                Ok(Some(Record::Beginning)) => self.begin(path),
                Ok(Some(Record::Unreadable)) => unreadable += 1,
                Ok(Some(Record::Other)) => {}
            }
            count += 1;
            queued.set(self.claims.len() as u64);
        };
        drop(records);

        let (name, place) = (path.display(), format!("at record {}", grouped(count + 1)));
        let damaged = |cause: &dyn Display| {
            let consequence = "; what comes before it is kept, and the rest is not read";
            (format!("{name} is damaged {place} ({cause})"), consequence)
        };
        let damage = match fault {
            _ if is_stopped.get() => return Err(Error::Interrupted),
            Some(Fault::NoRecord) if count == 0 => {
                let remedy = "unpack a .wacz, .zip or .zst first, or download it again";
                return Err(fail(format!("it is not a WARC archive, plain or gzipped; {remedy}")));
            }
            Some(Fault::CutShort) => {
                Some((format!("{name} is truncated {place}"), "; what comes before it is kept"))
            }
            Some(Fault::NoRecord) => Some(damaged(&"no WARC header")),
            Some(Fault::Damaged(cause)) => Some(damaged(&cause)),
            None => (count == 0).then(|| (format!("{name} is empty"), "")),
        };
        if let Some((damage, consequence)) = damage {
            observer.warning(&format!("{damage}{consequence}"));
            self.damage.get_or_insert(damage);
        }
        if unreadable > 0 {
            let count = grouped(unreadable);
            observer.warning(&format!("{name} has responses that are not HTTP: {count} left out"));
        }
        Ok(())
    }

    fn begin(&mut self, path: &Path) {
        self.beginnings.push((path.display().to_string(), self.claims.len()));
    }

    fn add(&mut self, answer: Answer) -> io::Result<()> {
        let Answer { name, date, worth, holds, head, body, ids, keys, is_revisit } = answer;
        let body = match body {
            Some(Ok(bytes)) => Some(Ok(self.spool.put(&bytes)?)),
            Some(Err(refusal)) => Some(Err(refusal)),
            None => None,
        };
        let head = head.map(|head| self.spool.put(&head)).transpose()?;
        // Only a body is worth looking up by its digest: every redirect has the same empty one.
        let known_by = if body.is_some() { &keys[..] } else { &keys[..2] };
        for &key in known_by.iter().flatten().filter(|_| !is_revisit) {
            self.originals.insert(key, self.claims.len());
        }
        self.claims.push(Claim {
            name: name.into(),
            date,
            ids,
            capture: head.map(|head| Capture { holds, head, body, worth }),
            original: is_revisit.then(|| Box::new(keys)),
        });
        Ok(())
    }

    /// What a claim stands for. `None` for a revisit that is nothing without its missing original.
    fn resolve(&self, claim: &Claim) -> Option<Capture> {
        let Some(keys) = &claim.original else { return claim.capture };
        let original = keys.iter().flatten().find_map(|key| self.originals.get(key));
        match (claim.capture, original.and_then(|&at| self.claims[at].capture)) {
            (None, original) => original,
            (Some(own), Some(original)) if own.holds.is_document() => {
                original.body.map(|_| Capture { head: own.head, holds: own.holds, ..original })
            }
            (Some(own), Some(original)) if original.holds == Holds::Sitemap => {
                Some(Capture { head: own.head, ..original })
            }
            (Some(own), _) => Some(own).filter(|own| own.holds != Holds::Page),
        }
    }

    /// The position of the claim that wins each address, and the addresses of the revisits that
    /// lack their original.
    fn best_claims(&self) -> (HashMap<&str, usize>, HashSet<&str>) {
        // Of equals, the one that comes last in the archives wins.
        type Standings<'a> = HashMap<&'a str, (Worth, u128, usize)>;
        let (mut visits, mut data): (Standings<'_>, Standings<'_>) = Default::default();
        let mut unresolved = HashSet::new();
        for (at, claim) in self.claims.iter().enumerate() {
            match self.resolve(claim) {
                _ if claim.ids.iter().flatten().any(|id| self.other_methods.contains(id)) => {}
                None => drop(unresolved.insert(&*claim.name)),
                Some(capture) => {
                    let standing = (capture.worth, claim.date, at);
                    let rivals = if capture.holds == Holds::Data { &mut data } else { &mut visits };
                    let best = rivals.entry(&claim.name).or_insert(standing);
                    *best = standing.max(*best);
                }
            }
        }
        // A page's scripts often ask its own address for data. A visitor still gets the page.
        let is_page =
            |at: usize| self.resolve(&self.claims[at]).is_some_and(|it| it.holds == Holds::Page);
        for (name, standing) in data {
            let best = visits.entry(name).or_insert(standing);
            if !is_page(best.2) {
                *best = standing.max(*best);
            }
        }
        (visits.into_iter().map(|(name, (_, _, at))| (name, at)).collect(), unresolved)
    }

    fn judge(
        mut self,
        may_start: &mut dyn FnMut(&str) -> bool,
        observer: &mut dyn Observer,
    ) -> Captures {
        let (best, unresolved) = self.best_claims();
        let lost = unresolved.into_iter().filter(|name| !best.contains_key(name)).count();
        if lost > 0 {
            observer.warning(&format!(
                "revisit records point to an archive that was not given, so addresses are left \
                 out ({}); name that archive too",
                grouped(lost)
            ));
        }

        let winner = |name: &str| self.resolve(&self.claims[*best.get(name)?]);
        let is_page = |name: &&str| winner(name).is_some_and(|it| it.holds == Holds::Page);
        let first_page = |((source, start), end): (&(String, usize), usize)| {
            let names = self.claims[*start..end].iter().map(|claim| &*claim.name);
            let page = names.filter(is_page).find(|name| may_start(name))?;
            Some(Start { source: source.clone(), page: page.to_owned() })
        };
        let ends = self.beginnings.iter().skip(1).map(|it| it.1).chain([self.claims.len()]);
        let first_pages = self.beginnings.iter().zip(ends).filter_map(first_page).collect();

        let winners: Vec<usize> = best.into_values().collect();
        let mut latest = HashMap::with_capacity(winners.len());
        for at in winners {
            let name = std::mem::take(&mut self.claims[at].name);
            latest.extend(self.resolve(&self.claims[at]).map(|capture| (name, capture)));
        }
        warn_of_cut_pages(&latest, observer);
        Captures { spool: self.spool, latest, first_pages, damage: self.damage }
    }
}

fn warn_of_cut_pages(latest: &HashMap<Box<str>, Capture>, observer: &mut dyn Observer) {
    let is_cut = |it: &Capture| {
        it.holds == Holds::Page && it.worth == Worth::Partial && matches!(it.body, Some(Ok(_)))
    };
    let cut = latest.iter().filter(|(_, capture)| is_cut(capture)).map(|(name, _)| name);
    if let Some(example) = cut.clone().min() {
        observer.warning(&format!(
            "the archiver cut some pages off ({}, such as {example}), so their later words, links \
             and anchors are missing",
            grouped(cut.count())
        ));
    }
}
