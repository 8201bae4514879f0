//! `io`, `open`, `print` and `input`.
//!
//! What never reaches the host is native. Files, and the layers over any other stream, are embedded Python
//! (`_io_*.py`) on a native [`read_ahead`] queue, so every operation on them can pause.

mod buffers;
mod bytes_io;
mod handle;
mod lines;
mod print;
mod read_ahead;
mod standard;
mod string_io;

use montane_vm::prelude::*;
pub(crate) use standard::Channel;

const BASES: (&str, &[&str]) = ("_io_base", &["_IOBase", "_RawIOBase", "_BufferedIOBase", "_TextIOBase"]);
const BUILTIN: (&str, &[&str]) = ("builtins", &["open", "BlockingIOError"]);
const FILE: (&str, &[&str]) = ("_io_file", &["FileIO"]);
const BUFFERED: (&str, &[&str]) =
    ("_io_buffered", &["BufferedReader", "BufferedWriter", "BufferedRandom", "BufferedRWPair"]);
const TEXT: (&str, &[&str]) = ("_io_text", &["TextIOWrapper", "IncrementalNewlineDecoder"]);
const OPEN: (&str, &[&str]) = ("_io_open", &["open_code"]);
const UNSUPPORTED: (&str, &[&str]) = ("_io_errors", &["UnsupportedOperation"]);

module!(NATIVE_IO = ModuleDef::new("_io").lazy(&[BASES, BUILTIN, FILE, BUFFERED, TEXT, OPEN, UNSUPPORTED]));
module!(
    IO = ModuleDef::new("io").doc("Streams of text and of bytes.").lazy(&[
        ("_io", &["BytesIO", "StringIO", "DEFAULT_BUFFER_SIZE", "text_encoding"]),
        ("_io_abc", &["IOBase", "RawIOBase", "BufferedIOBase", "TextIOBase", "Reader", "Writer"]),
        ("os", &["SEEK_SET", "SEEK_CUR", "SEEK_END"]),
        BUILTIN,
        FILE,
        BUFFERED,
        TEXT,
        OPEN,
        UNSUPPORTED,
    ])
);

crate::os::public_names!(IO, IoNames);

#[members(NATIVE_IO)]
impl IoFunctions {
    #[constant]
    fn DEFAULT_BUFFER_SIZE() -> i64 {
        128 * 1024
    }

    /// The given encoding, or the default one.
    fn text_encoding(encoding: &Value, _stacklevel: Given<i64>) -> Value {
        if encoding.is_none() { "utf-8".into() } else { encoding.clone() }
    }
}

#[members(BUILTINS)]
impl Open {
    /// Open a file and return a stream.
    fn open(vm: &mut Vm, args: Args<'_>) -> Step {
        if args.positional().is_empty() && args.keywords().get("file").is_none() {
            return Err(type_error!("open() missing required argument 'file' (pos 1)"));
        }
        let open = vm.import_attr("_io_open", s!("open"))?;
        vm.start_call_with(&open, args)
    }
}

/// Whether `file` is of a class of `io` itself, whose `write` no program can watch.
fn is_of_io(file: &Value) -> bool {
    let module = file.class().module();
    module.as_ref().and_then(Value::downcast::<Str>).is_some_and(|module| **module == *"_io")
}

fn unsupported(vm: &mut Vm, message: &str) -> PyErr {
    let class = vm.import_attr("_io_errors", s!("UnsupportedOperation"));
    match class.map(Value::into_ref::<Type>) {
        Ok(Ok(class)) => vm.call(class.as_value(), &[message.into()]).map_or_else(|error| error, crate::os::as_error),
        Ok(Err(_)) => error!(exc::OS_ERROR, "{message}"),
        Err(error) => error,
    }
}

/// How much to read: `None` and negative numbers mean everything.
#[derive(Clone, Copy)]
struct Limit(usize);

impl Limit {
    const NONE: Self = Self(usize::MAX);
}

impl<'a> FromValue<'a> for Limit {
    fn from_value(vm: &mut Vm, value: &'a Value, _: Site) -> PyResult<Self> {
        Ok(optional_index(vm, value)?.and_then(|size| size.try_into().ok()).map_or(Self::NONE, Self))
    }
}

