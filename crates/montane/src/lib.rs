//! A sandboxed Python 3.14 interpreter. A program gets nothing but what its host grants. It can pause at
//! any host call, be dumped to bytes, and resume in another process.
//!
//! # Compile once, run many times
//!
//! ```
//! use montane::{MontyObject, MontyRun};
//!
//! let program = MontyRun::new("x * 2", "double.py", ["x"], [""; 0])?;
//! let cached = MontyRun::load(&program.dump())?;
//! assert_eq!(cached.run_no_limits(vec![21.into()])?, MontyObject::Int(42));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Pause at a host call
//!
//! ```
//! use montane::{ExternalResult, MontyRun, PrintWriter, RunProgress, Snapshot};
//!
//! let program = MontyRun::new("len(fetch(url))", "main.py", ["url"], ["fetch"])?;
//! let RunProgress::FunctionCall(call) = program.start(vec!["/docs".into()])? else { panic!() };
//! assert_eq!((&*call.function_name, &call.args[0]), ("fetch", &"/docs".into()));
//!
//! let bytes = call.snapshot.dump();
//! let snapshot: Snapshot = Snapshot::load(&bytes)?;
//! let done = snapshot.run(ExternalResult::Return("hello".into()), PrintWriter::Stdout)?;
//! assert_eq!(done.into_complete(), Some(5.into()));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Settle futures one by one
//!
//! ```
//! use montane::{ExternalResult, MontyObject, MontyRun, PrintWriter, RunProgress};
//!
//! let code = "import asyncio\nsum(await asyncio.gather(price('a'), price('b')))";
//! let mut progress = MontyRun::new(code, "main.py", [""; 0], ["price"])?.start(vec![])?;
//! let total = loop {
//!     progress = match progress {
//!         RunProgress::FunctionCall(call) => call.snapshot.run(ExternalResult::Future, PrintWriter::Stdout)?,
//!         RunProgress::ResolveFutures(waiting) => {
//!             let first = waiting.pending_call_ids()[0];
//!             waiting.resume(vec![(first, Ok(20.into()))], PrintWriter::Stdout)?
//!         }
//!         other => break other.into_complete(),
//!     }
//! };
//! assert_eq!(total, Some(MontyObject::Int(40)));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! These run in the calling process. `Pool` runs sessions in locked-down workers, and [`Session`] is the
//! layer beneath this API, for a host that brings its own clocks or wants values without a tree.
#![warn(missing_docs)]

mod hooks;
mod options;
mod program;
mod progress;
mod repl;
mod snapshot;

pub use hooks::{Hooks, PrintWriter};
#[cfg(feature = "charts")]
use montane_charts as _;
#[cfg(feature = "mounts")]
pub use montane_fs::{DEFAULT_MEMORY_USAGE_LIMIT, DIRECTORY_WRITE_BYTES, MountMode, MountSpec, MountTable};
#[cfg(feature = "numpy")]
use montane_numpy as _;
#[cfg(feature = "pandas")]
use montane_pandas as _;
#[cfg(feature = "pool")]
pub use montane_pool::{self as pool, Checkout, Pool};
#[cfg(feature = "sqlite")]
use montane_sqlite as _;
use montane_stdlib as _;
pub use montane_types::{
    self as types, CallId, Grants, Image, MontyException, MontyObject, ResourceLimits, ResourceTracker, SessionConfig,
    Stream, Usage, Workspace, WorkspaceFiles,
};
pub use montane_vm::LoadError;
pub use montane_vm::Packages;
pub use montane_vm::{SaveError, Session};
pub use options::RunOptions;
pub use program::MontyRun;
pub use progress::{ExternalResult, FunctionCall, NameLookup, OsCall, Outcome, RunProgress};
pub use repl::{FeedEnd, MontyRepl};
pub use snapshot::{FutureSnapshot, Preempted, Snapshot};

/// Implements serde's traits for a type as the bytes of its `dump` and `load`.
macro_rules! serde_as_dump {
    ($name:ident $(<$param:ident>)?) => {
        impl$(<$param: $crate::Outcome>)? serde::Serialize for $name$(<$param>)? {
            fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
                out.serialize_bytes(&self.dump())
            }
        }

        impl<'de $(, $param: $crate::Outcome)?> serde::Deserialize<'de> for $name$(<$param>)? {
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                let bytes: serde_bytes::ByteBuf = serde::Deserialize::deserialize(input)?;
                Self::load(&bytes).map_err(serde::de::Error::custom)
            }
        }
    };
}
use serde_as_dump;

/// Runs the Rust examples of the manual.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../../../docs/rust.md")]
    struct Rust;

    #[doc = include_str!("../../../docs/dump-format.md")]
    struct DumpFormat;

    #[doc = include_str!("../../../docs/extending.md")]
    struct Extending;
}
