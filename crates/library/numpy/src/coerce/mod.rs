//! Making arrays of other objects.

mod converter;
mod discover;
mod fill;
mod foreign;

use discover::Discovery;
pub use discover::python_dtype;
pub use foreign::{Address, from_buffer};

use crate::arguments::MAX_DIMENSIONS;
use crate::prelude::*;
use crate::{cast, scalar};

/// Whether C's `PySequence_Check` would say so.
pub fn is_sequence(value: &Value) -> bool {
    let is_number = scalar::kind_of(value).is_some_and(|kind| !kind.is_flexible());
    let is_keyed = value.downcast::<Dict>().is_some() || DType::of_object(value).is_some();
    !is_number && !is_keyed && value.class().lookup(s!("__getitem__")).is_some()
}

/// What is asked of an array that is made from some object.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub dtype: Option<&'a DType>,
    /// `None` copies only if it must.
    pub copy: Option<bool>,
    pub order: Order,
    pub max_dimensions: usize,
}

impl Request<'_> {
    pub const ANY: Self = Self { dtype: None, copy: None, order: Order::Keep, max_dimensions: MAX_DIMENSIONS };

    /// An instance of a subclass stays one.
    pub fn convert(&self, vm: &mut Vm, value: &Value) -> PyResult<Ref<NdArray>> {
        if let Some(array) = value.downcast::<NdArray>() {
            return self.adjust(vm, array);
        }
        // A number or a time that stands alone is cast, where one in a sequence is converted as Python's are.
        let is_cast = |kind: Kind| !kind.is_flexible() && self.dtype.is_some_and(|dtype| dtype.kind().is_number());
        if self.copy != Some(false)
            && scalar::kind_of(value).is_some_and(is_cast)
            && let Some(array) = scalar::to_array(vm, value)?
        {
            return self.adjust(vm, &NdArray::new(array));
        }
        // A record is a view of its array, and so is the array that it gives.
        if scalar::kind_of(value) == Some(Kind::Void)
            && self.dtype.is_none()
            && let Some(array) = scalar::to_array(vm, value)?.filter(|array| array.dtype().fields().is_some())
        {
            return self.adjust(vm, &NdArray::based_on(value.clone(), array));
        }
        let mut found = Discovery::of(vm, value, self)?;
        if let Some((array, is_copy)) = found.take_whole_array() {
            return Self { copy: self.copy.filter(|_| !is_copy), ..*self }.adjust(vm, &array);
        }
        if self.copy == Some(false) {
            return Err(must_copy());
        }
        let array = Array::zeros_in(&found.shape, found.dtype.clone(), self.order)?;
        fill::fill(vm, &array, found, value).map(|()| NdArray::new(array))
    }

    fn adjust(&self, vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Ref<NdArray>> {
        let array = this.get();
        let dtype = match self.dtype {
            Some(dtype) if cast::is_incomplete(dtype) => cast::adapt(vm, &array, dtype)?,
            dtype => dtype.unwrap_or(array.dtype()).clone(),
        };
        let is_in_order = match self.order {
            Order::C => array.is_contiguous(),
            Order::Fortran => array.is_fortran(),
            Order::Any | Order::Keep => true,
        };
        if self.copy != Some(true) && is_in_order && dtype.same_as(array.dtype()) {
            let identity = |dtype: &DType| (dtype.kind(), dtype.descriptor().map(|it| it.as_value().identity()));
            let is_identical = identity(&dtype) == identity(array.dtype());
            return if is_identical {
                Ok(this.clone())
            } else {
                NdArray::derived(vm, this, array.reinterpreted(dtype)?)
            };
        }
        if self.copy == Some(false) {
            return Err(must_copy());
        }
        let copy = array.cast(vm, dtype, if self.order == Order::Any { Order::Keep } else { self.order })?;
        NdArray::derived(vm, this, copy)
    }
}

#[cold]
fn must_copy() -> PyErr {
    value_error!(
        "Unable to avoid copy while creating an array as requested.\nIf using `np.array(obj, copy=False)` replace it \
         with `np.asarray(obj)` to allow a copy when needed (no behavior change in NumPy 1.x).\nFor more details, see \
         https://numpy.org/devdocs/numpy_2_0_migration_guide.html#adapting-to-changes-in-the-copy-keyword."
    )
}

/// `np.asanyarray(value, dtype)`: an ndarray, or an instance of a subclass, is kept if it has the dtype.
#[inline]
pub fn any_array(vm: &mut Vm, value: &Value, dtype: Option<&DType>) -> PyResult<Ref<NdArray>> {
    match value.downcast::<NdArray>() {
        Some(array) if dtype.is_none() => Ok(array.clone()),
        _ => Request { dtype, ..Request::ANY }.convert(vm, value),
    }
}

/// `np.asarray(value, dtype)`. A cast is unsafe.
#[inline]
pub fn array(vm: &mut Vm, value: &Value, dtype: Option<&DType>) -> PyResult<Array> {
    match (value.downcast::<NdArray>(), dtype) {
        (Some(array), None) => Ok(array.get()),
        (Some(array), Some(dtype)) => array.get().into_dtype(vm, dtype),
        (None, _) => any_array(vm, value, dtype).map(|array| array.get()),
    }
}

/// As [`array`], but an array is cast only under `rule`, with numpy's `TypeError` otherwise.
pub fn array_as(vm: &mut Vm, value: &Value, dtype: &DType, rule: Casting) -> PyResult<Array> {
    if let Some(array) = value.downcast::<NdArray>() {
        cast::check(vm, &array.get(), dtype, rule)?;
    }
    array(vm, value, Some(dtype))
}

/// Whether it is one of Python's own numbers that take the dtype of the arrays beside them.
pub fn is_weak(value: &Value) -> bool {
    cast::Operand::weak_kind(value).is_some()
}

/// `target[...] = value`
pub fn assign(vm: &mut Vm, target: &Array, value: &Value) -> PyResult<()> {
    if let Some(source) = value.downcast::<NdArray>() {
        return target.assign(vm, &source.get());
    }
    target.check_writeable("assignment destination")?;
    if value.is_inline() || scalar::kind_of(value).is_some_and(|kind| !kind.is_text()) {
        let item = Array::zeros_of_size(&[], target.dtype().clone(), None)?;
        return scalar::set(vm, &item, 0, value).and_then(|()| target.assign(vm, &item));
    }
    let request = Request { dtype: Some(target.dtype()), max_dimensions: target.ndim(), ..Request::ANY };
    let source = request.convert(vm, value)?;
    target.assign(vm, &source.get())
}

/// A parameter of this type takes whatever `np.asarray` does.
impl FromValue<'_> for Array {
    #[inline]
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        array(vm, value, None)
    }
}

#[members(CORE)]
impl Functions {
    fn _discover_array_parameters(vm: &mut Vm, object: &Value, #[named] dtype: Option<DType>) -> PyResult<Value> {
        let found = Discovery::of(vm, object, &Request { dtype: dtype.as_ref(), ..Request::ANY })?;
        Ok((found.dtype.object(vm)?, Tuple::from_items(found.shape)?).into())
    }
}

#[members(crate::python::SUPPORT)]
impl Support {
    /// Whether numpy takes the object for a scalar, and not for a sequence or an array.
    fn is_scalar(vm: &mut Vm, object: &Value) -> PyResult<bool> {
        Discovery::of(vm, object, &Request::ANY).map(|found| found.parts.is_empty())
    }
}
