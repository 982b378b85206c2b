//! Refuses a crawl on which a pass would prove nothing.

use rusqlite::OptionalExtension;

use crate::page::login::Login;
use crate::site::{Site, SiteKind};
use crate::{Database, Ending, Error, suggest};

pub(super) fn require_finished(database: &Database) -> Result<(), Error> {
    let path = database.path();
    match database.last_crawl()?.map(|last| last.ending) {
        None => Err(Error::NoDatabase(path.to_owned())),
        Some(Ending::Interrupted) => Err(Error::Check(format!(
            "the crawl in {} is running or was interrupted, so a pass would prove nothing; finish it \
             with `{} crawl`",
            path.display(),
            suggest::command_for(path)
        ))),
        Some(_) => Ok(()),
    }
}

/// A crawl refuses such a start, unless `--replace` was given or the start only forwards to the form.
pub(super) fn refuse_login(database: &Database, site: &Site) -> Result<(), Error> {
    let query = "SELECT coalesce(Login, 0), (SELECT Form FROM _BehindLogin WHERE Url = ?1)
                 FROM _PageFacts WHERE Url = ?1";
    for start in site.starts.iter().filter(|_| site.kind == SiteKind::Web) {
        let stored: Option<(u8, Option<String>)> = database.read(|connection| {
            connection
                .prepare_cached(query)?
                .query_row([&start.page], |row| row.try_into())
                .optional()
        })?;
        let (login, form) = stored.unwrap_or_default();
        if let Some(form) =
            form.or(Login::from_stored(login).hides(start).then(|| start.page.clone()))
        {
            return Err(Error::Check(format!(
                "the crawl starts at a login form, {form}, so a pass would prove nothing; crawl with \
                 a logged-in browser's cookie: -H 'Cookie: ...'"
            )));
        }
    }
    Ok(())
}
