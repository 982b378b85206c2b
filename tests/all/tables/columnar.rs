//! Parquet and Feather, both ways.

use std::fs::{self, File};
use std::sync::Arc;

use arrow_array::types::{Int8Type, Int32Type};
use arrow_array::*;
use crawlite::table::{ReadOptions, Table, Value};
use parquet::arrow::ArrowWriter;
use parquet::basic::{Compression, Encoding};
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{FileReader, SerializedFileReader};

use crate::support::Scratch;

#[test]
fn values_nulls_and_empty_tables_survive_the_round_trip() {
    let scratch = Scratch::new();
    for csv in ["i,r,t,none\n9007199254740993,0.1,é,\n,,,\n-1,2.0,007,\n", "only,names\n"] {
        scratch.write("t.csv", csv);
        let json = |file| scratch.ok(&["table", file, "-f", "json"]).stdout;
        for file in ["t.parquet", "t.feather"] {
            scratch.ok(&["table", "t.csv", "-o", file]);
            assert_eq!(json(file), json("t.csv"));
        }
    }
}

#[test]
fn a_type_that_first_shows_in_the_last_row_loses_nothing() {
    let scratch = Scratch::sample();
    let query = "WITH RECURSIVE n (i) AS (VALUES (1) UNION ALL SELECT i + 1 FROM n LIMIT 70000)
                 SELECT NULL AS late, 1 AS widened, 1 AS mixed, 9223372036854775807 AS huge FROM n
                 UNION ALL VALUES (5, 0.5, 'x', 0.5)";
    scratch.ok(&["table", query, "-o", "t.parquet"]);
    let path = scratch.dir().join("t.parquet");
    let table = Table::open(&path, &ReadOptions::default()).unwrap();
    let row = |row| [0, 1, 2, 3].map(|column| table.value(row, column));
    assert_eq!(row(0), [Value::Null, 1.0.into(), "1".into(), "9223372036854775807".into()]);
    assert_eq!(row(70_000), [5.into(), 0.5.into(), "x".into(), "0.5".into()]);
}

#[test]
fn each_parquet_column_gets_the_encoding_that_suits_it() {
    let scratch = Scratch::new();
    let city = |n: u64| {
        ["Paris", "Quito", "Lima"][xxhash_rust::xxh3::xxh3_64(&n.to_le_bytes()) as usize % 3]
    };
    let rows: String = (0..5000).map(|n| format!("{n},{}\n", city(n))).collect();
    scratch.write("t.csv", format!("id,city\n{rows}"));
    scratch.ok(&["table", "t.csv", "-o", "t.parquet"]);
    let file =
        SerializedFileReader::new(File::open(scratch.dir().join("t.parquet")).unwrap()).unwrap();
    for (at, wanted) in
        [Encoding::DELTA_BINARY_PACKED, Encoding::RLE_DICTIONARY].into_iter().enumerate()
    {
        let column = file.metadata().row_group(0).column(at);
        assert!(column.encodings().any(|encoding| encoding == wanted), "{wanted}");
    }
}

#[test]
fn other_programs_types_and_codecs_are_read() {
    let list = ListArray::from_iter_primitive::<Int32Type, _, _>([Some([Some(1), None])]);
    let price = Decimal128Array::from(vec![1999]).with_precision_and_scale(6, 2).unwrap();
    let batch = RecordBatch::try_from_iter([
        ("day", Arc::new(Date32Array::from(vec![-1])) as ArrayRef),
        ("at", Arc::new(TimestampMillisecondArray::from(vec![1500]).with_timezone("Europe/Paris"))),
        ("flag", Arc::new(BooleanArray::from(vec![true]))),
        ("small", Arc::new(Float32Array::from(vec![0.1]))),
        ("big", Arc::new(UInt64Array::from(vec![u64::MAX]))),
        ("kind", Arc::new(DictionaryArray::<Int8Type>::from_iter(["page"]))),
        ("price", Arc::new(price)),
        ("list", Arc::new(list)),
    ])
    .unwrap();
    let scratch = Scratch::new();
    for codec in [Compression::SNAPPY, Compression::LZ4_RAW, Compression::GZIP(Default::default())]
    {
        let file = File::create(scratch.dir().join("t.parquet")).unwrap();
        let properties = WriterProperties::builder().set_compression(codec).build();
        let mut writer = ArrowWriter::try_new(file, batch.schema(), Some(properties)).unwrap();
        writer.write(&batch).unwrap();
        writer.close().unwrap();
        assert_eq!(
            scratch.rows(&["table", "t.parquet"]),
            ["1969-12-31|1970-01-01T00:00:01.500Z|1|0.1|18446744073709551615|page|19.99|[1,null]"]
        );
    }
}

