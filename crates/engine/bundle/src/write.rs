//! Making a bundle. The same files always give the same bytes.

use crate::WheelId;
use crate::format::{Blob, FileEntry, FunctionEntry, HEADER_SIZE, Header, ModuleEntry, VERSION, WheelEntry, checksum};
use montane_bytecode::{Code, Unit};
use serde::Serialize;
use std::collections::{BTreeMap, BTreeSet};

/// Gathers wheels into a bundle.
pub struct BundleWriter {
    bytes: Vec<u8>,
    wheels: Vec<WheelEntry>,
}

/// Gathers the files of one wheel.
pub struct WheelWriter<'a> {
    bundle: &'a mut BundleWriter,
    files: BTreeMap<String, FileEntry>,
    /// It follows the wheel's files, so that an import maps no pages of source text beside it.
    code: Vec<u8>,
}

fn encoded(value: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(value).expect("plain data serialises into a vector")
}

fn append(all: &mut Vec<u8>, bytes: &[u8]) -> Blob {
    let blob = Blob { start: all.len() as u64, size: bytes.len() as u64, checksum: checksum(bytes) };
    all.extend_from_slice(bytes);
    blob
}

fn functions(body: &Code) -> Vec<Vec<u8>> {
    let (mut queue, mut entries) = (vec![body], Vec::new());
    while let Some(&code) = queue.get(entries.len()) {
        entries.push(encoded(&FunctionEntry {
            first_child: queue.len() as u32,
            closures: code.children.iter().map(|child| child.free_names.len() as u32).collect(),
            code: Code { children: Box::default(), ..code.clone() },
        }));
        queue.extend(code.children.iter().map(|child| &**child));
    }
    entries
}

impl Default for BundleWriter {
    fn default() -> Self {
        Self { bytes: vec![0; HEADER_SIZE], wheels: Vec::new() }
    }
}

impl BundleWriter {
    fn blob(&mut self, bytes: &[u8]) -> Blob {
        append(&mut self.bytes, bytes)
    }

    /// Begins a wheel, which is added by [`WheelWriter::finish`].
    pub fn wheel(&mut self) -> WheelWriter<'_> {
        WheelWriter { bundle: self, files: BTreeMap::new(), code: Vec::new() }
    }

    /// The bundle's bytes.
    pub fn finish(mut self) -> Vec<u8> {
        let index = self.blob(&encoded(&self.wheels));
        let header = Header { version: VERSION, index, checksum: checksum(&self.bytes[HEADER_SIZE..]) };
        self.bytes[..HEADER_SIZE].copy_from_slice(&header.to_bytes());
        self.bytes
    }
}

impl WheelWriter<'_> {
    /// Adds a file, with its code if it is a module. `path` is relative, with `/` between plain names.
    pub fn add(&mut self, path: &str, content: &[u8], compiled: Option<&Unit>) {
        let data = self.bundle.blob(content);
        let module = compiled.map(|unit| {
            let text = unit.source.text.as_bytes();
            let text = if text == content { data } else { self.bundle.blob(text) };
            ModuleEntry { code: append(&mut self.code, &encoded(&functions(&unit.code))), text }
        });
        self.files.insert(path.to_owned(), FileEntry { path: path.to_owned(), data, module });
    }

    /// Adds the wheel to its bundle.
    pub fn finish(mut self, id: WheelId) {
        let start = self.bundle.blob(&self.code).start;
        self.files.values_mut().flat_map(|file| &mut file.module).for_each(|module| module.code.start += start);
        let tops: BTreeSet<_> = self.files.keys().filter_map(|path| path.split_inclusive('/').next()).collect();
        let files = self.bundle.blob(&encoded(&self.files.values().collect::<Vec<_>>()));
        self.bundle.wheels.push(WheelEntry { id, tops: tops.into_iter().map(str::to_owned).collect(), files });
    }
}
