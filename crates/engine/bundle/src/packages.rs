//! Several bundles as one tree of files.

use crate::wheel::{Wheel, cached};
use crate::{Bundle, BundleError, File, Module, WheelId};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

/// The directory in which a program sees the packages.
pub const ROOT: &str = "/montane/site-packages";

/// What sessions can import besides the standard library; by default, nothing. Clones share what has been decoded.
///
/// Paths are relative to [`ROOT`], which is the empty path.
#[derive(Clone, Default)]
pub struct Packages(Option<Arc<Shared>>);

struct Shared {
    bundles: Vec<Bundle>,
    wheels: OnceLock<Vec<Wheel>>,
}

impl fmt::Debug for Packages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Packages").finish_non_exhaustive()
    }
}

impl Packages {
    /// Where two bundles have a distribution, the earlier one's is used.
    pub fn new(bundles: Vec<Bundle>) -> Self {
        Self((!bundles.is_empty()).then(|| Arc::new(Shared { bundles, wheels: OnceLock::new() })))
    }

    /// Whether there is no bundle.
    pub fn is_empty(&self) -> bool {
        self.0.is_none()
    }

    /// [`Bundle::check`] for each.
    pub fn check(&self) -> Result<(), BundleError> {
        self.0.iter().flat_map(|shared| &shared.bundles).try_for_each(Bundle::check)
    }

    fn wheels(&self) -> Result<&[Wheel], BundleError> {
        let Some(shared) = &self.0 else { return Ok(&[]) };
        let read = || {
            let mut wheels = Vec::<Wheel>::new();
            for bundle in &shared.bundles {
                let mut entries = bundle.index()?;
                entries.retain(|entry| wheels.iter().all(|earlier| earlier.id().name != entry.id.name));
                wheels.extend(entries.into_iter().map(|entry| Wheel::new(bundle, entry)));
            }
            Ok(wheels)
        };
        cached(&shared.wheels, read).map(Vec::as_slice)
    }

    /// The wheels that can have this path. No other's files are read.
    fn wheels_with(&self, path: &str) -> Result<Vec<&Wheel>, BundleError> {
        let top = path.split_once('/').map_or(path, |(top, _)| top);
        Ok(self
            .wheels()?
            .iter()
            .filter(|wheel| wheel.tops().iter().any(|it| it.trim_end_matches('/') == top))
            .collect())
    }

    /// The file at this path, if there is one.
    pub fn file(&self, path: &str) -> Result<Option<&File>, BundleError> {
        self.wheels_with(path)?.into_iter().find_map(|wheel| wheel.file(path).transpose()).transpose()
    }

    /// Whether any file is beneath this path.
    pub fn is_directory(&self, path: &str) -> Result<bool, BundleError> {
        let prefix = format!("{path}/");
        let has_files = |found, wheel: &Wheel| Ok(found || !wheel.files_from(&prefix)?.is_empty());
        self.wheels_with(path)?.into_iter().try_fold(path.is_empty(), has_files)
    }

    /// Whether the module of this dotted name is there. Damage counts as yes, and is left for its import to report.
    pub fn may_have(&self, module: &str) -> bool {
        let path = module.replace('.', "/");
        !matches!((self.file(&format!("{path}.py")), self.is_directory(&path)), (Ok(None), Ok(false)))
    }

    /// The names in a directory, each with whether it is a directory too.
    pub fn list(&self, path: &str) -> Result<BTreeMap<&str, bool>, BundleError> {
        let mut paths = Vec::new();
        if path.is_empty() {
            paths.extend(self.wheels()?.iter().flat_map(Wheel::tops).map(String::as_str));
        }
        for wheel in self.wheels_with(path)? {
            let prefix = format!("{path}/");
            paths.extend(wheel.files_from(&prefix)?.iter().filter_map(|file| file.path().strip_prefix(&prefix)));
        }
        Ok(paths.into_iter().map(|path| path.split_once('/').map_or((path, false), |(name, _)| (name, true))).collect())
    }

    /// The public modules and packages at the top, in order.
    pub fn names(&self) -> Result<Vec<String>, BundleError> {
        let modules = self
            .list("")?
            .into_iter()
            .filter_map(|(name, is_directory)| name.strip_suffix(".py").or(is_directory.then_some(name)));
        let is_public = |name: &&str| name.starts_with(char::is_alphabetic) && !name.contains(['.', '-']);
        Ok(modules.filter(is_public).map(str::to_owned).collect())
    }

    /// The module that a dump names. The error says how to get it.
    pub fn module_of_dump(&self, id: &WheelId, path: &str, fingerprint: u64) -> Result<Arc<Module>, BundleError> {
        let wheels = self.wheels()?;
        let Some(wheel) = wheels.iter().find(|wheel| wheel.id() == id) else {
            let other = wheels.iter().map(Wheel::id).find(|other| other.name == id.name);
            let here = other.map_or("which is not among the packages".to_owned(), |other| {
                format!("and the packages have another wheel, of {other}")
            });
            let remedy = format!("run `montane bundle OUT {id}`, and give OUT as the first of the packages");
            return Err(BundleError(format!("the dump needs the wheel of {id} ({}), {here}: {remedy}", id.hash())));
        };
        let module = wheel.file(path)?.map(File::module).transpose()?.flatten();
        module.filter(|module| module.fingerprint() == fingerprint).cloned().ok_or_else(|| {
            let remedy = "give the bundle that it was made with as the first of the packages";
            BundleError(format!("the dump needs {id} as another release of montane compiled it: {remedy}"))
        })
    }
}
