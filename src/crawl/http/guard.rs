//! Keeps a public site from steering the crawler into the user's own network.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use url::{Host, Url};

use super::Access;

#[derive(Debug, thiserror::Error)]
#[error("a private address; add --allow-private to request it")]
pub(super) struct PrivateAddress;

#[derive(Debug, thiserror::Error)]
#[error("no host is known by the name {0}")]
pub(super) struct UnknownHost(String);

/// Whether an address is anything but a public host's.
pub(in crate::crawl) fn is_private(address: IpAddr) -> bool {
    match address {
        IpAddr::V4(v4) => {
            let is_special = matches!(
                v4.octets(),
                [0, ..]
                    | [100, 64..=127, ..]
                    | [192, 0, 0, _]
                    | [198, 18..=19, ..]
                    | [224..=255, ..]
            );
            v4.is_loopback() || v4.is_private() || v4.is_link_local() || is_special
        }
        IpAddr::V6(v6) => match embedded_v4(v6) {
            Some(v4) => is_private(v4.into()),
            // Public addresses are given out from 2000::/3 only.
            None => v6.segments()[0] >> 13 != 1,
        },
    }
}

/// The IPv4 address that a mapped, NAT64 or 6to4 address stands for.
fn embedded_v4(v6: Ipv6Addr) -> Option<Ipv4Addr> {
    match v6.segments() {
        [0, 0, 0, 0, 0, 0xffff, high, low]
        | [0x64, 0xff9b, 0, 0, 0, 0, high, low]
        | [0x2002, high, low, ..] => {
            Some(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)))
        }
        _ => None,
    }
}

/// The addresses of a URL's host; none if the name is unknown here, as it may be behind a proxy.
pub(super) async fn addresses(url: &Url) -> Vec<IpAddr> {
    match url.host() {
        Some(Host::Ipv4(v4)) => vec![v4.into()],
        Some(Host::Ipv6(v6)) => vec![v6.into()],
        Some(Host::Domain(name)) => tokio::net::lookup_host((name, 0))
            .await
            .into_iter()
            .flatten()
            .map(|it| it.ip())
            .collect(),
        None => Vec::new(),
    }
}

/// Judges a name again at each connection, since it may have been pointed elsewhere meanwhile.
#[derive(Clone)]
pub(super) struct Resolver {
    allow_private: bool,
    /// The names that may be private all the same: the user's own proxies, and a typed host.
    exempt: Vec<String>,
}

impl Resolver {
    pub(super) fn new(access: &Access) -> Self {
        let host_of = |variable: String| {
            let value = std::env::var(variable).ok()?;
            let after_scheme = value.rsplit("://").next()?;
            Url::parse(&format!("http://{after_scheme}")).ok()?.host_str().map(str::to_owned)
        };
        let variables =
            ["http_proxy", "https_proxy", "all_proxy"].map(|it| [it.to_owned(), it.to_uppercase()]);
        let proxies = variables.into_iter().flatten().filter_map(host_of);
        let typed = access.private_host.iter().filter_map(Url::host_str).map(str::to_owned);
        Self { allow_private: access.allows_all_private, exempt: proxies.chain(typed).collect() }
    }
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let name = name.as_str().to_owned();
        let allow_private = self.allow_private || self.exempt.contains(&name);
        Box::pin(async move {
            let found = tokio::net::lookup_host((name.as_str(), 0)).await.map(Vec::from_iter);
            let found = found.map_err(|_| UnknownHost(name))?;
            if !allow_private && found.iter().any(|address| is_private(address.ip())) {
                return Err(PrivateAddress.into());
            }
            Ok(Box::new(found.into_iter()) as Addrs)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_public_addresses_pass() {
        let private = "127.0.0.1 127.8.8.8 0.0.0.0 10.1.2.3 172.16.0.1 172.31.255.255 192.168.1.1 169.254.1.1 \
                       100.64.0.1 224.0.0.1 255.255.255.255 :: ::1 fe80::1 fd00::1 fec0::1 ff02::1 \
                       ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::7f00:1 2002:c0a8:101::";
        let public =
            "192.0.2.1 172.32.0.1 100.128.0.1 2001:db8::1 ::ffff:192.0.2.1 64:ff9b::c000:201";
        for (list, expected) in [(private, true), (public, false)] {
            for address in list.split_whitespace() {
                assert_eq!(is_private(address.parse().unwrap()), expected, "{address}");
            }
        }
    }

    #[tokio::test]
    async fn a_name_that_resolves_to_loopback_is_refused_at_connection_time() {
        let resolve = |allow_private| {
            Resolver { allow_private, exempt: Vec::new() }.resolve("localhost".parse().unwrap())
        };
        assert!(resolve(false).await.is_err_and(|error| error.is::<PrivateAddress>()));
        assert!(resolve(true).await.is_ok());
    }
}
