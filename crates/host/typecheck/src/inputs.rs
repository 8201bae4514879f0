//! The types of a feed's inputs, read from their packed form.

use crate::context::Origin;
use montane_types::{Item, Packed, PackedError};
use std::collections::BTreeMap;

/// The classes of the inputs whose types are known without stubs.
pub const CLASSES: [&str; 9] = ["bool", "int", "float", "str", "bytes", "list", "tuple", "set", "dict"];

/// What each input is, for want of stubs.
pub fn origins(inputs: &Packed) -> Result<BTreeMap<String, Origin>, PackedError> {
    fn children(item: &Item<'_>) -> usize {
        match *item {
            Item::List(len) | Item::Tuple(len) | Item::Set(len) | Item::FrozenSet(len) => len,
            Item::Dict(len) => 2 * len,
            Item::Record(kind) => kind.fields().len(),
            _ => 0,
        }
    }
    let (mut classes, mut shared) = (BTreeMap::new(), Vec::new());
    if inputs.is_none() {
        return Ok(classes);
    }
    let mut reader = inputs.reader();
    // A name can be a reference to an equal string inside an earlier value.
    let mut next = || -> Result<Item<'_>, PackedError> {
        Ok(match reader.item()? {
            Item::Define => *shared.push_mut(reader.item()?),
            Item::Ref(slot) => shared.get(slot).copied().filter(|item| children(item) == 0).unwrap_or(Item::None),
            item => item,
        })
    };
    for _ in 0..children(&next()?) / 2 {
        let (Item::Str(name), item) = (next()?, next()?) else { return Err(PackedError::Truncated) };
        let class = match item {
            Item::Bool(_) => "bool",
            Item::Int(_) | Item::BigInt { .. } => "int",
            Item::Float(_) => "float",
            Item::Str(_) => "str",
            Item::Bytes(_) => "bytes",
            Item::List(_) => "list",
            Item::Tuple(_) => "tuple",
            Item::Set(_) => "set",
            Item::Dict(_) => "dict",
            _ => "",
        };
        let origin = if class.is_empty() { Origin::Unknown } else { Origin::Input(class.to_owned()) };
        classes.insert(name.to_str_lossy().into_owned(), origin);
        let mut left = children(&item);
        while left > 0 {
            left += children(&next()?);
            left -= 1;
        }
    }
    Ok(classes)
}
