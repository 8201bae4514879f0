//! `dict.keys()`, `dict.values()` and `dict.items()`

use super::iterator::{DictIter, Part};
use super::proxy::MappingProxy;
use crate::builtins::object::OBJECT;
use crate::builtins::sequence::declined;
use crate::builtins::set::Set;
use crate::prelude::*;

/// The payload of what `keys()`, `values()` and `items()` return.
#[derive(State)]
pub struct View {
    /// The dict that it shows.
    pub dict: Ref<Dict>,
    /// What it shows of each entry.
    pub part: Part,
}

class!(
    /// The class `dict_keys`.
    pub DICT_KEYS: View = ClassDef::new("dict_keys").hidden()
);
class!(
    /// The class `dict_values`.
    pub DICT_VALUES(OBJECT): View = ClassDef::new("dict_values").hidden()
);
class!(
    /// The class `dict_items`.
    pub DICT_ITEMS(OBJECT): View = ClassDef::new("dict_items").hidden()
);

impl View {
    /// A view of class `class`, which has this payload.
    #[inline]
    pub fn new(class: &Ref<Type>, dict: &Ref<Dict>, part: Part) -> PyResult<Ref<Self>> {
        Ref::with_class(class, Self { dict: dict.clone(), part })
    }

    fn contains(&self, vm: &mut Vm, item: &Value) -> PyResult<bool> {
        match (self.part, item.downcast::<Tuple>().map(|tuple| &tuple[..])) {
            (Part::Keys, _) => self.dict.contains(vm, item),
            (_, Some([key, value])) => self.dict.get(vm, key)?.map_or(Ok(false), |found| vm.eq(&found, value)),
            _ => Ok(false),
        }
    }
}

fn set_like(value: &Value) -> Option<&Ref<View>> {
    value.downcast::<View>().filter(|view| view.part != Part::Values)
}

/// The size of a set or of a view that acts as one.
fn set_size(value: &Value) -> Option<usize> {
    set_like(value).map(|view| view.dict.len()).or_else(|| value.downcast::<Set>().map(|set| set.len()))
}

/// `item in container`
#[inline]
fn has(vm: &mut Vm, container: &Value, item: &Value) -> PyResult<bool> {
    match set_like(container) {
        Some(view) => view.contains(vm, item),
        None => vm.contains(container, item),
    }
}

/// Whether `container` has, or lacks, each item of `items`.
fn all_in(vm: &mut Vm, items: &Value, container: &Value, present: bool) -> PyResult<bool> {
    let iterator = vm.iter(items)?;
    while let Some(item) = vm.next(&iterator)? {
        if has(vm, container, &item)? != present {
            return Ok(false);
        }
    }
    Ok(true)
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Value, other: &Value) -> Step {
    if set_size(other).is_none() {
        return declined();
    }
    let sizes = set_size(this).partial_cmp(&Some(vm.len(other)?));
    Ok(Flow::ready(match op {
        CompareOp::Ne => op.holds(sizes) || !all_in(vm, this, other, true)?,
        CompareOp::Gt | CompareOp::Ge => op.holds(sizes) && all_in(vm, other, this, true)?,
        _ => op.holds(sizes) && all_in(vm, this, other, true)?,
    }))
}

fn intersection(vm: &mut Vm, left: &Value, right: &Value) -> PyResult<Value> {
    let (view, other) = if set_like(left).is_some() { (left, right) } else { (right, left) };
    if other.exact::<Set>().is_some() && set_size(view) <= set_size(other) {
        return vm.call_method(other, s!("intersection"), std::slice::from_ref(view));
    }
    let other_is_larger = set_like(other).is_some() && set_size(other) > set_size(view);
    let (large, small) = if other_is_larger { (other, view) } else { (view, other) };
    let (common, iterator) = (Set::empty(), vm.iter(small)?);
    while let Some(item) = vm.next(&iterator)? {
        if has(vm, large, &item)? {
            common.add(vm, &item)?;
        }
    }
    Ok(common.into())
}

