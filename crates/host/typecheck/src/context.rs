//! What the checker remembers of a session. Dumps hold these types, so their fields never change.

use crate::modules::{Module, Modules};
use crate::source::Source;
use montane_types::TypeCheck;
use serde::{Deserialize, Serialize};
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

/// Beyond either, the oldest feeds are forgotten, and the names that they bound have no known type.
const MAX_FEEDS: usize = 200;
const MAX_FEED_BYTES: usize = 1 << 20;

/// Where a feed gets the type of a name that it does not define.
#[derive(Clone, Serialize, Deserialize)]
pub enum Origin {
    Unknown,
    Stubs,
    /// The feed of this number.
    Feed(u64),
    /// An input, of the builtin class of this name.
    Input(String),
}

#[derive(Serialize, Deserialize)]
pub struct Feed {
    pub source: Arc<Source>,
    pub borrowed: BTreeMap<String, Origin>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Context {
    /// Without the stubs, which are below.
    pub(crate) options: TypeCheck,
    pub(crate) stubs: Option<Arc<Source>>,
    pub(crate) feeds: BTreeMap<u64, Arc<Feed>>,
    /// The feed that gave each global its value, where that is sure.
    pub(crate) origins: BTreeMap<String, u64>,
    /// What joins `origins` if the latest feed runs to its end.
    promised: BTreeMap<String, u64>,
    /// Globals that a feed has bound, which the stubs no longer describe.
    pub(crate) rebound: BTreeSet<String>,
    /// Globals that some function can rebind at any time.
    pub(crate) volatile: BTreeSet<String>,
    /// Names that the host has offered to some feed. The interpreter keeps the values that it has looked up.
    pub(crate) host_names: BTreeSet<String>,
    /// Also the [keys](crate::keys::Keys::stored) that feeds have stored.
    pub(crate) added_attributes: BTreeSet<String>,
    pub(crate) modules: Modules,
}

impl Context {
    pub fn new(options: TypeCheck) -> Self {
        Self::default().with_options(options)
    }

    /// Stubs are replaced only by other stubs.
    #[must_use]
    pub fn with_options(self, mut options: TypeCheck) -> Self {
        let stubs = options.stubs.take().map(|stubs| Arc::new(Source::new(&stubs))).or(self.stubs);
        Self { options, stubs, ..self }
    }

    pub fn end_feed(&mut self, completed: bool) {
        let promised = std::mem::take(&mut self.promised);
        if completed {
            self.origins.extend(promised);
        }
    }

    /// For a feed that runs without the checker having read it, and so may rebind anything.
    pub fn forget_types(&mut self) {
        (self.feeds, self.origins, self.promised) = Default::default();
    }

    /// Takes in a feed that is about to run, in a session that has `globals`.
    pub(crate) fn remember(&mut self, number: u64, feed: Arc<Feed>, globals: &BTreeSet<String>, was_checked: bool) {
        let Some(outline) = feed.source.outline() else { return };
        if outline.has_star_import() {
            self.origins.clear();
        }
        self.volatile.extend(outline.rebound_by_calls.iter().cloned());
        self.added_attributes.extend(outline.added_attributes.iter().chain(&outline.keys.stored).cloned());
        for (name, &count) in &outline.bound {
            self.origins.remove(name);
            self.rebound.insert(name.clone());
            // Nothing says that an unchecked variable is what its annotation claims.
            if !was_checked && outline.annotated.contains(name) {
                continue;
            }
            // Wherever the feed stops, such a name has that one value or none.
            if count == 1 && !globals.contains(name) && !feed.borrowed.contains_key(name) {
                self.origins.insert(name.clone(), number);
            } else if !outline.may_return_early {
                self.promised.insert(name.clone(), number);
            }
        }
        let inputs = feed.borrowed.iter().filter(|(_, origin)| matches!(origin, Origin::Input(_)));
        self.origins.extend(inputs.map(|(name, _)| (name.clone(), number)));
        self.feeds.insert(number, feed);
        self.modules.retain(|_, module| !matches!(module, Module::Absent));
        self.drop_old_feeds();
    }

    /// Keeps, as far as there is room, the feeds that some global's type depends on.
    fn drop_old_feeds(&mut self) {
        let mut needed: BTreeSet<u64> = self.origins.values().chain(self.promised.values()).copied().collect();
        let (mut kept, mut bytes) = (BTreeMap::new(), 0);
        for (number, feed) in std::mem::take(&mut self.feeds).into_iter().rev() {
            let size = feed.source.text().len();
            if needed.contains(&number) && kept.len() < MAX_FEEDS && bytes + size <= MAX_FEED_BYTES {
                needed.extend(feed.lenders());
                bytes += size;
                kept.insert(number, feed);
            }
        }
        self.feeds = kept;
    }
}

impl Feed {
    /// The earlier feeds that it takes names from.
    pub fn lenders(&self) -> impl Iterator<Item = u64> {
        self.borrowed.values().filter_map(|origin| if let Origin::Feed(number) = origin { Some(*number) } else { None })
    }
}
