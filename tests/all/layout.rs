//! The rules of docs/architecture.md that the compiler does not enforce.

use std::fs;
use std::path::{Path, PathBuf};

use regex::Regex;

/// Each file below a folder of the project, with its text.
fn files(folder: &str) -> impl Iterator<Item = (PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = walkdir::WalkDir::new(root.join(folder)).into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(move |entry| {
        let text = fs::read_to_string(entry.path()).unwrap();
        (entry.path().strip_prefix(root).unwrap().to_owned(), text)
    })
}

#[test]
fn only_the_store_names_a_private_table() {
    let created = Regex::new(r"CREATE (?:TABLE|VIEW) (_[a-z_]+)").unwrap();
    let migrations: String = files("migrations").map(|(_, text)| text).collect();
    let names: Vec<&str> =
        created.captures_iter(&migrations).map(|it| it.get(1).unwrap().as_str()).collect();
    assert!(names.contains(&"_links"));
    let private = Regex::new(&format!(r"\b({})\b", names.join("|"))).unwrap();
    for (path, text) in files("src").filter(|(path, _)| !path.starts_with("src/store")) {
        // The Model Context Protocol has a key of this name.
        let text = if path.starts_with("src/mcp") { text.replace("[\"_meta\"]", "") } else { text };
        assert_eq!(private.find(&text).map(|it| it.as_str()), None, "{}", path.display());
    }
}

/// The modules of `src`, from the bottom up. Each may use only those before it.
const LAYERS: &str = "counts parallel sort suggest temporary unpack untrusted table error whole_file \
    site page resource options settings textfile change store crawl query search reading moves audit diff \
    fix export cloud join mapreduce web mcp cli";

#[test]
fn each_layer_uses_only_those_below_it() {
    let layers: Vec<&str> = LAYERS.split_whitespace().collect();
    let level = |name: &str| layers.iter().position(|layer| *layer == name);
    let root = files("src").find(|(path, _)| path == Path::new("src/lib.rs")).unwrap().1;
    let exports = Regex::new(r"pub use (\w+)::([^;]+);").unwrap();
    // A name such as `crate::Database` belongs to the layer that `lib.rs` takes it from.
    let home = |name: &str| {
        let has_name = |names: &str| {
            names
                .split(|sign: char| !sign.is_alphanumeric() && sign != '_')
                .any(|each| each == name)
        };
        let exporter = || exports.captures_iter(&root).find(|export| has_name(&export[2]));
        level(name)
            .or_else(|| level(&exporter()?[1]))
            .unwrap_or_else(|| panic!("{name} is in no layer"))
    };
    let (uses, first_word) = (
        Regex::new(r"\bcrate::(\{[^}]*\}|\w+)").unwrap(),
        Regex::new(r"(?:^|[{,])\s*(\w+)").unwrap(),
    );
    for (path, text) in
        files("src").filter(|(path, _)| path.extension().is_some_and(|ending| ending == "rs"))
    {
        let module = Path::new(path.iter().nth(1).unwrap()).file_stem().unwrap().to_str().unwrap();
        if ["lib", "main"].contains(&module) {
            continue;
        }
        let code: String =
            text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        for used in uses.captures_iter(&code) {
            for name in first_word.captures_iter(&used[1]) {
                assert!(home(&name[1]) <= home(module), "{} uses {}", path.display(), &name[1]);
            }
        }
    }
}

#[test]
fn the_command_line_has_no_sql_about_a_crawl() {
    let table = Regex::new(r"FROM (_|Pages|Resources|LinkDetails)").unwrap();
    for (path, text) in files("src/cli") {
        let mut code = text.lines().filter(|line| !line.contains("crawlite "));
        assert_eq!(code.find(|line| table.is_match(line)), None, "{}", path.display());
    }
}
