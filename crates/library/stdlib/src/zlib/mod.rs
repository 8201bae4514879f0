//! `zlib`

mod compress;
mod decompress;

use std::cell::Cell;

use montane_binary::checksum;
use montane_vm::prelude::*;

use crate::binascii::Checksum;

module!(ZLIB = ModuleDef::new("zlib"));
class!(ERROR(exc::EXCEPTION): Exception = exc::exception("zlib.error"));

/// Counts what a stream holds against the memory limit.
type Held = Cell<Charge>;

macro_rules! constants {
    ($($name:ident = $value:expr),* $(,)?) => {
        #[members(ZLIB)]
        impl Constants {$(
            #[constant]
            fn $name() -> Value {
                Value::from($value)
            }
        )*}
    };
}

constants!(
    DEFLATED = 8,
    DEF_BUF_SIZE = 16384,
    DEF_MEM_LEVEL = 8,
    MAX_WBITS = 15,
    Z_NO_COMPRESSION = 0,
    Z_BEST_SPEED = 1,
    Z_BEST_COMPRESSION = 9,
    Z_DEFAULT_COMPRESSION = -1,
    Z_DEFAULT_STRATEGY = 0,
    Z_FILTERED = 1,
    Z_HUFFMAN_ONLY = 2,
    Z_RLE = 3,
    Z_FIXED = 4,
    Z_NO_FLUSH = 0,
    Z_PARTIAL_FLUSH = 1,
    Z_SYNC_FLUSH = 2,
    Z_FULL_FLUSH = 3,
    Z_FINISH = 4,
    Z_BLOCK = 5,
    Z_TREES = 6,
    ZLIB_VERSION = "1.3.2",
    ZLIB_RUNTIME_VERSION = "1.3.2",
);

#[members(ZLIB)]
impl Checksums {
    /// Compute CRC-32, going on from value.
    fn crc32(vm: &mut Vm, data: Buffer<'_>, #[default(Checksum(0))] value: Checksum) -> PyResult<u32> {
        vm.charge_bytes(data.len()).map(|()| checksum::crc32(value.0, &data))
    }

    /// Compute Adler-32, going on from value.
    fn adler32(vm: &mut Vm, data: Buffer<'_>, #[default(Checksum(1))] value: Checksum) -> PyResult<u32> {
        vm.charge(data.len() / 16).map(|()| checksum::adler32(value.0, &data))
    }
}
