//! `import --append`, and the tables of any SQLite file.

use crate::support::Scratch;

#[test]
fn append_matches_columns_by_name_and_keeps_text_as_written() {
    let scratch = Scratch::new();
    scratch.write("may.csv", "Release,Users,Note\nbeta,1,\n");
    scratch.write("june.csv", "users,release\n2,3.10\n");
    scratch.write("july.csv", "Note\n5\n");
    scratch.ok(&["import", "may.csv", "june.csv", "--as", "t", "--append"]);
    let run = scratch.ok(&["import", "june.csv", "july.csv", "--as", "t", "--append"]);
    assert!(run.stderr.contains("have no \"Note\""), "{}", run.stderr);
    assert_eq!(
        scratch.sql("SELECT Release, Users, typeof(Note) FROM t"),
        ["beta|1|null", "3.10|2|null", "3.10|2|null", "||integer"]
    );
}

#[test]
fn a_typed_type_wins_over_the_text_column_that_is_appended_to() {
    let scratch = Scratch::new();
    scratch.write("may.csv", "Release\nbeta\n");
    scratch.write("june.csv", "Release\n3.10\n");
    scratch.ok(&["import", "may.csv", "--as", "t"]);
    scratch.ok(&["import", "june.csv", "--as", "t", "--append", "--type", "release=real"]);
    assert_eq!(scratch.sql("SELECT Release FROM t"), ["beta", "3.1"]);
}

#[test]
fn rows_that_do_not_fit_are_refused_and_none_are_added() {
    let scratch = Scratch::new();
    scratch.write("t.csv", "Zip\n12345\n");
    scratch.ok(&["import", "t.csv"]);
    for (content, cause) in [("Zip\n01234\n", "\"01234\""), ("City\nLima\n", "no column \"City\"")]
    {
        scratch.write("bad.csv", content);
        let error = scratch.error(&["import", "t.csv", "bad.csv", "--as", "t", "--append"]);
        assert!(error.contains(cause), "{error}");
        assert_eq!(scratch.sql("SELECT * FROM t"), ["12345"]);
    }
}

#[test]
fn any_sqlite_files_tables_come_in_beside_the_crawl() {
    let scratch = Scratch::sample();
    let script = "CREATE TABLE \"order\" (id INTEGER PRIMARY KEY AUTOINCREMENT, code TEXT, image);
                  INSERT INTO \"order\" VALUES (1, '12', x'00ff');
                  CREATE TABLE pages (path); INSERT INTO pages VALUES ('/a');
                  CREATE VIEW ids AS SELECT id FROM \"order\"";
    rusqlite::Connection::open(scratch.dir().join("shop.db"))
        .unwrap()
        .execute_batch(script)
        .unwrap();
    assert!(scratch.ok(&["import", "shop.db"]).stderr.contains("left out ids"));
    assert_eq!(scratch.sql("SELECT id, typeof(code), image FROM \"order\""), ["1|text|00ff"]);
    assert_eq!(scratch.sql("SELECT * FROM shop_pages"), ["/a"]);
    assert_eq!(scratch.pages().len(), 5);

    assert!(scratch.error(&["import", "shop.db", "--as", "t"]).contains("--sheet"));
    scratch.ok(&["import", "shop.db", "--sheet", "ids", "--as", "t"]);
    assert_eq!(scratch.sql("SELECT * FROM t"), ["1"]);
    assert_eq!(scratch.rows(&["table", "shop.db", "--sheet", "pages"]), ["/a"]);
}
