//! Every algorithm, partitioning and kind on random tables, held equal to SQL written apart from
//! the product's own.

use crawlite::join::{Algorithm, Join, Kind, Partitioning};
use crawlite::table::{RowSink, Table, TableBuilder, Value};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed};
use rusqlite::types::ValueRef;
use rusqlite::{Connection, params_from_iter};

use Value::{Blob, Integer, Null, Real, Text};

const HUGE: i64 = 1 << 53;
const INTEGERS: &[Value] = &[
    Null,
    Integer(-3),
    Integer(0),
    Integer(1),
    Integer(10),
    Integer(HUGE),
    Integer(HUGE + 1),
    Integer(i64::MAX),
];
const REALS: &[Value] =
    &[Null, Real(-0.0), Real(1.0), Real(1.5), Real(HUGE as f64), Real(i64::MAX as f64)];
const WORDS: &[Value] = &[Null, Text(""), Text("a"), Text("A"), Text("ab"), Text("b"), Text("1")];
const FIGURES: &[Value] = &[
    Text("1"),
    Text("01"),
    Text(" 1.0 "),
    Text("1e1"),
    Text("+1.5"),
    Text("1x"),
    Text("0x0"),
    Text("inf"),
    Text("9007199254740993"),
];
const MIXED: &[Value] = &[Null, Integer(1), Real(1.5), Text("1"), Text("a"), Blob(b"a"), Blob(b"")];

/// Two key cells for each row.
type Rows = Vec<[Value<'static>; 2]>;

fn rows() -> impl Strategy<Value = Rows> {
    let pool = || select(&[INTEGERS, INTEGERS, WORDS, WORDS, REALS, FIGURES, MIXED][..]);
    (pool(), pool()).prop_flat_map(|(a, b)| prop::collection::vec([select(a), select(b)], 0..24))
}

fn table(rows: &Rows) -> Table {
    let mut builder = TableBuilder::default();
    builder.start(&["a", "b", "n"]).unwrap();
    for (n, &[a, b]) in rows.iter().enumerate() {
        let _ = builder.row(&[a, b, Integer(n as i64)]).unwrap();
    }
    builder.finish()
}

fn sorted(table: &Table) -> Vec<String> {
    let cells = |row| (0..table.columns().len()).map(move |column| table.value(row, column));
    let mut rows: Vec<_> =
        (0..table.len()).map(|row| format!("{:?}", cells(row).collect::<Vec<_>>())).collect();
    rows.sort();
    rows
}

fn bound(value: Value<'_>) -> ValueRef<'_> {
    match value {
        Value::Null => ValueRef::Null,
        Integer(number) => ValueRef::Integer(number),
        Real(number) => ValueRef::Real(number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Blob(bytes) => ValueRef::Blob(bytes),
    }
}

/// Tables `l` and `r`, with each key again as `ka` and `kb`, converted by SQLite's own affinity.
fn database(left: &Rows, right: &Rows, collation: &str) -> Connection {
    let [a, b] = [0, 1].map(|column| {
        let mut cells = left.iter().chain(right).map(|row| row[column]);
        if cells.any(|cell| matches!(cell, Integer(_) | Real(_))) { "NUMERIC" } else { "" }
    });
    let db = Connection::open_in_memory().unwrap();
    for (name, rows) in [("l", left), ("r", right)] {
        let create = format!("CREATE TABLE {name} (a, b, n, ka {a} COLLATE {collation}, kb {b})");
        db.execute_batch(&create).unwrap();
        for (n, &[a, b]) in rows.iter().enumerate() {
            let insert = format!("INSERT INTO {name} VALUES (?1, ?2, ?3, ?1, ?2)");
            db.execute(&insert, params_from_iter([a, b, Integer(n as i64)].map(bound))).unwrap();
        }
    }
    db
}

fn ask(db: &Connection, query: &str) -> Vec<String> {
    let mut statement = db.prepare(query).unwrap();
    let columns = statement.column_count();
    let show = |row: &rusqlite::Row<'_>| {
        let cells = (0..columns).map(|column| crate::support::value(row, column));
        Ok(format!("{:?}", cells.collect::<Vec<_>>()))
    };
    let mut rows: Vec<_> = statement.query_map([], show).unwrap().map(Result::unwrap).collect();
    rows.sort();
    rows
}

fn plans(join: Join, threads: usize) -> Vec<Join> {
    let mut plans = vec![join.clone().algorithm(Algorithm::Sqlite)];
    for algorithm in [Algorithm::NestedLoop, Algorithm::Hash, Algorithm::SortMerge] {
        let serial = join.clone().algorithm(algorithm).threads(threads);
        let partitionings = [Partitioning::Broadcast, Partitioning::Range, Partitioning::Hash];
        plans.extend(partitionings.map(|partitioning| serial.clone().parallel(partitioning)));
        plans.push(serial);
    }
    plans
}

#[track_caller]
fn check(join: &Join, left: &Table, right: &Table, expected: &[String]) {
    assert_eq!(sorted(&join.run(left, right).unwrap()), expected, "{join:?}");
    let mut streamed = TableBuilder::default();
    join.write_to(left, right, &mut streamed).unwrap();
    assert_eq!(sorted(&streamed.finish()), expected, "streamed {join:?}");
}

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(12), failure_persistence: None, ..Config::default() }
}

