//! Adds the counts of access logs to `Hits`.
