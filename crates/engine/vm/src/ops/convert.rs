//! Truth, length, and conversion to numbers and text.

use crate::builtins::BUILTINS;
use crate::builtins::bytes::Bytes;
use crate::builtins::float::FLOAT;
use crate::builtins::int::{INT, linear};
use crate::builtins::set::Set;
use crate::object::Kind;
use crate::prelude::*;

#[inline(always)]
pub(crate) fn quick_len(value: &Value) -> Option<usize> {
    match value.kind() {
        Kind::List => value.exact::<List>().map(|list| list.len()),
        Kind::Str => value.exact::<Str>().map(|text| text.len()),
        Kind::Tuple => value.exact::<Tuple>().map(|tuple| tuple.len()),
        Kind::Dict => value.exact::<Dict>().map(|dict| dict.len()),
        Kind::Set => value.exact::<Set>().map(|set| set.len()),
        Kind::Bytes => value.exact::<Bytes>().map(|bytes| bytes.len()),
        _ => None,
    }
}

/// The truth of a bool, an inline int, `None` or a core container.
#[inline(always)]
pub(crate) fn core_truth(value: &Value) -> Option<bool> {
    match value.header() {
        _ if value.is(&Value::bool(true)) => Some(true),
        _ if value.is(&Value::bool(false)) || value.is_none() => Some(false),
        None => value.as_small_int().map(|int| int != 0),
        Some(_) => quick_len(value).map(|len| len != 0),
    }
}

#[inline(always)]
pub(crate) fn quick_truth(value: &Value) -> Option<bool> {
    if let Some(truth) = value.as_bool().or_else(|| value.as_small_int().map(|int| int != 0)) {
        return Some(truth);
    }
    if value.is_none() {
        return Some(false);
    }
    truth_of_object(value)
}

#[inline(never)]
fn truth_of_object(value: &Value) -> Option<bool> {
    let by_class =
        || value.as_inline_float().map(|float| float != 0.0).or_else(|| value.hooks().always_true.then_some(true));
    known_len(value).map(|len| len != 0).or_else(by_class)
}

/// The length of a core container, of one that inherits its length, or of one whose class declares a shortcut.
#[inline(always)]
pub(crate) fn known_len(value: &Value) -> Option<usize> {
    if value.kind() != Kind::Other {
        return quick_len(value);
    }
    match value.hooks().length {
        Kind::List => value.downcast::<List>().map(|list| list.len()),
        Kind::Str => value.downcast::<Str>().map(|text| text.len()),
        Kind::Tuple => value.downcast::<Tuple>().map(|tuple| tuple.len()),
        Kind::Dict => value.downcast::<Dict>().map(|dict| dict.len()),
        Kind::Set => value.downcast::<Set>().map(|set| set.len()),
        _ => value.builtin_class()?.length?(value),
    }
}

/// Checks what a special method returned.
#[derive(State)]
enum Expect {
    Bool,
    Length,
    LengthAsBool,
    /// Any object, whose truth, or its opposite, is wanted.
    Truth {
        negate: bool,
    },
    Text {
        from_repr: bool,
    },
}

resumable!(Expect, "expect");

impl Sequel for Expect {
    #[inline]
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let result = outcome?.value();
        match self {
            Self::Bool if result.as_bool().is_none() => {
                Err(type_error!("__bool__ should return bool, returned {}", result.type_name()))
            }
            Self::Length => vm.checked_length(&result).map(Flow::ready),
            Self::LengthAsBool => Ok(Flow::ready(vm.checked_length(&result)? != 0)),
            Self::Truth { negate } => Ok(Flow::ready(vm.truth(&result)? != negate)),
            Self::Text { from_repr } if result.downcast::<Str>().is_none() => {
                let method = if from_repr { "__repr__" } else { "__str__" };
                Err(type_error!("{method} returned non-string (type {})", result.type_name()))
            }
            Self::Bool | Self::Text { .. } => Ok(Flow::ready(result)),
        }
    }
}

