//! `montane serve`: a pool of workers behind gRPC.
//!
//! The server relays each session's messages to a worker, and keeps nothing once the stream ends. The feed driver, and
//! with it mounts and host functions, stays with the client. Neither the client nor the worker is trusted.
#![cfg(unix)]

mod admission;
mod config;
mod listener;
mod log;
mod relay;
mod worker;

pub use config::{ServerConfig, TlsFiles};
pub use listener::serve;
