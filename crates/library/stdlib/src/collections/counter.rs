//! `Counter`

use std::cmp::Reverse;

use montane_vm::prelude::mapping::Part;
use montane_vm::prelude::objects::Traits;
use montane_vm::prelude::sequence::{Shown, charge_sort, declined, from_end, start_sort};
use montane_vm::prelude::*;

use super::{COLLECTIONS, for_items, iterate_items};

class!(COUNTER(DICT): Dict = ClassDef::new("collections.Counter").doc("A dict that counts hashable items.").bare_name().length(super::dict_length).subclassable().mapping().matches_self().dict().weak());

/// `mapping[key] = mapping.get(key, 0) op amount`
#[inline(always)]
fn adjust(
    vm: &mut Vm,
    mapping: &Value,
    plain: Option<&Ref<Dict>>,
    key: &Value,
    op: BinaryOp,
    amount: &Value,
) -> PyResult<()> {
    let Some(dict) = plain else {
        let count = vm.call_method(mapping, s!("get"), &[key.clone(), 0.into()])?;
        let count = vm.binary(op, &count, amount)?;
        return vm.set_item(mapping, key, count);
    };
    let hash = vm.hash_key(key, "dict key")?;
    let position = dict.find(vm, key, hash)?;
    let count = position.and_then(|position| dict.table().value_at(position).cloned()).unwrap_or(Value::int(0));
    if let (Some(count), Some(amount), BinaryOp::Add | BinaryOp::Sub) =
        (count.as_small_int(), amount.as_small_int(), op)
    {
        let count = if op == BinaryOp::Add { count + amount } else { count - amount };
        return dict.table_mut().put(position, key, hash, count.into());
    }
    let count = vm.binary(op, &count, amount)?;
    dict.set_hashed(vm, key, hash, count)
}

/// Adds one to a count, unless that needs Python code or fails.
#[inline(always)]
fn quick_count(dict: &Dict, key: &Value) -> Option<()> {
    let mut table = dict.table_mut();
    let hash = quick_hash(key)?;
    let position = table.quick_find(key, hash)?;
    let count = position.map_or(Some(0), |position| table.value_at(position)?.as_small_int())?;
    table.put(position, key, hash, (count + 1).into()).ok()
}

/// The mapping, if it is a dict whose entries may be changed directly.
fn as_plain(mapping: &Value) -> Option<&Ref<Dict>> {
    let overrides = || [s!("get"), s!("__setitem__")].iter().any(|name| mapping.class().overrides(&DICT, name));
    mapping.downcast().filter(|_| mapping.has_class(&COUNTER) || !overrides())
}

fn adjust_all(vm: &mut Vm, mapping: &Value, op: BinaryOp, amounts: &Value) -> PyResult<()> {
    let plain = as_plain(mapping);
    for_items(vm, amounts, |vm, key, amount| adjust(vm, mapping, plain, key, op, &amount))
}

/// Adds or subtracts one for each item, and then the keyword arguments.
#[derive(State)]
struct Count {
    mapping: Value,
    iterator: Value,
    #[state(serde)]
    op: BinaryOp,
    keywords: Option<Ref<Dict>>,
}

resumable!(Count, "Counter.count");

impl Routine for Count {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let plain = as_plain(&self.mapping);
        let counted = plain.filter(|_| self.op == BinaryOp::Add);
        let unless_counted = |key: Value| counted.and_then(|dict| quick_count(dict, &key)).is_none().then_some(key);
        while let Some(key) = cx.next_refused(vm, &self.iterator, unless_counted)? {
            adjust(vm, &self.mapping, plain, &key, self.op, &Value::int(1))?;
        }
        self.keywords
            .iter()
            .try_for_each(|keywords| adjust_mapping(vm, &self.mapping, self.op, keywords.as_value()))?;
        Ok(Value::none())
    }
}