impl Vm {
    /// `bool(value)`
    #[inline]
    pub fn truth(&mut self, value: &Value) -> PyResult<bool> {
        if let Some(truth) = quick_truth(value) {
            return Ok(truth);
        }
        let step = self.start_truth(value);
        Ok(self.finish(step)?.as_bool() == Some(true))
    }

    /// The pausable form of [`Self::truth`]. It gives a bool.
    pub fn start_truth(&mut self, value: &Value) -> Step {
        if let Some(truth) = quick_truth(value) {
            return Ok(Flow::ready(truth));
        }
        match self.lookup_special(value, s!("__bool__")) {
            Some(method) if method.is_none() => {
                Err(type_error!("'{}' cannot be interpreted as a boolean", value.type_name()))
            }
            Some(method) => {
                let step = self.start_class_function(method, value, Args::default());
                self.then(step, Expect::Bool)
            }
            None => match self.start_special(value, s!("__len__"), &[]) {
                Some(step) => self.then(step, Expect::LengthAsBool),
                None => Ok(Flow::ready(true)),
            },
        }
    }

    /// The truth of what `step` gives, or its opposite.
    #[inline]
    pub(crate) fn then_truth(&mut self, step: Step, negate: bool) -> Step {
        self.then(step, Expect::Truth { negate })
    }

    /// `len(value)`
    pub fn len(&mut self, value: &Value) -> PyResult<usize> {
        Ok(usize::try_from(self.exact_len(value)?).unwrap_or(usize::MAX))
    }

    /// As [`len`](Self::len), also where a range is longer than this target can count.
    pub fn exact_len(&mut self, value: &Value) -> PyResult<i64> {
        let step = self.start_len(value);
        let length = self.finish(step)?;
        self.to_i64(&length)
    }

    /// The pausable form of [`Self::len`].
    #[inline]
    pub fn start_len(&mut self, value: &Value) -> Step {
        if let Some(len) = known_len(value) {
            return Ok(Flow::ready(len as i64));
        }
        match self.start_special(value, s!("__len__"), &[]) {
            Some(step) => self.then(step, Expect::Length),
            None => Err(type_error!("object of type '{}' has no len()", value.type_name())),
        }
    }

    fn checked_length(&mut self, result: &Value) -> PyResult<i64> {
        let length = self.index(result)?;
        match length.as_i64() {
            Some(length) if length >= 0 => Ok(length),
            _ if self.to_clamped_i64(&length)? < 0 => Err(value_error!("__len__() should return >= 0")),
            _ => Err(overflow_error!("cannot fit 'int' into an index-sized integer")),
        }
    }

    /// Whether `operator.index` accepts the value.
    #[inline]
    pub fn has_index(&self, value: &Value) -> bool {
        value.is_int() || value.class().lookup(s!("__index__")).is_some()
    }

    /// `operator.index(value)`: an exact int.
    pub fn index(&mut self, value: &Value) -> PyResult<Value> {
        let exact = |int: &Value| int.as_i64().map(Value::int).or_else(|| int.to_big_int().map(Value::from));
        if value.as_small_int().is_some() || value.kind() == Kind::Int {
            return Ok(value.clone());
        }
        if let Some(int) = exact(value) {
            return linear(self, value, |_| int);
        }
        let Some(result) = self.call_special(value, s!("__index__"), &[])? else {
            return Err(type_error!("'{}' object cannot be interpreted as an integer", value.type_name()));
        };
        let int =
            exact(&result).ok_or_else(|| type_error!("__index__ returned non-int (type {})", result.type_name()))?;
        self.warn_unless_exact(&result, &INT, || "__index__".to_owned()).map(|()| int)
    }

    /// `operator.index(value)`, or `OverflowError`.
    #[inline]
    pub fn to_i64(&mut self, value: &Value) -> PyResult<i64> {
        if let Some(int) = value.as_small_int() {
            return Ok(int);
        }
        self.index(value)?.as_i64().ok_or_else(|| overflow_error!("Python int too large to convert to C ssize_t"))
    }

