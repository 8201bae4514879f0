//! The process that runs sessions for a pool, and the parts of it that the command line shares.

mod allocator;
mod lockdown;
mod system;

pub use allocator::CappedAllocator;
pub use lockdown::lock_down;
pub use system::SystemHost;
