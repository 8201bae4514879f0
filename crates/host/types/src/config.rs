//! How a session is set up, and what it is fed.

use crate::{Grants, Packed, Workspace};
use serde::{Deserialize, Serialize};
use std::time::Duration;

/// What a session is started with.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionConfig {
    /// The file name that `__file__` ends with.
    pub script_name: String,
    /// What the program may use.
    pub limits: ResourceLimits,
    /// Where its clock, time zone and randomness come from.
    pub os_policy: OsPolicy,
    /// A failed `assert` that reaches the host shows its operands, each cut to this many characters.
    pub assert_repr_limit: Option<u32>,
    /// Each turn ends with `Progress::Preempted` after this many steps.
    pub slice_steps: Option<u64>,
    /// Files and an environment of the session's own. A loaded dump that has a workspace keeps that one.
    pub workspace: Option<Workspace>,
}

impl Default for SessionConfig {
    fn default() -> Self {
        Self {
            script_name: "main.py".to_owned(),
            limits: ResourceLimits::default(),
            os_policy: OsPolicy::default(),
            assert_repr_limit: Some(120),
            slice_steps: None,
            workspace: None,
        }
    }
}

/// One piece of source to run in a session's globals.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Feed {
    /// Python source. The value of its last expression is the result.
    pub code: String,
    /// A dict of globals to set first, or `None`.
    pub inputs: Packed,
    /// Moves the working directory.
    pub cwd: Option<String>,
    /// Where the working directory starts, in place of `/`, if this is the session's first feed.
    pub initial_cwd: Option<String>,
    /// Runs the feed unchecked in a session that checks types.
    pub skip_type_check: bool,
    /// The names that the host will answer for. They hide builtins and what earlier feeds were given, and the type
    /// checker takes them as defined.
    pub host_names: Vec<String>,
    /// What the host answers during the feed, which a workspace must know. `None` leaves that as it was.
    pub grants: Option<Grants>,
}

impl Feed {
    /// A feed of this source, with no inputs.
    pub fn new(code: impl Into<String>) -> Self {
        Self { code: code.into(), ..Self::default() }
    }
}

/// `None` lifts a limit. The feed driver enforces those from `max_feed_mount_duration` on, and the interpreter the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ResourceLimits {
    /// Running time of one feed, without the time spent on the host.
    pub max_feed_duration: Option<Duration>,
    /// Running time between two pauses.
    pub max_turn_duration: Option<Duration>,
    /// In bytes.
    pub max_memory: Option<u64>,
    /// Steps of one feed. Unlike time, they are the same on every run.
    pub max_feed_steps: Option<u64>,
    /// A cap on `sys.setrecursionlimit`, at which the program's own limit also starts. With
    /// [`NO_RECURSION_CAP`](Self::NO_RECURSION_CAP) that starts at 1000, and only memory bounds it.
    pub max_recursion_depth: u32,
    /// Allocations between two collections of cycles; by default the collector paces itself.
    pub gc_interval: Option<u64>,
    /// Time that one feed waits for file calls.
    pub max_feed_mount_duration: Option<Duration>,
    /// Pauses in one feed, apart from those that a mount answers, and reads and writes of an open file.
    pub max_feed_suspensions: Option<u64>,
    /// The same pauses in one session.
    pub max_suspensions: Option<u64>,
    /// Time for which one feed does nothing but sleep or wait for a timeout.
    pub max_feed_sleep: Option<Duration>,
    /// Sleeps and such waits in one session. Sleeps that overlap each count in full.
    pub max_total_sleep: Option<Duration>,
}

impl Default for ResourceLimits {
    fn default() -> Self {
        Self {
            max_feed_duration: Some(Duration::from_secs(60)),
            max_memory: Some(1 << 30),
            max_feed_mount_duration: Some(Duration::from_secs(300)),
            max_feed_suspensions: Some(1000),
            max_feed_sleep: Some(Duration::from_secs(300)),
            ..Self::UNLIMITED
        }
    }
}

impl ResourceLimits {
    /// The default of `max_recursion_depth`.
    pub const NO_RECURSION_CAP: u32 = u32::MAX;

