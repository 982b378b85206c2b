//! `mcp`: the protocol, and the four tools.

use std::process::Command;

use serde_json::{Value, json};

use crate::support::Scratch;

const KILNS: &str = "<title>Kilns</title><h2 id=firing>Firing</h2>Heat slowly.\
                     <h2>Cooling</h2>Wait overnight, then <a href=glaze.html>glaze</a>.";

fn kilns() -> Scratch {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", KILNS)], &[]);
    scratch
}

fn replies(scratch: &Scratch, flags: &[&str], input: &str) -> Vec<Value> {
    let run = scratch.run_with_input(&[&["mcp"], flags].concat(), input);
    assert_eq!(run.code, 0, "{}", run.stderr);
    run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn request(method: &str, params: Value) -> String {
    format!("{}\n", json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}))
}

/// A tool's answer, or its complaint.
fn call_with(
    scratch: &Scratch,
    flags: &[&str],
    tool: &str,
    arguments: Value,
) -> Result<String, String> {
    let input = request("tools/call", json!({"name": tool, "arguments": arguments}));
    let result = &replies(scratch, flags, &input)[0]["result"];
    let text = result["content"][0]["text"].as_str().unwrap().to_owned();
    assert!(text.chars().count() <= 8000);
    if result["isError"] == true { Err(text) } else { Ok(text) }
}

fn call(scratch: &Scratch, tool: &str, arguments: Value) -> Result<String, String> {
    call_with(scratch, &[], tool, arguments)
}

