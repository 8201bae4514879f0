//! Functions and classes.

use super::calls::reject_repeated;
use super::variables::NAMESPACE;
use super::*;
use crate::scopes::{Implicit, TYPE_PARAMS};

/// The evaluated defaults of a function.
type Defaults = [Option<(FunctionPart, Src)>; 2];

impl<'a> Generator<'a> {
    /// Makes a function, in a new temporary, of the code that `write` gives for a scope.
    pub fn make_function(
        &mut self,
        scope: ScopeId,
        name: &str,
        node: TextRange,
        write: impl FnOnce(Self) -> Res<Code>,
    ) -> Res<Reg> {
        if !self.children.contains_key(&scope) {
            let code = write(Generator::new(self.program, scope, self.qualify(name), node))?;
            self.children.insert(scope, Arc::new(code));
        }
        let code = Child(self.children.get_index_of(&scope).unwrap_or(0) as u32);
        let closure = self.program.scopes.scopes[scope].frees.iter().map(|&id| self.cell(id)).collect();
        let dst = self.temporary();
        self.emit_at(node, Instr::MakeFunction { dst, code, closure });
        Ok(dst)
    }

    fn qualify(&self, name: &str) -> Box<str> {
        let owner = &self.program.scopes.scopes[self.owner];
        let is_global = || owner.symbols.get(&*owner.mangle(name)).is_some_and(|symbol| symbol.is_declared_global());
        if owner.kind == Kind::Module || is_global() {
            return name.into();
        }
        [&*self.qualname, if owner.kind == Kind::Function { ".<locals>." } else { "." }, name].concat().into()
    }

    /// Evaluates the decorators, then the definition, and binds what they make of it.
    fn decorated(
        &mut self,
        decorators: &'a [ast::Decorator],
        name: &'a ast::Identifier,
        define: impl FnOnce(&mut Self) -> Res<Reg>,
    ) -> Res {
        let callees = decorators.iter().map(|it| self.operand(&it.expression)).collect::<Res<Vec<_>>>()?;
        let value = define(self)?;
        for (decorator, callee) in decorators.iter().zip(callees).rev() {
            self.at(&decorator.expression);
            self.call_with(value, callee, Src::Take(value));
        }
        self.at(name);
        self.store(name, Src::Take(value));
        Ok(())
    }

    fn defaults(&mut self, parameters: Option<&'a ast::Parameters>) -> Res<Defaults> {
        let Some(parameters) = parameters else { return Ok([None; 2]) };
        let (mark, node) = (self.top, parameters.range);
        let positional = parameters.posonlyargs.iter().chain(&parameters.args).filter_map(|it| it.default());
        let items = positional.map(|default| self.operand(default)).collect::<Res<Vec<_>>>()?;
        let tuple = (!items.is_empty()).then(|| self.tuple_of(items, mark, None, node));
        let (mark, mut items) = (self.top, Vec::new());
        for (name, default) in parameters.kwonlyargs.iter().filter_map(|it| Some((it.name(), it.default()?))) {
            items.extend([self.string(&self.current().mangle(name)), self.operand(default)?]);
        }
        let dict = (!items.is_empty())
            .then(|| self.produce(mark, None, node, |dst| Instr::BuildDict { dst, items: items.into() }));
        Ok([Some(FunctionPart::Defaults).zip(tuple), Some(FunctionPart::KeywordDefaults).zip(dict)])
    }

    fn set_parts(&mut self, function: Reg, parts: Defaults) {
        for (part, value) in parts.into_iter().flatten() {
            self.emit(Instr::SetFunctionPart { function, part, value });
        }
    }

    fn parameters(&mut self, parameters: Option<&ast::Parameters>) -> Params {
        let params = parameters.map_or_else(Params::default, |it| Params {
            positional: (it.posonlyargs.len() + it.args.len()) as u32,
            positional_only: it.posonlyargs.len() as u32,
            keyword_only: it.kwonlyargs.len() as u32,
            star_args: it.vararg.is_some(),
            star_kwargs: it.kwarg.is_some(),
        });
        self.mark_parameters(params);
        params
    }

    pub fn function(&mut self, def: &'a ast::StmtFunctionDef) -> Res {
        self.decorated(&def.decorator_list, &def.name, |this| {
            let defaults = this.defaults(Some(&def.parameters))?;
            this.generic(def.type_params.as_deref(), |this, type_params| {
                let scope = this.program.scopes.of(def.range, Kind::Function);
                let function = this.make_function(scope, &def.name, def.range, |mut code| {
                    let (params, doc) = (code.parameters(Some(&def.parameters)), code.docstring(&def.body));
                    code.body(&def.body)?;
                    code.return_none();
                    Ok(Code { doc, ..code.finish(&def.name, params)? })
                })?;
                let annotate = this.function_annotations(def)?;
                this.set_parts(function, defaults);
                this.set_parts(
                    function,
                    [Some(FunctionPart::Annotate).zip(annotate), Some(FunctionPart::TypeParams).zip(type_params)],
                );
                Ok(function)
            })
        })
    }

