//! Views that read the same bytes as another dtype.

use crate::prelude::objects::Native;
use crate::prelude::*;
use crate::{coerce, python};

/// numpy's Python decides whether a view would read objects as something else.
fn check_objects(vm: &mut Vm, check: &Ref<Str>, from: &DType, to: &DType, offset: Option<i64>) -> PyResult<()> {
    if !from.has_objects() && !to.has_objects() {
        return Ok(());
    }
    let all: Vec<Value> =
        [from.object(vm)?.into(), to.object(vm)?.into()].into_iter().chain(offset.map(Value::from)).collect();
    let step = python::start(vm, "numpy._core._internal", check, Args::new(&all));
    vm.finish(step).map(drop)
}

fn retyped(vm: &mut Vm, array: &Array, dtype: DType) -> PyResult<Array> {
    check_objects(vm, s!("_view_is_safe"), array.dtype(), &dtype, None)?;
    let dtype = if dtype.kind() == Kind::Void && dtype.is_unsized() {
        DType::sized(Kind::Void, array.item_size())?
    } else {
        dtype
    };
    let (old, new) = (array.item_size(), dtype.size());
    if old == new {
        return array.reinterpreted(dtype);
    }
    let (mut shape, mut strides) = (Shape::from_slice(array.shape()), Strides::from_slice(array.strides()));
    let problem = match shape.last_mut().zip(strides.last_mut()) {
        None => "Changing the dtype of a 0d array is only supported if the itemsize is unchanged",
        Some(_) if dtype.subarray().is_some() => {
            "Changing the dtype to a subarray type is only supported if the total itemsize is unchanged"
        }
        Some((len, stride)) if *len != 1 && !array.is_empty() && *stride != old as isize => {
            "To change to a dtype of a different size, the last axis must be contiguous"
        }
        Some(_) if new == 0 || new < old && old % new != 0 => {
            "When changing to a smaller dtype, its size must be a divisor of the size of original dtype"
        }
        Some((len, _)) if *len * old % new != 0 => {
            "When changing to a larger dtype, its size must be a divisor of the total size in bytes of the last axis of the array."
        }
        Some((len, stride)) => {
            (*len, *stride) = (*len * old / new, new as isize);
            return array.viewed(dtype, array.offset(), shape, strides);
        }
    };
    Err(value_error!("{problem}"))
}

pub(super) fn set_dtype(vm: &mut Vm, this: &NdArray, dtype: DType) -> PyResult<()> {
    this.replace(retyped(vm, &this.get(), dtype)?)
}

/// What a subclass has put in the place of one of ndarray's members.
fn replaced(class: &Type, name: &Ref<Str>) -> Option<Value> {
    class.lookup(name).filter(|member| !Native::is_member(member, &NDARRAY, &name.to_str_lossy()))
}

fn view(vm: &mut Vm, this: &Ref<NdArray>, class: &Ref<Type>, dtype: DType) -> PyResult<Ref<NdArray>> {
    let (method, property) = match class.is(&NDARRAY) {
        true => (None, None),
        false => (replaced(class, s!("_set_dtype")), replaced(class, s!("dtype"))),
    };
    // Of the two, a subclass means the one that it defined last.
    let defines = |name| class.mro().iter().position(|class| class.own(name).is_some());
    let uses_property = property.is_some() && defines(s!("dtype")) < defines(s!("_set_dtype"));
    if !uses_property && method.is_none_or(|method| method.is_none()) {
        let array = retyped(vm, &this.get(), dtype)?;
        return NdArray::derived_as(vm, class, this, array);
    }
    let (view, dtype) = (NdArray::derived_as(vm, class, this, this.get())?, dtype.object(vm)?);
    if uses_property {
        vm.set_attr(view.as_value(), s!("dtype"), dtype)?;
        let message = "numpy.ndarray.view() used a custom `dtype` setter to change the dtype of the view. Define \
                       `_set_dtype` on the subclass instead. (Deprecated NumPy 2.5)";
        vm.warn(&exc::DEPRECATION_WARNING, message)?;
    } else {
        vm.call_method(view.as_value(), s!("_set_dtype"), &[dtype.into()])?;
    }
    Ok(view)
}

fn field(vm: &mut Vm, array: &Array, dtype: DType, offset: i64) -> PyResult<Array> {
    check_objects(vm, s!("_getfield_is_safe"), array.dtype(), &dtype, Some(offset))?;
    match (array.item_size().checked_sub(dtype.size()), usize::try_from(offset)) {
        (None, _) => Err(value_error!("new type is larger than original type")),
        (_, Err(_)) => Err(value_error!("offset is negative")),
        (Some(room), Ok(offset)) if offset <= room => array.part(dtype, offset),
        _ => Err(value_error!("new type plus offset is larger than original type")),
    }
}

#[members(NDARRAY)]
impl Methods {
    fn view(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] dtype: Given<&Value>,
        #[named] r#type: Given<&Value>,
    ) -> PyResult<Ref<NdArray>> {
        let array_class = |value: &Value| value.downcast::<Type>().filter(|class| class.is_subclass(&NDARRAY)).cloned();
        let (dtype, class) = match (dtype.0.and_then(array_class), r#type.0) {
            (Some(_), Some(_)) => return Err(value_error!("Cannot specify output type twice.")),
            (Some(class), None) => (None, class),
            (None, Some(class)) => {
                (dtype.0, array_class(class).ok_or_else(|| value_error!("Type must be a sub-type of ndarray type"))?)
            }
            (None, None) => (dtype.0, this.as_value().class()),
        };
        match dtype {
            Some(dtype) => DType::parse(vm, dtype).and_then(|dtype| view(vm, this, &class, dtype)),
            None => NdArray::derived_as(vm, &class, this, this.get()),
        }
    }

    fn _set_dtype(vm: &mut Vm, this: &Ref<NdArray>, dtype: DType) -> PyResult<()> {
        set_dtype(vm, this, dtype)
    }

    fn getfield(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] dtype: DType,
        #[named]
        #[default(0)]
        offset: i64,
    ) -> PyResult<Ref<NdArray>> {
        let field = field(vm, &this.get(), dtype, offset)?;
        NdArray::derived(vm, this, field)
    }

    fn setfield(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[named] value: &Value,
        #[named] dtype: DType,
        #[named]
        #[default(0)]
        offset: i64,
    ) -> PyResult<()> {
        let field = field(vm, &this.get(), dtype, offset)?;
        coerce::assign(vm, &field, value)
    }
}
