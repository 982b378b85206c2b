//! `import` of access logs.

use std::path::{Path, PathBuf};

use super::{Exit, Global};

/// Whether the file begins like a Common or Combined access log, gzipped or not.
pub(super) fn is_log(_: &Path) -> bool {
    false
}

pub(super) fn run(_: &[PathBuf], _: &Global) -> anyhow::Result<Exit> {
    anyhow::bail!("this build imports no logs")
}
