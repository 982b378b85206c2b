//! Joins written by hand, and a race between them and SQLite.
//!
//! ```
//! use crawlite::join::{Algorithm, Join, Kind};
//! use crawlite::table::{ReadOptions, Table, Value};
//!
//! let csv = |text: &str| Table::from_csv(text.as_bytes(), &ReadOptions::default());
//! let students = csv("name,id\nAdele,8\nBob,22\n")?;
//! let courses = csv("course,id\nArts,8\nDance,12\n")?;
//!
//! let join = Join::new(Kind::Left).on("id", "id").algorithm(Algorithm::SortMerge);
//! let result = join.run(&students, &courses)?;
//! assert_eq!(result.columns(), ["name", "id", "course"]);
//! assert_eq!((result.value(0, 2), result.value(1, 2)), ("Arts".into(), Value::Null));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Each algorithm does one thing: it finds the pairs of rows whose keys are equal. What a key is
//! (`key`), which rows meet on which thread (`partition`) and what becomes of the pairs in each
//! kind of join (`execute`) are settled around them.

mod compare;
mod error;
mod execute;
mod explain;
mod hash;
mod key;
mod lateral;
mod matching;
mod members;
mod nested_loop;
mod pairs;
mod partition;
mod plan;
mod plot;
mod resolve;
mod run;
mod sort_merge;
mod sqlite;

pub use compare::{Comparison, Lap, Outcome};
pub use error::Error;
pub use plan::{Algorithm, Join, Kind, Partitioning};

pub(crate) use compare::NESTED_LOOP_LIMIT;
pub(crate) use explain::{Explanation, millis};
pub(crate) use plot::Growth;
