//! One run of the crawler, as the database sees it: responses and pages in batches, then the ending.

mod ending;

use std::rc::Rc;

use hashbrown::HashMap;
use rusqlite::Connection;

use super::crawls::{self, Ending};
use super::history::changes::{self, ChangeRecorder};
use super::keep::Keep;
use super::keywords::Keywords;
use super::landings::Landings;
use super::links::LinkRow;
use super::pages::StoredRendering;
use super::stylesheets::Stylesheets;
use super::urls::Urls;
use super::valid_links::{GoodFile, UnstoredValidLinks};
use super::{
    Edge, PackedPage, Packer, Store, Stored, UrlId, Version, indexes, links, pages, references,
    resources, states,
};
use crate::page::Page;
use crate::page::fragment::Viewer;
use crate::resource::{Failure, Purpose, Resource};
use crate::site::Site;

/// What a run makes of the stored crawl.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Beginning {
    /// It goes on with that crawl.
    Resume,
    /// It is a new crawl, which overwrites what has changed.
    Refresh,
    /// It starts afresh on the same sources, and keeps their history.
    Replace,
    /// It keeps nothing, if there was anything.
    First,
}

/// Writes one run of the crawler.
pub(crate) struct Writer {
    store: Store,
    urls: Urls,
    keywords: Keywords,
    landings: Landings,
    stylesheets: Stylesheets,
    unstored_links: UnstoredValidLinks,
    crawl: i64,
    /// The hash of the options that pages are parsed with.
    options_hash: i64,
    beginning: Beginning,
    /// `None` unless there is an earlier crawl to compare with.
    changes: Option<ChangeRecorder>,
    sources: Vec<String>,
    /// As JSON.
    options: String,
    site: Site,
    /// By address id: false if it is new in this run and has no response yet, which spares a lookup.
    may_have_rows: Vec<bool>,
    /// Whether scores and anchors need working out again.
    stale: bool,
}

impl Writer {
    /// Starts or resumes a crawl in a store whose transaction is open.
    pub(crate) fn new(
        store: Store,
        beginning: Beginning,
        sources: &[String],
        options: &str,
        site: Site,
        options_hash: i64,
    ) -> rusqlite::Result<Self> {
        let connection = store.connection();
        let last = crawls::last_crawl(connection)?;
        let resumed = last.as_ref().filter(|_| beginning == Beginning::Resume).map(|last| last.id);
        if last.as_ref().is_some_and(|last| last.ending != Ending::Interrupted) {
            match resumed {
                Some(_) => changes::reopen(connection)?,
                None => changes::forget_saved(connection)?,
            }
        }
        if beginning == Beginning::Replace {
            changes::save_every_page(connection)?;
        }
        let is_fresh = matches!(beginning, Beginning::Replace | Beginning::First);
        if is_fresh {
            store.clear(beginning == Beginning::Replace)?;
        }
        let crawl = crawls::record(connection, resumed, sources, Some(options), &site)?;
        if is_fresh || crawl == 1 {
            indexes::drop(connection)?;
        }
        let urls = Urls::load(connection)?;
        Ok(Self {
            may_have_rows: vec![true; urls.end()],
            urls,
            keywords: Keywords::load(connection)?,
            landings: Landings::load(connection)?,
            stylesheets: Stylesheets::load(connection)?,
            unstored_links: UnstoredValidLinks::default(),
            changes: ChangeRecorder::new(connection, crawl)?,
            stale: last.filter(|_| !is_fresh).is_none_or(|last| {
                last.ending != Ending::Complete || last.site.starts != site.starts
            }) || !resources::with_anchors(connection)?.is_empty(),
            store,
            crawl,
            options_hash,
            beginning,
            sources: sources.to_vec(),
            options: options.to_owned(),
            site,
        })
    }

    /// Undoes all of a run that has not committed yet, and begins it again.
    pub(crate) fn start_over(self) -> rusqlite::Result<Self> {
        let Self { store, beginning, sources, options, site, options_hash, .. } = self;
        store.roll_back()?;
        Self::new(store, beginning, &sources, &options, site, options_hash)
    }

    pub(super) fn connection(&self) -> &Connection {
        self.store.connection()
    }

    pub(super) fn path(&self) -> &std::path::Path {
        self.store.path()
    }

    /// What makes pages ready for this writer, on any thread.
    pub(crate) fn packer(&self) -> Packer {
        let dictionary = self.keywords.dictionary.clone();
        Packer { dictionary, keep: self.store.keep(), is_temporary: self.store.is_temporary() }
    }

