//! Compiles Python 3.14 to the register bytecode of [`montane_bytecode`].
//!
//! ```
//! use montane_compiler::{Mode, Options, compile};
//!
//! let unit = compile("1 + 2", "main.py", Options::new(Mode::Feed))?;
//! assert_eq!(unit.code.instrs.len(), 1);
//! # Ok::<(), montane_compiler::CompileError>(())
//! ```

pub mod carets;
mod codegen;
mod diagnose;
mod error;
mod fold;
mod hints;
mod lints;
mod literal;
mod parse;
mod scopes;
mod source;
pub mod tokens;
pub mod tree;
mod unparse;

use std::sync::Arc;

use montane_bytecode::{Source, Unit, Verified};

pub use error::{CompileError, ErrorKind, TYPO_CONTEXT_LEN};
pub use parse::{MAX_SOURCE_LEN, could_continue};
pub use source::{declared_encoding, decode_source};

/// What kind of source is compiled.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Mode {
    /// Statements. The code returns `None`.
    #[default]
    Module,
    /// Statements that may `return` and `await`. The code returns the value of a final expression.
    Feed,
    /// A feed whose final expression is only a statement.
    Script,
    /// One expression.
    Eval,
    /// One statement, whose expression statements are displayed.
    Single,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Options {
    pub mode: Mode,
    /// Keep top-level variables in a mapping of their own, as `exec` does when given locals.
    pub namespace: bool,
    /// Allow `await` at the top level in any mode. Code that uses it is a coroutine.
    pub top_level_await: bool,
    /// Compile as if the source began with `from __future__ import annotations`.
    pub future_annotations: bool,
    /// Forget the annotations of functions and modules, which only a type checker reads.
    pub erase_annotations: bool,
    /// As CPython's `-O`: 1 drops assertions, 2 drops docstrings too.
    pub optimize: u8,
}

impl Options {
    pub fn new(mode: Mode) -> Self {
        Self { mode, ..Self::default() }
    }
}

/// Compiles source text, in time and memory that are linear in its length.
///
/// Spans index the unit's own copy of the text, which has no byte order mark and only `\n` line ends.
pub fn compile(text: &str, filename: &str, options: Options) -> Result<Verified, CompileError> {
    compile_with_warnings(text, filename, options, None)
}

/// As [`compile`], and collects what CPython would report as a `SyntaxWarning`.
pub fn compile_with_warnings(
    text: &str,
    filename: &str,
    options: Options,
    warnings: Option<&mut Vec<CompileError>>,
) -> Result<Verified, CompileError> {
    let text = source::normalize(text);
    let code = parse::parse(&text, options.mode, |parsed| {
        let code = codegen::generate(parsed.syntax(), &text, options)?;
        if let Some(warnings) = warnings {
            warnings.extend(lints::find(parsed, &text).into_iter().map(|warning| warning.locate(&text, filename)));
        }
        Ok(code)
    });
    let code = code.map_err(|failure| failure.locate(&text, filename))?;
    let source = Source { filename: filename.into(), text: text.into(), hidden: false };
    let unit = Unit { source: Arc::new(source), code: Arc::new(code) };
    // SAFETY: the generator emits only valid code, as a debug build and the fuzzer check for every program.
    #[allow(unsafe_code)]
    Ok(unsafe { Verified::unchecked(unit) })
}

/// A WebAssembly engine keeps calls on a stack of its own, of as little as 500 kB, so trees must be shallower there.
const STACK_IS_FIXED: bool = cfg!(target_family = "wasm");

/// Runs one level of a recursion over the tree, on a new stack segment if this one is nearly full.
#[inline]
fn deeper<T>(level: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(96 << 10, 1 << 20, level)
}

type IndexMap<K, V> = indexmap::IndexMap<K, V, foldhash::fast::RandomState>;
type IndexSet<K> = indexmap::IndexSet<K, foldhash::fast::RandomState>;
