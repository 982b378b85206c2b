//! The DevTools protocol over a pipe: JSON messages, each ended by a zero byte.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;

use hashbrown::HashMap;
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio::sync::oneshot;

/// Why a command has no result.
#[derive(Debug, thiserror::Error)]
pub(super) enum CommandError {
    #[error("the browser crashed")]
    Closed,
    #[error("the browser failed on it: {0}")]
    Refused(String),
}

/// What a tab reports unasked. The protocol's other events are dropped as they arrive.
#[derive(Deserialize)]
#[serde(tag = "method", content = "params")]
pub(super) enum Event {
    #[serde(rename = "Fetch.requestPaused")]
    Request(PausedRequest),
    /// The page has begun a request. This comes at once, while `Request` may be long on its way.
    #[serde(rename = "Network.requestWillBeSent", rename_all = "camelCase")]
    Opened { request_id: String, loader_id: String, r#type: Option<String> },
    /// The page has all of the answer, or knows that there is none.
    #[serde(
        rename = "Network.loadingFinished",
        alias = "Network.loadingFailed",
        rename_all = "camelCase"
    )]
    Closed { request_id: String },
    /// The page tries to open a socket, which fails since the browser has no network.
    #[serde(rename = "Network.webSocketCreated", alias = "Network.webTransportCreated")]
    Socket { url: String },
    /// A message of the browser's own for the console.
    #[serde(rename = "Log.entryAdded")]
    Log { entry: Value },
    #[serde(rename = "Page.frameRequestedNavigation", rename_all = "camelCase")]
    Navigation { frame_id: String, reason: String, url: String },
    #[serde(rename = "Page.javascriptDialogOpening")]
    Dialog { message: String },
    #[serde(rename = "Runtime.exceptionThrown", rename_all = "camelCase")]
    Exception { exception_details: Value },
    #[serde(rename = "Inspector.targetCrashed")]
    Crashed {},
}

/// A request that waits for crawlite to answer or refuse it.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct PausedRequest {
    pub(super) request_id: String,
    pub(super) frame_id: String,
    pub(super) resource_type: String,
    pub(super) request: PageRequest,
}

/// What a page asks for.
#[derive(Deserialize)]
pub(super) struct PageRequest {
    pub(super) url: String,
    pub(super) method: String,
    pub(super) headers: BTreeMap<String, String>,
    #[serde(rename = "postData")]
    pub(super) body: Option<String>,
}

/// Who waits for what the browser sends.
#[derive(Default)]
struct Listeners {
    last_id: u64,
    results: HashMap<u64, oneshot::Sender<Result<Value, CommandError>>>,
    events: HashMap<String, UnboundedSender<Event>>,
    is_closed: bool,
}

/// The way to send commands to the browser itself, or to one of its tabs.
#[derive(Clone)]
pub(super) struct Session {
    id: Option<Arc<str>>,
    outgoing: mpsc::Sender<String>,
    listeners: Arc<Mutex<Listeners>>,
}

impl Session {
    /// The browser's own session. A thread serves each end of the pipe until it closes.
    pub(super) fn connect(
        mut commands: impl Write + Send + 'static,
        answers: impl Read + Send + 'static,
    ) -> io::Result<Self> {
        let (outgoing, queue) = mpsc::channel::<String>();
        thread::Builder::new()
            .spawn(move || queue.iter().try_for_each(|it| commands.write_all(it.as_bytes())))?;
        let listeners = Arc::<Mutex<Listeners>>::default();
        let shared = listeners.clone();
        thread::Builder::new().spawn(move || {
            let messages = BufReader::with_capacity(1 << 16, answers).split(0);
            for message in messages.map_while(Result::ok) {
                if let Ok(message) = serde_json::from_slice(&message) {
                    lock(&shared).deliver(message);
                }
            }
            *lock(&shared) = Listeners { is_closed: true, ..Listeners::default() };
        })?;
        Ok(Self { id: None, outgoing, listeners })
    }

    /// The session of a tab, and its events, which end when the browser does.
    pub(super) fn of_tab(&self, id: &str) -> (Self, UnboundedReceiver<Event>) {
        let (sender, events) = unbounded_channel();
        let mut listeners = lock(&self.listeners);
        listeners.events.retain(|_, sender| !sender.is_closed());
        if !listeners.is_closed {
            listeners.events.insert(id.to_owned(), sender);
        }
        (Self { id: Some(id.into()), ..self.clone() }, events)
    }

    pub(super) fn is_closed(&self) -> bool {
        lock(&self.listeners).is_closed
    }

    /// Sends a command at once, whether or not its result is awaited. `params` displays as JSON.
    pub(super) fn call(&self, method: &str, params: &dyn Display) -> Call {
        let (sender, result) = oneshot::channel();
        let mut listeners = lock(&self.listeners);
        listeners.last_id += 1;
        let id = listeners.last_id;
        if !listeners.is_closed {
            listeners.results.insert(id, sender);
        }
        drop(listeners);
        let session = self.id.as_ref().map(|it| format!(r#""sessionId":"{it}","#));
        let session = session.unwrap_or_default();
        let message = format!(r#"{{"id":{id},{session}"method":"{method}","params":{params}}}"#);
        // If the pipe is closed, the reader is about to find out and tell everyone.
        let _ = self.outgoing.send(message + "\0");
        Call(result)
    }
}

/// A command that has been sent.
pub(super) struct Call(oneshot::Receiver<Result<Value, CommandError>>);

impl Call {
    pub(super) async fn result(self) -> Result<Value, CommandError> {
        self.0.await.unwrap_or(Err(CommandError::Closed))
    }

    /// One text field of the result.
    pub(super) async fn field(self, name: &str) -> Result<String, CommandError> {
        let missing = || CommandError::Refused(format!("its answer has no {name}"));
        self.result().await?[name].as_str().map(str::to_owned).ok_or_else(missing)
    }
}

impl Listeners {
    /// A receiver that is gone has lost interest, which is no fault.
    fn deliver(&mut self, mut message: Value) {
        if let Some(id) = message["id"].as_u64() {
            let result = match message["error"]["message"].as_str() {
                Some(error) => Err(CommandError::Refused(error.to_owned())),
                None => Ok(message["result"].take()),
            };
            let _ = self.results.remove(&id).map(|sender| sender.send(result));
        } else if let Some(tab) = message["sessionId"].as_str().and_then(|it| self.events.get(it))
            && let Ok(event) = Event::deserialize(&message)
        {
            let _ = tab.send(event);
        }
    }
}

pub(super) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
