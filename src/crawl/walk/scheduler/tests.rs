//! Walks random link graphs, to check that the order of the responses never changes the result.

use proptest::prelude::*;
use proptest::sample::Index;
use proptest::test_runner::{Config, RngSeed};
use url::Url;

use super::*;
use crate::crawl::CrawlOptions;
use crate::crawl::filter::Filter;
use crate::crawl::source::{Fetch, Want};
use crate::resource::Likeness;

const ADDRESSES: u32 = 14;

struct ReadEverything;

impl Source for ReadEverything {
    fn name(&self, url: Url) -> String {
        url.into()
    }

    fn handling(&self, _: &str) -> Handling {
        Handling::Read
    }

    fn fetch<'a>(&'a self, _: &'a str, _: Want) -> Fetch<'a> {
        unreachable!("the scheduler makes no request")
    }
}

/// Spreads the addresses over four nested folders, each with several query strings.
fn url_of(id: UrlId) -> Rc<str> {
    format!("http://site/{}?{}", "a/".repeat(id.index() % 4), id.index()).into()
}

fn id() -> impl Strategy<Value = UrlId> {
    (0..ADDRESSES).prop_map(UrlId::new)
}

/// Generates the response of an address, and the links that it has if it is a document.
fn entry() -> impl Strategy<Value = (ResponseKind, Vec<Edge>)> {
    let likeness = (0..4_u32, 0..2_u32).prop_map(|(links, text_hash)| Likeness {
        relative_links: links * 20,
        links_hash: 2,
        text_hash,
    });
    let response = prop_oneof![
        8 => likeness.prop_map(ResponseKind::Page),
        1 => Just(ResponseKind::Stylesheet(Likeness::default())),
        2 => (id(), any::<bool>()).prop_map(|(target, has_fragment)| {
            ResponseKind::Redirect { target, has_fragment }
        }),
        1 => Just(ResponseKind::Leaf),
    ];
    let edge = prop_oneof![
        4 => id().prop_map(Edge::Hyperlink),
        2 => id().prop_map(Edge::ToFragment),
        1 => id().prop_map(Edge::Stylesheet),
        1 => id().prop_map(Edge::Asset),
    ];
    (response, prop::collection::vec(edge, 1..4))
}

/// Runs a whole walk, and returns what it decided about each address. Each item of `order` picks
/// the request in flight that completes next, and says how many tasks are started before that.
fn decisions(
    graph: &[(ResponseKind, Vec<Edge>)],
    listed: &[UrlId],
    options: &CrawlOptions,
    order: &[(Index, usize)],
) -> Vec<(bool, bool, Role, Option<SkipReason>)> {
    let limits = Limits::new(options, Filter::new(options).unwrap());
    let seeds = Seeds { entries: vec![UrlId::new(0)], listed: listed.to_vec(), ..Seeds::default() };
    let mut scheduler = Scheduler::new(Arc::new(ReadEverything), limits, seeds);
    let mut in_flight = Vec::new();
    let run_task = |scheduler: &mut Scheduler, in_flight: &mut Vec<_>, task| match task {
        Some(Task::Request(id, purpose)) => in_flight.push((id, purpose)),
        Some(Task::FollowLinks(id, path)) => scheduler.follow_links(path, &graph[id.index()].1),
        None => {}
    };
    for (pick, tasks) in order.iter().cycle().take(10_000) {
        for _ in 0..*tasks {
            let task = scheduler.next(&url_of);
            run_task(&mut scheduler, &mut in_flight, task);
        }
        if scheduler.is_over() {
            break;
        }
        if !in_flight.is_empty() {
            let (id, purpose) = in_flight.remove(pick.index(in_flight.len()));
            let response = match (graph[id.index()].0, purpose) {
                (found @ ResponseKind::Page(_), Purpose::Page)
                | (found @ ResponseKind::Stylesheet(_), Purpose::Stylesheet)
                | (found @ ResponseKind::Redirect { .. }, _) => found,
                _ => ResponseKind::Leaf,
            };
            let task = scheduler.on_response(id, &url_of(id), purpose, response);
            run_task(&mut scheduler, &mut in_flight, task);
        }
    }
    assert!(scheduler.is_over(), "the walk is stuck");
    let visits = (0..ADDRESSES).map(|id| scheduler.node(UrlId::new(id)).visit);
    visits
        .map(|visit| (visit.path.is_some(), visit.needs_response, visit.role, visit.skip_reason()))
        .collect()
}

fn order() -> impl Strategy<Value = Vec<(Index, usize)>> {
    prop::collection::vec((any::<Index>(), 1..6_usize), 1..20)
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_order_of_responses_changes_what_is_read_or_why_the_rest_is_not(
        graph in prop::collection::vec(entry(), ADDRESSES as usize),
        listed in prop::collection::vec(id(), 0..3),
        depth in prop::option::weighted(0.3, 0..4_u32),
        max_pages in prop::option::of(1..12_u64),
        max_variants in 1..6_u32,
        orders in [order(), order()],
    ) {
        let options = CrawlOptions { depth, max_pages, max_variants, ..CrawlOptions::default() };
        let [first, second] = orders.map(|order| decisions(&graph, &listed, &options, &order));
        prop_assert_eq!(&first, &second);
        let pages = first.iter().filter(|decision| decision.2 == Role::Page).count() as u64;
        prop_assert!(pages <= max_pages.unwrap_or(u64::MAX));
    }
}
