//! The loop over specialised operations.
//!
//! An operation either does all that its instruction would, charging the same steps, or has no effect
//! and leaves the instruction to `execute`.
//!
//! # Safety
//! The verifier has checked every register, constant and jump target against the code, and that the last
//! instruction does not fall through; a debug build checks them again at each use. No operation trusts the
//! type of a register. `ip`, `registers` and `consts` are those of the top frame, whose own `ip` is brought
//! up to date before anything that can look at it.
#![allow(unsafe_code)]

use std::mem::{self, ManuallyDrop};
use std::ptr;

use super::cache::{Access, Attr, Found};
use super::code::Body;
use super::op::{Op, Opcode, Operand, flag};
use super::stack::Frame;
use super::{Borrowed, Link};
use crate::builtins::function::{ClosureCell, Method};
use crate::builtins::generator::{Generator, Status};
use crate::builtins::iterators::quick_pair;
use crate::builtins::list::ListIter;
use crate::builtins::range::RangeIter;
use crate::builtins::tuple::TupleIter;
use crate::heap::heap;
use crate::object::{IN_DICT, Kind};
use crate::ops::{
    compare_numbers, position, quick_binary, quick_compare, quick_contains, quick_hash, quick_item, quick_iter,
    quick_truth, quick_unary,
};
use crate::prelude::*;

impl Operand {
    #[inline(always)]
    fn place(&self, registers: *mut Value) -> *mut Value {
        ptr::with_exposed_provenance_mut((registers.addr() & self.mask) + self.offset)
    }

    #[inline(always)]
    unsafe fn read(&self, registers: *mut Value) -> Value {
        let place = self.place(registers);
        // SAFETY: it is a register or a constant, and only registers are taken.
        unsafe { if self.take { (*place).vacate() } else { (*place).clone() } }
    }
}

impl Op {
    #[inline(always)]
    fn has(&self, flags: u8) -> bool {
        self.flags & flags != 0
    }

    /// `x` as a value that the body keeps alive.
    #[inline(always)]
    unsafe fn value(&self) -> &Value {
        // SAFETY: the caller knows that `x` holds one.
        unsafe { &*ptr::from_ref(&self.x).cast() }
    }

    #[inline(always)]
    unsafe fn operands<'a>(&self) -> &'a [Operand] {
        // SAFETY: the caller knows that `x` points at them.
        unsafe { std::slice::from_raw_parts(ptr::with_exposed_provenance(self.x as usize), self.c.into()) }
    }

    #[inline(always)]
    fn epoch(&self) -> u32 {
        u32::from(self.b) | u32::from(self.c) << 16
    }
}

/// What becomes of the item of a builtin iterator.
enum Next {
    Item(Value),
    End,
    Unknown,
}

#[inline(always)]
fn quick_next(iterator: &Value) -> Next {
    let step = |index: &std::cell::Cell<usize>, items: Option<&[Value]>| match items
        .and_then(|items| items.get(index.get()))
    {
        Some(item) => {
            index.set(index.get() + 1);
            Next::Item(item.clone())
        }
        // Nobody could tell that an iterator which dies here was not marked as exhausted.
        None if iterator.is_unique() => Next::End,
        None => Next::Unknown,
    };
    // SAFETY: nothing is written while the slots are borrowed.
    unsafe {
        if let Some(list) = iterator.exact::<ListIter>() {
            step(
                &list.index,
                list.list.peek().as_ref().and_then(|list| Some(&list.items.try_borrow_unguarded().ok()?[..])),
            )
        } else if let Some(range) = iterator.exact::<RangeIter>() {
            range.advance().map_or(Next::End, Next::Item)
        } else if let Some(tuple) = iterator.exact::<TupleIter>() {
            step(&tuple.index, tuple.tuple.peek().as_ref().map(|tuple| &tuple[..]))
        } else {
            Next::Unknown
        }
    }
}

/// The items of an exact tuple or list, good until some code runs or some value is dropped.
#[inline(always)]
unsafe fn items_of<'a>(sequence: &Value) -> Option<&'a [Value]> {
    // SAFETY: passed on to the caller.
    unsafe {
        let items = match sequence.exact::<Tuple>() {
            Some(tuple) => &tuple[..],
            None => &sequence.exact::<List>()?.items.try_borrow_unguarded().ok()?[..],
        };
        Some(&*ptr::from_ref(items))
    }
}

