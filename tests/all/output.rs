//! The output flags and formats that every command shares.

use crate::support::Scratch;

#[test]
fn limit_keeps_the_first_rows() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "name\na\nb\nc\n");
    assert_eq!(scratch.ok(&["table", "t.csv", "-n", "2"]).stdout, "name\n----\na\nb\n");
}
