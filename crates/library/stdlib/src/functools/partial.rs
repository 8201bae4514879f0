//! `partial` and `Placeholder`

use montane_vm::prelude::objects::{Method, dotted_name};
use montane_vm::prelude::sequence::Shown;
use montane_vm::prelude::*;

use super::FUNCTOOLS;

#[derive(State)]
pub struct Partial {
    function: Slot,
    args: Slot<Ref<Tuple>>,
    keywords: Slot<Ref<Dict>>,
}

class!(pub PARTIAL: Partial = ClassDef::new("functools.partial").doc("A function with some of its arguments given already.").subclassable().dict().weak());
class_getitem!(PARTIAL, PartialAlias);

#[derive(Default, State)]
struct Placeholder;

class!(PLACEHOLDER: Placeholder = ClassDef::new("functools._PlaceholderType"));

fn is_placeholder(value: &Value) -> bool {
    value.exact::<Placeholder>().is_some()
}

fn refuse_trailing_placeholder(args: &[Value]) -> PyResult<()> {
    if args.last().is_some_and(is_placeholder) {
        Err(type_error!("trailing Placeholders are not allowed"))
    } else {
        Ok(())
    }
}

/// `bound` with its placeholders filled from `given`, and then the rest of `given`.
fn merge(bound: &[Value], given: &[Value]) -> PyResult<HeapVec<Value>> {
    let (mut merged, mut rest) = (HeapVec::new(), given.iter());
    merged.grow(bound.len() + given.len())?;
    merged.extend(bound.iter().map(|arg| is_placeholder(arg).then(|| rest.next()).flatten().unwrap_or(arg).clone()));
    merged.add_all(rest.as_slice()).map(|()| merged)
}

/// Writes arguments as a call would have them.
pub fn show_call<'a>(
    vm: &mut Vm,
    shown: &mut Shown,
    args: impl Iterator<Item = &'a Value>,
    keywords: &Dict,
) -> PyResult<()> {
    let mut separator = "";
    for arg in args {
        shown.text(std::mem::replace(&mut separator, ", "))?;
        shown.repr(vm, arg)?;
    }
    keywords.each(vm, |vm, entry| {
        shown.text(std::mem::replace(&mut separator, ", "))?;
        let name = vm.str(&entry.key)?;
        shown.str(vm, &name)?;
        shown.text("=")?;
        shown.repr(vm, &entry.value)
    })
}

/// The `__get__` of something that binds as a function does.
pub(super) fn bind(this: Value, instance: Option<Value>) -> Value {
    match instance {
        Some(instance) => Method::bind(this, instance),
        None => this,
    }
}

impl Partial {
    pub fn new(function: Value, args: Ref<Tuple>, keywords: Ref<Dict>) -> Self {
        Self { function: Slot::new(function), args: Slot::new(args), keywords: Slot::new(keywords) }
    }

    /// The bound keywords, overridden by `more`.
    fn keywords_with(&self, vm: &mut Vm, more: Keywords<'_>) -> PyResult<Ref<Dict>> {
        let all = self.keywords.get().copy(vm)?;
        more.iter().try_for_each(|(name, value)| all.set_name(name, value)).map(|()| all)
    }
}

