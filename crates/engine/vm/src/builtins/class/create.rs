//! `type.__new__`

use super::{TYPE, lineage, slots};
use crate::builtins::descriptor::{CLASS_METHOD, MemberDescriptor, STATIC_METHOD, Wrapper};
use crate::builtins::dict::proxy::MappingProxy;
use crate::builtins::function::ClosureCell;
use crate::builtins::object::{INSTANCE, OBJECT, WEAK_INSTANCE};
use crate::native::Native;
use crate::object::{Kind, Traits};
use crate::prelude::*;

fn take_cell(namespace: &mut Table, name: &Ref<Str>) -> PyResult<Option<Ref<ClosureCell>>> {
    let not_cell = |other: Value| type_error!("{name} must be a nonlocal cell, not <class '{}'>", other.type_name());
    namespace.remove_name(name).map(|cell| cell.into_ref().map_err(not_cell)).transpose()
}

fn set_default(namespace: &mut Table, name: &Ref<Str>, value: impl FnOnce() -> Option<Value>) -> PyResult<()> {
    match namespace.get_name(name).is_none().then(value).flatten() {
        Some(value) => namespace.set_name(name, value),
        None => Ok(()),
    }
}

fn traits(base: &Type, added: &slots::Additions) -> Traits {
    let mut traits = base.traits().without(Traits::ABSTRACT.or(Traits::SEQUENCE).or(Traits::MAPPING));
    for (is_added, added) in [(added.dict, Traits::DICT), (added.weak, Traits::WEAK)] {
        traits = if is_added { traits.or(added) } else { traits };
    }
    traits
}

/// The first class in the order that matches sequence or mapping patterns decides for this one.
fn inherit_patterns(class: &Ref<Type>) {
    let pattern = |base: &Ref<Type>| [Traits::SEQUENCE, Traits::MAPPING].into_iter().find(|it| base.traits().has(*it));
    if let Some(pattern) = class.mro().iter().find_map(pattern) {
        class.set_traits(pattern);
    }
}

/// How many attributes are assigned by the methods of a namespace and of the other bases, and not by those of `base`.
fn newly_assigned(namespace: &Table, base: &Ref<Type>, bases: &[Value]) -> usize {
    const MOST_COMPARED: usize = 128;
    let key = s!("__static_attributes__");
    let names = |list: Option<Value>| list?.into_ref::<Tuple>().ok().filter(|names| !names.is_empty());
    let inherited = |class: &Ref<Type>| class.mro().into_iter().take(MOST_COMPARED).filter_map(|it| names(it.own(key)));
    let others = bases.iter().take(MOST_COMPARED).filter_map(Value::downcast::<Type>).filter(|other| !other.is(base));
    let mut new: Vec<Value> = Vec::new();
    for list in
        names(namespace.get_name(key).cloned()).into_iter().chain(others.flat_map(inherited)).take(MOST_COMPARED)
    {
        for name in list.iter().take(MOST_COMPARED - new.len()) {
            if !new.iter().any(|known| known.is(name)) {
                new.push(name.clone());
            }
        }
    }
    if !new.is_empty() {
        inherited(base)
            .for_each(|list| new.retain(|name| !list.iter().take(MOST_COMPARED).any(|known| known.is(name))));
    }
    new.len()
}

/// A class, complete but for the calls of `__set_name__` and `__init_subclass__`.
pub fn new_class(
    vm: &mut Vm,
    metaclass: &Ref<Type>,
    name: &Ref<Str>,
    bases: &Ref<Tuple>,
    mut namespace: Table,
) -> PyResult<Ref<Type>> {
    vm.charge(namespace.len() + bases.len())?;
    super::attributes::check_name(name)?;
    let bases = if bases.is_empty() { tuple![&OBJECT] } else { bases.clone() };
    let base = lineage::best_base(&bases)?;
    let added = slots::additions(vm, name, &base, &bases, &namespace)?;
    let members = base.member_count() + added.members.len();
    let class = Type::new_class(metaclass, name.clone(), bases.clone(), &base, members, traits(&base, &added))?;

    if let Some(qualname) = namespace.remove_name(s!("__qualname__")) {
        let not_text = |other: Value| type_error!("type __qualname__ must be a str, not {}", other.type_name());
        class.mutable(name)?.qualname.set(qualname.into_ref().map_err(not_text)?);
    }
    let class_cell = take_cell(&mut namespace, s!("__classcell__"))?;
    let namespace_cell = take_cell(&mut namespace, s!("__classdictcell__"))?;
    set_default(&mut namespace, s!("__module__"), || vm.frames().next()?.code().globals().get_name(s!("__name__")))?;
    let implicit = [
        (s!("__new__"), &STATIC_METHOD),
        (s!("__init_subclass__"), &CLASS_METHOD),
        (s!("__class_getitem__"), &CLASS_METHOD),
    ];
    for (name, wrapper) in implicit {
        if let Some(function) = namespace.get_name(name).filter(|it| it.kind() == Kind::Function).cloned() {
            namespace.set_name(name, Wrapper::new(wrapper, function)?.into())?;
        }
    }
    for (index, name) in (base.member_count()..).zip(&added.members) {
        let member = MemberDescriptor { owner: class.clone(), name: name.clone(), index: index as u8 };
        set_default(&mut namespace, name, || Some(Ref::new(member).into()))?;
    }
    // A builtin base has `__dict__` by its trait alone, where a search of namespaces does not find it.
    let shows_dict = added.dict || (base.has_dict() && base.heap().is_none());
    for (name, _) in [(s!("__dict__"), shows_dict), (s!("__weakref__"), added.weak)].iter().filter(|(_, it)| *it) {
        set_default(&mut namespace, name, || INSTANCE.own(name).or_else(|| WEAK_INSTANCE.own(name)))?;
    }
    set_default(&mut namespace, s!("__doc__"), || Some(Value::none()))?;
    if namespace.get_name(s!("__eq__")).is_some() {
        set_default(&mut namespace, s!("__hash__"), || Some(Value::none()))?;
    }
    class.expect_attributes(newly_assigned(&namespace, &base, &bases));
    class.set_namespace(namespace);

    class_cell.inspect(|cell| cell.set(Some(class.to_value())));
    namespace_cell.inspect(|cell| cell.set(Some(MappingProxy::new(class.to_value()).into())));
    if bases.len() > 1 || !metaclass.is(&TYPE) {
        lineage::update_order(vm, &class)?;
    }
    inherit_patterns(&class);
    lineage::enlist(vm, &class)?;
    Ok(class)
}

