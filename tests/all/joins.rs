//! Joins: every algorithm, partitioning and kind.
