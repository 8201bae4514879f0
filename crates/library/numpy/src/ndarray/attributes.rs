//! What an array says about itself.

use super::retype::set_dtype;
use crate::arguments::Integers;
use crate::prelude::*;
use crate::{coerce, python};

fn deprecated(vm: &mut Vm, attribute: &str, version: &str, advice: &str) -> PyResult<()> {
    let message = format!("Setting the {attribute} on a NumPy array has been deprecated in NumPy {version}.\n{advice}");
    vm.warn(&exc::DEPRECATION_WARNING, &message)
}

fn set_shape(this: &NdArray, wanted: &Integers) -> PyResult<()> {
    let array = this.get();
    let view = array.reshaped_view(&super::shape::completed(wanted, array.len())?).ok_or_else(|| {
        attribute_error!(
            "Incompatible shape for in-place modification. Use `.reshape()` to make a copy with the desired shape."
        )
    })?;
    this.replace(view)
}

/// The real or the imaginary parts of a complex array, as a view.
fn complex_part(array: &Array, is_imaginary: bool) -> PyResult<Option<Array>> {
    let kind = match array.kind() {
        Kind::Complex64 => Kind::Float32,
        Kind::Complex128 => Kind::Float64,
        Kind::CLongDouble => Kind::LongDouble,
        _ => return Ok(None),
    };
    let dtype = if array.dtype().is_swapped() {
        DType::from(kind).with_order(crate::dtype::ByteOrder::Opposite)?
    } else {
        kind.into()
    };
    array.part(dtype, usize::from(is_imaginary) * kind.size()).map(Some)
}

fn part(vm: &mut Vm, this: &Ref<NdArray>, name: &Ref<Str>) -> PyResult<Ref<NdArray>> {
    let (array, is_imaginary) = (this.get(), **name == *"imag");
    let part = match complex_part(&array, is_imaginary)? {
        Some(part) => part,
        None if array.kind() == Kind::Object => {
            let parts = crate::ufunc::call(vm, &name.to_str_lossy(), &[this.to_value()])?;
            let parts = coerce::any_array(vm, &parts, Some(array.dtype()))?;
            return parts.replace(parts.get().with_writeable(false)).map(|()| parts);
        }
        None if is_imaginary => array.zeros_like(array.dtype().clone(), Order::Any)?.with_writeable(false),
        None => return Ok(this.clone()),
    };
    NdArray::derived(vm, this, part)
}

#[members(NDARRAY)]
impl Attributes {
    #[getter]
    fn ndim(this: &Ref<NdArray>) -> usize {
        this.borrow().ndim()
    }

    #[getter]
    fn size(this: &Ref<NdArray>) -> usize {
        this.borrow().len()
    }

    #[getter]
    fn itemsize(this: &Ref<NdArray>) -> usize {
        this.borrow().item_size()
    }

    #[getter]
    fn nbytes(this: &Ref<NdArray>) -> usize {
        this.borrow().len() * this.borrow().item_size()
    }

    #[getter]
    fn base(this: &Ref<NdArray>) -> Option<Value> {
        this.base()
    }

    #[getter]
    fn shape(this: &Ref<NdArray>) -> PyResult<Ref<Tuple>> {
        Tuple::from_items(this.borrow().shape().iter().map(|&len| len as i64))
    }

    #[setter]
    fn set_shape(vm: &mut Vm, this: &Ref<NdArray>, shape: Integers) -> PyResult<()> {
        let advice = "As an alternative, you can create a new view using np.reshape (with copy=False if needed).";
        deprecated(vm, "shape", "2.5", advice).and_then(|()| set_shape(this, &shape))
    }

    fn _set_shape(this: &Ref<NdArray>, shape: Integers) -> PyResult<()> {
        set_shape(this, &shape)
    }

    #[getter]
    fn strides(this: &Ref<NdArray>) -> PyResult<Ref<Tuple>> {
        Tuple::from_items(this.borrow().strides().iter().map(|&stride| stride as i64))
    }

    #[setter]
    fn set_strides(vm: &mut Vm, this: &Ref<NdArray>, strides: Integers) -> PyResult<()> {
        let advice = "As an alternative, you can create a new view using np.lib.stride_tricks.as_strided.";
        deprecated(vm, "strides", "2.4", advice)?;
        let array = this.get();
        if strides.0.len() != array.ndim() {
            return Err(value_error!("strides must be  same length as shape ({})", array.ndim()));
        }
        let view = array.viewed(array.dtype().clone(), array.offset(), array.shape().into(), strides.strides());
        this.replace(view.map_err(|_| value_error!("strides is not compatible with available memory"))?)
    }

    #[getter]
    fn dtype(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Value> {
        let dtype = this.borrow().dtype().clone();
        dtype.object(vm).map(Value::from)
    }

    #[setter]
    fn set_dtype(vm: &mut Vm, this: &Ref<NdArray>, dtype: DType) -> PyResult<()> {
        let advice = "Instead of changing the dtype on an array x, create a new array with x.view(new_dtype)";
        deprecated(vm, "dtype", "2.5", advice).and_then(|()| set_dtype(vm, this, dtype))
    }

    #[getter]
    fn real(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Ref<NdArray>> {
        part(vm, this, s!("real"))
    }

    #[setter]
    fn set_real(vm: &mut Vm, this: &Ref<NdArray>, value: &Value) -> PyResult<()> {
        coerce::assign(vm, &complex_part(&this.get(), false)?.unwrap_or_else(|| this.get()), value)
    }

    #[getter]
    fn imag(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Ref<NdArray>> {
        part(vm, this, s!("imag"))
    }

    #[setter]
    fn set_imag(vm: &mut Vm, this: &Ref<NdArray>, value: &Value) -> PyResult<()> {
        let part = complex_part(&this.get(), true)?;
        coerce::assign(vm, &part.ok_or_else(|| type_error!("Cannot set imaginary part of non-complex array."))?, value)
    }

    #[getter]
    fn data(vm: &mut Vm, this: &Value) -> Step {
        vm.start_call(MEMORYVIEW.as_value(), std::slice::from_ref(this))
    }

    #[getter]
    fn device(_this: &Ref<NdArray>) -> &'static str {
        "cpu"
    }

    #[getter]
    fn ctypes(vm: &mut Vm, this: &Ref<NdArray>) -> Step {
        let address = coerce::Address::of(&this.get())?;
        python::start(vm, "numpy._core._internal", s!("_ctypes"), Args::new(&[this.to_value(), address]))
    }

    #[getter]
    fn __array_interface__(vm: &mut Vm, this: &Value) -> Step {
        python::start(vm, "_numpy_protocols", s!("interface_of"), Args::new(std::slice::from_ref(this)))
    }

    #[getter]
    fn __array_struct__(_this: &Ref<NdArray>) -> PyResult<()> {
        Err(attribute_error!("__array_struct__ is for C code, and the sandbox has none: use __array_interface__"))
    }

    #[getter]
    fn __array_priority__(_this: &Ref<NdArray>) -> f64 {
        0.0
    }

    fn __sizeof__(this: &Ref<NdArray>) -> usize {
        let array = this.borrow();
        96 + 16 * array.ndim() + if this.base().is_none() { array.len() * array.item_size() } else { 0 }
    }
}
