//! A session's limits as dumps hold them, so that [`ResourceLimits`] can gain fields.

use std::time::Duration;

use montane_types::ResourceLimits;

use crate::State;

/// A limit that is added later takes `#[state(since = …)]`. Older dumps then have none, and the loader's holds.
#[derive(State)]
#[state(version = 2)]
pub(super) struct SavedLimits {
    max_feed_duration: Option<Duration>,
    max_turn_duration: Option<Duration>,
    max_memory: Option<u64>,
    max_feed_steps: Option<u64>,
    max_recursion_depth: u32,
    gc_interval: Option<u64>,
    max_feed_mount_duration: Option<Duration>,
    max_suspensions: Option<u64>,
    max_total_sleep: Option<Duration>,
    #[state(since = 2)]
    max_feed_suspensions: Option<u64>,
    #[state(since = 2)]
    max_feed_sleep: Option<Duration>,
}

macro_rules! convert {
    ($($field:ident)*) => {
        impl From<ResourceLimits> for SavedLimits {
            fn from(ResourceLimits { $($field),* }: ResourceLimits) -> Self {
                Self { $($field),* }
            }
        }

        impl From<SavedLimits> for ResourceLimits {
            fn from(SavedLimits { $($field),* }: SavedLimits) -> Self {
                Self { $($field),* }
            }
        }
    };
}

convert! {
    max_feed_duration max_turn_duration max_memory max_feed_steps max_recursion_depth gc_interval
    max_feed_mount_duration max_suspensions max_total_sleep max_feed_suspensions max_feed_sleep
}
