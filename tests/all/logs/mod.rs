//! Access logs: reading them, and matching them to the crawl.

mod formats;
mod hosts;
mod reading;
mod repeats;
mod spelling;

use crate::support::Scratch;

/// A line of a Combined log.
fn line(target: &str, status: u16) -> String {
    let time = "[16/Mar/2010:11:52:54 -0600]";
    format!("203.0.113.77 - - {time} \"GET {target} HTTP/1.1\" {status} 512 \"-\" \"curl/8.5\"\n")
}

/// Writes a file, imports it, and returns what stderr said.
#[track_caller]
fn import(scratch: &Scratch, name: &str, content: impl AsRef<[u8]>) -> String {
    scratch.write(name, content);
    scratch.ok(&["import", name]).stderr
}

fn hits(scratch: &Scratch) -> Vec<String> {
    scratch.sql("SELECT * FROM Hits ORDER BY 1, 2")
}

#[test]
fn reports_set_visits_against_links() {
    let scratch = Scratch::sample();
    let requests = [("/two.html", 200), ("/two.html", 304), ("/one.html", 500), ("/six.html", 404)];
    import(&scratch, "access.log", requests.map(|(path, status)| line(path, status)).concat());
    assert_eq!(
        scratch.rows(&["report", "hits"]),
        ["two.html|2|2", "five.html|0|1", "four.html|0|3", "one.html|0|1", "three.html|0|1"]
    );
    assert_eq!(scratch.rows(&["report", "missing-hits"]), ["six.html|1"]);
    assert_eq!(
        scratch.rows(&["mapreduce", "log-hits"]),
        ["two.html|2", "one.html|1", "six.html|1"]
    );
}

#[test]
fn live_links_keep_only_pages_and_every_page() {
    let scratch = Scratch::new();
    let links = ["z.html", "gone.html", "https://example.org/", "a.html"];
    let index = crate::support::server::links(links);
    scratch.crawl_folder(&[("index.html", &index), ("a.html", ""), ("z.html", "")], &[]);
    let expected = ["a.html|[]", r#"index.html|["a.html","z.html"]"#, "z.html|[]"];
    assert_eq!(scratch.rows(&["report", "live-links"]), expected);
}

#[test]
fn no_client_address_is_stored() {
    let scratch = Scratch::new();
    import(&scratch, "access.log", line("/kept", 200));
    assert_eq!(scratch.files(), ["access.log", "web.db"]);
    let database = std::fs::read(scratch.dir().join("web.db")).unwrap();
    let holds = |text: &str| memchr::memmem::find(&database, text.as_bytes()).is_some();
    assert!(holds("/kept") && !holds("203.0.113") && !holds("curl"));
}
