//! Reports on Apache Spark, over exported Parquet.

use std::collections::BTreeSet;

use crawlite::table::{Table, TableBuilder};
use crawlite::{Database, Report, Spark};

use crate::support::Scratch;
#[cfg(unix)]
use crate::support::port::ReservedPort;
use crate::support::server::{Reply, Server, links};

const CLUSTER: &str = "local-cluster[2,1,1024]";

/// Two sites that link to each other. `lake` has an export of each, and a stale one of a page of
/// the first; `web.db` is one crawl of both.
fn two_sites() -> (Scratch, Server, Server) {
    let (scratch, a, b) = (Scratch::new(), Server::new(&[]), Server::new(&[]));
    let page = |server: &Server, path: &str, text: &str, hrefs: &[&str]| {
        let hrefs = hrefs.iter().map(|it| it.replace('A', &a.url).replace('B', &b.url));
        server.set(path, Reply::html(format!("{text}{}", links(hrefs))));
    };
    let export = |db: &str, age: u32, args: &[&str]| {
        scratch.ok(&[&["crawl", "--db", db, "--extract", "title=title"], args].concat());
        scratch.sql_in(db, &format!("UPDATE _resources SET fetched_at = fetched_at - {age}"));
        scratch.ok(&["export", "lake", "--db", db]);
    };
    page(&a, "/news/", "<title>Old</title>paris paris stale", &["B/", "/", "http://[bad"]);
    export("stale.db", 100, &[&a.at("/news/")]);

    let home = ["news/", "out", "loop", "plain", "B/moved", "B/city", "B/back", "B/gone"];
    page(&a, "/", "<title>Home</title>Paris Rome École", &home);
    page(&a, "/news/", "<title>News</title>paris zürich zebra _x 42", &["B/moved", "http://[x"]);
    page(&a, "/plain", "", &[]);
    a.set("/out", Reply::redirect(&b.at("/moved")));
    a.set("/loop", Reply::redirect(&b.at("/loop")));
    a.set("/unlinked", Reply::redirect("/news/"));
    page(&b, "/", "<title>Home</title>rome", &["moved", "back", "gone", "loop", "A/unlinked"]);
    page(&b, "/city", "<title>City</title>Paris paris PARIS école", &["/", "A/", "A/plain"]);
    b.set("/moved", Reply::redirect("/city"));
    b.set("/back", Reply::redirect(&a.at("/")));
    b.set("/loop", Reply::redirect(&a.at("/loop")));
    export("b.db", 50, &[&b.url, "--check-external"]);
    export("a.db", 0, &[&a.url]);
    scratch.ok(&["crawl", &a.url, &b.url, "--extract", "title=title"]);
    let request = r#"::1 - - [02/Feb/2026:10:00:00 +0000] "GET /city HTTP/1.1" 200 0 "-" "GPTBot""#;
    scratch.write("a.log", request);
    scratch.ok(&["import", "a.log"]);
    scratch.ok(&["import", "a.log", "--db", "b.db"]);
    scratch.ok(&["export", "lake", "--db", "b.db"]);
    (scratch, a, b)
}

/// The header and rows, with each cell's type.
fn typed(table: &Table, width: usize) -> Vec<String> {
    let row = |row| (0..width).map(|at| format!("{:?}", table.value(row, at))).collect();
    [table.columns().join(",")].into_iter().chain((0..table.len()).map(row)).collect()
}

#[test]
#[ignore = "needs Spark"]
fn on_two_executors_every_report_equals_that_of_one_crawl_of_both_sites() {
    let (scratch, a, b) = two_sites();
    let (home, city, gone) = (a.at("/"), b.at("/city"), b.at("/gone"));
    let mut questions = vec![
        ("total-freq", Some("stale")),
        ("freq-rank", Some("ÉCOLE")),
        ("pages-with", Some("' OR 1=1 --")),
        ("links-from", Some(&*home)),
        ("links-to", Some(&*gone)),
        ("words", Some("/unlinked#top")),
        ("words", Some("nowhere")),
    ];
    let reports: Vec<_> =
        Report::all().filter(|it| !it.sql().contains("-- Not on Spark")).collect();
    questions.extend(reports.iter().map(|report| match report.argument() {
        Some("WORD") => (report.name(), Some("Paris")),
        Some("PAGE") => (report.name(), Some(&*city)),
        _ => (report.name(), None),
    }));

    let database = Database::open(scratch.dir().join("web.db")).unwrap();
    let lake = scratch.dir().join("lake");
    let mut spark = Spark::new(CLUSTER, lake.to_str().unwrap(), || false).unwrap();
    for (name, argument) in questions {
        let (report, arguments) = (Report::named(name).unwrap(), argument.as_slice());
        let (mut expected, mut found) = (TableBuilder::default(), TableBuilder::default());
        let hints = database.report(&report, arguments, &mut expected).unwrap();
        let found_hints = spark.report(&report, arguments, None, &mut found).expect(name);
        let [expected, found] = [expected.finish(), found.finish()].map(|table| match name {
            // Two crawls take different times, which also decide the order.
            "slow-pages" => {
                typed(&table, 1).into_iter().collect::<BTreeSet<_>>().into_iter().collect()
            }
            _ => typed(&table, table.columns().len()),
        });
        assert_eq!((found, found_hints.len()), (expected, hints.len()), "{name} {argument:?}");
    }
    // Three pages link to it, one of them in three ways.
    assert_eq!(scratch.rows(&["report", "most-linked", "paris"]), [format!("{city}|3")]);
}

