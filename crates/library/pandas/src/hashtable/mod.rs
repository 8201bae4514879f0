//! `pandas._libs.hashtable`

mod distinct;
pub mod objects;
mod table;

pub use distinct::{as_complex, key_of};
pub use table::HashTable;

use distinct::{Distinct, Skip};
use montane_frames::numbering::Seen;
use montane_frames::pace;
use montane_frames::partition::Partition;
use montane_numpy::prelude::*;

use crate::algos::gather;
use crate::column::{Family, Labels, Line, optional_flags};

macro_rules! with_names_for {
    ($($dtype:literal),*) => {
        module!(pub HASHTABLE = ModuleDef::new("pandas._libs.hashtable").lazy(&[("_pandas_factorizers", &[
            "Factorizer", "Vector", "StringVector", $(concat!($dtype, "Factorizer"), concat!($dtype, "Vector")),*
        ])]));
    };
}

with_names_for!(
    "Object",
    "Int64",
    "Int32",
    "Int16",
    "Int8",
    "UInt64",
    "UInt32",
    "UInt16",
    "UInt8",
    "Float64",
    "Float32",
    "Complex128",
    "Complex64"
);

/// The first row of each distinct item and how many rows have it. Those that are skipped come last, if they are kept.
struct Census {
    firsts: Vec<i64>,
    counts: Vec<i64>,
    masked: i64,
}

impl Census {
    fn of(vm: &mut Vm, values: &Array, dropna: bool, mask: Option<&Array>) -> PyResult<Self> {
        let mask = optional_flags(vm, mask)?;
        let skip = Skip { mask: mask.as_deref(), missing: dropna && mask.is_none(), value: None };
        let mut this = Self { firsts: Vec::new(), counts: Vec::new(), masked: 0 };
        Distinct::tolerant(values.kind()).number(vm, values, skip, |row, seen| match seen {
            Seen::Absent => this.masked += i64::from(!dropna),
            Seen::Again(code) => this.counts[code] += 1,
            Seen::First(_) => {
                this.firsts.push(row as i64);
                this.counts.push(1);
            }
        })?;
        if this.masked > 0 {
            this.firsts.push(values.len() as i64 - 1);
            this.counts.push(this.masked);
        }
        Ok(this)
    }
}

/// A column, and which of its rows are masked.
pub type Masked<'a> = (&'a Array, Option<&'a Array>);

/// All the rows of `values` for each target in turn, or -1; and the targets that have none.
pub fn locate_all(vm: &mut Vm, values: Masked<'_>, targets: Masked<'_>) -> PyResult<(Array, Array)> {
    let (value_mask, target_mask) = (optional_flags(vm, values.1)?, optional_flags(vm, targets.1)?);
    let distinct = Distinct::new(values.0.kind());
    // Label 0 is for what is masked.
    let mut wanted = vm.metered(|budget| pace::filled(budget, targets.0.len(), 0))?;
    distinct.number(vm, targets.0, Skip { mask: target_mask.as_deref(), ..Skip::default() }, |row, seen| {
        if let Seen::First(code) | Seen::Again(code) = seen {
            wanted[row] = code as i64 + 1;
        }
    })?;
    let mut labels = vm.metered(|budget| pace::filled(budget, values.0.len(), -1))?;
    distinct.find_each(vm, values.0, |row, code| labels[row] = code.map_or(-1, |code| code as i64 + 1))?;
    let masked = labels.iter_mut().zip(value_mask.as_deref().unwrap_or_default()).filter(|&(_, &flag)| flag != 0);
    masked.for_each(|(label, _)| *label = 0);
    let partition = vm.metered(|budget| Partition::new(budget, &labels, distinct.len() + 1))?;
    list_matches(vm, wanted.iter().map(|&label| partition.rows_of(label).iter().copied()))
}

/// The result of `get_indexer_non_unique`, from the rows that match each target.
pub fn list_matches(
    vm: &mut Vm,
    matches: impl Iterator<Item: ExactSizeIterator<Item = i64>>,
) -> PyResult<(Array, Array)> {
    let (mut rows, mut missing) = (Vec::new(), Vec::new());
    for (target, found) in matches.enumerate() {
        vm.charge(1 + found.len() / 8)?;
        rows.grow(found.len() + 1)?;
        if found.len() == 0 {
            rows.push(-1);
            missing.add(target as i64)?;
        }
        rows.extend(found);
    }
    Ok((Array::from_slice(&rows)?, Array::from_slice(&missing)?))
}

