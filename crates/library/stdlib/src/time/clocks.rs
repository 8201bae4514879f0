//! Clocks and sleeping.

use std::cell::Cell;

use std::time::Duration;

use montane_types::{ClockPolicy, Errno, OsFunction, SleepPolicy};
use montane_vm::prelude::*;

use super::TIME;
use crate::os::host;

const NANOS: i128 = 1_000_000_000;

/// An OS call that has no fallback.
pub(crate) fn ask_host(vm: &mut Vm, function: OsFunction, args: &[Value]) -> Step {
    host::ask(vm, function, Args::new(args), host::Declined::Fails)
}

/// The time since the Unix epoch, or `None` if the host's handler has to be asked.
pub(crate) fn unix_nanos(vm: &mut Vm) -> Option<i128> {
    match vm.config().os_policy.clock {
        ClockPolicy::System => Some(vm.host().wall_clock().as_nanos() as i128),
        ClockPolicy::Frozen { unix_micros } => Some(i128::from(unix_micros) * 1000),
        ClockPolicy::CallHost => None,
    }
}

/// Keeps the monotonic clock running on across a dump, although each host's starts somewhere else.
#[derive(Default, State)]
struct Monotonic {
    latest: Cell<i64>,
    /// The Unix time at which the clock read zero.
    origin: Cell<Option<i64>>,
    /// From this host's clock to ours.
    #[state(skip)]
    correction: Cell<Option<i64>>,
}

class!(MONOTONIC: Monotonic = ClassDef::new("@time.monotonic").hidden());

fn monotonic_nanos(vm: &mut Vm) -> i64 {
    let (clock, host) = (vm.state::<Monotonic>(), vm.host().monotonic().as_nanos() as i64);
    let correction = clock.correction.get().unwrap_or_else(|| {
        let wall = vm.host().wall_clock().as_nanos() as i64;
        let resumed = clock.origin.get().map_or(host, |origin| wall.saturating_sub(origin).max(clock.latest.get()));
        clock.origin.set(Some(wall.saturating_sub(resumed)));
        resumed.saturating_sub(host)
    });
    clock.correction.set(Some(correction));
    clock.latest.set(host.saturating_add(correction));
    clock.latest.get()
}

#[derive(Clone, Copy)]
enum Clock {
    Wall,
    Monotonic,
    Process,
}

impl Clock {
    /// From one of the `CLOCK_` constants.
    fn numbered(id: i64) -> PyResult<Self> {
        match id {
            0 | 11 => Ok(Self::Wall),
            1 | 4 | 7 => Ok(Self::Monotonic),
            2 | 3 => Ok(Self::Process),
            _ => Err(os_error(Errno::EINVAL, None)),
        }
    }

    /// In float seconds, or in int nanoseconds if the name of the `caller` says so.
    fn read(self, vm: &mut Vm, caller: &str) -> Step {
        let (in_nanos, policy) = (caller.ends_with("_ns"), &vm.config().os_policy);
        let nanos = match self {
            Self::Process if policy.process_time_elapsed => Some(vm.running_time().as_nanos() as i128),
            Self::Process => Some(0),
            Self::Monotonic if policy.clock == ClockPolicy::System => Some(monotonic_nanos(vm).into()),
            Self::Monotonic | Self::Wall => unix_nanos(vm),
        };
        match nanos {
            Some(nanos) if in_nanos => Ok(Flow::ready(nanos)),
            Some(nanos) => Ok(Flow::ready((nanos / NANOS) as f64 + (nanos % NANOS) as f64 / 1e9)),
            None => {
                let step = ask_host(vm, OsFunction::Time, &[caller.into()]);
                vm.then(step, HostSeconds { in_nanos })
            }
        }
    }
}

/// The wall clock in float seconds. The host is told the name of the `caller`.
pub(super) fn start_time(vm: &mut Vm, caller: &str) -> Step {
    Clock::Wall.read(vm, caller)
}

#[derive(State)]
struct HostSeconds {
    in_nanos: bool,
}

resumable!(HostSeconds, "time.host_seconds");

impl Sequel for HostSeconds {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let seconds = vm.to_f64(&outcome?.value())?;
        if self.in_nanos { Int::truncate((seconds * 1e9).round()).map(Flow::ready) } else { Ok(Flow::ready(seconds)) }
    }
}

