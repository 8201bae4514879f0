//! `montane._core`: the pool, and the conversion of Python's core types.
//!
//! The package's Python code is the public API. It runs the loop around [`session::Session::next`], since that loop
//! calls and awaits Python code, and it converts every type that is not built into the language.

mod agent;
mod encoding;
mod errors;
mod mount;
mod options;
mod pack;
mod pool;
mod remote;
mod session;
mod unpack;
mod workspace;

#[pyo3::pymodule(name = "_core", gil_used = true)]
mod core {
    #[pymodule_export]
    use super::agent::{Ledger, Toolbox, Transcript, decode_arguments};
    #[pymodule_export]
    use super::encoding::{decode, encode};
    #[pymodule_export]
    use super::{
        mount::Mount, options::Options, pool::Pool, remote::RemotePool, session::Session, workspace::Workspace,
    };

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");
    #[pymodule_export]
    const DEFAULT_REMOTE_SESSIONS: usize = montane_remote::RemoteConfig::DEFAULT_MAX_SESSIONS;
    #[pymodule_export]
    const POOL_EXHAUSTED: &str = montane_pool::PoolError::EXHAUSTED;
    #[pymodule_export]
    const DEFAULT_MEMORY_USAGE_LIMIT: u64 = montane_fs::DEFAULT_MEMORY_USAGE_LIMIT;
}
