//! Finds the browser, starts it cut off from the network, and sees that nothing of it outlives
//! the crawl.

use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};
use std::{env, fs, io};

use tempfile::TempDir;

use crate::Error;

const NAMES: [&str; 7] = [
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

const FLAGS: &[&str] = &[
    "--headless",
    "--remote-debugging-pipe",
    // No host resolves, not even one written as a number, and WebRTC, which needs no resolver, may
    // not use UDP. So whatever crawlite does not answer over the pipe fails.
    "--host-resolver-rules=MAP * ~NOTFOUND",
    "--no-proxy-server",
    "--disable-quic",
    "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
    // Refusing each image instead would run `onerror` handlers, which replace its address.
    "--blink-settings=imagesEnabled=false",
    "--js-flags=--max-old-space-size=512",
    "--window-size=1280,1024",
    // Every tab runs as if it were in front.
    "--disable-background-timer-throttling",
    "--disable-backgrounding-occluded-windows",
    "--disable-renderer-backgrounding",
    // The rest spares work that only a person's browser needs.
    "--disable-features=BackForwardCache,MediaRouter,OptimizationHints,PaintHolding,RenderDocument,\
     SpareRendererForSitePerProcess,Translate,WebUIOmniboxPopup,WebUIOmniboxAimPopup,InitialWebUI",
    "--disable-background-networking",
    "--disable-breakpad",
    "--disable-component-extensions-with-background-pages",
    "--disable-component-update",
    "--disable-default-apps",
    "--disable-extensions",
    "--disable-gpu",
    "--disable-sync",
    "--mute-audio",
    "--no-default-browser-check",
    "--no-first-run",
    "--no-startup-window",
    "--password-store=basic",
    "--use-mock-keychain",
];

/// The browser takes its commands on descriptor 3 and answers on 4, which a shell can arrange
/// without unsafe code.
const START: &str = r#"exec "$@" 3<&0 4>&1 </dev/null >/dev/null"#;
/// Waits for the end of its input, which comes however crawlite ends, and then removes process
/// group `$1` and folder `$2`. A dying process may still write a file, hence the second try.
const CLEAN_UP: &str =
    r#"read -r _; kill -s KILL -- "-$1"; rm -rf -- "$2" || { sleep 1; rm -rf -- "$2"; }"#;
const LOG: &str = "stderr.log";

/// The browser that the user named, or else the first of the usual ones.
pub(super) fn find(named: Option<&Path>) -> Result<PathBuf, Error> {
    if cfg!(not(unix)) {
        let problem = "it works on Linux and macOS only; on Windows, run crawlite in WSL";
        return Err(Error::option("--render", problem));
    }
    let from_environment = env::var_os("CRAWLITE_BROWSER").filter(|it| !it.is_empty());
    let how = "install Chromium or Chrome (on Debian: apt-get install chromium), \
               or give its path with --browser or CRAWLITE_BROWSER";
    match named.or(from_environment.as_deref().map(Path::new)) {
        Some(name) => locate(name).ok_or_else(|| {
            Error::option("--render", format!("there is no browser at {}; {how}", name.display()))
        }),
        None => NAMES
            .iter()
            .find_map(|name| locate(Path::new(name)))
            .ok_or_else(|| Error::option("--render", format!("no browser was found; {how}"))),
    }
}

/// Looks a bare name up on `PATH`, as a shell does.
fn locate(name: &Path) -> Option<PathBuf> {
    if name.components().count() > 1 {
        return name.is_file().then(|| name.to_owned());
    }
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|it| it.is_file())
}

/// A running browser. Dropping it ends all its processes and removes its profile.
pub(super) struct Process {
    browser: Child,
    cleaner: Child,
    folder: TempDir,
}

impl Process {
    /// Also returns the two ends of the DevTools pipe.
    pub(super) fn start(program: &Path) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let folder = tempfile::Builder::new().prefix("crawlite-").tempdir()?;
        let mut command = shell(START);
        command.arg(program).args(FLAGS);
        command.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
        if is_owned_by_root(folder.path()) {
            // Chromium refuses to run as root with its sandbox.
            command.arg("--no-sandbox");
        }
        for variable in ["TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"] {
            command.env(variable, folder.path());
        }
        let log = fs::File::create(folder.path().join(LOG))?;
        let mut browser = command.stdout(Stdio::piped()).stderr(log).spawn()?;
        let pipe = browser.stdin.take().zip(browser.stdout.take());
        let (commands, answers) = pipe.ok_or(io::ErrorKind::BrokenPipe)?;
        let mut cleaner = shell(CLEAN_UP);
        cleaner.arg(browser.id().to_string()).arg(folder.path());
        let cleaner = cleaner.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok((Self { browser, cleaner, folder }, commands, answers))
    }

    /// The last thing that the browser printed, which tells why it did not start.
    pub(super) fn last_words(&self) -> Option<String> {
        let log = fs::read(self.folder.path().join(LOG)).ok()?;
        let log = String::from_utf8_lossy(&log);
        let fatal = log.lines().find(|line| line.contains(":FATAL:"));
        Some(fatal.or(log.trim_end().lines().last())?.chars().take(400).collect())
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Waiting closes the cleaner's input. The browser is reaped last, so that its number cannot
        // go to another process before the cleaner has used it.
        let _ = self.cleaner.wait();
        let _ = self.browser.kill();
        let _ = self.browser.wait();
    }
}

/// In a process group of its own, which Ctrl-C in the terminal does not reach.
fn shell(script: &str) -> Command {
    let mut command = Command::new("/bin/sh");
    command.args(["-c", script, "crawlite"]).stdin(Stdio::piped());
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    command
}

#[cfg(unix)]
fn is_owned_by_root(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|it| std::os::unix::fs::MetadataExt::uid(&it) == 0)
}

#[cfg(not(unix))]
fn is_owned_by_root(_: &Path) -> bool {
    false
}
