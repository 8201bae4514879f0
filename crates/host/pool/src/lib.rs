//! Runs sessions in `montane subprocess` workers, so that no crash reaches the host.
//!
//! ```no_run
//! use montane_pool::{CheckoutOptions, Pool, PoolConfig};
//! use montane_types::{Feed, MontyObject};
//!
//! let pool = Pool::new(PoolConfig::new("montane"))?;
//! let mut session = pool.checkout(CheckoutOptions::default())?;
//! let value = session.feed(Feed::new("6 * 7"), Vec::new(), &mut ())?;
//! assert_eq!(value.to_object()?, MontyObject::Int(42));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod blocking;
mod checkout;
mod error;
mod idle;
mod interrupt;
#[cfg(unix)]
mod loan;
mod os;
mod pool;
mod process;
pub mod remote;
pub mod wire;

pub use blocking::Callbacks;
pub use checkout::{Checkout, Event, Patience};
pub use error::{Crash, PoolError};
pub use interrupt::Interrupter;
#[cfg(unix)]
pub use loan::Loan;
pub use montane_driver::protocol::ExecutionClock;
pub use montane_driver::{Answerers, DumpKey, DumpKind, Pauses, Question};
pub use montane_fs::{MountMode, MountSpec};
pub use pool::{CheckoutOptions, Pool, PoolConfig};