macro_rules! clocks {
    ($($name:ident $nanos:ident: $clock:ident, $doc:literal;)* @ $($constant:ident = $id:literal),*) => {
        #[members(TIME)]
        impl Clocks {
            $(
                #[doc = $doc]
                fn $name(vm: &mut Vm) -> Step {
                    Clock::$clock.read(vm, concat!("time.", stringify!($name)))
                }

                /// The same clock in nanoseconds.
                fn $nanos(vm: &mut Vm) -> Step {
                    Clock::$clock.read(vm, concat!("time.", stringify!($nanos)))
                }
            )*
            $(
                #[constant]
                fn $constant() -> i64 {
                    $id
                }
            )*
        }
    };
}

clocks! {
    time time_ns: Wall, "Return the seconds since the epoch.";
    monotonic monotonic_ns: Monotonic, "Return the seconds of a clock that cannot go backwards.";
    perf_counter perf_counter_ns: Monotonic, "Return the seconds of the clock for benchmarks.";
    process_time process_time_ns: Process, "Return the seconds that the program has run, if the host reveals them.";
    thread_time thread_time_ns: Process, "Return the same as process_time().";
    @ CLOCK_REALTIME = 0, CLOCK_MONOTONIC = 1, CLOCK_PROCESS_CPUTIME_ID = 2, CLOCK_THREAD_CPUTIME_ID = 3,
    CLOCK_MONOTONIC_RAW = 4, CLOCK_BOOTTIME = 7, CLOCK_TAI = 11
}

#[members(TIME)]
impl ClockFunctions {
    /// Return the seconds of the given clock.
    fn clock_gettime(vm: &mut Vm, clk_id: i64) -> Step {
        Clock::numbered(clk_id)?.read(vm, "time.clock_gettime")
    }

    /// Return the nanoseconds of the given clock.
    fn clock_gettime_ns(vm: &mut Vm, clk_id: i64) -> Step {
        Clock::numbered(clk_id)?.read(vm, "time.clock_gettime_ns")
    }

    /// Return the resolution of the given clock.
    fn clock_getres(clk_id: i64) -> PyResult<f64> {
        Clock::numbered(clk_id).map(|_| 1e-9)
    }

    /// Describe the clock with this name.
    fn get_clock_info(vm: &mut Vm, name: &str) -> Step {
        let clock = match name {
            "time" => "REALTIME",
            "monotonic" | "perf_counter" => "MONOTONIC",
            "process_time" => "PROCESS_CPUTIME_ID",
            "thread_time" => "THREAD_CPUTIME_ID",
            _ => return Err(value_error!("unknown clock")),
        };
        let values = [
            format!("clock_gettime(CLOCK_{clock})").into(),
            (name != "time").into(),
            (name == "time").into(),
            1e-9.into(),
        ];
        let names = ["implementation", "monotonic", "adjustable", "resolution"].map(Str::new);
        let namespace = vm.import_attr("types", s!("SimpleNamespace"))?;
        vm.start_call_with(&namespace, Args::with_keywords(&values, &names))
    }

    /// Delay execution for a number of seconds.
    fn sleep(vm: &mut Vm, seconds: &Value) -> Step {
        if !vm.is_real_number(seconds) {
            return Err(type_error!("'{}' object cannot be interpreted as an integer or float", seconds.type_name()));
        }
        let seconds = match vm.to_f64(seconds)? {
            seconds if seconds.is_nan() => return Err(value_error!("Invalid value NaN (not a number)")),
            seconds if seconds.abs() > 9.2e9 => {
                return Err(overflow_error!("timestamp out of range for platform time_t"));
            }
            seconds if seconds < 0.0 => return Err(value_error!("sleep length must be non-negative")),
            seconds => seconds,
        };
        let (function, seconds) = match vm.config().os_policy.sleep {
            SleepPolicy::Zero if vm.has_other_threads() => {
                return vm.start_thread_sleep(Duration::from_secs_f64(seconds), true);
            }
            SleepPolicy::Zero => return Ok(Flow::ready(())),
            SleepPolicy::CallHost => (OsFunction::Sleep, seconds),
            SleepPolicy::System { max } => {
                (OsFunction::SystemSleep, max.map_or(seconds, |max| seconds.min(max.as_secs_f64())))
            }
        };
        if function == OsFunction::SystemSleep && vm.has_other_threads() {
            return vm.start_thread_sleep(Duration::from_secs_f64(seconds), false);
        }
        let step = ask_host(vm, function, &[seconds.into()]);
        vm.then_give(step, ())
    }
}
