//! Collects the captures of all the archives, and then selects one for each address.
//!
//! Nothing can be selected until every archive has been read, because a revisit's original or a
//! response's request may come later, even in another file.

use std::io;
use std::path::Path;

use hashbrown::{HashMap, HashSet};

use super::capture::{Capture, PayloadKind, Quality};
use super::parse::{
    ArchivedResponse, CaptureRecord, ExchangeIds, PayloadOrigin, RecordKey, RecordKeys, WarcDate,
};
use super::spool::Spool;
use crate::counts::grouped;
use crate::crawl::Observer;
use crate::site::Start;

pub(super) struct CaptureIndex {
    spool: Spool,
    /// There is one entry for each capture, in the order of the archives.
    entries: Vec<IndexEntry>,
    /// Maps each key that a revisit may use to the position of the original in `entries`.
    originals: HashMap<RecordKey, usize>,
    /// The ids of the requests that are not GET, and of their responses.
    excluded_ids: HashSet<RecordKey>,
    archive_starts: Vec<ArchiveStart>,
}

struct IndexEntry {
    address: Box<str>,
    date: WarcDate,
    exchange_ids: ExchangeIds,
    /// This is `None` for a revisit that has no response of its own.
    capture: Option<Capture>,
    /// Only a revisit has these. They are boxed so that the other entries stay small.
    keys_of_original: Option<Box<RecordKeys>>,
}

/// Marks where an archive begins. A file that was made with `cat` holds several archives.
struct ArchiveStart {
    file: String,
    first_entry: usize,
}

/// Orders the captures of one address, field by field. The greatest is selected.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Precedence {
    quality: Quality,
    date: WarcDate,
    position: usize,
}

/// The outcome of [`CaptureIndex::select`].
pub(super) struct SelectedCaptures {
    pub(super) spool: Spool,
    pub(super) by_address: HashMap<Box<str>, Capture>,
    /// Each archive's first page that may be a start page, if it has one.
    pub(super) first_pages: Vec<Start>,
}

impl CaptureIndex {
    pub(super) fn new(spool: Spool) -> Self {
        Self {
            spool,
            entries: Vec::new(),
            originals: HashMap::new(),
            excluded_ids: HashSet::new(),
            archive_starts: Vec::new(),
        }
    }

    pub(super) fn len(&self) -> usize {
        self.entries.len()
    }

    pub(super) fn begin_archive(&mut self, path: &Path) {
        let file = path.display().to_string();
        self.archive_starts.push(ArchiveStart { file, first_entry: self.entries.len() });
    }

    /// Keeps the response to a request from being selected, whichever of the two is read first.
    pub(super) fn exclude_exchange(&mut self, request_ids: ExchangeIds) {
        self.excluded_ids.extend(request_ids.iter());
    }

    /// Fails only if the spool cannot be written.
    pub(super) fn add(&mut self, record: CaptureRecord) -> io::Result<()> {
        let CaptureRecord { address, date, exchange_ids, origin, response } = record;
        let capture = response.map(|response| self.write_to_spool(response)).transpose()?;
        let keys_of_original = match origin {
            PayloadOrigin::OtherRecord(keys) => Some(Box::new(keys)),
            PayloadOrigin::ThisRecord(mut keys) => {
                // A digest is useful only for finding a payload that was kept. Otherwise it would
                // mislead: all redirects with an empty payload have the same digest.
                if capture.is_none_or(|capture| capture.payload.is_none()) {
                    keys.payload_digest = None;
                }
                self.originals.extend(keys.iter().map(|key| (key, self.entries.len())));
                None
            }
        };
        let address = address.into();
        self.entries.push(IndexEntry { address, date, exchange_ids, capture, keys_of_original });
        Ok(())
    }

    fn write_to_spool(&mut self, response: ArchivedResponse) -> io::Result<Capture> {
        let ArchivedResponse { kind, quality, head, payload } = response;
        let payload = match payload {
            Some(Ok(bytes)) => Some(Ok(self.spool.write(&bytes)?)),
            Some(Err(error)) => Some(Err(error)),
            None => None,
        };
        Ok(Capture { kind, quality, head: self.spool.write(&head)?, payload })
    }

