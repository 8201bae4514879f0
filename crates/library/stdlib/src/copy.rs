//! `copy`

use montane_vm::prelude::objects::{Method, inherits};
use montane_vm::prelude::*;

module!(
    COPY = ModuleDef::new("copy").doc("Shallow and deep copies of objects.").lazy(&[("copyreg", &["dispatch_table"])])
);
class!(ERROR(exc::EXCEPTION): Exception = exc::exception("copy.Error"));

/// The builtin classes whose instances are their own deep copies, and those that are their own shallow copies too.
const ATOMIC: &[&str] = &[
    "NoneType",
    "ellipsis",
    "NotImplementedType",
    "int",
    "float",
    "bool",
    "complex",
    "bytes",
    "str",
    "code",
    "range",
    "builtin_function_or_method",
    "function",
    "weakref.ReferenceType",
    "property",
];
const IMMUTABLE: &[&str] = &["tuple", "frozenset", "slice", "super"];
const WITH_COPY_METHOD: &[&str] = &["list", "dict", "set", "bytearray"];

fn is_among(value: &Value, names: &[&str]) -> bool {
    value.class().builtin_name().is_some_and(|name| names.contains(&name))
}

#[inline]
fn is_common_atom(value: &Value) -> bool {
    value.is_inline() || value.exact::<Str>().is_some()
}

fn is_atomic(value: &Value) -> bool {
    value.downcast::<Type>().is_some() || is_among(value, ATOMIC)
}

/// What `copyreg.pickle` has registered for the class.
fn registered_reducer(vm: &mut Vm, class: &Ref<Type>) -> PyResult<Option<Value>> {
    let Some(copyreg) = vm.modules().get_name(s!("copyreg")) else { return Ok(None) };
    let table = vm.find_attr(&copyreg, s!("dispatch_table"))?.unwrap_or_default();
    table.downcast::<Dict>().map_or(Ok(None), |table| table.get(vm, class.as_value()))
}

/// Whether reducing an instance and rebuilding it comes down to copying its attributes.
fn is_plain(class: &Ref<Type>) -> bool {
    let hooks = [
        s!("__reduce_ex__"),
        s!("__reduce__"),
        s!("__getstate__"),
        s!("__setstate__"),
        s!("__getnewargs__"),
        s!("__getnewargs_ex__"),
        s!("__new__"),
        s!("__getattr__"),
        s!("__getattribute__"),
    ];
    let is_unchanged = |name| class.lookup(name).is_none() || inherits(class, name);
    class.heap().is_some()
        && class.has_payload::<Object>()
        && class.member_count() == 0
        && hooks.into_iter().all(is_unchanged)
}

/// The copies made so far, by the `id` of their originals.
struct Memo {
    mapping: Value,
    /// Pairs whose originals have one referrer, so that only a hook can ask for them again. They enter the mapping
    /// when one is called, which spares most objects an `id`. An object that has an `id` never counts as unshared.
    unshared: HeapVec<(Value, Value)>,
}

impl Memo {
    fn get(&self, vm: &mut Vm, id: &Value) -> PyResult<Option<Value>> {
        if let Some(dict) = self.mapping.exact::<Dict>() {
            return dict.get(vm, id);
        }
        vm.contains(&self.mapping, id)?.then(|| vm.get_item(&self.mapping, id)).transpose()
    }

    /// The original is kept alive, so that its `id` is not given to another object.
    fn enter(&self, vm: &mut Vm, original: &Value, copy: &Value) -> PyResult<()> {
        vm.set_item(&self.mapping, &original.id().into(), copy.clone())?;
        let own_id = self.mapping.id().into();
        match self.get(vm, &own_id)? {
            Some(kept) => kept.downcast::<List>().map_or(Ok(()), |kept| kept.push(original.clone())),
            None => vm.set_item(&self.mapping, &own_id, vec![original].into()),
        }
    }

    fn complete(&mut self, vm: &mut Vm) -> PyResult<Value> {
        for (original, copy) in std::mem::take(&mut self.unshared) {
            self.enter(vm, &original, &copy)?;
        }
        Ok(self.mapping.clone())
    }
}

/// Makes deep copies if it has a memo, and otherwise shallow ones.
struct Copier(Option<Memo>);

impl Copier {
    fn record(&mut self, vm: &mut Vm, original: &Value, copy: &Value, is_unshared: bool) -> PyResult<()> {
        match &mut self.0 {
            Some(memo) if is_unshared => memo.unshared.add((original.clone(), copy.clone())),
            Some(memo) => memo.enter(vm, original, copy),
            None => Ok(()),
        }
    }

    fn known(&self, vm: &mut Vm, original: &Value, is_unshared: bool) -> PyResult<Option<Value>> {
        self.0.as_ref().filter(|_| !is_unshared).map_or(Ok(None), |memo| memo.get(vm, &original.id().into()))
    }

