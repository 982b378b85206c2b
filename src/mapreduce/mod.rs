//! Map, partition, reduce.
