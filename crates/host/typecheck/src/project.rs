//! The files that ty sees for one check.

use crate::context::{Context, Feed, Origin};
use crate::inputs;
use crate::keys;
use crate::modules::{Module, is_module_name};
use crate::outline::Outline;
use crate::rewrite::{Edit, Rewritten, UNKNOWN};
use crate::source::{Source, is_identifier};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

const ANY_ATTRIBUTE: &str = "def __getattr__(name: str): ...\n";

/// Each check infers earlier feeds anew, so a type is traced through no more of them than this.
const MAX_BORROWINGS: usize = 8;

pub const CHECKED_FILE: &str = "__feed__.py";

pub struct ProjectFile {
    pub rewritten: Rewritten,
    pub source: Option<Arc<Source>>,
    /// What a report calls it.
    pub label: String,
}

/// What the checker adds to a source. No report shows any of it.
#[derive(Default)]
struct Draft {
    header: String,
    edits: Vec<Edit>,
    footer: String,
    is_checked: bool,
}

impl Draft {
    fn finish(mut self, label: impl Into<String>, source: Option<&Arc<Source>>) -> ProjectFile {
        let text = source.map(|source| source.masked(!self.is_checked)).unwrap_or_default();
        let chains = source.and_then(|source| source.outline()).into_iter().flat_map(|outline| &outline.long_chains);
        self.edits.extend(chains.flat_map(|chain| chain.edits(&text)));
        let rewritten = Rewritten::new(self.header, &text, self.edits, &self.footer);
        ProjectFile { rewritten, source: source.cloned(), label: label.into() }
    }
}

impl ProjectFile {
    fn new(label: impl Into<String>, source: Option<&Arc<Source>>) -> Self {
        Draft::default().finish(label, source)
    }

    fn generated(text: String) -> Self {
        Draft { footer: text, ..Draft::default() }.finish("<host>", None)
    }

    fn of_feed(label: String, feed: &Feed, is_checked: bool, is_stored: &dyn Fn(&str) -> bool) -> Self {
        let import = |(name, origin): (&String, &Origin)| match origin {
            Origin::Stubs => format!("from __stubs__ import {name}\n"),
            Origin::Feed(number) => format!("from __feed_{number}__ import {name}\n"),
            Origin::Input(class) if is_identifier(class) => format!("from __inputs__ import a_{class} as {name}\n"),
            // An import would declare the name, and hide from later feeds what this one assigns to it.
            Origin::Unknown | Origin::Input(_) => format!("{name} = {UNKNOWN}\n"),
        };
        let header = feed.borrowed.iter().filter(|(name, _)| is_identifier(name)).map(import).collect();
        let subscripts = feed.source.outline().into_iter().flat_map(|outline| &outline.keys.subscripts);
        let edits = subscripts.filter(|(key, _)| is_stored(key)).map(|(_, range)| (*range, UNKNOWN.to_owned()));
        Draft { header, edits: edits.collect(), is_checked, ..Draft::default() }.finish(label, Some(&feed.source))
    }

    fn of_host_module(name: &str, module: &Module, attributes: &[String], context: &Context) -> Self {
        let is_declared = |attribute: &str| module.outline().is_some_and(|stubs| stubs.declares(attribute));
        let export = |attribute: &String| {
            let from = if context.modules.contains_key(&format!("{name}.{attribute}")) { "." } else { UNKNOWN };
            format!("from {from} import {attribute} as {attribute}\n")
        };
        let is_plain = |name: &&String| is_identifier(name) && !is_declared(name);
        let footer = attributes.iter().filter(is_plain).map(export).collect();
        Draft { footer, ..Draft::default() }.finish(format!("{name}.pyi"), module.source())
    }
}

/// By relative path.
pub fn files(feed: &Feed, outline: &Outline, script_name: &str, context: &Context) -> BTreeMap<String, ProjectFile> {
    let is_stored =
        |key: &str| [&outline.keys.stored, &context.added_attributes].iter().any(|it| keys::is_among(it, key));
    let declarations = inputs::CLASSES.iter().map(|class| format!("a_{class}: {class}\n")).collect();
    let mut files = BTreeMap::from([
        (CHECKED_FILE.to_owned(), ProjectFile::of_feed(script_name.to_owned(), feed, true, &is_stored)),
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
                ProjectFile::of_feed(format!("<python-input-{number}>"), earlier, false, &is_stored)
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
