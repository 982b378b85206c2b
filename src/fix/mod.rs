//! Puts right the links that have one sure fix.
//!
//! [`prepare`] checks a site and works out the edits. Its [`Patch`] can be printed or applied.
//! Each link goes through three steps, and any of them may leave it as it is:
//!
//! 1. `document` finds the bytes of its address in its file.
//! 2. `meaning` finds the place that it should lead to.
//! 3. `style` writes that place as the link's author would have.

mod anchors;
mod disk;
mod document;
mod markup;
mod meaning;
mod patch;
mod readings;
mod samples;
mod style;
mod unified;
mod written;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::path::{Path, PathBuf};

use rusqlite::OptionalExtension;

use self::document::Document;
use self::meaning::Meanings;
pub use self::patch::{Left, Patch, Reason};
use self::samples::Samples;
use self::style::Style;
use crate::audit::{
    self, Checked, FaultyLink, Finding, Occurrence, Plan, Position, Verdict, split_target,
};
use crate::crawl::{Visitor, file_hash};
use crate::moves::Responses;
use crate::page::fragment;
use crate::site::Address;
use crate::store::Keep;
use crate::{CrawlOptions, Database, Error, Observer};

/// The audit whose links work, and so may stay as they are.
const REDIRECTS: &str = "redirects";

/// A link at fault.
struct Link<'a> {
    at: &'a FaultyLink,
    /// The address that it names, as the crawl has it.
    named: String,
    /// The anchor that its fragment names.
    anchor: Option<String>,
    /// False if it only redirects.
    is_broken: bool,
    file: Option<PathBuf>,
}

impl Link<'_> {
    /// Where it stands in its file.
    fn position(&self) -> Option<Position> {
        self.at.edit.as_ref().map_or(self.at.position, |edit| edit.position)
    }
}

/// Why the work on one link has ended early.
enum Stop {
    Left(Reason),
    Failed(Error),
}

impl From<Reason> for Stop {
    fn from(reason: Reason) -> Self {
        Self::Left(reason)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Stop {
    /// Tells a link that is left from a run that has failed.
    fn separate<T>(result: Result<T, Self>) -> Result<Result<T, Reason>, Error> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(Self::Left(reason)) => Ok(Err(reason)),
            Err(Self::Failed(error)) => Err(error),
        }
    }
}

