//! Choosing the operation for each instruction.

use std::cell::Cell;

use montane_bytecode::{CallArgs, CellRef, CodeKind, Conversion, Instr, Label, Name, Reg, Scope, Shape, Src};

use super::code::Body;
use super::execute::context_method_name;
use super::handlers::{
    Handler, attributes, branches, calls, displays, generators, items, loops, methods, operators, patterns, portable,
    returns, variables,
};
use super::op::{Field, Op, Operand, Site, flag, mode};
use crate::builtins::INTRINSICS;
use crate::prelude::*;

#[derive(Default)]
pub(crate) struct Specialised {
    /// After the operations come the constants, each as the `x` of one more, where an operation finds them from its own address.
    pub ops: Box<[Cell<Op>]>,
    /// What operations point into. Each has its final capacity before the first pointer is taken.
    operands: Vec<Operand>,
    keywords: Vec<Ref<Str>>,
    sites: Vec<Site>,
}

const _: () = assert!(montane_bytecode::MAX_REGISTERS as usize <= u16::MAX as usize);

impl Op {
    fn new(handler: Handler, a: Reg) -> Self {
        Self {
            handler,
            flags: 0,
            detail: 0,
            a: a.0 as u16,
            b: 0,
            c: 0,
            x: 0,
            y: 0,
            #[cfg(debug_assertions)]
            register_count: 0,
        }
    }

    /// An operation whose handler depends on its sources: see [`Self::choosing`].
    fn to(a: Reg) -> Self {
        Self::new(portable, a)
    }

    fn choosing(self, choose: fn(Self) -> Handler) -> Option<Self> {
        Some(Self { handler: choose(self), ..self })
    }

    fn source(mut self, field: Field, source: Src) -> Option<Self> {
        let (index, mode) = match source {
            Src::Keep(register) => (register.0, mode::KEEP),
            Src::Take(register) => (register.0, mode::TAKE),
            Src::Const(index) => (index, mode::CONSTANT),
        };
        self.flags |= mode << (2 * field as u8);
        *[&mut self.a, &mut self.b, &mut self.c][field as usize] = index.try_into().ok()?;
        Some(self)
    }

