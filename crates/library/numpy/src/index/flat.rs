//! `ndarray.flat`. All but stepping and single items is in `flat.py`.

use std::cell::Cell;

use crate::prelude::*;
use crate::{in_python, python, scalar};

#[derive(State)]
#[state(name = "numpy.Flat")]
struct Flat {
    base: Ref<NdArray>,
    index: Cell<usize>,
    /// The array that `base` is a broadcast view of.
    source: Option<Ref<NdArray>>,
}

class!(FLAT: Flat = ClassDef::new("numpy.flatiter"));
iterator!(FLAT, FlatIsIterable);
in_python!(methods of FLAT, Rare, "_numpy_flat": __array__, copy, __lt__, __le__, __eq__, __ne__, __gt__, __ge__);

/// One of the `iters` of `np.broadcast`.
pub fn broadcast_flat(view: Array, source: Ref<NdArray>) -> Value {
    Ref::new(Flat { base: NdArray::new(view), index: Cell::new(0), source: Some(source) }).into()
}

/// Takes a `flatiter` back to its start.
pub fn rewind(flat: &Value) {
    flat.downcast::<Flat>().inspect(|flat| flat.index.set(0));
}

impl Flat {
    /// The array, and the offset of the item that `key` names if it is a Python int in range.
    fn item(&self, key: &Value) -> Option<(Array, usize)> {
        let array = self.base.get();
        let offset = array.offset_of(sequence::position(key.as_small_int()?, array.len())?);
        Some((array, offset))
    }
}

#[members(FLAT)]
impl Methods {
    fn __next__(vm: &mut Vm, this: &Ref<Flat>) -> PyResult<Option<Value>> {
        let Some((array, offset)) = this.item(&this.index.get().into()) else { return Ok(None) };
        this.index.set(this.index.get() + 1);
        scalar::get(vm, &array, offset, Some(&this.base)).map(Some)
    }

    fn __len__(this: &Ref<Flat>) -> usize {
        this.base.borrow().len()
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Flat>, key: &Value) -> Step {
        this.index.set(0);
        match this.item(key) {
            Some((array, offset)) => scalar::get(vm, &array, offset, Some(&this.base)).map(Flow::ready),
            None => python::start(vm, "_numpy_flat", s!("get"), Args::new(&[this.base.to_value(), key.clone()])),
        }
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<Flat>, key: &Value, value: Value) -> Step {
        this.index.set(0);
        match this.item(key).filter(|(array, _)| value.is_inline() && array.is_writeable()) {
            Some((array, offset)) => scalar::set(vm, &array, offset, &value).map(Flow::ready),
            None => {
                python::start(vm, "_numpy_flat", s!("assign"), Args::new(&[this.base.to_value(), key.clone(), value]))
            }
        }
    }

    fn __delitem__(_this: &Ref<Flat>, _key: &Value) -> PyResult<()> {
        Err(type_error!("Cannot delete iterator elements"))
    }

    #[constant]
    fn __hash__() {}

    #[getter]
    fn base(this: &Ref<Flat>) -> Value {
        this.source.as_ref().unwrap_or(&this.base).to_value()
    }

    #[getter]
    fn index(this: &Ref<Flat>) -> usize {
        this.index.get()
    }

    #[getter]
    fn coords(this: &Ref<Flat>) -> PyResult<Ref<Tuple>> {
        let (mut coords, mut rest) = (Shape::from_slice(this.base.borrow().shape()), this.index.get());
        for (axis, len) in coords.iter_mut().enumerate().rev() {
            (*len, rest) = if axis == 0 { (rest, 0) } else { (rest % (*len).max(1), rest / (*len).max(1)) };
        }
        Tuple::from_items(coords)
    }
}

#[members(NDARRAY)]
impl Attribute {
    #[getter]
    fn flat(this: &Ref<NdArray>) -> Ref<Flat> {
        Ref::new(Flat { base: this.clone(), index: Cell::new(0), source: None })
    }

    #[setter]
    fn set_flat(vm: &mut Vm, this: &Ref<NdArray>, value: Value) -> Step {
        python::start(vm, "_numpy_flat", s!("assign"), Args::new(&[this.to_value(), Value::ellipsis(), value]))
    }
}

#[members(CORE)]
impl Class {
    #[constant]
    fn flatiter() -> Value {
        FLAT.to_value()
    }
}
