//! Turns the tree into instructions.
//!
//! Temporaries form a stack above the locals. An expression leaves at most one of them, which its
//! consumer releases with [`Src::Take`], so every register above `top` is empty.

mod annotations;
mod assignments;
mod blocks;
mod calls;
mod conditions;
mod definitions;
mod displays;
mod exceptions;
mod expressions;
mod flow;
mod imports;
mod interpolation;
mod loops;
mod patterns;
mod pools;
mod statements;
mod variables;

use std::borrow::Cow;
use std::cell::Cell;
use std::sync::Arc;

use montane_bytecode::*;
use ruff_python_ast::{self as ast, Expr, Mod, Stmt};
use ruff_text_size::{Ranged, TextRange};

use crate::error::{Res, syntax_error};
use crate::scopes::{self, Kind, MODULE, ScopeId, Scopes};
use crate::source::Lines;
use crate::{IndexMap, IndexSet, Mode, Options, deeper, literal};

pub(crate) fn generate(tree: &Mod, text: &str, options: Options) -> Res<Code> {
    let scopes = scopes::analyze(tree, options)?;
    let work_left = Cell::new(text.len() * 4 + 100_000);
    let program = Program { text, lines: Lines::new(text), scopes, options, work_left };
    let mut module = Generator::new(&program, MODULE, "<module>".into(), TextRange::default());
    match tree {
        Mod::Module(tree) => module.module_body(&tree.body)?,
        Mod::Expression(tree) => module.return_value(&tree.body)?,
    }
    let (scope, positional) = if options.namespace { (Scope::Namespace, 1) } else { (Scope::Module, 0) };
    Ok(Code { scope, ..module.finish("<module>", Params { positional, ..Params::default() })? })
}

/// What all the code objects of one source share.
struct Program<'a> {
    text: &'a str,
    lines: Lines,
    scopes: Scopes<'a>,
    options: Options,
    /// How many more nodes may be compiled. It bounds the copying of nested `finally` bodies.
    work_left: Cell<usize>,
}

/// Writes one code object.
struct Generator<'a> {
    program: &'a Program<'a>,
    owner: ScopeId,
    /// The owner, or an inlined scope inside it.
    scope: ScopeId,
    qualname: Box<str>,
    node: TextRange,
    flow: flow::Flow,
    consts: IndexSet<pools::Pooled>,
    names: IndexSet<Cow<'a, str>>,
    /// By scope, so that the copies of a `finally` body share their functions.
    children: IndexMap<ScopeId, Arc<Code>>,
    /// The first free register.
    top: u32,
    registers: u32,
    blocks: Vec<blocks::Block>,
}

impl<'a> Generator<'a> {
    fn new(program: &'a Program<'a>, owner: ScopeId, qualname: Box<str>, node: TextRange) -> Self {
        let top = program.scopes.scopes[owner].locals.len() as u32;
        let mut this = Self {
            program,
            owner,
            scope: owner,
            qualname,
            node,
            flow: flow::Flow::new(node.len().into()),
            consts: IndexSet::default(),
            names: IndexSet::default(),
            children: IndexMap::default(),
            top,
            registers: top,
            blocks: Vec::new(),
        };
        this.at(TextRange::empty(node.start()));
        this.prepare_locals();
        this
    }

    fn finish(self, name: &str, params: Params) -> Res<Code> {
        if self.registers > MAX_REGISTERS {
            return syntax_error("too many variables or operands in one scope", self.node);
        }
        let scopes = &self.program.scopes;
        let scope = &scopes.scopes[self.owner];
        let variable = |&id: &usize| &scopes.variables[id];
        let kind = match (scope.is_async, scope.is_generator) {
            (false, false) => CodeKind::Plain,
            (false, true) => CodeKind::Generator,
            (true, false) => CodeKind::Coroutine,
            (true, true) => CodeKind::AsyncGenerator,
        };
        Ok(Code {
            name: name.into(),
            qualname: self.qualname,
            first_line: self.program.lines.line(self.node.start().into()),
            kind,
            params,
            registers: self.registers,
            locals: scope
                .locals
                .iter()
                .map(variable)
                .map(|it| Local { name: (*it.name).into(), is_cell: it.is_cell })
                .collect(),
            free_names: scope.frees.iter().map(|id| (*variable(id).name).into()).collect(),
            names: self.names.into_iter().map(Into::into).collect(),
            consts: self.consts.into_iter().map(|pooled| pooled.0).collect(),
            children: self.children.into_values().collect(),
            ..self.flow.finish()
        })
    }

