//! Masks the passwords in a document's links, so that a crawl's file and its reports can be shared.
//!
//! A password is masked wherever the page repeats that login, since a link's text is often its
//! address. Each of its bytes becomes a `*`, which leaves all positions in the text as they are.

use hashbrown::HashSet;
use percent_encoding::percent_decode_str;
use url::{Position, Url};

use super::Page;
use super::content::Mark;
use crate::site::urls;

/// A page with more logins than this is a list of them. The rest are masked in its links only.
const MAX_LOGINS: usize = 100;

/// Logins, each as its `user:password@` and that text masked.
#[derive(Clone, Default)]
pub(crate) struct Logins(Vec<(String, String)>);

impl Logins {
    /// Those of the crawl's own sources. There a name without a password is a token.
    pub(crate) fn of_sources<'a>(sources: impl IntoIterator<Item = &'a Url>) -> Self {
        let mut logins = Self::default();
        for source in sources.into_iter().filter(|source| urls::has_login(source)) {
            let encoded = &source[Position::BeforeUsername..Position::AfterPassword];
            for login in [encoded, &percent_decode_str(encoded).decode_utf8_lossy()] {
                logins.add(login);
            }
            // As it stands in a query, such as that of a link for sharing the page.
            let in_query = |text: String| text.replace(':', "%3A").replace('@', "%40");
            let (plain, masked) = with_mask(encoded);
            logins.push((in_query(plain), in_query(masked)));
        }
        logins
    }

    fn add(&mut self, login: &str) {
        self.push(with_mask(login));
    }

    fn push(&mut self, pair: (String, String)) {
        if self.0.len() < MAX_LOGINS && !self.0.contains(&pair) {
            self.0.push(pair);
        }
    }

    fn mask(&self, text: &mut String) {
        for (login, masked) in &self.0 {
            if text.contains(login) {
                *text = text.replace(login, masked);
            }
        }
    }

    /// Masks an address as a document writes it, and learns its login.
    fn mask_href(&mut self, href: &mut String) {
        if let Some(login) = login_in(href).map(str::to_owned) {
            self.add(&login);
            Self(vec![with_mask(&login)]).mask(href);
        }
    }

    /// Masks these logins and those of the page's links, in all that is stored of the page.
    pub(crate) fn mask_page(&self, page: &mut Page) {
        let mut all = self.clone();
        page.noted_links.iter_mut().for_each(|link| all.mask_href(&mut link.href));
        page.meta.iter_mut().for_each(|(_, value)| all.mask_href(value));
        page.flaws.iter_mut().for_each(|flaw| all.mask_href(&mut flaw.value));
        page.references.mask_hrefs(|href| all.mask_href(href));
        if all.0.is_empty() {
            return;
        }
        for link in &mut page.links {
            all.mask_href(&mut link.href);
            if !link.parsable {
                all.mask_href(&mut link.address);
            }
            // In a query. Another site's login stays there, or the wrong address would be checked.
            self.mask(&mut link.address);
            for text in link.main_text.iter_mut().chain([&mut link.text]) {
                let mut masked = text.to_string();
                all.mask(&mut masked);
                *text = masked.into();
            }
        }
        // Two addresses may have differed only in their passwords.
        let mut seen = HashSet::new();
        page.retain_links(|link| seen.insert((link.address.clone(), link.kind)));

        let sections = page.sections.iter_mut().chain(&mut page.definitions);
        let code_blocks = page.marks.iter_mut().filter_map(|(_, mark)| match mark {
            Mark::CodeBlock(code) => Some(&mut code.text),
            _ => None,
        });
        [&mut page.title, &mut page.h1, &mut page.description, &mut page.canonical]
            .into_iter()
            .flatten()
            .chain([&mut page.text, page.references.strings_mut()])
            .chain(code_blocks)
            .chain(page.links.iter_mut().map(|link| &mut link.href))
            .chain(sections.map(|section| &mut section.heading))
            .chain(page.noted_links.iter_mut().flat_map(|link| [&mut link.href, &mut link.text]))
            .chain(page.meta.iter_mut().chain(&mut page.fields).map(|(_, value)| value))
            .chain(page.flaws.iter_mut().map(|flaw| &mut flaw.value))
            .chain(&mut page.script_errors)
            .for_each(|text| all.mask(text));
        page.script_errors.sort_unstable();
        page.script_errors.dedup();
    }
}

/// The `user:password` of an address as it is written, even one that cannot be parsed.
fn login_in(href: &str) -> Option<&str> {
    memchr::memchr(b'@', href.as_bytes())?;
    let (scheme, rest) = href.split_once("//")?;
    let authority = rest.split(['/', '?', '#']).next()?;
    let (login, _host) = authority.rsplit_once('@')?;
    let is_scheme =
        scheme.is_empty() || (scheme.ends_with(':') && !scheme.contains(['/', '?', ' ']));
    (is_scheme && login.contains(':')).then_some(login)
}

/// A login as a text has it, and the same with its secret masked.
fn with_mask(login: &str) -> (String, String) {
    match login.split_once(':') {
        Some((user, password)) => (format!("{login}@"), format!("{user}:{}@", stars(password))),
        // With the slashes, so that a mail address is left alone.
        None => (format!("//{login}@"), format!("//{}@", stars(login))),
    }
}

fn stars(secret: &str) -> String {
    "*".repeat(secret.len())
}