    pub(crate) fn crawl(&self) -> i64 {
        self.crawl
    }

    pub(crate) fn options_hash(&self) -> i64 {
        self.options_hash
    }

    pub(crate) fn intern(&mut self, url: &str) -> rusqlite::Result<UrlId> {
        self.urls.intern(self.store.connection(), url)
    }

    pub(crate) fn find(&self, url: &str) -> Option<UrlId> {
        self.urls.find(url)
    }

    pub(crate) fn url(&self, id: UrlId) -> Rc<str> {
        self.urls.name(id).clone()
    }

    pub(crate) fn url_ids(&self) -> Vec<UrlId> {
        self.urls.ids()
    }

    /// The stored response for an address, with the document that a request for `purpose` would read.
    pub(crate) fn stored(&self, id: UrlId, purpose: Purpose) -> rusqlite::Result<Stored> {
        if self.may_have_rows.get(id.index()) != Some(&true) {
            return Ok(Stored::default());
        }
        let document = match purpose {
            Purpose::Page => pages::get(self.connection(), id)?,
            Purpose::Stylesheet => self.stylesheets.get(id).cloned(),
            Purpose::Status | Purpose::Anchors => None,
        };
        let stored = resources::get(self.connection(), id, document)?;
        self.urls.verify(stored.redirect)?;
        Ok(stored)
    }

    pub(crate) fn text_hashes(&self) -> rusqlite::Result<HashMap<UrlId, u64>> {
        pages::text_hashes(self.connection())
    }

    pub(crate) fn page_text(&self, page: UrlId) -> rusqlite::Result<Page> {
        pages::text(self.connection(), page)
    }

    pub(crate) fn page_types_and_sizes(&self) -> rusqlite::Result<Vec<(UrlId, String, u64)>> {
        pages::types_and_sizes(self.connection())
    }

    pub(crate) fn rendering(&self, page: UrlId) -> rusqlite::Result<StoredRendering> {
        pages::rendering(self.connection(), page)
    }

    pub(crate) fn edges(&self, page: UrlId) -> rusqlite::Result<Vec<Edge>> {
        let mut edges = links::edges(self.connection(), page)?;
        edges.extend(self.unstored_links.edges(page));
        self.urls.verify(edges.iter().map(|edge| edge.id()))?;
        Ok(edges)
    }

    /// Where a page that only forwards sends its visitors.
    pub(crate) fn forward(&self, page: UrlId) -> rusqlite::Result<Option<UrlId>> {
        let target = links::forward(self.connection(), page)?;
        self.urls.verify(target).map(|()| target)
    }

    /// Stores the response for an address, and returns where it redirects.
    pub(crate) fn put_resource(
        &mut self,
        id: UrlId,
        resource: &Resource,
        purpose: Purpose,
    ) -> rusqlite::Result<Option<UrlId>> {
        let redirect = resource.redirect.as_deref().map(|url| self.intern(url)).transpose()?;
        resources::put(self.connection(), self.crawl, id, resource, redirect, purpose)?;
        self.may_have_rows.resize(self.urls.end(), false);
        self.may_have_rows[id.index()] = true;
        if self.leaves_out_valid_links()
            && let Some(file) = GoodFile::of_response(resource)
        {
            links::insert(self.store.connection(), &self.unstored_links.add_file(id, file))?;
        }
        Ok(redirect)
    }

    /// Adds the anchors of a page that is not indexed to its response.
    pub(crate) fn put_anchors(
        &mut self,
        id: UrlId,
        names: &str,
        viewer: Option<Viewer>,
    ) -> rusqlite::Result<()> {
        self.stale = true;
        resources::put_anchors(self.connection(), id, names, viewer)
    }

    /// Records that the server said "not modified".
    pub(crate) fn confirm(&self, id: UrlId) -> rusqlite::Result<()> {
        resources::confirm(self.connection(), self.crawl, id)
    }

    /// Notes why an address that answered with a document is not indexed.
    pub(crate) fn mark_unread(&self, id: UrlId, failure: &Failure) -> rusqlite::Result<()> {
        resources::mark_unread(self.connection(), id, failure)
    }

    /// Stores the validators of a document whose bytes are the stored ones.
    pub(crate) fn set_validators(
        &mut self,
        id: UrlId,
        purpose: Purpose,
        version: &Version,
    ) -> rusqlite::Result<()> {
        let connection = self.store.connection();
        if purpose == Purpose::Stylesheet {
            return self.stylesheets.put(connection, id, version, self.options_hash);
        }
        pages::set_validators(connection, id, &version.validators)
    }

