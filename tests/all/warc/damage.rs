//! Archives and captures that are cut off, garbled or written carelessly.

use super::{crawl, gzip, http, keywords, local, page, record, response, zstd};
use crate::support::Scratch;

#[test]
fn a_truncated_or_damaged_archive_keeps_what_came_before_and_says_so() {
    let records = [page("/", "first"), page("/b", &"second ".repeat(50))];
    let (plain, packed) = (records.concat(), records.each_ref().map(gzip));
    let mut bad_sum = packed.concat();
    *bad_sum.iter_mut().nth_back(5).unwrap() ^= 1;
    let frames = records.each_ref().map(zstd);
    let mut bad_frame_sum = frames.concat();
    *bad_frame_sum.last_mut().unwrap() ^= 1;
    for (bytes, said) in [
        (plain[..records[0].len() + 3].to_vec(), "is truncated at record 2"),
        (plain[..records[0].len() + 30].to_vec(), "is truncated at record 2"),
        (plain[..plain.len() - 20].to_vec(), "is truncated at record 2"),
        ([&packed[0], &packed[1][..4]].concat(), "is truncated at record 2"),
        ([&packed[0], &packed[1][..40]].concat(), "is truncated at record 2"),
        ([&records[0], &b"rubbish\n\n"[..]].concat(), "is damaged at record 2"),
        (bad_sum, "is damaged at record 2"),
        ([&frames[0], &frames[1][..40]].concat(), "is truncated at record 2"),
        (bad_frame_sum, "is damaged at record 2"),
    ] {
        let scratch = Scratch::new();
        scratch.write("a.warc", bytes);
        let stderr = scratch.ok(&["crawl", "a.warc"]).stderr;
        assert!(stderr.contains(&format!("a.warc {said}")), "{stderr}");
        assert_eq!(scratch.words(), "first");
    }
}

#[test]
fn a_file_without_pages_is_an_error_that_leaves_no_database() {
    let endless = b"WARC/1.1\r\nContent-Length: 18446744073709551615\r\n\r\n";
    for (bytes, said) in [
        (b"<html>Not found</html>".to_vec(), "it is not a WARC archive"),
        (Vec::new(), "no HTML page was captured"),
        (endless.to_vec(), "is truncated at record 1"),
        (record("conversion", "/", "", b"text"), "no HTML page was captured"),
    ] {
        let scratch = Scratch::new();
        scratch.write("a.warc", bytes);
        let error = scratch.error(&["crawl", "a.warc"]);
        assert!(error.contains(said), "{error}");
        assert_eq!(scratch.files(), ["a.warc"]);
    }
}

#[test]
fn a_bomb_and_a_garbled_body_are_refused_and_the_rest_is_read() {
    // A hundred gigabytes, which the test could not wait for or hold.
    let frames = zstd::encode_all(&vec![b' '; 10_000_000][..], 1).unwrap().repeat(10_000);
    let scratch = crawl(
        &[
            response("/bomb", 200, "Content-Encoding: zstd, gzip\r\n", gzip(frames)),
            response("/garbled", 200, "Content-Encoding: gzip\r\n", [0x1f, 0x8b, 0, 1, 2]),
            page("/large", &" ".repeat(5_000_001)),
            page("/", "fine"),
        ],
        &["--max-body", "5MB"],
    );
    let query = "SELECT Url, ErrorKind FROM Resources WHERE ErrorKind NOT NULL ORDER BY 1";
    assert_eq!(
        local(&scratch, query),
        ["/bomb|too-large", "/garbled|encoding", "/large|too-large"]
    );
    assert_eq!(scratch.words(), "fine");
}

#[test]
fn a_cut_record_does_not_take_the_next_archive_for_its_text() {
    let (scratch, cut) = (Scratch::new(), page("/cut", &"second ".repeat(50)));
    let next = page("/next", &"third ".repeat(50));
    scratch.write("a.warc", [&page("/", "first"), &cut[..cut.len() - 200], &next].concat());
    let stderr = scratch.ok(&["crawl", "a.warc"]).stderr;
    assert!(stderr.contains("damaged at record 2") && stderr.contains("not read"), "{stderr}");
    assert_eq!(scratch.words(), "first");
}

#[test]
fn pages_that_the_archiver_cut_off_are_read_with_a_warning() {
    let scratch = Scratch::new();
    let records = [
        page("/", "whole"),
        record("response", "/a", "WARC-Truncated: length\r\n", &http(200, "", "half")),
        response("/b", 200, "Content-Length: 999\r\n", "part"),
    ];
    scratch.write("a.warc", records.concat());
    let stderr = scratch.ok(&["crawl", "a.warc"]).stderr;
    assert!(stderr.contains("cut some pages off (2, such as http://h/a)"), "{stderr}");
    assert_eq!(scratch.words(), "half part whole");
}

#[test]
fn a_stray_control_character_a_bare_line_feed_or_a_latin_address_loses_no_page() {
    let latin = page("/caf@", "latin").into_iter().map(|it| if it == b'@' { 0xe9 } else { it });
    let records = [
        response("/", 200, "Content-Encoding: gzip\r\n", "\n<p>decoded \x08"),
        response("/bare", 200, "Transfer-Encoding: chunked\r\n", "3\nchu\n4\nnked\n0\n\n"),
        latin.collect(),
    ];
    assert_eq!(keywords(&crawl(&records, &[])), ["/|decoded", "/bare|chunked", "/caf%E9|latin"]);
}

#[test]
fn a_half_copied_archive_deletes_none_of_the_pages_that_it_lacks() {
    let records = [page("/", "alpha"), page("/b", "beta"), page("/c", "gamma")];
    let scratch = crawl(&records, &[]);
    let whole = records.concat();
    scratch.write("a.warc", &whole[..whole.len() - 20]);
    let message = scratch.error(&["crawl"]);
    assert!(message.contains("1 would be deleted") && message.contains("truncated"), "{message}");
    assert_eq!(scratch.words(), "alpha beta gamma");

    // One that is still being written lacks nothing that is stored.
    scratch.write("a.warc", [&whole, &page("/d", "delta"), &b"WARC/1.1\r\nWARC-Ty"[..]].concat());
    scratch.ok(&["crawl"]);
    assert_eq!(scratch.words(), "alpha beta delta gamma");
}
