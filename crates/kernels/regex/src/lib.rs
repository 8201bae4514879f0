//! Regular expressions with the syntax, semantics and error messages of CPython 3.14's `re`.
//!
//! Text is UTF-8 that admits surrogates, and every offset in a subject counts bytes. Matching backtracks on an explicit
//! stack and pays a [`Budget`] for its steps and its memory, so no pattern outruns a limit.
//!
//! ```
//! use montane_regex::{Anchor, Kind, Matcher, Regex, Search, Unlimited};
//!
//! let regex = Regex::new(br"(\w+)=(\d+)", Kind::Text, 0, |_| None, &mut Unlimited).unwrap();
//! let search = Search { subject: b"set x=12", multibyte: false, start: 0, anchor: Anchor::None, must_advance: false };
//! let mut matcher = Matcher::default();
//! assert!(matcher.find(&regex, &search, &mut Unlimited).unwrap());
//! assert_eq!(matcher.captures().span(2), Some(6..8));
//! ```

mod analyze;
mod byte_set;
mod class;
mod compile;
mod error;
mod matcher;
mod parse;
mod program;
mod search;
mod template;
mod tree;
mod unicode;

pub use error::{Budget, Error, Exhausted, Unlimited};
pub use matcher::{Captures, Matcher, UNSET};
pub use search::{Anchor, Search};
pub use template::Template;

/// The bits of `re.RegexFlag`.
pub mod flags {
    pub const IGNORECASE: u32 = 2;
    pub const LOCALE: u32 = 4;
    pub const MULTILINE: u32 = 8;
    pub const DOTALL: u32 = 16;
    pub const UNICODE: u32 = 32;
    pub const VERBOSE: u32 = 64;
    pub const DEBUG: u32 = 128;
    pub const ASCII: u32 = 256;
}

/// Whether a pattern, and so its subjects and templates, is a `str` or `bytes`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Text,
    Bytes,
}

/// Finds the character that `\N{name}` stands for.
pub type CharacterNames = fn(&[u8]) -> Option<u32>;

/// A compiled pattern.
pub struct Regex {
    kind: Kind,
    flags: u32,
    names: parse::GroupNames,
    warnings: Vec<String>,
    program: program::Program,
}

impl Regex {
    pub fn new(
        pattern: &[u8],
        kind: Kind,
        flags: u32,
        names: CharacterNames,
        budget: &mut dyn Budget,
    ) -> Result<Self, Error> {
        budget.reserve(pattern.len().saturating_mul(4 * size_of::<tree::Node>()))?;
        budget.charge(pattern.len())?;
        let parsed = parse::parse(pattern, kind, flags, names)?;
        let program = compile::compile(&parsed, kind, budget)?;
        Ok(Self { kind, flags: parsed.flags, names: parsed.names, warnings: parsed.warnings, program })
    }

    pub fn kind(&self) -> Kind {
        self.kind
    }

    /// The flags given, with those that the pattern sets or implies.
    pub fn flags(&self) -> u32 {
        self.flags
    }

    /// The number of capturing groups, the whole match not counted.
    pub fn groups(&self) -> usize {
        self.program.groups
    }

    /// The named groups, in the order of their numbers.
    pub fn names(&self) -> impl ExactSizeIterator<Item = (&str, usize)> {
        self.names.iter()
    }

    pub fn group_named(&self, name: &[u8]) -> Option<usize> {
        self.names.find(name)
    }

    /// The `FutureWarning`s that CPython gives for this pattern.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// About how many bytes the compiled form holds.
    pub fn heap_size(&self) -> usize {
        self.program.heap_size() + self.names.iter().map(|(name, _)| name.len() + 48).sum::<usize>()
    }
}

/// Appends `text` with a backslash before everything that can be special in a pattern, as `re.escape` does.
pub fn escape(text: &[u8], out: &mut Vec<u8>) {
    for &byte in text {
        if b"()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c".contains(&byte) {
            out.push(b'\\');
        }
        out.push(byte);
    }
}
