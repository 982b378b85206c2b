//! The site by its top folders, and how many findings have to be mended in each.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use maud::{Markup, html};

use super::{Findings, SEVERITIES, tone};
use crate::counts::grouped;
use crate::site::Address;
use crate::table::{TableBuilder, Value};
use crate::web::html::{Links, readable};
use crate::{Database, Error, Report};

/// How the report `folders` names the top of a crawled folder.
const TOP: &str = "/";
/// Stands for the folder of an address that is in none with pages. A real one ends in a slash.
const ELSEWHERE: &str = "Elsewhere";
const FOLDERS_SHOWN: usize = 8;

/// Each `Folder` of the report `folders`, with its number of pages.
pub(super) struct Folders(HashMap<String, i64>);

impl Folders {
    pub(super) fn of(database: &Database) -> Result<Self, Error> {
        let mut rows = TableBuilder::default();
        database.report(&Report::named("folders")?, &[], &mut rows)?;
        let rows = rows.finish();
        let folder = |row| match (rows.value(row, 0), rows.value(row, 1)) {
            (Value::Text(name), Value::Integer(pages)) => Some((name.to_owned(), pages)),
            _ => None,
        };
        Ok(Self((0..rows.len()).filter_map(folder).collect()))
    }

    /// The deepest folder that an address is in. A file in a folder without pages counts for the top.
    pub(super) fn holding(&self, url: &str) -> &str {
        let path = Address::of(url).without_query();
        let known = |name: &str| self.0.get_key_value(name).map(|(name, _)| name.as_str());
        let above = path.rmatch_indices('/').find_map(|(at, _)| known(&path[..=at]));
        // A site's top may be addressed without its final slash.
        let top =
            || if Address::of(url).is_web() { known(&format!("{path}/")) } else { known(TOP) };
        above.or_else(top).unwrap_or(ELSEWHERE)
    }

    /// How much of their addresses all folders share, up to a slash.
    fn shared_length(&self) -> usize {
        let Some(any) = self.0.keys().next().filter(|it| Address::of(it).is_web()) else {
            return 0;
        };
        let is_shared = |&at: &usize| self.0.keys().all(|it| it.starts_with(&any[..=at]));
        let slash = any.rmatch_indices('/').map(|(at, _)| at).find(is_shared);
        // Folders on several hosts share only the `//` of their scheme.
        slash.filter(|&at| any[..at].matches('/').count() >= 2).unwrap_or(0)
    }
}

impl Findings {
    pub(in crate::web) fn has_folder(&self, name: &str) -> bool {
        name == ELSEWHERE || self.folders.0.contains_key(name)
    }

    /// A table of the folders that have the gravest findings. Nothing for a site of one folder.
    pub(in crate::web) fn folders_card(&self, links: Links<'_>) -> Markup {
        let mut counts: HashMap<&str, [usize; SEVERITIES.len()]> = HashMap::new();
        for (audited, finding) in self.all() {
            let folders = finding.places().map(|url| self.folders.holding(url));
            for folder in folders.collect::<HashSet<_>>() {
                counts.entry(folder).or_default()[audited.severity as usize] += 1;
            }
        }
        let rows = self.folders.0.iter().map(|(name, &pages)| {
            (name.as_str(), pages, counts.get(name.as_str()).copied().unwrap_or_default())
        });
        let elsewhere = counts.get(ELSEWHERE).map(|&counts| (ELSEWHERE, 0, counts));
        let mut rows: Vec<_> = rows.chain(elsewhere).collect();
        rows.sort_unstable_by_key(|&(name, pages, counts)| (Reverse((counts, pages)), name));
        let shared = self.folders.shared_length();
        let short = |name: &str| readable(if name == ELSEWHERE { name } else { &name[shared..] });
        html! { @if self.folders.0.len() > 1 {
            section.card #folders {
                header {
                    h2 { "Folders" }
                    @if let Some(report) = links.view("/reports/folders", &[]) { a href=(report) { "Compare all" } }
                }
                table.folders {
                    thead { tr {
                        th scope="col" { "Folder" } th.number scope="col" { "Pages" }
                        @for (_, heading) in SEVERITIES { th.number scope="col" { (heading) } }
                    } }
                    tbody { @for (name, pages, counts) in rows.iter().take(FOLDERS_SHOWN) { tr {
                        td { a.address href=[links.view("/findings", &[("folder", name)])] { (short(name)) } }
                        td.number { (grouped(pages)) }
                        @for (&count, (severity, _)) in counts.iter().zip(SEVERITIES) {
                            td.number { @match count {
                                0 => span.muted { "–" },
                                _ => span.count.(tone(severity)) { (grouped(count)) },
                            } }
                        }
                    } } }
                }
                p.caption {
                    @if rows.len() > FOLDERS_SHOWN {
                        "The " (FOLDERS_SHOWN) " of " (grouped(rows.len())) " folders with the gravest findings. "
                    }
                    "A faulty link counts in each folder that has it."
                }
            }
        } }
    }
}
