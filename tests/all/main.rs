//! Every integration test, in one binary because linking is slow.

mod joins;
mod output;
mod support;
mod tables;
