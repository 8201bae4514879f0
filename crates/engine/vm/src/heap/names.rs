//! Interned strings, which live only as long as something else refers to them.

use super::Heap;
use crate::object::flag;
use crate::prelude::*;

impl Heap {
    pub(crate) fn intern(&self, text: Ref<Str>) -> Ref<Str> {
        if text.header().has(flag::INTERNED | flag::STATIC) || text.as_value().exact::<Str>().is_none() {
            return text;
        }
        let mut names = self.names.borrow_mut();
        if let Some(known) = names.find_name(&text).and_then(|position| names.entry_at(position)?.key.exact::<Str>()) {
            return known.clone();
        }
        if names.put(None, text.as_value(), text.hash(), Value::none()).is_ok() {
            text.header().set(flag::INTERNED);
        }
        text
    }

    /// Part of a collection, unless the growth of the table is what caused that.
    pub(super) fn free_unused_names(&self) {
        let Ok(mut names) = self.names.try_borrow_mut() else { return };
        let before = names.len();
        let is_unused = |name: &Value| name.counted_header().is_some_and(|header| header.count.get() == 1);
        for position in 0..names.end() {
            if names.entry_at(position).is_some_and(|entry| is_unused(&entry.key)) {
                names.remove_at(position);
            }
        }
        if names.len() < before / 2 {
            let mut smaller = Table::default();
            if names.entries().try_for_each(|name| smaller.put(None, &name.key, name.hash, Value::none())).is_ok() {
                *names = smaller;
            }
        }
    }
}
