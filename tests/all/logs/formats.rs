//! JSON and W3C logs, and the days and robots of any log.

use super::{hits, import, line};
use crate::crawl::gzip;
use crate::support::Scratch;

const COMBINED: &str = r#"192.0.2.1 - - [01/Feb/2026:23:30:00 -0500] "GET /a%20b?p=1 HTTP/1.1" 200 5 "-" "Mozilla/5.0 (compatible; Googlebot/2.1)"
192.0.2.2 - - [03/Feb/2026:10:00:00 +0000] "GET /gone HTTP/1.1" 404 5 "https://example.org/Googlebot" "Firefox"
"#;
const CADDY: &str = r#"{"level":"info","ts":1770006600.25,"logger":"http.log.access.log0","msg":"handled request","request":{"remote_ip":"192.0.2.1","method":"GET","host":"example.org","uri":"/a%20b?p=1","headers":{"User-Agent":["Mozilla/5.0 (compatible; Googlebot/2.1)"]},"tls":{"resumed":false,"server_name":"x"}},"duration":0.1,"status":200,"resp_headers":{"status":["500"]}}
{"level":"info","ts":"2026-02-03T10:00:00.123Z","logger":"http.log.access","request":{"remote_ip":"192.0.2.2","method":"GET","host":"example.org","uri":"/gone","headers":{}},"status":404}
"#;
const NGINX: &str = r#"{ "time_local": "01/Feb/2026:23:30:00 -0500", "remote_addr": "192.0.2.1", "request": "GET /a%20b?p=1 HTTP/1.1", "status": "200", "http_user_agent": "Googlebot/2.1" }
{ "time_iso8601": "2026-02-03T11:00:00+01:00", "request_method": "GET", "request_uri": "/gone", "uri": "/404.html", "status": 404, "http_user_agent": "Fire\x22fox" }
"#;
const IIS: &str = "#Software: Microsoft Internet Information Services 10.0\r
#Version: 1.0\r
#Fields: date time s-ip cs-method cs-uri-stem cs-uri-query c-ip cs(User-Agent) sc-status sc-substatus\r
2026-02-02 04:30:00 10.0.0.1 GET /a%20b p=1 192.0.2.1 Mozilla/5.0+(compatible;+Googlebot/2.1) 200 0\r
#Date: 2026-02-03 10:00:00\r
#Fields: sc-status cs-uri-stem date time cs(User-Agent)\r
404 /gone 2026-02-03 10:00:00 Firefox\r
";
const CLOUDFRONT: &str = "#Version: 1.0
#Fields: date time x-edge-location c-ip cs(Host) cs-uri-stem sc-status cs(User-Agent) cs-uri-query x-host-header
2026-02-02\t04:30:00\tAMS1\t192.0.2.1\td1.cloudfront.net\t/a%2520b\t200\tMozilla/5.0%20(compatible;%20Googlebot/2.1)\tp=1\texample.org
2026-02-03\t10:00:00\tAMS1\t192.0.2.2\td1.cloudfront.net\t/gone\t404\t-\t-\texample.org
";

fn daily(scratch: &Scratch) -> Vec<String> {
    scratch.rows(&["sql", "SELECT * FROM DailyHits ORDER BY 1, 2, 3, 4"])
}

#[test]
fn every_format_gives_the_same_days_and_robots_whatever_the_file_is_called() {
    for log in [COMBINED, CADDY, NGINX, IIS, CLOUDFRONT] {
        let scratch = Scratch::new();
        let summary = import(&scratch, "today.json", log);
        assert!(summary.contains("added 2 requests.") && !summary.contains("warning"), "{summary}");
        let expected = ["/a%20b?p=1|200|2026-02-02|Googlebot|1", "/gone|404|2026-02-03||1"];
        assert_eq!(daily(&scratch), expected, "{log}");
        let report = scratch.ok(&["report", "robot-hits", "-f", "csv"]);
        assert_eq!((&*report.stdout, &*report.stderr), ("Robot,Hits,Pages\nGooglebot,1,1\n", ""));
        assert!(import(&scratch, "E2.gz", gzip(log)).contains("0 requests; 2 imported before"));
        assert_eq!(scratch.rows(&["mapreduce", "log-hits", "E2.gz"]), ["/a%20b|1", "/gone|1"]);
    }
}

#[test]
fn days_and_robots_outlast_the_first_crawl_and_add_up_to_hits() {
    let scratch = Scratch::new();
    let robot = |target| line(target, 200).replace("curl", "GPTBot");
    let next_day = robot("/").replace("16/Mar", "17/Mar");
    import(
        &scratch,
        "a.log",
        [robot("/"), robot("/index.html"), line("/", 200), next_day].concat(),
    );
    scratch.crawl_folder(&[("index.html", "")], &[]);
    let days = ["2010-03-16||1", "2010-03-16|GPTBot|2", "2010-03-17|GPTBot|1"];
    assert_eq!(daily(&scratch), days.map(|it| format!("index.html|200|{it}")));
    assert_eq!(hits(&scratch), ["index.html|200|4"]);
    assert_eq!(scratch.rows(&["report", "robot-hits"]), ["GPTBot|3|1"]);
    scratch.ok(&["sql", "--write", "DELETE FROM Hits"]);
    assert_eq!(daily(&scratch), [""; 0]);
}

#[test]
fn the_report_on_robots_says_which_hits_it_could_not_judge() {
    let scratch = Scratch::sample();
    assert!(scratch.ok(&["report", "robot-hits"]).stderr.contains("crawlite import"));
    let common = line("/", 200).replace(r#" "-" "curl/8.5""#, "");
    import(&scratch, "a.log", common + &line("/", 200));
    assert_eq!(daily(&scratch), ["index.html|200|2010-03-16||2"]);
    let note = scratch.ok(&["report", "robot-hits"]).stderr;
    assert!(note.contains("1 of 2 hits") && note.contains("--replace"), "{note}");
}

#[test]
fn caddys_error_about_a_request_is_not_another_request() {
    let scratch = Scratch::new();
    let error = CADDY.lines().next().unwrap().replace("log.access", "log.error");
    let summary = import(&scratch, "caddy.jsonl", format!("{error}\n{error}\n{error}\n{CADDY}"));
    assert!(summary.contains("added 2 requests.") && summary.contains("skipped 3"), "{summary}");
}

#[test]
fn the_columns_of_a_w3c_log_hold_across_chunks_and_threads() {
    let first =
        "#Fields: cs-uri-stem cs(Referer) sc-status\n".to_owned() + &"/a /b 200\n".repeat(30_000);
    let second =
        "#Fields: cs(Referer) cs-uri-stem sc-status\n".to_owned() + &"/a /b 200\n".repeat(20_000);
    let scratch = Scratch::new();
    import(&scratch, "ex.log", first + &second);
    assert_eq!(hits(&scratch), ["/a|200|30000", "/b|200|20000"]);
    let counted = scratch.rows(&["mapreduce", "log-hits", "ex.log", "--threads", "3"]);
    assert_eq!(counted, ["/a|30000", "/b|20000"]);
}

#[test]
fn zstd_is_unpacked_and_another_packing_is_named() {
    let scratch = Scratch::new();
    import(&scratch, "a.log.1.zst", zstd::encode_all(COMBINED.as_bytes(), 1).unwrap());
    assert_eq!(hits(&scratch).len(), 2);
    scratch.write("a.log.2.xz", b"\xfd7zXZ\0\0");
    assert!(scratch.error(&["import", "a.log.2.xz"]).contains("packed with xz, so unpack it"));
}
