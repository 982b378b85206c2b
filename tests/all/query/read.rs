//! `read`. What the Markdown looks like is tested beside the code that writes it.

use crate::support::Scratch;

#[test]
fn a_page_is_read_from_the_file_alone_and_its_links_are_addresses_to_read() {
    let scratch = Scratch::new();
    let pages = [
        ("index.html", "<h1>Home</h1><a href='c%23/tea pot.html'>Pot</a>"),
        ("c#/tea pot.html", "Clay"),
    ];
    scratch.crawl_folder(&pages, &[]);
    std::fs::remove_dir_all(scratch.dir().join("site")).unwrap();
    assert_eq!(
        scratch.ok(&["read", "index.html"]).stdout,
        "# Home\n\n[Pot](c%23/tea%20pot.html)\n"
    );
    assert_eq!(scratch.ok(&["read", "c%23/tea%20pot.html#top"]).stdout, "Clay\n");
}

#[test]
fn a_page_that_only_forwards_is_followed_but_not_round_a_circle() {
    let scratch = Scratch::new();
    let [a, b, c, d] = ["b", "index", "d", "c"]
        .map(|to| format!("<meta http-equiv=refresh content='0;url={to}.html'>Moved"));
    let pages =
        [("index.html", "Tea"), ("a.html", &a), ("b.html", &b), ("c.html", &c), ("d.html", &d)];
    scratch.crawl_folder(&pages, &[]);
    let followed = scratch.ok(&["read", "a.html"]);
    assert_eq!(followed.stdout, "Tea\n");
    assert_eq!(followed.stderr, "a.html forwards to index.html, which is shown.\n");
    let circle = scratch.ok(&["read", "c.html"]);
    assert_eq!([circle.stdout, circle.stderr], ["Moved\n", ""]);
}

#[test]
fn a_page_that_forwards_is_shown_itself_if_it_has_something_to_read() {
    let scratch = Scratch::new();
    let text = ["word"; 51].join(" ");
    let page = format!("<meta http-equiv=refresh content='0;url=index.html'>{text}");
    scratch.crawl_folder(&[("index.html", "Tea"), ("a.html", &page)], &[]);
    assert_eq!(scratch.ok(&["read", "a.html"]).stdout, text + "\n");
}

#[test]
fn an_address_without_text_is_an_error() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "<a href=gone.html>Gone</a>")], &[]);
    assert!(scratch.error(&["read", "indx.html"]).contains("did you mean index.html?"));
    assert!(scratch.error(&["read", "gone.html"]).contains("no text of gone.html: 404 Not Found"));
}

#[test]
fn a_refresh_replaces_the_structure_even_if_the_words_are_the_same() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", "<pre>a b</pre>")], &[]);
    scratch.crawl_folder(&[("index.html", "<pre>a\n  b</pre>")], &[]);
    assert_eq!(scratch.ok(&["read", "index.html"]).stdout, "```\na\n  b\n```\n");
}

#[test]
fn a_password_is_masked_in_code_and_in_every_link() {
    let scratch = Scratch::new();
    let address = "https://ann:hunter2@host.test/";
    let page = format!(
        "<a href=https://host.test/>1</a><a href={address}>{address}</a><pre>get  {address}</pre>"
    );
    scratch.crawl_folder(&[("index.html", &page)], &[]);
    let shown = scratch.ok(&["read", "index.html"]).stdout;
    assert!(
        shown.contains("get  https://ann:*******@host.test/") && !shown.contains("hunter2"),
        "{shown}"
    );
}

const KILNS: &str =
    "<h1>Kilns</h1><h2 id=firing>Firing</h2>slowly<h2 id=cooling>Cooling down</h2>overnight";

