//! Reads one row of an audit as a finding, by filling the header's templates with its cells.

use super::details::{DetailRow, Details, position};
use super::finding::Fault;
use super::triage::Triage;
use super::{Audit, FaultyLink, Finding, Occurrence, Position};
use crate::page::{Mention, Place};
use crate::table::Table;

/// No finding needs a longer text, and a template can repeat a long cell many times.
const MAX_FILLED_BYTES: usize = 1_000_000;

/// A row of an audit that is a finding.
pub(super) struct Row {
    /// Its position in the report.
    pub(super) number: usize,
    /// Its links are all on one page.
    pub(super) finding: Finding,
    /// Whether the header's `Error if` holds for it.
    pub(super) is_error: bool,
    /// The report's own cells.
    pub(super) cells: Vec<String>,
}

impl Row {
    pub(super) fn fault(&self) -> Fault<'_> {
        Occurrence { finding: &self.finding, link: self.finding.links.first() }.fault()
    }
}

/// A row of the report, if it is a finding.
pub(super) fn read_row(
    audit: &Audit,
    table: &Table,
    row: usize,
    mut details: Option<&mut Details<'_>>,
) -> rusqlite::Result<Option<Row>> {
    let columns = table.columns();
    let own: Vec<String> = (0..columns.len()).map(|at| table.value(row, at).to_string()).collect();
    let (results, detail_columns) = match &mut details {
        Some(details) => (details.look_up(table, row)?, details.columns.clone()),
        None => (vec![DetailRow::new()], Default::default()),
    };
    let cells = |details| Cells { columns, cells: &own, detail_columns: &detail_columns, details };
    let first = cells(&results[0]);
    let Some(mut finding) = first.finding(audit) else { return Ok(None) };
    if let Some(page) = first.filled_in(&audit.templates.from) {
        for result in results.iter().map(cells) {
            let cell = |column: &str| result.get(column).unwrap_or_default();
            let mentions = details.as_mut().map(|details| details.references(&page, cell));
            finding.links.extend(result.links(&page, mentions.transpose()?.unwrap_or_default()));
        }
        finding.position = None;
    }
    let is_error = first.filled_in(&audit.templates.error_if).is_some();
    Ok(Some(Row { number: row, finding, is_error, cells: own }))
}

/// A row of the report and one row of its details, as text.
struct Cells<'a> {
    columns: &'a [String],
    cells: &'a [String],
    detail_columns: &'a [String],
    details: &'a DetailRow,
}

impl<'a> Cells<'a> {
    /// The cell of this column, where NULL is empty. A detail hides the report's column of that name.
    fn get(&self, column: &str) -> Option<&'a str> {
        let detail = position(self.detail_columns, column).map(|at| self.details[at].as_deref());
        let own = || Some(self.cells[position(self.columns, column)?].as_str());
        detail.map(Option::unwrap_or_default).or_else(own)
    }

    fn filled(&self, column: &str) -> Option<String> {
        self.get(column).filter(|cell| !cell.is_empty()).map(str::to_owned)
    }

    /// A cell that only `Details` can give, since a report's own column may mean anything.
    fn detail(&self, column: &str) -> Option<String> {
        position(self.detail_columns, column).and_then(|_| self.filled(column))
    }

    /// The template with a cell in place of each `{Column}`. Braces in a cell stay as they are.
    fn fill(&self, template: &str) -> String {
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            if text.len() > MAX_FILLED_BYTES {
                break;
            }
            match piece.split_once('}').and_then(|(name, rest)| Some([self.get(name)?, rest])) {
                Some(cell_and_rest) => text.extend(cell_and_rest),
                None => text.extend(["{", piece]),
            }
        }
        text
    }

    /// What a row says when its audit has no `Audit` line: its `Problem`, or else its other cells.
    fn describe(&self) -> String {
        let others = self.columns.iter().zip(self.cells).skip(1).filter(|it| !it.1.is_empty());
        let others = || others.map(|(name, cell)| format!("{name} = {cell}")).collect::<Vec<_>>();
        self.filled("Problem").unwrap_or_else(|| others().join(", "))
    }

    /// The finding without its links. `None` if `Only if` says that the row is none.
    fn finding(&self, audit: &Audit) -> Option<Finding> {
        let templates = &audit.templates;
        if templates.only_if.is_some() && self.filled_in(&templates.only_if).is_none() {
            return None;
        }
        let mut problem = self.filled_in(&templates.problem).unwrap_or_else(|| self.describe());
        if problem.is_empty() {
            problem = format!("found by {}", audit.name());
        }
        let target = self.filled_in(&templates.target).or_else(|| self.cells.first().cloned());
        Some(Finding {
            target: target.unwrap_or_default(),
            problem,
            fix: self.filled_in(&templates.fix),
            position: self.position(),
            links: Vec::new(),
            explanations: Vec::from_iter(self.detail("Explanation")),
            triage: Triage::new(
                &self.detail("Priority").unwrap_or_default(),
                &self.filled_in(&templates.same_cause_as).unwrap_or_default(),
                self.detail("Shared"),
            ),
        })
    }

    fn position(&self) -> Option<Position> {
        let number = |column| self.get(column)?.parse().ok().filter(|&number: &u32| number > 0);
        number("Line").map(|line| Position { line, col: number("Col") })
    }

    /// A link for each of the references that this row stands for, or else the one that it describes.
    fn links(&self, page: &str, references: Vec<Mention>) -> Vec<FaultyLink> {
        let link = |text, href, position, is_in_main_text| {
            let (page, via) = (page.to_owned(), self.filled("Via"));
            FaultyLink { page, text, via, href, position, is_in_main_text, edit: None }
        };
        if references.is_empty() {
            let main_text = position(self.detail_columns, "MainText").map(|at| &self.details[at]);
            let [text, href] =
                ["Text", "Href"].map(|column| self.filled(column).unwrap_or_default());
            return vec![link(text, href, self.position(), main_text.is_some_and(Option::is_some))];
        }
        let from_reference = |Mention { place, text, href, is_in_main_text, .. }| {
            let position = place.map(|Place { line, col }| Position { line, col: Some(col) });
            link(text, href, position, is_in_main_text)
        };
        references.into_iter().map(from_reference).collect()
    }

    /// `None` if there is no template, or if it comes out empty.
    fn filled_in(&self, template: &Option<String>) -> Option<String> {
        Some(self.fill(template.as_deref()?)).filter(|text| !text.is_empty())
    }
}
