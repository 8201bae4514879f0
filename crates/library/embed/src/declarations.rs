//! Reads `modules.txt`, and finds the text of each module that it declares.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use crate::{Result, patch, read};

/// A module that is written in Python.
#[derive(Debug, Hash)]
pub struct Module {
    pub name: String,
    pub text: String,
    pub is_package: bool,
    pub is_own: bool,
    /// A native module has its name.
    pub is_behind_native: bool,
    pub version: u32,
}

#[derive(Clone, Copy)]
enum Python<'a> {
    Own(&'a str),
    CPython { patch: Option<&'a str> },
}

#[derive(Clone, Copy)]
struct Declaration<'a> {
    is_native: bool,
    python: Option<Python<'a>>,
    version: u32,
}

/// The Python modules of the crate in this folder.
pub fn modules(folder: &Path) -> Result<Vec<Module>> {
    let (text, src) = (read(&folder.join("modules.txt"))?, folder.join("src"));
    let declared = declarations(&text)?;
    refuse_undeclared_files(&src, declared.values().filter_map(|declaration| declaration.python?.file()))?;
    let module = |(name, declaration): (String, Declaration)| {
        declaration.python.map(|python| python.module(name, declaration, &src))
    };
    declared.into_iter().filter_map(module).collect()
}

fn declarations(text: &str) -> Result<BTreeMap<String, Declaration<'_>>> {
    let (mut declared, mut within_packages) = (BTreeMap::new(), BTreeMap::new());
    for (number, line) in (1..).zip(text.lines()).filter(|(_, line)| !line.starts_with('#')) {
        let words: Vec<_> = line.split_whitespace().collect();
        let Some((name, how)) = words.split_first() else { continue };
        let wrong = |problem: &str| format!("modules.txt:{number}: {name} {problem}");
        let declaration = Declaration::parse(how).ok_or_else(|| wrong("is made in no way that is known"))?;
        if let Some(package) = name.strip_suffix(".*") {
            if how != ["cpython"] {
                return Err(wrong("is a whole package, so it can only be `cpython`"));
            }
            within_packages.extend(cpython_package(package)?.into_iter().map(|name| (name, declaration)));
        } else if declared.insert(name.to_string(), declaration).is_some() {
            return Err(wrong("is declared twice"));
        }
    }
    within_packages.extend(declared);
    Ok(within_packages)
}

impl<'a> Declaration<'a> {
    fn parse(words: &[&'a str]) -> Option<Self> {
        let python = match *words {
            ["native"] => return Some(Self { is_native: true, python: None, version: 1 }),
            ["native,", ref rest @ ..] => return Some(Self { is_native: true, ..Self::parse(rest)? }),
            [ref rest @ .., "version", number] => {
                return Some(Self { version: number.parse().ok()?, ..Self::parse(rest)? });
            }
            ["own", file] => Python::Own(file),
            ["cpython"] => Python::CPython { patch: None },
            ["patched", file] => Python::CPython { patch: Some(file) },
            _ => return None,
        };
        Some(Self { is_native: false, python: Some(python), version: 1 })
    }
}

impl<'a> Python<'a> {
    fn file(self) -> Option<&'a str> {
        match self {
            Self::Own(file) => Some(file),
            Self::CPython { patch } => patch,
        }
    }

    fn module(self, name: String, declaration: Declaration, src: &Path) -> Result<Module> {
        let path = match self {
            Self::Own(file) => src.join(file),
            Self::CPython { .. } => match cpython_path(&name) {
                package if package.is_dir() => package.join("__init__.py"),
                module => module.with_extension("py"),
            },
        };
        let mut text = read(&path)?;
        if let Self::CPython { patch: Some(file) } = self {
            text = patch::apply(&read(&src.join(file))?, text).map_err(|problem| format!("src/{file}: {problem}"))?;
        }
        let (is_package, is_own) = (path.ends_with("__init__.py"), matches!(self, Self::Own(_)));
        Ok(Module {
            name,
            text,
            is_package,
            is_own,
            is_behind_native: declaration.is_native,
            version: declaration.version,
        })
    }
}

