//! `list.sort` and `sorted`.
//!
//! Numbers, strings and tuples of them are sorted by 64-bit ranks, a column or a few bytes at a time.
//! Whatever has no rank is left to the comparisons that CPython would make.

mod merge;

use std::ops::Range;
use std::time::Duration;

use super::BUILTINS;
use crate::prelude::*;

/// Fewer items than this are simply compared.
const FEW: usize = 5;
/// How far into tuples and into strings ranks look.
const MAX_COLUMNS: usize = 8;
const MAX_TEXT_OFFSET: usize = 140;
/// The bytes of text in one rank. Its last byte counts them, or is `CONTINUES`.
const CHUNK: usize = 7;
const CONTINUES: u64 = 8;

#[derive(Clone, Copy)]
struct Ranked {
    rank: u64,
    index: usize,
}

/// Keys that are equal up to this column, if they are tuples, and up to this byte.
#[derive(Clone, Copy)]
struct Depth {
    column: Option<usize>,
    offset: usize,
}

fn rank_int(key: &Value) -> Option<u64> {
    key.as_small_int().or_else(|| key.as_bool().map(i64::from)).map(|int| int as u64 ^ 1 << 63)
}

fn rank_number(key: &Value) -> Option<u64> {
    let float = crate::ops::as_exact_float(key).or_else(|| key.exact::<Float>().map(|float| float.0))?;
    // Adding zero makes the two zeros one.
    let bits = (float + 0.0).to_bits();
    (!float.is_nan()).then_some(if bits >> 63 == 1 { !bits } else { bits | 1 << 63 })
}

fn rank_text(key: &Value, offset: usize) -> Option<u64> {
    let rest = key.exact::<Str>()?.as_bytes().get(offset..)?;
    Some(match rest.first_chunk::<8>() {
        Some(bytes) => u64::from_be_bytes(*bytes) & !0xff | CONTINUES,
        None => {
            rest.iter().enumerate().fold(rest.len() as u64, |rank, (at, &byte)| rank | u64::from(byte) << (56 - 8 * at))
        }
    })
}

/// False if some key has no such rank.
fn assign_ranks(order: &mut [Ranked], keys: &[Value], depth: Depth, rank: impl Fn(&Value) -> Option<u64>) -> bool {
    order.iter_mut().all(|item| {
        let key = &keys[item.index];
        let part = depth.column.map_or(Some(key), |column| key.exact::<Tuple>()?.get(column));
        part.and_then(&rank).map(|rank| item.rank = rank).is_some()
    })
}

/// Pays for a sort that runs no Python code, and for its scratch space.
pub fn charge_sort<T>(vm: &mut Vm, items: &[T]) -> PyResult<()> {
    reserve(size_of_val(items))?;
    let comparisons = items.len() * (items.len() + 1).ilog2() as usize;
    if items.len() < 1 << 16 {
        return vm.charge(comparisons / 8);
    }
    vm.charge_ahead(comparisons / 8, Duration::from_nanos(comparisons as u64 / 2))
}

/// The positions of the keys in stable ascending order.
fn sorted_order(vm: &mut Vm, keys: &[Value]) -> PyResult<HeapVec<Ranked>> {
    reserve(keys.len() * size_of::<Ranked>())?;
    let mut order: HeapVec<Ranked> = (0..keys.len()).map(|index| Ranked { rank: 0, index }).collect();
    let are_tuples = keys.len() >= FEW && keys.iter().all(|key| key.exact::<Tuple>().is_some());
    let mut ties: HeapVec<(Range<usize>, Depth)> = HeapVec::new();
    let mut whole = Some((0..keys.len(), Depth { column: are_tuples.then_some(0), offset: 0 }));
    while let Some((range, depth)) = whole.take().or_else(|| ties.pop()) {
        let part = &mut order[range.clone()];
        let may_rank = part.len() >= FEW && depth.column < Some(MAX_COLUMNS) && depth.offset < MAX_TEXT_OFFSET;
        let is_text = may_rank && assign_ranks(part, keys, depth, |key| rank_text(key, depth.offset));
        if !(is_text
            || may_rank && (assign_ranks(part, keys, depth, rank_int) || assign_ranks(part, keys, depth, rank_number)))
        {
            merge::sort(part, |a, b| vm.ordered(CompareOp::Lt, &keys[a.index], &keys[b.index]))?;
            continue;
        }
        charge_sort(vm, part)?;
        part.sort_by_key(|item| item.rank);
        let mut start = range.start;
        for tie in part.chunk_by(|a, b| a.rank == b.rank) {
            let deeper = match depth.column {
                _ if tie.len() == 1 => None,
                _ if is_text && tie[0].rank & 0xff == CONTINUES => {
                    Some(Depth { offset: depth.offset + CHUNK, ..depth })
                }
                column => column.map(|column| Depth { column: Some(column + 1), offset: 0 }),
            };
            deeper.map_or(Ok(()), |deeper| ties.add((start..start + tie.len(), deeper)))?;
            start += tie.len();
        }
    }
    Ok(order)
}

