//! Choosing the operation for each instruction.

use std::cell::Cell;

use montane_bytecode::{CallArgs, CellRef, CodeKind, Instr, Label, Name, Reg, Scope, Shape, Src};

use super::code::Body;
use super::execute::context_method_name;
use super::op::{MethodSite, Op, Opcode, Operand, flag};
use crate::prelude::*;

#[derive(Default)]
pub(crate) struct Specialised {
    /// After the operations come the constants, each as the `x` of one more, where an operation finds them from its own address.
    pub ops: Box<[Cell<Op>]>,
    /// What operations point into. Each has its final capacity before the first pointer is taken.
    operands: Vec<Operand>,
    keywords: Vec<Ref<Str>>,
    method_sites: Vec<MethodSite>,
    /// How often an operation has been specialised for one class and then met another.
    misses: Cell<usize>,
}

const _: () = assert!(montane_bytecode::MAX_REGISTERS as usize <= u16::MAX as usize);

/// Which of an operation's fields a source goes in.
#[derive(Clone, Copy)]
enum Field {
    A,
    B,
    C,
}

impl Op {
    fn new(code: Opcode, a: Reg) -> Self {
        Self { code, flags: 0, a: a.0 as u16, b: 0, c: 0, x: 0 }
    }

    fn source(mut self, field: Field, source: Src) -> Option<Self> {
        let (index, flag) = match source {
            Src::Keep(register) => (register.0, 0),
            Src::Take(register) => (register.0, flag::TAKE_A),
            Src::Const(index) => (index, flag::CONST_A),
        };
        self.flags |= flag << field as u8;
        *[&mut self.a, &mut self.b, &mut self.c][field as usize] = index.try_into().ok()?;
        Some(self)
    }

    /// Turns the indices of constants into distances, given that of the first constant in operations.
    fn locate_constants(mut self, first: usize) -> Option<Self> {
        for (field, index) in [&mut self.a, &mut self.b, &mut self.c].into_iter().enumerate() {
            if self.flags & flag::CONST_A << field != 0 {
                *index = (2 * (first + usize::from(*index)) + 1).try_into().ok()?;
            }
        }
        Some(self)
    }

    fn b(self, source: Src) -> Option<Self> {
        self.source(Field::B, source)
    }

    fn sources(self, b: Src, c: Src) -> Option<Self> {
        self.b(b)?.source(Field::C, c)
    }

    /// An operation that stores or returns `value`.
    fn giving(code: Opcode, value: Src) -> Option<Self> {
        Self::new(code, Reg(0)).source(Field::A, value)
    }

    fn x(self, x: u64) -> Self {
        Self { x, ..self }
    }

    fn when(self, set: bool) -> Self {
        Self { flags: self.flags | if set { flag::WHEN } else { 0 }, ..self }
    }
}

/// Writing the destination releases what it held, so there is no need to take it first.
fn unless_overwritten(source: Src, dst: Reg) -> Src {
    if source == Src::Take(dst) { Src::Keep(dst) } else { source }
}

struct Specialiser<'a> {
    body: &'a Body,
    out: Specialised,
    position: usize,
}

impl Specialised {
    /// Counts a miss, and says whether there have been too many to try again.
    pub(super) fn give_up(&self) -> bool {
        self.misses.replace(self.misses.get() + 1) > self.ops.len()
    }

