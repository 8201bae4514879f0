//! The `montane` command: runs a script or a REPL in this process, serves a pool as its worker, serves
//! workers over the network, or serves MCP.

mod arguments;
mod bundle;
mod console;
#[cfg(any(all(unix, feature = "serve"), feature = "mcp"))]
mod listening;
#[cfg(feature = "mcp")]
mod mcp;
mod repl;
mod sandbox;
#[cfg(all(unix, feature = "serve"))]
mod serve;
mod streams;

use std::error::Error;
use std::io::Read;
use std::process::ExitCode;

use arguments::{Arguments, Program};
#[cfg(feature = "charts")]
use montane_charts as _;
use montane_compiler::Mode;
#[cfg(feature = "numpy")]
use montane_numpy as _;
#[cfg(feature = "pandas")]
use montane_pandas as _;
#[cfg(feature = "sqlite")]
use montane_sqlite as _;
use montane_stdlib as _;
use montane_worker::CappedAllocator;
use sandbox::Sandbox;

#[global_allocator]
static ALLOCATOR: CappedAllocator = CappedAllocator;

/// CPython's status for a wrong command line.
const USAGE_ERROR: u8 = 2;

fn main() -> ExitCode {
    let outcome = match std::env::args_os().nth(1).as_ref().and_then(|first| first.to_str()) {
        Some("subprocess") => return montane_worker::main(),
        Some("bundle") => bundle::run().map(|()| 0),
        #[cfg(all(unix, feature = "serve"))]
        Some("serve") => serve::run().map(|()| 0),
        #[cfg(not(all(unix, feature = "serve")))]
        Some("serve") => Err("this build has no server, which needs Unix and the cargo feature `serve`".into()),
        #[cfg(feature = "mcp")]
        Some("mcp") => mcp::run().map(|()| 0),
        #[cfg(not(feature = "mcp"))]
        Some("mcp") => Err("this build has no MCP server, which needs the cargo feature `mcp`".into()),
        _ => run(),
    };
    ExitCode::from(outcome.unwrap_or_else(|error| {
        eprintln!("montane: {error}");
        USAGE_ERROR
    }))
}

fn run() -> Result<u8, Box<dyn Error>> {
    let Some(arguments) = Arguments::parse()? else { return Ok(0) };
    let source = match &arguments.program {
        Program::File(path) => Some(std::fs::read(path).map_err(|error| format!("can't open file '{path}': {error}"))?),
        Program::Command(code) => Some(code.clone().into_bytes()),
        Program::Stdin => {
            let mut source = Vec::new();
            std::io::stdin().read_to_end(&mut source)?;
            Some(source)
        }
        Program::None => None,
    };
    let mut sandbox = Sandbox::new(&arguments)?;
    let outcome = source.map(|source| sandbox.run(&source, arguments.program.filename(), Mode::Script));
    let mut status = outcome.and_then(Result::err).map_or(0, |error| sandbox::report(&error));
    if arguments.interactive {
        status = repl::run(&mut sandbox)?;
    }
    sandbox.shut_down();
    Ok(status)
}
