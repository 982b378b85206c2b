//! Runs Poppler's tools on a PDF. Each is a process of its own with limits, so that a bad file
//! costs that file only.

use std::io::{self, Read, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use memchr::memmem;

use super::CrawlOptions;
use crate::Error;
use crate::page::PdfContents;

const MAX_MEMORY_KB: u64 = 1 << 20;
/// Poppler's XML may be this many times `--max-body`, since most of it is positions.
const MAX_OUTPUT_FACTOR: u64 = 4;
const MAX_MESSAGE_BYTES: u64 = 1 << 16;
/// How near its start and its end a PDF has its marks.
const MARK_BYTES: usize = 1024;

/// Why a PDF was not read.
#[derive(Debug, thiserror::Error)]
pub(super) enum PdfError {
    #[error("it is not a PDF, whatever its name or type says")]
    NotPdf,
    #[error("the PDF is cut off before its end")]
    Truncated,
    #[error("the PDF is encrypted or protected ({0})")]
    Encrypted(String),
    #[error("the PDF is damaged, or needs over 1 GB of memory ({0})")]
    Failed(String),
    #[error("reading the PDF took more than {0} s; see --timeout")]
    TooSlow(f64),
    #[error("the PDF has too much text; raise --max-body to read it")]
    TooLong,
    #[error("Poppler could not be run: {0}")]
    Io(#[from] io::Error),
}

pub(super) fn check_installed() -> Result<(), Error> {
    for tool in ["pdfinfo", "pdftohtml"] {
        if let Err(error) = Command::new(tool).arg("-v").output() {
            let problem = format!(
                "PDFs are read by Poppler, whose {tool} cannot be run ({error}); install it with \
                 `apt-get install poppler-utils` or `brew install poppler`"
            );
            return Err(Error::option("--read", problem));
        }
    }
    Ok(())
}

pub(super) fn read(pdf: &[u8], options: &CrawlOptions) -> Result<PdfContents, PdfError> {
    let has = |bytes: &[u8], mark: &str| memmem::find(bytes, mark.as_bytes()).is_some();
    let end =
        pdf.iter().rposition(|it| *it != 0 && !it.is_ascii_whitespace()).map_or(0, |at| at + 1);
    if !has(&pdf[..pdf.len().min(MARK_BYTES)], "%PDF-") {
        return Err(PdfError::NotPdf);
    } else if !has(&pdf[end.saturating_sub(MARK_BYTES)..], "%%EOF") {
        // Poppler would read what is there, and the rest would pass for having no links.
        return Err(PdfError::Truncated);
    }
    let tools = Tools { pdf, options, deadline: Instant::now() + options.timeout };
    let all = || {
        let xml = ["-xml", "-stdout", "-i", "-hidden", "-", PdfContents::OWN_NAME];
        Ok(PdfContents {
            info: tools.run("pdfinfo", &["-"])?,
            xml: tools.run("pdftohtml", &xml)?,
            destinations: tools.run("pdfinfo", &["-dests", "-"])?,
            // Poppler has had this flag since 21.11. Without it, links on images are missed.
            addresses: tools.run("pdfinfo", &["-url", "-"]).unwrap_or_default(),
        })
    };
    all().map_err(|error| match error {
        PdfError::Failed(cause) if has(pdf, "/Encrypt") => PdfError::Encrypted(cause),
        other => other,
    })
}

/// The tools' work on one file.
struct Tools<'a> {
    pdf: &'a [u8],
    options: &'a CrawlOptions,
    deadline: Instant,
}

impl Tools<'_> {
    fn run(&self, tool: &str, arguments: &[&str]) -> Result<String, PdfError> {
        let mut command = limited(tool, self.options.timeout);
        command.args(["-enc", "UTF-8"]).args(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut stdin, stdout), mut stderr) = pipes.ok_or(io::Error::other("it has no pipes"))?;
        let limit = self.options.max_body.saturating_mul(MAX_OUTPUT_FACTOR).max(1 << 20);
        thread::scope(|scope| {
            let (sender, output) = mpsc::channel();
            scope.spawn(move || stdin.write_all(self.pdf));
            scope.spawn(move || sender.send(text_of(stdout, limit)));
            let messages = scope.spawn(move || {
                let start = text_of(&mut stderr, MAX_MESSAGE_BYTES);
                io::copy(&mut stderr, &mut io::sink()).and(start)
            });
            let output = match output.recv_timeout(self.deadline.duration_since(Instant::now())) {
                Ok(Ok(text)) if text.len() as u64 >= limit => Err(PdfError::TooLong),
                Ok(text) => text.map_err(PdfError::Io),
                Err(_) => Err(PdfError::TooSlow(self.options.timeout.as_secs_f64())),
            };
            if output.is_err() {
                // That ends the three threads too. It fails only if the tool has ended already.
                let _ = child.kill();
            }
            let (status, output) = (child.wait()?, output?);
            if status.success() {
                return Ok(output);
            }
            let messages = messages.join().ok().and_then(Result::ok).unwrap_or_default();
            let last = messages.lines().last().map(|line| line.chars().take(200).collect());
            Err(PdfError::Failed(last.unwrap_or_else(|| status.to_string())))
        })
    }
}

fn text_of(pipe: impl Read, limit: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    pipe.take(limit).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

/// The limit on processor time ends the tool even if crawlite is killed first. Windows has no
/// shell to set limits with, and macOS ignores the one on memory.
fn limited(tool: &str, time: Duration) -> Command {
    if cfg!(not(unix)) {
        return Command::new(tool);
    }
    let seconds = time.as_secs() + 2;
    let limits = format!("ulimit -c 0; ulimit -t {seconds}; ulimit -v {MAX_MEMORY_KB}");
    let mut command = Command::new("/bin/sh");
    command.args(["-c", &format!("{{ {limits}; }} 2>/dev/null; exec \"$@\""), "crawlite", tool]);
    // Ctrl-C in the terminal must not reach it, or a sound file would be stored as damaged.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}
