//! Tests of warc.
