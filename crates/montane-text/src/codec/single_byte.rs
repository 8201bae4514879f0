//! ASCII, Latin-1 and Windows-1252.

use super::{Codec, Failure, refused_run};
use crate::utf8;

/// What bytes 0x80 to 0x9F mean in Windows-1252; zero where they are undefined.
const CP1252: [u16; 32] = [
    0x20AC, 0, 0x201A, 0x192, 0x201E, 0x2026, 0x2020, 0x2021, 0x2C6, 0x2030, 0x160, 0x2039, 0x152, 0, 0x17D, 0, 0,
    0x2018, 0x2019, 0x201C, 0x201D, 0x2022, 0x2013, 0x2014, 0x2DC, 0x2122, 0x161, 0x203A, 0x153, 0, 0x17E, 0x178,
];

fn reason(codec: Codec) -> &'static str {
    match codec {
        Codec::Ascii => "ordinal not in range(128)",
        Codec::Latin1 => "ordinal not in range(256)",
        _ => "character maps to <undefined>",
    }
}

/// Copies the ASCII that starts at `input[at]`, and returns where it ends.
fn copy_ascii(out: &mut Vec<u8>, input: &[u8], at: usize) -> usize {
    let end = at + utf8::ascii_prefix(&input[at..]);
    out.extend_from_slice(&input[at..end]);
    end
}

pub fn decode(out: &mut Vec<u8>, input: &[u8], mut at: usize, codec: Codec) -> Result<usize, Failure> {
    loop {
        at = copy_ascii(out, input, at);
        let point = match (codec, input.get(at)) {
            (_, None) => return Ok(at),
            (Codec::Ascii, _) => 0,
            (Codec::Cp1252, Some(byte @ 0x80..0xA0)) => CP1252[usize::from(byte - 0x80)].into(),
            (_, Some(&byte)) => byte.into(),
        };
        if point == 0 {
            return Err(Failure { range: at..at + 1, reason: reason(codec) });
        }
        utf8::push(out, point);
        at += 1;
    }
}

fn byte_for(point: u32, codec: Codec) -> Option<u8> {
    match (codec, point) {
        (_, 0..0x80) | (Codec::Latin1, 0..0x100) | (Codec::Cp1252, 0xA0..0x100) => Some(point as u8),
        (Codec::Cp1252, _) => CP1252.iter().position(|&known| u32::from(known) == point).map(|at| 0x80 + at as u8),
        _ => None,
    }
}

pub fn encode(out: &mut Vec<u8>, text: &[u8], mut at: usize, codec: Codec) -> Result<(), Failure> {
    loop {
        at = copy_ascii(out, text, at);
        let Some((point, len)) = utf8::first(&text[at..]) else { return Ok(()) };
        let refused = || refused_run(text, at, reason(codec), |point| byte_for(point, codec).is_none());
        out.push(byte_for(point, codec).ok_or_else(refused)?);
        at += len;
    }
}