    pub fn lambda(&mut self, lambda: &'a ast::ExprLambda) -> Res<Src> {
        let defaults = self.defaults(lambda.parameters.as_deref())?;
        let scope = self.program.scopes.of(lambda.range, Kind::Function);
        let function = self.make_function(scope, "<lambda>", lambda.range, |mut code| {
            let params = code.parameters(lambda.parameters.as_deref());
            code.return_value(&lambda.body)?;
            code.finish("<lambda>", params)
        })?;
        self.set_parts(function, defaults);
        Ok(Src::Take(function))
    }

    pub fn class(&mut self, def: &'a ast::StmtClassDef) -> Res {
        // Tracebacks blame the statement from its name on, and not its decorators.
        let node =
            TextRange::new(if def.decorator_list.is_empty() { def.start() } else { def.name.start() }, def.end());
        self.decorated(&def.decorator_list, &def.name, |this| {
            this.generic(def.type_params.as_deref(), |this, type_params| {
                type_params.inspect(|&params| this.store(TYPE_PARAMS, kept(params)));
                let scope = this.program.scopes.of(def.range, Kind::Class);
                let body = this.make_function(scope, &def.name, def.range, |code| code.class_body(def))?;
                let bases = this.bases(def, type_params)?;
                reject_repeated(def.keywords())?;
                let keywords = match def.keywords() {
                    [] => this.none(),
                    keywords => this.keyword_dict(keywords, Src::Keep(body), node)?,
                };
                let name = this.string(&def.name);
                this.at(node);
                this.intrinsic(body, intrinsics::BUILD_CLASS, &[Src::Take(body), name, bases, keywords]);
                Ok(body)
            })
        })
    }

    fn bases(&mut self, def: &'a ast::StmtClassDef, type_params: Option<Src>) -> Res<Src> {
        let Some(type_params) = type_params else { return self.tuple(def.bases(), def.range, None) };
        let list = Reg(self.top);
        self.list(def.bases(), def.range, None)?;
        let dst = self.temporary();
        let item = self.intrinsic(dst, intrinsics::SUBSCRIPT_GENERIC, &[type_params]);
        self.emit(Instr::ListAppend { list, item });
        Ok(self.produce(list.0, None, def, |dst| Instr::ListToTuple { dst, list: Src::Take(list) }))
    }

    fn class_body(mut self, def: &'a ast::StmtClassDef) -> Res<Code> {
        let scope = self.current();
        let (dst, name, found) = (self.temporary(), self.name("__name__"), self.flow.label());
        self.emit(Instr::LoadNamespace { dst, namespace: NAMESPACE, name, found });
        self.emit(Instr::LoadGlobal { dst, name, called: false });
        self.flow.bind(found);
        self.store_special("__module__", Src::Take(dst));
        let qualname = self.constant(Const::Str(self.qualname.as_bytes().into()));
        self.store_special("__qualname__", qualname);
        let line = self.int(self.flow.span.line as usize);
        self.store_special("__firstlineno__", line);
        if def.type_params.is_some() {
            let cell = scope.symbols[TYPE_PARAMS].place.variable.map(|id| self.cell(id));
            cell.inspect(|&cell| self.emit(Instr::LoadCell { dst, cell }));
            self.store_special("__type_params__", Src::Take(dst));
        }
        let [class_cell, dict_cell] = [Implicit::Class, Implicit::ClassDict].map(|cell| self.implicit_cell(cell));
        dict_cell.inspect(|&cell| self.emit(Instr::StoreCell { cell, src: NAMESPACE }));
        self.prepare_annotations();
        if let Some(doc) = self.docstring(&def.body) {
            let doc = self.constant(Const::Str(doc));
            self.store_special("__doc__", doc);
        }
        self.body(&def.body)?;
        self.define_annotate("__annotate_func__")?;
        let attributes = scope.static_attributes.iter().map(|name| self.string(name)).collect();
        let attributes = self.tuple_of(attributes, self.top, None, def.range);
        self.store_special("__static_attributes__", attributes);
        for (name, cell) in [("__classdictcell__", dict_cell), ("__classcell__", class_cell)] {
            if let Some(cell) = cell {
                self.emit(Instr::LoadClosure { dst, cell });
                self.store_special(name, Src::Keep(dst));
            }
        }
        class_cell.inspect(|_| self.emit(Instr::Return { src: Src::Take(dst) }));
        self.return_none();
        Ok(Code { scope: Scope::Namespace, ..self.finish(&def.name, Params { positional: 1, ..Params::default() })? })
    }

    pub fn implicit_cell(&self, cell: Implicit) -> Option<CellRef> {
        self.current().implicit[cell as usize].map(|id| self.cell(id))
    }
}
