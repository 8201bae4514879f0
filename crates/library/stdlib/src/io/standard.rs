//! `sys.stdin`, `sys.stdout` and `sys.stderr`. Output goes to the host at once.
//!
//! Most hosts take text and give no input. With one that has [standard streams](montane_types::StandardStreams), bytes
//! stay bytes, and `sys.stdin` is a file like any other.

use std::cell::RefCell;

use montane_text::utf8;
use montane_types::Stream;
use montane_vm::prelude::*;

use super::{NATIVE_IO, STREAM, unsupported};

const MAX_READ: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq, State)]
pub(crate) enum Channel {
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

    fn output(self, vm: &mut Vm) -> PyResult<Stream> {
        match self {
            Self::Stdin => Err(unsupported(vm, "not writable")),
            Self::Stdout => Ok(Stream::Stdout),
            Self::Stderr => Ok(Stream::Stderr),
        }
    }

    /// Writes the bytes of a `str`.
    pub fn write(self, vm: &mut Vm, text: &[u8]) -> PyResult<()> {
        vm.charge_bytes(text.len())?;
        let stream = self.output(vm)?;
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
    pub fn original(self, vm: &mut Vm) -> PyResult<Value> {
        if self == Self::Stdin && vm.host().standard_streams().is_some() {
            let open = vm.import_attr("_io_stdin", s!("standard_input"))?;
            return vm.call(&open, &[]);
        }
        let streams = vm.state::<Originals>();
        let stream = match self {
            Self::Stdin => &streams.stdin,
            Self::Stdout => &streams.stdout,
            Self::Stderr => &streams.stderr,
        };
        Ok(stream.clone())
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
        let stream = |channel| Ref::new(Standard::new(channel)).into();
        Self { stdin: stream(Channel::Stdin), stdout: stream(Channel::Stdout), stderr: stream(Channel::Stderr) }
    }
}

#[derive(State)]
#[state(version = 2)]
pub(super) struct Standard {
    channel: Channel,
    buffer: Slot,
    /// Of a binary stream: the start of a character whose rest is yet to be written.
    partial: RefCell<Vec<u8>>,
    /// The `TextIOWrapper` over `buffer` that does the writing, once the stream has been reconfigured.
    #[state(since = 2)]
    encoder: Slot,
}

class!(STANDARD(STREAM): new Standard = ClassDef::new("_io.StandardStream").hidden().weak());
class!(pub(super) BINARY(STANDARD): Standard = ClassDef::new("_io.StandardBuffer").hidden().weak());

impl Standard {
    fn new(channel: Channel) -> Self {
        Self { channel, buffer: Slot::default(), partial: RefCell::default(), encoder: Slot::default() }
    }

    /// Where text can be written as it is.
    pub fn plain_channel(&self) -> Option<Channel> {
        self.encoder.get().is_none().then_some(self.channel)
    }

    fn setting(&self, vm: &mut Vm, name: &Ref<Str>, default: &str) -> PyResult<Value> {
        if self.plain_channel().is_some() { Ok(default.into()) } else { vm.get_attr(&self.encoder.get(), name) }
    }

    fn write_bytes(&self, vm: &mut Vm, data: &[u8]) -> PyResult<()> {
        let stream = self.channel.output(vm)?;
        if let Some(streams) = vm.host().standard_streams() {
            streams.write(stream, data).map_err(|exception| vm.abort(exception))?;
            return vm.charge_bytes(data.len());
        }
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
    fn write(vm: &mut Vm, this: &Ref<Standard>, text: &Value) -> Step {
        if this.plain_channel().is_none() {
            return vm.start_call_method(&this.encoder.get(), s!("write"), std::slice::from_ref(text));
        }
        let text = text
            .downcast::<Str>()
            .ok_or_else(|| type_error!("write() argument must be str, not {}", text.type_name()))?;
        this.channel.write(vm, text.as_bytes()).map(|()| Flow::ready(text.len()))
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

    fn isatty(vm: &mut Vm, this: &Ref<Standard>) -> bool {
        Descriptors::_is_terminal(vm, this.channel as i64)
    }

    fn fileno(this: &Ref<Standard>) -> u8 {
        this.channel as u8
    }

    /// Nothing is held back, and the stream belongs to the host, so it stays open.
    #[alias("close")]
    fn flush(_this: &Ref<Standard>) {}

    /// No buffering applies, nor an encoding where the host takes text.
    fn reconfigure(vm: &mut Vm, this: &Ref<Standard>, args: Args<'_>) -> Step {
        let changes_bytes = ["encoding", "errors", "newline"].iter().any(|name| args.keywords().get(name).is_some());
        if !changes_bytes || vm.host().standard_streams().is_none() {
            return Ok(Flow::ready(()));
        }
        if this.plain_channel().is_some() {
            let wrapper = vm.import_attr("_io_text", s!("TextIOWrapper"))?;
            let arguments = [Self::buffer(this)?, Self::encoding(vm, this)?, Self::errors(vm, this)?];
            this.encoder.set(vm.call(&wrapper, &arguments)?);
        }
        let reconfigure = vm.get_attr(&this.encoder.get(), s!("reconfigure"))?;
        vm.start_call_with(&reconfigure, args)
    }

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
    fn encoding(vm: &mut Vm, this: &Ref<Standard>) -> PyResult<Value> {
        this.setting(vm, s!("encoding"), "utf-8")
    }

    #[getter]
    fn errors(vm: &mut Vm, this: &Ref<Standard>) -> PyResult<Value> {
        this.setting(vm, s!("errors"), if this.channel == Channel::Stderr { "backslashreplace" } else { "strict" })
    }

    #[getter]
    fn newlines(_this: &Ref<Standard>) {}

    #[getter]
    fn buffer(this: &Ref<Standard>) -> PyResult<Value> {
        if this.buffer.get().is_none() {
            this.buffer.set(Ref::with_class(&BINARY, Standard::new(this.channel))?.into());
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

#[members(NATIVE_IO)]
impl Descriptors {
    /// Some of standard input, which is nothing at its end. A negative size sets no limit.
    fn _read_input(vm: &mut Vm, size: i64) -> PyResult<Ref<Bytes>> {
        let mut buffer = vec![0; size.try_into().unwrap_or(MAX_READ).min(MAX_READ)];
        let read = vm.host().standard_streams().filter(|_| size != 0).map_or(Ok(0), |it| it.read(&mut buffer));
        buffer.truncate(read.map_err(|exception| vm.abort(exception))?);
        vm.charge_bytes(buffer.len())?;
        Bytes::new(&buffer)
    }

    /// Whether the standard stream of this number is a terminal.
    fn _is_terminal(vm: &mut Vm, number: i64) -> bool {
        (0..=2).contains(&number) && vm.host().standard_streams().is_some_and(|it| it.is_terminal(number as u8))
    }
}
