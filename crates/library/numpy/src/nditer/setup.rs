//! Making an iterator: its shape, the order of its axes, and the arrays that it allocates.

use super::operands;
use super::options::{Flags, Mapping, Wanted};
use super::walk::{Axis, Operand, Walk};
use crate::arguments::{check_dimensions, shape_text};
use crate::array::memory_order;
use crate::prelude::*;

/// What an iterator is asked for, besides its operands.
#[derive(Clone)]
pub struct Request {
    pub flags: Flags,
    pub order: Order,
    pub casting: Casting,
    /// Negative lengths follow from the operands.
    pub shape: Option<Vec<i64>>,
    pub buffer_size: i64,
}

fn array_of(wanted: &Wanted) -> Option<Array> {
    wanted.object.as_ref().map(|object| object.get())
}

fn count_of_axes(all: &[Wanted], request: &Request) -> PyResult<usize> {
    let mapped = all.iter().find_map(|wanted| wanted.axes.as_ref()).map(Vec::len);
    match (mapped, request.shape.as_ref().map(Vec::len)) {
        (Some(mapped), Some(given)) if mapped != given => Err(value_error!(
            "'op_axes' and 'itershape' must have the same number of entries equal to the iterators ndim"
        )),
        (Some(ndim), _) | (_, Some(ndim)) => Ok(ndim),
        _ => Ok(all.iter().filter_map(|wanted| Some(wanted.object.as_ref()?.borrow().ndim())).max().unwrap_or(0)),
    }
}

fn mapping_of(nth: usize, wanted: &Wanted, array: Option<&Array>, ndim: usize) -> PyResult<Mapping> {
    let Some(axes) = &wanted.axes else {
        let lacking = ndim.checked_sub(array.map_or(ndim, Array::ndim));
        let lacking = lacking
            .ok_or_else(|| value_error!("input operand has more dimensions than allowed by the axis remapping"))?;
        return Ok((0..ndim).map(|axis| axis.checked_sub(lacking)).collect());
    };
    let own_ndim = array.map_or_else(|| axes.iter().flatten().count(), Array::ndim);
    for (place, own) in axes.iter().enumerate().filter_map(|(place, own)| Some((place, (*own)?))) {
        if axes[..place].contains(&Some(own)) {
            let what = "The 'op_axes' provided to the iterator constructor";
            return Err(value_error!("{what} for operand {nth} contained duplicate value {own}"));
        }
        if own >= own_ndim {
            let what = format!("op_axes[{nth}][{place}] (=={own}) is not a valid axis of op[{nth}]");
            return Err(value_error!("Iterator input {what}, which has {own_ndim} dimensions "));
        }
    }
    Ok(axes.clone())
}

#[cold]
fn mismatch(all: &[Wanted], request: &Request) -> PyErr {
    let describe = |wanted: &Wanted| {
        let array = array_of(wanted)?;
        let len = |axis: &Option<usize>| {
            axis.and_then(|axis| array.shape().get(axis)).map_or("newaxis".into(), usize::to_string)
        };
        let remapped =
            wanted.axes.as_ref().map(|axes| format!("->{}", shape_text(&axes.iter().map(len).collect::<Vec<_>>())));
        Some(format!("{}{} ", shape_text(array.shape()), remapped.unwrap_or_default()))
    };
    let shapes: String = all.iter().filter_map(describe).collect();
    let asked = request.shape.as_ref().map(|shape| format!(" and requested shape {}", shape_text(shape)));
    let is_remapped = asked.is_some() || all.iter().any(|wanted| wanted.axes.is_some());
    let what = if is_remapped { "remapped shapes [original->remapped]:" } else { "shapes" };
    value_error!("operands could not be broadcast together with {what} {shapes}{}", asked.unwrap_or_default())
}

/// An operand whose array is settled, unless it is to be allocated.
struct Mapped {
    array: Option<Array>,
    axes: Mapping,
}

impl Mapped {
    fn len(&self, axis: usize, shape: &[usize]) -> usize {
        self.axes[axis].map_or(1, |own| self.array.as_ref().map_or(shape[axis], |array| array.shape()[own]))
    }

    fn strides(&self, array: &Array) -> Vec<isize> {
        let stride = |own: usize| if array.shape()[own] == 1 { 0 } else { array.strides()[own] };
        self.axes.iter().map(|own| own.map_or(0, stride)).collect()
    }
}

