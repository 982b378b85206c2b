//! Which parts of a page are its main text.

use super::*;

const PROSE: &str =
    "Green tea is picked in spring, steamed within the hour, and then rolled and dried.";
const LINKS: &str = "<a href=a>Home</a> <a href=b>Shop</a> <a href=c>Blog</a>";

fn main_text(page: &Page) -> String {
    page.main_text.iter().map(|range| &page.text[range.clone()]).collect::<Vec<_>>().join("|")
}

/// Whether the main text of an article has anything of `block`, which stands after it.
fn keeps(block: &str, in_main: bool) -> bool {
    let start = if in_main { "<main>" } else { "" };
    let page = read(&format!("{start}<h1>Tea</h1><p>{PROSE} {PROSE} {PROSE}</p>{block}"));
    assert!(page.text.lines().count() > 2, "{block} has no text");
    main_text(&page).lines().count() > 2 || page.main_text.len() > 1
}

#[test]
fn main_text_is_the_main_element_or_the_body_without_menus() {
    let parts = "<title>T</title><header>top</header><nav>menu</nav><p>lead</p>";
    let inner = "<header>intro</header>tea<div role=navigation>toc</div><aside>note</aside>";
    assert_eq!(main_text(&read(&format!("{parts}<main>{inner}</main>after"))), "intro\ntea|note");
    assert_eq!(
        main_text(&read(&format!("{parts}<div role=main>{inner}</div>"))),
        "intro\ntea|note"
    );
    assert_eq!(
        main_text(&read(&format!("{parts}<article>{inner}</article><footer>end"))),
        "lead\nintro\ntea|note"
    );
    assert_eq!(main_text(&read(&format!("{parts}<div>{inner}</div>"))), "lead|tea");
    let selectors = Selectors::new(&[".post".to_owned()], &[], &[]).unwrap();
    let html = format!("{parts}<main>other<div class=post>{inner}</div></main>");
    assert_eq!(main_text(&read_as(html.as_bytes(), HTML, &selectors).unwrap()), "intro\ntea|note");
}

#[test]
fn menus_notices_and_share_bars_are_left_out_though_only_their_names_or_links_tell() {
    for block in [
        format!("<div>{LINKS}</div>"),
        format!("<div class='wide mainMenu'><h3>Go</h3>{LINKS}</div>"),
        "<div id=site_footer>Made with care</div>".to_owned(),
        "<div role=contentinfo>Made with care</div>".to_owned(),
        "<div class=cookie-bar>We use cookies. <button>Accept</button></div>".to_owned(),
        "<div id=CookieBanner>We use cookies.</div>".to_owned(),
        "<div role=dialog>Join our club</div>".to_owned(),
        "<select><option>Dansk<option>Deutsch</select>".to_owned(),
    ] {
        assert!(!keeps(&block, false), "{block}");
    }
    for block in [
        "<div class=share-bar>Share: <a href=x>Mail</a> <a href=y>Print</a></div>",
        "<ol class=breadcrumb><li><a href=x>Home</a></ol>",
        "<div><button>Copy</button> <button>Print</button></div>",
    ] {
        assert!(!keeps(block, true), "{block}");
    }
}

#[test]
fn where_it_is_in_doubt_text_stays() {
    for block in [
        format!("<h2>See also</h2><ul><li>{LINKS}</ul>"),
        format!("<p>These help:</p><ul><li>{LINKS}</ul>"),
        format!("<table><tr><td>{LINKS}</table>"),
        "<div class=menu>Soup of the day, and bread</div>".to_owned(),
        "<div class='post tag-cookies has-sidebar'>Bake for ten minutes</div>".to_owned(),
        "<section id=cookies><h2>Cookies</h2>See <a href=x>the RFC</a></section>".to_owned(),
        format!("<div class=toc><p><b>Contents</b><ul><li>{LINKS}</ul></div>"),
        "<div id=cookies>A cookie is a small piece of data.</div>".to_owned(),
        "<div class=rhubarb-cookies>Mix the flour.</div>".to_owned(),
        "<div id=cookie-consent-api><h2>Consent</h2>Call it once.</div>".to_owned(),
        "<div id=navigation>Use the arrow keys.</div>".to_owned(),
        "<div class=footer><pre>make install</pre></div>".to_owned(),
        format!("<div class=sidebar>{}</div>", PROSE.repeat(3)),
    ] {
        assert!(keeps(&block, false), "{block}");
    }
    for block in [
        &format!("<ul><li>{LINKS}</ul>"),
        "<aside class=sidebar>A note on water</aside>",
        "<div class='admonition cookie-warning'>Cookies are not encrypted.</div>",
        "<div hidden>The second tab</div>",
        "<button aria-expanded=false>Is it bitter?</button>",
        "<table class=cookie-table><tr><th>Name<tr><td><button>Forget</button>!</table>",
    ] {
        assert!(keeps(block, true), "{block}");
    }
    assert_eq!(main_text(&read(&format!("<div class=nav>{LINKS}</div>"))), "Home Shop Blog");
}