/// Sorts `items` by `keys`, or by themselves. An error leaves them as they were.
fn sort_by_keys(vm: &mut Vm, items: &mut [Value], keys: Option<&[Value]>) -> PyResult<()> {
    if keys.is_none() && items.iter().all(|item| item.as_small_int().is_some()) {
        charge_sort(vm, items)?;
        items.sort_by_key(|item| item.bits() as i64);
        return Ok(());
    }
    let order = sorted_order(vm, keys.unwrap_or(items))?;
    reserve(size_of_val(items))?;
    let mut sorted: HeapVec<Value> = order.iter().map(|item| std::mem::take(&mut items[item.index])).collect();
    items.swap_with_slice(&mut sorted);
    Ok(())
}

/// Sorts values that no Python code can reach.
pub fn sort_values(vm: &mut Vm, items: &mut [Value]) -> PyResult<()> {
    sort_by_keys(vm, items, None)
}

/// The list is empty meanwhile, so that no callback can disturb the items.
#[derive(State)]
struct Sort {
    list: Ref<List>,
    items: HeapVec<Value>,
    key: Option<Value>,
    keys: HeapVec<Value>,
    reverse: bool,
}

resumable!(Sort, "list.sort");

impl Sort {
    fn sort(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<PyResult<()>> {
        if let Some(key) = &self.key {
            while let Some(item) = self.items.get(self.keys.len()) {
                let outcome = cx.attempt(vm, |vm| vm.start_call(key, std::slice::from_ref(item)))?;
                if let Err(error) = outcome.and_then(|flow| self.keys.add(flow.value())) {
                    return Ok(Err(error));
                }
            }
        }
        self.keys.truncate(self.items.len());
        // Reversing before and after keeps equal items in their order.
        if self.reverse {
            self.items.reverse();
            self.keys.reverse();
        }
        let result = sort_by_keys(vm, &mut self.items, self.key.as_ref().map(|_| &self.keys[..]));
        if self.reverse {
            self.items.reverse();
        }
        Ok(result)
    }
}

impl Routine for Sort {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let result = self.sort(vm, cx)?;
        let intruders = self.list.items.replace(std::mem::take(&mut self.items));
        result?;
        if intruders.capacity() > 0 {
            return Err(value_error!("list modified during sort").into());
        }
        Ok(self.list.to_value())
    }
}

/// Sorts the list, and gives it.
pub fn start_sort(vm: &mut Vm, list: &Ref<List>, key: Option<Value>, reverse: bool) -> Step {
    let mut keys = HeapVec::new();
    keys.grow(if key.is_some() { list.len() } else { 0 })?;
    vm.run(Sort { list: list.clone(), items: list.items.take(), key, keys, reverse })
}

#[derive(State)]
struct ThenSort {
    key: Option<Value>,
    reverse: bool,
}

resumable!(ThenSort, "sorted");

impl Sequel for ThenSort {
    fn resume(self, vm: &mut Vm, items: Step) -> Step {
        let list = items?.value().into_ref().unwrap_or_else(|_| List::empty());
        start_sort(vm, &list, self.key, self.reverse)
    }
}

#[members(BUILTINS)]
impl Sorted {
    /// A new list of the items in ascending order. Equal items keep their order.
    fn sorted(
        vm: &mut Vm,
        #[rest] iterables: &[Value],
        #[keyword] key: Option<Value>,
        #[keyword]
        #[default(false)]
        reverse: bool,
    ) -> Step {
        let [iterable] = iterables else {
            return Err(type_error!("sorted expected 1 argument, got {}", iterables.len()));
        };
        let items = vm.start_collect(iterable);
        vm.then(items, ThenSort { key, reverse })
    }
}