fn common_shape(all: &[Wanted], mapped: &[Mapped], request: &Request, ndim: usize) -> PyResult<Shape> {
    let ones = Shape::from_elem(1, ndim);
    let along = |axis: usize| {
        let mut lengths = mapped.iter().map(|mapped| mapped.len(axis, &ones)).filter(|&len| len != 1).peekable();
        let fixed = request.shape.as_ref().and_then(|shape| usize::try_from(shape[axis]).ok());
        let common = fixed.or(lengths.peek().copied()).unwrap_or(1);
        lengths.all(|len| len == common).then_some(common)
    };
    let shape: Shape = (0..ndim).map(along).collect::<Option<_>>().ok_or_else(|| mismatch(all, request))?;
    montane_arrays::strided::count(&shape, 1).map(|_| shape).ok_or_else(|| value_error!("iterator is too large"))
}

/// Whether an operand is written more than once, if that is allowed.
fn is_reduced(wanted: &Wanted, mapped: &Mapped, shape: &[usize], flags: Flags) -> PyResult<bool> {
    let repeated = (0..shape.len()).rfind(|&axis| mapped.len(axis, shape) != shape[axis]);
    let lacks_axes = wanted.axes.is_none() && mapped.axes.contains(&None);
    if let Some(array) =
        mapped.array.as_ref().filter(|_| wanted.access.no_broadcast && (repeated.is_some() || lacks_axes))
    {
        let (own, common) = (shape_text(array.shape()), shape_text(shape));
        let what = if wanted.access.writes() { "output operand" } else { "operand" };
        return Err(value_error!(
            "non-broadcastable {what} with shape {own} doesn't match the broadcast shape {common}"
        ));
    }
    match repeated.filter(|_| wanted.access.writes()) {
        None => Ok(false),
        Some(axis) if !flags.reduce_ok => Err(value_error!(
            "output operand requires a reduction along dimension {axis}, but the reduction is not enabled. The \
             dimension size of 1 does not match the expected output shape."
        )),
        Some(_) if wanted.access.writeonly => {
            Err(value_error!("output operand requires a reduction, but is flagged as write-only, not read-write"))
        }
        Some(_) if wanted.access.arraymask => Err(value_error!(
            "output operand requires a reduction, but is flagged as the ARRAYMASK operand which is not permitted to be \
             the result of a reduction"
        )),
        Some(_) => Ok(true),
    }
}

/// The axes from the outermost to the innermost.
fn axis_order(mapped: &[Mapped], shape: &[usize], order: Order) -> PyResult<Shape> {
    let given = || mapped.iter().filter_map(|mapped| Some((mapped, mapped.array.as_ref()?)));
    Ok(match order {
        Order::Fortran => (0..shape.len()).rev().collect(),
        Order::Any if given().all(|(_, array)| array.is_fortran()) => (0..shape.len()).rev().collect(),
        Order::Keep if shape.len() > 1 && !shape.contains(&0) => {
            let view = |(mapped, array): (&Mapped, &Array)| {
                let own = (0..shape.len()).map(|axis| mapped.len(axis, shape)).collect();
                array.viewed(array.dtype().clone(), array.offset(), own, mapped.strides(array)[..].into())
            };
            memory_order(shape.len(), &given().map(view).collect::<PyResult<Vec<_>>>()?.iter().collect::<Vec<_>>())
        }
        _ => (0..shape.len()).collect(),
    })
}

/// The class of the input with the highest `__array_priority__`.
fn output_class(vm: &mut Vm, all: &[Wanted]) -> PyResult<Ref<Type>> {
    let (mut class, mut highest) = (Ref::clone(&NDARRAY), 0.0);
    for input in all.iter().filter(|wanted| wanted.access.reads()).filter_map(|wanted| wanted.object.as_ref()) {
        let priority = vm.get_attr(input.as_value(), s!("__array_priority__"))?;
        let priority = vm.to_f64(&priority)?;
        if priority > highest {
            (class, highest) = (input.as_value().class(), priority);
        }
    }
    Ok(class)
}

