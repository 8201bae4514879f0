use super::failure;
use super::threads::Threads;
use crate::options::{Options, count, seconds};
use crate::step;
use montane_pool::{DumpKey, ExecutionClock, PoolConfig};
use montane_types::{MontyObject, Packed};
use napi::bindgen_prelude::Object;
use napi::{Env, Error};
use napi_derive::napi;
use std::sync::{Arc, OnceLock};

/// Has workers from `start` to `close`. TypeScript queues the checkouts, so that none waits here.
#[napi]
#[derive(Clone, Default)]
pub struct Pool {
    started: Arc<OnceLock<montane_pool::Pool>>,
    threads: Threads,
}

fn texts(list: &MontyObject) -> impl Iterator<Item = &str> {
    list.as_items().unwrap_or_default().iter().filter_map(MontyObject::as_str)
}

fn config(binary_path: String, options: &Options) -> PoolConfig {
    let mut config = PoolConfig::new(binary_path);
    for (name, value) in options.entries() {
        match (name, value) {
            ("minProcesses", _) => config.min_processes = count(value).unwrap_or(0) as usize,
            ("maxProcesses", _) => config.max_processes = count(value).unwrap_or(0) as usize,
            ("idleTimeout", _) => config.idle_timeout = seconds(value),
            ("requestTimeout", _) => config.request_timeout = seconds(value),
            ("maxCheckoutsPerWorker", _) => config.max_checkouts_per_worker = count(value),
            ("feedDurationLimitGrace", _) => config.feed_duration_limit_grace = seconds(value),
            ("turnDurationLimitGrace", _) => config.turn_duration_limit_grace = seconds(value),
            ("executionClock", _) if value.as_str() == Some("cpu") => config.execution_clock = ExecutionClock::Cpu,
            ("packages", _) => config.packages = Some(texts(value).map(Into::into).collect()),
            ("preload", _) => config.preload = texts(value).map(Into::into).collect(),
            ("lockDown", MontyObject::Bool(lock_down)) => config.lock_down = *lock_down,
            ("dumpKey", MontyObject::Bytes(secret)) => config.dump_key = DumpKey::new(secret),
            _ => {}
        }
    }
    config
}

#[napi]
impl Pool {
    #[napi(constructor)]
    pub fn new() -> Self {
        Self::default()
    }

    pub(super) fn started(&self) -> Option<&montane_pool::Pool> {
        self.started.get()
    }

    pub(super) fn threads(&self) -> &Threads {
        &self.threads
    }

    #[napi]
    pub fn start<'env>(&self, env: &'env Env, binary_path: String, options: &[u8]) -> napi::Result<Object<'env>> {
        let options = Packed::from_bytes(options.to_vec()).to_object();
        let config = config(binary_path, &Options(options.map_err(|error| Error::from_reason(error.to_string()))?));
        let started = self.started.clone();
        self.threads.promise(env, move || {
            montane_pool::Pool::new(config).map_or_else(failure, |pool| step::done(started.set(pool).is_ok()))
        })
    }

    #[napi]
    pub fn package_names(&self) -> napi::Result<Vec<String>> {
        let names = self.started().map_or(Ok(Vec::new()), |pool| pool.config().package_names());
        names.map_err(|error| Error::from_reason(error.to_string()))
    }

    #[napi]
    pub fn close<'env>(&self, env: &'env Env) -> napi::Result<Object<'env>> {
        let started = self.started.clone();
        self.threads.promise(env, move || step::done(started.get().map(montane_pool::Pool::close).is_some()))
    }
}
