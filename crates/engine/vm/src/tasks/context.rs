//! Context variables.

use std::cell::Cell;

use crate::prelude::*;

module!(
    pub CONTEXT_VARS = ModuleDef::new("_contextvars").doc("Context variables.")
);

/// Which context is current. `None` stands for an empty one that nothing has asked for yet, so that tasks which use
/// no variables need no contexts.
#[derive(Default, State)]
pub(super) struct Contexts {
    pub current: Slot<Option<Ref<Context>>>,
}

class!(CONTEXTS: Contexts = ClassDef::new("@contexts").hidden());

impl Contexts {
    /// The context for a new task or callback.
    #[inline]
    pub fn inherited(&self) -> Option<Ref<Context>> {
        self.current.get().filter(|context| !context.values.get().is_empty()).map(|context| context.copy())
    }
}

/// Copies share their dict until one of them changes.
#[derive(State)]
pub struct Context {
    values: Slot<Ref<Dict>>,
    entered: Cell<bool>,
}

class!(CONTEXT: Context = ClassDef::new("_contextvars.Context").weak().mapping());

impl Context {
    fn holding(values: Ref<Dict>) -> Ref<Self> {
        Ref::new(Self { values: Slot::new(values), entered: Cell::new(false) })
    }

    /// The context in `slot`, made now if it was left implicit.
    pub(super) fn force(slot: &Slot<Option<Ref<Self>>>) -> Ref<Self> {
        let context = slot.get().unwrap_or_else(|| Self::holding(Dict::empty()));
        slot.set(Some(context.clone()));
        context
    }

    fn copy(&self) -> Ref<Self> {
        Self::holding(self.values.get())
    }

    #[inline]
    fn get(&self, vm: &mut Vm, key: &Value) -> PyResult<Option<Value>> {
        if key.exact::<Variable>().is_none() {
            return Err(type_error!("a ContextVar key was expected, got {}", vm.repr(key)?));
        }
        self.get_early(key).map_or_else(|| self.values.get().get(vm, key), |value| Ok(Some(value)))
    }

    /// Few programs have more than a few variables, and finding one by identity saves hashing it.
    #[inline(always)]
    fn get_early(&self, key: &Value) -> Option<Value> {
        let values = self.values.get();
        let table = values.table();
        (0..4).find_map(|at| table.value_if_at(at, key)).cloned()
    }

    /// Sets or removes a variable, and gives its old value.
    fn replace(&self, vm: &mut Vm, variable: &Value, value: Option<Value>) -> PyResult<Option<Value>> {
        let shared = self.values.replace(Dict::empty());
        let is_own = shared.as_value().is_unique();
        self.values.set(shared.clone());
        if !is_own {
            vm.charge_items(shared.len())?;
            self.values.set(Dict::from_table(shared.table().try_clone()?));
        }
        let values = self.values.get();
        let Some(value) = value else { return values.remove(vm, variable) };
        let old = values.get(vm, variable)?;
        values.set(vm, variable, value).map(|()| old)
    }

    fn view(&self, vm: &mut Vm, name: &Ref<Str>) -> Step {
        vm.start_call_method(self.values.get().as_value(), name, &[])
    }
}

#[derive(State)]
struct Leave {
    context: Ref<Context>,
    outer: Option<Ref<Context>>,
}

resumable!(Leave, "contextvars.leave");

impl Sequel for Leave {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        self.context.entered.set(false);
        vm.state::<Contexts>().current.set(self.outer);
        outcome
    }
}

