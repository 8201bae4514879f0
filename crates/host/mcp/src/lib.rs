//! `montane mcp`: a sandbox for each client of an MCP server, in which other MCP servers are modules.
//!
//! Programs run in the workers of a pool. This process holds the connections to the other servers, and their secrets.

mod calls;
mod catalog;
mod config;
mod handler;
mod http;
mod resources;
mod results;
mod sandbox;
mod serve;
mod servers;
mod upstream;

pub use config::McpConfig;
pub use serve::serve;
pub use servers::{Server, read_servers};
