//! The stateless East Asian codecs, from tables that `generate_tables.py` writes.
//!
//! A table starts with the length of the code that each byte from 0x80 on begins. Two lists of runs follow, each ended
//! by a zero: how codes decode, then the characters that do not encode as the first code that decodes to them (code
//! zero if they do not encode at all). A run is a count, a first code of three bytes, and a character of two bytes for
//! each successive code, all big-endian. ASCII stands for itself.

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
}

macro_rules! codecs {
    ($($name:literal),*) => {
        [$(Multibyte { name: $name, table: include_bytes!(concat!("multibyte/", $name, ".bin")), index: OnceLock::new() }),*]
    };
}

static CODECS: [Multibyte; 9] =
    codecs!("big5", "cp932", "cp949", "cp950", "euc_jp", "euc_kr", "gb2312", "gbk", "shift_jis");

fn number(bytes: &[u8]) -> u32 {
    bytes.iter().fold(0, |number, &byte| number << 8 | u32::from(byte))
}

/// Consumes a list of runs, and returns its codes with their characters.
fn read_runs(table: &mut &[u8]) -> Vec<(u32, u32)> {
    let mut pairs = Vec::new();
    while let Some(&count @ 1..) = table.split_off_first()
        && let Some(run) = table.split_off(..3 + 2 * usize::from(count))
    {
        pairs.extend((number(&run[..3])..).zip(run[3..].chunks(2).map(number)));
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
            let mut characters = read_runs(&mut runs);
            let mut codes: Vec<_> =
                read_runs(&mut runs).iter().chain(&characters).map(|&(code, point)| (point, code)).collect();
            codes.sort_by_key(|pair| pair.0);
            codes.dedup_by_key(|pair| pair.0);
            characters.sort_by_key(|pair| pair.0);
            Index { characters, codes }
        })
    }

    /// Decodes in the manner of [`super::Codec::decode`].
    pub fn decode(&self, out: &mut Vec<u8>, input: &[u8], mut at: usize, last: bool) -> Result<usize, Failure> {
        while let Some(&lead) = input.get(at) {
            let len = lead.checked_sub(0x80).map_or(1, |high| self.table[usize::from(high)].into());
            let point = match input.get(at..at + len) {
                _ if lead.is_ascii() => Some(lead.into()),
                Some(code) => find(&self.index().characters, number(code)),
                None if last => {
                    return Err(Failure { range: at..input.len(), reason: "incomplete multibyte sequence" });
                }
                None => break,
            };
            utf8::push(out, point.ok_or(Failure { range: at..at + 1, reason: ILLEGAL })?);
            at += len;
        }
        Ok(at)
    }

    /// Encodes in the manner of [`super::Codec::encode`].
    pub fn encode(&self, out: &mut Vec<u8>, text: &[u8], mut at: usize) -> Result<(), Failure> {
        while let Some((point, len)) = utf8::first(&text[at..]) {
            let code = if len == 1 { Some(point) } else { find(&self.index().codes, point).filter(|&code| code != 0) };
            let code = code.ok_or(Failure { range: at..at + len, reason: ILLEGAL })?;
            out.extend_from_slice(&code.to_be_bytes()[(code | 1).leading_zeros() as usize / 8..]);
            at += len;
        }
        Ok(())
    }
}
