//! The conversation with `driver.py`: a line of JSON for each request, and lines for its answer.
//!
//! It goes over loopback, because `spark-submit` passes no input on and mixes logs into the output.
//! The driver exits when the connection closes, so Spark does not outlive even a killed crawlite.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::ops::ControlFlow;
use std::thread;
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::{Value as Json, json};

use super::data::Exported;
use super::launch::{Launch, Process, TICK};
use crate::Error;
use crate::table::{RowSink, TableBuilder, Value};

/// How long a cluster gets to run a first task. Spark itself would wait for a worker for ever.
const CLUSTER_PATIENCE: Duration = Duration::from_secs(90);

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Answer {
    Columns(Vec<String>),
    Rows(Vec<Vec<Option<Cell>>>),
    Done,
    Error(String),
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
enum Cell {
    Integer(i64),
    /// Its bits, since JSON has no infinity and its parser may round the last digit.
    Real(u64),
    Text(String),
    Blob(Vec<u8>),
}

impl Cell {
    fn value(&self) -> Value<'_> {
        match self {
            Self::Integer(number) => Value::Integer(*number),
            Self::Real(bits) => Value::Real(f64::from_bits(*bits)),
            Self::Text(text) => Value::Text(text),
            Self::Blob(bytes) => Value::Blob(bytes),
        }
    }
}

pub(super) struct Session {
    // Dropped first, which tells the process to end.
    stream: BufReader<TcpStream>,
    process: Process,
    should_stop: fn() -> bool,
}

impl Session {
    /// Returns once an executor has run a task.
    pub(super) fn start(launch: &Launch) -> Result<Self, Error> {
        launch.check_master()?;
        let (master, should_stop) = (&launch.master, launch.should_stop);
        let fail = |cause: String| {
            let remedy = "check the master's address, and that spark-submit works by itself";
            Error::Query(format!("Spark did not start on {master}: {cause}; {remedy}"))
        };
        let mut session = match Self::connect(launch) {
            _ if should_stop() => return Err(Error::Interrupted),
            connected => connected.map_err(|error| fail(error.to_string()))?,
        };
        match session.receive((!launch.is_local()).then(|| Instant::now() + CLUSTER_PATIENCE)) {
            _ if should_stop() => Err(Error::Interrupted),
            // All that Spark says when it has given up on a master.
            Ok(Answer::Error(cause)) if cause.contains("stopped SparkContext") => {
                Err(fail("the master did not accept the application".to_owned()))
            }
            Ok(Answer::Error(cause)) => Err(fail(cause)),
            Ok(_) => Ok(session),
            Err(error) if error.kind() == ErrorKind::TimedOut => Err(Error::Query(format!(
                "{master} ran no task within {} s; check that it is up and has a free worker",
                CLUSTER_PATIENCE.as_secs()
            ))),
            Err(error) => Err(fail(error.to_string())),
        }
    }

    fn connect(launch: &Launch) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0))?;
        listener.set_nonblocking(true)?;
        let token = format!("{:016x}", RandomState::new().hash_one(0));
        let mut process = launch.spawn(listener.local_addr()?.port(), &token)?;
        while !(launch.should_stop)() && !process.has_ended() {
            let Ok((mut stream, _)) = listener.accept() else {
                thread::sleep(TICK);
                continue;
            };
            stream.set_nonblocking(false)?;
            stream.set_read_timeout(Some(Duration::from_secs(5)))?;
            let mut shown = [0; 16];
            if stream.read_exact(&mut shown).is_ok() && shown == token.as_bytes() {
                stream.set_read_timeout(Some(TICK))?;
                process.is_connected = true;
                let stream = BufReader::new(stream);
                return Ok(Self { stream, process, should_stop: launch.should_stop });
            }
        }
        Err(io::Error::other(process.last_words()))
    }

    fn receive(&mut self, deadline: Option<Instant>) -> io::Result<Answer> {
        let mut line = Vec::new();
        while !(self.should_stop)() && deadline.is_none_or(|it| Instant::now() < it) {
            match self.stream.read_until(b'\n', &mut line).map_err(|error| error.kind()) {
                Err(ErrorKind::WouldBlock | ErrorKind::TimedOut) => {}
                _ if line.ends_with(b"\n") => return Ok(serde_json::from_slice(&line)?),
                _ => return Err(io::Error::other(self.process.last_words())),
            }
        }
        Err(ErrorKind::TimedOut.into())
    }

    fn ask(&mut self, request: Json, sink: &mut dyn RowSink) -> Result<ControlFlow<()>, Error> {
        // A driver that is gone is found out by reading, which also learns why.
        let _ = self.stream.get_mut().write_all(format!("{request}\n").as_bytes());
        loop {
            match self.receive(None).unwrap_or_else(|error| Answer::Error(error.to_string())) {
                _ if (self.should_stop)() => return Err(Error::Interrupted),
                Answer::Done => return Ok(ControlFlow::Continue(())),
                Answer::Error(cause) => {
                    return Err(Error::Query(format!("the Spark job failed: {cause}")));
                }
                Answer::Columns(names) => {
                    sink.start(&names.iter().map(String::as_str).collect::<Vec<_>>())?;
                }
                Answer::Rows(rows) => {
                    for row in rows {
                        let values = row.iter().map(|it| it.as_ref().map(Cell::value).into());
                        if sink.row(&values.collect::<Vec<_>>())?.is_break() {
                            return Ok(ControlFlow::Break(()));
                        }
                    }
                }
            }
        }
    }

    /// Makes a view of a folder's Parquet files, with each file's name as the column `Part`.
    pub(super) fn read(&mut self, view: &str, table: &Exported) -> Result<(), Error> {
        let request = json!({ "view": view, "path": table.path, "columns": table.columns });
        self.ask(request, &mut TableBuilder::default()).map(drop)
    }

    /// `bound` has each parameter as the SQL spells it, with its value. `Break` is the sink's.
    pub(super) fn query(
        &mut self,
        sql: &str,
        bound: &[(&str, Json)],
        limit: Option<u64>,
        sink: &mut dyn RowSink,
    ) -> Result<ControlFlow<()>, Error> {
        let limit = limit.and_then(|rows| i32::try_from(rows).ok());
        self.ask(json!({ "sql": sql, "bound": bound, "limit": limit }), sink)
    }
}