#[test]
fn a_button_in_a_sentence_and_a_cell_of_a_table_stay() {
    for block in [
        "<ol><li>Click <button>Save</button> now<li><button>Go</button> is next</ol>",
        "<ol><li><button>Next</button></ol><dl><dt><button>Save</button><dd>Saves it</dl>",
        "<p>Press <kbd><button>OK</button></kbd> to go.",
        "<table><tr><th>A<th>B<tr><td class=nav><a href=a>1</a><td><button>2</button></table>",
        "<table><tr><td class=footer>Total<td>5<tr><th>Fish<td>9</table>",
        "<table><tr><td class=menu><a href=a>Soup</a><td>5</table>",
    ] {
        let page = read(&format!("<h1>Tea</h1>{PROSE}{block}"));
        assert_eq!(main_text(&page), page.text);
    }
}

#[test]
fn a_table_that_lays_out_the_page_loses_its_menu() {
    let page = read(&format!("<table><tr><td>{LINKS}<td><h1>Tea</h1>{PROSE}</table>"));
    assert_eq!(main_text(&page), format!("Tea\n{PROSE}"));
}

#[test]
fn an_index_page_keeps_its_lists_of_links_but_not_the_menu_above_them() {
    let page = read(&format!(
        "<div>{LINKS}</div><h1>Index</h1>A<ul><li>{LINKS}</ul>B<ul><li>{LINKS}</ul>"
    ));
    assert_eq!(main_text(&page), "Index\nA\nHome Shop Blog\nB\nHome Shop Blog");
}

#[test]
fn a_hidden_main_is_left_out_unless_it_is_all_that_the_page_has() {
    for hiding in ["hidden", "style='DISPLAY: none'", "aria-hidden=true"] {
        let widget = format!("<div {hiding}><main><h2>Club</h2>{}</main></div>", PROSE.repeat(20));
        let page = read(&format!("<h1>Wallet</h1>{widget}"));
        assert_eq!((main_text(&page), page.sections.len()), ("Wallet".to_owned(), 1));
        assert_eq!(main_text(&read(&format!("out<main>Bag</main>{widget}"))), "Bag");
        assert!(main_text(&read(&format!("Loading{widget}"))).contains(PROSE));
    }
}

#[test]
fn a_tiny_main_does_not_bound_the_main_text() {
    assert_eq!(main_text(&read(&format!("<main>Hi</main>{PROSE}"))), format!("Hi\n{PROSE}"));
    // A long menu does not make it tiny.
    let menu = format!("<div class=menu>{}</div>", LINKS.repeat(50));
    assert_eq!(main_text(&read(&format!("{menu}<main>Sold out</main>top"))), "Sold out");
}

#[test]
fn nothing_is_guessed_in_markdown_or_in_what_the_user_calls_content() {
    let block = format!("<h1>Tea</h1>{PROSE}<div class=footer>{LINKS}</div>");
    let selectors = Selectors::new(&["body".to_owned()], &[], &[]).unwrap();
    for page in [
        read_as(block.as_bytes(), HTML, &selectors),
        read_as(block.as_bytes(), "text/markdown", &Selectors::default()),
    ] {
        assert!(main_text(&page.unwrap()).ends_with("Blog"));
    }
}

#[test]
fn a_page_that_needs_the_tree_is_judged_by_its_classes_too() {
    assert!(!keeps("<div class=footer><b><p>Made</b> with care</div>", false));
}

#[test]
fn words_are_counted_in_the_whole_text_and_in_the_main_text() {
    let dictionary = Dictionary::default();
    let count = |html| dictionary.count(&read(html)).unwrap();
    let first = count("<title>Tea</title><nav>tea shop</nav>green tea<nav>shop</nav>now");
    assert_eq!((first.total, first.in_main_text), (7, 3));
    let named = |counts: WordCounts| {
        let all =
            counts.by_id.into_iter().map(|(id, count)| (dictionary.new_word(id).unwrap(), count));
        let mut all = Vec::from_iter(all.map(|(word, count)| format!("{word} {count}")));
        all.sort();
        all
    };
    assert_eq!(named(first), ["green 1", "now 1", "shop 2", "tea 3"]);
    assert_eq!(named(count("Tea, black tea")), ["black 1", "tea 2"]);
}
