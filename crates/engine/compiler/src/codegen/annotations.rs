//! What is evaluated lazily: annotations, type parameters and aliases.

use ruff_python_ast::{CmpOp, TypeParam};

use super::variables::NAMESPACE;
use super::*;
use crate::scopes::{Implicit, annotated};
use crate::unparse;

/// `annotationlib.Format.VALUE` and `VALUE_WITH_FAKE_GLOBALS`, which compiled code supports.
const VALUE: usize = 1;
const LAST_FORMAT: usize = 2;

impl<'a> Generator<'a> {
    /// A function of one parameter, the format, that returns what `value` evaluates.
    fn lazy(
        &mut self,
        scope: ScopeId,
        qualified: &str,
        node: TextRange,
        value: impl FnOnce(&mut Self) -> Res<Src>,
    ) -> Res<Reg> {
        let name = qualified.rsplit('.').next().unwrap_or(qualified);
        self.make_function(scope, qualified, node, |mut code| {
            let (last, supported) = (code.int(LAST_FORMAT), code.flow.label());
            code.jump_on(Src::Keep(Reg(0)), CmpOp::Gt, last, false, supported);
            code.raise_through(intrinsics::UNSUPPORTED_FORMAT, &[]);
            code.flow.bind(supported);
            let src = value(&mut code)?;
            code.emit(Instr::Return { src });
            let mut code = code.finish(name, Params { positional: 1, positional_only: 1, ..Params::default() })?;
            if name == "__annotate__" {
                code.locals[0].name = "format".into();
            }
            Ok(code)
        })
    }

    fn annotation(&mut self, annotation: &'a Expr) -> Res<Src> {
        if self.program.scopes.future_annotations {
            return Ok(self.string(&unparse::annotation(annotation, self.program.text)));
        }
        self.type_expression(annotation)
    }

    /// An operand, where `*Ts` means the one item of `Ts`.
    fn type_expression(&mut self, expr: &'a Expr) -> Res<Src> {
        let Expr::Starred(starred) = expr else { return self.operand(expr) };
        let item = self.evaluate_to_temporary(&starred.value)?;
        self.emit_at(starred, Instr::Unpack { src: Src::Take(item), targets: [item].into(), star: None });
        Ok(Src::Take(item))
    }

    pub fn function_annotations(&mut self, def: &'a ast::StmtFunctionDef) -> Res<Option<Src>> {
        if annotated(def).next().is_none() || self.program.scopes.erase_annotations {
            return Ok(None);
        }
        let scope = self.program.scopes.of(def.range, Kind::Lazy);
        let function = self.lazy(scope, &[&def.name, ".__annotate__"].concat(), def.range, |code| {
            let (mark, mut items) = (code.top, Vec::with_capacity(def.parameters.len() * 2 + 2));
            for (name, annotation) in annotated(def) {
                items.extend([code.string(&code.current().mangle(name)), code.annotation(annotation)?]);
            }
            Ok(code.produce(mark, None, &def.name, |dst| Instr::BuildDict { dst, items: items.into() }))
        })?;
        Ok(Some(Src::Take(function)))
    }

    /// Starts a class or module that has annotated names.
    pub fn prepare_annotations(&mut self) {
        if let Some(cell) = self.implicit_cell(Implicit::Annotations) {
            let executed = self.produce(self.top, None, self.node, |dst| Instr::BuildSet { dst, items: [].into() });
            self.emit(Instr::StoreCell { cell, src: executed });
            self.top -= 1;
        } else if self.program.scopes.future_annotations && !self.current().annotations.is_empty() {
            let namespace = self.namespace_or_none();
            self.run_intrinsic(intrinsics::SETUP_ANNOTATIONS, &[namespace]);
        }
    }

    /// Stores the function that evaluates the annotations of a class or module.
    pub fn define_annotate(&mut self, stored_as: &'static str) -> Res {
        let outer = self.current();
        let Some(scope) = outer.annotate else { return Ok(()) };
        let function = self.lazy(scope, "__annotate__", self.node, |code| {
            let dict = code.temporary();
            code.emit(Instr::BuildDict { dst: dict, items: [].into() });
            for (index, &(assign, conditional)) in outer.annotations.iter().enumerate() {
                let skipped = code.flow.label();
                if let Some(executed) = outer.implicit[Implicit::Annotations as usize].filter(|_| conditional) {
                    let (dst, index) = (code.temporary(), code.int(index));
                    code.emit(Instr::LoadCell { dst, cell: code.cell(executed) });
                    code.jump_on(index, CmpOp::In, Src::Take(dst), false, skipped);
                }
                let value = code.annotation(&assign.annotation)?;
                code.store_annotation(Src::Keep(dict), assign, value);
                code.flow.bind(skipped);
                code.top = dict.0 + 1;
            }
            Ok(Src::Take(dict))
        })?;
        self.store_special(stored_as, Src::Take(function));
        self.top = function.0;
        Ok(())
    }

