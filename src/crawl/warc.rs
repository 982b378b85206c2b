//! A WARC archive as a source.

use std::path::PathBuf;

use super::source::Site;
use super::{CrawlOptions, Observer};
use crate::Error;

pub(super) fn open(
    paths: &[PathBuf],
    _: &CrawlOptions,
    _: &mut dyn Observer,
) -> Result<Site, Error> {
    Err(Error::source(paths[0].display(), "this build does not read WARC archives"))
}
