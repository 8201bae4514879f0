//! Pickling. An error here has no wording of its own, since `pickle.py` then tries again and raises CPython's.

use montane_vm::prelude::objects::{ELLIPSIS_TYPE, NONE_TYPE, NOT_IMPLEMENTED_TYPE};
use montane_vm::prelude::*;
use rustc_hash::FxHashMap;

use super::opcodes as op;

const FRAME_SIZE: usize = 64 << 10;
const FRAME_HEADER: usize = 9;
const BATCH: usize = 1000;

pub struct Setup<'a> {
    pub protocol: u8,
    /// `copyreg.dispatch_table`
    pub reducers: &'a Ref<Dict>,
    pub name_of: &'a Value,
    pub buffer_class: &'a Ref<Type>,
}

pub fn dumps(vm: &mut Vm, object: &Value, setup: Setup<'_>) -> PyResult<Ref<Bytes>> {
    let mut pickler =
        Pickler { out: HeapVec::new(), frame: 0, memo: FxHashMap::default(), kept: HeapVec::new(), setup };
    pickler.out.add_all(&[op::PROTO, pickler.setup.protocol])?;
    pickler.open_frame()?;
    pickler.save(vm, object)?;
    pickler.out.add(op::STOP)?;
    pickler.close_frame();
    Ok(Bytes::from_vec(pickler.out))
}

fn unusual() -> PyErr {
    value_error!("this is for pickle.py")
}

struct Pickler<'a> {
    out: HeapVec<u8>,
    /// Where the header of the open frame starts.
    frame: usize,
    memo: FxHashMap<u64, u32>,
    /// What the memo names must live, or another object could take its identity.
    kept: HeapVec<Value>,
    setup: Setup<'a>,
}

