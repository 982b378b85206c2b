//! Tests of mapreduce.
