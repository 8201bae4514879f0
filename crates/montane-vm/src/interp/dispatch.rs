//! The loop over specialised operations.
//!
//! An operation either does all that its instruction would, charging the same steps, or has no effect
//! and leaves the instruction to `execute`.
//!
//! # Safety
//! The verifier has checked every register, constant and jump target against the code, and that the last
//! instruction does not fall through; a debug build checks them again at each use. No operation trusts the
//! type of a register. `ip` and `registers` are those of the top frame, whose own `ip` is brought
//! up to date before anything that can look at it.
#![allow(unsafe_code)]

use std::hint::cold_path;
use std::{mem, ptr};

use super::cache::{Access, Attr, Found};
use super::code::Body;
use super::execute::catches;
use super::op::{Op, Opcode, flag};
use super::shortcuts::*;
use super::stack::Frame;
use super::{Link, Stop};
use crate::builtins::class::super_::SUPER;
use crate::builtins::function::{ClosureCell, Method};
use crate::builtins::generator::{Generator, Status};
use crate::builtins::iterators::quick_pair;
use crate::builtins::object::Object;
use crate::heap::heap;
use crate::native::{Native, Shortcut};
use crate::object::{IN_DICT, Kind, Traits};
use crate::ops::{
    compare_numbers, float_binary, int_binary, position, quick_binary, quick_item, quick_iter, quick_len, quick_truth,
    quick_unary, with_items,
};
use crate::prelude::*;