#[members(CONTEXT)]
impl ContextMethods {
    fn __new__(_cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<Context>> {
        if !args.values().is_empty() {
            return Err(type_error!("Context() does not accept any arguments"));
        }
        Ok(Context::holding(Dict::empty()))
    }

    /// Call a function in this context.
    fn run(vm: &mut Vm, this: &Ref<Context>, args: Args<'_>) -> Step {
        let missing = || type_error!("run() missing 1 required positional argument");
        let (function, args) = args.split_first().ok_or_else(missing)?;
        if this.entered.replace(true) {
            return Err(runtime_error!("cannot enter context: {} is already entered", vm.repr(this.as_value())?));
        }
        let outer = vm.state::<Contexts>().current.replace(Some(this.clone()));
        let step = vm.start_call_with(function, args);
        vm.then(step, Leave { context: this.clone(), outer })
    }

    fn copy(this: &Ref<Context>) -> Ref<Context> {
        this.copy()
    }

    fn get(vm: &mut Vm, this: &Ref<Context>, key: &Value, default: Option<Value>) -> PyResult<Option<Value>> {
        Ok(this.get(vm, key)?.or(default))
    }

    fn keys(vm: &mut Vm, this: &Ref<Context>) -> Step {
        this.view(vm, s!("keys"))
    }

    fn values(vm: &mut Vm, this: &Ref<Context>) -> Step {
        this.view(vm, s!("values"))
    }

    fn items(vm: &mut Vm, this: &Ref<Context>) -> Step {
        this.view(vm, s!("items"))
    }

    fn __iter__(vm: &mut Vm, this: &Ref<Context>) -> Step {
        this.view(vm, s!("__iter__"))
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Context>, key: &Value) -> PyResult<Value> {
        this.get(vm, key)?.ok_or_else(|| PyErr::new(&exc::KEY_ERROR, key))
    }

    fn __contains__(vm: &mut Vm, this: &Ref<Context>, key: &Value) -> PyResult<bool> {
        Ok(this.get(vm, key)?.is_some())
    }

    fn __len__(this: &Ref<Context>) -> usize {
        this.values.get().len()
    }

    fn __eq__(vm: &mut Vm, this: &Ref<Context>, other: &Value) -> PyResult<Value> {
        let Some(other) = other.exact::<Context>() else { return Ok(Value::not_implemented()) };
        vm.eq(this.values.get().as_value(), other.values.get().as_value()).map(Value::from)
    }

    #[constant]
    fn __hash__() {}
}

/// The payload of `contextvars.ContextVar`.
#[derive(State)]
pub struct Variable {
    name: Ref<Str>,
    default: Option<Value>,
}

class!(VARIABLE: Variable = ClassDef::new("_contextvars.ContextVar"));
class_getitem!(VARIABLE, VariableSubscript);

impl Variable {
    /// A variable with no default.
    pub fn new(name: Ref<Str>) -> Ref<Self> {
        Ref::new(Self { name, default: None })
    }

    /// The value in the current context, whatever the default.
    #[inline]
    pub fn get(vm: &mut Vm, this: &Ref<Self>) -> PyResult<Option<Value>> {
        vm.state::<Contexts>().current.get().map_or(Ok(None), |context| context.get(vm, this.as_value()))
    }

    /// As [`Self::get`], but `None` also if the variable is not among the first that were set.
    #[inline(always)]
    pub fn get_quickly(vm: &Vm, this: &Ref<Self>) -> Option<Value> {
        vm.find_state::<Contexts>()?.current.get()?.get_early(this.as_value())
    }

    /// `this.set(value)`, in the current context.
    pub fn set(vm: &mut Vm, this: &Ref<Self>, value: Value) -> PyResult<Ref<Token>> {
        let context = Context::force(&vm.state::<Contexts>().current);
        let old = context.replace(vm, this.as_value(), Some(value))?;
        Ok(Ref::new(Token { context, variable: this.clone(), old, used: Cell::new(false) }))
    }
}

#[members(VARIABLE)]
impl VariableMethods {
    fn __new__(
        vm: &mut Vm,
        _cls: &Ref<Type>,
        name: &Value,
        #[keyword] default: Given<Value>,
    ) -> PyResult<Ref<Variable>> {
        let text = name.downcast::<Str>().ok_or_else(|| type_error!("context variable name must be a str"))?;
        vm.hash(name)?;
        Ok(Ref::new(Variable { name: text.clone(), default: default.0 }))
    }

    #[getter]
    fn name(this: &Ref<Variable>) -> Ref<Str> {
        this.name.clone()
    }

