//! What a static web host does with a path: which file it means, and what `_redirects` makes of it.

use url::Url;

use super::Folder;
use super::files::FileKind;
use super::redirects::{Trial, Verdict};
use crate::resource::{ErrorKind, Failure, MAX_REDIRECTS, Resource};
use crate::site::{Address, RuleLine, paths, urls};

/// Where Netlify runs a site's server code.
const FUNCTIONS: &str = ".netlify/";

/// After this many redirects, a browser gives up.
const BROWSERS_MAX_REDIRECTS: usize = 20;

/// Where the response for a name comes from.
pub(super) enum Route {
    /// Its own file, which may be missing.
    File,
    /// Another file, under the name that was asked for.
    Rewrite { file: String, is_catch_all: bool },
    /// Another host, under the name that was asked for.
    Proxy(String),
    /// A rule gives the whole response, such as a redirect or a 410.
    Response(Resource),
}

fn server_code() -> Route {
    let cause = "Netlify answers it with server code; check the published site";
    Route::Response(Resource::failed(Failure::new(ErrorKind::Excluded, cause)))
}

impl Folder {
    /// The name of an address, whatever `_redirects` says of it.
    pub(super) fn plain_name(&self, url: Url) -> String {
        self.name_on_host(url, self.options.clean_urls)
    }

    fn name_on_host(&self, url: Url, clean_urls: bool) -> String {
        match self.base.rest_or_own(&url) {
            Some(rest) => self.file_for(rest.split('?').next().unwrap_or(rest), clean_urls),
            None => urls::strip_params(url, &self.options.strip_param).into(),
        }
    }

    /// The name of a rule's target. The hosts that read such rules all have clean URLs.
    fn target_name(&self, url: Url) -> String {
        self.name_on_host(url, true)
    }

    /// The lines of `_redirects` that hosts skip, and an address that tries each rule without a
    /// wildcard. A rule that only some requests meet is tried by its target.
    pub(super) fn rules_to_try(&self) -> Vec<RuleLine> {
        let tried = self.redirects.trials().map(|Trial { line, path, target, needs_query }| {
            let name = self.file_for(&paths::encode(path), self.options.clean_urls);
            // If nothing else answers for the path, it is as broken as the target.
            let is_missing = || !self.is_file(&name) && matches!(self.route(&name), Route::File);
            let (address, fragment) = match target.filter(|_| needs_query || !is_missing()) {
                Some(url) => {
                    (self.target_name(urls::bare(url.clone())), url.fragment().map(str::to_owned))
                }
                None => (name, None),
            };
            RuleLine { line, address, fragment, problem: None }
        });
        tried.chain(self.redirects.malformed.iter().cloned()).collect()
    }

    /// The name of an address with a query string. A name has no room for one, so an address that a
    /// rule knows by its query is named after that rule's target.
    pub(super) fn name_by_query(&self, url: Url) -> String {
        let query = url.query().unwrap_or_default().to_owned();
        let name = self.plain_name(url);
        match self.first_verdict(&name, &query) {
            Some((verdict, target)) if verdict.took_query && verdict.status < 400 => target,
            _ => name,
        }
    }

    pub(super) fn route(&self, name: &str) -> Route {
        let Some((Verdict { status, fragment, is_catch_all, .. }, target)) =
            self.first_verdict(name, "")
        else {
            return if self.is_server_code(name) { server_code() } else { Route::File };
        };
        let answer = Resource { status: Some(status), ..Resource::default() };
        match status {
            200 if target == name => Route::File,
            200 if Address::of(&target).is_web() => Route::Proxy(target),
            200 if self.is_server_code(&target) => server_code(),
            200 => Route::Rewrite { file: target, is_catch_all },
            300..400 => Route::Response(Resource {
                is_catch_all,
                redirect: Some(target),
                redirect_fragment: fragment,
                ..answer
            }),
            404 if !self.is_file(name) => Route::File,
            _ => Route::Response(answer),
        }
    }

