//! Finds the user's Spark, starts `driver.py` in it, and sees to it that the process ends.

use std::fs::{self, File};
use std::net::{TcpStream, ToSocketAddrs};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use tempfile::TempDir;

use crate::Error;

const PROGRAM: &str = if cfg!(windows) { "spark-submit.cmd" } else { "spark-submit" };
const DRIVER: &str = include_str!("driver.py");
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// How long Spark gets to stop its executors and delete its temporary files.
const GRACE: Duration = Duration::from_secs(15);
pub(super) const TICK: Duration = Duration::from_millis(50);

pub(super) struct Launch {
    program: PathBuf,
    pub(super) master: String,
    pub(super) should_stop: fn() -> bool,
}

impl Launch {
    pub(super) fn new(master: &str, should_stop: fn() -> bool) -> Result<Self, Error> {
        Ok(Self { program: find_program()?, master: master.to_owned(), should_stop })
    }

    pub(super) fn is_local(&self) -> bool {
        self.master.starts_with("local")
    }

    /// Spark itself would try a dead master for a minute, and then blame something else.
    pub(super) fn check_master(&self) -> Result<(), Error> {
        let Some(masters) = self.master.strip_prefix("spark://") else { return Ok(()) };
        let mut cause = io::Error::other("it has no address");
        for master in masters.split(',') {
            let addresses = master.to_socket_addrs().map_err(|error| cause = error);
            for address in addresses.into_iter().flatten() {
                match TcpStream::connect_timeout(&address, CONNECT_TIMEOUT) {
                    Ok(_) => return Ok(()),
                    Err(_) if (self.should_stop)() => return Err(Error::Interrupted),
                    Err(error) => cause = error,
                }
            }
        }
        let remedy = "check that it is running, and that it is written spark://HOST:PORT";
        Err(Error::option("--spark", format!("cannot reach {}: {cause}; {remedy}", self.master)))
    }

    /// The driver calls back on `port`, and shows `token` to prove that it is the driver.
    pub(super) fn spawn(&self, port: u16, token: &str) -> io::Result<Process> {
        let folder = tempfile::tempdir()?;
        let script = folder.path().join("crawlite.py");
        fs::write(&script, DRIVER)?;
        let log = File::create(folder.path().join("log"))?;
        let mut command = Command::new(&self.program);
        command.args(["--master", &self.master, "--deploy-mode", "client"]).arg(script);
        command.env("CRAWLITE_PORT", port.to_string()).env("CRAWLITE_TOKEN", token);
        if self.is_local() && env::var_os("SPARK_LOCAL_IP").is_none() {
            // On one machine, nothing has to listen on the network.
            command.env("SPARK_LOCAL_IP", "127.0.0.1");
        }
        let child = command.stdin(Stdio::null()).stdout(log.try_clone()?).stderr(log).spawn()?;
        Ok(Process { child, folder, is_connected: false })
    }
}

fn find_program() -> Result<PathBuf, Error> {
    if let Some(home) = env::var_os("SPARK_HOME").filter(|home| !home.is_empty()) {
        let program = Path::new(&home).join("bin").join(PROGRAM);
        let problem = format!(
            "there is no {}; point it at a Spark installation, or unset it to search PATH",
            program.display()
        );
        return program.is_file().then_some(program).ok_or(Error::option("SPARK_HOME", problem));
    }
    let folders = env::var_os("PATH").unwrap_or_default();
    let problem = "Spark was not found; install it (`pip install pyspark`, with Java 17), and put \
                   spark-submit on PATH or set SPARK_HOME";
    let mut programs = env::split_paths(&folders).map(|folder| folder.join(PROGRAM));
    programs.find(|program| program.is_file()).ok_or(Error::option("--spark", problem))
}

/// A running `spark-submit`, which ends when this is dropped.
pub(super) struct Process {
    child: Child,
    folder: TempDir,
    /// Whether the driver has called back, so that hanging up makes it stop in good order.
    pub(super) is_connected: bool,
}

impl Process {
    pub(super) fn has_ended(&mut self) -> bool {
        !matches!(self.child.try_wait(), Ok(None))
    }

    fn await_end(&mut self) {
        let started = Instant::now();
        while self.is_connected && !self.has_ended() && started.elapsed() < GRACE {
            thread::sleep(TICK);
        }
    }

    /// The line of its output that best says why it ended.
    pub(super) fn last_words(&mut self) -> String {
        self.await_end();
        let log = fs::read(self.folder.path().join("log")).unwrap_or_default();
        let log = String::from_utf8_lossy(&log);
        let is_telling = |line: &&str| {
            !line.starts_with(char::is_whitespace) && !line.is_empty() && !line.contains(" INFO ")
        };
        let lines = || log.lines().rev().filter(is_telling);
        let error = lines().find(|line| line.contains("Error") || line.contains("Exception"));
        error.or(lines().next()).unwrap_or("it printed nothing").to_owned()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.await_end();
        // These fail only if it has already ended.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
