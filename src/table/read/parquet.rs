//! Opens a Parquet file, with care for two things that the decoder would misread in silence.

use std::fs::File;
use std::sync::Arc;

use arrow_schema::{DataType, FieldRef, Schema, TimeUnit};
use parquet::arrow::arrow_reader::{
    ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder,
};
use parquet::basic::Type;
use parquet::column::reader::ColumnReader;
use parquet::errors::Result as ParquetResult;
use parquet::file::metadata::{FileMetaData, ParquetMetaData};
use parquet::file::reader::{FileReader, SerializedFileReader};

use super::allowance::Allowance;
use super::arrow;
use super::raw::RawTable;
use crate::table::Error;

const BATCH_ROWS: usize = 8192;

pub(super) fn read(file: File) -> Result<RawTable, Error> {
    arrow::decode("Parquet", || {
        let reader = SerializedFileReader::new(file.try_clone()?)?;
        let footer = Arc::new(with_counted_rows(reader.metadata()));
        let mut metadata = ArrowReaderMetadata::try_new(footer.clone(), Default::default())?;

        let leaves = 0..footer.file_metadata().schema_descr().num_columns();
        let overflows = leaves.map(|leaf| overflows_nanoseconds(&reader, leaf));
        let overflows = overflows.collect::<ParquetResult<Vec<_>>>()?;
        if overflows.contains(&true) {
            let mut overflows = overflows.into_iter();
            let fields = metadata.schema().fields().iter();
            let fields: Vec<_> =
                fields.map(|field| in_microseconds(field, &mut overflows)).collect();
            let options = ArrowReaderOptions::new().with_schema(Arc::new(Schema::new(fields)));
            metadata = ArrowReaderMetadata::try_new(footer.clone(), options)?;
        }

        let allowance = Allowance::of_file(file.metadata()?.len());
        // A batch is spelt out before it can be measured, and one row may be as long as its group.
        let groups = footer.row_groups().iter().map(|group| group.total_byte_size().unsigned_abs());
        let batch_rows =
            (allowance.limit / groups.max().unwrap_or(0).max(1)).clamp(1, BATCH_ROWS as u64);
        let batches = ParquetRecordBatchReaderBuilder::new_with_metadata(file, metadata);
        let table =
            arrow::collect(batches.with_batch_size(batch_rows as usize).build()?, allowance)?;
        let (found, expected) = (table.lines.len(), footer.file_metadata().num_rows());
        if found as i64 != expected && !table.columns.is_empty() {
            return Err(format!("it promises {expected} rows and holds {found}").into());
        }
        Ok(table)
    })
}

/// The footer with the sum of its row groups as its number of rows. Some writers leave that at 0,
/// and the decoder would then read nothing.
fn with_counted_rows(footer: &ParquetMetaData) -> ParquetMetaData {
    let file = footer.file_metadata();
    let rows =
        footer.row_groups().iter().map(|group| group.num_rows()).fold(0, i64::saturating_add);
    let file = FileMetaData::new(
        file.version(),
        rows,
        file.created_by().map(String::from),
        file.key_value_metadata().cloned(),
        file.schema_descr_ptr(),
        file.column_orders().cloned(),
    );
    ParquetMetaData::new(file, footer.row_groups().to_vec())
}

/// Whether a leaf column holds Spark's INT96 timestamps, some outside the years 1678 to 2261.
/// The decoder counts in nanoseconds by default, and would wrap those around.
fn overflows_nanoseconds(reader: &SerializedFileReader<File>, leaf: usize) -> ParquetResult<bool> {
    if reader.metadata().file_metadata().schema_descr().column(leaf).physical_type() != Type::INT96
    {
        return Ok(false);
    }
    for group in 0..reader.num_row_groups() {
        let column = reader.get_row_group(group)?.get_column_reader(leaf)?;
        let ColumnReader::Int96ColumnReader(mut column) = column else { break };
        loop {
            let (mut defined, mut repeated, mut values) = (Vec::new(), Vec::new(), Vec::new());
            let (_, _, levels) = column.read_records(
                BATCH_ROWS,
                Some(&mut defined),
                Some(&mut repeated),
                &mut values,
            )?;
            if values
                .iter()
                .any(|it| it.to_seconds().unsigned_abs() >= i64::MAX as u64 / 1_000_000_000)
            {
                return Ok(true);
            }
            if levels == 0 && values.is_empty() {
                break;
            }
        }
    }
    Ok(false)
}

/// The field with a coarser unit for each leaf, in order, for which `overflows` says so.
fn in_microseconds(field: &FieldRef, overflows: &mut dyn Iterator<Item = bool>) -> FieldRef {
    use DataType::*;
    let data_type = match field.data_type() {
        List(item) => List(in_microseconds(item, overflows)),
        LargeList(item) => LargeList(in_microseconds(item, overflows)),
        FixedSizeList(item, size) => FixedSizeList(in_microseconds(item, overflows), *size),
        Map(entries, is_sorted) => Map(in_microseconds(entries, overflows), *is_sorted),
        Struct(fields) => Struct(fields.iter().map(|it| in_microseconds(it, overflows)).collect()),
        leaf => match (overflows.next(), leaf) {
            (Some(true), Timestamp(TimeUnit::Nanosecond, zone)) => {
                Timestamp(TimeUnit::Microsecond, zone.clone())
            }
            _ => leaf.clone(),
        },
    };
    Arc::new(field.as_ref().clone().with_data_type(data_type))
}
