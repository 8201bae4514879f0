//! What surrounds the body of a dump: magic, format and length before it, and the versions of its types and a checksum
//! after.

use xxhash_rust::xxh3::xxh3_64;

use super::LoadError;
use super::version::Versions;

const MAGIC: &[u8; 4] = b"MNTN";
/// The format that this release writes. It reads every earlier one.
pub const FORMAT: u8 = 2;
const LENGTH_AT: usize = MAGIC.len() + 1;
const LENGTH_BYTES: usize = 5;
const HEADER_BYTES: usize = LENGTH_AT + LENGTH_BYTES;
const CHECKSUM_BYTES: usize = 8;

/// A header for a body to follow.
pub fn unsealed() -> Vec<u8> {
    [&MAGIC[..], &[FORMAT], &[0; LENGTH_BYTES]].concat()
}

/// Ends a body that holds only plain data.
pub fn seal(dump: Vec<u8>) -> Vec<u8> {
    seal_with_versions(dump, &Versions::default())
}

/// The list follows the body, since only writing the body shows which types it holds.
pub(super) fn seal_with_versions(mut dump: Vec<u8>, versions: &Versions) -> Vec<u8> {
    let list = versions.encode();
    dump.extend(&list);
    dump.extend(u16::try_from(list.len()).expect("the names of all saved types are shorter").to_le_bytes());
    dump.extend([0; CHECKSUM_BYTES]);
    reseal(&mut dump);
    dump
}

/// Sets the length and the checksum to match the bytes, as a forger would: for testing the loader.
pub fn reseal(dump: &mut [u8]) {
    let length = (dump.len() as u64).to_le_bytes();
    if let Some((covered, checksum)) = dump.split_last_chunk_mut().filter(|(covered, _)| covered.len() >= HEADER_BYTES)
    {
        covered[LENGTH_AT..HEADER_BYTES].copy_from_slice(&length[..LENGTH_BYTES]);
        *checksum = xxh3_64(covered).to_le_bytes();
    }
}

/// The body of an intact dump.
pub fn open(dump: &[u8]) -> Result<&[u8], LoadError> {
    open_with_versions(dump).map(|(body, _)| body)
}

fn split_versions(rest: &[u8]) -> Result<(&[u8], Versions), LoadError> {
    let split = |(rest, length): (&[u8], &[u8; 2])| rest.len().checked_sub(u16::from_le_bytes(*length).into());
    let at = rest.split_last_chunk().and_then(split);
    let at = at.ok_or_else(|| LoadError::Invalid("the list of versions reaches past the start".into()))?;
    Versions::decode(&rest[at..rest.len() - 2]).map(|versions| (&rest[..at], versions)).map_err(|error| *error)
}

pub(crate) fn open_with_versions(dump: &[u8]) -> Result<(&[u8], Versions), LoadError> {
    if !dump.starts_with(&MAGIC[..MAGIC.len().min(dump.len())]) {
        return Err(LoadError::Foreign);
    }
    let split = dump.split_last_chunk::<CHECKSUM_BYTES>().filter(|(covered, _)| covered.len() >= HEADER_BYTES);
    let (covered, checksum) = split.ok_or(LoadError::Truncated)?;
    let mut length = [0; 8];
    length[..LENGTH_BYTES].copy_from_slice(&covered[LENGTH_AT..HEADER_BYTES]);
    match (xxh3_64(covered).to_le_bytes() == *checksum, covered[MAGIC.len()]) {
        (false, _) if u64::from_le_bytes(length) > dump.len() as u64 => Err(LoadError::Truncated),
        (false, _) => Err(LoadError::Damaged),
        (true, 0) => Err(LoadError::Foreign),
        (true, 1) => Ok((&covered[HEADER_BYTES..], Versions::default())),
        (true, FORMAT) => split_versions(&covered[HEADER_BYTES..]),
        (true, newer) => Err(LoadError::Newer(newer)),
    }
}
