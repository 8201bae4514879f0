//! Decompressing, at once or as a stream. Output is produced in pieces, so a bomb meets the memory limit in time.

use std::cell::{Cell, RefCell};

use montane_binary::deflate::{Decompressor, Failure, Wrapper};
use montane_vm::prelude::text::PIECE;
use montane_vm::prelude::*;

use super::{ERROR, Held, ZLIB};

#[derive(State)]
#[state(check = Self::count_memory)]
struct Decompress {
    #[state(serde)]
    stream: RefCell<Decompressor>,
    /// What followed the end of the stream.
    unused: Slot<Ref<Bytes>>,
    /// The input that the limit on the output left over, from `tail_start` on.
    tail: Slot<Ref<Bytes>>,
    tail_start: Cell<usize>,
    needs_input: Cell<bool>,
    #[state(skip)]
    held: Held,
}

class!(STREAM: Decompress = ClassDef::new("zlib._Stream").hidden());
class!(DECOMPRESS(STREAM): Decompress = ClassDef::new("zlib.Decompress").hidden());
class!(
    /// What `gzip` uses. It keeps the input that is left over, rather than handing it back.
    BUFFERED(STREAM): Decompress = ClassDef::new("zlib._ZlibDecompressor")
);

fn open(wbits: i32, dictionary: Option<&[u8]>) -> Option<Decompressor> {
    let wrapper = match wbits {
        -15..0 => Some(Wrapper::None),
        0..16 => Some(Wrapper::Zlib),
        16..32 => Some(Wrapper::Gzip),
        32..48 => None,
        _ => return None,
    };
    let window_bits = wbits.unsigned_abs() as u8 % 16;
    (!(1..8).contains(&window_bits)).then(|| Decompressor::new(wrapper, window_bits, dictionary))
}

/// At most `limit` bytes of output, and the input that was not needed for them.
fn read<'a>(
    vm: &mut Vm,
    stream: &mut Decompressor,
    mut input: &'a [u8],
    limit: usize,
) -> PyResult<(Ref<Bytes>, &'a [u8])> {
    const DOING: &str = "while decompressing data";
    let mut out = Vec::new();
    loop {
        let (before, piece) = (out.len(), &input[..input.len().min(PIECE / 4)]);
        let room = (limit - before).min(PIECE);
        out.grow(if before < PIECE { 0 } else { room })?;
        input = &input[stream.read(&mut out, piece, room).map_err(|failure| match failure {
            Failure::Corrupt(reason) => error!(ERROR, "Error -3 {DOING}: {reason}"),
            Failure::NeedsDictionary => error!(ERROR, "Error 2 {DOING}"),
            Failure::WrongDictionary => error!(ERROR, "Error -3 while setting zdict: invalid input data"),
        })?..];
        vm.charge(256 + piece.len() + (out.len() - before) / 8 + stream.size() / 64)?;
        if stream.is_finished() || out.len() == limit || input.is_empty() && out.len() - before < room {
            return Ok((Bytes::new(&out)?, input));
        }
    }
}

impl Decompress {
    fn new(class: &Ref<Type>, wbits: i32, zdict: Given<&Value>, vm: &mut Vm) -> PyResult<Ref<Self>> {
        let wrong = || type_error!("zdict argument must support the buffer protocol");
        let dictionary = zdict.0.map(|zdict| Buffer::of(vm, zdict)?.ok_or_else(wrong)).transpose()?;
        reserve(dictionary.as_ref().map_or(0, |dictionary| dictionary.len()))?;
        let stream = open(wbits, dictionary.as_deref()).ok_or_else(|| value_error!("Invalid initialization option"))?;
        Self::with(class, stream, Bytes::new(&[])?, Bytes::new(&[])?)
    }

    fn with(class: &Ref<Type>, stream: Decompressor, unused: Ref<Bytes>, tail: Ref<Bytes>) -> PyResult<Ref<Self>> {
        let (held, stream) = (Charge::new(stream.size()).into(), RefCell::new(stream));
        let (unused, tail) = (Slot::new(unused), Slot::new(tail));
        Ref::with_class(
            class,
            Self { stream, unused, tail, tail_start: Cell::new(0), needs_input: Cell::new(true), held },
        )
    }

    fn count_memory(&self) -> bool {
        self.held.set(Charge::new(self.stream.borrow().size()));
        true
    }

    /// Returns the output, and how much input is left for later.
    fn read(&self, vm: &mut Vm, input: &[u8], limit: usize) -> PyResult<(Ref<Bytes>, usize)> {
        let (out, rest) = read(vm, &mut self.stream.borrow_mut(), input, limit)?;
        self.count_memory();
        if !self.stream.borrow().is_finished() {
            return Ok((out, rest.len()));
        }
        self.unused.set(joined(vm, &self.unused.get(), rest)?);
        Ok((out, 0))
    }

    /// As [`Self::read`], keeping what is left as the unconsumed tail.
    fn read_with_tail(&self, vm: &mut Vm, input: &[u8], limit: usize) -> PyResult<Ref<Bytes>> {
        let (out, left) = self.read(vm, input, limit)?;
        self.tail.set(joined(vm, &input[input.len() - left..], &[])?);
        Ok(out)
    }
}

