//! The arguments that many functions share: orders, casting rules, shapes and axes.

use crate::prelude::*;

/// The most dimensions that an array can have.
pub const MAX_DIMENSIONS: usize = 64;

/// How the items of a new array lie in memory, or in which order they are read.
#[derive(Clone, Copy, PartialEq, Eq, Debug, State)]
#[state(name = "numpy.Order")]
pub enum Order {
    C,
    Fortran,
    /// Fortran's if the source is so, and C's otherwise.
    Any,
    /// As near to the source's as can be.
    Keep,
}

/// The text of an option that may be a `str` or `bytes`.
pub fn option_text<'a>(name: &str, value: &'a Value) -> PyResult<&'a [u8]> {
    let text = value.downcast::<Str>().map(|text| text.as_bytes());
    text.or_else(|| value.downcast::<Bytes>().map(|bytes| &bytes[..]))
        .ok_or_else(|| type_error!("{name} must be str, not {}", value.type_name()))
}

impl FromValue<'_> for Order {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Self::parse(vm, value)
    }
}

impl Order {
    pub fn parse(vm: &mut Vm, value: &Value) -> PyResult<Self> {
        match option_text("order", value)? {
            b"C" | b"c" => Ok(Self::C),
            b"F" | b"f" => Ok(Self::Fortran),
            b"A" | b"a" => Ok(Self::Any),
            b"K" | b"k" => Ok(Self::Keep),
            _ => Err(value_error!("order must be one of 'C', 'F', 'A', or 'K' (got {})", vm.repr(value)?)),
        }
    }
}

impl From<Order> for Value {
    fn from(order: Order) -> Self {
        Str::from_ascii(b"CFAK"[order as usize]).into()
    }
}

/// A `copy=` argument: always, never, or `None` for when it is needed.
#[derive(Clone, Copy)]
pub struct CopyMode(pub Option<bool>);

impl FromValue<'_> for CopyMode {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        if value.is_none() || value.as_bool().is_some() {
            return Ok(Self(value.as_bool()));
        }
        if value.downcast::<Str>().is_some() {
            return Err(value_error!("strings are not allowed for 'copy' keyword. Use True/False/None instead."));
        }
        let modes = vm.import_attr("numpy._globals", s!("_CopyMode"))?;
        let is_if_needed = value.is(&vm.get_attr(&modes, s!("IF_NEEDED"))?);
        Ok(Self(if is_if_needed { None } else { Some(vm.truth(value)?) }))
    }
}

pub fn check_device(vm: &mut Vm, device: Option<&Value>) -> PyResult<()> {
    match device {
        Some(device) if device.downcast::<Str>().is_none_or(|name| **name != *"cpu") => {
            Err(value_error!("Device not understood. Only \"cpu\" is allowed, but received: {}", vm.str(device)?))
        }
        _ => Ok(()),
    }
}

/// How much a cast may lose. Each rule allows what the earlier ones do.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug, State)]
#[state(name = "numpy.Casting")]
pub enum Casting {
    No,
    Equivalent,
    Safe,
    SameKind,
    Unsafe,
}

impl Casting {
    pub fn name(self) -> &'static str {
        ["no", "equiv", "safe", "same_kind", "unsafe"][self as usize]
    }
}

impl FromValue<'_> for Casting {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Self::parse(vm, value)
    }
}

impl Casting {
    pub fn parse(vm: &mut Vm, value: &Value) -> PyResult<Self> {
        let text = option_text("casting", value)?;
        let rules = [Self::No, Self::Equivalent, Self::Safe, Self::SameKind, Self::Unsafe];
        match rules.into_iter().find(|rule| rule.name().as_bytes() == text) {
            Some(rule) => Ok(rule),
            None => Err(value_error!(
                "casting must be one of 'no', 'equiv', 'safe', 'same_kind', 'unsafe' (got {})",
                vm.repr(value)?
            )),
        }
    }
}

/// An integer where numpy takes no `bool`.
pub fn integer(vm: &mut Vm, value: &Value) -> PyResult<i64> {
    if value.as_bool().is_some() {
        return Err(type_error!("an integer is required"));
    }
    vm.to_i64(value)
}

/// A shape, or a list of axes, as it was given: one integer or a sequence of them.
pub struct Integers(pub smallvec::SmallVec<[i64; 4]>);

