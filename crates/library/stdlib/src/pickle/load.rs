//! Unpickling. An instruction changes nothing before its one call has returned, so it can start again after a pause.

use montane_num::IBig;
use montane_text::utf8;
use montane_vm::prelude::*;

use super::opcodes::{self as op, Instruction};

#[derive(State)]
#[state(name = "pickle.Load")]
pub struct Load {
    data: Ref<Bytes>,
    position: usize,
    stack: HeapVec<Value>,
    marks: HeapVec<usize>,
    memo: HeapVec<Value>,
    /// Finds classes, and deals with objects of any but the builtin classes.
    helper: Value,
    error_class: Ref<Type>,
}

resumable!(Load, "pickle.loads");

impl Routine for Load {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let data = self.data.clone();
        loop {
            let instruction = op::decode(data.get(self.position..).unwrap_or_default());
            let instruction = instruction.map_err(|_| self.error("pickle data was truncated"))?;
            if instruction.opcode == op::STOP {
                return Ok(self.top(1)?[0].clone());
            }
            self.execute(vm, cx, &instruction)?;
            self.position += instruction.size;
            vm.charge(1)?;
        }
    }
}

impl Load {
    pub fn new(data: Ref<Bytes>, helper: Value, error_class: Ref<Type>) -> Self {
        let (stack, marks, memo) = Default::default();
        Self { data, position: 0, stack, marks, memo, helper, error_class }
    }

    #[cold]
    fn error(&self, message: &str) -> PyErr {
        if self.error_class.is_subclass(&exc::EXCEPTION) {
            PyErr::new(&self.error_class, message)
        } else {
            value_error!("{message}")
        }
    }

    /// The last `count` values, which all lie above the last mark.
    #[inline]
    fn top(&self, count: usize) -> PyResult<&[Value]> {
        let start =
            self.stack.len().checked_sub(count).filter(|start| self.marks.last().is_none_or(|mark| mark <= start));
        let problem = if self.marks.is_empty() { "unpickling stack underflow" } else { "unexpected MARK found" };
        start.map(|start| &self.stack[start..]).ok_or_else(|| self.error(problem))
    }

    /// How many values lie above the last mark.
    fn marked(&self) -> PyResult<usize> {
        self.marks
            .last()
            .and_then(|&mark| self.stack.len().checked_sub(mark))
            .ok_or_else(|| self.error("could not find MARK"))
    }

    fn discard(&mut self, count: usize) {
        let len = self.stack.len().saturating_sub(count);
        self.stack.truncate(len);
    }

    #[inline]
    fn execute(
        &mut self,
        vm: &mut Vm,
        cx: &mut Cx,
        &Instruction { opcode, number, body, .. }: &Instruction<'_>,
    ) -> Poll<()> {
        if opcode != op::FRAME {
            vm.charge_bytes(body.len())?;
        }
        let value = match opcode {
            op::MEMOIZE => return Ok(self.memo.add(self.top(1)?[0].clone())?),
            op::MARK => return Ok(self.marks.add(self.stack.len())?),
            op::PROTO | op::FRAME => return Ok(()),
            op::BINGET | op::LONG_BINGET => {
                let known = self.memo.get(number as usize).cloned();
                known.ok_or_else(|| self.error(&format!("Memo value not found at index {number}")))?
            }
            op::NONE => Value::none(),
            op::NEWTRUE | op::NEWFALSE => (opcode == op::NEWTRUE).into(),
            op::BININT | op::BININT1 | op::BININT2 => (number as i32).into(),
            op::LONG1 | op::LONG4 => IBig::from_le_bytes(body).into(),
            op::BINFLOAT => f64::from_bits(number.swap_bytes()).into(),
            op::SHORT_BINUNICODE | op::BINUNICODE if body.is_ascii() || utf8::is_valid(body) => new_str(body)?.into(),
            op::SHORT_BINUNICODE | op::BINUNICODE => text::decode(vm, body, None, Some("surrogatepass"))?.into(),
            op::SHORT_BINBYTES | op::BINBYTES => Bytes::new(body)?.into(),
            op::BYTEARRAY8 => ByteArray::new(body)?.into(),
            op::EMPTY_DICT => Dict::empty().into(),
            op::EMPTY_LIST => List::empty().into(),
            op::EMPTY_SET => Set::empty().into(),
            op::EMPTY_TUPLE => Tuple::empty().into(),
            _ => return self.combine(vm, cx, opcode),
        };
        Ok(self.stack.add(value)?)
    }

