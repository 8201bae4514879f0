//! Choosing the operation for each instruction.

use std::cell::Cell;

use montane_bytecode::{CallArgs, CellRef, CodeKind, Conversion, Instr, Label, Name, Reg, Scope, Shape, Src};

use super::code::Body;
use super::execute::context_method_name;
use super::handlers::{
    At, Ending, Handler, attributes, branches, calls, displays, execute, generators, handler, items, loops, methods,
    operators, patterns, portable, returns, variables,
};
use super::op::Field::{self, A, B, C};
use super::op::{Op, Operand, Site, Unknown, View, mode};
use super::views::{
    Arithmetic, Attribute, Branch, Call, CallForm, Comparison, Constant, CountedOperator, Definition, Distance, Global,
    Inherited, Intrinsic, Keys, Listed, Loop, Pattern, Plain, Return, Shared, Subscript, Test, UnpackPair, Yield,
};
use crate::builtins::INTRINSICS;
use crate::builtins::iterators::Zip;
use crate::prelude::*;

/// A display this small needs no check of the memory limit.
const MAX_DISPLAY: usize = 256;
const MAX_RECORD: usize = 64;
/// For an operation that has no result.
const NO_RESULT: Reg = Reg(0);

const _: () = assert!(montane_bytecode::MAX_REGISTERS as usize <= u16::MAX as usize);

#[derive(Default)]
pub(crate) struct Specialised {
    /// After the operations come the constants, each as one more.
    pub ops: Box<[Cell<Op>]>,
    /// What operations point into. Each has its final capacity before the first pointer is taken.
    operands: Vec<Operand>,
    keywords: Vec<Ref<Str>>,
    sites: Vec<Site>,
}

/// An operation whose sources and handler are yet to be given.
struct Draft<V: View> {
    op: Op<V>,
    /// The distance to the first constant, in operations.
    constants: usize,
}

impl<V: View> Draft<V> {
    /// `None` for a constant that is too far away.
    fn with(mut self, field: Field, source: Src) -> Option<Self> {
        let (index, mode) = match source {
            Src::Keep(register) => (register.0 as usize, mode::KEEP),
            Src::Take(register) => (register.0 as usize, mode::TAKE),
            Src::Const(index) => {
                let bytes = (self.constants + index as usize) * size_of::<Op>() + Op::<Constant>::VIEW_OFFSET;
                (bytes / size_of::<Value>(), mode::CONSTANT)
            }
        };
        self.op.set_source(field, index.try_into().ok()?, mode);
        Some(self)
    }

    fn sources(self, b: Src, c: Src) -> Option<Self> {
        self.with(B, b)?.with(C, c)
    }

    fn choosing(mut self, choose: impl FnOnce(Op<V>) -> Handler<V>) -> Option<Op> {
        self.op.handler = choose(self.op);
        Some(self.op.erase())
    }

    fn run_by<E: Ending>(self, function: unsafe fn(At<V>, &mut Vm) -> E) -> Option<Op> {
        self.choosing(|_| handler(function))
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
            let general = || Op::new(handler(execute), instr.destination().unwrap_or(NO_RESULT).0 as u16, Unknown);
            #[allow(unused_mut)]
            let mut op = fast_paths.then(|| specialiser.choose(instr)).flatten().unwrap_or_else(general);
            #[cfg(debug_assertions)]
            (op.register_count = body.registers);
            Cell::new(op)
        };
        let constant =
            |value: &Value| Cell::new(Op::new(handler(portable), 0, Constant { bits: value.bits() }).erase());
        Self {
            ops: instrs.iter().enumerate().map(choose).chain(body.consts.iter().map(constant)).collect(),
            ..specialiser.out
        }
    }
}

