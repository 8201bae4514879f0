//! Frame and traceback objects.
//!
//! A running frame is not an object, so a frame object is a record of one. It reads through to the stack for as
//! long as the same function runs at its depth, and shows what it recorded after that.

use super::INTRINSICS;
use super::exception::{TRACEBACK, Traceback};
use super::generator::Generator;
use crate::interp::FrameView;
use crate::prelude::*;

/// `f_lasti` counts bytes, and CPython's library takes an instruction to be two.
pub(crate) const INSTRUCTION_BYTES: u32 = 2;

#[derive(State)]
enum Place {
    Stack {
        function: Ref<Function>,
        depth: usize,
    },
    Generator(Ref<Generator>),
    Finished,
    /// An exception ended it, and this entry of its traceback has the variables.
    Ended(Ref<Traceback>),
}

#[derive(State)]
pub struct Frame {
    code: Ref<Code>,
    position: u32,
    locals: Slot<Option<Value>>,
    place: Place,
}

class!(
    /// The class `frame`.
    pub FRAME: Frame = ClassDef::new("frame").hidden()
);

/// `sys._getframe(depth)`
pub fn frame_at_depth(vm: &mut Vm, depth: usize) -> PyResult<Value> {
    vm.charge_items(depth.min(vm.stack.depth()))?;
    let view = vm.frames().nth(depth).ok_or_else(|| value_error!("call stack is not deep enough"))?;
    Frame::record(view).map(Value::from)
}

/// The builtins that `code` sees.
pub(crate) fn builtins_of(vm: &mut Vm, code: &Code) -> PyResult<Value> {
    let builtins = code.globals().get_name(s!("__builtins__")).unwrap_or_else(|| vm.builtins_module().into());
    builtins.downcast::<Module>().map_or(Ok(builtins.clone()), |module| module.full_dict(vm).map(Value::from))
}

impl Frame {
    fn record(view: FrameView<'_>) -> PyResult<Ref<Self>> {
        let on_stack = || Place::Stack { function: view.function().clone(), depth: view.depth };
        let place = view.generator().cloned().map_or_else(on_stack, Place::Generator);
        Ok(Ref::new(Self {
            code: view.code_ref(),
            position: view.position(),
            locals: Slot::new(Some(view.locals()?)),
            place,
        }))
    }

    fn running<'a>(&self, vm: &'a Vm) -> Option<FrameView<'a>> {
        match &self.place {
            Place::Stack { function, depth } => {
                vm.all_frames().find(|view| view.depth == *depth).filter(|view| view.function().is(function))
            }
            Place::Generator(generator) => {
                vm.all_frames().find(|view| view.generator().is_some_and(|it| it.is(generator)))
            }
            Place::Finished | Place::Ended(_) => None,
        }
    }

    fn position(&self, vm: &Vm) -> u32 {
        match (self.running(vm), &self.place) {
            (Some(view), _) => view.position(),
            (None, Place::Generator(generator)) => generator.position(),
            (None, _) => self.position,
        }
    }
}

#[members(INTRINSICS)]
impl GeneratorFrames {
    fn generator_frame(generator: &Ref<Generator>) -> Ref<Frame> {
        let place = Place::Generator(generator.clone());
        Ref::new(Frame { code: generator.code.clone(), position: 0, locals: Slot::default(), place })
    }
}

#[members(super::runtime::RUNTIME)]
impl FrameProbes {
    /// Whether the frame at this depth is in the middle of `x[key] = value`, which CPython's code reads from `co_code`.
    fn is_assigning_item(vm: &mut Vm, depth: i64) -> PyResult<bool> {
        let depth = usize::try_from(depth).unwrap_or(usize::MAX);
        vm.charge_items(depth.min(vm.stack.depth()))?;
        let is_assigning = |view: FrameView<'_>| {
            let instruction = view.code().bytecode.instrs.get(view.position() as usize);
            matches!(instruction, Some(montane_bytecode::Instr::SetItem { .. }))
        };
        Ok(vm.frames().nth(depth).is_some_and(is_assigning))
    }
}

#[members(FRAME)]
impl FrameAttributes {
    fn __repr__(vm: &mut Vm, this: &Ref<Frame>) -> String {
        let (id, code, line) = (this.as_value().id(), &this.code, Self::f_lineno(vm, this));
        format!("<frame at {id:#x}, file '{}', line {line}, code {}>", code.source.filename, code.bytecode.name)
    }

    fn __eq__(this: &Ref<Frame>, other: &Value) -> Value {
        let Some(other) = other.exact::<Frame>() else { return Value::not_implemented() };
        let same_place = match (&this.place, &other.place) {
            (Place::Stack { depth: a, .. }, Place::Stack { depth: b, .. }) => a == b,
            (Place::Generator(a), Place::Generator(b)) => a.is(b),
            (Place::Ended(a), Place::Ended(b)) => a.is(b),
            _ => this.position == other.position,
        };
        (same_place && this.code.is(&other.code)).into()
    }

    fn __hash__(this: &Ref<Frame>) -> u64 {
        this.code.as_value().id()
    }

    /// Clear all references to local variables held by the frame.
    fn clear(vm: &mut Vm, this: &Ref<Frame>) -> PyResult<()> {
        if this.running(vm).is_some() {
            return Err(runtime_error!("cannot clear an executing frame"));
        }
        this.locals.set(None);
        if let Place::Ended(entry) = &this.place {
            entry.variables.take();
        }
        Ok(())
    }

