//! Code objects: portable bytecode, bound to the globals that it runs in.
#![allow(unsafe_code)]

use std::cell::{OnceCell, RefCell};
use std::ptr::NonNull;
use std::sync::Arc;

use dashu_int::{IBig, UBig};
use montane_bytecode::{self as bytecode, CodeKind, Const, Instr, Source, Span, Verified};

use super::bytecode::Bytecode;
use super::specialise::Specialised;
use crate::builtins::bytes::Bytes;
use crate::builtins::complex::Complex;
use crate::builtins::set::Set;
use crate::dump::{LoadResult, Loader, SavedCode, Saver, Schema};
use crate::heap::Tracer;
use crate::import::bundle_error;
use crate::prelude::*;

/// Longer string constants are not worth sharing.
const MAX_INTERNED_BYTES: usize = 64;

/// The payload of a code object: verified bytecode, bound to the globals that it runs in.
pub struct Code {
    /// The instructions and their tables.
    pub bytecode: Bytecode,
    /// The file that it was compiled from. [`Self::text`] also has the text of a package's.
    pub source: Arc<Source>,
    /// Inline caches point into the globals, so code that runs in others is another object.
    globals: Option<Ref<Dict>>,
    pub(super) body: OnceCell<Box<Body>>,
    /// Counts the bytecode of its whole tree, until the children, which can outlive it, take their parts.
    memory: RefCell<Charge>,
}

class!(
    /// The class `code`.
    pub CODE: Code = ClassDef::new("code").hidden().weak()
);

/// What running needs, made when the code first runs.
#[repr(C)]
pub(crate) struct Body {
    pub registers: usize,
    /// [`Code::plain_params`], or `usize::MAX`.
    pub plain_params: usize,
    /// No other body of the session has had it.
    pub id: u64,
    pub consts: Box<[Value]>,
    pub specialised: Specialised,
    pub names: Box<[Ref<Str>]>,
    /// Of the parameters that can be passed by name.
    pub param_names: Box<[Ref<Str>]>,
    pub children: Box<[Ref<Code>]>,
    pub bytecode: Arc<bytecode::Code>,
    code: NonNull<Code>,
    /// The targets of backward jumps, in order. Only threads ask.
    loop_starts: OnceCell<Box<[u32]>>,
    _memory: Charge,
}

fn footprint(code: &bytecode::Code) -> usize {
    let text = |constant: &Const| match constant {
        Const::Str(bytes) | Const::Bytes(bytes) => bytes.len(),
        _ => 0,
    };
    let own = 256 + 80 * code.instrs.len() + 32 * (code.names.len() + code.consts.len());
    own + code.consts.iter().map(text).sum::<usize>()
        + code.children.iter().map(|child| footprint(child)).sum::<usize>()
}

impl Code {
    /// The code of a compiled unit, bound to no globals yet.
    pub fn new(unit: &Verified) -> Ref<Self> {
        let memory = Charge::new(footprint(&unit.code) + unit.source.text.len());
        Ref::new(Self { memory: memory.into(), ..Self::of(&unit.code, &unit.source, None) })
    }

    /// Code of a package, bound to no globals yet. All sessions share its bytecode, so none is charged for that.
    pub(crate) fn packaged(function: montane_bundle::Function) -> Ref<Self> {
        Ref::new(Self::of_package(function, None))
    }

    fn of_package(function: montane_bundle::Function, globals: Option<Ref<Dict>>) -> Self {
        let source = function.module.source().clone();
        Self {
            bytecode: Bytecode::of_package(function),
            source,
            globals,
            body: OnceCell::new(),
            memory: RefCell::default(),
        }
    }

    fn of(bytecode: &Arc<bytecode::Code>, source: &Arc<Source>, globals: Option<Ref<Dict>>) -> Self {
        Self {
            bytecode: Bytecode::of(bytecode),
            source: source.clone(),
            globals,
            body: OnceCell::new(),
            memory: RefCell::default(),
        }
    }

