//! Where `check` prints its findings, and in which format.

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;

use crate::audit::Verdict;
use crate::cli::Global;
use crate::cli::output::{EXTENSIONS, Format, OutputArgs, write_whole};
use crate::export::{FindingsFormat, append_job_summary, without_ci_commands};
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

impl FormatArgs {
    fn file(&self) -> Option<&Path> {
        self.output.as_deref().filter(|path| *path != "-")
    }

    fn extension(&self) -> Option<String> {
        Some(self.file()?.extension().unwrap_or_default().to_string_lossy().to_lowercase())
    }

    /// Refuses a file whose format is unknown, so that the mistake costs no crawl.
    pub(super) fn validate(&self) -> Result<()> {
        let Some(path) = self.file().filter(|_| self.format.is_none()) else { return Ok(()) };
        ensure!(
            matches!(self.extension().as_deref(), Some("xml" | "sarif"))
                || Format::of_file(path).is_some(),
            "cannot tell the format of {} from its name; end it in .xml, .sarif, {EXTENSIONS}, or \
             give --format. For an HTML page, run `crawl` and then `export FILE.html`",
            path.display()
        );
        Ok(())
    }

    pub(super) fn write(&self, verdict: &Verdict, global: &Global) -> Result<()> {
        let (file, extension) = (self.file(), self.extension());
        let format = self.format.as_deref().map(str::to_lowercase);
        // A format that the settings file chose must not carry a stranger's command into a CI log.
        let must_defuse = file.is_none() && global.settings.place_of("--format").is_some();
        let mut held = Vec::new();
        let printed = match (format.as_deref(), extension.as_deref()) {
            (Some("junit"), _) | (None, Some("xml")) => FindingsFormat::JUnit,
            (Some("sarif"), _) | (None, Some("sarif")) => FindingsFormat::Sarif,
            (Some("github"), _) => {
                if let Err(error) = append_job_summary(verdict) {
                    global.note(format_args!("warning: cannot write the job's summary: {error}"));
                }
                FindingsFormat::GitHub
            }
            (Some("table"), _) | (None, None | Some("txt")) => FindingsFormat::Text,
            _ => {
                let format = format.and_then(|name| Format::from_str(&name, true).ok());
                let output =
                    OutputArgs { format, output: self.output.clone(), limit: None, raw: self.raw };
                let produce = |sink: &mut dyn RowSink| Ok(verdict.write_rows(self.limit, sink)?);
                return match format.filter(|_| must_defuse) {
                    Some(format) => output
                        .write_to(global, format, &mut held, Box::new(produce))
                        .and_then(|_| print_defused(&held)),
                    None => output.write(global, produce).map(drop),
                };
            }
        };
        let buffered = |out: &mut dyn Write| {
            let mut out = BufWriter::new(out);
            Ok(verdict.write(printed, self.limit, &mut out).and_then(|()| out.flush())?)
        };
        match file {
            Some(path) => write_whole(path, global, |file| buffered(file)),
            None if must_defuse && printed != FindingsFormat::GitHub => {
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
