//! How much time and memory one request may take.

use std::sync::{Arc, Weak};

use crate::query::sql::limits::SQL_SECONDS;
use crate::{Database, Error};

/// For the views' own queries.
pub(super) const VIEW_SECONDS: u64 = 30;
pub(super) const DOWNLOAD_MB: usize = 128;
/// The HTTP library refuses an address of 64 kB with an empty page, so forms stay below that.
pub(super) const ADDRESS_KB: usize = 60;
/// For a field of one line, whose text goes straight into an address.
pub(super) const FIELD_CHARACTERS: usize = 4000;
/// For the SQL box's form, which is sent back with a message if it is too long for an address.
pub(super) const FORM_MB: usize = 8;

/// Stops a request's queries when their time is up, or when nobody waits for the answer.
pub(super) struct Deadline(Weak<()>);

impl Deadline {
    /// The second value is to be kept for as long as the answer is wanted.
    pub(super) fn new() -> (Self, Arc<()>) {
        let waiting = Arc::new(());
        (Self(Arc::downgrade(&waiting)), waiting)
    }

    pub(super) fn set(&self, database: &mut Database, seconds: u64) -> Result<(), Error> {
        let waiting = self.0.clone();
        database.stop_after(seconds, move || waiting.strong_count() == 0)
    }

    /// Readies a connection for typed SQL.
    pub(super) fn confine(&self, database: &mut Database) -> Result<(), Error> {
        database.confine()?;
        self.set(database, SQL_SECONDS)
    }
}
