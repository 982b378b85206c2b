//! After any edits, interruptions and refreshes, the tables equal those of one fresh crawl.

use std::sync::{Arc, Mutex};

use crawlite::{CrawlOptions, Ending, Error, Observer, Progress};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::sitemap;
use crate::support::Scratch;
use crate::support::server::{Reply, Request, Server};

const ADDRESSES: usize = 12;

#[derive(Clone, Debug)]
enum Entry {
    Page { words: Vec<u8>, links: Vec<(usize, u8)>, in_sitemap: bool },
    Redirect(usize),
    Gone,
}

fn page() -> impl Strategy<Value = Entry> {
    let parts = (
        prop::collection::vec(0..6_u8, 0..5),
        prop::collection::vec((0..ADDRESSES, 0..6_u8), 1..5),
        prop::bool::weighted(0.2),
    );
    parts.prop_map(|(words, links, in_sitemap)| Entry::Page { words, links, in_sitemap })
}

fn entry() -> impl Strategy<Value = Entry> {
    prop_oneof![6 => page(), 2 => (0..ADDRESSES).prop_map(Entry::Redirect), 1 => Just(Entry::Gone)]
}

/// How a run ends before its time.
#[derive(Clone, Debug)]
enum Cut {
    /// Ctrl-C once this many pages are read.
    Stop(u64),
    /// A crash once this many are read: what is not committed is lost.
    Crash(u64),
    PageLimit(u64),
    None,
}

fn cut() -> impl Strategy<Value = Cut> {
    prop_oneof![
        (1..8_u64).prop_map(Cut::Stop),
        (1..8_u64).prop_map(Cut::Crash),
        (1..8_u64).prop_map(Cut::PageLimit),
        Just(Cut::None)
    ]
}

impl Observer for Cut {
    fn progress(&mut self, progress: &Progress) {
        match *self {
            Cut::Stop(pages) if progress.pages >= pages => *self = Cut::Stop(0),
            Cut::Crash(pages) if progress.pages >= pages => {
                std::panic::resume_unwind(Box::new("crash"))
            }
            _ => {}
        }
    }

    fn should_stop(&mut self) -> bool {
        matches!(self, Cut::Stop(0))
    }
}

fn answer(site: &[Entry], request: &Request) -> Reply {
    if request.path == "/sitemap.xml" {
        let listed = (0..)
            .zip(site)
            .filter(|(_, entry)| matches!(entry, Entry::Page { in_sitemap: true, .. }));
        return Reply::file("text/xml", sitemap(listed.map(|(n, _): (usize, _)| format!("/{n}"))));
    }
    // Slow enough for a run to be cut in the middle.
    std::thread::sleep(std::time::Duration::from_millis(15));
    match request.path[1..].parse().ok().and_then(|n: usize| site.get(n)) {
        Some(Entry::Page { words, links, .. }) => {
            let link = |&(to, style): &(usize, u8)| match style {
                0 => format!("<img src=/{to}>"),
                1 => format!("<iframe src=/{to}></iframe>"),
                _ => format!("<a href=/{to}#w{style}>w{style}</a>"),
            };
            let body: String = words
                .iter()
                .map(|word| format!("<p id=w{word}>w{word}"))
                .chain(links.iter().map(link))
                .collect();
            let tag = format!("\"{}\"", body.replace(' ', ""));
            if request.header("if-none-match") == Some(&tag) {
                Reply::status(304)
            } else {
                Reply::html(body).with("ETag", &tag)
            }
        }
        Some(Entry::Redirect(to)) => Reply::redirect(&format!("/{to}")),
        _ => Reply::status(404),
    }
}

fn run(
    scratch: &Scratch,
    db: &str,
    start: &str,
    depth: Option<u32>,
    mut cut: Cut,
) -> Option<Ending> {
    let mut options = CrawlOptions::default();
    (options.depth, options.concurrency) = (depth, 2);
    options.max_pages = if let Cut::PageLimit(pages) = cut { Some(pages) } else { None };
    let crawl = || crawlite::crawl_with(scratch.dir().join(db), &[start], &options, &mut cut);
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(crawl)) {
        Ok(Err(Error::Interrupted)) => None,
        Err(crash) if crash.downcast_ref() == Some(&"crash") => None,
        result => Some(result.unwrap().unwrap().ending),
    }
}

proptest! {
    #![proptest_config(Config { cases: 24, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_history_ends_in_the_tables_of_a_fresh_crawl(
        start in page(),
        rest in prop::collection::vec(entry(), ADDRESSES - 1),
        depth in prop::option::weighted(0.3, 1..4_u32),
        rounds in prop::collection::vec((prop::collection::vec((1..ADDRESSES, entry()), 0..4), prop::collection::vec(cut(), 1..3)), 1..4),
    ) {
        let site = Arc::new(Mutex::new([vec![start], rest].concat()));
        let (server, served, scratch) = (Server::new(&[]), site.clone(), Scratch::new());
        server.on("*", move |request| {
            let site = served.lock().unwrap().clone();
            answer(&site, request)
        });
        let start = server.at("/0");
        for (number, (edits, cuts)) in rounds.into_iter().enumerate() {
            edits.into_iter().for_each(|(at, entry)| site.lock().unwrap()[at] = entry);
            cuts.into_iter().for_each(|cut| _ = run(&scratch, "web.db", &start, depth, cut));
            prop_assert_eq!(run(&scratch, "web.db", &start, depth, Cut::None), Some(Ending::Complete));
            let fresh = format!("fresh{number}.db");
            run(&scratch, &fresh, &start, depth, Cut::None);
            prop_assert_eq!(scratch.snapshot("web.db"), scratch.snapshot(&fresh));
        }
    }
}
