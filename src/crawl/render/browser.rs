//! The one browser of a run: it lends out tabs, and is started again if it crashes.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use serde_json::Value;
use tokio::sync::RwLock;
use tokio::time::timeout;

use super::devtools::{CommandError, Session, lock};
use super::load::{self, LoadError, Loaded, PageLoad};
use super::process::{Process, Sandbox};
use super::tab::{Tab, evaluate};
use crate::Error;

/// A first start on a busy machine can be this slow.
const START_TIME: Duration = Duration::from_secs(60);
const WIPE_TIME: Duration = Duration::from_secs(3);
/// A tab's memory grows with use, so it is replaced after this many pages.
const PAGES_PER_TAB: u32 = 100;

pub(super) struct Browser {
    program: PathBuf,
    sandbox: Sandbox,
    state: Mutex<State>,
    /// Pages share it, except one that is tried again after a crash.
    turn: RwLock<()>,
}

#[derive(Default)]
struct State {
    running: Option<(Process, Session)>,
    idle_tabs: Vec<Tab>,
    is_closed: bool,
}

/// Why a program cannot be used.
struct Unusable {
    /// A sentence that starts with the program's path.
    cause: String,
    /// Whether it failed to start as the unprivileged user that root runs it as.
    failed_as_nobody: bool,
}

impl Browser {
    /// Starts the first of these programs that can do the job.
    pub(super) async fn start_any(programs: &[PathBuf]) -> Result<Self, Error> {
        let mut failures = Vec::new();
        for program in programs {
            match Self::start(program, Sandbox::On).await {
                Ok(browser) => return Ok(browser),
                Err(failure) => failures.push(failure),
            }
        }
        // Most containers forbid what the sandbox needs. An unprivileged user is then the fence.
        // Only the first choice gets this try: one browser's fault never costs another its sandbox.
        if let Some(first) = failures.first_mut().filter(|first| first.failed_as_nobody) {
            match Self::start(&programs[0], Sandbox::Off).await {
                Ok(browser) => return Ok(browser),
                Err(failure) => *first = failure,
            }
        }
        let causes: Vec<_> = failures.into_iter().map(|failure| failure.cause).collect();
        Err(Error::option("--render", causes.join("; ") + "; name another with --browser"))
    }

    async fn start(program: &Path, sandbox: Sandbox) -> Result<Self, Unusable> {
        let (state, turn) = Default::default();
        let browser = Self { program: program.to_owned(), sandbox, state, turn };
        let tab = browser.tab().await.map_err(|error| browser.why_not_started(error))?;
        let is_recent = evaluate(&tab.session, "'getHTML' in Element.prototype").await;
        if !is_recent.is_ok_and(|it| it == true) {
            let cause = format!("{} is older than Chromium 125", program.display());
            return Err(Unusable { cause, failed_as_nobody: false });
        }
        lock(&browser.state).idle_tabs.push(tab);
        Ok(browser)
    }

    fn why_not_started(&self, error: CommandError) -> Unusable {
        let state = lock(&self.state);
        let process = state.running.as_ref().map(|(process, _)| process);
        let said = match error {
            CommandError::Closed => process.and_then(Process::last_words),
            CommandError::Refused(cause) => Some(cause),
        };
        let said = said.as_deref().unwrap_or("it ended at once");
        let failed_as_nobody = process.is_some_and(|process| process.is_demoted);
        let user = if failed_as_nobody { ", for the user nobody that root runs it as" } else { "" };
        let program = self.program.display();
        let cause = format!("{program} did not start as Chromium or Chrome ({said}){user}");
        Unusable { cause, failed_as_nobody }
    }

    /// Makes sure that the browser understands the selector of `--wait-for`.
    pub(super) async fn check_selector(&self, selector: &str) -> Result<(), Error> {
        let tab = self.tab().await.map_err(|error| Error::option("--render", error.to_string()))?;
        let query = format!("void document.querySelector({})", Value::from(selector));
        let problem = format!("'{selector}' is not a CSS selector; write one like 'main h1'");
        evaluate(&tab.session, &query).await.map_err(|_| Error::option("--wait-for", problem))?;
        lock(&self.state).idle_tabs.push(tab);
        Ok(())
    }

    /// A crash takes every open page with it. Each then gets a second try with the browser to
    /// itself, so that only the page that causes the crash is lost.
    pub(super) async fn load(&self, page: &PageLoad<'_>) -> Result<Loaded, LoadError> {
        let shared = self.turn.read().await;
        let result = self.load_once(page).await;
        drop(shared);
        if !matches!(result, Err(LoadError::Command(_) | LoadError::TabCrashed)) {
            return result;
        }
        let _alone = self.turn.write().await;
        self.load_once(page).await
    }

    async fn load_once(&self, page: &PageLoad<'_>) -> Result<Loaded, LoadError> {
        let mut tab = self.tab().await?;
        let loaded = load::load(&mut tab, page).await?;
        tab.pages_shown += 1;
        if tab.pages_shown < PAGES_PER_TAB
            && let Ok(Ok(())) = timeout(WIPE_TIME, tab.wipe(page.url)).await
        {
            lock(&self.state).idle_tabs.push(tab);
        }
        Ok(loaded)
    }

    async fn tab(&self) -> Result<Tab, CommandError> {
        let session = {
            let mut state = lock(&self.state);
            state.idle_tabs.retain(Tab::is_alive);
            match state.idle_tabs.pop() {
                Some(tab) => return Ok(tab),
                None => self.session(&mut state)?,
            }
        };
        timeout(START_TIME, Tab::open(&session)).await.unwrap_or_else(|_| {
            // The browser itself hangs. Ending it lets the next page start a new one.
            lock(&self.state).running = None;
            Err(CommandError::Refused(format!("no answer within {} s", START_TIME.as_secs())))
        })
    }

    /// The running browser's session, or a new browser's.
    fn session(&self, state: &mut State) -> Result<Session, CommandError> {
        match &state.running {
            _ if state.is_closed => return Err(CommandError::Closed),
            Some((_, session)) if !session.is_closed() => return Ok(session.clone()),
            _ => state.running = None,
        }
        let refused = |error: std::io::Error| CommandError::Refused(error.to_string());
        let (process, commands, answers) =
            Process::start(&self.program, self.sandbox).map_err(refused)?;
        let session = Session::connect(commands, answers).map_err(refused)?;
        state.running = Some((process, session.clone()));
        Ok(session)
    }

    /// Ends the browser for good, and returns once its profile is gone.
    pub(super) fn close(&self) {
        *lock(&self.state) = State { is_closed: true, ..State::default() };
    }
}