    /// Turns the indices of constants into distances in words, given that of the first constant in operations.
    fn locate_constants(mut self, first: usize) -> Option<Self> {
        let modes = [Field::A, Field::B, Field::C].map(|field| self.mode(field));
        for (mode, index) in modes.into_iter().zip([&mut self.a, &mut self.b, &mut self.c]) {
            if mode == mode::CONSTANT {
                let bytes = (first + usize::from(*index)) * size_of::<Self>() + std::mem::offset_of!(Self, x);
                *index = (bytes / size_of::<Value>()).try_into().ok()?;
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
    fn giving(handler: Handler, value: Src) -> Option<Self> {
        Self::new(handler, Reg(0)).source(Field::A, value)
    }

    fn x(self, x: u64) -> Self {
        Self { x, ..self }
    }

    fn flag(self, flag: u8, set: bool) -> Self {
        Self { flags: self.flags | if set { flag } else { 0 }, ..self }
    }

    fn when(self, set: bool) -> Self {
        self.flag(flag::WHEN, set)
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
    pub fn new(body: &Body, fast_paths: bool) -> Self {
        let instrs = &body.bytecode.instrs;
        let (mut operands, mut keywords, mut sites) = (0, 0, 0);
        for instr in instrs {
            match instr {
                Instr::Call { args, .. } | Instr::CallMethod { args, .. } => {
                    operands += args.values.len() + usize::from(!args.keywords.is_empty());
                    keywords += args.keywords.len();
                }
                Instr::GetSlice { .. } | Instr::BuildSlice { .. } | Instr::CallSpread { .. } => operands += 3,
                Instr::BuildTuple { items, .. }
                | Instr::BuildList { items, .. }
                | Instr::BuildSet { items, .. }
                | Instr::Intrinsic { args: items, .. }
                | Instr::BuildDict { items, .. }
                | Instr::BuildString { parts: items, .. } => operands += items.len(),
                Instr::Unpack { targets, .. } => operands += targets.len(),
                Instr::MatchKeys { keys, .. } => operands += 2 * keys.len(),
                Instr::GetAttr { .. }
                | Instr::SetAttr { .. }
                | Instr::LoadMethod { .. }
                | Instr::LoadContextMethod { .. } => sites += 1,
                _ => {}
            }
        }
        let out = Self {
            ops: Box::default(),
            operands: Vec::with_capacity(operands),
            keywords: Vec::with_capacity(keywords),
            sites: Vec::with_capacity(sites),
        };
        let mut specialiser = Specialiser { body, out, position: 0 };
        let choose = |(position, instr): (usize, &Instr)| {
            specialiser.position = position;
            let chosen = fast_paths.then(|| specialiser.choose(instr)?.locate_constants(instrs.len() - position));
            let op = chosen.flatten().unwrap_or_else(|| Op::to(instr.destination().unwrap_or(Reg(0))));
            #[cfg(debug_assertions)]
            let op = Op { register_count: body.registers, ..op };
            Cell::new(op)
        };
        let constant = |value: &Value| Cell::new(Op::to(Reg(0)).x(value.bits()));
        Self {
            ops: instrs.iter().enumerate().map(choose).chain(body.consts.iter().map(constant)).collect(),
            ..specialiser.out
        }
    }
}

impl Specialiser<'_> {
    fn following(&self) -> Option<&Instr> {
        self.body.bytecode.instrs.get(self.position + 1)
    }

    /// In bytes.
    fn distance(&self, target: Label) -> u64 {
        ((i64::from(target.0) - self.position as i64) * size_of::<Op>() as i64) as u64
    }

    fn jump(&self, handler: Handler, target: Label) -> Op {
        Op::new(handler, Reg(0)).x(self.distance(target))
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
        let is_temporary = usize::from(op.a) >= self.body.bytecode.locals.len();
        op.flag(flag::UNUSED, is_temporary && self.following() == Some(&Instr::Clear { reg: Reg(op.a.into()) }))
    }

    /// Whether the next instruction calls what this one loads into `loaded`, with no keywords.
    fn is_called(&self, loaded: Reg, is_method: bool) -> bool {
        let (args, is_callee) = match self.following() {
            Some(Instr::Call { callee, args, .. }) => (args, !is_method && *callee == Src::Take(loaded)),
            Some(Instr::CallMethod { method, args, .. }) => (args, is_method && *method == loaded),
            _ => return false,
        };
        is_callee && args.keywords.is_empty() && args.values.len() <= MAX_DISPLAY
    }

    /// A call that may be `super()`, whose result only serves to look up a method.
    fn super_call(&self, dst: Reg, callee: Src, args: &CallArgs) -> Option<Op> {
        let code = &self.body.bytecode;
        matches!(callee, Src::Take(_)).then_some(())?;
        let cell = code.free_names.iter().position(|name| &**name == "__class__")?;
        let has_receiver = code.scope == Scope::Function && code.params.positional > 0 && !code.locals.first()?.is_cell;
        let is_super = |instr: &Instr| matches!(*instr, Instr::LoadGlobal { name, .. } if &*code.names[name.0 as usize] == "super");
        let is_lookup = |instr: &Instr| matches!(*instr, Instr::LoadMethod { object, .. } if object == Src::Take(dst));
        let (before, after) = (code.instrs.get(self.position.checked_sub(1)?)?, code.instrs.get(self.position + 1)?);
        (has_receiver && args.values.is_empty() && is_super(before) && is_lookup(after)).then_some(())?;
        Op { c: cell.try_into().ok()?, ..Op::new(methods::load_inherited, dst) }.b(callee)
    }

    fn site(&mut self, op: Op, name: &Ref<Str>) -> Op {
        let site = self.out.sites.as_ptr_range().end;
        self.out.sites.push(Site::new(name.clone()));
        Op { y: site.expose_provenance() as u64, ..op }
    }

    fn named_site(&mut self, op: Op, name: Name) -> Op {
        self.site(op, &self.body.names[name.0 as usize])
    }

    /// An operation on `left` and `right`, with the latter in `y` too if it is an inline int.
    fn on_numbers(&self, op: Op, operator: u8, left: Src, right: Src) -> Option<Op> {
        let constant = if let Src::Const(index) = right { Some(&self.body.consts[index as usize]) } else { None };
        let y = constant.filter(|constant| constant.as_small_int().is_some()).map_or(0, Value::bits);
        Op { detail: operator, y, ..op }.sources(left, right)
    }

    fn operands(&mut self, op: Op, sources: impl ExactSizeIterator<Item = Src>) -> Option<Op> {
        let (count, first) = (sources.len().try_into().ok()?, self.out.operands.as_ptr_range().end);
        self.out.operands.extend(sources.map(|source| match source {
            Src::Keep(register) | Src::Take(register) => Operand {
                mask: usize::MAX,
                offset: register.0 as usize * size_of::<Value>(),
                take: source == Src::Take(register),
                parameter: Cell::new(0),
            },
            Src::Const(index) => Operand {
                mask: 0,
                offset: std::ptr::from_ref(&self.body.consts[index as usize]).expose_provenance(),
                take: false,
                parameter: Cell::new(0),
            },
        }));
        Some(Op { c: count, x: first.expose_provenance() as u64, ..op })
    }

    /// After the operands of a call with keywords stands one more: the address of their names, and their count.
    fn call(&mut self, op: Op, args: &CallArgs) -> Option<Op> {
        let is_iterated =
            matches!(self.following(), Some(Instr::GetIter { src, .. }) if *src == Src::Take(Reg(op.a.into())));
        let op = self.operands(self.mark_unused(op).flag(flag::ITERATED, is_iterated), args.values.iter().copied())?;
        if args.keywords.is_empty() {
            return Some(op);
        }
        let offset = self.out.keywords.as_ptr_range().end.expose_provenance();
        self.out.keywords.extend(args.keywords.iter().map(|name| self.body.names[name.0 as usize].clone()));
        self.out.operands.push(Operand { mask: args.keywords.len(), offset, take: false, parameter: Cell::new(0) });
        Some(op.when(true))
    }

    /// A test that is fused with the `JumpIf` after it, if that consumes its result.
    fn fused_test(&self, handler: Handler, result: Reg, negate: bool) -> Option<Op> {
        match *self.following()? {
            Instr::JumpIf { test, when, target } if test == Src::Take(result) => {
                Some(Op::new(handler, result).x(self.distance(target)).when(when != negate))
            }
            _ => None,
        }
    }

    fn cell(&self, cell: CellRef, op: Op, choose: fn(u8) -> Handler) -> Option<Op> {
        let (place, index) = match cell {
            CellRef::Own(register) => (variables::OWN, register.0),
            CellRef::Free(index) if self.body.bytecode.kind == CodeKind::Plain => (variables::OF_FUNCTION, index),
            CellRef::Free(index) => (variables::OF_GENERATOR, index),
        };
        Some(Op { handler: choose(place), b: index.try_into().ok()?, ..op })
    }

    fn choose(&mut self, instr: &Instr) -> Option<Op> {
        let code = &self.body.bytecode;
        match *instr {
            Instr::Move { dst, src } => Op::to(dst).b(src)?.choosing(variables::copy),
            Instr::Clear { reg } => Some(Op::new(variables::clear, reg)),
            Instr::CheckBound { reg } => Some(Op::new(variables::check_bound, reg)),
            Instr::LoadGlobal { dst, name, .. } => {
                let fuses = self.is_called(dst, false) && &*code.names[name.0 as usize] != "super";
                Some(Op::new(variables::load_global, dst).flag(flag::FUSES, fuses))
            }
            Instr::StoreGlobal { src, .. } => Op::giving(portable, src)?.choosing(variables::store_global),
            Instr::MakeCell { reg } => Some(Op::new(variables::make_cell, reg)),
            Instr::LoadCell { dst, cell } => self.cell(cell, Op::to(dst), variables::load_cell),
            Instr::StoreCell { cell, src } => self.cell(cell, Op::giving(portable, src)?, variables::store_cell),
            Instr::MakeFunction { dst, .. } => {
                Some(Op::new(variables::make_function, dst).x(std::ptr::from_ref(instr).expose_provenance() as u64))
            }

            Instr::GetAttr { object: Src::Const(_), .. } | Instr::SetAttr { object: Src::Const(_), .. } => None,
            Instr::GetAttr { dst, object, name } => {
                self.named_site(Op::new(attributes::get, dst), name).b(unless_overwritten(object, dst))
            }
            Instr::SetAttr { object, name, value } => {
                self.named_site(Op::giving(attributes::set, value)?, name).b(object)
            }
            Instr::LoadMethod { method, object, name } => {
                let op = Op::new(methods::load, method).flag(flag::FUSES, self.is_called(method, true));
                self.named_site(op, name).b(object)
            }
            Instr::LoadContextMethod { method, object, which } => {
                self.site(Op::new(methods::load_special, method), context_method_name(which)).b(object)
            }
            Instr::GetItem { dst, object, key } => {
                Op::to(dst).sources(unless_overwritten(object, dst), unless_overwritten(key, dst))?.choosing(items::get)
            }
            Instr::SetItem { object, key, value } => {
                Op::giving(portable, value)?.sources(object, key)?.choosing(items::set)
            }
            Instr::DeleteItem { object, key } => Op::new(items::delete, Reg(0)).sources(object, key),
            Instr::GetSlice { dst, object, start, stop } => {
                self.operands(Op::new(items::get_slice, dst), [object, start, stop].into_iter())
            }

            Instr::Unary { op: UnaryOp::Neg, dst, src } => Op::new(operators::negate, dst).b(src),
            Instr::Unary { op: UnaryOp::Invert, dst, src } => Op::new(operators::invert, dst).b(src),
            Instr::Unary { op: UnaryOp::Not, dst, src } => Op::new(operators::not, dst).b(src),
            Instr::Binary { op, dst, left, right } | Instr::InPlace { op, dst, left, right } => {
                let in_place = matches!(instr, Instr::InPlace { .. });
                self.on_numbers(Op::to(dst).when(in_place), op as u8, left, right)?.choosing(operators::binary)
            }
            Instr::Compare { op, dst, left, right } => match self.fused_test(portable, dst, false) {
                Some(fused) => self.on_numbers(fused, op as u8, left, right)?.choosing(branches::jump_if_compares),
                None => self.on_numbers(Op::to(dst), op as u8, left, right)?.choosing(branches::compare),
            },
            Instr::Is { dst, left, right, negate } => match self.fused_test(portable, dst, negate) {
                Some(fused) => fused.sources(left, right)?.choosing(branches::jump_if_is),
                None => Op::new(branches::is, dst).when(negate).sources(left, right),
            },
            Instr::Contains { dst, item, container, negate } => self
                .fused_test(branches::jump_if_contains, dst, negate)
                .unwrap_or(Op::new(branches::contains, dst).when(negate))
                .sources(container, item),

            Instr::Jump { target } => Some(self.jump(branches::jump, target)),
            Instr::JumpIf { test, when, target } => {
                self.jump(portable, target).when(when).b(test)?.choosing(branches::jump_if)
            }
            Instr::GetIter { dst, src } => Op::new(loops::get_any_iter, dst).b(src),
            Instr::GetYieldFromIter { dst, src } => Op::new(loops::get_iter, dst).b(src),
            Instr::ForIter { dst, iterator, body } => {
                let is_pair = matches!(&code.instrs[body.0 as usize],
                    Instr::Unpack { src, targets, star: None } if *src == Src::Take(dst) && targets.len() == 2);
                Op::new(loops::adapt, dst).x(self.distance(body)).flag(flag::FUSES, is_pair).b(Src::Keep(iterator))
            }

            Instr::BuildTuple { dst, ref items } if items.len() <= MAX_DISPLAY => {
                self.operands(Op::to(dst), items.iter().copied())?.choosing(displays::tuple)
            }
            Instr::BuildList { dst, ref items } if items.len() <= MAX_DISPLAY => {
                self.operands(Op::to(dst), items.iter().copied())?.choosing(displays::list)
            }
            Instr::BuildDict { dst, ref items } if self.is_record(items) => {
                self.operands(Op::new(displays::record, dst), items.iter().copied())
            }
            Instr::BuildDict { dst, ref items } => self.operands(Op::new(displays::dict, dst), items.iter().copied()),
            Instr::BuildSet { dst, ref items } => self.operands(Op::new(displays::set, dst), items.iter().copied()),
            Instr::BuildSlice { dst, start, stop, step } => {
                self.operands(Op::new(displays::slice, dst), [start, stop, step].into_iter())
            }
            Instr::BuildString { dst, ref parts } => {
                self.operands(Op::new(displays::string, dst), parts.iter().copied())
            }
            Instr::Unpack { src, ref targets, star: None } => match **targets {
                [first, second] => Op::to(first).sources(src, Src::Keep(second))?.choosing(displays::unpack_pair),
                _ => self.operands(
                    Op::new(displays::unpack, Reg(0)).b(src)?,
                    targets.iter().map(|&target| Src::Keep(target)),
                ),
            },
            Instr::Unpack { src, ref targets, star: Some(star) } if (star as usize) < targets.len() => {
                let op = Op { y: star.into(), ..Op::new(displays::unpack_starred, Reg(0)) }.b(src)?;
                self.operands(op, targets.iter().map(|&target| Src::Keep(target)))
            }
            Instr::ListAppend { list, item } => {
                Op::giving(portable, item)?.b(Src::Keep(list))?.choosing(displays::append)
            }
            Instr::ListExtend { list, items } => Op::giving(displays::extend, items)?.b(Src::Keep(list)),
            Instr::ListToTuple { dst, list } => Op::new(displays::to_tuple, dst).b(list),
            Instr::Convert { dst, src, conversion: Conversion::Str } => Op::new(displays::convert::<false>, dst).b(src),
            Instr::Convert { dst, src, conversion: Conversion::Repr } => Op::new(displays::convert::<true>, dst).b(src),
            Instr::SetAdd { set, item } => Op::giving(displays::add_to_set, item)?.b(Src::Keep(set)),
            Instr::Format { dst, value, spec: None } => Op::new(displays::format::<false>, dst).b(value),
            Instr::Format { dst, value, spec: Some(spec) } => {
                Op::new(displays::format::<true>, dst).sources(value, spec)
            }

            Instr::Call { dst, callee, ref args } => {
                self.super_call(dst, callee, args).or_else(|| self.call(Op::new(calls::adapt, dst).b(callee)?, args))
            }
            Instr::CallMethod { dst, method, ref args } => {
                self.call(Op::new(calls::adapt_method, dst).b(Src::Take(method))?, args)
            }
            Instr::CallSpread { dst, callee, args, kwargs } => {
                let sources =
                    [callee, args, kwargs.unwrap_or(args)].into_iter().take(2 + usize::from(kwargs.is_some()));
                self.operands(Op::new(calls::spread, dst), sources)
            }
            Instr::Intrinsic { dst, name, ref args } => {
                let member = INTRINSICS.member(&self.body.names[name.0 as usize])?.as_value().bits();
                self.operands(Op { y: member, ..Op::new(calls::intrinsic, dst) }, args.iter().copied())
            }
            Instr::Return { src } if code.kind == CodeKind::Plain => {
                Op { c: code.registers as u16, ..Op::giving(portable, src)? }.choosing(returns::choose)
            }
            Instr::Return { src } => Op::giving(generators::finish, src),
            Instr::GetAwaitable { dst, src, .. } => Op::new(generators::get_awaitable, dst).b(src),
            Instr::Yield { dst, value } if code.kind != CodeKind::Plain => {
                self.mark_unused(Op::to(dst)).x(self.position as u64).b(value)?.choosing(generators::yield_value)
            }
            Instr::Delegate { dst, iterator } if code.kind != CodeKind::Plain => {
                Op::new(generators::delegate, dst).x(self.position as u64).when(true).b(Src::Keep(iterator))
            }

            Instr::JumpUnlessCaught { exception, class, target } => {
                self.jump(patterns::caught, target).sources(Src::Keep(exception), class)
            }
            Instr::JumpUnlessShape { subject, shape, target } => {
                let (handler, len): (Handler, _) = match shape {
                    Shape::Sequence(len) => (patterns::shape::<false, true>, len),
                    Shape::SequenceAtLeast(len) => (patterns::shape::<false, false>, len),
                    Shape::Mapping(len) => (patterns::shape::<true, false>, len),
                };
                Op { y: len.into(), ..self.jump(handler, target) }.b(subject)
            }
            Instr::MatchClass { subject, class, ref keywords, ref values, target } => match (&**values, &**keywords) {
                ([], _) => self.jump(patterns::class, target),
                ([dst], []) => Op { a: dst.0 as u16, ..self.jump(patterns::class_with_parts, target).when(true) },
                _ => self.jump(patterns::class_with_parts, target),
            }
            .sources(subject, class),
            Instr::MatchKeys { subject: subject @ Src::Keep(_), ref keys, ref values, target }
                if keys.len() == values.len() && keys.iter().all(|key| matches!(key, Src::Const(_))) =>
            {
                let sources =
                    (0..2 * keys.len()).map(|at| if at % 2 == 0 { keys[at / 2] } else { Src::Keep(values[at / 2]) });
                let op = self.operands(Op::new(patterns::keys, Reg(0)).b(subject)?, sources)?;
                Some(Op { y: op.x, x: self.distance(target), ..op })
            }
            _ => None,
        }
    }
}

/// A display this small needs no check of the memory limit.
const MAX_DISPLAY: usize = 256;
const MAX_RECORD: usize = 64;
