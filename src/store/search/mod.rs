//! What a search reads: the site's words, the pages that have them, and those pages' texts.

pub(crate) mod fragments;
pub(crate) mod outline;
pub(crate) mod pages;
pub(crate) mod words;
