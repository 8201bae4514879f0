//! `io.StringIO`

use std::borrow::Cow;
use std::cell::{RefCell, RefMut};

use montane_text::utf8;
use montane_vm::prelude::*;

use super::lines::{LineEnd, first_chars, first_line};
use super::read_ahead::EndOnEmpty;
use super::{Limit, STREAM, optional_index, restore, saved_attributes, state_items};

#[derive(Clone, Copy, Default, PartialEq, State)]
enum Status {
    #[default]
    Uninitialized,
    Open,
    Closed,
}

const SEEN: [&str; 3] = ["\r", "\n", "\r\n"];

#[derive(Default, State)]
#[state(version = 2)]
struct Text {
    status: Status,
    bytes: HeapVec<u8>,
    chars: usize,
    /// In characters. It may lie past the end.
    position: usize,
    /// The latest character whose byte offset was needed, with that offset, so that a seek costs its distance.
    #[state(skip)]
    cursor: (usize, usize),
    /// `None` translates every line ending to `\n`.
    newline: Option<LineEnd>,
    /// One bit for each of [`SEEN`].
    seen: u8,
    /// The text as code points, in place of `bytes`, once seeking and overwriting in those have cost more than converting.
    #[state(since = 2)]
    points: HeapVec<u32>,
    #[state(since = 2)]
    bytes_passed: usize,
}

#[derive(Default, State)]
#[state(check = Self::is_valid)]
pub(super) struct StringIo(RefCell<Text>);

class!(STRING_IO(STREAM): new StringIo = ClassDef::new("_io.StringIO").subclassable().dict().weak()
    .doc("A text stream in memory."));

impl StringIo {
    fn is_valid(&self) -> bool {
        let text = self.0.borrow();
        utf8::is_valid(&text.bytes)
            && (text.bytes.is_empty() || text.points.is_empty())
            && utf8::count(&text.bytes) + text.points.len() == text.chars
            && text.points.iter().all(|&point| point <= char::MAX.into())
    }

    fn initialized(&self) -> PyResult<RefMut<'_, Text>> {
        let text = self.0.borrow_mut();
        if text.status == Status::Uninitialized {
            Err(value_error!("I/O operation on uninitialized object"))
        } else {
            Ok(text)
        }
    }

    fn open(&self) -> PyResult<RefMut<'_, Text>> {
        let text = self.initialized()?;
        if text.status == Status::Closed { Err(value_error!("I/O operation on closed file")) } else { Ok(text) }
    }

    fn readline(&self, vm: &mut Vm, limit: Limit) -> PyResult<Ref<Str>> {
        let mut text = self.open()?;
        let end = text.newline.unwrap_or_default();
        text.read(vm, |rest| first_line(rest, end, limit.0).0)
    }
}

impl Text {
    /// Where the character `index` starts, or the end.
    fn offset(&mut self, vm: &mut Vm, index: usize) -> PyResult<usize> {
        if index >= self.chars || self.chars == self.bytes.len() {
            return Ok(if index >= self.chars { self.bytes.len() } else { index });
        }
        let anchors = [(0, 0), self.cursor, (self.chars, self.bytes.len())];
        let (known, at) = anchors.into_iter().min_by_key(|(known, _)| known.abs_diff(index)).unwrap_or_default();
        self.pass(vm, known.abs_diff(index))?;
        let offset = if known <= index {
            at + utf8::offset(&self.bytes[at..], index - known)
        } else {
            utf8::offset_from_end(&self.bytes[..at], known - index)
        };
        self.cursor = (index, offset);
        Ok(offset)
    }

    fn pass(&mut self, vm: &mut Vm, bytes: usize) -> PyResult<()> {
        self.bytes_passed = self.bytes_passed.saturating_add(bytes);
        vm.charge_bytes(bytes)
    }