fn optional_index(vm: &mut Vm, value: &Value) -> PyResult<Option<i64>> {
    if value.is_none() {
        Ok(None)
    } else if vm.has_index(value) {
        vm.to_i64(value).map(Some)
    } else {
        Err(type_error!("argument should be integer or None, not '{}'", value.type_name()))
    }
}

class!(
    /// What the native streams share.
    STREAM(OBJECT): Object = ClassDef::new("_io._NativeStream").hidden()
);

fn require_open(vm: &mut Vm, stream: &Value) -> PyResult<()> {
    let closed = vm.get_attr(stream, s!("closed"))?;
    if vm.truth(&closed)? { Err(value_error!("I/O operation on closed file.")) } else { Ok(()) }
}

#[derive(State)]
struct WriteLines {
    stream: Value,
    lines: Value,
    line: Option<Value>,
}

resumable!(WriteLines, "io.writelines");

impl Routine for WriteLines {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        loop {
            if self.line.is_none() {
                self.line = cx.next(vm, &self.lines)?;
            }
            let Some(line) = &self.line else { return Ok(Value::none()) };
            cx.call_method(vm, &self.stream, s!("write"), std::slice::from_ref(line))?;
            self.line = None;
        }
    }
}

#[members(STREAM)]
impl StreamMethods {
    #[alias("__iter__")]
    fn __enter__(vm: &mut Vm, this: &Value) -> PyResult<Value> {
        require_open(vm, this).map(|()| this.clone())
    }

    fn __exit__(vm: &mut Vm, this: &Value, #[rest] _exception: &[Value]) -> Step {
        vm.start_call_method(this, s!("close"), &[])
    }

    fn writelines(vm: &mut Vm, this: &Value, lines: &Value) -> Step {
        require_open(vm, this)?;
        let lines = vm.iter(lines)?;
        vm.run(WriteLines { stream: this.clone(), lines, line: None })
    }

    fn flush(vm: &mut Vm, this: &Value) -> PyResult<()> {
        require_open(vm, this)
    }

    fn isatty(vm: &mut Vm, this: &Value) -> PyResult<bool> {
        require_open(vm, this).map(|()| false)
    }

    #[alias("writable")]
    #[alias("seekable")]
    fn readable(vm: &mut Vm, this: &Value) -> PyResult<bool> {
        require_open(vm, this).map(|()| true)
    }

    fn fileno(vm: &mut Vm, _this: &Value) -> PyResult<()> {
        Err(unsupported(vm, "fileno"))
    }

    fn detach(vm: &mut Vm, _this: &Value) -> PyResult<()> {
        Err(unsupported(vm, "detach"))
    }
}

/// The attributes that a stream's `__getstate__` carries.
fn saved_attributes(stream: &Value) -> PyResult<Value> {
    let attributes = stream.instance_attrs();
    if attributes.is_empty() {
        return Ok(Value::none());
    }
    let saved = Dict::empty();
    for (name, value) in attributes {
        name.downcast().map(|name| saved.set_name(name, value)).transpose()?;
    }
    Ok(saved.into())
}

/// The items of a `__setstate__` argument that has at least `N`.
fn state_items<'a, const N: usize>(stream: &Value, state: &'a Value) -> PyResult<&'a [Value; N]> {
    state.downcast::<Tuple>().and_then(|state| state.first_chunk()).ok_or_else(|| {
        type_error!("{}.__setstate__ argument should be {N}-tuple, got {}", stream.type_name(), state.type_name())
    })
}

/// Restores the attributes of a saved state, and gives its position.
fn restore(vm: &mut Vm, stream: &Value, position: &Value, attributes: &Value) -> PyResult<usize> {
    if position.to_big_int().is_none() {
        return Err(type_error!("the position in the state must be an integer, not {}", position.type_name()));
    }
    let position = vm.to_i64(position)?.try_into().map_err(|_| value_error!("position value cannot be negative"))?;
    match (attributes.downcast::<Dict>(), stream.instance_dict()) {
        (Some(attributes), Some(own)) => own.merge(vm, attributes)?,
        _ if attributes.is_none() => {}
        _ => return Err(type_error!("the last item of state should be a dict, got a {}", attributes.type_name())),
    }
    Ok(position)
}
