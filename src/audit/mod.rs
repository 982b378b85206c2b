//! Audits and their findings.

pub(crate) mod crawling;
