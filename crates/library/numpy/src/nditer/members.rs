//! What Python sees of `np.nditer`.

use super::options::{self, Flags, Wanted};
use super::setup::{self, Request};
use super::walk::{Axis, Operand, Walk};
use super::{NDITER, NdIter};
use crate::arguments::Integers;
use crate::coerce;
use crate::prelude::*;

impl Walk {
    fn check_current(&self) -> PyResult<()> {
        match self.flags.delay_bufalloc {
            _ if self.is_finished() => Err(value_error!("Iterator is past the end")),
            true => Err(value_error!(
                "Iterator construction used delayed buffer allocation, and no reset has been done yet"
            )),
            false => Ok(()),
        }
    }

    /// A plain ndarray, so no Python code runs.
    fn shown(vm: &mut Vm, operand: &Operand, view: Array) -> PyResult<Value> {
        NdArray::with_class(vm, &NDARRAY, view, Some(operand.object.to_value()), &Value::none()).map(Value::from)
    }

    fn value_of(&self, vm: &mut Vm, operand: &Operand) -> PyResult<Value> {
        Self::shown(vm, operand, self.current(operand)?)
    }

    #[inline]
    fn value(&self, vm: &mut Vm) -> PyResult<Value> {
        self.check_current()?;
        match &self.operands[..] {
            [only] => self.value_of(vm, only),
            all => each(vm, all, |vm, operand| self.value_of(vm, operand)),
        }
    }

    /// The operands that a subscript picks.
    fn picked(&self, key: &Key) -> PyResult<&[Operand]> {
        self.check_current()?;
        match *key {
            Key::One(index) => sequence::position(index, self.operands.len())
                .map(|index| &self.operands[index..=index])
                .ok_or_else(|| index_error!("Iterator operand index {index} is out of bounds")),
            Key::Many(bounds) => (bounds.adjust(self.operands.len()).contiguous())
                .map(|range| &self.operands[range])
                .ok_or_else(|| value_error!("Iterator slicing only supports a step of 1")),
        }
    }

    /// Jumps to a position that `what` gave.
    fn jump(&mut self, vm: &mut Vm, position: Option<usize>, what: &str) -> PyResult<()> {
        if self.flags.external_loop || self.flags.buffered && what != "IterIndex" {
            let why = if self.flags.external_loop { "has the flag EXTERNAL_LOOP" } else { "is buffered" };
            return Err(value_error!("Cannot call Goto{what} on an iterator which {why}"));
        }
        let position = position.filter(|position| (self.start..self.end).contains(position));
        self.go_to(vm, position.ok_or_else(|| index_error!("Iterator Goto{what} called with an out-of-bounds index"))?)
    }

    fn require_multi_index(&self) -> PyResult<()> {
        if self.flags.multi_index { Ok(()) } else { Err(value_error!("Iterator is not tracking a multi-index")) }
    }

    fn require_index(&self) -> PyResult<()> {
        if self.flags.tracks_index() { Ok(()) } else { Err(value_error!("Iterator does not have an index")) }
    }
}

enum Key {
    One(i64),
    Many(Bounds),
}

impl FromValue<'_> for Key {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        match value.downcast::<Slice>() {
            Some(slice) => slice.bounds(vm).map(Self::Many),
            None if vm.has_index(value) => vm.to_i64(value).map(Self::One),
            None => Err(type_error!("invalid index type in iterator indexing")),
        }
    }
}

/// A tuple of something of each item.
fn each<T>(vm: &mut Vm, all: &[T], mut value: impl FnMut(&mut Vm, &T) -> PyResult<Value>) -> PyResult<Value> {
    vm.charge(all.len())?;
    let values = all.iter().map(|item| value(vm, item)).collect::<PyResult<Vec<_>>>()?;
    Tuple::from_items(values).map(Value::from)
}

