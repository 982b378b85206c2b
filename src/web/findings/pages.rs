//! The pages on which most has to be fixed.

use std::cmp::Reverse;

use hashbrown::HashMap;
use maud::{Markup, html};

use super::{Findings, SEVERITIES, SeverityCounts, count_cells};
use crate::counts::{counted, grouped};
use crate::sort::IndirectSort;
use crate::web::html::{Links, text};

const PAGES_SHOWN: usize = 5;

impl Findings {
    /// Nothing unless some page has an error or a warning.
    pub(in crate::web) fn pages_card(&self, links: Links<'_>) -> Markup {
        let mut counts = HashMap::<&str, SeverityCounts>::new();
        for (audited, finding) in self.all().filter(|(_, finding)| !finding.has_shown_cause()) {
            finding
                .places()
                .for_each(|url| counts.entry(url).or_default()[audited.severity as usize] += 1);
        }
        let mut rows = Vec::from_iter(
            counts.into_iter().filter(|(_, [errors, warnings, _])| errors + warnings > 0),
        );
        rows.indirect_sort_by_key(|&(url, counts)| (Reverse(counts), url));
        let Some(&(_, [most, ..])) = rows.first() else { return html! {} };
        let errors = self.all().filter(|(audited, _)| audited.is_error()).count();
        html! {
            section.card #pages {
                h2 { "Pages to fix first" }
                table.tally {
                    thead { tr {
                        th scope="col" { "Page" }
                        @for (_, heading) in SEVERITIES { th.number scope="col" { (heading) } }
                    } }
                    tbody { @for (url, counts) in rows.iter().take(PAGES_SHOWN) {
                        tr { td { a.address href=[links.page(url)] title=(text(url)) { (self.folders.short(url)) } } (count_cells(counts)) }
                    } }
                }
                @if most > 1 && 2 * most > errors {
                    p.caption { "The first has " (grouped(most)) " of the site's " (counted(errors, "error")) "." }
                }
            }
        }
    }
}
