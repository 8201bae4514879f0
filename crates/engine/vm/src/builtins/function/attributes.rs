//! What programs see of functions, bound methods and cells.

use super::{CELL, ClosureCell, FUNCTION, METHOD, Method};
use crate::builtins::annotations;
use crate::builtins::descriptor::{reduce_to_getattr, start_get};
use crate::object::Payload;
use crate::prelude::*;

fn required<T: Payload>(value: Given<Value>, attribute: &str, kind: &str) -> PyResult<Ref<T>> {
    value.0.and_then(|value| value.into_ref().ok()).ok_or_else(|| type_error!("{attribute} must be set to a {kind}"))
}

/// As [`required`], but `None` and `del` empty the attribute.
fn optional<T: Payload>(value: Given<Value>, attribute: &str, kind: &str) -> PyResult<Option<Ref<T>>> {
    value.0.filter(|value| !value.is_none()).map(|value| required(Given(Some(value)), attribute, kind)).transpose()
}

fn checked_closure(code: &Code, closure: Option<&Value>) -> PyResult<Option<Ref<Tuple>>> {
    let (name, wanted) = (&code.bytecode.name, code.bytecode.free_names.len());
    let cells = match closure.map(Value::downcast::<Tuple>) {
        None if wanted == 0 => return Ok(None),
        None => return Err(type_error!("arg 5 (closure) must be tuple")),
        Some(cells) => cells.ok_or_else(|| type_error!("arg 5 (closure) must be None or tuple"))?,
    };
    if cells.len() != wanted {
        return Err(value_error!("{name} requires closure of length {wanted}, not {}", cells.len()));
    }
    match cells.iter().find(|cell| cell.exact::<ClosureCell>().is_none()) {
        Some(other) => Err(type_error!("arg 5 (closure) expected cell, found {}", other.type_name())),
        None => Tuple::from_slice(cells).map(Some),
    }
}

fn argument<T: Payload>(value: Option<&Value>, problem: &str) -> PyResult<Option<Ref<T>>> {
    value.map(|value| value.downcast().cloned().ok_or_else(|| type_error!("{problem}"))).transpose()
}

#[members(FUNCTION)]
impl FunctionAttributes {
    fn __new__(
        _cls: &Value,
        #[named] code: &Ref<Code>,
        #[named] globals: &Ref<Dict>,
        #[named] name: Option<&Value>,
        #[named] argdefs: Option<&Value>,
        #[named] closure: Option<&Value>,
        #[named] kwdefaults: Option<&Value>,
    ) -> PyResult<Ref<Function>> {
        let function = Function::new(Code::bind(code, globals), checked_closure(code, closure)?);
        if let Some(name) = argument::<Str>(name, "arg 3 (name) must be None or string")? {
            function.set_detail(s!("__name__"), name.into())?;
        }
        function.defaults.set(argument(argdefs, "arg 4 (defaults) must be None or tuple")?);
        if code.bytecode.scope == montane_bytecode::Scope::Namespace {
            // What `compile` makes takes its locals as an argument.
            function.defaults.set(Some(tuple![globals]));
        }
        function.keyword_defaults.set(argument(kwdefaults, "arg 6 (kwdefaults) must be None or dict")?);
        Ok(function)
    }

    /// Call self as a function.
    fn __call__(vm: &mut Vm, this: &Value, args: Args<'_>) -> Step {
        vm.start_call_with(this, args)
    }

    fn __get__(vm: &mut Vm, this: &Value, instance: Option<&Value>, owner: Option<&Value>) -> Step {
        start_get(vm, this, instance, owner)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Function>) -> PyResult<String> {
        Ok(format!("<function {} at {:#x}>", vm.str(&this.qualname())?, this.as_value().id()))
    }

    #[getter]
    fn __name__(this: &Ref<Function>) -> Value {
        this.name()
    }

    #[setter]
    fn set___name__(this: &Ref<Function>, name: Given<Value>) -> PyResult<()> {
        this.set_detail(s!("__name__"), required::<Str>(name, "__name__", "string object")?.into())
    }

    #[getter]
    fn __qualname__(this: &Ref<Function>) -> Value {
        this.qualname()
    }

    #[setter]
    fn set___qualname__(this: &Ref<Function>, name: Given<Value>) -> PyResult<()> {
        this.set_detail(s!("__qualname__"), required::<Str>(name, "__qualname__", "string object")?.into())
    }

