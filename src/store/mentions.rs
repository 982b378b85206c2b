//! Looks up all the references that a row of `LinkDetails` stands for.

use hashbrown::HashMap;
use rusqlite::Connection;

use super::UrlId;
use super::references::{Reference, References, id_of};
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
    references: References,
    /// The numbers of the references to each address.
    by_address: HashMap<UrlId, Vec<usize>>,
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
        let numbers = id_of(connection, link)?.and_then(|id| self.by_address.get(&id));
        let is_wanted = |&reference: &Reference<'_>| {
            let link = self.references.link(reference);
            link.is_some_and(|(_, link)| Kind::from_number(link.kind).name() == kind)
                && match wanted {
                    Wanted::All => true,
                    Wanted::WithoutAlt => reference.lacks_alt,
                    Wanted::Loaded => !reference.is_for_sharing,
                }
        };
        let all = numbers.into_iter().flatten().map(|&number| self.references.get(number));
        all.filter(is_wanted).map(|it| self.references.mention(connection, it)).collect()
    }

    fn of_page(connection: &Connection, page: &str) -> rusqlite::Result<Self> {
        let references = id_of(connection, page)?.map(|id| References::read(connection, id));
        let references = references.transpose()?.unwrap_or_default();
        let mut by_address = HashMap::<_, Vec<_>>::new();
        for (number, reference) in references.iter().enumerate() {
            if let Some((id, _)) = references.link(reference) {
                by_address.entry(id).or_default().push(number);
            }
        }
        Ok(Self { page: page.to_owned(), references, by_address })
    }
}
