//! `OrderedDict`. Every dict keeps its order, so this one adds only methods.

use montane_vm::prelude::mapping::{
    DICT_ITEMS, DICT_KEYS, DICT_VALUES, DictIter, Part, View, missing_key, start_from_keys,
};
use montane_vm::prelude::objects::state_of;
use montane_vm::prelude::sequence::declined;
use montane_vm::prelude::*;

use super::{iterate_items, unpack_pair};

class!(
    ORDERED_DICT(DICT): Dict = ClassDef::new("collections.OrderedDict").doc("A dict whose order counts in comparisons and can be changed.").length(super::dict_length).subclassable().mapping().matches_self().dict().weak()
);
class!(KEYS(DICT_KEYS): View = ClassDef::new("odict_keys").hidden());
class!(VALUES(DICT_VALUES): View = ClassDef::new("odict_values").hidden());
class!(ITEMS(DICT_ITEMS): View = ClassDef::new("odict_items").hidden());

macro_rules! view_members {
    ($($class:ident $block:ident),*) => {$(
        #[members($class)]
        impl $block {
            fn __iter__(this: &Ref<View>) -> PyResult<Ref<DictIter>> {
                DictIter::ordered(&this.dict, this.part, false)
            }

            fn __reversed__(this: &Ref<View>) -> PyResult<Ref<DictIter>> {
                DictIter::ordered(&this.dict, this.part, true)
            }
        }
    )*};
}

view_members!(KEYS KeysMethods, VALUES ValuesMethods, ITEMS ItemsMethods);

/// Unlike `dict.update`, this goes through a subclass's `__setitem__`.
#[derive(State)]
struct Fill {
    target: Value,
    /// Gives pairs, or the keys of `mapping`.
    iterator: Value,
    mapping: Option<Value>,
    keywords: Ref<Dict>,
}

resumable!(Fill, "OrderedDict.fill");

impl Routine for Fill {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while let Some(item) = cx.next(vm, &self.iterator)? {
            let [value, key] = match &self.mapping {
                Some(mapping) => [vm.get_item(mapping, &item)?, item],
                None => unpack_pair(vm, &item).map(|[key, value]| [value, key])?,
            };
            vm.set_item(&self.target, &key, value)?;
        }
        self.keywords.each(vm, |vm, entry| vm.set_item(&self.target, &entry.key, entry.value))?;
        Ok(Value::none())
    }
}

fn start_update(vm: &mut Vm, target: &Value, source: Option<&Value>, keywords: Ref<Dict>) -> Step {
    let (items, mapping) = match source {
        None => (tuple![].into(), None),
        Some(dict) if dict.exact::<Dict>().is_some() => (vm.call_method(dict, s!("items"), &[])?, None),
        Some(source) => match (vm.find_attr(source, s!("keys"))?, vm.find_attr(source, s!("items"))?) {
            (Some(keys), _) => (vm.call(&keys, &[])?, Some(source.clone())),
            (None, Some(items)) => (vm.call(&items, &[])?, None),
            (None, None) => (source.clone(), None),
        },
    };
    let iterator = vm.iter(&items)?;
    vm.run(Fill { target: target.clone(), iterator, mapping, keywords })
}

fn equals(vm: &mut Vm, op: CompareOp, this: &Ref<Dict>, other: &Value) -> Step {
    let Some(dict) = other.downcast::<Dict>() else { return declined() };
    let mut is_equal = this.equals(vm, dict)?;
    if is_equal && other.is_instance(&ORDERED_DICT) {
        let (ours, theirs) = (DictIter::ordered(this, Part::Keys, false)?, DictIter::ordered(dict, Part::Keys, false)?);
        while is_equal && let (Some(a), Some(b)) = (vm.next(ours.as_value())?, vm.next(theirs.as_value())?) {
            is_equal = vm.eq(&a, &b)?;
        }
    }
    Ok(Flow::ready(is_equal == (op == CompareOp::Eq)))
}

fn union(vm: &mut Vm, _: BinaryOp, left: &Value, right: &Value) -> PyResult<Value> {
    if left.downcast::<Dict>().and(right.downcast::<Dict>()).is_none() {
        return Ok(Value::not_implemented());
    }
    let class = if left.is_instance(&ORDERED_DICT) { left } else { right }.class();
    let union = vm.call(class.as_value(), std::slice::from_ref(left))?;
    let step = start_update(vm, &union, Some(right), Dict::empty());
    vm.finish(step).map(|_| union)
}

rich_comparisons!(ORDERED_DICT, OrderedComparisons, &Ref<Dict>, equals; Eq __eq__, Ne __ne__);
operators!(ORDERED_DICT, OrderedOperators, union; Or: __or__ __ror__);

#[members(ORDERED_DICT)]
impl OrderedDictMethods {
    fn __init__(vm: &mut Vm, this: &Value, #[rest] args: &[Value], #[kwargs] kwargs: Keywords<'_>) -> Step {
        if args.len() > 1 {
            return Err(type_error!("expected at most 1 argument, got {}", args.len()));
        }
        start_update(vm, this, args.first(), kwargs.to_dict()?)
    }

