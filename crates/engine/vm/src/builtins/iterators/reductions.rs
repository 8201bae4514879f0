//! `min`, `max`, `any` and `all`, and searching an iterable.

use crate::builtins::BUILTINS;
use crate::ops::{core_truth, quick_compare};
use crate::prelude::*;

#[derive(State)]
struct Extreme {
    iterator: Value,
    key: Option<Value>,
    greatest: bool,
    default: Option<Value>,
    /// The item whose key is being computed.
    candidate: Option<Value>,
    /// The item and its key.
    best: Option<(Value, Value)>,
}

resumable!(Extreme, "extreme");

fn extreme_name(greatest: bool) -> &'static str {
    if greatest { "max" } else { "min" }
}

#[inline(always)]
fn beats(vm: &mut Vm, greatest: bool, key: &Value, best: &Value) -> PyResult<bool> {
    vm.ordered(if greatest { CompareOp::Gt } else { CompareOp::Lt }, key, best)
}

impl Routine for Extreme {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        loop {
            if self.candidate.is_none() {
                let (op, best) = (if self.greatest { CompareOp::Gt } else { CompareOp::Lt }, self.best.as_mut());
                self.candidate = match best.filter(|_| self.key.is_none()) {
                    Some(best) => cx.next_refused(vm, &self.iterator, |item| {
                        let Some(wins) = quick_compare(op, &item, &best.1) else {
                            return Some(item);
                        };
                        if wins {
                            *best = (item.clone(), item);
                        }
                        None
                    })?,
                    None => cx.next(vm, &self.iterator)?,
                };
            }
            let Some((item, key)) = cx.apply(vm, self.key.as_ref(), &mut self.candidate)? else { break };
            if self.best.as_ref().map_or(Ok(true), |(_, best)| beats(vm, self.greatest, &key, best))? {
                self.best = Some((item, key));
            }
        }
        let result = self.best.take().map(|(item, _)| item).or(self.default.take());
        Ok(result.ok_or_else(|| value_error!("{}() iterable argument is empty", extreme_name(self.greatest)))?)
    }
}

/// The extreme of values that are all inline ints, or all inline floats.
#[inline(always)]
pub(crate) fn extreme_number(items: &[Value], greatest: bool) -> Option<Value> {
    #[inline(always)]
    fn scan<T: PartialOrd + Copy>(items: &[Value], greatest: bool, read: impl Fn(&Value) -> Option<T>) -> Option<T> {
        let (first, others) = items.split_first()?;
        others.iter().try_fold(read(first)?, |best, item| {
            read(item).map(|item| if if greatest { item > best } else { item < best } { item } else { best })
        })
    }
    let int = scan(items, greatest, Value::as_small_int).map(|int| Value::tagged_int(2 * int));
    int.or_else(|| Value::inline_float(scan(items, greatest, Value::as_inline_float)?))
}

#[inline(always)]
fn extreme(vm: &mut Vm, args: Args<'_>, greatest: bool) -> Step {
    match Some(args.values()).filter(|items| !args.has_keywords() && (2..64).contains(&items.len())) {
        Some(items) if let Some(number) = extreme_number(items, greatest) => Ok(Flow::ready(number)),
        _ => any_extreme(vm, args, greatest),
    }
}

