//! The `serve` command.

use std::io::{self, Write};
use std::net::{Ipv4Addr, Ipv6Addr, TcpListener};

use anyhow::{Context, Result, anyhow};

use super::{Exit, Global, interrupt, tell};
use crate::{Database, web};

/// Open the web UI, to search the crawl and browse its findings
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  crawlite serve
  crawlite serve --db docs.db --port 9000")]
pub(super) struct Args {
    /// The address or name to listen on; whoever can reach it can read the crawl
    #[arg(long, default_value = "127.0.0.1")]
    host: String,
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 8080)]
    port: u16,
}

pub(super) fn run(Args { host, port }: Args, global: &Global) -> Result<Exit> {
    // A wrong --db or settings file is better reported here than in the browser.
    drop((Database::open(&global.db)?, global.read_plan()?));
    let listener = TcpListener::bind((host.trim_matches(['[', ']']), port)).map_err(|error| {
        let remedy = match error.kind() {
            io::ErrorKind::AddrInUse | io::ErrorKind::PermissionDenied => {
                "choose another with --port, or any free one with --port 0"
            }
            _ => "give --host an address of this machine, without a port",
        };
        anyhow!("cannot listen on {host}, port {port}: {error}; {remedy}")
    })?;
    let mut address = listener.local_addr()?;
    if !address.ip().is_loopback() {
        tell("warning: there is no password, so whoever can reach this port can read the crawl");
    }
    if address.ip().is_unspecified() {
        address.set_ip(if address.is_ipv4() {
            Ipv4Addr::LOCALHOST.into()
        } else {
            Ipv6Addr::LOCALHOST.into()
        });
    }

    interrupt::catch();
    global.note(format_args!("Serving {} until Ctrl-C at", global.db.display()));
    // The server is of use even if nobody reads this.
    let _ = writeln!(io::stdout(), "http://{address}/");
    web::serve(&global.db, global.settings.file.as_deref(), listener, &host, interrupt::requested)
        .context("cannot serve")?;
    Ok(Exit::Interrupted)
}