    #[getter]
    fn __doc__(this: &Ref<Function>) -> Option<Value> {
        let written =
            || this.code().bytecode.doc.as_deref().filter(|doc| montane_text::utf8::is_valid(doc)).map(Str::from_text);
        this.detail(s!("__doc__")).or_else(|| written().map(Value::from))
    }

    #[setter]
    fn set___doc__(this: &Ref<Function>, doc: Given<Value>) -> PyResult<()> {
        this.set_detail(s!("__doc__"), doc.0.into())
    }

    #[getter]
    fn __module__(this: &Ref<Function>) -> Option<Value> {
        this.detail(s!("__module__")).or_else(|| this.code().globals().get_name(s!("__name__")))
    }

    #[setter]
    fn set___module__(this: &Ref<Function>, module: Given<Value>) -> PyResult<()> {
        this.set_detail(s!("__module__"), module.0.into())
    }

    #[getter]
    fn __code__(this: &Ref<Function>) -> Ref<Code> {
        this.code()
    }

    #[setter]
    fn set___code__(vm: &mut Vm, this: &Ref<Function>, code: Given<Value>) -> PyResult<()> {
        let code = required::<Code>(code, "__code__", "code object")?;
        let (cells, wanted) = (this.closure.as_ref().map_or(0, |cells| cells.len()), code.bytecode.free_names.len());
        if cells != wanted {
            let name = vm.str(&this.name())?;
            return Err(value_error!("{name}() requires a code object with {cells} free vars, not {wanted}"));
        }
        // These are read from the code until they are assigned.
        this.set_detail(s!("__name__"), this.name())?;
        this.set_detail(s!("__qualname__"), this.qualname())?;
        this.set_detail(s!("__doc__"), Self::__doc__(this).into())?;
        this.set_code(&code)
    }

    #[getter]
    fn __globals__(this: &Ref<Function>) -> Ref<Dict> {
        this.code().globals()
    }

    #[getter]
    fn __builtins__(vm: &mut Vm, this: &Ref<Function>) -> PyResult<Value> {
        crate::builtins::frame::builtins_of(vm, &this.code())
    }

    #[getter]
    fn __closure__(this: &Ref<Function>) -> Option<Ref<Tuple>> {
        this.closure.clone().filter(|cells| !cells.is_empty())
    }

    #[getter]
    fn __defaults__(this: &Ref<Function>) -> Option<Ref<Tuple>> {
        this.defaults.get()
    }

    #[setter]
    fn set___defaults__(this: &Ref<Function>, defaults: Given<Value>) -> PyResult<()> {
        optional(defaults, "__defaults__", "tuple object").map(|defaults| this.defaults.set(defaults))
    }

    #[getter]
    fn __kwdefaults__(this: &Ref<Function>) -> Option<Ref<Dict>> {
        this.keyword_defaults.get()
    }

    #[setter]
    fn set___kwdefaults__(this: &Ref<Function>, defaults: Given<Value>) -> PyResult<()> {
        optional(defaults, "__kwdefaults__", "dict object").map(|defaults| this.keyword_defaults.set(defaults))
    }

    #[getter]
    fn __annotate__(this: &Ref<Function>) -> Option<Value> {
        this.annotate.get()
    }

    #[setter]
    fn set___annotate__(vm: &mut Vm, this: &Ref<Function>, annotate: Given<Value>) -> PyResult<()> {
        let annotate = annotations::assigned_annotate(vm, annotate, "__annotate__ cannot be deleted")?;
        if annotate.is_some() && this.detail(s!("__annotations__")).is_some() {
            this.set_detail(s!("__annotations__"), Value::none())?;
        }
        this.annotate.set(annotate);
        Ok(())
    }

    #[getter]
    fn __annotations__(vm: &mut Vm, this: &Ref<Function>) -> Step {
        match this.detail(s!("__annotations__")).filter(|known| !known.is_none()) {
            Some(known) => Ok(Flow::ready(known)),
            None => annotations::start_evaluate(vm, this.as_value()),
        }
    }

    #[setter]
    fn set___annotations__(this: &Ref<Function>, annotations: Given<Value>) -> PyResult<()> {
        this.set_detail(
            s!("__annotations__"),
            optional::<Dict>(annotations, "__annotations__", "dict object")?.into(),
        )?;
        this.annotate.set(None);
        Ok(())
    }

    #[getter]
    fn __type_params__(this: &Ref<Function>) -> Value {
        this.detail(s!("__type_params__")).unwrap_or_else(|| Tuple::empty().into())
    }

