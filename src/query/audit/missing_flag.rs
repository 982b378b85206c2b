//! Notices when a folder's broken links are a sign of a missing flag, not of a broken site.

use std::cmp::Reverse;
use std::path::Path;

use hashbrown::HashMap;

use super::published::published_address;
use crate::counts::counted;
use crate::{Database, Error};

/// A site is seldom published more folders deep than this.
const MAX_PREFIX_SEGMENTS: usize = 4;

impl Database {
    /// The flag that would mend a good part of the missing files, as a sentence for a hint.
    pub(crate) fn missing_flag(&self) -> Result<Option<String>, Error> {
        let Some(crawl) = self.last_crawl()? else { return Ok(None) };
        let Some(root) = crawl.folder() else { return Ok(None) };
        let naming = crawl.naming();
        let (missing, published) = self.read(|connection| {
            // With whether a link names it from the root. No --base-url moves a relative link.
            let query = "SELECT Url, EXISTS (SELECT 1 FROM LinkDetails WHERE Target = Resources.Url
                             AND (Href IS NULL OR Href GLOB '/*' OR Href GLOB 'http*://*'))
                         FROM Resources WHERE Status = 404 AND Url NOT GLOB 'http*://*'";
            let mut statement = connection.prepare(query)?;
            let missing = statement.query_map([], |row| row.try_into())?;
            Ok((
                missing.collect::<Result<Vec<(String, bool)>, _>>()?,
                published_address(connection)?,
            ))
        })?;

        // By prefix: how many targets it would mend, and how many of those also lack `.html`.
        let mut votes = HashMap::<&str, (usize, usize)>::new();
        for remedy in missing.iter().filter_map(|(name, is_rooted)| remedy(root, name, *is_rooted))
        {
            let (count, without_extension) = votes.entry(remedy.prefix).or_default();
            *count += 1;
            *without_extension += usize::from(remedy.lacks_extension);
        }
        let best = votes.into_iter().max_by_key(|&(prefix, counts)| (counts, Reverse(prefix)));
        // One such link is a mistake, and so are a few among many others.
        let best = best.filter(|&(_, (count, _))| count >= 2 && count * 4 >= missing.len());
        let Some((prefix, (count, without_extension))) = best else { return Ok(None) };
        let lacks_extension = without_extension >= 2;

        let mut flags = Vec::new();
        if !prefix.is_empty() {
            let given = naming.base_url.map(|it| format!("{}/{prefix}", it.trim_end_matches('/')));
            let base = given.or(published.filter(|it| it.ends_with(prefix)));
            flags.push(match base {
                Some(base) => format!("--base-url {base}"),
                None => format!("--base-url https://example.org/{prefix}"),
            });
        }
        flags.extend((lacks_extension && !naming.clean_urls).then(|| "--clean-urls".to_owned()));
        let why = match prefix {
            "" => "the server leaves out .html".to_owned(),
            _ => format!("the site is published under /{prefix}"),
        };
        let targets = counted(count, "missing target");
        Ok((!flags.is_empty())
            .then(|| format!("{targets} exist if {why}; if so, add {}", flags.join(" "))))
    }
}

/// How a missing name differs from a file that exists.
struct Remedy<'a> {
    /// The folders that it has in front, with a final slash.
    prefix: &'a str,
    lacks_extension: bool,
}

fn remedy<'a>(root: &Path, name: &'a str, is_rooted: bool) -> Option<Remedy<'a>> {
    let segments = if is_rooted { MAX_PREFIX_SEGMENTS } else { 0 };
    let cuts = name.match_indices('/').map(|(at, _)| at + 1).take(segments);
    [0].into_iter().chain(cuts).find_map(|cut| {
        let (prefix, rest) = name.split_at(cut);
        let bare = rest.strip_suffix("/index.html").unwrap_or(rest);
        let is_file = |name: &str| root.join(name).is_file();
        let is_there = cut > 0 && (is_file(rest) || is_file(&format!("{bare}/index.html")));
        (is_there || is_file(&format!("{bare}.html")))
            .then_some(Remedy { prefix, lacks_extension: !is_there })
    })
}