    /// Add the entries of a mapping or an iterable of pairs, and then the keyword arguments.
    fn update(vm: &mut Vm, this: &Value, #[rest] args: &[Value], #[kwargs] kwargs: Keywords<'_>) -> Step {
        if args.len() > 1 {
            return Err(type_error!("update() takes at most 1 positional argument ({} given)", args.len()));
        }
        start_update(vm, this, args.first(), kwargs.to_dict()?)
    }

    fn __ior__(vm: &mut Vm, this: &Value, value: &Value) -> Step {
        let step = start_update(vm, this, Some(value), Dict::empty());
        vm.then_give(step, this)
    }

    fn __iter__(this: &Ref<Dict>) -> PyResult<Ref<DictIter>> {
        DictIter::ordered(this, Part::Keys, false)
    }

    fn __reversed__(this: &Ref<Dict>) -> PyResult<Ref<DictIter>> {
        DictIter::ordered(this, Part::Keys, true)
    }

    fn keys(this: &Ref<Dict>) -> PyResult<Ref<View>> {
        View::new(&KEYS, this, Part::Keys)
    }

    fn values(this: &Ref<Dict>) -> PyResult<Ref<View>> {
        View::new(&VALUES, this, Part::Values)
    }

    fn items(this: &Ref<Dict>) -> PyResult<Ref<View>> {
        View::new(&ITEMS, this, Part::Items)
    }

    /// Move an existing key to the end, or to the start.
    fn move_to_end(
        vm: &mut Vm,
        this: &Ref<Dict>,
        #[named] key: &Value,
        #[named]
        #[default(true)]
        last: bool,
    ) -> PyResult<()> {
        let hash = vm.hash(key)?;
        let position = this.find(vm, key, hash)?.ok_or_else(|| missing_key(key))?;
        let (mut table, mut after_first) = (this.table_mut(), 0);
        if last {
            return table.move_to_end(position);
        }
        table.next_entry(&mut after_first);
        if position + 1 == after_first {
            return Ok(());
        }
        table.remove_at(position).map_or(Ok(()), |entry| table.push_front(entry))
    }

    /// Take out the last entry, or the first, and return it as a pair.
    fn popitem(
        this: &Ref<Dict>,
        #[named]
        #[default(true)]
        last: bool,
    ) -> PyResult<(Value, Value)> {
        let entry = if last { this.table_mut().pop_last() } else { this.table_mut().pop_first() };
        entry.map(|entry| (entry.key, entry.value)).ok_or_else(|| error!(exc::KEY_ERROR, "dictionary is empty"))
    }

    /// Take out a key and return its value, or the default if the key is absent.
    fn pop(vm: &mut Vm, this: &Ref<Dict>, #[named] key: &Value, #[named] default: Given<Value>) -> PyResult<Value> {
        this.remove(vm, key)?.or(default.0).ok_or_else(|| missing_key(key))
    }

    /// The value of a key, which is first set to the default if it is absent.
    fn setdefault(vm: &mut Vm, this: &Value, #[named] key: &Value, #[named] default: Option<Value>) -> Step {
        if vm.contains(this, key)? {
            return vm.start_get_item(this, key);
        }
        let step = vm.start_set_item(this, key, default.clone().into());
        vm.then_give(step, default)
    }

    /// A new ordered dict in which each of the keys has the value.
    fn fromkeys(vm: &mut Vm, cls: &Ref<Type>, #[named] iterable: &Value, #[named] value: Option<Value>) -> Step {
        start_from_keys(vm, cls, iterable, value.into())
    }

    /// A new ordered dict of the same entries.
    fn copy(vm: &mut Vm, this: &Ref<Dict>) -> PyResult<Value> {
        let copy = vm.call(this.as_value().class().as_value(), &[])?;
        let version = this.table().version();
        this.each(vm, |vm, entry| {
            let value = vm.get_item(this.as_value(), &entry.key)?;
            vm.set_item(&copy, &entry.key, value)?;
            let is_unchanged = this.table().version() == version;
            if is_unchanged { Ok(()) } else { Err(runtime_error!("OrderedDict mutated during iteration")) }
        })?;
        Ok(copy)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Dict>) -> PyResult<Ref<Str>> {
        vm.show(this.as_value(), [&format!("{}(", this.as_value().class().name()), ")", "..."], |vm, shown| {
            if this.is_empty() {
                return Ok(());
            }
            let entries = match this.as_value().has_class(&ORDERED_DICT) {
                true => this.copy(vm)?.into(),
                false => vm.call(DICT.as_value(), &[this.into()])?,
            };
            shown.repr(vm, &entries)
        })
    }

    fn __reduce__(vm: &mut Vm, this: &Value) -> PyResult<Ref<Tuple>> {
        Ok(tuple![this.class(), tuple![], state_of(vm, this)?, (), iterate_items(vm, this)?])
    }
}