/// The first counts are taken as they are, whatever their type.
fn adjust_mapping(vm: &mut Vm, this: &Value, op: BinaryOp, amounts: &Value) -> PyResult<()> {
    if op == BinaryOp::Add && !vm.truth(this)? {
        let update = this.class().lookup_after(&COUNTER, s!("update")).unwrap_or_default();
        return vm.call(&update, &[this.clone(), amounts.clone()]).map(drop);
    }
    adjust_all(vm, this, op, amounts)
}

fn start_count(vm: &mut Vm, this: &Value, op: BinaryOp, source: Option<&Value>, keywords: Keywords<'_>) -> Step {
    let nothing = tuple![].into();
    let items = match source {
        Some(mapping) if mapping.class().traits().has(Traits::MAPPING) => {
            adjust_mapping(vm, this, op, mapping).map(|()| &nothing)?
        }
        source => source.unwrap_or(&nothing),
    };
    let (iterator, keywords) = (vm.iter(items)?, (!keywords.is_empty()).then(|| keywords.to_dict()).transpose()?);
    vm.run(Count { mapping: this.clone(), iterator, op, keywords })
}

fn is_positive(vm: &mut Vm, count: &Value) -> PyResult<bool> {
    vm.compare(CompareOp::Gt, count, &Value::int(0))
}

/// What a multiset operator makes of two counts.
fn combine(vm: &mut Vm, op: BinaryOp, count: &Value, other: &Value) -> PyResult<Value> {
    match op {
        BinaryOp::Or | BinaryOp::And => {
            Ok(if vm.compare(CompareOp::Lt, count, other)? == (op == BinaryOp::And) { count } else { other }.clone())
        }
        _ => vm.binary(op, count, other),
    }
}