#[members(HASHTABLE)]
impl Functions {
    /// The number under which pandas reports its tables to `tracemalloc`. Nothing is reported here.
    fn get_hashtable_trace_domain() -> i64 {
        424_242
    }

    fn value_count(
        vm: &mut Vm,
        values: Line,
        #[named] dropna: bool,
        #[named] mask: Option<Array>,
    ) -> PyResult<(Array, Array, i64)> {
        let census = Census::of(vm, &values, dropna, mask.as_ref())?;
        Ok((gather(vm, &values, &census.firsts)?, Array::from_slice(&census.counts)?, census.masked))
    }

    fn mode(
        vm: &mut Vm,
        values: Line,
        #[named] dropna: bool,
        #[named] mask: Option<Array>,
    ) -> PyResult<(Array, Option<Array>)> {
        let Census { firsts, counts, masked } = Census::of(vm, &values, dropna, mask.as_ref())?;
        let most = counts.iter().copied().max().unwrap_or(0);
        let rows: Vec<i64> = firsts.iter().zip(&counts).filter(|it| *it.1 == most).map(|it| *it.0).collect();
        let is_masked = |index: usize| Bool::from(masked == most && index + 1 == rows.len());
        let mask = (masked > 0).then(|| Array::from_slice(&(0..rows.len()).map(is_masked).collect::<Vec<_>>()));
        Ok((gather(vm, &values, &rows)?, mask.transpose()?))
    }

    fn duplicated(
        vm: &mut Vm,
        values: Line,
        #[named] keep: Given<&Value>,
        #[named] mask: Option<Array>,
    ) -> PyResult<Array> {
        let text = keep.0.map_or(Some("first"), |keep| keep.downcast::<Str>()?.as_str());
        if !matches!(text, Some("first" | "last")) && keep.0.and_then(Value::as_bool) != Some(false) {
            return Err(value_error!("keep must be either \"first\", \"last\" or False"));
        }
        let (keeps_first, keeps_last) = (text == Some("first"), text == Some("last"));
        let mask = optional_flags(vm, mask.as_ref())?;
        // The row in which each item was last seen.
        let (mut latest, mut latest_masked) = (Vec::new(), None);
        Array::build(&[values.len()], |out: &mut [Bool]| {
            let skip = Skip { mask: mask.as_deref(), ..Skip::default() };
            Distinct::tolerant(values.kind()).number(vm, &values, skip, |row, seen| {
                let earlier = match seen {
                    Seen::Absent => latest_masked.replace(row),
                    Seen::Again(_) if keeps_first => Some(row),
                    Seen::Again(code) => Some(std::mem::replace(&mut latest[code], row)),
                    Seen::First(_) if keeps_first => None,
                    Seen::First(_) => return latest.push(row),
                };
                if let Some(earlier) = earlier {
                    out[if keeps_first { row } else { earlier }] = true.into();
                    out[row] = (!keeps_last).into();
                }
            })
        })
    }

    fn ismember(vm: &mut Vm, arr: Line, values: Line) -> PyResult<Array> {
        let distinct = Distinct::tolerant(values.kind());
        distinct.number(vm, &values, Skip::default(), |_, _| {})?;
        Array::build(&[arr.len()], |out: &mut [Bool]| {
            distinct.find_each(vm, &arr, |row, code| out[row] = code.is_some().into())
        })
    }

    fn get_indexer_non_unique(vm: &mut Vm, values: Line, targets: Line, _is_sorted: bool) -> PyResult<(Array, Array)> {
        if Family::of(values.kind()) == Family::Object {
            return Err(type_error!("{}", values.dtype().name()));
        }
        locate_all(vm, (&values, None), (&targets, None))
    }

    /// The first row of each label but -1, in the order of the labels.
    fn unique_label_indices(vm: &mut Vm, labels: Labels) -> PyResult<Array> {
        let mut firsts = Census::of(vm, &Array::from_slice(&labels)?, false, None)?.firsts;
        sequence::charge_sort(vm, &firsts)?;
        firsts.retain(|&row| labels[row as usize] != -1);
        firsts.sort_unstable_by_key(|&row| labels[row as usize]);
        Array::from_slice(&firsts)
    }

    fn object_hash(vm: &mut Vm, obj: &Value) -> PyResult<i64> {
        objects::hash(vm, obj)
    }

    fn objects_are_equal(vm: &mut Vm, a: &Value, b: &Value) -> PyResult<bool> {
        objects::equal(vm, a, b)
    }
}
