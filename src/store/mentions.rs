//! Looks up all the references that a row of `LinkDetails` stands for.

use rusqlite::Connection;

use super::UrlId;
use super::references::{StoredReference, StoredReferences};
use super::urls::id_of;
use crate::page::{Kind, Mention};

/// Which of a link's references are wanted.
#[derive(Clone, Copy)]
pub(crate) enum Wanted {
    All,
    WithoutAlt,
    /// Not those that only name an image for social networks.
    Loaded,
}

/// It keeps the page that it read last, since rows mostly come page by page.
#[derive(Default)]
pub(crate) struct Mentions {
    page: String,
    references: StoredReferences,
    /// Each reference's address and number, sorted.
    by_address: Vec<(UrlId, usize)>,
}

impl Mentions {
    /// The arguments are the row's `Url`, `Link` and `Kind`. The result is in the page's order.
    pub(crate) fn of_link(
        &mut self,
        connection: &Connection,
        [page, link, kind]: [&str; 3],
        wanted: Wanted,
    ) -> rusqlite::Result<Vec<Mention>> {
        if self.page != page {
            *self = Self::of_page(connection, page)?;
        }
        let Some(id) = id_of(connection, link)? else { return Ok(Vec::new()) };
        let later = &self.by_address[self.by_address.partition_point(|&(other, _)| other < id)..];
        let is_wanted = |&reference: &StoredReference<'_>| {
            let link = self.references.link(reference);
            link.is_some_and(|(_, link)| Kind::from_number(link.kind).name() == kind)
                && match wanted {
                    Wanted::All => true,
                    Wanted::WithoutAlt => reference.lacks_alt,
                    Wanted::Loaded => !reference.is_for_sharing,
                }
        };
        let all = later
            .iter()
            .take_while(|(other, _)| *other == id)
            .map(|&(_, number)| self.references.get(number));
        all.filter(is_wanted).map(|it| self.references.mention(it, |_| Ok(link.into()))).collect()
    }

    fn of_page(connection: &Connection, page: &str) -> rusqlite::Result<Self> {
        let references = id_of(connection, page)?.map(|id| StoredReferences::read(connection, id));
        let references = references.transpose()?.unwrap_or_default();
        let with_address = |(number, reference)| Some((references.link(reference)?.0, number));
        let mut by_address = Vec::from_iter(references.iter().enumerate().filter_map(with_address));
        by_address.sort_unstable();
        Ok(Self { page: page.to_owned(), references, by_address })
    }
}
