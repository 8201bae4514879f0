//! The methods that a dataclass is given, and the intrinsics that they call.

use montane_bytecode::{CallArgs, Const, Instr, Reg, Src};
use montane_vm::prelude::objects::{ClosureCell, Method};
use montane_vm::prelude::*;

use super::assemble::{Assembler, Jump};
use super::field::{Field, Members, Role};
use super::{DATACLASSES, FROZEN_INSTANCE_ERROR, LIBRARY, Params, all_fields, own, real_fields};

const SELF: Reg = Reg(0);
const OTHER: Reg = Reg(1);

/// Makes the methods of one class.
pub struct Methods {
    pub qualname: Ref<Str>,
    pub globals: Ref<Dict>,
    /// Holds the class, which `slots=True` replaces.
    pub class: Ref<ClosureCell>,
}

fn call_args(values: impl IntoIterator<Item = Src>) -> CallArgs {
    CallArgs { values: values.into_iter().collect(), keywords: Box::default() }
}

/// The fields for which a flag is set.
pub fn flagged(vm: &mut Vm, fields: &[Field], flag: usize, wanted: bool) -> PyResult<Vec<Field>> {
    let is_wanted =
        |field: &Field| field.flag(vm, flag).map(|flag| (flag == wanted).then(|| field.clone())).transpose();
    fields.iter().filter_map(is_wanted).collect()
}

/// What `__init__` takes when an argument is omitted.
fn default_argument(vm: &mut Vm, field: &Field) -> PyResult<Option<Value>> {
    match field.given(Members::DEFAULT_FACTORY) {
        Some(_) => own(vm, s!("_HAS_DEFAULT_FACTORY")).map(Some),
        None => Ok(field.given(Members::DEFAULT)),
    }
}

fn positional_defaults(vm: &mut Vm, fields: &[Field]) -> PyResult<Option<Ref<Tuple>>> {
    let mut defaults = Vec::new();
    for (index, field) in fields.iter().enumerate() {
        match default_argument(vm, field)? {
            Some(default) => defaults.push(default),
            None if defaults.is_empty() => {}
            None => {
                let (name, previous) = (field.name(), fields[index - 1].name());
                return Err(type_error!("non-default argument '{name}' follows default argument '{previous}'"));
            }
        }
    }
    (!defaults.is_empty()).then(|| Tuple::from_items(defaults)).transpose()
}

/// Computes what a field is initialised with, if anything. `parameter` holds its argument.
fn initial_value(
    vm: &mut Vm,
    code: &mut Assembler,
    field: &Field,
    parameter: Option<Reg>,
    slots: bool,
    scratch: Reg,
) -> PyResult<Option<Reg>> {
    let cell_name = || format!("__dataclass_dflt_{}__", field.name());
    if let Some(factory) = field.given(Members::DEFAULT_FACTORY) {
        let dst = parameter.unwrap_or_else(|| code.register());
        let marker = parameter.map(|_| own(vm, s!("_HAS_DEFAULT_FACTORY"))).transpose()?;
        let is_given = marker.map(|marker| {
            let marker = code.load(scratch, "__dataclass_HAS_DEFAULT_FACTORY__", marker);
            code.jump_unless_same(scratch, Src::Keep(dst), marker)
        });
        let callee = code.load(scratch, &cell_name(), factory);
        code.emit(Instr::Call { dst, callee, args: CallArgs::default() });
        is_given.into_iter().for_each(|jump| code.land(jump));
        return Ok(Some(dst));
    }
    // A slot hides the class attribute that would give the default.
    let Some(default) = field.given(Members::DEFAULT).filter(|_| slots && parameter.is_none()) else {
        return Ok(parameter);
    };
    let dst = code.register();
    code.load(dst, &cell_name(), default);
    Ok(Some(dst))
}

impl Methods {
    fn finish(&self, code: Assembler, name: &str) -> PyResult<Ref<Function>> {
        code.finish(Some(&self.qualname), name, &self.globals)
    }

