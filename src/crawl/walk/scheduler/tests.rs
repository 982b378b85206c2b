//! Walks of made-up sites, with the replies in any order.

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

/// A source that is never asked for more than its plan.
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

/// Four paths at four depths, each with several query strings.
fn url_of(id: UrlId) -> Rc<str> {
    format!("http://site/{}?{}", "a/".repeat(id.index() % 4), id.index()).into()
}

fn id() -> impl Strategy<Value = UrlId> {
    (0..ADDRESSES).prop_map(UrlId::new)
}

/// What is at an address, and its links if it is a document.
fn entry() -> impl Strategy<Value = (Finding, Vec<Edge>)> {
    let likeness = (0..4_u32, 0..2_u32).prop_map(|(links, text_hash)| Likeness {
        relative_links: links * 20,
        links_hash: 2,
        text_hash,
    });
    let finding = prop_oneof![
        8 => likeness.prop_map(Finding::Page),
        1 => Just(Finding::Stylesheet(Likeness::default())),
        2 => (id(), any::<bool>()).prop_map(|(target, fragment)| Finding::Redirect(target, fragment)),
        1 => Just(Finding::Nothing),
    ];
    let edge = prop_oneof![
        4 => id().prop_map(Edge::Hyperlink),
        2 => id().prop_map(Edge::ToFragment),
        1 => id().prop_map(Edge::Stylesheet),
        1 => id().prop_map(Edge::Asset),
    ];
    (finding, prop::collection::vec(edge, 1..4))
}

/// Each address's verdict after a whole walk. `order` picks each next reply among those due, and
/// says how many tasks are started before it.
fn verdicts(
    site: &[(Finding, Vec<Edge>)],
    listed: &[UrlId],
    options: &CrawlOptions,
    order: &[(Index, usize)],
) -> Vec<(bool, bool, Role, Option<Refusal>)> {
    let limits = Limits::new(options, Filter::new(options).unwrap());
    let seeds = Seeds { entries: vec![UrlId::new(0)], listed: listed.to_vec(), exempt: Vec::new() };
    let mut scheduler = Scheduler::new(Arc::new(ReadEverything), limits, seeds);
    let mut due = Vec::new();
    let carry_out = |scheduler: &mut Scheduler, due: &mut Vec<_>, task| match task {
        Some(Task::Ask(id, purpose)) => due.push((id, purpose)),
        Some(Task::Follow(id, onward)) => scheduler.follow(onward, &site[id.index()].1),
        None => {}
    };
    for (pick, tasks) in order.iter().cycle().take(10_000) {
        for _ in 0..*tasks {
            let task = scheduler.next(&url_of);
            carry_out(&mut scheduler, &mut due, task);
        }
        if scheduler.is_over() {
            break;
        }
        if !due.is_empty() {
            let (id, purpose) = due.remove(pick.index(due.len()));
            let finding = match (site[id.index()].0, purpose) {
                (found @ Finding::Page(_), Purpose::Page)
                | (found @ Finding::Stylesheet(_), Purpose::Stylesheet)
                | (found @ Finding::Redirect(..), _) => found,
                _ => Finding::Nothing,
            };
            let task = scheduler.answer(id, &url_of(id), purpose, finding);
            carry_out(&mut scheduler, &mut due, task);
        }
    }
    assert!(scheduler.is_over(), "the walk is stuck");
    let visits = (0..ADDRESSES).map(|id| scheduler.node(UrlId::new(id)).visit);
    visits.map(|it| (it.reach.is_some(), it.is_wanted, it.role, it.refusal())).collect()
}

fn order() -> impl Strategy<Value = Vec<(Index, usize)>> {
    prop::collection::vec((any::<Index>(), 1..6_usize), 1..20)
}

proptest! {
    #![proptest_config(Config { cases: 2000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn no_order_of_replies_changes_what_is_read_or_why_the_rest_is_not(
        site in prop::collection::vec(entry(), ADDRESSES as usize),
        listed in prop::collection::vec(id(), 0..3),
        depth in prop::option::weighted(0.3, 0..4_u32),
        max_pages in prop::option::of(1..12_u64),
        max_variants in 1..6_u32,
        orders in [order(), order()],
    ) {
        let options = CrawlOptions { depth, max_pages, max_variants, ..CrawlOptions::default() };
        let [first, second] = orders.map(|order| verdicts(&site, &listed, &options, &order));
        prop_assert_eq!(&first, &second);
        let pages = first.iter().filter(|verdict| verdict.2 == Role::Page).count() as u64;
        prop_assert!(pages <= max_pages.unwrap_or(u64::MAX));
    }
}