    /// The instructions that take values off the stack.
    fn combine(&mut self, vm: &mut Vm, cx: &mut Cx, opcode: u8) -> Poll<()> {
        let uses_mark =
            matches!(opcode, op::TUPLE | op::FROZENSET | op::POP_MARK | op::APPENDS | op::SETITEMS | op::ADDITEMS)
                || opcode == op::POP && self.marks.last() == Some(&self.stack.len());
        let count = match opcode {
            _ if uses_mark => self.marked()?,
            op::TUPLE1..=op::TUPLE3 => usize::from(opcode - op::TUPLE1) + 1,
            op::POP | op::APPEND | op::BUILD => 1,
            op::NEWOBJ_EX => 3,
            _ => 2,
        };
        let (operands, helper) = (self.top(count)?, &self.helper);
        let result = match (opcode, operands) {
            (op::POP | op::POP_MARK, _) => None,
            (op::TUPLE | op::TUPLE1..=op::TUPLE3, _) => Some(Tuple::from_slice(operands)?.into()),
            (op::FROZENSET, _) => Some(Set::frozen(vm, operands)?.into()),
            (op::STACK_GLOBAL, names) if names.iter().all(|name| name.exact::<Str>().is_some()) => {
                Some(cx.call_method(vm, helper, s!("find_class"), names)?)
            }
            (op::STACK_GLOBAL, _) => return Err(self.error("STACK_GLOBAL requires str").into()),
            (op::REDUCE, [function, arguments]) => {
                let arguments =
                    arguments.downcast::<Tuple>().ok_or_else(|| type_error!("argument list must be a tuple"))?;
                Some(cx.call(vm, function, arguments)?)
            }
            (op::NEWOBJ, [class, arguments]) if let Some(arguments) = arguments.downcast::<Tuple>() => {
                Some(cx.wait(vm, |vm| {
                    let new = vm.get_attr(class, s!("__new__"))?;
                    vm.start_call_bound(&new, class, Args::new(arguments))
                })?)
            }
            (op::NEWOBJ, _) => return Err(self.error("NEWOBJ args argument must be a tuple").into()),
            (op::NEWOBJ_EX, _) => Some(cx.call_method(vm, helper, s!("new"), operands)?),
            _ => {
                let below = (self.stack.len() - count).checked_sub(1).map(|index| &self.stack[index]);
                let target = below.ok_or_else(|| self.error("unpickling stack underflow"))?;
                self.fill(vm, cx, opcode, target, operands).map(|()| None)?
            }
        };
        self.discard(count);
        if uses_mark {
            self.marks.pop();
        }
        Ok(result.map_or(Ok(()), |result| self.stack.add(result))?)
    }

    fn fill(&self, vm: &mut Vm, cx: &mut Cx, opcode: u8, target: &Value, items: &[Value]) -> Poll<()> {
        let method = match (opcode, items) {
            (op::BUILD, [state]) if set_plain_state(vm, target, state)? => return Ok(()),
            (op::BUILD, [state]) => {
                return cx.call_method(vm, &self.helper, s!("build"), &[target.clone(), state.clone()]).map(drop);
            }
            (op::APPEND | op::APPENDS, _) if let Some(list) = target.exact::<List>() => {
                return Ok(list.items_mut().add_all(items)?);
            }
            (op::APPEND | op::APPENDS, _) => s!("extend"),
            (op::ADDITEMS, _) if let Some(set) = target.downcast::<Set>().filter(|_| target.has_class(&SET)) => {
                return Ok(set.add_all(vm, items)?);
            }
            (op::ADDITEMS, _) => s!("add"),
            _ if !items.len().is_multiple_of(2) => return Err(self.error("odd number of items for SETITEMS").into()),
            _ if let Some(dict) = target.exact::<Dict>() => {
                return Ok(items.chunks_exact(2).try_for_each(|pair| dict.set(vm, &pair[0], pair[1].clone()))?);
            }
            _ => s!("update"),
        };
        cx.call_method(vm, &self.helper, method, &[target.clone(), List::from_slice(items)?.into()]).map(drop)
    }
}

/// Gives an ordinary instance the attributes in a dict. False, with nothing done, for anything else.
fn set_plain_state(vm: &mut Vm, target: &Value, state: &Value) -> PyResult<bool> {
    let class = target.class();
    let hooks = [s!("__setstate__"), s!("__getattr__"), s!("__getattribute__")];
    let is_hooked =
        |name: &&Ref<Str>| class.lookup(name).is_some_and(|it| OBJECT.lookup(name).is_none_or(|plain| !plain.is(&it)));
    let Some(state) = state
        .exact::<Dict>()
        .filter(|_| class.has_dict() && class.has_payload::<Object>() && !hooks.iter().any(is_hooked))
    else {
        return Ok(false);
    };
    let entries: Option<Vec<_>> =
        state.table().iter().map(|(name, value)| Some((name.exact::<Str>()?.clone(), value.clone()))).collect();
    let Some(entries) = entries else { return Ok(false) };
    vm.charge_items(entries.len())?;
    entries
        .into_iter()
        .try_for_each(|(name, value)| target.set_instance_attr(&vm.intern(name), value).map(drop))
        .map(|()| true)
}
