//! Stores users' own tables, and plain Hyperlinks and Keywords databases.