    /// Only the program's own recursion limit.
    pub const UNLIMITED: Self = Self {
        max_feed_duration: None,
        max_turn_duration: None,
        max_memory: None,
        max_feed_steps: None,
        max_recursion_depth: Self::NO_RECURSION_CAP,
        gc_interval: None,
        max_feed_mount_duration: None,
        max_feed_suspensions: None,
        max_suspensions: None,
        max_feed_sleep: None,
        max_total_sleep: None,
    };

    /// What `sys.getrecursionlimit()` gives in a new session.
    pub fn first_recursion_limit(&self) -> u32 {
        if self.max_recursion_depth == Self::NO_RECURSION_CAP { 1000 } else { self.max_recursion_depth }
    }

    /// The lower of each limit: what holds after a dump is loaded.
    #[must_use]
    pub fn stricter(self, other: Self) -> Self {
        fn lower<T: Ord>(a: Option<T>, b: Option<T>) -> Option<T> {
            a.into_iter().chain(b).min()
        }
        Self {
            max_feed_duration: lower(self.max_feed_duration, other.max_feed_duration),
            max_turn_duration: lower(self.max_turn_duration, other.max_turn_duration),
            max_memory: lower(self.max_memory, other.max_memory),
            max_feed_steps: lower(self.max_feed_steps, other.max_feed_steps),
            max_recursion_depth: self.max_recursion_depth.min(other.max_recursion_depth),
            gc_interval: lower(self.gc_interval, other.gc_interval),
            max_feed_mount_duration: lower(self.max_feed_mount_duration, other.max_feed_mount_duration),
            max_feed_suspensions: lower(self.max_feed_suspensions, other.max_feed_suspensions),
            max_suspensions: lower(self.max_suspensions, other.max_suspensions),
            max_feed_sleep: lower(self.max_feed_sleep, other.max_feed_sleep),
            max_total_sleep: lower(self.max_total_sleep, other.max_total_sleep),
        }
    }
}

/// The clock, time zone, sleep and randomness that a program sees.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct OsPolicy {
    /// Where the date and time come from.
    pub clock: ClockPolicy,
    /// The zone of local time.
    pub timezone: TimeZonePolicy,
    /// How a program waits.
    pub sleep: SleepPolicy,
    /// `time.process_time` tells the session's running time, and not 0.
    pub process_time_elapsed: bool,
    /// How `random` is seeded.
    pub random_start: RandomStart,
}

impl Default for OsPolicy {
    fn default() -> Self {
        let (clock, timezone, sleep, random_start) = Default::default();
        Self { clock, timezone, sleep, process_time_elapsed: true, random_start }
    }
}

/// Where a program's date and time come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum ClockPolicy {
    /// The clocks of the [`Host`](crate::Host).
    #[default]
    System,
    /// The OS calls `time.time`, `date.today` and `datetime.now`.
    CallHost,
    /// Every clock stands still.
    Frozen {
        /// The time, in microseconds since 1970 began in UTC.
        unix_micros: i64,
    },
}

/// The zone that a program takes for local time.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum TimeZonePolicy {
    /// UTC, wherever the host is.
    #[default]
    Utc,
    /// An IANA name.
    Named(String),
    /// One offset all year.
    Fixed {
        /// Seconds east of UTC.
        offset_seconds: i32,
        /// What `tzname()` gives.
        name: Option<String>,
    },
}

/// What `time.sleep` and `asyncio.sleep` do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum SleepPolicy {
    /// The OS calls `system.sleep` and `system.async_sleep`, whose seconds the interpreter cuts to `max`.
    System {
        /// The longest single sleep.
        max: Option<Duration>,
    },
    /// The OS calls `time.sleep` and `asyncio.sleep`.
    CallHost,
    /// Sleeps end at once.
    Zero,
}

impl Default for SleepPolicy {
    fn default() -> Self {
        Self::System { max: None }
    }
}

/// Where an unseeded random generator starts.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum RandomStart {
    /// From [`Host::entropy`](crate::Host::entropy).
    #[default]
    System,
    /// From the OS call `os.urandom(2496)`.
    CallHost,
    /// As after `random.seed(value)`, for an int, float, str or bytes.
    Seed(Packed),
}