#[members(PARTIAL)]
impl PartialMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<Partial>> {
        let (function, args) =
            args.split_first().ok_or_else(|| type_error!("type 'partial' takes at least one argument"))?;
        if !vm.is_callable(function) {
            return Err(type_error!("the first argument must be callable"));
        }
        refuse_trailing_placeholder(args.positional())?;
        if args.keywords().iter().any(|(_, value)| is_placeholder(value)) {
            return Err(type_error!("Placeholder cannot be passed as a keyword argument"));
        }
        let is_plain = || !function.class().overrides(&PARTIAL, s!("__call__")) && function.instance_attrs().is_empty();
        let partial = match function.downcast::<Partial>().filter(|_| is_plain()) {
            Some(inner) => {
                let merged = Tuple::from_items(merge(&inner.args.get(), args.positional())?)?;
                Partial::new(inner.function.get(), merged, inner.keywords_with(vm, args.keywords())?)
            }
            None => Partial::new(function.clone(), Tuple::from_slice(args.positional())?, args.keywords().to_dict()?),
        };
        Ref::with_class(cls, partial)
    }

    fn __call__(vm: &mut Vm, this: &Ref<Partial>, args: Args<'_>) -> Step {
        let (function, bound, keywords) = (this.function.get(), this.args.get(), this.keywords.get());
        if let ([only], true) = (&bound[..], keywords.is_empty()) {
            return vm.start_call_bound(&function, only, args);
        }
        vm.charge_items(bound.len() + keywords.len())?;
        let (holes, given) = (bound.iter().filter(|arg| is_placeholder(arg)).count(), args.positional().len());
        if given < holes {
            return Err(type_error!(
                "missing positional arguments in 'partial' call; expected at least {holes}, got {given}"
            ));
        }
        let keywords = if args.has_keywords() { this.keywords_with(vm, args.keywords())? } else { keywords };
        let mut all = OwnedArgs { values: merge(&bound, args.positional())?, keywords: HeapVec::new() };
        for (name, value) in keywords.table().iter() {
            all.add_keyword(name.downcast().ok_or_else(|| type_error!("keywords must be strings"))?, value.clone())?;
        }
        vm.start_call_with(&function, all.args())
    }

    fn __get__(this: Value, instance: Option<Value>, _owner: Option<&Value>) -> Value {
        bind(this, instance)
    }

    #[getter]
    fn func(this: &Ref<Partial>) -> Value {
        this.function.get()
    }

    #[getter]
    fn args(this: &Ref<Partial>) -> Ref<Tuple> {
        this.args.get()
    }

    #[getter]
    fn keywords(this: &Ref<Partial>) -> Ref<Dict> {
        this.keywords.get()
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Partial>) -> PyResult<Ref<Str>> {
        let (function, args, keywords) = (this.function.get(), this.args.get(), this.keywords.get());
        vm.show(this.as_value(), [&format!("{}(", dotted_name(&this.as_value().class())), ")", "..."], |vm, shown| {
            show_call(vm, shown, std::iter::once(&function).chain(args.iter()), &keywords)
        })
    }

    fn __reduce__(this: &Ref<Partial>) -> Ref<Tuple> {
        let object = this.as_value();
        let attributes = if object.instance_attrs().is_empty() { None } else { object.instance_dict() };
        let state = tuple![this.function.get(), this.args.get(), this.keywords.get(), attributes];
        tuple![object.class(), (this.function.get(),), state]
    }

    fn __setstate__(vm: &mut Vm, this: &Ref<Partial>, state: &Value) -> PyResult<()> {
        let invalid = || type_error!("invalid partial state");
        let dict = |value: &Value| {
            if value.is_none() { Ok(Dict::empty()) } else { value.downcast().cloned().ok_or_else(invalid) }
        };
        let Some([function, args, keywords, attributes]) = state.downcast::<Tuple>().map(|state| &state[..]) else {
            return Err(invalid());
        };
        let args = args.downcast::<Tuple>().filter(|_| vm.is_callable(function)).ok_or_else(invalid)?;
        let (keywords, attributes) = (dict(keywords)?, dict(attributes)?);
        refuse_trailing_placeholder(args)?;
        this.keywords.set(if keywords.as_value().exact::<Dict>().is_some() { keywords } else { keywords.copy(vm)? });
        this.args.set(if args.as_value().exact::<Tuple>().is_some() { args.clone() } else { Tuple::from_slice(args)? });
        this.function.set(function.clone());
        this.as_value().set_instance_dict(attributes);
        Ok(())
    }
}

#[members(PLACEHOLDER)]
impl PlaceholderMethods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, args: Args<'_>) -> PyResult<Value> {
        if !args.values().is_empty() {
            return Err(type_error!("PlaceholderType takes no arguments"));
        }
        Ok(vm.state::<Placeholder>().into())
    }

    #[alias("__reduce__")]
    fn __repr__(_this: &Value) -> &'static str {
        "Placeholder"
    }
}

#[members(FUNCTOOLS)]
impl PlaceholderConstant {
    #[constant]
    fn Placeholder(vm: &mut Vm) -> Value {
        vm.state::<Placeholder>().into()
    }
}
