//! The methods and operators of `set` and `frozenset`.

use super::algebra::{self, Finish, Operation, copy, empty_like};
use super::iterator::SetIter;
use super::{FROZEN_SET, SET, Set};
use crate::builtins::sequence::{declined, refuse_keywords};
use crate::prelude::*;

impl Set {
    /// The hash of a frozenset with these keys, which does not depend on their order.
    fn frozen_hash(&self, vm: &mut Vm) -> PyResult<i64> {
        vm.charge_items(self.table().end())?;
        let shuffle = |hash: u64| (hash ^ 89_869_747 ^ hash << 16).wrapping_mul(3_644_798_167);
        let mut hash = self.table().entries().fold(0, |all, (_, hash)| all ^ shuffle(hash as u64));
        hash ^= (self.len() as u64 + 1).wrapping_mul(1_927_868_237);
        hash ^= hash >> 11 ^ hash >> 25;
        let hash = hash.wrapping_mul(69_069).wrapping_add(907_133_923) as i64;
        Ok(if hash == -1 { 590_923_713 } else { hash })
    }
}

/// A set can be searched for as if it were frozen.
fn search_hash(vm: &mut Vm, key: &Value) -> PyResult<i64> {
    vm.hash_key(key, "set element").or_else(|error| match key.downcast::<Set>() {
        Some(set) if error.is(&exc::TYPE_ERROR) => set.frozen_hash(vm),
        _ => Err(error),
    })
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Ref<Set>, other: &Value) -> Step {
    let Some(other) = other.downcast::<Set>() else { return declined() };
    let sizes = this.len().partial_cmp(&other.len());
    Ok(Flow::ready(match op {
        CompareOp::Ne => this.len() != other.len() || !this.is_subset(vm, other)?,
        CompareOp::Gt | CompareOp::Ge => op.holds(sizes) && other.is_subset(vm, this)?,
        _ => op.holds(sizes) && this.is_subset(vm, other)?,
    }))
}

fn union(vm: &mut Vm, set: &Ref<Set>, others: &[Value]) -> Step {
    let result = copy(vm, set)?;
    let others = if matches!(others, [other] if other.is(set.as_value())) { &[] } else { others };
    Operation::Update.start_all(vm, &result, others)
}

fn intersection(vm: &mut Vm, set: &Ref<Set>, others: &[Value]) -> Step {
    if others.is_empty() { copy(vm, set).map(Flow::ready) } else { Operation::Intersection.start_all(vm, set, others) }
}

fn symmetric_difference(vm: &mut Vm, set: &Ref<Set>, other: &Value) -> Step {
    let step = Set::start_update(vm, &empty_like(set)?, other);
    vm.then(step, Finish::ToggleOut(set.clone()))
}

fn operate(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    let (Some(set), Some(_)) = (left.downcast::<Set>(), right.downcast::<Set>()) else {
        return Ok(Value::not_implemented());
    };
    let others = std::slice::from_ref(right);
    let step = match op {
        BinaryOp::Or => union(vm, set, others),
        BinaryOp::And => intersection(vm, set, others),
        BinaryOp::Sub => algebra::start_difference(vm, set, others),
        _ => symmetric_difference(vm, set, right),
    };
    vm.finish(step)
}

/// `this op= other`, through the method that does the same for any iterable.
fn in_place(vm: &mut Vm, this: &Ref<Set>, other: &Value, update: impl FnOnce(&mut Vm, &[Value]) -> Step) -> Step {
    if other.downcast::<Set>().is_none() {
        return declined();
    }
    let step = update(vm, std::slice::from_ref(other));
    vm.then_give(step, this)
}

fn show(vm: &mut Vm, this: &Ref<Set>) -> PyResult<Ref<Str>> {
    let name = this.as_value().type_name();
    if this.is_empty() {
        return Ok(Str::new(&format!("{name}()")));
    }
    let (opening, closing) =
        if this.as_value().has_class(&SET) { ("{".into(), "}") } else { (format!("{name}({{"), "})") };
    vm.show(this.as_value(), [&opening, closing, &format!("{name}(...)")], |vm, shown| {
        let keys = vm.collect(SetIter::new(this).as_value())?;
        shown.items(vm, &keys[..])
    })
}

