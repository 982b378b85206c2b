//! Tests of spark.
