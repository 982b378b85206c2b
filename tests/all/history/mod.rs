//! The site over time: `report history`, `report trends` and `report pages`.

mod pages;
mod refreshes;
mod trends;

use crate::support::Scratch;

/// A page whose menu links home, and has more.
fn page(title: &str, main: &str, menu: &str) -> String {
    format!("<title>{title}</title><nav><a href=index.html>Home</a>{menu}</nav><main>{main}</main>")
}

fn history(scratch: &Scratch) -> Vec<String> {
    scratch.rows(&["report", "history"])
}

/// One measure in each crawl, with `-` where it was not checked.
fn trend(scratch: &Scratch, measure: &str) -> String {
    let rows = scratch.rows(&["report", "trends"]);
    let values = rows.iter().filter_map(|row| row.split_once(&format!("|{measure}|")));
    values
        .map(|(_, value)| if value.is_empty() { "-" } else { value })
        .collect::<Vec<_>>()
        .join(" ")
}
