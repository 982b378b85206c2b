//! Redirects for the pages that have moved: as a server's rules, or as forwarding pages.

mod apache;
mod netlify;
mod nginx;
mod stubs;

use std::io::{self, Write};

use hashbrown::HashSet;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::moves::{Move, Moves};
use crate::site::paths;

/// What a rule escapes in an address: all but its escapes and delimiters, which no server's syntax
/// takes for its own inside a word or quotes.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'%')
    .remove(b'/')
    .remove(b'&')
    .remove(b'=')
    .remove(b'+')
    .remove(b';')
    .remove(b',');

/// The server whose configuration is written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
#[non_exhaustive]
pub enum RulesFormat {
    /// The file `_redirects` of Netlify, Cloudflare Pages and GitLab Pages
    Netlify,
    /// For a `server` block
    Nginx,
    /// For a `VirtualHost` or `.htaccess`
    Apache,
}

/// An address from the host's root.
struct RootedPath {
    /// Percent-encoded, as the site writes it.
    path: String,
    query: Option<String>,
}

/// A permanent redirect.
struct RedirectRule {
    from: RootedPath,
    /// The other paths that served the same page, such as `/guide` and `/guide/index.html`.
    aliases: Vec<String>,
    to: RootedPath,
}

/// The lines of a rule, or why the server has no way to say it.
type RuleLines = Result<Vec<String>, &'static str>;

impl Moves {
    /// Writes a rule for each lost page or file that has a sure successor, and a comment for each other.
    pub fn write_rules(&self, format: RulesFormat, out: &mut dyn Write) -> io::Result<()> {
        let write = match format {
            RulesFormat::Netlify => netlify::write,
            RulesFormat::Nginx => nginx::write,
            RulesFormat::Apache => apache::write,
        };
        // An alias must not take over a page that is there, and nginx refuses two rules for one path.
        let lost = self.lost_pages().map(|row| row.old.address.as_str());
        let own_paths =
            lost.chain(self.responses.working()).filter_map(|address| self.rooted_path(address));
        let mut taken: HashSet<String> =
            own_paths.filter(|it| it.query.is_none()).map(|it| paths::decode(&it.path)).collect();
        let mut doubtful = Vec::new();
        for row in self.lost_pages() {
            let Some(from) = self.rooted_path(&row.old.address) else { continue };
            let Some(to) = row.new.as_ref().and_then(|new| self.rooted_path(&new.address)) else {
                doubtful.push(format!("# No successor found for {}", from.escaped()));
                continue;
            };
            let mut aliases = self.aliases(&row.old.address, &from);
            aliases.retain(|alias| taken.insert(paths::decode(alias)));
            let rule = RedirectRule { from, aliases, to };
            match write(&rule) {
                Ok(lines) if row.is_sure => {
                    lines.iter().try_for_each(|line| writeln!(out, "{line}"))?
                }
                Ok(lines) => {
                    doubtful.push("# Not sure:".to_owned());
                    doubtful.extend(lines.iter().map(|line| format!("# {line}")));
                }
                Err(why) => {
                    let (from, to) = (rule.from.escaped(), rule.to.escaped());
                    doubtful.push(format!("# No rule for {from} to {to}: {why}"));
                }
            }
        }
        doubtful.iter().try_for_each(|line| writeln!(out, "{line}"))
    }

    /// The lost pages and files that need a redirect. One that fails only for now may need none.
    fn lost_pages(&self) -> impl Iterator<Item = &Move> {
        self.rows.iter().filter(|row| row.old.anchor.is_none() && row.is_lost_for_certain())
    }

    /// How a visitor of the published site asks for an old or a new address. A script's route has no
    /// request of its own.
    fn rooted_path(&self, address: &str) -> Option<RootedPath> {
        let url = self.published.url_of(address).filter(|url| url.fragment().is_none())?;
        Some(RootedPath { path: url.path().to_owned(), query: url.query().map(str::to_owned) })
    }

    fn aliases(&self, address: &str, from: &RootedPath) -> Vec<String> {
        let RootedPath { path, query: None } = from else { return Vec::new() };
        let without_index = paths::visitor_path(path, false);
        match path.strip_suffix('/') {
            Some("") => Vec::new(),
            Some(bare) => vec![bare.to_owned(), format!("{path}{}", paths::INDEX)],
            None if without_index != path && without_index != "/" => vec![without_index.to_owned()],
            // A clean URL.
            None if self
                .published
                .old_file(address)
                .is_some_and(|file| file.ends_with(".html"))
                && !path.ends_with(".html") =>
            {
                vec![format!("{path}.html")]
            }
            None => Vec::new(),
        }
    }
}

impl RootedPath {
    /// With every sign escaped that a rule's syntax might take for its own.
    fn escaped(&self) -> String {
        let escape = |text| utf8_percent_encode(text, ESCAPED);
        match &self.query {
            Some(query) => format!("{}?{}", escape(&self.path), escape(query)),
            None => escape(&self.path).to_string(),
        }
    }
}

impl RedirectRule {
    fn paths(&self) -> impl Iterator<Item = &String> {
        [&self.from.path].into_iter().chain(&self.aliases)
    }
}

/// A regular expression that matches just these bytes. It has no sign that needs quoting.
fn literal_pattern(bytes: impl Iterator<Item = u8>) -> String {
    let piece = |byte: u8| match byte {
        b'.' | b'?' | b'+' => format!("\\{}", char::from(byte)),
        _ if byte.is_ascii_alphanumeric() || b"/-_~=&,".contains(&byte) => {
            char::from(byte).to_string()
        }
        _ => format!("\\x{byte:02x}"),
    };
    bytes.map(piece).collect()
}

/// A percent-encoded path as a server compares it, if a quoted string can hold that.
fn decoded_text(path: &str) -> Option<String> {
    let text = percent_decode_str(path).decode_utf8().ok()?;
    (!text.contains(char::is_control)).then(|| text.into_owned())
}