    /// `operator.index(value)`, cut to the range of an `i64` as the bounds of a slice are.
    #[inline]
    pub fn to_clamped_i64(&mut self, value: &Value) -> PyResult<i64> {
        if let Some(int) = value.as_small_int() {
            return Ok(int);
        }
        let int = self.index(value)?;
        let is_negative = || int.downcast::<Int>().is_some_and(|int| *int.big() < 0.into());
        Ok(int.as_i64().unwrap_or_else(|| if is_negative() { i64::MIN } else { i64::MAX }))
    }

    /// A real number, as the functions of `math` take it.
    #[inline]
    pub fn to_f64(&mut self, value: &Value) -> PyResult<f64> {
        value
            .as_float()
            .or_else(|| value.as_small_int().map(|int| int as f64))
            .map_or_else(|| self.float_by_calling(value), Ok)
    }

    pub(crate) fn float_by_calling(&mut self, value: &Value) -> PyResult<f64> {
        match self.call_special(value, s!("__float__"), &[])? {
            Some(result) => {
                let method = || format!("{}.__float__", value.type_name());
                let float = result.as_float();
                let float = float
                    .ok_or_else(|| type_error!("{} returned non-float (type {})", method(), result.type_name()))?;
                self.warn_unless_exact(&result, &FLOAT, method).map(|()| float)
            }
            None if self.has_index(value) && !value.is_int() => self.index(value).and_then(|int| self.to_f64(&int)),
            None => Err(type_error!("must be real number, not {}", value.type_name())),
        }
    }

    /// `repr(value)`
    pub fn repr(&mut self, value: &Value) -> PyResult<Ref<Str>> {
        let step = self.start_repr(value);
        self.finish_text(step)
    }

    /// The pausable form of [`Self::repr`].
    pub fn start_repr(&mut self, value: &Value) -> Step {
        self.start_text(value, true)
    }

    /// `str(value)`
    #[inline]
    pub fn str(&mut self, value: &Value) -> PyResult<Ref<Str>> {
        let step = self.start_str(value);
        self.finish_text(step)
    }

    /// The pausable form of [`Self::str`].
    #[inline]
    pub fn start_str(&mut self, value: &Value) -> Step {
        if value.kind() == Kind::Str { Ok(Flow::ready(value)) } else { self.start_text(value, false) }
    }

    fn start_text(&mut self, value: &Value, from_repr: bool) -> Step {
        self.charge(1)?;
        if let Some(text) = self.number_text(value) {
            return Ok(Flow::ready(text));
        }
        match self.start_special(value, if from_repr { s!("__repr__") } else { s!("__str__") }, &[]) {
            Some(step) => self.then(step, Expect::Text { from_repr }),
            None => Ok(Flow::ready(format!("<{} object>", value.type_name()))),
        }
    }

    fn finish_text(&mut self, step: Step) -> PyResult<Ref<Str>> {
        self.finish(step)?.into_ref().map_err(|other| type_error!("expected a str, not {}", other.type_name()))
    }

    /// Runs `action` unless `container` is being shown already, further up: then the result is `None`.
    pub fn unless_cyclic<T>(
        &mut self,
        container: &Value,
        action: impl FnOnce(&mut Self) -> PyResult<T>,
    ) -> PyResult<Option<T>> {
        if !self.being_shown.insert(container.bits()) {
            return Ok(None);
        }
        let result = action(self);
        self.being_shown.remove(&container.bits());
        result.map(Some)
    }
}

#[members(BUILTINS)]
impl Conversions {
    /// Return the number of items in a container.
    #[shortcut(Len)]
    fn len(vm: &mut Vm, obj: &Value) -> Step {
        vm.start_len(obj)
    }

    /// Return the canonical string representation of the object.
    fn repr(vm: &mut Vm, obj: &Value) -> Step {
        vm.start_repr(obj)
    }

    /// Return the hash value for the given object.
    fn hash(vm: &mut Vm, obj: &Value) -> PyResult<i64> {
        vm.hash(obj)
    }
}