    /// `fields` include the `InitVar`s. Those in `positional` and `named` are the parameters.
    pub fn init(
        &self,
        vm: &mut Vm,
        fields: &[Field],
        [positional, named]: [&[Field]; 2],
        params: &Params,
        has_post_init: bool,
    ) -> PyResult<Ref<Function>> {
        let defaults = positional_defaults(vm, positional)?;
        let receiver = if fields.iter().any(|field| *field.name() == *"self") { "__dataclass_self__" } else { "self" };
        let names = positional.iter().chain(named).map(|field| field.name().to_string());
        let mut code = Assembler::new(std::iter::once(receiver.to_owned()).chain(names), named.len());
        let (scratch, mut frozen, mut init_vars) = (code.register(), (Vec::new(), Vec::new()), Vec::new());
        // Each list of parameters is in the order of the fields.
        let mut parameters = [(positional, 1), (named, 1 + positional.len() as u32)];
        for field in fields {
            let parameter = parameters.iter_mut().find(|(left, _)| left.first().is_some_and(|it| it.0.is(&field.0)));
            let parameter = parameter.map(|next| Reg(std::mem::replace(next, (&next.0[1..], next.1 + 1)).1));
            let Some(value) = initial_value(vm, &mut code, field, parameter, params.slots, scratch)?.map(Src::Keep)
            else {
                continue;
            };
            if field.role() == Role::InitVar {
                init_vars.push(value);
                continue;
            } else if params.frozen {
                frozen.0.push(field.name());
                frozen.1.push(value);
            } else {
                let name = code.name(field.name().to_str()?);
                code.emit(Instr::SetAttr { object: Src::Keep(SELF), name, value });
            }
            code.line += 1;
        }
        if !frozen.0.is_empty() {
            let names = code.strings(&frozen.0);
            code.intrinsic(scratch, "dataclass_fill", [Src::Keep(SELF), names].into_iter().chain(frozen.1));
        }
        if has_post_init {
            let (method, _receiver, name) = (code.register(), code.register(), code.name("__post_init__"));
            code.emit(Instr::LoadMethod { method, object: Src::Keep(SELF), name });
            code.emit(Instr::CallMethod { dst: scratch, method, args: call_args(init_vars) });
        }
        let none = code.constant(Const::None);
        code.give(none);

        let (function, keyword_defaults) = (self.finish(code, "__init__")?, Dict::empty());
        for field in named {
            default_argument(vm, field)?
                .map(|default| keyword_defaults.set_name(&field.name(), default))
                .transpose()?;
        }
        function.defaults.set(defaults);
        function.keyword_defaults.set(Some(keyword_defaults).filter(|defaults| !defaults.is_empty()));
        function.annotate.set(Some(Method::bind(own(vm, s!("_annotate_init"))?, self.class.to_value())));
        Ok(function)
    }

    pub fn repr(&self, fields: &[Field]) -> PyResult<Ref<Function>> {
        let mut code = Assembler::new(["self"], 0);
        let (dst, names) = (code.register(), code.strings(&fields.iter().map(Field::name).collect::<Vec<_>>()));
        let result = code.intrinsic(dst, "dataclass_repr", [Src::Keep(SELF), names]);
        code.give(result);
        self.finish(code, "__repr__")
    }

    pub fn hash(&self, fields: &[Field]) -> PyResult<Ref<Function>> {
        let mut code = Assembler::new(["self"], 0);
        let (dst, mut items) = (code.register(), Vec::new());
        for field in fields {
            let (register, name) = (code.register(), code.name(field.name().to_str()?));
            items.push(code.attribute(register, SELF, name));
        }
        code.emit(Instr::BuildTuple { dst, items: items.into() });
        let result = code.intrinsic(dst, "dataclass_hash", [Src::Take(dst)]);
        code.give(result);
        self.finish(code, "__hash__")
    }

