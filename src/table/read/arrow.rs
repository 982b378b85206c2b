//! Reads Feather, and Parquet's batches, turning Arrow's many types into SQLite's five.

use std::cell::Cell;
use std::error::Error as StdError;
use std::fs::File;
use std::panic::{AssertUnwindSafe, catch_unwind};

use arrow_array::cast::AsArray;
use arrow_array::types::{Decimal32Type, Decimal64Type, Decimal128Type, Decimal256Type};
use arrow_array::types::{Float16Type, Float32Type, Float64Type};
use arrow_array::{
    Array, RecordBatchReader, downcast_dictionary_array, downcast_integer_array,
    downcast_temporal_array,
};
use arrow_schema::DataType;

use super::allowance::Allowance;
use super::raw::{Origin, RawTable};
use crate::table::{ColumnBuilder, Error, Value, unique_names, write_json};

type Cause = Box<dyn StdError>;

thread_local! {
    static IS_DECODING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread would come from a decoder, and be turned into an error.
pub(crate) fn is_decoding() -> bool {
    IS_DECODING.get()
}

pub(super) fn feather(file: File) -> Result<RawTable, Error> {
    decode("Feather", || {
        let allowance = Allowance::of_file(file.metadata()?.len());
        collect(arrow_ipc::reader::FileReader::try_new_buffered(file, None)?, allowance)
    })
}

/// Runs a decoder. They panic on some damaged files.
pub(super) fn decode(
    format: &'static str,
    read: impl FnOnce() -> Result<RawTable, Cause>,
) -> Result<RawTable, Error> {
    IS_DECODING.set(true);
    let result = catch_unwind(AssertUnwindSafe(read));
    IS_DECODING.set(false);
    let result = result.unwrap_or_else(|_| Err("damaged data".into()));
    result.map_err(|cause| match cause.downcast::<Error>() {
        Ok(own) => *own,
        Err(cause) => Error::Columnar { format, cause: cause.to_string() },
    })
}

pub(super) fn collect(
    batches: impl RecordBatchReader,
    mut allowance: Allowance,
) -> Result<RawTable, Cause> {
    let schema = batches.schema();
    let names = unique_names(&schema.fields().iter().map(|it| it.name()).collect::<Vec<_>>());
    let mut columns: Vec<_> = names.iter().map(|_| ColumnBuilder::default()).collect();
    for batch in batches {
        for ((array, column), name) in batch?.columns().iter().zip(&mut columns).zip(&names) {
            for row in 0..array.len() {
                let mut bytes = 0;
                let mut push = |value: Value<'_>| {
                    bytes = value.heap_bytes();
                    column.push(value);
                };
                cell(array, row, &mut push).ok_or_else(|| {
                    format!("column {name:?} has a {} that is not supported", array.data_type())
                })?;
                allowance.spend(bytes as u64)?;
            }
        }
    }
    let len = columns.first().map_or(0, ColumnBuilder::len);
    let columns = columns.into_iter().map(ColumnBuilder::finish).collect();
    Ok(RawTable::new(names, columns, Origin::Declared, (1..=len as u32).collect()))
}

