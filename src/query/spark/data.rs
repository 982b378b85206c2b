//! Finds the exported tables, so that a wrong folder is told at once and not after Spark's start.

use std::path::Path;

use crate::Error;

/// What `views.sql` reads. `Ranks` is not among them, because it is counted afresh.
const TABLES: [&str; 10] = [
    "Pages",
    "Resources",
    "Hyperlinks",
    "LinkDetails",
    "Keywords",
    "Wordcounts",
    "PageText",
    "Fields",
    "Hits",
    "Crawls",
];

/// Each table, and where Spark finds its parts. Only Spark can look at an address like `s3a://`.
pub(super) fn tables(data: &str) -> Result<Vec<(&'static str, String)>, Error> {
    let root = if data.contains("://") { data.to_owned() } else { local(data)? };
    Ok(TABLES.map(|table| (table, format!("{}/{table}", root.trim_end_matches('/')))).into())
}

fn local(data: &str) -> Result<String, Error> {
    let fail = |problem: String| {
        let remedy = format!("fill it with `crawlite export {data} --format parquet`");
        Error::file(Path::new(data), format!("{problem}; {remedy}"))
    };
    let root = std::path::absolute(data).ok().filter(|root| root.is_dir());
    let root = root.ok_or_else(|| fail("no such folder".to_owned()))?;
    for table in TABLES {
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
