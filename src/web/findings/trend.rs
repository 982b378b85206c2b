//! The overview's chart of findings and pages over time: a row of bars for each, and a bar for each crawl.

use maud::{Markup, html};

use super::{Findings, SEVERITIES, tone};
use crate::audit::{Audit, Severity, TrendPoint};
use crate::counts::{counted, grouped};
use crate::web::html::{Links, day, sentence};

/// Of a longer history, this many crawls are shown at even steps.
const MAX_BARS: usize = 60;
/// With fewer crawls than this the bars are no wider.
const MIN_SLOTS: usize = 8;

/// One crawl's count.
#[derive(Clone, Copy)]
struct Bar {
    count: i64,
    /// Whether some of it was not checked. That part is drawn as high as it last was.
    is_partial: bool,
}

impl Findings {
    pub(in crate::web) fn trend_card(&self, links: Links<'_>) -> Markup {
        let all = &self.trend.points;
        let count = all.len().min(MAX_BARS);
        if count < 2 {
            return html! {};
        }
        let points = Vec::from_iter((0..count).map(|at| &all[at * (all.len() - 1) / (count - 1)]));
        let pages = points.iter().map(|point| Bar {
            count: point.pages.unwrap_or_default(),
            is_partial: point.pages.is_none(),
        });
        let rows =
            SEVERITIES.map(|(severity, name)| (name, tone(severity), self.bars(severity, &points)));
        let rows = Vec::from_iter(rows.into_iter().chain([("Pages", "plain", pages.collect())]));
        html! {
            section.card #trend {
                header {
                    h2 { "Over time" }
                    @if let Some(report) = links.view("/reports/trends", &[]) { a href=(report) { "By audit" } }
                }
                ul.trend { @for (name, tone, bars) in &rows { (row(name, tone, bars, &points)) } }
                p.caption {
                    (counted(all.len(), "crawl"))
                    @match [points[0], points[count - 1]].map(|point| day(&point.time)) {
                        [first, last] if first == last => { " on " (first) },
                        [first, last] => { " from " (first) " to " (last) },
                    }
                    @if count < all.len() { ", of which " (count) " are shown" } ". "
                    @if rows.iter().any(|(.., bars)| bars.iter().any(|bar| bar.is_partial)) {
                        "A hollow bar was not checked in full. "
                    }
                    @for note in &self.trend.notes { (sentence(note)) " " }
                }
            }
        }
    }

    /// The findings of the audits that have this severity today.
    fn bars(&self, severity: Severity, points: &[&TrendPoint]) -> Vec<Bar> {
        let level =
            |audit: &Audit| self.audit(audit.name()).map_or(audit.severity, |it| it.severity);
        let audits = Audit::all().iter().enumerate().filter(|(_, audit)| level(audit) == severity);
        let mut last_known: Vec<(usize, i64)> = audits.map(|(at, _)| (at, 0)).collect();
        let bar = |point: &&TrendPoint| {
            let mut is_partial = last_known.iter().all(|&(at, _)| point.findings[at].is_none());
            for (at, last) in &mut last_known {
                is_partial |= point.findings[*at].is_none() && *last > 0;
                *last = point.findings[*at].unwrap_or(*last);
            }
            Bar { count: last_known.iter().map(|(_, count)| count).sum(), is_partial }
        };
        points.iter().map(bar).collect()
    }
}

/// A name, the bars, the latest count, and how far that is from the first.
fn row(name: &str, tone: &str, bars: &[Bar], points: &[&TrendPoint]) -> Markup {
    let highest = bars.iter().map(|bar| bar.count).max().unwrap_or_default().max(1) as f64;
    let slot = 100.0 / bars.len().max(MIN_SLOTS) as f64;
    let percent = |share: f64| format!("{share:.2}%");
    let value = |bar: &Bar| {
        if bar.is_partial { "not checked in full".to_owned() } else { grouped(bar.count) }
    };
    let last = bars.last().filter(|bar| !bar.is_partial).map(|bar| bar.count);
    let first = bars.iter().find(|bar| !bar.is_partial).map(|bar| bar.count);
    let values = Vec::from_iter(bars.iter().map(value)).join("; ");
    html! { li {
        span { (name) }
        svg class=(tone) role="img" aria-label={ (name) ", oldest first: " (values) } {
            @for (at, (bar, point)) in bars.iter().zip(points).enumerate() {
                // A zero is a thin line, so that the crawl can be seen and pointed at.
                @let height = (100.0 * bar.count as f64 / highest).max(if bar.count > 0 { 10.0 } else { 4.0 });
                rect.hollow[bar.is_partial].zero[bar.count == 0] rx="1.5"
                    x=(percent(100.0 - slot * ((bars.len() - at) as f64 - 0.2))) width=(percent(0.8 * slot))
                    y=(percent(100.0 - height)) height=(percent(height)) {
                    title { "Crawl " (point.crawl) ", " (day(&point.time)) ": " (value(bar)) }
                }
            }
        }
        b { (last.map_or("–".to_owned(), grouped)) }
        small { @match first.filter(|&first| last.is_some_and(|last| last != first)) {
            Some(first) => { "from " (grouped(first)) },
            None => {},
        } }
    } }
}
