//! Walks the tree to find scopes and what each does with a name.

use montane_bytecode::MAX_NESTING;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, ExprContext, Mod, Pattern, Stmt};
use ruff_text_size::{Ranged, TextRange};

use super::*;
use crate::error::{ErrorKind, Failure, Res, failure, too_deep};
use crate::{Mode, Options, deeper};

/// How deep the tree may be.
const MAX_DEPTH: usize = if crate::STACK_IS_FIXED { 700 } else { 5000 };

const FUTURE_FEATURES: [&str; 10] = [
    "nested_scopes",
    "generators",
    "division",
    "absolute_import",
    "with_statement",
    "print_function",
    "unicode_literals",
    "barry_as_FLUFL",
    "generator_stop",
    "annotations",
];

pub fn analyze(tree: &Mod, options: Options) -> Res<Scopes<'_>> {
    let Options { future_annotations, erase_annotations, .. } = options;
    let scopes = Scopes { scopes: vec![Scope::default()], future_annotations, erase_annotations, ..Scopes::default() };
    let top_level_await = options.top_level_await || matches!(options.mode, Mode::Feed | Mode::Script);
    let mut collector = Collector { scopes, top_level_await, ..Collector::default() };
    match tree {
        Mod::Module(module) => {
            collector.read_futures(&module.body);
            collector.visit_body(&module.body);
        }
        Mod::Expression(expression) => collector.visit_expr(&expression.body),
    }
    if let Some(failure) = collector.failure {
        return Err(failure);
    }
    collector.scopes.resolve(options.namespace)?;
    Ok(collector.scopes)
}

#[derive(Default)]
pub(super) struct Collector<'a> {
    pub scopes: Scopes<'a>,
    pub current: ScopeId,
    /// Inside a compound statement of the current class.
    pub conditional: bool,
    failure: Option<Box<Failure>>,
    top_level_await: bool,
    depth: usize,
    futures_end: TextSize,
    statement_start: TextSize,
    /// While in the targets of an assignment, the end of its value, which was evaluated before them.
    value_end: TextSize,
    in_comprehension_iterable: bool,
}

