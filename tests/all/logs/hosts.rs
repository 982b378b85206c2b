//! `import --host`.

use super::{hits, import, line};
use crate::support::Scratch;

/// Requests for `/a` on one host and `/b` on another, by turns.
fn two_hosts(each: usize) -> String {
    let pair = |at| {
        let on = |host, path| format!("{host} {}", line(&format!("{path}?utm_id={at}"), 200));
        on("A.example:443", "/a") + &on("b.example", "/b")
    };
    (0..each).map(pair).collect()
}

fn totals(scratch: &Scratch) -> Vec<String> {
    scratch.sql("SELECT substr(Url, 1, 2), SUM(Hits) FROM Hits GROUP BY 1")
}

#[test]
fn each_request_counts_once_whichever_hosts_each_import_asks_for() {
    let scratch = Scratch::new();
    for (length, flags, expected) in [
        (100, &["--host", "https://a.example/"][..], &["/a|100"][..]),
        (100, &["--host", "a.example"], &["/a|100"]),
        (150, &["--host", "B.example:80"], &["/a|100", "/b|150"]),
        (120, &[], &["/a|120", "/b|150"]),
        (200, &["--host", "a.example,b.example"], &["/a|200", "/b|200"]),
        (200, &[], &["/a|200", "/b|200"]),
    ] {
        scratch.write("access.log", two_hosts(length));
        scratch.ok(&[&["import", "access.log"], flags].concat());
        assert_eq!(totals(&scratch), expected, "{length} {flags:?}");
    }
}

#[test]
fn a_log_of_several_hosts_names_them_and_the_flag() {
    let scratch = Scratch::new();
    let summary = import(&scratch, "access.log", two_hosts(3));
    assert!(summary.contains("a.example (3), b.example (3)") && summary.contains("--host"));
    let summary = scratch.ok(&["import", "access.log", "--replace", "--host", "b.example"]).stderr;
    assert!(
        summary.contains("added 3 requests; 3 for other hosts.") && !summary.contains("--host")
    );
}

#[test]
fn a_host_that_cannot_be_picked_is_an_error_that_loses_nothing() {
    let scratch = Scratch::new();
    import(&scratch, "plain.log", line("/kept", 200));
    scratch.write("hosts.log", two_hosts(1));
    scratch.write("table.csv", "a,b\n1,2\n");
    for (file, cause) in [
        ("hosts.log", "the hosts are a.example (1), b.example (1)"),
        ("plain.log", "does not record which host"),
        ("table.csv", "no line is a request"),
    ] {
        let message = scratch.error(&["import", file, "--replace", "--host", "c.example"]);
        assert!(message.contains(cause), "{message}");
        assert_eq!(hits(&scratch), ["/kept|200|1"]);
    }
}