    /// Selects the capture that represents each address, and warns of what the archives lack.
    pub(super) fn select(
        mut self,
        may_be_start_page: impl Fn(&str) -> bool,
        observer: &mut dyn Observer,
    ) -> SelectedCaptures {
        let (selected, unresolved) = self.best_entries();
        let lost = unresolved.into_iter().filter(|address| !selected.contains_key(address)).count();
        if lost > 0 {
            observer.warning(&format!(
                "revisit records point to an archive that was not given, so addresses are left \
                 out ({}); name that archive too",
                grouped(lost)
            ));
        }
        let first_pages = self.first_pages(|address| {
            selected.get(address).is_some_and(|&position| self.is_page(position))
                && may_be_start_page(address)
        });

        let positions: Vec<usize> = selected.into_values().collect();
        let mut by_address = HashMap::with_capacity(positions.len());
        for position in positions {
            let address = std::mem::take(&mut self.entries[position].address);
            let capture = self.resolve(&self.entries[position]);
            by_address.extend(capture.map(|capture| (address, capture)));
        }
        warn_of_truncated_pages(&by_address, observer);
        SelectedCaptures { spool: self.spool, by_address, first_pages }
    }

    /// Returns the position of each address's best entry, and the addresses of the revisits that
    /// could not be resolved.
    fn best_entries(&self) -> (HashMap<&str, usize>, HashSet<&str>) {
        // A page's scripts often request data from the page's own address. A visitor would still
        // get the page, so script data is ranked apart and never displaces a page.
        let mut best = HashMap::<&str, Precedence>::new();
        let mut best_script_data = HashMap::<&str, Precedence>::new();
        let mut unresolved = HashSet::new();
        for (position, entry) in self.entries.iter().enumerate() {
            if entry.exchange_ids.iter().any(|id| self.excluded_ids.contains(&id)) {
                continue;
            }
            let Some(capture) = self.resolve(entry) else {
                unresolved.insert(&*entry.address);
                continue;
            };
            let precedence = Precedence { quality: capture.quality, date: entry.date, position };
            let ranking = match capture.kind {
                PayloadKind::ScriptData => &mut best_script_data,
                _ => &mut best,
            };
            let leader = ranking.entry(&entry.address).or_insert(precedence);
            *leader = precedence.max(*leader);
        }
        for (address, script_data) in best_script_data {
            let leader = best.entry(address).or_insert(script_data);
            if !self.is_page(leader.position) {
                *leader = script_data.max(*leader);
            }
        }
        let positions = best.into_iter().map(|(address, leader)| (address, leader.position));
        (positions.collect(), unresolved)
    }

    /// Returns an entry's capture. A revisit gets its payload from its original, and gives `None`
    /// if it is useless without a payload or an original that the archives lack.
    fn resolve(&self, entry: &IndexEntry) -> Option<Capture> {
        let Some(keys) = &entry.keys_of_original else { return entry.capture };
        let position = keys.iter().find_map(|key| self.originals.get(&key));
        let original = position.and_then(|&position| self.entries[position].capture);
        let Some(revisit) = entry.capture else { return original };
        let is_unknown = revisit.kind == PayloadKind::Unknown;
        match original {
            Some(original) if revisit.kind.is_page_or_stylesheet() => {
                let merged = Capture { head: revisit.head, kind: revisit.kind, ..original };
                original.payload.is_some().then_some(merged)
            }
            // A head alone does not reveal a sitemap or an untyped page, so the original gives the
            // kind too.
            Some(original)
                if original.kind == PayloadKind::Sitemap
                    || (is_unknown && original.payload.is_some()) =>
            {
                Some(Capture { head: revisit.head, ..original })
            }
            None if is_unknown || revisit.kind.is_page_or_stylesheet() => None,
            // For anything else, the head is enough to check the links to it.
            _ => Some(revisit),
        }
    }

    fn is_page(&self, position: usize) -> bool {
        self.resolve(&self.entries[position]).is_some_and(|capture| capture.is_page())
    }

    /// Returns the first address in each archive that `is_eligible` accepts.
    fn first_pages(&self, is_eligible: impl Fn(&str) -> bool) -> Vec<Start> {
        let next_starts = self.archive_starts.iter().skip(1).map(|next| next.first_entry);
        let ends = next_starts.chain([self.entries.len()]);
        let first_page = |(archive, end): (&ArchiveStart, usize)| {
            let entries = &self.entries[archive.first_entry..end];
            let entry = entries.iter().find(|entry| is_eligible(&entry.address))?;
            Some(Start { source: archive.file.clone(), page: entry.address.to_string() })
        };
        self.archive_starts.iter().zip(ends).filter_map(first_page).collect()
    }
}

fn warn_of_truncated_pages(captures: &HashMap<Box<str>, Capture>, observer: &mut dyn Observer) {
    let is_truncated_page = |capture: &Capture| {
        capture.is_page()
            && capture.quality == Quality::Partial
            && matches!(capture.payload, Some(Ok(_)))
    };
    let truncated = captures.iter().filter(|(_, capture)| is_truncated_page(capture));
    if let Some(example) = truncated.clone().map(|(address, _)| address).min() {
        observer.warning(&format!(
            "the archiver cut some pages off ({}, such as {example}), so their later words, links \
             and anchors are missing",
            grouped(truncated.count())
        ));
    }
}