/// Neither class derives from the other, so each declares what they share.
macro_rules! shared_members {
    ($class:ident: $methods:ident, $comparisons:ident, $operators:ident, $alias:ident) => {
        crate::rich_comparisons!($class, $comparisons, &Ref<Set>, compare);
        crate::operators!($class, $operators, operate; Or: __or__ __ror__, And: __and__ __rand__, Sub: __sub__ __rsub__, Xor: __xor__ __rxor__);
        crate::class_getitem!($class, $alias);

        #[members($class)]
        impl $methods {
            fn __len__(this: &Ref<Set>) -> usize {
                this.len()
            }

            fn __iter__(this: &Ref<Set>) -> Value {
                SetIter::new(this).into()
            }

            fn __repr__(vm: &mut Vm, this: &Ref<Set>) -> PyResult<Ref<Str>> {
                show(vm, this)
            }

            fn __contains__(vm: &mut Vm, this: &Ref<Set>, object: &Value) -> PyResult<bool> {
                let hash = search_hash(vm, object)?;
                this.contains_hashed(vm, object, hash)
            }

            fn __sizeof__(this: &Ref<Set>) -> usize {
                200 + Some(this.table().end()).filter(|&slots| slots > 8).map_or(0, |slots| 16 * slots)
            }

            fn __reduce__(vm: &mut Vm, this: &Value) -> PyResult<Ref<Tuple>> {
                Ok(tuple![this.class(), (vm.collect(this)?,), vm.call_method(this, s!("__getstate__"), &[])?])
            }

            /// A set of the same items.
            fn copy(vm: &mut Vm, this: &Ref<Set>) -> PyResult<Ref<Set>> {
                if this.as_value().has_class(&FROZEN_SET) { Ok(this.clone()) } else { copy(vm, this) }
            }

            /// The items that are in the set or in any of the others.
            fn union(vm: &mut Vm, this: &Ref<Set>, #[rest] others: &[Value]) -> Step {
                union(vm, this, others)
            }

            /// The items that are in the set and in all of the others.
            fn intersection(vm: &mut Vm, this: &Ref<Set>, #[rest] others: &[Value]) -> Step {
                intersection(vm, this, others)
            }

            /// The items that are in the set and in none of the others.
            fn difference(vm: &mut Vm, this: &Ref<Set>, #[rest] others: &[Value]) -> Step {
                algebra::start_difference(vm, this, others)
            }

            /// The items that are in just one of the two.
            fn symmetric_difference(vm: &mut Vm, this: &Ref<Set>, other: &Value) -> Step {
                symmetric_difference(vm, this, other)
            }

            /// Whether the two have no item in common.
            fn isdisjoint(vm: &mut Vm, this: &Ref<Set>, other: &Value) -> Step {
                algebra::start_is_disjoint(vm, this, other)
            }

            /// Whether the other has every item of the set.
            fn issubset(vm: &mut Vm, this: &Ref<Set>, other: &Value) -> Step {
                if let Some(other) = other.downcast::<Set>() {
                    return this.is_subset(vm, other).map(Flow::ready);
                }
                let common = Operation::Intersection.start(vm, this, other);
                vm.then(common, Finish::SameSize(this.clone()))
            }

            /// Whether the set has every item of the other.
            fn issuperset(vm: &mut Vm, this: &Ref<Set>, other: &Value) -> Step {
                algebra::start_is_superset(vm, this, other)
            }
        }
    };
}

shared_members!(SET: SetQueries, SetComparisons, SetOperators, SetAlias);
shared_members!(FROZEN_SET: FrozenSetQueries, FrozenSetComparisons, FrozenSetOperators, FrozenSetAlias);

#[members(FROZEN_SET)]
impl FrozenSetMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, iterable: Given<&Value>, #[kwargs] kwargs: Keywords<'_>) -> Step {
        refuse_keywords(cls, &FROZEN_SET, s!("__init__"), kwargs)?;
        match iterable.0 {
            Some(frozen) if frozen.has_class(&FROZEN_SET) && cls.is(&FROZEN_SET) => Ok(Flow::ready(frozen)),
            Some(iterable) => Set::start_update(vm, &Ref::with_class(cls, Set::default())?, iterable),
            None => Ref::with_class(cls, Set::default()).map(Flow::ready),
        }
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Set>) -> PyResult<i64> {
        let hash = this.hash.get().map_or_else(|| this.frozen_hash(vm), Ok)?;
        this.hash.set(Some(hash));
        Ok(hash)
    }
}

