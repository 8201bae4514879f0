//! The types that cross as a kind and a fixed list of fields.

use montane_types::Kind;

use super::contents::contents;
use super::drain::is_lazy;
use super::{exceptions, host_objects, malformed, packages, proxies, stand_in};
use crate::builtins::exception::Exception;
use crate::native::{Native, Owner};
use crate::object::ClassEntry;
use crate::prelude::*;

/// How a type of another crate crosses, when its attributes and its constructor do not do. Register one with
/// `inventory::submit!`.
pub struct Crossing {
    /// What it crosses as.
    pub kind: Kind,
    /// The values of [`Kind::fields`], if the value is of this type.
    pub export: fn(&mut Vm, &Value) -> PyResult<Option<Vec<Value>>>,
    /// Makes the value from the same fields.
    pub import: fn(&mut Vm, &[Value]) -> PyResult<Value>,
}

inventory::collect!(Crossing);

/// What a value is written as.
pub(super) enum Shape {
    Record(Kind, Vec<Value>),
    /// The plain value that it holds.
    Contents(Value),
    /// The list of its items, if they may be taken.
    Iterator,
    /// Nothing: it has no data to give.
    Opaque,
}

/// The classes whose records are read from their attributes and rebuilt by calling them.
const CLASSES: &[(Kind, &str)] = &[
    (Kind::DateTime, "datetime.datetime"),
    (Kind::Date, "datetime.date"),
    (Kind::Time, "datetime.time"),
    (Kind::TimeDelta, "datetime.timedelta"),
    (Kind::TimeZone, "datetime.timezone"),
    (Kind::ZoneInfo, "zoneinfo.ZoneInfo"),
    (Kind::Decimal, "decimal.Decimal"),
    (Kind::Fraction, "fractions.Fraction"),
    (Kind::Uuid, "uuid.UUID"),
    (Kind::Range, "range"),
];

/// The function or class of this dotted name. A native one is found whatever the program has assigned to the name.
fn resolve(vm: &mut Vm, dotted: &str) -> PyResult<Value> {
    let (module, name) = dotted.rsplit_once('.').unwrap_or(("builtins", dotted));
    let name = Str::new(name);
    let mut classes = inventory::iter::<ClassEntry>().map(|entry| entry.0);
    match ModuleDef::find(module).map(|def| def.resolve(vm, &name)).transpose()?.flatten() {
        Some(found) => Ok(found),
        None => match classes.find(|class| class.def().is_some_and(|def| def.name == dotted)) {
            Some(hidden) if !dotted.starts_with('@') => Ok(hidden.into()),
            _ => vm.import_attr(module, &name),
        },
    }
}

/// The names of a named tuple's items.
pub(super) fn field_names(tuple: &Value) -> Option<Value> {
    let class = tuple.class();
    let names = class.heap().and_then(|_| class.lookup(s!("_fields")))?;
    let (listed, len) = (names.exact::<Tuple>()?, tuple.downcast::<Tuple>()?.len());
    (listed.len() == len && listed.iter().all(|name| name.downcast::<Str>().is_some())).then_some(names)
}

/// An attribute as `class` defines it, whatever the class of `value` overrides.
fn own_attr(vm: &mut Vm, class: &Ref<Type>, value: &Value, name: &str) -> PyResult<Value> {
    let name = Str::new(name);
    let Some(attr) = class.lookup(&name) else { return vm.get_attr(value, &name) };
    let step = vm.start_descriptor_get(attr, Some(value), class);
    vm.finish(step)
}

pub(super) fn own_call(vm: &mut Vm, class: &Ref<Type>, value: &Value, name: &str) -> PyResult<Value> {
    let method = own_attr(vm, class, value, name)?;
    vm.call(&method, &[])
}

/// A zone that can cross as it is, and for any other the fixed offset that it gives at this moment.
fn crossing_zone(vm: &mut Vm, class: &Ref<Type>, moment: &Value, zone: Value) -> PyResult<Value> {
    if zone.class().heap().is_none() {
        return Ok(zone);
    }
    let (offset, name) = (own_call(vm, class, moment, "utcoffset")?, own_call(vm, class, moment, "tzname")?);
    if offset.is_none() { Ok(offset) } else { construct(vm, Kind::TimeZone, "datetime.timezone", &[offset, name]) }
}

fn read_fields(vm: &mut Vm, kind: Kind, class: &Ref<Type>, value: &Value) -> PyResult<Vec<Value>> {
    match kind {
        Kind::Decimal => Ok(vec![own_call(vm, class, value, "__str__")?]),
        Kind::TimeZone => {
            let args = own_call(vm, class, value, "__getinitargs__")?;
            let arg = |index| args.downcast::<Tuple>().and_then(|args| args.get(index).cloned()).unwrap_or_default();
            Ok(vec![arg(0), arg(1)])
        }
        _ => {
            let read = |&name: &&str| {
                let field = own_attr(vm, class, value, name)?;
                if name == "tzinfo" { crossing_zone(vm, class, value, field) } else { Ok(field) }
            };
            kind.fields().iter().map(read).collect()
        }
    }
}

fn construct(vm: &mut Vm, kind: Kind, class: &str, fields: &[Value]) -> PyResult<Value> {
    let class = resolve(vm, class)?;
    let keyword = |name: &'static Ref<Str>| Args::with_keywords(fields, std::slice::from_ref(name));
    let args = match (kind, fields) {
        (Kind::Time | Kind::DateTime, _) => keyword(s!("fold")),
        (Kind::Uuid, _) => keyword(s!("int")),
        (Kind::TimeZone, [_, name]) if name.is_none() => Args::new(&fields[..1]),
        _ => Args::new(fields),
    };
    vm.call_with(&class, args)
}

