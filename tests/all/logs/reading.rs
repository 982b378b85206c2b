//! Lines and files as servers write them and people save them.

use super::{hits, import, line};
use crate::crawl::gzip;
use crate::support::Scratch;

const SERVERS: &str = r#"192.0.2.1 - - [16/Mar/2010:11:52:54 -0600] "GET /common HTTP/1.0" 200 -
2001:db8::1 - jo smith [16/Mar/2010:11:52:55 +0000] "POST /ipv6 HTTP/2.0" 201 7 "-" "a \"b\" 404 c"
example.org:443 192.0.2.1 - "" [16/Mar/2010:11:52:56 +0100] "HEAD /vhost HTTP/1.1" 304 0 "-" "-"
192.0.2.1 - - [2010-03-16T11:52:57+00:00] "GET /extra HTTP/3.0" 200 1 "-" "-" "192.0.2.9" rt=0.1
192.0.2.1 - - [16/Mar/2010:11:52:58 -0600] "GET /apache\" 200 \xc3\xa9\\ HTTP/1.1" 400 1
192.0.2.1 - - [16/Mar/2010:11:52:59 -0600] "GET /nginx\x22\xC3\xA9 HTTP/1.1" 404 1 "-" "\x22"
192.0.2.1 - - [16/Mar/2010:11:53:00 -0600] "GET /http09" 200 1
192.0.2.1 - - [16/Mar/2010:11:53:01 -0600] "GET http://example.org/whole HTTP/1.1" 200 1
192.0.2.1 - - [16/Mar/2010:11:53:02 -0600] "-" 408 -
192.0.2.1 - - [16/Mar/2010:11:53:03 -0600] "" 400 0 "-" "-"
192.0.2.1 - - [16/Mar/2010:11:53:04 -0600] "\x16\x03\x01 /\x00" 400 157 "-" "-"
::1 - - [16/Mar/2010:11:53:05 -0600] "OPTIONS * HTTP/1.0" 200 126 "-" "Apache (internal dummy)"
192.0.2.1 - - [16/Mar/2010:11:53:06 -0600] "CONNECT example.org:443 HTTP/1.1" 405 1
"#;

#[test]
fn every_line_that_apache_and_nginx_write_is_read() {
    let scratch = Scratch::new();
    let summary = import(&scratch, "any name.txt", SERVERS);
    assert!(summary.contains("added 8 requests; 5 asked for no path."), "{summary}");
    assert!(!summary.contains("skipped"), "{summary}");
    assert_eq!(
        hits(&scratch),
        [
            "/apache%22%20200%20%C3%A9%5C|400|1",
            "/common|200|1",
            "/extra|200|1",
            "/http09|200|1",
            "/ipv6|201|1",
            "/nginx%22%C3%A9|404|1",
            "/vhost|304|1",
            "/whole|200|1",
        ]
    );
}

#[test]
fn a_log_saved_another_way_gives_the_same_hits() {
    let clean = line("/a", 200) + &line("/b", 404);
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    for content in [
        clean.trim_end().into(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace('\n', "\n\n").into_bytes(),
        windows.clone().into_bytes(),
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        gzip(&clean),
        ("\0".repeat(300_000) + &clean).into_bytes(),
    ] {
        let scratch = Scratch::new();
        assert!(!import(&scratch, "access.log", &content).contains("warning"));
        assert_eq!(hits(&scratch), ["/a|200|1", "/b|404|1"]);
        assert_eq!(scratch.rows(&["mapreduce", "log-hits", "access.log"]), ["/a|1", "/b|1"]);
        assert!(import(&scratch, "clean.log", &clean).contains("added 0 requests"));
    }
}

#[test]
fn bytes_that_are_not_utf8_are_named_with_their_remedy() {
    let scratch = Scratch::new();
    let latin: Vec<_> = (line("/", 200) + &line("/é", 200)).chars().map(|c| c as u8).collect();
    let warning = import(&scratch, "access.log", latin);
    assert!(warning.contains("line 2 of access.log is not UTF-8"), "{warning}");
    scratch.ok(&["import", "access.log", "--encoding", "windows-1252", "--replace"]);
    assert_eq!(hits(&scratch), ["/|200|1", "/%C3%A9|200|1"]);
}

#[test]
fn unreadable_lines_are_counted_and_the_first_is_shown() {
    let scratch = Scratch::new();
    let log = [&line("/a", 200), "first junk\n", &line("/a?x=1", 200), "second junk\n"].concat();
    let imported = import(&scratch, "access.log", log);
    let counted = scratch.ok(&["mapreduce", "log-hits", "access.log", "-f", "csv"]);
    assert_eq!(counted.stdout, "Path,Hits\n/a,2\n");
    for warning in [imported, counted.stderr] {
        assert!(warning.contains("skipped 2 lines; line 2 of access.log"), "{warning}");
        assert!(warning.contains("first junk") && !warning.contains("second"), "{warning}");
    }
}

#[test]
fn one_bad_file_imports_nothing() {
    let scratch = Scratch::sample();
    scratch.write("access.log", line("/one.html", 200));
    let zipped = gzip(line("/two.html", 200));
    scratch.write("access.log.2.gz", &zipped[..zipped.len() - 9]);
    scratch.write("error.log", "2010/03/16 11:52:54 [error] 7#7: open() failed\n");
    scratch.write("binary.log", b"a\0b\0");
    for (bad, cause) in [
        ("access.log.2.gz", "cannot read it"),
        ("absent.log", "cannot read it"),
        ("error.log", "no line is a request"),
        ("binary.log", "it is binary"),
    ] {
        let message = scratch.error(&["import", "access.log", bad]);
        assert!(message.contains(&format!("{bad}: {cause}")), "{message}");
        assert_eq!(hits(&scratch), [""; 0]);
    }
}
