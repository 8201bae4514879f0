//! `np.ufunc`

use std::borrow::Cow;
use std::cell::Cell;

use super::arguments::Call;
use super::catalog::NUMBERS;
use super::definition::Promotion;
use super::vectorized::{VECTORIZED, Vectorized};
use super::{Definition, Identity, accumulate, at, elementwise, reduce, resolve};
use crate::prelude::*;

#[derive(State)]
#[state(name = "numpy.Ufunc", check = Self::is_valid)]
pub struct Ufunc {
    name: Ref<Str>,
    /// `Some` if `frompyfunc` made it. Otherwise the name finds the definition.
    pub(super) vectorized: Option<Vectorized>,
    #[state(skip)]
    definition: Cell<Option<&'static Definition>>,
}

class!(pub UFUNC: Ufunc = ClassDef::new("numpy.ufunc").dict());

/// The objects of the declared ufuncs, by name.
#[derive(State)]
#[state(name = "numpy.Ufuncs")]
struct Ufuncs(Ref<Dict>);

class!(UFUNCS: Ufuncs = ClassDef::new("numpy._Ufuncs").hidden());

impl Default for Ufuncs {
    fn default() -> Self {
        Self(Dict::empty())
    }
}

impl Definition {
    /// The session's one `np.ufunc` for it.
    pub fn object(&'static self, vm: &mut Vm) -> PyResult<Value> {
        let (known, name) = (vm.state::<Ufuncs>(), Value::from(self.name));
        if let Some(object) = known.0.get(vm, &name)? {
            return Ok(object);
        }
        let object = Ref::new(Ufunc { name: vm.str(&name)?, vectorized: None, definition: Cell::new(Some(self)) });
        known.0.set(vm, &name, object.to_value()).map(|()| object.into())
    }
}

impl Ufunc {
    pub(super) fn calling(name: Ref<Str>, vectorized: Vectorized) -> Ref<Self> {
        Ref::new(Self { name, vectorized: Some(vectorized), definition: Cell::new(None) })
    }

    fn is_valid(&self) -> bool {
        self.vectorized
            .as_ref()
            .map_or_else(|| Definition::named(&self.name.to_str_lossy()).is_some(), Vectorized::is_valid)
    }

    #[inline]
    pub(super) fn callee(this: &Ref<Self>) -> Callee<'_> {
        if this.vectorized.is_some() {
            return Callee { definition: &VECTORIZED, owner: Some(this) };
        }
        if this.definition.get().is_none() {
            this.definition.set(Definition::named(&this.name.to_str_lossy()));
        }
        this.definition.get().unwrap_or(&VECTORIZED).into()
    }
}

/// A ufunc that is being used. Operators have only a definition, and seldom need the object.
#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub definition: &'static Definition,
    /// `Some` for one that `frompyfunc` made.
    pub owner: Option<&'a Ref<Ufunc>>,
}

impl From<&'static Definition> for Callee<'_> {
    #[inline]
    fn from(definition: &'static Definition) -> Self {
        Self { definition, owner: None }
    }
}

impl<'a> Callee<'a> {
    #[inline]
    pub fn vectorized(self) -> Option<&'a Vectorized> {
        self.owner?.vectorized.as_ref()
    }

    #[inline]
    pub fn nin(self) -> usize {
        self.vectorized().map_or(self.definition.nin, |vectorized| vectorized.nin)
    }

    #[inline]
    pub fn nout(self) -> usize {
        self.vectorized().map_or(self.definition.nout, |vectorized| vectorized.nout)
    }

    #[inline]
    pub fn nargs(self) -> usize {
        self.nin() + self.nout()
    }

    pub fn name(self) -> Cow<'a, str> {
        self.owner.map_or(self.definition.name.into(), |owner| owner.name.to_str_lossy())
    }

    pub fn object(self, vm: &mut Vm) -> PyResult<Value> {
        self.owner.map_or_else(|| self.definition.object(vm), |owner| Ok(owner.to_value()))
    }

    /// `ufunc.identity`, unless that is `None`.
    pub fn identity(self) -> Option<Value> {
        match self.definition.identity {
            Identity::None | Identity::Reorderable => self.vectorized()?.identity.clone().filter(|it| !it.is_none()),
            Identity::Integer(number) => Some(number.into()),
            Identity::Truth(truth) => Some(truth.into()),
            Identity::Float(number) => Some(number.into()),
        }
    }

    pub fn is_reorderable(self) -> bool {
        self.definition.identity != Identity::None || self.vectorized().is_some_and(|it| it.identity.is_some())
    }

    fn types(self) -> Vec<String> {
        if self.owner.is_some() {
            return vec![format!("{}->{}", "O".repeat(self.nin()), "O".repeat(self.nout()))];
        }
        let codes = |kinds: &[Kind]| kinds.iter().map(|kind| char::from(kind.code())).collect::<String>();
        let halves = self.definition.table().loops.iter().map(|found| found.kinds.split_at(self.nin()));
        let mut types: Vec<_> =
            halves.map(|(inputs, outputs)| format!("{}->{}", codes(inputs), codes(outputs))).collect();
        if self.definition.promotion == Promotion::Logical {
            // The loop for truth values serves all numbers.
            types.splice(1..1, NUMBERS.chars().map(|code| format!("{}->?", code.to_string().repeat(self.nin()))));
        }
        types
    }
}

