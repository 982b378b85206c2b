//! `export` to one file: a graph or an HTML page.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

use crate::cli::output::write_whole;
use crate::cli::{Exit, Global};
use crate::counts::counted;
use crate::web;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Html,
    Dot,
    GraphMl,
}

impl Kind {
    pub(super) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "html" | "htm" => Some(Self::Html),
            "dot" | "gv" => Some(Self::Dot),
            "graphml" => Some(Self::GraphMl),
            _ => None,
        }
    }
}

pub(super) fn run(path: &Path, kind: Kind, global: &Global) -> Result<Exit> {
    let database = global.open()?;
    // One transaction, so that the file agrees with itself even during a crawl.
    let snapshot = database.connection().unchecked_transaction()?;
    let size = |(nodes, edges): (usize, usize)| {
        format!("{} and {}", counted(nodes, "node"), counted(edges, "edge"))
    };
    let write = |out: &mut dyn Write| -> Result<String> {
        let what = match kind {
            Kind::Html => {
                out.write_all(web::standalone_page(&database)?.as_bytes())?;
                "the overview and findings".to_owned()
            }
            Kind::Dot => size(web::write_dot(&snapshot, out)?),
            Kind::GraphMl => size(web::write_graphml(&snapshot, out)?),
        };
        out.flush()?;
        Ok(what)
    };
    let what = write_whole(path, global, |file| {
        write(&mut BufWriter::new(file)).with_context(|| format!("cannot write {}", path.display()))
    })?;
    global.note(format_args!("Wrote {what} to {}", path.display()));
    Ok(Exit::Done)
}
