//! The binary formats, Parquet and Feather, whose columns each have one type.

use std::io::{self, BufWriter, Write};
use std::ops::ControlFlow;

use arrow_ipc::CompressionType;
use arrow_ipc::writer::{FileWriter, IpcWriteOptions};
use arrow_schema::ArrowError;

use super::spool::{Batches, Spool};
use super::{RowWriter, parquet, unique_names};
use crate::table::{Error, RowSink, Type, Value};

/// Writes Parquet or Feather. Rows wait in a temporary file until `finish`.
///
/// A column of integers and reals is written as reals, and one that mixes numbers and text, or
/// holds only NULLs, as text.
#[derive(Debug)]
pub(crate) struct ColumnarWriter<W: Write + Send> {
    out: W,
    is_parquet: bool,
    names: Vec<String>,
    expected: Vec<Type>,
    spool: Option<Spool>,
}

impl<W: Write + Send> ColumnarWriter<W> {
    /// Writes Parquet, compressed with zstd.
    pub(crate) fn parquet(out: W) -> Self {
        Self { out, is_parquet: true, names: Vec::new(), expected: Vec::new(), spool: None }
    }

    /// Writes Feather, which is the Arrow file format, compressed with LZ4.
    pub(crate) fn feather(out: W) -> Self {
        Self { is_parquet: false, ..Self::parquet(out) }
    }

    /// Gives the columns these types even if their values do not show them.
    pub(crate) fn expecting(self, expected: Vec<Type>) -> Self {
        Self { expected, ..self }
    }
}

impl<W: Write + Send> RowSink for ColumnarWriter<W> {
    fn start(&mut self, columns: &[&str]) -> Result<(), Error> {
        self.names = unique_names(columns);
        let types = (0..columns.len()).map(|at| self.expected.get(at).copied().unwrap_or_default());
        self.spool = Some(Spool::new(types));
        Ok(())
    }

    fn row(&mut self, row: &[Value<'_>]) -> Result<ControlFlow<()>, Error> {
        match &mut self.spool {
            Some(spool) if row.len() == self.names.len() => {
                Ok(ControlFlow::Continue(spool.push(row)?))
            }
            _ => Err(Error::RowWidth { expected: self.names.len(), found: row.len() }),
        }
    }
}

impl<W: Write + Send> RowWriter for ColumnarWriter<W> {
    fn finish(&mut self) -> Result<(), Error> {
        let spool = self.spool.take().unwrap_or_else(|| Spool::new(std::iter::empty()));
        let batches = spool.into_batches(&self.names)?;
        Ok(match self.is_parquet {
            true => parquet::write(&mut self.out, batches).map_err(io::Error::other),
            false => write_feather(&mut self.out, batches).map_err(io::Error::other),
        }?)
    }
}

fn write_feather(out: impl Write, mut batches: Batches) -> Result<(), ArrowError> {
    let options =
        IpcWriteOptions::default().try_with_compression(Some(CompressionType::LZ4_FRAME))?;
    let mut writer =
        FileWriter::try_new_with_options(BufWriter::new(out), &batches.schema, options)?;
    while let Some(batch) = batches.next()? {
        writer.write(&batch)?;
    }
    Ok(writer.into_inner()?.flush()?)
}
