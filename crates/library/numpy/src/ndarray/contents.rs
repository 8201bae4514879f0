//! Copying, filling and resizing an array, and giving its items to Python.

use std::cell::Cell;

use super::shape::{in_order, spread};
use crate::prelude::*;
use crate::{create, index, python, scalar};

/// The items of one row, as Python's own objects.
fn plain_items(vm: &mut Vm, row: &Array) -> PyResult<HeapVec<Value>> {
    if row.kind() == Kind::Object {
        return row.objects(vm);
    }
    let mut items = HeapVec::new();
    items.grow(row.len())?;
    vm.charge(1 + row.len() / 4)?;
    match row.kind() {
        Kind::Float64 | Kind::Float32 => {
            items.extend(row.elements::<f64>(vm)?.iter().map(|&number| Value::float(number)))
        }
        Kind::Int64 | Kind::Int32 => items.extend(row.elements::<i64>(vm)?.iter().map(|&number| Value::int(number))),
        Kind::Bool => items.extend(row.elements::<Bool>(vm)?.iter().map(|flag| flag.get().into())),
        _ => {
            row.cursor().try_for_each(|offset| vm.charge(1).and_then(|()| items.add(scalar::item(vm, row, offset)?)))?
        }
    }
    Ok(items)
}

/// `array.tolist()`
pub fn to_list(vm: &mut Vm, array: &Array) -> PyResult<Value> {
    let mut rows = HeapVec::new();
    match *array.shape() {
        [] => return scalar::item(vm, array, array.offset()),
        [_] => return plain_items(vm, array).map(Value::from),
        [len, ..] => {
            rows.grow(len)?;
            (0..len).try_for_each(|row| {
                vm.charge(1).and_then(|()| rows.add(to_list(vm, &array.clone().indexed(0, row))?))
            })?;
        }
    }
    Ok(rows.into())
}

fn item_offset(vm: &mut Vm, array: Array, given: &[Value]) -> PyResult<usize> {
    let given = if let [only] = given
        && let Some(all) = only.downcast::<Tuple>()
    {
        all
    } else {
        given
    };
    match given {
        [] if array.len() == 1 => Ok(array.offset()),
        [] => Err(value_error!("can only convert an array of size 1 to a Python scalar")),
        [index] if array.ndim() != 1 => {
            let (index, len) = (vm.to_i64(index)?, array.len());
            let position = sequence::position(index, len);
            position
                .map(|it| array.offset_of(it))
                .ok_or_else(|| index_error!("index {index} is out of bounds for size {len}"))
        }
        _ if given.len() != array.ndim() => Err(value_error!("incorrect number of indices for array")),
        _ => {
            let step = |view: Array, (axis, index)| {
                Ok(view.clone().indexed(0, index::position(vm.to_i64(index)?, axis, view.shape()[0])?))
            };
            given.iter().enumerate().try_fold(array, step).map(|item| item.offset())
        }
    }
}

fn resize(vm: &mut Vm, this: &Ref<NdArray>, shape: &[usize], is_shared: bool) -> PyResult<()> {
    let array = this.get();
    array.check_writeable("array to be resized")?;
    if !array.is_contiguous() && !array.is_fortran() {
        return Err(value_error!("resize only works on single-segment arrays"));
    }
    let (order, items) = (array.resolve(Order::Any), in_order(array.clone(), Some(Order::Any)).flattened(vm)?);
    let resized = Array::zeros_in(shape, array.dtype().clone(), order)?;
    if resized.len() == array.len() {
        return this.replace(array.viewed(
            array.dtype().clone(),
            array.offset(),
            shape.into(),
            resized.strides().into(),
        )?);
    }
    if this.base().is_some() {
        return Err(value_error!("cannot resize this array: it does not own its data"));
    }
    if is_shared {
        return Err(value_error!(
            "cannot resize an array that may be referenced by another object.\nIt is possible that this is a false \
             positive.\nIf you are sure that the array is uniquely referenced, set refcheck=False."
        ));
    }
    create::zero_objects(vm, &resized)?;
    let kept = resized.len().min(array.len());
    in_order(resized.clone(), Some(order))
        .flattened(vm)?
        .sliced(0, 0, 1, kept)
        .assign(vm, &items.sliced(0, 0, 1, kept))?;
    this.replace(resized)
}

#[derive(State)]
#[state(name = "numpy.Rows")]
struct Rows {
    array: Ref<NdArray>,
    next: Cell<usize>,
}

class!(ROWS: Rows = ClassDef::new("numpy._iterator").hidden());
iterator!(ROWS, RowsAreIterable);

