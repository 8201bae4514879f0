//! Reading arrays as the kernels want them, and making arrays of their results.

use montane_frames::order::{NAN_KEY, float_key, unsigned_key};
use montane_frames::pace::PIECE;
use montane_frames::time::NAT;
use montane_numpy::array::OBJECT_SIZE;
use montane_numpy::prelude::*;

use crate::scalars::{Sorts, is_missing};

/// How many objects are taken out of an array at a time, so that Python code may run on them.
const BATCH: usize = 256;

/// Gives `visit` each item as an object, in C order, until it returns `false`. Says whether it never did.
#[inline]
pub fn all_objects(
    vm: &mut Vm,
    array: &Array,
    mut visit: impl FnMut(&mut Vm, usize, &Value) -> PyResult<bool>,
) -> PyResult<bool> {
    let array = array.clone().into_dtype(vm, &Kind::Object.into())?;
    let (mut cursor, mut batch, mut index) = (array.cursor(), Vec::new(), 0);
    // Many searches end at once.
    while let Some(run) = cursor.run(if index == 0 { 16 } else { BATCH }) {
        vm.charge(run.len / 2 + 1)?;
        array.memory().with_objects(|all| batch.extend(run.offsets().map(|at| all[at / OBJECT_SIZE].clone())))?;
        for item in batch.drain(..) {
            if !visit(vm, index, &item)? {
                return Ok(false);
            }
            index += 1;
        }
    }
    Ok(true)
}

/// As [`all_objects`], to the end.
#[inline]
pub fn each_object(
    vm: &mut Vm,
    array: &Array,
    mut visit: impl FnMut(&mut Vm, usize, &Value) -> PyResult<()>,
) -> PyResult<()> {
    all_objects(vm, array, |vm, index, item| visit(vm, index, item).map(|()| true)).map(drop)
}

/// The sorts of the items, unless one is not `allowed`.
pub fn sorts_within(vm: &mut Vm, array: &Array, allowed: Sorts) -> PyResult<Option<Sorts>> {
    array.with_objects(vm, |vm, items| {
        let mut found = Sorts::EMPTY;
        for piece in items.chunks(64) {
            vm.charge_items(piece.len())?;
            found = piece.iter().fold(found, |found, item| found | Sorts::of(item));
            if !found.is_within(allowed) {
                return Ok(None);
            }
        }
        Ok(Some(found))
    })
}

/// An array of the same shape, with `convert` of each item as an object.
#[inline]
pub fn map_objects<T: Element>(
    vm: &mut Vm,
    array: &Array,
    mut convert: impl FnMut(&mut Vm, &Value) -> PyResult<T>,
) -> PyResult<Array> {
    Array::build(array.shape(), |out: &mut [T]| {
        each_object(vm, array, |vm, index, item| convert(vm, item).map(|item| out[index] = item))
    })
}

/// An array of the same shape, with `convert` of each item as a `T`.
#[inline]
pub fn map_numbers<T: Element, R: Element>(vm: &mut Vm, array: &Array, convert: impl Fn(T) -> R) -> PyResult<Array> {
    let items = array.elements::<T>(vm)?;
    Array::build(array.shape(), |out: &mut [R]| {
        out.chunks_mut(PIECE).zip(items.chunks(PIECE)).try_for_each(|(out, items)| {
            out.iter_mut().zip(items).for_each(|(out, &item)| *out = convert(item));
            vm.charge_items(items.len())
        })
    })
}

