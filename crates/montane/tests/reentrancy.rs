//! Calls native functions with arguments whose hooks clear, grow, free and re-enter what the call works on. Any
//! outcome but a panic or a memory error will do. By default a sample of the functions is called; `SWEEP_STRIDE=1`
//! calls all.

use std::panic::{AssertUnwindSafe, catch_unwind};

use montane::types::SleepPolicy;
use montane::{MontyObject, MontyRepl, PrintWriter, ResourceLimits, SessionConfig};

const PRELUDE: [&str; 2] = ["catalog.py", "meddling.py"];

fn config(max_feed_steps: Option<u64>) -> SessionConfig {
    let limits = ResourceLimits { max_feed_steps, max_memory: Some(256 << 20), ..ResourceLimits::UNLIMITED };
    let mut config = SessionConfig { limits, ..SessionConfig::default() };
    config.os_policy.sleep = SleepPolicy::Zero;
    config
}

fn items(list: &MontyObject) -> &[MontyObject] {
    list.as_items().unwrap()
}

#[test]
fn hooks_cannot_break_the_call_that_runs_them() {
    let stride = std::env::var("SWEEP_STRIDE").map_or(64, |stride| stride.parse().unwrap());
    let mut planner = MontyRepl::new(config(None)).unwrap();
    for name in PRELUDE {
        let source = std::fs::read_to_string(format!("{}/../../tests/sweeps/{name}", env!("CARGO_MANIFEST_DIR")));
        planner.feed_run(source.unwrap(), &[], PrintWriter::Disabled).unwrap();
    }
    let prelude = planner.dump();
    let plan = format!("[calls for owner in owners() for calls in plan(owner, MEDDLING, {stride}) if calls]");
    let (functions, mut disturbed) = (planner.feed_run(plan, &[], PrintWriter::Disabled).unwrap(), 0);
    for calls in items(&functions) {
        // A hook that always says yes can make a loop endless, as it does in CPython.
        let mut repl = MontyRepl::load_with(&prelude, config(Some(1_000_000))).unwrap();
        for call in items(calls) {
            let run = || repl.feed_run("disturb(*call)", &[("call", call.clone())], PrintWriter::Disabled);
            match catch_unwind(AssertUnwindSafe(run)).unwrap_or_else(|_| panic!("in {call:?}")) {
                Ok(ran_hooks) => disturbed += usize::from(ran_hooks == true.into()),
                Err(error) => {
                    assert_eq!(error.type_name, "TimeoutError", "{call:?}: {error}");
                    break;
                }
            }
        }
    }
    println!("{disturbed} calls of {} functions ran hooks", items(&functions).len());
    assert!(disturbed > 5000 / stride, "only {disturbed} calls ran a hook");
}