#[inline(never)]
fn any_extreme(vm: &mut Vm, args: Args<'_>, greatest: bool) -> Step {
    let (name, keywords) = (extreme_name(greatest), args.keywords());
    let [first, others @ ..] = args.positional() else {
        return Err(type_error!("{name} expected at least 1 argument, got 0"));
    };
    if let Some((unknown, _)) = keywords.iter().find(|(keyword, _)| ***keyword != *"key" && ***keyword != *"default") {
        return Err(type_error!("{name}() got an unexpected keyword argument '{unknown}'"));
    }
    let (key, default) = (keywords.get("key").filter(|key| !key.is_none()).cloned(), keywords.get("default").cloned());
    if default.is_some() && !others.is_empty() {
        return Err(type_error!("Cannot specify a default for {name}() with multiple positional arguments"));
    }
    if key.is_none() && !others.is_empty() {
        let pick = |best, item| beats(vm, greatest, item, best).map(|wins| if wins { item } else { best });
        return others.iter().try_fold(first, pick).map(Flow::ready);
    }
    if let (Some(list), None) = (first.exact::<List>(), &key) {
        vm.charge_items(list.len())?;
        if let Some(number) = extreme_number(&list.items(), greatest) {
            return Ok(Flow::ready(number));
        }
    }
    let iterable = if others.is_empty() { first.clone() } else { Tuple::from_slice(args.positional())?.into() };
    let iterator = vm.iter(&iterable)?;
    vm.run(Extreme { iterator, key, greatest, default, candidate: None, best: None })
}

/// Looks for an item whose truth is `wanted`.
#[derive(State)]
struct FindTruth {
    iterator: Value,
    wanted: bool,
}

resumable!(FindTruth, "find_truth");

impl Routine for FindTruth {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let unless_unwanted = |item: Value| (core_truth(&item) != Some(!self.wanted)).then_some(item);
        while let Some(item) = cx.next_refused(vm, &self.iterator, unless_unwanted)? {
            if vm.truth(&item)? == self.wanted {
                return Ok(self.wanted.into());
            }
        }
        Ok((!self.wanted).into())
    }
}

/// Counts the items that equal `target`, or those before the first that does.
#[derive(State)]
struct Tally {
    iterator: Value,
    target: Value,
    until_found: bool,
    count: u64,
}

resumable!(Tally, "tally");

impl Routine for Tally {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while let Some(item) = cx.next(vm, &self.iterator)? {
            match (vm.eq(&item, &self.target)?, self.until_found) {
                (true, true) => return Ok(self.count.into()),
                (false, false) => {}
                _ => self.count = self.count.wrapping_add(1),
            }
        }
        if self.until_found {
            Err(value_error!("sequence.index(x): x not in sequence").into())
        } else {
            Ok(self.count.into())
        }
    }
}

impl Vm {
    /// How many items of an iterable equal `target`.
    pub fn start_count_of(&mut self, iterable: &Value, target: &Value) -> Step {
        self.start_tally(iterable, target, false)
    }

    /// The position of the first item of an iterable that equals `target`.
    pub fn start_index_of(&mut self, iterable: &Value, target: &Value) -> Step {
        self.start_tally(iterable, target, true)
    }

    fn start_tally(&mut self, iterable: &Value, target: &Value, until_found: bool) -> Step {
        if !self.is_iterable(iterable) {
            return Err(type_error!("argument of type '{}' is not iterable", iterable.type_name()));
        }
        let iterator = self.iter(iterable)?;
        self.run(Tally { iterator, target: target.clone(), until_found, count: 0 })
    }
}

#[members(BUILTINS)]
impl Reductions {
    /// The least of the arguments, or of the items of the only one. `key` and `default` are keywords.
    #[shortcut(Min)]
    fn min(vm: &mut Vm, args: Args<'_>) -> Step {
        extreme(vm, args, false)
    }

    /// The greatest of the arguments, or of the items of the only one. `key` and `default` are keywords.
    #[shortcut(Max)]
    fn max(vm: &mut Vm, args: Args<'_>) -> Step {
        extreme(vm, args, true)
    }

    /// Whether some item is true.
    fn any(vm: &mut Vm, iterable: &Value) -> Step {
        let iterator = vm.iter(iterable)?;
        vm.run(FindTruth { iterator, wanted: true })
    }

    /// Whether no item is false.
    fn all(vm: &mut Vm, iterable: &Value) -> Step {
        let iterator = vm.iter(iterable)?;
        vm.run(FindTruth { iterator, wanted: false })
    }
}
