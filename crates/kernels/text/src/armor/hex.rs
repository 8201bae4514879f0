//! Two hexadecimal digits for each byte.

use crate::Alphabet;
use crate::number::hex_value;

/// A `separator` stands between groups of `group` bytes, counted from the right, or from the left if it is negative.
pub fn encode(out: &mut Vec<u8>, data: &[u8], separator: Option<u8>, group: isize) {
    let digit = |value: u8| value + if value < 10 { b'0' } else { b'a' - 10 };
    let digits = |byte: &u8| [digit(byte >> 4), digit(byte & 15)];
    let Some(separator) = separator.filter(|_| group != 0 && !data.is_empty()) else {
        let start = out.len();
        out.resize(start + 2 * data.len(), 0);
        return out[start..].as_chunks_mut().0.iter_mut().zip(data).for_each(|(pair, byte)| *pair = digits(byte));
    };
    let size = group.unsigned_abs();
    let (first, rest) = data.split_at(if group > 0 { (data.len() - 1) % size + 1 } else { size.min(data.len()) });
    out.extend(first.iter().flat_map(digits));
    for chunk in rest.chunks(size) {
        out.push(separator);
        out.extend(chunk.iter().flat_map(digits));
    }
}

pub fn byte_value(high: u8, low: u8) -> Option<u8> {
    Some(hex_value(high)? << 4 | hex_value(low)?)
}

pub fn decode(out: &mut Vec<u8>, text: &[u8]) -> Result<(), String> {
    let (pairs, []) = text.as_chunks() else { return Err("Odd-length string".into()) };
    // Without a branch, this is done by vector instructions.
    let value = |digit: u8| (digit & 15) + 9 * (digit >> 6 & 1);
    if !text.iter().fold(true, |all, digit| all & digit.is_ascii_hexdigit()) {
        return Err("Non-hexadecimal digit found".into());
    }
    out.extend(pairs.iter().map(|&[high, low]| value(high) << 4 | value(low)));
    Ok(())
}

/// `bytes.fromhex`, which allows whitespace between bytes and fails with a `ValueError`.
pub fn decode_spaced(out: &mut Vec<u8>, text: &[u8]) -> Result<(), String> {
    let bad = |at: usize| format!("non-hexadecimal number found in fromhex() arg at position {at}");
    let mut digits = text.iter().copied().enumerate();
    while let Some((at, high)) = digits.find(|&(_, byte)| !Alphabet::Bytes.is_space(byte.into())) {
        hex_value(high).ok_or_else(|| bad(at))?;
        let (at, low) = digits.next().ok_or("fromhex() arg must contain an even number of hexadecimal digits")?;
        out.push(byte_value(high, low).ok_or_else(|| bad(at))?);
    }
    Ok(())
}
