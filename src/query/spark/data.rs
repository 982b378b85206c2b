//! Finds the exported tables, so that a wrong folder is told at once and not after Spark's start.

use std::path::Path;

use crate::Error;
use crate::store::Store;

/// A public table as Spark is to read it.
#[derive(Clone)]
pub(super) struct Exported {
    pub(super) name: &'static str,
    /// The folder of its parts. `None` if all the exports are older than the table.
    pub(super) path: Option<String>,
    /// Each column's name and Spark type. Parts of different ages need not all have them.
    pub(super) columns: Vec<(String, &'static str)>,
}

/// The tables that `views.sql` reads. Only Spark can look at an address like `s3a://`.
pub(super) fn tables(data: &str) -> Result<Vec<Exported>, Error> {
    let is_remote = data.contains("://");
    let root = if is_remote { data.to_owned() } else { local(data)? };
    let public = Store::public_tables().map_err(|error| Error::sqlite(Path::new(data), error))?;
    let mut tables = Vec::new();
    // `Ranks` is counted afresh.
    for table in public.into_iter().filter(|table| table.name != "Ranks") {
        let name = table.name;
        let is_there = is_remote || has_parts(&Path::new(data).join(name));
        if !is_there && table.is_in_every_format {
            return Err(wrong_folder(data, &format!("it has no {name}/*.parquet")));
        }
        let path = is_there.then(|| format!("{}/{name}", root.trim_end_matches('/')));
        let columns = table.columns.into_iter().map(|(name, kind)| (name, spark_type(&kind)));
        tables.push(Exported { name, path, columns: columns.collect() });
    }
    Ok(tables)
}

fn spark_type(declared: &str) -> &'static str {
    match declared {
        "INT" | "INTEGER" => "BIGINT",
        "REAL" => "DOUBLE",
        _ => "STRING",
    }
}

fn has_parts(folder: &Path) -> bool {
    let mut files = folder.read_dir().into_iter().flatten().flatten();
    files.any(|file| file.path().extension().is_some_and(|it| it == "parquet"))
}

fn wrong_folder(data: &str, problem: &str) -> Error {
    let remedy = "give --data the folder DIR of `crawlite export DIR --format parquet`";
    Error::file(Path::new(data), format!("{problem}; {remedy}"))
}

/// A folder of this machine as Spark has to be told it.
fn local(data: &str) -> Result<String, Error> {
    let root = std::path::absolute(data).ok().filter(|root| root.is_dir());
    let root = root.ok_or_else(|| wrong_folder(data, "no such folder"))?;
    // Spark reads a path as a pattern, and by default looks for it on the cluster's file system.
    let mut pattern = "file:".to_owned();
    for c in root.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").chars() {
        pattern.extend("\\*?[]{}".contains(c).then_some('\\').into_iter().chain([c]));
    }
    Ok(pattern)
}
