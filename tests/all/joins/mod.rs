//! The `join` command.

mod addresses;
mod against_sqlite;

use crate::support::Scratch;

/// A scratch folder with `l.csv` and `r.csv`, whose lines are given with spaces between them.
fn with(left: &str, right: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("l.csv", left.replace(' ', "\n"));
    scratch.write("r.csv", right.replace(' ', "\n"));
    scratch
}

fn join(flags: &str) -> Vec<&str> {
    ["join", "l.csv", "r.csv"].into_iter().chain(flags.split(' ')).collect()
}

fn numbers(header: &str, keys: impl Iterator<Item = u64>) -> String {
    keys.fold(header.to_owned(), |text, key| text + &format!(" {key}"))
}

/// The `Left` column of what `--explain` prints.
fn left_shares(explanation: &str) -> Vec<u64> {
    let rows = explanation.lines().skip(3).take_while(|line| !line.starts_with("Phases"));
    rows.map(|row| row.split_whitespace().nth_back(3).unwrap().parse().unwrap()).collect()
}

#[test]
fn files_join_in_the_left_order_without_a_database() {
    let scratch = with("name,id Cy,3 Al,1 Bo, Di,1", "ID,course 1,Art 1,Law ,Gym");
    let expected = ["Cy|3|", "Al|1|Art", "Al|1|Law", "Bo||", "Di|1|Art", "Di|1|Law"];
    for flags in ["--on id --kind left", "--on Id=iD --kind left --algo sort-merge --threads 3"] {
        assert_eq!(scratch.rows(&join(flags)), expected);
    }
    assert!(!scratch.dir().join("web.db").exists());
}

#[test]
fn clashing_names_get_suffixes_and_stay_unique() {
    let scratch = with("k,v,v_right 1,a,b", "k,V 1,c");
    let header = |flags| scratch.ok(&join(flags)).stdout.lines().next().unwrap().to_owned();
    assert_eq!(header("--on k -f csv"), "k,v,v_right,V_right_2");
    assert_eq!(header("--on k -f csv --suffixes _l,_r"), "k,v_l,v_right,V_r");
    assert_eq!(header("--kind cross -f csv"), "k,v,v_right,k_right,V_right_2");
}

#[test]
fn text_meets_a_number_as_a_number_but_other_text_as_text() {
    let scratch = with("k 007 7 x 0", "k 7 0");
    assert_eq!(scratch.rows(&join("--on k")), ["007", "7", "0"]);
    scratch.write("r.csv", "k\n7\nx\n");
    assert_eq!(scratch.rows(&join("--on k")), ["7", "x"]);
}

#[test]
fn a_lateral_list_of_two_numbers_is_not_a_decimal() {
    let scratch = with("who;ids a;10,2 b;1,5 c;", "id 2 5 10 10");
    assert_eq!(scratch.rows(&join("--on ids=id --kind lateral")), ["a|[2,10]", "b|[5]", "c|[]"]);
    scratch.write("l.csv", "who;ids\na;['x']\n");
    assert!(scratch.error(&join("--on ids=id --kind lateral")).contains("row 1 of the left"));
}

#[test]
fn given_bounds_start_their_ranges() {
    let scratch = with("k 1 9 10 19 20 25 30", "k 10");
    let run = scratch.ok(&join("--on k --bounds 20,10 --explain"));
    assert!(run.stderr.contains("10 <= key < 20"), "{}", run.stderr);
    assert_eq!(left_shares(&run.stderr), [2, 2, 3]);
}

#[test]
fn a_small_inputs_partitions_are_listed_by_member() {
    let scratch = with("name,id Al,8 Bo,22 Cy,3", "id 8");
    let listing = "key < 10:\n  left:  8 (Al), 3 (Cy)\n  right: 8\n\
                   10 <= key:\n  left:  22 (Bo)\n  right: none\n";
    let explained = || scratch.ok(&join("--on id --bounds 10 --explain")).stderr;
    assert!(explained().ends_with(listing), "{}", explained());
    scratch.write("r.csv", numbers("id", 0..41).replace(' ', "\n"));
    assert!(!explained().contains("left:"));
}