/// Whether `test` holds for any item. It is asked of a whole piece at a time, which lets it use vectors.
#[inline]
pub fn any<T: Copy>(vm: &mut Vm, items: &[T], test: impl Fn(usize, T) -> bool) -> PyResult<bool> {
    for (piece, items) in items.chunks(256).enumerate() {
        vm.charge_items(items.len())?;
        if items.iter().enumerate().fold(false, |found, (index, &item)| found | test(piece * 256 + index, item)) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Which items are missing. `is_time` says that integers stand for datetimes.
pub fn missing_mask(vm: &mut Vm, array: &Array, is_time: bool) -> PyResult<Array> {
    match array.kind() {
        Kind::Float32 => map_numbers(vm, array, |item: f32| Bool::from(item.is_nan())),
        kind if kind.is_float() => map_numbers(vm, array, |item: f64| Bool::from(item.is_nan())),
        kind if kind.is_boxed() || kind.is_complex() => {
            map_objects(vm, array, |vm, item| is_missing(vm, item).map(Bool::from))
        }
        kind if is_time || kind.is_time() => map_numbers(vm, array, |item: i64| Bool::from(item == NAT)),
        _ => Array::zeros(array.shape(), Kind::Bool),
    }
}

/// How the items of a kind become keys.
#[derive(Clone, Copy, PartialEq, Eq, State)]
#[state(name = "pandas.KeyFamily")]
pub enum Family {
    Signed,
    Unsigned64,
    Float,
    /// They have none, and are hashed and compared by Python.
    Object,
}

impl Family {
    #[inline]
    pub fn of(kind: Kind) -> Self {
        match kind.family() {
            b'u' if kind.size() == 8 => Self::Unsigned64,
            b'b' | b'i' | b'u' | b'm' | b'M' => Self::Signed,
            b'f' => Self::Float,
            _ => Self::Object,
        }
    }

    /// The key of what is missing whatever the context.
    pub fn nan_key(self) -> Option<i64> {
        (self == Self::Float).then_some(NAN_KEY)
    }
}

/// The keys of an array of real numbers or datetimes.
pub fn keys(vm: &mut Vm, array: &Array) -> PyResult<Elements<i64>> {
    match Family::of(array.kind()) {
        Family::Signed => array.elements(vm),
        Family::Unsigned64 => map_numbers(vm, array, unsigned_key)?.elements(vm),
        Family::Float => map_numbers(vm, array, float_key)?.elements(vm),
        Family::Object => Err(type_error!("No matching signature found for {} values", array.dtype().name())),
    }
}

/// The bytes of a mask, of which all but zero are true.
pub fn flags(vm: &mut Vm, mask: &Array) -> PyResult<Elements<u8>> {
    if mask.item_size() == 1 { mask.raw(vm) } else { mask.cast(vm, Kind::Bool.into(), Order::C)?.raw(vm) }
}

pub fn optional_flags(vm: &mut Vm, mask: Option<&Array>) -> PyResult<Option<Elements<u8>>> {
    mask.map(|mask| flags(vm, mask)).transpose()
}

pub fn check_dimensions(array: &Array, expected: usize) -> PyResult<()> {
    if array.ndim() != expected {
        return Err(value_error!("Buffer has wrong number of dimensions (expected {expected}, got {})", array.ndim()));
    }
    Ok(())
}

/// A parameter that is an array of one dimension.
pub struct Line(pub Array);

impl FromValue<'_> for Line {
    #[inline]
    fn from_value(vm: &mut Vm, value: &Value, site: Site) -> PyResult<Self> {
        let array = Array::from_value(vm, value, site)?;
        check_dimensions(&array, 1).map(|()| Self(array))
    }
}

impl std::ops::Deref for Line {
    type Target = Array;

    #[inline]
    fn deref(&self) -> &Array {
        &self.0
    }
}

/// A parameter that is an array of labels or positions.
pub struct Labels(Elements<i64>);

impl FromValue<'_> for Labels {
    #[inline]
    fn from_value(vm: &mut Vm, value: &Value, site: Site) -> PyResult<Self> {
        Line::from_value(vm, value, site)?.elements(vm).map(Self)
    }
}

impl std::ops::Deref for Labels {
    type Target = [i64];

    #[inline]
    fn deref(&self) -> &[i64] {
        &self.0
    }
}

/// A parameter that is a count.
#[derive(Clone, Copy)]
pub struct Count(pub usize);

impl FromValue<'_> for Count {
    #[inline]
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        usize::try_from(vm.to_i64(value)?).map(Self).map_err(|_| value_error!("negative dimensions are not allowed"))
    }
}

/// An array of `len` positions that a kernel writes.
#[inline]
pub fn positions(
    vm: &mut Vm,
    len: usize,
    write: impl FnOnce(&mut dyn montane_num::Budget, &mut [i64]) -> montane_num::Result<()>,
) -> PyResult<Array> {
    Array::build(&[len], |out| vm.metered(|budget| write(budget, out)))
}

/// Calls a function of one of the crate's Python modules.
pub fn call_helper(vm: &mut Vm, module: &str, name: &Ref<Str>, args: &[Value]) -> PyResult<Value> {
    let function = vm.import_attr(module, name)?;
    vm.call(&function, args)
}