#[members(UFUNC)]
impl Methods {
    fn __call__(vm: &mut Vm, this: &Ref<Ufunc>, args: Args<'_>) -> Step {
        super::start(vm, Ufunc::callee(this), args)
    }

    fn __repr__(this: &Ref<Ufunc>) -> String {
        format!("<ufunc '{}'>", this.name)
    }

    /// Combine the items along some axes into one.
    fn reduce(vm: &mut Vm, this: &Ref<Ufunc>, args: Args<'_>) -> Step {
        reduce::start(vm, Ufunc::callee(this), args)
    }

    /// Combine the items along an axis, and keep each result on the way.
    fn accumulate(vm: &mut Vm, this: &Ref<Ufunc>, args: Args<'_>) -> Step {
        accumulate::start(vm, Ufunc::callee(this), args)
    }

    /// Reduce each of the stretches of an axis that start at some indices.
    fn reduceat(vm: &mut Vm, this: &Ref<Ufunc>, args: Args<'_>) -> Step {
        accumulate::start_at(vm, Ufunc::callee(this), args)
    }

    /// Apply it in place to the items that an index selects, as often as each is selected.
    fn at(vm: &mut Vm, this: &Ref<Ufunc>, a: &Value, indices: &Value, b: Given<&Value>) -> Step {
        at::start(vm, Ufunc::callee(this), a, indices, b.0)
    }

    /// Apply it to every pair of an item of one array and an item of another.
    fn outer(vm: &mut Vm, this: &Ref<Ufunc>, args: Args<'_>) -> Step {
        let callee = Ufunc::callee(this);
        if callee.definition.signature.is_some() {
            return Err(type_error!("method outer is not allowed in ufunc with non-trivial signature"));
        } else if callee.nin() != 2 {
            return Err(value_error!("outer product only supported for binary functions"));
        } else if args.positional().len() != 2 {
            return Err(type_error!("exactly two arguments expected"));
        }
        let call = Call::parse(callee, args)?;
        if let Some(step) = call.start_override(vm, s!("outer")) {
            return step;
        }
        let inputs = elementwise::crossed(vm, &call.inputs[0], &call.inputs[1])?;
        let options = call.options(vm)?;
        elementwise::start(vm, callee, &inputs, options)
    }

    /// The dtypes of the loop that a call would use.
    fn resolve_dtypes(
        vm: &mut Vm,
        this: &Ref<Ufunc>,
        dtypes: &Value,
        #[keyword] signature: Option<&Value>,
        #[keyword] casting: Option<Casting>,
        #[keyword]
        #[default(false)]
        reduction: bool,
    ) -> PyResult<Ref<Tuple>> {
        resolve::for_dtypes(vm, Ufunc::callee(this), dtypes, signature, casting, reduction)
    }

    /// This and `_get_strided_loop` hand out the address of a loop.
    #[alias("_get_strided_loop")]
    fn _resolve_dtypes_and_context(_this: &Ref<Ufunc>, _args: Args<'_>) -> PyResult<()> {
        Err(error!(exc::NOT_IMPLEMENTED_ERROR, "the sandbox gives out no machine code; use resolve_dtypes"))
    }

    #[getter]
    fn __name__(this: &Ref<Ufunc>) -> Ref<Str> {
        this.name.clone()
    }

    #[getter]
    fn nin(this: &Ref<Ufunc>) -> usize {
        Ufunc::callee(this).nin()
    }

    #[getter]
    fn nout(this: &Ref<Ufunc>) -> usize {
        Ufunc::callee(this).nout()
    }

    #[getter]
    fn nargs(this: &Ref<Ufunc>) -> usize {
        Ufunc::callee(this).nargs()
    }

    #[getter]
    fn ntypes(this: &Ref<Ufunc>) -> usize {
        Ufunc::callee(this).types().len()
    }

    #[getter]
    fn types(this: &Ref<Ufunc>) -> Vec<String> {
        Ufunc::callee(this).types()
    }

    #[getter]
    fn identity(this: &Ref<Ufunc>) -> Option<Value> {
        Ufunc::callee(this).identity()
    }

    #[getter]
    fn signature(this: &Ref<Ufunc>) -> Option<&'static str> {
        Ufunc::callee(this).definition.signature
    }

    #[getter]
    fn __signature__(vm: &mut Vm, this: &Ref<Ufunc>) -> PyResult<Value> {
        let build = vm.import_attr("numpy._core._internal", s!("_ufunc_inspect_signature_builder"))?;
        vm.call(&build, &[this.to_value()])
    }
}

#[members(CORE)]
impl Constants {
    #[constant]
    #[name("_UFUNC_API")]
    fn api(vm: &mut Vm) -> PyResult<()> {
        // Reading it is part of importing numpy, which expects the core to have loaded its exceptions.
        vm.import_module("numpy._core._exceptions").map(drop)
    }

    #[constant]
    fn pi() -> f64 {
        std::f64::consts::PI
    }

    #[constant]
    fn e() -> f64 {
        std::f64::consts::E
    }

    #[constant]
    fn euler_gamma() -> f64 {
        0.577_215_664_901_532_9
    }
}