fn allocated(axes: &Mapping, shape: &[usize], order: &[usize], dtype: &DType) -> PyResult<Array> {
    let mut own = Shape::from_elem(1, axes.iter().flatten().count());
    axes.iter().zip(shape).filter_map(|(axis, &len)| Some(((*axis)?, len))).for_each(|(axis, len)| own[axis] = len);
    Array::zeros_along(&own, dtype.clone(), Some(&order.iter().filter_map(|&axis| axes[axis]).collect::<Shape>()))
}

/// How an operand comes to have its dtype.
#[derive(Default)]
struct Conversion {
    /// What a temporary copy is written back to.
    original: Option<Ref<NdArray>>,
    is_buffered: bool,
}

/// Puts a copy in the place of operand number `nth`, if it needs one and may have it.
fn convert(vm: &mut Vm, all: &mut [Wanted], nth: usize, dtype: &DType, request: &Request) -> PyResult<Conversion> {
    let (Some(object), access) = (all[nth].object.clone(), all[nth].access) else { return Ok(Conversion::default()) };
    let array = object.get();
    let needs_cast = operands::needs_cast(vm, nth, &array, access, dtype, request.casting)?;
    let may_copy = access.copy || access.updateifcopy || access.readonly && array.ndim() == 0;
    if !(needs_cast && may_copy || request.flags.copy_if_overlap && operands::overlaps(vm, all, nth)?) {
        if needs_cast && !request.flags.buffered {
            return Err(type_error!(
                "Iterator operand required copying or buffering, but neither copying nor buffering was enabled"
            ));
        }
        return Ok(Conversion { original: None, is_buffered: needs_cast });
    }
    let copy = match access.reads() || !needs_cast {
        true => array.cast(vm, dtype.clone(), Order::Keep)?,
        false => array.zeros_like(dtype.clone(), Order::Keep)?,
    };
    all[nth].object = Some(NdArray::new(copy));
    Ok(Conversion { original: access.writes().then_some(object), is_buffered: false })
}

pub fn walk(vm: &mut Vm, mut all: Vec<Wanted>, request: &Request) -> PyResult<Walk> {
    let (flags, ndim) = (request.flags, count_of_axes(&all, request)?);
    check_dimensions(ndim)?;
    let dtypes = operands::dtypes(vm, &all, flags)?;
    let is_allocating = all.iter().any(|wanted| wanted.object.is_none());
    let class = if is_allocating { output_class(vm, &all)? } else { Ref::clone(&NDARRAY) };
    let conversions = (0..all.len()).map(|nth| convert(vm, &mut all, nth, &dtypes[nth], request));
    let conversions = conversions.collect::<PyResult<Vec<_>>>()?;
    let map = |(nth, wanted)| {
        let array = array_of(wanted);
        mapping_of(nth, wanted, array.as_ref(), ndim).map(|axes| Mapped { array, axes })
    };
    let mapped = all.iter().enumerate().map(map).collect::<PyResult<Vec<_>>>()?;
    let shape = common_shape(&all, &mapped, request, ndim)?;
    let order = axis_order(&mapped, &shape, request.order)?;
    let mut operands = Vec::new();
    for (((wanted, mapped), dtype), conversion) in all.into_iter().zip(&mapped).zip(dtypes).zip(conversions) {
        let is_reduced = is_reduced(&wanted, mapped, &shape, flags)?;
        let array = mapped.array.clone().map_or_else(|| allocated(&mapped.axes, &shape, &order, &dtype), Ok)?;
        let class = if wanted.access.no_subtype { &NDARRAY } else { &class };
        let object =
            wanted.object.map_or_else(|| NdArray::with_class(vm, class, array.clone(), None, &Value::none()), Ok)?;
        let (strides, Conversion { original, is_buffered }) = (mapped.strides(&array), conversion);
        let strides = order.iter().map(|&axis| strides[axis] as i64).collect();
        let (origin, access) = (array.offset(), wanted.access);
        operands.push(Operand {
            object,
            array,
            dtype,
            access,
            origin,
            shift: 0,
            strides,
            is_reduced,
            is_buffered,
            original,
            buffer: None,
        });
    }
    let axes = order.iter().map(|&source| Axis { len: shape[source], source, is_flipped: false, index_step: 0 });
    let may_flip = request.order == Order::Keep && !is_allocating;
    Walk::start(vm, axes.collect(), operands, request, may_flip)
}