    /// What the copy of an object holds in place of this part.
    #[inline]
    fn part(&mut self, vm: &mut Vm, part: &Value, is_unshared: bool) -> PyResult<Value> {
        if is_common_atom(part) || self.0.is_none() {
            return Ok(part.clone());
        }
        vm.charge(1)?;
        self.known(vm, part, is_unshared)?.map_or_else(|| vm.guard_stack(|vm| self.deep(vm, part, is_unshared)), Ok)
    }

    fn deep(&mut self, vm: &mut Vm, original: &Value, is_unshared: bool) -> PyResult<Value> {
        if let Some(list) = original.exact::<List>() {
            let copy = List::empty();
            copy.items_mut().grow(list.len())?;
            vm.charge_items(list.len())?;
            self.record(vm, original, copy.as_value(), is_unshared)?;
            let mut index = 0;
            while let Some((unshared, item)) = { list.items().get(index).map(|item| (item.is_unique(), item.clone())) }
            {
                copy.push(self.part(vm, &item, unshared)?)?;
                index += 1;
            }
            return Ok(copy.into());
        }
        if let Some(dict) = original.exact::<Dict>() {
            return self.deep_dict(vm, dict, is_unshared);
        }
        let copy = if let Some(tuple) = original.exact::<Tuple>() {
            reserve(size_of_val(&tuple[..]))?;
            vm.charge_items(tuple.len())?;
            let items =
                tuple.iter().map(|item| self.part(vm, item, item.is_unique())).collect::<PyResult<HeapVec<_>>>()?;
            // A cycle through a mutable item has copied the tuple already.
            if let Some(copy) = self.known(vm, original, is_unshared)? {
                return Ok(copy);
            }
            if items.iter().zip(tuple.iter()).all(|(a, b)| a.is(b)) {
                original.clone()
            } else {
                Tuple::from_items(items)?.into()
            }
        } else if is_atomic(original) {
            original.clone()
        } else if let Some(method) = original.exact::<Method>() {
            Method::bind(method.function.clone(), self.part(vm, &method.receiver, false)?)
        } else if let Some(hook) = vm.find_attr(original, s!("__deepcopy__"))?.filter(|hook| !hook.is_none()) {
            let memo = self.0.as_mut().map(|memo| memo.complete(vm)).transpose()?;
            vm.call(&hook, &[memo.into()])?
        } else {
            return self.rebuild(vm, original, is_unshared);
        };
        if !copy.is(original) {
            self.record(vm, original, &copy, is_unshared)?;
        }
        Ok(copy)
    }

    fn deep_dict(&mut self, vm: &mut Vm, dict: &Ref<Dict>, is_unshared: bool) -> PyResult<Value> {
        let (size, mut position) = (dict.len(), 0);
        let copy = Dict::from_table(Table::with_capacity(size)?);
        self.record(vm, dict.as_value(), copy.as_value(), is_unshared)?;
        while let Some((unshared, entry)) =
            { dict.table().next_entry(&mut position).map(|it| (it.value.is_unique(), it.clone())) }
        {
            vm.charge(1)?;
            let (value, key) = (self.part(vm, &entry.value, unshared)?, self.part(vm, &entry.key, false)?);
            if key.is(&entry.key) {
                copy.set_hashed(vm, &key, entry.hash, value)?
            } else {
                copy.set(vm, &key, value)?
            }
            if dict.len() != size {
                return Err(runtime_error!("dictionary changed size during iteration"));
            }
        }
        Ok(copy.into())
    }

    /// Copies an object through the pickle protocol.
    fn rebuild(&mut self, vm: &mut Vm, original: &Value, is_unshared: bool) -> PyResult<Value> {
        let class = original.class();
        let reduced = if let Some(reducer) = registered_reducer(vm, &class)? {
            vm.call(&reducer, std::slice::from_ref(original))?
        } else if is_plain(&class) {
            let copy = Value::from(Ref::with_class(&class, Object)?);
            self.record(vm, original, &copy, is_unshared)?;
            for (name, value) in original.instance_attrs() {
                vm.charge(1)?;
                let value = self.part(vm, &value, false)?;
                match name.exact::<Str>() {
                    Some(name) => drop(copy.set_instance_attr(name, value)?),
                    None => copy.instance_dict().map_or(Ok(()), |dict| dict.set(vm, &name, value))?,
                }
            }
            return Ok(copy);
        } else if let Some(reduce) = vm.find_attr(original, s!("__reduce_ex__"))?.filter(|it| !it.is_none()) {
            vm.call(&reduce, &[4.into()])?
        } else if let Some(reduce) = vm.find_attr(original, s!("__reduce__"))?.filter(|it| !it.is_none()) {
            vm.call(&reduce, &[])?
        } else {
            let (depth, class) = (if self.0.is_some() { "deep" } else { "shallow" }, vm.str(class.as_value())?);
            return Err(error!(ERROR, "un({depth})copyable object of type {class}"));
        };
        if reduced.downcast::<Str>().is_some() {
            return Ok(original.clone());
        }
        let recipe = vm.collect(&reduced)?;
        self.follow(vm, original, &recipe)
    }

