//! The files of a workspace, as a client sees them.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::model::{ContentBlock, Resource, ResourceContents};
use std::collections::BTreeMap;

const ROOT: &str = "file:///workspace/";
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

/// The formats that models read, by how their files start.
const IMAGES: [(&[u8], &str); 2] = [(b"\x89PNG\r\n\x1a\n", "image/png"), (b"\xff\xd8\xff", "image/jpeg")];

/// A result shows no more, and none that is larger. The others are still resources.
const MAX_IMAGES: usize = 8;
const MAX_IMAGE_BYTES: usize = 3 << 20;

fn image_type(content: &[u8]) -> Option<&'static str> {
    IMAGES.iter().find(|(start, _)| content.starts_with(start)).map(|(_, kind)| *kind)
}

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
            .with_mime_type(image_type(binary.as_bytes()).unwrap_or("application/octet-stream")),
    }
}

pub fn images(files: &BTreeMap<String, Vec<u8>>) -> impl Iterator<Item = ContentBlock> {
    let image = |content| image_type(content).map(|kind| ContentBlock::image(BASE64_STANDARD.encode(content), kind));
    files.values().map(Vec::as_slice).filter(|it| it.len() <= MAX_IMAGE_BYTES).filter_map(image).take(MAX_IMAGES)
}