impl Pickler<'_> {
    fn open_frame(&mut self) -> PyResult<()> {
        self.frame = self.out.len();
        self.out.add_all(&[op::FRAME; FRAME_HEADER])
    }

    fn close_frame(&mut self) {
        let header = self.frame..self.frame + FRAME_HEADER;
        match self.out.len() - header.end {
            ..4 => drop(self.out.drain(header)),
            len => self.out[header][1..].copy_from_slice(&(len as u64).to_le_bytes()),
        }
    }

    #[inline]
    fn write(&mut self, opcode: u8, number: u64, width: usize) -> PyResult<()> {
        self.out.add(opcode)?;
        self.out.add_all(&number.to_le_bytes()[..width])
    }

    /// A large body lies between frames.
    fn write_counted(&mut self, vm: &mut Vm, (opcode, width): (u8, usize), body: &[u8]) -> PyResult<()> {
        vm.charge_bytes(body.len())?;
        let is_large = body.len() >= FRAME_SIZE;
        if is_large {
            self.close_frame();
        }
        self.write(opcode, body.len() as u64, width)?;
        self.out.add_all(body)?;
        if is_large { self.open_frame() } else { Ok(()) }
    }

    fn write_sized(&mut self, vm: &mut Vm, (short, long): (u8, u8), body: &[u8]) -> PyResult<()> {
        self.write_counted(vm, if body.len() < 256 { (short, 1) } else { (long, 4) }, body)
    }

    fn memoize(&mut self, object: &Value) -> PyResult<()> {
        if self.memo.len() == self.memo.capacity() {
            reserve(self.memo.len() * 48)?;
        }
        self.memo.insert(object.identity(), self.kept.len() as u32);
        self.kept.add(object.clone())?;
        self.out.add(op::MEMOIZE)
    }

    /// Writes `first` and then a reference to the object, if it has been pickled.
    fn refer(&mut self, object: &Value, first: &[u8]) -> PyResult<bool> {
        let Some(&index) = self.memo.get(&object.identity()) else { return Ok(false) };
        self.out.add_all(first)?;
        let (opcode, width) = if index < 256 { (op::BINGET, 1) } else { (op::LONG_BINGET, 4) };
        self.write(opcode, index.into(), width).map(|()| true)
    }

    fn save(&mut self, vm: &mut Vm, object: &Value) -> PyResult<()> {
        vm.charge(1)?;
        if self.out.len() - self.frame - FRAME_HEADER >= FRAME_SIZE {
            self.close_frame();
            self.open_frame()?;
        }
        match () {
            () if object.is_none() => self.out.add(op::NONE),
            () if let Some(truth) = object.as_bool() => self.out.add(if truth { op::NEWTRUE } else { op::NEWFALSE }),
            () if object.has_class(&INT) => self.save_int(vm, object),
            () if let Some(float) = object.as_float().filter(|_| object.has_class(&FLOAT)) => {
                self.write(op::BINFLOAT, float.to_bits().swap_bytes(), 8)
            }
            () if self.refer(object, &[])? => Ok(()),
            () if let Some(text) = object.exact::<Str>() => {
                self.write_sized(vm, (op::SHORT_BINUNICODE, op::BINUNICODE), text.as_bytes())?;
                self.memoize(object)
            }
            () => vm.guard_stack(|vm| self.save_compound(vm, object)),
        }
    }

    fn save_int(&mut self, vm: &mut Vm, int: &Value) -> PyResult<()> {
        match int.as_small_int().and_then(|int| i32::try_from(int).ok()) {
            Some(int @ 0..0x100) => self.write(op::BININT1, int as u64, 1),
            Some(int @ 0..0x1_0000) => self.write(op::BININT2, int as u64, 2),
            Some(int) => self.write(op::BININT, int as u64, 4),
            None => {
                let number = int.to_big_int().ok_or_else(unusual)?;
                let mut bytes = number.to_le_bytes().into_vec();
                while let [.., before, last] = bytes[..]
                    && last == ((before as i8) >> 7) as u8
                {
                    bytes.pop();
                }
                vm.charge_bytes(bytes.len())?;
                let (opcode, width) = if bytes.len() < 256 { (op::LONG1, 1) } else { (op::LONG4, 4) };
                self.write(opcode, bytes.len() as u64, width).and_then(|()| self.out.add_all(&bytes))
            }
        }
    }

    fn save_compound(&mut self, vm: &mut Vm, object: &Value) -> PyResult<()> {
        let mut open = |opcode| self.out.add(opcode).and_then(|()| self.memoize(object));
        if let Some(dict) = object.exact::<Dict>() {
            open(op::EMPTY_DICT)?;
            let mut items = HeapVec::new();
            items.add_each(dict.table().iter().flat_map(|(key, value)| [key.clone(), value.clone()]))?;
            self.save_batches(vm, &items, 2, (items.len() == 2).then_some(op::SETITEM), op::SETITEMS)?;
            return if dict.len() * 2 == items.len() { Ok(()) } else { Err(unusual()) };
        }
        if let Some(list) = object.exact::<List>() {
            open(op::EMPTY_LIST)?;
            let mut items = HeapVec::new();
            items.add_all(&list.items())?;
            return self.save_batches(vm, &items, 1, (items.len() == 1).then_some(op::APPEND), op::APPENDS);
        }
        match object.downcast::<Set>() {
            Some(set) if object.has_class(&SET) => {
                open(op::EMPTY_SET)?;
                self.save_batches(vm, &set.to_vec()?, 1, None, op::ADDITEMS)
            }
            Some(set) if object.has_class(&FROZEN_SET) => self.save_frozen(vm, object, &set.to_vec()?, op::FROZENSET),
            _ => match object.exact::<Tuple>() {
                Some(items) if items.is_empty() => self.out.add(op::EMPTY_TUPLE),
                Some(items) if items.len() <= 3 => {
                    self.save_frozen(vm, object, items, op::TUPLE1 + items.len() as u8 - 1)
                }
                Some(items) => self.save_frozen(vm, object, items, op::TUPLE),
                None => self.save_other(vm, object),
            },
        }
    }

    /// `width` values make an entry. A batch of one entry ends with `single`, if that is given, and has no mark.
    fn save_batches(
        &mut self,
        vm: &mut Vm,
        items: &[Value],
        width: usize,
        single: Option<u8>,
        many: u8,
    ) -> PyResult<()> {
        for batch in items.chunks(BATCH * width) {
            let single = single.filter(|_| batch.len() == width);
            self.out.add_all(if single.is_some() { &[] } else { &[op::MARK] })?;
            batch.iter().try_for_each(|item| self.save(vm, item))?;
            self.out.add(single.unwrap_or(many))?;
        }
        Ok(())
    }

    /// It is made after its items, which may meanwhile have led back to it and pickled it.
    fn save_frozen(&mut self, vm: &mut Vm, object: &Value, items: &[Value], opcode: u8) -> PyResult<()> {
        let (mark, undo): (&[u8], &[u8]) = match opcode {
            op::TUPLE1..=op::TUPLE3 => (&[], &[op::POP; 3][..items.len()]),
            _ => (&[op::MARK], &[op::POP_MARK]),
        };
        self.out.add_all(mark)?;
        items.iter().try_for_each(|item| self.save(vm, item))?;
        if self.refer(object, undo)? { Ok(()) } else { self.out.add(opcode).and_then(|()| self.memoize(object)) }
    }

    fn save_other(&mut self, vm: &mut Vm, object: &Value) -> PyResult<()> {
        let class = object.class();
        let is_buffer = self.setup.protocol == 5 && (class.is(&BYTEARRAY) || class.is(self.setup.buffer_class));
        if class.is(&BYTES) || is_buffer {
            let view = MemoryView::exported_by(vm, object)?.ok_or_else(unusual)?;
            let bytes = Buffer::require(vm, view.as_value())?;
            match view.items()?.readonly {
                true => self.write_sized(vm, (op::SHORT_BINBYTES, op::BINBYTES), &bytes)?,
                false => self.write_counted(vm, (op::BYTEARRAY8, 8), &bytes)?,
            }
            return self.memoize(object);
        }
        let singletons = [
            (&NONE_TYPE, Value::none()),
            (&ELLIPSIS_TYPE, Value::ellipsis()),
            (&NOT_IMPLEMENTED_TYPE, Value::not_implemented()),
        ];
        let reduced = match () {
            () if let Some((_, only)) = singletons.iter().find(|(class, _)| object.is(class.as_value())) => {
                (&TYPE, (only,)).into()
            }
            () if class.is(&TYPE) || object.exact::<Function>().is_some() => Value::none(),
            () if class.is(self.setup.buffer_class) => return Err(unusual()),
            () if let Some(reducer) = self.setup.reducers.get(vm, class.as_value())? => {
                Some(vm.call(&reducer, std::slice::from_ref(object))?).filter(|it| !it.is_none()).ok_or_else(unusual)?
            }
            () if class.is_subclass(&TYPE) => Value::none(),
            () => Some(vm.call_method(object, s!("__reduce_ex__"), &[self.setup.protocol.into()])?)
                .filter(|it| !it.is_none())
                .ok_or_else(unusual)?,
        };
        if let Some(parts) = reduced.downcast::<Tuple>() {
            return self.save_reduced(vm, object, parts);
        }
        let names = vm.call(self.setup.name_of, &[object.clone(), reduced])?;
        for name in names.downcast::<Tuple>().ok_or_else(unusual)?.iter() {
            name.exact::<Str>().ok_or_else(unusual).and_then(|_| self.save(vm, name))?;
        }
        self.out.add(op::STACK_GLOBAL).and_then(|()| self.memoize(object))
    }

    fn save_reduced(&mut self, vm: &mut Vm, object: &Value, parts: &[Value]) -> PyResult<()> {
        let [function, arguments, rest @ ..] = parts else { return Err(unusual()) };
        let given = |index: usize| rest.get(index).filter(|part| !part.is_none());
        let arguments =
            arguments.downcast::<Tuple>().filter(|_| rest.len() <= 4 && given(3).is_none() && vm.is_callable(function));
        self.save_call(vm, object, function, arguments.ok_or_else(unusual)?)?;
        if !self.refer(object, &[op::POP])? {
            self.memoize(object)?;
        }
        if let Some(items) = given(1) {
            let items = Self::drain(vm, items)?;
            self.save_batches(vm, &items, 1, Some(op::APPEND), op::APPENDS)?;
        }
        if let Some(pairs) = given(2) {
            let mut items = HeapVec::new();
            for pair in Self::drain(vm, pairs)? {
                items.add_all(pair.downcast::<Tuple>().filter(|pair| pair.len() == 2).ok_or_else(unusual)?)?;
            }
            self.save_batches(vm, &items, 2, Some(op::SETITEM), op::SETITEMS)?;
        }
        given(0).map_or(Ok(()), |state| self.save(vm, state).and_then(|()| self.out.add(op::BUILD)))
    }

    fn drain(vm: &mut Vm, iterator: &Value) -> PyResult<HeapVec<Value>> {
        if vm.is_iterator(iterator) { vm.collect(iterator) } else { Err(unusual()) }
    }

    fn save_call(&mut self, vm: &mut Vm, object: &Value, function: &Value, arguments: &Ref<Tuple>) -> PyResult<()> {
        let name = vm.find_attr(function, s!("__name__"))?.and_then(|name| name.into_ref::<Str>().ok());
        let is_named = |wanted: &str| name.as_ref().is_some_and(|name| **name == *wanted);
        let (operands, opcode) = match &arguments[..] {
            [class, ..] if is_named("__newobj__") && class.is(object.class().as_value()) => {
                (tuple![class, Tuple::from_slice(&arguments[1..])?], op::NEWOBJ)
            }
            [class, positional, named] if is_named("__newobj_ex__") && class.is(object.class().as_value()) => {
                positional.downcast::<Tuple>().and(named.downcast::<Dict>()).ok_or_else(unusual)?;
                (arguments.clone(), op::NEWOBJ_EX)
            }
            _ if is_named("__newobj__") || is_named("__newobj_ex__") => return Err(unusual()),
            _ => (tuple![function, arguments], op::REDUCE),
        };
        operands.iter().try_for_each(|operand| self.save(vm, operand))?;
        self.out.add(opcode)
    }
}
