//! What Python sees of generators and coroutines.

use super::{ASYNC_GENERATOR, COROUTINE, GENERATOR, Generator, Resume, Status};
use crate::builtins::exception::{Exception, Traceback};
use crate::prelude::*;

impl Vm {
    /// Warns if a method that throws was given a value apart from its class.
    pub(crate) fn warn_of_old_throw(&mut self, method: &str, value: Option<&Value>) -> PyResult<()> {
        value.map_or(Ok(()), |_| {
            let message = format!(
                "the (type, exc, tb) signature of {method}() is deprecated, use the single-arg signature instead."
            );
            self.warn(&exc::DEPRECATION_WARNING, &message)
        })
    }

    /// The exception that `raise value` raises; with `arguments`, that of `throw(value, arguments)`.
    pub(crate) fn instantiate_exception(
        &mut self,
        value: &Value,
        arguments: &[Value],
    ) -> PyResult<Option<Ref<Exception>>> {
        let Some(class) = value.downcast::<Type>().filter(|class| class.is_subclass(&exc::BASE_EXCEPTION)) else {
            return Ok(value.downcast().cloned());
        };
        self.call(value, arguments)?.into_ref().map(Some).map_err(|other| {
            let class = class.full_name();
            type_error!(
                "calling <class '{class}'> should have returned an instance of BaseException, not {}",
                other.type_name()
            )
        })
    }

    /// The exception that the arguments of a `throw` method stand for.
    pub(crate) fn thrown(&mut self, kind: &Value, value: Option<&Value>, traceback: Option<&Value>) -> PyResult<PyErr> {
        let not_traceback = || type_error!("throw() third argument must be a traceback object");
        let traceback = traceback.map(|it| it.downcast::<Traceback>().ok_or_else(not_traceback)).transpose()?;
        let exception = match (value, kind.downcast::<Type>()) {
            (Some(_), None) if kind.downcast::<Exception>().is_some() => {
                return Err(type_error!("instance exception may not have a separate value"));
            }
            (Some(value), Some(class)) if value.is_instance(class) => value.downcast().cloned(),
            (Some(value), _) => self
                .instantiate_exception(kind, value.downcast::<Tuple>().map_or(std::slice::from_ref(value), |it| it))?,
            (None, _) => self.instantiate_exception(kind, &[])?,
        };
        let exception = exception.ok_or_else(|| {
            type_error!("exceptions must be classes or instances deriving from BaseException, not {}", kind.type_name())
        })?;
        if let Some(traceback) = traceback {
            exception.traceback.set(Some(traceback.clone()));
        }
        Ok(exception.into())
    }
}

const NAME: usize = 0;
const QUALNAME: usize = 1;

fn qualname(this: &Ref<Generator>) -> Value {
    this.as_value().member(QUALNAME).unwrap_or_else(|| (*this.code.bytecode.qualname).into())
}

fn rename(this: &Value, member: usize, attribute: &str, name: Option<Value>) -> PyResult<()> {
    let name = name.filter(|name| name.downcast::<Str>().is_some());
    this.set_member(member, Some(name.ok_or_else(|| type_error!("{attribute} must be set to a string object"))?));
    Ok(())
}

/// The attributes that the three classes share, but for the prefix of their names.
macro_rules! attributes {
    ($block:ident, $class:ident, $frame:ident, $code:ident, $suspended:ident, $delegate:ident) => {
        #[members($class)]
        impl $block {
            #[getter]
            fn __name__(this: &Ref<Generator>) -> Value {
                this.as_value().member(NAME).unwrap_or_else(|| (*this.code.bytecode.name).into())
            }

            #[setter]
            fn set___name__(this: &Value, name: Given<Value>) -> PyResult<()> {
                rename(this, NAME, "__name__", name.0)
            }

            #[getter]
            fn __qualname__(this: &Ref<Generator>) -> Value {
                qualname(this)
            }

            #[setter]
            fn set___qualname__(this: &Value, name: Given<Value>) -> PyResult<()> {
                rename(this, QUALNAME, "__qualname__", name.0)
            }

            #[getter]
            fn $frame(vm: &mut Vm, this: &Ref<Generator>) -> Step {
                if this.status() == Status::Finished {
                    return Ok(Flow::ready(()));
                }
                vm.start_intrinsic(s!("generator_frame"), &[this.into()])
            }

            #[getter]
            fn $code(this: &Ref<Generator>) -> Ref<Code> {
                this.code.clone()
            }

            #[getter]
            fn $suspended(this: &Ref<Generator>) -> bool {
                this.status() == Status::Suspended
            }

            #[getter]
            fn $delegate(this: &Ref<Generator>) -> Option<Value> {
                this.delegated_to()
            }

            fn __repr__(vm: &mut Vm, this: &Ref<Generator>) -> PyResult<String> {
                let object = this.as_value();
                Ok(format!("<{} object {} at {:#x}>", object.type_name(), vm.str(&qualname(this))?, object.id()))
            }

            fn __class_getitem__(vm: &mut Vm, cls: Value, item: Value) -> Step {
                vm.start_intrinsic(s!("generic_alias"), &[cls, item])
            }
        }
    };
}