/// Pairs that both have need not be hashable.
fn differing_items(vm: &mut Vm, left: &Dict, right: &Dict) -> PyResult<Value> {
    let (unmatched, result) = (left.copy(vm)?, Set::empty());
    right.each(vm, |vm, entry| match unmatched.get_hashed(vm, &entry.key, entry.hash)? {
        Some(value) if vm.eq(&value, &entry.value)? => unmatched.remove(vm, &entry.key).map(drop),
        _ => result.add(vm, &Part::Items.of(&entry)),
    })?;
    unmatched.each(vm, |vm, entry| result.add(vm, &Part::Items.of(&entry)))?;
    Ok(result.into())
}

fn operate(vm: &mut Vm, op: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    let update = match (op, set_like(left), set_like(right)) {
        (BinaryOp::And, ..) => return intersection(vm, left, right),
        (BinaryOp::Xor, Some(a), Some(b)) if (a.part, b.part) == (Part::Items, Part::Items) => {
            return differing_items(vm, &a.dict, &b.dict);
        }
        (BinaryOp::Xor, ..) => s!("symmetric_difference_update"),
        (BinaryOp::Sub, ..) => s!("difference_update"),
        _ => s!("update"),
    };
    let keys = set_like(left).filter(|view| view.part == Part::Keys && view.dict.as_value().exact::<Dict>().is_some());
    let step = Set::start_update(vm, &Set::empty(), keys.map_or(left, |view| view.dict.as_value()));
    let result = vm.finish(step)?;
    vm.call_method(&result, update, std::slice::from_ref(right)).map(|_| result)
}

macro_rules! view_members {
    ($($class:ident $block:ident),*) => {$(
        #[members($class)]
        impl $block {
            fn __len__(this: &Ref<View>) -> usize {
                this.dict.len()
            }

            fn __iter__(this: &Ref<View>) -> PyResult<Ref<DictIter>> {
                DictIter::new(&this.dict, this.part, false)
            }

            fn __reversed__(this: &Ref<View>) -> PyResult<Ref<DictIter>> {
                DictIter::new(&this.dict, this.part, true)
            }

            fn __repr__(vm: &mut Vm, this: &Value) -> PyResult<Ref<Str>> {
                vm.show(this, [&format!("{}([", this.type_name()), "])", "..."], |vm, shown| {
                    let items = vm.collect(this)?;
                    shown.items(vm, &items[..])
                })
            }

            #[getter]
            fn mapping(this: &Ref<View>) -> Ref<MappingProxy> {
                MappingProxy::new(this.dict.to_value())
            }
        }
    )*};
}

macro_rules! set_members {
    ($class:ident: $methods:ident, $comparisons:ident, $operators:ident) => {
        crate::rich_comparisons!($class, $comparisons, &Value, compare);
        crate::operators!($class, $operators, operate; Or: __or__ __ror__, And: __and__ __rand__, Sub: __sub__ __rsub__, Xor: __xor__ __rxor__);

        #[members($class)]
        impl $methods {
            #[constant]
            fn __hash__() {}

            fn __contains__(vm: &mut Vm, this: &Ref<View>, key: &Value) -> PyResult<bool> {
                this.contains(vm, key)
            }

            /// Whether the view and the iterable have no item in common.
            fn isdisjoint(vm: &mut Vm, this: &Value, other: &Value) -> PyResult<bool> {
                let (items, container) = if set_size(other) > set_size(this) { (this, other) } else { (other, this) };
                all_in(vm, items, container, false)
            }
        }
    };
}

view_members!(DICT_KEYS KeysMethods, DICT_VALUES ValuesMethods, DICT_ITEMS ItemsMethods);
set_members!(DICT_KEYS: KeysAsSet, KeysComparisons, KeysOperators);
set_members!(DICT_ITEMS: ItemsAsSet, ItemsComparisons, ItemsOperators);