    /// The same code, to run in `globals`.
    pub fn bind(this: &Ref<Self>, globals: &Ref<Dict>) -> Ref<Self> {
        if this.globals.as_ref().is_some_and(|own| own.is(globals)) {
            return this.clone();
        }
        if let Some(function) = this.bytecode.packaged() {
            return Ref::new(Self::of_package(function.clone(), Some(globals.clone())));
        }
        let memory = Charge::new(footprint(&this.bytecode));
        Ref::new(Self { memory: memory.into(), ..Self::of(&this.bytecode, &this.source, Some(globals.clone())) })
    }

    /// The text that it was compiled from. The embedded library has none.
    pub fn text(&self) -> &str {
        self.bytecode.packaged().map_or(&self.source.text, |function| function.module.text())
    }

    /// A copy of the bytecode with all the code inside it.
    pub(crate) fn whole_bytecode(&self) -> PyResult<bytecode::Code> {
        let Some(function) = self.bytecode.packaged() else { return Ok((**self.bytecode).clone()) };
        let whole = function.whole().map_err(bundle_error)?;
        bytecode::verify_code(&whole, &self.source).map(|()| whole).map_err(|error| system_error!("{error}"))
    }

    /// The globals; empty ones for code that is not bound.
    pub fn globals(&self) -> Ref<Dict> {
        self.globals.clone().unwrap_or_else(Dict::empty)
    }

    #[inline]
    pub(crate) fn bound_globals(&self) -> Option<&Ref<Dict>> {
        self.globals.as_ref()
    }

    /// The count of parameters, if all are positional.
    #[inline]
    pub(super) fn positional_params(&self) -> Option<usize> {
        let params = self.bytecode.params;
        (params.count() == params.positional as usize).then(|| params.count())
    }

    /// The same, if a call also runs the body at once.
    pub(super) fn plain_params(&self) -> Option<usize> {
        self.positional_params().filter(|_| self.bytecode.kind == CodeKind::Plain)
    }

    /// The source of the instruction at `position`.
    pub fn span(&self, position: u32) -> Span {
        let spans = &self.bytecode.spans;
        spans.get(position as usize).copied().unwrap_or(Span { line: self.bytecode.first_line, ..Span::default() })
    }

    /// The constants, then the code of the functions and classes inside.
    pub fn constants(&self, vm: &mut Vm) -> PyResult<Vec<Value>> {
        let body = self.body(vm)?;
        Ok(body.consts.iter().chain(Ref::as_values(&body.children)).cloned().collect())
    }

    #[inline]
    pub(crate) fn body(&self, vm: &mut Vm) -> PyResult<&Body> {
        match self.body.get() {
            Some(body) => Ok(body),
            None => self.prepare(vm).map(|body| &**self.body.get_or_init(|| body)),
        }
    }

    fn children(&self) -> PyResult<Box<[Ref<Self>]>> {
        let Some(function) = self.bytecode.packaged() else {
            let child = |child: &Arc<bytecode::Code>| {
                let memory = self.memory.borrow_mut().split_off(footprint(child));
                Ref::new(Self { memory: memory.into(), ..Self::of(child, &self.source, self.globals.clone()) })
            };
            return Ok(self.bytecode.children.iter().map(child).collect());
        };
        let children = function.children().map_err(bundle_error)?;
        Ok(children.map(|child| Ref::new(Self::of_package(child, self.globals.clone()))).collect())
    }

    #[cold]
    fn prepare(&self, vm: &mut Vm) -> PyResult<Box<Body>> {
        let (children, code) = (self.children()?, &**self.bytecode);
        let mut consts = Vec::with_capacity(code.consts.len());
        for constant in &code.consts {
            consts.push(vm.constant_value(constant, &consts)?);
        }
        let params = code.params;
        let named = params.positional as usize + params.keyword_only as usize;
        let mut body = Box::new(Body {
            registers: code.registers as usize,
            plain_params: self.plain_params().unwrap_or(usize::MAX),
            id: vm.heap().fresh_tag(),
            consts: consts.into(),
            specialised: Specialised::default(),
            names: code.names.iter().map(|name| vm.intern(Str::new(name))).collect(),
            param_names: code.locals.iter().take(named).map(|local| vm.intern(Str::new(&local.name))).collect(),
            children,
            bytecode: self.bytecode.clone(),
            code: self.into(),
            loop_starts: OnceCell::new(),
            _memory: Charge::new(
                size_of::<Body>() + 48 * code.instrs.len() + 8 * (code.names.len() + code.consts.len()),
            ),
        });
        body.specialised = Specialised::new(&body, vm.fast_paths);
        Ok(body)
    }
}