#[test]
#[ignore = "needs Spark"]
fn ones_own_sql_gets_the_same_tables_types_and_bound_arguments() {
    let (scratch, ..) = two_sites();
    let sql = "SELECT 'k' AS \"Table\", Url AS A, Word AS B, Freq AS N, 0.1 AS R FROM Keywords
        UNION ALL SELECT 'h', Url, Link, NULL, NULL FROM Hyperlinks
        UNION ALL SELECT 'r', Url, NULL, Rank, NULL FROM Ranks
        UNION ALL SELECT 'w', Word, NULL, Pages, Freq * 0.5 FROM Wordcounts
        UNION ALL SELECT 't', Url, Text, NULL, NULL FROM PageText
        UNION ALL SELECT 'f', Url, Value, NULL, NULL FROM Fields
        UNION ALL SELECT 'l', Url || Link, Target, Nofollow, NULL FROM LinkDetails
        UNION ALL SELECT 's', Url, ErrorKind, Status + Broken, NULL FROM Resources
        UNION ALL SELECT 'a', :text, ':text?', :number + 1, NULL
        ORDER BY 1, 2, 3; -- the end\n";
    scratch.write("mine.sql", sql);
    std::fs::rename(scratch.dir().join("lake"), scratch.dir().join("my [é] lake")).unwrap();
    scratch.ok(&["export", "my [é] lake", "--format", "csv"]);
    let text = "it's \\' \"é\" ${java.home} :number; DROP VIEW Pages --";
    let args = ["report", "mine.sql", text, "41", "-f", "jsonl"];
    let files = scratch.files();
    let run = scratch.ok(&[&args[..], &["--spark", "local[2]", "--data", "my [é] lake"]].concat());
    assert_eq!(scratch.files(), files);
    assert_eq!((run.stdout, run.stderr), (scratch.ok(&args).stdout, String::new()));
}

#[test]
#[ignore = "needs Spark"]
fn a_failed_job_is_one_line_that_names_the_cause() {
    let scratch = lake();
    scratch.write("lake/Keywords/cut.parquet", "PAR1 and no more");
    let run = scratch.exits(2, &["report", "pages-with", "paris", "--spark=local", "--data=lake"]);
    assert!(run.stderr.starts_with("error: the Spark job failed: "), "{}", run.stderr);
    assert!(run.stderr.contains("Keywords/cut.parquet"), "{}", run.stderr);
    assert_eq!((run.stderr.lines().count(), &*run.stdout), (1, ""));
}

#[test]
#[ignore = "needs Spark"]
fn a_clusters_own_dialect_and_an_older_export_change_no_answer() {
    let scratch = Scratch::sample();
    scratch.write("a.log", "::1 - - [02/Feb/2026:10:00:00 +0000] \"GET /a HTTP/1.1\" 404 0\n");
    scratch.ok(&["import", "a.log"]);
    scratch.ok(&["export", "lake"]);
    // Like an export of the first release, it lacks some tables and columns.
    for table in ["DailyHits", "PageMeta", "PageSections"] {
        std::fs::remove_dir_all(scratch.dir().join("lake").join(table)).unwrap();
    }
    let part = scratch.dir().join("lake/Pages").read_dir().unwrap().next().unwrap().unwrap().path();
    scratch.ok(&[
        "sql",
        "SELECT Url, Title, Depth, Words FROM Pages",
        "-o",
        part.to_str().unwrap(),
    ]);
    let defaults = "spark.sql.ansi.enabled false\nspark.sql.caseSensitive true\n\
        spark.sql.orderByOrdinal false\n";
    scratch.write("conf/spark-defaults.conf", defaults);
    let sql = "SELECT \"url\" AS Url, Indexable AS N FROM pages WHERE Url = 'one.html'
        UNION ALL SELECT COALESCE(Day, Url), Hits FROM DailyHits ORDER BY 1";
    scratch.write("mine.sql", sql);
    let mut command =
        scratch.command(&["report", "mine.sql", "--spark=local", "--data=lake", "-fcsv"]);
    let output = command.env("SPARK_CONF_DIR", scratch.dir().join("conf")).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(stdout, "Url,N\na,1\none.html,\n", "{stderr}");
    assert!(stderr.contains("older than DailyHits"), "{stderr}");
}

