//! The `mcp` command.

use std::io;

use anyhow::Result;

use super::{Exit, Global};
use crate::mcp::{self, Tools};

/// Let a coding agent search and read the crawl, over MCP
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  crawlite mcp --db python.db --db postgres.db

The agent starts this command itself. Add it to the agent's settings, such as .mcp.json:
  {\"mcpServers\": {\"docs\": {
    \"command\": \"crawlite\",
    \"args\": [\"mcp\", \"--db\", \"/path/to/python.db\", \"--db\", \"/path/to/postgres.db\"]}}}")]
pub(super) struct Args {}

pub(super) fn run(global: &Global) -> Result<Exit> {
    // A wrong --db or settings file is better reported here than to the agent.
    drop((global.open_all()?, global.read_plan()?));
    let tools = Tools::new(&global.dbs, global.settings.file.as_deref())?;
    global.note("Serving the Model Context Protocol on standard input and output.");
    mcp::serve(&tools, io::stdin().lock(), io::stdout().lock())?;
    Ok(Exit::Done)
}
