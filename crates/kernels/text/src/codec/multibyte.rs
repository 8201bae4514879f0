//! The stateless East Asian codecs, from tables that `generate_tables.py` writes.
//!
//! A table starts with the length of the code that each byte from 0x80 on begins. Two lists of runs follow, each ended
//! by a zero: how codes decode, then the characters that do not encode as the first code that decodes to them (code
//! zero if they do not encode at all). A run is a count, a first code of three bytes, and a character of two bytes for
//! each successive code, all big-endian. ASCII stands for itself, unless the table has it.
//!
//! Some tables have a third list, whose entries take four bytes: a character beyond U+FFFF, or a letter and a mark.
//! That of `gb18030` has a fourth, of where each run starts among its [longer codes](long_codes).

mod long_codes;

use std::sync::OnceLock;

use super::Failure;
use crate::utf8;

const ILLEGAL: &str = "illegal multibyte sequence";

pub struct Multibyte {
    pub name: &'static str,
    table: &'static [u8],
    /// Built on first use, once for the process.
    index: OnceLock<Index>,
}

/// Pairs in the order of their first member.
struct Index {
    characters: Vec<(u32, u32)>,
    codes: Vec<(u32, u32)>,
    four_byte_runs: Vec<(u32, u32)>,
    has_pairs: bool,
}

/// A greater number is two characters, of 16 bits each.
const LAST_CHARACTER: u32 = char::MAX as u32;

macro_rules! codecs {
    ($($name:literal),*) => {
        [$(Multibyte { name: $name, table: include_bytes!(concat!("multibyte/", $name, ".bin")), index: OnceLock::new() }),*]
    };
}

static CODECS: [Multibyte; 16] = codecs!(
    "big5",
    "big5hkscs",
    "cp932",
    "cp949",
    "cp950",
    "euc_jis_2004",
    "euc_jisx0213",
    "euc_jp",
    "euc_kr",
    "gb18030",
    "gb2312",
    "gbk",
    "johab",
    "shift_jis",
    "shift_jis_2004",
    "shift_jisx0213"
);

fn number(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte))
}

/// Consumes a list of runs, and returns its codes with their characters.
fn read_runs(table: &mut &[u8], width: usize) -> Vec<(u32, u32)> {
    let mut pairs = Vec::new();
    while let Some(&count @ 1..) = table.split_off_first()
        && let Some(run) = table.split_off(..3 + width * usize::from(count))
    {
        pairs.extend((number(&run[..3])..).zip(run[3..].chunks(width).map(number)));
    }
    pairs
}

fn find(pairs: &[(u32, u32)], key: u32) -> Option<u32> {
    pairs.binary_search_by_key(&key, |pair| pair.0).ok().map(|at| pairs[at].1)
}

impl Multibyte {
    pub fn named(name: &str) -> Option<&'static Self> {
        CODECS.iter().find(|codec| codec.name == name)
    }

    fn index(&self) -> &Index {
        self.index.get_or_init(|| {
            let mut runs = &self.table[128..];
            let [mut characters, one_way, wide, four_byte_runs] = [2, 2, 4, 2].map(|width| read_runs(&mut runs, width));
            let has_pairs = wide.iter().any(|&(_, point)| point > LAST_CHARACTER);
            characters.extend(wide);
            let mut codes: Vec<_> = one_way.iter().chain(&characters).map(|&(code, point)| (point, code)).collect();
            codes.sort_by_key(|pair| pair.0);
            codes.dedup_by_key(|pair| pair.0);
            characters.sort_by_key(|pair| pair.0);
            Index { characters, codes, four_byte_runs, has_pairs }
        })
    }

    /// The length of the code that `input` starts with, as far as it shows.
    fn code_len(&self, input: &[u8]) -> usize {
        match input {
            [0x80..=0xff, b'0'..=b'9', ..] if self.name == "gb18030" => 4,
            [0xa4, 0xd4, ..] if self.name == "euc_kr" => 8,
            [lead @ 0x80..=0xff, ..] => self.table[usize::from(lead - 0x80)].into(),
            _ => 1,
        }
    }

    fn character(&self, code: &[u8]) -> Option<u32> {
        let index = self.index();
        match *code {
            [ascii @ (b'\\' | b'~')] => find(&index.characters, ascii.into()).or(Some(ascii.into())),
            [ascii @ ..0x80] => Some(ascii.into()),
            [a, b, c, d] => long_codes::from_four_bytes([a, b, c, d], &index.four_byte_runs),
            [_, _, _, _, ..] => long_codes::from_letters(code),
            _ => find(&index.characters, number(code)),
        }
    }

    /// Decodes in the manner of [`super::Codec::decode`].
    pub fn decode(&self, out: &mut Vec<u8>, input: &[u8], mut at: usize, last: bool) -> Result<usize, Failure> {
        while at < input.len() {
            let code = match input[at..].get(..self.code_len(&input[at..])) {
                Some(code) => code,
                None if last => {
                    return Err(Failure { range: at..input.len(), reason: "incomplete multibyte sequence" });
                }
                None => break,
            };
            match self.character(code).ok_or(Failure { range: at..at + 1, reason: ILLEGAL })? {
                point @ ..=LAST_CHARACTER => utf8::push(out, point),
                pair => [pair >> 16, pair & 0xffff].into_iter().for_each(|point| utf8::push(out, point)),
            }
            at += code.len();
        }
        Ok(at)
    }

    /// The code of a character, or of it and the mark that `rest` starts with, and how much of `rest` that takes.
    fn code(&self, point: u32, rest: &[u8]) -> Option<(u64, usize)> {
        let index = self.index();
        let listed = |point| find(&index.codes, point).filter(|&code| code != 0).map(u64::from);
        if index.has_pairs
            && let (0x11..=0xffff, Some((mark @ ..=0xffff, len))) = (point, utf8::first(rest))
            && let Some(code) = listed(point << 16 | mark)
        {
            return Some((code, len));
        }
        let unlisted = || match self.name {
            _ if point < 0x80 => Some(point.into()),
            "gb18030" => long_codes::to_four_bytes(point, &index.four_byte_runs),
            "euc_kr" => long_codes::to_letters(point),
            _ => None,
        };
        let is_plain = point < 0x80 && find(&index.characters, point).is_none();
        listed(point).filter(|_| !is_plain).or_else(unlisted).map(|code| (code, 0))
    }

    /// Encodes in the manner of [`super::Codec::encode`].
    pub fn encode(&self, out: &mut Vec<u8>, text: &[u8], mut at: usize) -> Result<(), Failure> {
        while let Some((point, len)) = utf8::first(&text[at..]) {
            let found = match text[at] {
                plain @ ..0x80 if !matches!(plain, b'\\' | b'~') => Some((plain.into(), 0)),
                _ => self.code(point, &text[at + len..]),
            };
            let (code, more) = found.ok_or(Failure { range: at..at + len, reason: ILLEGAL })?;
            out.extend_from_slice(&code.to_be_bytes()[(code | 1).leading_zeros() as usize / 8..]);
            at += len + more;
        }
        Ok(())
    }
}
