//! `sys.stdin`, `sys.stdout` and `sys.stderr`. Output goes to the host at once, and input is always at its end.

use std::cell::RefCell;

use montane_text::utf8;
use montane_types::Stream;
use montane_vm::prelude::*;

use super::{STREAM, unsupported};

#[derive(Clone, Copy, PartialEq, State)]
pub(super) enum Channel {
    Stdin,
    Stdout,
    Stderr,
}

impl Channel {
    pub fn name(self) -> &'static Ref<Str> {
        match self {
            Self::Stdin => s!("stdin"),
            Self::Stdout => s!("stdout"),
            Self::Stderr => s!("stderr"),
        }
    }

    /// Writes the bytes of a `str`.
    pub fn write(self, vm: &mut Vm, text: &[u8]) -> PyResult<()> {
        vm.charge_bytes(text.len())?;
        let stream = match self {
            Self::Stdin => return Err(unsupported(vm, "not writable")),
            Self::Stdout => Stream::Stdout,
            Self::Stderr => Stream::Stderr,
        };
        let printed = match str::from_utf8(text) {
            Ok("") => Ok(()),
            Ok(text) => vm.host().print(stream, text),
            Err(_) if self == Self::Stdout => return Str::from_text(text).to_str().map(drop),
            Err(_) => {
                reserve(text.len().saturating_mul(2))?;
                let escape = |point| char::from_u32(point).map_or_else(|| format!("\\u{point:04x}"), String::from);
                vm.host().print(stream, &utf8::code_points(text).map(escape).collect::<String>())
            }
        };
        printed.map_err(|exception| vm.abort(exception))
    }

    /// The stream that the session started with.
    pub fn original(self, vm: &mut Vm) -> Value {
        let streams = vm.state::<Originals>();
        match self {
            Self::Stdin => &streams.stdin,
            Self::Stdout => &streams.stdout,
            Self::Stderr => &streams.stderr,
        }
        .clone()
    }
}

#[derive(State)]
struct Originals {
    stdin: Value,
    stdout: Value,
    stderr: Value,
}

class!(ORIGINALS: Originals = ClassDef::new("_io._StandardStreams").hidden());

impl Default for Originals {
    fn default() -> Self {
        let stream =
            |channel| Ref::new(Standard { channel, buffer: Slot::default(), partial: RefCell::default() }).into();
        Self { stdin: stream(Channel::Stdin), stdout: stream(Channel::Stdout), stderr: stream(Channel::Stderr) }
    }
}

#[derive(State)]
pub(super) struct Standard {
    pub channel: Channel,
    buffer: Slot,
    /// Of a binary stream: the start of a character whose rest is yet to be written.
    partial: RefCell<Vec<u8>>,
}

class!(STANDARD(STREAM): new Standard = ClassDef::new("_io.StandardStream").hidden().weak());
class!(pub(super) BINARY(STANDARD): Standard = ClassDef::new("_io.StandardBuffer").hidden().weak());

impl Standard {
    fn write_bytes(&self, vm: &mut Vm, data: &[u8]) -> PyResult<()> {
        let mut bytes = self.partial.take();
        bytes.add_all(data)?;
        let last = bytes.iter().rposition(|&byte| !utf8::is_continuation(byte)).unwrap_or(0);
        if str::from_utf8(&bytes[last..]).is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none()) {
            self.partial.replace(bytes.split_off(last));
        }
        reserve(bytes.len().saturating_mul(3))?;
        self.channel.write(vm, String::from_utf8_lossy(&bytes).as_bytes())
    }
}

fn is_binary(stream: &Ref<Standard>) -> bool {
    stream.as_value().has_class(&BINARY)
}

#[members(STANDARD)]
impl StandardMethods {
    fn write(vm: &mut Vm, this: &Ref<Standard>, text: &Value) -> PyResult<usize> {
        let text = text
            .downcast::<Str>()
            .ok_or_else(|| type_error!("write() argument must be str, not {}", text.type_name()))?;
        this.channel.write(vm, text.as_bytes()).map(|()| text.len())
    }

