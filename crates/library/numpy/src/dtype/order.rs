//! Byte order.

use super::{Descriptor, Field, Structure};
use crate::arguments::option_text;
use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ByteOrder {
    Little,
    Big,
    Native,
    Opposite,
    Unchanged,
}

impl FromValue<'_> for ByteOrder {
    fn from_value(vm: &mut Vm, value: &Value, _: Site) -> PyResult<Self> {
        match option_text("byteorder", value)?.first().map(u8::to_ascii_uppercase) {
            Some(b'<' | b'L') => Ok(Self::Little),
            Some(b'>' | b'B') => Ok(Self::Big),
            Some(b'=' | b'N') => Ok(Self::Native),
            Some(b'S') => Ok(Self::Opposite),
            Some(b'|' | b'I') => Ok(Self::Unchanged),
            _ => Err(value_error!("byteorder not recognized (got {})", vm.repr(value)?)),
        }
    }
}

impl DType {
    /// `<`, `>`, or `|` where the order does not matter.
    pub fn order_sign(&self) -> u8 {
        match self.is_swapped() {
            true => b'>',
            false if self.kind.has_byte_order() => b'<',
            false => b'|',
        }
    }

    /// Whether no part of it is swapped.
    #[inline]
    pub fn is_native(&self) -> bool {
        self.descriptor.as_ref().is_none_or(|descriptor| match &descriptor.structure {
            Structure::None => !descriptor.swapped,
            Structure::Fields(fields) => !descriptor.swapped && fields.iter().all(|field| field.dtype.is_native()),
            Structure::Subarray(base, _) => base.is_native(),
        })
    }

    /// The same type with no part swapped.
    #[inline]
    pub fn native(&self) -> PyResult<Self> {
        match self.is_native() {
            true => Ok(self.clone()),
            false if self.kind.is_number() && self.metadata().is_none() && self.fields().is_none() => {
                Ok(self.kind.into())
            }
            false => self.with_order(ByteOrder::Native),
        }
    }

    /// `dtype.newbyteorder(order)`
    pub fn with_order(&self, order: ByteOrder) -> PyResult<Self> {
        let mut new = self.draft();
        if self.kind.has_byte_order() && order != ByteOrder::Unchanged {
            new.swapped = order == ByteOrder::Big || order == ByteOrder::Opposite && !new.swapped;
            new.spells_order = order != ByteOrder::Native;
        }
        let structure = match &new.structure {
            Structure::None => Structure::None,
            Structure::Subarray(base, shape) => Structure::Subarray(base.with_order(order)?, shape.clone()),
            Structure::Fields(fields) => {
                let changed = |field: &Field| Ok(Field { dtype: field.dtype.with_order(order)?, ..field.clone() });
                Structure::Fields(fields.iter().map(changed).collect::<PyResult<_>>()?)
            }
        };
        Self::described(Descriptor { structure, ..new })
    }
}
