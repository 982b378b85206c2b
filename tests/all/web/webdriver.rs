//! Headless Chromium, driven through chromedriver's HTTP protocol.

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use super::{Running, send};
use crate::support::port::ReservedPort;

pub(super) const ENTER: &str = "\u{e007}";
pub(super) const TAB: &str = "\u{e004}";

const FLAGS: [&str; 8] = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--no-proxy-server",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
];

pub(super) struct Browser {
    session: String,
    _driver: Running,
}

impl Browser {
    pub(super) fn new() -> Self {
        // With `--port=0`, chromedriver picks a free IPv6 port and exits if IPv4 has it in use.
        let reserved = ReservedPort::new();
        let port = reserved.address.port();
        let spawned = Command::new("chromedriver")
            .arg(format!("--port={port}"))
            .stdout(Stdio::piped())
            .spawn();
        let mut driver = Running(spawned.expect("chromedriver should be on the PATH"));
        let mut lines =
            BufReader::new(driver.0.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let has_started = lines.any(|line| line.contains("started successfully"));
        assert!(has_started, "chromedriver did not start on port {port}");

        // Chromium refuses to start its sandbox as root.
        let is_root = Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n");
        let flags: Vec<&str> = FLAGS.into_iter().chain(is_root.then_some("--no-sandbox")).collect();
        let mut browser =
            Self { session: format!("http://127.0.0.1:{port}/session"), _driver: driver };
        let wanted = json!({
            "goog:chromeOptions": { "args": flags },
            "goog:loggingPrefs": { "browser": "ALL" },
            "timeouts": { "implicit": 30_000 },
        });
        let session = browser.post("", json!({ "capabilities": { "alwaysMatch": wanted } }));
        browser.session += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    #[track_caller]
    fn post(&self, path: &str, body: Value) -> Value {
        let answer = send(|it| it.post(format!("{}{path}", self.session)).body(body.to_string()));
        assert_eq!(answer.status, 200, "{path} {body}: {}", answer.body);
        serde_json::from_str::<Value>(&answer.body).unwrap()["value"].take()
    }

    pub(super) fn open(&self, url: &str) {
        self.post("/url", json!({ "url": url }));
    }

    pub(super) fn back(&self) {
        self.post("/back", json!({}));
    }

    /// The path of the first match, waiting for there to be one.
    #[track_caller]
    fn find(&self, selector: &str) -> String {
        let found = self.post("/element", json!({ "using": "css selector", "value": selector }));
        let id = found.as_object().unwrap().values().next().unwrap();
        format!("/element/{}", id.as_str().unwrap())
    }

    #[track_caller]
    pub(super) fn click(&self, selector: &str) {
        self.post(&format!("{}/click", self.find(selector)), json!({}));
    }

    /// Presses keys, which go wherever the focus is.
    pub(super) fn press(&self, keys: &str) {
        let strokes = keys
            .chars()
            .flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({ "type": kind, "value": key })));
        let keyboard =
            json!({ "type": "key", "id": "keys", "actions": strokes.collect::<Value>() });
        self.post("/actions", json!({ "actions": [keyboard] }));
    }

    #[track_caller]
    pub(super) fn text(&self, selector: &str) -> Value {
        self.find(selector);
        self.evaluate(&format!("document.querySelector({selector:?}).innerText"))
    }

    #[track_caller]
    pub(super) fn evaluate(&self, expression: &str) -> Value {
        self.post("/execute/sync", json!({ "script": format!("return {expression}"), "args": [] }))
    }

    pub(super) fn devtools(&self, command: &str, parameters: Value) {
        self.post("/goog/cdp/execute", json!({ "cmd": command, "params": parameters }));
    }

    /// What the console has said since this was last called.
    pub(super) fn console(&self) -> String {
        self.post("/se/log", json!({ "type": "browser" })).to_string()
    }
}

impl Drop for Browser {
    /// Closes Chromium, which would outlive its driver.
    fn drop(&mut self) {
        send(|client| client.delete(&self.session));
    }
}
