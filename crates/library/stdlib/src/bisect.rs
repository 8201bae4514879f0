//! `bisect`

use std::hint::select_unpredictable;

use montane_vm::prelude::*;

module!(BISECT = ModuleDef::new("bisect").doc("Searching and inserting in sorted sequences."));
module!(
    ACCELERATOR =
        ModuleDef::new("_bisect").lazy(&[("bisect", &["bisect_left", "bisect_right", "insort_left", "insort_right"])])
);

#[derive(State)]
struct Search {
    sequence: Value,
    key: Option<Value>,
    /// What keys are compared with. For an insertion it starts as `None`, and becomes the key of the item.
    target: Option<Value>,
    to_insert: Option<Value>,
    after_equals: bool,
    low: i64,
    high: i64,
    /// The item in the middle, while its key is computed.
    middle: Option<Value>,
}

resumable!(Search, "bisect.search");

#[inline]
fn key_of(vm: &mut Vm, cx: &mut Cx, key: Option<&Value>, item: &Value) -> Poll<Value> {
    key.map_or_else(|| Ok(item.clone()), |key| cx.call(vm, key, std::slice::from_ref(item)))
}

impl Search {
    fn middle_index(&self) -> i64 {
        self.low + (self.high.abs_diff(self.low) / 2) as i64
    }

    /// Halves the range for as long as that needs no Python code, and counts the comparisons.
    #[inline(always)]
    fn narrow(&mut self, items: &[Value], target: &Value) -> usize {
        let mut comparisons = 0;
        while self.low < self.high
            && let middle = self.middle_index()
            && let Some(item) = usize::try_from(middle).ok().and_then(|middle| items.get(middle))
            && let Some(less) = if self.after_equals { quick_less(target, item) } else { quick_less(item, target) }
        {
            (self.low, self.high) =
                select_unpredictable(less == self.after_equals, (self.low, middle), (middle + 1, self.high));
            comparisons += 1;
        }
        comparisons
    }

    fn middle_key(&mut self, vm: &mut Vm, cx: &mut Cx, middle: i64) -> Poll<Value> {
        let item = match &self.middle {
            Some(item) => item,
            None => self.middle.insert(cx.wait(vm, |vm| vm.start_get_item(&self.sequence, &middle.into()))?),
        };
        let key = key_of(vm, cx, self.key.as_ref(), item)?;
        self.middle = None;
        Ok(key)
    }
}

impl Routine for Search {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        if let (None, Some(item)) = (&self.target, &self.to_insert) {
            self.target = Some(key_of(vm, cx, self.key.as_ref(), item)?);
        }
        let target = self.target.clone().unwrap_or_default();
        let plain = self.sequence.exact::<List>().filter(|_| self.key.is_none()).cloned();
        if let Some(list) = &plain {
            let comparisons = self.narrow(&list.items(), &target);
            vm.charge(comparisons)?;
        }
        while self.low < self.high {
            let middle = self.middle_index();
            let key = match plain.as_ref().and_then(|list| list.get(middle.try_into().ok()?)) {
                Some(item) => item,
                None => self.middle_key(vm, cx, middle)?,
            };
            let (a, b) = if self.after_equals { (&target, &key) } else { (&key, &target) };
            if vm.ordered(CompareOp::Lt, a, b)? == self.after_equals {
                self.high = middle
            } else {
                self.low = middle + 1
            }
        }
        match (&self.to_insert, self.sequence.exact::<List>()) {
            (None, _) => return Ok(self.low.into()),
            (Some(item), Some(list)) => list.insert(vm, self.low, item.clone())?,
            (Some(item), None) => {
                drop(cx.call_method(vm, &self.sequence, s!("insert"), &[self.low.into(), item.clone()])?)
            }
        }
        Ok(Value::none())
    }
}

fn upper_limit(vm: &mut Vm, sequence: &Value, high: Option<&Value>) -> PyResult<i64> {
    let high = match high {
        Some(high) if vm.has_index(high) => vm.to_i64(high)?,
        Some(high) => return Err(type_error!("argument should be integer or None, not '{}'", high.type_name())),
        None => -1,
    };
    if high == -1 { vm.exact_len(sequence) } else { Ok(high) }
}

macro_rules! searches {
    ($($(#[$attribute:meta])* $name:ident: after_equals $after_equals:literal, inserts $inserts:literal;)*) => {
        #[members(BISECT)]
        impl Searches {$(
            $(#[$attribute])*
            fn $name(
                vm: &mut Vm,
                #[named] a: Value,
                #[named] x: Value,
                #[named] #[default(0)] lo: i64,
                #[named] hi: Option<&Value>,
                #[keyword] key: Option<Value>,
            ) -> Step {
                if lo < 0 {
                    return Err(value_error!("lo must be non-negative"));
                }
                let (target, to_insert) = if $inserts { (None, Some(x)) } else { (Some(x), None) };
                let (high, after_equals) = (upper_limit(vm, &a, hi)?, $after_equals);
                vm.run(Search { sequence: a, key, target, to_insert, after_equals, low: lo, high, middle: None })
            }
        )*}
    };
}

searches! {
    /// Where `x` belongs in the sorted sequence, before any equal items.
    bisect_left: after_equals false, inserts false;
    /// Where `x` belongs in the sorted sequence, after any equal items.
    bisect_right: after_equals true, inserts false;
    /// Insert `x` in the sorted sequence, before any equal items.
    insort_left: after_equals false, inserts true;
    /// Insert `x` in the sorted sequence, after any equal items.
    insort_right: after_equals true, inserts true;
}

#[members(BISECT)]
impl ShortNames {
    #[constant]
    fn bisect(vm: &mut Vm) -> PyResult<Option<Value>> {
        BISECT.resolve(vm, s!("bisect_right"))
    }

    #[constant]
    fn insort(vm: &mut Vm) -> PyResult<Option<Value>> {
        BISECT.resolve(vm, s!("insort_right"))
    }
}
