//! Audits, and the one verdict that every front end shows.
//!
//! A [`Plan`] says which audits to run and which findings to let pass. [`check`] crawls a site and
//! runs a plan on it, and [`Database::check`](crate::Database::check) runs one on a stored crawl. The
//! [`Verdict`] has each audit's [`Finding`]s, and the [`Gap`]s: what could not be checked.
//!
//! ```
//! use crawlite::audit::{self, Plan};
//!
//! let verdict = audit::check(&["sample_site"], &Default::default(), &Plan::default())?;
//! assert!(verdict.passes());
//! assert_eq!(verdict.summary(), "No findings in broken-links, broken-anchors.");
//! # Ok::<(), crawlite::Error>(())
//! ```

mod baseline;
mod cells;
mod changes;
mod confined;
mod coverage;
mod crawled;
mod crawling;
mod details;
mod finding;
mod fixes;
mod gaps;
mod gate;
mod header;
mod ignore;
mod location;
mod missing_flag;
mod plan;
mod published;
mod report;
mod rows;
mod run;
mod selection;
mod since;
mod snapshot;
mod source_dir;
mod surplus;
mod trends;
mod triage;
mod verdict;

pub use self::crawling::{check, check_with};
pub use self::finding::{FaultyLink, Finding, Occurrence, Position};
pub use self::gaps::{Gap, GapKind};
pub use self::header::{Audit, Severity};
pub use self::location::Location;
pub use self::plan::Plan;
pub use self::since::moved;
pub use self::verdict::{AuditResult, Verdict};

pub(crate) use self::crawling::{Checked, crawl_and_check};
#[doc(hidden)]
pub use self::crawling::{crawl, crawl_with};
pub(crate) use self::finding::split_target;
pub(crate) use self::fixes::loosely;
pub(crate) use self::selection::{ALL, DEFAULT_AUDITS, LISTED, is_audit_name, is_file_name};
pub(crate) use self::source_dir::{links_in_markdown, route};
pub(crate) use self::trends::{Trend, TrendPoint};
pub(crate) use self::triage::Omission;
