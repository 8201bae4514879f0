//! `np.broadcast`

use std::cell::Cell;

use crate::arguments::MAX_DIMENSIONS;
use crate::array::broadcast_shapes;
use crate::prelude::*;
use crate::{coerce, index};

#[derive(State)]
#[state(name = "numpy.Broadcast")]
struct Broadcast {
    sources: Vec<Ref<NdArray>>,
    shape: Vec<usize>,
    size: usize,
    index: Cell<usize>,
    /// Made when first needed, since most callers want just the shape.
    iterators: Slot<Option<Ref<Tuple>>>,
}

class!(BROADCAST: Broadcast = ClassDef::new("numpy.broadcast"));
iterator!(BROADCAST, BroadcastIsIterable);

/// Names the first two of `arrays` that cannot be broadcast together.
#[cold]
fn mismatch(vm: &mut Vm, arrays: &[Array]) -> PyResult<PyErr> {
    let ndim = arrays.iter().map(Array::ndim).max().unwrap_or(0);
    let clash = |from_end: usize| {
        let lengths = arrays.iter().map(|array| array.shape().iter().rev().nth(from_end).copied().unwrap_or(1));
        let mut long = lengths.enumerate().filter(|&(_, len)| len != 1);
        let (first, len) = long.next()?;
        Some([first, long.find(|&(_, other)| other != len)?.0])
    };
    let mut describe = |nth: usize| {
        let shape = Tuple::from_items(arrays[nth].shape().iter().copied())?;
        vm.repr(shape.as_value()).map(|shape| format!("arg {nth} with shape {shape}"))
    };
    let [first, second] = (0..ndim).rev().find_map(clash).unwrap_or_default();
    let (first, second) = (describe(first)?, describe(second)?);
    let problem = "shape mismatch: objects cannot be broadcast to a single shape.";
    Ok(value_error!("{problem}  Mismatch is between {first} and {second}."))
}

impl Broadcast {
    fn iterators(&self) -> PyResult<Ref<Tuple>> {
        if let Some(made) = self.iterators.get() {
            return Ok(made);
        }
        let iterator = |source: &Ref<NdArray>| {
            let view = source.borrow().broadcast_to(&self.shape);
            let view = view.ok_or_else(|| value_error!("an array changed its shape after it was broadcast"))?;
            Ok(index::broadcast_flat(view, source.clone()))
        };
        let made = Tuple::from_items(self.sources.iter().map(iterator).collect::<PyResult<Vec<_>>>()?)?;
        self.iterators.set(Some(made.clone()));
        Ok(made)
    }
}

#[members(BROADCAST)]
impl Methods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, args: Args<'_>) -> PyResult<Ref<Broadcast>> {
        if args.has_keywords() {
            return Err(value_error!("keyword arguments not accepted."));
        }
        let mut sources = Vec::new();
        for value in args.values() {
            match value.downcast::<Broadcast>() {
                Some(nested) => sources.extend_from_slice(&nested.sources),
                None => sources.push(coerce::any_array(vm, value, None)?),
            }
            if sources.len() > MAX_DIMENSIONS {
                return Err(value_error!("Need at least 0 and at most {MAX_DIMENSIONS} array objects."));
            }
        }
        let arrays: Vec<Array> = sources.iter().map(|source| source.get()).collect();
        let Some(shape) = broadcast_shapes(arrays.iter().map(Array::shape)) else { return Err(mismatch(vm, &arrays)?) };
        let size =
            montane_arrays::strided::count(&shape, 1).ok_or_else(|| value_error!("broadcast dimensions too large."))?;
        Ok(Ref::new(Broadcast {
            sources,
            shape: shape.to_vec(),
            size,
            index: Cell::new(0),
            iterators: Slot::new(None),
        }))
    }

    fn __next__(vm: &mut Vm, this: &Ref<Broadcast>) -> PyResult<Option<Ref<Tuple>>> {
        if this.index.get() >= this.size {
            return Ok(None);
        }
        this.index.set(this.index.get() + 1);
        let items: Option<Vec<_>> = this.iterators()?.iter().map(|flat| vm.next(flat)).collect::<PyResult<_>>()?;
        items.map(Tuple::from_items).transpose()
    }

    fn reset(this: &Ref<Broadcast>) {
        this.index.set(0);
        this.iterators.get().inspect(|all| all.iter().for_each(index::rewind));
    }

    #[getter]
    fn iters(this: &Ref<Broadcast>) -> PyResult<Ref<Tuple>> {
        this.iterators()
    }

    #[getter]
    fn index(this: &Ref<Broadcast>) -> usize {
        this.index.get()
    }

    #[getter]
    fn shape(this: &Ref<Broadcast>) -> PyResult<Ref<Tuple>> {
        Tuple::from_items(this.shape.iter().copied())
    }

    #[getter]
    fn size(this: &Ref<Broadcast>) -> usize {
        this.size
    }

    #[getter]
    #[alias("nd")]
    fn ndim(this: &Ref<Broadcast>) -> usize {
        this.shape.len()
    }

    #[getter]
    fn numiter(this: &Ref<Broadcast>) -> usize {
        this.sources.len()
    }
}

#[members(CORE)]
impl BroadcastClass {
    #[constant]
    fn broadcast() -> Value {
        BROADCAST.to_value()
    }
}
