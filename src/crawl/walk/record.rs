//! Stores what a request brought back.

use super::node::Finding;
use crate::crawl::pipeline::{Content, Outcome};
use crate::resource::Purpose;
use crate::store::{Edge, Stored, Writer};

/// Stores an outcome over what was `stored` before. Returns what it means for the walk, and the
/// document's links if they are at hand.
///
/// A page that has gone is not deleted here but when the walk is over, and it is known how much
/// else has gone.
pub(super) fn record(
    writer: &mut Writer,
    outcome: Outcome,
    stored: &Stored,
) -> rusqlite::Result<(Finding, Option<Vec<Edge>>)> {
    let Outcome { id, mut purpose, mut resource, content, .. } = outcome;
    let old = stored.document.as_ref().map(|document| &document.version);
    let stored_document = old.map(|old| Finding::document(purpose, old.fingerprint.likeness));
    if let Some(finding) = stored_document.filter(|_| resource.status == Some(304) && stored.is_ok)
    {
        writer.confirm(id)?;
        return Ok((finding, None));
    }

    // After a temporary failure the stored redirect or document stays, so that the pages behind it
    // are not deleted.
    let is_kept = resource.fails_for_now();
    if let Some(target) = stored.redirect.filter(|_| is_kept) {
        resource.redirect = Some(writer.url(target).to_string());
        resource.redirect_fragment = stored.redirect_fragment.clone();
    }
    let kept = stored_document.filter(|_| is_kept && stored.redirect.is_none());
    if matches!(content, Content::None) && old.is_some() {
        // A resumed run must not take the stored document for the body of this answer.
        purpose = Purpose::Status;
    }
    let redirect = writer.put_resource(id, &resource, purpose)?;

    let (version, edges) = match content {
        Content::Page(page, version) => {
            let edges = writer.put_page(id, &page, &version, old)?;
            (version, Some(edges))
        }
        Content::Stylesheet(links, version) => {
            let edges = writer.put_stylesheet(id, &links, &version)?;
            (version, Some(edges))
        }
        Content::Unchanged(version) => {
            writer.set_validators(id, purpose, &version)?;
            (version, None)
        }
        Content::Anchors((names, viewer)) => {
            writer.put_anchors(id, &names, viewer)?;
            return Ok((Finding::Nothing, None));
        }
        Content::None => {
            let names_fragment = resource.redirect_fragment.is_some();
            let redirect = redirect.map(|target| Finding::Redirect(target, names_fragment));
            return Ok((kept.or(redirect).unwrap_or_default(), None));
        }
    };
    Ok((Finding::document(purpose, version.fingerprint.likeness), edges))
}
