//! The `check` command.

mod github;
mod junit;
mod text;

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ValueEnum;
use clap::builder::PossibleValuesParser;

use super::output::{Format, OutputArgs, is_closed_pipe, write_whole};
use super::{Exit, Global};
use crate::counts::counted;
use crate::crawl::patterns;
use crate::query::audit::{self, Finding};
use crate::table::{RowSink, Value};
use crate::{Database, Ending, Report};

/// Run the audits; exit 1 on findings
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite check
  crawlite check broken-links orphans --exclude '^drafts/'
  crawlite check -f github
  crawlite check -f junit -o links.xml")]
pub(super) struct Args {
    #[arg(value_name = "AUDIT", help = audits_help())]
    audits: Vec<String>,
    /// Drop what has a cell that matches this regular expression (repeatable)
    #[arg(long, value_name = "RE")]
    exclude: Vec<String>,
    /// How to print the findings [default: table]
    #[arg(short, long, ignore_case = true, value_parser = formats(), help_heading = "Output")]
    format: Option<String>,
    /// Write to a file; its extension picks the format, and .xml means junit
    #[arg(short, long, value_name = "FILE", help_heading = "Output")]
    output: Option<PathBuf>,
    /// Show at most this many findings
    #[arg(short = 'n', long, value_name = "N", help_heading = "Output")]
    limit: Option<usize>,
    /// In CSV and TSV, put no ' before text that a spreadsheet would run as a formula
    #[arg(long, help_heading = "Output")]
    raw: bool,
}

fn audits_help() -> String {
    let names: Vec<String> = audit::all().map(|audit| audit.name().to_owned()).collect();
    format!("Any of {} [default: {}]", names.join(", "), audit::DEFAULT_AUDITS.join(" "))
}

fn formats() -> PossibleValuesParser {
    let shared = Format::value_variants().iter().filter_map(Format::to_possible_value);
    PossibleValuesParser::new(shared.chain(["junit".into(), "github".into()]))
}

/// An audit that has been run.
struct Audited {
    audit: Report,
    findings: Vec<Finding>,
}

pub(super) fn run(args: Args, global: &Global) -> Result<Exit> {
    let names = if args.audits.is_empty() {
        audit::DEFAULT_AUDITS.map(String::from).into()
    } else {
        args.audits.clone()
    };
    let audits = names.iter().map(|name| audit::named(name)).collect::<Result<Vec<_>, _>>()?;
    let exclude = patterns("--exclude", &args.exclude)?;
    let database = Database::open(&global.db)?;
    let Some(crawl) = database.last_crawl()? else {
        bail!(crate::Error::NoDatabase(global.db.clone()))
    };
    match crawl.ending {
        Ending::Interrupted => bail!(
            "the crawl in {} is running or was interrupted, so a pass would prove nothing; \
             finish it with `{} crawl`",
            global.db.display(),
            global.invocation()
        ),
        Ending::Limited | Ending::Complete => {}
    }
    let evidence = database.evidence()?;
    if let Some((audit, lack)) = audits.iter().find_map(|it| Some((it.name(), evidence.lack(it)?)))
    {
        bail!("{audit} cannot judge {}: {lack}", global.db.display());
    }

    let (mut results, mut tally, mut total) = (Vec::new(), Vec::new(), 0);
    for audit in audits.iter().cloned() {
        let mut findings = database.audit(&audit, &exclude)?;
        tally.push(format!("{} {}", findings.len(), audit.name()));
        let room = args.limit.map_or(usize::MAX, |limit| limit.saturating_sub(total));
        total += findings.len();
        findings.truncate(room);
        results.push(Audited { audit, findings });
    }
    // `check | head` must not turn a failing check into a passing one.
    match write(&args, global, &results, &crawl.sources) {
        Err(error) if !is_closed_pipe(&error) => return Err(error),
        _ if total == 0 => global.note(format_args!("No findings in {}.", names.join(", "))),
        _ => global.note(format_args!("{}: {}", counted(total, "finding"), tally.join(", "))),
    }
    global.note_gaps(evidence.gaps(&audits));
    Ok(if total == 0 { Exit::Done } else { Exit::Findings })
}

fn write(args: &Args, global: &Global, results: &[Audited], sources: &[String]) -> Result<()> {
    let file = args.output.as_deref().filter(|path| *path != "-");
    let extension =
        file.map(|path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase());
    let format = args.format.as_deref().map(str::to_lowercase);
    let print: &dyn Fn(&mut dyn Write) -> io::Result<()> =
        match (format.as_deref(), extension.as_deref()) {
            (Some("junit"), _) | (None, Some("xml")) => &|out| junit::write(results, out),
            (Some("github"), _) => &|out| github::write(results, sources, out),
            (Some("table"), _) | (None, None | Some("txt")) => &|out| text::write(results, out),
            _ => {
                let format = format.and_then(|name| Format::from_str(&name, true).ok());
                let output =
                    OutputArgs { format, output: args.output.clone(), limit: None, raw: args.raw };
                return output.write(global, |rows| write_rows(results, rows)).map(drop);
            }
        };
    let buffered = |out: &mut dyn Write| {
        let mut out = BufWriter::new(out);
        Ok(print(&mut out).and_then(|()| out.flush())?)
    };
    file.map_or_else(
        || buffered(&mut io::stdout()),
        |path| write_whole(path, global, |file| buffered(file)),
    )
}

fn write_rows(results: &[Audited], rows: &mut dyn RowSink) -> Result<()> {
    rows.start(&["Audit", "Target", "Problem", "Fix", "Count", "Pages", "Texts"])?;
    for Audited { audit, findings } in results {
        for Finding { target, problem, fix, sources, .. } in findings {
            let pages =
                serde_json::to_string(&sources.iter().map(|it| &it.page).collect::<Vec<_>>())?;
            let texts =
                serde_json::to_string(&sources.iter().map(|it| &it.text).collect::<Vec<_>>())?;
            let [audit, target, problem, pages, texts] =
                [audit.name(), target, problem, &pages, &texts].map(Value::Text);
            let count = Value::Integer(sources.len() as i64);
            if rows
                .row(&[audit, target, problem, fix.as_deref().into(), count, pages, texts])?
                .is_break()
            {
                return Ok(());
            }
        }
    }
    Ok(())
}
