//! `/files/KEY/NAME`: a crawled folder's own files, for a site with no published address.
//! `guard` puts them in a sandbox, and says why there is a key.

mod root_links;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Redirect};

use crate::Error;
use crate::page::Format;
use crate::site::paths;
use crate::web::limits::DOWNLOAD_MB;
use crate::web::problem::{Answer, Problem};
use crate::web::visit::Visit;

pub(in crate::web) fn show(visit: &mut Visit<'_>) -> Answer {
    let (path, root) = (&visit.location.path, visit.files_root());
    let asked = paths::decode(path.splitn(4, '/').nth(3).unwrap_or_default());
    let found =
        crawled_name(visit, &asked)?.and_then(|name| Some((visit.site.file_to_show(&name)?, name)));
    let Some((file, name)) = found else {
        return Err(Problem::not_found(format!(
            "'{asked}' cannot be shown: only what the crawl found inside its folder is served"
        )));
    };
    // A bookmark has an old key, and a folder's relative links start from its `index.html`.
    if !path.starts_with(root) || name != asked {
        return Ok(Redirect::temporary(&[root, &paths::encode(&name)].concat()).into_response());
    }
    let bytes = read(&file).map_err(|error| Error::file(Path::new(&name), error))?;
    let is_utf8 = str::from_utf8(&bytes).is_ok();
    let media_type = media_type(&name, is_utf8);
    let bytes = match media_type {
        "text/html" | "application/xhtml+xml" => root_links::in_html(&bytes, root),
        "text/css" => root_links::in_css(&bytes, root),
        _ => bytes,
    };
    // The crawl reads a page that declares no encoding as UTF-8, where a browser might not.
    let charset = if is_utf8 && media_type.starts_with("text/") { "; charset=utf-8" } else { "" };
    Ok(([(CONTENT_TYPE, [media_type, charset].concat())], bytes).into_response())
}

/// The `Url` that a path means, if the crawl found that file.
fn crawled_name(visit: &Visit<'_>, path: &str) -> Result<Option<String>, Error> {
    visit.database.read(|connection| {
        let mut found =
            connection.prepare("SELECT 1 FROM Resources WHERE Url = ? AND Status = 200")?;
        for name in paths::files_for(path, visit.site.clean_urls) {
            if found.exists([&name])? {
                return Ok(Some(name.into_owned()));
            }
        }
        Ok(None)
    })
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    if length > DOWNLOAD_MB as u64 * 1_000_000 {
        return Err(io::Error::other(format!(
            "it has over {DOWNLOAD_MB} MB; open it in its folder"
        )));
    }
    let mut bytes = Vec::new();
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Text that is no page, style or image is shown as it is, where a browser would save or run it.
fn media_type(name: &str, is_utf8: bool) -> &'static str {
    let is_rendered = |media_type: &&str| {
        media_type.starts_with("image/")
            || Format::of_content_type(media_type).is_some_and(|format| format != Format::Markdown)
    };
    let guessed = mime_guess::from_path(name).first_raw();
    match is_utf8 {
        true => guessed.filter(is_rendered).unwrap_or("text/plain"),
        false => guessed.unwrap_or("application/octet-stream"),
    }
}