    /// Starts a comparison, which jumps if the operands are of different classes.
    fn compare_classes(code: &mut Assembler, [left, right]: [Reg; 2]) -> Jump {
        let name = code.name("__class__");
        let classes = (code.attribute(left, OTHER, name), code.attribute(right, SELF, name));
        code.jump_unless_same(left, classes.0, classes.1)
    }

    fn finish_comparison(&self, mut code: Assembler, foreign: Jump, dst: Reg, name: &str) -> PyResult<Ref<Function>> {
        code.land(foreign);
        let refusal = code.load(dst, "NotImplemented", Value::not_implemented());
        code.give(refusal);
        self.finish(code, name)
    }

    pub fn eq(&self, fields: &[Field]) -> PyResult<Ref<Function>> {
        let mut code = Assembler::new(["self", "other"], 0);
        let (dst, right, yes) = (code.register(), code.register(), code.constant(Const::Bool(true)));
        let distinct = code.jump_unless_same(dst, Src::Keep(SELF), Src::Keep(OTHER));
        code.give(yes);
        code.land(distinct);
        let (foreign, mut unequal) = (Self::compare_classes(&mut code, [dst, right]), Vec::new());
        for (index, field) in fields.iter().enumerate() {
            unequal.extend((index > 0).then(|| code.jump_if(Src::Keep(dst), false)));
            let name = code.name(field.name().to_str()?);
            let (left, right) = (code.attribute(dst, SELF, name), code.attribute(right, OTHER, name));
            code.emit(Instr::Compare { op: CompareOp::Eq, dst, left, right });
        }
        unequal.into_iter().for_each(|jump| code.land(jump));
        code.give(if fields.is_empty() { yes } else { Src::Take(dst) });
        self.finish_comparison(code, foreign, dst, "__eq__")
    }

    pub fn order(&self, name: &str, op: CompareOp, fields: &[Field]) -> PyResult<Ref<Function>> {
        let mut code = Assembler::new(["self", "other"], 0);
        let (dst, right) = (code.register(), code.register());
        let foreign = Self::compare_classes(&mut code, [dst, right]);
        // As tuples compare: by the first fields that differ.
        let (verdict, left, keep_right) = (code.register(), Src::Keep(dst), Src::Keep(right));
        for field in fields {
            let name = code.name(field.name().to_str()?);
            code.attribute(dst, SELF, name);
            code.attribute(right, OTHER, name);
            code.emit(Instr::Is { dst: verdict, left, right: keep_right, negate: false });
            let same = code.jump_if(Src::Take(verdict), true);
            code.emit(Instr::Compare { op: CompareOp::Eq, dst: verdict, left, right: keep_right });
            let equal = code.jump_if(Src::Take(verdict), true);
            code.emit(Instr::Compare { op, dst: verdict, left, right: keep_right });
            code.give(Src::Take(verdict));
            [same, equal].into_iter().for_each(|jump| code.land(jump));
        }
        let when_equal = code.constant(Const::Bool(matches!(op, CompareOp::Le | CompareOp::Ge)));
        code.give(when_equal);
        self.finish_comparison(code, foreign, dst, name)
    }

    /// The `__setattr__` or `__delattr__` of a frozen class.
    pub fn guard(&self, name: &str, parameters: &[&str]) -> PyResult<Ref<Function>> {
        let mut code = Assembler::new(parameters.iter().copied(), 0);
        let dst = code.register();
        let class = code.load_cell(dst, "__class__", &self.class);
        let args = std::iter::once(class).chain((0..parameters.len() as u32).map(|at| Src::Keep(Reg(at))));
        let result = code.intrinsic(dst, "dataclass_guard", args);
        code.give(result);
        self.finish(code, name)
    }
}

/// A method that every dataclass can share, since it just passes its arguments to an intrinsic.
pub fn shared(name: &str, parameters: &[&str], has_keywords: bool, intrinsic: &str) -> PyResult<Ref<Function>> {
    let mut code = Assembler::new(parameters.iter().copied(), has_keywords.into());
    if has_keywords {
        code.collect_keywords();
    }
    let dst = code.register();
    let result = code.intrinsic(dst, intrinsic, (0..parameters.len() as u32).map(|at| Src::Keep(Reg(at))));
    code.give(result);
    code.finish(None, name, &Dict::empty())
}