    fn module_body(&mut self, body: &'a [Stmt]) -> Res {
        let mode = self.program.options.mode;
        let (mut body, result) = match body {
            [rest @ .., Stmt::Expr(last)] if mode == Mode::Feed => (rest, Some(&*last.value)),
            _ => (body, None),
        };
        body.first().inspect(|first| self.at(TextRange::empty(first.start())));
        self.prepare_annotations();
        self.define_annotate("__annotate__")?;
        if let Some(doc) = self.docstring(body).filter(|_| mode != Mode::Single) {
            let doc = self.constant(Const::Str(doc));
            self.store_special("__doc__", doc);
            body = &body[1..];
        }
        self.body(body)?;
        match result {
            Some(result) => self.return_value(result)?,
            None => self.return_none(),
        }
        Ok(())
    }

    fn docstring(&self, body: &[Stmt]) -> Option<Box<[u8]>> {
        literal::docstring(body, self.program.text).filter(|_| self.program.options.optimize < 2)
    }

    fn current(&self) -> &'a scopes::Scope<'a> {
        &self.program.scopes.scopes[self.scope]
    }

    /// Compiles one level of the tree, whose temporaries are free again afterwards.
    fn nested<T>(&mut self, node: impl Ranged, compile: impl FnOnce(&mut Self) -> Res<T>) -> Res<T> {
        let Some(left) = self.program.work_left.get().checked_sub(1) else {
            return syntax_error("too many statically nested blocks", node);
        };
        self.program.work_left.set(left);
        let mark = self.top;
        let result = deeper(|| compile(self));
        self.top = mark;
        result
    }

    fn temporary(&mut self) -> Reg {
        self.top += 1;
        self.registers = self.registers.max(self.top);
        Reg(self.top - 1)
    }

    /// The two registers of a method and its receiver.
    fn method_pair(&mut self) -> Reg {
        let method = self.temporary();
        self.temporary();
        method
    }

    /// Attributes the instructions that follow to a node.
    fn at(&mut self, node: impl Ranged) {
        let start = node.start().into();
        self.flow.span = Span { start, len: node.range().len().into(), line: self.program.lines.line(start) };
    }

    fn emit(&mut self, instr: Instr) {
        self.flow.emit(instr);
    }

    fn emit_at(&mut self, node: impl Ranged, instr: Instr) {
        self.at(node);
        self.emit(instr);
    }

    fn intrinsic(&mut self, dst: Reg, name: &'static str, args: &[Src]) -> Src {
        let name = self.name(name);
        self.emit(Instr::Intrinsic { dst, name, args: args.into() });
        Src::Take(dst)
    }

    /// Calls an intrinsic for its effect.
    fn run_intrinsic(&mut self, name: &'static str, args: &[Src]) {
        let dst = self.temporary();
        let result = self.intrinsic(dst, name, args);
        self.release(result);
        self.top -= 1;
    }

    fn clear(&mut self, reg: Reg) {
        self.emit(Instr::Clear { reg });
    }

    /// Drops a value that nothing consumed.
    fn release(&mut self, value: Src) {
        if let Src::Take(reg) = value {
            self.clear(reg);
        }
    }

    fn move_to(&mut self, dst: Reg, src: Src) {
        if src != Src::Take(dst) && src != Src::Keep(dst) {
            self.emit(Instr::Move { dst, src });
        }
    }

    /// A copy of a local that is about to change.
    fn snapshot(&mut self, value: Src) -> Src {
        let Src::Keep(_) = value else { return value };
        let copy = self.temporary();
        self.move_to(copy, value);
        Src::Take(copy)
    }
}

/// The same value, for a use that is not its last.
fn kept(value: Src) -> Src {
    if let Src::Take(reg) = value { Src::Keep(reg) } else { value }
}
