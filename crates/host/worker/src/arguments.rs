//! What a pool tells a worker on its command line: all that must be known before it locks itself down.

use std::path::PathBuf;

#[derive(Default)]
pub struct Arguments {
    pub is_template: bool,
    /// `None` for the standard set, if it is installed.
    pub packages: Option<Vec<PathBuf>>,
    pub preload: Vec<String>,
    pub stays_unlocked: bool,
    /// The pool is being opened, and waits to hear whether the rest is in order.
    pub is_trial: bool,
}

impl Arguments {
    /// What it does not know is of another release, which the first message reports.
    pub fn parse() -> Self {
        let (mut this, mut words) = (Self::default(), std::env::args_os().skip(2));
        while let Some(word) = words.next() {
            match word.to_str() {
                Some("template") => this.is_template = true,
                Some("trial") => this.is_trial = true,
                Some("--no-lock-down") => this.stays_unlocked = true,
                Some("--no-packages") => this.packages = Some(Vec::new()),
                Some("--packages") => this.packages.get_or_insert_default().extend(words.next().map(Into::into)),
                Some("--preload") => this.preload.extend(words.next().map(|name| name.to_string_lossy().into_owned())),
                _ => {}
            }
        }
        this
    }
}
