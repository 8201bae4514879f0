//! The checks that let the VM index without checking. They say nothing of what a register holds.

use std::cell::Cell;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, de};

use crate::{CellRef, Code, CodeKind, Const, Instr, Operand, Reg, Scope, Source, Src, Unit};

/// How deep code objects nest, the outermost included.
pub const MAX_NESTING: usize = 128;
/// The largest frame.
pub const MAX_REGISTERS: u32 = 30_000;

/// Why code was refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InvalidCode(pub &'static str);

impl fmt::Display for InvalidCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "invalid bytecode: {}", self.0)
    }
}

impl std::error::Error for InvalidCode {}

type Checked = Result<(), InvalidCode>;

fn require(holds: bool, otherwise: &'static str) -> Checked {
    if holds { Ok(()) } else { Err(InvalidCode(otherwise)) }
}

/// Checks a module and all the code inside it, in linear time.
pub fn verify(unit: &Unit) -> Checked {
    require(unit.code.free_names.is_empty(), "a module has free variables")?;
    verify_code(&unit.code, &unit.source)
}

/// Checks one code object and those inside it.
///
/// Afterwards every operand is in range, control stays inside the code, and only `Jump`, `JumpIf`
/// and `ForIter` go backwards, so a step check in those three bounds every loop.
pub fn verify_code(code: &Code, source: &Source) -> Checked {
    nested(code, &source.text, 1)
}

fn nested(code: &Code, text: &str, depth: usize) -> Checked {
    require(depth <= MAX_NESTING, "code nests too deeply")?;
    frame(code)?;
    constants(code)?;
    tables(code, text)?;
    require(code.instrs.last().is_some_and(|last| !last.falls_through()), "control runs off the end")?;
    let mut readers = vec![Reader::default(); code.registers as usize];
    for (at, instr) in code.instrs.iter().enumerate() {
        operands(code, at, instr, &mut readers)?;
        shape(code, instr)?;
    }
    code.children.iter().try_for_each(|child| nested(child, text, depth + 1))
}

fn frame(code: &Code) -> Checked {
    let params = &code.params;
    require(code.registers <= MAX_REGISTERS, "the frame is too large")?;
    require(code.locals.len() <= code.registers as usize, "more locals than registers")?;
    require(params.positional.max(params.keyword_only) <= MAX_REGISTERS, "too many parameters")?;
    require(params.count() <= code.locals.len(), "more parameters than locals")?;
    require(params.positional_only <= params.positional, "too many positional-only parameters")?;
    match code.scope {
        Scope::Function => Ok(()),
        Scope::Module => require(params.count() == 0, "a module has parameters"),
        Scope::Namespace => require(params.count() == 1 && params.positional == 1, "no namespace parameter"),
    }
}

fn constants(code: &Code) -> Checked {
    require(code.doc.as_deref().is_none_or(is_text), "a docstring is not text")?;
    code.consts.iter().enumerate().try_for_each(|(at, constant)| match constant {
        Const::Str(bytes) => require(is_text(bytes), "a string is not text"),
        Const::Tuple(items) | Const::FrozenSet(items) => {
            require(items.iter().all(|&item| (item as usize) < at), "a constant holds a later one")
        }
        _ => Ok(()),
    })
}

/// Whether the bytes are UTF-8, apart from surrogates.
fn is_text(mut bytes: &[u8]) -> bool {
    while let Err(error) = std::str::from_utf8(bytes) {
        match &bytes[error.valid_up_to()..] {
            [0xED, 0xA0..=0xBF, 0x80..=0xBF, rest @ ..] => bytes = rest,
            _ => return false,
        }
    }
    true
}

fn tables(code: &Code, text: &str) -> Checked {
    require(code.spans.len() == code.instrs.len(), "spans do not match instructions")?;
    for span in &code.spans {
        let quoted = |end: u32| text.is_empty() || text.get(span.start as usize..end as usize).is_some();
        require(span.start.checked_add(span.len).is_some_and(quoted), "a span is outside the source")?;
    }
    ranges(code, code.handlers.iter().map(|it| (it.start.0, it.end.0, it.exception)))?;
    ranges(code, code.handling.iter().map(|it| (it.start.0, it.end.0, it.exception)))?;
    let follows = |it: &crate::Handler| it.end <= it.target && (it.target.0 as usize) < code.instrs.len();
    require(code.handlers.iter().all(follows), "a handler does not follow its range")
}

