//! The process that runs sessions for a pool, and the parts of it that the command line shares.

mod allocator;
mod link;
mod lockdown;
mod serve;
mod system;

pub use allocator::CappedAllocator;
pub use lockdown::lock_down;
pub use serve::main;
pub use system::SystemHost;
