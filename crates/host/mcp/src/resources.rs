//! The files of a workspace, as a client sees them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use montane_types::Image;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::{ContentBlock, Resource, ResourceContents};
use std::collections::BTreeMap;

const ROOT: &str = "file:///workspace/";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// A result shows no more, and none that is larger. Other files are still resources.
pub const MAX_IMAGES: usize = 8;
pub const MAX_IMAGE_BYTES: usize = 3 << 20;

pub fn listed(name: &str, size: u64) -> Resource {
    Resource::new(format!("{ROOT}{}", utf8_percent_encode(name, ESCAPED)), name).with_size(size)
}

pub fn file_name(uri: &str) -> Option<String> {
    Some(percent_decode_str(uri.strip_prefix(ROOT)?).decode_utf8().ok()?.into_owned())
}

pub fn contents(uri: String, content: Vec<u8>) -> ResourceContents {
    match String::from_utf8(content) {
        Ok(text) => ResourceContents::text(text, uri),
        Err(binary) => ResourceContents::blob(BASE64_STANDARD.encode(binary.as_bytes()), uri)
            .with_mime_type(Image::media_type_of(binary.as_bytes()).unwrap_or("application/octet-stream")),
    }
}

/// Those that were shown, and then the files. A figure that was both saved and shown comes once.
pub fn images<'a>(shown: &'a [Vec<u8>], files: &'a BTreeMap<String, Vec<u8>>) -> impl Iterator<Item = ContentBlock> {
    let image =
        |content| Image::media_type_of(content).map(|kind| ContentBlock::image(BASE64_STANDARD.encode(content), kind));
    let saved = files.values().filter(|file| file.len() <= MAX_IMAGE_BYTES && !shown.contains(file));
    shown.iter().chain(saved).map(Vec::as_slice).filter_map(image).take(MAX_IMAGES)
}
