//! Checking and splitting the paths of a program.

use montane_types::{Errno, NAME_MAX, PATH_MAX};

use crate::error::FsResult;

/// Refuses what Linux would, including in components that a later `..` removes.
pub(crate) fn validate(path: &[u8]) -> FsResult<()> {
    if path.len() > PATH_MAX || path.len() > NAME_MAX && components(path).any(|name| name.len() > NAME_MAX) {
        Err(Errno::ENAMETOOLONG.into())
    } else if path.contains(&0) {
        Err(Errno::EINVAL.into())
    } else {
        Ok(())
    }
}

pub(crate) fn components(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|name| !name.is_empty())
}

/// Splits a relative path into its directory and its last name.
pub(crate) fn split_name(path: &[u8]) -> (&[u8], &[u8]) {
    match path.iter().rposition(|&byte| byte == b'/') {
        Some(slash) => (&path[..slash], &path[slash + 1..]),
        None => (b"", path),
    }
}

/// `path` relative to `directory`, if it is that or lies below it.
pub(crate) fn below<'a>(path: &'a [u8], directory: &[u8]) -> Option<&'a [u8]> {
    match path.strip_prefix(directory.strip_suffix(b"/").unwrap_or(directory))? {
        [] => Some(b""),
        [b'/', rest @ ..] => Some(rest),
        _ => None,
    }
}