    /// Whether the text is in `points`, where this moves it when that is due.
    fn has_points(&mut self, vm: &mut Vm) -> PyResult<bool> {
        if self.bytes_passed / 32 > self.bytes.len() && !self.bytes.is_empty() {
            vm.charge_items(self.chars)?;
            self.points.grow(self.chars)?;
            self.points.extend(utf8::code_points(&std::mem::take(&mut self.bytes)));
            self.bytes_passed = 0;
        }
        Ok(!self.points.is_empty())
    }

    /// Encodes more and more of the rest, until `choose` leaves some of it.
    fn read_points(&mut self, vm: &mut Vm, choose: impl Fn(&[u8]) -> &[u8]) -> PyResult<Ref<Str>> {
        let (mut rest, mut bytes) = (self.points.get(self.position..).unwrap_or_default(), Vec::new());
        while !rest.is_empty() && choose(&bytes).len() == bytes.len() {
            encode(vm, rest.split_off(..rest.len().min(16 + bytes.len())).unwrap_or_default(), &mut bytes)?;
        }
        new_str(choose(&bytes)).inspect(|read| self.position += read.len())
    }

    fn read(&mut self, vm: &mut Vm, choose: impl Fn(&[u8]) -> &[u8]) -> PyResult<Ref<Str>> {
        if self.has_points(vm)? {
            return self.read_points(vm, choose);
        }
        let start = self.offset(vm, self.position)?;
        let piece = choose(&self.bytes[start..]);
        vm.charge_bytes(piece.len())?;
        let chars = if self.chars == self.bytes.len() { piece.len() } else { utf8::count(piece) };
        let read = Str::build(piece.len(), chars, |out| out.put(piece))?;
        if chars > 0 {
            self.position += chars;
            self.cursor = (self.position, start + piece.len());
        }
        Ok(read)
    }

    fn translate<'a>(&mut self, text: &'a [u8]) -> PyResult<Cow<'a, [u8]>> {
        let (find, replacement) = match self.newline {
            Some(LineEnd::Lf) => return Ok(text.into()),
            Some(LineEnd::Any) => (LineEnd::Any, None),
            None => (LineEnd::Any, Some("\n")),
            Some(end) => (LineEnd::Lf, Some(end.name())),
        };
        let (mut rest, mut translated) = (text, Vec::new());
        while let Some(length) = find.find(rest) {
            let line;
            (line, rest) = rest.split_at(length);
            let kind =
                if find == LineEnd::Any && line.ends_with(b"\r\n") { 2 } else { usize::from(line.ends_with(b"\n")) };
            self.seen |= u8::from(find == LineEnd::Any) << kind;
            if let Some(replacement) = replacement {
                translated.add_all(&line[..length - SEEN[kind].len()])?;
                translated.add_all(replacement.as_bytes())?;
            }
        }
        if translated.is_empty() { Ok(text.into()) } else { translated.add_all(rest).map(|()| translated.into()) }
    }

    fn write(&mut self, vm: &mut Vm, text: &Str) -> PyResult<()> {
        vm.charge_bytes(text.byte_len())?;
        if self.newline == Some(LineEnd::Lf) && self.position == self.chars && self.points.is_empty() {
            self.bytes.add_all(text.as_bytes())?;
            self.chars += text.len();
            self.position = self.chars;
            return Ok(());
        }
        let new = self.translate(text.as_bytes())?;
        // Translation adds and removes only ASCII.
        self.overwrite(vm, &new, text.len() + new.len() - text.byte_len())
    }

    fn overwrite(&mut self, vm: &mut Vm, new: &[u8], chars: usize) -> PyResult<()> {
        if chars == 0 {
            return Ok(());
        }
        let gap = self.position.saturating_sub(self.chars);
        if self.has_points(vm)? {
            let end = self.position.saturating_add(chars);
            self.points.grow(end.saturating_sub(self.chars))?;
            vm.charge_items(gap + chars)?;
            (self.position, self.chars) = (end, self.chars.max(end));
            self.points.resize(self.chars, 0);
            self.points[end - chars..].iter_mut().zip(utf8::code_points(new)).for_each(|(old, new)| *old = new);
            return Ok(());
        }
        self.bytes.grow(gap.saturating_add(new.len()))?;
        let end = self.position + chars;
        if self.position >= self.chars {
            vm.charge_bytes(gap)?;
            let padded = self.bytes.len() + gap;
            self.bytes.resize(padded, 0);
            self.bytes.extend_from_slice(new);
        } else {
            let replaced = self.offset(vm, self.position)?..self.offset(vm, end)?;
            self.pass(vm, if replaced.len() == new.len() { 0 } else { self.bytes.len() - replaced.end })?;
            self.cursor = (end, replaced.start + new.len());
            self.bytes.splice(replaced, new.iter().copied());
        }
        (self.position, self.chars) = (end, self.chars.max(end));
        Ok(())
    }

    fn value(&self, vm: &mut Vm) -> PyResult<Ref<Str>> {
        if !self.points.is_empty() {
            let mut bytes = Vec::new();
            return encode(vm, &self.points, &mut bytes).and_then(|()| new_str(&bytes));
        }
        vm.charge_bytes(self.bytes.len())?;
        Str::build(self.bytes.len(), self.chars, |out| out.put(&self.bytes))
    }

    fn empty(vm: &mut Vm, newline: &Value) -> PyResult<Self> {
        let newline = match newline.downcast::<Str>().map(|name| LineEnd::named(name.as_bytes())) {
            Some(None) => return Err(value_error!("illegal newline value: {}", vm.repr(newline)?)),
            Some(end) => end,
            None if newline.is_none() => None,
            None => return Err(type_error!("newline must be str or None, not {}", newline.type_name())),
        };
        Ok(Self { status: Status::Open, newline, ..Self::default() })
    }
}