    #[setter]
    fn set___type_params__(this: &Ref<Function>, params: Given<Value>) -> PyResult<()> {
        this.set_detail(s!("__type_params__"), required::<Tuple>(params, "__type_params__", "tuple")?.into())
    }
}

#[members(METHOD)]
impl MethodAttributes {
    fn __new__(vm: &mut Vm, _cls: &Value, function: Value, instance: Value) -> PyResult<Value> {
        if !vm.is_callable(&function) {
            return Err(type_error!("first argument must be callable"));
        }
        if instance.is_none() {
            Err(type_error!("instance must not be None"))
        } else {
            Ok(Method::bind(function, instance))
        }
    }

    /// Call self as a function.
    fn __call__(vm: &mut Vm, this: &Value, args: Args<'_>) -> Step {
        vm.start_call_with(this, args)
    }

    fn __get__(this: Value, _instance: &Value, _owner: Option<&Value>) -> Value {
        this
    }

    fn __getattr__(vm: &mut Vm, this: &Ref<Method>, name: &Ref<Str>) -> Step {
        vm.start_get_attr(&this.function, name)
    }

    fn __eq__(vm: &mut Vm, this: &Ref<Method>, other: &Value) -> PyResult<Value> {
        let Some(other) = other.exact::<Method>() else { return Ok(Value::not_implemented()) };
        Ok((this.receiver.is(&other.receiver) && vm.eq(&this.function, &other.function)?).into())
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Method>) -> PyResult<i64> {
        Ok((this.receiver.id().rotate_right(4) as i64 ^ vm.hash(&this.function)?) >> 3)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Method>) -> PyResult<String> {
        let name = match vm.find_attr(&this.function, s!("__qualname__"))? {
            None => vm.find_attr(&this.function, s!("__name__"))?,
            qualname => qualname,
        };
        let name = name.and_then(|name| name.into_ref::<Str>().ok()).unwrap_or_else(|| s!("?").clone());
        Ok(format!("<bound method {name} of {}>", vm.repr(&this.receiver)?))
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<Method>) -> PyResult<Value> {
        let name = vm.get_attr(&this.function, s!("__name__"))?;
        reduce_to_getattr(vm, this.receiver.clone(), name)
    }

    #[getter]
    fn __func__(this: &Ref<Method>) -> Value {
        this.function.clone()
    }

    #[getter]
    fn __self__(this: &Ref<Method>) -> Value {
        this.receiver.clone()
    }

    #[getter]
    fn __doc__(vm: &mut Vm, this: &Ref<Method>) -> Step {
        vm.start_get_attr(&this.function, s!("__doc__"))
    }
}

/// Cells compare as their contents do, and an empty one comes first.
fn compare_cells(vm: &mut Vm, op: CompareOp, this: &Ref<ClosureCell>, other: &Value) -> Step {
    let Some(other) = other.exact::<ClosureCell>() else { return Ok(Flow::ready(Value::not_implemented())) };
    match (this.get(), other.get()) {
        (Some(left), Some(right)) => vm.start_compare(op, &left, &right),
        (left, right) => Ok(Flow::ready(op.holds(Some(left.is_some().cmp(&right.is_some()))))),
    }
}

#[members(CELL)]
impl CellAttributes {
    fn __new__(_cls: &Value, contents: Given<Value>) -> Ref<ClosureCell> {
        ClosureCell::new(contents.0)
    }

    fn __repr__(this: &Ref<ClosureCell>) -> String {
        let contents = this.get().map(|it| format!("{} object at {:#x}", it.type_name(), it.id()));
        format!("<cell at {:#x}: {}>", this.as_value().id(), contents.as_deref().unwrap_or("empty"))
    }

    fn __eq__(vm: &mut Vm, this: &Ref<ClosureCell>, other: &Value) -> Step {
        compare_cells(vm, CompareOp::Eq, this, other)
    }

    fn __lt__(vm: &mut Vm, this: &Ref<ClosureCell>, other: &Value) -> Step {
        compare_cells(vm, CompareOp::Lt, this, other)
    }

    fn __le__(vm: &mut Vm, this: &Ref<ClosureCell>, other: &Value) -> Step {
        compare_cells(vm, CompareOp::Le, this, other)
    }

    #[constant]
    fn __hash__() {}

    #[getter]
    fn cell_contents(this: &Ref<ClosureCell>) -> PyResult<Value> {
        this.get().ok_or_else(|| value_error!("Cell is empty"))
    }

    #[setter]
    fn set_cell_contents(this: &Ref<ClosureCell>, contents: Given<Value>) {
        this.set(contents.0);
    }
}
