//! Finds the file that a link to a missing one may have meant. Audits need that long after the
//! folder has changed, so the crawl looks while it can.

use super::Folder;
use crate::resource::Lookalike;
use crate::site::paths;

/// A site is seldom published more folders deep than this.
const MAX_PREFIX_SEGMENTS: usize = 4;

impl Folder {
    pub(super) fn lookalike(&self, missing: &str) -> Option<Lookalike> {
        let other_case =
            self.files.ignoring_case(&missing.replace('\\', "/")).filter(|file| file != missing);
        other_case.map(Lookalike::OtherCase).or_else(|| self.published_otherwise(missing))
    }

    fn published_otherwise(&self, missing: &str) -> Option<Lookalike> {
        let cuts = missing.match_indices('/').map(|(slash, _)| slash + 1).take(MAX_PREFIX_SEGMENTS);
        [0].into_iter().chain(cuts).find_map(|cut| {
            let (prefix, rest) = missing.split_at(cut);
            let name = paths::visitor_path(rest, false);
            let is_found = |clean_urls| {
                paths::find_file(name, clean_urls, |file| self.is_file(file)).is_some()
            };
            let needs_clean_urls = cut == 0 || !is_found(false);
            is_found(true).then(|| Lookalike::PublishedOtherwise {
                prefix: prefix.to_owned(),
                needs_clean_urls,
            })
        })
    }
}
