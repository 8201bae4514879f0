//! The scopes of functions, classes, type parameters and annotations.

use ruff_python_ast::visitor::Visitor;
use ruff_python_ast::{self as ast, Expr, TypeParam};
use ruff_text_size::{Ranged, TextRange};

use super::collect::Collector;
use super::*;

const ANNOTATION: &str = "an annotation";

fn in_register_order(parameters: &ast::Parameters) -> impl Iterator<Item = &ast::Parameter> {
    let plain = parameters.iter_non_variadic_params().map(|it| &it.parameter);
    plain.chain(parameters.vararg.as_deref()).chain(parameters.kwarg.as_deref())
}

/// The keys and expressions of a function's `__annotations__`, in CPython's order.
pub fn annotated(def: &ast::StmtFunctionDef) -> impl Iterator<Item = (&str, &Expr)> {
    let all = &def.parameters;
    let positional = all.args.iter().chain(&all.posonlyargs).map(|it| &it.parameter);
    let keyword_only = all.kwonlyargs.iter().map(|it| &it.parameter);
    let parameters = positional.chain(all.vararg.as_deref()).chain(keyword_only).chain(all.kwarg.as_deref());
    let returns = def.returns.as_deref().map(|returns| ("return", returns));
    parameters.filter_map(|it| Some((it.name.as_str(), it.annotation.as_deref()?))).chain(returns)
}

impl<'a> Collector<'a> {
    pub fn function(&mut self, def: &'a ast::StmtFunctionDef) {
        self.bind(&def.name, ASSIGNED, def);
        def.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        self.defaults(&def.parameters);
        self.generic(def.type_params.as_deref(), None, |this| {
            if annotated(def).next().is_some() && !this.scopes.erase_annotations {
                let scope = this.lazy_scope(def.range, ANNOTATION);
                annotated(def).for_each(|(_, annotation)| this.annotation(scope, annotation));
            }
            let scope = this.new_scope(Kind::Function, def.range);
            this.inside(scope, |this| {
                this.scope().is_async = def.is_async;
                this.parameters(&def.parameters);
                this.visit_body(&def.body);
            });
        });
    }

    pub fn lambda(&mut self, lambda: &'a ast::ExprLambda) {
        lambda.parameters.iter().for_each(|parameters| self.defaults(parameters));
        let scope = self.new_scope(Kind::Function, lambda.range);
        self.inside(scope, |this| {
            lambda.parameters.iter().for_each(|parameters| this.parameters(parameters));
            this.visit_expr(&lambda.body);
        });
    }

    fn defaults(&mut self, parameters: &'a ast::Parameters) {
        parameters.iter_non_variadic_params().filter_map(|it| it.default()).for_each(|it| self.visit_expr(it));
    }

    fn parameters(&mut self, parameters: &'a ast::Parameters) {
        for parameter in in_register_order(parameters) {
            if self.symbol(&parameter.name).flags != 0 {
                self.fail(format!("duplicate argument '{}' in function definition", parameter.name), parameter);
            }
            self.bind(&parameter.name, PARAMETER, parameter);
        }
    }

    pub fn class(&mut self, def: &'a ast::StmtClassDef) {
        self.bind(&def.name, ASSIGNED, def);
        def.decorator_list.iter().for_each(|decorator| self.visit_decorator(decorator));
        self.generic(def.type_params.as_deref(), Some(&def.name), |this| {
            def.arguments.iter().for_each(|arguments| this.visit_arguments(arguments));
            let scope = this.new_scope(Kind::Class, def.range);
            this.inside(scope, |this| {
                (this.scope().class_name, this.scope().mangles_only) = (Some(def.name.as_str()), None);
                if def.type_params.is_some() {
                    this.symbol(TYPE_PARAMS).flags |= USED;
                }
                this.visit_body(&def.body);
            });
        });
    }

    pub fn alias(&mut self, alias: &'a ast::StmtTypeAlias) {
        self.visit_expr(&alias.name);
        self.generic(alias.type_params.as_deref(), None, |this| this.lazy(&alias.value, "a type alias"));
    }

