//! Python source, and the form in which ty gets it.

use crate::outline::Outline;
use montane_compiler::{Mode, Options, compile};
use ruff_python_parser::lexer;
use serde::{Deserialize, Serialize};
use std::sync::OnceLock;

#[derive(Serialize, Deserialize)]
pub struct Source {
    text: String,
    /// Never taken from a dump, which is untrusted.
    #[serde(skip)]
    outline: OnceLock<Option<Outline>>,
}

impl Source {
    pub fn new(text: &str) -> Self {
        Self { text: text.strip_prefix('\u{feff}').unwrap_or(text).to_owned(), outline: OnceLock::new() }
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    /// `None` if the interpreter would not compile it. ty must not see such source: only the compiler bounds nesting.
    pub fn outline(&self) -> Option<&Outline> {
        // Outside `get_or_init`, whose lock a thread that is given up on would hold for ever.
        if self.outline.get().is_none() {
            let compiles = compile(&self.text, "", Options::new(Mode::Feed)).is_ok();
            let parsed = compiles.then(|| ruff_python_parser::parse_module(&self.text).ok()).flatten();
            _ = self.outline.set(parsed.map(|parsed| Outline::of(parsed.suite())));
        }
        self.outline.get()?.as_ref()
    }

    /// The text without what ty cannot bear, with every offset kept. For a module that is only imported, it runs on to its end.
    pub fn masked(&self, is_imported: bool) -> String {
        let Some(outline) = self.outline() else { return String::new() };
        let mut text = self.text.clone().into_bytes();
        let exits = outline.exits.iter().filter(|_| is_imported);
        for &range in outline.long_strings.iter().chain(exits) {
            text[std::ops::Range::<usize>::from(range)].fill(b'_');
        }
        String::from_utf8(text).expect("whole characters were replaced")
    }
}

/// Whether a name from a host or a dump can be written into source or a path, and stay one name.
pub fn is_identifier(name: &str) -> bool {
    let is_letter = |c: char| c == '_' || c.is_ascii_alphabetic() || !(c.is_ascii() || c.is_whitespace());
    name.starts_with(is_letter)
        && name.chars().all(|c| is_letter(c) || c.is_ascii_digit())
        && !lexer::lex(name, ruff_python_parser::Mode::Expression).next_token().is_non_soft_keyword()
}
