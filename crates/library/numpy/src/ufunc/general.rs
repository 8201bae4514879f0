//! Generalised ufuncs, whose loops take whole vectors or matrices: their *core* dimensions.

use smallvec::SmallVec;

use super::arguments::Options;
use super::elementwise::{Arrays, broadcast, layout, prepare};
use super::wrap::Wrapping;
use super::{Body, Callee, report};
use crate::arguments::{self, integer, numpy_error, shape_text};
use crate::array::broadcast_shapes;
use crate::prelude::*;

struct Dimension {
    name: &'static str,
    /// `n?` may be missing.
    is_optional: bool,
}

pub(super) struct Signature {
    text: &'static str,
    dimensions: Vec<Dimension>,
    /// For each operand, the numbers of its core dimensions.
    operands: Vec<Shape>,
}

impl Signature {
    pub fn parse(text: &'static str) -> Self {
        let mut dimensions: Vec<Dimension> = Vec::new();
        let mut number = |word: &'static str| {
            let name = word.trim_end_matches('?');
            dimensions.iter().position(|known| known.name == name).unwrap_or_else(|| {
                dimensions.push(Dimension { name, is_optional: name != word });
                dimensions.len() - 1
            })
        };
        let lists = text.split('(').skip(1).filter_map(|rest| rest.split(')').next());
        let words = |list: &'static str| list.split(',').map(str::trim).filter(|word| !word.is_empty());
        let operands = lists.map(|list| words(list).map(&mut number).collect()).collect();
        Self { text, dimensions, operands }
    }
}

/// How one call lays its operands over the signature.
struct Fit<'a> {
    name: &'static str,
    nin: usize,
    signature: &'a Signature,
    /// For each dimension, whether it is optional and left out.
    missing: SmallVec<[bool; 4]>,
    sizes: SmallVec<[Option<usize>; 4]>,
    /// The axes of length one that `keepdims` adds to each output.
    kept: usize,
}

impl<'a> Fit<'a> {
    fn new(callee: Callee<'_>, signature: &'a Signature, options: &Options) -> PyResult<Self> {
        let (name, nin, text, count) =
            (callee.definition.name, callee.nin(), signature.text, signature.dimensions.len());
        let first = signature.operands[0].len();
        let wanted = |index: usize| if index < nin { first } else { 0 };
        if options.keepdims.is_some()
            && let Some((index, core)) =
                signature.operands.iter().enumerate().find(|(index, core)| core.len() != wanted(*index))
        {
            let (side, index) = if index < nin { ("input", index) } else { ("output", index - nin) };
            return Err(type_error!(
                "{name} does not support keepdims: its signature {text} requires {side} {index} to have {} core \
                 dimensions, but keepdims can only be used when all inputs have the same number of core dimensions \
                 and all outputs have no core dimensions.",
                core.len()
            ));
        }
        if options.axis.is_some() && (count != 1 || signature.operands.iter().any(|core| core.len() > 1)) {
            return Err(type_error!(
                "{name}: axis can only be used with a single shared core dimension, not with the {count} distinct \
                 ones implied by signature {text}."
            ));
        }
        let sizes = signature.dimensions.iter().map(|dimension| dimension.name.parse().ok()).collect();
        let kept = if options.keepdims == Some(true) { first } else { 0 };
        Ok(Self { name, nin, signature, missing: SmallVec::from_elem(false, count), sizes, kept })
    }

    fn describe(&self, index: usize) -> String {
        let (side, index) = if index < self.nin { ("Input", index) } else { ("Output", index - self.nin) };
        format!("{}: {side} operand {index}", self.name)
    }

    /// How many axes of an operand are not looped over.
    fn core_len(&self, index: usize) -> usize {
        let present = self.signature.operands[index].iter().filter(|&&dimension| !self.missing[dimension]).count();
        present + if index < self.nin { 0 } else { self.kept }
    }

    /// Leaves out optional dimensions until the operand has enough axes.
    fn admit(&mut self, index: usize, ndim: usize) -> PyResult<()> {
        for &dimension in &self.signature.operands[index] {
            if ndim < self.core_len(index) && self.signature.dimensions[dimension].is_optional {
                (self.missing[dimension], self.sizes[dimension]) = (true, Some(1));
            }
        }
        if ndim < self.core_len(index) {
            return Err(value_error!(
                "{} does not have enough dimensions (has {ndim}, gufunc core with signature {} requires {})",
                self.describe(index),
                self.signature.text,
                self.core_len(index)
            ));
        }
        Ok(())
    }

