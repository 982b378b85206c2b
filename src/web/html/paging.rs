//! Shows a long list a page at a time.

use std::collections::BTreeSet;
use std::ops::Range;

use maud::{Markup, html};

use super::location::Location;
use crate::counts::grouped;

/// Keeps the arithmetic in range.
const LAST_PAGE: usize = 10_000_000;
/// How many pages on each side of this one have a link, besides the first and the last.
const NEIGHBOURS: usize = 2;

/// Which page of one list was asked for.
pub(in crate::web) struct Paging<'a> {
    location: &'a Location,
    parameter: &'static str,
    /// From 1.
    number: usize,
    size: usize,
}

impl<'a> Paging<'a> {
    /// Whatever is not a page number means the first page.
    pub(in crate::web) fn of(location: &'a Location, parameter: &'static str, size: usize) -> Self {
        let number = location.get(parameter).parse().unwrap_or(1).clamp(1, LAST_PAGE);
        Self { location, parameter, number, size }
    }

    pub(in crate::web) fn range(&self) -> Range<usize> {
        let end = self.number.saturating_mul(self.size);
        end - self.size..end
    }

    /// This page's share of the whole list.
    pub(in crate::web) fn shown<I: IntoIterator>(
        &self,
        all: I,
    ) -> impl Iterator<Item = I::Item> + use<I> {
        all.into_iter().skip(self.range().start).take(self.size)
    }

    /// Links to the other pages. `fragment` keeps a list that is far down in view.
    pub(in crate::web) fn links(&self, total: usize, fragment: &str) -> Markup {
        let (last, range) = (total.div_ceil(self.size).max(1), self.range());
        let to = |number: usize| self.location.with(self.parameter, &number.to_string()) + fragment;
        let previous = (self.number > 1).then(|| to(last.min(self.number - 1)));
        let next = (self.number < last).then(|| to(self.number + 1));
        let near = self.number.saturating_sub(NEIGHBOURS).max(1)..=self.number + NEIGHBOURS;
        let numbers: BTreeSet<usize> = near.filter(|&it| it < last).chain([1, last]).collect();
        html! {
            @if previous.is_some() || next.is_some() {
                nav.paging aria-label="Pages" {
                    a.button.quiet rel="prev" href=[previous] { "Previous" }
                    div {
                        ol { @for &number in &numbers {
                            li.gap[number > 1 && !numbers.contains(&(number - 1))] {
                                a href=(to(number)) aria-current=[(number == self.number).then_some("page")] {
                                    (grouped(number))
                                }
                            }
                        } }
                        span {
                            @if range.start < total {
                                (grouped(range.start + 1)) "–" (grouped(range.end.min(total)))
                            } @else {
                                "Past the last"
                            }
                            " of " (grouped(total))
                        }
                    }
                    a.button.quiet rel="next" href=[next] { "Next" }
                }
            }
        }
    }
}
