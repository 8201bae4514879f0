//! Finds the shape and the dtype of nested sequences and arrays.

use super::{Request, foreign, is_sequence};
use crate::arguments::shape_text;
use crate::prelude::*;
use crate::{cast, scalar};

/// A sequence or an array that was met, as it was then, so that no conversion runs twice.
pub(super) struct Part {
    pub depth: usize,
    /// An ndarray, or else an exact list or tuple.
    pub contents: Value,
}

/// Item `index` of an exact list or tuple.
#[inline]
pub(super) fn nth(items: &Value, index: usize) -> Option<Value> {
    match items.exact::<List>() {
        Some(list) => list.get(index),
        None => items.exact::<Tuple>()?.get(index).cloned(),
    }
}

fn length(items: &Value) -> Option<usize> {
    items.exact::<List>().map(|list| list.len()).or_else(|| Some(items.exact::<Tuple>()?.len()))
}

/// The kind of a Python scalar, and the length of a string.
#[inline]
fn python_kind(value: &Value) -> Option<(Kind, usize)> {
    Some(match () {
        () if value.as_bool().is_some() => (Kind::Bool, 0),
        () if value.as_small_int().is_some() => (Kind::Int64, 0),
        () if value.as_float().is_some() => (Kind::Float64, 0),
        () if let Some(text) = value.downcast::<Str>() => (Kind::Unicode, text.len().max(1)),
        () if let Some(bytes) = value.downcast::<Bytes>() => (Kind::Bytes, bytes.len().max(1)),
        () if value.downcast::<Complex>().is_some() => (Kind::Complex128, 0),
        () if value.is_none() => (Kind::Object, 0),
        () if !value.is_int() => return None,
        () if value.as_i64().is_some() => (Kind::Int64, 0),
        () if u64::try_from(&*value.as_big()?).is_ok() => (Kind::UInt64, 0),
        () => (Kind::Object, 0),
    })
}

fn dtype_for(kind: Kind, len: usize) -> PyResult<DType> {
    if kind.is_flexible() { DType::sized(kind, len.saturating_mul(kind.alignment())) } else { Ok(kind.into()) }
}

/// The dtype that `np.array` gives one of Python's numbers or strings, or `None`.
pub fn python_dtype(value: &Value) -> PyResult<Option<DType>> {
    python_kind(value).map(|(kind, len)| dtype_for(kind, len)).transpose()
}

pub(super) struct Discovery {
    pub shape: Shape,
    pub dtype: DType,
    /// In the order in which they were met.
    pub parts: HeapVec<Part>,
    /// The whole is an array that its `__array__` has copied already.
    is_copy: bool,
}

impl Discovery {
    pub fn of(vm: &mut Vm, value: &Value, request: &Request<'_>) -> PyResult<Self> {
        let mut walk = Walk {
            request,
            needs_dtype: request.dtype.is_none_or(cast::is_incomplete),
            dtype: None,
            last_kind: None,
            shape: Shape::new(),
            ndim: request.max_dimensions,
            has_shape: false,
            is_ragged: false,
            parts: HeapVec::new(),
            is_copy: false,
        };
        walk.visit(vm, value, 0)?;
        let Walk { dtype, mut shape, ndim, is_ragged, mut parts, is_copy, .. } = walk;
        shape.truncate(ndim);
        let is_whole = parts.first().is_some_and(|part| part.contents.downcast::<NdArray>().is_some());
        if is_ragged && !is_whole && request.dtype.is_none_or(|dtype| dtype.kind() != Kind::Object) {
            return Err(ragged(&shape, request.max_dimensions));
        }
        parts.retain(|part| is_whole || part.depth < ndim);
        let dtype = dtype.or_else(|| request.dtype.cloned()).unwrap_or(Kind::Float64.into());
        Ok(Self { shape, dtype, parts, is_copy })
    }

    /// The array that the whole object is or gives, and whether that is a copy.
    pub fn take_whole_array(&mut self) -> Option<(Ref<NdArray>, bool)> {
        Some((self.parts.first()?.contents.downcast::<NdArray>()?.clone(), self.is_copy))
    }
}

#[cold]
fn ragged(shape: &[usize], most: usize) -> PyErr {
    const START: &str = "setting an array element with a sequence. The requested array";
    if shape.len() == most {
        return value_error!("{START} would exceed the maximum number of dimension of {most}.");
    }
    let (ndim, shown) = (shape.len(), shape_text(shape).replace(',', ", ").replace(", )", ",)"));
    value_error!(
        "{START} has an inhomogeneous shape after {ndim} dimensions. The detected shape was {shown} + inhomogeneous part."
    )
}

struct Walk<'a> {
    request: &'a Request<'a>,
    needs_dtype: bool,
    dtype: Option<DType>,
    /// What `dtype` is known to cover, so that a run of like items is promoted once.
    last_kind: Option<(Kind, usize)>,
    shape: Shape,
    /// The most dimensions that there can still be.
    ndim: usize,
    /// An item has been reached, so all that follows must agree with `shape`.
    has_shape: bool,
    is_ragged: bool,
    parts: HeapVec<Part>,
    is_copy: bool,
}

