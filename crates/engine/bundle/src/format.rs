//! The layout of a bundle. Dumps need the bundles that they were made with, so later releases read this one too.
//!
//! ```text
//! bundle = header blob*
//! header = "MTNB" version:u32 index:Blob checksum-of-all-blobs:u64      little-endian, of fixed size
//! index  = [WheelEntry]                                                 this and the rest in postcard
//! files  = [FileEntry], sorted by path
//! code   = [bytes of a FunctionEntry], breadth first from the module's body
//! ```

use montane_bytecode::Code;
use serde::{Deserialize, Serialize};
use std::fmt;

pub const MAGIC: [u8; 4] = *b"MTNB";
pub const VERSION: u32 = 1;
pub const HEADER_SIZE: usize = 40;

pub use xxhash_rust::xxh3::xxh3_64 as checksum;

/// A run of the bundle's bytes.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Blob {
    pub start: u64,
    pub size: u64,
    pub checksum: u64,
}

pub struct Header {
    pub version: u32,
    pub index: Blob,
    pub checksum: u64,
}

impl Header {
    pub fn to_bytes(&self) -> Vec<u8> {
        let words = [self.index.start, self.index.size, self.index.checksum, self.checksum].map(u64::to_le_bytes);
        [&MAGIC, &self.version.to_le_bytes(), words.as_flattened()].concat()
    }

    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (version, words) = bytes.strip_prefix(&MAGIC)?.split_first_chunk()?;
        let [start, size, checksum, whole] = words.as_chunks().0.first_chunk()?.map(u64::from_le_bytes);
        Some(Self { version: u32::from_le_bytes(*version), index: Blob { start, size, checksum }, checksum: whole })
    }
}

/// Which wheel something came from. Dumps hold this, so its fields never change.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WheelId {
    /// The distribution's name, in lower case and with `_` between words.
    pub name: String,
    /// As the wheel's file name has it.
    pub version: String,
    /// Of the wheel's file.
    pub sha256: [u8; 32],
}

impl WheelId {
    /// The hash, as pip writes it.
    pub fn hash(&self) -> String {
        self.sha256.iter().fold("sha256:".to_owned(), |text, byte| format!("{text}{byte:02x}"))
    }
}

impl fmt::Display for WheelId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}=={}", self.name, self.version)
    }
}

#[derive(Serialize, Deserialize)]
pub struct WheelEntry {
    pub id: WheelId,
    /// The files and directories at its top. A directory's name ends with a slash.
    pub tops: Vec<String>,
    pub files: Blob,
}

#[derive(Serialize, Deserialize)]
pub struct FileEntry {
    pub path: String,
    pub data: Blob,
    /// For a Python file that compiles.
    pub module: Option<ModuleEntry>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct ModuleEntry {
    pub code: Blob,
    /// The text that the code's spans index. It is the file's own data, unless that needed decoding.
    pub text: Blob,
}

#[derive(Serialize, Deserialize)]
pub struct FunctionEntry {
    /// Its children have this number and those after it.
    pub first_child: u32,
    /// How many free variables each child has.
    pub closures: Vec<u32>,
    /// Without children.
    pub code: Code,
}
