//! The MapReduce engine and its built-in jobs.

mod examples;
mod graphs;
mod prose;

use std::ops::Range;

use crawlite::mapreduce::{self, Emitter, Job};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::crawl::gzip;
use crate::support::Scratch;

/// A job's rows, which must be the same on the sequential engine and on several threads.
#[track_caller]
fn job(scratch: &Scratch, args: &str) -> Vec<String> {
    let on = |threads| {
        let args: Vec<_> = ["mapreduce"].into_iter().chain(args.split(' ')).collect();
        scratch.rows(&[&args[..], &["--threads", threads]].concat())
    };
    let rows = on("1");
    for threads in ["2", "7"] {
        assert!(rows == on(threads), "{args} differs on {threads} threads");
    }
    rows
}

fn with(files: &[(&str, &[u8])]) -> Scratch {
    let scratch = Scratch::new();
    files.iter().for_each(|(name, content)| drop(scratch.write(name, content)));
    scratch
}

fn random(seed: usize, draw: usize) -> usize {
    xxh3_64_with_seed(&draw.to_le_bytes(), seed as u64) as usize
}

/// Lists the primes by their last digit.
struct Primes;

impl Job for Primes {
    type Input = Range<u32>;
    type Key = u32;
    type Value = u32;
    type Output = Vec<u32>;

    fn map(&self, numbers: Range<u32>, out: &mut Emitter<'_, Self>) {
        let is_prime = |&n: &u32| n % 2 == 1 && (3..=n.isqrt()).step_by(2).all(|by| n % by != 0);
        numbers.filter(is_prime).for_each(|prime| out.emit(prime % 10, prime));
    }

    fn reduce(&self, _digit: &u32, primes: Vec<u32>) -> Vec<u32> {
        primes
    }
}

#[test]
fn both_engines_find_the_same_primes_in_the_same_order() {
    for (from, count) in [(12_345_678, 6185), (23_456_789, 5900)] {
        let blocks = || (0..100).rev().map(|at| from + at * 1000..from + (at + 1) * 1000);
        let results = mapreduce::sequential(&Primes, blocks()).results;
        assert_eq!(results.iter().map(|&(digit, _)| digit).collect::<Vec<_>>(), [1, 3, 7, 9]);
        assert_eq!(results.iter().map(|(_, primes)| primes.len()).sum::<usize>(), count);
        assert!(results.iter().all(|(_, primes)| primes.is_sorted()));
        assert_eq!(mapreduce::parallel(&Primes, blocks(), 3).unwrap().results, results);
    }
    assert_eq!(mapreduce::parallel(&Primes, [], 0).unwrap().results, []);
}

#[test]
fn jobs_on_a_generated_site_equal_their_sql_twins() {
    const WORDS: [&str; 12] = [
        "Paris ",
        "paris",
        "l'École ",
        "pg_dump ",
        "東京都に住む ",
        "hy&shy;phen ",
        "<b>bo</b>ld ",
        "<p>",
        "<br>",
        "e\u{301}te\u{301} ",
        "ΟΔΟΣ, ",
        "<script>hidden</script>",
    ];
    let scratch = Scratch::new();
    for page in 0..60 {
        let piece = |at| match random(page, at) % 16 {
            12.. => format!("<a href='{}.html#top'>w{at}</a>", random(page, at) / 16 % 70),
            word => WORDS[word].to_owned(),
        };
        scratch.write(&format!("site/{page}.html"), (0..page).map(piece).collect::<String>());
    }
    scratch.ok(&["crawl", "site"]);
    for (name, twin) in [
        ("word-count", "SELECT Word, SUM(Freq) FROM Keywords GROUP BY 1 ORDER BY 2 DESC, 1"),
        ("link-count", "SELECT Link, COUNT(*) FROM Hyperlinks GROUP BY 1 ORDER BY 2 DESC, 1"),
        (
            "reverse-links",
            "SELECT Link, json_group_array(Url ORDER BY Url) FROM Hyperlinks GROUP BY 1 ORDER BY 1",
        ),
        (
            "inverted-index",
            "SELECT Word, json_group_array(Url ORDER BY Url) FROM Keywords GROUP BY 1 ORDER BY 1",
        ),
    ] {
        let rows = job(&scratch, name);
        assert!(rows.len() > 50, "{name}");
        assert_eq!(rows, scratch.sql(twin), "{name}");
    }
    // The exported links are the same graph.
    scratch.ok(&["table", "Hyperlinks", "-o", "links.csv"]);
    assert_eq!(job(&scratch, "reverse-links links.csv"), job(&scratch, "reverse-links"));
}

