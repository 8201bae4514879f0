//! Statements and patterns.

use ruff_python_ast::{self as ast, ExceptHandler, Pattern, Stmt, TypeParam};

use super::expressions::operator;
use super::*;
use crate::error::syntax_error;
use crate::{deeper, literal};

impl Writer<'_> {
    pub fn body(&mut self, body: &[Stmt]) -> Res<&mut Self> {
        self.list(body, |this, stmt| deeper(|| this.statement(stmt)))
    }

    fn statement(&mut self, stmt: &Stmt) -> Res<&mut Self> {
        let pick = |condition, yes, no| if condition { yes } else { no };
        let (class, _) = match stmt {
            Stmt::FunctionDef(it) => {
                self.name(&it.name).parameters(Some(&it.parameters))?.body(&it.body)?.decorators(&it.decorator_list)?;
                self.optional(it.returns.as_deref())?.none().type_params(&it.type_params)?;
                let range = self.undecorated(it.range, &it.decorator_list, &it.name);
                return Ok(self.node(pick(it.is_async, "AsyncFunctionDef", "FunctionDef"), range));
            }
            Stmt::ClassDef(it) => {
                self.name(&it.name).exprs(it.bases())?.keywords(it.keywords())?.body(&it.body)?;
                self.decorators(&it.decorator_list)?.type_params(&it.type_params)?;
                let range = self.undecorated(it.range, &it.decorator_list, &it.name);
                return Ok(self.node("ClassDef", range));
            }
            Stmt::Return(it) => ("Return", self.optional(it.value.as_deref())?),
            Stmt::Delete(it) => ("Delete", self.exprs(&it.targets)?),
            Stmt::TypeAlias(it) => ("TypeAlias", self.expr(&it.name)?.type_params(&it.type_params)?.expr(&it.value)?),
            Stmt::Assign(it) => ("Assign", self.exprs(&it.targets)?.expr(&it.value)?.none()),
            Stmt::AugAssign(it) => ("AugAssign", self.expr(&it.target)?.bare(operator(it.op)).expr(&it.value)?),
            Stmt::AnnAssign(it) => (
                "AnnAssign",
                self.expr(&it.target)?.expr(&it.annotation)?.optional(it.value.as_deref())?.int(it.simple),
            ),
            Stmt::For(it) => {
                self.expr(&it.target)?.expr(&it.iter)?;
                (pick(it.is_async, "AsyncFor", "For"), self.body(&it.body)?.body(&it.orelse)?.none())
            }
            Stmt::While(it) => ("While", self.expr(&it.test)?.body(&it.body)?.body(&it.orelse)?),
            Stmt::If(it) => ("If", self.expr(&it.test)?.body(&it.body)?.else_clauses(it)?),
            Stmt::With(it) => {
                self.list(&it.items, |this, it| {
                    Ok(this.expr(&it.context_expr)?.optional(it.optional_vars.as_deref())?.bare("withitem"))
                })?;
                (pick(it.is_async, "AsyncWith", "With"), self.body(&it.body)?.none())
            }
            Stmt::Match(it) => ("Match", self.expr(&it.subject)?.list(&it.cases, Self::case)?),
            Stmt::Raise(it) => ("Raise", self.optional(it.exc.as_deref())?.optional(it.cause.as_deref())?),
            Stmt::Try(it) => {
                self.body(&it.body)?.list(&it.handlers, Self::handler)?;
                (pick(it.is_star, "TryStar", "Try"), self.body(&it.orelse)?.body(&it.finalbody)?)
            }
            Stmt::Assert(it) => ("Assert", self.expr(&it.test)?.optional(it.msg.as_deref())?),
            Stmt::Import(it) => ("Import", self.aliases(&it.names)?),
            Stmt::ImportFrom(it) => ("ImportFrom", self.optional_name(&it.module).aliases(&it.names)?.int(it.level)),
            Stmt::Global(it) => ("Global", self.list(&it.names, |this, name| Ok(this.name(name)))?),
            Stmt::Nonlocal(it) => ("Nonlocal", self.list(&it.names, |this, name| Ok(this.name(name)))?),
            Stmt::Expr(it) => ("Expr", self.expr(&it.value)?),
            Stmt::Pass(_) => ("Pass", &mut *self),
            Stmt::Break(_) => ("Break", &mut *self),
            Stmt::Continue(_) => ("Continue", &mut *self),
            Stmt::IpyEscapeCommand(_) => return syntax_error("invalid syntax", stmt),
        };
        Ok(self.node(class, stmt))
    }

    /// A definition starts at its keyword, after its decorators.
    fn undecorated(&self, whole: TextRange, decorators: &[ast::Decorator], name: &Identifier) -> TextRange {
        if decorators.is_empty() {
            return whole;
        }
        let line = self.lines.start(self.lines.line(name.start().into()));
        let indent = self.text[line as usize..].bytes().take_while(u8::is_ascii_whitespace).count();
        TextRange::new((line + indent as u32).into(), whole.end())
    }

    /// Each `elif` is the only statement in the `orelse` of the one before.
    fn else_clauses(&mut self, stmt: &ast::StmtIf) -> Res<&mut Self> {
        for clause in &stmt.elif_else_clauses {
            clause.test.as_ref().map(|test| self.expr(test)).transpose()?;
            self.body(&clause.body)?;
        }
        if stmt.elif_else_clauses.last().is_none_or(|last| last.test.is_some()) {
            self.push(Step::List(0));
        }
        for clause in stmt.elif_else_clauses.iter().rev().filter(|clause| clause.test.is_some()) {
            self.node("If", TextRange::new(clause.start(), stmt.end())).push(Step::List(1));
        }
        Ok(self)
    }

    fn decorators(&mut self, decorators: &[ast::Decorator]) -> Res<&mut Self> {
        self.list(decorators, |this, it| this.expr(&it.expression))
    }

    fn aliases(&mut self, aliases: &[ast::Alias]) -> Res<&mut Self> {
        self.list(aliases, |this, it| Ok(this.name(&it.name).optional_name(&it.asname).node("alias", it)))
    }

    fn handler(&mut self, ExceptHandler::ExceptHandler(it): &ExceptHandler) -> Res<&mut Self> {
        Ok(self.optional(it.type_.as_deref())?.optional_name(&it.name).body(&it.body)?.node("ExceptHandler", it))
    }

    fn type_params(&mut self, params: &Option<Box<ast::TypeParams>>) -> Res<&mut Self> {
        self.list(params.iter().flat_map(|params| params.iter()), |this, param| {
            this.name(param.name());
            let class = match param {
                TypeParam::TypeVar(it) => this.optional(it.bound.as_deref()).map(|_| "TypeVar")?,
                TypeParam::TypeVarTuple(_) => "TypeVarTuple",
                TypeParam::ParamSpec(_) => "ParamSpec",
            };
            Ok(this.optional(param.default())?.node(class, param))
        })
    }

    fn case(&mut self, case: &ast::MatchCase) -> Res<&mut Self> {
        Ok(self.pattern(&case.pattern)?.optional(case.guard.as_deref())?.body(&case.body)?.bare("match_case"))
    }

    fn pattern(&mut self, pattern: &Pattern) -> Res<&mut Self> {
        let class = deeper(|| -> Res<_> {
            let (class, _) = match pattern {
                Pattern::MatchValue(it) => ("MatchValue", self.expr(&it.value)?),
                Pattern::MatchSingleton(it) => ("MatchSingleton", self.value(literal::singleton(it.value))),
                Pattern::MatchSequence(it) => ("MatchSequence", self.list(&it.patterns, Self::pattern)?),
                Pattern::MatchMapping(it) => {
                    ("MatchMapping", self.exprs(&it.keys)?.list(&it.patterns, Self::pattern)?.optional_name(&it.rest))
                }
                Pattern::MatchClass(ast::PatternMatchClass { cls, arguments, .. }) => {
                    self.expr(cls)?.list(&arguments.patterns, Self::pattern)?;
                    self.list(&arguments.keywords, |this, it| Ok(this.name(&it.attr)))?;
                    ("MatchClass", self.list(&arguments.keywords, |this, it| this.pattern(&it.pattern))?)
                }
                Pattern::MatchStar(it) => ("MatchStar", self.optional_name(&it.name)),
                Pattern::MatchAs(ast::PatternMatchAs { pattern: Some(inner), name, .. }) => {
                    ("MatchAs", self.pattern(inner)?.optional_name(name))
                }
                Pattern::MatchAs(it) => ("MatchAs", self.none().optional_name(&it.name)),
                Pattern::MatchOr(it) => ("MatchOr", self.list(&it.patterns, Self::pattern)?),
            };
            Ok(class)
        })?;
        Ok(self.node(class, pattern))
    }
}
