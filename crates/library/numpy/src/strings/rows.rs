//! Walking the operands of a string ufunc together, and gathering its results.

use montane_arrays::ops::Faults;
use montane_text::Alphabet;
use smallvec::SmallVec;

use crate::cast::{TextBuilder, Texts};
use crate::dtype::Absence;
use crate::prelude::*;

/// One item of each operand: the strings in their order, and the integers in theirs.
#[derive(Clone, Copy)]
pub struct Row<'a> {
    pub texts: [&'a [u8]; 3],
    pub numbers: [i64; 3],
    pub alphabet: Alphabet,
    /// Whether zeros at the end of a string are padding.
    pub is_padded: bool,
}

/// What an operation does with missing strings.
#[derive(Clone, Copy)]
pub struct Nulls<'a> {
    /// In how many of the first strings a NaN gives a missing result, or false, and no error.
    pub spreading: usize,
    pub class: &'static Class,
    pub message: &'a str,
}

impl<'a> Nulls<'a> {
    pub fn spread(spreading: usize, message: &'a str) -> Self {
        Self { spreading, class: &exc::VALUE_ERROR, message }
    }

    pub fn refused(message: &'a str) -> Self {
        Self::spread(0, message)
    }

    pub fn as_type_error(self) -> Self {
        Self { class: &exc::TYPE_ERROR, ..self }
    }
}

/// The integers of an operand. One that is broadcast from a single item is not copied.
struct Numbers(Elements<i64>);

impl Numbers {
    fn of(vm: &mut Vm, array: &Array) -> PyResult<Self> {
        let array = crate::cast::unrepeated(array)?;
        if array.kind().canonical() != Kind::UInt64 {
            return array.elements(vm).map(Self);
        }
        let copy = array.cast(vm, Kind::Int64.into(), Order::C)?;
        copy.modify(vm, |_, numbers: &mut [i64]| {
            numbers.iter_mut().filter(|number| **number < 0).for_each(|number| *number = i64::MAX);
            Ok(())
        })?;
        copy.elements(vm).map(Self)
    }

    #[inline]
    fn get(&self, index: usize) -> i64 {
        self.0[index.min(self.0.len() - 1)]
    }
}

/// Visits each row, or `None` where a NaN spreads.
fn walk(
    vm: &mut Vm,
    inputs: &[Array],
    nulls: Nulls<'_>,
    visit: &mut dyn FnMut(&mut Vm, Option<Row<'_>>) -> PyResult<()>,
) -> PyResult<()> {
    let (strings, integers): (SmallVec<[_; 4]>, SmallVec<[_; 4]>) =
        inputs.iter().partition(|input| input.kind().is_text());
    let mut columns = strings.iter().map(|input| Texts::of(vm, input)).collect::<PyResult<SmallVec<[_; 3]>>>()?;
    let integers = integers.iter().map(|input| Numbers::of(vm, input)).collect::<PyResult<SmallVec<[_; 3]>>>()?;
    let is_nan = strings.iter().any(|input| input.dtype().absence() == Some(Absence::Nan));
    let alphabet = if strings[0].kind() == Kind::Bytes { Alphabet::Bytes } else { Alphabet::Unicode };
    let is_padded = strings[0].kind() != Kind::String;
    for index in 0..inputs[0].len() {
        let (mut row, mut missing) = (Row { texts: [&[]; 3], numbers: [0; 3], alphabet, is_padded }, None);
        for (place, column) in columns.iter_mut().enumerate() {
            match column.get(vm, index)? {
                Some(text) => row.texts[place] = text,
                None => missing = Some(place),
            }
        }
        row.numbers.iter_mut().zip(&integers).for_each(|(number, column)| *number = column.get(index));
        match missing {
            None => visit(vm, Some(row))?,
            Some(place) if is_nan && place < nulls.spreading => visit(vm, None)?,
            Some(_) => return Err(PyErr::new(nulls.class, nulls.message)),
        }
    }
    Ok(())
}

/// The inputs and the outputs of a ufunc's loop, which all have one shape.
pub struct Call<'a> {
    pub vm: &'a mut Vm,
    pub inputs: &'a [Array],
    pub outputs: &'a [Array],
}

impl Call<'_> {
    fn elements<T: Element>(self, nulls: Nulls<'_>, compute: &dyn Fn(Row<'_>) -> PyResult<T>) -> PyResult<Faults> {
        let Self { vm, inputs, outputs } = self;
        let result = Array::build(inputs[0].shape(), |results: &mut [T]| {
            let mut results = results.iter_mut();
            walk(vm, inputs, nulls, &mut |_, row| match results.next().zip(row) {
                Some((place, row)) => compute(row).map(|result| *place = result),
                None => Ok(()),
            })
        })?;
        outputs[0].assign(vm, &result).map(|()| Faults::NONE)
    }

    pub fn truths(self, nulls: Nulls<'_>, test: impl Fn(Row<'_>) -> bool) -> PyResult<Faults> {
        self.elements(nulls, &|row| Ok(Bool::from(test(row))))
    }

    pub fn integers(self, nulls: Nulls<'_>, compute: &dyn Fn(Row<'_>) -> PyResult<i64>) -> PyResult<Faults> {
        self.elements(nulls, compute)
    }

    /// `write` appends a row's result to an empty line.
    pub fn strings(self, nulls: Nulls<'_>, write: &dyn Fn(Row<'_>, &mut Vec<u8>) -> PyResult<()>) -> PyResult<Faults> {
        let mut line = Vec::new();
        self.several(nulls, &mut |vm, row, builders| {
            line.clear();
            write(row, &mut line)?;
            builders[0].push(vm, &line)
        })
    }

    /// Each output is a part of one of the row's strings.
    pub fn parts<const N: usize>(
        self,
        nulls: Nulls<'_>,
        cut: &dyn for<'a> Fn(Row<'a>) -> PyResult<[&'a [u8]; N]>,
    ) -> PyResult<Faults> {
        self.several(nulls, &mut |vm, row, builders| {
            builders.iter_mut().zip(cut(row)?).try_for_each(|(builder, part)| builder.push(vm, part))
        })
    }

    fn several(self, nulls: Nulls<'_>, push: Push<'_>) -> PyResult<Faults> {
        let Self { vm, inputs, outputs } = self;
        let builders = outputs.iter().map(|output| TextBuilder::new(output.shape(), output.dtype().clone()));
        let mut builders = builders.collect::<PyResult<Vec<_>>>()?;
        walk(vm, inputs, nulls, &mut |vm, row| match row {
            Some(row) => push(vm, row, &mut builders),
            None => vm.charge(1).map(|()| builders.iter_mut().for_each(TextBuilder::push_missing)),
        })?;
        builders.into_iter().zip(outputs).try_for_each(|(builder, output)| output.assign(vm, &builder.finish()?))?;
        Ok(Faults::NONE)
    }
}

type Push<'a> = &'a mut dyn FnMut(&mut Vm, Row<'_>, &mut [TextBuilder]) -> PyResult<()>;
