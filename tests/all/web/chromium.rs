//! The pages as a person uses them, in a real browser.

use serde_json::json;

use super::webdriver::{Browser, ENTER, TAB};
use super::{HOSTILE_TITLE, Served, hostile_site, hostile_views, with_query};
use crate::support::Scratch;
use crate::support::server::Server;

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_visitor_searches_follows_links_and_edits_a_report() {
    let scratch = Scratch::sample();
    let (served, browser) = (Served::new(&scratch), Browser::new());
    browser.open(&served.url);
    browser.click("header input");
    browser.press(&format!("Bejing{ENTER}"));
    assert_eq!(browser.text(".remark"), "Searched for 'beijing' instead of 'bejing'.");
    assert_eq!(browser.text(".snippet mark"), "Beijing");
    browser.click(".hits a[href$='one.html']");
    assert_eq!(browser.text(".heading h1"), "Paris");
    browser.click("#out a[href$='two.html']");
    assert_eq!(browser.text("#in li:has([href$='one.html']) q"), "Beijing");

    browser.click("nav a[href='/reports']");
    browser.click("a[href='/reports/total-freq']");
    browser.click("#arg");
    browser.press(&format!("Paris{ENTER}"));
    assert_eq!(browser.text("td"), "8");
    browser.click(".source summary");
    browser.click(".source a");
    assert_eq!(browser.text(".workbench td"), "8");
    assert_eq!(browser.console(), "[]");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_keyboard_is_enough() {
    let scratch = Scratch::sample();
    let (served, browser) = (Served::new(&scratch), Browser::new());
    browser.open(&served.url);
    browser.press(&format!("{TAB}{ENTER}{TAB}"));
    assert_eq!(browser.evaluate("document.activeElement.className"), "tile");

    let lit = "[...document.querySelectorAll('.ring .node .out')]
        .filter(it => getComputedStyle(it).visibility == 'visible').length";
    assert_eq!(browser.evaluate(lit), 0);
    let reaches_graph = (0..20).any(|_| {
        browser.press(TAB);
        browser.evaluate("document.activeElement.matches('.node')") == true
    });
    assert!(reaches_graph);
    assert_eq!(browser.evaluate(lit), 1);
    browser.press(ENTER);
    assert_eq!(browser.text(".heading .address"), "five.html");

    browser.open(&format!("{}/sql", served.url));
    browser.text("textarea:focus");
    browser.press(&format!("SELECT COUNT(*) FROM Hyperlinks{TAB}{ENTER}"));
    assert_eq!(browser.text("td"), "8");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn hostile_text_runs_nothing_and_every_view_fits_a_phone() {
    let scratch = hostile_site();
    scratch.ok(&["export", "site.html"]);
    let file = url::Url::from_file_path(scratch.dir().join("site.html")).unwrap();
    let (served, browser) = (Served::new(&scratch), Browser::new());
    // Escaping has to hold by itself.
    browser.devtools("Page.setBypassCSP", json!({ "enabled": true }));
    for width in [320, 800] {
        let screen =
            json!({ "width": width, "height": 640, "deviceScaleFactor": 1, "mobile": true });
        browser.devtools("Emulation.setDeviceMetricsOverride", screen);
        let views = hostile_views().into_iter().map(|path| format!("{}{path}", served.url));
        for url in views.chain([file.to_string()]) {
            browser.open(&url);
            browser.evaluate("document.querySelectorAll('details').forEach(it => it.open = true)");
            let seen =
                "['ran' in window, document.scripts.length, document.documentElement.scrollWidth]";
            assert_eq!(browser.evaluate(seen), json!([false, 0, width]), "{url}");
        }
    }
    assert_eq!(browser.text("h1"), HOSTILE_TITLE);
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_served_and_the_exported_page_follow_the_colour_scheme() {
    let scratch = Scratch::sample();
    scratch.ok(&["export", "site.html"]);
    let file = url::Url::from_file_path(scratch.dir().join("site.html")).unwrap();
    let (served, browser) = (Served::new(&scratch), Browser::new());
    for url in [&served.url, file.as_str()] {
        browser.open(url);
        for (scheme, is_dark) in [("light", false), ("dark", true)] {
            let feature = json!({ "name": "prefers-color-scheme", "value": scheme });
            browser.devtools("Emulation.setEmulatedMedia", json!({ "features": [feature] }));
            let red = "+getComputedStyle(document.body).backgroundColor.match(/\\d+/)";
            assert_eq!(browser.evaluate(&format!("{red} < 128")), is_dark, "{url}");
        }
    }
    assert_eq!(browser.console(), "[]");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn sql_in_another_sites_link_waits_for_the_run_button() {
    let scratch = Scratch::sample();
    let (served, browser) = (Served::new(&scratch), Browser::new());
    let link = format!("<a href='{}/sql?q=SELECT+6*7' rel=noreferrer>Look</a>", served.url);
    browser.open(&Server::new(&[("/", &link)]).url);
    browser.click("a");
    assert!(browser.text(".notice").as_str().unwrap().contains("has not been run"));
    assert_eq!(browser.evaluate("document.querySelectorAll('td').length"), 0);
    browser.click(".editor button");
    assert_eq!(browser.text("td"), "42");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn after_back_the_field_agrees_with_the_answer() {
    let scratch = Scratch::sample();
    let (served, browser) = (Served::new(&scratch), Browser::new());
    for (path, field, typed) in [
        ("/reports/total-freq?arg=Paris", "#arg", "Paris"),
        ("/search?q=Paris", "main [name=q]", "Paris"),
        ("/sql?q=SELECT+1", "textarea", "SELECT 1"),
    ] {
        browser.open(&format!("{}{path}", served.url));
        browser.click(field);
        browser.press("2");
        browser.evaluate("document.querySelector('main').className = 'left'");
        browser.click("main form button");
        browser.text("main:not(.left)");
        browser.back();
        assert_eq!(browser.evaluate(&format!("document.querySelector('{field}').value")), typed);
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn a_hit_lands_on_its_marked_match_even_deep_in_a_section_or_a_long_line_of_code() {
    let filler = "Pour and wait. ".repeat(2000);
    let page = format!(
        "<h2 id=a>Brewing</h2><p>{filler} Then add the oolong. {filler}<pre>{}{}sencha()\n{}</pre><img src=pot.svg>",
        "wait()\n".repeat(300),
        " ".repeat(300),
        "wait()\n".repeat(300),
    );
    let pot = "<svg xmlns='http://www.w3.org/2000/svg' width='7' height='7'/>";
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &page), ("pot.svg", pot)], &[]);
    let (served, browser) = (Served::new(&scratch), Browser::new());
    let phone = json!({ "width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": true });
    browser.devtools("Emulation.setDeviceMetricsOverride", phone);
    for query in ["oolong", "sencha&rank=freq"] {
        browser.open(&format!("{}/search?q={query}", served.url));
        browser.click(".hits h2 a");
        browser.text(".prose mark");
        let is_on_screen = "(box => box.top >= 0 && box.bottom <= innerHeight && box.left >= 0 && box.right <= innerWidth)
            (document.querySelector('.prose mark').getBoundingClientRect())";
        // The browser scrolls a moment after the page has loaded.
        let has_landed = (0..300).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(100));
            browser.evaluate(&format!("document.readyState == 'complete' && {is_on_screen}"))
                == true
        });
        assert!(has_landed, "{query}");
        assert_eq!(browser.evaluate("document.querySelector('.prose img').naturalWidth"), 7);
    }
    assert_eq!(browser.console(), "[]");
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn half_a_query_is_still_there_after_a_look_at_a_table() {
    let scratch = Scratch::sample();
    let (served, browser) = (Served::new(&scratch), Browser::new());
    for (path, before) in
        [("/sql", ""), ("/sql?q=SELECT+x", "SELECT x"), ("/sql?q=SELECT+1", "SELECT 1")]
    {
        browser.open(&format!("{}{path}", served.url));
        browser.click("textarea");
        browser.press(", Url FR");
        browser.click(".tables a[href$=Ranks]");
        browser.text("td a");
        browser.back();
        let text = browser.evaluate("document.querySelector('textarea').value");
        assert_eq!(text, format!("{before}, Url FR"));
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn on_a_phone_what_has_changed_is_on_the_first_screen() {
    let scratch = Scratch::new();
    let name = "a-page-with-a-long-name-as-a-blog-gives-it.html";
    scratch.crawl_folder(&[("index.html", "Home")], &[]);
    scratch.crawl_folder(&[(name, "Post")], &[]);
    let (served, browser) = (Served::new(&scratch), Browser::new());
    let phone = json!({ "width": 360, "height": 640, "deviceScaleFactor": 1, "mobile": true });
    browser.devtools("Emulation.setDeviceMetricsOverride", phone);
    browser.open(&served.url);
    let heights =
        "new Set([...document.querySelectorAll('.top nav a')].map(it => it.scrollHeight < 50))";
    assert_eq!(browser.evaluate(&format!("[...{heights}]")), json!([true]), "no tab wraps");
    for (path, selector) in [
        ("/", "#changes h2"),
        ("/reports/changes", "td:nth-child(2)"),
        ("/reports/finding-changes", "td:nth-child(3)"),
        ("/reports/history", "td:nth-child(3)"),
    ] {
        browser.open(&format!("{}{path}", served.url));
        let is_on_screen = format!(
            "(box => box.top < innerHeight && box.right <= innerWidth)
             (document.querySelector('{selector}').getBoundingClientRect())"
        );
        assert_eq!(browser.evaluate(&is_on_screen), true, "{path}");
    }
}

#[test]
#[ignore = "needs Chromium and chromedriver"]
fn the_folders_of_a_hebrew_address_run_from_left_to_right_in_every_view() {
    let scratch = Scratch::new();
    let url = "אאא/בבב/גגג.html";
    scratch.crawl_folder(&[("index.html", "Home")], &[]);
    scratch.crawl_folder(&[(url, "oolong"), ("z.html", "oolong")], &[]);
    let (served, browser) = (Served::new(&scratch), Browser::new());
    // For each shown address: whether its three letters stand from left to right, on one line.
    let orders = "(() => {
        const walker = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT);
        const found = { 'א': [], 'ב': [], 'ג': [] };
        for (let node; node = walker.nextNode();) for (const letter in found) {
            const at = node.data.indexOf(letter), range = document.createRange();
            if (at < 0 || !node.parentElement.closest(':has(> bdi), td, h1, .address')?.textContent.includes('.html')) continue;
            range.setStart(node, at); range.setEnd(node, at + 1);
            found[letter].push(range.getBoundingClientRect());
        }
        return found['א'].map((box, at) => [box, found['ב'][at], found['ג'][at]])
            .filter(([a, , c]) => a.width > 0 && a.top == c.top).map(([a, b, c]) => a.left < b.left && b.left < c.left);
    })()";
    let pages = ["/page", "/read"].map(|path| with_query(path, "url", url));
    let others = [
        "/",
        "/reports/orphans",
        "/reports/history",
        "/search?q=oolong&rank=freq",
        "/findings?audit=duplicates",
    ];
    for path in pages.iter().map(String::as_str).chain(others) {
        browser.open(&format!("{}{path}", served.url));
        let orders = browser.evaluate(orders);
        let orders = orders.as_array().unwrap();
        assert!(
            !orders.is_empty() && orders.iter().all(|order| order == true),
            "{path}: {orders:?}"
        );
    }
}
