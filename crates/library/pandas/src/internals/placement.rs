//! `BlockPlacement`: which columns of a frame a block holds.

use montane_numpy::coerce;
use montane_numpy::prelude::*;

use crate::libs::indexers::common_step;
use crate::scalars::Sorts;

/// Evenly spaced places, none of them negative.
#[derive(Clone, Copy, State)]
#[state(name = "pandas.EvenPlaces")]
struct Even {
    start: i64,
    step: i64,
}

#[derive(State)]
#[state(name = "pandas.Placement")]
pub struct Placement {
    len: usize,
    even: Option<Even>,
    /// A slice if the places are even, and otherwise an array.
    indexer: Value,
    array: Slot<Option<Value>>,
}

class!(PLACEMENT: Placement = ClassDef::new("pandas._libs.internals.BlockPlacement"));

impl Placement {
    /// `stop` is negative if the places run down to the first.
    fn of_even(start: i64, stop: i64, step: i64, len: usize) -> Ref<Self> {
        let indexer = Slice::new(start.into(), (stop >= 0).then_some(stop).into(), step.into()).into();
        Ref::new(Self { len, even: Some(Even { start, step }), indexer, array: Slot::new(None) })
    }

    fn spaced(Even { start, step }: Even, len: usize) -> Ref<Self> {
        Self::of_even(start, start.saturating_add(step.saturating_mul(len as i64)), step, len)
    }

    pub fn of_places(vm: &mut Vm, places: &[i64]) -> PyResult<Ref<Self>> {
        let step = match *places {
            [only] if only >= 0 => Some(1),
            [first, .., last] if first >= 0 && last >= 0 => common_step(vm, places)?,
            _ => None,
        };
        if let Some(step) = step {
            return Ok(Self::spaced(Even { start: places[0], step }, places.len()));
        }
        let indexer = Value::from(Array::from_slice(places)?);
        Ok(Ref::new(Self { len: places.len(), even: None, array: Slot::new(Some(indexer.clone())), indexer }))
    }

    fn of_slice(vm: &mut Vm, slice: &Slice) -> PyResult<Ref<Self>> {
        // A negative stop means the first place, and not one that is counted from the end.
        let is_backward = slice.bounds(vm)?.step < 0;
        let is_negative = |bound: &Value| bound.as_i64().is_some_and(|bound| bound < 0);
        let far = if is_backward { &slice.start } else { &slice.stop };
        if far.is_none() || is_negative(far) || is_negative(&slice.start) {
            return Err(value_error!("unbounded slice"));
        }
        let stop = if is_negative(&slice.stop) { &Value::none() } else { &slice.stop };
        match Bounds::new(vm, &slice.start, stop, &slice.step)?.adjust(isize::MAX as usize) {
            span if span.len == 0 => Self::of_places(vm, &[]),
            span => Ok(Self::of_even(span.start, span.stop, span.step, span.len)),
        }
    }

    fn of_array(vm: &mut Vm, places: &Value) -> PyResult<Ref<Self>> {
        let places = coerce::array(vm, places, Some(&Kind::Int64.into()))?.elements::<i64>(vm)?;
        Self::of_places(vm, &places)
    }

    pub fn places(&self, vm: &mut Vm) -> PyResult<Vec<i64>> {
        let mut places = Vec::new();
        places.grow(self.len)?;
        vm.charge_items(self.len)?;
        match self.even {
            Some(even) => places.extend((0..self.len as i64).map(|nth| even.at(nth))),
            None => places.add_all(&coerce::array(vm, &self.indexer, None)?.elements::<i64>(vm)?)?,
        }
        Ok(places)
    }

    fn array(&self, vm: &mut Vm) -> PyResult<Value> {
        if let Some(array) = self.array.get() {
            return Ok(array);
        }
        let array = Value::from(Array::from_slice(&self.places(vm)?)?);
        self.array.set(Some(array.clone()));
        Ok(array)
    }

    fn mapped(&self, vm: &mut Vm, change: impl Fn(i64) -> i64) -> PyResult<Ref<Self>> {
        let places: Vec<i64> = self.places(vm)?.into_iter().map(change).collect();
        Self::of_places(vm, &places)
    }
}

impl Even {
    fn at(self, nth: i64) -> i64 {
        self.start.wrapping_add(self.step.wrapping_mul(nth))
    }
}

