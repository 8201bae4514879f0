//! Fills one dict or set, within the allowance.

use super::allowance::{Allowance, COSTLY_KEYS, Weight, too_slow};
use montane_types::packed::MAX_DEPTH;
use pyo3::prelude::*;
use pyo3::types::PyString;
use std::collections::HashMap;

/// Keys up to this weight compare so quickly that the clock can watch for their collisions.
pub const LIGHT: f64 = 32.0;

/// Keys go in this many at a time, between two readings of the clock.
const BATCH: usize = 256;

/// A table this small is filled quickly whatever its light keys are.
const UNTIMED: usize = 8;

const WORK_PER_SECOND: f64 = 2e8;

pub struct Keys<'py, V, F> {
    insert: F,
    waiting: Vec<(Bound<'py, PyAny>, V)>,
    /// The number and the total weight of the heavy keys that have each hash.
    heavy: Option<HashMap<isize, (f64, f64)>>,
    /// The work that finding the keys has cost, and would cost again to compare the table with another.
    searching: f64,
}

impl<'py, V, F: FnMut(Bound<'py, PyAny>, V) -> PyResult<()>> Keys<'py, V, F> {
    pub fn new(insert: F) -> Self {
        Self { insert, waiting: Vec::new(), heavy: None, searching: 0.0 }
    }

    #[inline]
    pub fn add(&mut self, allowance: &mut Allowance, key: Bound<'py, PyAny>, weight: Weight, value: V) -> PyResult<()> {
        // Nobody can make the hashes of text collide.
        if weight.comparison <= LIGHT && self.waiting.is_empty() && key.is_exact_instance_of::<PyString>() {
            return (self.insert)(key, value);
        }
        if weight.comparison > LIGHT {
            self.pay_for_heavy(allowance, &key, weight)?;
        }
        self.waiting.push((key, value));
        if self.waiting.len() < BATCH { Ok(()) } else { self.flush(allowance) }
    }

    fn pay_for_heavy(&mut self, allowance: &mut Allowance, key: &Bound<'py, PyAny>, weight: Weight) -> PyResult<()> {
        if weight.depth > MAX_DEPTH {
            return Err(too_slow(&format!("one of its keys is nested more than {MAX_DEPTH} levels deep")));
        }
        allowance.spend(2.0 * weight.hash, COSTLY_KEYS)?;
        let (count, total) = self.heavy.get_or_insert_default().entry(key.hash()?).or_default();
        if *count > 0.0 {
            let comparisons = *count * weight.comparison + *total;
            allowance.spend(comparisons * allowance.comparison_factor(), COSTLY_KEYS)?;
            self.searching += comparisons;
        }
        *count += 1.0;
        *total += weight.comparison;
        Ok(())
    }

    fn flush(&mut self, allowance: &mut Allowance) -> PyResult<()> {
        let count = self.waiting.len();
        let mut insert = || self.waiting.drain(..).try_for_each(|(key, value)| (self.insert)(key, value));
        if count <= UNTIMED {
            return insert();
        }
        self.searching += allowance.time(count, insert)? * WORK_PER_SECOND;
        Ok(())
    }

    /// Adds the last keys, and gives the weight of the table, whose contents weigh `contents`.
    #[inline]
    pub fn finish(mut self, allowance: &mut Allowance, contents: Weight) -> PyResult<Weight> {
        if !self.waiting.is_empty() {
            self.flush(allowance)?;
        }
        Ok(Weight { comparison: contents.comparison + self.searching, ..contents })
    }
}