#[test]
#[ignore = "needs Python's mcp"]
fn a_real_client_of_each_era_is_served() {
    let scratch = kilns();
    for (mode, revision) in [("auto", "2026-07-28"), ("legacy", "2025-11-25")] {
        let script = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/all/mcp_client.py");
        let mut client = Command::new("python3");
        client.args([script, env!("CARGO_BIN_EXE_crawlite"), mode]).current_dir(scratch.dir());
        let output = client.output().unwrap();
        assert_eq!(
            String::from_utf8_lossy(&output.stdout),
            format!(
                "{revision} True\nsearch read sql findings\n## Firing Heat slowly.\nTitle Kilns\nerror\n"
            ),
            "{}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn an_older_client_gets_its_own_revision_and_an_unknown_one_is_refused() {
    let revision = |name| json!({"_meta": {"io.modelcontextprotocol/protocolVersion": name}});
    let input = [
        request("initialize", json!({"protocolVersion": "2024-11-05"})),
        request("ping", json!({})),
        request("tools/list", revision("2099-01-01")),
    ];
    let replies = replies(&kilns(), &[], &input.concat());
    assert_eq!(replies[0]["result"]["protocolVersion"], "2024-11-05");
    assert!(
        replies[0]["result"]["instructions"]
            .as_str()
            .unwrap()
            .contains("- Keywords (Url, Word, Freq)")
    );
    assert_eq!(replies[1]["result"], json!({}));
    assert_eq!(replies[2]["error"]["data"]["supported"], json!(["2026-07-28"]));
}

#[test]
fn a_malformed_message_gets_an_error_and_the_server_goes_on() {
    let input = [
        "{\"jsonrpc\n\n7\n[]\n{\"id\":2,\"method\":\"ping\"}\n".to_owned(),
        "{\"jsonrpc\":\"2.0\",\"method\":\"notifications/initialized\"}\r\n".to_owned(),
        "[".repeat(2_000_000) + "\n",
        request("resources/list", json!({})),
        request("tools/call", json!([])),
        request("ping", json!({})),
    ];
    let codes =
        replies(&kilns(), &[], &input.concat()).into_iter().map(|it| it["error"]["code"].clone());
    assert_eq!(
        Value::from_iter(codes),
        json!([-32700, -32600, -32600, -32600, -32600, -32601, -32602, null])
    );
}

#[test]
fn a_hits_address_is_one_that_read_takes_even_without_an_anchor() {
    let scratch = kilns();
    let hits = call(&scratch, "search", json!({"query": "overnight"})).unwrap();
    assert_eq!(
        hits,
        "1. Kilns › Cooling\n   address: index.html#:2\n   Wait overnight, then glaze.\n"
    );
    let section = call(&scratch, "read", json!({"address": "index.html#:2"})).unwrap();
    assert_eq!(section, "## Cooling\n\nWait overnight, then [glaze](glaze.html).\n");
    for arguments in
        [json!({}), json!({"adress": "x"}), json!({"address": "index.html", "offset": 999})]
    {
        assert!(call(&scratch, "read", arguments).is_err());
    }
}

#[test]
fn a_hit_deep_in_a_long_section_is_read_from_there() {
    let scratch = Scratch::new();
    let filler = "<p>Pour and wait.".repeat(1000);
    scratch.crawl_folder(
        &[("index.html", &format!("<h1 id=t>Tea</h1>{filler}<p>Add the oolong.{filler}"))],
        &[],
    );
    let hits = call(&scratch, "search", json!({"query": "oolong"})).unwrap();
    let address = hits.lines().find_map(|line| line.strip_prefix("   address: ")).unwrap();
    let piece = call(&scratch, "read", json!({"address": address})).unwrap();
    let (header, text) = piece.split_once('\n').unwrap();
    assert!(header.starts_with("[This begins at offset 16007,"), "{header}");
    assert!(text.starts_with("Add the oolong."));
}

#[test]
fn the_pieces_of_a_long_answer_add_up_to_all_of_it() {
    let scratch = Scratch::new();
    let page = format!("{}<p>{}", "<p>Viele Wörter.".repeat(900), "語".repeat(9000));
    scratch.crawl_folder(&[("index.html", &page)], &[]);
    let (mut whole, mut offset) = (String::new(), Some(0));
    while let Some(from) = offset {
        let piece =
            call(&scratch, "read", json!({"address": "index.html", "offset": from})).unwrap();
        let (text, footer) = piece
            .split_once("\n[The answer goes on: call again with offset ")
            .unwrap_or((&piece, ""));
        whole += text;
        offset = footer.split('.').next().unwrap().parse::<usize>().ok();
    }
    assert_eq!(whole, scratch.ok(&["read", "index.html"]).stdout);
}

#[test]
fn sql_only_reads_and_has_the_limits_of_the_sql_box() {
    let scratch = kilns();
    let sql = |query: &str| call(&scratch, "sql", json!({"query": query}));
    let endless = "WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n)";
    assert!(
        sql(&format!("{endless} SELECT i FROM n"))
            .unwrap()
            .starts_with("Only the first 10,000 rows")
    );
    assert!(sql(&format!("{endless} SELECT max(i) FROM n")).unwrap_err().contains("4 seconds"));
    assert!(sql("SELECT zeroblob(9000000)").unwrap_err().contains("8 MB"));
    for query in ["DELETE FROM Keywords", "ATTACH 'new.db' AS new", "VACUUM INTO 'new.db'"] {
        assert!(sql(query).is_err(), "{query}");
    }
    assert_eq!(scratch.files(), ["site", "web.db"]);
}

#[test]
fn findings_are_those_of_check_and_an_agent_names_no_file() {
    let scratch = kilns();
    let findings = call(&scratch, "findings", json!({})).unwrap();
    assert!(
        findings.starts_with("1 finding")
            && findings.ends_with(&scratch.exits(1, &["check"]).stdout)
    );
    scratch.write("own.sql", "SELECT Url FROM Pages");
    assert!(call(&scratch, "findings", json!({"audit": "own.sql"})).is_err());
    scratch.write("crawlite.toml", "[check]\nignore-target = ['glaze']");
    assert!(call(&scratch, "findings", Value::Null).unwrap().starts_with("No findings"));
}

#[test]
fn several_crawls_are_searched_together_and_told_apart_by_site() {
    let scratch = kilns();
    scratch.ok(&["crawl", crate::support::SAMPLE_SITE, "--db", "cities.db"]);
    let call = |tool, arguments| {
        call_with(&scratch, &["--db", "web.db", "--db", "cities.db"], tool, arguments)
    };
    let hits = call("search", json!({"query": "Paris overnight"})).unwrap();
    assert!(hits.contains("site: web") && hits.contains("site: cities"), "{hits}");
    let count = "SELECT COUNT(*) AS n FROM Pages";
    assert_eq!(
        call("sql", json!({"query": count})).unwrap_err(),
        "site: name one of the sites: web, cities"
    );
    assert_eq!(call("sql", json!({"query": count, "site": "cities"})).unwrap(), "n\n5\n");
}
