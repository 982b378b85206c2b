//! Numbers as people write them, and the flags that overrule the reader.

use super::reading::read;

/// The values of the last column, as JSON, and the notes.
fn last_column(content: &str, flags: &[&str]) -> (String, String) {
    let run = read(content, flags);
    let values =
        run.stdout.lines().map(|line| line.rsplit_once("\":").unwrap().1.trim_end_matches('}'));
    (values.collect::<Vec<_>>().join(" "), run.stderr)
}

#[test]
fn words_for_null_count_only_among_numbers() {
    for (content, expected) in [
        ("v\n4.5\nNaN\nna\nN/A\n#N/A\nNULL\n", "4.5 null null null null null"),
        (
            "v\n#DIV/0!\n#VALUE!\n#NAME?\n#¡REF!\n#NV\nErr:502\n2\n",
            "null null null null null null 2",
        ),
        ("v\n#REF!\nES\n", r##""#REF!" "ES""##),
        ("v\nNA\nES\n", r#""NA" "ES""#),
        ("v\nNA\n", r#""NA""#),
    ] {
        assert_eq!(last_column(content, &[]), (expected.into(), String::new()));
    }
    assert_eq!(last_column("v\n1\n-\n-99\n", &["--null", "-", "--null", "-99"]).0, "1 null null");
    assert_eq!(last_column("v\n1\nNA\n", &["--type", "v=text"]).0, r#""1" "NA""#);
}

#[test]
fn the_whole_file_decides_the_decimal_mark() {
    for (content, expected) in [
        ("a;v\n3,5;1.200\n1;45\n", "1200 45"),
        ("a;v\n3.5;1.200\n1;45\n", "1.2 45.0"),
        ("a;v\n3.5;1,200\n", "1200"),
        ("a;v\n3,5;1,200\n", "1.2"),
        ("a;v\nx;1.234,5\nx;−2\n", "1234.5 -2.0"),
        ("a;v\nx;1,234,567\nx;12,34,567\n", "1234567 1234567"),
        ("a;v\nx;1\u{202f}200,5\nx;1'000\n", "1200.5 1000.0"),
        ("a,v\nx,1.200\n", "1.2"),
        ("a;v\nx;192.168.100.200\n", r#""192.168.100.200""#),
        ("a;v\nx;14.03.2024\n", r#""14.03.2024""#),
    ] {
        assert_eq!(last_column(content, &[]), (expected.into(), String::new()), "{content:?}");
    }
}

#[test]
fn each_doubt_names_a_flag_that_settles_it() {
    for (content, flags, before, after) in [
        ("a;v\nx;1,200\n", ["--decimal", "."], r#""1,200""#, "1200"),
        ("a;v\nx;1.200\n", ["--decimal", ","], "1.2", "1200"),
        ("v\n9%\n12.5%\n", ["--type", "v=real"], r#""9%" "12.5%""#, "9.0 12.5"),
        ("v\n-$4.99\n(2)\n0\n", ["--type", "v=real"], r#""-$4.99" "(2)" "0""#, "-4.99 -2.0 0.0"),
        ("a;v\nx;1 200,5 €\n", ["--type", "v=real"], r#""1 200,5 €""#, "1200.5"),
        ("v\n３．５\n2-\n", ["--type", "v=real"], r#""３．５" "2-""#, "3.5 -2.0"),
        ("v\n7\n12E3\n", ["--type", "v=real"], r#""7" "12E3""#, "7.0 12000.0"),
        ("v\n3.1\n3.10\n", ["--type", "v=text"], "3.1 3.1", r#""3.1" "3.10""#),
    ] {
        let (values, notes) = last_column(content, &[]);
        assert!(values == before && notes.contains(&flags.join(" ")), "{values}: {notes}");
        assert_eq!(last_column(content, &flags), (after.into(), String::new()));
    }
}

#[test]
fn a_type_that_does_not_fit_is_refused_with_the_cell() {
    for (content, flag, message) in [
        ("v\n1\n2.5\n", "v=integer", "\"2.5\" on line 3 is not an integer"),
        ("v\n1\nmany\n", "V=real", "\"many\" on line 3 is not a number"),
        ("a;v\nx;$1,200\n", "v=real", "--decimal"),
        ("v\n1\n", "w=real", "no column \"w\"; choose from v"),
    ] {
        let run = read(content, &["--type", flag]);
        assert!(run.code == 2 && run.stderr.contains(message), "{}", run.stderr);
    }
    assert_eq!(last_column("v\n007\n2.0\n", &["--type", "v=integer"]).0, "7 2");
}
