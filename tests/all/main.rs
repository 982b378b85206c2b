//! Every integration test, in one binary because linking is slow.

mod check;
mod crawl;
mod docs;
mod documents;
mod formats;
mod history;
mod joins;
mod layout;
mod logs;
mod mapreduce;
mod mcp;
mod moves;
mod output;
mod query;
mod render;
mod spark;
mod support;
mod tables;
mod verdict;
mod warc;
mod web;
