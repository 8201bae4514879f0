//! "Did you mean": the keyword that a name in a line of invalid syntax was meant to be.
//!
//! As in CPython, the search waits until the error is shown, and changes nothing that a program reads from it.

use montane_compiler::tokens::tokenize;
use montane_compiler::{TYPO_CONTEXT_LEN, could_continue};

use super::Exception;
use super::details::{MESSAGE, SOURCE_SO_FAR, detail};
use crate::prelude::*;
use crate::suggest::{closest, similarity};

const KEYWORDS: [&str; 35] = [
    "False", "None", "True", "and", "as", "assert", "async", "await", "break", "class", "continue", "def", "del",
    "elif", "else", "except", "finally", "for", "from", "global", "if", "import", "in", "is", "lambda", "nonlocal",
    "not", "or", "pass", "raise", "return", "try", "while", "with", "yield",
];
const MAX_NAMES: usize = 10;
const MAX_CANDIDATES: usize = 3;
/// No longer name is half like a keyword.
const MAX_NAME_BYTES: usize = 24;

/// What a traceback shows in place of the error's own message and columns.
pub(super) struct Typo {
    /// `invalid syntax. Did you mean 'while'?`
    pub message: String,
    /// Where the name starts, from 1.
    pub column: usize,
    /// Where it ends.
    pub end_column: usize,
}

fn candidates(name: &str) -> impl Iterator<Item = &'static str> {
    let mut alike: Vec<_> = KEYWORDS.iter().map(|&keyword| (similarity(keyword, name), keyword)).collect();
    alike.retain(|&(score, _)| score >= 0.5);
    alike.sort_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(a.1)));
    closest(name, KEYWORDS).into_iter().chain(alike.into_iter().map(|(_, keyword)| keyword)).take(MAX_CANDIDATES)
}

/// The first change of a name in the last line of `source` that leaves no error.
fn search(vm: &mut Vm, source: &str) -> Option<Typo> {
    let line_start = source.trim_end().rfind('\n').map_or(0, |end| end + 1);
    vm.charge(source.len()).ok()?;
    let names = tokenize(source).ok()?.into_iter().filter(|&(kind, ..)| kind == "NAME");
    let names = names.map(|(_, start, end)| start as usize..end as usize);
    let names = names.filter(|name| name.start >= line_start && !KEYWORDS.contains(&&source[name.clone()]));
    for name in names.take(MAX_NAMES).filter(|name| name.len() <= MAX_NAME_BYTES) {
        for keyword in candidates(&source[name.clone()]) {
            vm.charge(source.len()).ok()?;
            if could_continue(&[&source[..name.start], keyword, &source[name.end..]].concat()) {
                let [column, end_column] = [name.start, name.end].map(|at| source[line_start..at].chars().count() + 1);
                return Some(Typo {
                    message: format!("invalid syntax. Did you mean '{keyword}'?"),
                    column,
                    end_column,
                });
            }
        }
    }
    None
}

/// The mistyped keyword of a `SyntaxError` that the compiler raised.
pub(super) fn keyword_typo(vm: &mut Vm, error: &Value) -> Option<Typo> {
    let held = error.member(SOURCE_SO_FAR).filter(|_| error.is_instance(&exc::SYNTAX_ERROR))?;
    let [source] = &held.exact::<Tuple>()?[..] else { return None };
    let source = source.exact::<Str>()?.to_str().ok().filter(|source| source.len() <= TYPO_CONTEXT_LEN)?;
    detail(error, MESSAGE).exact::<Str>().filter(|message| message.as_bytes().starts_with(b"invalid syntax"))?;
    search(vm, source)
}

/// Makes the hint the error's own message, for a host, which may show no traceback.
pub(crate) fn adopt_keyword_typo(vm: &mut Vm, error: &Ref<Exception>) {
    let this = error.as_value();
    let Some(Typo { message, column, end_column }) = keyword_typo(vm, this) else { return };
    let [filename, line, text] = [1, 2, 4].map(|member| detail(this, member));
    let args = tuple![message, tuple![filename, &line, column, text, &line, end_column]];
    super::details::assign(this, &args);
    error.args.set(args);
}
