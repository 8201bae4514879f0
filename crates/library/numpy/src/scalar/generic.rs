//! What all scalars have: the attributes and methods of an array of no dimensions.

use super::{GENERIC, Number, Void, dtype_of, kind_of, not_concrete, own_array};
use crate::prelude::*;

/// `np.asarray(this)`
pub(super) fn as_ndarray(vm: &mut Vm, this: &Value) -> PyResult<Ref<NdArray>> {
    match this.downcast::<Void>() {
        Some(void) => Void::view(vm, void),
        None => own_array(vm, this).map(NdArray::new),
    }
}

/// An array of no dimensions becomes its scalar.
pub(super) fn decayed(vm: &mut Vm, result: Value) -> PyResult<Value> {
    result.into_ref::<NdArray>().map_or_else(Ok, |array| NdArray::or_scalar(vm, array))
}

/// Calls the array's method of this name.
pub(super) fn forward(vm: &mut Vm, this: &Value, name: &Ref<Str>, args: Args<'_>) -> PyResult<Value> {
    let array = as_ndarray(vm, this)?;
    let method = vm.get_attr(array.as_value(), name)?;
    let result = vm.call_with(&method, args)?;
    decayed(vm, result)
}

fn attribute(vm: &mut Vm, this: &Value, name: &Ref<Str>) -> PyResult<Value> {
    let array = as_ndarray(vm, this)?;
    let result = vm.get_attr(array.as_value(), name)?;
    decayed(vm, result)
}

fn dtype(this: &Value) -> PyResult<DType> {
    dtype_of(this).ok_or_else(|| not_concrete(this))
}

/// `this.item()`
pub(super) fn item(vm: &mut Vm, this: &Value) -> PyResult<Value> {
    match Number::of(this) {
        Some(number) if number.kind().canonical() == number.kind() => Ok(number.item()),
        _ => own_array(vm, this).and_then(|array| super::item(vm, &array, array.offset())),
    }
}

/// The real or the imaginary part of a complex number, and for other scalars what an array has.
fn part(vm: &mut Vm, this: &Value, is_real: bool) -> PyResult<Value> {
    match Number::of(this).filter(|number| number.kind().is_complex()) {
        Some(number) => {
            let part = if is_real { number.to_f64() } else { number.imaginary() };
            Number::nearest(super::limits::real_kind(number.kind()), part, 0.0).value(vm)
        }
        None if is_real => Ok(this.clone()),
        None => Array::zeros_of_size(&[], dtype(this)?, None)?.or_scalar(vm),
    }
}

/// A read-only view of the scalar's bytes.
pub(super) fn buffer(vm: &mut Vm, this: &Value, flags: i32) -> PyResult<Ref<MemoryView>> {
    const WRITABLE: i32 = 1;
    if flags & WRITABLE != 0 {
        return Err(error!(exc::BUFFER_ERROR, "scalar buffer is readonly"));
    }
    let array = own_array(vm, this)?;
    let memory: Value = Bytes::new(&array.raw::<u8>(vm)?)?.into();
    if array.kind().is_time() {
        return Ok(MemoryView::of_items(&memory, this, b'B', 1));
    }
    let (format, item_size) = (array.dtype().buffer_format(vm)?, array.item_size());
    let items =
        Strided { memory, format, item_size, offset: 0, shape: Vec::new(), strides: Vec::new(), readonly: true };
    MemoryView::strided(this, items)
}

macro_rules! forwarded {
    ($($name:ident)*) => {
        #[members(GENERIC)]
        impl Forwarded {$(
            fn $name(vm: &mut Vm, this: &Value, args: Args<'_>) -> PyResult<Value> {
                forward(vm, this, s!(stringify!($name)), args)
            }
        )*}
    };
}

forwarded!(
    all any argmax argmin argsort choose clip compress conj conjugate copy cumprod cumsum diagonal dump dumps fill
    flatten getfield max mean min nonzero prod put ravel repeat reshape resize searchsorted sort std sum swapaxes take
    tobytes tofile trace transpose var view __array_namespace__ __copy__ __deepcopy__ __dlpack__ __dlpack_device__
);

#[members(GENERIC)]
impl Attributes {
    #[getter]
    fn dtype(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        dtype(this)?.object(vm).map(Value::from)
    }

    #[getter]
    #[alias("nbytes")]
    fn itemsize(this: &Value) -> PyResult<usize> {
        dtype(this).map(|dtype| dtype.size())
    }

    #[getter]
    #[alias("strides")]
    fn shape(_this: &Value) -> Ref<Tuple> {
        Tuple::empty()
    }

    #[getter]
    fn ndim(_this: &Value) -> usize {
        0
    }

    #[getter]
    fn size(_this: &Value) -> usize {
        1
    }

    #[getter]
    fn base(this: &Value) -> Option<Value> {
        this.downcast::<Void>()?.base().cloned()
    }

    #[getter]
    #[name("T")]
    fn transposed(this: &Value) -> Value {
        this.clone()
    }

    #[getter]
    fn real(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        part(vm, this, true)
    }

    #[getter]
    fn imag(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        part(vm, this, false)
    }

    #[getter]
    fn flat(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        attribute(vm, this, s!("flat"))
    }

    #[getter]
    fn flags(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        if this.downcast::<Void>().is_some() {
            return attribute(vm, this, s!("flags"));
        }
        let frozen = own_array(vm, this)?.with_writeable(false);
        vm.get_attr(&frozen.into(), s!("flags"))
    }

