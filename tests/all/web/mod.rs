//! `serve`, and the files that `export` makes of the same parts.

mod addresses;
mod agreement;
mod chromium;
mod exports;
mod findings;
mod firefox;
mod guards;
mod history;
mod navigation;
mod overview;
mod read;
mod sql_box;
mod views;
mod webdriver;

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use reqwest::header::HeaderMap;
use reqwest::{Client, RequestBuilder};
use scraper::{Html, Selector};

use crate::support::Scratch;

/// A child process that ends with its test, however that ends.
struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}

/// `crawlite serve` on a scratch folder's `web.db`.
struct Served {
    process: Running,
    /// Without a final slash.
    url: String,
}

impl Served {
    fn new(scratch: &Scratch) -> Self {
        let mut command = scratch.command(&["serve", "-q", "--port", "0"]);
        let mut process = Running(command.stdout(Stdio::piped()).spawn().unwrap());
        let mut line = String::new();
        BufReader::new(process.0.stdout.take().unwrap()).read_line(&mut line).unwrap();
        assert!(line.starts_with("http://127.0.0.1:"), "{line}");
        Self { process, url: line.trim_end().trim_end_matches('/').to_owned() }
    }

    fn get_with(&self, path: &str, headers: &[(&str, &str)]) -> Answer {
        send(|client| {
            let request = client.get(format!("{}{path}", self.url));
            headers.iter().fold(request, |request, &(name, value)| request.header(name, value))
        })
    }

    #[track_caller]
    fn gives(&self, status: u16, path: &str) -> Answer {
        let answer = self.get_with(path, &[]);
        assert_eq!(answer.status, status, "{path}: {}", answer.body);
        answer
    }

    #[track_caller]
    fn get(&self, path: &str) -> Answer {
        self.gives(200, path)
    }
}

struct Answer {
    status: u16,
    headers: HeaderMap,
    body: String,
}

fn send(build: impl FnOnce(&Client) -> RequestBuilder) -> Answer {
    #[expect(deprecated, reason = "the provider that the crawler uses")]
    let _ = rustls::crypto::ring::default_provider().install_default();
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    runtime.block_on(async {
        let client = Client::builder().no_proxy().tls_certs_only([]).build().unwrap();
        let response = build(&client).send().await.unwrap();
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        Answer { status, headers, body: response.text().await.unwrap() }
    })
}

impl Answer {
    fn texts(&self, selector: &str) -> Vec<String> {
        texts(&self.body, selector)
    }

    fn text(&self, selector: &str) -> String {
        self.texts(selector).join(" | ")
    }

    fn hrefs(&self, selector: &str) -> Vec<String> {
        attributes(&self.body, selector, "href")
    }
}

/// What each match says, with a space between its parts.
fn texts(html: &str, selector: &str) -> Vec<String> {
    let text = |element: scraper::ElementRef<'_>| {
        element.text().flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
    };
    Html::parse_document(html).select(&Selector::parse(selector).unwrap()).map(text).collect()
}

fn attributes(html: &str, selector: &str, name: &str) -> Vec<String> {
    let (html, selector) = (Html::parse_document(html), Selector::parse(selector).unwrap());
    html.select(&selector).filter_map(|it| it.attr(name).map(str::to_owned)).collect()
}

fn exported(scratch: &Scratch, name: &str) -> String {
    scratch.ok(&["export", name]);
    std::fs::read_to_string(scratch.dir().join(name)).unwrap()
}

fn with_query(path: &str, name: &str, value: &str) -> String {
    let value: String = url::form_urlencoded::byte_serialize(value.as_bytes()).collect();
    format!("{path}?{name}={value}")
}

const HOSTILE_TITLE: &str =
    r#"</title></text>"'><script>window.ran=1</script><img src=x onerror=window.ran=1> trap"#;

/// A crawl whose titles, texts and addresses try to be markup, a script, or too long to fit.
fn hostile_site() -> Scratch {
    let (title, long) = (quick_xml::escape::escape(HOSTILE_TITLE), "W".repeat(200));
    let index = format!(
        "<title>{title}</title><meta name=description content='{title}'>\
         <link rel=canonical href='javascript:window.ran=1'><p>trap {title} {long}</p>\
         <a href='{long}.html'>{title}</a> <a href='javascript:window.ran=1'>{long}</a>\
         <a href='%22%3E%3Cscript%3Ewindow.ran=1%3C%5C'>{title}</a> <a href='http://[{title}'>x</a>\
         <a href='./javascript:window.ran=1//'>x</a> <a href='formula.html#{title}'>{long}</a>"
    );
    let scratch = Scratch::new();
    let files = [
        ("index.html", index.as_str()),
        (&format!("{long}.html"), &format!("<title>{long}</title>trap <a href=index.html>x</a>")),
        ("formula.html", "<title>=1+1</title>trap"),
    ];
    scratch.crawl_folder(&files, &[]);
    let rows =
        "('javascript:window.ran=1', 'index.html'), ('index.html', 'javascript:window.ran=1')";
    scratch.ok(&["sql", "--write", &format!("INSERT INTO Hyperlinks VALUES {rows}")]);
    scratch
}

/// Every kind of view, with the text of [`hostile_site`] in it.
fn hostile_views() -> Vec<String> {
    let fixed = [
        "/",
        "/findings",
        "/findings?audit=broken-links",
        "/search",
        "/search?q=trap",
        "/page?url=index.html",
        "/page?url=javascript:window.ran=1",
        "/read?url=index.html&q=trap",
        "/reports",
        "/reports/broken-links",
        "/reports/title-problems",
        "/reports/history",
        "/sql",
        "/sql?q=SELECT+*+FROM+Pages,LinkDetails",
    ];
    let echoing = [
        ("/search", "q"),
        ("/page", "url"),
        ("/read", "url"),
        ("/reports/words", "arg"),
        ("/sql", "q"),
    ];
    let echoing = echoing
        .map(|(path, name)| with_query(path, name, &format!("</textarea>{HOSTILE_TITLE} zzz")));
    let long = with_query("/page", "url", &format!("{}.html", "W".repeat(200)));
    fixed.map(str::to_owned).into_iter().chain(echoing).chain([long]).collect()
}
