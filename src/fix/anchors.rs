//! Looks anchors up in the pages that links lead to. Each page's are read once.

use std::cell::RefCell;
use std::collections::BTreeSet;

use hashbrown::HashMap;

use crate::moves::{AnchorList, Responses};
use crate::{Database, Error};

/// What a page has for a fragment.
#[derive(PartialEq)]
pub(super) enum Lookup {
    Found,
    /// This anchor, which alone differs from it only in letter case.
    OtherCase(String),
    Missing,
    /// The page was not read.
    Unknown,
}

pub(super) struct PageAnchors<'a> {
    database: &'a Database,
    responses: &'a Responses,
    by_page: RefCell<HashMap<String, Option<Names>>>,
}

struct Names {
    list: AnchorList,
    by_lower_case: HashMap<String, BTreeSet<String>>,
}

impl<'a> PageAnchors<'a> {
    pub(super) fn new(database: &'a Database, responses: &'a Responses) -> Self {
        Self { database, responses, by_page: RefCell::default() }
    }

    pub(super) fn look_up(&self, page: &str, anchor: &str) -> Result<Lookup, Error> {
        let mut by_page = self.by_page.borrow_mut();
        if !by_page.contains_key(page) {
            by_page.insert(
                page.to_owned(),
                self.responses.anchors_of(self.database, page)?.map(Names::new),
            );
        }
        let Some(Names { list, by_lower_case }) = &by_page[page] else {
            return Ok(Lookup::Unknown);
        };
        let alike = Vec::from_iter(by_lower_case.get(&anchor.to_lowercase()).into_iter().flatten());
        Ok(match alike[..] {
            _ if alike.iter().any(|name| *name == anchor) => Lookup::Found,
            // GitHub and PDF viewers find more than the names.
            _ if list.viewer.is_some() && list.anchors().has(anchor) => Lookup::Found,
            [name] => Lookup::OtherCase(name.clone()),
            _ => Lookup::Missing,
        })
    }
}

impl Names {
    fn new(list: AnchorList) -> Self {
        let mut by_lower_case = HashMap::<_, BTreeSet<_>>::new();
        for name in list.names.lines() {
            by_lower_case.entry(name.to_lowercase()).or_default().insert(name.to_owned());
        }
        Self { list, by_lower_case }
    }
}