/// The sample site's export.
fn lake() -> Scratch {
    let scratch = Scratch::sample();
    scratch.ok(&["export", "lake"]);
    scratch
}

#[test]
fn the_listing_says_which_reports_run_on_spark_and_why_others_do_not() {
    let listing = Scratch::new().rows(&["report"]);
    let spark = |name: &str| {
        let row = listing.iter().find(|row| row.starts_with(&format!("{name}|"))).unwrap();
        row.rsplit('|').next().unwrap()
    };
    let promised = "pages-with freq-rank page-count links-to total-freq outgoing incoming \
        links-to-word most-linked link-rank links-from linked-from-word words page-sizes top-words";
    promised.split(' ').for_each(|name| assert_eq!(spark(name), "yes", "{name}"));
    assert_eq!(spark("pagerank"), "no: PageRank is per crawl");
}

#[test]
fn a_missing_spark_or_export_is_an_error_with_its_remedy() {
    let scratch = lake();
    scratch.ok(&["export", "sheets", "--format", "csv"]);
    for (data, home, said) in [
        ("lake", "", "Spark was not found; install it"),
        ("lake", "nowhere", "SPARK_HOME: there is no nowhere"),
        ("absent", "", "absent: no such folder; give --data the folder DIR of `crawlite export"),
        ("sheets", "", "sheets: it has no Hyperlinks/*.parquet"),
        ("lake/Pages", "", "lake/Pages: it has no Hyperlinks/*.parquet; give --data"),
    ] {
        let mut command = scratch.command(&["report", "incoming", "--spark=local", "--data", data]);
        let output = command.env("PATH", "").env("SPARK_HOME", home).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && stderr.contains(said), "{stderr}");
    }
}

/// A report over `lake`, where `spark-submit` is a shell script.
#[cfg(unix)]
fn with_script(scratch: &Scratch, script: &str, args: &[&str]) -> std::process::Command {
    // Written by another process: a file that this one has open cannot be run by its children.
    scratch.write("script", format!("#!/bin/sh\n{script}\n"));
    let install = "mkdir -p bin && cp script bin/spark-submit && chmod +x bin/spark-submit";
    let mut shell = std::process::Command::new("sh");
    assert!(shell.args(["-c", install]).current_dir(scratch.dir()).status().unwrap().success());
    let mut command = scratch.command(&[&["report", "--data", "lake"], args].concat());
    command.env("SPARK_HOME", scratch.dir());
    command
}

#[cfg(unix)]
#[test]
fn what_cannot_run_is_told_in_one_line_and_if_possible_before_spark_starts() {
    let scratch = lake();
    scratch.write("write.sql", "WITH a AS (SELECT 1) INSERT OVERWRITE DIRECTORY 'x' SELECT 1");
    scratch.write("two.sql", "SELECT 1; SELECT 2");
    scratch.write("numbered.sql", "SELECT ?1 + ?1");
    scratch.write("pair.sql", "SELECT ? + ?");
    let closed = ReservedPort::new();
    let dead = format!("--spark=spark://{}", closed.address);
    for (args, said) in [
        (["pagerank", "--spark=local"], "pagerank does not run on Spark: PageRank is per crawl"),
        (["words", "--spark=local"], "words takes one PAGE"),
        (["write.sql", "--spark=local"], "write.sql is not one query that only reads"),
        (["two.sql", "--spark=local"], "two.sql is not one query"),
        (["numbered.sql", "--spark=local"], "has ?1, and Spark does not number parameters"),
        (["pair.sql", "--spark=local"], "takes 2 arguments and was given 0"),
        (["incoming", &dead], "cannot reach spark://127.0.0.1:"),
        (["incoming", "--spark=local"], "Spark did not start on local: JAVA_HOME is not set"),
    ] {
        let script = "echo WARNING; echo JAVA_HOME is not set >&2; exit 1";
        let output = with_script(&scratch, script, &args).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && stderr.contains(said), "{stderr}");
        assert_eq!(stderr.lines().count(), 1);
    }
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_the_spark_process() {
    let scratch = lake();
    let script = "echo $$ > pid; kill -INT $PPID; exec sleep 60";
    let output = with_script(&scratch, script, &["incoming", "--spark=local"]).output().unwrap();
    assert_eq!(output.status.code(), Some(130));
    let mut probe = std::process::Command::new("sh");
    probe.args(["-c", "kill -0 $(cat pid)"]).current_dir(scratch.dir());
    assert!(!probe.output().unwrap().status.success());
}
