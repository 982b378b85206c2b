//! `moved`, `check --since` and `fix`.

mod fix;
mod fix_files;
mod fix_sources;
mod gate;
mod live;
mod pairing;
mod redirects;

use std::fs;

use crate::support::Scratch;

/// Forty words that no other seed gives.
fn prose(seed: &str) -> String {
    Vec::from_iter((0..40).map(|number| format!("{seed}{}", number * 7 % 41))).join(" ")
}

/// A page whose sections have these ids, and the prose of their seeds.
fn page(title: &str, sections: &[(&str, &str)]) -> String {
    let section = |(id, seed): &(&str, &str)| format!("<h2 id={id}>{id}</h2><p>{}", prose(seed));
    let sections: String = sections.iter().map(section).collect();
    format!("<title>{title}</title><h1>{title}</h1><p>{}{sections}", prose(title))
}

fn write_all(scratch: &Scratch, folder: &str, files: &[(&str, &str)]) {
    for (name, text) in files {
        scratch.write(&format!("{folder}/{name}"), text);
    }
}

/// In `site`, the page on kilns has moved and renamed a heading, and the sale is deleted.
fn pottery() -> Scratch {
    let scratch = Scratch::new();
    let kiln = |id| page("Kilns", &[(id, "rest"), ("loading", "shelf")]);
    let (home, sale, glaze) =
        (page("Home", &[]), page("Sale", &[("may", "half")]), page("Glaze", &[]));
    let both = [("index.html", &*home), ("glaze.html", &glaze)];
    write_all(
        &scratch,
        "old",
        &[both[0], both[1], ("kiln.html", &kiln("cooling")), ("sale.html", &sale)],
    );
    write_all(&scratch, "site", &[both[0], both[1], ("gear/ovens.html", &kiln("cool"))]);
    scratch
}

/// Some columns of a command's rows, with `|` between them.
#[track_caller]
fn columns(scratch: &Scratch, code: i32, args: &[&str], wanted: &[usize]) -> Vec<String> {
    let csv = scratch.exits(code, &[args, &["-f", "csv", "--raw"]].concat()).stdout;
    let cells =
        |row: csv::StringRecord| Vec::from_iter(wanted.iter().map(|&at| &row[at])).join("|");
    csv::Reader::from_reader(csv.as_bytes()).records().map(|row| cells(row.unwrap())).collect()
}

/// The rows of `moved`, whole.
#[track_caller]
fn map(scratch: &Scratch, code: i32, args: &[&str]) -> Vec<String> {
    columns(scratch, code, &[&["moved"], args].concat(), &[0, 1, 2, 3, 4])
}

/// The targets of the findings of `check site --since old`.
#[track_caller]
fn lost(scratch: &Scratch, code: i32, flags: &[&str]) -> Vec<String> {
    columns(scratch, code, &[&["check", "site", "--since", "old"], flags].concat(), &[1])
}

fn read(scratch: &Scratch, name: &str) -> String {
    fs::read_to_string(scratch.dir().join(name)).unwrap()
}
