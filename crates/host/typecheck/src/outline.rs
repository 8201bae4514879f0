//! What one pass over a syntax tree finds: the names, the imports, and where an error is no mistake.

use crate::branches::{self, Chain};
use crate::keys::Keys;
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

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ClassKind {
    TypedDict,
    /// A protocol or an alias: a name for annotations, which no host has a value for.
    Hint,
    Other,
}

#[derive(Default)]
pub struct Outline {
    /// Every name that it reads, binds or deletes, in any scope.
    pub mentioned: BTreeSet<String>,
    /// How many times it binds or deletes each global.
    pub bound: BTreeMap<String, usize>,
    /// How many times it binds or deletes each name, in any scope.
    pub bindings: BTreeMap<String, usize>,
    /// Where it first reads each name, or chain of attributes of a name, outside annotations.
    pub evaluated: BTreeMap<String, TextRange>,
    /// The classes and type aliases that are globals.
    pub classes: BTreeMap<String, ClassKind>,
    /// The module that each `import … as` binds.
    pub module_aliases: BTreeMap<String, String>,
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
    pub long_chains: Vec<Chain>,
    pub keys: Keys,
}

impl Outline {
    pub fn of(body: &[Stmt]) -> Self {
        let mut pass = Pass { last: body.last().map(Ranged::range), ..Pass::default() };
        pass.visit_body(body);
        let exits = body.iter().filter(|statement| matches!(statement, Stmt::Raise(_) | Stmt::Return(_)));
        Self { exits: exits.map(Ranged::range).collect(), keys: Keys::of(body, &pass.outline.bindings), ..pass.outline }
    }

    /// As a stub file, whose imports are for its own use.
    pub fn declares(&self, name: &str) -> bool {
        self.bound.contains_key(name) && !self.imported.contains(name)
    }

    pub fn has_star_import(&self) -> bool {
        self.imports.iter().any(Import::is_star)
    }
}

#[derive(Default)]
struct Pass {
    outline: Outline,
    /// How many functions and classes enclose this node.
    depth: usize,
    last: Option<TextRange>,
    in_annotation: bool,
}

pub fn last_name(expression: &Expr) -> Option<&str> {
    match expression {
        Expr::Name(name) => Some(&name.id),
        Expr::Attribute(attribute) => Some(&attribute.attr),
        _ => None,
    }
}

/// `a` or `a.b.c`, as far as the name of a class in a submodule goes.
fn dotted_name(expression: &Expr, depth: usize) -> Option<String> {
    match expression {
        Expr::Name(name) if name.ctx.is_load() => Some(name.id.to_string()),
        Expr::Attribute(it) if depth < 4 => Some(format!("{}.{}", dotted_name(&it.value, depth + 1)?, it.attr)),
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
        *self.outline.bindings.entry(name.to_owned()).or_default() += 1;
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

    fn class_kind(&self, bases: &[Expr]) -> ClassKind {
        let names = || bases.iter().filter_map(|it| last_name(it.as_subscript_expr().map_or(it, |it| &it.value)));
        if names().any(|name| name == "TypedDict" || self.outline.classes.get(name) == Some(&ClassKind::TypedDict)) {
            ClassKind::TypedDict
        } else if names().any(|name| name == "Protocol") {
            ClassKind::Hint
        } else {
            ClassKind::Other
        }
    }

    fn find_class(&mut self, statement: &Stmt) {
        let is_called = |it: &Expr| it.as_call_expr().and_then(|call| last_name(&call.func)) == Some("TypedDict");
        let (name, kind) = match statement {
            Stmt::ClassDef(class) => (Some(class.name.as_str()), self.class_kind(class.bases())),
            Stmt::TypeAlias(alias) => (last_name(&alias.name), ClassKind::Hint),
            Stmt::Assign(it) if is_called(&it.value) => (last_name(&it.targets[0]), ClassKind::TypedDict),
            _ => return,
        };
        self.outline.classes.extend(name.filter(|_| self.depth == 0).map(|name| (name.to_owned(), kind)));
    }

    fn nested(&mut self, walk: impl FnOnce(&mut Self)) {
        self.depth += 1;
        walk(self);
        self.depth -= 1;
    }

    fn visit_unevaluated(&mut self, expression: &Expr) {
        let outer = std::mem::replace(&mut self.in_annotation, true);
        self.visit_expr(expression);
        self.in_annotation = outer;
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
    fn visit_body(&mut self, body: &'a [Stmt]) {
        for chain in branches::long_chains(body) {
            if let Some(last) = body.last().filter(|_| chain.informs) {
                let rest = TextRange::new(chain.start(), last.end());
                self.outline.excuses.extend([Excuse::Names, Excuse::Attributes, Excuse::Types].map(|it| (rest, it)));
            }
            self.outline.long_chains.push(chain);
        }
        visitor::walk_body(self, body);
    }

    fn visit_stmt(&mut self, statement: &'a Stmt) {
        self.find_excuses(statement);
        self.find_class(statement);
        match statement {
            Stmt::FunctionDef(ast::StmtFunctionDef { name, .. }) | Stmt::ClassDef(ast::StmtClassDef { name, .. }) => {
                self.bind(name);
                return self.nested(|pass| visitor::walk_stmt(pass, statement));
            }
            Stmt::Import(import) => {
                for alias in &import.names {
                    self.bind_import(alias);
                    let (module, range) = (alias.name.to_string(), alias.name.range());
                    self.outline
                        .module_aliases
                        .extend(alias.asname.as_ref().map(|it| (it.to_string(), module.clone())));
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
            Stmt::TypeAlias(alias) => {
                self.visit_expr(&alias.name);
                return self.visit_unevaluated(&alias.value);
            }
            Stmt::Return(_) if self.depth == 0 && Some(statement.range()) != self.last => {
                self.outline.may_return_early = true;
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        if let Some(name) = dotted_name(expression, 0).filter(|_| !self.in_annotation) {
            self.outline.evaluated.entry(name).or_insert(expression.range());
        }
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
        *self.outline.bindings.entry(parameter.name.to_string()).or_default() += 1;
        visitor::walk_parameter(self, parameter);
    }

    fn visit_annotation(&mut self, annotation: &'a Expr) {
        self.outline.excuses.push((annotation.range(), Excuse::Everything));
        self.visit_unevaluated(annotation);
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