#[members(ROWS)]
impl RowMethods {
    fn __next__(vm: &mut Vm, this: &Ref<Rows>) -> Step {
        let row = this.next.get();
        if this.array.borrow().shape().first().is_none_or(|&len| row >= len) {
            return Ok(Flow::exhausted());
        }
        this.next.set(row + 1);
        if let array = this.array.borrow()
            && let (&[stride], true) =
                (array.strides(), array.kind().is_number() && this.array.as_value().has_class(&NDARRAY))
        {
            return scalar::get(vm, &array, array.offset().wrapping_add_signed(stride * row as isize), None)
                .map(Flow::ready);
        }
        match this.array.as_value() {
            plain if plain.has_class(&NDARRAY) => index::get(vm, &this.array, &Value::int(row as i64)).map(Flow::ready),
            subclassed => vm.start_get_item(subclassed, &row.into()),
        }
    }

    fn __length_hint__(this: &Ref<Rows>) -> usize {
        this.array.borrow().shape().first().map_or(0, |len| len.saturating_sub(this.next.get()))
    }
}

#[members(NDARRAY)]
impl Methods {
    fn __len__(this: &Ref<NdArray>) -> PyResult<usize> {
        this.borrow().shape().first().copied().ok_or_else(|| type_error!("len() of unsized object"))
    }

    fn __iter__(this: &Ref<NdArray>) -> PyResult<Ref<Rows>> {
        if this.borrow().ndim() == 0 {
            return Err(type_error!("iteration over a 0-d array"));
        }
        Ok(Ref::new(Rows { array: this.clone(), next: Cell::new(0) }))
    }

    fn copy(vm: &mut Vm, this: &Ref<NdArray>, #[named] order: Option<Order>) -> PyResult<Ref<NdArray>> {
        let copy = this.get().copy(vm, order.unwrap_or(Order::C))?;
        NdArray::derived(vm, this, copy)
    }

    fn __copy__(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Ref<NdArray>> {
        let copy = this.get().copy(vm, Order::Keep)?;
        NdArray::derived(vm, this, copy)
    }

    fn fill(vm: &mut Vm, this: &Ref<NdArray>, value: &Value) -> PyResult<()> {
        let array = this.get();
        array.check_writeable("assignment destination")?;
        let item = Array::zeros_of_size(&[], array.dtype().clone(), None)?;
        scalar::set(vm, &item, 0, value).and_then(|()| array.assign(vm, &item))
    }

    fn tolist(vm: &mut Vm, this: &Ref<NdArray>) -> PyResult<Value> {
        to_list(vm, &this.get())
    }

    fn item(vm: &mut Vm, this: &Ref<NdArray>, #[rest] indices: &[Value]) -> PyResult<Value> {
        let array = this.get();
        item_offset(vm, array.clone(), indices).and_then(|offset| scalar::item(vm, &array, offset))
    }

    fn tobytes(vm: &mut Vm, this: &Ref<NdArray>, #[named] order: Option<Order>) -> PyResult<Ref<Bytes>> {
        let array = in_order(this.get(), order.filter(|&order| order != Order::Keep));
        if array.kind().is_boxed() {
            // What stands for the objects' addresses.
            let ids: HeapVec<u64> = array.objects(vm)?.iter().map(Value::id).collect();
            return Bytes::new(bytemuck::cast_slice(&ids));
        }
        let whole_items = array.reinterpreted(DType::sized(Kind::Void, array.item_size())?)?;
        let bytes = whole_items.raw::<u8>(vm)?;
        vm.charge_bytes(bytes.len()).and_then(|()| Bytes::new(&bytes))
    }

    fn resize(
        vm: &mut Vm,
        this: &Ref<NdArray>,
        #[rest] shape: &[Value],
        #[keyword]
        #[default(true)]
        refcheck: bool,
    ) -> PyResult<()> {
        // One reference is the caller's variable.
        let is_shared = refcheck && this.as_value().reference_count().is_some_and(|count| count > 2);
        let Some(wanted) = spread(vm, shape)?.filter(|_| !shape.is_empty()) else { return Ok(()) };
        let is_viewed = refcheck && !this.borrow().memory().holder().is_unique();
        resize(
            vm,
            this,
            &wanted.shape().map_err(|_| value_error!("negative dimensions not allowed"))?,
            is_shared || is_viewed,
        )
    }
}

#[members(python::SUPPORT)]
impl Support {
    /// Gives `target` the items of `source`, for `__setstate__`.
    fn adopt(target: &Ref<NdArray>, source: Array) -> PyResult<()> {
        target.base.set(None);
        target.replace(source)
    }
}
