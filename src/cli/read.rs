//! The `read` command.

use std::io::{self, Write};

use anyhow::Result;

use super::{Exit, Global};

/// Print a stored page's main text as Markdown
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite read guide/install.html
  crawlite read https://example.org/docs/ > docs.md")]
pub(super) struct Args {
    /// The page's address, path or file name
    address: String,
}

pub(super) fn run(Args { address }: Args, global: &Global) -> Result<Exit> {
    let page = global.open()?.markdown(&address)?;
    if let Some(target) = &page.forwarded_to {
        global.note(format_args!("{address} forwards to {target}, which is shown."));
    }
    if !page.has_structure {
        global.note(format_args!(
            "warning: an earlier release stored this page, so it is plain text; `{} crawl` reads it again",
            global.invocation()
        ));
    } else if page.text.is_empty() {
        global.note(format_args!("{address} has no main text."));
    }
    io::stdout().write_all(page.text.as_bytes())?;
    Ok(Exit::Done)
}
