//! Addresses beyond links, their places, and a page's sections and metadata.

use reqwest::header::HeaderMap;

use super::*;

/// Each link as its address and its place.
fn places(links: &[Link]) -> Vec<String> {
    let show = |link: &Link| {
        let Place { line, col } = link.place.unwrap();
        format!("{} {line}:{col}", link.href)
    };
    links.iter().map(show).collect()
}

fn stylesheet(css: &[u8]) -> Vec<Link> {
    let (url, headers) = (Url::parse("https://h/css/site.css").unwrap(), Headers::default());
    let document = Document {
        bytes: css,
        url: &url,
        content_type: "text/css",
        headers: &headers,
        rendering: None,
    };
    parse_stylesheet(&document, Namer::new(&String::from, &Default::default())).unwrap().links
}

fn with_headers(html: &str, lines: &[(&'static str, &str)], extract: &[String]) -> Page {
    let mut all = HeaderMap::new();
    for &(name, value) in lines {
        all.append(name, value.parse().unwrap());
    }
    let selectors = Selectors::new(&[], &[], extract).unwrap();
    let (url, headers) =
        (Url::parse("https://h/docs/page.html").unwrap(), Headers::read(&all, &selectors));
    let document = Document {
        bytes: html.as_bytes(),
        url: &url,
        content_type: HTML,
        headers: &headers,
        rendering: None,
    };
    parse(&document, &selectors, Namer::new(&String::from, &Default::default())).unwrap()
}

#[test]
fn the_head_lazy_images_and_svg_name_addresses() {
    let html = "<link rel=alternate href=a><link rel=next href=n><link rel=manifest href=m><link rel=dns-prefetch href=no>\
                <link rel=preload as=style href=s><link rel=preload as=image imagesrcset='i1 1x, i2 2x'>\
                <meta property=og:image content=og><meta name=twitter:image content=tw><meta property=og:url content=no>\
                <img data-src=lazy data-srcset='{width}.png'><svg><use xlink:href='sprite#x'/><use href=#own /><g id=own /></svg><form action=no>";
    let expected = "Alternate a,Alternate n,Asset m,ImportedStyle s,Image i1,Image i2,Image og,Image tw,Image lazy,Image sprite";
    assert_eq!(links(html).join(","), expected);
}

#[test]
fn old_backgrounds_and_the_scripts_of_svg_name_addresses() {
    let html = "<link rel=previous href=a><body background=b><table background=c><td background=d>\
                <svg><script href='e'></script><feImage href='f'/></svg><p background=no>";
    let found = read(html).links.into_iter().map(|link| (link.href, link.kind));
    let kinds = [Kind::Alternate, Kind::Image, Kind::Image, Kind::Image, Kind::Script, Kind::Image];
    assert!(found.eq(["a", "b", "c", "d", "e", "f"].map(String::from).into_iter().zip(kinds)));
}

#[test]
fn css_names_only_what_a_browser_loads() {
    let css = "@namespace svg url(no1); @import 'a.css' supports(background: url(no2)); @import url(\"b.css\");\n\
               /* url(no3) */ @supports (mask: url(no4)) { p { content: 'url(no5)'; fill: url(#no6); mask: URL( c.png ) } }\n\
               é { --icon: url(no7); --logo: url(/d.png); background: image-set('e.png' type('image/png'), url(f.png) 2x) }\n\
               @font-face { src: local('no8'), url(data:font/woff;base64,AA), url(g\\ h.woff?#iefix) format('woff') }";
    let links = stylesheet(css.as_bytes());
    let expected = [
        "a.css 1:26",
        "b.css 1:82",
        "c.png 2:93",
        "/d.png 3:31",
        "e.png 3:56",
        "f.png 3:93",
        "g h.woff?#iefix 4:64",
    ];
    assert_eq!(places(&links), expected);
    assert_eq!((links[1].kind, links[2].kind), (Kind::ImportedStyle, Kind::Asset));
}

#[test]
fn a_binary_or_endlessly_nested_stylesheet_gives_what_can_be_read() {
    assert!(stylesheet(b"\x89PNG\0\xff\xfe url(a b\"c) @").is_empty());
    let nested = format!("a{{b:url(x.png)}}{}", "a{b:c(".repeat(100_000));
    assert_eq!(stylesheet(nested.as_bytes()).len(), 1);
    assert_eq!(stylesheet(b"@charset \"latin1\"; a{b:url(\xe9)}")[0].href, "é");
}

#[test]
fn a_place_counts_characters_and_every_kind_of_line_end() {
    let html = "\u{feff}<a href=a></a>\r\n<style>\r\np{}\r\n q{b:url(b)}</style>\r\
                é<p title=(x) style='a:&quot;(&quot;;\r\n b:url(c)'><a\nhref=' d '></a>";
    assert_eq!(places(&read(html).links), ["a 1:1", "b 4:6", "c 6:4", "d 6:12"]);
    let repaired = "<table>\n<a href=moved>x</a><tr><td><b><p><img src=i></b>";
    assert_eq!(places(&read(repaired).links), ["moved 2:1", "i 2:34"]);
}

#[test]
fn a_heading_gets_the_fragment_that_leads_to_it_and_loses_its_permalink_mark() {
    let page = read(
        "<nav><h2 id=menu>Menu</h2></nav><main id=page><h1>Top</h1>\
         <section id=s><span id=label></span><div><h2>Section<a href=#s>¶</a></h2></div>text<h3>None</h3></section>\
         <a name=before></a> <h2>C# <a href=#x><span>#</span></a></h2><h2><a id=inside></a>The <code><span>#</span></code> sign</h2>\
         <a name=far></a>text<h4 id=own><a href=#own>Own&ZeroWidthSpace;</a></h4><dl><dt id=f>f(x)<dd>does<dt>plain</dl></main>",
    );
    let show = |it: &Section| {
        assert!(page.text[it.start..].starts_with(&it.heading), "{it:?}");
        format!("{} {} {}", it.level, it.anchor.as_deref().unwrap_or("-"), it.heading)
    };
    let expected =
        ["1 - Top", "2 s Section", "3 - None", "2 before C#", "2 inside The # sign", "4 own Own"];
    assert_eq!(page.sections.iter().map(show).collect::<Vec<_>>(), expected);
    assert_eq!(page.definitions.iter().map(show).collect::<Vec<_>>(), ["0 f f(x)"]);
}

#[test]
fn meta_rows_hold_names_properties_languages_and_json() {
    let page = read(
        "<meta name=Author content=' Ada'><meta property=og:type content=a><meta charset=utf-8><base href=/x/>\
         <link rel=alternate hreflang=pt-BR href=pt#top><script type='application/LD+JSON'> {\"a\": \"<b>\"}</script>",
    );
    let rows: Vec<String> =
        page.meta.iter().map(|(name, value)| format!("{name}={value}")).collect();
    assert_eq!(
        rows,
        ["author= Ada", "og:type=a", "hreflang:pt-BR=https://h/x/pt", "json-ld= {\"a\": \"<b>\"}"]
    );
}

#[test]
fn a_page_is_indexable_unless_it_says_noindex_names_another_or_only_forwards() {
    let article = "word ".repeat(300);
    for (html, indexable) in [
        ("<link rel=canonical href=page.html#top>", true),
        ("<meta name=robots content='index, max-image-preview: none'>", true),
        ("<meta name=bingbot content=noindex>", true),
        ("<meta http-equiv=refresh content='5;url=page.html'>", true),
        (&format!("<meta http-equiv=refresh content='1800;url=out'>{article}"), true),
        (
            &format!(
                "<noscript><meta http-equiv=refresh content='0;url=plain'></noscript>{article}"
            ),
            true,
        ),
        ("<meta name=Googlebot content=NONE>", false),
        ("<link rel=canonical href=other>", false),
        ("<meta http-equiv=refresh content='10;url=new'>It has moved.", false),
    ] {
        assert_eq!(read(html).indexable, indexable, "{html}");
    }
}

#[test]
fn headers_forward_name_a_canonical_speak_to_robots_and_fill_fields() {
    let link = "</a.css>; rel=preload, <other>; title=x; REL=\"canonical\"";
    let lines = [("refresh", "0; url=new"), ("link", link), ("cache-control", "no-store")];
    let page = with_headers("<base href=/x/>", &lines, &["cache=header:Cache-Control".to_owned()]);
    let addresses: Vec<_> = page.links.iter().map(|link| (&*link.address, link.place)).collect();
    assert_eq!(addresses, [("https://h/docs/new", None), ("https://h/docs/other", None)]);
    assert!(page.forwards && page.fields == [("cache".into(), "no-store".into())]);
    for (directives, noindex, indexable) in [
        ("max-snippet: 20, noindex", true, false),
        ("unavailable_after: Friday, 25 Jun 2030 15:00:00 GMT, none", true, false),
        ("googlebot: nofollow, noindex", false, false),
        ("yandex-images: noindex", false, true),
        ("otherbot: nofollow, crawlite: noindex", true, true),
    ] {
        let page = with_headers("", &[("x-robots-tag", directives)], &[]);
        assert_eq!((page.noindex, page.indexable), (noindex, indexable), "{directives}");
    }
    assert!(Selectors::new(&[], &[], &["c=header:set-cookie".to_owned()]).is_err());
    let page = with_headers("<header>top</header>", &[], &["h=header:first-child".to_owned()]);
    assert_eq!(page.fields, [("h".into(), "top".into())]);
}

#[test]
fn xhtml_has_its_declared_encoding_and_cdata() {
    let xhtml = b"<?xml version='1.0' encoding='ISO-8859-2'?><html xml:lang='pl'><head><meta charset='utf-8'/>\
                  <title><![CDATA[a<b]]></title><script>//<![CDATA[\nwrite('</script><a href=no>')//]]></script>\
                  <style><![CDATA[ p { background: url(x) } ]]></style></head><body><p>\xb1 <![CDATA[1 > <i>]]></p></body></html>";
    let page = read_as(xhtml, XHTML, &Selectors::default()).unwrap();
    assert_eq!((&*page.text, page.lang.as_deref()), ("a<b\ną 1 > <i>", Some("pl")));
    assert_eq!(places(&page.links), ["x 2:77"]);
}

#[test]
fn a_declarative_shadow_root_is_part_of_its_page() {
    let page = read(
        "<x-card><template shadowrootmode=open><a href=in>shown</a></template></x-card><template>not</template>",
    );
    assert_eq!((&*page.text, page.links.len()), ("shown", 1));
}

#[test]
fn a_page_with_scripts_and_no_content_is_a_shell() {
    let shell = "<title>App</title><nav><a href=a>Home</a></nav><div id=app>Loading…</div>\
                 <noscript>You need to enable JavaScript to run this application.</noscript>";
    assert!(read(&format!("{shell}<script type=module src=app.js></script>")).is_script_shell);
    assert!(!read(&format!("{shell}<script type=application/json>1</script>")).is_script_shell);
    assert!(!read("<img src=photo.jpg><script src=stats.js></script>").is_script_shell);
}

#[test]
fn links_with_other_schemes_and_images_without_alt_are_noted() {
    let page = read(
        "<a href=mailto:>Write</a><a href=javascript:go()></a><img src=C:/a.png><img src=a alt><img data-src=b>",
    );
    let noted: Vec<_> = page.noted_links.iter().map(|it| (&*it.href, &*it.text)).collect();
    assert_eq!(noted, [("mailto:", "Write"), ("C:/a.png", "")]);
    assert_eq!(page.links.iter().map(|link| link.lacks_alt).collect::<Vec<_>>(), [false, true]);
}
