//! Long series of `if`, `elif` or `case`.
//!
//! For each name in a clause, ty weighs all the tests before it again, so a series costs the cube of its length. The
//! handlers of a `try` exclude each other as such clauses do, at the same indentation, and depend on no test. So that
//! is how ty is shown them: `elif test:` becomes `except unknown(test):`.

use crate::rewrite::{Edit, UNKNOWN};
use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::{self as ast, CmpOp, Expr, Pattern, Stmt};
use ruff_text_size::{Ranged, TextLen, TextRange, TextSize};

/// A block with more tests than this is rewritten.
const MAX_TESTS: usize = 32;

/// One statement that is rewritten.
pub struct Chain {
    /// The first word of each clause.
    keywords: Vec<TextRange>,
    others: Vec<Edit>,
    /// Whether its tests tell ty something that the code after them may rely on: a class, or a new name.
    pub informs: bool,
}

fn tests(statement: &ast::StmtIf) -> impl Iterator<Item = (TextSize, &Expr)> {
    let later = statement.elif_else_clauses.iter().filter_map(|it| Some((it.start(), it.test.as_ref()?)));
    std::iter::once((statement.start(), &*statement.test)).chain(later)
}

fn only_compares_values(test: &Expr) -> bool {
    match test {
        Expr::BoolOp(it) => it.values.iter().all(only_compares_values),
        Expr::UnaryOp(it) => only_compares_values(&it.operand),
        Expr::Call(call) => call.func.is_attribute_expr(),
        Expr::Compare(it) => {
            let asks_for_the_class = it.left.as_call_expr().and_then(|call| call.func.as_name_expr());
            asks_for_the_class.is_none_or(|name| name.id != "type")
                && !it.ops.iter().any(|operator| matches!(operator, CmpOp::Is | CmpOp::IsNot))
        }
        _ => false,
    }
}

fn is_a_value(pattern: &Pattern) -> bool {
    match pattern {
        Pattern::MatchValue(_) => true,
        Pattern::MatchOr(it) => it.patterns.iter().all(is_a_value),
        Pattern::MatchAs(it) => it.name.is_none(),
        _ => false,
    }
}

/// The statements of one block that are rewritten. One that informs is left alone unless it is too long by itself.
pub fn long_chains(block: &[Stmt]) -> impl Iterator<Item = Chain> {
    let conditionals = || block.iter().filter_map(Stmt::as_if_stmt);
    let is_crowded = conditionals().flat_map(tests).count() > MAX_TESTS;
    let chains = conditionals().filter(move |_| is_crowded).map(Chain::of_if);
    let matches = block.iter().filter_map(Stmt::as_match_stmt).filter(|it| it.cases.len() > MAX_TESTS);
    let matches = matches.filter(|it| it.cases.iter().all(|case| case.guard.is_none())).map(Chain::of_match);
    chains.filter(|chain| !chain.informs || chain.keywords.len() > MAX_TESTS).chain(matches)
}

fn keyword(start: TextSize, word: &str) -> TextRange {
    TextRange::at(start, word.text_len())
}

/// Keeps an expression checked, and hides its value.
fn wrapped(expression: &Expr) -> [Edit; 2] {
    [(TextRange::empty(expression.start()), format!("{UNKNOWN}((")), (TextRange::empty(expression.end()), "))".into())]
}

impl Chain {
    fn of_if(statement: &ast::StmtIf) -> Self {
        let word = |start| keyword(start, if start == statement.start() { "if" } else { "elif" });
        let informs = |test: &Expr| !only_compares_values(test) || any_over_expr(test, &Expr::is_named_expr);
        Self {
            keywords: tests(statement).map(|(start, _)| word(start)).collect(),
            others: tests(statement).flat_map(|(_, test)| wrapped(test)).collect(),
            informs: tests(statement).any(|(_, test)| informs(test)),
        }
    }

    fn of_match(statement: &ast::StmtMatch) -> Self {
        let head = [(keyword(statement.start(), "match"), "if ".to_owned())];
        let patterns = statement.cases.iter().map(|case| (case.pattern.range(), UNKNOWN.to_owned()));
        Self {
            keywords: statement.cases.iter().map(|case| keyword(case.start(), "case")).collect(),
            others: head.into_iter().chain(wrapped(&statement.subject)).chain(patterns).collect(),
            informs: !statement.cases.iter().all(|case| is_a_value(&case.pattern)),
        }
    }

    pub fn start(&self) -> TextSize {
        self.keywords[0].start()
    }

    pub fn edits(&self, source: &str) -> impl Iterator<Item = Edit> {
        let indentation = source[..self.start().into()].rsplit(['\n', '\r']).next().unwrap_or_default();
        // A handler is reachable only after something that can raise.
        let first = (self.keywords[0], format!("try: {UNKNOWN}.attribute\n{indentation}except "));
        let later = self.keywords[1..].iter().map(|&range| (range, "except ".to_owned()));
        std::iter::once(first).chain(later).chain(self.others.iter().cloned())
    }
}
