//! Putting a small function together from instructions.

use std::sync::Arc;

use montane_bytecode::{
    self as bytecode, CellRef, Const, Instr, Label, Local, Name, Params, Reg, Source, Span, Src, Unit, Verified,
};
use montane_vm::prelude::objects::ClosureCell;
use montane_vm::prelude::*;

/// A function in the making. Each of its jumps goes forward.
pub struct Assembler {
    locals: Vec<Local>,
    params: Params,
    registers: u32,
    names: Vec<Box<str>>,
    consts: Vec<Const>,
    cells: Vec<(Box<str>, Value)>,
    instrs: Vec<Instr>,
    spans: Vec<Span>,
    /// The line that tracebacks report, as if CPython had generated source.
    pub line: u32,
}

/// A jump whose target is not known yet.
pub struct Jump(usize);

impl Assembler {
    /// The last `keyword_only` parameters are passed by name.
    pub fn new(parameters: impl IntoIterator<Item: Into<Box<str>>>, keyword_only: usize) -> Self {
        let locals: Vec<Local> =
            parameters.into_iter().map(|name| Local { name: name.into(), is_cell: false }).collect();
        let (registers, keyword_only) = (locals.len() as u32, keyword_only as u32);
        let params = Params { positional: registers - keyword_only, keyword_only, ..Params::default() };
        let (names, consts, cells, instrs, spans) = Default::default();
        Self { locals, params, registers, names, consts, cells, instrs, spans, line: 3 }
    }

    /// Makes the one keyword-only parameter `**kwargs`, and the others positional-only.
    pub fn collect_keywords(&mut self) {
        self.params =
            Params { keyword_only: 0, positional_only: self.params.positional, star_kwargs: true, ..self.params };
    }

    pub fn register(&mut self) -> Reg {
        self.registers += 1;
        Reg(self.registers - 1)
    }

    pub fn name(&mut self, name: &str) -> Name {
        self.names.push(name.into());
        Name(self.names.len() as u32 - 1)
    }

    pub fn constant(&mut self, constant: Const) -> Src {
        self.consts.push(constant);
        Src::Const(self.consts.len() as u32 - 1)
    }

    /// A tuple of strings.
    pub fn strings(&mut self, strings: &[Ref<Str>]) -> Src {
        let first = self.consts.len() as u32;
        self.consts.extend(strings.iter().map(|text| Const::Str(text.as_bytes().into())));
        self.constant(Const::Tuple((first..self.consts.len() as u32).collect()))
    }

    pub fn emit(&mut self, instr: Instr) {
        self.instrs.push(instr);
        self.spans.push(Span { line: self.line, ..Span::default() });
    }

    /// Loads a value that the function keeps in its closure.
    pub fn load(&mut self, dst: Reg, name: &str, value: Value) -> Src {
        self.load_cell(dst, name, &ClosureCell::new(Some(value)))
    }

    pub fn load_cell(&mut self, dst: Reg, name: &str, cell: &Ref<ClosureCell>) -> Src {
        self.cells.push((name.into(), cell.into()));
        self.emit(Instr::LoadCell { dst, cell: CellRef::Free(self.cells.len() as u32 - 1) });
        Src::Take(dst)
    }

    pub fn attribute(&mut self, dst: Reg, object: Reg, name: Name) -> Src {
        self.emit(Instr::GetAttr { dst, object: Src::Keep(object), name });
        Src::Take(dst)
    }

    pub fn intrinsic(&mut self, dst: Reg, name: &str, args: impl IntoIterator<Item = Src>) -> Src {
        let name = self.name(name);
        self.emit(Instr::Intrinsic { dst, name, args: args.into_iter().collect() });
        Src::Take(dst)
    }

    pub fn jump_if(&mut self, test: Src, when: bool) -> Jump {
        self.emit(Instr::JumpIf { test, when, target: Label(0) });
        Jump(self.instrs.len() - 1)
    }

    /// Jumps unless the two are the same object.
    pub fn jump_unless_same(&mut self, dst: Reg, left: Src, right: Src) -> Jump {
        self.emit(Instr::Is { dst, left, right, negate: false });
        self.jump_if(Src::Take(dst), false)
    }

    /// Makes the jump arrive here.
    pub fn land(&mut self, jump: Jump) {
        let here = Label(self.instrs.len() as u32);
        if let Instr::JumpIf { target, .. } = &mut self.instrs[jump.0] {
            *target = here;
        }
    }

    pub fn give(&mut self, src: Src) {
        self.emit(Instr::Return { src });
    }

    /// The function, named as a method of `owner`.
    pub fn finish(self, owner: Option<&Str>, name: &str, globals: &Ref<Dict>) -> PyResult<Ref<Function>> {
        let (free_names, cells): (Vec<_>, Vec<_>) = self.cells.into_iter().unzip();
        let code = bytecode::Code {
            name: name.into(),
            qualname: owner.map_or(name.into(), |owner| format!("{owner}.{name}").into()),
            first_line: 2,
            params: self.params,
            registers: self.registers,
            locals: self.locals.into(),
            free_names: free_names.into(),
            names: self.names.into(),
            consts: self.consts.into(),
            instrs: self.instrs.into(),
            spans: self.spans.into(),
            ..bytecode::Code::default()
        };
        let unit = Unit {
            source: Arc::new(Source { filename: "<string>".into(), ..Source::default() }),
            code: Arc::new(code),
        };
        let unit = Verified::new(unit).map_err(|_| overflow_error!("the dataclass has too many fields"))?;
        let closure = (!cells.is_empty()).then(|| Tuple::from_items(cells)).transpose()?;
        Ok(Function::new(Code::bind(&Code::new(&unit), globals), closure))
    }
}
