//! Forwarding pages, for hosts that have no redirect rules.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path};

use hashbrown::HashMap;
use maud::{DOCTYPE, PreEscaped, html};

use super::RootedPath;
use crate::Error;
use crate::counts::counted;
use crate::export::Exported;
use crate::moves::{Bookmark, Move, Moves};
use crate::page::{Format, fragment};
use crate::site::{paths, urls};

/// Sends an old anchor to where its link in the page leads, and keeps any other fragment, which a
/// meta refresh would drop. It holds no address, so no address can break out of it.
const SCRIPT: &str = "var hash=location.hash,link=document.getElementById(decodeURIComponent(hash.slice(1)));\
                      location.replace(link?link.href:document.links[0].href+hash)";

impl Moves {
    /// Writes a forwarding page into `folder` for each lost page that has a sure successor. A file
    /// that is there already stays as it is.
    pub fn write_stubs(&self, folder: impl AsRef<Path>) -> Result<Exported, Error> {
        let folder = folder.as_ref();
        fs::create_dir_all(folder).map_err(|error| Error::write(folder, error))?;
        let mut anchors = HashMap::<&str, Vec<&Move>>::new();
        for row in self.rows.iter().filter(|row| row.old.anchor.is_some() && row.is_sure) {
            anchors.entry(&row.old.address).or_default().push(row);
        }
        let (mut written, mut left) = (0, Vec::<(&str, Vec<&str>)>::new());
        for row in self.lost_pages() {
            let Some(new) = row.sure_successor() else { continue };
            let address = row.old.address.as_str();
            let anchors = anchors.get(address).map_or(&[][..], Vec::as_slice);
            let file = self.stub_file(address);
            let page = file.as_ref().and_then(|file| self.stub(file, new, anchors));
            let why = match file.zip(page) {
                None => "no HTML file can stand at such an address; write a rule with --rules",
                Some((file, page)) => match create(folder, Path::new(&file), &page) {
                    Ok(true) => {
                        written += 1;
                        continue;
                    }
                    Ok(false) => "a file or a symbolic link is in the way",
                    Err(error) => return Err(Error::write(&folder.join(file), error)),
                },
            };
            match left.iter_mut().find(|(other, _)| *other == why) {
                Some((_, addresses)) => addresses.push(address),
                None => left.push((why, vec![address])),
            }
        }
        let note = |(why, addresses): (&str, Vec<&str>)| {
            format!(
                "left out {}, such as {}: {why}",
                counted(addresses.len(), "address"),
                addresses[0]
            )
        };
        Ok(Exported::new(counted(written, "forwarding page"), left.into_iter().map(note).collect()))
    }

    /// The file that a static host sends for an old address, if that can be an HTML page.
    fn stub_file(&self, address: &str) -> Option<String> {
        let reference = self
            .published
            .old_reference(address)
            .filter(|it| !it.contains(['?', '#']) && !it.starts_with('/'))?;
        let name = self
            .published
            .old_file(address)
            .map_or_else(|| paths::requested_name(reference), str::to_owned);
        let has_extension = name.rsplit('/').next().is_some_and(|last| last.contains('.'));
        let file = if has_extension { name } else { paths::index_of(&name) };
        let is_below =
            Path::new(&file).components().all(|part| matches!(part, Component::Normal(_)));
        (is_below && Format::of_file_name(&file).is_some_and(Format::is_html)).then_some(file)
    }

    /// Its links are relative, so that it works wherever the site is published.
    fn stub(&self, file: &str, new: &Bookmark, anchors: &[&Move]) -> Option<String> {
        let own = self.published.url_of_reference(&paths::encode(file))?;
        let own = RootedPath { path: own.path().to_owned(), query: None }.escaped();
        let href = |place: &Bookmark| {
            let path = paths::relative(&own, &self.rooted_path(&place.address)?.escaped());
            let path =
                if path.is_empty() || path.starts_with('?') { format!("./{path}") } else { path };
            let fragment = place.anchor.as_deref().map(fragment::encode).unwrap_or_default();
            Some(urls::with_fragment(path, &fragment))
        };
        let target = href(new)?;
        let canonical = self.published.url_of(&new.address).filter(|_| self.published.is_known);
        let moved = anchors
            .iter()
            .filter_map(|row| Some((row.old.anchor.as_ref()?, href(row.new.as_ref()?)?)));
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width";
                    title { "This page has moved" }
                    link rel="canonical" href=(canonical.map_or(target.clone(), String::from));
                    meta http-equiv="refresh" content={ "0; url=" (target) };
                }
                body {
                    p { "This page has " a href=(target) { "moved" } "." }
                    @for (anchor, href) in moved { p { a id=(anchor) href=(href) { (anchor) } } }
                    script { (PreEscaped(SCRIPT)) }
                }
            }
        };
        Some(page.into_string() + "\n")
    }
}

/// Makes a new file below a folder. Returns false if that would replace one, or pass a symbolic link.
fn create(folder: &Path, file: &Path, text: &str) -> io::Result<bool> {
    let is_in_the_way =
        |above: &Path| folder.join(above).symlink_metadata().is_ok_and(|found| !found.is_dir());
    if file.ancestors().filter(|above| *above != "").any(is_in_the_way) {
        return Ok(false);
    }
    let path = folder.join(file);
    fs::create_dir_all(path.parent().unwrap_or(folder))?;
    match File::create_new(&path) {
        Err(error) if error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        created => {
            let written = created?.write_all(text.as_bytes());
            written.inspect_err(|_| drop(fs::remove_file(&path))).map(|()| true)
        }
    }
}