impl Integers {
    pub fn of(vm: &mut Vm, value: &Value) -> PyResult<Self> {
        if let Some(items) = value.exact::<Tuple>() {
            return Self::of_items(vm, items);
        }
        if value.is_none() {
            return Err(type_error!("Use () not None as shape arguments"));
        }
        let is_single = value.downcast::<NdArray>().is_some_and(|array| array.borrow().ndim() == 0);
        if !value.is_int() && !is_single && crate::coerce::is_sequence(value) {
            let items = vm.collect(value)?;
            return Self::of_items(vm, &items);
        }
        match Self::of_items(vm, std::slice::from_ref(value)) {
            Err(error) if error.is(&exc::TYPE_ERROR) => {
                let shown: String = vm.repr(value)?.to_str_lossy().chars().take(100).collect();
                Err(type_error!("expected a sequence of integers or a single integer, got '{shown}'"))
            }
            outcome => outcome,
        }
    }

    pub fn of_items(vm: &mut Vm, items: &[Value]) -> PyResult<Self> {
        let dimension = |item| match integer(vm, item) {
            Err(error) if error.is(&exc::OVERFLOW_ERROR) => Err(value_error!("Maximum allowed dimension exceeded")),
            outcome => outcome,
        };
        check_dimensions(items.len())?;
        items.iter().map(dimension).collect::<PyResult<_>>().map(Self)
    }

    pub fn strides(&self) -> Strides {
        self.0.iter().map(|&stride| stride as isize).collect()
    }

    /// As the shape of a new array.
    pub fn shape(&self) -> PyResult<Shape> {
        let length = |&len: &i64| match len {
            ..0 => Err(value_error!("negative dimensions are not allowed")),
            _ => usize::try_from(len).map_err(|_| value_error!("Maximum allowed dimension exceeded")),
        };
        self.0.iter().map(length).collect()
    }
}

impl FromValue<'_> for Integers {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        Self::of(vm, value)
    }
}

pub fn check_dimensions(count: usize) -> PyResult<()> {
    if count > MAX_DIMENSIONS {
        return Err(value_error!("maximum supported dimension for an ndarray is currently 64, found {count}"));
    }
    Ok(())
}

/// An instance of one of the exception classes in a module of numpy's Python.
#[cold]
pub fn numpy_error(vm: &mut Vm, module: &str, class: &Ref<Str>, args: &[Value]) -> PyErr {
    match vm.import_attr(module, class).and_then(|class| vm.call(&class, args)).map(Value::into_ref::<Exception>) {
        Ok(Ok(exception)) => exception.into(),
        Ok(Err(_)) => type_error!("exceptions must derive from BaseException"),
        Err(error) => error,
    }
}

/// The axis that `axis` names among `ndim`, or an `AxisError` whose message starts with `prefix`.
#[inline]
pub fn named_axis(vm: &mut Vm, axis: i64, ndim: usize, prefix: Value) -> PyResult<usize> {
    sequence::position(axis, ndim)
        .ok_or_else(|| numpy_error(vm, "numpy.exceptions", s!("AxisError"), &[axis.into(), ndim.into(), prefix]))
}

/// The axis that `axis` names among `ndim`, or an `AxisError`.
#[inline]
pub fn axis(vm: &mut Vm, axis: i64, ndim: usize) -> PyResult<usize> {
    named_axis(vm, axis, ndim, Value::none())
}

/// For each axis, whether `axes` names it. That is an integer, a tuple of them, or `None` for all.
pub fn axis_mask(vm: &mut Vm, axes: Option<&Value>, ndim: usize) -> PyResult<smallvec::SmallVec<[bool; 8]>> {
    let mut mask = smallvec::SmallVec::from_elem(axes.is_none(), ndim);
    let Some(axes) = axes else { return Ok(mask) };
    let listed = axes.downcast::<Tuple>();
    for item in listed.map_or(std::slice::from_ref(axes), |listed| &listed[..]) {
        let number = integer(vm, item)?;
        if ndim == 0 && listed.is_none() && matches!(number, 0 | -1) {
            continue;
        }
        if std::mem::replace(&mut mask[axis(vm, number, ndim)?], true) {
            return Err(value_error!("duplicate value in 'axis'"));
        }
    }
    Ok(mask)
}

/// The array, where it must have one dimension.
pub fn flat(array: Array) -> PyResult<Array> {
    match array.ndim() {
        0 => Err(value_error!("object of too small depth for desired array")),
        1 => Ok(array),
        _ => Err(value_error!("object too deep for desired array")),
    }
}

/// A shape as numpy's messages show it: `(2,3)`, `(2,)`.
pub fn shape_text<T: ToString>(shape: &[T]) -> String {
    let lengths: Vec<String> = shape.iter().map(T::to_string).collect();
    format!("({}{})", lengths.join(","), if shape.len() == 1 { "," } else { "" })
}
