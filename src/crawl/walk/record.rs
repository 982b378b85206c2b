//! Writes the outcome of a request to the database, and decides what survives of the stored one.

use super::node::ResponseKind;
use crate::crawl::pipeline::{Content, Outcome};
use crate::resource::Purpose;
use crate::store::{Edge, Stored, Writer};

/// Stores an outcome over what was `stored` before. Returns the kind of response, and the
/// document's links if it has just been parsed.
///
/// A page that has gone is not deleted here. That waits until the walk is over, when it is known
/// how many other pages have gone.
pub(super) fn record(
    writer: &mut Writer,
    outcome: Outcome,
    stored: &Stored,
) -> rusqlite::Result<(ResponseKind, Option<Vec<Edge>>)> {
    let Outcome { id, mut purpose, mut resource, content, .. } = outcome;
    let old = stored.document.as_ref().map(|document| &document.version);
    let old_document = old.map(|old| ResponseKind::document(purpose, old.fingerprint.likeness));
    if let Some(revalidated) = old_document.filter(|_| resource.status == Some(304) && stored.is_ok)
    {
        writer.confirm(id)?;
        return Ok((revalidated, None));
    }

    // After a temporary failure the stored redirect or document stays, so that the pages behind it
    // are not deleted.
    let is_temporary = resource.fails_for_now();
    if let Some(target) = stored.redirect.filter(|_| is_temporary) {
        resource.redirect = Some(writer.url(target).to_string());
        resource.redirect_fragment = stored.redirect_fragment.clone();
    }
    let kept_document = old_document.filter(|_| is_temporary && stored.redirect.is_none());
    if matches!(content, Content::None) && old.is_some() {
        // A resumed run must not mistake the stored document for the body of this response.
        purpose = Purpose::Status;
    }
    let redirect_target = writer.put_resource(id, &resource, purpose)?;

    let (version, links) = match content {
        Content::Page(page, version) => {
            let links = writer.put_page(id, *page, &version, old)?;
            (version, Some(links))
        }
        Content::Stylesheet(sheet, version) => {
            let links = writer.put_stylesheet(id, *sheet, &version)?;
            (version, Some(links))
        }
        Content::Unchanged(version) => {
            writer.set_validators(id, purpose, &version)?;
            (version, None)
        }
        Content::Anchors((names, viewer)) => {
            writer.put_anchors(id, &names, viewer)?;
            return Ok((ResponseKind::Leaf, None));
        }
        Content::None => {
            let has_fragment = resource.redirect_fragment.is_some();
            let redirect =
                redirect_target.map(|target| ResponseKind::Redirect { target, has_fragment });
            return Ok((kept_document.or(redirect).unwrap_or(ResponseKind::Leaf), None));
        }
    };
    Ok((ResponseKind::document(purpose, version.fingerprint.likeness), links))
}