/// Crawls a site as [`audit::check_with`] does, and returns the edits that fix its links: in the
/// Markdown under the plan's `source_dir`, or else in the crawled files. It changes no file.
///
/// The plan's audits may choose among `broken-links`, `broken-anchors` and `redirects`. Its ignore
/// rules hold. Its baseline does not, since a known fault is still one to fix.
pub fn prepare(
    db: Option<&Path>,
    sources: &[impl AsRef<str>],
    options: &CrawlOptions,
    plan: &Plan,
    observer: &mut dyn Observer,
) -> Result<Patch, Error> {
    let has_files = options.list.is_none()
        && !options.render
        && sources.iter().all(|source| !Address::of(source.as_ref()).is_web());
    if plan.source_dir.is_none() && !has_files {
        return Err(Error::Check(
            "there is no file to edit, since the links come from a server or from scripts; name a \
             folder, or add --source-dir with the site's Markdown"
                .to_owned(),
        ));
    }
    // A page's text shows which links of its source are samples.
    let keep = if plan.source_dir.is_some() { Keep::Text } else { Keep::Faults };
    let checked =
        audit::crawl_and_check(db, sources, options, &plan_of_links(plan)?, keep, observer)?;
    let Checked { verdict, crawled, moves } = &checked;
    let database = &crawled.database;
    let own_responses;
    let responses = match moves {
        Some(moves) => &moves.responses,
        None => {
            own_responses = Responses::read(database)?;
            &own_responses
        }
    };
    let (site, mut rules) = (database.site()?, None);
    if site.is_of_files() && site.traits.has_rules != Some(false) {
        rules = Visitor::open(sources, options, &site, observer)?;
    }
    let meanings = Meanings::new(database, &site, responses, moves.as_ref(), rules)?;
    let style = Style::new(site, verdict, plan.source_dir.as_deref());

    let (mut patch, mut by_file) = (Patch::new(verdict), BTreeMap::<PathBuf, Vec<Link<'_>>>::new());
    for link in links_at_fault(database, verdict, plan.source_dir.is_some())? {
        match &link.file {
            Some(path) => by_file.entry(path.clone()).or_default().push(link),
            None if plan.source_dir.is_some() => patch.leave(&link, None, Reason::NotInSources),
            None => patch.leave(&link, None, Reason::NotEditable),
        }
    }
    for (path, links) in by_file {
        let mut document = Document::read(&path, &style.folder, &links);
        if let Ok(read) = &document
            && plan.source_dir.is_none()
            && has_changed(database, &links[0].at.page, read)?
        {
            document = Err(Reason::Changed);
        }
        match document {
            Ok(document) => fix_file(document, &links, database, &meanings, &style, &mut patch)?,
            Err(reason) => links.iter().for_each(|link| patch.leave(link, Some(&path), reason)),
        }
    }
    Ok(patch)
}

fn plan_of_links(plan: &Plan) -> Result<Plan, Error> {
    let fixable = ["broken-links", "broken-anchors", REDIRECTS];
    let mut own = plan.clone();
    (own.baseline, own.update_baseline, own.warn) = (None, false, Vec::new());
    if own.audits.is_empty() || own.audits.iter().any(|name| name == audit::ALL) {
        own.audits = fixable.map(String::from).into();
    }
    match own.audits.iter().find(|name| !fixable.contains(&name.as_str())) {
        Some(name) => Err(Error::Check(format!(
            "the findings of {name} have no sure fix; choose among {}",
            fixable.join(", ")
        ))),
        None => Ok(own),
    }
}

/// Each link once, though it may both redirect and be broken.
fn links_at_fault<'a>(
    database: &Database,
    verdict: &'a Verdict,
    has_source_dir: bool,
) -> Result<Vec<Link<'a>>, Error> {
    let mut links = BTreeMap::<_, Link<'_>>::new();
    for result in &verdict.results {
        let is_broken = result.audit.name() != REDIRECTS;
        for finding @ Finding { target, .. } in &result.findings {
            let address = database.read(|connection| split_target(connection, target))?;
            for at in &finding.links {
                let named =
                    at.via.as_deref().unwrap_or(address.map_or(target, |(address, _)| address));
                let fragment = at.href.split_once('#').and_then(|(_, it)| fragment::wanted(it));
                let anchor = fragment.map(fragment::decode);
                let occurrence = Occurrence { finding, link: Some(at) };
                let location = if has_source_dir {
                    verdict.source_line(occurrence)
                } else {
                    verdict.file_to_edit(occurrence)
                };
                let link = Link {
                    at,
                    named: named.to_owned(),
                    anchor,
                    is_broken,
                    file: location.map(|it| it.path),
                };
                match links.entry((&at.page, at.position, &at.href)) {
                    Entry::Vacant(entry) => drop(entry.insert(link)),
                    // A broken anchor's target is the page after the redirects.
                    Entry::Occupied(mut other) if !is_broken => other.get_mut().named = link.named,
                    Entry::Occupied(mut other) => other.get_mut().is_broken = true,
                }
            }
        }
    }
    Ok(links.into_values().collect())
}

/// Whether a crawled file has other bytes now.
fn has_changed(database: &Database, page: &str, document: &Document) -> Result<bool, Error> {
    let query = "SELECT Hash FROM _BodyHashes WHERE Url = ?";
    let stored: Option<i64> = database
        .read(|it| it.prepare_cached(query)?.query_row([page], |row| row.get(0)).optional())?;
    Ok(stored != Some(file_hash(&document.bytes, document.format)))
}

fn fix_file(
    mut document: Document,
    links: &[Link<'_>],
    database: &Database,
    meanings: &Meanings<'_>,
    style: &Style<'_>,
    patch: &mut Patch,
) -> Result<(), Error> {
    let (path, mut samples) = (document.path.clone(), Samples::default());
    let mut fix_link = |link: &Link<'_>| -> Result<(), Stop> {
        let addresses = document.addresses_of(link);
        let first = addresses.first().ok_or(Reason::NotEditable)?;
        let readings = readings::of(link, first, &path, &meanings.origins_of(&link.at.page));
        let target = meanings.of(link, &readings)?;
        let is_guessed = first.may_be_code && link.at.edit.is_some();
        if is_guessed && samples.shows(database, &link.at.page, &first.raw)? {
            return Err(Reason::MayBeSample.into());
        }
        for written in &addresses {
            document.replace(written, style.write(link, written, &path, &target)?)?;
        }
        // Its page is right now, and its anchor is still missing.
        if meanings.lacks_anchor(&target)? { Err(Reason::NoSureFix.into()) } else { Ok(()) }
    };
    for link in links {
        match Stop::separate(fix_link(link))? {
            Ok(()) => {}
            // The generator makes an address of it that redirects, and would do so again.
            Err(Reason::StaleBuild) if !link.is_broken => {}
            Err(reason) => patch.leave(link, Some(&path), reason),
        }
    }
    patch.add(document);
    Ok(())
}
