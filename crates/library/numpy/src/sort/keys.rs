//! Ordering the items of any dtype.

use std::cmp::Ordering;

use montane_arrays::sort::{Code, Column, Stored, Texts, merge_sort, order_rows, select_rows};

use super::Request;
use crate::dtype::Absence;
use crate::prelude::*;

/// An array of one dimension, in native byte order and without fields.
pub(super) struct Key {
    array: Array,
    /// `None` if its items are objects.
    bytes: Option<Buffer<'static>>,
    descending: bool,
}

impl Key {
    /// Appends the keys that decide between the items of `array`, which are taken in C order. Its dimensions beyond
    /// `ndim` are those of a subarray.
    pub fn gather(vm: &mut Vm, array: &Array, ndim: usize, descending: bool, keys: &mut Vec<Self>) -> PyResult<()> {
        vm.charge(1)?;
        let mut gather = |part: Array| Self::gather(vm, &part, ndim, descending, keys);
        if let Some(&len) = array.shape().get(ndim) {
            return (0..len).try_for_each(|index| gather(array.clone().indexed(ndim, index)));
        }
        if let Some(fields) = array.dtype().fields() {
            return fields.iter().try_for_each(|field| gather(array.field(field)?));
        }
        let array = array.clone().into_dtype(vm, &array.dtype().native()?)?.flattened(vm)?;
        let bytes = if array.kind().is_boxed() { None } else { Some(array.memory().bytes()?) };
        keys.add(Self { array, bytes, descending })
    }

    /// Its items from number `first` on.
    fn stored(&self, first: usize) -> Option<Stored<'_>> {
        let code = match self.array.kind().family() {
            b'b' => Code::Bool,
            b'i' => Code::Signed,
            b'u' => Code::Unsigned,
            b'f' => Code::Float,
            b'c' => Code::Complex,
            b'm' | b'M' => Code::Time,
            b'U' => Code::Characters,
            _ => Code::Bytes,
        };
        let (memory, stride, size) = (self.bytes.as_deref()?, self.array.strides()[0], self.array.item_size());
        Some(Stored { memory, start: self.offset(first), stride, size, code, descending: self.descending })
    }

    fn offset(&self, index: usize) -> usize {
        self.array.offset().wrapping_add_signed(self.array.strides()[0] * index as isize)
    }

    /// The text of an item of a `StringDType`, or `None` if it is missing.
    fn text<'a>(&self, item: &'a Value) -> PyResult<Option<&'a [u8]>> {
        match item.downcast::<Str>() {
            Some(text) => Ok(Some(text.as_bytes())),
            None if self.array.dtype().absence() == Some(Absence::Nan) => Ok(None),
            None => Err(value_error!("Cannot compare null that is not a nan-like value")),
        }
    }

    /// NaNs, which differ from themselves, come last in either direction.
    fn object_precedes(&self, vm: &mut Vm, a: &Value, b: &Value) -> PyResult<bool> {
        if self.array.kind() == Kind::String {
            let (a, b) = (self.text(a)?, self.text(b)?);
            vm.charge_bytes(a.map_or(0, <[u8]>::len))?;
            return Ok(a.is_some() && (b.is_none() || if self.descending { a > b } else { a < b }));
        }
        if vm.compare(if self.descending { CompareOp::Gt } else { CompareOp::Lt }, a, b)? {
            return Ok(true);
        }
        let mut is_nan = |item: &Value| Ok::<_, PyErr>(!item.is_inline() && vm.compare(CompareOp::Ne, item, item)?);
        Ok(is_nan(b)? && !is_nan(a)?)
    }
}

