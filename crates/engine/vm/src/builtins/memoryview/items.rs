//! Python values as the items of a view, an `array` or a `struct`.

use montane_binary::layout::Kind;
use montane_binary::scalar;

use crate::builtins::bytes::Bytes;
use crate::prelude::*;

/// How one number, truth value or byte is stored.
#[derive(Clone, Copy)]
pub struct Scalar {
    /// Its type and size.
    pub kind: Kind,
    /// Whether its most significant byte comes first.
    pub big_endian: bool,
}

impl Scalar {
    /// In the sandbox's own byte order, which is little-endian on every host.
    pub fn native(kind: Kind) -> Self {
        Self { kind, big_endian: false }
    }

    /// The Python value of one item's bytes.
    #[inline(always)]
    pub fn read(self, bytes: &[u8]) -> PyResult<Value> {
        Ok(match self.kind {
            Kind::Signed => scalar::read_signed(bytes, self.big_endian).into(),
            Kind::Unsigned | Kind::Pointer => scalar::read_unsigned(bytes, self.big_endian).into(),
            Kind::Float => scalar::read_float(bytes, self.big_endian).into(),
            Kind::Bool => bytes.iter().any(|&byte| byte != 0).into(),
            _ => Bytes::new(bytes)?.into(),
        })
    }

    /// A list's worth of the items, each of `size` bytes.
    pub fn read_all(self, vm: &mut Vm, bytes: &[u8], size: usize) -> PyResult<HeapVec<Value>> {
        let mut items = HeapVec::new();
        items.grow(bytes.len() / size.max(1))?;
        for batch in bytes.chunks(1024 * size.max(1)) {
            vm.charge(batch.len() / size.max(1) / 2)?;
            match (self.kind, size) {
                (Kind::Unsigned, 1) => items.extend(batch.iter().map(|&byte| byte.into())),
                _ => batch.chunks_exact(size.max(1)).try_for_each(|item| items.add(self.read(item)?))?,
            }
        }
        Ok(items)
    }

    /// The bits of `value` in `size` bytes, or `None` if it is out of range. A wrong type is a `TypeError`.
    #[inline]
    pub fn bits(self, vm: &mut Vm, value: &Value, size: usize) -> PyResult<Option<u64>> {
        Ok(match self.kind {
            Kind::Signed | Kind::Unsigned | Kind::Pointer => {
                let int = match value.as_small_int() {
                    Some(int) => Some(int.into()),
                    None => vm.index(value)?.to_big_int().and_then(|int| i128::try_from(int).ok()),
                };
                let signed = |int: i128| self.kind == Kind::Signed || self.kind == Kind::Pointer && int < 0;
                int.filter(|&int| scalar::int_range(size, signed(int)).contains(&int)).map(|int| int as u64)
            }
            Kind::Float => scalar::float_bits(vm.to_f64(value)?, size),
            Kind::Bool => Some(vm.truth(value)?.into()),
            _ => match value
                .downcast::<Bytes>()
                .ok_or_else(|| type_error!("expected bytes, not {}", value.type_name()))?[..]
            {
                [byte] => Some(byte.into()),
                _ => None,
            },
        })
    }
}
