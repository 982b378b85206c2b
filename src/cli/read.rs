//! The `read` command, and how the search prompt shows a hit.

use std::io::{self, IsTerminal};

use anyhow::Result;

use super::output::{has_colour, screen_width};
use super::{Exit, Global, pager};
use crate::reading::{Article, Excerpt, Matches, Rendering};

/// Show a stored page or one of its sections
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite read guide/install.html
  crawlite read guide/install.html --outline
  crawlite read 'guide/install.html#windows'
  crawlite read https://example.org/docs/ > docs.md")]
pub(super) struct Args {
    /// The page's URL, path or file name; with a #fragment, only that section
    address: String,
    /// List the sections, each with its fragment
    #[arg(long)]
    outline: bool,
    /// Which of several crawls to read, by its file's name without .db
    #[arg(long, value_name = "NAME")]
    site: Option<String>,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let excerpt =
        global.open_all()?.only(args.site.as_deref())?.excerpt(&args.address, "--site")?;
    match args.outline {
        true => show_outline(&excerpt, global)?,
        false => show(excerpt, &|_| Vec::new(), global)?,
    }
    Ok(Exit::Done)
}

fn show_outline(Excerpt { article, selection, notes }: &Excerpt, global: &Global) -> Result<()> {
    let write = if is_styled() { Article::styled_outline } else { Article::markdown_outline };
    let outline = write(article, &selection.part);
    let lack = outline.is_empty().then(|| format!("{} has no sections.", article.url));
    notes.iter().chain(&lack).for_each(|note| global.note(note));
    Ok(pager::print(&outline, 0)?)
}

/// `matches` gives the stretches of a line to mark on a terminal.
pub(super) fn show(excerpt: Excerpt, matches: Matches<'_>, global: &Global) -> Result<()> {
    excerpt.notes.iter().for_each(|note| global.note(note));
    let Rendering { text, focus } = excerpt.render(|article, part| match is_styled() {
        true => article.styled(part, screen_width(), matches),
        false => article.markdown(part),
    });
    Ok(pager::print(&text, text[..focus].matches('\n').count())?)
}

/// Without styles, only Markdown's signs tell code and emphasis from other text.
fn is_styled() -> bool {
    io::stdout().is_terminal() && has_colour()
}
