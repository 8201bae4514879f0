//! Turning a class into a dataclass.

use montane_text::unicode;
use montane_vm::prelude::objects::{ClosureCell, MemberDescriptor};
use montane_vm::prelude::*;

use super::field::{Field, INIT_VAR, Members, Role};
use super::methods::{Methods, flagged};
use super::{KW_ONLY_TYPE, Params, all_fields, own, slots};

/// `annotationlib.Format.FORWARDREF`
const FORWARD_REF: i64 = 3;

/// The class's own annotations, with forward references for names that are not defined yet.
fn annotations_of(vm: &mut Vm, class: &Ref<Type>) -> PyResult<Table> {
    let annotations = match vm.get_attr(class.as_value(), s!("__annotations__")) {
        Err(error) if error.is(&exc::EXCEPTION) => {
            let get = vm.import_attr("annotationlib", s!("get_annotations"))?;
            vm.call_with(&get, Args::with_keywords(&[class.into(), FORWARD_REF.into()], &[s!("format").clone()]))?
        }
        evaluated => evaluated?,
    };
    let wrong = || value_error!("{}.__annotations__ is neither a dict nor None", class.name());
    if annotations.is_none() {
        Ok(Table::default())
    } else {
        annotations.downcast::<Dict>().ok_or_else(wrong)?.table().try_clone()
    }
}

/// What an annotation is, or for a string what its first name stands for, as in `"typing.ClassVar[int]"`.
fn head_of(vm: &mut Vm, annotation: &Value, globals: &Dict) -> PyResult<Value> {
    let Some(text) = annotation.downcast::<Str>().and_then(|text| text.as_str()) else { return Ok(annotation.clone()) };
    let path =
        text.split(|it: char| !(it.is_alphanumeric() || it.is_whitespace() || "._".contains(it))).next().unwrap_or("");
    let mut names = path.split('.').map(|name| Str::new(name.split_whitespace().next().unwrap_or("")));
    let first = names.next().and_then(|name| globals.get_name(&name)).unwrap_or_default();
    let is_special = |name: &Ref<Str>| ["ClassVar", "InitVar", "KW_ONLY"].iter().any(|special| **name == **special);
    match (first.downcast::<Module>(), names.next()) {
        (_, None) => Ok(first),
        (Some(module), Some(name)) if is_special(&name) => module.get(vm, &name).map(Value::from),
        _ => Ok(Value::none()),
    }
}

fn is_unhashable(vm: &mut Vm, value: &Value) -> PyResult<bool> {
    Ok(vm.find_attr(value.class().as_value(), s!("__hash__"))?.is_some_and(|hash| hash.is_none()))
}

fn declared_field(
    vm: &mut Vm,
    class: &Ref<Type>,
    name: &Ref<Str>,
    annotation: &Value,
    head: &Value,
    kw_only: bool,
) -> PyResult<Field> {
    let default = vm.find_attr(class.as_value(), name)?.filter(|default| default.exact::<MemberDescriptor>().is_none());
    let field = default.as_ref().and_then(Field::of).map_or_else(|| Field::plain(vm, default), Ok)?;
    let role = match () {
        () if head.is(INIT_VAR.as_value()) || head.has_class(&INIT_VAR) => Role::InitVar,
        () if crate::typing::is_class_var(vm, head)? => Role::ClassVar,
        () => Role::Field,
    };
    field.set(Members::NAME, name);
    field.set(Members::TYPE, annotation);
    field.set_role(role);
    if role != Role::Field && field.given(Members::DEFAULT_FACTORY).is_some() {
        return Err(type_error!("field {name} cannot have a default factory"));
    }
    match (role, field.given(Members::KW_ONLY)) {
        (Role::ClassVar, Some(_)) => return Err(type_error!("field {name} is a ClassVar but specifies kw_only")),
        (Role::Field | Role::InitVar, None) => field.set(Members::KW_ONLY, kw_only),
        _ => {}
    }
    if let Some(default) = field.given(Members::DEFAULT).filter(|_| role == Role::Field)
        && is_unhashable(vm, &default)?
    {
        let kind = vm.repr(default.class().as_value())?;
        return Err(value_error!("mutable default {kind} for field {name} is not allowed: use default_factory"));
    }
    Ok(field)
}

