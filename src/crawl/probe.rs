//! `--probe-404`: asks the site for an address that cannot exist, to learn what its error page is.

use super::filter::Filter;
use super::source::{OpenSource, Want};
use crate::page::{Logins, Page, Selectors};
use crate::resource::{MAX_REDIRECTS, Validators};
use crate::site::scope::start_folder;
use crate::store::Probe;

/// One word, since the words of a page's own address are left out when texts are compared. It is
/// the same in every run, so that a site that makes a page of any address gets one more at most.
pub(crate) const NO_SUCH_PAGE: &str = "crawliteprobe7c1e9b40";

/// Asks in the first start page's folder, and follows redirects and forwarding stubs on the site's own host.
pub(super) async fn probe(
    opened: &OpenSource,
    filter: &Filter,
    selectors: &Selectors,
    logins: &Logins,
) -> Option<Probe> {
    let start = opened.starts.first()?;
    let folder = start_folder(start).or_else(|| opened.source.url(&start.page))?;
    let url = opened.source.name(folder.join(NO_SUCH_PAGE).ok()?);
    let mut probe = Probe { url: url.clone(), status: None, label_and_text: None };
    let mut next = Some(url);
    for _ in 0..=MAX_REDIRECTS {
        let may_ask =
            |name: &String| opened.source.is_on_own_host(name) && filter.excluded(name).is_none();
        let Some(name) = next.filter(may_ask) else { break };
        let reply = opened.source.fetch(&name, Want::Page(Validators::default())).await;
        // A failure says nothing about the error page.
        let is_conclusive = reply.resource.failure.is_none() && !reply.resource.fails_for_now();
        probe.status = reply.resource.status.filter(|_| is_conclusive);
        let mut page =
            reply.body.and_then(|body| body.read_page(&*opened.source, &name, selectors));
        page.iter_mut().for_each(|page| logins.mask_page(page));
        probe.label_and_text = page.as_ref().and_then(label_and_text);
        let forward = page.as_ref().and_then(Page::forward_link);
        next = reply.resource.redirect.or(forward.map(|link| link.address.clone()));
    }
    Some(probe)
}

/// `None` for a blank page, which would match every page without text.
fn label_and_text(page: &Page) -> Option<(String, String)> {
    let heading = page.sections.first().map(|section| section.heading.as_str());
    let label: Vec<&str> = page.title.as_deref().into_iter().chain(heading).collect();
    let main: Vec<&str> = page.main_texts().collect();
    (!label.is_empty() || !main.is_empty()).then(|| (label.join(" "), main.join("\n")))
}
