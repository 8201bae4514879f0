//! The functions that make arrays.

mod concatenate;
mod from_objects;
mod range;

use montane_arrays::strided;

use crate::arguments::{Integers, check_device};
use crate::overrides::Like;
use crate::prelude::*;
use crate::{coerce, python};

fn layout(order: Option<Order>) -> PyResult<Order> {
    match order {
        None | Some(Order::C | Order::Fortran) => Ok(order.unwrap_or(Order::C)),
        Some(_) => Err(value_error!("only 'C' or 'F' order is permitted")),
    }
}

/// Makes each object a zero, where new memory has `None`.
pub fn zero_objects(vm: &mut Vm, array: &Array) -> PyResult<()> {
    match array.dtype().fields() {
        Some(fields) if array.dtype().has_objects() => {
            fields.iter().try_for_each(|it| zero_objects(vm, &array.field(it)?))
        }
        _ if array.kind() == Kind::Object => coerce::assign(vm, array, &0.into()),
        _ => Ok(()),
    }
}

macro_rules! blank_arrays {
    ($($name:ident: $zeroes_objects:literal),*) => {
        #[members(CORE)]
        impl Blank {$(
            fn $name(
                vm: &mut Vm,
                #[named] shape: &Value,
                #[named] dtype: Option<&Value>,
                #[named] order: Option<Order>,
                #[keyword] device: Option<&Value>,
                #[keyword] #[default(Like::NONE)] like: Like<'_>,
            ) -> Step {
                check_device(vm, device)?;
                if like.is_given() {
                    return like.start(vm, s!(stringify!($name)), shape, &[(s!("dtype"), dtype.cloned()), (s!("order"), order.map(Value::from))]);
                }
                let dtype = dtype.map_or(Ok(Kind::Float64.into()), |dtype| DType::requested(vm, dtype))?;
                let array = Array::zeros_in(&Integers::of(vm, shape)?.shape()?, dtype, layout(order)?)?;
                if $zeroes_objects {
                    zero_objects(vm, &array)?;
                }
                Ok(Flow::ready(array))
            }
        )*}
    };
}

blank_arrays!(zeros: true, empty: false);

#[members(CORE)]
impl Functions {
    fn empty_like(
        vm: &mut Vm,
        #[named] prototype: &Value,
        #[named] dtype: Option<&Value>,
        #[named] order: Option<Order>,
        #[named]
        #[default(true)]
        subok: bool,
        #[named] shape: Option<Integers>,
        #[keyword] device: Option<&Value>,
    ) -> PyResult<Ref<NdArray>> {
        check_device(vm, device)?;
        let prototype = coerce::any_array(vm, prototype, None)?;
        let (model, order) = (prototype.get(), order.unwrap_or(Order::Keep));
        let dtype = dtype.map_or_else(|| Ok(model.dtype().clone()), |dtype| DType::requested(vm, dtype))?;
        let array = match shape.map(|shape| shape.shape()).transpose()? {
            None => model.zeros_like(dtype, order)?,
            Some(shape) if shape.len() == model.ndim() => {
                Array::zeros_along(&shape, dtype, model.axes_for(order).as_deref())?
            }
            Some(shape) => Array::zeros_in(&shape, dtype, model.resolve(order))?,
        };
        if subok { NdArray::derived(vm, &prototype, array) } else { Ok(NdArray::new(array)) }
    }

    /// What a pickle calls, before `__setstate__`.
    fn _reconstruct(vm: &mut Vm, class: &Ref<Type>, shape: Integers, dtype: DType) -> PyResult<Ref<NdArray>> {
        if !class.is_subclass(&NDARRAY) {
            return Err(type_error!("_reconstruct: First argument must be a sub-type of ndarray"));
        }
        NdArray::with_class(vm, class, Array::zeros(&shape.shape()?, dtype)?, None, &Value::none())
    }
}

#[members(NDARRAY)]
impl Constructor {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] shape: Integers,
        #[named] dtype: Option<DType>,
        #[named] buffer: Option<&Value>,
        #[named]
        #[default(0)]
        offset: i64,
        #[named] strides: Option<Integers>,
        #[named] order: Option<Order>,
    ) -> PyResult<Ref<NdArray>> {
        let (shape, dtype) = (shape.shape()?, dtype.unwrap_or(Kind::Float64.into()));
        let axes: Shape =
            if order == Some(Order::Fortran) { (0..shape.len()).rev().collect() } else { (0..shape.len()).collect() };
        if strides.as_ref().is_some_and(|strides| strides.0.len() != shape.len()) {
            return Err(value_error!("strides, if given, must be the same length as shape"));
        }
        let strides = strides.map(|strides| strides.strides());
        let Some(buffer) = buffer.filter(|_| !(dtype.has_objects() && shape.contains(&0))) else {
            let array = Array::zeros_of_size(&shape, dtype.clone(), Some(&axes))?;
            let array = strides.map_or(Ok(array.clone()), |strides| array.viewed(dtype, 0, shape, strides))?;
            return NdArray::with_class(vm, cls, array, None, &Value::none());
        };
        if dtype.has_objects() {
            // `np.matrix` makes itself over the array that it is given.
            let is_same = |it: &Array| it.dtype().same_as(&dtype) && (it.is_contiguous() || it.is_fortran());
            let source = buffer.downcast::<NdArray>().map(|it| it.get()).filter(|it| is_same(it) && offset == 0);
            let source = source.ok_or_else(|| type_error!("cannot construct an object array from buffer data"))?;
            let strides = strides.unwrap_or_else(|| strided::packed(&shape, axes.iter().copied(), dtype.size()));
            let array = source.viewed(dtype, source.offset(), shape, strides)?;
            return NdArray::with_class(vm, cls, array, Some(buffer.clone()), &Value::none());
        }
        // An array in Fortran order is one stretch of memory too.
        let transposed =
            buffer.downcast::<NdArray>().map(|it| it.get()).filter(Array::is_fortran).map(|it| it.transposed().into());
        let (bytes, base) = coerce::from_buffer(vm, transposed.as_ref().unwrap_or(buffer))?;
        let is_packed = strides.is_none();
        let strides = strides.unwrap_or_else(|| strided::packed(&shape, axes.iter().copied(), dtype.size()));
        let extent =
            usize::try_from(offset).ok().and_then(|offset| strided::extent(offset, &shape, &strides, dtype.size()));
        if extent.is_none_or(|extent| extent.end > bytes.len()) {
            return Err(match is_packed {
                true => type_error!("buffer is too small for requested array"),
                false => value_error!("strides is incompatible with shape of requested array and size of buffer"),
            });
        }
        let array = bytes.viewed(dtype, bytes.offset() + offset as usize, shape, strides)?;
        NdArray::with_class(
            vm,
            cls,
            array,
            Some(if transposed.is_some() { buffer.clone() } else { base }),
            &Value::none(),
        )
    }
}

#[members(python::SUPPORT)]
impl Support {
    fn zero_objects(vm: &mut Vm, array: Array) -> PyResult<()> {
        zero_objects(vm, &array)
    }
}
