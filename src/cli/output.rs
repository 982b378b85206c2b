//! The flags `-f`, `-o`, `-n` and `--raw`, shared by every command that yields rows.

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use bytesize::ByteSize;

use super::{Global, interrupt};
use crate::counts::counted;
use crate::table::{
    self, ColumnarWriter, CsvWriter, GridWriter, Highlight, JsonWriter, MarkdownWriter, RowSink,
    RowWriter, Screen, Value, WorkbookWriter,
};
use crate::whole_file;

/// The rows of a table that a terminal shows unless `-n` says otherwise.
const SCREEN_ROWS: u64 = 50;

/// Those that [`Format::of_file`] knows, as messages list them.
pub(super) const EXTENSIONS: &str =
    ".csv, .tsv, .json, .jsonl, .md, .txt, .xlsx, .parquet or .feather";

/// Sends a command's rows to a sink. It is boxed so that the writers are compiled only once.
type Produce<'a> = Box<dyn FnOnce(&mut dyn RowSink) -> Result<()> + 'a>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Format {
    Table,
    Csv,
    Tsv,
    Json,
    #[value(alias = "ndjson")]
    Jsonl,
    #[value(alias = "md")]
    Markdown,
    // These come only from a file's extension.
    #[value(skip)]
    Parquet,
    #[value(skip)]
    Feather,
    #[value(skip)]
    Workbook,
}

impl Format {
    pub(super) fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "txt" => Some(Self::Table),
            "parquet" => Some(Self::Parquet),
            "feather" | "arrow" => Some(Self::Feather),
            "xlsx" => Some(Self::Workbook),
            other => clap::ValueEnum::from_str(other, false).ok(),
        }
    }
}

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct OutputArgs {
    /// How to print the rows [default: table]
    #[arg(short, long, ignore_case = true)]
    pub(super) format: Option<Format>,
    /// Write to a file; its extension picks the format, .xlsx, .parquet and .feather too
    #[arg(short, long, value_name = "FILE")]
    pub(super) output: Option<PathBuf>,
    /// Stop after this many rows
    #[arg(short = 'n', long, value_name = "N")]
    pub(super) limit: Option<u64>,
    /// In CSV and TSV, put no ' before text that a spreadsheet would run as a formula
    #[arg(long)]
    pub(super) raw: bool,
}

impl OutputArgs {
    /// Sends the rows that `produce` yields where the flags say, and returns how many they were.
    pub(super) fn write(
        &self,
        global: &Global,
        produce: impl FnOnce(&mut dyn RowSink) -> Result<()>,
    ) -> Result<u64> {
        self.write_highlighted(global, Highlight::PLAIN, Box::new(produce))
    }

    /// Whether the rows go to a terminal.
    pub(super) fn is_on_screen(&self) -> bool {
        self.output.as_deref().is_none_or(|path| path == "-") && io::stdout().is_terminal()
    }

