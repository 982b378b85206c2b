//! A live site as a source.
//!
//! `site` or `list` finds where to begin, `client` words the crawler's requests, `policy` decides
//! whether, when and with which credentials each is sent, and `transport` sends it. `access` says
//! which hosts the user trusts, and `guard` which addresses are private.

mod access;
mod client;
pub(super) mod coding;
mod download;
mod failure;
mod guard;
pub(super) mod list;
mod policy;
pub(super) mod response;
pub(super) mod robots;
mod site;
mod tls;
mod transport;

pub(super) use access::Access;
pub(super) use client::Client;
pub(super) use guard::is_private;
pub(super) use policy::VisitCookies;
pub(super) use site::open;
