//! Values as a tree, for hosts written in Rust.

use crate::Call;
use crate::packed::{Item, Kind, Packed, PackedError, Reader, Writer};
use dashu_int::{IBig, Sign, UBig};

/// A Python value, owned by the host.
///
/// A tree has no aliases: a shared part is copied for each place that holds it, and the reference that closes a
/// cycle becomes [`Ellipsis`](Self::Ellipsis).
#[derive(Clone, Debug, Default, PartialEq)]
pub enum MontyObject {
    /// `None`
    #[default]
    None,
    /// `...`
    Ellipsis,
    /// `True` or `False`.
    Bool(bool),
    /// An `int` that fits 64 bits.
    Int(i64),
    /// An int that does not fit `Int`.
    BigInt(IBig),
    /// A `float`.
    Float(f64),
    /// A `complex`: its real and imaginary parts.
    Complex(f64, f64),
    /// Surrogates are replaced.
    String(String),
    /// A `bytes` object.
    Bytes(Vec<u8>),
    /// A `bytearray`.
    ByteArray(Vec<u8>),
    /// A `list`.
    List(Vec<Self>),
    /// A `tuple`.
    Tuple(Vec<Self>),
    /// A `set`.
    Set(Vec<Self>),
    /// A `frozenset`.
    FrozenSet(Vec<Self>),
    /// A `dict`: its keys and values, in order.
    Dict(Vec<(Self, Self)>),
    /// A `pathlib` path.
    Path(String),
    /// Any other type, as the values of [`Kind::fields`].
    Record(Kind, Vec<Self>),
}

impl MontyObject {
    /// A function that the host answers by name.
    pub fn host_function(name: &str) -> Self {
        Self::Record(Kind::HostFunction, vec![name.into(), Self::None])
    }

    /// The number that a numpy number is, and any other value itself.
    fn plain(&self) -> &Self {
        let Self::Record(Kind::NumpyScalar, fields) = self else { return self };
        match &fields[..] {
            [Self::String(dtype), number] if !dtype.contains(['M', 'm']) => number,
            _ => self,
        }
    }

    /// The text of a str or a path.
    pub fn as_str(&self) -> Option<&str> {
        if let Self::String(text) | Self::Path(text) = self { Some(text) } else { None }
    }

    /// The number, if this is an int that fits 64 bits.
    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(value) = self.plain() { Some(*value) } else { None }
    }

    /// The number, if this is a float or such an int.
    pub fn as_float(&self) -> Option<f64> {
        if let Self::Float(value) = self.plain() { Some(*value) } else { self.as_int().map(|value| value as f64) }
    }

    /// The truth, if this is `True` or `False`.
    pub fn as_bool(&self) -> Option<bool> {
        if let Self::Bool(value) = self.plain() { Some(*value) } else { None }
    }

    /// The items of a list, a tuple or a set.
    pub fn as_items(&self) -> Option<&[Self]> {
        match self {
            Self::List(items) | Self::Tuple(items) | Self::Set(items) | Self::FrozenSet(items) => Some(items),
            _ => None,
        }
    }

    /// The value under a str key of a dict.
    pub fn get(&self, key: &str) -> Option<&Self> {
        let Self::Dict(pairs) = self else { return None };
        pairs.iter().find(|(name, _)| name.as_str() == Some(key)).map(|(_, value)| value)
    }

    /// The value in the encoding that sessions take.
    pub fn pack(&self) -> Packed {
        Packed::build(|writer| self.write(writer))
    }

    /// Appends the value to a larger one that is being written.
    pub fn write(&self, writer: &mut Writer) {
        let mut sequence = |header: fn(&mut Writer, usize), items: &[Self]| {
            header(writer, items.len());
            items.iter().for_each(|item| item.write(writer));
        };
        match self {
            Self::List(items) => sequence(Writer::list, items),
            Self::Tuple(items) => sequence(Writer::tuple, items),
            Self::Set(items) => sequence(Writer::set, items),
            Self::FrozenSet(items) => sequence(Writer::frozen_set, items),
            Self::None => writer.none(),
            Self::Ellipsis => writer.ellipsis(),
            Self::Bool(value) => writer.bool(*value),
            Self::Int(value) => writer.int(*value),
            Self::BigInt(value) => writer.integer(value),
            Self::Float(value) => writer.float(*value),
            Self::Complex(real, imag) => writer.complex(*real, *imag),
            Self::String(text) => writer.str(text),
            Self::Bytes(bytes) => writer.bytes(bytes),
            Self::ByteArray(bytes) => writer.byte_array(bytes),
            Self::Path(path) => writer.path(path),
            Self::Dict(pairs) => {
                writer.dict(pairs.len());
                for (key, value) in pairs {
                    key.write(writer);
                    value.write(writer);
                }
            }
            Self::Record(kind, fields) => {
                writer.record(*kind);
                (0..kind.fields().len()).for_each(|index| fields.get(index).unwrap_or(&Self::None).write(writer));
            }
        }
    }
}

impl Writer {
    /// An int of any size, in its shortest form.
    pub fn integer(&mut self, value: &IBig) {
        if let Ok(small) = i64::try_from(value) {
            return self.int(small);
        }
        let (sign, words) = value.as_sign_words();
        self.big_int(sign == Sign::Negative, &UBig::from_words(words).to_le_bytes());
    }
}

impl Item<'_> {
    /// The value of an `Int` or a `BigInt`.
    pub fn to_integer(self) -> Option<IBig> {
        match self {
            Item::Int(value) => Some(value.into()),
            Item::BigInt { negative, magnitude } => {
                Some(IBig::from_parts(Sign::from(negative), UBig::from_le_bytes(magnitude)))
            }
            _ => None,
        }
    }
}

