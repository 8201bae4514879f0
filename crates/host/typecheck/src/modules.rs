//! The modules that a feed imports: bundled, the host's, or files.

use crate::outline::{Import, Outline};
use crate::source::{Source, is_identifier};
use montane_types::{MontyObject, Packed};
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;
use std::sync::Arc;

/// The source of a larger module is not worth the time, or the room in a dump.
const MAX_MODULE_BYTES: usize = 512 << 10;

/// Bundled modules that are only attributes of another, which puts them in `sys.modules`.
const ATTRIBUTE_MODULES: [&str; 5] =
    ["os.path", "pyexpat.errors", "pyexpat.model", "xml.parsers.expat.errors", "xml.parsers.expat.model"];

/// The interpreter's own modules.
#[derive(Clone, Copy)]
pub struct Library(pub fn(&str) -> bool);

impl Library {
    pub fn has(self, module: &str) -> bool {
        self.0(module) || ATTRIBUTE_MODULES.contains(&module)
    }
}

/// Whether CPython has this module, whatever the interpreter has.
pub fn is_in_typeshed(module: &str) -> bool {
    let stem = format!("stdlib/{}", module.replace('.', "/"));
    [".pyi", "/__init__.pyi"].iter().any(|end| ty_vendored::file_system().exists(&*format!("{stem}{end}")))
}

/// A module that is not bundled. Dumps hold this, so it only grows at the end.
#[derive(Clone, Serialize, Deserialize)]
pub enum Module {
    Absent,
    /// It may have any attribute, and any submodule.
    Opaque,
    Host {
        stubs: Option<Arc<Source>>,
        attributes: Vec<String>,
    },
    File {
        path: String,
        is_package: bool,
        source: Arc<Source>,
    },
}

/// By dotted name.
pub type Modules = BTreeMap<String, Module>;

impl Module {
    /// The entries of a reply to `import_stubs`.
    pub fn of_host(reply: &Packed) -> Vec<(String, Self)> {
        let entry = |(name, description): &(MontyObject, MontyObject)| {
            let [stubs, attributes] = description.as_items()? else { return None };
            let attributes = attributes.as_items()?.iter().filter_map(|it| Some(it.as_str()?.to_owned())).collect();
            let stubs = stubs.as_str().map(|stubs| Arc::new(Source::new(stubs)));
            Some((name.as_str()?.to_owned(), Self::Host { stubs, attributes }))
        };
        let Ok(MontyObject::Dict(entries)) = reply.to_object() else { return Vec::new() };
        entries.iter().filter_map(entry).collect()
    }

    /// A reply to `import`.
    pub fn found(reply: &Packed) -> Self {
        let file = || {
            let MontyObject::Tuple(fields) = reply.to_object().ok()? else { return None };
            let [path, is_package, source] = &fields[..] else { return None };
            let source = match source {
                MontyObject::Bytes(bytes) => Source::new(&montane_compiler::decode_source(bytes, "").ok()?),
                text => Source::new(text.as_str()?),
            };
            source.outline()?;
            Some(Self::File {
                path: path.as_str()?.to_owned(),
                is_package: is_package.as_bool()?,
                source: source.into(),
            })
        };
        (reply.as_bytes().len() <= MAX_MODULE_BYTES).then(file).flatten().unwrap_or(Self::Opaque)
    }

    pub fn source(&self) -> Option<&Arc<Source>> {
        match self {
            Self::Host { stubs, .. } => stubs.as_ref(),
            Self::File { source, .. } => Some(source),
            Self::Absent | Self::Opaque => None,
        }
    }

    pub fn outline(&self) -> Option<&Outline> {
        self.source()?.outline()
    }

    /// Where the submodules of a package are.
    pub fn directory(&self) -> Option<&str> {
        let Self::File { path, is_package: true, .. } = self else { return None };
        Some(path.rsplit_once('/')?.0)
    }
}

pub fn is_module_name(name: &str) -> bool {
    name.split('.').all(is_identifier)
}

pub fn top_level(name: &str) -> &str {
    name.split('.').next().unwrap_or(name)
}

/// `a`, then `a.b`, then `a.b.c`.
pub fn lineage(name: &str) -> impl Iterator<Item = &str> {
    name.match_indices('.').map(|(dot, _)| &name[..dot]).chain([name])
}

/// The module that `import` names, when it stands in the module `importer`.
pub fn absolute_name(import: &Import, importer: &str, is_package: bool) -> Option<String> {
    if import.level == 0 {
        return Some(import.module.clone());
    }
    let packages: Vec<_> = lineage(importer).collect();
    let package = packages.iter().rev().nth(import.level as usize - usize::from(is_package))?;
    Some(if import.module.is_empty() { (*package).to_owned() } else { format!("{package}.{}", import.module) })
}

/// The first of a module and its packages that will fail to import.
pub fn missing<'a>(name: &'a str, modules: &Modules, library: Library) -> Option<&'a str> {
    if library.has(top_level(name)) {
        return lineage(name).find(|part| !library.has(part));
    }
    lineage(name).find(|part| matches!(modules.get(*part), Some(Module::Absent)))
}
