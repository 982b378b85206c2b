use super::*;
use crate::support::server::links;

/// A PDF of two pages with these lines, a title, a bookmark, a named destination and two links.
fn pdf(first: &[&str], second: &[&str], trailer: &str) -> String {
    let stream = |lines: &[&str]| {
        let text: String = lines.iter().map(|line| format!("({line}) Tj 0 -14 Td ")).collect();
        let content = format!("BT /F 12 Tf 20 100 Td {text}ET");
        format!("<</Length {}>>\nstream\n{content}\nendstream", content.len())
    };
    let page = |contents: u8, links: &str| {
        let font = "<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>";
        format!(
            "<</Type/Page/Parent 2 0 R/MediaBox[0 0 200 200]/Contents {contents} 0 R/Resources<</Font{font}>>/Annots[{links}]>>"
        )
    };
    let link =
        |area, to| format!("<</Type/Annot/Subtype/Link/Rect[{area}]/A<</S/URI/URI({to})>>>>");
    let objects = [
        "<</Type/Catalog/Pages 2 0 R/Outlines 7 0 R/Dests<</usage[4 0 R/Fit]>>>>".to_owned(),
        "<</Type/Pages/Kids[3 0 R 4 0 R]/Count 2>>".to_owned(),
        page(5, &(link("15 98 190 112", "on-text.html") + &link("0 0 9 9", "on-image.html"))),
        page(6, ""),
        stream(first),
        stream(second),
        "<</First 8 0 R/Last 8 0 R/Count 1>>".to_owned(),
        "<</Title(Usage)/Parent 7 0 R/Dest[4 0 R/Fit]>>".to_owned(),
        "<</Title(Tusks <b>)>>".to_owned(),
    ];
    let (mut body, mut table) = ("%PDF-1.4\n".to_owned(), "0000000000 65535 f \n".to_owned());
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", body.len());
        body += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let trailer = format!("<</Size 10/Root 1 0 R/Info 9 0 R{trailer}>>");
    format!("{body}xref\n0 10\n{table}trailer\n{trailer}\nstartxref\n{}\n%%EOF\n", body.len())
}

#[test]
#[ignore = "needs Poppler"]
fn a_pdf_has_a_title_text_links_sections_and_anchors() {
    let fragments =
        ["page=2", "page=2&zoom=50", "zoom=50", "usage", "nameddest=usage", "page=3", "other"];
    let index = links(fragments.map(|it| format!("a.pdf#{it}")));
    let document = pdf(&["whale <i>", "nar-", "whal"], &["2.1 Usage"], "");
    let scratch = Scratch::new();
    scratch.crawl_folder(&[("index.html", &index), ("a.pdf", &document)], &["--read", "pdf"]);
    assert_eq!(scratch.sql("SELECT Title FROM Pages WHERE Url = 'a.pdf'"), ["Tusks <b>"]);
    assert_eq!(scratch.words(), "1 2 b i narwhal tusks usage whale");
    assert_eq!(
        scratch.sql("SELECT Level, Anchor, Heading FROM PageSections"),
        ["1|page=2|2.1 Usage"]
    );
    assert_eq!(broken(&scratch), ["on-image.html", "on-text.html"]);
    assert_eq!(broken_anchors(&scratch), ["other", "page=3"]);
    assert_eq!(scratch.sql("SELECT DISTINCT Line FROM LinkDetails WHERE Url = 'a.pdf'"), [""]);
}

#[test]
#[ignore = "needs Poppler"]
fn a_bad_pdf_costs_that_file_and_its_cause_is_stored() {
    let good = pdf(&["fine"], &[], "");
    let key = "x".repeat(32);
    let locked = pdf(
        &[],
        &[],
        &format!("/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({key})/U({key})>>"),
    );
    let files = [
        ("a-cut.pdf", &good[..good.len() / 2]),
        ("b-damaged.pdf", "%PDF-1.4 nothing %%EOF"),
        ("c-huge.pdf", &good.repeat(100)),
        ("d-locked.pdf", &locked),
        ("e-text.pdf", "hello"),
        ("good.pdf", &good),
    ];
    let scratch = Scratch::new();
    scratch.crawl_folder(&files, &["--read", "pdf", "--max-body", "50KB"]);
    assert_eq!(scratch.pages(), ["good.pdf"]);
    let skipped = scratch.rows(&["report", "skipped"]);
    let causes = ["cut off", "damaged,", "--max-body", "encrypted", "not a PDF"];
    assert_eq!(skipped.len(), causes.len());
    skipped.iter().zip(causes).for_each(|(row, cause)| assert!(row.contains(cause), "{row}"));
}

#[test]
fn missing_poppler_is_one_error_and_leaves_no_file() {
    let scratch = Scratch::new();
    scratch.write("site/index.html", "a");
    let run =
        scratch.command(&["crawl", "site", "--read", "pdf"]).env("PATH", "").output().unwrap();
    assert_eq!(run.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&run.stderr).contains("poppler-utils"));
    assert_eq!(scratch.files(), ["site"]);
}

#[test]
#[ignore = "needs Poppler"]
fn a_half_copied_pdf_keeps_its_stored_text() {
    let (scratch, whole) = (Scratch::new(), pdf(&["whale"], &[], ""));
    scratch.crawl_folder(&[("index.html", ""), ("a.pdf", &whole)], &["--read", "pdf"]);
    let before = scratch.words();
    let run = scratch.crawl_folder(&[("a.pdf", &whole[..whole.len() / 2])], &["--read", "pdf"]);
    assert!(run.stderr.contains("Skipped: 1 document"), "{}", run.stderr);
    assert!(before.contains("whale") && scratch.words() == before);
}
