//! `BaseException`

use super::{Exception, Traceback, details};
use crate::builtins::BUILTINS;
use crate::prelude::*;

/// `exception.add_note(note)`
pub fn add_note(vm: &mut Vm, exception: &Ref<Exception>, note: Value) -> PyResult<()> {
    match vm.find_attr(exception.as_value(), s!("__notes__"))? {
        Some(notes) => {
            notes.downcast::<List>().ok_or_else(|| type_error!("Cannot add note: __notes__ is not a list"))?.push(note)
        }
        None => vm.set_attr(exception.as_value(), s!("__notes__"), vec![note]),
    }
}

pub(super) fn refuse_keywords(this: &Value, args: Args<'_>) -> PyResult<()> {
    if args.has_keywords() { Err(type_error!("{}() takes no keyword arguments", this.type_name())) } else { Ok(()) }
}

/// Assigns `args`, which `__new__` has usually set to the same.
#[inline]
pub(super) fn set_args(this: &Exception, args: &[Value]) -> PyResult<()> {
    let old = this.args.get();
    if old.len() != args.len() || old.iter().zip(args).any(|(old, new)| !old.is(new)) {
        this.args.set(Tuple::from_slice(args)?);
    }
    Ok(())
}

pub(super) fn start_str(vm: &mut Vm, this: &Exception) -> Step {
    let args = this.args.get();
    match &args[..] {
        [] => Ok(Flow::ready(Str::empty())),
        [only] => vm.start_str(only),
        _ => vm.start_str(args.as_value()),
    }
}

/// A result of `__reduce__`, whose state is the instance's attributes and the `named` members that are set.
pub(super) fn reduction(this: &Ref<Exception>, args: Ref<Tuple>, named: &[(&Ref<Str>, usize)]) -> PyResult<Value> {
    let (this, state) = (this.as_value(), Dict::empty());
    if let Some(own) = this.existing_dict().or_else(|| this.instance_attrs().first().and(this.instance_dict())) {
        state.table_mut().copy_from(&own.table())?;
    }
    for &(name, member) in named {
        this.member(member).filter(|value| !value.is_none()).map(|value| state.set_name(name, value)).transpose()?;
    }
    Ok(if state.is_empty() { (this.class(), args).into() } else { (this.class(), args, state).into() })
}

fn linked_exception(value: Given<Value>, role: &str) -> PyResult<Option<Ref<Exception>>> {
    let value = value.0.ok_or_else(|| type_error!("__{role}__ may not be deleted"))?;
    let wrong = |_| type_error!("exception {role} must be None or derive from BaseException");
    (!value.is_none()).then(|| value.into_ref().map_err(wrong)).transpose()
}

#[members(exc::BASE_EXCEPTION)]
impl ExceptionMethods {
    fn __new__(cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<Exception>> {
        let this = Ref::with_class(cls, Exception::new(Tuple::from_slice(args.positional())?))?;
        if cls.member_count() > 0 {
            details::clear(this.as_value());
        }
        Ok(this)
    }

    fn __init__(this: &Ref<Exception>, args: Args<'_>) -> PyResult<()> {
        refuse_keywords(this.as_value(), args)?;
        set_args(this, args.values())
    }

    fn __str__(vm: &mut Vm, this: &Ref<Exception>) -> Step {
        start_str(vm, this)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Exception>) -> PyResult<Ref<Str>> {
        let (name, args) = (this.as_value().class().name(), this.args.get());
        let (open, shown, close) = match &args[..] {
            [only] => (s!("("), vm.repr(only)?, s!(")")),
            _ => (s!(""), vm.repr(args.as_value())?, s!("")),
        };
        Str::concat([&*name, open, &shown, close].into_iter(), 0)
    }

    /// Helper for pickle.
    fn __reduce__(this: &Ref<Exception>) -> PyResult<Value> {
        reduction(this, this.args.get(), &[])
    }

    fn __setstate__(vm: &mut Vm, this: &Value, state: Option<&Value>) -> PyResult<()> {
        let Some(state) = state else { return Ok(()) };
        let state =
            state.downcast::<Dict>().ok_or_else(|| type_error!("state is not a dictionary"))?.table().try_clone()?;
        vm.charge(state.len())?;
        state.iter().try_for_each(|(name, value)| vm.set_attr(this, crate::ops::attribute_name(name)?, value))
    }

    /// Set self.__traceback__ to tb and return self.
    fn with_traceback(this: &Ref<Exception>, tb: Value) -> PyResult<Ref<Exception>> {
        Self::set___traceback__(this, Given(Some(tb))).map(|()| this.clone())
    }

    /// Add a note to the exception
    fn add_note(vm: &mut Vm, this: &Ref<Exception>, note: &Ref<Str>) -> PyResult<()> {
        add_note(vm, this, note.into())
    }

    #[getter]
    fn args(this: &Ref<Exception>) -> Ref<Tuple> {
        this.args.get()
    }

    #[setter]
    fn set_args(vm: &mut Vm, this: &Ref<Exception>, args: Given<&Value>) -> PyResult<()> {
        let args = vm.collect(args.0.ok_or_else(|| type_error!("args may not be deleted"))?)?;
        details::settle(this.as_value());
        set_args(this, &args)
    }

    #[getter]
    fn __traceback__(this: &Ref<Exception>) -> Option<Ref<Traceback>> {
        this.traceback.get()
    }

    #[setter]
    fn set___traceback__(this: &Ref<Exception>, traceback: Given<Value>) -> PyResult<()> {
        let traceback = traceback.0.ok_or_else(|| type_error!("__traceback__ may not be deleted"))?;
        let wrong = |_| type_error!("__traceback__ must be a traceback or None");
        this.traceback.set((!traceback.is_none()).then(|| traceback.into_ref().map_err(wrong)).transpose()?);
        Ok(())
    }

    #[getter]
    fn __context__(this: &Ref<Exception>) -> Option<Ref<Exception>> {
        this.context.get()
    }

    #[setter]
    fn set___context__(this: &Ref<Exception>, context: Given<Value>) -> PyResult<()> {
        linked_exception(context, "context").map(|context| this.context.set(context))
    }

    #[getter]
    fn __cause__(this: &Ref<Exception>) -> Option<Ref<Exception>> {
        this.cause.get()
    }

    #[setter]
    fn set___cause__(this: &Ref<Exception>, cause: Given<Value>) -> PyResult<()> {
        this.cause.set(linked_exception(cause, "cause")?);
        this.suppress_context.set(true);
        Ok(())
    }

    #[getter]
    fn __suppress_context__(this: &Ref<Exception>) -> bool {
        this.suppress_context.get()
    }

    #[setter]
    fn set___suppress_context__(this: &Ref<Exception>, suppress: Given<&Value>) -> PyResult<()> {
        let suppress = suppress.0.ok_or_else(|| type_error!("can't delete numeric/char attribute"))?;
        this.suppress_context.set(suppress.as_bool().ok_or_else(|| type_error!("attribute value type must be bool"))?);
        Ok(())
    }
}

#[members(BUILTINS)]
impl FormerNames {
    #[constant]
    #[alias("EnvironmentError")]
    fn IOError() -> &'static Class {
        &exc::OS_ERROR
    }
}
