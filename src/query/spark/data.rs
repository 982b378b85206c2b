//! Finds the exported tables, so that a wrong folder is told at once and not after Spark's start.

use std::path::Path;

use crate::Error;
use crate::store::PUBLIC_TABLES;

/// What `views.sql` reads. It counts `Ranks` afresh.
fn needed() -> impl Iterator<Item = &'static str> {
    PUBLIC_TABLES.iter().copied().filter(|table| *table != "Ranks")
}

/// Each table, and where Spark finds its parts. Only Spark can look at an address like `s3a://`.
pub(super) fn tables(data: &str) -> Result<Vec<(&'static str, String)>, Error> {
    let root = if data.contains("://") { data.to_owned() } else { local(data)? };
    Ok(needed().map(|table| (table, format!("{}/{table}", root.trim_end_matches('/')))).collect())
}

fn local(data: &str) -> Result<String, Error> {
    let fail = |problem: String| {
        let remedy = "give --data the folder DIR of `crawlite export DIR --format parquet`";
        Error::file(Path::new(data), format!("{problem}; {remedy}"))
    };
    let root = std::path::absolute(data).ok().filter(|root| root.is_dir());
    let root = root.ok_or_else(|| fail("no such folder".to_owned()))?;
    for table in needed() {
        let mut files = root.join(table).read_dir().into_iter().flatten().flatten();
        if !files.any(|file| file.path().extension().is_some_and(|it| it == "parquet")) {
            return Err(fail(format!("it has no {table}/*.parquet")));
        }
    }
    // Spark reads a path as a pattern, and by default looks for it on the cluster's file system.
    let mut pattern = "file:".to_owned();
    for c in root.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").chars() {
        pattern.extend("\\*?[]{}".contains(c).then_some('\\').into_iter().chain([c]));
    }
    Ok(pattern)
}
