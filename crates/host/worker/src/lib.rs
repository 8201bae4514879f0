//! The process that runs sessions for a pool, and the parts of it that the command line shares.

mod allocator;
mod arguments;
#[cfg_attr(not(feature = "typecheck"), path = "no_checker.rs")]
mod checker;
mod link;
mod lockdown;
mod serve;
mod sessions;
pub mod sidecar;
mod system;
#[cfg(target_os = "linux")]
mod template;
#[cfg(unix)]
mod tether;
mod verdict;

pub use allocator::CappedAllocator;
pub use checker::TypeChecker;
pub use lockdown::lock_down;
pub use serve::main;
pub use system::SystemHost;
pub use verdict::Verdict;
