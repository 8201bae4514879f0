//! The native bases of the buffered and the text streams in embedded Python: small writes, and seeks that stay near.
//!
//! What they cannot serve goes to the subclass's `_write`, `_seek` or `_tell`.

use montane_vm::prelude::*;

use super::lines::LineEnd;
use super::read_ahead::{READ_AHEAD, ReadAhead};

/// Longer text has its line endings translated in Python, which counts the copy.
const MAX_TRANSLATED_BYTES: usize = 4096;

class!(BINARY(READ_AHEAD): ReadAhead = ClassDef::new("_host_os.BinaryBuffer").subclassable());
class!(TEXT(READ_AHEAD): ReadAhead = ClassDef::new("_host_os.TextBuffer").subclassable());

impl ReadAhead {
    /// Adds to the held write that the stream is in the middle of, if that has room.
    #[inline]
    fn hold(&self, vm: &mut Vm, data: &[u8]) -> PyResult<bool> {
        let Some(write) = self.write.get() else { return Ok(false) };
        vm.charge_bytes(data.len())?;
        write.extend(data)
    }

    /// As `hold`, with the stream's line ending in place of each line feed.
    #[inline]
    fn hold_text(&self, vm: &mut Vm, text: &[u8]) -> PyResult<bool> {
        match self.line_end.get() {
            LineEnd::Lf | LineEnd::Any => self.hold(vm, text),
            _ if text.len() > MAX_TRANSLATED_BYTES => Ok(false),
            end => self.hold(vm, &text.split(|&byte| byte == b'\n').collect::<Vec<_>>().join(end.name().as_bytes())),
        }
    }

    /// Moves within the data, if the file cannot have changed since that was read.
    #[inline]
    fn move_within(&self, vm: &Vm, target: i64, whence: i64) -> Option<u64> {
        let (origin, _) = self.window.get().filter(|&(_, epoch)| epoch == vm.file_epoch())?;
        let position = match whence {
            0 => u64::try_from(target).ok()?,
            1 => origin.checked_add(self.taken.get() as u64)?.checked_add_signed(target)?,
            _ => return None,
        };
        let taken = usize::try_from(position.checked_sub(origin)?).ok().filter(|&taken| taken < self.length())?;
        self.taken.set(taken);
        Some(position)
    }
}

#[members(BINARY)]
impl BinaryMethods {
    /// Write bytes, and return how many.
    #[inline]
    fn write(vm: &mut Vm, this: &Ref<ReadAhead>, data: &Value) -> Step {
        match data.exact::<Bytes>() {
            Some(bytes) if this.hold(vm, bytes)? => Ok(Flow::ready(bytes.len())),
            _ => vm.start_call_method(this.as_value(), s!("_write"), std::slice::from_ref(data)),
        }
    }

    /// Move to a byte offset from the start (0), the present position (1) or the end (2), and return the new position.
    fn seek(vm: &mut Vm, this: &Ref<ReadAhead>, target: &Value, whence: Given<&Value>) -> Step {
        let numbers = target.as_small_int().zip(whence.0.map_or(Some(0), Value::as_small_int));
        if let Some(position) = numbers.and_then(|(target, whence)| this.move_within(vm, target, whence)) {
            return Ok(Flow::ready(position));
        }
        let whence = whence.0.map_or(0.into(), Value::clone);
        vm.start_call_method(this.as_value(), s!("_seek"), &[target.clone(), whence])
    }

    /// The position in the stream.
    fn tell(vm: &mut Vm, this: &Ref<ReadAhead>) -> Step {
        let reading = this
            .window
            .get()
            .filter(|_| this.queued() > 0)
            .map(|(origin, _)| origin.saturating_add(this.taken.get() as u64));
        match reading.or_else(|| this.write.get().filter(|write| !write.is_sealed())?.end()) {
            Some(position) => Ok(Flow::ready(position)),
            None => vm.start_call_method(this.as_value(), s!("_tell"), &[]),
        }
    }

    /// As `_load`, for bytes that start at `origin` in a file and end at the raw stream's position.
    fn _load_window(vm: &mut Vm, this: &Ref<ReadAhead>, data: &Ref<Bytes>, origin: i64) {
        this.replace(data.into());
        this.window.set(u64::try_from(origin).ok().map(|origin| (origin, vm.file_epoch())));
    }

    /// Up to `limit` of the queued bytes, which stay queued.
    fn _peek(vm: &mut Vm, this: &Ref<ReadAhead>, limit: super::Limit) -> PyResult<Option<Value>> {
        let taken = this.taken.get();
        this.take_prefix(vm, limit).inspect(|_| this.taken.set(taken))
    }

    /// Has later writes added to this one, for as long as it has room.
    fn _write_on(this: &Ref<ReadAhead>, write: Option<&Ref<HeldWrite>>) {
        this.write.set(write.cloned());
    }
}

#[members(TEXT)]
impl TextMethods {
    /// Write text, and return how many characters.
    #[inline]
    fn write(vm: &mut Vm, this: &Ref<ReadAhead>, text: &Value) -> Step {
        let is_its_bytes = |text: &&Ref<Str>| text.is_ascii() || this.writes_utf8.get() && text.as_str().is_some();
        match text.exact::<Str>().filter(is_its_bytes) {
            Some(text) if this.hold_text(vm, text.as_bytes())? => Ok(Flow::ready(text.len())),
            _ => vm.start_call_method(this.as_value(), s!("_write"), std::slice::from_ref(text)),
        }
    }

    /// Has later text added to the held write of `buffer`: ASCII, and with `utf8` all that has no surrogates.
    fn _write_past(this: &Ref<ReadAhead>, buffer: &Ref<ReadAhead>, utf8: bool) {
        this.write.set(buffer.write.get());
        this.writes_utf8.set(utf8);
    }
}
