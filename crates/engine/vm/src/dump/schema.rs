//! The layout of every saved type, as lines of text. A test compares them with `tests/dumps/schema.txt`.
//!
//! A type gives a line for each version that it can load, and an enum one for each variant. So a change that keeps old
//! dumps loading only adds lines, and any other change takes one away.

use std::any::type_name;
use std::collections::BTreeSet;

use crate::State;

/// The lines so far.
#[derive(Default)]
pub struct Schema {
    lines: BTreeSet<String>,
    seen: BTreeSet<String>,
}

impl Schema {
    /// The payload of every builtin class, and the roots of a session. Only a debug build carries the descriptions.
    #[cfg(debug_assertions)]
    pub fn of_sessions() -> Self {
        let mut schema = Self::default();
        for entry in inventory::iter::<crate::object::ClassEntry>() {
            let layout = entry.0.layout;
            let payload = (layout.describe)(&mut schema);
            schema.lines.insert(format!("class {} = {payload}", layout.class.builtin_name().unwrap_or_default()));
        }
        let roots = crate::session::Saved::describe(&mut schema);
        schema.lines.insert(format!("session = {roots}"));
        let mut names = BTreeSet::new();
        if let Some(repeated) = super::version::declared().find(|saved| !names.insert(saved.name)) {
            panic!("two versioned types are named {}: give the new one a #[state(name = …)]", repeated.name);
        }
        schema
    }

    /// The lines, sorted.
    pub fn into_lines(self) -> BTreeSet<String> {
        self.lines
    }

    /// Whether this is the first mention of a type, which then has to add its lines.
    pub fn is_new(&mut self, key: &str) -> bool {
        self.seen.insert(key.to_owned())
    }

    /// Adds the line of a struct or a variant, whose fields are names with the descriptions of their types.
    pub fn add(&mut self, heading: &str, fields: &[(&str, String)]) {
        let fields: Vec<_> = fields.iter().map(|(name, layout)| format!("{name}: {layout}")).collect();
        self.lines.insert(format!("{heading} {{{}}}", fields.join(", ")));
    }

    /// Describes a type that saves itself by hand. Only the types of its `parts` can be followed.
    pub fn by_hand<T: State>(&mut self, parts: impl FnOnce(&mut Self) -> String) -> String {
        let name = type_name::<T>().rsplit("::").next().unwrap_or_default();
        if self.is_new(type_name::<T>()) {
            let parts = parts(self);
            self.add(&format!("{name} by hand"), &[("parts", parts)]);
        }
        name.to_owned()
    }
}
