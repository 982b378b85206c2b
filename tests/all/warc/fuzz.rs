//! Whatever happens to an archive from some point on, the records before that point are read.

use crawlite::{CrawlOptions, Observer};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};

use super::{chunked, gzip, http, local, page, record, response};
use crate::support::Scratch;

/// Text that means something to one of the parsers.
const SPLINTERS: [&str; 12] = [
    "\r\n",
    "\r\n\r\n",
    "\0",
    "WARC/1.1\r\n",
    "Content-Length: 18446744073709551615\r\n",
    "Content-Length: -1\r\n",
    "Content-Encoding: br, zstd, deflate, gzip\r\n",
    "Transfer-Encoding: chunked\r\n",
    "HTTP/1.1 100 Continue\r\n\r\n",
    "ffffffffffffffff\r\n",
    "WARC-Type: revisit\r\n",
    "WARC-Date: 99999999999999999999999999999999999999999\r\n",
];

#[derive(Debug, Clone)]
enum Damage {
    Flip(Index, u8),
    Insert(Index, &'static str),
    Delete(Index, usize),
    Cut(Index),
}

impl Damage {
    fn apply(&self, bytes: &mut Vec<u8>) {
        let length = bytes.len();
        match self {
            _ if length == 0 => {}
            Self::Flip(at, bits) => bytes[at.index(length)] ^= bits,
            Self::Insert(at, text) => {
                let at = at.index(length);
                bytes.splice(at..at, text.bytes());
            }
            Self::Delete(at, count) => {
                let at = at.index(length);
                bytes.drain(at..length.min(at + count));
            }
            Self::Cut(at) => bytes.truncate(at.index(length)),
        }
    }
}

fn damages() -> impl Strategy<Value = Vec<Damage>> {
    let one = prop_oneof![
        (any::<Index>(), 1..=u8::MAX).prop_map(|(at, bits)| Damage::Flip(at, bits)),
        (any::<Index>(), select(&SPLINTERS[..])).prop_map(|(at, text)| Damage::Insert(at, text)),
        (any::<Index>(), 1..40_usize).prop_map(|(at, count)| Damage::Delete(at, count)),
        any::<Index>().prop_map(Damage::Cut),
    ];
    prop::collection::vec(one, 0..3)
}

/// HTTP messages of every shape that is read.
fn messages() -> [Vec<u8>; 6] {
    let text = "<p>Some words, and <a href=/first>a link</a>";
    [
        http(200, "", text),
        http(200, "Content-Encoding: gzip\r\nTransfer-Encoding: chunked\r\n", chunked(&gzip(text))),
        http(200, "Content-Encoding: zstd\r\n", zstd::encode_all(text.as_bytes(), 1).unwrap()),
        http(200, "Content-Encoding: deflate\r\n", &gzip(text)[10..]),
        http(301, "Location: /first\r\n", ""),
        b"HTTP/1.1 200\r\nContent-Type: text/xml\r\n\r\n<urlset><url><loc>/first</loc></url></urlset>".into(),
    ]
}

#[derive(Default)]
struct Warnings(Vec<String>);

impl Observer for Warnings {
    fn warning(&mut self, message: &str) {
        self.0.push(message.to_owned());
    }
}

proptest! {
    #![proptest_config(Config { cases: 64, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() })]

    #[test]
    fn damage_costs_nothing_before_it_and_a_lost_ending_is_reported(
        in_messages in prop::collection::vec(damages(), 6),
        in_archive in damages(),
        is_packed: bool,
    ) {
        let pack = |record: Vec<u8>| if is_packed { gzip(record) } else { record };
        let mut middle = Vec::new();
        for (number, (mut message, damages)) in messages().into_iter().zip(in_messages).enumerate() {
            damages.iter().for_each(|damage| damage.apply(&mut message));
            middle.extend(pack(record("response", &format!("/{number}"), "", &message)));
        }
        in_archive.iter().for_each(|damage| damage.apply(&mut middle));
        let (first, last) = (page("/first", "alpha"), response("/last", 200, "", "omega"));
        let scratch = Scratch::new();
        let archive = scratch.write("a.warc", [pack(first), middle, pack(last)].concat());

        let (db, mut warnings) = (scratch.dir().join("web.db"), Warnings::default());
        let sources = [archive.to_str().unwrap()];
        crawlite::crawl_with(db, &sources, &CrawlOptions::default(), &mut warnings).unwrap();
        let has = |word| !local(&scratch, &format!("SELECT Url FROM Keywords WHERE Word = '{word}'")).is_empty();
        prop_assert!(has("alpha"));
        // Damage inside a message never reaches past its record.
        let is_reported = warnings.0.iter().any(|it| it.contains("at record"));
        prop_assert!(has("omega") || (is_reported && !in_archive.is_empty()), "{:?}", warnings.0);
    }
}
