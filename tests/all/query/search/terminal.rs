//! Search on a real pseudo-terminal, which util-linux's `script` provides.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use crate::support::Scratch;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(120);
const PROMPT: &str = "Enter keyword: ";
const UP: &str = "\x1b[A";
const CTRL_C: &str = "\x03";
const CTRL_D: &str = "\x04";

/// `crawlite` running in a terminal.
struct Terminal {
    child: Child,
    output: Receiver<u8>,
}

impl Terminal {
    fn run(scratch: &Scratch, columns: u32, args: &str) -> Self {
        let line = format!("stty cols {columns} rows 50; exec \"$CRAWLITE\" {args}");
        let mut command = Command::new("script");
        command.args(["-qefc", &line, "/dev/null"]).current_dir(scratch.dir());
        command.envs([
            ("CRAWLITE", env!("CARGO_BIN_EXE_crawlite")),
            ("TERM", "xterm"),
            ("SHELL", "/bin/sh"),
            ("PAGER", "echo \"$LESS\"; sed 's/^/paged: /'"),
            ("LESS", "-i"),
        ]);
        command
            .env("XDG_STATE_HOME", scratch.dir())
            .env_remove("NO_COLOR")
            .env_remove("CRAWLITE_DB");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (stdout, (sender, output)) = (child.stdout.take().unwrap(), channel());
        std::thread::spawn(move || {
            std::io::BufReader::new(stdout)
                .bytes()
                .map_while(Result::ok)
                .try_for_each(|it| sender.send(it))
        });
        Self { child, output }
    }

    fn press(&mut self, keys: &str) {
        self.child.stdin.as_mut().unwrap().write_all(keys.as_bytes()).unwrap();
    }

    /// What appears up to the next `text`.
    #[track_caller]
    fn until(&mut self, text: &str) -> String {
        let mut seen = Vec::new();
        while !seen.ends_with(text.as_bytes()) {
            let Ok(byte) = self.output.recv_timeout(PATIENCE) else {
                panic!("no {text:?} after {:?}", String::from_utf8_lossy(&seen));
            };
            seen.push(byte);
        }
        String::from_utf8(seen).unwrap()
    }

    /// Types keys that end a line, and returns what appears between that line and the next prompt.
    #[track_caller]
    fn answer(&mut self, keys: &str) -> String {
        self.press(keys);
        self.until("\n");
        self.until(PROMPT)
    }

    /// What appears until the command ends, as it must, with success.
    fn finish(mut self) -> String {
        let rest = std::iter::from_fn(|| self.output.recv_timeout(PATIENCE).ok()).collect();
        assert!(self.child.wait().unwrap().success());
        String::from_utf8(rest).unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn prompt(scratch: &Scratch) -> Terminal {
    let mut terminal = Terminal::run(scratch, 80, "search");
    terminal.until(PROMPT);
    terminal
}

#[test]
fn the_prompt_completes_words_keeps_history_and_survives_ctrl_c() {
    let scratch = Scratch::sample();
    let mut terminal = prompt(&scratch);
    let completed = terminal.answer("bog\t\r");
    assert!(completed.contains("Ranked by freq") && completed.contains("two.html"), "{completed}");
    assert!(!terminal.answer(&format!("paris{CTRL_C}")).contains(".html"));
    assert_eq!(terminal.answer(&format!("{UP}\r")), completed);
    terminal.press(CTRL_D);
    terminal.finish();

    assert_eq!(prompt(&scratch).answer(&format!("{UP}\r")), completed);
}

#[test]
fn the_prompt_picks_the_rank_until_one_is_chosen() {
    let scratch = Scratch::sample();
    let mut terminal = prompt(&scratch);
    for (query, rank) in [("Paris", "freq"), ("Paris Bogota", "best"), ("Pariss", "best")] {
        let answer = terminal.answer(&format!("{query}\r"));
        assert!(
            answer.contains(&format!("Ranked by {rank}")) && answer.contains("one.html"),
            "{answer}"
        );
    }
    terminal.answer(":rank fr\t\r");
    let answer = terminal.answer("Paris Bogota\r");
    assert!(answer.contains("Freq") && !answer.contains("Ranked by"), "{answer}");
}

#[test]
fn a_hit_is_a_link_to_its_section_and_a_narrow_window_keeps_its_title() {
    let scratch = Scratch::new();
    let name = "a long/and winding/way-to-the-page-about-it.html";
    let page = "<title>Drinks</title><h2 id=how>Brewing</h2><p>Pour water on green tea.";
    scratch.crawl_folder(&[(name, page)], &[]);
    let file =
        url::Url::from_file_path(scratch.dir().join("site").join(name).canonicalize().unwrap());
    let link = format!("\x1b]8;;{}", file.unwrap());

    let best = Terminal::run(&scratch, 30, "search green tea --rank best --snippets").finish();
    assert!(best.contains(&format!("{link}#how\x1b\\Drinks\x1b]8;;\x1b\\")), "{best:?}");
    assert!(best.contains("› Brewing") && best.contains("Pour water"), "{best:?}");

    let freq = Terminal::run(&scratch, 30, "search green AND tea").finish();
    assert!(
        freq.contains(&link) && freq.contains("Drinks") && freq.contains("--rank best"),
        "{freq:?}"
    );
    assert!(!scratch.ok(&["search", "green AND tea"]).stderr.contains("best"));
    assert!(!Terminal::run(&scratch, 30, "search green tea").finish().contains("--rank best"));
}

#[test]
fn a_match_in_a_heading_is_marked_and_a_hit_of_several_crawls_names_its_site() {
    let scratch = Scratch::sample();
    scratch.write("tea/a.html", "<title>Drinks</title><h2 id=how>Quick brewing</h2><p>Pour water.");
    scratch.ok(&["crawl", "tea", "--db", "tea.db"]);
    let search = "search brew drinks --db web.db --db tea.db";
    let listing = Terminal::run(&scratch, 100, search).finish();
    assert!(listing.contains("[tea] a.html#how"), "{listing:?}");
    let table = Terminal::run(&scratch, 100, &format!("{search} -f table")).finish();
    for shown in [listing, table] {
        assert!(shown.contains("Quick \x1b[1mbrewing"), "{shown:?}");
    }
}

#[test]
fn a_section_is_styled_and_a_long_one_is_paged_from_the_hits_match() {
    let scratch = Scratch::new();
    let filler = "<p>Pour and wait.".repeat(100);
    let page = format!(
        "<h2 id=a>Short</h2><p>Use <code>sencha</code>.<h2>Long</h2>{filler}<p>Add oolong."
    );
    scratch.crawl_folder(&[("index.html", &page)], &[]);
    let mut terminal = prompt(&scratch);
    terminal.answer("sencha\r");
    let short = terminal.answer(":read 1\r");
    assert!(
        short.contains("Use \x1b[36;7msencha\x1b[0m.") && !short.contains("paged"),
        "{short:?}"
    );
    terminal.answer("oolong\r");
    let long = terminal.answer(":read 1\r");
    // The match is on line 205, and a third of the screen's 50 lines comes before it.
    assert!(long.contains("-R +188g$ -i") && long.contains("paged: Add \x1b[7moolong"), "{long:?}");
}
