//! What one pass over a syntax tree finds: the names, the imports, and where an error is no mistake.

use crate::rules::Excuse;
use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt, helpers::any_over_expr};
use ruff_text_size::{Ranged, TextRange};
use std::collections::{BTreeMap, BTreeSet};

/// ty keeps no value for a longer string. It would parse one in an annotation, with no bound on its depth.
const LONG_STRING: usize = 4096;

/// In the test of an `if`, these show a branch that is for another machine, or for no machine.
const ABOUT_THE_MACHINE: [&str; 6] = ["TYPE_CHECKING", "platform", "version_info", "name", "system", "find_spec"];

pub struct Import {
    /// The number of leading dots.
    pub level: u32,
    pub module: String,
    pub range: TextRange,
    /// What follows `from module import`.
    pub names: Vec<(String, TextRange)>,
}

impl Import {
    pub fn is_star(&self) -> bool {
        self.names.iter().any(|(name, _)| name == "*")
    }
}

#[derive(Default)]
pub struct Outline {
    /// Every name that it reads, binds or deletes, in any scope.
    pub mentioned: BTreeSet<String>,
    /// How many times it binds or deletes each global.
    pub bound: BTreeMap<String, usize>,
    /// The globals that only an import binds, under no `as` or under another name.
    pub imported: BTreeSet<String>,
    /// The variables and parameters, of any scope, that have an annotation.
    pub annotated: BTreeSet<String>,
    /// The attributes that it assigns other than through `self`, which no class need declare.
    pub added_attributes: BTreeSet<String>,
    /// The names in `global` statements.
    pub rebound_by_calls: BTreeSet<String>,
    pub imports: Vec<Import>,
    pub excuses: Vec<(TextRange, Excuse)>,
    /// It touches `sys.path`, `sys.modules` or the working directory, or names a Python file, which it may write.
    pub may_add_modules: bool,
    /// It can succeed without reaching its last statement.
    pub may_return_early: bool,
    /// The `raise` and `return` statements that are in no block.
    pub exits: Vec<TextRange>,
    pub long_strings: Vec<TextRange>,
}

impl Outline {
    pub fn of(body: &[Stmt]) -> Self {
        let mut pass = Pass { outline: Self::default(), depth: 0, last: body.last().map(Ranged::range) };
        pass.visit_body(body);
        let exits = body.iter().filter(|statement| matches!(statement, Stmt::Raise(_) | Stmt::Return(_)));
        Self { exits: exits.map(Ranged::range).collect(), ..pass.outline }
    }

    /// As a stub file, whose imports are for its own use.
    pub fn declares(&self, name: &str) -> bool {
        self.bound.contains_key(name) && !self.imported.contains(name)
    }

    pub fn has_star_import(&self) -> bool {
        self.imports.iter().any(Import::is_star)
    }
}

struct Pass {
    outline: Outline,
    /// How many functions and classes enclose this node.
    depth: usize,
    last: Option<TextRange>,
}

fn last_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) => Some(&attribute.attr),
        _ => None,
    }
}

impl Pass {
    fn mention(&mut self, name: &str) {
        if !self.outline.mentioned.contains(name) {
            self.outline.mentioned.insert(name.to_owned());
        }
    }

    fn bind(&mut self, name: &str) {
        self.mention(name);
        if self.depth == 0 {
            *self.outline.bound.entry(name.to_owned()).or_default() += 1;
            self.outline.imported.remove(name);
        }
    }

    fn bind_import(&mut self, alias: &ast::Alias) {
        let name = alias.asname.as_ref().map_or(alias.name.split('.').next().unwrap_or_default(), |name| name);
        if name == "*" {
            return;
        }
        self.bind(name);
        if self.depth == 0 && alias.asname.as_ref().is_none_or(|name| name.id != alias.name.id) {
            self.outline.imported.insert(name.to_owned());
        }
    }

    fn nested(&mut self, walk: impl FnOnce(&mut Self)) {
        self.depth += 1;
        walk(self);
        self.depth -= 1;
    }

    fn excuse(&mut self, body: &[Stmt], excuse: Excuse) {
        if let Some((first, last)) = body.first().zip(body.last()) {
            self.outline.excuses.push((first.range().cover(last.range()), excuse));
        }
    }

    /// `classes` are caught around `body`.
    fn catch(&mut self, body: &[Stmt], classes: &[Expr]) {
        for class in classes {
            match class {
                Expr::Tuple(tuple) => self.catch(body, &tuple.elts),
                _ => last_name(class).and_then(Excuse::for_catching).into_iter().for_each(|it| self.excuse(body, it)),
            }
        }
    }

    fn find_excuses(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Try(block) => {
                for ast::ExceptHandler::ExceptHandler(handler) in &block.handlers {
                    match &handler.type_ {
                        Some(class) => self.catch(&block.body, std::slice::from_ref(class)),
                        None => self.excuse(&block.body, Excuse::Imports),
                    }
                }
            }
            Stmt::With(block) => {
                for call in block.items.iter().filter_map(|item| item.context_expr.as_call_expr()) {
                    if last_name(&call.func).is_some_and(|name| name == "suppress" || name.starts_with("assertRaises"))
                    {
                        self.catch(&block.body, &call.arguments.args);
                    }
                }
            }
            Stmt::If(block) => {
                let is_telling = |it: &Expr| last_name(it).is_some_and(|name| ABOUT_THE_MACHINE.contains(&name));
                if any_over_expr(&block.test, &is_telling) {
                    self.outline.excuses.push((block.range(), Excuse::Imports));
                }
            }
            _ => {}
        }
    }
}