#[members(PLACEMENT)]
impl Methods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, val: &Value) -> PyResult<Ref<Placement>> {
        match val.downcast::<Slice>() {
            Some(slice) => Placement::of_slice(vm, slice),
            None if Sorts::of(val) == Sorts::INT => vm.to_i64(val).and_then(|place| Placement::of_places(vm, &[place])),
            None => Placement::of_array(vm, val),
        }
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Placement>) -> PyResult<String> {
        Ok(format!("BlockPlacement({})", vm.str(&this.indexer)?))
    }

    fn __reduce__(this: &Ref<Placement>) -> (Value, (&Value,)) {
        (PLACEMENT.to_value(), (&this.indexer,))
    }

    fn __len__(this: &Ref<Placement>) -> usize {
        this.len
    }

    fn __iter__(vm: &mut Vm, this: &Ref<Placement>) -> PyResult<Value> {
        let places = if this.even.is_some() { this.places(vm)?.into() } else { this.indexer.clone() };
        vm.iter(&places)
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Placement>, loc: &Value) -> PyResult<Value> {
        if let (Some(even), Some(slice)) = (this.even, loc.downcast::<Slice>())
            && let span = slice.indices(vm, this.len)?
            && span.len > 0
        {
            let part = Even { start: even.at(span.start), step: even.step.saturating_mul(span.step) };
            return Ok(Placement::spaced(part, span.len).into());
        }
        let array = this.array(vm)?;
        let part = vm.get_item(&array, loc)?;
        if part.downcast::<NdArray>().is_some() { Placement::of_array(vm, &part).map(Value::from) } else { Ok(part) }
    }

    #[getter]
    fn indexer(this: &Ref<Placement>) -> Value {
        this.indexer.clone()
    }

    #[getter]
    fn as_array(vm: &mut Vm, this: &Ref<Placement>) -> PyResult<Value> {
        this.array(vm)
    }

    #[getter]
    fn as_slice(this: &Ref<Placement>) -> PyResult<Value> {
        this.even.map(|_| this.indexer.clone()).ok_or_else(|| type_error!("Not slice-like"))
    }

    #[getter]
    fn is_slice_like(this: &Ref<Placement>) -> bool {
        this.even.is_some()
    }

    fn add(vm: &mut Vm, this: &Ref<Placement>, other: &Value) -> PyResult<Ref<Placement>> {
        let array = this.array(vm)?;
        let moved = match (this.even, other.as_i64()) {
            (Some(even), Some(distance @ 0..)) => {
                return Ok(Placement::spaced(Even { start: even.start.saturating_add(distance), ..even }, this.len));
            }
            _ => vm.binary(BinaryOp::Add, &array, other)?,
        };
        let moved = Placement::of_array(vm, &moved)?;
        if moved.places(vm)?.iter().any(|&place| place < 0) {
            return Err(value_error!("iadd causes length change"));
        }
        Ok(moved)
    }

    fn increment_above(vm: &mut Vm, this: &Ref<Placement>, loc: i64) -> PyResult<Ref<Placement>> {
        match this.even {
            Some(even) if even.start.max(even.at((this.len as i64).wrapping_sub(1))) < loc => Ok(this.clone()),
            _ => this.mapped(vm, |place| place.saturating_add((place >= loc).into())),
        }
    }

    fn delete(vm: &mut Vm, this: &Ref<Placement>, loc: &Value) -> PyResult<Ref<Placement>> {
        let args = [this.array(vm)?, loc.clone()];
        let rest = crate::column::call_helper(vm, "numpy", s!("delete"), &args)?;
        Placement::of_array(vm, &rest)
    }

    fn append(vm: &mut Vm, this: &Ref<Placement>, others: Items) -> PyResult<Ref<Placement>> {
        let mut places = this.places(vm)?;
        for other in others.0.iter() {
            let other = other.downcast::<Placement>().ok_or_else(|| type_error!("expected a BlockPlacement"))?;
            places.add_all(&other.places(vm)?)?;
        }
        Placement::of_places(vm, &places)
    }

    /// The places when each column has become `factor` of them.
    fn tile_for_unstack(vm: &mut Vm, this: &Ref<Placement>, factor: crate::column::Count) -> PyResult<Array> {
        let (places, factor) = (this.places(vm)?, factor.0);
        Array::build(&[places.len().saturating_mul(factor)], |out: &mut [i64]| {
            for (index, place) in out.iter_mut().enumerate() {
                *place = places[index / factor].wrapping_mul(factor as i64).wrapping_add((index % factor) as i64);
            }
            vm.charge_items(out.len())
        })
    }
}
