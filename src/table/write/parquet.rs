//! Parquet, each column in whichever encoding makes its first rows smallest.

use std::io::{self, Write};

use arrow_array::RecordBatch;
use arrow_schema::DataType;
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, Encoding, ZstdLevel};
use parquet::errors::Result;
use parquet::file::properties::{WriterProperties, WriterPropertiesBuilder};
use parquet::schema::types::ColumnPath;

use super::spool::Batches;

/// A row group is held in memory until it is whole.
const ROW_GROUP_BYTES: usize = 64 << 20;
const ZSTD_LEVEL: i32 = 3;

pub(super) fn write(out: impl Write + Send, mut batches: Batches) -> Result<()> {
    let mut batch = batches.next()?;
    let mut properties = common_properties()?;
    if let Some(first) = &batch {
        for (column, field) in batches.schema.fields().iter().enumerate() {
            let encoding = smallest_encoding(&first.project(&[column])?)?;
            properties = with_encoding(properties, field.name(), encoding);
        }
    }
    let mut writer = ArrowWriter::try_new(out, batches.schema.clone(), Some(properties.build()))?;
    while let Some(rows) = batch {
        writer.write(&rows)?;
        batch = batches.next()?;
    }
    Ok(writer.into_inner()?.flush()?)
}

fn common_properties() -> Result<WriterPropertiesBuilder> {
    Ok(WriterProperties::builder()
        .set_compression(Compression::ZSTD(ZstdLevel::try_new(ZSTD_LEVEL)?))
        .set_max_row_group_bytes(Some(ROW_GROUP_BYTES)))
}

/// A dictionary, whose indexes are run-length encoded, suits few distinct values; deltas suit
/// sorted numbers and addresses that share a prefix.
fn smallest_encoding(column: &RecordBatch) -> Result<Encoding> {
    let field = column.schema_ref().field(0);
    let delta = match field.data_type() {
        DataType::Int64 => Some(Encoding::DELTA_BINARY_PACKED),
        DataType::Utf8 | DataType::Binary => Some(Encoding::DELTA_BYTE_ARRAY),
        _ => None,
    };
    let mut best = (usize::MAX, Encoding::PLAIN);
    for encoding in [Encoding::PLAIN, Encoding::RLE_DICTIONARY].into_iter().chain(delta) {
        let properties = with_encoding(common_properties()?, field.name(), encoding).build();
        let mut trial = ArrowWriter::try_new(io::sink(), column.schema(), Some(properties))?;
        trial.write(column)?;
        trial.flush()?;
        best = std::cmp::min_by_key(best, (trial.bytes_written(), encoding), |&(size, _)| size);
    }
    Ok(best.1)
}

fn with_encoding(
    properties: WriterPropertiesBuilder,
    column: &str,
    encoding: Encoding,
) -> WriterPropertiesBuilder {
    let path = ColumnPath::new(vec![column.to_owned()]);
    match encoding {
        Encoding::RLE_DICTIONARY => properties,
        _ => properties
            .set_column_dictionary_enabled(path.clone(), false)
            .set_column_encoding(path, encoding),
    }
}
