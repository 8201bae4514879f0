//! Numbers of one to eight bytes.

#[inline]
pub fn read_unsigned(bytes: &[u8], big_endian: bool) -> u64 {
    let append = |bits: u64, &byte: &u8| bits << 8 | u64::from(byte);
    match (bytes.as_array(), bytes.as_array()) {
        _ if big_endian => bytes.iter().fold(0, append),
        (Some(&eight), _) => u64::from_le_bytes(eight),
        (_, Some(&four)) => u32::from_le_bytes(four).into(),
        _ => bytes.iter().rev().fold(0, append),
    }
}

#[inline]
pub fn read_signed(bytes: &[u8], big_endian: bool) -> i64 {
    let unused = 64 - 8 * bytes.len().clamp(1, 8);
    (read_unsigned(bytes, big_endian) << unused).cast_signed() >> unused
}

/// Fills `bytes` with the low bytes of `bits`.
#[inline]
pub fn write(bytes: &mut [u8], bits: u64, big_endian: bool) {
    match bytes.len() {
        8 => bytes.copy_from_slice(&bits.to_le_bytes()),
        4 => bytes.copy_from_slice(&(bits as u32).to_le_bytes()),
        _ => bytes.iter_mut().zip(bits.to_le_bytes()).for_each(|(to, from)| *to = from),
    }
    if big_endian {
        bytes.reverse();
    }
}

/// The least and greatest integers of `size` bytes.
#[inline]
pub fn int_range(size: usize, signed: bool) -> std::ops::RangeInclusive<i128> {
    let count = 1i128 << (8 * size.clamp(1, 8));
    if signed { -count / 2..=count / 2 - 1 } else { 0..=count - 1 }
}

/// The IEEE 754 float of two, four or eight bytes.
#[inline]
pub fn read_float(bytes: &[u8], big_endian: bool) -> f64 {
    let bits = read_unsigned(bytes, big_endian);
    match bytes.len() {
        2 => {
            let (exponent, fraction) = (bits >> 10 & 31, bits & 0x3FF);
            let magnitude = match exponent {
                0 => (fraction as f64 / f64::from(1 << 24)).to_bits(),
                31 => 0x7FF << 52 | fraction << 42,
                _ => (exponent + 1008) << 52 | fraction << 42,
            };
            f64::from_bits(bits >> 15 << 63 | magnitude)
        }
        4 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of the nearest float of `size` bytes, or `None` if a finite `value` is too large for it.
#[inline]
pub fn float_bits(value: f64, size: usize) -> Option<u64> {
    match size {
        2 => {
            let bits = value.to_bits();
            let magnitude = if value.is_finite() {
                let exponent = ((bits >> 52 & 0x7FF) as i32 - 1023).clamp(-14, 16);
                // A fraction that rounds up to 2048 carries into the exponent, as it should.
                let fraction = (value.abs() * 2f64.powi(10 - exponent)).round_ties_even() as u16;
                Some((((exponent + 14) as u64) << 10) + u64::from(fraction)).filter(|&half| half < 0x7C00)?
            } else {
                0x7C00 | (bits >> 42 & 0x3FF).max(value.is_nan().into())
            };
            Some(bits >> 63 << 15 | magnitude)
        }
        4 => ((value as f32).is_finite() == value.is_finite()).then(|| (value as f32).to_bits().into()),
        _ => Some(value.to_bits()),
    }
}
