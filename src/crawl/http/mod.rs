//! A live site as a source.

mod client;
mod credentials;
mod guard;
mod pace;
pub(super) mod response;
mod robots;
mod site;

pub(super) use client::Client;
pub(super) use site::open;
