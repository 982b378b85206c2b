//! What a join did: its partitions and the time of each phase.

use std::fmt;
use std::time::{Duration, Instant};

use super::Join;
use crate::table::{GridWriter, RowSink, RowWriter, Value};

/// An account of one join. It displays as a few lines and a table, for people to read.
#[derive(Debug)]
pub(crate) struct Explanation {
    /// The algorithm, and for SQLite its query and plan.
    pub(super) heading: String,
    pub(super) shares: Vec<Share>,
    /// For small inputs, the rows in each partition, a line for each side.
    pub(super) members: Vec<String>,
    /// Whether any two keys were equal.
    pub(crate) has_matches: bool,
    phases: Vec<(&'static str, Duration)>,
    phase_started: Instant,
}

/// One partition's work. Rows with a NULL key are in none.
#[derive(Debug)]
pub(super) struct Share {
    pub(super) label: String,
    pub(super) rows: [usize; 2],
    pub(super) matches: usize,
    pub(super) time: Duration,
}

impl Explanation {
    pub(super) fn start(join: &Join) -> Self {
        let heading = match join.partitioning {
            Some(partitioning) => format!("{} join, {partitioning} partitions", join.algorithm),
            None => format!("{} join on one thread", join.algorithm),
        };
        Self {
            heading,
            shares: Vec::new(),
            members: Vec::new(),
            has_matches: false,
            phases: Vec::new(),
            phase_started: Instant::now(),
        }
    }

    pub(super) fn end_phase(&mut self, name: &'static str) {
        self.phases.push((name, self.phase_started.elapsed()));
        self.phase_started = Instant::now();
    }

    fn shares_table(&self) -> Result<Vec<u8>, crate::table::Error> {
        let mut text = Vec::new();
        let mut grid = GridWriter::new(&mut text);
        grid.start(&["Partition", "Left", "Right", "Matches", "Millis"])?;
        for share in &self.shares {
            let [left, right, matches] = [share.rows[0], share.rows[1], share.matches]
                .map(|count| Value::Integer(count as i64));
            let label = Value::Text(&share.label);
            let _ = grid.row(&[label, left, right, matches, millis(share.time).into()])?;
        }
        grid.finish()?;
        drop(grid);
        Ok(text)
    }
}

/// To the microsecond.
pub(crate) fn millis(time: Duration) -> f64 {
    (time.as_secs_f64() * 1e6).round() / 1e3
}

impl fmt::Display for Explanation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.heading)?;
        f.write_str(&String::from_utf8_lossy(&self.shares_table().map_err(|_| fmt::Error)?))?;
        let phase = |&(name, time): &(&str, _)| format!("{name} {} ms", millis(time));
        write!(f, "Phases: {}", self.phases.iter().map(phase).collect::<Vec<_>>().join(", "))?;
        self.members.iter().try_for_each(|line| write!(f, "\n{line}"))
    }
}