impl<'a> Visitor<'a> for Pass {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.find_excuses(statement);
        match statement {
            Stmt::FunctionDef(ast::StmtFunctionDef { name, .. }) | Stmt::ClassDef(ast::StmtClassDef { name, .. }) => {
                self.bind(name);
                return self.nested(|pass| visitor::walk_stmt(pass, statement));
            }
            Stmt::Import(import) => {
                for alias in &import.names {
                    self.bind_import(alias);
                    let (module, range) = (alias.name.to_string(), alias.name.range());
                    self.outline.imports.push(Import { level: 0, module, range, names: Vec::new() });
                }
            }
            Stmt::ImportFrom(import) => {
                import.names.iter().for_each(|alias| self.bind_import(alias));
                self.outline.imports.push(Import {
                    level: import.level,
                    module: import.module.as_ref().map(ToString::to_string).unwrap_or_default(),
                    range: import.module.as_ref().map_or(import.range(), Ranged::range),
                    names: import.names.iter().map(|alias| (alias.name.to_string(), alias.name.range())).collect(),
                });
            }
            Stmt::Global(global) => {
                for name in &global.names {
                    self.mention(name);
                    self.outline.rebound_by_calls.insert(name.to_string());
                }
            }
            Stmt::AnnAssign(assignment) => {
                self.outline.annotated.extend(assignment.target.as_name_expr().map(|name| name.id.to_string()));
            }
            Stmt::Return(_) if self.depth == 0 && Some(statement.range()) != self.last => {
                self.outline.may_return_early = true;
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_load() => self.mention(&name.id),
            Expr::Name(name) => self.bind(&name.id),
            Expr::Call(call) if last_name(&call.func) == Some("setattr") => {
                let name = call.arguments.args.get(1).and_then(Expr::as_string_literal_expr);
                self.outline.added_attributes.extend(name.map(|name| name.value.to_string()));
            }
            Expr::Lambda(_) => return self.nested(|pass| visitor::walk_expr(pass, expression)),
            Expr::Attribute(attribute) => {
                if attribute.ctx.is_store() && last_name(&attribute.value) != Some("self") {
                    self.outline.added_attributes.insert(attribute.attr.to_string());
                }
                let is_of_sys = last_name(&attribute.value) == Some("sys");
                self.outline.may_add_modules |= is_of_sys && matches!(attribute.attr.as_str(), "path" | "modules");
            }
            _ => {}
        }
        self.outline.may_add_modules |= last_name(expression) == Some("chdir");
        visitor::walk_expr(self, expression);
    }

    fn visit_parameter(&mut self, parameter: &'a ast::Parameter) {
        self.outline.annotated.extend(parameter.annotation.as_ref().map(|_| parameter.name.to_string()));
        visitor::walk_parameter(self, parameter);
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        self.outline.excuses.push((annotation.range(), Excuse::Everything));
        self.visit_expr(annotation);
    }

    fn visit_comprehension(&mut self, clause: &'a ast::Comprehension) {
        self.nested(|pass| pass.visit_expr(&clause.target));
        std::iter::once(&clause.iter).chain(&clause.ifs).for_each(|expression| self.visit_expr(expression));
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(ast::ExceptHandlerExceptHandler { name, .. }) = handler;
        name.iter().for_each(|name| self.bind(name));
        visitor::walk_except_handler(self, handler);
    }

    fn visit_pattern(&mut self, pattern: &'a ast::Pattern) {
        if let ast::Pattern::MatchAs(ast::PatternMatchAs { name: Some(name), .. })
        | ast::Pattern::MatchStar(ast::PatternMatchStar { name: Some(name), .. })
        | ast::Pattern::MatchMapping(ast::PatternMatchMapping { rest: Some(name), .. }) = pattern
        {
            self.bind(name);
        }
        visitor::walk_pattern(self, pattern);
    }

    fn visit_string_literal(&mut self, literal: &'a ast::StringLiteral) {
        self.outline.may_add_modules |= literal.value.ends_with(".py");
        if literal.value.len() > LONG_STRING {
            self.outline.long_strings.push(literal.content_range());
        } else if is_type_like(&literal.value) {
            literal.value.split(|c: char| c != '_' && !c.is_alphanumeric()).for_each(|word| self.mention(word));
        }
    }

    fn visit_interpolated_string_element(&mut self, element: &'a ast::InterpolatedStringElement) {
        self.outline.may_add_modules |= element.as_literal().is_some_and(|literal| literal.value.ends_with(".py"));
        visitor::walk_interpolated_string_element(self, element);
    }
}

/// Whether a string could be a quoted annotation that names a class.
fn is_type_like(text: &str) -> bool {
    text.len() < 200 && text.contains(char::is_uppercase) && !text.contains(['\n', ':', '/'])
}
