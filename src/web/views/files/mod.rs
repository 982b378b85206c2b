//! `/files/KEY/NAME`: a crawled folder's own files, for a site with no published address.
//! `guard` puts them in a sandbox, and says why there is a key.

mod root_links;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Redirect};
use percent_encoding::percent_decode_str;

use crate::Error;
use crate::web::limits::DOWNLOAD_MB;
use crate::web::problem::{Answer, Problem};
use crate::web::site::url_path;
use crate::web::visit::Visit;

/// What a page without scripts can use. Anything else is shown as text if it is text.
const MEDIA_TYPES: [(&str, &str); 21] = [
    ("html", "text/html"),
    ("htm", "text/html"),
    ("xhtml", "application/xhtml+xml"),
    ("css", "text/css"),
    ("svg", "image/svg+xml"),
    ("png", "image/png"),
    ("jpg", "image/jpeg"),
    ("jpeg", "image/jpeg"),
    ("gif", "image/gif"),
    ("webp", "image/webp"),
    ("avif", "image/avif"),
    ("ico", "image/x-icon"),
    ("woff", "font/woff"),
    ("woff2", "font/woff2"),
    ("ttf", "font/ttf"),
    ("otf", "font/otf"),
    ("mp3", "audio/mpeg"),
    ("ogg", "audio/ogg"),
    ("mp4", "video/mp4"),
    ("webm", "video/webm"),
    ("pdf", "application/pdf"),
];

pub(in crate::web) fn show(visit: &mut Visit<'_>) -> Answer {
    let (path, root) = (&visit.location.path, visit.files_root());
    let asked = percent_decode_str(path.splitn(4, '/').nth(3).unwrap_or_default());
    let asked = asked.decode_utf8_lossy();
    let found = crawled_name(visit, &asked)?.and_then(|name| Some((visit.site.file(&name)?, name)));
    let Some((file, name)) = found else {
        return Err(Problem::not_found(format!(
            "'{asked}' cannot be shown: only what the crawl found inside its folder is served"
        )));
    };
    // A bookmark has an old key, and a folder's relative links start from its `index.html`.
    if !path.starts_with(root) || name != asked {
        return Ok(Redirect::temporary(&[root, &url_path(&name)].concat()).into_response());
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
        for name in visit.site.candidates(path) {
            if found.exists([&name])? {
                return Ok(Some(name));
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

fn media_type(name: &str, is_utf8: bool) -> &'static str {
    let extension = name.rsplit_once('.').map_or("", |(_, extension)| extension);
    let known = MEDIA_TYPES.iter().find(|(it, _)| it.eq_ignore_ascii_case(extension));
    known.map_or(if is_utf8 { "text/plain" } else { "application/octet-stream" }, |(_, it)| it)
}
