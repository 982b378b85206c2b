//! After any edits, outages, interruptions and refreshes, with the replies in any order, the tables
//! equal those of one fresh crawl.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::thread::sleep;
use std::time::Duration;

use crawlite::{CrawlOptions, Ending, Error, Observer};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::sitemap;
use crate::support::Scratch;
use crate::support::server::{Reply, Request, Server};

/// The site's addresses are `/0` to `/11`.
const ADDRESSES: usize = 12;

#[derive(Clone, Debug)]
enum Entry {
    /// Each link is an address and a way of writing it.
    Page {
        words: Vec<u8>,
        links: Vec<(usize, u8)>,
        in_sitemap: bool,
        needs_cookie: bool,
    },
    Stylesheet {
        import: usize,
        image: usize,
    },
    Redirect(usize),
    Status(u16),
}

fn page() -> impl Strategy<Value = Entry> {
    let parts = (
        prop::collection::vec(0..6_u8, 0..5),
        prop::collection::vec((0..ADDRESSES, 0..10_u8), 2..6),
        prop::bool::weighted(0.2),
        prop::bool::weighted(0.15),
    );
    parts.prop_map(|(words, links, in_sitemap, needs_cookie)| Entry::Page {
        words,
        links,
        in_sitemap,
        needs_cookie,
    })
}

fn entry() -> impl Strategy<Value = Entry> {
    prop_oneof![
        7 => page(),
        1 => (0..ADDRESSES, 0..ADDRESSES).prop_map(|(import, image)| Entry::Stylesheet { import, image }),
        2 => (0..ADDRESSES).prop_map(Entry::Redirect),
        1 => prop::sample::select(vec![403, 404, 410]).prop_map(Entry::Status),
    ]
}

/// How a run ends before its time.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Cut {
    CtrlC,
    /// What the run has read is not committed.
    CrashBeforeCommit,
    /// It is committed, but nothing is worked out from it.
    CrashAfterCommit,
    PageLimit(u64),
}

/// What befalls one run.
#[derive(Clone, Debug, Default)]
struct Run {
    /// By address, in milliseconds. They decide the order of the replies.
    delays: [u8; ADDRESSES],
    /// The addresses that answer 502. `ADDRESSES` stands for the sitemap.
    outages: Vec<usize>,
    /// With the number of requests that are answered before it.
    cut: Option<(Cut, usize)>,
}

fn whole_run() -> impl Strategy<Value = Run> {
    prop::array::uniform(0..12_u8).prop_map(|delays| Run { delays, ..Run::default() })
}

fn troubled_run() -> impl Strategy<Value = Run> {
    let cut = prop_oneof![
        2 => Just(Cut::CtrlC),
        1 => Just(Cut::CrashBeforeCommit),
        3 => Just(Cut::CrashAfterCommit),
        2 => (1..8_u64).prop_map(Cut::PageLimit),
    ];
    let cut = prop::option::weighted(0.9, (cut, 3..14_usize));
    (whole_run(), prop::collection::vec(1..=ADDRESSES, 0..3), cut)
        .prop_map(|(run, outages, cut)| Run { outages, cut, ..run })
}

/// Carries out a cut once the server holds a request back for it.
struct Cutter {
    cut: Option<(Cut, usize)>,
    requests: Arc<AtomicUsize>,
}

impl Observer for Cutter {
    fn should_stop(&mut self) -> bool {
        match self.cut.filter(|&(_, after)| self.requests.load(SeqCst) > after) {
            Some((Cut::CrashBeforeCommit, _)) => resume_unwind(Box::new("crash")),
            Some((Cut::CtrlC | Cut::CrashAfterCommit, _)) => true,
            _ => false,
        }
    }

    fn finishing(&mut self) {
        if matches!(self.cut, Some((Cut::CrashAfterCommit, _))) {
            resume_unwind(Box::new("crash"));
        }
    }
}

fn html(words: &[u8], links: &[(usize, u8)]) -> String {
    let link = |&(to, style): &(usize, u8)| match style {
        0 => format!("<img src=/{to}>"),
        1 => format!("<iframe src=/{to}></iframe>"),
        2 => format!("<link rel=stylesheet href=/{to}>"),
        3 => format!("<a href=/{}?v={to}>variant</a>", to % 2),
        4 => "<a href=/down>down</a>".to_owned(),
        _ => format!("<a href=/{to}#w{}>w{style}</a>", style - 5),
    };
    words
        .iter()
        .map(|word| format!("<p id=w{word}>w{word}"))
        .chain(links.iter().map(link))
        .collect()
}