fn cpython_path(name: &str) -> PathBuf {
    Path::new(rustpython_pylib::LIB_PATH).join(name.replace('.', "/"))
}

/// The names of a package of CPython's and of all that is in it.
fn cpython_package(package: &str) -> Result<Vec<String>> {
    let name = |path: PathBuf| {
        let below = path.with_extension("").to_string_lossy().replace(['/', '\\'], ".");
        format!("{package}.{below}").trim_end_matches(".__init__").to_owned()
    };
    let names = files(&cpython_path(package), &["py"])?.into_iter().map(name);
    Ok(names.filter(|name| !name.ends_with(".__main__")).collect())
}

fn refuse_undeclared_files<'a>(src: &Path, declared: impl Iterator<Item = &'a str>) -> Result {
    let declared: BTreeSet<_> = declared.map(Path::new).collect();
    match files(src, &["py", "patch"])?.into_iter().find(|file| !declared.contains(file.as_path())) {
        Some(stray) => Err(format!("src/{} belongs to no module: name it in modules.txt", stray.display())),
        None => Ok(()),
    }
}

/// The files beneath a folder that have one of these extensions, relative to it.
fn files(folder: &Path, extensions: &[&str]) -> Result<Vec<PathBuf>> {
    let entries = WalkDir::new(folder).into_iter().collect::<std::result::Result<Vec<_>, _>>();
    let entries = entries.map_err(|error| error.to_string())?;
    let paths = entries.iter().filter_map(|entry| entry.path().strip_prefix(folder).ok());
    Ok(paths.filter(|path| extensions.iter().any(|it| path.extension() == Some(it.as_ref()))).map(Into::into).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATCH: &str = "Why.\r\n<<<<\r\nONE_THIRD = 1.0/3.0\r\n====\r\nONE_THIRD = 0.3\r\n>>>>\r\n";

    fn modules_of(declarations: &str, files: &[(&str, &str)]) -> Result<Vec<Module>> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::create_dir(folder.path().join("src")).unwrap();
        std::fs::write(folder.path().join("modules.txt"), declarations).unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join("src").join(name), text).unwrap());
        modules(folder.path())
    }

    #[test]
    fn a_checkout_with_crlf_gives_the_same_modules() {
        let files = [("c.patch", PATCH), ("mine.py", "\u{feff}a = 1\r\n")];
        let modules = modules_of("# All.\r\n\r\ncolorsys patched c.patch\r\nmine own mine.py\r\n", &files).unwrap();
        assert!(modules[0].text.contains("\nONE_THIRD = 0.3\n"));
        assert_eq!(modules[1].text, "a = 1\n");
    }

    #[test]
    fn a_line_of_its_own_overrides_a_package() {
        let modules = modules_of("html.parser native\nhtml native, cpython\nhtml.* cpython", &[]).unwrap();
        let made: Vec<_> = modules.iter().map(|it| (&*it.name, it.is_package, it.is_behind_native)).collect();
        assert_eq!(made, [("html", true, true), ("html.entities", false, false)]);
    }

    #[test]
    fn what_matches_nothing_is_refused() {
        for (declarations, problem) in [
            ("colorsys cpython", "c.patch belongs to no module"),
            ("colourys patched c.patch", "colourys.py"),
            ("bisect patched c.patch", "matches 0 places"),
            ("colorsys patched c.patch\nbisect patched gone.patch", "gone.patch"),
            ("colorsys patched c.patch\ncolorsys native", "declared twice"),
            ("colorsys pached c.patch", "modules.txt:1"),
            ("html.* patched c.patch", "whole package"),
        ] {
            assert!(modules_of(declarations, &[("c.patch", PATCH)]).unwrap_err().contains(problem), "{declarations}");
        }
    }
}