    /// Return the value in the current context, or else a default.
    fn get(vm: &mut Vm, this: &Ref<Variable>, default: Given<Value>) -> PyResult<Value> {
        let value = Variable::get(vm, this)?.or(default.0).or_else(|| this.default.clone());
        value.ok_or_else(|| PyErr::new(&exc::LOOKUP_ERROR, this))
    }

    /// Set the value in the current context, and return a token that can restore the old one.
    fn set(vm: &mut Vm, this: &Ref<Variable>, value: Value) -> PyResult<Ref<Token>> {
        Variable::set(vm, this, value)
    }

    /// Restore the value from before the call that made the token.
    fn reset(vm: &mut Vm, this: &Ref<Variable>, token: &Value) -> PyResult<()> {
        match token.exact::<Token>() {
            Some(token) => Token::reset(vm, token, this),
            None => Err(type_error!("expected an instance of Token, got {}", vm.repr(token)?)),
        }
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Variable>) -> PyResult<String> {
        let name = vm.repr(this.name.as_value())?;
        let default = this.default.as_ref().map(|default| vm.repr(default)).transpose()?;
        let default = default.map(|default| format!(" default={default}")).unwrap_or_default();
        Ok(format!("<ContextVar name={name}{default} at {:#x}>", this.as_value().id()))
    }
}

#[derive(State)]
pub struct Token {
    context: Ref<Context>,
    variable: Ref<Variable>,
    old: Option<Value>,
    used: Cell<bool>,
}

class!(TOKEN: Token = ClassDef::new("_contextvars.Token"));
class_getitem!(TOKEN, TokenSubscript);

impl Token {
    fn reset(vm: &mut Vm, this: &Ref<Self>, variable: &Ref<Variable>) -> PyResult<()> {
        let (class, problem) = if this.used.get() {
            (&exc::RUNTIME_ERROR, "has already been used once")
        } else if !this.variable.is(variable) {
            (&exc::VALUE_ERROR, "was created by a different ContextVar")
        } else if !vm.state::<Contexts>().current.get().is_some_and(|current| current.is(&this.context)) {
            (&exc::VALUE_ERROR, "was created in a different Context")
        } else {
            this.used.set(true);
            return this.context.replace(vm, variable.as_value(), this.old.clone()).map(drop);
        };
        Err(PyErr::new(class, format!("{} {problem}", vm.repr(this.as_value())?)))
    }
}

#[derive(State)]
struct Missing;

class!(MISSING: Missing = ClassDef::new("Token.MISSING").hidden());

#[members(MISSING)]
impl MissingMethods {
    fn __repr__(_this: &Value) -> &'static str {
        "<Token.MISSING>"
    }
}

#[members(TOKEN)]
impl TokenMethods {
    fn __new__(_cls: &Ref<Type>, _args: Args<'_>) -> PyResult<()> {
        Err(runtime_error!("Tokens can only be created by ContextVars"))
    }

    #[constant]
    #[name("MISSING")]
    fn missing() -> Ref<Missing> {
        Ref::new(Missing)
    }

    #[getter]
    fn var(this: &Ref<Token>) -> Ref<Variable> {
        this.variable.clone()
    }

    #[getter]
    fn old_value(vm: &mut Vm, this: &Ref<Token>) -> PyResult<Value> {
        this.old.clone().map_or_else(|| vm.get_attr(TOKEN.as_value(), s!("MISSING")), Ok)
    }

    fn __enter__(this: Value) -> Value {
        this
    }

    fn __exit__(vm: &mut Vm, this: &Ref<Token>, _kind: &Value, _value: &Value, _traceback: &Value) -> PyResult<()> {
        Token::reset(vm, this, &this.variable)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Token>) -> PyResult<String> {
        let used = if this.used.get() { " used" } else { "" };
        Ok(format!("<Token{used} var={} at {:#x}>", vm.repr(this.variable.as_value())?, this.as_value().id()))
    }

    #[constant]
    fn __hash__() {}
}

#[members(CONTEXT_VARS)]
impl Functions {
    fn copy_context(vm: &mut Vm) -> Ref<Context> {
        Context::force(&vm.state::<Contexts>().current).copy()
    }
}
