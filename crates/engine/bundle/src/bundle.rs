//! One bundle, and checked reads from it.

use crate::format::{Blob, HEADER_SIZE, Header, VERSION, WheelEntry, checksum};
use bytes::Bytes;
use serde::de::DeserializeOwned;
use std::fmt;
use std::ops::Range;
use std::sync::Arc;

/// Why a bundle cannot be used, and what to do about it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BundleError(pub String);

impl fmt::Display for BundleError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for BundleError {}

/// Where the bytes of a bundle are.
pub trait Storage: Send + Sync {
    /// The part of `range` that there is. An error says why the bytes are out of reach.
    fn read(&self, range: Range<u64>) -> Result<Bytes, String>;
}

impl Storage for Bytes {
    fn read(&self, range: Range<u64>) -> Result<Bytes, String> {
        let [start, end] = [range.start, range.end].map(|at| at.min(self.len() as u64) as usize);
        Ok(self.slice(start..end))
    }
}

/// A bundle, of which nothing has to have been read.
#[derive(Clone)]
pub struct Bundle {
    name: Arc<str>,
    storage: Arc<dyn Storage>,
    /// The wheels that it may hold, in the form of pip's requirements.
    lock: Option<&'static str>,
}

impl Bundle {
    /// Errors call it `name`.
    pub fn new(name: &str, storage: impl Storage + 'static) -> Self {
        Self { name: name.into(), storage: Arc::new(storage), lock: None }
    }

    /// The same bundle, to be refused if the hash of one of its wheels is not in `lock`.
    #[must_use]
    pub fn locked_to(self, lock: &'static str) -> Self {
        Self { lock: Some(lock), ..self }
    }

    fn error(&self, problem: impl fmt::Display) -> BundleError {
        BundleError(format!("the bundle {} {problem}", self.name))
    }

    pub(crate) fn damage(&self) -> BundleError {
        self.error("is damaged or cut short: build it again with `montane bundle`")
    }

    fn bytes(&self, range: Range<u64>) -> Result<Bytes, BundleError> {
        self.storage.read(range).map_err(|reason| self.error(format_args!("cannot be read: {reason}")))
    }

    pub(crate) fn read(&self, blob: Blob) -> Result<Bytes, BundleError> {
        let bytes = self.bytes(blob.start..blob.start.saturating_add(blob.size))?;
        if checksum(&bytes) == blob.checksum { Ok(bytes) } else { Err(self.damage()) }
    }

    pub(crate) fn decode<T: DeserializeOwned>(&self, blob: Blob) -> Result<T, BundleError> {
        postcard::from_bytes(&self.read(blob)?).map_err(|_| self.damage())
    }

    fn header(&self) -> Result<Header, BundleError> {
        match Header::parse(&self.bytes(0..HEADER_SIZE as u64)?) {
            Some(header) if header.version == VERSION => Ok(header),
            Some(Header { version, .. }) => {
                Err(self.error(format_args!("is damaged, or needs a newer montane for format {version}")))
            }
            None => Err(self.error("is damaged, or is no bundle: `montane bundle` makes one from wheels")),
        }
    }

    pub(crate) fn index(&self) -> Result<Vec<WheelEntry>, BundleError> {
        let wheels: Vec<WheelEntry> = self.decode(self.header()?.index)?;
        match wheels.iter().find(|wheel| self.lock.is_some_and(|lock| !lock.contains(&wheel.id.hash()))) {
            None => Ok(wheels),
            Some(WheelEntry { id, .. }) => Err(self.error(format_args!(
                "holds a wheel of {id} whose hash differs from the lock of this release: run `montane bundle --standard`"
            ))),
        }
    }

    /// Reads all of it, to find damage now that would otherwise be found by the import that meets it.
    pub fn check(&self) -> Result<(), BundleError> {
        self.read(Blob { start: HEADER_SIZE as u64, size: u64::MAX, checksum: self.header()?.checksum })?;
        self.index().map(drop)
    }
}
