//! The files that ty sees for one check.

use crate::context::{Context, Feed, Origin};
use crate::inputs;
use crate::modules::{Module, is_module_name};
use crate::source::{Source, is_identifier};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Neither a module nor a name that exists, so that whatever comes from it is `Unknown`.
const UNKNOWN: &str = "__unknown__";
const ANY_ATTRIBUTE: &str = "def __getattr__(name: str): ...\n";

/// Each check infers earlier feeds anew, so a type is traced through no more of them than this.
const MAX_BORROWINGS: usize = 8;

pub const CHECKED_FILE: &str = "__feed__.py";

pub struct ProjectFile {
    /// What comes before the source, and what comes after. No report shows either.
    pub header: String,
    footer: String,
    pub source: Option<Arc<Source>>,
    /// What a report calls it.
    pub label: String,
}

impl ProjectFile {
    fn new(label: impl Into<String>, source: Option<&Arc<Source>>) -> Self {
        Self { header: String::new(), footer: String::new(), source: source.cloned(), label: label.into() }
    }

    fn generated(text: String) -> Self {
        Self { footer: text, ..Self::new("<host>", None) }
    }

    fn of_feed(label: String, feed: &Feed) -> Self {
        let import = |(name, origin): (&String, &Origin)| match origin {
            Origin::Stubs => format!("from __stubs__ import {name}\n"),
            Origin::Feed(number) => format!("from __feed_{number}__ import {name}\n"),
            Origin::Input(class) if is_identifier(class) => format!("from __inputs__ import a_{class} as {name}\n"),
            // An import would declare the name, and hide from later feeds what this one assigns to it.
            Origin::Unknown | Origin::Input(_) => format!("{name} = {UNKNOWN}\n"),
        };
        let header = feed.borrowed.iter().filter(|(name, _)| is_identifier(name)).map(import).collect();
        Self { header, ..Self::new(label, Some(&feed.source)) }
    }

    fn of_host_module(name: &str, module: &Module, attributes: &[String], context: &Context) -> Self {
        let is_declared = |attribute: &str| module.outline().is_some_and(|stubs| stubs.declares(attribute));
        let export = |attribute: &String| {
            let from = if context.modules.contains_key(&format!("{name}.{attribute}")) { "." } else { UNKNOWN };
            format!("from {from} import {attribute} as {attribute}\n")
        };
        let is_plain = |name: &&String| is_identifier(name) && !is_declared(name);
        let footer = attributes.iter().filter(is_plain).map(export).collect();
        Self { footer, ..Self::new(format!("{name}.pyi"), module.source()) }
    }

    pub fn text(&self, is_imported: bool) -> String {
        let source = self.source.as_ref().map(|source| source.masked(is_imported)).unwrap_or_default();
        format!("{}{source}\n{}", self.header, self.footer)
    }
}

/// By relative path.
pub fn files(feed: &Feed, script_name: &str, context: &Context) -> BTreeMap<String, ProjectFile> {
    let declarations = inputs::CLASSES.iter().map(|class| format!("a_{class}: {class}\n")).collect();
    let mut files = BTreeMap::from([
        (CHECKED_FILE.to_owned(), ProjectFile::of_feed(script_name.to_owned(), feed)),
        ("__stubs__.pyi".to_owned(), ProjectFile::new("type_check_stubs.pyi", context.stubs.as_ref())),
        ("__inputs__.pyi".to_owned(), ProjectFile::generated(declarations)),
        // It makes its directory the root of the packages there.
        ("ty.toml".to_owned(), ProjectFile::generated(String::new())),
    ]);
    let mut needed: BTreeSet<_> = feed.lenders().collect();
    for _ in 0..MAX_BORROWINGS {
        for (number, earlier) in std::mem::take(&mut needed).iter().filter_map(|it| context.feeds.get_key_value(it)) {
            files.entry(format!("__feed_{number}__.py")).or_insert_with(|| {
                needed.extend(earlier.lenders());
                ProjectFile::of_feed(format!("<python-input-{number}>"), earlier)
            });
        }
    }
    for (name, module) in context.modules.iter().filter(|(name, _)| is_module_name(name)) {
        let (end, file) = match module {
            Module::Absent => continue,
            Module::Opaque => ("/__init__.pyi", ProjectFile::generated(ANY_ATTRIBUTE.to_owned())),
            Module::Host { attributes, .. } => {
                ("/__init__.pyi", ProjectFile::of_host_module(name, module, attributes, context))
            }
            Module::File { path, is_package, source } => {
                (if *is_package { "/__init__.py" } else { ".py" }, ProjectFile::new(path, Some(source)))
            }
        };
        files.insert(name.replace('.', "/") + end, file);
    }
    files
}
