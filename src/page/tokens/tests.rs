//! The two ways to read a token agree.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

use super::*;

/// Notes all that it is told.
impl TokenHandler for Vec<String> {
    fn start_tag(&mut self, tag: &StartTag<'_>) -> Result<Option<State>, Stop> {
        let StartTag { name, attributes, is_self_closing, offsets, end } = tag;
        let attributes = Vec::from_iter(attributes.iter());
        self.push(format!("<{name} {attributes:?} {is_self_closing} {offsets:?} {end}"));
        Ok(match &**name {
            "title" => Some(State::RcData),
            "style" => Some(State::RawText),
            _ => None,
        })
    }

    fn end_tag(&mut self, name: LocalName) -> Result<(), Stop> {
        self.text(&format!("</{name}"))
    }

    fn text(&mut self, text: &str) -> Result<(), Stop> {
        self.push(text.to_owned());
        Ok(())
    }

    fn comment(&mut self) -> Result<(), Stop> {
        self.text("<!--")
    }

    fn doctype(&mut self, _: Doctype) -> Result<(), Stop> {
        self.text("<!doctype")
    }

    fn allows_cdata(&self) -> bool {
        self.len().is_multiple_of(2)
    }
}

const PIECES: &str = "<p>|</p>|<a|<x-1|</a|<title>|</title>|<style|</style>| href=\"x\"| style=\"é\"|\nid=\"\"| a=\"&amp;\"\
    | b='>'| c| D=\"d\"| e=\"<\r\n\"|>|>|>|/>| >| |\n|\r\n|\r|é|text|&lt;|&|<|\"|=|/|<B>|<!--|-->|<![CDATA[|]]>|<!doctype";

proptest! {
    #![proptest_config(Config { cases: 5000, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn plain_tokens_are_read_as_the_state_machine_reads_them(
        pieces in prop::collection::vec(prop::sample::select(Vec::from_iter(PIECES.split('|'))), 0..24),
    ) {
        let [with_plain, without] = [true, false].map(|reads_plain| {
            let mut tokens = Vec::new();
            tokenize_with(&pieces.concat(), &mut tokens, reads_plain).unwrap();
            tokens
        });
        prop_assert_eq!(with_plain, without);
    }
}
