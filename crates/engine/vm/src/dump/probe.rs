//! Finds the layout of data that is saved through serde, for the [`Schema`].
//!
//! A probe deserialises a type along one path, and fails with what the type asks for at the end of that path. No value
//! has to be built, so a type that validates its data is no obstacle.

use serde::de::value::U32Deserializer;
use serde::de::{self, Deserialize, DeserializeSeed, Visitor};

use super::Schema;

type Names = &'static [&'static str];

/// What a type asks for. A path goes on by the number of a field, an element or a variant.
#[derive(Debug)]
enum Found {
    Primitive(&'static str),
    Unnamed(&'static str, usize),
    Struct(&'static str, Names),
    Enum(&'static str, Names),
    Failure(String),
}

impl std::fmt::Display for Found {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{self:?}")
    }
}

impl std::error::Error for Found {}

impl de::Error for Found {
    fn custom<T: std::fmt::Display>(message: T) -> Self {
        Self::Failure(message.to_string())
    }
}

type Probed<T> = Result<T, Found>;

#[derive(Clone, Copy)]
struct Probe<'a>(&'a [u32]);

/// The part numbered `index` of a struct, tuple, map or enum.
struct Part<'a> {
    index: u32,
    rest: Probe<'a>,
}

impl<'a> Probe<'a> {
    fn part(self, found: Found) -> Probed<Part<'a>> {
        self.0.split_first().map(|(&index, rest)| Part { index, rest: Probe(rest) }).ok_or(found)
    }
}

macro_rules! primitives {
    ($($method:ident $name:literal)*) => {$(
        fn $method<V: Visitor<'static>>(self, _: V) -> Probed<V::Value> {
            Err(Found::Primitive($name))
        }
    )*};
}

impl de::Deserializer<'static> for Probe<'_> {
    type Error = Found;

    primitives! {
        deserialize_bool "bool" deserialize_char "char" deserialize_f32 "f32" deserialize_f64 "f64"
        deserialize_i8 "i8" deserialize_i16 "i16" deserialize_i32 "i32" deserialize_i64 "i64" deserialize_i128 "i128"
        deserialize_u8 "u8" deserialize_u16 "u16" deserialize_u32 "u32" deserialize_u64 "u64" deserialize_u128 "u128"
        deserialize_str "str" deserialize_string "str" deserialize_bytes "[u8]" deserialize_byte_buf "[u8]"
        deserialize_unit "()" deserialize_any "any" deserialize_identifier "any" deserialize_ignored_any "any"
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_option<V: Visitor<'static>>(self, visitor: V) -> Probed<V::Value> {
        visitor.visit_some(self.part(Found::Unnamed("Option", 1))?.rest)
    }

    fn deserialize_unit_struct<V: Visitor<'static>>(self, _: &'static str, visitor: V) -> Probed<V::Value> {
        self.deserialize_unit(visitor)
    }

    fn deserialize_newtype_struct<V: Visitor<'static>>(self, _: &'static str, visitor: V) -> Probed<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'static>>(self, visitor: V) -> Probed<V::Value> {
        visitor.visit_seq(self.part(Found::Unnamed("Seq", 1))?)
    }

    fn deserialize_tuple<V: Visitor<'static>>(self, len: usize, visitor: V) -> Probed<V::Value> {
        visitor.visit_seq(self.part(Found::Unnamed("", len))?)
    }

    fn deserialize_tuple_struct<V: Visitor<'static>>(self, _: &str, len: usize, visitor: V) -> Probed<V::Value> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_map<V: Visitor<'static>>(self, visitor: V) -> Probed<V::Value> {
        visitor.visit_map(self.part(Found::Unnamed("Map", 2))?)
    }

    fn deserialize_struct<V: Visitor<'static>>(
        self,
        name: &'static str,
        fields: Names,
        visitor: V,
    ) -> Probed<V::Value> {
        match name {
            // The standard library takes its fields by name only.
            "Duration" | "Range" => visitor.visit_seq(self.part(Found::Struct(name, fields))?),
            _ => visitor.visit_map(Field(self.part(Found::Struct(name, fields))?)),
        }
    }

    fn deserialize_enum<V: Visitor<'static>>(
        self,
        name: &'static str,
        variants: Names,
        visitor: V,
    ) -> Probed<V::Value> {
        visitor.visit_enum(self.part(Found::Enum(name, variants))?)
    }
}