/// `type.__new__(metaclass, *args)`
pub fn start_new_class(vm: &mut Vm, metaclass: &Ref<Type>, args: Args<'_>) -> Step {
    let [name, bases, namespace] = args.positional() else {
        return Err(match args.positional().len() {
            1 if metaclass.is(&TYPE) => type_error!("type() takes no keyword arguments"),
            _ if metaclass.is(&TYPE) => type_error!("type() takes 1 or 3 arguments"),
            given => type_error!("type.__new__() takes exactly 3 arguments ({given} given)"),
        });
    };
    let wrong = |position: u8, expected: &str, given: &Value| {
        let given = if given.is_none() { "None".to_owned() } else { given.type_name() };
        type_error!("type.__new__() argument {position} must be {expected}, not {given}")
    };
    let name = name.downcast::<Str>().ok_or_else(|| wrong(1, "str", name))?;
    let bases = bases.downcast::<Tuple>().ok_or_else(|| wrong(2, "tuple", bases))?;
    let namespace = namespace.downcast::<Dict>().ok_or_else(|| wrong(3, "dict", namespace))?;
    for base in bases.iter().filter(|base| base.downcast::<Type>().is_none()) {
        if vm.find_attr(base, s!("__mro_entries__"))?.is_some() {
            return Err(type_error!("type() doesn't support MRO entry resolution; use types.new_class()"));
        }
    }
    let winner = lineage::most_derived_metaclass(metaclass, bases)?;
    if !winner.is(metaclass)
        && winner.lookup(s!("__new__")).is_some_and(|new| !Native::is_member(&new, &TYPE, "__new__"))
    {
        let new = vm.get_attr(winner.as_value(), s!("__new__"))?;
        return vm.start_call_bound(&new, winner.as_value(), args);
    }
    let namespace = namespace.table().try_clone()?;
    let class = new_class(vm, &winner, name, bases, namespace)?;
    let may_want_name =
        |value: &Value| value.is_counted() && !matches!(value.kind(), Kind::Function | Kind::Str | Kind::Tuple);
    let unnamed = class.own_items().into_iter().rev().filter(|(_, value)| may_want_name(value)).collect();
    let keywords = OwnedArgs::new(Args::with_keywords(&args.values()[3..], args.keyword_names()))?;
    vm.run(Announce { class, unnamed, keywords })
}

/// Tells a new class's attributes their names, and its bases of their subclass.
#[derive(State)]
struct Announce {
    class: Ref<Type>,
    /// The next one is last.
    unnamed: HeapVec<(Value, Value)>,
    keywords: OwnedArgs,
}

resumable!(Announce, "announce_class");

impl Routine for Announce {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let class = &self.class;
        while let Some((name, value)) = self.unnamed.last() {
            let tell = |vm: &mut Vm| {
                let step = vm.start_special(value, s!("__set_name__"), &[class.into(), name.clone()]);
                step.unwrap_or(Ok(Flow::ready(())))
            };
            if let Err(error) = cx.attempt(vm, tell)? {
                let (kind, name, class) = (value.type_name(), vm.repr(name)?, class.message_name());
                let note = format!("Error calling __set_name__ on '{kind}' instance {name} in '{class}'");
                crate::builtins::exception::add_note(vm, error.exception(), note.into())?;
                return Err(error.into());
            }
            self.unnamed.pop();
        }
        cx.wait(vm, |vm| {
            let Some(hook) = class.lookup_after(class, s!("__init_subclass__")) else { return Ok(Flow::ready(())) };
            let hook = vm.start_descriptor_get(hook, None, class);
            let hook = vm.finish(hook)?;
            vm.start_call_with(&hook, self.keywords.args())
        })?;
        Ok(class.into())
    }
}

#[members(TYPE)]
impl ClassCreation {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, args: Args<'_>) -> Step {
        start_new_class(vm, cls, args)
    }

    fn __init__(_this: &Value, args: Args<'_>) -> PyResult<()> {
        match args.positional().len() {
            1 if args.has_keywords() => Err(type_error!("type.__init__() takes no keyword arguments")),
            1 | 3 => Ok(()),
            _ => Err(type_error!("type.__init__() takes 1 or 3 arguments")),
        }
    }

    /// Create the namespace for the class statement
    fn __prepare__(_cls: &Value, _args: Args<'_>) -> Ref<Dict> {
        Dict::empty()
    }
}