    pub fn new(body: &Body, fast_paths: bool) -> Self {
        let instrs = &body.bytecode.instrs;
        let (operands, keywords) = instrs.iter().fold((0, 0), |(operands, keywords), instr| match instr {
            Instr::Call { args, .. } | Instr::CallMethod { args, .. } => {
                (operands + args.values.len() + usize::from(!args.keywords.is_empty()), keywords + args.keywords.len())
            }
            Instr::GetSlice { .. } => (operands + 3, keywords),
            Instr::BuildTuple { items, .. }
            | Instr::BuildList { items, .. }
            | Instr::BuildDict { items, .. }
            | Instr::BuildString { parts: items, .. } => (operands + items.len(), keywords),
            Instr::Unpack { targets, .. } => (operands + targets.len(), keywords),
            Instr::MatchKeys { keys, .. } => (operands + 2 * keys.len(), keywords),
            _ => (operands, keywords),
        });
        let out = Self {
            operands: Vec::with_capacity(operands),
            keywords: Vec::with_capacity(keywords),
            method_sites: Vec::with_capacity(instrs.iter().filter(|it| matches!(it, Instr::LoadMethod { .. })).count()),
            ..Self::default()
        };
        let mut specialiser = Specialiser { body, out, position: 0 };
        let choose = |(position, instr): (usize, &Instr)| {
            specialiser.position = position;
            let portable = || Op::new(Opcode::Portable, instr.destination().unwrap_or(Reg(0)));
            Cell::new(
                fast_paths
                    .then(|| specialiser.choose(instr)?.locate_constants(instrs.len() - position))
                    .flatten()
                    .unwrap_or_else(portable),
            )
        };
        let constant = |value: &Value| Cell::new(Op::new(Opcode::Portable, Reg(0)).x(value.bits()));
        Self {
            ops: instrs.iter().enumerate().map(choose).chain(body.consts.iter().map(constant)).collect(),
            ..specialiser.out
        }
    }
}