impl Part<'_> {
    /// Fills the elements before the wanted one with what zeros decode to.
    fn element<S: DeserializeSeed<'static>>(&mut self, seed: S) -> Probed<S::Value> {
        let Some(index) = self.index.checked_sub(1) else { return seed.deserialize(self.rest) };
        self.index = index;
        seed.deserialize(&mut postcard::Deserializer::from_bytes(&[0; 4096])).map_err(de::Error::custom)
    }
}

impl de::SeqAccess<'static> for Part<'_> {
    type Error = Found;

    fn next_element_seed<S: DeserializeSeed<'static>>(&mut self, seed: S) -> Probed<Option<S::Value>> {
        self.element(seed).map(Some)
    }
}

impl de::MapAccess<'static> for Part<'_> {
    type Error = Found;

    fn next_key_seed<S: DeserializeSeed<'static>>(&mut self, seed: S) -> Probed<Option<S::Value>> {
        self.element(seed).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'static>>(&mut self, seed: S) -> Probed<S::Value> {
        self.element(seed)
    }
}

/// A struct, shown as a map of the one wanted field.
struct Field<'a>(Part<'a>);

impl de::MapAccess<'static> for Field<'_> {
    type Error = Found;

    fn next_key_seed<S: DeserializeSeed<'static>>(&mut self, seed: S) -> Probed<Option<S::Value>> {
        seed.deserialize(U32Deserializer::new(self.0.index)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'static>>(&mut self, seed: S) -> Probed<S::Value> {
        seed.deserialize(self.0.rest)
    }
}

impl<'a> de::EnumAccess<'static> for Part<'a> {
    type Error = Found;
    type Variant = Probe<'a>;

    fn variant_seed<S: DeserializeSeed<'static>>(self, seed: S) -> Probed<(S::Value, Probe<'a>)> {
        seed.deserialize(U32Deserializer::new(self.index)).map(|variant| (variant, self.rest))
    }
}

impl de::VariantAccess<'static> for Probe<'_> {
    type Error = Found;

    fn unit_variant(self) -> Probed<()> {
        Err(Found::Struct("", &[]))
    }

    fn newtype_variant_seed<S: DeserializeSeed<'static>>(self, seed: S) -> Probed<S::Value> {
        seed.deserialize(self.part(Found::Struct("", &["0"]))?.rest)
    }

    fn tuple_variant<V: Visitor<'static>>(self, len: usize, visitor: V) -> Probed<V::Value> {
        de::Deserializer::deserialize_tuple(self.part(Found::Struct("", &["0"]))?.rest, len, visitor)
    }

    fn struct_variant<V: Visitor<'static>>(self, fields: Names, visitor: V) -> Probed<V::Value> {
        de::Deserializer::deserialize_struct(self, "", fields, visitor)
    }
}

type Ask = fn(&[u32]) -> Option<Found>;

impl Schema {
    /// Describes data that is saved through serde.
    pub fn plain<T: Deserialize<'static>>(&mut self) -> String {
        self.probed(|path| T::deserialize(Probe(path)).err(), &[])
    }

    fn probed(&mut self, ask: Ask, path: &[u32]) -> String {
        let below = |index: usize| [path, &[index as u32]].concat();
        match ask(path) {
            Some(Found::Primitive(name)) => name.to_owned(),
            Some(Found::Unnamed(name, len)) => {
                let parts: Vec<_> = (0..len).map(|index| self.probed(ask, &below(index))).collect();
                match &parts[..] {
                    [first, rest @ ..] if len > 4 && rest.iter().all(|part| part == first) => {
                        format!("({first}; {len})")
                    }
                    _ => format!("{name}({})", parts.join(", ")),
                }
            }
            Some(Found::Struct(name, fields)) => {
                if self.is_new(&format!("{name}{fields:?}")) {
                    self.add_probed(ask, path, &format!("{name} plain"));
                }
                name.to_owned()
            }
            Some(Found::Enum(name, variants)) => {
                if self.is_new(&format!("{name}{variants:?}")) {
                    for (index, variant) in variants.iter().enumerate() {
                        self.add_probed(ask, &below(index), &format!("{name} plain #{index} {variant}"));
                    }
                }
                name.to_owned()
            }
            Some(Found::Failure(problem)) => panic!("cannot find the layout of some saved data: {problem}"),
            None => "()".to_owned(),
        }
    }

    fn add_probed(&mut self, ask: Ask, path: &[u32], heading: &str) {
        let Some(Found::Struct(_, names)) = ask(path) else { unreachable!("a struct or a variant has fields") };
        let field = |(index, name): (u32, &&'static str)| (*name, self.probed(ask, &[path, &[index]].concat()));
        let fields: Vec<_> = (0..).zip(names).map(field).collect();
        self.add(heading, &fields);
    }
}
