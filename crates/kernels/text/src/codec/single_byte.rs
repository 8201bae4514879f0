//! ASCII, Latin-1 and Windows-1252.

use super::{Codec, Failure, refused_run};
use crate::sink::Sink;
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

/// Copies the ASCII that starts at `input[at]`, a word at a time, and returns where it ends.
#[inline(always)]
fn copy_ascii(sink: &mut Sink<'_>, input: &[u8], mut at: usize) -> usize {
    while let Some(word) = input[at..].first_chunk::<8>() {
        let count = (u64::from_le_bytes(*word) & 0x8080_8080_8080_8080).trailing_zeros() as usize / 8;
        sink.put(*word, count);
        at += count;
        if count < 8 {
            break;
        }
    }
    at
}

pub fn decode(out: &mut Vec<u8>, input: &[u8], mut at: usize, codec: Codec) -> Result<usize, Failure> {
    Sink::over(out, |sink| {
        loop {
            at = copy_ascii(sink, input, at);
            let point = match (codec, input.get(at)) {
                (_, None) => return Ok(at),
                (Codec::Ascii, Some(0x80..)) => None,
                (Codec::Cp1252, Some(byte @ 0x80..0xA0)) => {
                    Some(CP1252[usize::from(byte - 0x80)].into()).filter(|&it| it != 0)
                }
                (_, Some(&byte)) => Some(byte.into()),
            };
            sink.put_char(point.ok_or_else(|| Failure { range: at..at + 1, reason: reason(codec) })?);
            at += 1;
        }
    })
}

#[inline(always)]
fn byte_for(point: u32, codec: Codec) -> Option<u8> {
    match (codec, point) {
        (_, 0..0x80) | (Codec::Latin1, 0..0x100) | (Codec::Cp1252, 0xA0..0x100) => Some(point as u8),
        (Codec::Cp1252, _) => CP1252.iter().position(|&known| u32::from(known) == point).map(|at| 0x80 + at as u8),
        _ => None,
    }
}

pub fn encode(out: &mut Vec<u8>, text: &[u8], mut at: usize, codec: Codec) -> Result<(), Failure> {
    Sink::over(out, |sink| {
        loop {
            at = copy_ascii(sink, text, at);
            let Some((point, len)) = utf8::first(&text[at..]) else { return Ok(()) };
            let refused = || refused_run(text, at, reason(codec), |point| byte_for(point, codec).is_none());
            sink.put([byte_for(point, codec).ok_or_else(refused)?], 1);
            at += len;
        }
    })
}
