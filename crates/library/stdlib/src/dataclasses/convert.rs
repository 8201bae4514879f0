//! `asdict`, `astuple` and `replace`.

use montane_vm::prelude::*;

use super::field::{Members, Role};
use super::methods::shared;
use super::{DATACLASSES, all_fields, real_fields};

/// A deep copy in which each dataclass has become what `factory` makes of its fields.
struct Conversion<'a> {
    factory: &'a Value,
    with_names: bool,
}

impl Conversion<'_> {
    fn convert(&self, vm: &mut Vm, value: &Value) -> PyResult<Value> {
        vm.charge(1)?;
        if value.is_none()
            || value.as_bool().is_some()
            || value.as_small_int().is_some()
            || value.exact::<Str>().is_some()
            || value.has_class(&FLOAT)
        {
            return Ok(value.clone());
        }
        vm.guard_stack(|vm| self.convert_compound(vm, value))
    }

    fn convert_compound(&self, vm: &mut Vm, value: &Value) -> PyResult<Value> {
        let class = value.class();
        if let Some(fields) = real_fields(&class) {
            let is_dict = self.with_names && self.factory.is(DICT.as_value());
            let (mut items, mut table) =
                (HeapVec::new(), Table::with_capacity(if is_dict { fields.len() } else { 0 })?);
            for name in fields.iter().map(|field| field.name()) {
                let item = vm.get_attr(value, &name).and_then(|item| self.convert(vm, &item))?;
                match self.with_names {
                    _ if is_dict => table.set_name(&name, item)?,
                    true => items.add((name, item).into())?,
                    false => items.add(item)?,
                }
            }
            return if is_dict { Ok(Dict::from_table(table).into()) } else { vm.call(self.factory, &[items.into()]) };
        }
        if value.downcast::<Dict>().is_some() {
            return self.convert_mapping(vm, value, &class);
        }
        if value.downcast::<List>().is_none() && value.downcast::<Tuple>().is_none() {
            let deepcopy = vm.import_attr("copy", s!("deepcopy"))?;
            return vm.call(&deepcopy, std::slice::from_ref(value));
        }
        let mut items = vm.collect(value)?;
        items.iter_mut().try_for_each(|item| self.convert(vm, item).map(|converted| *item = converted))?;
        match () {
            () if value.exact::<List>().is_some() => Ok(items.into()),
            () if value.downcast::<Tuple>().is_some() && class.lookup(s!("_fields")).is_some() => {
                vm.call(class.as_value(), &items)
            }
            () => vm.call(class.as_value(), &[items.into()]),
        }
    }

    fn convert_mapping(&self, vm: &mut Vm, mapping: &Value, class: &Ref<Type>) -> PyResult<Value> {
        let (entries, mut pairs) = (vm.call_method(mapping, s!("items"), &[])?, Vec::new());
        for entry in vm.collect(&entries)? {
            let [key, value] = &vm.collect(&entry)?[..] else { return Err(value_error!("items() must give pairs")) };
            pairs.add((self.convert(vm, key)?, self.convert(vm, value)?))?;
        }
        if class.lookup(s!("default_factory")).is_none() {
            return vm.call(class.as_value(), &[pairs.into()]);
        }
        let copy =
            vm.get_attr(mapping, s!("default_factory")).and_then(|factory| vm.call(class.as_value(), &[factory]))?;
        pairs.into_iter().try_for_each(|(key, value)| vm.set_item(&copy, &key, value)).map(|()| copy)
    }
}

fn require_instance(object: &Value, function: &str) -> PyResult<()> {
    let fields = object.class().lookup(s!("__dataclass_fields__"));
    fields.map(drop).ok_or_else(|| type_error!("{function}() should be called on dataclass instances"))
}

fn start_replace(vm: &mut Vm, instance: &Value, changes: &Dict) -> Step {
    let class = instance.class();
    for field in all_fields(&class).into_iter().flatten().filter(|field| field.role() != Role::ClassVar) {
        let name = field.name();
        match (field.flag(vm, Members::INIT)?, changes.get_name(&name)) {
            (false, Some(_)) => {
                return Err(type_error!(
                    "field {name} is declared with init=False, it cannot be specified with replace()"
                ));
            }
            (true, None) if field.role() == Role::InitVar && field.given(Members::DEFAULT).is_none() => {
                return Err(type_error!("InitVar '{name}' must be specified with replace()"));
            }
            (true, None) => changes.set_name(&name, vm.get_attr(instance, &name)?)?,
            _ => {}
        }
    }
    vm.start_call_with(class.as_value(), OwnedArgs::spread(&[], Some(changes))?.args())
}

#[members(DATACLASSES)]
impl Conversions {
    /// Return the fields of a dataclass instance as a new dictionary mapping field names to field values.
    fn asdict(
        vm: &mut Vm,
        #[named] obj: &Value,
        #[keyword]
        #[default(DICT.as_value())]
        dict_factory: &Value,
    ) -> PyResult<Value> {
        require_instance(obj, "asdict")?;
        Conversion { factory: dict_factory, with_names: true }.convert(vm, obj)
    }

    /// Return the fields of a dataclass instance as a new tuple of field values.
    fn astuple(
        vm: &mut Vm,
        #[named] obj: &Value,
        #[keyword]
        #[default(TUPLE.as_value())]
        tuple_factory: &Value,
    ) -> PyResult<Value> {
        require_instance(obj, "astuple")?;
        Conversion { factory: tuple_factory, with_names: false }.convert(vm, obj)
    }

    /// Return a new object replacing specified fields with new values.
    fn replace(vm: &mut Vm, args: Args<'_>) -> Step {
        let [obj] = args.positional() else {
            return Err(type_error!(
                "replace() takes 1 positional argument but {} were given",
                args.positional().len()
            ));
        };
        require_instance(obj, "replace")?;
        start_replace(vm, obj, &*args.keywords().to_dict()?)
    }

    #[constant]
    fn _replace() -> PyResult<Ref<Function>> {
        shared("_replace", &["self", "changes"], true, "dataclass_replace")
    }
}

#[members(INTRINSICS)]
impl Replacement {
    fn dataclass_replace(vm: &mut Vm, instance: &Value, changes: &Ref<Dict>) -> Step {
        start_replace(vm, instance, changes)
    }
}
