//! The constants and names of a code object, each stored once.

use std::hash::{Hash, Hasher};

use super::*;

/// A constant that equals only those of the same type and bits: `0.0` is neither `-0.0` nor `0`.
pub struct Pooled(pub Const);

impl PartialEq for Pooled {
    fn eq(&self, other: &Self) -> bool {
        std::mem::discriminant(&self.0) == std::mem::discriminant(&other.0) && self.content() == other.content()
    }
}

impl Eq for Pooled {}

impl Hash for Pooled {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.content().hash(state);
    }
}

#[derive(PartialEq, Hash)]
enum Content<'a> {
    Words(u64, u64),
    Bytes(&'a [u8], bool),
    Items(&'a [u32]),
}

impl Pooled {
    fn content(&self) -> Content<'_> {
        match &self.0 {
            Const::None | Const::Ellipsis => Content::Words(0, 0),
            Const::Bool(value) => Content::Words((*value).into(), 0),
            Const::Int(value) => Content::Words(*value as u64, 0),
            Const::Float(value) => Content::Words(value.to_bits(), 0),
            Const::Complex(real, imag) => Content::Words(real.to_bits(), imag.to_bits()),
            Const::BigInt { negative, magnitude } => Content::Bytes(magnitude, *negative),
            Const::Str(bytes) | Const::Bytes(bytes) => Content::Bytes(bytes, false),
            Const::Tuple(items) | Const::FrozenSet(items) => Content::Items(items),
        }
    }
}

impl<'a> Generator<'a> {
    pub fn constant(&mut self, value: Const) -> Src {
        Src::Const(self.consts.insert_full(Pooled(value)).0 as u32)
    }

    pub fn none(&mut self) -> Src {
        self.constant(Const::None)
    }

    pub fn int(&mut self, value: usize) -> Src {
        self.constant(Const::Int(value as i64))
    }

    pub fn string(&mut self, text: &str) -> Src {
        self.constant(Const::Str(text.as_bytes().into()))
    }

    pub fn as_constant(&self, value: Src) -> Option<&Const> {
        let Src::Const(index) = value else { return None };
        Some(&self.consts[index as usize].0)
    }

    pub fn name(&mut self, name: impl Into<Cow<'a, str>>) -> Name {
        Name(self.names.insert_full(name.into()).0 as u32)
    }

    pub fn mangled(&mut self, name: &'a str) -> Name {
        self.name(self.current().mangle(name))
    }
}

/// The indices of the values, if all are constants.
pub fn all_constant(values: &[Src]) -> Option<Box<[u32]>> {
    values.iter().map(|value| if let Src::Const(index) = value { Some(*index) } else { None }).collect()
}
