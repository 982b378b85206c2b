//! `export` to one file: an HTML page, a workbook, a sitemap or a graph.

use std::io::{BufWriter, Write};
use std::path::Path;

use anyhow::{Context, Result};

use super::{sitemap, workbook};
use crate::cli::output::write_whole;
use crate::cli::{Exit, Global};
use crate::counts::counted;
use crate::web;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Html,
    Workbook,
    Sitemap,
    Dot,
    GraphMl,
}

impl Kind {
    pub(super) fn of(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "html" | "htm" => Some(Self::Html),
            "xlsx" => Some(Self::Workbook),
            "xml" => Some(Self::Sitemap),
            "dot" | "gv" => Some(Self::Dot),
            "graphml" => Some(Self::GraphMl),
            _ => None,
        }
    }
}

pub(super) fn run(path: &Path, kind: Kind, global: &Global) -> Result<Exit> {
    let database = global.open()?;
    let snapshot = database.snapshot()?;
    let size = |(nodes, edges): (usize, usize)| {
        format!("{} and {}", counted(nodes, "node"), counted(edges, "edge"))
    };
    let write = |fill: &dyn Fn(&mut dyn Write) -> Result<String>| {
        write_whole(path, global, |file| {
            let mut out = BufWriter::new(file);
            let what = fill(&mut out).and_then(|what| Ok(out.flush().map(|()| what)?));
            what.with_context(|| format!("cannot write {}", path.display()))
        })
    };
    let what = match kind {
        Kind::Html => write(&|out| {
            out.write_all(web::standalone_page(&database)?.as_bytes())?;
            Ok("the overview and findings".to_owned())
        })?,
        Kind::Workbook => workbook::write(&database, path, global)?,
        Kind::Sitemap => sitemap::write(&database, path, global)?,
        Kind::Dot => write(&|out| Ok(size(web::write_dot(&snapshot, out)?)))?,
        Kind::GraphMl => write(&|out| Ok(size(web::write_graphml(&snapshot, out)?)))?,
    };
    global.note(format_args!("Wrote {what} to {}", path.display()));
    Ok(Exit::Done)
}
