//! `reversed`

use std::cell::Cell;

use montane_text::utf8;

use crate::builtins::sequence::{from_end, refuse_keywords, take_before};
use crate::ops::quick_item;
use crate::prelude::*;

/// Iterates over a sequence that has no `__reversed__`.
#[derive(State)]
struct Reversed {
    /// `None` once the end has been seen.
    sequence: Slot<Option<Value>>,
    /// One past the next item.
    end: Cell<usize>,
}

class!(REVERSED: Reversed = ClassDef::new("reversed").doc("The items of a sequence, last first.").bulk(Reversed::bulk).subclassable());
crate::iterator!(REVERSED, ReversedItself);

impl Reversed {
    fn bulk(_: &mut Vm, this: &Value, out: &mut HeapVec<Value>, limit: usize) -> PyResult<()> {
        let Some(this) = this.exact::<Self>() else { return Ok(()) };
        let (sequence, end) = (this.sequence.get().unwrap_or_default(), this.end.get());
        match (sequence.exact::<Tuple>(), sequence.exact::<Str>()) {
            (Some(items), _) => take_before(items, &this.end, out, limit),
            (_, Some(text)) if end <= text.len() => {
                let mut points = utf8::code_points(&text.as_bytes()[..text.byte_offset(end)]);
                let chars = (0..limit.min(end)).map(|_| Str::from_char(points.next_back().unwrap_or(0)).into());
                out.add_each(chars).map(|()| this.end.set(end.saturating_sub(limit)))
            }
            _ => Ok(()),
        }
    }
}

#[derive(State)]
struct Retreat(Ref<Reversed>);

resumable!(Retreat, "reversed.next");

impl Sequel for Retreat {
    #[inline]
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        let Err(error) = &outcome else { return outcome };
        self.0.sequence.set(None);
        if error.is(&exc::INDEX_ERROR) || error.is(&exc::STOP_ITERATION) { Ok(Flow::exhausted()) } else { outcome }
    }
}

#[members(REVERSED)]
impl ReversedMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, sequence: &Value, #[kwargs] kwargs: Keywords<'_>) -> Step {
        refuse_keywords(cls, &REVERSED, s!("__init__"), kwargs)?;
        let class = sequence.class();
        match class.lookup(s!("__reversed__")) {
            Some(method) if !method.is_none() => vm.start_class_function(method, sequence, Args::default()),
            None if class.lookup(s!("__getitem__")).is_some() => {
                let end = Cell::new(vm.len(sequence)?);
                Ref::with_class(cls, Reversed { sequence: Slot::new(Some(sequence.clone())), end }).map(Flow::ready)
            }
            _ => Err(type_error!("'{}' object is not reversible", sequence.type_name())),
        }
    }

    fn __next__(vm: &mut Vm, this: &Ref<Reversed>) -> Step {
        let Some((sequence, index)) = this.sequence.take().zip(this.end.get().checked_sub(1)) else {
            return Ok(Flow::exhausted());
        };
        this.sequence.set(Some(sequence.clone()));
        this.end.set(index);
        if let Some(item) = quick_item(&sequence, &index.into()) {
            return Ok(Flow::ready(item));
        }
        let step = vm.start_get_item(&sequence, &index.into());
        vm.then(step, Retreat(this.clone()))
    }

    fn __length_hint__(vm: &mut Vm, this: &Ref<Reversed>) -> PyResult<usize> {
        let len = this.sequence.get().map_or(Ok(0), |sequence| vm.len(&sequence))?;
        Ok(if len < this.end.get() { 0 } else { this.end.get() })
    }

    fn __reduce__(this: &Ref<Reversed>) -> Ref<Tuple> {
        match this.sequence.get() {
            Some(sequence) => tuple![this.as_value().class(), (sequence,), this.end.get() as i128 - 1],
            None => tuple![this.as_value().class(), (tuple![],)],
        }
    }

    fn __setstate__(vm: &mut Vm, this: &Ref<Reversed>, state: i64) -> PyResult<()> {
        let len = this.sequence.get().map_or(Ok(0), |sequence| vm.len(&sequence))?;
        this.end.set(from_end(state.saturating_add(1), 0).min(len));
        Ok(())
    }
}