    /// Visits a definition inside the scope of its type parameters, if it has any.
    fn generic(&mut self, params: Option<&'a ast::TypeParams>, class: Option<&'a str>, visit: impl FnOnce(&mut Self)) {
        let Some(params) = params else { return visit(self) };
        let scope = self.new_scope(Kind::TypeParams, params.range);
        self.inside(scope, |this| {
            this.scope().restricted = Some("the definition of a generic");
            if class.is_some() {
                (this.scope().class_name, this.scope().mangles_only) = (class, Some(params));
                this.bind(TYPE_PARAMS, ASSIGNED, params);
            }
            let mut seen_default = false;
            for param in params.iter() {
                if seen_default && param.default().is_none() {
                    this.fail(
                        format!("non-default type parameter '{}' follows default type parameter", param.name()),
                        param,
                    );
                }
                seen_default |= param.default().is_some();
                this.type_parameter(param);
            }
            visit(this);
        });
    }

    fn type_parameter(&mut self, param: &'a TypeParam) {
        let name = param.name();
        if self.symbol(name).flags != 0 {
            self.fail(format!("duplicate type parameter '{name}'"), param);
        } else if name == Implicit::ClassDict.name() {
            self.fail(format!("reserved name '{name}' cannot be used for type parameter"), param);
        }
        self.bind(name, ASSIGNED, param);
        if let TypeParam::TypeVar(ast::TypeParamTypeVar { bound: Some(bound), .. }) = param {
            self.lazy(bound, if bound.is_tuple_expr() { "a TypeVar constraint" } else { "a TypeVar bound" });
        }
        let place = match param {
            TypeParam::TypeVar(_) => "a TypeVar default",
            TypeParam::TypeVarTuple(_) => "a TypeVarTuple default",
            TypeParam::ParamSpec(_) => "a ParamSpec default",
        };
        param.default().into_iter().for_each(|default| self.lazy(default, place));
    }

    fn lazy_scope(&mut self, node: TextRange, place: &'static str) -> ScopeId {
        let scope = self.new_scope(Kind::Lazy, node);
        self.inside(scope, |this| {
            this.scope().restricted = Some(place);
            this.bind(".format", PARAMETER, node);
        });
        scope
    }

    fn lazy(&mut self, value: &'a Expr, place: &'static str) {
        let scope = self.lazy_scope(value.range(), place);
        self.inside(scope, |this| this.visit_expr(value));
    }

    fn annotation(&mut self, scope: ScopeId, annotation: &'a Expr) {
        if self.scopes.future_annotations {
            return self.unevaluated(annotation);
        }
        self.inside(scope, |this| this.visit_expr(annotation));
    }

    fn unevaluated(&mut self, annotation: &'a Expr) {
        if !annotation.is_name_expr() {
            let scope = self.lazy_scope(annotation.range(), ANNOTATION);
            self.scopes.scopes[scope].unevaluated = true;
            self.inside(scope, |this| this.visit_expr(annotation));
        }
    }

    pub fn annotated_assignment(&mut self, assign: &'a ast::StmtAnnAssign) {
        let name = assign.target.as_name_expr();
        if let Some(name) = name.filter(|_| assign.simple) {
            let flags = self.symbol(&name.id).flags;
            if flags & (GLOBAL | NONLOCAL) != 0 && self.current != MODULE {
                let word = if flags & GLOBAL != 0 { "global" } else { "nonlocal" };
                self.fail(format!("annotated name '{}' can't be {word}", name.id), assign);
            }
            self.symbol(&name.id).flags |= ANNOTATED;
        }
        // `(x): int` binds nothing.
        if name.is_none() || assign.simple || assign.value.is_some() {
            self.assignment(std::slice::from_ref(&assign.target), assign.value.as_deref());
        }
        let is_erased = self.scopes.erase_annotations && self.current == MODULE;
        if !assign.simple || is_erased || self.scope().kind == Kind::Function {
            return self.unevaluated(&assign.annotation);
        }
        // A module's annotations can be read while it is still running.
        let conditional = self.conditional || self.current == MODULE;
        self.scope().annotations.push((assign, conditional));
        if self.scopes.future_annotations {
            return self.unevaluated(&assign.annotation);
        }
        let scope = self.scope().annotate.unwrap_or_else(|| self.lazy_scope(assign.range, ANNOTATION));
        self.scope().annotate = Some(scope);
        self.annotation(scope, &assign.annotation);
    }
}
