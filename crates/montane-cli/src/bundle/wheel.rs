//! Reading one wheel.

use std::collections::BTreeSet;
use std::io::{Cursor, Read};
use std::path::Path;

use montane_bundle::{BundleWriter, ROOT, WheelId};
use montane_compiler::{Options, compile, decode_source};
use sha2::{Digest, Sha256};
use zip::{CompressionMethod, ZipArchive};

use super::{Outcome, hosted};

/// What a wheel may unpack to.
const MAX_BYTES: usize = 2 << 30;

/// The modules of a wheel, by dotted name.
pub struct Summary {
    pub id: WheelId,
    pub modules: BTreeSet<String>,
    /// They are left out of the bundle.
    pub extensions: BTreeSet<String>,
}

/// Whether a package keeps its tests and stubs, which can be more than half of it.
#[derive(Clone, Copy, PartialEq)]
pub enum Contents {
    Whole,
    Trimmed,
}

pub fn name_and_version(file_name: &str) -> Option<(String, String)> {
    let mut parts = file_name.split('-');
    let (name, version) = parts.next().zip(parts.next())?;
    Some((name.to_lowercase().replace('.', "_"), version.to_owned()))
}

fn identify(file_name: &str, archive: &[u8]) -> Outcome<WheelId> {
    let (name, version) = name_and_version(file_name).ok_or("its name has no version")?;
    Ok(WheelId { name, version, sha256: Sha256::digest(archive).into() })
}

/// Where an installer would put a file among the packages. Scripts, headers and directories have no such place.
fn installed_path(name: &str) -> Outcome<Option<&str>> {
    if name.ends_with('/') {
        return Ok(None);
    }
    if name.split('/').any(|part| matches!(part, "" | "." | "..")) {
        return Err(format!("it has a file outside its folder, {name:?}").into());
    }
    Ok(match name.split_once('/') {
        Some((top, rest)) if top.ends_with(".data") => rest.strip_prefix("purelib/").or(rest.strip_prefix("platlib/")),
        _ => Some(name),
    })
}

fn is_machine_code(path: &str) -> bool {
    path.rsplit('/')
        .next()
        .is_some_and(|name| name.split('.').skip(1).any(|it| matches!(it, "so" | "pyd" | "dll" | "dylib")))
}

/// Whether it is what extensions are built from, or built against.
fn is_for_a_compiler(path: &str) -> bool {
    let suffix = path.rsplit_once('.').map_or("", |(_, suffix)| suffix);
    matches!(suffix, "a" | "lib" | "c" | "cpp" | "h" | "hpp" | "pxd" | "pxi" | "pyx")
}

/// Whether only a standard package's own tests or a type checker would read this file.
fn is_for_developers(path: &str) -> bool {
    path.ends_with(".pyi") || path.split('/').any(|part| matches!(part, "tests" | "conftest.py"))
}

fn module_name(path: &str) -> String {
    let stem = path.split_once('.').map_or(path, |(stem, _)| stem);
    stem.strip_suffix("/__init__").unwrap_or(stem).replace('/', ".")
}

fn unpack<R: Read>(mut file: zip::read::ZipFile<'_, R>, room: usize) -> Outcome<Vec<u8>> {
    if file.size() > room as u64 {
        return Err(format!("it unpacks to more than {MAX_BYTES} bytes").into());
    }
    let mut packed = Vec::new();
    file.read_to_end(&mut packed)?;
    let content = match file.compression() {
        CompressionMethod::STORE => Some(packed),
        _ => miniz_oxide::inflate::decompress_to_vec_with_limit(&packed, file.size() as usize).ok(),
    };
    let whole = content.filter(|content| crc32fast::hash(content) == file.crc32());
    Ok(whole.ok_or_else(|| format!("{} is damaged", file.name()))?)
}

/// A Python file that does not compile is kept as data. Importing it raises its `SyntaxError`.
pub fn add(path: &Path, file_name: &str, contents: Contents, bundle: &mut BundleWriter) -> Outcome<Summary> {
    let bytes = std::fs::read(path)?;
    let mut summary =
        Summary { id: identify(file_name, &bytes)?, modules: BTreeSet::new(), extensions: BTreeSet::new() };
    let (mut archive, mut wheel, mut room) = (ZipArchive::new(Cursor::new(bytes))?, bundle.wheel(), MAX_BYTES);
    let (is_hosted, is_pure) = (hosted::find(&summary.id).is_some(), file_name.ends_with("-any.whl"));
    for number in 0..archive.len() {
        let file = archive.by_index_raw(number)?;
        let Some(path) = installed_path(file.name())?.map(str::to_owned) else { continue };
        if is_machine_code(&path) {
            // A folder such as `pillow.libs` holds libraries that extensions link, and no module.
            let is_module = path.rsplit_once('/').is_none_or(|(folder, _)| !folder.contains('.'));
            summary.extensions.extend(is_module.then(|| module_name(&path)));
            continue;
        }
        if (!is_pure && is_for_a_compiler(&path)) || (contents == Contents::Trimmed && is_for_developers(&path)) {
            continue;
        }
        let (content, filename) = (unpack(file, room)?, format!("{ROOT}/{path}"));
        let content = if is_hosted { hosted::patched(&path, content)? } else { content };
        room -= content.len().min(room);
        let compiled = path.ends_with(".py").then(|| {
            summary.modules.insert(module_name(&path));
            decode_source(&content, &filename).and_then(|text| compile(&text, &filename, Options::default())).ok()
        });
        wheel.add(&path, &content, compiled.flatten().as_deref());
    }
    wheel.finish(summary.id.clone());
    Ok(summary)
}