/// `left op right`, without the counts that are not positive.
fn operate(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> Step {
    if !right.is_instance(&COUNTER) {
        return declined();
    }
    let result = Ref::with_class(&COUNTER, Dict::default())?;
    let keep = |vm: &mut Vm, key: &Value, count: Value| {
        if is_positive(vm, &count)? { result.set(vm, key, count) } else { Ok(()) }
    };
    for_items(vm, left, |vm, key, count| {
        let other = vm.get_item(right, key)?;
        let count = combine(vm, op, &count, &other)?;
        keep(vm, key, count)
    })?;
    for_items(vm, right, |vm, key, count| match op {
        _ if op == BinaryOp::And || vm.contains(left, key)? => Ok(()),
        BinaryOp::Sub => vm.binary(op, &Value::int(0), &count).and_then(|count| keep(vm, key, count)),
        _ => keep(vm, key, count),
    })?;
    Ok(Flow::ready(result))
}

fn operate_in_place(vm: &mut Vm, op: BinaryOp, this: &Value, other: &Value) -> PyResult<Value> {
    for_items(vm, if op == BinaryOp::And { this } else { other }, |vm, key, given| {
        let (count, amount) =
            if op == BinaryOp::And { (given, vm.get_item(other, key)?) } else { (vm.get_item(this, key)?, given) };
        let combined = combine(vm, op, &count, &amount)?;
        let is_kept = matches!(op, BinaryOp::Or | BinaryOp::And) && combined.is(&count);
        if is_kept { Ok(()) } else { vm.set_item(this, key, combined) }
    })?;
    let mut doomed = HeapVec::new();
    for_items(vm, this, |vm, key, count| if is_positive(vm, &count)? { Ok(()) } else { doomed.add(key.clone()) })?;
    for key in doomed {
        let step = vm.start_delete_item(this, &key);
        vm.finish(step)?;
    }
    Ok(this.clone())
}

/// Whether `op` holds between the counts of every key that either has.
fn holds_for_all(vm: &mut Vm, op: CompareOp, this: &Value, other: &Value) -> PyResult<bool> {
    for keys in [this, other] {
        let iterator = vm.iter(keys)?;
        while let Some(key) = vm.next(&iterator)? {
            let (a, b) = (vm.get_item(this, &key)?, vm.get_item(other, &key)?);
            if !vm.compare(op, &a, &b)? {
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Value, other: &Value) -> Step {
    if !other.is_instance(&COUNTER) {
        return declined();
    }
    let mut holds = |op| vm.compare(op, this, other);
    Ok(Flow::ready(match op {
        CompareOp::Ne => !holds(CompareOp::Eq)?,
        CompareOp::Lt => holds(CompareOp::Le)? && holds(CompareOp::Ne)?,
        CompareOp::Gt => holds(CompareOp::Ge)? && holds(CompareOp::Ne)?,
        _ => holds_for_all(vm, op, this, other)?,
    }))
}

rich_comparisons!(COUNTER, CounterComparisons, &Value, compare);

macro_rules! multiset_operators {
    ($($op:ident $name:ident $in_place:ident),*) => {
        #[members(COUNTER)]
        impl CounterOperators {$(
            fn $name(vm: &mut Vm, this: &Value, other: &Value) -> Step {
                operate(vm, BinaryOp::$op, this, other)
            }

            fn $in_place(vm: &mut Vm, this: &Value, other: &Value) -> PyResult<Value> {
                operate_in_place(vm, BinaryOp::$op, this, other)
            }
        )*}
    };
}

multiset_operators!(Add __add__ __iadd__, Sub __sub__ __isub__, Or __or__ __ior__, And __and__ __iand__);

/// A count and the position of its entry, in the order of `most_common`.
type Ranked = (Reverse<i64>, usize);

/// The counts with their positions, if this is a `Counter` itself and they are all inline ints.
fn plain_counts(vm: &mut Vm, counter: &Value) -> PyResult<Option<HeapVec<Ranked>>> {
    let Some(dict) = counter.downcast::<Dict>().filter(|_| counter.has_class(&COUNTER)) else { return Ok(None) };
    vm.charge(dict.table().end() / 2)?;
    let (table, mut counts) = (dict.table(), HeapVec::new());
    counts.grow(table.len())?;
    let present = (0..table.end()).filter_map(|position| Some((table.value_at(position)?, position)));
    counts.extend(present.map_while(|(count, position)| Some((Reverse(count.as_small_int()?), position))));
    Ok((counts.len() == table.len()).then_some(counts))
}

fn empty_counter() -> PyResult<Value> {
    Ref::with_class(&COUNTER, Dict::default()).map(Value::from)
}

#[members(COUNTER)]
impl CounterMethods {
    fn __init__(vm: &mut Vm, this: &Value, iterable: Option<&Value>, #[kwargs] kwargs: Keywords<'_>) -> Step {
        if !this.class().overrides(&COUNTER, s!("update")) {
            return Self::update(vm, this, iterable, kwargs);
        }
        let (update, args) =
            (vm.get_attr(this, s!("update"))?, OwnedArgs::spread(&[iterable.into()], Some(&*kwargs.to_dict()?))?);
        let step = vm.start_call_with(&update, args.args());
        vm.then_give(step, ())
    }

    /// Count the items of an iterable, or add the counts of a mapping.
    fn update(vm: &mut Vm, this: &Value, iterable: Option<&Value>, #[kwargs] kwargs: Keywords<'_>) -> Step {
        start_count(vm, this, BinaryOp::Add, iterable, kwargs)
    }

    /// The opposite of `update`. Counts can become zero or negative.
    fn subtract(vm: &mut Vm, this: &Value, iterable: Option<&Value>, #[kwargs] kwargs: Keywords<'_>) -> Step {
        start_count(vm, this, BinaryOp::Sub, iterable, kwargs)
    }

    fn __missing__(_this: &Value, _key: &Value) -> i64 {
        0
    }

    fn __delitem__(vm: &mut Vm, this: &Ref<Dict>, elem: &Value) -> PyResult<()> {
        this.remove(vm, elem).map(drop)
    }

    fn __pos__(vm: &mut Vm, this: &Value) -> Step {
        operate(vm, BinaryOp::Add, &empty_counter()?, this)
    }

    fn __neg__(vm: &mut Vm, this: &Value) -> Step {
        operate(vm, BinaryOp::Sub, &empty_counter()?, this)
    }

    /// The sum of the counts.
    fn total(vm: &mut Vm, this: &Value) -> Step {
        if let Some(counts) = plain_counts(vm, this)? {
            return Ok(Flow::ready(counts.iter().map(|&(Reverse(count), _)| i128::from(count)).sum::<i128>()));
        }
        let (sum, counts) = (vm.import_attr("builtins", s!("sum"))?, vm.call_method(this, s!("values"), &[])?);
        vm.start_call(&sum, &[counts])
    }

    /// The (item, count) pairs from the greatest count down: all, or the first `n`.
    fn most_common(vm: &mut Vm, this: &Value, #[named] n: Option<&Value>) -> PyResult<Ref<List>> {
        let limit = from_end(n.map_or(Ok(i64::MAX), |n| vm.to_clamped_i64(n))?, 0);
        if let (Some(mut counts), Some(dict)) = (plain_counts(vm, this)?, this.downcast::<Dict>()) {
            if limit < counts.len() {
                counts.select_nth_unstable(limit);
                counts.truncate(limit);
            }
            charge_sort(vm, &counts)?;
            counts.sort_unstable();
            reserve(counts.len().saturating_mul(48))?;
            let table = dict.table();
            let pair = |&(_, position)| table.entry_at(position).map(|entry| Part::Items.of(entry)).unwrap_or_default();
            return Ok(List::from_vec(counts.iter().map(pair).collect()));
        }
        let (pairs, getter) = (iterate_items(vm, this)?, vm.import_attr("operator", s!("itemgetter"))?);
        let (pairs, count_of) = (List::from_vec(vm.collect(&pairs)?), vm.call(&getter, &[1.into()])?);
        let step = start_sort(vm, &pairs, Some(count_of), true);
        vm.finish(step)?;
        pairs.items_mut().truncate(limit);
        pairs.items_mut().shrink_to_fit();
        Ok(pairs)
    }

    /// An iterator that repeats each item as often as it was counted.
    fn elements(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        let [chain, starmap, repeat] =
            [s!("chain"), s!("starmap"), s!("repeat")].map(|name| vm.import_attr("itertools", name));
        let pairs = iterate_items(vm, this)?;
        let runs = vm.call(&starmap?, &[repeat?, pairs])?;
        vm.call_method(&chain?, s!("from_iterable"), &[runs])
    }

    fn fromkeys(_cls: &Ref<Type>, #[named] _iterable: &Value, #[named] _v: Option<&Value>) -> PyResult<()> {
        Err(error!(exc::NOT_IMPLEMENTED_ERROR, "Counter.fromkeys() is undefined.  Use Counter(iterable) instead."))
    }

    /// A new counter with the same counts.
    fn copy(vm: &mut Vm, this: &Value) -> Step {
        vm.start_call(this.class().as_value(), std::slice::from_ref(this))
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<Dict>) -> PyResult<Ref<Tuple>> {
        Ok(tuple![this.as_value().class(), (this.copy(vm)?,)])
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Dict>) -> PyResult<Ref<Str>> {
        let mut shown = Shown::new(&format!("{}(", this.as_value().class().name()))?;
        if vm.truth(this.as_value())? {
            let entries = match vm.call_method(this.as_value(), s!("most_common"), &[]) {
                Err(error) if error.is(&exc::TYPE_ERROR) => this.to_value(),
                pairs => pairs?,
            };
            let entries = vm.call(DICT.as_value(), &[entries])?;
            shown.repr(vm, &entries)?;
        }
        shown.close(")")
    }
}

#[members(COLLECTIONS)]
impl CountElements {
    fn _count_elements(vm: &mut Vm, mapping: Value, iterable: &Value) -> Step {
        let iterator = vm.iter(iterable)?;
        vm.run(Count { mapping, iterator, op: BinaryOp::Add, keywords: None })
    }
}