fn export_by_class(vm: &mut Vm, value: &Value) -> PyResult<Option<Shape>> {
    for class in value.class().mro() {
        let name = class.def().map_or_else(|| class.full_name().into(), |def| std::borrow::Cow::Borrowed(def.name));
        if let Some(&(kind, _)) = CLASSES.iter().find(|(_, known)| *known == name) {
            return Ok(Some(Shape::Record(kind, read_fields(vm, kind, &class, value)?)));
        }
        if let Some(plain) = contents(vm, &name, &class, value)? {
            return Ok(Some(Shape::Contents(plain)));
        }
    }
    Ok(None)
}

fn builtin(value: &Value) -> Option<(&'static str, String)> {
    if let Some(class) = value.downcast::<Type>() {
        return Some(("type", class.def()?.name.to_owned()));
    }
    if value.is_not_implemented() {
        return Some(("constant", "NotImplemented".to_owned()));
    }
    let def = value.downcast::<Native>().filter(|native| native.receiver.is_none())?.def;
    let Owner::Module(module) = def.owner else { return None };
    let name = if module.name == "builtins" { def.name.to_owned() } else { format!("{}.{}", module.name, def.name) };
    Some(("function", name))
}

/// Takes apart a value that is none of the core types.
pub(super) fn export(vm: &mut Vm, value: &Value) -> PyResult<Shape> {
    if let (Some(names), Some(items)) = (field_names(value), value.downcast::<Tuple>()) {
        return Ok(Shape::Record(
            Kind::NamedTuple,
            vec![value.class().name().into(), names, Tuple::from_slice(items)?.into()],
        ));
    }
    if let Some(exception) = value.downcast::<Exception>() {
        let class = value.class();
        let base = exceptions::builtin_base(&class).name();
        return Ok(Shape::Record(Kind::Exception, vec![class.name().into(), base.into(), exception.args.get().into()]));
    }
    if let Some(shape) = host_objects::export(vm, value)? {
        return Ok(shape);
    }
    if let Some((kind, name)) = builtin(value) {
        return Ok(Shape::Record(Kind::Builtin, vec![kind.into(), name.into()]));
    }
    if let Some((kind, fields)) = packages::export(vm, value)? {
        return Ok(Shape::Record(kind, fields));
    }
    if let Some(shape) = export_by_class(vm, value)? {
        return Ok(shape);
    }
    for crossing in inventory::iter::<Crossing> {
        if let Some(fields) = (crossing.export)(vm, value)?.filter(|all| all.len() == crossing.kind.fields().len()) {
            return Ok(Shape::Record(crossing.kind, fields));
        }
    }
    if vm.is_iterator(value) {
        return Ok(if is_lazy(vm, value) { Shape::Iterator } else { Shape::Opaque });
    }
    if is_instance(value) {
        return Ok(Shape::Record(Kind::Instance, proxies::export(vm, value)?));
    }
    Ok(Shape::Opaque)
}

/// Whether the value is what its attributes say.
fn is_instance(value: &Value) -> bool {
    let class = value.class();
    let is_a_namespace = || class.def().is_some_and(|def| def.name == "types.SimpleNamespace");
    if class.heap().is_some() { value.downcast::<Type>().is_none() } else { is_a_namespace() }
}

/// What stands for a value whose data cannot be given.
pub(super) fn export_opaque(vm: &mut Vm, value: &Value) -> PyResult<(Kind, Vec<Value>)> {
    if is_instance(value) {
        return Ok((Kind::Instance, proxies::export(vm, value)?));
    }
    Ok((Kind::Opaque, vec![vm.repr(value)?.into()]))
}

fn named_tuple(vm: &mut Vm, type_name: &Value, names: &Value, items: &Tuple) -> PyResult<Value> {
    let class = stand_in(vm, tuple!["namedtuple", type_name, names], |vm| {
        let (factory, args) = (resolve(vm, "collections.namedtuple")?, [type_name.clone(), names.clone(), true.into()]);
        vm.call_with(&factory, Args::with_keywords(&args, std::slice::from_ref(s!("rename"))))
    })?;
    vm.call(&class, items)
}

/// Builds a record from the host. There are as many `fields` as `kind` has.
pub(super) fn import(vm: &mut Vm, kind: Kind, fields: &[Value]) -> PyResult<Value> {
    if let Some((_, class)) = CLASSES.iter().find(|(known, _)| *known == kind) {
        return construct(vm, kind, class, fields);
    }
    if let Some(crossing) = inventory::iter::<Crossing>().find(|crossing| crossing.kind == kind) {
        return (crossing.import)(vm, fields);
    }
    if let Some(value) = packages::import(vm, kind, fields)? {
        return Ok(value);
    }
    let text = |index: usize| fields[index].downcast::<Str>().ok_or_else(|| malformed(kind));
    let tuple = |index: usize| fields[index].downcast::<Tuple>().ok_or_else(|| malformed(kind));
    match kind {
        Kind::Exception => Ok(exceptions::instantiate(vm, text(0)?, text(1)?, tuple(2)?.clone())?.into()),
        Kind::NamedTuple => named_tuple(vm, &fields[0], &fields[1], tuple(2)?),
        Kind::Builtin => resolve(vm, text(1)?.to_str()?),
        Kind::EnumMember => super::agent::enum_member(vm, fields),
        Kind::Opaque => Ok(fields[0].clone()),
        Kind::Instance if let Some(original) = proxies::original(vm, &fields[0]) => Ok(original),
        _ => host_objects::import(vm, kind, fields)?.ok_or_else(|| malformed(kind)),
    }
}
