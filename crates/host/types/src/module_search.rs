//! The files in which a module may be found, for the feed driver and the workspace alike.

use crate::{Answer, Call, MontyObject, collapse_path};

/// More directories than this in one search are ignored, so that one pause cannot hold the host for long.
const MAX_DIRECTORIES: usize = 256;

/// The call `import(name, [directories])`.
pub struct ModuleSearch {
    /// The dotted name.
    pub name: String,
    /// Absolute, and in the order of the search.
    pub directories: Vec<String>,
}

/// A file that would be the module.
pub struct Candidate {
    /// Absolute and collapsed.
    pub path: String,
    /// Which of the search's directories it is in.
    pub directory: usize,
    /// Whether it is a package's `__init__.py`.
    pub is_package: bool,
}

impl ModuleSearch {
    /// `None` if the call is malformed.
    pub fn of(call: &Call) -> Option<Self> {
        let args = call.args.to_object().ok()?;
        let [name, directories] = args.as_items()? else { return None };
        let directories = directories.as_items()?.iter().take(MAX_DIRECTORIES).filter_map(MontyObject::as_str);
        Some(Self { name: name.as_str()?.to_owned(), directories: directories.map(str::to_owned).collect() })
    }

    /// The arguments of the call.
    pub fn into_args(self) -> crate::Packed {
        let directories = MontyObject::List(self.directories.into_iter().map(Into::into).collect());
        MontyObject::Tuple(vec![self.name.into(), directories]).pack()
    }

    fn stem(&self) -> Option<&str> {
        self.name.rsplit('.').next().filter(|stem| !stem.is_empty() && !stem.contains(['/', '\0']))
    }

    /// The directories that make up the module as a namespace package, for when no candidate is a file.
    pub fn portions(&self, is_directory: impl Fn(&str) -> bool) -> Vec<String> {
        let Some(stem) = self.stem() else { return Vec::new() };
        let paths = self.directories.iter().map(|base| collapse_path(format!("{base}/{stem}").as_bytes()));
        paths.map(|path| String::from_utf8_lossy(&path).into_owned()).filter(|path| is_directory(path)).collect()
    }

    /// The answer to the search when no candidate is a file: a namespace package, or nothing.
    pub fn without_file(&self, is_directory: impl Fn(&str) -> bool) -> Answer {
        let portions: Vec<MontyObject> = self.portions(is_directory).into_iter().map(Into::into).collect();
        if portions.is_empty() {
            return Answer::NotFound;
        }
        Answer::Return(MontyObject::Tuple(vec![MontyObject::None, true.into(), MontyObject::List(portions)]).pack())
    }

    /// In the order in which they are tried.
    pub fn candidates(&self) -> Vec<Candidate> {
        let Some(stem) = self.stem() else { return Vec::new() };
        let in_directory = |(directory, base): (usize, &String)| {
            [("/__init__.py", true), (".py", false)].map(|(suffix, is_package)| {
                let path = collapse_path(format!("{base}/{stem}{suffix}").as_bytes());
                Candidate { path: String::from_utf8_lossy(&path).into_owned(), directory, is_package }
            })
        };
        self.directories.iter().enumerate().flat_map(in_directory).collect()
    }
}

impl Candidate {
    /// The answer to the search, given the file's text or bytes.
    pub fn found(self, source: MontyObject) -> Answer {
        Answer::Return(MontyObject::Tuple(vec![self.path.into(), self.is_package.into(), source]).pack())
    }
}