impl<'a> Collector<'a> {
    pub fn scope(&mut self) -> &mut Scope<'a> {
        &mut self.scopes.scopes[self.current]
    }

    pub fn fail(&mut self, message: impl Into<String>, at: impl Ranged) {
        self.failure.get_or_insert_with(|| failure(ErrorKind::SyntaxError, message, at));
    }

    /// Visits what the code generator reaches through `levels` recursive calls.
    fn descend(&mut self, levels: usize, at: impl Ranged, visit: impl FnOnce(&mut Self)) {
        if self.depth + levels > MAX_DEPTH {
            self.failure.get_or_insert_with(|| too_deep(at));
        } else if self.failure.is_none() {
            self.depth += levels;
            deeper(|| visit(self));
            self.depth -= levels;
        }
    }

    pub fn new_scope(&mut self, kind: Kind, node: TextRange) -> ScopeId {
        let (id, parent) = (self.scopes.scopes.len(), self.current);
        let &mut Scope { owner, class_name, mangles_only, unevaluated, depth, .. } = self.scope();
        if depth + 1 >= MAX_NESTING {
            self.failure.get_or_insert_with(|| too_deep(node));
        }
        let owner = if matches!(kind, Kind::Comprehension | Kind::TypeParams) { owner } else { id };
        let depth = depth + 1;
        self.scopes.scopes.push(Scope {
            kind,
            parent,
            owner,
            class_name,
            mangles_only,
            unevaluated,
            depth,
            ..Scope::default()
        });
        self.scopes.by_node.insert((node, kind), id);
        id
    }

    pub fn inside(&mut self, scope: ScopeId, visit: impl FnOnce(&mut Self)) {
        let outer = (self.current, self.conditional, self.statement_start);
        (self.current, self.conditional) = (scope, false);
        visit(self);
        (self.current, self.conditional, self.statement_start) = outer;
    }

    pub fn symbol(&mut self, name: &'a str) -> &mut Symbol {
        let name = self.scope().mangle(name);
        self.scope().symbols.entry(name).or_default()
    }

    pub fn bind(&mut self, name: &'a str, flags: u16, at: impl Ranged) {
        self.forbid_debug(name, flags == ASSIGNED | DELETED, at);
        self.symbol(name).flags |= flags;
    }

    fn forbid_debug(&mut self, name: &str, deleting: bool, at: impl Ranged) {
        if name == "__debug__" {
            self.fail(if deleting { "cannot delete __debug__" } else { "cannot assign to __debug__" }, at);
        }
    }

    fn read_futures(&mut self, body: &'a [Stmt]) {
        let has_docstring = matches!(body.first(), Some(Stmt::Expr(first)) if first.value.is_string_literal_expr());
        for stmt in &body[usize::from(has_docstring)..] {
            let Some(import) = stmt.as_import_from_stmt().filter(|import| is_future(import)) else { return };
            self.futures_end = import.end();
            for alias in &import.names {
                match alias.name.as_str() {
                    "annotations" => self.scopes.future_annotations = true,
                    "braces" => self.fail("not a chance", alias),
                    name if FUTURE_FEATURES.contains(&name) => {}
                    name => self.fail(format!("future feature {name} is not defined"), alias),
                }
            }
        }
    }

    fn declare(&mut self, names: &'a [ast::Identifier], flag: u16, at: TextRange) {
        let word = if flag == GLOBAL { "global" } else { "nonlocal" };
        for name in names {
            let symbol = self.symbol(name);
            let flags = symbol.flags;
            symbol.flags |= flag;
            if flags & (GLOBAL | NONLOCAL) == 0 {
                symbol.declared_at = at;
            }
            if flags & PARAMETER != 0 {
                self.fail(format!("name '{name}' is parameter and {word}"), at);
            } else if flags & USED != 0 {
                self.fail(format!("name '{name}' is used prior to {word} declaration"), at);
            } else if flags & ANNOTATED != 0 {
                self.fail(format!("annotated name '{name}' can't be {word}"), at);
            } else if flags & ASSIGNED != 0 {
                self.fail(format!("name '{name}' is assigned to before {word} declaration"), at);
            } else if flag == GLOBAL {
                let name = self.scope().mangle(name);
                self.scopes.scopes[MODULE].symbols.entry(name).or_default().flags |= GLOBAL_INSIDE;
            }
        }
    }

    fn statement(&mut self, stmt: &'a Stmt) {
        self.statement_start = stmt.start();
        match stmt {
            Stmt::FunctionDef(def) => self.function(def),
            Stmt::ClassDef(def) => self.class(def),
            Stmt::TypeAlias(alias) => self.alias(alias),
            Stmt::AnnAssign(assign) => self.annotated_assignment(assign),
            Stmt::Assign(assign) => self.assignment(&assign.targets, Some(&assign.value)),
            Stmt::Global(it) => self.declare(&it.names, GLOBAL, it.range),
            Stmt::Nonlocal(it) => self.declare(&it.names, NONLOCAL, it.range),
            Stmt::ImportFrom(import) if is_future(import) && import.end() > self.futures_end => {
                self.fail("from __future__ imports must occur at the beginning of the file", import);
            }
            Stmt::For(_) | Stmt::While(_) | Stmt::If(_) | Stmt::With(_) | Stmt::Match(_) | Stmt::Try(_) => {
                match stmt {
                    Stmt::For(it) if it.is_async => self.require_async("'async for' outside async function", it.range),
                    Stmt::With(it) if it.is_async => {
                        self.require_async("'async with' outside async function", it.range)
                    }
                    _ => {}
                }
                let outer = std::mem::replace(&mut self.conditional, true);
                let levels = stmt.as_with_stmt().map_or(0, |with| with.items.len());
                self.descend(levels, stmt, |this| visitor::walk_stmt(this, stmt));
                self.conditional = outer;
            }
            _ => visitor::walk_stmt(self, stmt),
        }
    }

    pub fn assignment(&mut self, targets: &'a [Expr], value: Option<&'a Expr>) {
        if let Some(value) = value {
            self.visit_expr(value);
            self.value_end = value.end();
        }
        targets.iter().for_each(|target| self.visit_expr(target));
    }

    fn require_async(&mut self, otherwise: &str, at: TextRange) {
        let owner = self.scope().owner;
        let owner = &mut self.scopes.scopes[owner];
        owner.is_async |= owner.kind == Kind::Generator || (owner.kind == Kind::Module && self.top_level_await);
        if !owner.is_async {
            self.fail(otherwise, at);
        }
    }

    fn forbid_in_annotation(&mut self, what: &str, at: impl Ranged) {
        if let Some(place) = self.scope().restricted {
            self.fail(format!("{what} cannot be used within {place}"), at);
        }
    }

    fn expression(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Named(named) => return self.named(named),
            Expr::Lambda(lambda) => return self.lambda(lambda),
            Expr::ListComp(it) => return self.comprehension(expr, &it.generators, None, &it.elt),
            Expr::SetComp(it) => return self.comprehension(expr, &it.generators, None, &it.elt),
            Expr::Generator(it) => return self.comprehension(expr, &it.generators, None, &it.elt),
            Expr::DictComp(it) => return self.comprehension(expr, &it.generators, it.key.as_deref(), &it.value),
            Expr::Attribute(attribute) if attribute.ctx != ExprContext::Load => self.attribute_target(attribute),
            Expr::Yield(_) | Expr::YieldFrom(_) => self.yields(expr),
            Expr::Await(_) => {
                self.forbid_in_annotation("await expression", expr);
                let otherwise = match self.scope().kind {
                    Kind::Comprehension => ASYNC_COMPREHENSION,
                    Kind::Module | Kind::Class => "'await' outside function",
                    _ => "'await' outside async function",
                };
                self.require_async(otherwise, expr.range());
            }
            _ => {}
        }
        visitor::walk_expr(self, expr);
    }

    fn name(&mut self, name: &'a ast::ExprName) {
        match name.ctx {
            ExprContext::Store => {
                if self.symbol(&name.id).flags & NAMED != 0 {
                    let message = "comprehension inner loop cannot rebind assignment expression target";
                    self.fail(format!("{message} '{}'", name.id), name);
                }
                self.bind(&name.id, ASSIGNED, name);
            }
            ExprContext::Del => self.bind(&name.id, ASSIGNED | DELETED, name),
            ExprContext::Load | ExprContext::Invalid => {
                self.symbol(&name.id).flags |= USED;
                let owner = self.scope().owner;
                if name.id == "super" && !matches!(self.scopes.scopes[owner].kind, Kind::Module | Kind::Class) {
                    self.symbol(Implicit::Class.name()).flags |= USED;
                }
            }
        }
    }

    fn attribute_target(&mut self, attribute: &'a ast::ExprAttribute) {
        if attribute.ctx != ExprContext::Store {
            return;
        }
        self.forbid_debug(&attribute.attr, false, attribute);
        if attribute.value.as_name_expr().is_some_and(|name| name.id == "self") {
            let mut scope = self.scope().parent;
            while !matches!(self.scopes.scopes[scope].kind, Kind::Module | Kind::Class) {
                scope = self.scopes.scopes[scope].parent;
            }
            self.scopes.scopes[scope].static_attributes.insert(&attribute.attr);
        }
    }

    fn yields(&mut self, expr: &Expr) {
        self.forbid_in_annotation("yield expression", expr);
        let word = if expr.is_yield_expr() { "yield" } else { "yield from" };
        match self.scopes.scopes[self.current].kind {
            Kind::Function if self.scopes.scopes[self.current].is_async && !expr.is_yield_expr() => {
                self.fail("'yield from' inside async function", expr);
            }
            Kind::Function => self.scope().is_generator = true,
            Kind::Generator | Kind::Comprehension => {
                let noun = self.scope().noun;
                self.fail(format!("'yield' inside {noun}"), expr);
            }
            _ => self.fail(format!("'{word}' outside function"), expr),
        }
    }

    fn named(&mut self, named: &'a ast::ExprNamed) {
        self.forbid_in_annotation("named expression", named);
        if self.in_comprehension_iterable {
            self.fail("assignment expression cannot be used in a comprehension iterable expression", named);
        }
        self.visit_expr(&named.value);
        let Expr::Name(target) = &*named.target else { return };
        let (inner, name) = (self.current, target.id.as_str());
        while matches!(self.scope().kind, Kind::Comprehension | Kind::Generator) {
            if self.symbol(name).flags & ASSIGNED != 0 {
                self.fail(
                    format!("assignment expression cannot rebind comprehension iteration variable '{name}'"),
                    target,
                );
            }
            self.symbol(name).flags |= NAMED;
            self.current = self.scope().parent;
        }
        if self.current != inner {
            let place = match (self.scope().kind, self.scope().restricted) {
                (Kind::Class, _) => Some("in a class body".into()),
                (_, Some("a type alias")) => Some("in a type alias".into()),
                (_, Some(place)) if place.contains("Type") => Some("in a TypeVar bound".into()),
                (_, place) => place.map(|place| format!("within {place}")),
            };
            if let Some(place) = place {
                self.fail(format!("assignment expression within a comprehension cannot be used {place}"), target);
            }
        }
        self.bind(name, ASSIGNED, target);
        let hazard = TextRange::new(self.statement_start, named.start().max(self.value_end));
        let hazards = &mut self.symbol(name).hazards;
        match hazards.last_mut() {
            Some(last) if last.start() == hazard.start() => *last = last.cover(hazard),
            _ => hazards.push(hazard),
        }
        self.current = inner;
    }

    fn comprehension(
        &mut self,
        whole: &Expr,
        clauses: &'a [ast::Comprehension],
        key: Option<&'a Expr>,
        item: &'a Expr,
    ) {
        let Some(first) = clauses.first() else { return };
        self.iterable(&first.iter);
        let kind = if whole.is_generator_expr() { Kind::Generator } else { Kind::Comprehension };
        let scope = self.new_scope(kind, whole.range());
        self.inside(scope, |this| {
            this.scope().noun = crate::diagnose::noun(whole);
            if kind == Kind::Generator {
                this.scope().is_generator = true;
                this.bind(".0", PARAMETER, whole);
            }
            this.descend(clauses.len(), whole, |this| {
                for (index, clause) in clauses.iter().enumerate() {
                    if clause.is_async {
                        this.require_async(ASYNC_COMPREHENSION, whole.range());
                    }
                    this.visit_expr(&clause.target);
                    if index > 0 {
                        this.iterable(&clause.iter);
                    }
                    clause.ifs.iter().for_each(|test| this.visit_expr(test));
                }
                key.into_iter().chain([item]).for_each(|part| this.visit_expr(part));
            });
        });
    }

    fn iterable(&mut self, iterable: &'a Expr) {
        let outer = std::mem::replace(&mut self.in_comprehension_iterable, true);
        self.visit_expr(iterable);
        self.in_comprehension_iterable = outer;
    }
}