/// Whether item `own` of one table comes before item `other` of another, whose keys have the same dtypes.
pub(super) fn precedes(vm: &mut Vm, ours: &[Key], own: usize, theirs: &[Key], other: usize) -> PyResult<bool> {
    for (nth, (left, right)) in ours.iter().zip(theirs).enumerate() {
        vm.charge(1 + left.array.item_size() / 16)?;
        if let Some((a, b)) = left.stored(0).zip(right.stored(0)) {
            match a.compare(own, &b, other) {
                Ordering::Equal => continue,
                order => return Ok(order.is_lt()),
            }
        }
        let (a, b) = (left.array.object_at(left.offset(own))?, right.array.object_at(right.offset(other))?);
        if left.object_precedes(vm, &a, &b)? {
            return Ok(true);
        }
        if nth + 1 == ours.len() || left.object_precedes(vm, &b, &a)? {
            break;
        }
    }
    Ok(false)
}

/// For each key, its objects if it has any. `None` unless they are all strings.
fn strings_of(vm: &mut Vm, keys: &[Key]) -> PyResult<Option<Vec<HeapVec<Value>>>> {
    let mut all = Vec::new();
    for key in keys {
        let objects = if key.bytes.is_some() { HeapVec::new() } else { key.array.objects(vm)? };
        if key.array.kind() == Kind::Object && !objects.iter().all(|object| object.exact::<Str>().is_some()) {
            return Ok(None);
        }
        all.push(objects);
    }
    Ok(Some(all))
}

fn room<T: Clone + Default>(len: usize) -> PyResult<Vec<T>> {
    reserve(len.saturating_mul(size_of::<T>())).map(|()| vec![T::default(); len])
}

fn order_by_comparing(vm: &mut Vm, keys: &[Key], len: usize, places: &mut [i64]) -> PyResult<()> {
    let mut spare = room(len / 2)?;
    for (order, first) in places.chunks_mut(len).zip((0..).step_by(len)) {
        order.iter_mut().zip(0..).for_each(|(place, row)| *place = row);
        merge_sort(order, &mut spare, &mut |a, b| precedes(vm, keys, first + a as usize, keys, first + b as usize))?;
    }
    Ok(())
}

fn order_by_words(
    vm: &mut Vm,
    keys: &[Key],
    strings: &[HeapVec<Value>],
    (len, ranks): (usize, Option<&[usize]>),
    places: &mut [i64],
) -> PyResult<()> {
    let mut texts = Vec::new();
    for (key, strings) in keys.iter().zip(strings) {
        reserve(strings.len() * size_of::<&[u8]>())?;
        texts.push(strings.iter().map(|string| key.text(string)).collect::<PyResult<Vec<_>>>()?);
    }
    let mut words = room(len)?;
    for (order, first) in places.chunks_mut(len).zip((0..).step_by(len)) {
        let owned = keys.iter().zip(&texts).map(|(key, texts)| {
            let texts = Texts { texts: texts.get(first..).unwrap_or_default(), descending: key.descending };
            (key.stored(first), texts)
        });
        let owned: smallvec::SmallVec<[_; 2]> = owned.collect();
        let columns = owned.iter().map(|(stored, texts)| stored.as_ref().map_or(texts as &dyn Column, |it| it));
        let columns: smallvec::SmallVec<[_; 2]> = columns.collect();
        vm.charge(1)?;
        vm.metered(|budget| match ranks {
            Some(ranks) => select_rows(&columns, ranks, order, &mut words, budget),
            None => order_rows(&columns, order, &mut words, budget),
        })?;
    }
    Ok(())
}

/// The indices that sort along the last axis: by the first of `arrays`, then by the second, and so on. They all have
/// `shape`, which has at least one dimension.
pub fn order_along(vm: &mut Vm, arrays: &[Array], shape: &[usize], request: &Request) -> PyResult<Array> {
    let len = shape.last().copied().unwrap_or(0);
    Array::build(shape, |places| {
        if len < 2 || places.is_empty() {
            return Ok(());
        }
        let mut keys = Vec::new();
        arrays.iter().try_for_each(|array| Key::gather(vm, array, shape.len(), request.descending, &mut keys))?;
        match strings_of(vm, &keys)? {
            Some(strings) => order_by_words(vm, &keys, &strings, (len, request.ranks.as_deref()), places),
            None => order_by_comparing(vm, &keys, len, places),
        }
    })
}
