//! A scratch folder to run the binary in.

pub(crate) mod port;
pub(crate) mod server;

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use crawlite::table::Value;
use rusqlite::types::ValueRef;

pub(crate) const SAMPLE_SITE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/sample_site");

pub(crate) struct Scratch(tempfile::TempDir);

/// What a finished command printed.
pub(crate) struct Run {
    pub(crate) code: i32,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Scratch {
    pub(crate) fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub(crate) fn dir(&self) -> &Path {
        self.0.path()
    }

    pub(crate) fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.dir().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        path
    }

    /// The binary, cut off from the user's proxies, database and history.
    pub(crate) fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_crawlite"));
        command.args(args).current_dir(self.dir()).env_remove("CRAWLITE_DB");
        for (name, _) in std::env::vars_os() {
            if name.to_string_lossy().to_lowercase().ends_with("_proxy") {
                command.env_remove(name);
            }
        }
        command
    }

    pub(crate) fn run_with_input(&self, args: &[&str], input: &str) -> Run {
        let mut command = self.command(args);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().unwrap();
        // A command may exit without reading its input.
        let _ = child.stdin.take().unwrap().write_all(input.as_bytes());
        let output = child.wait_with_output().unwrap();
        let run = Run {
            code: output.status.code().unwrap(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        };
        assert!(!run.stderr.contains("panicked"), "{args:?}: {}", run.stderr);
        run
    }

    /// Runs a command that must end with this exit code.
    #[track_caller]
    pub(crate) fn exits(&self, code: i32, args: &[&str]) -> Run {
        let run = self.run_with_input(args, "");
        assert_eq!(run.code, code, "{args:?}: {}{}", run.stdout, run.stderr);
        run
    }

    #[track_caller]
    pub(crate) fn ok(&self, args: &[&str]) -> Run {
        self.exits(0, args)
    }

    /// The message of a command that must fail.
    #[track_caller]
    pub(crate) fn error(&self, args: &[&str]) -> String {
        self.exits(2, args).stderr
    }

    /// A command's rows, each with `|` between its cells and nothing for NULL.
    #[track_caller]
    pub(crate) fn rows(&self, args: &[&str]) -> Vec<String> {
        let csv = self.ok(&[args, &["-f", "csv", "--raw"]].concat()).stdout;
        let mut reader = csv::Reader::from_reader(csv.as_bytes());
        let join = |row: csv::StringRecord| row.iter().collect::<Vec<_>>().join("|");
        reader.records().map(|row| join(row.unwrap())).collect()
    }
}

impl Scratch {
    /// A scratch folder whose `web.db` is the crawl of the sample site.
    pub(crate) fn sample() -> Self {
        let scratch = Self::new();
        scratch.ok(&["crawl", SAMPLE_SITE]);
        scratch
    }

    /// Writes files under `site/` and crawls that folder.
    #[track_caller]
    pub(crate) fn crawl_folder(&self, files: &[(&str, &str)], flags: &[&str]) -> Run {
        for (name, content) in files {
            self.write(&format!("site/{name}"), content);
        }
        self.ok(&[&["crawl", "site"], flags].concat())
    }

    /// Asks `web.db` through a client that knows nothing of crawlite. Rows are as in `rows`.
    #[track_caller]
    pub(crate) fn sql(&self, query: &str) -> Vec<String> {
        self.sql_in("web.db", query)
    }

    #[track_caller]
    pub(crate) fn sql_in(&self, db: &str, query: &str) -> Vec<String> {
        let flags = rusqlite::OpenFlags::SQLITE_OPEN_READ_WRITE;
        let connection = rusqlite::Connection::open_with_flags(self.dir().join(db), flags).unwrap();
        let mut statement = connection.prepare(query).unwrap();
        let width = statement.column_count();
        let rows = statement.query_map([], |row| {
            let cell = |at| value(row, at).to_string();
            Ok((0..width).map(cell).collect::<Vec<_>>().join("|"))
        });
        rows.unwrap().map(Result::unwrap).collect()
    }
}

impl Scratch {
    /// The addresses of the pages in `web.db`, sorted.
    #[track_caller]
    pub(crate) fn pages(&self) -> Vec<String> {
        self.sql("SELECT Url FROM Pages ORDER BY 1")
    }

    /// The site's words in order, separated by spaces.
    #[track_caller]
    pub(crate) fn words(&self) -> String {
        self.sql("SELECT Word FROM Wordcounts ORDER BY 1").join(" ")
    }

    /// Everything in a crawl that does not depend on when or in how many runs it was made.
    #[track_caller]
    pub(crate) fn snapshot(&self, db: &str) -> Vec<String> {
        let queries = [
            "* FROM Hyperlinks",
            "* FROM Keywords",
            "* FROM Ranks",
            "* FROM Wordcounts",
            "* FROM PageText",
            "* FROM LinkDetails",
            "* FROM Fields",
            "* FROM _PageSections",
            "* FROM _PageMeta",
            "url, href, line, col, text FROM _noted_links JOIN _urls ON id = page",
            "Url, Title, InSitemap, Depth, Words, MainWords, round(PageRank, 8), Indexable FROM Pages",
            "Url, Status, ContentType, Bytes, Redirect, ErrorKind, Broken FROM Resources",
            "a.url, b.url, fragment, line, col, text, href
             FROM _broken_anchors JOIN _urls AS a ON a.id = page JOIN _urls AS b ON b.id = target",
            "url, texts FROM _link_texts JOIN _urls ON id = page",
            "url, lines FROM _fragment_texts JOIN _urls ON id = page",
            "url, hex(links), hex(content) FROM _documents JOIN _urls ON id = page",
            "url FROM _urls",
        ];
        let rows = |query| {
            self.sql_in(db, &format!("SELECT {query}"))
                .into_iter()
                .map(move |row| format!("{query}: {row}"))
        };
        let mut all: Vec<String> = queries.into_iter().flat_map(rows).collect();
        all.sort();
        all
    }

    /// The names of the files in the folder.
    pub(crate) fn files(&self) -> Vec<String> {
        let names = fs::read_dir(self.dir())
            .unwrap()
            .map(|it| it.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<String> = names.collect();
        names.sort();
        names
    }
}

/// A cell that rusqlite read, as crawlite would hold it.
pub(crate) fn value<'a>(row: &'a rusqlite::Row<'_>, column: usize) -> Value<'a> {
    match row.get_ref_unwrap(column) {
        ValueRef::Null => Value::Null,
        ValueRef::Integer(number) => Value::Integer(number),
        ValueRef::Real(number) => Value::Real(number),
        ValueRef::Text(text) => Value::Text(str::from_utf8(text).unwrap()),
        ValueRef::Blob(bytes) => Value::Blob(bytes),
    }
}

/// Polls for a condition, and panics after about two minutes. It counts tries, not time, so a
/// stalled machine does not use them up.
#[track_caller]
pub(crate) fn wait_until(mut is_done: impl FnMut() -> bool) {
    for _ in 0..12_000 {
        if is_done() {
            return;
        }
        std::thread::sleep(Duration::from_millis(10));
    }
    panic!("the condition never held");
}

/// Sends Ctrl-C to a child process.
#[cfg(unix)]
pub(crate) fn interrupt(child: &std::process::Child) {
    signal(child, "INT");
}

#[cfg(unix)]
pub(crate) fn signal(child: &std::process::Child, name: &str) {
    let status = Command::new("sh").args(["-c", &format!("kill -{name} {}", child.id())]).status();
    assert!(status.unwrap().success());
}
