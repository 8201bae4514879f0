//! Base 64, with the leniency and the messages of `binascii`.

use crate::sink::Sink;

pub const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

const VALUES: [u8; 256] = {
    let mut values = [0xFF; 256];
    let mut value = 0;
    while value < 64 {
        values[DIGITS[value] as usize] = value as u8;
        value += 1;
    }
    values
};

#[inline]
pub fn digit_value(digit: u8) -> Option<u8> {
    Some(VALUES[usize::from(digit)]).filter(|&value| value < 64)
}

/// The four six-bit values of up to three bytes.
#[inline]
pub(super) fn sextets(group: &[u8]) -> [u8; 4] {
    let bits = (0..3).fold(0, |bits, at| bits << 8 | u32::from(group.get(at).copied().unwrap_or(0)));
    let at = |shift: u32| (bits >> shift & 63) as u8;
    [at(18), at(12), at(6), at(0)]
}

pub fn encode(out: &mut Vec<u8>, data: &[u8]) {
    let digits = |group: &[u8]| {
        let [a, b, c, d] = sextets(group);
        [DIGITS[usize::from(a)], DIGITS[usize::from(b)], DIGITS[usize::from(c)], DIGITS[usize::from(d)]]
    };
    let (groups, rest) = data.as_chunks::<3>();
    let start = out.len();
    out.resize(start + 4 * groups.len(), 0);
    out[start..].as_chunks_mut().0.iter_mut().zip(groups).for_each(|(to, group)| *to = digits(group));
    if !rest.is_empty() {
        out.extend(digits(rest).iter().take(rest.len() + 1).chain(b"==").take(4));
    }
}

/// Decodes the groups of four digits that `text` starts with, and gives their length.
#[inline]
fn decode_groups(out: &mut Vec<u8>, text: &[u8]) -> usize {
    let value = |digit: u8| u32::from(VALUES[usize::from(digit)]);
    Sink::over(out, |sink| {
        let mut taken = 0;
        for &[a, b, c, d] in text.as_chunks().0 {
            let (a, b, c, d) = (value(a), value(b), value(c), value(d));
            if a | b | c | d >= 64 {
                break;
            }
            sink.put((a << 26 | b << 20 | c << 14 | d << 8).to_be_bytes(), 3);
            taken += 4;
        }
        taken
    })
}

/// Unless `strict`, what is not base 64 is skipped.
pub fn decode(out: &mut Vec<u8>, text: &[u8], strict: bool) -> Result<(), String> {
    let start = out.len();
    let (mut bits, mut place, mut pads) = (0u32, 0, 0);
    let mut at = 0;
    while let Some(&byte) = text.get(at) {
        if place == 0
            && pads == 0
            && digit_value(byte).is_some()
            && let whole @ 1.. = decode_groups(out, &text[at..])
        {
            at += whole;
            continue;
        }
        at += 1;
        let Some(value) = digit_value(byte) else {
            pads += usize::from(byte == b'=');
            match place {
                _ if !strict || byte == b'=' && place >= 2 && place + pads <= 4 => continue,
                _ if byte != b'=' => return Err("Only base64 data is allowed".into()),
                1 => break,
                _ if at == 1 => return Err("Leading padding not allowed".into()),
                _ => return Err("Excess padding not allowed".into()),
            }
        };
        if strict && pads > 0 {
            return Err(if place + pads == 4 {
                "Excess data after padding"
            } else {
                "Discontinuous padding not allowed"
            }
            .into());
        }
        bits = bits << 6 | u32::from(value);
        if place > 0 {
            out.push((bits >> (6 - 2 * place)) as u8);
        }
        (place, pads) = ((place + 1) % 4, 0);
    }
    match place {
        1 => Err(format!(
            "Invalid base64-encoded string: number of data characters ({}) cannot be 1 more than a multiple of 4",
            (out.len() - start) / 3 * 4 + 1
        )),
        2.. if place + pads < 4 => Err("Incorrect padding".into()),
        _ => Ok(()),
    }
}