fn ranges(code: &Code, entries: impl Iterator<Item = (u32, u32, Reg)>) -> Checked {
    let mut previous = 0;
    for (start, end, exception) in entries {
        require(previous <= start && start < end, "exception ranges are out of order")?;
        require(end as usize <= code.instrs.len(), "an exception range is outside the code")?;
        require(exception.0 < code.registers, "an exception register is outside the frame")?;
        previous = end;
    }
    Ok(())
}

/// The last instruction that read a register.
#[derive(Clone, Copy, Default)]
struct Reader {
    at: Option<usize>,
    took: bool,
}

fn operands(code: &Code, at: usize, instr: &Instr, readers: &mut [Reader]) -> Checked {
    let may_loop = matches!(instr, Instr::Jump { .. } | Instr::JumpIf { .. } | Instr::ForIter { .. });
    let (mut in_range, mut unshared) = (true, true);
    instr.operands(|operand| {
        in_range &= match operand {
            Operand::Reg(reg) => reg.0 < code.registers,
            Operand::Src(Src::Const(index)) => (index as usize) < code.consts.len(),
            Operand::Src(src @ (Src::Keep(reg) | Src::Take(reg))) => {
                readers.get_mut(reg.0 as usize).is_some_and(|reader| {
                    let took = matches!(src, Src::Take(_));
                    unshared &= reader.at != Some(at) || !(took || reader.took);
                    *reader = Reader { at: Some(at), took };
                    true
                })
            }
            Operand::Name(name) => (name.0 as usize) < code.names.len(),
            Operand::Label(label) => (label.0 as usize) < code.instrs.len() && (may_loop || label.0 as usize > at),
            Operand::Child(child) => (child.0 as usize) < code.children.len(),
            Operand::Cell(CellRef::Own(reg)) => code.locals.get(reg.0 as usize).is_some_and(|local| local.is_cell),
            Operand::Cell(CellRef::Free(index)) => (index as usize) < code.free_names.len(),
        }
    });
    require(in_range, "an operand is out of range")?;
    require(unshared, "a register is released and read by one instruction")
}

/// What an instruction's operands must have in common.
fn shape(code: &Code, instr: &Instr) -> Checked {
    let pair = |method: &Reg| require(method.0 + 1 < code.registers, "a method pair is outside the frame");
    let named = |keywords: usize, values: usize| require(keywords <= values, "more names than values");
    match instr {
        Instr::CheckBound { reg } | Instr::MakeCell { reg } => {
            require((reg.0 as usize) < code.locals.len(), "a variable has no name")
        }
        Instr::LoadMethod { method, .. } | Instr::LoadContextMethod { method, .. } | Instr::CallExit { method, .. } => {
            pair(method)
        }
        Instr::CallMethod { method, args, .. } => pair(method).and(named(args.keywords.len(), args.values.len())),
        Instr::Call { args, .. } => named(args.keywords.len(), args.values.len()),
        Instr::MatchClass { keywords, values, .. } => named(keywords.len(), values.len()),
        Instr::MatchKeys { keys, values, .. } => require(keys.len() == values.len(), "keys do not match values"),
        Instr::BuildDict { items, .. } => require(items.len() % 2 == 0, "a key has no value"),
        Instr::Unpack { targets, star, .. } => {
            require(star.is_none_or(|star| (star as usize) < targets.len()), "the starred target is missing")
        }
        Instr::MakeFunction { code: child, closure, .. } => {
            let child = &code.children[child.0 as usize];
            require(child.free_names.len() == closure.len(), "a closure has the wrong size")
        }
        Instr::Yield { .. } | Instr::Delegate { .. } => require(code.kind != CodeKind::Plain, "plain code yields"),
        _ => Ok(()),
    }
}

impl Instr {
    /// Whether the next instruction can run after this one.
    pub fn falls_through(&self) -> bool {
        !matches!(self, Self::Jump { .. } | Self::Return { .. } | Self::Raise { .. } | Self::Reraise { .. })
    }
}

/// Reads [`Code::children`], refusing a depth that would overflow the stack before [`verify`] saw it.
pub(crate) fn nested_children<'de, D: Deserializer<'de>>(input: D) -> Result<Box<[Arc<Code>]>, D::Error> {
    thread_local!(static DEPTH: Cell<usize> = const { Cell::new(0) });
    let depth = DEPTH.get();
    if depth >= MAX_NESTING {
        return Err(de::Error::custom("code nests too deeply"));
    }
    DEPTH.set(depth + 1);
    let children = Deserialize::deserialize(input);
    DEPTH.set(depth);
    children
}
