//! Sets the old version of the site aside during a refresh, and compares it with the new at the end.

use rusqlite::{Connection, OptionalExtension};

use super::evidence::{Evidence, Reach};
use crate::change::{Comparer, PageState};
use crate::store::format::rows;
use crate::store::packing::{self, Effort};
use crate::store::{Ending, crawls, states};

/// The addresses whose status or role differs, and the pages that were set aside.
const CANDIDATES: &str = "
    CREATE TEMP TABLE present AS SELECT * FROM _AddressStates;
    CREATE TEMP TABLE candidates AS
    SELECT url FROM (SELECT * FROM _earlier_addresses EXCEPT SELECT * FROM temp.present)
    UNION SELECT Url FROM (SELECT * FROM temp.present EXCEPT SELECT * FROM _earlier_addresses)
    UNION SELECT url FROM _earlier_pages";

/// Copies each address's state from `source`, which is a connection to the crawl before the refresh.
pub(super) fn save_addresses(writer: &Connection, source: &Connection) -> rusqlite::Result<()> {
    let mut insert = writer
        .prepare("INSERT OR IGNORE INTO _earlier_addresses VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
    let mut select = source.prepare("SELECT * FROM _AddressStates")?;
    let mut addresses = select.raw_query();
    while let Some(row) = addresses.next()? {
        for column in 0..insert.parameter_count() {
            let value: rusqlite::types::Value = row.get(column)?;
            insert.raw_bind_parameter(column + 1, value)?;
        }
        insert.raw_execute()?;
    }
    Ok(())
}

pub(super) fn has_saved_addresses(connection: &Connection) -> rusqlite::Result<bool> {
    connection.prepare("SELECT 1 FROM _earlier_addresses")?.exists([])
}

/// Follows one refresh.
pub(in crate::store) struct ChangeRecorder {
    crawl: i64,
    comparer: Comparer,
    /// Of the crawl before, and of this one.
    reach: [Reach; 2],
}

impl ChangeRecorder {
    /// `None` if no crawl has ended before this one.
    pub(in crate::store) fn new(
        connection: &Connection,
        crawl: i64,
    ) -> rusqlite::Result<Option<Self>> {
        let Some(before) = crawls::last_ended_before(connection, crawl)? else { return Ok(None) };
        let Some(now) = crawls::last_crawl(connection)? else { return Ok(None) };
        let comparer = Comparer::of_refresh([before.options.as_ref(), now.options.as_ref()]);
        let reach = [Reach::of(&before, &now), Reach::of(&now, &before)];
        Ok(Some(Self { crawl, comparer, reach }))
    }

    /// Saves the old version of a page that has just been overwritten, if the new one differs.
    /// Saving every one would have a new footer grow the file by a copy of the site.
    pub(in crate::store) fn save_if_changed(
        &self,
        connection: &Connection,
        url: &str,
        old: PageState,
    ) -> rusqlite::Result<()> {
        let new = states::page(connection, url, old.whole.is_some())?;
        let pages = [old, new];
        let is_same = self.comparer.pages([url; 2], &pages).is_empty();
        if is_same { Ok(()) } else { save(connection, url, &pages[0]) }
    }

    /// Writes the refresh's rows of `PageHistory` and `report changes`. One that stopped at its page
    /// limit may be resumed, and then they are written anew.
    pub(in crate::store) fn finish(
        &self,
        connection: &Connection,
        ending: Ending,
    ) -> rusqlite::Result<()> {
        if ending == Ending::Interrupted || !has_saved_addresses(connection)? {
            return Ok(());
        }
        connection.execute("DELETE FROM _history_changes WHERE crawl = ?", [self.crawl])?;
        connection.execute_batch(CANDIDATES)?;
        let candidates =
            |table| states::addresses_in(connection, &format!("{table} WHERE url IN candidates"));
        let addresses = [candidates("_earlier_addresses")?, candidates("temp.present")?];
        let evidence = Evidence::new(&addresses, self.reach);

        let mut add_to_history =
            connection.prepare("INSERT INTO _history_changes VALUES (?, ?, ?, ?, ?, ?)")?;
        let mut add_to_changes =
            connection.prepare("INSERT OR IGNORE INTO _changes VALUES (?, ?)")?;
        for difference in self.comparer.differences(addresses, |urls| both(connection, urls))? {
            let is_proven = evidence.proves(&difference);
            if is_proven {
                let [url, change, field, before, after] = difference.cells();
                add_to_history.execute((self.crawl, url, change, field, before, after))?;
            }
            // `report changes` says which pages the crawl has gained and lost, whatever the reason.
            let change = match [0, 1].map(|side| evidence.is_page(side, &difference.url)) {
                [false, true] => "added",
                [true, false] => "removed",
                [true, true] if is_proven => "changed",
                _ => continue,
            };
            add_to_changes.execute((&difference.url, change))?;
        }
        connection.execute_batch("DROP TABLE temp.candidates; DROP TABLE temp.present")?;
        if ending == Ending::Complete { forget_saved(connection) } else { Ok(()) }
    }
}

/// Saves a page that is about to be deleted. It may be back before the refresh has ended.
pub(in crate::store) fn save_page(connection: &Connection, url: &str) -> rusqlite::Result<()> {
    save(connection, url, &states::page(connection, url, false)?)
}

pub(in crate::store) fn save_every_page(connection: &Connection) -> rusqlite::Result<()> {
    let urls = rows::<(String,)>(connection, "SELECT url FROM _pages JOIN _urls USING (id)")?;
    urls.iter().try_for_each(|(url,)| save_page(connection, url))
}

/// A refresh that goes on past its page limit works its changes out anew.
pub(in crate::store) fn reopen(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("DELETE FROM _changes WHERE EXISTS (SELECT 1 FROM _earlier_addresses)")
}

pub(in crate::store) fn forget_saved(connection: &Connection) -> rusqlite::Result<()> {
    connection.execute_batch("DELETE FROM _earlier_addresses; DELETE FROM _earlier_pages")
}

/// A resumed refresh can meet a page twice. The version that it found first is the one that stays.
fn save(connection: &Connection, url: &str, page: &PageState) -> rusqlite::Result<()> {
    let statement = "INSERT OR IGNORE INTO _earlier_pages VALUES (?, ?)";
    let values = (url, packing::pack(page, Effort::Normal));
    connection.prepare_cached(statement)?.execute(values).map(drop)
}

/// The saved version of a page and the present one. `None` if they were read from the same bytes,
/// since other options or a newer release may make another page of those.
fn both(
    connection: &Connection,
    [old_url, url]: [&str; 2],
) -> rusqlite::Result<Option<[PageState; 2]>> {
    let mut select = connection.prepare_cached("SELECT state FROM _earlier_pages WHERE url = ?")?;
    let old = select.query_row([old_url], |row| Ok(packing::unpack::<PageState>(row.get_ref(0)?)?));
    let Some(old) = old.optional()? else { return Ok(None) };
    let new = states::page(connection, url, old.whole.is_some())?;
    Ok((old.body_hash != new.body_hash).then_some([old, new]))
}
