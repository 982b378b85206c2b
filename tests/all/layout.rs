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
        assert_eq!(private.find(&text).map(|it| it.as_str()), None, "{}", path.display());
    }
}
