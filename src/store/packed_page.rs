//! Does on a parser's thread all of the storing that needs no database: counting, hashing and
//! compressing. The one thread that writes then only binds values.

use std::mem::take;
use std::sync::Arc;

use rusqlite::types::Value;

use super::links::{PackedLink, ShortHref};
use super::packing::{Effort, pack_lines};
use super::{Keep, content, references, valid_links};
use crate::page::login::Login;
use crate::page::{Dictionary, Link, Page, TooComplex, WordCounts};

/// A page or a stylesheet that is ready to be written.
pub(crate) struct PackedPage {
    /// Without the parts that have been packed.
    pub(crate) page: Page,
    pub(crate) login: Login,
    pub(crate) text_hash: u64,
    pub(super) words: WordCounts,
    pub(super) anchors: Value,
    pub(super) links: Vec<PackedLink>,
    /// Those of its anchors, if only its faults are kept.
    pub(super) anchor_hashes: Vec<u64>,
    pub(super) references: Vec<u8>,
    /// `None` if the crawl does not keep it.
    pub(super) content: Option<Vec<u8>>,
}

/// Packs pages for one [`Writer`](super::Writer), whose ids for words it uses.
pub(crate) struct Packer {
    pub(super) dictionary: Arc<Dictionary>,
    pub(super) keep: Keep,
    /// Whether nothing will read the crawl but its own audits.
    pub(crate) is_temporary: bool,
}

impl Packer {
    pub(crate) fn pack(&self, mut page: Page, url: &str) -> Result<PackedPage, TooComplex> {
        // A page over the limit is refused whatever is kept.
        let needs_words = self.keep.has_word_counts() || page.may_have_too_many_words();
        let words = needs_words.then(|| self.dictionary.count(&page)).transpose()?;
        let effort = if self.is_temporary { Effort::Least } else { Effort::Normal };
        let hrefs =
            Vec::from_iter(page.links.iter().map(|it| ShortHref::new(&it.href, &it.address)));
        let references = references::pack(&page, &hrefs, effort);
        let (anchor_hashes, mut wanted) = match self.keep {
            Keep::Faults => valid_links::anchor_hashes(&page),
            _ => Default::default(),
        };
        wanted.resize(hrefs.len(), Vec::new());
        // Memory is freed quickest on the thread that took it.
        let pack_link = |((link, href), wanted_anchors)| PackedLink {
            link: Link { href: String::new(), ..link },
            href,
            wanted_anchors,
        };
        let links =
            take(&mut page.links).into_iter().zip(hrefs).zip(wanted).map(pack_link).collect();
        let (anchors, marks, _) =
            (take(&mut page.anchors), take(&mut page.marks), take(&mut page.references));
        Ok(PackedPage {
            login: Login::of(&page, url),
            text_hash: page.text_hash(),
            words: words.unwrap_or_default(),
            anchors: pack_lines(&anchors, effort),
            links,
            anchor_hashes,
            references,
            content: (!self.is_temporary).then(|| content::pack(marks)),
            page,
        })
    }
}