#[members(SET)]
impl SetMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Set>> {
        Ref::with_class(cls, Set::default())
    }

    fn __init__(vm: &mut Vm, this: &Ref<Set>, iterable: Given<&Value>) -> Step {
        this.clear();
        iterable.0.map_or(Ok(Flow::ready(())), |iterable| Self::update(vm, this, std::slice::from_ref(iterable)))
    }

    #[constant]
    fn __hash__() {}

    /// Add an item, unless the set has it.
    #[shortcut(Add)]
    fn add(vm: &mut Vm, this: &Ref<Set>, object: &Value) -> PyResult<()> {
        this.add(vm, object)
    }

    /// Take out an item, if the set has it.
    fn discard(vm: &mut Vm, this: &Ref<Set>, object: &Value) -> PyResult<()> {
        let hash = search_hash(vm, object)?;
        this.discard_hashed(vm, object, hash).map(drop)
    }

    /// Take out an item, which the set must have.
    fn remove(vm: &mut Vm, this: &Ref<Set>, object: &Value) -> PyResult<()> {
        let hash = search_hash(vm, object)?;
        if this.discard_hashed(vm, object, hash)? { Ok(()) } else { Err(PyErr::new(&exc::KEY_ERROR, object)) }
    }

    /// Take out some item, and return it.
    fn pop(vm: &mut Vm, this: &Ref<Set>) -> PyResult<Value> {
        let popped = this.table_mut().pop();
        let (key, skipped) = popped.ok_or_else(|| error!(exc::KEY_ERROR, "pop from an empty set"))?;
        vm.charge_items(skipped).map(|()| key)
    }

    /// Take out every item.
    fn clear(this: &Ref<Set>) {
        this.clear();
    }

    /// Add the items of the others.
    fn update(vm: &mut Vm, this: &Ref<Set>, #[rest] others: &[Value]) -> Step {
        let step = Operation::Update.start_all(vm, this, others);
        vm.then_give(step, ())
    }

    /// Take out the items of the others.
    fn difference_update(vm: &mut Vm, this: &Ref<Set>, #[rest] others: &[Value]) -> Step {
        let step = Operation::DifferenceUpdate.start_all(vm, this, others);
        vm.then_give(step, ())
    }

    /// Keep only the items that all of the others have.
    fn intersection_update(vm: &mut Vm, this: &Ref<Set>, #[rest] others: &[Value]) -> Step {
        let common = intersection(vm, this, others);
        vm.then(common, Finish::Adopt(this.clone()))
    }

    /// Keep the items that are in just one of the two.
    fn symmetric_difference_update(vm: &mut Vm, this: &Ref<Set>, other: &Value) -> Step {
        if let Some(dict) = other.exact::<Dict>() {
            return dict.each(vm, |vm, entry| this.toggle(vm, &entry.key, entry.hash)).map(Flow::ready);
        }
        let is_set = other.downcast::<Set>().is_some();
        let keys = if is_set { Ok(Flow::ready(other)) } else { Set::start_update(vm, &Set::empty(), other) };
        vm.then(keys, Finish::ToggleIn(this.clone()))
    }

    fn __ior__(vm: &mut Vm, this: &Ref<Set>, value: &Value) -> Step {
        in_place(vm, this, value, |vm, others| Self::update(vm, this, others))
    }

    fn __iand__(vm: &mut Vm, this: &Ref<Set>, value: &Value) -> Step {
        in_place(vm, this, value, |vm, others| Self::intersection_update(vm, this, others))
    }

    fn __isub__(vm: &mut Vm, this: &Ref<Set>, value: &Value) -> Step {
        in_place(vm, this, value, |vm, others| Self::difference_update(vm, this, others))
    }

    fn __ixor__(vm: &mut Vm, this: &Ref<Set>, value: &Value) -> Step {
        in_place(vm, this, value, |vm, _| Self::symmetric_difference_update(vm, this, value))
    }
}
