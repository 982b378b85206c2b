//! Tells a login form from a page that merely has a box for signing in.

use std::sync::LazyLock;

use regex::Regex;

use super::Page;
use super::element::{Element, elements};
use super::syntax::lists;
use crate::site::Address;

/// A page that calls itself a login page is one if its main text is shorter than this.
const SHORT_TEXT_BYTES: usize = 1000;
/// A page with less text and no more links than these has little besides its form.
const BARE_TEXT_BYTES: usize = 200;
const BARE_LINKS: usize = 3;

static TITLE: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?ix) \b( (log|sign) [\ -]? (in|on) | authentication \s required | anmeld(en|ung)
        | connexion | se \s connecter | iniciar \s sesión | accedi | inloggen | вход | войти )\b
        | ログイン | 登录 | 로그인";
    Regex::new(pattern).expect("a valid pattern")
});
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = r"(?i)[/=:._-]((log|sign)[-_]?(in|on)|sso|authorize)($|[/?&.#;])";
    Regex::new(pattern).expect("a valid pattern")
});

/// Whether an element asks for a password, or for the user name in a login of two steps.
pub(super) fn is_field(element: &Element<'_>) -> bool {
    matches!(*element.name, elements!("input"))
        && (element.get("type").is_some_and(|kind| kind.eq_ignore_ascii_case("password"))
            || element.get("autocomplete").is_some_and(|words| lists(words, "username")))
}

/// Whether a web address is named like that of a login page.
pub(crate) fn is_login_address(address: &str) -> bool {
    Address::of(address).is_web() && ADDRESS.is_match(address)
}

/// Whether a page is a login form. Less evidence is needed if a server `was_redirected` to it from
/// another path. The files of a folder are behind no login.
pub(crate) fn is_login_form(page: &Page, address: &str, was_redirected: bool) -> bool {
    if !Address::of(address).is_web() || !(page.has_login_field || was_redirected) {
        return false;
    }
    let h1s = page.sections.iter().filter(|section| section.level == 1);
    let mut labels = page.title.iter().chain(h1s.map(|section| &section.heading));
    let has_login_title = labels.any(|label| TITLE.is_match(label));
    let text_bytes: usize = page.main_texts().map(str::len).sum();
    let is_short = text_bytes < SHORT_TEXT_BYTES;
    if !page.has_login_field {
        // Single sign-on shows only a button.
        return has_login_title && is_short;
    }
    let links = page.links.iter().filter(|link| link.kind.is_hyperlink()).count();
    ((has_login_title || is_login_address(address)) && (is_short || was_redirected))
        || (text_bytes < BARE_TEXT_BYTES && links <= BARE_LINKS)
}
