//! Pages whose HTML is not the document's own bytes: Markdown, PDF, and what a browser has built.
//! All go through the one reader, and this file corrects what it makes of them.

use url::{Position, Url};

use super::fragment::Viewer;
use super::limits::{Budget, TooComplex};
use super::links::LinkRules;
use super::markdown::Converted;
use super::markdown::github::Slugs;
use super::reader::Unresolved;
use super::references::Reference;
use super::{Kind, Page};

/// What a browser knows of a page besides its markup.
#[derive(Debug, Clone, Default, Hash)]
pub(crate) struct Rendering {
    /// What its links resolve against, which scripts can change.
    pub(crate) base: String,
    /// The addresses that it asked for in vain.
    pub(crate) failed: Vec<(String, Kind)>,
    /// Where a script sent the visitor.
    pub(crate) forwards_to: Option<String>,
    pub(crate) errors: Vec<String>,
}

/// Where the HTML that is being read comes from.
#[derive(Clone, Copy)]
pub(super) enum Origin<'a> {
    /// The document itself.
    Written,
    Markdown(&'a Converted<'a>),
    Pdf,
    Browser(&'a Rendering),
}

impl<'a> Origin<'a> {
    /// The text that lines and columns are counted in. It is empty if no file has them.
    pub(super) fn source(self, html: &'a str) -> &'a str {
        match self {
            Self::Written => html,
            Self::Markdown(converted) => converted.source,
            Self::Pdf | Self::Browser(_) => "",
        }
    }

    pub(super) fn link_rules(self) -> LinkRules {
        match self {
            Self::Written | Self::Pdf => LinkRules::Plain,
            Self::Markdown(_) => LinkRules::Repository,
            Self::Browser(_) => LinkRules::Routes,
        }
    }

    /// What gives headings their anchors, if the markup alone does not.
    pub(super) fn slugs(self) -> Option<Slugs> {
        if let Self::Markdown(converted) = self { Some(converted.slugs()) } else { None }
    }

    /// Adds to a reading what the HTML alone does not say.
    pub(super) fn complete(
        self,
        reading: &mut Unresolved,
        url: &Url,
        budget: &Budget,
    ) -> Result<(), TooComplex> {
        let Unresolved { page, references, head } = reading;
        page.viewer = match self {
            Self::Written => return Ok(()),
            Self::Markdown(converted) => {
                references.move_offsets(|offset| converted.source_offset(offset));
                head.flaws.clone_from(&converted.flaws);
                head.title = head.title.take().or_else(|| first_heading(page));
                Some(Viewer::GitHub)
            }
            Self::Pdf => Some(Viewer::Pdf),
            Self::Browser(Rendering { base, failed, forwards_to, errors }) => {
                let forward = forwards_to.iter().map(|target| (target, Kind::Refresh));
                for (address, kind) in failed.iter().map(|it| (&it.0, it.1)).chain(forward) {
                    let mut reference = Reference::new(kind, None);
                    reference.is_observed = true;
                    references.add(&shortened(address, url), reference, budget)?;
                }
                if forwards_to.is_some() {
                    head.refresh_delay = Some(0);
                }
                (head.base, page.script_errors) = (Some(base.clone()), errors.clone());
                None
            }
        };
        page.is_script_shell = false;
        Ok(())
    }
}

fn first_heading(page: &Page) -> Option<String> {
    page.sections.iter().map(|section| &section.heading).find(|it| !it.is_empty()).cloned()
}

/// An address on the page's own host as a path, since a folder's host is made up.
fn shortened(address: &str, page: &Url) -> String {
    let path = address.strip_prefix(&page[..Position::BeforePath]);
    path.filter(|it| it.starts_with('/') && !it.starts_with("//")).unwrap_or(address).to_owned()
}
