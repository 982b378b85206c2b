//! One tab, which shares no process and no storage with the others and is wiped between pages.

use serde_json::{Value, json};
use tokio::sync::mpsc::UnboundedReceiver;
use url::Url;

use super::devtools::{CommandError, Event, Session};

/// Runs in every document before the page's own scripts.
const PAGE_SCRIPT: &str = include_str!("page.js");

pub(super) struct Tab {
    pub(super) session: Session,
    pub(super) events: UnboundedReceiver<Event>,
    /// The id of its top frame.
    pub(super) frame: String,
    pub(super) pages_shown: u32,
    context: Context,
}

/// A private window. Dropping it ends whatever runs there, even a script that never yields.
struct Context {
    browser: Session,
    id: String,
}

impl Drop for Context {
    fn drop(&mut self) {
        self.browser.call("Target.disposeBrowserContext", &json!({ "browserContextId": self.id }));
    }
}

impl Tab {
    pub(super) async fn open(browser: &Session) -> Result<Self, CommandError> {
        let id = browser.call("Target.createBrowserContext", &"{}").field("browserContextId");
        let context = Context { browser: browser.clone(), id: id.await? };
        let no_downloads = json!({ "behavior": "deny", "browserContextId": context.id });
        let no_downloads = browser.call("Browser.setDownloadBehavior", &no_downloads);
        // A minimised window draws no toolbar. The page is told that it is shown all the same, or
        // its animation frames would never run.
        let blank = json!({
            "url": "about:blank",
            "browserContextId": context.id,
            "newWindow": true,
            "windowState": "minimized",
        });
        let screen =
            json!({ "width": 1280, "height": 1024, "deviceScaleFactor": 1, "mobile": false });
        let frame = browser.call("Target.createTarget", &blank).field("targetId").await?;
        let attach = json!({ "targetId": frame, "flatten": true });
        let id = browser.call("Target.attachToTarget", &attach).field("sessionId").await?;
        let (session, events) = browser.of_tab(&id);
        let set_up = [
            no_downloads,
            session.call("Emulation.setDeviceMetricsOverride", &screen),
            session.call("Emulation.setFocusEmulationEnabled", &json!({ "enabled": true })),
            session.call("Fetch.enable", &"{}"),
            session.call("Inspector.enable", &"{}"),
            session.call("Log.enable", &"{}"),
            // Only its events are wanted, so it need not keep the bodies.
            session.call("Network.enable", &json!({ "maxTotalBufferSize": 0 })),
            session.call("Page.enable", &"{}"),
            session.call("Runtime.enable", &"{}"),
            session
                .call("Page.addScriptToEvaluateOnNewDocument", &json!({ "source": PAGE_SCRIPT })),
        ];
        for call in set_up {
            call.result().await?;
        }
        Ok(Self { session, events, frame, pages_shown: 0, context })
    }

    pub(super) fn is_alive(&self) -> bool {
        !self.context.browser.is_closed()
    }

    /// Ends the page at `url` and removes what it has stored, so that no page depends on which
    /// came before it.
    pub(super) async fn wipe(&mut self, url: &Url) -> Result<(), CommandError> {
        self.session.call("Page.navigate", &json!({ "url": "about:blank" })).result().await?;
        if evaluate(&self.session, "location.href").await? != "about:blank" {
            return Err(CommandError::Refused("the page would not close".to_owned()));
        }
        let types = "cookies,local_storage,indexeddb,cache_storage,file_systems";
        let stored = json!({ "origin": url.origin().ascii_serialization(), "storageTypes": types });
        self.session.call("Storage.clearDataForOrigin", &stored).result().await?;
        while let Ok(event) = self.events.try_recv() {
            if let Event::Request(paused) = event {
                refuse(&self.session, &paused.request_id);
            }
        }
        Ok(())
    }
}

/// Fails a request in the one way that leaves the page in place, should it be a navigation.
pub(super) fn refuse(session: &Session, request_id: &str) {
    session
        .call("Fetch.failRequest", &json!({ "requestId": request_id, "errorReason": "Aborted" }));
}

/// The value of a JavaScript expression in a tab's page.
pub(super) async fn evaluate(session: &Session, expression: &str) -> Result<Value, CommandError> {
    let params = json!({ "expression": expression, "returnByValue": true });
    let mut answer = session.call("Runtime.evaluate", &params).result().await?;
    match answer.get("exceptionDetails") {
        Some(details) => Err(CommandError::Refused(exception_message(details))),
        None => Ok(answer["result"]["value"].take()),
    }
}

/// What was thrown, without its stack.
pub(super) fn exception_message(details: &Value) -> String {
    let thrown = &details["exception"];
    let text = [&thrown["description"], &thrown["value"], &details["text"]];
    let text = text.into_iter().find(|it| !it.is_null()).unwrap_or(&Value::Null);
    let text = text.as_str().map_or_else(|| text.to_string(), str::to_owned);
    text.split("\n    at ").next().unwrap_or_default().to_owned()
}
