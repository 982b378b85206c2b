//! Works out which stored pages a refresh should find again, so that the loss guard does not count
//! the pages that the user has chosen to leave out, as with a new `--exclude`.

use hashbrown::HashMap;

use super::limits::Limits;
use super::node::{ResponseKind, Role};
use super::scheduler::{Scheduler, Seeds, Task};
use crate::crawl::CrawlOptions;
use crate::crawl::source::OpenSource;
use crate::page::Format;
use crate::resource::Purpose;
use crate::site::Address;
use crate::store::{UrlId, Writer};

/// Returns the expected pages, each with the hash of its stored text. `earlier` are the options
/// that the pages were stored with.
pub(super) fn pages(
    writer: &Writer,
    opened: &OpenSource,
    options: &CrawlOptions,
    earlier: &[CrawlOptions],
    limits: &Limits,
    seeds: &Seeds,
) -> rusqlite::Result<HashMap<UrlId, u64>> {
    // Scripts may have built any stored page or the links to it, so `--no-render` expects none.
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
        // A new `--strip-param` normalises some stored addresses to other ones.
        let is_renamed = Address::of(&url).is_web()
            && opened.source.url(&url).is_some_and(|parsed| opened.source.name(parsed) != *url);
        if is_renamed
            || bytes > options.max_body
            || format.is_some_and(|format| !format.is_page(&options.read))
        {
            pages.remove(&id);
        }
    }

    let listed = if options.depth.is_some() {
        Vec::new()
    } else if !opened.listed.is_empty() {
        pages.keys().copied().collect()
    } else if options.no_sitemaps {
        Vec::new()
    } else {
        writer.sitemap()?
    };
    let seeds = Seeds { listed, ..seeds.clone() };
    let mut scheduler = Scheduler::new(opened.source.clone(), limits.clone(), seeds);
    walk_stored_links(&mut scheduler, writer, |id| pages.contains_key(&id))?;
    pages.retain(|&id, _| scheduler.node(id).visit.role == Role::Page);
    Ok(pages)
}

/// Runs the scheduler over the stored links, without any request. This also drops the pages that
/// can be reached only through a page that is left out.
fn walk_stored_links(
    scheduler: &mut Scheduler,
    writer: &Writer,
    is_page: impl Fn(UrlId) -> bool,
) -> rusqlite::Result<()> {
    let mut follow_up = None;
    while let Some(task) = follow_up.take().or_else(|| scheduler.next(&|id| writer.url(id))) {
        match task {
            Task::Request(id, purpose) => {
                let stored = writer.stored(id, purpose)?;
                let response = match (stored.redirect, stored.document) {
                    (Some(target), _) => ResponseKind::Redirect { target, has_fragment: false },
                    (None, Some(page)) if purpose == Purpose::Page && is_page(id) => {
                        ResponseKind::Page(page.version.fingerprint.likeness)
                    }
                    _ => ResponseKind::Leaf,
                };
                follow_up = scheduler.on_response(id, &writer.url(id), purpose, response);
            }
            Task::FollowLinks(id, path) => scheduler.follow_links(path, &writer.edges(id)?),
        }
    }
    Ok(())
}
