//! Keeps what takes the whole crawl to work out, until a file that it comes from changes.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use crate::Error;

/// File times are coarse, so a file this fresh could change again and keep its time.
const SETTLING: Duration = Duration::from_secs(2);

/// The size and time of the database, of its write-ahead log, and of each other input.
type Stamp = Vec<Option<(u64, SystemTime)>>;

pub(super) struct Cache<T> {
    database: PathBuf,
    kept: Mutex<Option<(Stamp, Arc<T>)>>,
}

impl<T> Cache<T> {
    pub(super) fn new(database: &Path) -> Self {
        Self { database: database.to_owned(), kept: Mutex::default() }
    }

    /// Requests that come while one is in `make` wait for its result.
    pub(super) fn get(
        &self,
        inputs: &[&Path],
        make: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<T>, Error> {
        let mut kept = self.kept.lock().unwrap_or_else(PoisonError::into_inner);
        let stamp = self.stamp(inputs);
        if let Some((_, value)) = kept.as_ref().filter(|(old, _)| *old == stamp) {
            return Ok(Arc::clone(value));
        }
        let is_fresh = |(_, time): &(u64, SystemTime)| time.elapsed().is_ok_and(|it| it < SETTLING);
        let is_settled = !stamp.iter().flatten().any(is_fresh);
        let value = Arc::new(make()?);
        *kept = is_settled.then(|| (stamp, Arc::clone(&value)));
        Ok(value)
    }

    fn stamp(&self, inputs: &[&Path]) -> Stamp {
        let database = self.database.canonicalize().unwrap_or_default();
        let mut log = database.clone().into_os_string();
        log.push("-wal");
        let stamp = |path: &&Path| {
            // A reader may leave an empty log behind, which changes nothing.
            let file = std::fs::metadata(path).ok().filter(|file| file.len() > 0)?;
            Some((file.len(), file.modified().ok()?))
        };
        [&database, Path::new(&log)].iter().chain(inputs).map(stamp).collect()
    }
}