impl Walk<'_> {
    fn visit(&mut self, vm: &mut Vm, value: &Value, depth: usize) -> PyResult<()> {
        let takes_tuples = || self.request.dtype.is_some_and(|it| it.fields().is_some() || it.subarray().is_some());
        if value.downcast::<Tuple>().is_some() && takes_tuples() {
            return self.item(vm, value, depth);
        }
        if length(value).is_some() {
            return self.sequence(vm, value, value.clone(), depth);
        }
        // The dtype `c` takes a string as its characters.
        let is_spelt = |(kind, len): (Kind, usize)| kind.is_flexible() && len > 1 && depth < self.ndim;
        if self.request.dtype.is_some_and(DType::is_character) && python_kind(value).is_some_and(is_spelt) {
            let characters = vm.collect(value)?.into();
            return self.sequence(vm, value, characters, depth);
        }
        if python_kind(value).is_some() || scalar::dtype_of(value).is_some() {
            return self.item(vm, value, depth);
        }
        let copy = self.request.copy.filter(|_| depth == 0);
        if let Some((array, is_copy)) = foreign::as_array(vm, value, self.request.dtype, copy)? {
            self.is_copy = is_copy;
            return self.array(vm, array, depth);
        }
        match items_of(vm, value, depth < self.ndim)? {
            Some(items) => self.sequence(vm, value, items, depth),
            None => self.item(vm, value, depth),
        }
    }

    fn sequence(&mut self, vm: &mut Vm, value: &Value, items: Value, depth: usize) -> PyResult<()> {
        if depth >= self.ndim {
            self.is_ragged = true;
            return self.item(vm, value, depth);
        }
        let len = length(&items).unwrap_or(0);
        self.parts.add(Part { depth, contents: items.clone() })?;
        if !self.agrees(&[len], depth) {
            return Ok(());
        }
        if len == 0 {
            (self.has_shape, self.ndim) = (true, depth + 1);
        }
        vm.charge(1 + len / 4)?;
        for item in (0..len).map_while(|index| nth(&items, index)) {
            let is_routine = self.has_shape && self.ndim == depth + 1 && item.is_inline();
            if !is_routine || self.needs_dtype && (self.last_kind.is_none() || python_kind(&item) != self.last_kind) {
                self.visit(vm, &item, depth + 1)?;
            }
        }
        Ok(())
    }

    fn array(&mut self, vm: &mut Vm, this: Ref<NdArray>, depth: usize) -> PyResult<()> {
        let array = this.get();
        self.parts.add(Part { depth, contents: this.into() })?;
        self.reach_items(array.shape(), depth);
        if self.needs_dtype {
            let dtype = self.request.dtype.map_or(Ok(array.dtype().clone()), |it| cast::adapt(vm, &array, it))?;
            self.promote(vm, dtype)?;
        }
        Ok(())
    }

    fn item(&mut self, vm: &mut Vm, value: &Value, depth: usize) -> PyResult<()> {
        self.reach_items(&[], depth);
        if !self.needs_dtype {
            return Ok(());
        }
        let is_plain = value.is_inline() || value.exact::<Str>().is_some();
        let plain = if is_plain { python_kind(value) } else { None };
        let dtype = match (self.request.dtype, plain) {
            (Some(wanted), _) => cast::adapt_to_item(vm, value, wanted)?,
            (_, Some((kind, len))) if self.last_kind.is_some_and(|last| last.0 == kind && last.1 >= len) => {
                return Ok(());
            }
            (_, Some((kind, len))) => {
                self.last_kind = plain;
                dtype_for(kind, len)?
            }
            _ if let Some(dtype) = scalar::dtype_of(value) => dtype,
            _ => python_dtype(value)?.unwrap_or(Kind::Object.into()),
        };
        self.promote(vm, dtype)
    }

    fn promote(&mut self, vm: &mut Vm, dtype: DType) -> PyResult<()> {
        self.dtype = Some(match self.dtype.take() {
            None => dtype,
            Some(known) if known.same_as(&dtype) && !known.is_swapped() => known,
            Some(known) => match cast::promote(vm, &known, &dtype) {
                Err(error) if error.is(&exc::TYPE_ERROR) && self.request.dtype.is_none() => Kind::Object.into(),
                outcome => outcome?,
            },
        });
        Ok(())
    }

    /// Notes that there are only items below `shape`, which starts at `depth`.
    fn reach_items(&mut self, shape: &[usize], depth: usize) {
        let end = depth + shape.len();
        self.is_ragged |= end > self.ndim || end < self.ndim && self.has_shape;
        self.ndim = self.ndim.min(end);
        self.agrees(&shape[..self.ndim.saturating_sub(depth)], depth);
        self.has_shape = true;
    }

    /// Compares lengths that start at `depth` with those known. The first that differs ends the dimensions.
    fn agrees(&mut self, lengths: &[usize], depth: usize) -> bool {
        if !self.has_shape {
            self.shape.truncate(depth);
            self.shape.extend_from_slice(lengths);
            return true;
        }
        let known = self.shape.get(depth..).unwrap_or_default();
        let Some(differs) = (0..lengths.len()).find(|&axis| known.get(axis) != Some(&lengths[axis])) else {
            return true;
        };
        (self.is_ragged, self.ndim) = (true, depth + differs);
        false
    }
}

/// The items of a sequence as a list, or `None` if it is not one. They are read only if they are `wanted`.
fn items_of(vm: &mut Vm, value: &Value, wanted: bool) -> PyResult<Option<Value>> {
    if !is_sequence(value) || value.class().lookup(s!("__len__")).is_none() {
        return Ok(None);
    }
    match vm.len(value) {
        Err(error) if vm.is_aborting() || error.is(&exc::RECURSION_ERROR) || error.is(&exc::MEMORY_ERROR) => Err(error),
        Err(_) => Ok(None),
        Ok(_) if !wanted => Ok(Some(Tuple::empty().into())),
        Ok(_) => match vm.collect(value) {
            // A mapping that is not a dict.
            Err(error) if error.is(&exc::KEY_ERROR) => Ok(None),
            items => items.map(|items| Some(items.into())),
        },
    }
}
