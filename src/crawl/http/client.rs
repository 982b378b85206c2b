//! Turns what the crawl wants to know of an address into a request, and hands it to the policy.

use reqwest::Method;
use reqwest::header::{ACCEPT, HeaderValue, IF_MODIFIED_SINCE, IF_NONE_MATCH};
use url::Url;

use super::download::SNIFFED_BYTES;
use super::policy::{Policy, Request};
use super::{Access, response};
use crate::Error;
use crate::crawl::CrawlOptions;
use crate::crawl::source::{Reply, Want};
use crate::resource::{ErrorKind, Failure};
use crate::site::urls;

/// Status checks send this too: some servers answer 404 or 406 unless HTML is asked for.
const ACCEPT_PAGE: &str = "text/html,application/xhtml+xml,*/*;q=0.8";

/// Answers the crawl's questions about web addresses.
pub(in crate::crawl) struct Client {
    pub(super) policy: Policy,
    strip_param: Vec<String>,
}

impl Client {
    pub(in crate::crawl) fn new(access: Access, options: &CrawlOptions) -> Result<Self, Error> {
        let policy = Policy::new(access, options)?;
        Ok(Self { policy, strip_param: options.strip_param.clone() })
    }

    /// Answers for one address. A redirect is reported, not followed.
    pub(in crate::crawl) async fn fetch(
        &self,
        name: &str,
        want: &Want,
        is_external: bool,
    ) -> Reply {
        let url = match Url::parse(name) {
            Ok(url) => url,
            Err(error) => return Failure::new(ErrorKind::Network, error).into(),
        };
        let mut reply = self.policy.send(&request(&url, want, is_external)).await;
        // A redirect that only adds a stripped parameter would look like a loop, so it is taken here.
        if let Some(target) = reply.resource.redirect.as_deref().and_then(|it| Url::parse(it).ok())
            && target != url
            && urls::strip_params(target.clone(), &self.strip_param) == url
        {
            drop(reply);
            reply = self.policy.send(&request(&target, want, is_external)).await;
        }
        if matches!(want, Want::AssetStatus | Want::Stylesheet(_))
            && response::says_html(&reply.resource)
        {
            reply.slot = None;
            if self.is_mislabelled(&url, is_external).await {
                reply.resource.content_type = None;
            }
        }
        reply.resource.set_external(is_external);
        reply
    }

    /// Whether what a server calls HTML is something else. Many call everything that by default,
    /// and a browser shows the image or runs the script all the same.
    async fn is_mislabelled(&self, url: &Url, is_external: bool) -> bool {
        let reply = self.policy.send(&request(url, &Want::File(SNIFFED_BYTES), is_external)).await;
        !reply.body.is_some_and(|body| response::is_html_document(&body.bytes))
    }
}

fn request<'a>(url: &'a Url, want: &'a Want, is_external: bool) -> Request<'a> {
    let mut request = Request::get(url, want, is_external);
    let accepted = match want {
        Want::Status | Want::Page(_) | Want::Anchors => ACCEPT_PAGE,
        Want::Stylesheet(_) => "text/css,*/*;q=0.1",
        Want::AssetStatus | Want::File(_) => "*/*",
        // robots.txt says which pages to read, not what a page that it allows may load.
        Want::ForBrowser(asked) => {
            let (method, headers) = (asked.method.clone(), asked.headers.clone());
            let body = asked.body.as_deref();
            return Request { method, headers, body, obeys_robots: false, ..request };
        }
    };
    request.headers.insert(ACCEPT, HeaderValue::from_static(accepted));
    if let Want::Status | Want::AssetStatus = want {
        request.method = Method::HEAD;
    }
    if let Want::Page(validators) | Want::Stylesheet(validators) = want {
        for (name, value) in
            [(IF_NONE_MATCH, &validators.etag), (IF_MODIFIED_SINCE, &validators.modified)]
        {
            if let Some(value) = value.as_deref().and_then(|it| HeaderValue::from_str(it).ok()) {
                request.headers.insert(name, value);
            }
        }
    }
    request
}