    /// Stores a page, and returns its links. `old` is the version of the page that it replaces.
    pub(crate) fn put_page(
        &mut self,
        id: UrlId,
        mut packed: PackedPage,
        version: &Version,
        old: Option<&Version>,
    ) -> rusqlite::Result<Vec<Edge>> {
        let connection = self.store.connection();
        self.stylesheets.remove(connection, id)?;
        let words = std::mem::take(&mut packed.words.by_id);
        // The same bytes are no change, though other options make another page of them.
        let may_change =
            self.changes.is_some() && old.is_some_and(|old| old.body_hash != version.body_hash);
        let url = self.url(id);
        let before = may_change.then(|| states::page(connection, &url, false)).transpose()?;
        if old.is_some() {
            pages::delete(connection, id)?;
            self.keywords.replace(connection, id, words)?;
        } else if self.store.keep() == Keep::Everything {
            self.keywords.add(connection, id, words)?;
        }
        self.stale = true;
        let page = &packed.page;
        pages::insert(connection, id, &packed, version, self.options_hash)?;
        if self.store.keep().has_text_of(page) {
            pages::insert_text(connection, id, page)?;
        }
        if self.leaves_out_valid_links() && !page.forwards {
            let file = GoodFile::page(std::mem::take(&mut packed.anchor_hashes));
            links::insert(connection, &self.unstored_links.add_file(id, file))?;
        }
        let edges = self.put_links(id, packed)?;
        if let Some((changes, before)) = self.changes.as_ref().zip(before) {
            changes.save_if_changed(self.connection(), &url, before)?;
        }
        Ok(edges)
    }

    fn leaves_out_valid_links(&self) -> bool {
        self.store.keep() == Keep::Faults && self.site.is_of_files()
    }

    /// Stores a stylesheet, and returns its links.
    pub(crate) fn put_stylesheet(
        &mut self,
        id: UrlId,
        packed: PackedPage,
        version: &Version,
    ) -> rusqlite::Result<Vec<Edge>> {
        self.remove_page(id)?;
        let connection = self.store.connection();
        self.stylesheets.remove(connection, id)?;
        self.stylesheets.put(connection, id, version, self.options_hash)?;
        self.put_links(id, packed)
    }

    /// Stores a document's links and its packed values.
    fn put_links(&mut self, id: UrlId, packed: PackedPage) -> rusqlite::Result<Vec<Edge>> {
        let (connection, links) = (self.store.connection(), packed.links);
        let ids = links.iter().map(|packed| self.urls.intern(connection, &packed.link.address));
        let ids: Vec<UrlId> = ids.collect::<Result<_, _>>()?;
        let values = (id, references::pack_ids(&ids), packed.references, packed.content);
        connection.prepare_cached("INSERT INTO _documents VALUES (?, ?, ?, ?)")?.execute(values)?;

        let mut rows = LinkRow::all(id, links, &ids, &self.landings);
        let edges = rows.iter().map(LinkRow::edge).collect();
        if self.leaves_out_valid_links() {
            rows = self.unstored_links.take(id, rows);
        }
        links::insert(connection, &rows).map(|()| edges)
    }

    /// Removes the page at an address, if there is one.
    fn remove_page(&mut self, id: UrlId) -> rusqlite::Result<()> {
        let connection = self.store.connection();
        if pages::get(connection, id)?.is_some() {
            self.stale = true;
            if self.changes.is_some() {
                changes::save_page(connection, self.urls.name(id))?;
            }
            pages::delete(connection, id)?;
            self.keywords.replace(connection, id, Vec::new())?;
        }
        Ok(())
    }

    pub(crate) fn commit(&mut self) -> rusqlite::Result<()> {
        self.keywords.flush(self.store.connection())?;
        self.store.commit()
    }

    /// Whether a reader keeps what was committed from reaching the database file.
    pub(crate) fn is_held_up_by_reader(&self) -> bool {
        self.store.is_held_up_by_reader()
    }

    pub(super) fn ids(&self, query: &str) -> rusqlite::Result<Vec<UrlId>> {
        let mut statement = self.connection().prepare(query)?;
        let ids: Vec<_> = statement.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        self.urls.verify(ids.iter().copied())?;
        Ok(ids)
    }
}
