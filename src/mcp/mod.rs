//! The Model Context Protocol on standard input and output: JSON-RPC, with one message on each line.
//!
//! Older clients open with `initialize`. Current ones name their revision in each request, and may ask
//! `server/discover`. This server keeps no state, so it answers both in any order. It has only
//! four tools, which does not pay for the build time of the protocol's SDK.

mod catalogue;
mod paging;
mod sql;
mod tools;

use std::io::{self, BufRead, Read, Write};

use serde_json::{Value, json};

pub(crate) use self::tools::Tools;

/// The revisions without `initialize`.
const CURRENT_REVISIONS: [&str; 1] = ["2026-07-28"];
/// Those with it, the latest first.
const OLDER_REVISIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];
const MAX_MESSAGE_BYTES: u64 = 1_000_000;

const PARSE_ERROR: i32 = -32700;
const INVALID_REQUEST: i32 = -32600;
const METHOD_NOT_FOUND: i32 = -32601;
const INVALID_PARAMS: i32 = -32602;
const UNSUPPORTED_REVISION: i32 = -32022;

/// Answers messages until the input ends.
pub(crate) fn serve(tools: &Tools, mut input: impl BufRead, mut out: impl Write) -> io::Result<()> {
    loop {
        let mut line = Vec::new();
        let length = (&mut input).take(MAX_MESSAGE_BYTES).read_until(b'\n', &mut line)? as u64;
        let reply = match length {
            0 => return Ok(()),
            MAX_MESSAGE_BYTES if !line.ends_with(b"\n") => {
                input.skip_until(b'\n')?;
                Some(failure(&Value::Null, error(INVALID_REQUEST, "the message has over 1 MB")))
            }
            _ => reply_to_line(tools, line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line)),
        };
        if let Some(reply) = reply {
            writeln!(out, "{reply}")?;
            out.flush()?;
        }
    }
}

fn reply_to_line(tools: &Tools, line: &[u8]) -> Option<Value> {
    match serde_json::from_slice(line) {
        Err(_) if line.trim_ascii().is_empty() => None,
        Err(cause) => {
            Some(failure(&Value::Null, error(PARSE_ERROR, &format!("not JSON: {cause}"))))
        }
        // Revision 2025-03-26 has batches.
        Ok(Value::Array(batch)) if !batch.is_empty() => {
            let replies = Vec::from_iter(batch.iter().filter_map(|message| reply(tools, message)));
            (!replies.is_empty()).then(|| replies.into())
        }
        Ok(message) => reply(tools, &message),
    }
}

/// `None` for a notification or a response, which get no reply.
fn reply(tools: &Tools, message: &Value) -> Option<Value> {
    let method = message["method"].as_str().filter(|_| message["jsonrpc"] == "2.0");
    let id = message.get("id").filter(|id| id.is_string() || id.is_number());
    match (method, id) {
        (Some(method), Some(id)) => Some(match answer(tools, method, &message["params"]) {
            Ok(result) => json!({"jsonrpc": "2.0", "id": id, "result": result}),
            Err(error) => failure(id, error),
        }),
        (Some(_), None) if message.get("id").is_none() => None,
        _ if message.get("result").or(message.get("error")).is_some() => None,
        _ => {
            let problem =
                "a request needs \"jsonrpc\": \"2.0\", a method, and a string or a number as id";
            Some(failure(id.unwrap_or(&Value::Null), error(INVALID_REQUEST, problem)))
        }
    }
}

/// A request's `result`, or its `error`.
fn answer(tools: &Tools, method: &str, params: &Value) -> Result<Value, Value> {
    let revision = params["_meta"]["io.modelcontextprotocol/protocolVersion"].as_str();
    if let Some(revision) = revision.filter(|revision| !CURRENT_REVISIONS.contains(revision)) {
        let mut error =
            error(UNSUPPORTED_REVISION, "this revision of the protocol is not supported");
        error["data"] = json!({"supported": CURRENT_REVISIONS, "requested": revision});
        return Err(error);
    }
    let server = json!({"name": "crawlite", "version": env!("CARGO_PKG_VERSION")});
    let mut result = match method {
        "initialize" => {
            let asked = OLDER_REVISIONS.into_iter().find(|it| params["protocolVersion"] == *it);
            json!({
                "protocolVersion": asked.unwrap_or(OLDER_REVISIONS[0]),
                "capabilities": {"tools": {}},
                "serverInfo": server,
                "instructions": tools.instructions(),
            })
        }
        "server/discover" => json!({
            "supportedVersions": CURRENT_REVISIONS,
            "capabilities": {"tools": {}},
            "instructions": tools.instructions(),
        }),
        "ping" => json!({}),
        "tools/list" => json!({"tools": catalogue::tools()}),
        "tools/call" => {
            let outcome =
                tools.call(params["name"].as_str().unwrap_or_default(), &params["arguments"]);
            let unknown = || error(INVALID_PARAMS, "name one of the tools that tools/list gives");
            let (is_error, text) = match outcome.ok_or_else(unknown)? {
                Ok(text) => (false, text),
                Err(problem) => (true, paging::shortened(&problem.to_string())),
            };
            json!({"content": [{"type": "text", "text": text}], "isError": is_error})
        }
        _ => return Err(error(METHOD_NOT_FOUND, "this server has only tools")),
    };
    // Some older clients refuse fields that they do not know.
    if revision.is_some() || method == "server/discover" {
        result["resultType"] = "complete".into();
        result["_meta"] = json!({"io.modelcontextprotocol/serverInfo": server});
        if method != "tools/call" {
            (result["ttlMs"], result["cacheScope"]) = (0.into(), "private".into());
        }
    }
    Ok(result)
}

fn error(code: i32, message: &str) -> Value {
    json!({"code": code, "message": message})
}

fn failure(id: &Value, error: Value) -> Value {
    json!({"jsonrpc": "2.0", "id": id, "error": error})
}
