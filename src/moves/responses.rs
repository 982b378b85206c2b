//! What a site responds to each address, and where a visitor ends up.

use hashbrown::{HashMap, HashSet};
use rusqlite::{Connection, OptionalExtension, Row};

use crate::crawl::{Look, Redirect, Visit};
use crate::page::fragment::{Anchors, Viewer};
use crate::resource::{ErrorKind, MAX_REDIRECTS, status_text};
use crate::store::unpack_lines;
use crate::{Database, Error};

/// How a visit ends.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Outcome {
    Works,
    /// It answers 410, which says that the page was removed on purpose.
    Gone,
    Broken {
        cause: String,
        may_recover: bool,
    },
    /// It is not known, for this reason, as when a firewall stands in the way.
    Unchecked(String),
    /// The user's `--include` or `--exclude` leaves it out.
    Excluded,
    /// Nothing has requested it.
    Unasked,
}

struct Response {
    outcome: Outcome,
    redirect: Option<Redirect>,
    /// Whether a page was read there, or a request for one has been made.
    is_read: bool,
    look: Look,
    /// Those of a page that was requested after the crawl. A crawled page's are in the database.
    anchors: Option<(String, Option<Viewer>)>,
}

/// Where a visitor ends up.
pub(crate) struct Landing {
    pub(crate) address: String,
    /// The last fragment that a redirect names.
    pub(crate) fragment: Option<String>,
    /// The addresses before the last.
    pub(crate) passed: Vec<String>,
    /// Whether a redirect on the way is temporary.
    pub(crate) is_temporary: bool,
    pub(crate) outcome: Outcome,
}

/// The responses of a crawl, and of the requests that were made after it.
pub(crate) struct Responses {
    by_address: HashMap<String, Response>,
    starts: HashSet<String>,
}

/// The names that a fragment can point at on one page.
pub(crate) struct AnchorList {
    /// One on each line.
    pub(crate) names: String,
    pub(crate) viewer: Option<Viewer>,
}

impl AnchorList {
    pub(crate) fn anchors(&self) -> Anchors<'_> {
        Anchors::new(&self.names, self.viewer)
    }
}

impl Responses {
    /// An address that the crawl refused or could not judge is left out, so that it is asked again.
    pub(crate) fn read(database: &Database) -> Result<Self, Error> {
        let by_address = stored_responses(database)?;
        let site = database.site()?;
        let starts = site.starts.into_iter().map(|start| start.page);
        let mut responses = Self { by_address, starts: HashSet::new() };
        responses.starts = starts.map(|page| responses.landing(&page).address).collect();
        Ok(responses)
    }

    pub(super) fn add_visit(&mut self, address: String, Visit { resource, page }: Visit) {
        let cause = resource.failure.as_ref().map(|failure| failure.cause.clone());
        let outcome = match resource.status {
            _ if resource.failed_with(ErrorKind::Excluded) => Outcome::Excluded,
            _ if resource.is_broken() => {
                Outcome::of_broken(resource.status, cause, resource.fails_for_now())
            }
            Some(200..400) if !resource.fails_for_now() => Outcome::Works,
            status => Outcome::Unchecked(cause.or(status.map(status_text)).unwrap_or_default()),
        };
        let (look, anchors, forward) = page
            .map_or((Look::default(), None, None), |page| (page.look, page.anchors, page.forward));
        let redirect =
            http_redirect(resource.status, resource.redirect, resource.redirect_fragment);
        let response =
            Response { outcome, redirect: redirect.or(forward), is_read: true, look, anchors };
        self.by_address.insert(address, response);
    }

    /// Records a response that is known without a request.
    pub(super) fn assume(&mut self, address: String, outcome: Outcome, redirect: Option<Redirect>) {
        self.by_address.insert(address, Response::new(outcome, redirect, Some(Look::default())));
    }

    /// The addresses that work or redirect, in no order.
    pub(crate) fn working(&self) -> impl Iterator<Item = &str> {
        let works = |(_, response): &(_, &Response)| response.outcome == Outcome::Works;
        self.by_address.iter().filter(works).map(|(address, _)| address.as_str())
    }

    pub(super) fn works(&self, address: &str) -> bool {
        self.by_address.get(address).is_some_and(|response| response.outcome == Outcome::Works)
    }

    /// Whether it works, and the crawl has asked only for its status.
    pub(super) fn is_unread(&self, address: &str) -> bool {
        self.by_address.get(address).is_some_and(|response| !response.is_read)
            && self.works(address)
    }

    pub(super) fn look(&self, address: &str) -> Option<&Look> {
        Some(&self.by_address.get(address)?.look)
    }

