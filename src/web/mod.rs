//! The crawl in a browser.