    /// The axes of an operand that has `ndim`, with those that `axes=` or `axis=` names last.
    fn order(&self, vm: &mut Vm, options: &Options, index: usize, ndim: usize) -> PyResult<Shape> {
        let (count, mut core) = (self.core_len(index), Shape::new());
        let entry = match (&options.axes, &options.axis) {
            (Some(axes), _) => self.axes_entry(axes, index)?,
            (_, axis) => axis.clone().filter(|_| count > 0),
        };
        let Some(entry) = entry else { return Ok((0..ndim).collect()) };
        let listed = entry.downcast::<Tuple>();
        let given =
            listed.filter(|_| options.axes.is_some()).map_or(std::slice::from_ref(&entry), |listed| &listed[..]);
        if given.len() != count {
            let found = match listed {
                Some(_) => format!("{} dimensions are specified by axes tuple", given.len()),
                None => integer(vm, &entry).map(|_| "the axes item is a single integer".into())?,
            };
            let message = format!("{}: operand {index} has {count} core dimensions, but {found}.", self.name);
            return Err(numpy_error(vm, "numpy.exceptions", s!("AxisError"), &[message.into()]));
        }
        for axis in given {
            let axis = integer(vm, axis).and_then(|axis| arguments::axis(vm, axis, ndim))?;
            if core.contains(&axis) {
                return Err(value_error!("axes item {index} has value {axis} repeated"));
            }
            core.push(axis);
        }
        Ok((0..ndim).filter(|axis| !core.contains(axis)).chain(core.iter().copied()).collect())
    }

    fn axes_entry(&self, axes: &Value, index: usize) -> PyResult<Option<Value>> {
        let list = axes.downcast::<List>().ok_or_else(|| type_error!("axes should be a list."))?;
        let (operands, nin) = (&self.signature.operands, self.nin);
        if list.len() != operands.len() && (list.len() != nin || operands[nin..].iter().any(|core| !core.is_empty())) {
            return Err(value_error!(
                "axes should be a list with an entry for all {} inputs and outputs; entries for outputs can only be \
                 omitted if none of them has core axes.",
                operands.len()
            ));
        }
        Ok(list.get(index))
    }

    /// Notes the sizes of an operand whose core axes are last, and gives it one axis for each core dimension.
    fn measure(&mut self, index: usize, mut array: Array) -> PyResult<Array> {
        let start = array.ndim() - self.core_len(index);
        for (place, &dimension) in self.signature.operands[index].iter().enumerate() {
            if self.missing[dimension] {
                array = array.with_new_axis(start + place)?;
            }
            let (size, known) = (array.shape()[start + place], self.sizes[dimension]);
            if let Some(known) = known.filter(|&known| known != size) {
                return Err(value_error!(
                    "{} has a mismatch in its core dimension {place}, with gufunc signature {} (size {size} is \
                     different from {known})",
                    self.describe(index),
                    self.signature.text
                ));
            }
            self.sizes[dimension] = Some(size);
        }
        Ok(array)
    }

    /// The sizes of an output's core dimensions, with or without those that are missing.
    fn core_shape(&self, index: usize, is_whole: bool) -> PyResult<Shape> {
        let core = self.signature.operands[index].iter().enumerate();
        let size = |(place, &dimension): (usize, &usize)| {
            self.sizes[dimension].ok_or_else(|| {
                let (operand, text) = (self.describe(index), self.signature.text);
                value_error!("{operand} has core dimension {place} unspecified, with gufunc signature {text}")
            })
        };
        core.filter(|&(_, &dimension)| is_whole || !self.missing[dimension]).map(size).collect()
    }