const ASYNC_COMPREHENSION: &str = "asynchronous comprehension outside of an asynchronous function";

fn is_future(import: &ast::StmtImportFrom) -> bool {
    import.level == 0 && import.module.as_ref().is_some_and(|module| module == "__future__")
}

impl<'a> Visitor<'a> for Collector<'a> {
    fn visit_stmt(&mut self, stmt: &'a Stmt) {
        self.descend(1, stmt, |this| this.statement(stmt));
    }

    fn visit_expr(&mut self, expr: &'a Expr) {
        match expr {
            Expr::Name(name) => self.name(name),
            Expr::NumberLiteral(_) | Expr::StringLiteral(_) => {}
            _ => self.descend(1, expr, |this| this.expression(expr)),
        }
    }

    fn visit_elif_else_clause(&mut self, clause: &'a ast::ElifElseClause) {
        self.statement_start = clause.start();
        visitor::walk_elif_else_clause(self, clause);
    }

    fn visit_match_case(&mut self, case: &'a ast::MatchCase) {
        self.statement_start = case.start();
        visitor::walk_match_case(self, case);
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        self.statement_start = handler.start();
        let ast::ExceptHandler::ExceptHandler(clause) = handler;
        if let Some(name) = &clause.name {
            self.bind(name, ASSIGNED, handler);
            self.symbol(name).flags |= DELETED;
        }
        visitor::walk_except_handler(self, handler);
    }

    fn visit_keyword(&mut self, keyword: &'a ast::Keyword) {
        self.forbid_debug(keyword.arg.as_deref().unwrap_or(""), false, keyword);
        self.visit_expr(&keyword.value);
    }

    fn visit_alias(&mut self, alias: &'a ast::Alias) {
        match alias.asname.as_ref().unwrap_or(&alias.name).split('.').next() {
            Some("*") if self.current != MODULE => self.fail("import * only allowed at module level", alias),
            Some("*") | None => {}
            Some(name) => self.bind(name, ASSIGNED, alias),
        }
    }

    fn visit_pattern(&mut self, pattern: &'a Pattern) {
        if let Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. })
        | Pattern::MatchStar(ast::PatternMatchStar { name: Some(name), .. })
        | Pattern::MatchMapping(ast::PatternMatchMapping { rest: Some(name), .. }) = pattern
        {
            self.bind(name, ASSIGNED, pattern);
        }
        self.descend(1, pattern, |this| visitor::walk_pattern(this, pattern));
    }

    fn visit_pattern_keyword(&mut self, keyword: &'a ast::PatternKeyword) {
        self.forbid_debug(&keyword.attr, false, keyword);
        self.visit_pattern(&keyword.pattern);
    }
}