/// Hands one cell to `take`. Booleans become 0 and 1, dates and times ISO 8601 text (in UTC, with
/// a `Z`, if they have a zone), and lists and structures JSON.
fn cell(array: &dyn Array, row: usize, take: &mut dyn FnMut(Value<'_>)) -> Option<()> {
    use DataType::*;
    let spelt: String;
    let value = match array.data_type() {
        kind if *kind == Null || array.is_null(row) => Value::Null,
        Boolean => Value::Integer(array.as_boolean().value(row).into()),
        Float64 => array.as_primitive::<Float64Type>().value(row).into(),
        // Widening would turn 0.1 into 0.10000000149.
        Float32 => {
            Value::Real(array.as_primitive::<Float32Type>().value(row).to_string().parse().ok()?)
        }
        Float16 => array.as_primitive::<Float16Type>().value(row).to_f64().into(),
        Utf8 => array.as_string::<i32>().value(row).into(),
        LargeUtf8 => array.as_string::<i64>().value(row).into(),
        Utf8View => array.as_string_view().value(row).into(),
        Binary => Value::Blob(array.as_binary::<i32>().value(row)),
        LargeBinary => Value::Blob(array.as_binary::<i64>().value(row)),
        BinaryView => Value::Blob(array.as_binary_view().value(row)),
        FixedSizeBinary(_) => Value::Blob(array.as_fixed_size_binary().value(row)),
        Dictionary(..) => downcast_dictionary_array!(
            array => return cell(array.values(), array.key(row)?, take),
            _ => return None
        ),
        kind if kind.is_integer() => {
            let whole = downcast_integer_array!(
                array => i128::from(array.value(row)),
                _ => return None
            );
            match i64::try_from(whole) {
                Ok(whole) => whole.into(),
                Err(_) => {
                    spelt = whole.to_string();
                    Value::Text(&spelt)
                }
            }
        }
        kind if kind.is_numeric() => {
            spelt = decimal(array, row)?;
            exact_number(&spelt).unwrap_or(Value::Text(&spelt))
        }
        kind => {
            spelt = if kind.is_temporal() { temporal(array, row)? } else { nested(array, row)? };
            Value::Text(&spelt)
        }
    };
    take(value);
    Some(())
}

/// A decimal as a number that shows the same digits, if there is one.
fn exact_number(decimal: &str) -> Option<Value<'static>> {
    let Some((whole, fraction)) = decimal.split_once('.') else {
        return decimal.parse().ok().map(Value::Integer);
    };
    let shortest = decimal.trim_end_matches('0').trim_end_matches('.');
    // Past 2^53 a real stands for several whole numbers.
    let is_exact = |real: &f64| real.abs() < (1u64 << 53) as f64 && real.to_string() == shortest;
    let integer = || whole.parse().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'));
    decimal.parse().ok().filter(is_exact).map(Value::Real).or_else(|| integer().map(Value::Integer))
}

fn decimal(array: &dyn Array, row: usize) -> Option<String> {
    Some(match array.data_type() {
        DataType::Decimal32(..) => array.as_primitive::<Decimal32Type>().value_as_string(row),
        DataType::Decimal64(..) => array.as_primitive::<Decimal64Type>().value_as_string(row),
        DataType::Decimal128(..) => array.as_primitive::<Decimal128Type>().value_as_string(row),
        DataType::Decimal256(..) => array.as_primitive::<Decimal256Type>().value_as_string(row),
        _ => return None,
    })
}

fn temporal(array: &dyn Array, row: usize) -> Option<String> {
    use arrow_array::types::{
        DurationMicrosecondType as Micro, DurationMillisecondType as Milli,
        DurationNanosecondType as Nano, DurationSecondType as Second,
    };
    use arrow_schema::TimeUnit;
    if let DataType::Duration(unit) = array.data_type() {
        let duration = match unit {
            TimeUnit::Second => array.as_primitive::<Second>().value_as_duration(row),
            TimeUnit::Millisecond => array.as_primitive::<Milli>().value_as_duration(row),
            TimeUnit::Microsecond => array.as_primitive::<Micro>().value_as_duration(row),
            TimeUnit::Nanosecond => array.as_primitive::<Nano>().value_as_duration(row),
        };
        return duration.map(|duration| duration.to_string());
    }
    downcast_temporal_array!(
        array => Some(match array.data_type() {
            DataType::Timestamp(_, zone) => {
                let zone = if zone.is_some() { "Z" } else { "" };
                format!("{:?}{zone}", array.value_as_datetime(row)?)
            }
            DataType::Date32 | DataType::Date64 => array.value_as_date(row)?.to_string(),
            _ => array.value_as_time(row)?.to_string(),
        }),
        _ => None
    )
}

fn nested(array: &dyn Array, row: usize) -> Option<String> {
    let json = |array: &dyn Array, row| {
        let is_nested = array.data_type().is_nested() && array.is_valid(row);
        if is_nested {
            return nested(array, row);
        }
        let mut json = Vec::new();
        cell(array, row, &mut |value| drop(write_json(&mut json, value)))?;
        String::from_utf8(json).ok()
    };
    let items = match array.data_type() {
        DataType::List(_) => array.as_list::<i32>().value(row),
        DataType::LargeList(_) => array.as_list::<i64>().value(row),
        DataType::FixedSizeList(..) => array.as_fixed_size_list().value(row),
        DataType::Map(..) => std::sync::Arc::new(array.as_map().value(row)),
        DataType::Struct(fields) => {
            let members = fields.iter().zip(array.as_struct().columns()).map(|(field, array)| {
                Some(format!("{}:{}", serde_json::json!(field.name()), json(array, row)?))
            });
            return Some(format!("{{{}}}", members.collect::<Option<Vec<_>>>()?.join(",")));
        }
        _ => return None,
    };
    let items = (0..items.len()).map(|item| json(&items, item));
    Some(format!("[{}]", items.collect::<Option<Vec<_>>>()?.join(",")))
}
