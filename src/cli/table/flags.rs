//! The flags that overrule how `table`, `join` and `import` read a file.

use anyhow::{Result, bail};

use crate::table::{ColumnType, DecimalMark, ReadOptions, Table, fold};

#[derive(Clone, Default, clap::Args)]
#[command(next_help_heading = "Reading files")]
pub(in crate::cli) struct ReadArgs {
    /// The character between cells, or `tab` [default: detected]
    #[arg(long, value_name = "CHAR", value_parser = delimiter)]
    delimiter: Option<u8>,
    /// The file's encoding, such as windows-1252 [default: UTF-8]
    #[arg(long, value_name = "NAME")]
    pub(in crate::cli) encoding: Option<String>,
    /// How many lines stand above the header [default: detected]
    #[arg(long, value_name = "N")]
    skip_rows: Option<usize>,
    /// Drop and count rows with the wrong number of cells, rather than stop
    #[arg(long)]
    skip_malformed: bool,
    /// The first row is data; the columns are Column1, Column2 and so on
    #[arg(long)]
    no_header: bool,
    /// Read a quote as a character like any other
    #[arg(long)]
    no_quotes: bool,
    /// The mark before the fraction of a number: . or , [default: detected]
    #[arg(long, value_name = "MARK", value_parser = decimal_mark)]
    decimal: Option<DecimalMark>,
    /// Also read this text as NULL, in any column (repeatable)
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    null: Vec<String>,
    /// Read a column as text, integer or real, dropping % and currency signs (repeatable)
    #[arg(long = "type", value_name = "COLUMN=TYPE", value_parser = column_type)]
    types: Vec<(String, ColumnType)>,
    /// Which sheet of a workbook, file of a zip or table of a SQLite file to read [default: the first sheet]
    #[arg(long, value_name = "NAME")]
    pub(super) sheet: Option<String>,
}

impl ReadArgs {
    /// The columns named in `as_text` are read as text, unless `--type` says otherwise.
    pub(super) fn options(&self, as_text: impl IntoIterator<Item = String>) -> ReadOptions {
        let defaults = as_text.into_iter().map(|name| (name, ColumnType::Text));
        ReadOptions {
            delimiter: self.delimiter,
            encoding: self.encoding.clone(),
            skip_rows: self.skip_rows,
            skip_malformed: self.skip_malformed,
            types: defaults.chain(self.types.iter().cloned()).collect(),
            decimal: self.decimal,
            nulls: self.null.clone(),
            no_header: self.no_header,
            no_quotes: self.no_quotes,
            sheet: self.sheet.clone(),
            list_item: None,
        }
    }

    /// Refuses a `--type` that fits no column of these tables: all that a command read from files.
    pub(in crate::cli) fn check_types<'a>(
        &self,
        tables: impl IntoIterator<Item = &'a Table>,
    ) -> Result<()> {
        let columns: Vec<_> = tables.into_iter().flat_map(Table::columns).cloned().collect();
        let exists = |name: &str| columns.iter().any(|column| fold(column) == fold(name.trim()));
        match self.types.iter().find(|(name, _)| !exists(name)) {
            None => Ok(()),
            Some(_) if columns.is_empty() => bail!("--type is for files; in a query, use CAST"),
            Some((name, _)) => {
                bail!("--type names no column {name:?}; choose from {}", columns.join(", "))
            }
        }
    }
}

fn delimiter(text: &str) -> Result<u8, &'static str> {
    match text.as_bytes() {
        b"tab" | b"\\t" => Ok(b'\t'),
        &[only] => Ok(only),
        _ => Err("give one ASCII character, such as ';', or `tab`"),
    }
}

fn decimal_mark(text: &str) -> Result<DecimalMark, &'static str> {
    match text {
        "." | "point" => Ok(DecimalMark::Point),
        "," | "comma" => Ok(DecimalMark::Comma),
        _ => Err("give . for numbers like 1,234.5 or , for numbers like 1.234,5"),
    }
}

fn column_type(text: &str) -> Result<(String, ColumnType), &'static str> {
    let (column, type_name) = text.rsplit_once('=').unwrap_or_default();
    let column_type = match type_name.trim().to_lowercase().as_str() {
        "text" => ColumnType::Text,
        "integer" => ColumnType::Integer,
        "real" => ColumnType::Real,
        _ => return Err("give a column and text, integer or real, such as CTR=real"),
    };
    Ok((column.to_owned(), column_type))
}