/// An iterator that has something to write back does so when it dies.
fn install(this: &Ref<NdIter>, walk: Walk) {
    let is_pending = |operand: &Operand| operand.original.is_some() || walk.flags.buffered && operand.access.writes();
    if walk.operands.iter().any(is_pending) {
        this.as_value().set_needs_finalizing(true);
    }
    this.walk.replace(Some(walk));
}

#[members(NDITER)]
impl Lifetime {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<NdIter>> {
        Ref::with_class(cls, NdIter::default())
    }

    fn __init__(
        vm: &mut Vm,
        this: &Ref<NdIter>,
        #[named] op: &Value,
        #[named] flags: Option<&Value>,
        #[named] op_flags: Option<&Value>,
        #[named] op_dtypes: Option<&Value>,
        #[named] order: Option<Order>,
        #[named]
        #[default(Casting::Safe)]
        casting: Casting,
        #[named] op_axes: Option<&Value>,
        #[named] itershape: Option<Integers>,
        #[named]
        #[default(0)]
        buffersize: i64,
    ) -> PyResult<()> {
        if this.walk.borrow().is_some() {
            return Err(value_error!("Iterator was already initialized"));
        }
        let (flags, shape) = (Flags::parse(vm, flags)?, itershape.map(|shape| shape.0.to_vec()));
        let request = Request { flags, order: order.unwrap_or(Order::Keep), casting, shape, buffer_size: buffersize };
        let wanted = Wanted::parse(vm, op, [op_flags, op_dtypes, op_axes])?;
        setup::walk(vm, wanted, &request).map(|walk| install(this, walk))
    }