impl Specialiser<'_> {
    fn distance(&self, target: Label) -> i64 {
        i64::from(target.0) - self.position as i64
    }

    /// A distance that fits the field of a register.
    fn short_distance(&self, target: Label) -> Option<Reg> {
        Some(Reg((i16::try_from(self.distance(target)).ok()? as u16).into()))
    }

    fn is_record(&self, items: &[Src]) -> bool {
        let key = |source: &Src| {
            if let Src::Const(index) = *source { self.body.consts[index as usize].exact::<Str>() } else { None }
        };
        let keys = items.iter().step_by(2).map(key);
        let is_new = |(at, key): (usize, Option<&Ref<Str>>)| {
            key.is_some_and(|key| keys.clone().take(at).flatten().all(|other| !other.equals(key)))
        };
        items.len() <= MAX_RECORD && items.len().is_multiple_of(2) && keys.clone().enumerate().all(is_new)
    }

    fn mark_unused(&self, op: Op) -> Op {
        let code = &self.body.bytecode;
        let is_unused = usize::from(op.a) >= code.locals.len()
            && code.instrs.get(self.position + 1) == Some(&Instr::Clear { reg: Reg(op.a.into()) });
        Op { flags: op.flags | if is_unused { flag::UNUSED } else { 0 }, ..op }
    }

    fn jump(&self, code: Opcode, target: Label) -> Op {
        Op::new(code, Reg(0)).x(self.distance(target) as u64)
    }

    /// A call that may be `super()`, whose result only serves to look up a method.
    fn super_call(&self, dst: Reg, callee: Src, args: &CallArgs) -> Option<Op> {
        let code = &self.body.bytecode;
        let cell = code.free_names.iter().position(|name| &**name == "__class__")?;
        let has_receiver = code.scope == Scope::Function && code.params.positional > 0 && !code.locals.first()?.is_cell;
        let is_super = |instr: &Instr| matches!(*instr, Instr::LoadGlobal { name, .. } if &*code.names[name.0 as usize] == "super");
        let is_lookup = |instr: &Instr| matches!(*instr, Instr::LoadMethod { object, .. } if object == Src::Take(dst));
        let (before, after) = (code.instrs.get(self.position.checked_sub(1)?)?, code.instrs.get(self.position + 1)?);
        (has_receiver && args.values.is_empty() && is_super(before) && is_lookup(after)).then_some(())?;
        Op::new(Opcode::LoadSuperMethod, dst).x(cell as u64).b(callee)
    }

    fn name(&self, name: Name) -> u64 {
        self.body.names[name.0 as usize].as_value().bits()
    }

    /// The bits of a constant that is an inline int or float.
    fn number(&self, source: Src) -> Option<u64> {
        let Src::Const(index) = source else { return None };
        let value = &self.body.consts[index as usize];
        (value.as_small_int().is_some() || value.as_inline_float().is_some()).then(|| value.bits())
    }

    fn operands(&mut self, op: Op, sources: impl ExactSizeIterator<Item = Src>) -> Option<Op> {
        let (count, first) = (sources.len().try_into().ok()?, self.out.operands.as_ptr_range().end);
        self.out.operands.extend(sources.map(|source| match source {
            Src::Keep(register) | Src::Take(register) => Operand {
                mask: usize::MAX,
                offset: register.0 as usize * size_of::<Value>(),
                take: source == Src::Take(register),
            },
            Src::Const(index) => Operand {
                mask: 0,
                offset: std::ptr::from_ref(&self.body.consts[index as usize]).expose_provenance(),
                take: false,
            },
        }));
        Some(Op { c: count, x: first.expose_provenance() as u64, ..op })
    }

    /// After the operands of a call with keywords stands one more: the address of their names, and their count.
    fn call(&mut self, op: Op, by_count: &[Opcode], args: &CallArgs) -> Option<Op> {
        let code = by_count.get(args.values.len()).filter(|_| args.keywords.is_empty()).copied().unwrap_or(op.code);
        let op = self.operands(Op { code, ..op }, args.values.iter().copied())?;
        if !args.keywords.is_empty() {
            let offset = self.out.keywords.as_ptr_range().end.expose_provenance();
            self.out.keywords.extend(args.keywords.iter().map(|name| self.body.names[name.0 as usize].clone()));
            self.out.operands.push(Operand { mask: args.keywords.len(), offset, take: false });
        }
        Some(self.mark_unused(op).when(!args.keywords.is_empty()))
    }

    /// The distance and the condition of a `JumpIf` that follows and consumes `result`.
    fn following_jump(&self, result: Reg) -> Option<(Reg, bool)> {
        match *self.body.bytecode.instrs.get(self.position + 1)? {
            Instr::JumpIf { test, when, target } if test == Src::Take(result) => {
                Some((self.short_distance(target)?, when))
            }
            _ => None,
        }
    }

    fn binary(&self, op: BinaryOp, dst: Reg, left: Src, right: Src) -> Option<Op> {
        let (general, with_number) = match op {
            BinaryOp::Add => (Opcode::Add, Some(Opcode::AddK)),
            BinaryOp::Sub => (Opcode::Sub, Some(Opcode::SubK)),
            BinaryOp::Mul => (Opcode::Mul, Some(Opcode::MulK)),
            BinaryOp::TrueDiv => (Opcode::TrueDiv, Some(Opcode::TrueDivK)),
            BinaryOp::FloorDiv => (Opcode::FloorDiv, Some(Opcode::FloorDivK)),
            BinaryOp::Mod => (Opcode::Mod, Some(Opcode::ModK)),
            BinaryOp::And => (Opcode::And, Some(Opcode::AndK)),
            BinaryOp::Or => (Opcode::Or, None),
            BinaryOp::Xor => (Opcode::Xor, None),
            BinaryOp::LShift => (Opcode::LShift, Some(Opcode::LShiftK)),
            BinaryOp::RShift => (Opcode::RShift, Some(Opcode::RShiftK)),
            BinaryOp::Pow => (Opcode::Pow, None),
            BinaryOp::MatMul => return None,
        };
        // Operations see numbers only, for which these operators commute.
        let commutes = matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::And);
        let (left, right) = if commutes && self.number(left).is_some() { (right, left) } else { (left, right) };
        let is_register = |source| !matches!(source, Src::Const(_));
        match with_number.zip(self.number(right)) {
            Some((code, number)) if is_register(left) => Op::new(code, dst).x(number).b(left),
            _ if matches!(op, BinaryOp::Add | BinaryOp::Mul | BinaryOp::And)
                && !(is_register(left) && is_register(right)) =>
            {
                None
            }
            _ => Op::new(general, dst).sources(left, right),
        }
    }

    fn compare(&self, op: CompareOp, dst: Reg, left: Src, right: Src) -> Option<Op> {
        let Some((distance, when)) = self.following_jump(dst) else {
            return Op::new(Opcode::Compare, dst).x(op as u64).sources(left, right);
        };
        let (general, with_number) = match (op, when) {
            (CompareOp::Lt, true) | (CompareOp::Ge, false) => (Opcode::JumpLt, Opcode::JumpLtK),
            (CompareOp::Le, true) | (CompareOp::Gt, false) => (Opcode::JumpLe, Opcode::JumpLeK),
            (CompareOp::Eq, true) | (CompareOp::Ne, false) => (Opcode::JumpEq, Opcode::JumpEqK),
            (CompareOp::Ne, true) | (CompareOp::Eq, false) => (Opcode::JumpNe, Opcode::JumpNeK),
            (CompareOp::Gt, true) | (CompareOp::Le, false) => (Opcode::JumpGt, Opcode::JumpGtK),
            (CompareOp::Ge, true) | (CompareOp::Lt, false) => (Opcode::JumpGe, Opcode::JumpGeK),
        };
        match self.number(right).filter(|_| !matches!(left, Src::Const(_))) {
            Some(number) => Op::new(with_number, distance).when(when).x(number).b(left),
            None => Op::new(general, distance).when(when).sources(left, right),
        }
    }

    /// `is` and `in`, alone or fused with a jump.
    fn test(&self, alone: Opcode, fused: Opcode, dst: Reg, negate: bool) -> Op {
        match self.following_jump(dst) {
            Some((distance, when)) => Op::new(fused, distance).when(when != negate),
            None => Op::new(alone, dst).when(negate),
        }
    }

    fn choose(&mut self, instr: &Instr) -> Option<Op> {
        let code = &self.body.bytecode;
        match *instr {
            Instr::Move { dst, src: Src::Const(index) } if !self.body.consts[index as usize].is_counted() => {
                Some(Op::new(Opcode::LoadImmediate, dst).x(self.body.consts[index as usize].bits()))
            }
            Instr::Move { dst, src: src @ Src::Take(_) } => Op::new(Opcode::Move, dst).b(src),
            Instr::Move { dst, src } => Op::new(Opcode::Copy, dst).b(src),
            Instr::Clear { reg } => Some(Op::new(Opcode::Clear, reg)),
            Instr::CheckBound { reg } => Some(Op::new(Opcode::CheckBound, reg)),
            Instr::LoadGlobal { dst, .. } => Some(Op::new(Opcode::LoadGlobal, dst)),
            Instr::StoreGlobal { src, .. } => Op::giving(Opcode::StoreGlobal, src),
            Instr::MakeCell { reg } => Some(Op::new(Opcode::MakeCell, reg)),
            Instr::LoadCell { dst, cell: CellRef::Own(cell) } => Op::new(Opcode::LoadCell, dst).b(Src::Keep(cell)),
            Instr::LoadCell { dst, cell: CellRef::Free(index) } => Some(Op::new(Opcode::LoadFree, dst).x(index.into())),
            Instr::StoreCell { cell: CellRef::Own(cell), src } => {
                Op::giving(Opcode::StoreCell, src)?.b(Src::Keep(cell))
            }
            Instr::StoreCell { cell: CellRef::Free(index), src } => {
                Some(Op::giving(Opcode::StoreFree, src)?.x(index.into()))
            }

            Instr::GetAttr { object: Src::Const(_), .. } | Instr::SetAttr { object: Src::Const(_), .. } => None,
            Instr::GetAttr { dst, object, name } => {
                Op::new(Opcode::GetAttr, dst).x(self.name(name)).b(unless_overwritten(object, dst))
            }
            Instr::SetAttr { object, name, value } => Op::giving(Opcode::SetAttr, value)?.x(self.name(name)).b(object),
            Instr::LoadMethod { method, object, name } => {
                let (site, name) = (self.out.method_sites.as_ptr_range().end, self.body.names[name.0 as usize].clone());
                self.out.method_sites.push(MethodSite { tag: Cell::new(0), method: Cell::new(0), name });
                Op::new(Opcode::LoadMethod, method).x(site.expose_provenance() as u64).b(object)
            }
            Instr::GetItem { dst, object, key: Src::Const(key) }
                if let Some(key) = self.body.consts[key as usize].exact::<Str>() =>
            {
                Op::new(Opcode::GetEntry, dst).x(key.as_value().bits()).b(unless_overwritten(object, dst))
            }
            Instr::GetItem { dst, object, key } => {
                Op::new(Opcode::GetItem, dst).sources(unless_overwritten(object, dst), unless_overwritten(key, dst))
            }
            Instr::SetItem { object, key, value } => Op::giving(Opcode::SetItem, value)?.sources(object, key),

            Instr::Unary { op: UnaryOp::Neg, dst, src } => Op::new(Opcode::Neg, dst).b(src),
            Instr::Unary { op: UnaryOp::Not, dst, src } => Op::new(Opcode::Not, dst).b(src),
            Instr::Binary { op, dst, left, right } | Instr::InPlace { op, dst, left, right } => {
                self.binary(op, dst, left, right)
            }
            Instr::Compare { op, dst, left, right } => self.compare(op, dst, left, right),
            Instr::Is { dst, left, right, negate } => {
                self.test(Opcode::Is, Opcode::JumpIs, dst, negate).sources(left, right)
            }
            Instr::Contains { dst, item, container, negate } => {
                self.test(Opcode::Contains, Opcode::JumpContains, dst, negate).sources(container, item)
            }

            Instr::Jump { target } => Some(self.jump(Opcode::Jump, target)),
            Instr::JumpIf { test, when, target } => self.jump(Opcode::JumpIf, target).when(when).b(test),
            Instr::GetAwaitable { dst, src, .. } => Op::new(Opcode::GetAwaitable, dst).b(src),
            Instr::MakeFunction { dst, .. } => {
                Some(Op::new(Opcode::MakeFunction, dst).x(std::ptr::from_ref(instr).expose_provenance() as u64))
            }
            Instr::GetIter { dst, src } | Instr::GetYieldFromIter { dst, src } => Op::new(Opcode::GetIter, dst).b(src),
            Instr::ForIter { dst, iterator, body } => {
                let is_pair = matches!(&code.instrs[body.0 as usize],
                    Instr::Unpack { src, targets, star: None } if *src == Src::Take(dst) && targets.len() == 2);
                let opcode = if is_pair { Opcode::ForPair } else { Opcode::ForIter };
                Op::new(opcode, dst).x(self.distance(body) as u64).b(Src::Keep(iterator))
            }

            Instr::BuildTuple { dst, ref items } if items.len() <= MAX_DISPLAY => {
                self.operands(Op::new(Opcode::BuildTuple, dst), items.iter().copied())
            }
            Instr::BuildList { dst, ref items } if items.len() <= MAX_DISPLAY => {
                self.operands(Op::new(Opcode::BuildList, dst), items.iter().copied())
            }
            Instr::BuildDict { dst, ref items } if self.is_record(items) => {
                self.operands(Op::new(Opcode::BuildRecord, dst), items.iter().copied())
            }
            Instr::BuildString { dst, ref parts } => {
                self.operands(Op::new(Opcode::BuildString, dst), parts.iter().copied())
            }
            Instr::GetSlice { dst, object, start, stop } => {
                self.operands(Op::new(Opcode::GetSlice, dst), [object, start, stop].into_iter())
            }
            Instr::Unpack { src, ref targets, star: None } => match **targets {
                [first, second] => Op::new(Opcode::UnpackPair, first).sources(src, Src::Keep(second)),
                _ => self
                    .operands(Op::new(Opcode::Unpack, Reg(0)).b(src)?, targets.iter().map(|&target| Src::Keep(target))),
            },
            Instr::ListAppend { list, item } => Op::giving(Opcode::ListAppend, item)?.b(Src::Keep(list)),
            Instr::Format { dst, value, spec: None } => Op::new(Opcode::Format, dst).b(value),
            Instr::Call { dst, callee, ref args } => self.super_call(dst, callee, args).or_else(|| {
                let by_count = [Opcode::Call0, Opcode::Call1, Opcode::Call2, Opcode::Call3];
                self.call(Op::new(Opcode::Call, dst).b(callee)?, &by_count, args)
            }),
            Instr::CallMethod { dst, method, ref args } => {
                let by_count = [Opcode::CallMethod0, Opcode::CallMethod1, Opcode::CallMethod2];
                self.call(Op::new(Opcode::CallMethod, dst).b(Src::Take(method))?, &by_count, args)
            }
            Instr::LoadContextMethod { method, object, which } => {
                Op::new(Opcode::LoadContextMethod, method).x(context_method_name(which).as_value().bits()).b(object)
            }
            Instr::JumpUnlessCaught { exception, class, target } => {
                self.jump(Opcode::JumpUnlessCaught, target).sources(Src::Keep(exception), class)
            }
            Instr::JumpUnlessShape { subject, shape, target } => {
                let (opcode, len, is_exact) = match shape {
                    Shape::Sequence(len) => (Opcode::JumpUnlessSequence, len, true),
                    Shape::SequenceAtLeast(len) => (Opcode::JumpUnlessSequence, len, false),
                    Shape::Mapping(len) => (Opcode::JumpUnlessMapping, len, false),
                };
                Op { a: is_exact.into(), c: len.try_into().ok()?, ..self.jump(opcode, target) }.b(subject)
            }
            Instr::MatchClass { subject, class, ref keywords, ref values, target } => match (&**values, &**keywords) {
                ([], _) => self.jump(Opcode::MatchClass, target),
                ([dst], []) => Op { a: dst.0 as u16, ..self.jump(Opcode::MatchClass, target).when(true) },
                _ => self.jump(Opcode::MatchClassAttributes, target),
            }
            .sources(subject, class),
            Instr::MatchKeys { subject: subject @ Src::Keep(_), ref keys, ref values, target }
                if keys.len() == values.len() && keys.iter().all(|key| matches!(key, Src::Const(_))) =>
            {
                let op = Op::new(Opcode::MatchKeys, self.short_distance(target)?).b(subject)?;
                self.operands(
                    op,
                    (0..2 * keys.len()).map(|at| if at % 2 == 0 { keys[at / 2] } else { Src::Keep(values[at / 2]) }),
                )
            }
            Instr::Return { src } if code.kind == CodeKind::Plain => {
                Some(Op { c: code.registers as u16, ..Op::giving(Opcode::Return, src)? })
            }
            Instr::Return { src } => Op::giving(Opcode::Finish, src),
            Instr::Yield { dst, value } if code.kind != CodeKind::Plain => {
                self.mark_unused(Op::new(Opcode::Yield, dst)).x(self.position as u64).b(value)
            }
            Instr::Delegate { dst, iterator } if code.kind != CodeKind::Plain => {
                Op::new(Opcode::Delegate, dst).x(self.position as u64).b(Src::Keep(iterator))
            }
            _ => None,
        }
    }
}

/// A display this small needs no check of the memory limit.
const MAX_DISPLAY: usize = 256;
const MAX_RECORD: usize = 64;