    /// Whether it is the page where a visitor of one of the crawl's starts ends up.
    pub(crate) fn is_start(&self, address: &str) -> bool {
        self.starts.contains(address)
    }

    pub(super) fn starts(&self) -> impl Iterator<Item = &str> {
        self.starts.iter().map(String::as_str)
    }

    pub(crate) fn landing(&self, address: &str) -> Landing {
        let mut landing = Landing {
            address: address.to_owned(),
            fragment: None,
            passed: Vec::new(),
            is_temporary: false,
            outcome: Outcome::Unasked,
        };
        while let Some(response) = self.by_address.get(&landing.address) {
            landing.outcome = match &response.redirect {
                Some(_) if landing.passed.len() >= MAX_REDIRECTS.into() => Outcome::Broken {
                    cause: "redirects without end".to_owned(),
                    may_recover: false,
                },
                Some(Redirect { target, fragment, is_temporary }) => {
                    landing.passed.push(std::mem::replace(&mut landing.address, target.clone()));
                    landing.fragment = fragment.clone().or(landing.fragment);
                    landing.is_temporary |= is_temporary;
                    continue;
                }
                None => response.outcome.clone(),
            };
            break;
        }
        landing
    }

    /// `None` if no page was read there.
    pub(crate) fn anchors_of(
        &self,
        database: &Database,
        address: &str,
    ) -> Result<Option<AnchorList>, Error> {
        let visited = self.by_address.get(address).and_then(|response| response.anchors.clone());
        let stored = |connection: &Connection| {
            let query = "SELECT Names, Viewer FROM _AnchorLists WHERE Url = ?1
                         AND NOT EXISTS (SELECT 1 FROM _PageFacts WHERE Url = ?1 AND IsScriptShell)";
            let read =
                |row: &Row<'_>| Ok((unpack_lines(row.get_ref(0)?)?.into_owned(), row.get(1)?));
            connection.prepare_cached(query)?.query_row([address], read).optional()
        };
        let found = if visited.is_some() { visited } else { database.read(stored)? };
        Ok(found.map(|(names, viewer)| AnchorList { names, viewer }))
    }
}

impl Response {
    /// `look` is that of the page that was read there.
    fn new(outcome: Outcome, redirect: Option<Redirect>, look: Option<Look>) -> Self {
        Self {
            outcome,
            redirect,
            is_read: look.is_some(),
            look: look.unwrap_or_default(),
            anchors: None,
        }
    }
}

impl Outcome {
    fn of_broken(status: Option<u16>, error: Option<String>, may_recover: bool) -> Self {
        let cause = error.or(status.map(status_text)).unwrap_or_default();
        if status == Some(410) { Self::Gone } else { Self::Broken { cause, may_recover } }
    }
}

fn http_redirect(
    status: Option<u16>,
    target: Option<String>,
    fragment: Option<String>,
) -> Option<Redirect> {
    let is_temporary = !matches!(status, Some(301 | 308));
    Some(Redirect { target: target?, fragment, is_temporary })
}

fn stored_responses(database: &Database) -> Result<HashMap<String, Response>, Error> {
    let mut all = HashMap::<String, Response>::new();
    // An imported page has no row in `Resources`.
    let pages = "SELECT Url, Title, TextHash FROM Pages JOIN _PageFacts USING (Url)";
    for (address, title, text_hash) in database.rows(pages)? {
        all.insert(address, Response::new(Outcome::Works, None, Some(Look { title, text_hash })));
    }
    let resources = "SELECT Url, Status, Error, Broken, Url IN _FailingForNow, Redirect,
                            (SELECT Fragment FROM _RedirectEnds WHERE Link = Url)
                     FROM Resources WHERE Broken OR (Status < 400 AND Url NOT IN _FailingForNow)";
    for (address, status, error, is_broken, may_recover, target, fragment) in
        database.rows(resources)?
    {
        let look = all.remove::<String>(&address).map(|page| page.look);
        let response = match is_broken {
            true => Response::new(Outcome::of_broken(status, error, may_recover), None, look),
            false => Response::new(Outcome::Works, http_redirect(status, target, fragment), look),
        };
        all.insert(address, response);
    }
    let stubs = "SELECT Url, Link, Fragment, IsTemporary FROM _Forwards";
    for (address, target, fragment, is_temporary) in database.rows(stubs)? {
        if let Some(response) = all.get_mut::<String>(&address) {
            response.redirect = Some(Redirect { target, fragment, is_temporary });
        }
    }
    Ok(all)
}