#[test]
fn an_unknown_page_or_fragment_gets_the_nearest_ones() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("guide/kilns.html", KILNS), ("api/kiln.html", "x")], &[]);
    for (typed, remedy) in [
        ("kilns", "did you mean guide/kilns.html? Also close: api/kiln.html"),
        ("old/place/kilns.html#firing", "did you mean guide/kilns.html?"),
        ("guide/kilns.html#fireing", "did you mean #firing?"),
        ("guide/kilns.html#Cooling down", "did you mean #cooling?"),
        ("guide/kilns.html#zz", "its sections begin with #:1, #firing, #cooling"),
    ] {
        let message = scratch.error(&["read", typed]);
        assert!(message.contains(remedy), "{message}");
    }
}

#[test]
fn a_fragment_goes_along_with_a_redirect_unless_that_names_its_own() {
    let scratch = Scratch::new();
    let stub = "<meta http-equiv=refresh content='0;url=c%23.html#cooling'>";
    let index = "<a href=old>a</a> <a href=older>b</a>";
    let rules = "/old /c%23.html\n/older /c%23.html#cooling";
    let files =
        [("index.html", index), ("c#.html", KILNS), ("stub.html", stub), ("_redirects", rules)];
    scratch.crawl_folder(&files, &[]);
    let read = |address| scratch.ok(&["read", address]).stdout;
    assert_eq!(["c#.html#firing", "/old#firing"].map(read), ["## Firing\n\nslowly\n"; 2]);
    assert_eq!(["older#firing", "stub.html"].map(read), ["## Cooling down\n\novernight\n"; 2]);
}

#[test]
fn the_prompt_reads_a_hits_section_in_every_rank() {
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", KILNS)], &[]);
    let input = ":read 1\novernight\n:read 1\n:read 2\n:rank best\nfire slowly\n:read\n:read index.html#cooling\n";
    let run = scratch.run_with_input(&["search", "-f", "jsonl"], input);
    let read = run.stdout.lines().filter(|line| !line.is_empty() && !line.starts_with('{'));
    let cooling = ["## Cooling down", "overnight"];
    assert_eq!(Vec::from_iter(read), [cooling, ["## Firing", "slowly"], cooling].concat());
    assert!(
        run.stderr.contains("search first") && run.stderr.contains("no result 2"),
        "{}",
        run.stderr
    );
}

#[test]
fn among_several_crawls_a_site_is_needed_only_for_a_page_that_several_have() {
    let scratch = Scratch::new();
    scratch.write("tea/green.html", "sencha");
    for name in ["tea", "coffee"] {
        scratch.write(&format!("{name}/index.html"), format!("{name} <a href=green.html></a>"));
        scratch.ok(&["crawl", name, "--db", &format!("{name}.db")]);
    }
    let args =
        |rest: &[&'static str]| [&["--db", "coffee.db", "read", "--db", "tea.db"], rest].concat();
    assert_eq!(scratch.ok(&args(&["green.html"])).stdout, "sencha\n");
    assert_eq!(scratch.ok(&args(&["index.html", "--site", "coffee"])).stdout, "coffee\n");
    assert!(
        scratch
            .error(&args(&["index.html"]))
            .contains("index.html: coffee, tea; choose one with --site")
    );
    assert!(scratch.error(&args(&["index.html", "--site", "tee"])).contains("did you mean tea?"));
    assert!(
        scratch
            .error(&["report", "summary", "--db", "tea.db", "--db", "coffee.db"])
            .contains("more than once")
    );
}

#[test]
fn a_hit_on_a_term_without_an_anchor_is_read_as_that_definition() {
    let scratch = Scratch::new();
    let page = "<title>fire</title><h2 id=options>Options</h2><dl><dt>--cone<dd>How hot.\
                <dt>-s<dt>--soak<dd>How long to hold.<dt>--vent<dd>Lets air in.</dl>";
    scratch.crawl_folder(&[("fire.html", page)], &[]);
    let run = scratch.run_with_input(&["search", "-f", "jsonl"], "fire soak\n:read 1\n");
    assert!(
        run.stdout.ends_with("}\n**-s**\n\n**--soak**\n\nHow long to hold.\n"),
        "{}",
        run.stdout
    );
}