    #[alias("readline")]
    fn read(vm: &mut Vm, this: &Ref<Standard>, _size: Option<i64>) -> PyResult<Value> {
        match this.channel {
            Channel::Stdin if is_binary(this) => Ok(Bytes::new(b"")?.into()),
            Channel::Stdin => Ok(Str::empty().into()),
            _ => Err(unsupported(vm, "not readable")),
        }
    }

    fn readlines(vm: &mut Vm, this: &Ref<Standard>, _hint: Option<i64>) -> PyResult<Ref<List>> {
        Self::read(vm, this, None).map(|_| List::empty())
    }

    fn __next__(vm: &mut Vm, this: &Ref<Standard>) -> PyResult<Option<Value>> {
        Self::read(vm, this, None).map(|_| None)
    }

    fn readable(this: &Ref<Standard>) -> bool {
        this.channel == Channel::Stdin
    }

    fn writable(this: &Ref<Standard>) -> bool {
        this.channel != Channel::Stdin
    }

    fn seekable(_this: &Ref<Standard>) -> bool {
        false
    }

    #[alias("tell")]
    #[alias("truncate")]
    fn seek(vm: &mut Vm, _this: &Ref<Standard>, _args: Args<'_>) -> PyResult<()> {
        Err(unsupported(vm, "underlying stream is not seekable"))
    }

    fn fileno(this: &Ref<Standard>) -> u8 {
        this.channel as u8
    }

    /// Nothing is held back, and the stream belongs to the host, so it stays open.
    #[alias("close")]
    fn flush(_this: &Ref<Standard>) {}

    /// The host takes text, so no encoding or buffering applies.
    fn reconfigure(_this: &Ref<Standard>, #[kwargs] _options: Keywords<'_>) {}

    #[getter]
    #[alias("line_buffering")]
    fn closed(_this: &Ref<Standard>) -> bool {
        false
    }

    #[getter]
    fn name(this: &Ref<Standard>) -> String {
        format!("<{}>", this.channel.name())
    }

    #[getter]
    fn mode(this: &Ref<Standard>) -> String {
        format!("{}{}", if this.channel == Channel::Stdin { "r" } else { "w" }, if is_binary(this) { "b" } else { "" })
    }

    #[getter]
    fn encoding(_this: &Ref<Standard>) -> &'static str {
        "utf-8"
    }

    #[getter]
    fn errors(this: &Ref<Standard>) -> &'static str {
        if this.channel == Channel::Stderr { "backslashreplace" } else { "strict" }
    }

    #[getter]
    fn newlines(_this: &Ref<Standard>) {}

    #[getter]
    fn buffer(this: &Ref<Standard>) -> PyResult<Value> {
        if this.buffer.get().is_none() {
            let binary = Standard { channel: this.channel, buffer: Slot::default(), partial: RefCell::default() };
            this.buffer.set(Ref::with_class(&BINARY, binary)?.into());
        }
        Ok(this.buffer.get())
    }

    fn detach(this: &Ref<Standard>) -> PyResult<Value> {
        Self::buffer(this)
    }

    fn __repr__(this: &Ref<Standard>) -> String {
        let (name, mode) = (Self::name(this), Self::mode(this));
        match mode.as_str() {
            "rb" => format!("<_io.BufferedReader name='{name}'>"),
            "wb" => format!("<_io.BufferedWriter name='{name}'>"),
            _ => format!("<_io.TextIOWrapper name='{name}' mode='{mode}' encoding='utf-8'>"),
        }
    }
}

#[members(BINARY)]
impl BinaryMethods {
    fn write(vm: &mut Vm, this: &Ref<Standard>, data: Buffer<'_>) -> PyResult<usize> {
        this.write_bytes(vm, &data).map(|()| data.len())
    }
}

#[members(SYS)]
impl StandardStreams {
    #[constant]
    #[alias("__stdin__")]
    fn stdin(vm: &mut Vm) -> Value {
        Channel::Stdin.original(vm)
    }

    #[constant]
    #[alias("__stdout__")]
    fn stdout(vm: &mut Vm) -> Value {
        Channel::Stdout.original(vm)
    }

    #[constant]
    #[alias("__stderr__")]
    fn stderr(vm: &mut Vm) -> Value {
        Channel::Stderr.original(vm)
    }
}
