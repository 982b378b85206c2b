//! Finds the browser, starts it cut off from the network, and sees that nothing of it outlives
//! the crawl.

use std::env;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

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
/// The user and group that own no files, on Linux and by convention elsewhere.
const NOBODY: u32 = 65534;
/// All that a browser that runs as [`NOBODY`] gets of root's environment, which may hold tokens.
const KEPT_VARIABLES: [&str; 7] =
    ["PATH", "LANG", "LANGUAGE", "LC_ALL", "TZ", "LD_LIBRARY_PATH", "FONTCONFIG_PATH"];

/// The browser that the user named, or else all of the usual ones that are installed.
pub(super) fn find(named: Option<&Path>) -> Result<Vec<PathBuf>, Error> {
    if cfg!(not(unix)) {
        let problem = "it works on Linux and macOS only; on Windows, run crawlite in WSL";
        return Err(Error::option("--render", problem));
    }
    let from_environment = env::var_os("CRAWLITE_BROWSER").filter(|it| !it.is_empty());
    let how = "install Chromium or Chrome (on Debian: apt-get install chromium), \
               or give its path with --browser or CRAWLITE_BROWSER";
    match named.or(from_environment.as_deref().map(Path::new)) {
        Some(name) => locate(name).map(|program| vec![program]).ok_or_else(|| {
            Error::option("--render", format!("there is no browser at {}; {how}", name.display()))
        }),
        None => Some(Vec::from_iter(NAMES.iter().filter_map(|name| locate(Path::new(name)))))
            .filter(|programs| !programs.is_empty())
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

/// Whether the browser is asked to run scripts in its sandbox.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Sandbox {
    On,
    Off,
}

/// A running browser. Dropping it ends all its processes and removes its profile.
pub(super) struct Process {
    browser: Child,
    cleaner: Child,
    /// Its stderr. The file has no name, so the browser cannot put a link to another in its place.
    log: File,
    /// Whether it runs as [`NOBODY`].
    pub(super) is_demoted: bool,
    _folder: TempDir,
}

impl Process {
    /// Also returns the two ends of the DevTools pipe.
    pub(super) fn start(
        program: &Path,
        sandbox: Sandbox,
    ) -> io::Result<(Self, ChildStdin, ChildStdout)> {
        let mut command = shell(START);
        let folder = tempfile::Builder::new().prefix("crawlite-").tempdir()?;
        let (folder, is_demoted) = drop_privileges(&mut command, folder)?;
        command.arg(std::path::absolute(program)?).args(FLAGS);
        command.arg(format!("--user-data-dir={}", folder.path().join("profile").display()));
        command.args((sandbox == Sandbox::Off).then_some("--no-sandbox"));
        for variable in ["TMPDIR", "XDG_CONFIG_HOME", "XDG_CACHE_HOME"] {
            command.env(variable, folder.path());
        }
        let log = tempfile::tempfile()?;
        let mut browser = command.stdout(Stdio::piped()).stderr(log.try_clone()?).spawn()?;
        let pipe = browser.stdin.take().zip(browser.stdout.take());
        let (commands, answers) = pipe.ok_or(io::ErrorKind::BrokenPipe)?;
        let mut cleaner = shell(CLEAN_UP);
        cleaner.arg(browser.id().to_string()).arg(folder.path());
        let cleaner = cleaner.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
        Ok((Self { browser, cleaner, log, is_demoted, _folder: folder }, commands, answers))
    }

    /// The last thing that the browser printed, which tells why it did not start.
    pub(super) fn last_words(&self) -> Option<String> {
        let (mut file, mut log) = (&self.log, Vec::new());
        file.rewind().and_then(|()| file.read_to_end(&mut log)).ok()?;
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

/// If crawlite is root, as in most CI containers, has the command run as [`NOBODY`]. `folder` is a
/// new one of crawlite's. Returns the folder that the command may write, and whether it was root.
#[cfg(unix)]
fn drop_privileges(command: &mut Command, mut folder: TempDir) -> io::Result<(TempDir, bool)> {
    use std::os::unix::fs::{MetadataExt, chown};
    use std::os::unix::process::CommandExt;

    if folder.path().metadata()?.uid() != 0 {
        return Ok((folder, false));
    }
    let is_open_to_all = |above: &Path| above.metadata().is_ok_and(|it| it.mode() & 0o001 != 0);
    if !folder.path().canonicalize()?.ancestors().skip(1).all(is_open_to_all) {
        folder = tempfile::Builder::new().prefix("crawlite-").tempdir_in("/tmp")?;
    }
    chown(folder.path(), Some(NOBODY), Some(NOBODY)).map_err(|error| {
        io::Error::other(format!("it must not run as root, and there is no user {NOBODY}: {error}"))
    })?;
    let kept = KEPT_VARIABLES.into_iter().filter_map(|name| Some((name, env::var_os(name)?)));
    command.uid(NOBODY).gid(NOBODY).current_dir(folder.path());
    command.env_clear().envs(kept).env("HOME", folder.path());
    Ok((folder, true))
}

#[cfg(not(unix))]
fn drop_privileges(_: &mut Command, folder: TempDir) -> io::Result<(TempDir, bool)> {
    Ok((folder, false))
}
