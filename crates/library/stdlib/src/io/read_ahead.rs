//! The native base of the readers in embedded Python: data that was read ahead, and the reads that it can serve.
//!
//! What it cannot serve goes to the subclass's `_read`, `_readline` or `_next`, which refill it with `_load`.

use std::cell::Cell;

use montane_text::utf8;
use montane_vm::prelude::*;

use super::Limit;
use super::lines::{LineEnd, first_chars, first_line};

#[derive(Default, State)]
#[state(version = 2, check = Self::is_valid)]
pub(super) struct ReadAhead {
    /// A `str` or `bytes`; `None` when empty.
    data: Slot,
    /// In bytes.
    pub taken: Cell<usize>,
    is_text: Cell<bool>,
    pub line_end: Cell<LineEnd>,
    iterates: Cell<bool>,
    /// Where the data starts in its file, and the file epoch in which it was read.
    #[state(skip)]
    pub window: Cell<Option<(u64, u64)>>,
    /// What small writes are added to.
    #[state(since = 2)]
    pub write: Slot<Option<Ref<HeldWrite>>>,
    #[state(since = 2)]
    pub writes_utf8: Cell<bool>,
}

class!(pub(super) READ_AHEAD: ReadAhead = ClassDef::new("_host_os.ReadAhead").subclassable());

fn bytes_of(data: &Value) -> &[u8] {
    match data.downcast::<Str>() {
        Some(text) => text.as_bytes(),
        None => data.downcast::<Bytes>().map_or(&[], |bytes| bytes),
    }
}

impl ReadAhead {
    fn is_valid(&self) -> bool {
        let data = self.data.get();
        let rest = bytes_of(&data).get(self.taken.get()..);
        rest.is_some_and(|rest| data.downcast::<Str>().is_none() || utf8::is_valid(rest))
    }

    /// Takes the prefix that `choose` picks from what is queued, which it is told is text or not.
    #[inline]
    fn take(&self, vm: &mut Vm, choose: impl FnOnce(&[u8], bool) -> Option<&[u8]>) -> PyResult<Option<Value>> {
        let data = self.data.get();
        let (all, text) = (bytes_of(&data), data.downcast::<Str>());
        let Some(piece) = choose(all.get(self.taken.get()..).unwrap_or_default(), text.is_some()) else {
            return Ok(None);
        };
        vm.charge_bytes(piece.len())?;
        let value = match text {
            _ if piece.len() == all.len() && !data.is_none() => data.clone(),
            Some(text) => text.piece(piece).into(),
            None if piece.is_empty() && self.is_text.get() => Str::empty().into(),
            None => Bytes::new(piece)?.into(),
        };
        self.taken.set(self.taken.get() + piece.len());
        Ok(Some(value))
    }

    #[inline]
    fn line(&self, vm: &mut Vm, Limit(limit): Limit) -> PyResult<Option<Value>> {
        self.take(vm, |rest, is_text| {
            if is_text {
                let (line, is_whole) = first_line(rest, self.line_end.get(), limit);
                return is_whole.then_some(line);
            }
            let window = &rest[..rest.len().min(limit)];
            LineEnd::Lf.find(window).map(|end| &rest[..end]).or((window.len() == limit).then_some(window))
        })
    }

    pub fn take_prefix(&self, vm: &mut Vm, limit: Limit) -> PyResult<Option<Value>> {
        self.take(vm, |rest, is_text| Some(prefix(rest, is_text, limit.0)))
    }

    /// In bytes, with what has been taken.
    pub fn length(&self) -> usize {
        bytes_of(&self.data.get()).len()
    }

    pub fn queued(&self) -> usize {
        self.length().saturating_sub(self.taken.get())
    }

    pub fn replace(&self, data: Value) {
        self.data.set(data);
        self.taken.set(0);
        self.window.set(None);
    }
}

fn prefix(rest: &[u8], is_text: bool, size: usize) -> &[u8] {
    if is_text { first_chars(rest, size) } else { &rest[..rest.len().min(size)] }
}

