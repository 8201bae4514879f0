//! `asyncio`, its submodules and `contextvars`. The VM has their native half, and the rest loads when first used.

use montane_vm::prelude::*;

type Source = (&'static str, &'static [&'static str]);

const FUTURES: Source = ("_asyncio", &["Future", "isfuture"]);
const TASKS: Source = ("_asyncio", &["Task", "all_tasks", "create_task", "current_task", "ensure_future", "gather"]);
const SLEEP: Source = ("asyncio._sleep", &["sleep"]);
const WAITING: Source = (
    "asyncio._waiting",
    &["ALL_COMPLETED", "FIRST_COMPLETED", "FIRST_EXCEPTION", "as_completed", "shield", "wait", "wait_for"],
);
const FACTORIES: Source = ("asyncio._loop", &["create_eager_task_factory", "eager_task_factory"]);
const EVENTS: Source = (
    "asyncio._loop",
    &[
        "AbstractEventLoop",
        "BaseEventLoop",
        "EventLoop",
        "Handle",
        "SelectorEventLoop",
        "TimerHandle",
        "_get_running_loop",
        "get_event_loop",
        "get_running_loop",
        "new_event_loop",
        "set_event_loop",
    ],
);
const COROUTINES: [Source; 2] = [("_asyncio", &["iscoroutine"]), ("inspect", &["iscoroutinefunction"])];
const RUNNERS: [Source; 2] = [("_asyncio", &["run"]), ("asyncio._loop", &["Runner"])];

module!(
    ASYNCIO = ModuleDef::new("asyncio").doc("Concurrency with async and await.").package().lazy(&[
        FUTURES,
        TASKS,
        SLEEP,
        WAITING,
        FACTORIES,
        EVENTS,
        COROUTINES[0],
        COROUTINES[1],
        RUNNERS[0],
        RUNNERS[1],
        ("asyncio._threads", &["run_coroutine_threadsafe", "to_thread", "wrap_future"]),
        ("asyncio.exceptions", &["BrokenBarrierError", "CancelledError", "InvalidStateError", "TimeoutError"]),
        ("asyncio.locks", &["Barrier", "BoundedSemaphore", "Condition", "Event", "Lock", "Semaphore"]),
        ("asyncio.queues", &["LifoQueue", "PriorityQueue", "Queue", "QueueEmpty", "QueueFull", "QueueShutDown"]),
        ("asyncio.taskgroups", &["TaskGroup"]),
        ("asyncio.timeouts", &["Timeout", "timeout", "timeout_at"]),
    ])
);

module!(COROUTINES_MODULE = ModuleDef::new("asyncio.coroutines").lazy(&COROUTINES));
module!(EVENTS_MODULE = ModuleDef::new("asyncio.events").lazy(&[EVENTS]));
module!(EXCEPTIONS = ModuleDef::new("asyncio.exceptions").lazy(&[("builtins", &["TimeoutError"])]));
module!(FUTURES_MODULE = ModuleDef::new("asyncio.futures").lazy(&[FUTURES]));
module!(RUNNERS_MODULE = ModuleDef::new("asyncio.runners").lazy(&RUNNERS));
module!(TASKS_MODULE = ModuleDef::new("asyncio.tasks").lazy(&[TASKS, SLEEP, WAITING, FACTORIES]));

class!(BROKEN_BARRIER(exc::RUNTIME_ERROR): Exception = exc::exception("asyncio.exceptions.BrokenBarrierError"));

#[members(FUTURES_MODULE)]
impl CallGraph {
    /// Task groups report who awaits whom, which CPython keeps for its debugger alone.
    #[alias("future_discard_from_awaited_by")]
    fn future_add_to_awaited_by(_future: &Value, _waiter: &Value) {}
}

#[members(ASYNCIO)]
impl Package {
    #[constant]
    fn __all__() -> Vec<&'static str> {
        ASYNCIO.names().filter(|name| !name.starts_with('_')).collect()
    }

    /// In CPython, importing the package imports its submodules too.
    fn __getattr__(vm: &mut Vm, name: &str) -> PyResult<Value> {
        match name {
            "coroutines" | "events" | "exceptions" | "futures" | "locks" | "mixins" | "queues" | "runners"
            | "taskgroups" | "tasks" | "timeouts" => vm.import_module(&format!("asyncio.{name}")),
            _ => Err(attribute_error!("module 'asyncio' has no attribute '{name}'")),
        }
    }
}

module!(
    CONTEXT_VARS = ModuleDef::new("contextvars")
        .doc("Context variables.")
        .lazy(&[("_contextvars", &["Context", "ContextVar", "Token", "copy_context"])])
);
