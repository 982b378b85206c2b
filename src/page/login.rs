//! Tells a login form from a page that merely has a box for signing in.

use std::sync::LazyLock;

use regex::Regex;

use super::Page;
use super::element::{Element, elements};
use super::syntax::lists;
use crate::site::{Address, Start};

/// A page that calls itself a login page is one if its main text is shorter than this.
const SHORT_TEXT_BYTES: usize = 1000;
/// A page with less main text than this says little besides its form's labels.
const BARE_TEXT_BYTES: usize = 200;

const LOGIN_WORDS: &str = r"\b( (log|sign) [\ -]? (in|on) | authentication \s required
    | anmeld(en|ung) | connexion | se \s connecter | iniciar \s sesión | accedi | inloggen | вход
    | войти )\b | ログイン | 登录 | 로그인";

fn pattern(pattern: &str) -> Regex {
    Regex::new(&format!("(?ix){pattern}")).expect("a valid pattern")
}

static MENTIONS_LOGIN: LazyLock<Regex> = LazyLock::new(|| pattern(LOGIN_WORDS));
/// "Log in | Acme" and "Sign in to Acme", but not "Single sign-on" or "Login form examples".
static ASKS_FOR_LOGIN: LazyLock<Regex> = LazyLock::new(|| {
    let bar = r"[|·»•:] | \s[-–—]\s";
    pattern(&format!(r"(^|{bar}) \s* (please\s)? ({LOGIN_WORDS}) (\s(to|with)\s | \s* ($|{bar}))"))
});
static LOGIN_ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[/=:] (wp-|user[-_]?)? ((log|sign)[-_]?(in|on) | sso | authorize) ($|[/?&.\#;])")
});
/// How the addresses end of the pages that manage an account.
static ACCOUNT_PAGE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"((log|sign)[-_]?(in|on|up) | \b(o?auth|sso|sessions?|reset)\b | passw | forgot | regist)
          [^/?]* (/new)? /? ($|\?)",
    )
});
/// The words in the addresses of the small print, which a login form links to as well.
static SMALL_PRINT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"privacy | terms | legal | imprint | cookie | help | ^\#? $"));

/// How far a page is a login form. The numbers are stored, and `store/views.sql` reads them.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Login {
    No = 0,
    /// It counts as one only where a request for another page is redirected to it.
    IfRedirected = 1,
    /// It is one, and its address says so.
    AtOwnAddress = 2,
    /// It is one, at an address that names another page.
    StandsIn = 3,
}

/// What a page's elements show of a login form.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(crate) struct Signs {
    /// It asks for a password or a user name, other than in a menu or a sidebar.
    has_field: bool,
    /// It links to more than the pages of an account and the small print.
    leads_on: bool,
    /// It does so outside its menus and footer.
    main_text_leads_on: bool,
}

impl Signs {
    pub(super) fn note(&mut self, element: &Element<'_>, is_boilerplate: bool) {
        match *element.name {
            elements!("input") if !is_boilerplate => {
                // A login of two steps asks for the name first.
                self.has_field |=
                    element.get("type").is_some_and(|kind| kind.eq_ignore_ascii_case("password"))
                        || element.get("autocomplete").is_some_and(|it| lists(it, "username"));
            }
            elements!("a") if !(self.main_text_leads_on || (self.leads_on && is_boilerplate)) => {
                let leads_on = |href| !ACCOUNT_PAGE.is_match(href) && !SMALL_PRINT.is_match(href);
                if element.get("href").is_some_and(leads_on) {
                    (self.leads_on, self.main_text_leads_on) = (true, !is_boilerplate);
                }
            }
            _ => {}
        }
    }
}

/// Whether a web address is named like that of a login page.
pub(crate) fn is_login_address(address: &str) -> bool {
    Address::of(address).is_web() && LOGIN_ADDRESS.is_match(address)
}

impl Login {
    /// The files of a folder are behind no login.
    pub(crate) fn of(page: &Page, address: &str) -> Self {
        let Signs { has_field, leads_on, main_text_leads_on } = page.login_signs;
        let text_bytes: usize = page.main_texts().map(str::len).sum();
        let (is_short, is_bare) = (text_bytes < SHORT_TEXT_BYTES, text_bytes < BARE_TEXT_BYTES);
        if !Address::of(address).is_web() || !(has_field || is_short) {
            return Self::No;
        }
        let has_title = |pattern: &Regex| {
            let h1s = page.sections.iter().filter(|section| section.level == 1);
            page.title.iter().chain(h1s.map(|it| &it.heading)).any(|it| pattern.is_match(it))
        };
        if !has_field {
            // Single sign-on shows only a button, and some forms are made by a script.
            let is_likely = (has_title(&ASKS_FOR_LOGIN) && (is_bare || !main_text_leads_on))
                || (is_login_address(address) && is_bare && !leads_on);
            return if is_likely { Self::IfRedirected } else { Self::No };
        }
        let is_named = has_title(&MENTIONS_LOGIN) || is_login_address(address);
        if (is_named && is_short) || (is_bare && !leads_on) {
            let is_own =
                is_login_address(address) || ACCOUNT_PAGE.is_match(Address::of(address).path());
            return if is_own { Self::AtOwnAddress } else { Self::StandsIn };
        }
        if is_named || (is_bare && !main_text_leads_on) { Self::IfRedirected } else { Self::No }
    }

    pub(crate) fn from_stored(number: u8) -> Self {
        let all = [Self::IfRedirected, Self::AtOwnAddress, Self::StandsIn];
        all.into_iter().find(|&login| login as u8 == number).unwrap_or(Self::No)
    }

    /// Whether a start whose page this is shows a form in place of the site.
    pub(crate) fn hides(self, start: &Start) -> bool {
        match self {
            Self::No => false,
            Self::IfRedirected => start.was_redirected(),
            Self::AtOwnAddress | Self::StandsIn => true,
        }
    }
}