/// The parts of operations.
impl Specialiser<'_> {
    fn draft<V: View>(&self, dst: Reg, view: V) -> Draft<V> {
        let constants = self.body.bytecode.instrs.len() - self.position;
        Draft { op: Op::new(handler(portable), dst.0 as u16, view), constants }
    }

    fn plain(&self, dst: Reg) -> Draft<Plain> {
        self.draft(dst, Plain::default())
    }

    /// An operation that stores or returns `value`.
    fn giving<V: View>(&self, value: Src, view: V) -> Option<Draft<V>> {
        self.draft(NO_RESULT, view).with(A, value)
    }

    fn following(&self) -> Option<&Instr> {
        self.body.bytecode.instrs.get(self.position + 1)
    }

    fn distance(&self, target: Label) -> Option<Distance> {
        ((i64::from(target.0) - self.position as i64) * size_of::<Op>() as i64).try_into().ok()
    }

    fn branch(&self, target: Label, jumps_when: bool) -> Option<Branch> {
        Some(Branch { distance: self.distance(target)?, jumps_when, ..Branch::default() })
    }

    /// The `JumpIf` that follows a test, if it consumes the result.
    fn fused_branch(&self, result: Reg, negate: bool) -> Option<Branch> {
        match *self.following()? {
            Instr::JumpIf { test, when, target } if test == Src::Take(result) => self.branch(target, when != negate),
            _ => None,
        }
    }

    fn pattern(&self, target: Label) -> Option<Pattern> {
        Some(Pattern { distance: self.distance(target)?, ..Pattern::default() })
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

    fn is_unused(&self, result: Reg) -> bool {
        result.0 as usize >= self.body.bytecode.locals.len() && self.following() == Some(&Instr::Clear { reg: result })
    }

    /// Whether the next instruction calls what this one loads into `loaded`, with no keywords, and gets a [`Call`].
    fn is_called(&self, loaded: Reg, is_method: bool) -> bool {
        let (args, is_callee) = match self.following() {
            Some(Instr::Call { callee, args, .. }) => (args, !is_method && *callee == Src::Take(loaded)),
            Some(Instr::CallMethod { method, args, .. }) => (args, is_method && *method == loaded),
            _ => return false,
        };
        is_callee && args.keywords.is_empty() && u8::try_from(args.values.len()).is_ok()
    }

    fn site(&mut self, name: &Ref<Str>, is_called: bool) -> Attribute {
        let site = self.out.sites.as_ptr_range().end;
        self.out.sites.push(Site::new(name.clone(), is_called));
        Attribute { site, ..Attribute::default() }
    }

    fn attribute(&mut self, name: Name, is_called: bool) -> Attribute {
        self.site(&self.body.names[name.0 as usize], is_called)
    }

    /// The bits of a constant that is an inline int, or zero.
    fn integer(&self, source: Src) -> u64 {
        let constant = if let Src::Const(index) = source { Some(&self.body.consts[index as usize]) } else { None };
        constant.filter(|constant| constant.as_small_int().is_some()).map_or(0, Value::bits)
    }

    fn list(&mut self, sources: impl ExactSizeIterator<Item = Src>) -> Option<Listed> {
        let (count, operands) = (sources.len().try_into().ok()?, self.out.operands.as_ptr_range().end);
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
        Some(Listed { operands, count, ..Listed::default() })
    }

    fn listing(&mut self, dst: Reg, sources: &[Src]) -> Option<Draft<Listed>> {
        self.list(sources.iter().copied()).map(|view| self.draft(dst, view))
    }

    fn call(&mut self, dst: Reg, args: &CallArgs) -> Option<Draft<Call>> {
        let (count, operands) = (args.values.len().try_into().ok()?, self.list(args.values.iter().copied())?.operands);
        let form = match self.following() {
            _ if !args.keywords.is_empty() => {
                let (offset, mask) = (self.out.keywords.as_ptr_range().end.expose_provenance(), args.keywords.len());
                self.out.keywords.extend(args.keywords.iter().map(|name| self.body.names[name.0 as usize].clone()));
                self.out.operands.push(Operand { mask, offset, take: false, parameter: Cell::new(0) });
                CallForm::WithKeywords
            }
            Some(Instr::GetIter { src, .. }) if *src == Src::Take(dst) => CallForm::Iterated,
            _ if self.is_unused(dst) => CallForm::Unused,
            _ => CallForm::Ordinary,
        };
        Some(self.draft(dst, Call { operands, count, form, ..Call::default() }))
    }

    /// A call that may be `super()`, whose result only serves to look up a method.
    fn super_call(&self, dst: Reg, callee: Src, args: &CallArgs) -> Option<Op> {
        let code = &self.body.bytecode;
        matches!(callee, Src::Take(_)).then_some(())?;
        let class_cell = code.free_names.iter().position(|name| &**name == "__class__")?.try_into().ok()?;
        let has_receiver = code.scope == Scope::Function && code.params.positional > 0 && !code.locals.first()?.is_cell;
        let is_super = |instr: &Instr| matches!(*instr, Instr::LoadGlobal { name, .. } if &*code.names[name.0 as usize] == "super");
        let is_lookup = |instr: &Instr| matches!(*instr, Instr::LoadMethod { object, .. } if object == Src::Take(dst));
        let (before, after) = (code.instrs.get(self.position.checked_sub(1)?)?, code.instrs.get(self.position + 1)?);
        (has_receiver && args.values.is_empty() && is_super(before) && is_lookup(after)).then_some(())?;
        self.draft(dst, Inherited { class_cell, ..Inherited::default() })
            .with(B, callee)?
            .run_by(methods::load_inherited)
    }

    /// Where the cell is, and its index there.
    fn cell(&self, cell: CellRef) -> Option<(u8, Shared)> {
        let (place, index) = match cell {
            CellRef::Own(register) => (variables::OWN, register.0),
            CellRef::Free(index) if self.body.bytecode.kind == CodeKind::Plain => (variables::OF_FUNCTION, index),
            CellRef::Free(index) => (variables::OF_GENERATOR, index),
        };
        Some((place, Shared { index: index.try_into().ok()? }))
    }
}