/// The size of a read that may be served at once. A closed stream has nothing queued, so it gets to its own checks.
fn plain_size(args: &[Value]) -> Option<usize> {
    if let [size] = args { size.as_small_int()?.try_into().ok().filter(|&size| size > 0) } else { None }
}

/// Turns the empty line that ends a stream into the end of its iteration.
#[derive(State)]
pub(super) struct EndOnEmpty;

resumable!(EndOnEmpty, "io.end_on_empty");

impl Sequel for EndOnEmpty {
    fn resume(self, vm: &mut Vm, line: Step) -> Step {
        let line = line?.value();
        Ok(Flow::next((vm.len(&line)? > 0).then_some(line)))
    }
}

#[members(READ_AHEAD)]
impl ReadAheadMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<ReadAhead>> {
        Ref::with_class(cls, ReadAhead::default())
    }

    #[inline]
    fn __next__(vm: &mut Vm, this: &Ref<ReadAhead>) -> Step {
        if this.iterates.get()
            && let Some(line) = this.line(vm, Limit::NONE)?
        {
            return Ok(Flow::ready(line));
        }
        let step = vm.start_call_method(this.as_value(), s!("_next"), &[]);
        vm.then(step, EndOnEmpty)
    }

    /// Read one line, of at most `size` characters or bytes.
    fn readline(vm: &mut Vm, this: &Ref<ReadAhead>, #[rest] size: &[Value]) -> Step {
        let limit = if size.is_empty() { Some(Limit::NONE) } else { plain_size(size).map(Limit) };
        match limit.map(|limit| this.line(vm, limit)).transpose()?.flatten() {
            Some(line) => Ok(Flow::ready(line)),
            None => vm.start_call_method(this.as_value(), s!("_readline"), size),
        }
    }

    /// Read `size` characters or bytes, or all that is left.
    fn read(vm: &mut Vm, this: &Ref<ReadAhead>, #[rest] size: &[Value]) -> Step {
        if let Some(size) = plain_size(size)
            && let Some(piece) =
                this.take(vm, |rest, is_text| Some(prefix(rest, is_text, size)).filter(|it| it.len() < rest.len()))?
        {
            return Ok(Flow::ready(piece));
        }
        vm.start_call_method(this.as_value(), s!("_read"), size)
    }

    /// Replaces what is queued.
    fn _load(this: &Ref<ReadAhead>, data: &Value) -> PyResult<()> {
        if data.downcast::<Str>().is_none() && this.is_text.get() {
            return Err(type_error!("decoder should return a string result, not '{}'", data.type_name()));
        }
        this.replace(data.clone());
        Ok(())
    }

    fn _clear(this: &Ref<ReadAhead>) {
        this.replace(Value::none());
    }

    /// The bytes that are queued.
    fn _queued(this: &Ref<ReadAhead>) -> usize {
        this.queued()
    }

    fn _take(vm: &mut Vm, this: &Ref<ReadAhead>, limit: Limit) -> PyResult<Option<Value>> {
        this.take_prefix(vm, limit)
    }

    /// The next line, or `None` if it goes on past what is queued.
    fn _line(vm: &mut Vm, this: &Ref<ReadAhead>, limit: Limit) -> PyResult<Option<Value>> {
        this.line(vm, limit)
    }

    /// The text that has been taken since the last `_load`.
    fn _taken(vm: &mut Vm, this: &Ref<ReadAhead>) -> PyResult<Ref<Str>> {
        vm.charge_bytes(this.taken.get())?;
        let data = this.data.get();
        let taken = data.downcast::<Str>().and_then(|text| Some(text.piece(text.as_bytes().get(..this.taken.get())?)));
        Ok(taken.unwrap_or_else(Str::empty))
    }

    /// Makes this a queue of text.
    fn _end_lines_at(this: &Ref<ReadAhead>, newline: &Ref<Str>) {
        this.is_text.set(true);
        this.line_end.set(LineEnd::named(newline.as_bytes()).unwrap_or_default());
    }

    /// Whether `__next__` may skip the subclass's `_next`.
    fn _iterate_natively(this: &Ref<ReadAhead>, allowed: bool) {
        this.iterates.set(allowed);
    }
}
