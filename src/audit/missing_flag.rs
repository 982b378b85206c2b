//! Notices when a folder's broken links are a sign of a missing flag, not of a broken site.

use std::cmp::Reverse;

use hashbrown::HashMap;

use super::published::published_address;
use crate::counts::counted;
use crate::{Database, Error};

impl Database {
    /// The flag that would fix a good part of the missing files, as a sentence for a hint.
    pub(crate) fn missing_flag(&self) -> Result<Option<String>, Error> {
        let site = self.site()?;
        if !site.is_of_files() {
            return Ok(None);
        }
        let (missing, published) = self.read(|connection| {
            // No --base-url moves a relative link, so a prefix helps only one from the root.
            let query = "SELECT IIF(NeedsPrefix = '' OR EXISTS (
                                 SELECT 1 FROM LinkDetails WHERE Target = _MissingFiles.Url
                                 AND (Href GLOB '/*' OR Href GLOB 'http*://*')), NeedsPrefix, NULL),
                             NeedsCleanUrls IS 1, Url GLOB '*/index.html'
                         FROM _MissingFiles";
            let mut statement = connection.prepare(query)?;
            let missing = statement.query_map([], |row| row.try_into())?;
            let missing: Vec<(Option<String>, bool, bool)> = missing.collect::<Result<_, _>>()?;
            Ok((missing, published_address(connection)?))
        })?;

        // By prefix: how many targets it would fix, and how many of those also lack `.html`.
        let mut votes = HashMap::<&str, (usize, usize)>::new();
        for (prefix, needs_clean_urls, _) in &missing {
            let Some(prefix) = prefix else { continue };
            let (count, without_extension) = votes.entry(prefix).or_default();
            *count += 1;
            *without_extension += usize::from(*needs_clean_urls);
        }
        let best = votes.into_iter().max_by_key(|&(prefix, counts)| (counts, Reverse(prefix)));
        // One such link is a mistake, and so are a few among many others.
        let best = best.filter(|&(_, (count, _))| count >= 2 && count * 4 >= missing.len());
        let Some((prefix, (count, without_extension))) = best else { return Ok(None) };
        let lacks_extension = without_extension >= 2;

        let mut flags = Vec::new();
        if !prefix.is_empty() {
            let given = site.base_url.map(|base| base + prefix);
            let base = given.or(published.filter(|it| it.ends_with(prefix)));
            flags.push(match base {
                Some(base) => format!("--base-url {base}"),
                None => format!("--base-url https://example.org/{prefix}"),
            });
        }
        flags.extend((lacks_extension && !site.clean_urls).then(|| "--clean-urls".to_owned()));
        let why = match prefix {
            "" => "the server leaves out .html".to_owned(),
            _ => format!("the site is published under /{prefix}"),
        };
        let targets = counted(count, "missing target");
        // Netlify and Cloudflare Pages send about.html for /about/ too.
        let with_slash = missing.iter().filter(|(its_prefix, needs_clean_urls, names_folder)| {
            its_prefix.as_deref() == Some(prefix) && *needs_clean_urls && *names_folder
        });
        let caveat = match with_slash.count() {
            count if count > 0 && lacks_extension => {
                format!(" (but GitHub Pages gives a 404 for the {count} with a final slash)")
            }
            _ => String::new(),
        };
        Ok((!flags.is_empty())
            .then(|| format!("{targets} exist if {why}{caveat}; if so, add {}", flags.join(" "))))
    }
}