/// The operations, by family. `None` leaves an instruction to `execute`.
impl Specialiser<'_> {
    fn choose(&mut self, instr: &Instr) -> Option<Op> {
        let code = &self.body.bytecode;
        match *instr {
            Instr::Move { dst, src } => self.plain(dst).with(B, src)?.choosing(variables::copy),
            Instr::Clear { reg } => self.plain(reg).run_by(variables::clear),
            Instr::CheckBound { reg } => self.plain(reg).run_by(variables::check_bound),
            Instr::LoadGlobal { dst, name, .. } => {
                let is_called = self.is_called(dst, false) && &*code.names[name.0 as usize] != "super";
                self.draft(dst, Global { is_called, ..Global::default() }).run_by(variables::load_global)
            }
            Instr::StoreGlobal { src, .. } => self.giving(src, Global::default())?.choosing(variables::store_global),
            Instr::MakeCell { reg } => self.plain(reg).run_by(variables::make_cell),
            Instr::LoadCell { dst, cell } => {
                let (place, view) = self.cell(cell)?;
                self.draft(dst, view).choosing(|_| variables::load_cell(place))
            }
            Instr::StoreCell { cell, src } => {
                let (place, view) = self.cell(cell)?;
                self.giving(src, view)?.choosing(|_| variables::store_cell(place))
            }
            Instr::MakeFunction { dst, .. } => self.draft(dst, Definition { instr }).run_by(variables::make_function),
            _ => self.choose_access(instr),
        }
    }

    fn choose_access(&mut self, instr: &Instr) -> Option<Op> {
        match *instr {
            Instr::GetAttr { object: Src::Const(_), .. } | Instr::SetAttr { object: Src::Const(_), .. } => None,
            Instr::GetAttr { dst, object, name } => {
                let view = self.attribute(name, false);
                self.draft(dst, view).with(B, unless_overwritten(object, dst))?.run_by(attributes::get)
            }
            Instr::SetAttr { object, name, value } => {
                let view = self.attribute(name, false);
                self.giving(value, view)?.with(B, object)?.run_by(attributes::set)
            }
            Instr::LoadMethod { method, object, name } => {
                let view = self.attribute(name, self.is_called(method, true));
                self.draft(method, view).with(B, object)?.run_by(methods::load)
            }
            Instr::LoadContextMethod { method, object, which } => {
                let view = self.site(context_method_name(which), false);
                self.draft(method, view).with(B, object)?.run_by(methods::load_special)
            }
            Instr::GetItem { dst, object, key } => self
                .draft(dst, Subscript::default())
                .sources(unless_overwritten(object, dst), unless_overwritten(key, dst))?
                .choosing(items::get),
            Instr::SetItem { object, key, value } => {
                self.giving(value, Plain::default())?.sources(object, key)?.choosing(items::set)
            }
            Instr::DeleteItem { object, key } => self.plain(NO_RESULT).sources(object, key)?.run_by(items::delete),
            Instr::GetSlice { dst, object, start, stop } => {
                self.listing(dst, &[object, start, stop])?.run_by(items::get_slice)
            }
            _ => self.choose_operator(instr),
        }
    }

    fn choose_operator(&mut self, instr: &Instr) -> Option<Op> {
        let test = |is_negated| Test { is_negated, ..Test::default() };
        match *instr {
            Instr::Unary { op: UnaryOp::Neg, dst, src } => self.plain(dst).with(B, src)?.run_by(operators::negate),
            Instr::Unary { op: UnaryOp::Invert, dst, src } => self.plain(dst).with(B, src)?.run_by(operators::invert),
            Instr::Unary { op: UnaryOp::Not, dst, src } => self.plain(dst).with(B, src)?.run_by(operators::not),
            Instr::Binary { op, dst, left, right } | Instr::InPlace { op, dst, left, right } => {
                let operator = CountedOperator::new(op, matches!(instr, Instr::InPlace { .. }));
                let view = Arithmetic { shortcut: self.integer(right), class_tag: 0, operator, b: 0, c: 0 };
                self.draft(dst, view).sources(left, right)?.choosing(operators::binary)
            }
            Instr::Compare { op: operator, dst, left, right } => {
                let fused = self.fused_branch(dst, false);
                let Branch { distance, jumps_when, .. } = fused.unwrap_or_default();
                let view = Comparison { integer: self.integer(right), distance, jumps_when, operator, b: 0, c: 0 };
                let choose = if fused.is_some() { branches::jump_if_compares } else { branches::compare };
                self.draft(dst, view).sources(left, right)?.choosing(choose)
            }
            Instr::Is { dst, left, right, negate } => match self.fused_branch(dst, negate) {
                Some(fused) => self.draft(dst, fused).sources(left, right)?.choosing(branches::jump_if_is),
                None => self.draft(dst, test(negate)).sources(left, right)?.run_by(branches::is),
            },
            Instr::Contains { dst, item, container, negate } => match self.fused_branch(dst, negate) {
                Some(fused) => self.draft(dst, fused).sources(container, item)?.run_by(branches::jump_if_contains),
                None => self.draft(dst, test(negate)).sources(container, item)?.run_by(branches::contains),
            },
            _ => self.choose_jump(instr),
        }
    }

    fn choose_jump(&mut self, instr: &Instr) -> Option<Op> {
        match *instr {
            Instr::Jump { target } => self.draft(NO_RESULT, self.branch(target, true)?).run_by(branches::jump),
            Instr::JumpIf { test, when, target } => {
                self.draft(NO_RESULT, self.branch(target, when)?).with(B, test)?.choosing(branches::jump_if)
            }
            Instr::GetIter { dst, src } => self.plain(dst).with(B, src)?.run_by(loops::get_any_iter),
            Instr::GetYieldFromIter { dst, src } => self.plain(dst).with(B, src)?.run_by(loops::get_iter),
            Instr::ForIter { dst, iterator, body } => {
                let targets = match &self.body.bytecode.instrs[body.0 as usize] {
                    Instr::Unpack { src, targets, star: None } if *src == Src::Take(dst) => targets.len(),
                    _ => 0,
                };
                let unpacks_row = if (3..=Zip::QUICK_ITERATORS).contains(&targets) { targets as u8 } else { 0 };
                let view =
                    Loop { distance: self.distance(body)?, unpacks_pair: targets == 2, unpacks_row, ..Loop::default() };
                self.draft(dst, view).with(B, Src::Keep(iterator))?.run_by(loops::adapt)
            }
            Instr::JumpUnlessCaught { exception, class, target } => self
                .draft(NO_RESULT, self.pattern(target)?)
                .sources(Src::Keep(exception), class)?
                .run_by(patterns::caught),
            Instr::JumpUnlessShape { subject, shape, target } => {
                let (chosen, length) = match shape {
                    Shape::Sequence(length) => (handler(patterns::shape::<false, true>), length),
                    Shape::SequenceAtLeast(length) => (handler(patterns::shape::<false, false>), length),
                    Shape::Mapping(length) => (handler(patterns::shape::<true, false>), length),
                };
                self.draft(NO_RESULT, Pattern { length, ..self.pattern(target)? })
                    .with(B, subject)?
                    .choosing(|_| chosen)
            }
            Instr::MatchClass { subject, class, ref keywords, ref values, target } => {
                let has_one_part = values.len() == 1 && keywords.is_empty();
                let view = Pattern { has_one_part, ..self.pattern(target)? };
                let chosen = if values.is_empty() { patterns::class } else { patterns::class_with_parts };
                self.draft(values.first().copied().unwrap_or(NO_RESULT), view).sources(subject, class)?.run_by(chosen)
            }
            Instr::MatchKeys { subject: subject @ Src::Keep(_), ref keys, ref values, target }
                if keys.len() == values.len() && keys.iter().all(|key| matches!(key, Src::Const(_))) =>
            {
                let sources =
                    (0..2 * keys.len()).map(|at| if at % 2 == 0 { keys[at / 2] } else { Src::Keep(values[at / 2]) });
                let Listed { operands, count, .. } = self.list(sources)?;
                let view = Keys { operands, count, distance: self.distance(target)?, ..Keys::default() };
                self.draft(NO_RESULT, view).with(B, subject)?.run_by(patterns::keys)
            }
            _ => self.choose_display(instr),
        }
    }

    fn choose_display(&mut self, instr: &Instr) -> Option<Op> {
        let adding = |this: &Self, item, to| this.giving(item, Plain::default())?.with(B, Src::Keep(to));
        match *instr {
            Instr::BuildTuple { dst, ref items } if items.len() <= MAX_DISPLAY => {
                self.listing(dst, items)?.choosing(displays::tuple)
            }
            Instr::BuildList { dst, ref items } if items.len() <= MAX_DISPLAY => {
                self.listing(dst, items)?.choosing(displays::list)
            }
            Instr::BuildDict { dst, ref items } if self.is_record(items) => {
                self.listing(dst, items)?.run_by(displays::record)
            }
            Instr::BuildDict { dst, ref items } => self.listing(dst, items)?.run_by(displays::dict),
            Instr::BuildSet { dst, ref items } => self.listing(dst, items)?.run_by(displays::set),
            Instr::BuildSlice { dst, start, stop, step } => {
                self.listing(dst, &[start, stop, step])?.run_by(displays::slice)
            }
            Instr::BuildString { dst, ref parts } => self.listing(dst, parts)?.run_by(displays::string),
            Instr::Unpack { src, ref targets, star: None } if let [first, second] = **targets => {
                let view = UnpackPair { second: second.0 as u16, ..UnpackPair::default() };
                self.draft(first, view).with(B, src)?.choosing(displays::unpack_pair)
            }
            Instr::Unpack { src, ref targets, star } if star.is_none_or(|star| (star as usize) < targets.len()) => {
                let view =
                    Listed { starred: star.unwrap_or(0) as u16, ..self.list(targets.iter().copied().map(Src::Keep))? };
                let draft = self.draft(NO_RESULT, view).with(B, src)?;
                if star.is_some() { draft.run_by(displays::unpack_starred) } else { draft.choosing(displays::unpack) }
            }
            Instr::ListAppend { list, item } => adding(self, item, list)?.choosing(displays::append),
            Instr::ListExtend { list, items } => adding(self, items, list)?.run_by(displays::extend),
            Instr::SetAdd { set, item } => adding(self, item, set)?.run_by(displays::add_to_set),
            Instr::ListToTuple { dst, list } => self.plain(dst).with(B, list)?.run_by(displays::to_tuple),
            Instr::Convert { dst, src, conversion: Conversion::Str } => {
                self.plain(dst).with(B, src)?.run_by(displays::convert::<false>)
            }
            Instr::Convert { dst, src, conversion: Conversion::Repr } => {
                self.plain(dst).with(B, src)?.run_by(displays::convert::<true>)
            }
            Instr::Format { dst, value, spec: None } => {
                self.plain(dst).with(B, value)?.run_by(displays::format::<false>)
            }
            Instr::Format { dst, value, spec: Some(spec) } => {
                self.plain(dst).sources(value, spec)?.run_by(displays::format::<true>)
            }
            _ => self.choose_call(instr),
        }
    }

    fn choose_call(&mut self, instr: &Instr) -> Option<Op> {
        let (code, position) = (&self.body.bytecode, self.position as u32);
        match *instr {
            Instr::Call { dst, callee, ref args } => self
                .super_call(dst, callee, args)
                .or_else(|| self.call(dst, args)?.with(B, callee)?.run_by(calls::adapt)),
            Instr::CallMethod { dst, method, ref args } => {
                self.call(dst, args)?.with(B, Src::Take(method))?.run_by(calls::adapt_method)
            }
            Instr::CallSpread { dst, callee, args, kwargs } => {
                let sources = [callee, args, kwargs.unwrap_or(args)];
                self.listing(dst, &sources[..2 + usize::from(kwargs.is_some())])?.run_by(calls::spread)
            }
            Instr::Intrinsic { dst, name, ref args } => {
                let function = INTRINSICS.member(&self.body.names[name.0 as usize])?.as_value().bits();
                let Listed { operands, count, .. } = self.list(args.iter().copied())?;
                self.draft(dst, Intrinsic { operands, function, count }).run_by(calls::intrinsic)
            }
            Instr::Return { src } if code.kind == CodeKind::Plain => {
                self.giving(src, Return { registers: code.registers as u16 })?.choosing(returns::choose)
            }
            Instr::Return { src } => self.giving(src, Plain::default())?.run_by(generators::finish),
            Instr::GetAwaitable { dst, src, .. } => self.plain(dst).with(B, src)?.run_by(generators::get_awaitable),
            Instr::Yield { dst, value } if code.kind != CodeKind::Plain => {
                let view = Yield { position, is_unused: self.is_unused(dst), ..Yield::default() };
                self.draft(dst, view).with(B, value)?.choosing(generators::yield_value)
            }
            Instr::Delegate { dst, iterator } if code.kind != CodeKind::Plain => {
                let view = Yield { position, delegates: true, ..Yield::default() };
                self.draft(dst, view).with(B, Src::Keep(iterator))?.run_by(generators::delegate)
            }
            _ => None,
        }
    }
}
