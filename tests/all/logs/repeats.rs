//! Each request counts once, however many files it is in.

use std::ops::Range;

use super::{hits, import, line};
use crate::crawl::gzip;
use crate::support::Scratch;

/// A stretch of one server's history, in which each request is for a path of its own.
fn requests(range: Range<usize>) -> String {
    range.map(|at| line(&format!("/{at}"), 200)).collect()
}

/// How many paths there are, and the most hits of any.
fn totals(scratch: &Scratch) -> String {
    scratch.sql("SELECT COUNT(*), MAX(Hits) FROM Hits").concat()
}

#[test]
fn a_log_that_grows_and_is_rotated_counts_each_request_once() {
    let scratch = Scratch::new();
    import(&scratch, "access.log", requests(0..301));
    let again = import(&scratch, "access.log", requests(0..301));
    assert!(again.contains("added 0 requests; 301 imported before"), "{again}");
    let grown = import(&scratch, "access.log", requests(0..500));
    assert!(grown.contains("added 199 requests; 301 imported before"), "{grown}");

    scratch.write("access.log", "");
    scratch.write("access.log.1", requests(600..650));
    scratch.write("access.log.2.gz", gzip(requests(0..600)));
    scratch.ok(&["import", "access.log", "access.log.1", "access.log.2.gz", "access.log.1"]);
    assert_eq!(totals(&scratch), "650|1");
}

#[test]
fn logs_that_overlap_count_each_request_once_in_either_order() {
    for (case, first, second) in [
        ("an older copy", 0..777, 0..1000),
        ("the last lines", 990..1000, 0..1000),
        ("an excerpt", 400..500, 0..1000),
        ("two stretches", 0..601, 597..1000),
    ] {
        for order in [[&first, &second], [&second, &first]] {
            let scratch = Scratch::new();
            order.iter().for_each(|&it| drop(import(&scratch, "a.log", requests(it.clone()))));
            assert_eq!(totals(&scratch), "1000|1", "{case}: {order:?}");
        }
    }
}

#[test]
fn logs_joined_end_to_end_are_known_by_their_parts() {
    let scratch = Scratch::new();
    import(&scratch, "a.log", requests(100..200));
    import(&scratch, "b.log", requests(250..255));
    let summary = import(&scratch, "all.log", requests(0..300));
    assert!(summary.contains("added 195 requests; 105 imported before"), "{summary}");
    assert_eq!(totals(&scratch), "300|1");
}

#[test]
fn equal_lines_that_are_different_requests_all_count() {
    let burst = |count| line("/same", 200).repeat(count);
    let same = |scratch: &Scratch| scratch.sql("SELECT Hits FROM Hits WHERE Url = '/same'");
    for (case, first, second, total) in [
        ("grown", burst(100), burst(150), "150"),
        ("rotated in a burst", requests(0..9) + &burst(20), burst(30) + &requests(9..20), "50"),
        ("two servers", burst(5) + &requests(0..9), burst(5) + &requests(9..20), "10"),
    ] {
        let scratch = Scratch::new();
        import(&scratch, "a.log", first);
        import(&scratch, "b.log", second);
        assert_eq!(same(&scratch), [total], "{case}");
    }
    let scratch = Scratch::new();
    import(&scratch, "a.log", burst(1));
    import(&scratch, "b.log", burst(1).replace(".77", ".78"));
    assert_eq!(same(&scratch), ["2"]);
}

#[test]
fn a_line_that_was_half_written_counts_once_when_it_is_whole() {
    let log = requests(0..2);
    for missing in [3, 18, 24, 60] {
        let scratch = Scratch::new();
        import(&scratch, "access.log", &log[..log.len() - missing]);
        import(&scratch, "access.log", &log);
        assert_eq!(hits(&scratch), ["/0|200|1", "/1|200|1"], "{missing}");
    }
}

#[test]
fn more_addresses_than_memory_holds_are_all_counted() {
    let long = |at: usize| line(&format!("/{}{}", "x".repeat(2000), at % 4500), 200);
    let scratch = Scratch::new();
    import(&scratch, "access.log", (0..4600).map(long).collect::<String>());
    assert_eq!(scratch.sql("SELECT COUNT(*), SUM(Hits) FROM Hits"), ["4500|4600"]);
}

#[test]
fn replacing_or_emptying_hits_forgets_the_logs() {
    let scratch = Scratch::new();
    import(&scratch, "a.log", requests(0..5));
    import(&scratch, "b.log", requests(5..7));
    scratch.ok(&["import", "b.log", "--replace"]);
    assert_eq!(totals(&scratch), "2|1");
    scratch.ok(&["sql", "--write", "DELETE FROM Hits WHERE Url = '/5'"]);
    scratch.ok(&["import", "b.log"]);
    assert_eq!(totals(&scratch), "1|1");
    scratch.ok(&["sql", "--write", "DELETE FROM Hits"]);
    scratch.ok(&["import", "a.log", "b.log"]);
    assert_eq!(totals(&scratch), "7|1");
}

#[test]
fn a_filtered_or_sorted_copy_is_refused_in_either_order() {
    let whole = requests(0..5000);
    let every = |step, log: &str| log.split_inclusive('\n').step_by(step).collect::<String>();
    for (case, copy) in [
        ("filtered", every(50, &whole)),
        ("reversed", whole.split_inclusive('\n').rev().collect()),
        ("filtered after it grew", every(3, &requests(0..6000))),
    ] {
        for [first, second] in [[&whole, &copy], [&copy, &whole]] {
            let scratch = Scratch::new();
            import(&scratch, "a.log", first);
            let before = hits(&scratch);
            scratch.write("b.log", second);
            assert!(scratch.error(&["import", "b.log"]).contains("count twice"), "{case}");
            assert_eq!(hits(&scratch), before);
        }
    }
}

#[test]
fn a_log_that_was_forgotten_has_no_copies() {
    let reversed: String = requests(0..50).split_inclusive('\n').rev().collect();
    for forget in [["sql", "--write", "DELETE FROM Hits"], ["import", "empty.log", "--replace"]] {
        let scratch = Scratch::new();
        scratch.write("empty.log", "");
        import(&scratch, "a.log", requests(0..50));
        scratch.ok(&forget);
        import(&scratch, "b.log", &reversed);
        assert_eq!(totals(&scratch), "50|1", "{forget:?}");
    }
}

#[test]
fn one_filter_over_several_logs_is_a_copy_too_unless_replace_names_them_all() {
    let scratch = Scratch::new();
    (0..3).for_each(|day| {
        _ = import(&scratch, &format!("{day}.log"), requests(day * 300..day * 300 + 300))
    });
    scratch
        .write("copy.log", requests(0..900).split_inclusive('\n').step_by(7).collect::<String>());
    assert!(scratch.error(&["import", "copy.log"]).contains("count twice"));
    let said = scratch.ok(&["import", "0.log", "1.log", "2.log", "copy.log", "--replace"]).stderr;
    assert!(said.contains("warning: copy.log has the requests of another"), "{said}");
}

#[test]
fn two_servers_that_the_same_monitors_poll_are_no_copies() {
    let poll = |at: usize| {
        line(&format!("/health{}", at % 6), 200).replace(":54 ", &format!(":{:02} ", at / 6))
    };
    let polls: String = (0..300).map(poll).collect();
    let log = |own: usize| requests(own..own + 1) + &polls + &requests(own + 1..own + 2);
    let scratch = Scratch::new();
    import(&scratch, "a.log", log(0));
    import(&scratch, "b.log", log(10));
    assert_eq!(totals(&scratch), "10|100");
}