    #[alias("__copy__")]
    fn copy(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<Ref<NdIter>> {
        let (copy, mut walk) = (Ref::new(NdIter::default()), this.read(|walk| Ok(walk.clone()))?);
        for operand in &mut walk.operands {
            vm.charge(1)?;
            operand.buffer = operand.buffer.take().map(|buffer| buffer.copy(vm, Order::C)).transpose()?;
        }
        install(&copy, walk);
        Ok(copy)
    }

    fn close(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<()> {
        this.walk.take().map_or(Ok(()), |walk| walk.close(vm))
    }

    fn __enter__(this: &Ref<NdIter>) -> PyResult<Ref<NdIter>> {
        this.read(|_| Ok(this.clone())).map_err(|_| runtime_error!("operation on non-initialized iterator"))
    }

    fn __exit__(vm: &mut Vm, this: &Ref<NdIter>, _args: Args<'_>) -> PyResult<()> {
        Self::close(vm, this)
    }

    fn __del__(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<()> {
        let Some(walk) = this.walk.take() else { return Ok(()) };
        let had_copies = walk.operands.iter().any(|operand| operand.original.is_some());
        walk.close(vm)?;
        let message = "Temporary data has not been written back to one of the operands. Typically nditer is used as a \
                       context manager otherwise 'close' must be called before reading iteration results.";
        if had_copies { vm.warn(&exc::RUNTIME_WARNING, message) } else { Ok(()) }
    }

    fn debug_print(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<()> {
        let text = this.read(|walk| {
            let strides: Vec<_> = walk.operands.iter().map(|operand| &operand.strides).collect();
            Ok(format!(
                "nditer at {} of {}: shape {:?}, strides {strides:?}",
                walk.position,
                walk.size(),
                &*walk.lengths()
            ))
        })?;
        let print = vm.import_attr("builtins", s!("print"))?;
        vm.call(&print, &[text.into()]).map(drop)
    }
}

#[members(NDITER)]
impl Moves {
    fn __iter__(this: &Value) -> Value {
        this.clone()
    }

    fn __next__(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<Option<Value>> {
        let state = this.walk.borrow().as_ref().filter(|walk| !walk.is_finished()).map(|walk| walk.has_started);
        if state.is_none() || state == Some(true) && !this.go(vm, |vm, walk| walk.advance(vm))? {
            return Ok(None);
        }
        this.change(|walk| {
            walk.has_started = true;
            walk.value(vm).map(Some)
        })
    }

    fn iternext(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<bool> {
        let is_open = this.walk.borrow().as_ref().is_some_and(|walk| !walk.is_finished());
        Ok(is_open && this.go(vm, |vm, walk| walk.advance(vm))?)
    }

    fn reset(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<()> {
        this.go(vm, |vm, walk| walk.go_to(vm, walk.start))
    }

    fn remove_axis(vm: &mut Vm, this: &Ref<NdIter>, axis: i64) -> PyResult<()> {
        this.go(vm, |vm, walk| walk.remove_axis(axis).and_then(|()| walk.go_to(vm, 0)))
    }

    fn remove_multi_index(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<()> {
        this.go(vm, |vm, walk| {
            walk.flush(vm)?;
            walk.flags.multi_index = false;
            walk.merge_axes();
            walk.go_to(vm, walk.start)
        })
    }

    fn enable_external_loop(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<()> {
        this.go(vm, |vm, walk| {
            let flags = Flags { external_loop: true, ..walk.flags };
            flags.check()?;
            walk.flags = flags;
            walk.go_to(vm, walk.start)
        })
    }

    #[getter]
    fn multi_index(this: &Ref<NdIter>) -> PyResult<Ref<Tuple>> {
        this.read(|walk| {
            walk.require_multi_index().and(walk.check_current()).and_then(|()| Tuple::from_items(walk.multi_index()))
        })
    }

    #[setter]
    fn set_multi_index(vm: &mut Vm, this: &Ref<NdIter>, value: &Value) -> PyResult<()> {
        let shape = this.read(|walk| walk.require_multi_index().map(|()| walk.shape()))?;
        if !coerce::is_sequence(value) {
            return Err(value_error!("multi_index must be set with a sequence"));
        }
        if vm.len(value)? != shape.len() {
            return Err(value_error!("Wrong number of indices"));
        }
        let place = |axis: usize| vm.get_item(value, &axis.into()).and_then(|place| vm.to_i64(&place));
        let places = (0..shape.len()).map(place).collect::<PyResult<Vec<_>>>()?;
        this.go(vm, |vm, walk| {
            let is_inside =
                |axis: &Axis| places.get(axis.source).is_some_and(|&place| (0..axis.len as i64).contains(&place));
            let position =
                walk.axes.iter().all(is_inside).then(|| walk.position_of(|axis| places[axis.source] as usize));
            walk.jump(vm, position, "MultiIndex")
        })
    }

    #[getter]
    fn index(this: &Ref<NdIter>) -> PyResult<i64> {
        this.read(|walk| walk.require_index().and(walk.check_current()).map(|()| walk.index()))
    }

    #[setter]
    fn set_index(vm: &mut Vm, this: &Ref<NdIter>, value: i64) -> PyResult<()> {
        this.go(vm, |vm, walk| {
            walk.require_index()?;
            let index = usize::try_from(value).ok().filter(|&index| index < walk.size());
            let position = index.map(|index| {
                walk.position_of(|axis| index / (axis.index_step.unsigned_abs() as usize).max(1) % axis.len)
            });
            walk.jump(vm, position, "Index")
        })
    }

    #[getter]
    fn iterindex(this: &Ref<NdIter>) -> PyResult<usize> {
        this.read(
            |walk| if walk.is_finished() { Err(value_error!("Iterator is past the end")) } else { Ok(walk.position) },
        )
    }

    #[setter]
    fn set_iterindex(vm: &mut Vm, this: &Ref<NdIter>, value: i64) -> PyResult<()> {
        this.go(vm, |vm, walk| walk.jump(vm, usize::try_from(value).ok(), "IterIndex"))
    }

    #[getter]
    fn iterrange(this: &Ref<NdIter>) -> PyResult<(usize, usize)> {
        this.read(|walk| Ok((walk.start, walk.end)))
    }

    #[setter]
    fn set_iterrange(vm: &mut Vm, this: &Ref<NdIter>, value: Integers) -> PyResult<()> {
        let [start, end] = value.0[..] else { return Err(type_error!("iterrange must be a pair of integers")) };
        this.go(vm, |vm, walk| {
            if !walk.flags.ranged {
                let why = "without requesting ranged iteration support in the constructor";
                return Err(value_error!("Cannot call ResetToIterIndexRange on an iterator {why}"));
            }
            if start < 0 || end > walk.size() as i64 || end < start {
                return Err(value_error!("Out-of-bounds range [{start}, {end}) passed to ResetToIterIndexRange"));
            }
            walk.flush(vm)?;
            (walk.start, walk.end) = (start as usize, end as usize);
            walk.go_to(vm, walk.start)
        })
    }
}

#[members(NDITER)]
impl Contents {
    fn __len__(this: &Ref<NdIter>) -> usize {
        Self::nop(this).unwrap_or(0)
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<NdIter>, key: Key) -> PyResult<Value> {
        this.read(|walk| match (walk.picked(&key)?, &key) {
            ([only], Key::One(_)) => walk.value_of(vm, only),
            (all, _) => each(vm, all, |vm, operand| walk.value_of(vm, operand)),
        })
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<NdIter>, key: Key, value: &Value) -> PyResult<()> {
        let targets: Vec<Array> = this.read(|walk| walk.picked(&key)?.iter().map(|it| walk.current(it)).collect())?;
        let values = if let Key::One(_) = key { [value.clone()].into_iter().collect() } else { vm.collect(value)? };
        if values.len() != targets.len() {
            return Err(value_error!("Wrong size to assign to iterator slice"));
        }
        if let Some(nth) = targets.iter().position(|target| !target.is_writeable()) {
            let nth = if let Key::One(index) = key { index } else { nth as i64 };
            return Err(runtime_error!("Iterator operand {nth} is not writeable"));
        }
        targets.iter().zip(values.iter()).try_for_each(|(target, value)| coerce::assign(vm, target, value))
    }

    fn __delitem__(_this: &Ref<NdIter>, _key: &Value) -> PyResult<()> {
        Err(type_error!("Cannot delete iterator elements"))
    }

    #[getter]
    fn value(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<Value> {
        this.read(|walk| walk.value(vm))
    }

    #[getter]
    fn operands(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<Value> {
        this.read(|walk| each(vm, &walk.operands, |_, operand| Ok(operand.object.to_value())))
    }

    #[getter]
    fn dtypes(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<Value> {
        let dtypes: Vec<DType> = this.read(|walk| Ok(walk.operands.iter().map(|it| it.dtype.clone()).collect()))?;
        each(vm, &dtypes, |vm, dtype| dtype.object(vm).map(Value::from))
    }

    #[getter]
    fn itviews(vm: &mut Vm, this: &Ref<NdIter>) -> PyResult<Value> {
        this.read(|walk| {
            if walk.flags.buffered {
                return Err(value_error!("cannot provide an iterator view when buffering is enabled"));
            }
            each(vm, &walk.operands, |vm, operand| {
                let strides = operand.strides.iter().map(|&stride| stride as isize).collect();
                Walk::shown(vm, operand, operand.view(walk.offset(operand, 0), walk.lengths(), strides)?)
            })
        })
    }

    #[getter]
    fn shape(this: &Ref<NdIter>) -> PyResult<Ref<Tuple>> {
        this.read(|walk| match walk.flags.multi_index {
            _ if walk.is_finished() => Err(value_error!("Iterator is past the end")),
            true => Tuple::from_items(walk.shape()),
            false => Tuple::from_items(walk.lengths().into_iter().rev()),
        })
    }

    #[getter]
    fn ndim(this: &Ref<NdIter>) -> PyResult<usize> {
        this.read(|walk| Ok(walk.axes.len()))
    }

    #[getter]
    fn nop(this: &Ref<NdIter>) -> PyResult<usize> {
        this.read(|walk| Ok(walk.operands.len()))
    }

    #[getter]
    fn itersize(this: &Ref<NdIter>) -> PyResult<usize> {
        this.read(|walk| Ok(walk.size()))
    }

    #[getter]
    fn finished(this: &Ref<NdIter>) -> bool {
        this.walk.borrow().as_ref().is_none_or(Walk::is_finished)
    }

    #[getter]
    fn has_delayed_bufalloc(this: &Ref<NdIter>) -> PyResult<bool> {
        this.read(|walk| Ok(walk.flags.delay_bufalloc))
    }

    #[getter]
    fn has_index(this: &Ref<NdIter>) -> PyResult<bool> {
        this.read(|walk| Ok(walk.flags.tracks_index()))
    }

    #[getter]
    fn has_multi_index(this: &Ref<NdIter>) -> PyResult<bool> {
        this.read(|walk| Ok(walk.flags.multi_index))
    }

    #[getter]
    fn iterationneedsapi(this: &Ref<NdIter>) -> PyResult<bool> {
        let has_objects = |operand: &Operand| operand.dtype.has_objects() || operand.array.dtype().has_objects();
        this.read(|walk| Ok(walk.operands.iter().any(has_objects)))
    }
}

fn nested_axes(vm: &mut Vm, axes: &Value) -> PyResult<Vec<options::Mapping>> {
    let levels = vm.collect(axes)?;
    if !(2..=crate::arguments::MAX_DIMENSIONS).contains(&levels.len()) {
        return Err(value_error!("axes must have at least 2 entries for nested iteration"));
    }
    let levels = levels.iter().map(|level| options::mapping(vm, level)).collect::<PyResult<Vec<_>>>()?;
    let all: Vec<_> = levels.concat();
    match all.iter().enumerate().find(|&(nth, axis)| axis.is_none() || all[..nth].contains(axis)) {
        Some((_, None)) => Err(value_error!("An axis is out of bounds")),
        Some(_) => Err(value_error!("An axis is used more than once")),
        None => Ok(levels),
    }
}

#[members(CORE)]
impl Functions {
    #[constant]
    fn nditer() -> Value {
        NDITER.to_value()
    }

    fn nested_iters(
        vm: &mut Vm,
        #[named] op: &Value,
        #[named] axes: &Value,
        #[named] flags: Option<&Value>,
        #[named] op_flags: Option<&Value>,
        #[named] op_dtypes: Option<&Value>,
        #[named] order: Option<Order>,
        #[named]
        #[default(Casting::Safe)]
        casting: Casting,
        #[named]
        #[default(0)]
        buffersize: i64,
    ) -> PyResult<Ref<Tuple>> {
        let (levels, flags) = (nested_axes(vm, axes)?, Flags::parse(vm, flags)?);
        let mut wanted = Wanted::parse(vm, op, [op_flags, op_dtypes, None])?;
        let mut iterators: Vec<Ref<NdIter>> = Vec::new();
        for (nth, level) in levels.iter().enumerate() {
            // Only the innermost has buffers, and the outermost makes the copies for all.
            let is_last = nth + 1 == levels.len();
            let flags = if is_last { flags } else { Flags { buffered: false, external_loop: false, ..flags } };
            let request =
                Request { flags, order: order.unwrap_or(Order::Keep), casting, shape: None, buffer_size: buffersize };
            let at_level = wanted.iter().map(|operand| {
                let keeps_dtype =
                    is_last || operand.access.copy || operand.access.updateifcopy || operand.object.is_none();
                Wanted {
                    axes: Some(level.clone()),
                    dtype: operand.dtype.clone().filter(|_| keeps_dtype),
                    ..operand.clone()
                }
            });
            let walk = setup::walk(vm, at_level.collect(), &request)?;
            wanted
                .iter_mut()
                .zip(&walk.operands)
                .for_each(|(wanted, operand)| wanted.object = Some(operand.object.clone()));
            let iterator = Ref::new(NdIter::default());
            install(&iterator, walk);
            iterators.last().inspect(|outer| outer.inner.set(Some(iterator.clone())));
            iterators.push(iterator);
        }
        iterators[0].go(vm, |_, _| Ok(()))?;
        Tuple::from_items(iterators)
    }
}
