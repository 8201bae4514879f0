//! Writes JSON strings.

use montane_text::utf8;

/// Quoting makes text at most this many times longer, the two quotes apart.
pub const ESCAPE_GROWTH: usize = 6;

const ONES: u64 = u64::from_le_bytes([1; 8]);
const HIGH_BITS: u64 = ONES * 0x80;

/// How many bytes of `text` come before a quote, a backslash or a control character. With `ASCII`, anything from DEL
/// on ends them too.
#[inline(always)]
pub fn plain_prefix<const ASCII: bool>(text: &[u8]) -> usize {
    let (words, tail) = text.as_chunks::<8>();
    for (index, word) in words.iter().enumerate() {
        let word = u64::from_le_bytes(*word);
        // A borrow or a carry can flag a byte wrongly, but only above one that is flagged rightly.
        let below = |word: u64, limit: u64| word.wrapping_sub(ONES * limit) & !word;
        let mut special = below(word, 0x20) | below(word ^ (ONES * 0x22), 1) | below(word ^ (ONES * 0x5c), 1);
        if ASCII {
            special |= word | word.wrapping_add(ONES);
        }
        if special & HIGH_BITS != 0 {
            return index * 8 + (special & HIGH_BITS).trailing_zeros() as usize / 8;
        }
    }
    let is_special = |&byte: &u8| matches!(byte, ..0x20 | b'"' | b'\\') || ASCII && byte >= 0x7f;
    words.len() * 8 + tail.iter().position(is_special).unwrap_or(tail.len())
}

/// Appends `text` as a JSON string.
#[inline]
pub fn quote(mut text: &[u8], ensure_ascii: bool, out: &mut Vec<u8>) {
    out.push(b'"');
    loop {
        let plain = if ensure_ascii { plain_prefix::<true>(text) } else { plain_prefix::<false>(text) };
        out.extend_from_slice(&text[..plain]);
        if plain == text.len() {
            break;
        }
        let Some((code, length)) = utf8::first(&text[plain..]) else { break };
        escape(code, out);
        text = text.get(plain + length..).unwrap_or_default();
    }
    out.push(b'"');
}

fn escape(code: u32, out: &mut Vec<u8>) {
    let letter = match code {
        0x08 => b'b',
        0x09 => b't',
        0x0a => b'n',
        0x0c => b'f',
        0x0d => b'r',
        0x22 => b'"',
        0x5c => b'\\',
        0x10000.. => {
            escape(0xd800 | (code - 0x10000) >> 10, out);
            return escape(0xdc00 | code & 0x3ff, out);
        }
        _ => {
            let digit = |shift: u32| b"0123456789abcdef"[(code >> shift & 15) as usize];
            return out.extend_from_slice(&[b'\\', b'u', digit(12), digit(8), digit(4), digit(0)]);
        }
    };
    out.extend_from_slice(&[b'\\', letter]);
}
