//! The pages as a person uses them, in a real browser.

use serde_json::json;

use super::webdriver::{Browser, ENTER, TAB};
use super::{HOSTILE_TITLE, Served, hostile_site, hostile_views};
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
