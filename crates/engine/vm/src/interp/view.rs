//! What builtins may see of the running frames.

use montane_bytecode::Scope;

use super::code::Body;
use super::frame::Frame;
use crate::builtins::function::ClosureCell;
use crate::builtins::generator::Generator;
use crate::prelude::*;

/// A Python frame: running, or suspended in a generator.
#[derive(Clone, Copy)]
pub struct FrameView<'a> {
    frame: &'a Frame,
    body: &'a Body,
    function: &'a Ref<Function>,
    /// How many Python frames lie beneath it.
    pub depth: usize,
}

/// The bound variables of a frame of `code`, whose registers `read` gives.
pub(crate) fn variables(
    function: &Function,
    code: &Code,
    read: impl Fn(usize) -> Option<Value>,
) -> Vec<(Ref<Str>, Value)> {
    let code = &code.bytecode;
    let locals = code.locals.iter().enumerate().map(|(register, local)| {
        let value = read(register);
        let cell = value.as_ref().and_then(Value::exact::<ClosureCell>).filter(|_| local.is_cell);
        (&local.name, cell.map_or_else(|| value.clone(), |cell| cell.get()))
    });
    let cells = function.closure.iter().flat_map(|closure| closure.iter()).filter(|_| code.scope == Scope::Function);
    let free = code.free_names.iter().zip(cells.map(|cell| cell.exact::<ClosureCell>()?.get()));
    let is_internal = |name: &str| name.starts_with('.') || name == "__conditional_annotations__";
    locals
        .chain(free)
        .filter(|(name, _)| !is_internal(name))
        .filter_map(|(name, value)| Some((Str::new(name), value?)))
        .collect()
}

impl<'a> FrameView<'a> {
    /// The function that was called. Module and class bodies have one too.
    pub fn function(self) -> &'a Ref<Function> {
        self.function
    }

    /// What the frame is running.
    pub fn code(self) -> &'a Code {
        self.body.code()
    }

    /// As [`Self::code`], as an object to keep.
    pub fn code_ref(self) -> Ref<Code> {
        self.body.code_ref()
    }

    /// The generator or coroutine that owns the frame, if one does.
    pub fn generator(self) -> Option<&'a Ref<Generator>> {
        self.frame.generator()
    }

    /// The index of the current instruction, for [`Code::span`].
    pub fn position(self) -> u32 {
        self.frame.position() as u32
    }

    /// What a register holds: for a variable that closures share, its cell.
    pub fn register(self, index: usize) -> Option<Value> {
        self.frame.read(index)
    }

    /// The variables in registers and cells that are bound.
    pub fn variables(self) -> Vec<(Ref<Str>, Value)> {
        variables(self.function, self.code(), |register| self.frame.read(register))
    }

    /// `locals()`: the namespace of a module or a class body, or a snapshot of a function's variables.
    pub fn locals(self) -> PyResult<Value> {
        let (scope, variables) = (self.body.bytecode.scope, self.variables());
        let locals = Dict::empty();
        match scope {
            Scope::Namespace => return Ok(self.register(0).unwrap_or_default()),
            Scope::Module if variables.is_empty() => return Ok(self.code().globals().into()),
            Scope::Module => locals.table_mut().copy_from(&self.code().globals().table())?,
            Scope::Function => {}
        }
        variables.into_iter().try_for_each(|(name, value)| locals.set_name(&name, value))?;
        Ok(locals.into())
    }
}

impl Vm {
    /// The Python frames, innermost first, the hidden ones included.
    pub fn all_frames(&self) -> impl Iterator<Item = FrameView<'_>> {
        let python = self.stack.frames.iter().rev().filter_map(|frame| Some((frame, frame.body()?, frame.function()?)));
        python.zip((0..self.stack.depth()).rev()).map(|((frame, body, function), depth)| FrameView {
            frame,
            body,
            function,
            depth,
        })
    }

    /// The Python frames that a program may see, innermost first.
    pub fn frames(&self) -> impl Iterator<Item = FrameView<'_>> {
        self.all_frames().filter(|frame| !frame.code().source.hidden)
    }

    /// The globals of the innermost Python frame.
    pub fn globals(&self) -> Ref<Dict> {
        self.all_frames().next().map_or_else(|| self.roots.main.dict.clone(), |frame| frame.code().globals())
    }

    /// `sys.getrecursionlimit()`
    pub fn recursion_limit(&self) -> u32 {
        self.roots.recursion_limit
    }

    /// `sys.setrecursionlimit`. A cap of the host still holds.
    pub fn set_recursion_limit(&mut self, limit: u32) {
        self.roots.recursion_limit = limit;
        self.stack.set_recursion_limit(limit, self.config.limits.max_recursion_depth);
    }

    /// Runs a module's code, or that of `exec`, in `globals`. `namespace` is for [`Scope::Namespace`] code.
    pub fn start_code(&mut self, code: &Ref<Code>, globals: &Ref<Dict>, namespace: Option<Value>) -> Step {
        let function = Function::new(Code::bind(code, globals), None);
        self.start_call(function.as_value(), namespace.as_slice())
    }
}
