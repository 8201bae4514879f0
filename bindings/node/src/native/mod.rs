//! The Node addon. `lib/node/addon.ts` declares its classes.

pub mod agent;
pub mod mount;
pub mod pool;
pub mod session;
mod threads;

use crate::step;
use montane_pool::PoolError;
use montane_types::Packed;

fn failure(error: PoolError) -> Packed {
    match error {
        PoolError::Exception(exception) => step::raised(&exception),
        PoolError::Crashed(crash) => step::crashed(&crash.reason, crash.timed_out, crash.exit_status),
        PoolError::Configuration(reason) => step::misconfigured(&reason),
        other => step::misuse(&other.to_string()),
    }
}
