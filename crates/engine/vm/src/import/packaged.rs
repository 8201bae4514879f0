//! Modules from the session's bundles, which are searched last and without the host.

use montane_bundle::{BundleError, File, Packages, ROOT, standard};
use montane_types::ModuleSearch;

use crate::builtins::runtime::RUNTIME;
use crate::prelude::*;

pub(crate) fn bundle_error(error: BundleError) -> PyErr {
    error!(exc::IMPORT_ERROR, "{error}")
}

/// The part of a path that is beneath the root of the packages.
pub fn within_packages(path: &str) -> Option<&str> {
    let rest = path.strip_prefix(ROOT)?;
    rest.strip_prefix('/').or(rest.is_empty().then_some(""))
}

fn file_at<'a>(packages: &'a Packages, path: &str) -> PyResult<Option<&'a File>> {
    within_packages(path).map_or(Ok(None), |path| packages.file(path)).map_err(bundle_error)
}

fn code_of(file: &File) -> PyResult<Option<Ref<Code>>> {
    Ok(file.module().map_err(bundle_error)?.map(|module| Code::packaged(module.function(0))))
}

impl Vm {
    /// The content of the file at this absolute path, if a bundle has it. It is not copied, and takes none of the
    /// session's memory.
    pub fn bundled_file(&self, path: &str) -> PyResult<Option<impl AsRef<[u8]> + Clone + Send + Sync + use<>>> {
        file_at(&self.packages, path)?.map(|file| file.data().cloned().map_err(bundle_error)).transpose()
    }
}

/// What the host would reply to this search, with code in place of source if the file compiles.
pub fn find(packages: &Packages, search: &ModuleSearch) -> PyResult<Option<Value>> {
    for candidate in search.candidates() {
        let Some(file) = file_at(packages, &candidate.path)? else { continue };
        super::absent::require_feature(&search.name)?;
        let content: Value = match code_of(file)? {
            Some(code) => code.into(),
            None => Bytes::new(file.data().map_err(bundle_error)?)?.into(),
        };
        return Ok(Some((&*candidate.path, candidate.is_package, content).into()));
    }
    Ok(None)
}

/// Refuses a compiled module to a copy of its package that is not from a bundle, and so may be of any version.
pub fn require_bundled_parent(vm: &Vm, module: &Str) -> PyResult<()> {
    let top = module.as_str().and_then(|name| name.split('.').next());
    let Some(hosted) = standard::HOSTED.iter().find(|hosted| Some(hosted.package) == top) else { return Ok(()) };
    let package = vm.modules().get_name(&Str::new(hosted.package)).and_then(|it| it.into_ref::<Module>().ok());
    let file = package.and_then(|it| it.dict.get_name(s!("__file__"))?.into_ref::<Str>().ok());
    let Some(file) = file.filter(|file| within_packages(&file.to_str_lossy()).is_none()) else { return Ok(()) };
    let (name, remedy) = (hosted.distribution, standard::REMEDY);
    Err(error!(exc::IMPORT_ERROR, "{name} runs only from a bundle, so {file} must not be on the path: {remedy}"))
}

/// How to get a module that is not found, if it is of the standard set.
pub fn advice(name: &Str) -> Option<&'static str> {
    standard::MODULES.iter().any(|module| *name == **module).then_some(standard::REMEDY)
}

#[members(RUNTIME)]
impl PackagedCode {
    /// The code that a bundle has for the file at this path, or None.
    fn packaged_code(vm: &mut Vm, path: &Ref<Str>) -> PyResult<Option<Ref<Code>>> {
        file_at(&vm.packages, &path.to_str_lossy())?.map_or(Ok(None), code_of)
    }
}
