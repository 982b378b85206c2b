//! Every integration test, in one binary because linking is slow.

mod joins;
mod logs;
mod mapreduce;
mod output;
mod spark;
mod support;
mod tables;
mod warc;
mod web;