    #[getter]
    fn f_back(vm: &mut Vm, this: &Ref<Frame>) -> PyResult<Option<Ref<Frame>>> {
        let Some(depth) = this.running(vm).map(|view| view.depth) else { return Ok(None) };
        vm.frames().find(|view| view.depth < depth).map(Frame::record).transpose()
    }

    #[getter]
    fn f_code(this: &Ref<Frame>) -> Ref<Code> {
        this.code.clone()
    }

    #[getter]
    fn f_globals(this: &Ref<Frame>) -> Ref<Dict> {
        this.code.globals()
    }

    #[getter]
    fn f_builtins(vm: &mut Vm, this: &Ref<Frame>) -> PyResult<Value> {
        builtins_of(vm, &this.code)
    }

    #[getter]
    fn f_locals(vm: &mut Vm, this: &Ref<Frame>) -> PyResult<Value> {
        let locals = Dict::empty();
        match (this.running(vm), &this.place, this.locals.get()) {
            (Some(view), ..) => return view.locals(),
            (_, Place::Generator(generator), _) => {
                generator.variables().into_iter().try_for_each(|(name, value)| locals.set_name(&name, value))?;
            }
            (.., Some(recorded)) => return Ok(recorded),
            _ if this.code.bytecode.scope == montane_bytecode::Scope::Module => return Ok(this.code.globals().into()),
            (_, Place::Ended(entry), _) if let Some(function) = entry.function.get() => {
                let read = |register: usize| entry.variables.borrow().get(register).cloned().flatten();
                if let Some(namespace) =
                    read(0).filter(|_| this.code.bytecode.scope == montane_bytecode::Scope::Namespace)
                {
                    return Ok(namespace);
                }
                let variables = crate::interp::variables(&function, &this.code, read);
                variables.into_iter().try_for_each(|(name, value)| locals.set_name(&name, value))?;
            }
            _ => {}
        }
        Ok(locals.into())
    }

    #[getter]
    fn f_lineno(vm: &mut Vm, this: &Ref<Frame>) -> u32 {
        this.code.span(this.position(vm)).line
    }

    #[getter]
    fn f_lasti(vm: &mut Vm, this: &Ref<Frame>) -> u32 {
        this.position(vm).saturating_mul(INSTRUCTION_BYTES)
    }

    #[getter]
    fn f_generator(this: &Ref<Frame>) -> Option<Ref<Generator>> {
        if let Place::Generator(generator) = &this.place { Some(generator.clone()) } else { None }
    }

    #[getter]
    fn f_trace(_this: &Value) {}
}

fn next_traceback(next: &Value) -> PyResult<Option<Ref<Traceback>>> {
    let wrong = || type_error!("expected traceback object or None, got '{}'", next.type_name());
    (!next.is_none()).then(|| next.downcast().cloned().ok_or_else(wrong)).transpose()
}

#[members(TRACEBACK)]
impl TracebackAttributes {
    fn __new__(
        _cls: &Value,
        #[named] tb_next: &Value,
        #[named] tb_frame: &Ref<Frame>,
        #[named] tb_lasti: i32,
        #[named] tb_lineno: i32,
    ) -> PyResult<Ref<Traceback>> {
        let (code, position) = (tb_frame.code.clone(), tb_lasti.unsigned_abs() / INSTRUCTION_BYTES);
        let is_on_line = |position: &u32| i64::from(code.span(*position).line) == i64::from(tb_lineno);
        let on_line = std::iter::once(position).chain(0..code.bytecode.spans.len() as u32).find(is_on_line);
        Ok(Traceback::new(next_traceback(tb_next)?, code, on_line.unwrap_or(position)))
    }

    fn __dir__(_this: &Value) -> Vec<&'static str> {
        vec!["tb_frame", "tb_next", "tb_lasti", "tb_lineno"]
    }

    #[getter]
    fn tb_next(this: &Ref<Traceback>) -> Option<Ref<Traceback>> {
        this.next.get()
    }

    #[setter]
    fn set_tb_next(vm: &mut Vm, this: &Ref<Traceback>, next: Given<&Value>) -> PyResult<()> {
        let next = next_traceback(next.0.ok_or_else(|| type_error!("can't delete tb_next attribute"))?)?;
        for entry in std::iter::successors(next.clone(), |entry| entry.next.get()) {
            vm.charge(1)?;
            if entry.is(this) {
                return Err(value_error!("traceback loop detected"));
            }
        }
        this.next.set(next);
        Ok(())
    }

    /// A frame that the exception did not end is taken to be the innermost one that still runs its code, if any does.
    #[getter]
    fn tb_frame(vm: &mut Vm, this: &Ref<Traceback>) -> PyResult<Ref<Frame>> {
        let place = match (this.function.get(), vm.frames().find(|view| std::ptr::eq(view.code(), &*this.code))) {
            (Some(_), _) => Place::Ended(this.clone()),
            (None, Some(view)) => return Frame::record(view),
            (None, None) => Place::Finished,
        };
        Ok(Ref::new(Frame { code: this.code.clone(), position: this.position, locals: Slot::default(), place }))
    }

    #[getter]
    fn tb_lasti(this: &Ref<Traceback>) -> u32 {
        this.position.saturating_mul(INSTRUCTION_BYTES)
    }

    #[getter]
    fn tb_lineno(this: &Ref<Traceback>) -> u32 {
        this.code.span(this.position).line
    }
}
