//! The one browser of a run: it lends out tabs, and is started again if it crashes.

use std::path::PathBuf;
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
    state: Mutex<State>,
    /// Pages share it, except one that is tried again after a crash.
    turn: RwLock<()>,
}

#[derive(Default)]
struct State {
    running: Option<(Process, Session)>,
    idle_tabs: Vec<Tab>,
    sandbox: Sandbox,
    is_closed: bool,
}

impl Browser {
    pub(super) fn new(program: PathBuf) -> Self {
        Self { program, state: Mutex::default(), turn: RwLock::default() }
    }

    /// Starts the browser, and makes sure that it can do the job and understands `--wait-for`.
    pub(super) async fn check(&self, wait_for: Option<&str>) -> Result<(), Error> {
        let unusable = |cause: &str| {
            let problem =
                format!("{} {cause}; name another with --browser", self.program.display());
            Error::option("--render", problem)
        };
        let is_demoted = || lock(&self.state).running.as_ref().is_some_and(|it| it.0.is_demoted);
        let mut tab = self.tab().await;
        // Most containers forbid what the sandbox needs. An unprivileged user is then the fence.
        if tab.is_err() && is_demoted() {
            *lock(&self.state) = State { sandbox: Sandbox::Off, ..State::default() };
            tab = self.tab().await;
        }
        let tab = tab.map_err(|error| {
            let said = lock(&self.state).running.as_ref().and_then(|it| it.0.last_words());
            let cause = match error {
                CommandError::Closed => said.unwrap_or_else(|| "it ended at once".to_owned()),
                CommandError::Refused(cause) => cause,
            };
            let user = if is_demoted() { ", for the user nobody that root runs it as" } else { "" };
            unusable(&format!("did not start as Chromium or Chrome ({cause}){user}"))
        })?;
        if !evaluate(&tab.session, "'getHTML' in Element.prototype")
            .await
            .is_ok_and(|it| it == true)
        {
            return Err(unusable("is older than Chromium 125"));
        }
        if let Some(selector) = wait_for {
            let query = format!("void document.querySelector({})", Value::from(selector));
            let problem = format!("'{selector}' is not a CSS selector; write one like 'main h1'");
            evaluate(&tab.session, &query)
                .await
                .map_err(|_| Error::option("--wait-for", problem))?;
        }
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
            Process::start(&self.program, state.sandbox).map_err(refused)?;
        let session = Session::connect(commands, answers).map_err(refused)?;
        state.running = Some((process, session.clone()));
        Ok(session)
    }

    /// Ends the browser for good, and returns once its profile is gone.
    pub(super) fn close(&self) {
        *lock(&self.state) = State { is_closed: true, ..State::default() };
    }
}
