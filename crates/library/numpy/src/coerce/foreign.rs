//! Objects that say how they are arrays: by a buffer, by `__array_interface__` or by `__array__`.

use montane_arrays::strided;

use crate::arguments::Integers;
use crate::prelude::*;
use crate::python;

class!(ADDRESS(INT): Int = ClassDef::new("numpy._Address").hidden().members(1));

/// What stands for an array's address: a number that the session issues, so that comparing and subtracting them work.
/// Only the object itself leads back to the memory, and no arithmetic can forge one.
pub struct Address;

impl Address {
    pub fn of(array: &Array) -> PyResult<Value> {
        let number = u128::from(array.memory().holder().id()) << 32 | array.offset() as u128;
        let address: Value = Ref::with_class(&ADDRESS, Int::new(number.into()))?.into();
        address.set_member(0, Some(array.clone().into()));
        Ok(address)
    }

    fn array(address: &Value) -> Option<Array> {
        Some(address.has_class(&ADDRESS).then(|| address.member(0))??.downcast::<NdArray>()?.get())
    }
}

/// The array that `value` is or offers, and whether it is a copy that `copy` asked for.
pub(super) fn as_array(
    vm: &mut Vm,
    value: &Value,
    dtype: Option<&DType>,
    copy: Option<bool>,
) -> PyResult<Option<(Ref<NdArray>, bool)>> {
    if let Some(array) = value.downcast::<NdArray>() {
        return Ok(Some((array.clone(), false)));
    }
    if value.class().lookup(s!("__buffer__")).is_some()
        && let Some(view) = MemoryView::exported_by(vm, value)?
    {
        return from_view(vm, &view).map(|array| Some((array, false)));
    }
    // A class also has the methods and properties that it defines for its instances.
    let is_own =
        |attribute: &Value| value.downcast::<Type>().is_none() || attribute.class().lookup(s!("__get__")).is_none();
    if let Some(interface) = vm.find_attr(value, s!("__array_interface__"))?.filter(is_own) {
        return from_interface(vm, value, interface).map(|array| Some((array, false)));
    }
    let Some(method) = vm.find_attr(value, s!("__array__"))?.filter(is_own) else { return Ok(None) };
    let dtype = dtype.filter(|dtype| !crate::cast::is_incomplete(dtype)).map(|dtype| dtype.object(vm)).transpose()?;
    let (array, is_copy) = match copy {
        None => (vm.call(&method, Ref::as_values(dtype.as_slice()))?, false),
        Some(copy) => {
            let step = python::start(
                vm,
                "_numpy_protocols",
                s!("call_array"),
                Args::new(&[method, dtype.into(), copy.into()]),
            );
            let outcome = vm.finish(step)?;
            (vm.get_item(&outcome, &0.into())?, vm.get_item(&outcome, &1.into())?.as_bool() == Some(true))
        }
    };
    let array = array.into_ref().map_err(|_| value_error!("object __array__ method not producing an array"))?;
    Ok(Some((array, is_copy)))
}

/// A view of its own, which keeps the memory from being resized for as long as it is an array's base.
fn pinned(view: &MemoryView, exporter: &Value) -> PyResult<Value> {
    MemoryView::strided(exporter, view.items()?).map(Value::from)
}

fn from_view(vm: &mut Vm, view: &Ref<MemoryView>) -> PyResult<Ref<NdArray>> {
    let Strided { memory, format, item_size, offset, shape, strides, readonly } = view.items()?;
    let dtype = DType::of_buffer_format(vm, &format, item_size)?;
    let strides = strides.iter().map(|&stride| stride as isize).collect();
    let array = Array::over(Memory::borrowed(memory), refuse_objects(dtype)?, offset, shape[..].into(), strides)?;
    let exporter = vm.get_attr(view.as_value(), s!("obj"))?;
    Ok(NdArray::based_on(pinned(view, &exporter)?, array.with_writeable(!readonly)))
}

fn refuse_objects(dtype: DType) -> PyResult<DType> {
    if dtype.has_objects() { Err(value_error!("cannot create an OBJECT array from memory buffer")) } else { Ok(dtype) }
}

/// All the bytes of a contiguous buffer as an array, and the object to be the base of its views.
pub fn from_buffer(vm: &mut Vm, value: &Value) -> PyResult<(Array, Value)> {
    let view = MemoryView::exported_by(vm, value)?;
    let view = view.ok_or_else(|| type_error!("a bytes-like object is required, not '{}'", value.type_name()))?;
    let Strided { memory, item_size, offset, shape, strides, readonly, .. } = view.items()?;
    let strides: Strides = strides.iter().map(|&stride| stride as isize).collect();
    let is_array = value.downcast::<NdArray>().is_some();
    if !strided::is_packed(shape.iter().zip(&strides).rev(), item_size) {
        return Err(match is_array {
            true => value_error!("ndarray is not C-contiguous"),
            false => error!(exc::BUFFER_ERROR, "memoryview: underlying buffer is not C-contiguous"),
        });
    }
    let size = Shape::from_slice(&[shape.iter().product::<usize>() * item_size]);
    let bytes = Array::over(Memory::borrowed(memory), Kind::UInt8.into(), offset, size, Strides::from_slice(&[1]))?;
    let keeps_size = is_array || value.downcast::<Bytes>().is_some();
    Ok((bytes.with_writeable(!readonly), if keeps_size { value.clone() } else { pinned(&view, value)? }))
}

fn from_interface(vm: &mut Vm, owner: &Value, interface: Value) -> PyResult<Ref<NdArray>> {
    let step = python::start(vm, "_numpy_protocols", s!("read_interface"), Args::new(&[owner.clone(), interface]));
    vm.finish(step)?.into_ref().map_err(|_| type_error!("__array_interface__ did not give an array"))
}

#[members(python::SUPPORT)]
impl Support {
    /// An array at an address from `__array_interface__`, which stays inside the memory that the address came from.
    fn at_address(
        owner: Value,
        address: &Value,
        writeable: bool,
        dtype: DType,
        shape: Integers,
        strides: Option<Integers>,
    ) -> PyResult<Ref<NdArray>> {
        let source = Address::array(address).ok_or_else(|| {
            value_error!("the sandbox has no raw addresses: pass on an array's own 'data' unchanged, or give a buffer")
        })?;
        let shape = shape.shape()?;
        let strides = match strides {
            Some(strides) if strides.0.len() != shape.len() => {
                return Err(value_error!("mismatch in length of strides and shape"));
            }
            Some(strides) => strides.0.iter().map(|&stride| stride as isize).collect(),
            // numpy makes a dummy of any shape from one number, for `vectorize`.
            None if source.ndim() == 0 && source.memory().size() == dtype.size() => Strides::from_elem(0, shape.len()),
            None => strided::packed(&shape, 0..shape.len(), dtype.size()),
        };
        let outside = |_| value_error!("Given shape and strides would access memory out of bounds.");
        let view = source.viewed(dtype, source.offset(), shape, strides).map_err(outside)?;
        Ok(NdArray::based_on(owner, view.with_writeable(writeable && !source.memory().is_frozen())))
    }

    fn address(array: Array) -> PyResult<Value> {
        Address::of(&array)
    }
}
