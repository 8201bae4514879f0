//! Whether a wheel needs its C extensions, or only runs faster with them. Importing it in a sandbox tells.

use montane::{MontyRepl, PrintWriter, RunOptions};
use montane_bundle::Packages;

use super::wheel::Summary;

fn is_public(module: &str) -> bool {
    module
        .split('.')
        .all(|part| part.starts_with(char::is_alphabetic) && part.chars().all(|it| it == '_' || it.is_alphanumeric()))
}

/// A wheel is refused if a package at its top, or more than a quarter of the modules just below, want an extension.
pub fn refusal(wheel: &Summary, packages: &Packages) -> Option<String> {
    let missing: Vec<_> = wheel.extensions.difference(&wheel.modules).collect();
    missing.first().filter(|_| super::hosted::find(&wheel.id).is_none())?;
    let mut session = MontyRepl::new(RunOptions::default().packages(packages.clone())).ok()?;
    let mut wanted_by = |module: &str| {
        let error = session.feed_run(format!("import {module}"), &[], PrintWriter::Disabled).err()?;
        let is_named =
            |extension: &&String| extension.rsplit('.').next().is_some_and(|leaf| error.message.contains(leaf));
        missing.iter().copied().find(is_named).filter(|_| matches!(&*error.base, "ImportError" | "ModuleNotFoundError"))
    };
    let at_depth = |dots| {
        wheel.modules.union(&wheel.extensions).filter(move |it| is_public(it) && it.matches('.').count() == dots)
    };
    let extension = at_depth(0).find_map(|module| wanted_by(module)).or_else(|| {
        let wanted: Vec<_> = at_depth(1).filter_map(|module| wanted_by(module)).collect();
        let has_no_python = wheel.modules.is_empty().then_some(missing[0]);
        wanted.first().copied().filter(|_| 4 * wanted.len() > at_depth(1).count()).or(has_no_python)
    })?;
    Some(format!("{} needs the C extension {extension}, and the sandbox runs only Python: leave it out", wheel.id))
}
