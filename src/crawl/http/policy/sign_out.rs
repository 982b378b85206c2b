//! Recognises the addresses that end a login, by the names that web frameworks give them.

use url::Url;

/// In lower case and without separators, so that `log-out`, `log_out` and `LogOut` are one.
const NAMES: [&str; 12] = [
    "logout",
    "logoff",
    "signout",
    "signoff",
    "endsession",
    "destroysession",
    "abmelden",
    "ausloggen",
    "deconnexion",
    "cerrarsesion",
    "uitloggen",
    "wyloguj",
];
/// What may stand before a name, as in `customer-logout` or MediaWiki's `Special:UserLogout`.
const PREFIXES: [&str; 10] =
    ["", "do", "wp", "sso", "user", "admin", "member", "account", "customer", "specialuser"];
/// A file with any other extension, such as `logout.svg`, signs nobody out.
const PAGE_EXTENSIONS: [&str; 12] =
    ["html", "htm", "xhtml", "php", "asp", "aspx", "ashx", "jsp", "do", "action", "cgi", "cfm"];

/// Whether a path segment, or a query parameter's name or value, says to sign out.
pub(super) fn is_sign_out(url: &Url) -> bool {
    let mut segments = url.path().split(['/', ';']).map(without_page_extension);
    segments.any(is_name) || url.query_pairs().any(|(key, value)| is_name(&key) || is_name(&value))
}

fn without_page_extension(segment: &str) -> &str {
    let is_page =
        |extension: &str| PAGE_EXTENSIONS.iter().any(|it| it.eq_ignore_ascii_case(extension));
    segment.rsplit_once('.').filter(|(_, extension)| is_page(extension)).map_or(segment, |it| it.0)
}

fn is_name(text: &str) -> bool {
    let plain = text.to_ascii_lowercase().replace(['-', '_', ':'], "");
    NAMES.iter().filter_map(|name| plain.strip_suffix(name)).any(|it| PREFIXES.contains(&it))
}

#[cfg(test)]
mod tests {
    #[test]
    fn sign_out_links_are_told_from_pages_and_files_about_signing_out() {
        let signs_out = "/logout /users/sign_out /Account/LogOff /accounts/logout/?next=/ /log-out.php \
                         /wp-login.php?action=logout&_wpnonce=1 /?logout=1 /wiki/Special:UserLogout \
                         /my-account/customer-logout/ /logout;jsessionid=1 /logout/token";
        let harmless =
            "/ /blog/how-to-logout /icons/logout.svg /logout.js /blogout /login?next=/logout";
        for (list, expected) in [(signs_out, true), (harmless, false)] {
            for path in list.split_whitespace() {
                let url = format!("http://h{path}").parse().unwrap();
                assert_eq!(super::is_sign_out(&url), expected, "{path}");
            }
        }
    }
}
