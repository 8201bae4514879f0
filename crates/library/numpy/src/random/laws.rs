//! Drawing one number, or an array of them, from a distribution.

use montane_sampling::{Law, Parameters, Sampler};

use super::parameters::{Argument, Rules, Table, row};
use super::shape_of;
use super::source::Source;
use crate::prelude::*;

/// A type that draws come in.
trait Drawn: Element + Default {
    fn fill(sampler: &mut Sampler<'_>, law: Law, parameters: &Parameters, out: &mut [Self]);
    fn value(self) -> Value;
}

macro_rules! drawn {
    ($($ty:ty: $fill:ident as $wide:ty),*) => {$(
        impl Drawn for $ty {
            #[inline]
            fn fill(sampler: &mut Sampler<'_>, law: Law, parameters: &Parameters, out: &mut [Self]) {
                sampler.$fill(law, parameters, out);
            }

            #[inline]
            fn value(self) -> Value {
                <$wide>::from(self).into()
            }
        }
    )*};
}

drawn!(f64: fill_reals as f64, f32: fill_singles as f64, i64: fill_counts as i64);

/// A call of a distribution's method.
pub struct Request<'a> {
    pub source: &'a Source,
    pub law: Law,
    pub arguments: &'a [Argument<'a>],
    pub size: Option<&'a Value>,
}

impl Request<'_> {
    pub fn draw(&self, vm: &mut Vm) -> PyResult<Value> {
        if self.law.is_discrete() { self.draw_as::<i64>(vm, None) } else { self.draw_as::<f64>(vm, None) }
    }

    /// For the methods that take a `dtype` and an `out`.
    pub fn draw_typed(&self, vm: &mut Vm, method: &str, dtype: Option<DType>, out: Option<&Value>) -> PyResult<Value> {
        match dtype {
            None => self.draw_as::<f64>(vm, out),
            Some(dtype) if dtype.kind() == Kind::Float64 && !dtype.is_swapped() => self.draw_as::<f64>(vm, out),
            Some(dtype) if dtype.kind() == Kind::Float32 && !dtype.is_swapped() => self.draw_as::<f32>(vm, out),
            Some(dtype) => Err(type_error!("Unsupported dtype {} for {method}", dtype.repr(vm)?)),
        }
    }

    fn rules(&self) -> Rules {
        Rules { law: self.law, is_legacy: self.source.is_legacy }
    }

    fn draw_as<T: Drawn>(&self, vm: &mut Vm, out: Option<&Value>) -> PyResult<Value> {
        let size = shape_of(vm, self.size)?;
        if let Some(out) = out {
            return self.draw_into::<T>(vm, out, size).map(|()| out.clone());
        }
        let table = Table::new(vm, self.rules(), self.arguments, size.as_deref())?;
        match (&table, &size) {
            (Table::Same(parameters), None) => {
                let mut drawn = [T::default()];
                self.source.draw(vm, 1, |sampler| T::fill(sampler, self.law, parameters, &mut drawn))?;
                Ok(drawn[0].value())
            }
            (Table::Same(_), Some(shape)) | (Table::Each(_, shape), _) => {
                self.source.prepare(vm)?;
                Array::build::<T>(shape, |out| self.fill(vm, &table, out)).map(Value::from)
            }
        }
    }

    fn draw_into<T: Drawn>(&self, vm: &mut Vm, out: &Value, size: Option<Shape>) -> PyResult<()> {
        let out = output(vm, out, T::KIND, size)?;
        let table = Table::new(vm, self.rules(), self.arguments, Some(out.shape()))?;
        let in_memory_order = match table {
            _ if out.is_contiguous() => out,
            Table::Same(_) => out.transposed(),
            Table::Each(..) => return Err(unfit_output("C-contiguous")),
        };
        in_memory_order.modify::<T, _>(vm, |vm, out| self.fill(vm, &table, out))
    }

    fn fill<T: Drawn>(&self, vm: &mut Vm, table: &Table, out: &mut [T]) -> PyResult<()> {
        self.source.fill(vm, out, |sampler, start, block| match table {
            Table::Same(parameters) => T::fill(sampler, self.law, parameters, block),
            Table::Each(columns, _) => {
                for (index, place) in (start..).zip(block.chunks_exact_mut(1)) {
                    T::fill(sampler, self.law, &self.rules().adjusted(row(columns, index)), place);
                }
            }
        })
    }
}

fn unfit_output(layout: &str) -> PyErr {
    value_error!("Supplied output array must be {layout}, writable, aligned, and in machine byte-order.")
}

fn output(vm: &mut Vm, out: &Value, kind: Kind, size: Option<Shape>) -> PyResult<Array> {
    let is_fit = |out: &Array| {
        (out.is_contiguous() || out.is_fortran()) && out.is_writeable() && out.is_aligned() && !out.dtype().is_swapped()
    };
    let out =
        out.downcast::<NdArray>().map(|out| out.get()).filter(is_fit).ok_or_else(|| unfit_output("contiguous"))?;
    if out.kind() != kind {
        let (expected, given) = (DType::plain(kind).text(vm)?, out.dtype().text(vm)?);
        return Err(type_error!("Supplied output array has the wrong type. Expected {expected}, got {given}"));
    }
    if size.is_some_and(|size| *size != *out.shape()) {
        return Err(value_error!("size must match out.shape when used together"));
    }
    Ok(out)
}
