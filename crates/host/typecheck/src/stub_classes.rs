//! Classes that only stubs declare. An annotation can name one, but to the running program it does not exist.

use crate::context::{Context, Feed, Origin};
use crate::modules::Module;
use crate::outline::{ClassKind, Outline};
use crate::rules::{UNRESOLVED_ATTRIBUTE, UNRESOLVED_IMPORT, UNRESOLVED_REFERENCE};
use ruff_text_size::TextRange;

pub struct Misuse<'a> {
    pub rule: &'static str,
    pub name: &'a str,
    pub kind: ClassKind,
    pub range: TextRange,
}

/// The classes of the session's stubs that the feed evaluates, and does not bind.
pub fn evaluated<'a>(outline: &'a Outline, context: &'a Context) -> impl Iterator<Item = Misuse<'a>> {
    let classes = context.stubs.iter().filter_map(|stubs| stubs.outline()).flat_map(|stubs| &stubs.classes);
    classes.filter(|(name, _)| !outline.bindings.contains_key(*name) && !context.host_names.contains(*name)).filter_map(
        |(name, &kind)| Some(Misuse { rule: UNRESOLVED_REFERENCE, name, kind, range: *outline.evaluated.get(name)? }),
    )
}

/// `exists` tells the names that the session has, or that the feed is given.
pub fn misuses<'a>(
    feed: &'a Feed,
    outline: &'a Outline,
    context: &'a Context,
    exists: impl Fn(&str) -> bool,
) -> Vec<Misuse<'a>> {
    let is_of_stubs = |name: &str| matches!(feed.borrowed.get(name), Some(Origin::Stubs));
    let mut found: Vec<_> = evaluated(outline, context).filter(|it| is_of_stubs(it.name) && !exists(it.name)).collect();
    for (module_name, module) in &context.modules {
        let (Module::Host { attributes, .. }, Some(stubs)) = (module, module.outline()) else { continue };
        let imports = || outline.imports.iter().filter(|import| import.module == *module_name);
        for (name, &kind) in stubs.classes.iter().filter(|(name, _)| !attributes.contains(name)) {
            let imported = imports().flat_map(|import| &import.names).filter(|(member, _)| member == name);
            found.extend(imported.map(|&(_, range)| Misuse { rule: UNRESOLVED_IMPORT, name, kind, range }));
            let aliases = outline.module_aliases.iter().filter(|(_, module)| *module == module_name);
            for owner in aliases.map(|(alias, _)| alias).chain([module_name]) {
                let range = outline.evaluated.get(&format!("{owner}.{name}"));
                found.extend(range.map(|&range| Misuse { rule: UNRESOLVED_ATTRIBUTE, name, kind, range }));
            }
        }
    }
    found
}