    /// The axes of a measured operand that are looped over.
    fn outer<'s>(&self, index: usize, array: &'s Array) -> &'s [usize] {
        let kept = if index < self.nin { 0 } else { self.kept };
        &array.shape()[..array.ndim() - self.signature.operands[index].len() - kept]
    }

    fn loop_shape(&self, operands: &[Option<Array>]) -> PyResult<Shape> {
        let given = || operands.iter().enumerate().filter_map(|(index, array)| Some((index, array.as_ref()?)));
        if let Some(shape) = broadcast_shapes(given().map(|(index, array)| self.outer(index, array))) {
            return Ok(shape);
        }
        let requested = (self.nin..operands.len()).map(|index| self.core_shape(index, false));
        let requested = requested.collect::<PyResult<Vec<_>>>()?.into_iter().flatten().collect::<Vec<_>>();
        let remapped = given().map(|(index, array)| {
            let outer = self.outer(index, array).iter().map(usize::to_string);
            let axes: Vec<String> = outer.chain(requested.iter().map(|_| "newaxis".into())).collect();
            format!("{}->({}) ", shape_text(array.shape()), axes.join(","))
        });
        Err(value_error!(
            "operands could not be broadcast together with remapped shapes [original->remapped]: {} and requested shape {}",
            remapped.collect::<String>(),
            shape_text(&requested)
        ))
    }
}

/// Where axis `axes[i]` of the result is axis `i` of `array`.
pub(super) fn unpermuted(array: &Array, axes: &[usize]) -> Array {
    let mut inverse = Shape::from_elem(0, axes.len());
    axes.iter().enumerate().for_each(|(place, &axis)| inverse[axis] = place);
    array.permuted(&inverse)
}

/// Every operand that was given, measured.
fn measure_all(vm: &mut Vm, fit: &mut Fit<'_>, inputs: Arrays, options: &Options) -> PyResult<Vec<Option<Array>>> {
    let outs = options.outs.iter().map(|out| Some(out.as_ref()?.get()));
    let mut operands: Vec<Option<Array>> = inputs.into_iter().map(Some).chain(outs).collect();
    for (index, array) in operands.iter().enumerate() {
        array.as_ref().map_or(Ok(()), |array| fit.admit(index, array.ndim()))?;
    }
    for (index, place) in operands.iter_mut().enumerate() {
        if let Some(array) = place {
            let axes = fit.order(vm, options, index, array.ndim())?;
            *array = fit.measure(index, array.permuted(&axes))?;
        }
    }
    Ok(operands)
}

pub(super) fn call(vm: &mut Vm, callee: Callee<'_>, values: &[Value], options: Options) -> PyResult<Value> {
    let definition = callee.definition;
    let signature = definition.table().signature.as_ref().ok_or_else(|| system_error!("the ufunc has no signature"))?;
    let mut fit = Fit::new(callee, signature, &options)?;
    let (plan, arrays) = prepare(vm, callee, values, &options)?;
    let Body::Whole(body) = plan.body else { return Err(system_error!("the loop takes single items")) };
    let operands = measure_all(vm, &mut fit, arrays, &options)?;
    definition.sizer.map_or(Ok(()), |sizer| sizer(&mut fit.sizes))?;
    let outer = fit.loop_shape(&operands)?;
    let (mut inputs, mut outputs) = (Arrays::new(), Arrays::new());
    for (index, (operand, dtype)) in operands.iter().zip(&plan.dtypes).enumerate() {
        let shape = [&outer[..], &fit.core_shape(index, true)?].concat();
        match operand {
            Some(input) if index < fit.nin => inputs.push(broadcast(input.clone().into_dtype(vm, dtype)?, &shape)?),
            Some(out) if out.len() != shape.iter().product() || fit.outer(index, out).len() > outer.len() => {
                return Err(value_error!(
                    "output operand requires a reduction along dimension -1, but the reduction is not enabled. The \
                     dimension size of 1 does not match the expected output shape."
                ));
            }
            _ => outputs.push(Array::zeros(&shape, dtype.clone())?),
        }
    }
    let faults = body(vm, &inputs, &outputs)?;
    for (index, output) in (fit.nin..).zip(&mut outputs) {
        if let Some(out) = &operands[index] {
            output.reshaped(vm, out.shape()).and_then(|output| out.assign(vm, &output))?;
            continue;
        }
        let shape = [&outer[..], &fit.core_shape(index, false)?, &vec![1; fit.kept]].concat();
        *output = unpermuted(&output.reshaped(vm, &shape)?, &fit.order(vm, &options, index, shape.len())?);
        if options.order != Order::Keep {
            let is_fortran = layout(options.order, shape.len(), operands.iter().flatten()).is_some();
            *output = output.copy(vm, if is_fortran { Order::Fortran } else { Order::C })?;
        }
    }
    drop((inputs, operands));
    report(vm, faults, definition.name)?;
    Wrapping::new(vm, callee, values, options)?.finish(vm, outputs)
}
