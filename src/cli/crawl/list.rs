//! Reads the file of `crawl --list`, and names the lines that it cannot use.

use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use url::Url;

use super::columns::{Columns, cell, is_address, is_header, says_gone};
use crate::cli::Global;
use crate::cli::table::hide_decoder_panics;
use crate::counts::counted;
use crate::options::{AddressList, Expected, ListEntry};
use crate::site::urls;
use crate::table::{self, LooseRow, loose_rows};
use crate::{CrawlOptions, Database, Error, store, untrusted};

/// More faulty lines than this are only counted.
const MOST_NAMED: usize = 50;
const MOST_SHOWN_CHARACTERS: usize = 80;

/// `--base-url` completes bare paths.
pub(super) fn read(path: &Path, options: &CrawlOptions, global: &Global) -> Result<AddressList> {
    let base_url = options.given_base_url();
    let not_a_base = || Error::option("--base-url", "give an address like https://example.org/");
    let base = base_url.map(|it| urls::web(it).ok_or_else(not_a_base)).transpose()?;
    let name = if path == "-" { "standard input".into() } else { path.to_string_lossy() };
    let mut rows = rows(path, &name, global).with_context(|| format!("cannot read {name}"))?;
    let folder = base_url.and_then(urls::folder);
    super::map::to_list(&mut rows, folder.as_ref().map_or("/", Url::path), options.clean_urls);

    let header = rows.first().filter(|row| is_header(row));
    let body = &rows[usize::from(header.is_some())..];
    let Columns { address: column, expected: expected_column, status, unused } =
        Columns::of(header, body);
    if let Some(unused) = unused {
        global.note(format_args!("{name}: {unused}"));
    }

    // A file that the user did not name may be no list at all, and its lines secrets.
    let may_quote = !options.untrusted.sources;
    let (mut entries, mut faults) = (Vec::new(), Vec::new());
    for row in body {
        let url = match resolve(cell(row, column), base.as_ref(), may_quote) {
            Ok(url) => url,
            Err(fault) => {
                faults.push(format!("{} is left out: {fault}", row.place));
                continue;
            }
        };
        let is_gone = [status, expected_column]
            .into_iter()
            .flatten()
            .any(|column| says_gone(cell(row, column)));
        let expected =
            expected_column.map(|column| cell(row, column)).filter(|text| !text.is_empty());
        let expected = match expected {
            _ if is_gone => Ok(Some(Expected::Gone)),
            Some(text) => resolve(text, Some(&url), may_quote).map(Expected::LandsOn).map(Some),
            None => Ok(None),
        };
        let expected = expected.unwrap_or_else(|fault| {
            faults.push(format!("{} is not checked for where it lands: {fault}", row.place));
            None
        });
        entries.push(ListEntry { url, expected });
    }

    let mut named: Vec<String> = faults.iter().take(MOST_NAMED).cloned().collect();
    if faults.len() > MOST_NAMED {
        named.push(format!("and {}", counted(faults.len() - MOST_NAMED, "more faulty line")));
    }
    ensure!(
        !entries.is_empty(),
        "{name} has no address to request; write one like https://example.org/page on each line{}",
        named.iter().map(|fault| format!("\n  {fault}")).collect::<String>()
    );
    named.iter().for_each(|fault| global.note(format_args!("warning: {name}: {fault}")));
    // Absolute, since a bare `crawl` may repeat it from another folder.
    let file =
        if path == "-" { path.to_owned() } else { path.canonicalize().unwrap_or(path.into()) };
    let file = file.to_string_lossy().into_owned();
    Ok(AddressList { file, faulty_lines: faults.len(), entries: entries.into() })
}

/// The stored crawl's list as its file has it now, or as it is stored if it came through a pipe.
pub(super) fn read_again(
    stored: AddressList,
    options: &CrawlOptions,
    global: &Global,
) -> Result<AddressList> {
    if !is_kept_in_crawl(&stored) {
        return read(Path::new(&stored.file), options, global);
    }
    let entries = Database::open(&global.db)?.read(store::listed)?;
    Ok(AddressList { entries: entries.into(), ..stored })
}

/// Whether a list came through a pipe, so that the crawl has the only copy.
pub(super) fn is_kept_in_crawl(list: &AddressList) -> bool {
    list.file == "-" || list.file.starts_with("/dev/")
}

/// Whether a file in `folder` is hidden, as `.npmrc` is, whose token would pass for an address.
pub(in crate::cli) fn may_hold_secrets(file: &Path, folder: &Path) -> bool {
    let real = |path: &Path| Path::new(".").join(path).canonicalize().unwrap_or(path.to_owned());
    let (file, folder) = (real(file), real(folder));
    let mut names = file.strip_prefix(folder).unwrap_or(&file).iter();
    names.any(|name| name != ".github" && untrusted::is_hidden(name.as_encoded_bytes()))
}

/// The reader's remedies name flags that `crawl` does not have, so they are replaced.
fn rows(path: &Path, name: &str, global: &Global) -> Result<Vec<LooseRow>> {
    hide_decoder_panics();
    let mut notes = Vec::new();
    let rows = match loose_rows(path, is_address, &mut notes) {
        Ok(rows) => rows,
        Err(table::Error::Empty) => Vec::new(),
        Err(table::Error::Encoding { line, .. }) => {
            return Err(anyhow!("line {line} is not UTF-8; save the file as UTF-8"));
        }
        Err(table::Error::UnpacksTooFar { limit }) => {
            return Err(anyhow!("it unpacks to over {} MB; split it", limit / 1_000_000));
        }
        Err(error) => return Err(error.into()),
    };
    notes.iter().for_each(|note| global.note(format_args!("{name}: {note}")));
    Ok(rows)
}

/// The error says what is wrong with the cell.
fn resolve(text: &str, base: Option<&Url>, may_quote: bool) -> Result<Url, String> {
    // A comment may follow the address.
    let text = text.split(" #").next().unwrap_or(text);
    let is_path = text.starts_with('/');
    let url = if is_path { base.and_then(|it| it.join(text).ok()) } else { urls::web(text) };
    url.filter(|_| is_address(text)).ok_or_else(|| {
        // What stands before an @ may be a password.
        let shown: String =
            text.rsplit('@').next().unwrap_or(text).chars().take(MOST_SHOWN_CHARACTERS).collect();
        let shown = if may_quote { format!("'{shown}'") } else { "it".to_owned() };
        match text {
            "" => "it has no address".to_owned(),
            _ if is_path && base.is_none() => {
                format!("{shown} is only a path; add --base-url https://example.org/")
            }
            _ if is_address(text) => format!("{shown} is not a valid address"),
            _ => format!("{shown} does not begin with https://, http:// or /"),
        }
    })
}
