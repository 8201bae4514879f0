//! The digits of machine integers.

#[inline]
pub fn with_digits<R>(value: i64, read: impl FnOnce(&[u8]) -> R) -> R {
    read(itoa::Buffer::new().format(value).as_bytes())
}

#[inline]
pub fn write_i64(out: &mut Vec<u8>, value: i64) {
    with_digits(value, |digits| out.extend_from_slice(digits));
}

#[inline]
pub fn write_u64(out: &mut Vec<u8>, value: u64) {
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

pub const HEX_DIGITS: &[u8; 16] = b"0123456789abcdef";

/// Appends the low `digits` hexadecimal digits of `value`, in lowercase.
#[inline]
pub fn write_hex(out: &mut Vec<u8>, value: u32, digits: u32) {
    out.extend((0..digits).rev().map(|place| HEX_DIGITS[(value >> (4 * place) & 15) as usize]));
}

#[inline]
pub fn hex_value(byte: u8) -> Option<u8> {
    char::from(byte).to_digit(16).map(|value| value as u8)
}

/// Appends `value` in radix 2, 8, 10 or 16, in lowercase.
#[inline]
pub fn write_radix(out: &mut Vec<u8>, value: u64, radix: u32) {
    if radix == 10 {
        return write_u64(out, value);
    }
    let bits = radix.ilog2();
    let digits = (value | 1).ilog2() / bits + 1;
    out.extend((0..digits).rev().map(|place| HEX_DIGITS[(value >> (bits * place)) as usize & (radix as usize - 1)]));
}