    #[getter]
    fn data(vm: &mut Vm, this: &Value) -> PyResult<Ref<MemoryView>> {
        buffer(vm, this, 0)
    }

    #[getter]
    fn device(_this: &Value) -> &'static str {
        "cpu"
    }

    #[getter]
    fn __array_priority__(_this: &Value) -> f64 {
        -1e6
    }

    #[getter]
    fn __array_interface__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        attribute(vm, this, s!("__array_interface__"))
    }
}

#[members(GENERIC)]
impl Methods {
    fn item(vm: &mut Vm, this: &Value, args: Args<'_>) -> PyResult<Value> {
        if args.values().is_empty() {
            return item(vm, this);
        }
        let array = as_ndarray(vm, this)?;
        vm.call_method(array.as_value(), s!("item"), args.positional())
    }

    fn tolist(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        item(vm, this)
    }

    fn astype(vm: &mut Vm, this: &Value, args: Args<'_>) -> PyResult<Value> {
        let result = forward(vm, this, s!("astype"), args)?;
        let is_same = Number::of(this).is_some() && result.has_class(&this.class());
        Ok(if is_same { this.clone() } else { result })
    }

    fn round(vm: &mut Vm, this: &Value, args: Args<'_>) -> PyResult<Value> {
        super::numeric::round(vm, this, args)
    }

    fn squeeze(this: &Value, #[named] _axis: Option<&Value>) -> Value {
        this.clone()
    }

    fn byteswap(
        vm: &mut Vm,
        this: &Value,
        #[named]
        #[default(false)]
        inplace: bool,
    ) -> PyResult<Value> {
        if inplace {
            return Err(value_error!("cannot byteswap a scalar in-place"));
        }
        forward(vm, this, s!("byteswap"), Args::default())
    }

    fn setfield(_this: &Value, _args: Args<'_>) -> PyResult<()> {
        Err(type_error!("Can't set fields in a non-void array scalar."))
    }

    /// Do nothing: a scalar cannot change.
    #[alias("__setstate__")]
    fn setflags(_this: &Value, _args: Args<'_>) {}

    fn to_device(vm: &mut Vm, this: &Value, args: Args<'_>) -> PyResult<Value> {
        forward(vm, this, s!("to_device"), args).map(|_| this.clone())
    }

    fn __array__(vm: &mut Vm, this: &Value, dtype: Option<DType>) -> PyResult<Value> {
        match dtype {
            Some(dtype) => own_array(vm, this)?.cast(vm, dtype, Order::C).map(Value::from),
            None => as_ndarray(vm, this).map(Value::from),
        }
    }

    fn __array_wrap__(
        vm: &mut Vm,
        _this: &Value,
        array: &Ref<NdArray>,
        _context: Option<&Value>,
        return_scalar: Option<bool>,
    ) -> PyResult<Value> {
        if return_scalar == Some(false) { Ok(array.into()) } else { NdArray::or_scalar(vm, array.clone()) }
    }

    fn __getitem__(vm: &mut Vm, this: &Value, key: &Value) -> PyResult<Value> {
        let array = as_ndarray(vm, this)?;
        let item = vm.get_item(array.as_value(), key);
        item.map_err(|error| if vm.is_aborting() { error } else { index_error!("invalid index to scalar variable.") })
    }

    fn __reduce__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        let array = own_array(vm, this)?;
        let state: Value = match array.dtype().has_objects() {
            true => as_ndarray(vm, this)?.into(),
            false => Bytes::new(&array.raw::<u8>(vm)?)?.into(),
        };
        let rebuild = vm.import_attr("numpy._core._multiarray_umath", s!("scalar"))?;
        Ok((rebuild, (array.dtype().object(vm)?, state)).into())
    }

    fn __format__(vm: &mut Vm, this: &Value, spec: &Ref<Str>) -> PyResult<Ref<Str>> {
        let plain = Number::of(this).map_or_else(|| vm.str(this).map(Value::from), |number| Ok(number.item()))?;
        vm.format(&plain, spec)
    }

    fn __sizeof__(this: &Value) -> PyResult<usize> {
        dtype(this).map(|dtype| 16 + dtype.size().next_multiple_of(8))
    }

    fn __buffer__(vm: &mut Vm, this: &Value, flags: i32) -> PyResult<Ref<MemoryView>> {
        buffer(vm, this, flags)
    }

    fn __bool__(vm: &mut Vm, this: &Value) -> PyResult<bool> {
        match (Number::of(this), kind_of(this)) {
            (Some(number), _) => Ok(number.is_true()),
            (_, Some(Kind::Bytes | Kind::Unicode)) => vm.len(this).map(|len| len > 0),
            _ => as_ndarray(vm, this).and_then(|array| vm.truth(array.as_value())),
        }
    }

    fn __int__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        let plain = real_item(vm, this)?;
        vm.to_int(&plain)
    }

    fn __float__(vm: &mut Vm, this: &Value) -> PyResult<f64> {
        let plain = real_item(vm, this)?;
        vm.to_float(&plain)
    }
}

/// The Python object that `int` and `float` convert.
#[inline]
fn real_item(vm: &mut Vm, this: &Value) -> PyResult<Value> {
    let Some(number) = Number::of(this) else { return item(vm, this) };
    if !number.kind().is_complex() {
        return Ok(number.item());
    }
    Number::read(&number.to_array()?.cast(vm, Kind::Float64.into(), Order::C)?, 0).map(Number::item)
}