    /// The terminal's room, with `highlight` if it may be sent escape sequences.
    pub(super) fn screen<'a>(&self, highlight: Highlight<'a>) -> Screen<'a> {
        Screen {
            width: screen_width(),
            rows: self.limit.unwrap_or(SCREEN_ROWS),
            highlight: has_colour().then_some(highlight),
        }
    }

    /// Like `write`, with bold text and links if the rows are shown as a table on a colour terminal.
    pub(super) fn write_highlighted(
        &self,
        global: &Global,
        highlight: Highlight<'_>,
        produce: Produce<'_>,
    ) -> Result<u64> {
        if let Some(path) = self.output.as_deref().filter(|path| *path != "-") {
            let format = self.file_format(path)?;
            let rows =
                write_whole(path, global, |file| self.write_to(global, format, file, produce))?;
            let size = ByteSize(path.metadata().map_or(0, |file| file.len())).display().si();
            global.note(format!("Wrote {} to {} ({size}).", counted(rows, "row"), path.display()));
            return Ok(rows);
        }
        let format = self.format.unwrap_or(Format::Table);
        if format != Format::Table || !io::stdout().is_terminal() {
            return self.write_to(global, format, &mut io::stdout(), produce);
        }
        let mut writer = GridWriter::on_screen(io::stdout(), self.screen(highlight));
        let sent = self.send(&mut writer, produce)?;
        if sent.rows == 0 && sent.has_columns {
            global.note("No rows.");
        }
        Ok(sent.rows)
    }

    fn file_format(&self, path: &Path) -> Result<Format> {
        match (self.format, Format::of_file(path)) {
            (Some(_), Some(Format::Parquet | Format::Feather | Format::Workbook)) => {
                bail!("{} is not named as a text file; leave out --format", path.display())
            }
            (Some(format), _) | (None, Some(format)) => Ok(format),
            (None, None) => bail!(
                "cannot tell the format of {} from its name; end it in {EXTENSIONS}, or give --format",
                path.display()
            ),
        }
    }

    /// Writes the rows to `out` in this format, and returns how many they were.
    pub(super) fn write_to(
        &self,
        global: &Global,
        format: Format,
        out: &mut (dyn Write + Send),
        produce: Produce<'_>,
    ) -> Result<u64> {
        let sent = match format {
            Format::Table => self.send(&mut GridWriter::new(out), produce)?,
            Format::Json => self.send(&mut JsonWriter::array(out), produce)?,
            Format::Jsonl => self.send(&mut JsonWriter::lines(out), produce)?,
            Format::Markdown => self.send(&mut MarkdownWriter::new(out), produce)?,
            Format::Parquet => self.send(&mut ColumnarWriter::parquet(out), produce)?,
            Format::Feather => self.send(&mut ColumnarWriter::feather(out), produce)?,
            Format::Workbook => {
                let mut writer = WorkbookWriter::new(out);
                let sent = self.send(writer.sheet("Rows"), produce)?;
                writer.notes().iter().for_each(|note| global.note(note));
                sent
            }
            Format::Csv | Format::Tsv => {
                let new = if format == Format::Csv { CsvWriter::new } else { CsvWriter::tsv };
                let mut writer = new(out).raw(self.raw);
                let sent = self.send(&mut writer, produce)?;
                writer.note().inspect(|note| global.note(note));
                sent
            }
        };
        Ok(sent.rows)
    }

    /// Gives a writer the rows that `-n` allows, and finishes it.
    fn send(&self, writer: &mut dyn RowWriter, produce: Produce<'_>) -> Result<Sent> {
        let limit = self.limit.unwrap_or(u64::MAX);
        let mut sink = Limited { writer, limit, sent: Sent::default() };
        produce(&mut sink)?;
        sink.writer.finish()?;
        Ok(sink.sent)
    }
}

#[derive(Default)]
struct Sent {
    has_columns: bool,
    rows: u64,
}

/// Counts rows and stops them at `-n`.
struct Limited<'a> {
    writer: &'a mut dyn RowWriter,
    limit: u64,
    sent: Sent,
}

impl RowSink for Limited<'_> {
    fn start(&mut self, columns: &[&str]) -> Result<(), table::Error> {
        self.sent.has_columns = !columns.is_empty();
        self.writer.start(columns)
    }

    fn nest(&mut self, column: usize) {
        self.writer.nest(column);
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, table::Error> {
        if self.sent.rows < self.limit {
            self.sent.rows += 1;
            if self.writer.row(row)?.is_continue() && self.sent.rows < self.limit {
                return Ok(ControlFlow::Continue(()));
            }
        }
        Ok(ControlFlow::Break(()))
    }
}

/// Writes an output file whole, or leaves nothing of it if a signal ends the process.
pub(super) fn write_whole<T>(
    path: &Path,
    global: &Global,
    fill: impl FnOnce(&mut File) -> Result<T>,
) -> Result<T> {
    interrupt::exit_cleanly();
    whole_file::write(path, &global.db, fill)
}

pub(super) fn screen_width() -> usize {
    terminal_size::terminal_size().map_or(80, |(width, _)| width.0.into())
}

pub(super) fn has_colour() -> bool {
    std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
        && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// For a command whose exit code is a verdict, which `| head` must not turn into a pass.
pub(super) fn unless_pipe_closed<T>(written: Result<T>) -> Result<()> {
    written.map(drop).or_else(|error| if is_closed_pipe(&error) { Ok(()) } else { Err(error) })
}

/// Whether the only thing wrong is that the reader, such as `head`, has had enough.
pub(super) fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let mut causes = error.chain().filter_map(|cause| cause.downcast_ref::<io::Error>());
    causes.any(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