    fn is_server_code(&self, name: &str) -> bool {
        name.starts_with(FUNCTIONS) && !self.is_file(name)
    }

    /// Whether the rules send a visitor on to ever new names, as `/a/* /a/b/:splat` does.
    pub(super) fn redirects_without_end(&self, name: &str) -> bool {
        let mut chain = vec![name.to_owned()];
        while chain.len() <= BROWSERS_MAX_REDIRECTS {
            match self.route(&chain[chain.len() - 1]) {
                Route::Response(Resource { redirect: Some(next), .. })
                    if !chain.contains(&next) =>
                {
                    chain.push(next);
                }
                _ => return false,
            }
        }
        true
    }

    /// The page that a visitor who asks for this name gets to see, if the folder has it.
    pub(super) fn landing(&self, name: &str) -> Option<String> {
        let mut name = name.to_owned();
        for _ in 0..=MAX_REDIRECTS {
            match self.route(&name) {
                Route::File => return self.is_file(&name).then_some(name),
                Route::Rewrite { file, .. } if self.options.render => {
                    return self.is_file(&file).then_some(name);
                }
                Route::Rewrite { file: next, .. }
                | Route::Response(Resource { redirect: Some(next), .. }) => {
                    name = next;
                }
                Route::Proxy(_) | Route::Response(_) => break,
            }
        }
        None
    }

    /// The first rule's verdict on a name, and the name of its target. A rule for some visitors
    /// only counts if it shows them the file, or leads somewhere while all others get an error.
    fn first_verdict(&self, name: &str, query: &str) -> Option<(Verdict, String)> {
        if self.redirects.is_empty() || Address::of(name).is_web() || name.starts_with("../") {
            return None;
        }
        let has_file = self.is_file(name);
        let mut spellings =
            vec![paths::visitor_path(name, self.options.clean_urls && has_file), name];
        spellings.dedup();
        let mut for_some = None;
        for verdict in self.redirects.verdicts(&spellings, query, has_file) {
            let target = verdict.target.clone().map_or(name.to_owned(), |it| self.target_name(it));
            if !verdict.is_conditional && self.comes_back(&verdict, name) {
                return Some((verdict, name.to_owned()));
            }
            let (is_error, is_same) = (verdict.status >= 400, target == name);
            // A redirect from `/a/index.html` to `/a/` is between two spellings of one name.
            if is_same && (300..400).contains(&verdict.status) {
                continue;
            }
            if !verdict.is_conditional || (is_same && has_file && !is_error) {
                return for_some.filter(|_| is_error).or(Some((verdict, target)));
            }
            if for_some.is_none() && !is_error && self.is_file(&target) {
                for_some = Some((verdict, target));
            }
        }
        for_some.filter(|_| !has_file)
    }

    /// Whether a forced redirect only respells a name, and in a way that it matches again. A final
    /// slash makes no difference to a rule, so `/blog/ /blog 301!` does.
    fn comes_back(&self, verdict: &Verdict, name: &str) -> bool {
        let is_redirect = (300..400).contains(&verdict.status);
        let target = verdict
            .target
            .as_ref()
            .filter(|url| is_redirect && url.scheme() == self.base.url().scheme());
        let Some(rest) = target.and_then(|url| self.base.rest_or_own(url)) else { return false };
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let path = paths::requested_name(path);
        paths::stem(&path, true) == paths::stem(name, true)
            && self
                .redirects
                .verdicts(&[&path], query, true)
                .any(|again| again.line == verdict.line)
    }

    pub(super) fn is_file(&self, name: &str) -> bool {
        self.files.is_file(name)
    }

    /// The file that a web server would send for a path below the root.
    pub(super) fn file_for(&self, path: &str, clean_urls: bool) -> String {
        let name = paths::requested_name(path);
        let found = paths::find_file(&name, clean_urls, |file| self.is_file(file));
        found.unwrap_or_else(|| match self.files.kind(&name) {
            Some(FileKind::Folder) => paths::index_of(&name),
            _ => paths::missing_file(&name),
        })
    }
}
