//! What the numeric types share, and the builtin functions on numbers.

mod functions;

use montane_num::{Budget, Error};
use montane_types::Errno;

use crate::prelude::*;

/// The session's limits, as the pure crates see them.
struct Meter<'a> {
    vm: &'a mut Vm,
    refusal: Option<PyErr>,
}

impl Meter<'_> {
    fn note(&mut self, outcome: PyResult<()>) -> montane_num::Result<()> {
        outcome.map_err(|refusal| {
            self.refusal = Some(refusal);
            Error::Stopped
        })
    }
}

impl Budget for Meter<'_> {
    fn charge(&mut self, steps: u64) -> montane_num::Result<()> {
        let outcome = self.vm.charge(steps.min(u32::MAX.into()) as usize);
        self.note(outcome)
    }

    fn reserve(&mut self, bytes: u64) -> montane_num::Result<()> {
        self.note(reserve(usize::try_from(bytes).unwrap_or(usize::MAX)))
    }
}

impl From<Error> for PyErr {
    #[cold]
    fn from(error: Error) -> Self {
        match error {
            Error::Overflow(message) if error == montane_num::float::OUT_OF_RANGE => {
                Self::with_args(&exc::OVERFLOW_ERROR, tuple![Errno::ERANGE.0, message])
            }
            Error::Overflow(message) => Self::new(&exc::OVERFLOW_ERROR, message),
            Error::Value(message) => Self::new(&exc::VALUE_ERROR, message),
            Error::ZeroDivision(message) => Self::new(&exc::ZERO_DIVISION_ERROR, message),
            Error::Stopped => system_error!("a budget stopped without a reason"),
        }
    }
}

impl Vm {
    /// Runs an operation of the number crates under the session's limits.
    #[inline]
    pub fn metered<T>(&mut self, operation: impl FnOnce(&mut dyn Budget) -> montane_num::Result<T>) -> PyResult<T> {
        let mut meter = Meter { vm: self, refusal: None };
        operation(&mut meter).map_err(|error| meter.refusal.unwrap_or_else(|| error.into()))
    }

    /// `warnings.warn`, blamed on the running Python code.
    #[cold]
    pub fn warn(&mut self, category: &Ref<Type>, message: &str) -> PyResult<()> {
        let warn = self.import_attr("warnings", s!("warn"))?;
        self.call(&warn, &[message.into(), category.into()]).map(drop)
    }

    /// Warns if a conversion such as `__int__` gave an instance of a subclass. `method` names it in the message.
    pub(crate) fn warn_unless_exact(
        &mut self,
        result: &Value,
        class: &Ref<Type>,
        method: impl Fn() -> String,
    ) -> PyResult<()> {
        if result.has_class(class) {
            return Ok(());
        }
        let (method, wanted, given) = (method(), class.name(), result.type_name());
        let message = format!(
            "{method} returned non-{wanted} (type {given}).  The ability to return an instance of a strict subclass \
             of {wanted} is deprecated, and may be removed in a future version of Python."
        );
        self.warn(&exc::DEPRECATION_WARNING, &message)
    }

    /// `repr(value)`, cut short for an error message.
    pub(crate) fn clipped_repr(&mut self, value: &Value) -> PyResult<String> {
        Ok(self.repr(value)?.to_str_lossy().chars().take(200).collect())
    }

    /// Whether `float(value)` would ask the value to convert itself.
    pub fn is_real_number(&self, value: &Value) -> bool {
        self.has_index(value) || value.class().lookup(s!("__float__")).is_some()
    }

    /// `cls(value)`, as an alternative constructor makes an instance of a subclass; `value` itself for `base`.
    pub fn convert_to_subclass(&mut self, cls: &Ref<Type>, base: &Ref<Type>, value: Value) -> Step {
        if cls.is(base) { Ok(Flow::ready(value)) } else { self.start_call(cls.as_value(), &[value]) }
    }
}

/// Declares binary operators and their reflections, all from one `fn(vm, BinaryOp, left, right)`.
#[macro_export]
macro_rules! operators {
    ($class:ident, $block:ident, $operate:path; $($op:ident: $forward:ident $reflected:ident),* $(,)?) => {
        #[$crate::__private::members($class)]
        impl $block {
            $(
                fn $forward(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
                    $operate(vm, BinaryOp::$op, this, value)
                }

                fn $reflected(vm: &mut Vm, this: &Value, value: &Value) -> PyResult<Value> {
                    $operate(vm, BinaryOp::$op, value, this)
                }
            )*
        }
    };
}

/// Declares the six comparisons from one `fn(vm, CompareOp, this, other)`, which gives `None` for a foreign operand.
#[macro_export]
macro_rules! comparisons {
    ($class:ident, $block:ident, $this:ty, $compare:path) => {
        const _: () = {
            #[inline]
            fn as_step(vm: &mut Vm, op: CompareOp, this: $this, other: &Value) -> Step {
                Ok(Flow::ready($compare(vm, op, this, other)?.map_or_else(Value::not_implemented, Value::bool)))
            }

            $crate::rich_comparisons!($class, $block, $this, as_step);
        };
    };
}