#[members(INTRINSICS)]
impl Support {
    /// Assigns attributes past the `__setattr__` of a frozen class.
    fn dataclass_fill(vm: &mut Vm, instance: &Value, names: &Ref<Tuple>, #[rest] values: &[Value]) -> PyResult<()> {
        for (name, value) in names.iter().filter_map(Value::downcast).zip(values) {
            let step = vm.start_object_set_attr(instance, name, Some(value.clone()));
            vm.finish(step)?;
        }
        Ok(())
    }

    fn dataclass_guard(vm: &mut Vm, class: &Ref<Type>, instance: &Value, name: &Ref<Str>, value: Given<Value>) -> Step {
        let (verb, method) =
            if value.0.is_some() { ("assign to", s!("__setattr__")) } else { ("delete", s!("__delattr__")) };
        if instance.has_class(class) || real_fields(class).into_iter().flatten().any(|field| field.name().equals(name))
        {
            return Err(error!(FROZEN_INSTANCE_ERROR, "cannot {verb} field {}", vm.repr(name.as_value())?));
        }
        let next = instance
            .class()
            .lookup_after(class, method)
            .ok_or_else(|| type_error!("the object is no '{}'", class.name()))?;
        let args: Vec<Value> = std::iter::once(name.into()).chain(value.0).collect();
        vm.start_class_function(next, instance, Args::new(&args))
    }

    fn dataclass_repr(vm: &mut Vm, instance: &Value, names: &Ref<Tuple>) -> PyResult<Ref<Str>> {
        let shown = vm.unless_cyclic(instance, |vm| {
            let mut text = [instance.class().qualname().as_bytes(), b"("].concat();
            for (index, name) in names.iter().filter_map(Value::downcast::<Str>).enumerate() {
                let (value, separator) = (vm.get_attr(instance, name)?, if index > 0 { ", " } else { "" });
                let value = vm.repr(&value)?;
                vm.charge_bytes(value.byte_len())?;
                [separator.as_bytes(), name.as_bytes(), b"=", value.as_bytes()]
                    .iter()
                    .try_for_each(|part| text.add_all(part))?;
            }
            text.add(b')').map(|()| Str::from_text(&text))
        })?;
        Ok(shown.unwrap_or_else(|| s!("...").clone()))
    }

    fn dataclass_hash(vm: &mut Vm, values: &Value) -> PyResult<i64> {
        vm.hash(values)
    }

    fn dataclass_state(vm: &mut Vm, instance: &Value) -> PyResult<Vec<Value>> {
        real_fields(&instance.class()).into_iter().flatten().map(|field| vm.get_attr(instance, &field.name())).collect()
    }

    fn dataclass_restore(vm: &mut Vm, instance: &Value, state: Items) -> PyResult<()> {
        let names = Tuple::from_items(real_fields(&instance.class()).unwrap_or_default().iter().map(Field::name))?;
        Self::dataclass_fill(vm, instance, &names, &state.0)
    }
}

#[members(DATACLASSES)]
impl InitAnnotations {
    /// The `__annotate__` of an `__init__`, which is bound to the cell of its class.
    fn _annotate_init(vm: &mut Vm, class: &Ref<ClosureCell>, format: Value) -> Step {
        let class = Value::from(class.get());
        let mut fields = class.downcast::<Type>().and_then(|class| all_fields(class)).unwrap_or_default();
        fields.retain(|field| field.role() != Role::ClassVar);
        let names: Vec<_> = flagged(vm, &fields, Members::INIT, true)?.iter().map(Field::name).collect();
        let make = vm.import_attr(LIBRARY, s!("_make_annotate_function"))?;
        let annotate = vm.call(&make, &[class, "__init__".into(), names.into(), Value::none()])?;
        vm.start_call(&annotate, &[format])
    }
}
