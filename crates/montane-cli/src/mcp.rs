//! The command line of `montane mcp`.

use std::error::Error;
use std::path::PathBuf;

use lexopt::prelude::*;
use montane_mcp::{McpConfig, Server, read_servers};

use crate::arguments::{limit, mount, seconds};
use crate::listening::{read_text, read_tokens, token_of_environment};

const HELP: &str = "\
An MCP server that runs Python in a sandbox for each client. Other MCP servers can be modules there.

Usage: montane mcp [OPTIONS]

Options:
      --config FILE             The other servers, as {\"mcpServers\": {NAME: ...}}
  -m, --mount HOST::VIRTUAL[::MODE[::WRITE_LIMIT]]
                                Show a directory to programs; MODE is ro (default), rw or overlay
      --packages BUNDLE         Packages to import; repeat it for more (default: standard, if that is installed)
      --no-packages
      --no-lock-down            Run workers without seccomp and Landlock, where the system forbids them
      --cwd PATH                Working directory (default: /workspace)
      --listen ADDRESS:PORT     Serve streamable HTTP in place of stdio. Any address but loopback needs a token
      --token-file PATH         Bearer tokens, one on each line; MONTANE_TOKEN gives one too
      --max-sessions N          Sandboxes at once (default: 256)
      --idle-timeout S          End the session of an HTTP client that has gone (default: 3600)
  -h, --help

It also takes the limits of `montane --help`. By default a run has 60 seconds, 1GB and 1000 tool calls.";

fn servers(path: PathBuf) -> Result<Vec<Server>, String> {
    read_servers(&read_text(&path)?, montane_vm::is_bundled).map_err(|error| format!("{}: {error}", path.display()))
}

pub fn run() -> Result<(), Box<dyn Error>> {
    let mut config = McpConfig::new(std::env::current_exe()?);
    config.tokens.extend(token_of_environment());
    let mut parser = lexopt::Parser::from_args(std::env::args_os().skip(2));
    while let Some(argument) = parser.next()? {
        match argument {
            Long("config") if config.servers.is_empty() => config.servers = servers(parser.value()?.into())?,
            Long("config") => return Err("give --config only once".into()),
            Short('m') | Long("mount") => config.mounts.push(mount(&parser.value()?.string()?)?),
            Long("packages") => config.packages.get_or_insert_default().push(parser.value()?.into()),
            Long("no-lock-down") => config.lock_down = false,
            Long("no-packages") => config.packages = Some(Vec::new()),
            Long("cwd") => config.cwd = parser.value()?.string()?,
            Long("listen") => config.listen = Some(parser.value()?.parse()?),
            Long("token-file") => config.tokens.extend(read_tokens(parser.value()?.into())?),
            Long("max-sessions") => config.max_sandboxes = parser.value()?.parse()?,
            Long("idle-timeout") => config.idle_timeout = parser.value()?.parse_with(seconds)?,
            Long(name) if let Some(set) = limit(name) => set(&mut config.session, parser.value()?)?,
            Short('h') | Long("help") => {
                println!("{HELP}");
                return Ok(());
            }
            unknown => return Err(unknown.unexpected().into()),
        }
    }
    montane_mcp::serve(config)
}
