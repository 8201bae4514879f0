//! `np.concatenate`

use crate::array::memory_order;
use crate::prelude::*;
use crate::{arguments, cast, coerce};

fn joined_shape(arrays: &[Array], axis: usize) -> PyResult<Shape> {
    let mut shape = Shape::from_slice(arrays[0].shape());
    for (index, array) in arrays.iter().enumerate().skip(1) {
        if array.ndim() != shape.len() {
            return Err(value_error!(
                "all the input arrays must have same number of dimensions, but the array at index 0 has {} dimension(s) \
                 and the array at index {index} has {} dimension(s)",
                shape.len(),
                array.ndim()
            ));
        }
        if let Some(other) = (0..shape.len()).find(|&other| other != axis && shape[other] != array.shape()[other]) {
            return Err(value_error!(
                "all the input array dimensions except for the concatenation axis must match exactly, but along \
                 dimension {other}, the array at index 0 has size {} and the array at index {index} has size {}",
                shape[other],
                array.shape()[other]
            ));
        }
        shape[axis] = shape[axis].saturating_add(array.shape()[axis]);
    }
    Ok(shape)
}

fn joined_dtype(vm: &mut Vm, arrays: &[Array], operands: &[Value], wanted: Option<DType>) -> PyResult<DType> {
    match wanted {
        Some(wanted) if cast::is_incomplete(&wanted) => {
            let first = cast::adapt(vm, &arrays[0], &wanted)?;
            arrays[1..].iter().try_fold(first, |known, array| {
                cast::adapt(vm, array, &wanted).and_then(|own| cast::promote(vm, &known, &own))
            })
        }
        Some(wanted) => Ok(wanted),
        None if arrays.iter().all(|array| array.kind() == arrays[0].kind() && array.dtype().descriptor().is_none()) => {
            Ok(arrays[0].dtype().clone())
        }
        None => cast::result_type(vm, operands),
    }
}

/// The class of the first operand with the highest `__array_priority__`.
fn joined_class(vm: &mut Vm, operands: &[Value]) -> PyResult<Ref<Type>> {
    let mut best = (Ref::clone(&NDARRAY), 0.0);
    for operand in operands.iter().filter(|it| it.downcast::<NdArray>().is_some() && !it.has_class(&NDARRAY)) {
        let priority = vm.get_attr(operand, s!("__array_priority__"))?.as_float();
        let priority = priority
            .map_or_else(|| vm.get_attr(operand, s!("__array_priority__")).and_then(|it| vm.to_f64(&it)), Ok)?;
        if priority > best.1 {
            best = (operand.class(), priority);
        }
    }
    Ok(best.0)
}

fn check_output(out: &Array, shape: &[usize], is_flat: bool) -> PyResult<()> {
    Err(value_error!(
        "Output array {}",
        match (out.ndim() == shape.len(), is_flat) {
            _ if out.shape() == shape => return Ok(()),
            (false, true) => "must be 1D",
            (true, true) => "is the wrong size",
            (false, false) => "has wrong dimensionality",
            (true, false) => "is the wrong shape",
        }
    ))
}

#[members(CORE)]
impl Functions {
    fn concatenate(
        vm: &mut Vm,
        arrays: &Value,
        #[named] axis: Given<Option<&Value>>,
        #[named] out: Option<&Value>,
        #[keyword] dtype: Option<&Value>,
        #[keyword] casting: Option<Casting>,
    ) -> PyResult<Value> {
        let out = out
            .map(|out| out.downcast::<NdArray>().ok_or_else(|| type_error!("'out' must be an array")))
            .transpose()?;
        if out.is_some() && dtype.is_some() {
            return Err(type_error!(
                "concatenate() only takes `out` or `dtype` as an argument, but both were provided."
            ));
        }
        if !coerce::is_sequence(arrays) {
            return Err(type_error!("The first input argument needs to be a sequence"));
        }
        let axis = axis.0.map_or(Ok(Some(0)), |axis| axis.map(|axis| arguments::integer(vm, axis)).transpose())?;
        let (given, mut arrays) = (vm.collect(arrays)?, Vec::new());
        let mut operands = given.to_vec();
        arrays.grow(operands.len())?;
        for operand in operands.iter_mut() {
            vm.charge(2)?;
            let this = coerce::any_array(vm, operand, None)?;
            arrays.push(if axis.is_some() { this.get() } else { this.get().flattened(vm)? });
            if !coerce::is_weak(operand) {
                *operand = this.into();
            }
        }
        let axis_number = match arrays.first().map(Array::ndim) {
            None => return Err(value_error!("need at least one array to concatenate")),
            Some(0) => return Err(value_error!("zero-dimensional arrays cannot be concatenated")),
            Some(ndim) => arguments::axis(vm, axis.unwrap_or(0), ndim)?,
        };
        let shape = joined_shape(&arrays, axis_number)?;
        let joined = match out {
            Some(out) => check_output(&out.get(), &shape, axis.is_none()).map(|()| out.get())?,
            None => {
                let wanted = dtype.map(|dtype| DType::requested(vm, dtype)).transpose()?;
                let dtype = joined_dtype(vm, &arrays, &operands, wanted)?;
                Array::zeros_along(&shape, dtype, Some(&memory_order(shape.len(), &arrays.iter().collect::<Vec<_>>())))?
            }
        };
        let (mut start, casting) = (0, casting.unwrap_or(Casting::SameKind));
        for (array, operand) in arrays.iter().zip(given.iter()) {
            let part = joined.clone().sliced(axis_number, start, 1, array.shape()[axis_number]);
            let source = match coerce::is_weak(operand) || cast::takes_whole(part.dtype(), operand) {
                false => array.clone(),
                true => crate::select::operand_for(vm, operand, part.dtype(), casting)?,
            };
            cast::check(vm, &source, part.dtype(), casting)?;
            part.assign(vm, &source)?;
            start += array.shape()[axis_number];
        }
        match out {
            Some(out) => Ok(out.into()),
            None => joined_class(vm, &operands)
                .and_then(|class| NdArray::with_class(vm, &class, joined, None, &Value::none()))
                .map(Value::from),
        }
    }
}
