//! Functions, bound methods and closure cells.

mod attributes;
mod code;
pub mod natives;

use crate::object::Kind;
use crate::prelude::*;

/// A Python function. Its globals are those of its code.
#[derive(State)]
#[state(check = Function::own_details)]
pub struct Function {
    pub(crate) code: Slot<Ref<Code>>,
    /// A tuple of cells.
    pub closure: Option<Ref<Tuple>>,
    /// `__defaults__`
    pub defaults: Slot<Option<Ref<Tuple>>>,
    /// `__kwdefaults__`
    pub keyword_defaults: Slot<Option<Ref<Dict>>>,
    /// `__annotate__`
    pub annotate: Slot<Option<Value>>,
    /// What few functions have, by attribute name: `__type_params__`, and an assigned `__name__` or `__doc__`.
    details: Slot<Option<Ref<Dict>>>,
}

class!(
    /// The class `function`.
    pub FUNCTION: Function = ClassDef::new("function").kind(Kind::Function).hidden().dict().weak()
);

impl Function {
    /// `code` must be bound to its globals, with [`Code::bind`].
    #[inline(always)]
    pub fn new(code: Ref<Code>, closure: Option<Ref<Tuple>>) -> Ref<Self> {
        Ref::new(Self {
            code: Slot::new(code),
            closure,
            defaults: Slot::default(),
            keyword_defaults: Slot::default(),
            annotate: Slot::default(),
            details: Slot::default(),
        })
    }

    /// `__code__`
    #[inline]
    pub fn code(&self) -> Ref<Code> {
        self.code.get()
    }

    /// Assigns `__code__`.
    pub fn set_code(&self, code: &Ref<Code>) -> PyResult<()> {
        let old = self.code();
        self.keep_alive(&old)?;
        self.code.set(Code::bind(code, &old.globals()));
        Ok(())
    }

    /// A frame borrows its code from its function, so code that may still be running stays with it.
    pub(crate) fn keep_alive(&self, code: &Ref<Code>) -> PyResult<()> {
        self.set_detail(s!("retired code"), (code, self.detail(s!("retired code"))).into())
    }

    /// The details keep running code alive, so a dump must not share their dict with the program.
    fn own_details(&self) -> bool {
        let copy = self.details.take().map(|details| details.table().try_clone().map(Dict::from_table));
        copy.transpose().map(|copy| self.details.set(copy)).is_ok()
    }

    #[inline]
    pub(crate) fn has_details(&self) -> bool {
        self.details.get().is_some()
    }

    /// What [`Self::set_detail`] stored under `name`.
    pub fn detail(&self, name: &Ref<Str>) -> Option<Value> {
        self.details.get()?.get_name(name)
    }

    /// Stores one of the attributes that few functions have, outside `__dict__`.
    pub fn set_detail(&self, name: &Ref<Str>, value: Value) -> PyResult<()> {
        let details = self.details.get().unwrap_or_else(Dict::empty);
        self.details.set(Some(details.clone()));
        details.set_name(name, value)
    }

    /// `__name__`
    pub fn name(&self) -> Value {
        self.detail(s!("__name__")).unwrap_or_else(|| (*self.code().bytecode.name).into())
    }

    /// `__qualname__`
    pub fn qualname(&self) -> Value {
        self.detail(s!("__qualname__")).unwrap_or_else(|| (*self.code().bytecode.qualname).into())
    }
}

/// A callable bound to its first argument.
#[derive(State)]
pub struct Method {
    /// `__func__`
    pub function: Value,
    /// `__self__`
    pub receiver: Value,
}

class!(
    /// The class `method`.
    pub METHOD: Method = ClassDef::new("method").kind(Kind::Method).hidden().weak()
);

impl Method {
    /// A bound method, which calls `function` with `receiver` first.
    #[inline]
    pub fn bind(function: Value, receiver: Value) -> Value {
        Ref::new(Self { function, receiver }).into()
    }
}

/// A variable that closures share.
#[derive(State)]
pub struct ClosureCell(pub(crate) Slot);

class!(
    /// The class `cell`.
    pub CELL: ClosureCell = ClassDef::new("cell").kind(Kind::Cell).hidden()
);

impl ClosureCell {
    /// A cell, which is unbound for `None`.
    #[inline]
    pub fn new(contents: Option<Value>) -> Ref<Self> {
        Ref::new(Self(Slot::new(contents.unwrap_or_else(Value::empty))))
    }

    /// The contents, or `None` while the variable is unbound.
    #[inline]
    pub fn get(&self) -> Option<Value> {
        Some(self.0.get()).filter(|value| !value.is_empty())
    }

    /// Assigns the variable, or unbinds it for `None`.
    #[inline]
    pub fn set(&self, contents: Option<Value>) {
        self.0.set(contents.unwrap_or_else(Value::empty));
    }
}