/// `object[key] = value` for an exact dict, when no Python code is needed to find the key.
#[inline(never)]
fn store_entry(object: &Value, key: &Value, value: &Value) -> Option<PyResult<()>> {
    let (mut table, hash) = (object.exact::<Dict>()?.table_mut(), quick_hash(key)?);
    let position = table.quick_find(key, hash)?;
    Some(table.put(position, key, hash, value.clone()))
}

#[inline(never)]
fn compare_objects(op: CompareOp, left: &Value, right: &Value) -> Option<bool> {
    quick_compare(op, left, right)
}

#[inline(never)]
fn contains(container: &Value, item: &Value) -> Option<bool> {
    quick_contains(container, item)
}

impl Vm {
    /// Runs the top frame, and those that it calls, until `drive` has an outcome to pass on.
    pub(super) fn dispatch(&mut self) -> Step {
        let heap = heap();
        let (mut ip, mut registers, mut consts): (*const Op, *mut Value, *const Value);
        // Only for assertions: after a call has paused, the top frame is no longer the one that is running.
        let mut register_count;

        // SAFETY: see the top of the file.
        unsafe {
            macro_rules! frame {
                () => {
                    (*self.stack.frames.0.as_mut_ptr().add(self.stack.frames.0.len() - 1))
                };
            }
            macro_rules! load_frame {
                () => {{
                    let frame = &frame!();
                    (ip, registers, consts) = (frame.ip, frame.registers, (*frame.body).consts.as_ptr());
                    register_count = if cfg!(debug_assertions) { frame.registers().len() } else { 0 };
                }};
            }
            macro_rules! register {
                ($index:expr) => {{
                    debug_assert!(usize::from($index) < register_count);
                    &mut *registers.add(usize::from($index))
                }};
            }
            load_frame!();

            'next: loop {
                debug_assert!((*frame!().body).specialised.ops.as_ptr_range().contains(&ip.cast()));
                let op = &*ip;

                macro_rules! source {
                    (a) => {
                        source!(a, CONST_A)
                    };
                    (b) => {
                        source!(b, CONST_B)
                    };
                    (c) => {
                        source!(c, CONST_C)
                    };
                    ($field:ident, $constant:ident) => {
                        &*if op.has(flag::$constant) { consts } else { registers.cast_const() }.add(op.$field.into())
                    };
                }
                /// Lets go of the sources that are read for the last time.
                macro_rules! release {
                    (a) => {
                        release!(a, TAKE_A)
                    };
                    (b) => {
                        release!(b, TAKE_B)
                    };
                    (c) => {
                        release!(c, TAKE_C)
                    };
                    ($field:ident, $take:ident) => {
                        if op.has(flag::$take) {
                            drop(register!(op.$field).vacate());
                        }
                    };
                    ($first:ident $second:ident) => {{
                        release!($first);
                        release!($second);
                    }};
                }
                macro_rules! owned {
                    (a) => {
                        if op.has(flag::TAKE_A) { register!(op.a).vacate() } else { source!(a).clone() }
                    };
                    (b) => {
                        if op.has(flag::TAKE_B) { register!(op.b).vacate() } else { source!(b).clone() }
                    };
                }
                macro_rules! store {
                    ($place:expr, $value:expr) => {{
                        let value: Value = $value;
                        drop(mem::replace($place, value));
                    }};
                }
                macro_rules! next {
                    () => {
                        next!(1)
                    };
                    ($count:expr) => {{
                        ip = ip.add($count);
                        continue 'next;
                    }};
                }
                /// Stores the result of the operation at `ip`, and goes on to the next.
                macro_rules! give {
                    ($value:expr) => {{
                        store!(register!((*ip).a), $value);
                        next!()
                    }};
                }
                /// Goes on after something that may have changed the top frame.
                macro_rules! proceed {
                    ($step:expr) => {{
                        let step: Step = $step;
                        if !crate::flow::is_paused(&step) || self.pause.is_some() {
                            return step;
                        }
                        mem::forget(step);
                        load_frame!();
                        continue 'next;
                    }};
                }
                /// Gives the result of a step, unless it has pushed a frame, paused or raised.
                macro_rules! give_step {
                    ($step:expr) => {{
                        let flow: Flow = $step?;
                        if flow.is_paused() {
                            proceed!(Ok(flow));
                        }
                        give!(flow.value())
                    }};
                }
                macro_rules! jump {
                    ($distance:expr) => {{
                        ip = ip.offset($distance as isize);
                        let fuel = heap.fuel.get() - 1;
                        heap.fuel.set(fuel);
                        if fuel < 0 {
                            frame!().ip = ip;
                            proceed!(self.safe_point());
                        }
                        continue 'next;
                    }};
                }
                /// Ends a test that is fused with the jump after it.
                macro_rules! branch {
                    ($holds:expr) => {{ if $holds == op.has(flag::WHEN) { jump!(op.a as i16) } else { next!(2) } }};
                }
                macro_rules! arithmetic {
                    ($op:ident, $left:expr, $right:expr) => {
                        if let Some(result) = quick_binary(BinaryOp::$op, $left, $right) {
                            give!(result)
                        }
                    };
                }
                macro_rules! compare {
                    ($op:ident) => {{
                        if let Some(holds) = compare_numbers(CompareOp::$op, source!(b), source!(c)) {
                            branch!(holds)
                        }
                        if let Some(holds) = compare_objects(CompareOp::$op, source!(b), source!(c)) {
                            release!(b c);
                            branch!(holds)
                        }
                    }};
                    ($op:ident K) => {{
                        if let Some(holds) = compare_numbers(CompareOp::$op, register!(op.b), op.value()) {
                            branch!(holds)
                        }
                        if let Some(holds) = compare_objects(CompareOp::$op, register!(op.b), op.value()) {
                            release!(b);
                            branch!(holds)
                        }
                    }};
                }
                /// Pushes the frame of a plain function, whose arguments `$fill` writes to `$first`.
                macro_rules! enter {
                    ($body:expr, $link:expr, |$first:ident| $fill:expr) => {{
                        let (body, $first): (&Body, _) = ($body, self.stack.top);
                        let function: Value = $fill;
                        frame!().ip = ip;
                        heap.fuel.set(heap.fuel.get() - 1);
                        self.stack.top = $first.add(body.registers);
                        self.stack.push_unchecked(Frame::new(function, body, $first, $link));
                        (ip, registers, consts) = (body.specialised.ops.as_ptr().cast(), $first, body.consts.as_ptr());
                        register_count = body.registers;
                    }};
                }
                /// Resumes a suspended generator, and those that it delegates to.
                macro_rules! resume {
                    ($generator:expr, $sent:expr, $link:expr) => {
                        if let Some(body) = self.resumable_body($generator) {
                            frame!().ip = ip;
                            if let Some(step) = self.quick_resume($generator, body, $sent, $link) {
                                proceed!(step);
                            }
                            load_frame!();
                            continue 'next;
                        }
                    };
                }

                match op.code {
                    Opcode::Portable => {}
                    Opcode::Copy => give!(source!(b).clone()),
                    Opcode::Move => give!(register!(op.b).vacate()),
                    Opcode::LoadImmediate => give!(Value::from_bits(op.x)),
                    Opcode::Clear => give!(Value::empty()),
                    Opcode::CheckBound => {
                        if !register!(op.a).is_empty() {
                            next!()
                        }
                    }
                    Opcode::LoadGlobal => {
                        if op.epoch() == heap.globals_epoch.get() {
                            give!((*ptr::with_exposed_provenance::<Value>(op.x as usize)).clone())
                        }
                        if self.cache_global(ip.cast_mut()) {
                            continue;
                        }
                    }
                    Opcode::StoreGlobal => {
                        if op.epoch() == heap.globals_epoch.get() {
                            store!(&mut *ptr::with_exposed_provenance_mut(op.x as usize), owned!(a));
                            next!()
                        }
                        if self.cache_global(ip.cast_mut()) {
                            continue;
                        }
                    }
                    Opcode::MakeCell => give!(ClosureCell::new(Some(register!(op.a).vacate())).into()),
                    Opcode::LoadCell => {
                        if let Some(value) =
                            register!(op.b).exact::<ClosureCell>().and_then(|cell| cell.0.peek().bound())
                        {
                            give!(value)
                        }
                    }
                    Opcode::StoreCell => {
                        if let Some(cell) = register!(op.b).exact::<ClosureCell>().map(|cell| ptr::from_ref(&cell.0)) {
                            (*cell).set(owned!(a));
                            next!()
                        }
                    }
                    Opcode::LoadFree => {
                        if let Some(value) = frame!().free_cell(op.x as usize).and_then(|cell| cell.0.peek().bound()) {
                            give!(value)
                        }
                    }
                    Opcode::StoreFree => {
                        if let Some(cell) = frame!().free_cell(op.x as usize) {
                            cell.0.set(owned!(a));
                            next!()
                        }
                    }

                    Opcode::GetField => {
                        if let Some(object) = register!(op.b).header()
                            && object.class_ref().tag.get() == op.x
                            && op.c < object.fields.into()
                            && let Some(value) = (*object.plain_field(op.c)).bound()
                        {
                            release!(b);
                            give!(value)
                        }
                        self.generalise(ip.cast_mut());
                        continue;
                    }
                    Opcode::SetField => {
                        if let Some(object) = register!(op.b).header()
                            && object.class_ref().tag.get() == op.x
                            && op.c < object.fields.into()
                            && object.admit(op.c as u8, &*object.plain_field(op.c), op.has(flag::WHEN))
                        {
                            store!(&mut *object.plain_field(op.c), owned!(a));
                            release!(b);
                            next!()
                        }
                        self.generalise(ip.cast_mut());
                        continue;
                    }
                    Opcode::GetAttr => {
                        let (object, name) = (&*register!(op.b), Ref::<Str>::cast(op.value()));
                        if let Some(header) = object.header()
                            && let Some(entry) = self.attr_cache.find(header.class_ref(), Access::Get, op.value())
                            && matches!(entry.found, Found::Inline | Found::Member)
                            && let Some(value) = entry.place(header).and_then(|place| (*place).bound())
                        {
                            let (field, settles) = (entry.field, !op.has(flag::SEEN) && header.kind == Kind::Instance);
                            let tag = header.class_ref().tag.get();
                            release!(b);
                            if settles {
                                ip.cast_mut().write(Op { code: Opcode::GetField, c: field.into(), x: tag, ..*ip });
                            }
                            give!(value)
                        }
                        match self.cached_attr(object, name) {
                            Some(Attr::Value(value)) => {
                                release!(b);
                                give!(value)
                            }
                            Some(Attr::Method(function)) if function.kind() == Kind::Function => {
                                give!(Method::bind(function, owned!(b)))
                            }
                            Some(Attr::Getter(getter)) => {
                                if let Some(body) = self.plain_body(&getter, 1) {
                                    enter!(body, Link::Store, |first| {
                                        first.write(owned!(b));
                                        getter
                                    });
                                    continue;
                                }
                                if getter.kind() == Kind::Native {
                                    frame!().ip = ip;
                                    give_step!(self.enter_call(&getter, Args::new(&[owned!(b)]), Link::Store))
                                }
                            }
                            _ => {}
                        }
                    }
                    Opcode::SetAttr => {
                        if let Some(header) = register!(op.b).counted_header()
                            && let entry = self.attr_cache.entry(header.class_ref(), Access::Set, Ref::cast(op.value()))
                            && entry.found != Found::Other
                            && let Some(place) = entry.place(header)
                            && header.admit(entry.field, &*place, entry.found == Found::Member)
                        {
                            let settled = (!op.has(flag::SEEN) && header.kind == Kind::Instance).then(|| {
                                let flags = op.flags | if entry.found == Found::Member { flag::WHEN } else { 0 };
                                Op {
                                    code: Opcode::SetField,
                                    flags,
                                    c: entry.field.into(),
                                    x: header.class_ref().tag.get(),
                                    ..*op
                                }
                            });
                            store!(&mut *place, owned!(a));
                            release!(b);
                            if let Some(settled) = settled {
                                ip.cast_mut().write(settled);
                            }
                            next!()
                        }
                    }
                    Opcode::LoadMethod => {
                        let object = source!(b);
                        let attr = if let Some(header) = object.header()
                            && let Some(entry) = self.attr_cache.find(header.class_ref(), Access::Get, op.value())
                            && entry.found == Found::Method
                            && header.filled.get() != IN_DICT
                        {
                            Some(Attr::Method((*entry.attr).clone()))
                        } else {
                            self.cached_attr(object, Ref::cast(op.value()))
                        };
                        match attr {
                            Some(Attr::Method(function)) => {
                                store!(register!(op.a + 1), owned!(b));
                                give!(function)
                            }
                            Some(Attr::Value(callable)) => {
                                release!(b);
                                store!(register!(op.a + 1), Value::empty());
                                give!(callable)
                            }
                            _ => {}
                        }
                    }
                    Opcode::GetItem => {
                        if let Some(item) = quick_item(source!(b), source!(c)) {
                            release!(b c);
                            give!(item)
                        }
                    }
                    Opcode::SetItem => {
                        if let Some(list) = source!(b).exact::<List>() {
                            if let Some(index) = source!(c).as_small_int()
                                && list.items.try_borrow_mut().is_ok()
                                && let items = &mut *list.items.as_ptr()
                                && let index = position(index, items.len())
                                && let Some(item) = items.get_mut(index)
                            {
                                store!(item, owned!(a));
                                release!(b);
                                next!()
                            }
                        } else if let Some(stored) = store_entry(source!(b), source!(c), source!(a)) {
                            frame!().ip = ip;
                            stored?;
                            release!(a);
                            release!(b c);
                            next!()
                        }
                    }

                    Opcode::Add => arithmetic!(Add, register!(op.b), register!(op.c)),
                    Opcode::AddK => arithmetic!(Add, register!(op.b), op.value()),
                    Opcode::Sub => arithmetic!(Sub, source!(b), source!(c)),
                    Opcode::SubK => arithmetic!(Sub, register!(op.b), op.value()),
                    Opcode::Mul => arithmetic!(Mul, register!(op.b), register!(op.c)),
                    Opcode::MulK => arithmetic!(Mul, register!(op.b), op.value()),
                    Opcode::TrueDiv => arithmetic!(TrueDiv, source!(b), source!(c)),
                    Opcode::TrueDivK => arithmetic!(TrueDiv, register!(op.b), op.value()),
                    Opcode::FloorDiv => arithmetic!(FloorDiv, source!(b), source!(c)),
                    Opcode::FloorDivK => arithmetic!(FloorDiv, register!(op.b), op.value()),
                    Opcode::Mod => arithmetic!(Mod, source!(b), source!(c)),
                    Opcode::ModK => arithmetic!(Mod, register!(op.b), op.value()),
                    Opcode::And => arithmetic!(And, register!(op.b), register!(op.c)),
                    Opcode::AndK => arithmetic!(And, register!(op.b), op.value()),
                    Opcode::Or => arithmetic!(Or, source!(b), source!(c)),
                    Opcode::Xor => arithmetic!(Xor, source!(b), source!(c)),
                    Opcode::LShift => arithmetic!(LShift, source!(b), source!(c)),
                    Opcode::RShift => arithmetic!(RShift, source!(b), source!(c)),
                    Opcode::Pow => arithmetic!(Pow, source!(b), source!(c)),
                    Opcode::Neg => {
                        if let Some(result) = quick_unary(UnaryOp::Neg, source!(b)) {
                            give!(result)
                        }
                    }
                    Opcode::Not => {
                        if let Some(truth) = quick_truth(source!(b)) {
                            release!(b);
                            give!(Value::bool(!truth))
                        }
                    }
                    Opcode::Compare => {
                        if let Some(holds) =
                            compare_objects(mem::transmute::<u8, CompareOp>(op.x as u8), source!(b), source!(c))
                        {
                            release!(b c);
                            give!(Value::bool(holds))
                        }
                    }
                    Opcode::Is => {
                        let holds = source!(b).is(source!(c));
                        release!(b c);
                        give!(Value::bool(holds != op.has(flag::WHEN)))
                    }
                    Opcode::Contains => {
                        if let Some(holds) = contains(source!(b), source!(c)) {
                            release!(b c);
                            give!(Value::bool(holds != op.has(flag::WHEN)))
                        }
                    }

                    Opcode::Jump => jump!(op.x),
                    Opcode::JumpIf => {
                        if let Some(truth) = quick_truth(source!(b)) {
                            release!(b);
                            if truth == op.has(flag::WHEN) { jump!(op.x) } else { next!() }
                        }
                    }
                    Opcode::JumpLt => compare!(Lt),
                    Opcode::JumpLtK => compare!(Lt K),
                    Opcode::JumpLe => compare!(Le),
                    Opcode::JumpLeK => compare!(Le K),
                    Opcode::JumpEq => compare!(Eq),
                    Opcode::JumpEqK => compare!(Eq K),
                    Opcode::JumpNe => compare!(Ne),
                    Opcode::JumpNeK => compare!(Ne K),
                    Opcode::JumpGt => compare!(Gt),
                    Opcode::JumpGtK => compare!(Gt K),
                    Opcode::JumpGe => compare!(Ge),
                    Opcode::JumpGeK => compare!(Ge K),
                    Opcode::JumpIs => {
                        let holds = source!(b).is(source!(c));
                        release!(b c);
                        branch!(holds)
                    }
                    Opcode::JumpContains => {
                        if let Some(holds) = contains(source!(b), source!(c)) {
                            release!(b c);
                            branch!(holds)
                        }
                    }
                    Opcode::GetIter => {
                        if let Some(iterator) = quick_iter(source!(b)) {
                            release!(b);
                            give!(iterator)
                        }
                    }
                    Opcode::ForIter | Opcode::ForPair => {
                        let iterator = &*register!(op.b);
                        match quick_next(iterator) {
                            Next::Item(item) => {
                                store!(register!(op.a), item);
                                jump!(op.x)
                            }
                            Next::End => {
                                store!(register!(op.b), Value::empty());
                                next!()
                            }
                            Next::Unknown => {}
                        }
                        if let Some(generator) = iterator.exact::<Generator>() {
                            resume!(generator, Value::none(), Link::Iterate);
                        }
                        // With fuel to spare, the jump cannot stop at the unpacking that it skips.
                        if op.code == Opcode::ForPair
                            && heap.fuel.get() > 0
                            && let Some((first, second)) = quick_pair(iterator)
                        {
                            let unpack = &*ip.offset(op.x as isize);
                            store!(register!(unpack.a), first);
                            store!(register!(unpack.c), second);
                            jump!(op.x as isize + 1)
                        }
                        frame!().ip = ip;
                        let flow = self.start_next(iterator)?;
                        if flow.is_paused() {
                            return Ok(flow);
                        }
                        let Some(item) = flow.item() else { proceed!(self.complete(Flow::exhausted())) };
                        store!(register!(op.a), item);
                        jump!(op.x)
                    }

                    Opcode::BuildTuple => {
                        let operands = op.operands();
                        give!(Tuple::small(operands.len(), |at| operands.get_unchecked(at).read(registers)).into())
                    }
                    Opcode::BuildList => {
                        let mut items = HeapVec::<Value>::with_capacity(op.c.into());
                        for (at, operand) in op.operands().iter().enumerate() {
                            items.as_mut_ptr().add(at).write(operand.read(registers));
                        }
                        items.set_len(op.c.into());
                        give!(items.into())
                    }
                    Opcode::UnpackPair => {
                        if let Some([first, second]) = items_of(source!(b)) {
                            let (first, second) = (first.clone(), second.clone());
                            release!(b);
                            store!(register!(op.a), first);
                            store!(register!(op.c), second);
                            next!()
                        }
                    }
                    Opcode::Unpack => {
                        if let Some(items) = items_of(source!(b)).filter(|items| items.len() == op.c.into()) {
                            let sequence = owned!(b);
                            for (target, item) in op.operands().iter().zip(items) {
                                store!(&mut *target.place(registers), item.clone());
                            }
                            drop(sequence);
                            next!()
                        }
                    }
                    Opcode::ListAppend => {
                        if let Some(list) = register!(op.b).exact::<List>().map(|list| ptr::from_ref::<List>(list)) {
                            if let Err(error) = (*list).push(owned!(a)) {
                                frame!().ip = ip;
                                return Err(error);
                            }
                            next!()
                        }
                    }

                    Opcode::Call => {
                        let (callee, operands) = (source!(b), op.operands());
                        if !op.has(flag::WHEN) {
                            if let Some(body) = self.plain_body(callee, operands.len()) {
                                enter!(body, Link::Store, |first| {
                                    operands
                                        .iter()
                                        .enumerate()
                                        .for_each(|(at, it)| first.add(at).write(it.read(registers)));
                                    owned!(b)
                                });
                                continue;
                            }
                            if let Some(class) = callee.exact::<Type>()
                                && let Some(init) = self.plain_initializer(class)
                                && let Some(body) = self.plain_body(init.as_value(), operands.len() + 1)
                            {
                                let instance =
                                    Value::from(Ref::with_trailer(class, crate::builtins::object::Object, 0));
                                enter!(body, Link::Init, |first| {
                                    first.write(instance.clone());
                                    operands
                                        .iter()
                                        .enumerate()
                                        .for_each(|(at, it)| first.add(at + 1).write(it.read(registers)));
                                    release!(b);
                                    init.into()
                                });
                                ptr::write(&raw mut frame!().held, instance);
                                continue;
                            }
                        }
                        if heap.fuel.get() >= 0 {
                            frame!().ip = ip;
                            let step = self.call_operands(callee, None, op, registers);
                            release!(b);
                            give_step!(step)
                        }
                    }
                    Opcode::CallMethod => {
                        let (callee, receiver, operands) = (&*register!(op.b), &*register!(op.b + 1), op.operands());
                        let bound = usize::from(!receiver.is_empty());
                        if !op.has(flag::WHEN)
                            && let Some(body) = self.plain_body(callee, operands.len() + bound)
                        {
                            enter!(body, Link::Store, |first| {
                                if bound == 1 {
                                    first.write(register!(op.b + 1).vacate());
                                }
                                operands
                                    .iter()
                                    .enumerate()
                                    .for_each(|(at, it)| first.add(at + bound).write(it.read(registers)));
                                register!(op.b).vacate()
                            });
                            continue;
                        }
                        if heap.fuel.get() >= 0 {
                            frame!().ip = ip;
                            let step = self.call_operands(callee, (bound == 1).then_some(receiver), op, registers);
                            drop((register!(op.b).vacate(), register!(op.b + 1).vacate()));
                            give_step!(step)
                        }
                    }
                    Opcode::Return => {
                        let frame = &raw mut frame!();
                        let link = (*frame).link;
                        let is_plain = if link == Link::Init { source!(a).is_none() } else { (*frame).held.is_empty() };
                        if is_plain && !(*frame).starts_chunk {
                            let result = if link == Link::Init { ptr::read(&(*frame).held) } else { owned!(a) };
                            (0..op.c).for_each(|index| drop(register!(index).vacate()));
                            self.stack.top = registers;
                            let depth = self.stack.frames.len() - 1;
                            self.stack.frames.set_len(depth);
                            drop(ptr::read(&(*frame).owner));
                            if link == Link::Driver {
                                return Ok(Flow::ready(result));
                            }
                            load_frame!();
                            give!(result)
                        }
                    }
                    Opcode::Yield => {
                        let item = owned!(b);
                        let mut position = op.x;
                        let link = loop {
                            let Frame { owner, link, .. } =
                                &*ManuallyDrop::new(self.stack.frames.pop().unwrap_unchecked());
                            let generator = Ref::<Generator>::cast(owner);
                            generator.position.set(position as u32);
                            generator.status.set(Status::Suspended);
                            drop(ptr::read(owner));
                            if *link != Link::Delegate {
                                break *link;
                            }
                            position = frame!().position() as u64;
                        };
                        if link != Link::Iterate {
                            return Ok(Flow::ready(item));
                        }
                        load_frame!();
                        store!(register!((*ip).a), item);
                        jump!((*ip).x)
                    }
                    Opcode::Delegate => {
                        frame!().ip = ip;
                        proceed!(self.delegate(&register!(op.b).clone(), Value::none()))
                    }
                }

                frame!().ip = ip;
                if heap.fuel.get() < 0 {
                    let flow = self.safe_point()?;
                    if self.pause.is_some() {
                        return Ok(flow);
                    }
                }
                proceed!(self.execute(Link::Store))
            }
        }
    }

    /// The body of a function that takes exactly this many positional arguments, if its frame can be pushed at once.
    #[inline(always)]
    unsafe fn plain_body<'a>(&self, callee: &Value, arguments: usize) -> Option<&'a Body> {
        // SAFETY: the function keeps every code that it has had alive.
        let body = unsafe { &*ptr::from_ref::<Body>(callee.exact::<Function>()?.code.peek().body.get()?) };
        let has_room = self.stack.frames.len() < self.stack.quick_depth
            && body.registers * size_of::<Value>() <= self.stack.end.addr() - self.stack.top.addr();
        (body.plain_params == arguments && has_room && heap().fuel.get() > 0).then_some(body)
    }

    #[inline(always)]
    pub(super) fn resumable_body<'a>(&self, generator: &Generator) -> Option<&'a Body> {
        let is_ready = generator.status() == Status::Suspended && self.stack.frames.len() < self.stack.quick_depth;
        // SAFETY: the generator keeps its code alive.
        generator.code.body.get().filter(|_| is_ready).map(|body| unsafe { &*ptr::from_ref::<Body>(body) })
    }

    /// What `enter_generator` does for a generator that `resumable_body` accepts. `None` lets the top frame run.
    #[inline(always)]
    unsafe fn quick_resume(
        &mut self,
        generator: &Ref<Generator>,
        body: &Body,
        sent: Value,
        link: Link,
    ) -> Option<Step> {
        let (mut generator, mut body, mut link) = (generator, body, link);
        // SAFETY: there is room for each frame, and a suspended generator stands at one of these two operations.
        unsafe {
            loop {
                let (registers, op) = (
                    generator.registers(),
                    &*body.specialised.ops.get_unchecked(generator.position() as usize).as_ptr(),
                );
                let frame = Frame { is_generator: true, ..Frame::new(generator.into(), body, registers, link) };
                generator.status.set(Status::Running);
                if op.code == Opcode::Yield {
                    self.stack.push_unchecked(Frame { ip: ptr::from_ref(op).add(1), ..frame });
                    drop(registers.add(op.a.into()).replace(sent));
                    return None;
                }
                self.stack.push_unchecked(Frame { ip: op, ..frame });
                let iterator = &*registers.add(op.b.into());
                match Generator::delegate(iterator).and_then(|inner| Some((inner, self.resumable_body(inner)?))) {
                    Some((inner, inner_body)) => (generator, body, link) = (inner, inner_body, Link::Delegate),
                    None => return Some(self.delegate(&iterator.clone(), sent)),
                }
            }
        }
    }

    /// Sends a value to a generator and runs it, if that needs none of the checks of `enter_generator`.
    #[inline(always)]
    pub(crate) fn quick_send(&mut self, generator: &Ref<Generator>, sent: Value) -> Result<Step, Value> {
        let Some(body) = self.resumable_body(generator).filter(|_| self.fast_paths) else { return Err(sent) };
        let base = self.stack.frames.len();
        // SAFETY: the generator was accepted, and with fast paths every `Yield` and `Delegate` has its operation.
        let outcome = unsafe { self.quick_resume(generator, body, sent, Link::Driver) };
        let outcome = outcome.unwrap_or_else(|| self.dispatch());
        Ok(self.drive(base, outcome))
    }

    /// Makes the call of a `Call` or `CallMethod`, and releases its operands.
    #[inline(never)]
    unsafe fn call_operands(
        &mut self,
        callee: &Value,
        receiver: Option<&Value>,
        op: &Op,
        registers: *mut Value,
    ) -> Step {
        // SAFETY: no other code writes to the registers of this frame while the call borrows them.
        unsafe {
            let (operands, mut values) = (op.operands(), Borrowed::new());
            receiver.into_iter().for_each(|receiver| values.push(receiver));
            operands.iter().for_each(|operand| values.push(&*operand.place(registers)));
            let keywords = if op.has(flag::WHEN) {
                let Operand { offset, mask: count, .. } = *operands.as_ptr_range().end;
                std::slice::from_raw_parts(ptr::with_exposed_provenance(offset), count)
            } else {
                &[]
            };
            let step = self.enter_call(callee, Args::with_keywords(&values, keywords), Link::Store);
            operands
                .iter()
                .filter(|operand| operand.take)
                .for_each(|operand| drop((*operand.place(registers)).vacate()));
            step
        }
    }

    fn instr_at(&mut self, op: *mut Op) -> super::stack::Running<'static> {
        self.stack.frame_mut().ip = op;
        self.stack.running()
    }

    #[cold]
    unsafe fn cache_global(&mut self, op: *mut Op) -> bool {
        let (run, epoch) = (self.instr_at(op), heap().globals_epoch.get());
        let place = match *run.instr {
            _ if epoch == u32::MAX => None,
            montane_bytecode::Instr::LoadGlobal { name, .. } => {
                self.locate_global(run.body.code(), run.name(name), false)
            }
            montane_bytecode::Instr::StoreGlobal { name, .. } => {
                self.locate_global(run.body.code(), run.name(name), true)
            }
            _ => None,
        };
        // SAFETY: operations are in cells.
        place
            .inspect(|place| unsafe {
                *op = Op { b: epoch as u16, c: (epoch >> 16) as u16, x: place.expose_provenance() as u64, ..*op }
            })
            .is_some()
    }

    /// Turns a `GetField` or `SetField` whose guard failed back into the operation for any class.
    #[cold]
    unsafe fn generalise(&mut self, op: *mut Op) {
        let run = self.instr_at(op);
        let (code, name) = match *run.instr {
            montane_bytecode::Instr::GetAttr { name, .. } => (Opcode::GetAttr, name),
            montane_bytecode::Instr::SetAttr { name, .. } => (Opcode::SetAttr, name),
            _ => unreachable!("only attribute instructions have these operations"),
        };
        // SAFETY: operations are in cells.
        let op = unsafe { &mut *op };
        // A class changes its tag while its first instances are built, so a site gets a few tries.
        op.flags &= !flag::WHEN;
        op.flags |= if run.body.specialised.give_up() { flag::SEEN } else { 0 };
        (op.code, op.x) = (code, run.name(name).as_value().bits());
    }
}
