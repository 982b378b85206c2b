//! Joins written by hand, and a race between them and SQLite.
