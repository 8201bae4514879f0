//! Between the paths of a program and the names of the host.

use std::borrow::Cow;
use std::ffi::OsStr;
use std::path::Path;

use montane_types::Errno;

use crate::error::FsResult;

/// A path within a mount, as the host spells it.
pub(crate) fn to_host(path: &[u8]) -> FsResult<Cow<'_, Path>> {
    match str::from_utf8(path) {
        Ok("") => Ok(Path::new(".").into()),
        // Windows reads these as a separator and as a drive or stream.
        Ok(text) if cfg!(windows) && text.contains(['\\', ':']) => Err(Errno::EINVAL.into()),
        Ok(text) => Ok(Path::new(text).into()),
        Err(_) => unescape(path).map(Cow::Owned),
    }
}

#[cfg(unix)]
fn unescape(path: &[u8]) -> FsResult<std::path::PathBuf> {
    use std::os::unix::ffi::OsStringExt;
    let mut bytes = Vec::with_capacity(path.len());
    for point in montane_text::glob::code_points(path) {
        match char::from_u32(point) {
            Some(c) => bytes.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            None if (0xDC80..=0xDCFF).contains(&point) => bytes.push(point as u8),
            None => return Err(Errno::EILSEQ.into()),
        }
    }
    Ok(std::ffi::OsString::from_vec(bytes).into())
}

#[cfg(not(unix))]
fn unescape(_: &[u8]) -> FsResult<std::path::PathBuf> {
    Err(Errno::EILSEQ.into())
}

/// A name or relative path of the host, decoded with `surrogateescape`.
pub(crate) fn from_host(name: &OsStr) -> Vec<u8> {
    let mut text = Vec::with_capacity(name.len());
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        text.extend(chunk.valid().bytes().map(|byte| if cfg!(windows) && byte == b'\\' { b'/' } else { byte }));
        for byte in chunk.invalid() {
            text.extend_from_slice(&[0xED, 0xB0 | byte >> 6, 0x80 | byte & 0x3F]);
        }
    }
    text
}
