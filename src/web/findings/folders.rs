//! The site by its top folders, and how many findings have to be fixed in each.

use std::cmp::Reverse;

use hashbrown::{HashMap, HashSet};
use maud::{Markup, html};

use super::{AuditView, Findings, SEVERITIES, SeverityCounts, count_cells};
use crate::counts::grouped;
use crate::site::Address;
use crate::sort::IndirectSort;
use crate::table::Value;
use crate::web::html::{Links, href, left_to_right, readable};
use crate::{Database, Error};

/// How the report `folders` names the top of a crawled folder.
const TOP: &str = "/";
/// Stands for the folder of an address that is in none with pages. A real one ends in a slash.
const ELSEWHERE: &str = "Elsewhere";
const FOLDERS_IN_OVERVIEW: usize = 8;
/// An audit's view offers to narrow it to this many.
const FOLDERS_OFFERED: usize = 12;

/// Each `Folder` of the report `folders`, with its number of pages.
pub(super) struct Folders(HashMap<String, i64>);

impl Folders {
    pub(super) fn of(database: &Database) -> Result<Self, Error> {
        let rows = database.report_table("folders", &[])?;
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

    /// An address without what all folders begin with, if it is in one.
    pub(super) fn short(&self, url: &str) -> Markup {
        let shared = self.shared_length();
        let is_inside = self.holding(url) != ELSEWHERE && url.len() > shared;
        short(url, if is_inside { shared } else { 0 })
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

    /// Each folder with its pages and the findings of some audits, the gravest first.
    fn by_folder(&self, audits: &[AuditView]) -> Vec<(&str, i64, SeverityCounts)> {
        let mut counts = HashMap::<&str, SeverityCounts>::new();
        for audited in audits {
            for finding in &audited.findings {
                let folders = finding.places().map(|url| self.folders.holding(url));
                for folder in folders.collect::<HashSet<_>>() {
                    counts.entry(folder).or_default()[audited.severity as usize] += 1;
                }
            }
        }
        let rows = self.folders.0.iter().map(|(name, &pages)| {
            (name.as_str(), pages, counts.get(name.as_str()).copied().unwrap_or_default())
        });
        let elsewhere = counts.get(ELSEWHERE).map(|&counts| (ELSEWHERE, 0, counts));
        let mut rows: Vec<_> = rows.chain(elsewhere).collect();
        rows.indirect_sort_by_key(|&(name, pages, counts)| (Reverse((counts, pages)), name));
        rows
    }

    /// The folders that have the gravest findings, for the overview.
    pub(in crate::web) fn folders_card(&self, links: Links<'_>) -> Markup {
        self.folders_table(FOLDERS_IN_OVERVIEW, links.view("/findings#folders", &[]), links)
    }

    /// At most `room` of the folders. Nothing for a site of one folder. If some are left out, it
    /// links to `all`.
    pub(in crate::web) fn folders_table(
        &self,
        room: usize,
        all: Option<String>,
        links: Links<'_>,
    ) -> Markup {
        let (rows, shared) = (self.by_folder(&self.audits), self.folders.shared_length());
        let all = all.filter(|_| rows.len() > room);
        html! { @if self.folders.0.len() > 1 {
            section.card #folders {
                header { h2 { "Folders" } @if let Some(all) = all { a href=(all) { "Compare all" } } }
                table.tally.folders {
                    thead { tr {
                        th scope="col" { "Folder" } th.number scope="col" { "Pages" }
                        @for (_, heading) in SEVERITIES { th.number scope="col" { (heading) } }
                    } }
                    tbody { @for (name, pages, counts) in rows.iter().take(room) { tr {
                        td { a.address href=[links.view("/findings", &[("folder", name)])] { (short(name, shared)) } }
                        td.number { (grouped(pages)) }
                        (count_cells(counts))
                    } } }
                }
                p.caption {
                    @if rows.len() > room {
                        "The " (grouped(room)) " of " (grouped(rows.len())) " folders with the gravest findings. "
                    }
                    "A faulty link counts in each folder that has it."
                }
            }
        } }
    }

    /// Links that narrow one audit's findings to a folder, and widen them again.
    pub(in crate::web) fn folder_choices(&self, audited: &AuditView, chosen: &str) -> Markup {
        let (rows, shared) =
            (self.by_folder(std::slice::from_ref(audited)), self.folders.shared_length());
        let counts = rows.iter().map(|(name, _, counts)| (*name, counts.iter().sum::<usize>()));
        let offered = counts.filter(|&(_, count)| count > 0).enumerate();
        let offered = offered.filter(|&(at, (name, _))| at < FOLDERS_OFFERED || name == chosen);
        let choice = |folder: &str, name: Markup, count: usize| {
            html! { li {
                a href=(href("/findings", &[("audit", audited.audit.name()), ("folder", folder)]))
                    aria-current=[(folder == chosen).then_some("true")] { span.address { (name) } " " b { (grouped(count)) } }
            } }
        };
        html! { @if self.folders.0.len() > 1 && audited.len() > 0 {
            ul.chips.choices aria-label="Folders" {
                (choice("", html! { "Whole site" }, audited.len()))
                @for (_, (name, count)) in offered { (choice(name, short(name, shared), count)) }
            }
        } }
    }
}

/// A folder's name without the bytes that all begin with.
fn short(name: &str, shared: usize) -> Markup {
    left_to_right(&readable(if name == ELSEWHERE { name } else { &name[shared..] }))
}
