//! What building one value may cost the host.
//!
//! The sandbox chooses the value, and Python builds it with the GIL held and no way to interrupt a single hash or
//! comparison. A few bytes of references can stand for a huge tree, so each such operation is paid for before it runs.
//! Work is counted in units of roughly 5 ns.

use pyo3::exceptions::PyValueError;
use pyo3::intern;
use pyo3::prelude::*;

/// Any value may take this much work, and more for each byte of its encoding.
const BASE_WORK: f64 = 3e7;
const WORK_PER_BYTE: f64 = 16.0;

/// Any value may take this much memory. A larger one is held to `Values.max_bytes` besides.
const BASE_BYTES: usize = 64 << 20;

/// Filling tables may take this long, and longer for each key and for each unit of work.
const BASE_SECONDS: f64 = 0.5;
const SECONDS_PER_KEY: f64 = 2e-6;
const SECONDS_PER_WORK: f64 = 4e-8;

/// Other threads and signal handlers get a turn each time that this much more has been built.
const BYTES_BETWEEN_TURNS: usize = 16 << 20;

/// What a value costs as a key, or as a part of one.
#[derive(Clone, Copy)]
pub struct Weight {
    /// The work of hashing it.
    pub hash: f64,
    /// The most work that comparing it with another value can take.
    pub comparison: f64,
    /// How deeply hashing it recurses, which Python does not check.
    pub depth: usize,
}

impl Weight {
    pub const SCALAR: Self = Self::flat(1.0, 1.0);
    /// Of a list or a dict that is still being filled.
    pub const UNKNOWN: Self = Self::flat(1.0, f64::INFINITY);

    pub const fn flat(hash: f64, comparison: f64) -> Self {
        Self { hash, comparison, depth: 0 }
    }

    /// Text and bytes remember their hash.
    pub fn of_blob(len: usize) -> Self {
        Self::flat(1.0, (1 + len / 32) as f64)
    }

    #[inline]
    pub fn include(&mut self, part: Self) {
        self.hash += part.hash;
        self.comparison += part.comparison;
        self.depth = self.depth.max(part.depth + 1);
    }

    /// For a container that has no hash, or remembers it.
    pub fn never_rehashed(self) -> Self {
        Self::flat(1.0, self.comparison)
    }
}

pub struct Allowance<'a, 'py> {
    values: &'a Bound<'py, PyAny>,
    work_left: f64,
    seconds_left: f64,
    bytes: usize,
    next_turn: usize,
    /// The work of reading the largest int so far.
    pub largest_int: f64,
    pub has_decimals: bool,
    /// How deeply hashing any one value so far would recurse.
    pub greatest_depth: usize,
}

pub fn too_slow(reason: &str) -> PyErr {
    PyValueError::new_err(format!("it would take the host too long to build, as {reason}"))
}

pub const COSTLY_KEYS: &str = "the keys of its dicts or sets collide, or are too large to hash and compare";

impl<'a, 'py> Allowance<'a, 'py> {
    pub fn new(values: &'a Bound<'py, PyAny>, encoded_len: usize) -> Self {
        Self {
            values,
            work_left: BASE_WORK + WORK_PER_BYTE * encoded_len as f64,
            seconds_left: BASE_SECONDS,
            bytes: 0,
            next_turn: BYTES_BETWEEN_TURNS,
            largest_int: 0.0,
            has_decimals: false,
            greatest_depth: 0,
        }
    }

    #[inline]
    pub fn spend(&mut self, work: f64, reason: &str) -> PyResult<()> {
        self.work_left -= work;
        self.seconds_left += work * SECONDS_PER_WORK;
        if self.work_left >= 0.0 { Ok(()) } else { Err(too_slow(reason)) }
    }

    /// How many times its weight a comparison may cost: a `Decimal` converts an int in quadratic time to compare with it.
    pub fn comparison_factor(&self) -> f64 {
        if self.has_decimals { 1.0 + self.largest_int } else { 1.0 }
    }

    /// Runs `insert`, which adds `keys` keys to a table, and gives the seconds that it took.
    ///
    /// Keys can be chosen to crowd a table without having equal hashes, and only a clock shows that. This one counts the
    /// thread's own time, so that load on the machine refuses nothing.
    pub fn time(&mut self, keys: usize, insert: impl FnOnce() -> PyResult<()>) -> PyResult<f64> {
        let clock = self.values.getattr(intern!(self.values.py(), "thread_time"))?;
        let start: f64 = clock.call0()?.extract()?;
        insert()?;
        let seconds = clock.call0()?.extract::<f64>()? - start;
        self.seconds_left += keys as f64 * SECONDS_PER_KEY - seconds;
        if self.seconds_left >= 0.0 { Ok(seconds) } else { Err(too_slow(COSTLY_KEYS)) }
    }

    /// Counts about `bytes` of objects that are to be built.
    #[inline]
    pub fn allocate(&mut self, bytes: usize) -> PyResult<()> {
        self.bytes = self.bytes.saturating_add(bytes);
        if self.bytes < self.next_turn { Ok(()) } else { self.take_stock() }
    }

    #[cold]
    fn take_stock(&mut self) -> PyResult<()> {
        let limit: Option<f64> = self.values.getattr("max_bytes")?.extract()?;
        if let Some(limit) = limit.map(|limit| limit + BASE_BYTES as f64).filter(|&limit| self.bytes as f64 > limit) {
            let megabytes = (limit / 1e6).round();
            return Err(PyValueError::new_err(format!(
                "it would take over {megabytes} MB on the host, which is too much for the session's max_memory"
            )));
        }
        self.next_turn = self.bytes.saturating_add(BYTES_BETWEEN_TURNS);
        self.values.py().detach(|| ());
        self.values.py().check_signals()
    }
}
