//! Lists `src/query/reports/*.sql` for the catalogue, so that adding a report is adding a file.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    const FOLDER: &str = "src/query/reports";
    println!("cargo::rerun-if-changed={FOLDER}");
    let mut names = Vec::new();
    for entry in fs::read_dir(FOLDER)? {
        names.extend(entry?.file_name().to_string_lossy().strip_suffix(".sql").map(str::to_owned));
    }
    names.sort();
    let mut list = String::new();
    for name in names {
        let path = format!(r#"concat!(env!("CARGO_MANIFEST_DIR"), "/{FOLDER}/{name}.sql")"#);
        writeln!(list, "({name:?}, include_str!({path})),")?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("reports.rs"), format!("&[{list}]"))?)
}
