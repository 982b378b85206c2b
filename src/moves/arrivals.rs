//! Finds out where a visitor of each old address ends up on the new site.
//!
//! The new site's crawl knows only the addresses that the site still names. The others are requested
//! from its source, since only that knows its redirects.

use hashbrown::HashSet;

use super::inventory::{OldAddress, address_in};
use super::responses::{Outcome, Responses};
use super::{NewSite, Origin};
use crate::counts::counted;
use crate::crawl::{NO_SUCH_PAGE, Redirect, Visitor};
use crate::page::{Format, route};
use crate::resource::{MAX_REDIRECTS, status_text};
use crate::site::{Address, SiteKind};
use crate::store::LastCrawl;
use crate::{Error, Observer};

/// The new site's responses, with those to all old addresses.
pub(super) struct Arrivals {
    pub(super) responses: Responses,
    /// The page that a visitor gets for an address that cannot exist, if that is no error.
    pub(super) catch_all: Option<String>,
}

pub(super) fn find(
    old: &[OldAddress],
    new: &NewSite<'_>,
    responses: Responses,
    observer: &mut dyn Observer,
) -> Result<Arrivals, Error> {
    let last =
        new.database.last_crawl()?.ok_or_else(|| Error::NoDatabase(new.database.path().into()))?;
    let mut asker = Asker { responses, origin: &new.origin, last, visitor: None, observer };
    for OldAddress { address, query, .. } in old {
        if let Some((file, query)) = query {
            asker.resolve_query(address, file, query)?;
        }
    }
    asker.follow(old.iter().map(|old| (old.address.as_str(), old.file.is_none())).collect())?;

    let mut catch_all = None;
    if asker.last.site.traits.has_rules != Some(false)
        && let Some(probe) = address_in(&new.database.root()?, &asker.responses, NO_SUCH_PAGE)
    {
        asker.follow(vec![(&probe, true)])?;
        let landing = asker.responses.landing(&probe);
        catch_all = (landing.outcome == Outcome::Works).then_some(landing.address);
    }
    Ok(Arrivals { responses: asker.responses, catch_all })
}

struct Asker<'a> {
    responses: Responses,
    origin: &'a Result<Origin, String>,
    last: LastCrawl,
    /// Once it has been needed: the open source, or why there is none.
    visitor: Option<Result<Visitor, String>>,
    observer: &'a mut dyn Observer,
}

impl Asker<'_> {
    /// Requests what is needed to know where these addresses lead, and for those that are marked as
    /// pages, what is there.
    fn follow(&mut self, addresses: Vec<(&str, bool)>) -> Result<(), Error> {
        let mut tried = HashSet::new();
        for round in 0..=MAX_REDIRECTS {
            let unknown = addresses.iter().filter_map(|&(address, is_page)| {
                let end = self.responses.landing(address);
                let is_unknown = end.outcome == Outcome::Unasked
                    || is_page && self.responses.is_unread(&end.address);
                is_unknown.then_some(end.address)
            });
            let unknown: Vec<String> = unknown.filter(|end| tried.insert(end.clone())).collect();
            if unknown.is_empty() {
                break;
            }
            self.request(unknown, round == 0)?;
        }
        Ok(())
    }

    fn request(&mut self, addresses: Vec<String>, is_first_round: bool) -> Result<(), Error> {
        let mut unknown = Vec::new();
        for address in addresses {
            match self.outcome_without_request(&address) {
                Some(outcome) => self.responses.assume(address, outcome, None),
                None => unknown.push(address),
            }
        }
        if unknown.is_empty() {
            return Ok(());
        }
        self.open()?;
        match &self.visitor {
            Some(Ok(visitor)) => {
                if is_first_round && self.last.site.kind == SiteKind::Web && unknown.len() > 1 {
                    let count = counted(unknown.len(), "old address");
                    self.observer.started(&format!("{count} that the site no longer names"));
                }
                for (address, visit) in visitor.visit(unknown, self.observer)? {
                    self.responses.add_visit(address, visit);
                }
            }
            Some(Err(cause)) => {
                unknown.retain(|address| !self.responses.works(address));
                for address in unknown {
                    self.responses.assume(address, Outcome::Unchecked(cause.clone()), None);
                }
            }
            None => {}
        }
        Ok(())
    }

    /// A whole folder's crawl has met every page, even if the folder has changed since.
    fn outcome_without_request(&self, address: &str) -> Option<Outcome> {
        if route::of_name(address).1.is_some() {
            return Some(Outcome::Unchecked(
                "it is a script's route, and no page links to it".into(),
            ));
        }
        let options = self.last.options.as_ref()?;
        let is_missing = self.last.site.traits.has_rules == Some(false)
            && !self.responses.works(address)
            && [&options.include, &options.exclude, &options.scope]
                .iter()
                .all(|list| list.is_empty())
            && !Address::of(address).is_web()
            && !address.split('/').any(|name| name.starts_with('.'))
            && Format::of_file_name(address)
                .is_some_and(|format| self.last.has_listed_every(format));
        is_missing.then(|| Outcome::Broken { cause: status_text(404), may_recover: false })
    }

    /// A folder's host ignores a query, unless a rule looks at it.
    fn resolve_query(&mut self, address: &str, file: &str, query: &str) -> Result<(), Error> {
        if self.last.site.traits.has_rules != Some(false) {
            self.open()?;
        }
        let visitor = self.visitor.as_ref().and_then(|opened| opened.as_ref().ok());
        let target = visitor.and_then(|visitor| visitor.address_with_query(file, query));
        let target = target.unwrap_or_else(|| file.to_owned());
        let redirect = Redirect { target, fragment: None, is_temporary: false };
        self.responses.assume(address.to_owned(), Outcome::Works, Some(redirect));
        Ok(())
    }

    fn open(&mut self) -> Result<(), Error> {
        if self.visitor.is_some() {
            return Ok(());
        }
        let remedy = "name the new site's folder or URL";
        self.visitor = Some(match self.origin {
            Err(cause) => Err(format!("{cause}; {remedy}")),
            Ok(Origin { sources, options }) => {
                match Visitor::open(sources, options, &self.last.site, self.observer) {
                    Ok(Some(visitor)) => Ok(visitor),
                    Ok(None) => Err(format!("the crawl has not met it; {remedy}")),
                    Err(Error::Interrupted) => return Err(Error::Interrupted),
                    Err(error) => Err(error.to_string()),
                }
            }
        });
        Ok(())
    }
}
