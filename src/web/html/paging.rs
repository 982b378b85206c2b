//! Shows a long list a screenful at a time.

use std::ops::Range;

use maud::{Markup, html};

use crate::counts::grouped;
use crate::web::visit::Visit;

/// Keeps the arithmetic in range.
const LAST_PAGE: usize = 10_000_000;

pub(in crate::web) struct Paging {
    parameter: &'static str,
    /// From 1.
    number: usize,
    size: usize,
}

impl Paging {
    /// Whatever is not a page number means the first page.
    pub(in crate::web) fn of(visit: &Visit<'_>, parameter: &'static str, size: usize) -> Self {
        let number = visit.get(parameter).parse().unwrap_or(1).clamp(1, LAST_PAGE);
        Self { parameter, number, size }
    }

    pub(in crate::web) fn range(&self) -> Range<usize> {
        (self.number - 1) * self.size..self.number * self.size
    }

    /// Links to the pages on either side. `fragment` keeps a list that is far down in view.
    pub(in crate::web) fn links(&self, visit: &Visit<'_>, total: usize, fragment: &str) -> Markup {
        let (last, range) = (total.div_ceil(self.size).max(1), self.range());
        let to = |number: usize| visit.with(self.parameter, &number.to_string()) + fragment;
        let previous = (self.number > 1).then(|| to(last.min(self.number - 1)));
        let next = (self.number < last).then(|| to(self.number + 1));
        html! {
            @if previous.is_some() || next.is_some() {
                nav.paging aria-label="Pages" {
                    a.button.quiet rel="prev" href=[previous] { "Previous" }
                    span {
                        @if range.start < total {
                            (grouped(range.start + 1)) "–" (grouped(range.end.min(total)))
                        } @else {
                            "Past the last"
                        }
                        " of " (grouped(total))
                    }
                    a.button.quiet rel="next" href=[next] { "Next" }
                }
            }
        }
    }
}
