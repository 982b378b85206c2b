//! Works out which of the stored pages a refresh should find again.

use hashbrown::HashMap;

use super::limits::Limits;
use super::node::{Finding, Role};
use super::scheduler::{Scheduler, Seeds, Task};
use crate::crawl::CrawlOptions;
use crate::crawl::source::OpenSource;
use crate::page::Format;
use crate::resource::Purpose;
use crate::site::Address;
use crate::store::{UrlId, Writer};

/// The stored pages with the hashes of their texts, less those that the run's own flags leave out.
/// `earlier` are the options that the pages were stored with, and `seeds` where the run begins.
pub(super) fn pages(
    writer: &Writer,
    site: &OpenSource,
    options: &CrawlOptions,
    earlier: &[CrawlOptions],
    limits: &Limits,
    seeds: &Seeds,
) -> rusqlite::Result<HashMap<UrlId, u64>> {
    // Any stored page may be one that only scripts build or link to.
    if options.turns_render_off && earlier.iter().any(|old| old.render) {
        return Ok(HashMap::new());
    }
    let mut pages = writer.text_hashes()?;
    if !earlier.iter().any(|old| options.may_select_less_than(old)) {
        return Ok(pages);
    }
    for (id, content_type, bytes) in writer.page_types_and_sizes()? {
        let url = writer.url(id);
        let format = Format::of_response(&content_type, Address::of(&url).without_query());
        // By a new --strip-param.
        let is_renamed = Address::of(&url).is_web()
            && site.source.url(&url).is_some_and(|parsed| site.source.name(parsed) != *url);
        if is_renamed
            || bytes > options.max_body
            || format.is_some_and(|format| !format.is_page(&options.read))
        {
            pages.remove(&id);
        }
    }

    let listed = if options.depth.is_some() {
        Vec::new()
    } else if !site.listed.is_empty() {
        pages.keys().copied().collect()
    } else if options.no_sitemaps {
        Vec::new()
    } else {
        writer.sitemap()?
    };
    let seeds = Seeds { listed, ..seeds.clone() };
    let mut scheduler = Scheduler::new(site.source.clone(), limits.clone(), seeds);
    walk_stored_links(&mut scheduler, writer, |id| pages.contains_key(&id))?;
    pages.retain(|&id, _| scheduler.node(id).visit.role == Role::Page);
    Ok(pages)
}

/// Walks the site as it was stored, without a request. That also leaves out the pages that can
/// only be reached through one that is left out.
fn walk_stored_links(
    scheduler: &mut Scheduler,
    writer: &Writer,
    is_page: impl Fn(UrlId) -> bool,
) -> rusqlite::Result<()> {
    let mut due = None;
    while let Some(task) = due.take().or_else(|| scheduler.next(&|id| writer.url(id))) {
        match task {
            Task::Ask(id, purpose) => {
                let stored = writer.stored(id, purpose)?;
                let finding = match (stored.redirect, stored.document) {
                    (Some(target), _) => Finding::Redirect(target, false),
                    (None, Some(page)) if purpose == Purpose::Page && is_page(id) => {
                        Finding::Page(page.version.fingerprint.likeness)
                    }
                    _ => Finding::Nothing,
                };
                due = scheduler.answer(id, &writer.url(id), purpose, finding);
            }
            Task::Follow(id, onward) => scheduler.follow(onward, &writer.edges(id)?),
        }
    }
    Ok(())
}
