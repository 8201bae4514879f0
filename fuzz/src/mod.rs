//! What the fuzzers run. `crates/montane/tests/fuzz_targets.rs` includes this too, for short seeded runs.

pub mod dumps;
mod grammar;
pub mod messages;
mod oracle;
pub mod parsers;
pub mod programs;
pub mod source;

use std::fs;
use std::path::{Path, PathBuf};

use montane::types::{ClockPolicy, SleepPolicy};
use montane::{Hooks, PrintWriter, ResourceLimits, SessionConfig};

pub struct Target {
    pub name: &'static str,
    /// Panics on a fault. True if the input got past the first checks.
    pub run: fn(&[u8]) -> bool,
    pub seeds: fn() -> Vec<Vec<u8>>,
}

impl Target {
    #[cfg(not(test))]
    pub fn write_seeds(&self) {
        let corpus = repository().join("fuzz/corpus").join(self.name);
        fs::create_dir_all(&corpus).unwrap();
        for (number, seed) in (self.seeds)().iter().enumerate() {
            fs::write(corpus.join(format!("seed-{number}")), seed).unwrap();
        }
    }
}

fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().find(|path| path.join("fuzz").is_dir()).unwrap()
}

/// The contents of the files with this extension under a directory of the repository, in order.
fn files(directory: impl AsRef<Path>, extension: &str) -> Vec<Vec<u8>> {
    let entries = fs::read_dir(repository().join(directory)).unwrap();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let contents = |path: &PathBuf| match path.extension() {
        _ if path.is_dir() => files(path, extension),
        Some(found) if found == extension => vec![fs::read(path).unwrap()],
        _ => Vec::new(),
    };
    paths.iter().flat_map(contents).collect()
}

/// Small limits, none of them on time, so that an input always does the same.
fn config() -> SessionConfig {
    let limits = ResourceLimits {
        max_feed_steps: Some(50_000),
        max_memory: Some(16 << 20),
        max_recursion_depth: 100,
        ..ResourceLimits::UNLIMITED
    };
    let mut config = SessionConfig { limits, ..SessionConfig::default() };
    (config.os_policy.clock, config.os_policy.sleep) = (ClockPolicy::Frozen { unix_micros: 0 }, SleepPolicy::Zero);
    config.os_policy.process_time_elapsed = false;
    config
}

fn quiet() -> Hooks<'static> {
    PrintWriter::Disabled.into()
}