impl Vm {
    /// Runs the top frame, and those that it calls, until `drive` has an outcome to pass on.
    pub(super) fn dispatch(&mut self) -> Step {
        let heap = heap();
        let (mut ip, mut registers): (*const Op, *mut Value);
        // Only for assertions: after a call has paused, the top frame is no longer the one that is running.
        let mut register_count;

        // SAFETY: see the top of the file.
        unsafe {
            macro_rules! frame {
                () => {
                    (*self.stack.frames.top())
                };
            }
            macro_rules! load_frame {
                () => {{
                    let frame = &frame!();
                    (ip, registers) = (frame.ip, frame.registers);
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
                        &*if op.has(flag::$constant) { ip.cast::<Value>() } else { registers.cast_const() }
                            .add(op.$field.into())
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
                        let old = mem::replace($place, value);
                        // Temporaries have been released already, and variables often hold numbers.
                        if old.is_counted() {
                            cold_path();
                            drop(old);
                        } else {
                            mem::forget(old);
                        }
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
                            cold_path();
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
                /// `$expected` handles the type of this operation; `$twin` takes its place if the result is of the other.
                macro_rules! arithmetic {
                    ($op:ident, $left:expr, $right:expr, $expected:ident $(, $twin:ident)?) => {{
                        if let Some(result) = $expected(BinaryOp::$op, $left, $right) {
                            give!(result)
                        }
                        cold_path();
                        if let Some(result) = quick_binary(BinaryOp::$op, $left, $right) {
                            $(if $left.as_small_int().is_some() == $right.as_small_int().is_some() {
                                (*ip.cast_mut()).code = Opcode::$twin;
                            })?
                            give!(result)
                        }
                    }};
                }
                /// Jumps if `$op` holds of two ints. Without `WHEN`, the instruction jumps unless `$opposite` holds.
                macro_rules! compare {
                    ($op:ident, $opposite:ident, $left:expr, $right:expr) => {{
                        let (left, right): (&Value, &Value) = ($left, $right);
                        let jumps = if left.bits() & right.bits() & 1 == 1 {
                            compare_numbers(CompareOp::$op, left, right)
                        } else if op.has(flag::WHEN) {
                            compare!(@any $op, left, right)
                        } else {
                            compare!(@any $opposite, left, right).map(|holds| !holds)
                        };
                        match jumps {
                            Some(true) => jump!(op.a as i16),
                            Some(false) => next!(2),
                            None => {}
                        }
                    }};
                    (@any $op:ident, $left:ident, $right:ident) => {
                        match ($left.as_inline_float(), $right.as_inline_float()) {
                            (Some(_), Some(_)) => compare_numbers(CompareOp::$op, $left, $right),
                            _ => {
                                let holds = compare_objects::<{ CompareOp::$op as u8 }>($left, $right);
                                if holds.is_some() {
                                    release!(b c);
                                }
                                holds
                            }
                        }
                    };
                }
                /// Pushes the frame of a plain function, whose arguments `$fill` writes to `$first`.
                macro_rules! enter {
                    ($body:expr, $link:expr, |$first:ident| $fill:expr) => {{
                        let (body, $first): (&Body, _) = ($body, self.stack.top);
                        let function: Value = $fill;
                        frame!().ip = ip;
                        heap.fuel.set(heap.fuel.get() - 1);
                        self.stack.top = $first.add(body.registers);
                        self.stack.frames.push(Frame::new(function, body, $first, $link));
                        (ip, registers) = (body.specialised.ops.as_ptr().cast(), $first);
                        register_count = body.registers;
                    }};
                }
                /// Resumes a suspended generator, and those that it delegates to.
                macro_rules! resume {
                    ($generator:expr, $sent:expr, $link:expr) => {{
                        frame!().ip = ip;
                        if let Some(step) = self.quick_resume($generator, $sent, $link) {
                            proceed!(step);
                        }
                        load_frame!();
                        continue 'next;
                    }};
                }
                /// Calls a native function that is not bound, or takes its shortcut. `$release` lets go of the callee.
                macro_rules! call_native {
                    ($callee:expr, [$($receiver:expr)?], $count:literal, $release:expr) => {
                        if let Some(&Native { def, receiver: None }) = $callee.exact::<Native>().map(|native| &**native)
                            && heap.fuel.get() >= 0
                        {
                            let operands: &[_; $count] = op.operands($count).try_into().unwrap_unchecked();
                            let bits = Contiguous([$($receiver.bits())?], operands.map(|it| (*it.place(registers)).bits()));
                            let args = bits.values();
                            macro_rules! release_all {
                                () => {{
                                    operands.iter().for_each(|operand| operand.release(registers));
                                    $release;
                                }};
                            }
                            match (def.shortcut, args) {
                                (Shortcut::Len, [sized]) if let Some(len) = quick_len(sized) => {
                                    release_all!();
                                    give!(Value::tagged_int(2 * len as i64))
                                }
                                (Shortcut::IsInstance, [object, class]) if let Some(holds) = is_instance(object, class) => {
                                    release_all!();
                                    give!(Value::bool(holds))
                                }
                                (Shortcut::Append, [list, item]) if list.exact::<List>().is_some_and(|list| append(list, item)) => {
                                    release_all!();
                                    store!(register!(op.a), if op.has(flag::UNUSED) { Value::empty() } else { Value::none() });
                                    next!(1 + usize::from(op.has(flag::UNUSED)))
                                }
                                (Shortcut::Next, [generator]) | (Shortcut::Send, [generator, _])
                                    if let Some(generator) = generator.exact::<Generator>()
                                        && self.can_resume(generator) =>
                                {
                                    let (generator, sent) = (generator.clone(), args.get(1).cloned().unwrap_or_default());
                                    release_all!();
                                    resume!(&generator, sent, Link::Store);
                                }
                                _ => {}
                            }
                            frame!().ip = ip;
                            let step = (def.call)(self, def, Args::new(args));
                            release_all!();
                            give_step!(step)
                        }
                    };
                }
                macro_rules! call {
                    ($count:tt) => {{
                        let (callee, operands) = (source!(b), op.operands($count));
                        if let Some(body) = self.plain_body(callee, operands.len()) {
                            enter!(body, Link::Store, |first| {
                                operands.iter().enumerate().for_each(|(at, it)| first.add(at).write(it.read(registers)));
                                owned!(b)
                            });
                            continue;
                        }
                        if let Some(class) = callee.exact::<Type>()
                            && let Some(init) = self.plain_initializer(class)
                            && let Some(body) = self.plain_body(init.as_value(), operands.len() + 1)
                        {
                            let instance = Value::from(Ref::with_trailer(class, Object, 0));
                            enter!(body, Link::Init, |first| {
                                first.write(instance.clone());
                                operands.iter().enumerate().for_each(|(at, it)| first.add(at + 1).write(it.read(registers)));
                                release!(b);
                                init.into()
                            });
                            ptr::write(&raw mut frame!().held, instance);
                            continue;
                        }
                        call!(@native $count callee);
                        call!(@any);
                    }};
                    (@native $count:literal $callee:ident) => { call_native!($callee, [], $count, release!(b)) };
                    (@native $count:tt $callee:ident) => {};
                    (@any) => {
                        if heap.fuel.get() >= 0 {
                            frame!().ip = ip;
                            let step = self.call_operands(source!(b), None, op, registers);
                            release!(b);
                            give_step!(step)
                        }
                    };
                }
                macro_rules! call_method {
                    ($count:tt) => {{
                        let (callee, receiver) = (&*register!(op.b), &*register!(op.b + 1));
                        let (operands, bound) = (op.operands($count), usize::from(!receiver.is_empty()));
                        if let Some(body) = self.plain_body(callee, operands.len() + bound) {
                            enter!(body, Link::Store, |first| {
                                if bound == 1 {
                                    first.write(register!(op.b + 1).vacate());
                                }
                                operands.iter().enumerate().for_each(|(at, it)| first.add(at + bound).write(it.read(registers)));
                                register!(op.b).vacate()
                            });
                            continue;
                        }
                        call_method!(@native $count callee receiver);
                        call_method!(@any);
                    }};
                    (@native $count:literal $callee:ident $receiver:ident) => {
                        if $receiver.is_empty() {
                            call_native!($callee, [], $count, release!(b));
                        } else {
                            call_native!($callee, [$receiver], $count, drop((register!(op.b).vacate(), register!(op.b + 1).vacate())));
                        }
                    };
                    (@native $count:tt $callee:ident $receiver:ident) => {};
                    (@any) => {
                        if heap.fuel.get() >= 0 {
                            frame!().ip = ip;
                            let receiver = Some(&*register!(op.b + 1)).filter(|receiver| !receiver.is_empty());
                            let step = self.call_operands(&*register!(op.b), receiver, op, registers);
                            drop((register!(op.b).vacate(), register!(op.b + 1).vacate()));
                            give_step!(step)
                        }
                    };
                }
                /// Ends a test of a pattern or an `except` clause, which jumps if it fails.
                macro_rules! require {
                    ($holds:expr) => {
                        if let Some(holds) = $holds {
                            release!(b c);
                            if holds { next!() } else { jump!(op.x) }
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
                        if op.epoch() != heap.globals_epoch.get() {
                            cold_path();
                            if self.cache_global(ip.cast_mut()) {
                                continue;
                            }
                        } else if let Some(value) = (*ptr::with_exposed_provenance::<Value>(op.x as usize)).bound() {
                            give!(value)
                        }
                    }
                    Opcode::StoreGlobal => {
                        let place = ptr::with_exposed_provenance_mut::<Value>(op.x as usize);
                        if op.epoch() != heap.globals_epoch.get() {
                            cold_path();
                            if self.cache_global(ip.cast_mut()) {
                                continue;
                            }
                        } else if !(*place).is_empty() {
                            store!(&mut *place, owned!(a));
                            next!()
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
                        if let Some(object) = register!(op.b).counted_header()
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
                        if let Some(object) = register!(op.b).counted_header()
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
                            && let Some(entry) = self.attr_cache.find(header.class_ref(), op.value())
                            && matches!(entry.found, Found::Inline | Found::Member)
                            && let Some(value) = entry.place(header).and_then(|place| (*place).bound())
                        {
                            if !op.has(flag::SEEN) && header.kind == Kind::Instance {
                                let (c, x) = (entry.field.into(), header.class_ref().tag.get());
                                ip.cast_mut().write(Op { code: Opcode::GetField, c, x, ..*op });
                                continue;
                            }
                            release!(b);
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
                        {
                            let is_member = entry.found == Found::Member;
                            if !op.has(flag::SEEN)
                                && header.kind == Kind::Instance
                                && header.accepts(entry.field, &*place, is_member)
                            {
                                let flags = op.flags | if is_member { flag::WHEN } else { 0 };
                                let (c, x) = (entry.field.into(), header.class_ref().tag.get());
                                ip.cast_mut().write(Op { code: Opcode::SetField, flags, c, x, ..*op });
                                continue;
                            }
                            if header.admit(entry.field, &*place, is_member) {
                                store!(&mut *place, owned!(a));
                                release!(b);
                                next!()
                            }
                        }
                    }
                    Opcode::LoadMethod => {
                        let (object, site) = (source!(b), op.method_site());
                        if let Some(header) = object.header()
                            && header.kind != Kind::Module
                            && header.filled.get() != IN_DICT
                        {
                            let class = header.class_ref();
                            if site.tag.get() != class.tag.get()
                                && let Some(entry) = self.attr_cache.find(class, site.name.as_value())
                                && entry.found == Found::Method
                            {
                                site.tag.set(class.tag.get());
                                site.method.set(entry.attr.bits());
                            }
                            if site.tag.get() == class.tag.get() {
                                let function =
                                    Value::clone(&mem::ManuallyDrop::new(Value::from_bits(site.method.get())));
                                store!(register!(op.a + 1), owned!(b));
                                give!(function)
                            }
                        }
                        let of_module = module_attr(object, &site.name, ip.cast_mut()).map(Attr::Value);
                        match of_module.or_else(|| self.cached_attr(object, &site.name)) {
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
                    Opcode::LoadContextMethod => {
                        if let Some(function) = self.special_method(source!(b), Ref::cast(op.value())) {
                            store!(register!(op.a + 1), owned!(b));
                            give!(function)
                        }
                    }
                    Opcode::LoadSuperMethod => {
                        let lookup = &*ip.add(1);
                        if source!(b).is(SUPER.as_value())
                            && let Some(start) = frame!().free_cell(op.x as usize)
                            && let Some(function) =
                                self.inherited_method(start.0.peek(), &*registers, &lookup.method_site().name)
                        {
                            store!(register!(lookup.a + 1), (*registers).clone());
                            ip = lookup;
                            give!(function)
                        }
                    }
                    Opcode::GetEntry => {
                        let item = match source!(b).exact::<Dict>() {
                            Some(dict) => hinted_entry(dict, op.value(), ip.cast_mut()),
                            None => quick_item(source!(b), op.value()),
                        };
                        if let Some(item) = item {
                            release!(b);
                            give!(item)
                        }
                    }
                    Opcode::GetItem => {
                        if let Some(item) = quick_item(source!(b), source!(c)) {
                            release!(b c);
                            give!(item)
                        }
                        if source!(b).kind() == Kind::Instance
                            && let Some(method) = self.special_method(source!(b), s!("__getitem__"))
                            && let Some(body) = self.plain_body(&method, 2)
                        {
                            enter!(body, Link::Store, |first| {
                                first.add(1).write(source!(c).clone());
                                first.write(owned!(b));
                                release!(c);
                                method
                            });
                            continue;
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

                    Opcode::Add => arithmetic!(Add, register!(op.b), register!(op.c), int_binary, FloatAdd),
                    Opcode::AddK => arithmetic!(Add, register!(op.b), op.value(), int_binary, FloatAddK),
                    Opcode::Sub => arithmetic!(Sub, source!(b), source!(c), int_binary, FloatSub),
                    Opcode::SubK => arithmetic!(Sub, register!(op.b), op.value(), int_binary, FloatSubK),
                    Opcode::Mul => arithmetic!(Mul, register!(op.b), register!(op.c), int_binary, FloatMul),
                    Opcode::MulK => arithmetic!(Mul, register!(op.b), op.value(), int_binary, FloatMulK),
                    Opcode::FloatAdd => arithmetic!(Add, register!(op.b), register!(op.c), float_binary, Add),
                    Opcode::FloatAddK => arithmetic!(Add, register!(op.b), op.value(), float_binary, AddK),
                    Opcode::FloatSub => arithmetic!(Sub, source!(b), source!(c), float_binary, Sub),
                    Opcode::FloatSubK => arithmetic!(Sub, register!(op.b), op.value(), float_binary, SubK),
                    Opcode::FloatMul => arithmetic!(Mul, register!(op.b), register!(op.c), float_binary, Mul),
                    Opcode::FloatMulK => arithmetic!(Mul, register!(op.b), op.value(), float_binary, MulK),
                    Opcode::TrueDiv => arithmetic!(TrueDiv, source!(b), source!(c), float_binary),
                    Opcode::TrueDivK => arithmetic!(TrueDiv, register!(op.b), op.value(), float_binary),
                    Opcode::FloorDiv => arithmetic!(FloorDiv, source!(b), source!(c), int_binary),
                    Opcode::FloorDivK => arithmetic!(FloorDiv, register!(op.b), op.value(), int_binary),
                    Opcode::Mod => arithmetic!(Mod, source!(b), source!(c), int_binary),
                    Opcode::ModK => arithmetic!(Mod, register!(op.b), op.value(), int_binary),
                    Opcode::And => arithmetic!(And, register!(op.b), register!(op.c), int_binary),
                    Opcode::AndK => arithmetic!(And, register!(op.b), op.value(), int_binary),
                    Opcode::Or => arithmetic!(Or, source!(b), source!(c), int_binary),
                    Opcode::Xor => arithmetic!(Xor, source!(b), source!(c), int_binary),
                    Opcode::LShift => arithmetic!(LShift, source!(b), source!(c), int_binary),
                    Opcode::LShiftK => arithmetic!(LShift, register!(op.b), op.value(), int_binary),
                    Opcode::RShift => arithmetic!(RShift, source!(b), source!(c), int_binary),
                    Opcode::RShiftK => arithmetic!(RShift, register!(op.b), op.value(), int_binary),
                    Opcode::Pow => arithmetic!(Pow, source!(b), source!(c), quick_binary),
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
                        if let Some(holds) = compare_any(OPERATORS[op.x as usize], source!(b), source!(c)) {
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
                    Opcode::JumpLt => compare!(Lt, Ge, source!(b), source!(c)),
                    Opcode::JumpLtK => compare!(Lt, Ge, register!(op.b), op.value()),
                    Opcode::JumpLe => compare!(Le, Gt, source!(b), source!(c)),
                    Opcode::JumpLeK => compare!(Le, Gt, register!(op.b), op.value()),
                    Opcode::JumpEq => compare!(Eq, Ne, source!(b), source!(c)),
                    Opcode::JumpEqK => compare!(Eq, Ne, register!(op.b), op.value()),
                    Opcode::JumpNe => compare!(Ne, Eq, source!(b), source!(c)),
                    Opcode::JumpNeK => compare!(Ne, Eq, register!(op.b), op.value()),
                    Opcode::JumpGt => compare!(Gt, Le, source!(b), source!(c)),
                    Opcode::JumpGtK => compare!(Gt, Le, register!(op.b), op.value()),
                    Opcode::JumpGe => compare!(Ge, Lt, source!(b), source!(c)),
                    Opcode::JumpGeK => compare!(Ge, Lt, register!(op.b), op.value()),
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
                    Opcode::JumpUnlessCaught => require!(catches(source!(c), register!(op.b)).ok()),
                    Opcode::JumpUnlessSequence => {
                        require!(has_shape(source!(b), Traits::SEQUENCE, op.c.into(), op.a == 1))
                    }
                    Opcode::JumpUnlessMapping => require!(has_shape(source!(b), Traits::MAPPING, op.c.into(), false)),
                    Opcode::MatchClass if op.has(flag::WHEN) => match is_instance(source!(b), source!(c)) {
                        Some(true) if matches_self(source!(c)) => {
                            release!(c);
                            give!(owned!(b))
                        }
                        holds => require!(holds.filter(|holds| !holds)),
                    },
                    Opcode::MatchClass => require!(is_instance(source!(b), source!(c))),
                    Opcode::MatchClassAttributes => {
                        require!(is_instance(source!(b), source!(c)).filter(|holds| !holds))
                    }
                    Opcode::MatchKeys => {
                        if let Some(holds) = match_keys(register!(op.b), op.operands(op.c), registers) {
                            if holds { next!() } else { jump!(op.a as i16) }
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
                        if let Some(generator) = iterator.exact::<Generator>()
                            && self.can_resume(generator)
                        {
                            resume!(generator, Value::none(), Link::Iterate);
                        }
                        if let Some(generator) = iterator.exact::<Generator>()
                            && let Some(body) = self.startable_body(generator)
                        {
                            frame!().ip = ip;
                            self.push_generator(generator, body, body.specialised.ops.as_ptr().cast(), Link::Iterate);
                            load_frame!();
                            continue;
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
                        let operands = op.operands(op.c);
                        give!(Tuple::small(operands.len(), |at| operands.get_unchecked(at).read(registers)).into())
                    }
                    Opcode::BuildList => {
                        let mut items = HeapVec::<Value>::with_capacity(op.c.into());
                        for (at, operand) in op.operands(op.c).iter().enumerate() {
                            items.as_mut_ptr().add(at).write(operand.read(registers));
                        }
                        items.set_len(op.c.into());
                        give!(List::from_vec(items).into())
                    }
                    Opcode::BuildRecord => {
                        frame!().ip = ip;
                        give!(build_record(op.operands(op.c), registers)?)
                    }
                    Opcode::BuildString => {
                        frame!().ip = ip;
                        let operands = op.operands(op.c);
                        let text = self.join_parts(operands.iter().map(|operand| &*operand.place(registers)))?;
                        operands.iter().for_each(|operand| operand.release(registers));
                        give!(text)
                    }
                    Opcode::GetSlice => {
                        let operands = op.operands(3);
                        let [object, start, stop] = [0, 1, 2].map(|at| &*operands[at].place(registers));
                        frame!().ip = ip;
                        let step = self.start_get_slice(object, start, stop);
                        operands.iter().for_each(|operand| operand.release(registers));
                        give_step!(step)
                    }
                    Opcode::UnpackPair => {
                        if let Some(Some([first, second])) = with_items(source!(b), |items| items.as_array().cloned()) {
                            release!(b);
                            store!(register!(op.a), first);
                            store!(register!(op.c), second);
                            next!()
                        }
                    }
                    Opcode::Unpack => {
                        if let Some(items) =
                            with_items(source!(b), ptr::from_ref).filter(|items| items.len() == op.c.into())
                        {
                            let sequence = owned!(b);
                            for (target, item) in op.operands(op.c).iter().zip(&*items) {
                                store!(&mut *target.place(registers), item.clone());
                            }
                            drop(sequence);
                            next!()
                        }
                    }
                    Opcode::ListAppend => {
                        if let Some(list) = register!(op.b).exact::<List>().map(|list| ptr::from_ref::<List>(list)) {
                            if append(&*list, source!(a)) {
                                release!(a);
                            } else if let Err(error) = (*list).push(owned!(a)) {
                                frame!().ip = ip;
                                return Err(error);
                            }
                            next!()
                        }
                    }

                    Opcode::Format => {
                        if source!(b).kind() == Kind::Str {
                            give!(owned!(b))
                        }
                    }
                    Opcode::GetAwaitable => {
                        if source!(b).kind() == Kind::Coroutine
                            && Generator::delegate(source!(b))
                                .is_some_and(|coroutine| coroutine.status() == Status::Created)
                        {
                            give!(owned!(b))
                        }
                    }
                    Opcode::MakeFunction => {
                        if let Some(function) = make_function(&frame!(), &*ptr::with_exposed_provenance(op.x as usize))
                        {
                            give!(function)
                        }
                    }
                    Opcode::Call0 => call!(0),
                    Opcode::Call1 => call!(1),
                    Opcode::Call2 => call!(2),
                    Opcode::Call3 => call!(3),
                    Opcode::Call if op.has(flag::WHEN) => call!(@any),
                    Opcode::Call => {
                        let count = op.c;
                        call!(count)
                    }
                    Opcode::CallMethod0 => call_method!(0),
                    Opcode::CallMethod1 => call_method!(1),
                    Opcode::CallMethod2 => call_method!(2),
                    Opcode::CallMethod if op.has(flag::WHEN) => call_method!(@any),
                    Opcode::CallMethod => {
                        let count = op.c;
                        call_method!(count)
                    }
                    Opcode::Return => {
                        let frame = &*self.stack.frames.top();
                        let link = frame.link;
                        let is_plain = match link {
                            Link::Store => true,
                            Link::Init => source!(a).is_none(),
                            _ => frame.held.is_empty(),
                        };
                        if is_plain && !frame.starts_chunk {
                            let result = if link == Link::Init { ptr::read(&frame.held) } else { owned!(a) };
                            for index in 0..op.c {
                                store!(register!(index), Value::empty());
                            }
                            self.stack.top = registers;
                            drop(ptr::read(&(*self.stack.frames.pop()).owner));
                            if link == Link::Driver {
                                return Ok(Flow::ready(result));
                            }
                            load_frame!();
                            give!(result)
                        }
                    }
                    Opcode::Yield => {
                        let item = owned!(b);
                        frame!().ip = ip;
                        let mut delegate = None;
                        let link = loop {
                            let frame = &*self.stack.frames.pop();
                            let generator = Ref::<Generator>::cast(&frame.owner);
                            generator.position.set((*frame.ip).x as u32);
                            generator.status.set(Status::Suspended);
                            generator.stop.set(Stop::at(frame, delegate));
                            delegate = Some(frame.owner.bits());
                            drop(ptr::read(&frame.owner));
                            if frame.link != Link::Delegate {
                                break frame.link;
                            }
                        };
                        if link == Link::Driver {
                            return Ok(Flow::ready(item));
                        }
                        load_frame!();
                        store!(register!((*ip).a), item);
                        if link == Link::Iterate { jump!((*ip).x) } else { next!() }
                    }
                    Opcode::Delegate => {
                        frame!().ip = ip;
                        if let Some(generator) = Generator::delegate(register!(op.b))
                            && let Some(body) = self.startable_body(generator)
                        {
                            self.push_generator(generator, body, body.specialised.ops.as_ptr().cast(), Link::Delegate);
                            load_frame!();
                            continue;
                        }
                        proceed!(self.delegate(&register!(op.b).clone(), Value::none()))
                    }
                    Opcode::Finish => {
                        let (link, result) = (frame!().link, owned!(a));
                        Generator::finish(Ref::cast(&ptr::read(&(*self.stack.frames.pop()).owner)));
                        if !matches!(link, Link::Delegate | Link::Iterate) {
                            return self.end_with(result);
                        }
                        load_frame!();
                        store!(register!((*ip).b), Value::empty());
                        if link == Link::Delegate { give!(result) } else { next!() }
                    }
                }

                cold_path();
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
}
