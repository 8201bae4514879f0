//! Validation walks a shared part once for each place that holds it, so sharing could make it endless.

use montane_types::{Item, Packed, PackedError, Reader};

use crate::Refusal;

/// Unshared, the arguments may have this many parts, or [`PARTS_PER_BYTE`] for each byte if that is more.
const FREE_PARTS: u64 = 1 << 20;
const PARTS_PER_BYTE: u64 = 8;
/// Reading this much of a string or a number counts as one part.
const BYTES_PER_PART: usize = 64;

/// Refuses arguments on [`Wire::Native`](crate::Wire::Native) that repeat their parts too often to be validated.
pub fn check_arguments(arguments: &Packed) -> Result<(), Refusal> {
    let most = FREE_PARTS.max(PARTS_PER_BYTE * arguments.as_bytes().len() as u64);
    let parts = count(&mut arguments.reader(), &mut Vec::new());
    let parts = parts.and_then(|parts| if parts > most { Err(PackedError::TooManyAliases) } else { Ok(parts) });
    parts.map(drop).map_err(|error| Refusal(error.to_string()))
}

fn count(reader: &mut Reader<'_>, slots: &mut Vec<u64>) -> Result<u64, PackedError> {
    let of_bytes = |bytes: &[u8]| Ok(1 + (bytes.len() / BYTES_PER_PART) as u64);
    let children = match reader.item()? {
        Item::Ref(slot) => return slots.get(slot).copied().ok_or(PackedError::BadReference),
        Item::Define => {
            // Until its value is read, a reference to this slot closes a cycle.
            let slot = slots.len();
            slots.push(u64::MAX);
            return count(reader, slots).inspect(|&parts| slots[slot] = parts);
        }
        Item::Str(text) => return of_bytes(text.as_bytes()),
        Item::Bytes(bytes) | Item::ByteArray(bytes) | Item::BigInt { magnitude: bytes, .. } => return of_bytes(bytes),
        Item::List(len) | Item::Tuple(len) | Item::Set(len) | Item::FrozenSet(len) => len,
        Item::Dict(len) => 2 * len,
        Item::Record(kind) => kind.fields().len(),
        _ => return Ok(1),
    };
    reader.enter()?;
    let parts = (0..children).try_fold(1u64, |parts, _| Ok(parts.saturating_add(count(reader, slots)?)));
    reader.leave();
    parts
}