    /// Builds what `__reduce__` has described.
    fn follow(&mut self, vm: &mut Vm, original: &Value, recipe: &[Value]) -> PyResult<Value> {
        let ([function, args, ..], ..=5) = (recipe, recipe.len()) else {
            return Err(type_error!("__reduce__ must return a string or from 2 to 5 items, not {}", recipe.len()));
        };
        let optional = |index: usize| recipe.get(index).filter(|part| !part.is_none());
        let args = vm.collect(args)?.iter().map(|arg| self.part(vm, arg, false)).collect::<PyResult<HeapVec<_>>>()?;
        let copy = vm.call(function, &args)?;
        self.record(vm, original, &copy, false)?;
        if let Some(state) = optional(2) {
            let state = self.part(vm, state, false)?;
            set_state(vm, &copy, state)?;
        }
        if let Some(items) = optional(3).map(|items| vm.iter(items)).transpose()? {
            while let Some(item) = vm.next(&items)? {
                let item = self.part(vm, &item, false)?;
                vm.call_method(&copy, s!("append"), &[item])?;
            }
        }
        if let Some(pairs) = optional(4).map(|pairs| vm.iter(pairs)).transpose()? {
            while let Some(pair) = vm.next(&pairs)? {
                let [key, value] = crate::collections::unpack_pair(vm, &pair)?;
                let (key, value) = (self.part(vm, &key, false)?, self.part(vm, &value, false)?);
                vm.set_item(&copy, &key, value)?;
            }
        }
        Ok(copy)
    }
}

fn set_state(vm: &mut Vm, copy: &Value, state: Value) -> PyResult<()> {
    if let Some(hook) = vm.find_attr(copy, s!("__setstate__"))? {
        return vm.call(&hook, &[state]).map(drop);
    }
    let (attributes, slots) = match state.downcast::<Tuple>().map(|state| &state[..]) {
        Some([attributes, slots]) => (attributes, Some(slots).filter(|slots| !slots.is_none())),
        _ => (&state, None),
    };
    if !attributes.is_none() {
        let dict = vm.get_attr(copy, s!("__dict__"))?;
        vm.call_method(&dict, s!("update"), std::slice::from_ref(attributes))?;
    }
    slots.map_or(Ok(()), |slots| {
        crate::collections::for_items(vm, slots, |vm, name, value| vm.set_attr(copy, attribute_name(name)?, value))
    })
}

#[members(COPY)]
impl Functions {
    #[constant]
    fn error() -> &'static Class {
        &ERROR
    }

    #[constant]
    fn __all__() -> Vec<&'static str> {
        vec!["Error", "copy", "deepcopy", "replace"]
    }

    /// A new object with the same parts.
    fn copy(vm: &mut Vm, #[named] x: &Value) -> Step {
        if is_among(x, WITH_COPY_METHOD) {
            return vm.start_call_method(x, s!("copy"), &[]);
        }
        if is_atomic(x) || is_among(x, IMMUTABLE) {
            return Ok(Flow::ready(x));
        }
        match vm.find_attr(x.class().as_value(), s!("__copy__"))?.filter(|hook| !hook.is_none()) {
            Some(hook) => vm.start_call(&hook, std::slice::from_ref(x)),
            None => Copier(None).rebuild(vm, x, false).map(Flow::ready),
        }
    }

    /// A new object with copies of the parts, at every depth.
    fn deepcopy(vm: &mut Vm, #[named] x: &Value, #[named] memo: Option<&Value>) -> PyResult<Value> {
        let mapping = memo.cloned().unwrap_or_else(|| Dict::empty().into());
        let mut copier = Copier(Some(Memo { mapping, unshared: HeapVec::new() }));
        let copy = copier.part(vm, x, false)?;
        copier.0.filter(|_| memo.is_some()).map(|mut memo| memo.complete(vm)).transpose().map(|_| copy)
    }

    /// A new object of the same class, with some fields changed.
    fn replace(vm: &mut Vm, obj: &Value, #[kwargs] changes: Keywords<'_>) -> Step {
        let class = vm.get_attr(obj, s!("__class__"))?;
        let Some(hook) = vm.find_attr(&class, s!("__replace__"))?.filter(|hook| !hook.is_none()) else {
            let name = vm.get_attr(&class, s!("__name__"))?;
            return Err(type_error!("replace() does not support {} objects", vm.str(&name)?));
        };
        vm.start_call_with(&hook, OwnedArgs::spread(std::slice::from_ref(obj), Some(&*changes.to_dict()?))?.args())
    }
}