fn encode(vm: &mut Vm, points: &[u32], out: &mut Vec<u8>) -> PyResult<()> {
    vm.charge_items(points.len())?;
    out.grow(points.iter().map(|&point| utf8::encoded_len(point)).sum())?;
    points.iter().for_each(|&point| utf8::push(out, point));
    Ok(())
}

fn initial_text(value: &Value) -> PyResult<Ref<Str>> {
    let text = if value.is_none() { Some(Str::empty()) } else { value.downcast().cloned() };
    text.ok_or_else(|| type_error!("initial_value must be str or None, not {}", value.type_name()))
}

#[members(STRING_IO)]
impl StringIoMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<StringIo>> {
        Ref::with_class(cls, StringIo::default())
    }

    fn __init__(
        vm: &mut Vm,
        this: &Ref<StringIo>,
        #[named]
        #[default(Value::none())]
        initial_value: Value,
        #[named]
        #[default(s!("\n").into())]
        newline: Value,
    ) -> PyResult<()> {
        let mut text = Text::empty(vm, &newline)?;
        text.write(vm, &*initial_text(&initial_value)?)?;
        this.0.replace(Text { position: 0, ..text });
        Ok(())
    }

    /// The whole content.
    fn getvalue(vm: &mut Vm, this: &Ref<StringIo>) -> PyResult<Ref<Str>> {
        this.open()?.value(vm)
    }

    fn write(vm: &mut Vm, this: &Ref<StringIo>, s: &Value) -> PyResult<usize> {
        let text =
            s.downcast::<Str>().ok_or_else(|| type_error!("string argument expected, got '{}'", s.type_name()))?;
        this.open()?.write(vm, text).map(|()| text.len())
    }

    fn read(vm: &mut Vm, this: &Ref<StringIo>, #[default(Limit::NONE)] size: Limit) -> PyResult<Ref<Str>> {
        this.open()?.read(vm, |rest| first_chars(rest, size.0))
    }

    fn readline(vm: &mut Vm, this: &Ref<StringIo>, #[default(Limit::NONE)] size: Limit) -> PyResult<Ref<Str>> {
        this.readline(vm, size)
    }

    fn readlines(vm: &mut Vm, this: &Value, #[default(Limit::NONE)] hint: Limit) -> Step {
        if hint.0 == 0 || hint.0 == usize::MAX {
            return vm.start_collect(this);
        }
        let (mut lines, mut total) = (HeapVec::default(), 0);
        while total <= hint.0
            && let Some(line) = vm.next(this)?
        {
            total = total.saturating_add(vm.len(&line)?);
            lines.add(line)?;
        }
        Ok(Flow::ready(lines))
    }

    fn __next__(vm: &mut Vm, this: &Ref<StringIo>) -> Step {
        if this.as_value().exact::<StringIo>().is_none() {
            let step = vm.start_call_method(this.as_value(), s!("readline"), &[]);
            return vm.then(step, EndOnEmpty);
        }
        let line = this.readline(vm, Limit::NONE)?;
        Ok(Flow::next((!line.is_empty()).then(|| line.into())))
    }

    fn tell(this: &Ref<StringIo>) -> PyResult<usize> {
        Ok(this.open()?.position)
    }

    fn seek(this: &Ref<StringIo>, pos: i64, #[default(0)] whence: i32) -> PyResult<usize> {
        let mut text = this.open()?;
        text.position = match (whence, pos) {
            (0, _) => pos.try_into().map_err(|_| value_error!("Negative seek position {pos}"))?,
            (1, 0) => text.position,
            (2, 0) => text.chars,
            (1 | 2, _) => return Err(error!(exc::OS_ERROR, "Can't do nonzero cur-relative seeks")),
            _ => return Err(value_error!("Invalid whence ({whence}, should be 0, 1 or 2)")),
        };
        Ok(text.position)
    }

    fn truncate(vm: &mut Vm, this: &Ref<StringIo>, #[default(Value::none())] pos: Value) -> PyResult<usize> {
        let size = optional_index(vm, &pos)?;
        let mut text = this.open()?;
        let size = size.map_or(Ok(text.position), |size| {
            size.try_into().map_err(|_| value_error!("Negative size value {size}"))
        })?;
        let end = if text.points.is_empty() { text.offset(vm, size)? } else { 0 };
        text.bytes.truncate(end);
        text.points.truncate(size);
        text.chars = text.chars.min(size);
        text.cursor = (0, 0);
        Ok(size)
    }

    /// As in CPython, it does not mind a closed stream.
    fn flush(_this: &Ref<StringIo>) {}

    fn close(this: &Ref<StringIo>) {
        this.0.replace(Text { status: Status::Closed, ..Text::default() });
    }

    #[getter]
    fn closed(this: &Ref<StringIo>) -> PyResult<bool> {
        Ok(this.initialized()?.status == Status::Closed)
    }

    #[getter]
    fn newlines(this: &Ref<StringIo>) -> PyResult<Value> {
        let seen = this.open()?.seen;
        let kinds: Vec<_> = (0..3).filter(|kind| seen >> kind & 1 == 1).map(|kind| SEEN[kind]).collect();
        Ok(if kinds.len() > 1 { Tuple::from_items(kinds)?.into() } else { kinds.first().copied().into() })
    }

    #[getter]
    fn line_buffering(this: &Ref<StringIo>) -> PyResult<bool> {
        this.open().map(|_| false)
    }

    #[getter]
    #[alias("errors")]
    fn encoding(_this: &Ref<StringIo>) {}

    fn __getstate__(vm: &mut Vm, this: &Ref<StringIo>) -> PyResult<Ref<Tuple>> {
        let text = this.open()?;
        Ok(tuple![text.value(vm)?, text.newline.map(LineEnd::name), text.position, saved_attributes(this.as_value())?])
    }

    fn __setstate__(vm: &mut Vm, this: &Ref<StringIo>, state: &Value) -> PyResult<()> {
        if this.0.borrow().status == Status::Closed {
            return this.open().map(drop);
        }
        let [value, newline, position, attributes] = state_items(this.as_value(), state)?;
        let (mut text, value) = (Text::empty(vm, newline)?, initial_text(value)?);
        // The saved value was translated when it was written.
        text.overwrite(vm, value.as_bytes(), value.len())?;
        text.position = restore(vm, this.as_value(), position, attributes)?;
        this.0.replace(text);
        Ok(())
    }
}