/// The fields that the class itself declares. Their defaults replace them as class attributes.
fn own_fields(vm: &mut Vm, class: &Ref<Type>, globals: &Dict, all_kw_only: bool) -> PyResult<Vec<Field>> {
    let (annotations, mut fields, mut past_marker) = (annotations_of(vm, class)?, Vec::new(), false);
    for (name, annotation) in annotations.iter() {
        vm.charge(1)?;
        let (name, head) = (vm.intern(attribute_name(name)?.clone()), head_of(vm, annotation, globals)?);
        if !unicode::is_identifier(name.as_bytes()) {
            return Err(error!(exc::SYNTAX_ERROR, "invalid syntax"));
        }
        if !head.has_class(&KW_ONLY_TYPE) {
            fields.add(declared_field(vm, class, &name, annotation, &head, all_kw_only || past_marker)?)?;
        } else if std::mem::replace(&mut past_marker, true) {
            return Err(type_error!("'{name}' is KW_ONLY, but KW_ONLY has already been specified"));
        }
    }
    for field in fields.iter().filter(|field| class.lookup(&field.name()).is_some_and(|it| Field::of(&it).is_some())) {
        let step = vm.start_set_attr(class.as_value(), &field.name(), field.given(Members::DEFAULT));
        vm.finish(step)?;
    }
    let is_stray = |(name, value): &(Value, Value)| {
        Field::of(value).is_some() && name.downcast().is_some_and(|it| annotations.get_name(it).is_none())
    };
    match class.own_items().into_iter().find(is_stray) {
        Some((name, _)) => Err(type_error!("{} is a field but has no type annotation", vm.repr(&name)?)),
        None => Ok(fields),
    }
}

/// Sets `__dataclass_fields__`, and returns the fields that are no `ClassVar`.
fn gather_fields(vm: &mut Vm, class: &Ref<Type>, globals: &Dict, params: &Params) -> PyResult<Vec<Field>> {
    let (by_name, mut frozen_bases) = (Dict::empty(), Vec::new());
    for base in class.mro()[1..].iter().rev() {
        let Some(inherited) = all_fields(base) else { continue };
        vm.charge(inherited.len())?;
        inherited.into_iter().try_for_each(|field| by_name.set_name(&field.name(), field.0))?;
        frozen_bases.extend(base.lookup(s!("__dataclass_params__")).and_then(|it| Some(it.exact::<Params>()?.frozen)));
    }
    own_fields(vm, class, globals, params.kw_only)?
        .into_iter()
        .try_for_each(|field| by_name.set_name(&field.name(), field.0))?;
    if frozen_bases.contains(&!params.frozen) {
        let (new, old) = if params.frozen { ("frozen", "non-frozen") } else { ("non-frozen", "frozen") };
        return Err(type_error!("cannot inherit {new} dataclass from a {old} one"));
    }
    vm.set_attr(class.as_value(), s!("__dataclass_fields__"), &by_name)?;
    Ok(by_name
        .table()
        .iter()
        .filter_map(|(_, field)| Field::of(field))
        .filter(|it| it.role() != Role::ClassVar)
        .collect())
}

/// Sets an attribute that the class does not define itself. False if it does.
pub fn supply<T: Into<Value>>(
    vm: &mut Vm,
    class: &Ref<Type>,
    name: &Ref<Str>,
    make: impl FnOnce(&mut Vm) -> PyResult<T>,
) -> PyResult<bool> {
    if class.own(name).is_some() {
        return Ok(false);
    }
    let value = make(vm)?;
    vm.set_attr(class.as_value(), name, value).map(|()| true)
}

fn cannot_overwrite(class: &Type, name: &Str, advice: &str) -> PyErr {
    type_error!("Cannot overwrite attribute {name} in class {}{advice}", class.name())
}

fn add_comparisons(
    vm: &mut Vm,
    class: &Ref<Type>,
    methods: &Methods,
    fields: &[Field],
    params: &Params,
) -> PyResult<()> {
    // A class that defines `__eq__` was given a `__hash__` of `None` for that.
    let has_own_hash =
        class.own(s!("__hash__")).is_some_and(|hash| !hash.is_none() || class.own(s!("__eq__")).is_none());
    let compared = flagged(vm, fields, Members::COMPARE, true)?;
    if params.eq {
        supply(vm, class, s!("__eq__"), |_| methods.eq(&compared))?;
    }
    let orderings = [
        (s!("__lt__"), CompareOp::Lt),
        (s!("__le__"), CompareOp::Le),
        (s!("__gt__"), CompareOp::Gt),
        (s!("__ge__"), CompareOp::Ge),
    ];
    for (name, op) in orderings.into_iter().filter(|_| params.order) {
        if !supply(vm, class, name, |_| methods.order(name.to_str()?, op, &compared))? {
            return Err(cannot_overwrite(class, name, " Consider using functools.total_ordering"));
        }
    }
    match (params.unsafe_hash, has_own_hash) {
        (true, true) => Err(cannot_overwrite(class, s!("__hash__"), "")),
        (false, _) if has_own_hash || !params.eq => Ok(()),
        (false, _) if !params.frozen => vm.set_attr(class.as_value(), s!("__hash__"), ()),
        _ => {
            let mut hashed = Vec::new();
            for field in fields {
                let flag =
                    if Value::from(field.given(Members::HASH)).is_none() { Members::COMPARE } else { Members::HASH };
                hashed.extend(field.flag(vm, flag)?.then(|| field.clone()));
            }
            vm.set_attr(class.as_value(), s!("__hash__"), methods.hash(&hashed)?)
        }
    }
}

