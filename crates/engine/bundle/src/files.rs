//! Bundles on this machine's disk.

use crate::{Bundle, BundleError, Packages, standard};
use bytes::Bytes;
use std::fs::File;
use std::path::{Path, PathBuf};

impl Bundle {
    /// Maps a file, so that all processes share its pages. Replace such a file by renaming, and never write to it.
    pub fn open(path: &Path) -> Result<Self, BundleError> {
        #[expect(unsafe_code)]
        // SAFETY: a bundle is immutable. What is decoded from it is copied before it is verified.
        let mapped = File::open(path).and_then(|file| unsafe { memmap2::Mmap::map(&file) });
        let mapped =
            mapped.map_err(|error| BundleError(format!("cannot open the bundle {}: {error}", path.display())))?;
        Ok(Self::new(&path.to_string_lossy(), Bytes::from_owner(mapped)))
    }

    /// The standard set that goes with a `montane` executable: beside it, or in the npm package `montane-packages`.
    fn standard(executable: &Path) -> Result<Option<Self>, BundleError> {
        let of_npm = executable.ancestors().filter(|folder| folder.ends_with("node_modules"));
        let folders =
            executable.parent().map(Path::to_owned).into_iter().chain(of_npm.map(|it| it.join("montane-packages")));
        let path = folders.map(|folder| folder.join(standard::FILE_NAME)).find(|path| path.exists());
        path.map(|path| Ok(Self::open(&path)?.locked_to(standard::LOCK))).transpose()
    }
}

impl Packages {
    /// Opens these bundles, of which `standard` is the standard set of the running executable. With `None`, that set
    /// alone, if it is installed.
    pub fn open(paths: Option<&[PathBuf]>) -> Result<Self, BundleError> {
        Self::open_for(&std::env::current_exe().unwrap_or_default(), paths)
    }

    /// As [`open`](Self::open), with the standard set of another `montane` executable.
    pub fn open_for(executable: &Path, paths: Option<&[PathBuf]>) -> Result<Self, BundleError> {
        let standard = || Bundle::standard(executable);
        let Some(paths) = paths else { return Ok(Self::new(Vec::from_iter(standard()?))) };
        let absent = || BundleError(format!("the standard packages are not installed: {}", standard::REMEDY));
        let open = |path: &PathBuf| match path.as_os_str() == standard::WORD {
            true => standard()?.ok_or_else(absent),
            false => Bundle::open(path),
        };
        paths.iter().map(open).collect::<Result<_, _>>().map(Self::new)
    }
}