impl Body {
    #[inline]
    pub fn code(&self) -> &Code {
        // SAFETY: the code owns this body, and objects never move.
        unsafe { self.code.as_ref() }
    }

    pub fn starts_loop(&self, position: usize) -> bool {
        let backward_target = |(from, instr): (usize, &Instr)| match *instr {
            Instr::Jump { target } | Instr::JumpIf { target, .. } | Instr::ForIter { body: target, .. } => {
                (target.0 as usize <= from).then_some(target.0)
            }
            _ => None,
        };
        let find = || {
            let mut starts: Box<[u32]> = self.bytecode.instrs.iter().enumerate().filter_map(backward_target).collect();
            starts.sort_unstable();
            starts
        };
        self.loop_starts.get_or_init(find).binary_search(&(position as u32)).is_ok()
    }

    pub fn code_ref(&self) -> Ref<Code> {
        // SAFETY: a `Code` that has a body is the payload of an object.
        unsafe { Ref::of(self.code()) }
    }
}

impl Vm {
    pub(crate) fn constant_value(&mut self, constant: &Const, earlier: &[Value]) -> PyResult<Value> {
        let tuple = |items: &[u32]| Tuple::from_fn(items.len(), |at| earlier[items[at] as usize].clone());
        Ok(match constant {
            Const::None => Value::none(),
            Const::Ellipsis => Value::ellipsis(),
            &Const::Bool(truth) => truth.into(),
            &Const::Int(number) => number.into(),
            &Const::Float(number) => number.into(),
            Const::BigInt { negative, magnitude } => {
                let magnitude = IBig::from(UBig::from_le_bytes(magnitude));
                if *negative { -magnitude } else { magnitude }.into()
            }
            Const::Str(text) if !montane_text::utf8::is_valid(text) => {
                return Err(system_error!("a constant is not text"));
            }
            Const::Str(text) if text.len() <= MAX_INTERNED_BYTES => self.intern(Str::from_text(text)).into(),
            Const::Str(text) => Str::from_text(text).into(),
            Const::Tuple(items) => tuple(items)?.into(),
            Const::FrozenSet(items) => self.without_steps(|vm| Set::frozen(vm, &tuple(items)?))?.into(),
            Const::Bytes(bytes) => Bytes::new(bytes)?.into(),
            &Const::Complex(real, imaginary) => Complex::value_of(real, imaginary),
        })
    }
}

// SAFETY: the globals and the body's values are owned, and traced once.
unsafe impl State for Code {
    const TRACED: bool = true;

    fn trace(&self, tracer: &mut Tracer) {
        self.globals.trace(tracer);
        if let Some(body) = self.body.get() {
            body.consts.trace(tracer);
            body.children.trace(tracer);
        }
    }

    fn save(&self, out: &mut Saver) {
        match self.bytecode.packaged() {
            Some(function) => out.packaged_code(function),
            None => out.code(&self.bytecode, &self.source),
        }
        self.globals.save(out);
    }

    fn describe(schema: &mut Schema) -> String {
        schema.by_hand::<Self>(|schema| schema.plain::<montane_bytecode::Unit>())
    }

    fn load(input: &mut Loader) -> LoadResult<Self> {
        let (memory, unit) = match input.code()? {
            SavedCode::First(unit) => (Charge::new(footprint(&unit.code)), unit),
            SavedCode::Again(unit) => (Charge::default(), unit),
            SavedCode::Packaged(function) => return Ok(Self::of_package(function, State::load(input)?)),
        };
        Ok(Self { memory: memory.into(), ..Self::of(&unit.code, &unit.source, State::load(input)?) })
    }
}
