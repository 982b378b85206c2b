//! `/file`: a crawled folder's own images, and its other files as downloads.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use axum::http::header::{CONTENT_DISPOSITION, CONTENT_SECURITY_POLICY, CONTENT_TYPE};
use axum::response::IntoResponse;

use crate::Error;
use crate::site::paths;
use crate::web::limits::DOWNLOAD_MB;
use crate::web::problem::{Answer, Problem};
use crate::web::visit::Visit;

/// An SVG file that is opened by itself is a document, and could run scripts.
const IMAGE_POLICY: &str = "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:";

pub(in crate::web) fn show(visit: &mut Visit<'_>) -> Answer {
    let name = visit.get("url");
    let Some(path) = visit.own_file(name) else {
        return Err(Problem::not_found(format!(
            "'{name}' cannot be shown: only what the crawl found inside its folder is served"
        )));
    };
    let bytes = read(&path).map_err(|error| Error::file(Path::new(name), error))?;
    let media_type = mime_guess::from_path(name).first_raw();
    if let Some(image_type) = media_type.filter(|media_type| media_type.starts_with("image/")) {
        let headers = [(CONTENT_TYPE, image_type), (CONTENT_SECURITY_POLICY, IMAGE_POLICY)];
        return Ok((headers, bytes).into_response());
    }
    let saved_as = paths::encode(name.rsplit('/').next().unwrap_or_default());
    let disposition = format!("attachment; filename*=UTF-8''{saved_as}");
    Ok(([(CONTENT_DISPOSITION, disposition)], bytes).into_response())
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
