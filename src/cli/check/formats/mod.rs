//! Writes findings for people, for CI services, or as rows.

mod github;
mod junit;
mod rows;
mod sarif;
mod text;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;

use super::files::Files;
use crate::Report;
use crate::cli::output::{Format, OutputArgs, write_whole};
use crate::cli::{Global, without_ci_commands};
use crate::query::audit::Finding;
use crate::table::RowSink;

#[derive(clap::Args)]
pub(super) struct FormatArgs {
    /// How to print the findings [default: table]
    #[arg(short, long, ignore_case = true, value_parser = formats(), help_heading = "Output")]
    format: Option<String>,
    /// Write to a file; its extension picks the format, and .xml means junit
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    pub(super) output: Option<PathBuf>,
    /// Show at most this many findings
    #[arg(short = 'n', long, value_name = "N", help_heading = "Output")]
    limit: Option<usize>,
    /// In CSV and TSV, put no ' before text that a spreadsheet would run as a formula
    #[arg(long, help_heading = "Output")]
    raw: bool,
}

fn formats() -> PossibleValuesParser {
    let shared = Format::value_variants().iter().filter_map(Format::to_possible_value);
    PossibleValuesParser::new(shared.chain(["junit", "github", "sarif"].map(Into::into)))
}

/// All that a run of `check` has to say.
pub(super) struct Outcome {
    pub(super) results: Vec<Audited>,
    /// The line that sums up the findings.
    pub(super) verdict: String,
    /// What was not checked.
    pub(super) gaps: Vec<String>,
    pub(super) files: Files,
}

/// An audit that has been run.
pub(super) struct Audited {
    pub(super) audit: Report,
    pub(super) findings: Vec<Finding>,
    /// Whether `--warn` names it, so that its findings do not fail the build.
    pub(super) is_warning: bool,
}

/// Each audit, with those of its findings that `--limit` leaves room for.
type Shown<'a> = [(&'a Audited, &'a [Finding])];
type Printer = fn(&Shown<'_>, &Outcome, &mut dyn Write) -> io::Result<()>;

impl Audited {
    /// What both GitHub and SARIF call its findings.
    fn level(&self) -> &'static str {
        if self.is_warning { "warning" } else { "error" }
    }
}

impl FormatArgs {
    pub(super) fn write(&self, outcome: &Outcome, global: &Global) -> Result<()> {
        let mut room = self.limit.unwrap_or(usize::MAX);
        let mut shown = Vec::new();
        for audited in &outcome.results {
            let findings = &audited.findings[..audited.findings.len().min(room)];
            room -= findings.len();
            shown.push((audited, findings));
        }

        let file = self.output.as_deref().filter(|path| *path != "-");
        let extension =
            file.map(|path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase());
        let format = self.format.as_deref().map(str::to_lowercase);
        // A format that the settings file chose must not carry a stranger's command into a CI log.
        let must_defuse = file.is_none() && global.settings.place_of("--format").is_some();
        let mut held = Vec::new();
        let print: Printer = match (format.as_deref(), extension.as_deref()) {
            (Some("junit"), _) | (None, Some("xml")) => junit::write,
            (Some("sarif"), _) | (None, Some("sarif")) => sarif::write,
            (Some("github"), _) => {
                if let Err(error) = github::append_summary(outcome) {
                    global.note(format_args!("warning: cannot write the job's summary: {error}"));
                }
                github::write
            }
            (Some("table"), _) | (None, None | Some("txt")) => text::write,
            _ => {
                let format = format.and_then(|name| Format::from_str(&name, true).ok());
                let output =
                    OutputArgs { format, output: self.output.clone(), limit: None, raw: self.raw };
                let produce = |sink: &mut dyn RowSink| rows::write(&shown, sink);
                return match format.filter(|_| must_defuse) {
                    Some(format) => output
                        .pour(global, format, &mut held, produce)
                        .and_then(|_| print_defused(&held)),
                    None => output.write(global, produce).map(drop),
                };
            }
        };
        let buffered = |out: &mut dyn Write| {
            let mut out = BufWriter::new(out);
            Ok(print(&shown, outcome, &mut out).and_then(|()| out.flush())?)
        };
        match file {
            Some(path) => write_whole(path, global, |file| buffered(file)),
            None if must_defuse && format.as_deref() != Some("github") => {
                buffered(&mut held).and_then(|()| print_defused(&held))
            }
            None => buffered(&mut io::stdout()),
        }
    }
}

fn print_defused(output: &[u8]) -> Result<()> {
    let text =
        str::from_utf8(output).context("that format is not text; write it to a file with -o")?;
    let lines = text.split_inclusive(['\n', '\r']).map(without_ci_commands);
    Ok(io::stdout().write_all(lines.collect::<String>().as_bytes())?)
}