    fn store_annotation(&mut self, object: Src, assign: &'a ast::StmtAnnAssign, value: Src) {
        let name = assign.target.as_name_expr().map_or("", |name| &name.id);
        let key = self.string(&self.current().mangle(name));
        self.emit_at(assign, Instr::SetItem { object, key, value });
    }

    pub fn annotated_assignment(&mut self, assign: &'a ast::StmtAnnAssign) -> Res {
        match &assign.value {
            Some(value) => self.assign_expression(&assign.target, value)?,
            None => self.touch(&assign.target)?,
        }
        let annotations = &self.current().annotations;
        let Ok(index) = annotations.binary_search_by_key(&assign.start(), |(it, _)| it.start()) else { return Ok(()) };
        let dst = self.temporary();
        if self.program.scopes.future_annotations {
            let (name, found) = (self.name("__annotations__"), self.flow.label());
            if self.has_namespace() {
                self.emit(Instr::LoadNamespace { dst, namespace: NAMESPACE, name, found });
            }
            self.emit(Instr::LoadGlobal { dst, name, called: false });
            self.flow.bind(found);
            let value = self.annotation(&assign.annotation)?;
            self.store_annotation(Src::Take(dst), assign, value);
        } else if let Some(cell) = self.implicit_cell(Implicit::Annotations).filter(|_| annotations[index].1) {
            let item = self.int(index);
            self.emit(Instr::LoadCell { dst, cell });
            self.emit(Instr::SetAdd { set: dst, item });
            self.clear(dst);
        }
        Ok(())
    }

    /// A function that evaluates a bound, default or alias.
    fn evaluator(&mut self, name: &str, value: &'a Expr) -> Res<Src> {
        let scope = self.program.scopes.of(value.range(), Kind::Lazy);
        let function = self.lazy(scope, name, value.range(), |code| code.type_expression(value))?;
        let format = vec![self.int(VALUE)];
        let value = self.tuple_of(format, self.top, None, value.range());
        self.emit(Instr::SetFunctionPart { function, part: FunctionPart::Defaults, value });
        Ok(Src::Take(function))
    }

    /// Compiles a definition with its type parameters in scope; `define` gets their tuple.
    pub fn generic(
        &mut self,
        params: Option<&'a ast::TypeParams>,
        define: impl FnOnce(&mut Self, Option<Src>) -> Res<Reg>,
    ) -> Res<Reg> {
        let Some(params) = params else { return define(self, None) };
        self.inlined(self.program.scopes.of(params.range, Kind::TypeParams), |this| {
            let mark = this.top;
            let items = params.iter().map(|param| this.type_parameter(param)).collect::<Res<_>>()?;
            let tuple = this.tuple_of(items, mark, None, params.range);
            define(this, Some(tuple))
        })
    }

    fn type_parameter(&mut self, param: &'a TypeParam) -> Res<Src> {
        let (dst, name) = (self.temporary(), param.name());
        let mut args = vec![self.string(name)];
        let constructor = match param {
            TypeParam::TypeVar(ast::TypeParamTypeVar { bound: Some(bound), .. }) => {
                args.push(self.evaluator(name, bound)?);
                if bound.is_tuple_expr() {
                    intrinsics::TYPE_VAR_WITH_CONSTRAINTS
                } else {
                    intrinsics::TYPE_VAR_WITH_BOUND
                }
            }
            TypeParam::TypeVar(_) => intrinsics::TYPE_VAR,
            TypeParam::TypeVarTuple(_) => intrinsics::TYPE_VAR_TUPLE,
            TypeParam::ParamSpec(_) => intrinsics::PARAM_SPEC,
        };
        self.at(param);
        let value = self.intrinsic(dst, constructor, &args);
        if let Some(default) = param.default() {
            let default = self.evaluator(name, default)?;
            self.intrinsic(dst, intrinsics::SET_TYPE_PARAM_DEFAULT, &[value, default]);
        }
        self.store(name, kept(value));
        self.top = dst.0 + 1;
        Ok(value)
    }

    pub fn type_alias(&mut self, alias: &'a ast::StmtTypeAlias) -> Res {
        let name = alias.name.as_name_expr().map_or("", |name| &name.id);
        let value = self.generic(alias.type_params.as_deref(), |this, params| {
            let args = [this.string(name), params.unwrap_or_else(|| this.none()), this.evaluator(name, &alias.value)?];
            let dst = this.temporary();
            this.intrinsic(dst, intrinsics::TYPE_ALIAS, &args);
            Ok(dst)
        })?;
        self.assign(&alias.name, Src::Take(value))
    }
}