attributes!(GeneratorAttributes, GENERATOR, gi_frame, gi_code, gi_suspended, gi_yieldfrom);
attributes!(CoroutineAttributes, COROUTINE, cr_frame, cr_code, cr_suspended, cr_await);
attributes!(AsyncGeneratorAttributes, ASYNC_GENERATOR, ag_frame, ag_code, ag_suspended, ag_await);

/// What `coroutine.__await__()` returns.
#[derive(State)]
struct CoroutineWrapper(Ref<Generator>);

class!(COROUTINE_WRAPPER: CoroutineWrapper = ClassDef::new("coroutine_wrapper").hidden());

macro_rules! protocol {
    ($block:ident, $class:ident, $payload:ty, $generator:expr, $shortcut:ident) => {
        #[members($class)]
        impl $block {
            #[shortcut($shortcut)]
            fn send(vm: &mut Vm, this: &Ref<$payload>, value: Value) -> Step {
                let step = vm.start_resume($generator(this), Resume::Send(value));
                vm.raise_at_end(step)
            }

            fn throw(
                vm: &mut Vm,
                this: &Ref<$payload>,
                kind: &Value,
                value: Option<&Value>,
                tb: Option<&Value>,
            ) -> Step {
                vm.warn_of_old_throw("throw", value)?;
                let error = vm.thrown(kind, value, tb)?;
                let step = vm.start_resume($generator(this), Resume::Throw(error));
                vm.raise_at_end(step)
            }

            fn close(vm: &mut Vm, this: &Ref<$payload>) -> Step {
                vm.start_close($generator(this))
            }
        }
    };
}

fn unwrap(wrapper: &CoroutineWrapper) -> &Ref<Generator> {
    &wrapper.0
}

protocol!(GeneratorProtocol, GENERATOR, Generator, std::convert::identity, Send);
protocol!(CoroutineProtocol, COROUTINE, Generator, std::convert::identity, None);
protocol!(WrapperProtocol, COROUTINE_WRAPPER, CoroutineWrapper, unwrap, None);

#[members(GENERATOR)]
impl GeneratorMethods {
    fn __iter__(this: Value) -> Value {
        this
    }

    fn __next__(vm: &mut Vm, this: &Ref<Generator>) -> Step {
        vm.start_resume(this, Resume::Send(Value::none()))
    }

    fn __del__(vm: &mut Vm, this: &Ref<Generator>) -> Step {
        vm.start_close(this)
    }

    #[getter]
    fn gi_running(this: &Ref<Generator>) -> bool {
        this.status() == Status::Running
    }
}

#[members(COROUTINE)]
impl CoroutineMethods {
    fn __await__(this: &Ref<Generator>) -> Ref<CoroutineWrapper> {
        Ref::new(CoroutineWrapper(this.clone()))
    }

    fn __del__(vm: &mut Vm, this: &Ref<Generator>) -> Step {
        if this.status() == Status::Created {
            let name = vm.str(&qualname(this))?;
            vm.warn(&exc::RUNTIME_WARNING, &format!("coroutine '{name}' was never awaited"))?;
        }
        vm.start_close(this)
    }

    #[getter]
    fn cr_running(this: &Ref<Generator>) -> bool {
        this.status() == Status::Running
    }

    #[getter]
    fn cr_origin(_this: &Value) {}
}

#[members(COROUTINE_WRAPPER)]
impl WrapperMethods {
    fn __iter__(this: Value) -> Value {
        this
    }

    fn __next__(vm: &mut Vm, this: &Ref<CoroutineWrapper>) -> Step {
        vm.start_resume(&this.0, Resume::Send(Value::none()))
    }
}