#[test]
fn each_text_job_gives_its_definition() {
    let scratch = with(&[
        ("notes/a.txt", "Émile saw 3.5 whales.  Whales\n  sing! Do whales, whales?\nNo".as_bytes()),
        ("notes/deep/b.txt", "E\u{301}mile sings".as_bytes()),
        ("notes/.hidden/c.txt", b"whales"),
    ]);
    let both = r#"["notes/a.txt","notes/deep/b.txt"]"#;
    assert_eq!(job(&scratch, "word-count notes -n 3"), ["whales|4", "émile|2", "3|1"]);
    assert_eq!(job(&scratch, "inverted-index notes").last().unwrap(), &format!("émile|{both}"));
    let names = job(&scratch, "proper-names notes");
    assert_eq!(names[..3], ["Do", "No", "Whales"].map(|it| format!(r#"{it}|["notes/a.txt"]"#)));
    assert_eq!(names[3..], [format!("Émile|{both}")]);
    assert_eq!(job(&scratch, "line-index notes --words WHALES,x"), ["whales|notes/a.txt|[1,2]"]);
    assert_eq!(
        job(&scratch, "concordance notes --words whales,no"),
        [
            "no|notes/a.txt|No",
            "whales|notes/a.txt|Do whales, whales?",
            "whales|notes/a.txt|Whales sing!",
            "whales|notes/a.txt|Émile saw 3.5 whales.",
        ]
    );
    assert_eq!(
        job(&scratch, "grep notes --pattern (?i)^no$|sings"),
        ["notes/a.txt|3|No", "notes/deep/b.txt|1|E\u{301}mile sings"]
    );
    assert_eq!(scratch.files(), ["notes"]);
}

#[test]
fn a_large_file_is_split_without_cutting_a_word_a_line_or_a_sentence() {
    const SENTENCES: usize = 4000;
    let filler = |at| "é".repeat(40 + random(1, at) % 20);
    let sentence = |at| format!("Start{at:04} {}\r\nneedle end.\r\n", filler(at));
    let scratch = with(&[("big.txt", (0..SENTENCES).map(sentence).collect::<String>().as_bytes())]);

    let counts = job(&scratch, "word-count big.txt");
    assert_eq!(counts[..2], [format!("end|{SENTENCES}"), format!("needle|{SENTENCES}")]);
    assert_eq!(counts.len(), 2 + 20 + SENTENCES);
    let lines: Vec<_> = (1..=SENTENCES).map(|at| (2 * at).to_string()).collect();
    let index = format!("needle|big.txt|[{}]", lines.join(","));
    assert!(job(&scratch, "line-index big.txt --words needle") == [index]);
    let matches: Vec<_> = lines.iter().map(|line| format!("big.txt|{line}|needle end.")).collect();
    assert!(job(&scratch, r"grep big.txt --pattern ^needle.end\.$") == matches);
    let whole = |at| format!("needle|big.txt|Start{at:04} {} needle end.", filler(at));
    let sentences: Vec<_> = (0..SENTENCES).map(whole).collect();
    assert!(job(&scratch, "concordance big.txt --words needle") == sentences);
}

#[test]
fn a_line_end_that_straddles_two_blocks_counts_once() {
    for (start, end) in [("", "\r\n"), (" ", "\r\n"), ("", "\r")] {
        let scratch = with(&[("a.txt", format!("{start}{}last", end.repeat(140_000)).as_bytes())]);
        assert_eq!(scratch.rows(&["mapreduce", "line-index", "a.txt"]), ["last|a.txt|[140001]"]);
    }
}

#[test]
fn text_as_people_save_it_gives_the_rows_of_a_clean_file() {
    let clean = "Café one\n\nété two\n";
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    for (content, flags) in [
        (clean.trim_end().into(), ""),
        (format!("\u{feff}{}", clean.replace('\n', "\r\n")).into_bytes(), ""),
        (clean.replace('\n', "\r").into_bytes(), ""),
        (utf16(&format!("\u{feff}{}", clean.replace('\n', "\r\n"))), ""),
        ([gzip("Café one\n"), gzip("\nété two\n")].concat(), ""),
        (utf16(clean), " --encoding utf-16le"),
        (b"Caf\xe9 one\n\n\xe9t\xe9 two\n".to_vec(), " --encoding latin1"),
    ] {
        let rows = job(&with(&[("a", &content)]), &format!(r"grep a --pattern ^\w+.\w+${flags}"));
        assert_eq!(rows, ["a|1|Café one", "a|3|été two"], "{content:?}");
    }
    let piped = Scratch::new().run_with_input(&["mapreduce", "word-count", "-", "-fcsv"], "a A");
    assert_eq!(piped.stdout, "Word,Freq\na,2\n");
}

#[test]
fn bad_files_are_named_and_the_rest_are_read() {
    let scratch = with(&[
        ("in/good.txt", b"kept"),
        ("in/image.png", b"\x89PNG\0\0lost"),
        ("in/cut.gz", &gzip("lost")[..14]),
        ("in/latin.txt", b"kept\n\xe9"),
    ]);
    let run = scratch.ok(&["mapreduce", "word-count", "in", "absent.txt", "-f", "csv"]);
    assert_eq!(run.stdout, "Word,Freq\nkept,2\n");
    for warning in [
        "skipped absent.txt: ",
        "skipped in/cut.gz: ",
        "skipped in/image.png: it is binary",
        "line 2 of in/latin.txt is not UTF-8",
    ] {
        assert!(run.stderr.contains(warning), "{warning}: {}", run.stderr);
    }
    let message = scratch.error(&["mapreduce", "word-count", "in/image.png"]);
    assert!(message.contains("no text file could be read"), "{message}");
}

#[cfg(unix)]
#[test]
fn a_link_that_loops_or_dangles_is_named_and_skipped() {
    let scratch = with(&[("in/a.txt", b"once")]);
    for (name, target) in [("in/loop", "."), ("in/dangling", "nowhere")] {
        std::os::unix::fs::symlink(target, scratch.dir().join(name)).unwrap();
    }
    let run = scratch.ok(&["mapreduce", "word-count", "in", "in/a.txt", "-f", "csv"]);
    assert_eq!(run.stdout, "Word,Freq\nonce,1\n");
    assert!(run.stderr.contains("in/loop") && run.stderr.contains("in/dangling"), "{}", run.stderr);
}

#[test]
fn a_file_of_links_may_have_a_header_comments_and_quotes() {
    let links = b"\n# May\nSource,Destination\na,c\n\"b,1\",c\nb\tc\na  b\nnot one link\n";
    let scratch = with(&[("links", links)]);
    assert_eq!(job(&scratch, "link-count links"), ["c|3", "b|1"]);
    assert_eq!(job(&scratch, "reverse-links links"), [r#"b|["a"]"#, r#"c|["a","b","b,1"]"#]);
    let warning = scratch.ok(&["mapreduce", "link-count", "links"]).stderr;
    assert!(warning.contains("skipped 1 line; line 8 of links"), "{warning}");
    scratch.write("links", "Link,Url\nc,a\n");
    assert!(scratch.ok(&["mapreduce", "link-count", "links"]).stderr.contains("`FROM,TO`"));
}

#[test]
fn mistakes_name_their_remedy() {
    let scratch = with(&[("a.txt", b"three plain words\n")]);
    for (args, remedy) in [
        ("grep a.txt", "add --pattern"),
        ("grep a.txt --pattern (", "unclosed group"),
        ("concordance a.txt", "add --words"),
        ("line-index a.txt --words e-mail", "not one word"),
        ("word-count a.txt --words a", "no use for --words"),
        ("word-count a.txt --encoding klingon", "windows-1252"),
        ("link-count a.txt", "line 1 is not a link"),
        ("log-hits a.txt", "line 1 is not a request"),
        ("word-count", "crawlite crawl"),
    ] {
        let args: Vec<_> = ["mapreduce"].into_iter().chain(args.split(' ')).collect();
        let message = scratch.error(&args);
        assert!(message.contains(remedy), "{args:?}: {message}");
    }
}

#[test]
fn timings_go_to_stderr() {
    let run = Scratch::sample().ok(&["mapreduce", "link-count", "--timings", "-n1", "-fcsv"]);
    assert_eq!(run.stdout, "Url,Rank\nfour.html,3\n");
    let steps: Vec<_> = run.stderr.split(", ").filter_map(|it| it.split(' ').next()).collect();
    assert_eq!(steps, ["map", "partition", "reduce"]);
}