fn globals_of(vm: &Vm, class: &Type) -> Ref<Dict> {
    let module = class.module().and_then(|name| vm.modules().get_name(name.downcast()?));
    module.and_then(|module| Some(module.downcast::<Module>()?.dict.clone())).unwrap_or_else(Dict::empty)
}

pub fn process(vm: &mut Vm, class: &Ref<Type>, params: &Ref<Params>) -> PyResult<Ref<Type>> {
    vm.set_attr(class.as_value(), s!("__dataclass_params__"), params)?;
    let methods = Methods {
        qualname: class.qualname(),
        globals: globals_of(vm, class),
        class: ClosureCell::new(Some(class.into())),
    };
    let mut fields = gather_fields(vm, class, &methods.globals, params)?;
    vm.charge(16 * fields.len())?;
    if params.order && !params.eq {
        return Err(value_error!("eq must be true if order is true"));
    }
    let parameters = flagged(vm, &fields, Members::INIT, true)?;
    let (positional, named) =
        (flagged(vm, &parameters, Members::KW_ONLY, false)?, flagged(vm, &parameters, Members::KW_ONLY, true)?);
    supply(vm, class, s!("__replace__"), |vm| own(vm, s!("_replace")))?;
    if params.init {
        let has_post_init = class.lookup(s!("__post_init__")).is_some();
        let init = methods.init(vm, &fields, [&positional, &named], params, has_post_init)?;
        supply(vm, class, s!("__init__"), |_| Ok(init))?;
    }
    fields.retain(|field| field.role() == Role::Field);
    if params.repr {
        supply(vm, class, s!("__repr__"), |vm| methods.repr(&flagged(vm, &fields, Members::REPR, true)?))?;
    }
    add_comparisons(vm, class, &methods, &fields, params)?;
    let guards = [(s!("__setattr__"), &["self", "name", "value"][..]), (s!("__delattr__"), &["self", "name"])];
    for (name, parameters) in guards.into_iter().filter(|_| params.frozen) {
        if !supply(vm, class, name, |_| methods.guard(name.to_str()?, parameters))? {
            return Err(cannot_overwrite(class, name, ""));
        }
    }
    if class
        .own(s!("__doc__"))
        .is_none_or(|doc| doc.is_none() || doc.downcast::<Str>().is_some_and(|doc| doc.is_empty()))
    {
        vm.set_attr(class.as_value(), s!("__doc__"), Ref::with_class(&SIGNATURE_DOC, Object)?)?;
    }
    if params.match_args {
        supply(vm, class, s!("__match_args__"), |_| Tuple::from_items(positional.iter().map(Field::name)))?;
    }
    if params.weakref_slot && !params.slots {
        return Err(type_error!("weakref_slot is True but slots is False"));
    }
    let class = if params.slots { slots::with_slots(vm, class, &fields, params)? } else { class.clone() };
    if !params.slots {
        class.expect_attributes(fields.len());
    }
    methods.class.set(Some(class.to_value()));
    crate::abc::update_abstract_methods(vm, &class).map(|()| class)
}

class!(
    /// Stands for the docstring of a dataclass that has none, which takes `inspect` to write.
    SIGNATURE_DOC(OBJECT): Object = ClassDef::new("dataclasses._SignatureDoc")
);

#[members(SIGNATURE_DOC)]
impl SignatureDoc {
    fn __get__(vm: &mut Vm, _this: &Value, _instance: &Value, owner: &Ref<Type>) -> PyResult<Value> {
        let (signature, format) = (vm.import_attr("inspect", s!("signature"))?, [s!("annotation_format").clone()]);
        let text = match vm.call_with(&signature, Args::with_keywords(&[owner.into(), FORWARD_REF.into()], &format)) {
            Err(error) if error.is(&exc::TYPE_ERROR) || error.is(&exc::VALUE_ERROR) => String::new(),
            signature => vm.str(&signature?)?.to_str_lossy().replace(" -> None", ""),
        };
        let doc = Value::from(format!("{}{text}", owner.name()));
        owner.set(s!("__doc__"), doc.clone()).map(|()| doc)
    }
}
