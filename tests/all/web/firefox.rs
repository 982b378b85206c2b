//! The exported page in Firefox, driven through its own protocol, Marionette.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Command, Stdio};
use std::time::Duration;

use serde_json::{Value, json};

use super::{HOSTILE_TITLE, Running, hostile_site};
use crate::support::Scratch;

/// Any free port, and no way to other hosts.
const PREFERENCES: &str = r#"
user_pref("marionette.port", 0);
user_pref("network.dns.disabled", true);
user_pref("network.proxy.type", 0);
user_pref("network.trr.mode", 5);
user_pref("network.captive-portal-service.enabled", false);
user_pref("network.connectivity-service.enabled", false);
"#;

struct Firefox {
    connection: BufReader<TcpStream>,
    _process: Running,
}

impl Firefox {
    fn new(scratch: &Scratch) -> Self {
        let profile = scratch.write("profile/user.js", PREFERENCES).with_file_name("");
        let mut command = Command::new("firefox-esr");
        command.args(["--headless", "--marionette", "--no-remote", "--profile"]).arg(&profile);
        command.env("HOME", scratch.dir()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut process = Running(command.spawn().expect("firefox-esr should be on the PATH"));
        let port: u16 = loop {
            let written = std::fs::read_to_string(profile.join("MarionetteActivePort"));
            if let Some(port) = written.ok().and_then(|it| it.trim().parse().ok()) {
                break port;
            }
            assert!(process.0.try_wait().unwrap().is_none(), "Firefox ended early");
            std::thread::sleep(Duration::from_millis(100));
        };
        let connection = BufReader::new(TcpStream::connect(("127.0.0.1", port)).unwrap());
        let mut firefox = Self { connection, _process: process };
        let _greeting = firefox.receive();
        firefox.call("NewSession", json!({}));
        firefox
    }

    /// A message is its length, a colon and JSON.
    fn receive(&mut self) -> Value {
        let mut length = Vec::new();
        self.connection.read_until(b':', &mut length).unwrap();
        let length = str::from_utf8(&length).unwrap().trim_end_matches(':').parse().unwrap();
        serde_json::from_reader(self.connection.by_ref().take(length)).unwrap()
    }

    #[track_caller]
    fn call(&mut self, command: &str, parameters: Value) -> Value {
        let message = json!([0, 1, format!("WebDriver:{command}"), parameters]).to_string();
        write!(self.connection.get_mut(), "{}:{message}", message.len()).unwrap();
        let mut answer = self.receive();
        assert!(answer[2].is_null(), "{command}: {}", answer[2]);
        answer[3]["value"].take()
    }

    #[track_caller]
    fn evaluate(&mut self, expression: &str) -> Value {
        self.call("ExecuteScript", json!({ "script": format!("return {expression}"), "args": [] }))
    }
}

#[test]
#[ignore = "needs Firefox"]
fn the_exported_page_is_styled_unfolds_and_runs_nothing() {
    let scratch = hostile_site();
    scratch.ok(&["export", "site.html"]);
    let file = url::Url::from_file_path(scratch.dir().join("site.html")).unwrap();
    let mut firefox = Firefox::new(&scratch);
    firefox.call("SetWindowRect", json!({ "width": 500, "height": 800 }));
    firefox.call("Navigate", json!({ "url": file.as_str() }));
    assert_eq!(firefox.evaluate("document.querySelector('h1').innerText"), HOSTILE_TITLE);
    assert_eq!(
        firefox.evaluate("getComputedStyle(document.querySelector('.tiles')).display"),
        "grid"
    );

    let are_shown = "['#broken-links li', '#title-problems li']
        .map(it => document.querySelector(it).checkVisibility())";
    assert_eq!(firefox.evaluate(are_shown), json!([true, false]));
    firefox.evaluate("document.querySelector('#title-problems summary').click()");
    assert_eq!(firefox.evaluate(are_shown), json!([true, true]));

    let root = "document.documentElement";
    let seen = format!(
        "['ran' in window, document.scripts.length, {root}.scrollWidth - {root}.clientWidth]"
    );
    assert_eq!(firefox.evaluate(&seen), json!([false, 0, 0]));
}
