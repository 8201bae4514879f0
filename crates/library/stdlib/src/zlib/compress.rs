//! Compressing, at once or as a stream.

use std::cell::RefCell;

use montane_binary::deflate::{Compressor, Flush, Settings, Strategy, Wrapper};
use montane_vm::prelude::*;

use super::{ERROR, Held, ZLIB};

#[derive(State)]
#[state(check = Self::count_memory)]
struct Compress {
    /// `None` once it is finished.
    #[state(serde)]
    stream: RefCell<Option<Compressor>>,
    #[state(skip)]
    held: Held,
}

class!(COMPRESS: Compress = ClassDef::new("zlib.Compress").hidden());

fn settings(level: i32, wbits: i32, memory_level: i32, strategy: i32) -> Option<Settings> {
    const STRATEGIES: [Strategy; 5] =
        [Strategy::Default, Strategy::Filtered, Strategy::HuffmanOnly, Strategy::RunLength, Strategy::Fixed];
    let (wrapper, window_bits) = match wbits {
        -15..=-9 => (Wrapper::None, -wbits),
        8..=15 => (Wrapper::Zlib, wbits.max(9)),
        25..=31 => (Wrapper::Gzip, wbits - 16),
        _ => return None,
    };
    Some(Settings {
        wrapper,
        level: if level == -1 { 6 } else { u8::try_from(level).ok().filter(|&level| level <= 9)? },
        window_bits: window_bits as u8,
        memory_level: u8::try_from(memory_level).ok().filter(|level| (1..=9).contains(level))?,
        strategy: *STRATEGIES.get(usize::try_from(strategy).ok()?)?,
    })
}

fn write(vm: &mut Vm, stream: &mut Compressor, data: &[u8], flush: Flush) -> PyResult<Ref<Bytes>> {
    // The stream copies the data, and the output is at worst as large again.
    reserve(data.len().saturating_mul(2).saturating_add(stream.size()))?;
    vm.charge_bytes(data.len())?;
    let mut out = Vec::new();
    stream.write(&mut out, data, flush, |steps| vm.charge(steps / 2))?;
    Bytes::new(&out)
}

impl Compress {
    fn new(stream: Compressor) -> Ref<Self> {
        Ref::new(Self { held: Charge::new(stream.size()).into(), stream: RefCell::new(Some(stream)) })
    }

    fn count_memory(&self) -> bool {
        self.held.set(Charge::new(self.stream.borrow().as_ref().map_or(0, Compressor::size)));
        true
    }

    fn write(&self, vm: &mut Vm, data: &[u8], flush: Option<Flush>, doing: &str) -> PyResult<Ref<Bytes>> {
        let inconsistent = || error!(ERROR, "Error -2 while {doing}: inconsistent stream state");
        let flush = flush.ok_or_else(inconsistent)?;
        // A stream that fails halfway is not put back.
        let mut stream = self.stream.take().ok_or_else(inconsistent)?;
        let out = write(vm, &mut stream, data, flush)?;
        self.stream.replace(Some(stream).filter(|_| flush != Flush::Finish));
        self.count_memory();
        Ok(out)
    }
}

#[members(ZLIB)]
impl Functions {
    /// Return the data compressed.
    fn compress(
        vm: &mut Vm,
        data: Buffer<'_>,
        #[named]
        #[default(-1)]
        level: i32,
        #[named]
        #[default(15)]
        wbits: i32,
    ) -> PyResult<Ref<Bytes>> {
        let settings = settings(level, wbits, 8, 0).ok_or_else(|| error!(ERROR, "Bad compression level"))?;
        write(vm, &mut Compressor::new(settings, &[]), &data, Flush::Finish)
    }

    /// Return an object that compresses a stream.
    fn compressobj(
        vm: &mut Vm,
        #[named]
        #[default(-1)]
        level: i32,
        #[named]
        #[default(8)]
        method: i32,
        #[named]
        #[default(15)]
        wbits: i32,
        #[named]
        #[default(8)]
        memLevel: i32,
        #[named]
        #[default(0)]
        strategy: i32,
        #[named] zdict: Given<Buffer<'_>>,
    ) -> PyResult<Ref<Compress>> {
        let settings = settings(level, wbits, memLevel, strategy).filter(|_| method == 8);
        let settings = settings.ok_or_else(|| value_error!("Invalid initialization option"))?;
        if settings.wrapper == Wrapper::Gzip && zdict.0.is_some() {
            return Err(value_error!("Invalid dictionary"));
        }
        let dictionary = zdict.0.as_deref().unwrap_or_default();
        vm.charge(dictionary.len() / 16).map(|()| Compress::new(Compressor::new(settings, dictionary)))
    }
}

#[members(COMPRESS)]
impl CompressMethods {
    /// Take more data, and return the output that is ready.
    fn compress(vm: &mut Vm, this: &Ref<Compress>, data: Buffer<'_>) -> PyResult<Ref<Bytes>> {
        this.write(vm, &data, Some(Flush::None), "compressing data")
    }

    /// Return the output that waits. The default mode, Z_FINISH, ends the stream.
    fn flush(vm: &mut Vm, this: &Ref<Compress>, #[default(4)] mode: i32) -> PyResult<Ref<Bytes>> {
        const MODES: [Flush; 6] = [Flush::None, Flush::Partial, Flush::Sync, Flush::Full, Flush::Finish, Flush::Block];
        if mode == 0 { Bytes::new(&[]) } else { this.write(vm, &[], MODES.get(mode as usize).copied(), "flushing") }
    }

    /// Return a copy of the stream as it is now.
    #[alias("__copy__")]
    #[alias("__deepcopy__")]
    fn copy(vm: &mut Vm, this: &Ref<Compress>, _memo: Given<&Value>) -> PyResult<Ref<Compress>> {
        let stream = this.stream.borrow().clone().ok_or_else(|| value_error!("Inconsistent stream state"))?;
        vm.charge_bytes(stream.size()).map(|()| Compress::new(stream))
    }
}
