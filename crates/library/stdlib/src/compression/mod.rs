//! `_compressors`, the streams beneath `_bz2`, `_lzma` and `_zstd`. Those check the options and word the errors.

use std::cell::{Cell, RefCell};
use std::time::Duration;

use montane_compression::{Budget, Compressor, Cost, Decompressor, Error, Flush, Format, Source, bz2, lzma, zstd};
use montane_vm::prelude::*;

module!(COMPRESSORS = ModuleDef::new("_compressors"));
class!(
    /// Its argument is the name of a kind of [`Error`].
    FAILURE(exc::EXCEPTION): Exception = exc::exception("_compressors.Failure")
);

/// A decompressor can be dumped while its input is at most this long, and an eighth of the memory limit.
const MEMORY_SPAN: u64 = 32 << 20;
const NANOS_PER_STEP: usize = 8;

fn failure(error: Error) -> PyErr {
    match error {
        Error::Forgotten => runtime_error!(
            "this stream was too long to be kept when the session was dumped; open it again, and seek past what was read"
        ),
        _ => error!(FAILURE, "{error:?}"),
    }
}

/// Runs `work` under the session's limits.
fn metered<T>(vm: &mut Vm, work: impl FnOnce(Budget<'_>) -> montane_compression::Result<T>) -> PyResult<T> {
    let mut verdict = Ok(());
    let outcome = work(&mut |Cost { nanos, memory }| {
        let takes = Duration::from_nanos(nanos as u64);
        verdict = reserve(memory).and_then(|()| vm.charge_ahead(nanos / NANOS_PER_STEP, takes));
        verdict.is_ok()
    });
    verdict.and_then(|()| outcome.map_err(failure))
}

fn container(code: i64) -> PyResult<lzma::Container> {
    use lzma::Container::{Alone, Either, Raw, Xz};
    let found = usize::try_from(code).ok().and_then(|code| [Either, Xz, Alone, Raw].get(code).copied());
    found.ok_or_else(|| value_error!("Invalid container format: {code}"))
}

/// Each filter is a tuple of its id and its options.
fn filters(given: &Tuple) -> PyResult<Vec<lzma::Filter>> {
    let filter = |fields: &Value| {
        let (id, given) = fields.exact::<Tuple>()?.split_first()?;
        let mut options = [0; 8];
        for (option, value) in options.iter_mut().zip(given) {
            *option = value.as_i64()?.try_into().ok()?;
        }
        Some(lzma::Filter { id: id.as_i64()? as u64, options })
    };
    given.iter().take(5).map(filter).collect::<Option<_>>().ok_or_else(|| failure(Error::Options))
}

#[derive(State)]
struct Packer {
    #[state(serde)]
    stream: RefCell<Compressor>,
    #[state(charge = |this: &Self| this.stream.borrow().held_bytes())]
    held: Cell<Charge>,
}

class!(PACKER: Packer = ClassDef::new("_compressors.Compressor").hidden());

impl Packer {
    fn new(format: Format) -> Ref<Self> {
        let stream = Compressor::new(format);
        Ref::new(Self { held: Charge::new(stream.held_bytes()).into(), stream: RefCell::new(stream) })
    }
}

#[members(PACKER)]
impl PackerMethods {
    /// Take more input and give the output that is ready. `flush` is 1 to end a block, and 2 to end the stream.
    fn write(vm: &mut Vm, this: &Ref<Packer>, data: Buffer<'_>, flush: i64) -> PyResult<Ref<Bytes>> {
        let flush = match flush {
            1 => Flush::Block,
            2 => Flush::End,
            _ => Flush::Nothing,
        };
        let mut stream = this.stream.borrow_mut();
        this.held.take();
        let out = metered(vm, |budget| stream.write(&data, flush, budget));
        this.held.set(Charge::new(stream.held_bytes()));
        Bytes::new(&out?)
    }
}

#[derive(State)]
struct Unpacker {
    #[state(serde)]
    stream: RefCell<Decompressor>,
    #[state(charge = |this: &Self| this.stream.borrow().held_bytes())]
    held: Cell<Charge>,
}

class!(UNPACKER: Unpacker = ClassDef::new("_compressors.Decompressor").hidden());

impl Unpacker {
    fn new(vm: &mut Vm, source: Source) -> PyResult<Ref<Self>> {
        vm.charge(1000)?;
        let stream = Decompressor::new(source).map_err(failure)?;
        Ok(Ref::new(Self { held: Charge::new(stream.held_bytes()).into(), stream: RefCell::new(stream) }))
    }
}

#[members(UNPACKER)]
impl UnpackerMethods {
    /// Take more input and give at most `limit` bytes of output, or all if that is negative.
    fn read(vm: &mut Vm, this: &Ref<Unpacker>, data: Buffer<'_>, limit: i64) -> PyResult<Ref<Bytes>> {
        let (mut stream, limit) = (this.stream.borrow_mut(), usize::try_from(limit).unwrap_or(usize::MAX));
        if stream.is_finished() {
            return Err(error!(exc::EOF_ERROR, "End of stream already reached"));
        }
        let span = vm.config().limits.max_memory.map_or(MEMORY_SPAN, |most| MEMORY_SPAN.min(most / 8));
        this.held.take();
        let out = metered(vm, |budget| stream.read(&data, limit, span as usize, budget));
        this.held.set(Charge::new(stream.held_bytes()));
        Bytes::new(&out?)
    }

    #[getter]
    fn eof(this: &Ref<Unpacker>) -> bool {
        this.stream.borrow().is_finished()
    }

    #[getter]
    fn needs_input(this: &Ref<Unpacker>) -> bool {
        this.stream.borrow().needs_input()
    }

    #[getter]
    fn unused_data(vm: &mut Vm, this: &Ref<Unpacker>) -> PyResult<Ref<Bytes>> {
        let stream = this.stream.borrow();
        vm.charge_bytes(stream.unused().len()).and_then(|()| Bytes::new(stream.unused()))
    }

    #[getter]
    fn check(this: &Ref<Unpacker>) -> Option<u8> {
        this.stream.borrow().check()
    }
}

/// Pays for reading a dictionary, which copies it.
fn pay_for(vm: &mut Vm, dictionary: &[u8]) -> PyResult<()> {
    reserve(dictionary.len().saturating_mul(4)).and_then(|()| vm.charge(dictionary.len() / 8))
}

#[members(COMPRESSORS)]
impl Functions {
    fn bz2_compressor(level: i32) -> Ref<Packer> {
        Packer::new(Format::Bz2(bz2::Encoder::new(level.clamp(1, 9) as u8)))
    }

    fn bz2_decompressor(vm: &mut Vm) -> PyResult<Ref<Unpacker>> {
        Unpacker::new(vm, Source::Bz2)
    }

    fn lzma_preset(level: i32) -> Vec<u32> {
        lzma::preset(level.unsigned_abs()).into()
    }

    fn lzma_compressor(format: i64, check: i32, chain: &Ref<Tuple>) -> PyResult<Ref<Packer>> {
        let encoder = lzma::Encoder::new(container(format)?, check.try_into().unwrap_or(u8::MAX), filters(chain)?);
        Ok(Packer::new(Format::Lzma(encoder.map_err(failure)?)))
    }

    fn lzma_decompressor(vm: &mut Vm, format: i64, limit: i64, chain: &Ref<Tuple>) -> PyResult<Ref<Unpacker>> {
        let source =
            lzma::Source { container: container(format)?, memory_limit: limit as u64, filters: filters(chain)? };
        Unpacker::new(vm, Source::Lzma(source))
    }

    fn zstd_compressor(
        vm: &mut Vm,
        dictionary: Buffer<'_>,
        level: i32,
        window_log: i32,
        size: Option<i64>,
        has_checksum: bool,
        names_dictionary: bool,
    ) -> PyResult<Ref<Packer>> {
        pay_for(vm, &dictionary)?;
        let (window_log, content_size) = (window_log as u8, size.map(|size| size as u64));
        let options = zstd::Options { level, window_log, content_size, has_checksum, names_dictionary };
        Ok(Packer::new(Format::Zstd(zstd::Encoder::new(options, &dictionary).map_err(failure)?)))
    }

    fn zstd_decompressor(vm: &mut Vm, dictionary: Buffer<'_>, max_window_log: i32) -> PyResult<Ref<Unpacker>> {
        pay_for(vm, &dictionary)?;
        let source = zstd::Source { dictionary: dictionary.to_vec(), max_window_log: max_window_log as u8 };
        Unpacker::new(vm, Source::Zstd(source))
    }

    /// The size of a frame's content and the number of its dictionary, or `None` if it has no whole header.
    fn zstd_header(frame: Buffer<'_>) -> Option<(Option<u64>, u32)> {
        zstd::Header::parse(&frame).ok()?.map(|header| (header.content_size, header.dictionary_id))
    }

    fn zstd_frame_len(vm: &mut Vm, frame: Buffer<'_>) -> PyResult<Option<usize>> {
        vm.charge_items(frame.len()).map(|()| zstd::frame_len(&frame))
    }

    /// Content for a dictionary.
    fn zstd_train(vm: &mut Vm, samples: Buffer<'_>, size: i64) -> PyResult<Ref<Bytes>> {
        Bytes::new(&metered(vm, |budget| zstd::train(&samples, size.try_into().unwrap_or(0), budget))?)
    }

    /// A dictionary with this number and the end of that one's content, of at most `size` bytes if that can be.
    fn zstd_finalize(vm: &mut Vm, dictionary: Buffer<'_>, id: i32, size: i64) -> PyResult<Ref<Bytes>> {
        pay_for(vm, &dictionary)?;
        let content = zstd::content_of(&dictionary).map_err(failure)?;
        let room = usize::try_from(size).unwrap_or(0).saturating_sub(zstd::with_header(0, &[]).len());
        Bytes::new(&zstd::with_header(id.unsigned_abs(), &content[content.len().saturating_sub(room)..]))
    }
}