proptest! {
    #![proptest_config(seeded(96))]

    #[test]
    fn every_plan_gives_the_rows_that_sqlite_does(
        left in rows(),
        right in rows(),
        compound in prop::bool::weighted(0.3),
        ignore_case in prop::bool::weighted(0.3),
        threads in 1..5usize,
    ) {
        let db = database(&left, &right, if ignore_case { "NOCASE" } else { "BINARY" });
        let (left, right) = (table(&left), table(&right));
        let (on, kept) = match compound {
            true => ("l.ka = r.ka AND l.kb = r.kb", "r.n"),
            false => ("l.ka = r.ka", "r.b, r.n"),
        };
        for (kind, rest) in [
            (Kind::Inner, format!(", {kept} FROM l JOIN r ON {on}")),
            (Kind::Left, format!(", {kept} FROM l LEFT JOIN r ON {on}")),
            (Kind::Semi, format!(" FROM l WHERE EXISTS (SELECT 1 FROM r WHERE {on})")),
            (Kind::Anti, format!(" FROM l WHERE NOT EXISTS (SELECT 1 FROM r WHERE {on})")),
            (Kind::Cross, ", r.a, r.b, r.n FROM l, r".to_owned()),
        ] {
            let expected = ask(&db, &format!("SELECT l.a, l.b, l.n{rest}"));
            let mut join = Join::new(kind);
            if kind != Kind::Cross {
                join = if ignore_case { join.on_ignoring_case("a", "a") } else { join.on("a", "a") };
                join = if compound { join.on("b", "b") } else { join };
                let bounded = join.clone().parallel(Partitioning::Range).bounds(["10", "1", "0.5"]);
                check(&bounded, &left, &right, &expected);
            }
            for plan in plans(join, threads) {
                check(&plan, &left, &right, &expected);
            }
        }
    }

    #[test]
    fn every_plan_gives_the_lateral_lists_that_sqlite_does(
        lists in prop::collection::vec(select(&[
            Null, Text("[]"), Text("[10,1,-3,1]"), Text("[0,null,7]"), Text(r#"["b","a","A","c"]"#),
            Text(r#"["ab",10,1.5]"#),
        ][..]), 0..8),
        right in select(vec![INTEGERS, &WORDS[..6]]).prop_flat_map(|it| prop::collection::vec(select(it), 0..12)),
    ) {
        let [left, right]: [Rows; 2] = [lists, right].map(|it| it.iter().map(|&a| [a, Null]).collect());
        let expected = ask(
            &database(&left, &right, "BINARY"),
            "SELECT (SELECT json_group_array(value ORDER BY value) FROM json_each(l.a)
                     WHERE value IN (SELECT a FROM r)), b, n FROM l",
        );
        for plan in plans(Join::new(Kind::Lateral).on("a", "a"), 3) {
            check(&plan, &table(&left), &table(&right), &expected);
        }
    }
}

#[test]
fn tables_larger_than_one_partition_per_thread_agree_too() {
    let keys =
        |modulus: i64| (0..70_000i64).map(|n| [Integer(n * 7 % modulus), Null]).collect::<Rows>();
    let (left, right) = (table(&keys(90_001)), table(&keys(50_021)));
    let race = Join::new(Kind::Left).on("a", "a").threads(2);
    let expected = sorted(&race.clone().algorithm(Algorithm::Sqlite).run(&left, &right).unwrap());
    for partitioning in [Partitioning::Broadcast, Partitioning::Range, Partitioning::Hash] {
        let result = race.clone().parallel(partitioning).run(&left, &right).unwrap();
        assert!(sorted(&result) == expected, "{partitioning}");
    }
}
