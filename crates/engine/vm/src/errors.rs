//! Exceptions as Rust errors.

use crate::builtins::exception::Exception;
use crate::prelude::*;

/// A raised exception.
#[derive(Clone)]
#[repr(transparent)]
pub struct PyErr(Ref<Exception>);

/// A result, or the exception that was raised instead.
pub type PyResult<T> = Result<T, PyErr>;

impl PyErr {
    /// An exception whose one argument is `message`. No `__init__` runs.
    #[cold]
    pub fn new(class: &Ref<Type>, message: impl Into<Value>) -> Self {
        Self::with_args(class, tuple![message])
    }

    /// An exception with these `args`. No `__init__` runs.
    pub fn with_args(class: &Ref<Type>, args: Ref<Tuple>) -> Self {
        Ref::with_class(class, Exception::new(args)).map_or_else(|error| error, Self)
    }

    /// Sets a member of the exception, such as the `name` of an `AttributeError`.
    #[must_use]
    pub fn with_member(self, index: usize, value: impl Into<Value>) -> Self {
        self.0.as_value().set_member(index, Some(value.into()));
        self
    }

    /// `raise self from cause`
    #[must_use]
    pub fn caused_by(self, cause: Self) -> Self {
        self.0.context.set(Some(cause.0.clone()));
        self.0.cause.set(Some(cause.0));
        self.0.suppress_context.set(true);
        self
    }

    /// Whether `except class:` would catch it.
    #[inline]
    pub fn is(&self, class: &Ref<Type>) -> bool {
        self.0.as_value().is_instance(class)
    }

    /// The exception object, as `except … as` would bind it.
    #[inline]
    pub fn exception(&self) -> &Ref<Exception> {
        &self.0
    }

    /// As [`Self::exception`], without a new reference.
    #[inline]
    pub fn into_exception(self) -> Ref<Exception> {
        self.0
    }
}

impl From<Ref<Exception>> for PyErr {
    #[inline]
    fn from(exception: Ref<Exception>) -> Self {
        Self(exception)
    }
}

impl std::fmt::Debug for PyErr {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let args = self.0.args.get();
        let message = args.first().and_then(Value::downcast::<Str>).map(ToString::to_string);
        write!(out, "{}: {}", self.0.as_value().type_name(), message.unwrap_or_default())
    }
}

#[doc(hidden)]
#[cold]
#[inline(never)]
pub fn formatted(class: &'static Class, message: std::fmt::Arguments<'_>) -> PyErr {
    match message.as_str() {
        Some(literal) => PyErr::new(class, literal),
        None => PyErr::new(class, message.to_string()),
    }
}

/// `error!(exc::KEY_ERROR, "format {}", args)`: an exception of a builtin class.
#[macro_export]
macro_rules! error {
    ($class:expr, $($message:tt)*) => { $crate::__private::formatted(&$class, format_args!($($message)*)) };
}

macro_rules! shorthands {
    ($dollar:tt $($name:ident: $class:ident),*) => {$(
        #[doc = concat!("An exception of [`exc::", stringify!($class), "`], with a message written as for `format!`.")]
        #[macro_export]
        macro_rules! $name {
            ($dollar($dollar message:tt)*) => {
                $crate::__private::formatted(&$crate::__private::exc::$class, format_args!($dollar($dollar message)*))
            };
        }
        pub use $name;
    )*};
}

/// `type_error!("format {}", args)` and its like.
pub mod shorthands {
    shorthands!($
        type_error: TYPE_ERROR, value_error: VALUE_ERROR, index_error: INDEX_ERROR,
        attribute_error: ATTRIBUTE_ERROR, overflow_error: OVERFLOW_ERROR, runtime_error: RUNTIME_ERROR,
        system_error: SYSTEM_ERROR
    );
}
