//! Bundles on a web server, of which only the parts that a program uses are fetched.

use super::imports;
use crate::options::Options;
use montane_bundle::{Bundle, Bytes, Packages, Storage};
use montane_types::MontyObject;
use std::cell::OnceCell;
use std::ops::Range;

struct Url(String);

impl Storage for Url {
    fn read(&self, range: Range<u64>) -> Result<Bytes, String> {
        if range.is_empty() { Ok(Bytes::new()) } else { imports::fetch(&self.0, range).map(Into::into) }
    }
}

/// A worker belongs to one pool, so its sessions all name the same bundles, and share what has been fetched.
pub fn packages(options: &Options) -> Packages {
    thread_local!(static PACKAGES: OnceCell<Packages> = const { OnceCell::new() });
    let Some(urls) = options.0.get("packages").and_then(MontyObject::as_items) else { return Packages::default() };
    let bundles = urls.iter().filter_map(MontyObject::as_str).map(|url| Bundle::new(url, Url(url.to_owned())));
    PACKAGES.with(|kept| kept.get_or_init(|| Packages::new(bundles.collect())).clone())
}