#[test]
fn a_file_cut_short_is_refused_by_name() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "a\n1\n");
    for file in ["t.parquet", "t.feather"] {
        scratch.ok(&["table", "t.csv", "-o", file]);
        let bytes = fs::read(scratch.dir().join(file)).unwrap();
        scratch.write(file, &bytes[..bytes.len() / 2]);
        assert!(scratch.error(&["table", file]).contains(&format!("{file}: it is not a readable")));
    }
}

#[test]
fn a_decimal_is_a_number_only_with_all_its_digits() {
    let scratch = Scratch::new();
    let cents = [900_719_925_474_099_300, 9_007_199_254_740_993, 1050, 10i128.pow(22) + 100];
    let price = Decimal128Array::from(cents.to_vec()).with_precision_and_scale(30, 2).unwrap();
    let batch = RecordBatch::try_from_iter([("price", Arc::new(price) as ArrayRef)]).unwrap();
    let file = File::create(scratch.dir().join("t.parquet")).unwrap();
    let mut writer = ArrowWriter::try_new(file, batch.schema(), None).unwrap();
    writer.write(&batch).unwrap();
    writer.close().unwrap();
    let expected = ["9007199254740993", "90071992547409.93", "10.5", "100000000000000000001.00"];
    assert_eq!(scratch.rows(&["table", "t.parquet"]), expected);
}

#[test]
fn sparks_timestamps_keep_far_dates_and_near_nanoseconds() {
    use parquet::data_type::{Int96, Int96Type};
    let scratch = Scratch::new();
    let schema = "message m { required int96 near; required int96 far; }";
    let schema = Arc::new(parquet::schema::parser::parse_message_type(schema).unwrap());
    let file = File::create(scratch.dir().join("t.parquet")).unwrap();
    let mut writer =
        parquet::file::writer::SerializedFileWriter::new(file, schema, Default::default()).unwrap();
    let mut group = writer.next_row_group().unwrap();
    // Nanoseconds in two halves, then the Julian day.
    for parts in [[1, 0, 2_440_588], [0, 0, 5_373_484]] {
        let mut column = group.next_column().unwrap().unwrap();
        column
            .typed::<Int96Type>()
            .write_batch(&[Int96::from(parts.to_vec())], None, None)
            .unwrap();
        column.close().unwrap();
    }
    group.close().unwrap();
    writer.close().unwrap();
    assert_eq!(
        scratch.rows(&["table", "t.parquet"]),
        ["1970-01-01T00:00:00.000000001|9999-12-31T00:00:00"]
    );
}

#[test]
fn a_footer_that_says_no_rows_hides_none() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "a\n1\n2\n3\n");
    scratch.ok(&["table", "t.csv", "-o", "t.parquet"]);
    let mut bytes = fs::read(scratch.dir().join("t.parquet")).unwrap();
    // In Thrift's compact form: the number of rows, 3, and then a list of one row group.
    let at = bytes.windows(4).position(|it| it == [0x16, 6, 0x19, 0x1c]).unwrap();
    bytes[at + 1] = 0;
    let file = File::open(scratch.write("t.parquet", bytes)).unwrap();
    assert_eq!(SerializedFileReader::new(file).unwrap().metadata().file_metadata().num_rows(), 0);
    assert_eq!(scratch.rows(&["table", "t.parquet"]), ["1", "2", "3"]);
}