#[test]
fn sampled_ranges_stay_balanced_when_keys_are_skewed() {
    let scratch = with(&numbers("k", (0..4000u64).map(|n| 1 + n.pow(4) / 1000)), "k 0");
    let run = scratch.ok(&join("--on k --parallel range --threads 4 --explain"));
    let shares = left_shares(&run.stderr);
    assert_eq!(shares.len(), 4);
    assert!(shares.iter().all(|share| (950..1050).contains(share)), "{shares:?}");
}

#[test]
fn broadcast_deals_out_the_larger_side() {
    let flags = join("--on k --parallel broadcast --threads 2 --explain");
    assert_eq!(left_shares(&with("k 1 2 3 4 5", "k 1 2").ok(&flags).stderr), [3, 2]);
    assert_eq!(left_shares(&with("k 1 2", "k 1 2 3 4 5").ok(&flags).stderr), [2, 2]);
}

#[test]
fn a_result_too_large_is_refused_with_its_size() {
    let ones = format!("k{}", " 1".repeat(20_000));
    let scratch = with(&ones, &ones);
    for flags in ["--on k", "--on k --algo sqlite", "--on k --threads 2", "--kind cross"] {
        assert!(scratch.error(&join(flags)).contains("400,000,000 rows"), "{flags}");
    }
    assert_eq!(scratch.rows(&join("--on k --kind semi")).len(), 20_000);
}

#[test]
fn the_comparison_has_every_contestant_and_a_plot() {
    let scratch = with(&numbers("k", 0..64), &numbers("k", 32..128));
    let run = scratch.ok(&join("--on k --compare --plot p.svg -f tsv"));
    let rows: Vec<Vec<_>> = run.stdout.lines().map(|row| row.split('\t').collect()).collect();
    assert_eq!(rows[0], ["Algorithm", "Rows", "Millis", "Speedup", "Agrees"]);
    assert_eq!(rows.len(), 9);
    assert!(rows[1..].iter().all(|row| (row[1], row[4]) == ("32", "yes")), "{rows:?}");
    assert!(run.stderr.contains("INDEX"), "{}", run.stderr);
    let svg = std::fs::read_to_string(scratch.dir().join("p.svg")).unwrap();
    assert_eq!(svg.matches(": N^").count(), 4);
}

#[test]
fn mistaken_settings_name_their_remedy() {
    let scratch = with("k,v 1,a", "k 1");
    for (flags, remedy) in [
        ("--on v", "in the right table, there is no column \"v\"; choose from k"),
        ("--kind left", "--on"),
        ("--on k --kind cross", "leave out --on"),
        ("--on k --algo sqlite --parallel hash", "another --algo"),
        ("--on k --bounds ten", "give numbers"),
        ("--on k --parallel hash --bounds 1", "--parallel range"),
        ("--on k --plot p.png", ".svg"),
    ] {
        let message = scratch.error(&join(flags));
        assert!(message.contains(remedy), "{flags}: {message}");
    }
}

#[test]
fn the_indexed_sqlite_in_a_race_uses_the_index_that_was_built_for_it() {
    let scratch = Scratch::new();
    // With so many rows for each key, SQLite's planner would rather index the left side itself.
    let rows =
        |count: usize| (0..count).map(|row| format!("{},{row}\n", row % 5)).collect::<String>();
    scratch.write("left.csv", format!("key,a\n{}", rows(50)));
    scratch.write("right.csv", format!("key,b\n{}", rows(2000)));
    let run = scratch.ok(&["join", "left.csv", "right.csv", "--on", "key", "--compare"]);
    let (with_index, _) = run.stderr.split_once("Without:").unwrap();
    assert!(with_index.contains("SEARCH r USING INDEX r_by_key"), "{with_index}");
}