impl Packed {
    /// Decodes the value into a tree, in which an object that is shared appears as copies.
    pub fn to_object(&self) -> Result<MontyObject, PackedError> {
        let budget = self.as_bytes().len().saturating_mul(64).saturating_add(64 << 20);
        let mut reader = self.reader();
        let object = TreeBuilder { slots: Vec::new(), budget, replays: 0 }.value(&mut reader)?;
        reader.finish().map(|()| object)
    }
}

type Keywords = Vec<(MontyObject, MontyObject)>;

impl Call {
    /// The positional arguments and the keywords.
    #[inline]
    pub fn to_objects(&self) -> Result<(Vec<MontyObject>, Keywords), PackedError> {
        let unless_none = |packed: &Packed| if packed.is_none() { Ok(MontyObject::None) } else { packed.to_object() };
        let args = if let MontyObject::Tuple(args) = unless_none(&self.args)? { args } else { Vec::new() };
        Ok((args, if let MontyObject::Dict(kwargs) = unless_none(&self.kwargs)? { kwargs } else { Vec::new() }))
    }
}

struct TreeBuilder<'a> {
    /// Where each finished shared value starts. An alias reads it again, so its depth counts where it is used.
    slots: Vec<Option<Reader<'a>>>,
    /// Bytes of tree that may still be made.
    budget: usize,
    replays: usize,
}

impl<'a> TreeBuilder<'a> {
    fn charge(&mut self, bytes: usize) -> Result<(), PackedError> {
        self.budget = self.budget.checked_sub(bytes).ok_or(PackedError::TooManyAliases)?;
        Ok(())
    }

    fn copy(&mut self, bytes: &[u8]) -> Result<Vec<u8>, PackedError> {
        self.charge(bytes.len()).map(|()| bytes.to_vec())
    }

    fn values(&mut self, reader: &mut Reader<'a>, len: usize) -> Result<Vec<MontyObject>, PackedError> {
        reader.enter()?;
        self.charge(len.saturating_mul(size_of::<MontyObject>()))?;
        let mut items = Vec::with_capacity(len);
        for _ in 0..len {
            items.push(self.value(reader)?);
        }
        reader.leave();
        Ok(items)
    }

    fn alias(&mut self, reader: &Reader<'a>, slot: usize) -> Result<MontyObject, PackedError> {
        // A finished value that refers to itself was open at that point, and must look so again.
        let Some(start) = self.slots.get_mut(slot).and_then(Option::take) else { return Ok(MontyObject::Ellipsis) };
        self.replays += 1;
        let object = self.value(&mut start.at_depth_of(reader))?;
        self.replays -= 1;
        self.slots[slot] = Some(start);
        Ok(object)
    }

    fn value(&mut self, reader: &mut Reader<'a>) -> Result<MontyObject, PackedError> {
        Ok(match reader.item()? {
            Item::None => MontyObject::None,
            Item::Ellipsis => MontyObject::Ellipsis,
            Item::Bool(value) => MontyObject::Bool(value),
            Item::Int(value) => MontyObject::Int(value),
            item @ Item::BigInt { magnitude, .. } => {
                self.charge(magnitude.len())?;
                item.to_integer().unwrap_or_default().into()
            }
            Item::Float(value) => MontyObject::Float(value),
            Item::Complex(real, imag) => MontyObject::Complex(real, imag),
            Item::Str(text) => {
                self.charge(text.as_bytes().len())?;
                MontyObject::String(text.to_str_lossy().into_owned())
            }
            Item::Bytes(bytes) => MontyObject::Bytes(self.copy(bytes)?),
            Item::ByteArray(bytes) => MontyObject::ByteArray(self.copy(bytes)?),
            Item::List(len) => MontyObject::List(self.values(reader, len)?),
            Item::Tuple(len) => MontyObject::Tuple(self.values(reader, len)?),
            Item::Set(len) => MontyObject::Set(self.values(reader, len)?),
            Item::FrozenSet(len) => MontyObject::FrozenSet(self.values(reader, len)?),
            Item::Dict(len) => {
                let mut flat = self.values(reader, 2 * len)?.into_iter();
                MontyObject::Dict(std::iter::from_fn(|| flat.next().zip(flat.next())).collect())
            }
            Item::Record(kind) => {
                let mut fields = self.values(reader, kind.fields().len())?;
                match (kind, &mut fields[..]) {
                    (Kind::Path, [MontyObject::String(path)]) => MontyObject::Path(std::mem::take(path)),
                    _ => MontyObject::Record(kind, fields),
                }
            }
            Item::Define if self.replays > 0 => self.value(reader)?,
            Item::Define => {
                let (slot, start) = (self.slots.len(), reader.clone());
                self.slots.push(None);
                let object = self.value(reader)?;
                self.slots[slot] = Some(start);
                object
            }
            Item::Ref(slot) => self.alias(reader, slot)?,
        })
    }
}

macro_rules! conversions {
    ($($source:ty => |$value:pat_param| $object:expr,)*) => {$(
        impl From<$source> for MontyObject {
            fn from($value: $source) -> Self {
                $object
            }
        }

        impl From<$source> for Packed {
            fn from(value: $source) -> Self {
                MontyObject::from(value).pack()
            }
        }
    )*};
}

conversions! {
    () => |()| Self::None,
    bool => |value| Self::Bool(value),
    i32 => |value| Self::Int(value.into()),
    i64 => |value| Self::Int(value),
    IBig => |value| i64::try_from(&value).map_or(Self::BigInt(value), Self::Int),
    f64 => |value| Self::Float(value),
    &str => |value| Self::String(value.to_owned()),
    String => |value| Self::String(value),
    Vec<MontyObject> => |value| Self::List(value),
}

impl From<MontyObject> for Packed {
    fn from(object: MontyObject) -> Self {
        object.pack()
    }
}