fn joined(vm: &mut Vm, first: &[u8], second: &[u8]) -> PyResult<Ref<Bytes>> {
    let mut both = HeapVec::new();
    vm.charge_bytes(first.len() + second.len())?;
    both.grow(first.len() + second.len())?;
    both.add_all(first).and_then(|()| both.add_all(second)).map(|()| Bytes::from_vec(both))
}

#[members(ZLIB)]
impl Functions {
    /// Return the data decompressed.
    fn decompress(
        vm: &mut Vm,
        data: Buffer<'_>,
        #[named]
        #[default(15)]
        wbits: i32,
        #[named]
        #[default(0)]
        bufsize: i64,
    ) -> PyResult<Ref<Bytes>> {
        if bufsize < 0 {
            return Err(value_error!("bufsize must be non-negative"));
        }
        let stream = open(wbits, None);
        let mut stream = stream
            .ok_or_else(|| error!(ERROR, "Error -2 while preparing to decompress data: inconsistent stream state"))?;
        let (out, _) = read(vm, &mut stream, &data, usize::MAX)?;
        stream
            .is_finished()
            .then_some(out)
            .ok_or_else(|| error!(ERROR, "Error -5 while decompressing data: incomplete or truncated stream"))
    }

    /// Return an object that decompresses a stream.
    fn decompressobj(
        vm: &mut Vm,
        #[named]
        #[default(15)]
        wbits: i32,
        #[named] zdict: Given<&Value>,
    ) -> PyResult<Ref<Decompress>> {
        Decompress::new(&DECOMPRESS, wbits, zdict, vm)
    }
}

#[members(STREAM)]
impl StreamMethods {
    #[getter]
    fn eof(this: &Ref<Decompress>) -> bool {
        this.stream.borrow().is_finished()
    }

    #[getter]
    fn unused_data(this: &Ref<Decompress>) -> Ref<Bytes> {
        this.unused.get()
    }
}

#[members(DECOMPRESS)]
impl DecompressMethods {
    /// Return what the data decompresses to. With a max_length, input that is left goes to unconsumed_tail.
    fn decompress(
        vm: &mut Vm,
        this: &Ref<Decompress>,
        data: Buffer<'_>,
        #[named]
        #[default(0)]
        max_length: i64,
    ) -> PyResult<Ref<Bytes>> {
        let limit = usize::try_from(max_length).map_err(|_| value_error!("max_length must be non-negative"))?;
        this.read_with_tail(vm, &data, if limit == 0 { usize::MAX } else { limit })
    }

    /// Return all the output that remains.
    fn flush(vm: &mut Vm, this: &Ref<Decompress>, #[default(1)] length: i64) -> PyResult<Ref<Bytes>> {
        if length <= 0 {
            return Err(value_error!("length must be greater than zero"));
        }
        this.read_with_tail(vm, &this.tail.get(), usize::MAX)
    }

    /// Return a copy of the stream as it is now.
    #[alias("__copy__")]
    #[alias("__deepcopy__")]
    fn copy(vm: &mut Vm, this: &Ref<Decompress>, _memo: Given<&Value>) -> PyResult<Ref<Decompress>> {
        let stream = this.stream.borrow().clone();
        vm.charge_bytes(stream.size())?;
        Decompress::with(&DECOMPRESS, stream, this.unused.get(), this.tail.get())
    }

    #[getter]
    fn unconsumed_tail(this: &Ref<Decompress>) -> Ref<Bytes> {
        this.tail.get()
    }
}

#[members(BUFFERED)]
impl BufferedMethods {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named]
        #[default(15)]
        wbits: i32,
        #[named] zdict: Given<&Value>,
    ) -> PyResult<Ref<Decompress>> {
        Decompress::new(cls, wbits, zdict, vm)
    }

    /// Return at most max_length bytes of what the data so far decompresses to, or all if that is negative.
    fn decompress(
        vm: &mut Vm,
        this: &Ref<Decompress>,
        #[named] data: Buffer<'_>,
        #[named]
        #[default(-1)]
        max_length: i64,
    ) -> PyResult<Ref<Bytes>> {
        if StreamMethods::eof(this) {
            return Err(error!(exc::EOF_ERROR, "End of stream already reached"));
        }
        let (mut tail, mut start) = (this.tail.get(), this.tail_start.get());
        if !data.is_empty() {
            (tail, start) = (joined(vm, tail.get(start..).unwrap_or_default(), &data)?, 0);
        }
        let limit = usize::try_from(max_length).unwrap_or(usize::MAX);
        let (out, left) = this.read(vm, tail.get(start..).unwrap_or_default(), limit)?;
        this.tail_start.set(tail.len() - left);
        this.tail.set(tail);
        this.needs_input.set(left == 0 && out.len() < limit && !StreamMethods::eof(this));
        Ok(out)
    }

    #[getter]
    fn needs_input(this: &Ref<Decompress>) -> bool {
        this.needs_input.get()
    }
}