fn answer(site: &[Entry], run: &Run, request: &Request) -> Reply {
    let path = request.path.split('?').next().unwrap();
    if let Some(back) = path.strip_prefix("/set/") {
        let cookie = format!("c{back}=1; Path=/");
        return Reply::redirect(&request.path[4..]).with("Set-Cookie", &cookie);
    }
    let number = match path {
        "/sitemap.xml" => ADDRESSES,
        "/down" => return Reply::status(500),
        "/robots.txt" => return Reply::status(404),
        _ => path[1..].parse().unwrap(),
    };
    if run.outages.contains(&number) {
        return Reply::status(502);
    }
    let Some(entry) = site.get(number) else {
        let is_listed = |&n: &usize| matches!(site[n], Entry::Page { in_sitemap: true, .. });
        let listed = (0..ADDRESSES).filter(is_listed).map(|n| format!("/{n}"));
        return Reply::file("text/xml", sitemap(listed));
    };
    sleep(Duration::from_millis(run.delays[number].into()));
    let has_cookie = request.header("cookie").is_some_and(|it| it.contains(&format!("c{number}=")));
    let (content_type, body) = match entry {
        Entry::Page { needs_cookie: true, .. } if !has_cookie => {
            return Reply::redirect(&format!("/set{}", request.path));
        }
        Entry::Page { words, links, .. } => ("text/html", html(words, links)),
        Entry::Stylesheet { import, image } => {
            ("text/css", format!("@import '/{import}'; p {{ background: url(/{image}) }}"))
        }
        Entry::Redirect(to) => return Reply::redirect(&format!("/{to}")),
        Entry::Status(status) => return Reply::status(*status),
    };
    let tag = format!("\"{}\"", body.replace(' ', ""));
    if request.header("if-none-match") == Some(&tag) {
        return Reply::status(304);
    }
    Reply::file(content_type, body).with("ETag", &tag)
}

/// A site, and the options that every crawl of it has.
struct World {
    site: Vec<Entry>,
    options: CrawlOptions,
    server: Server,
    scratch: Scratch,
}

impl World {
    /// How the run ended, unless it crashed or had no page yet.
    fn crawl(&self, db: &str, run: Run) -> Option<Ending> {
        let mut cutter = Cutter { cut: run.cut, requests: Arc::default() };
        let mut options = self.options.clone();
        let held_from = match run.cut {
            Some((Cut::PageLimit(pages), _)) => {
                // A higher limit would go on with the last round's crawl, and not see the edits.
                options.max_pages = Some(pages.min(options.max_pages.unwrap_or(pages)));
                usize::MAX
            }
            cut => cut.map_or(usize::MAX, |(_, after)| after),
        };
        let (site, requests) = (self.site.clone(), cutter.requests.clone());
        self.server.on("*", move |request| {
            if requests.fetch_add(1, SeqCst) >= held_from {
                sleep(Duration::from_secs(600));
            }
            answer(&site, &run, request)
        });
        let (db, start) = (self.scratch.dir().join(db), self.server.at("/0"));
        let crawl = || crawlite::crawl_with(db, &[start], &options, &mut cutter);
        match catch_unwind(AssertUnwindSafe(crawl)) {
            Ok(Err(Error::Interrupted)) => None,
            Err(crash) if crash.downcast_ref() == Some(&"crash") => None,
            result => Some(result.unwrap().unwrap().ending),
        }
    }
}

/// Edits, runs that go wrong, a run that does not, and the fresh crawl to compare it with.
fn round() -> impl Strategy<Value = (Vec<(usize, Entry)>, Vec<Run>, Run, Run)> {
    let edits = prop::collection::vec((1..ADDRESSES, entry()), 0..4);
    (edits, prop::collection::vec(troubled_run(), 1..4), whole_run(), whole_run())
}

proptest! {
    #![proptest_config(Config { cases: 16, max_shrink_iters: 0, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..Config::default() })]

    #[test]
    fn any_history_ends_in_the_tables_of_a_fresh_crawl(
        start in page(),
        rest in prop::collection::vec(entry(), ADDRESSES - 1),
        depth in prop::option::weighted(0.25, 1..4_u32),
        max_pages in prop::option::weighted(0.25, 2..9_u64),
        max_variants in 1..5_u32,
        rounds in prop::collection::vec(round(), 1..3),
    ) {
        let mut options = CrawlOptions::default();
        (options.depth, options.max_pages, options.max_variants) = (depth, max_pages, max_variants);
        options.retries = 0;
        let site = [vec![start], rest].concat();
        let mut world = World { site, options, server: Server::new(&[]), scratch: Scratch::new() };
        for (number, (edits, troubled, last, fresh)) in rounds.into_iter().enumerate() {
            edits.into_iter().for_each(|(at, entry)| world.site[at] = entry);
            troubled.into_iter().for_each(|run| _ = world.crawl("web.db", run));
            let fresh_db = format!("fresh{number}.db");
            let ending = world.crawl("web.db", last);
            prop_assert!(matches!(ending, Some(Ending::Complete | Ending::Limited)));
            prop_assert_eq!(ending, world.crawl(&fresh_db, fresh));
            let [got, expected] = ["web.db", &fresh_db].map(|db| world.scratch.snapshot(db));
            let only_in = |a: &[String], b: &[String]| -> Vec<String> {
                a.iter().filter(|row| !b.contains(row)).cloned().collect()
            };
            prop_assert!(got == expected, "extra: {:#?}, missing: {:#?}", only_in(&got, &expected), only_in(&expected, &got));
        }
    }
}
