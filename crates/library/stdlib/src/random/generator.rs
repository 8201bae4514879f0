//! The generator's state, where its entropy comes from, and its raw output.

use std::cell::{Cell, RefCell, RefMut};

use montane_num::twister::{STATE_WORDS, Twister};
use montane_num::{IBig, UBig, int};
use montane_types::{OsFunction, RandomStart};
use montane_vm::prelude::boundary::unpack;
use montane_vm::prelude::*;

use super::in_library;
use crate::time::ask_host;

const ENTROPY_BYTES: usize = 4 * STATE_WORDS;
const VERSION: i64 = 3;

#[derive(State)]
pub struct Generator {
    /// `None` until first used, so that a generator which is then seeded never takes entropy.
    #[state(serde)]
    twister: RefCell<Option<Box<Twister>>>,
    #[state(charge = |_| size_of::<Twister>())]
    _twister_size: Charge,
    /// The second of a pair of normal deviates, or `None`.
    pub(super) gauss_next: Slot,
    /// The module's own generator, which starts from the policy's seed itself.
    is_shared: bool,
    /// An attribute has been assigned, and may hide a method that the native shortcuts would skip.
    is_patched: Cell<bool>,
}

module!(CORE_MODULE = ModuleDef::new("_random"));
class!(CORE: Generator = ClassDef::new("_random.Random").subclassable().doc("The Mersenne Twister."));
class!(pub RANDOM(CORE): Generator = ClassDef::new("random.Random").subclassable().dict().weak().doc("A random number generator."));

/// How many generators have been started from the policy's seed.
#[derive(Default, State)]
struct Started(Cell<u64>);

class!(STARTED: Started = ClassDef::new("@random.started").hidden());

fn key_of_number(vm: &mut Vm, seed: &Value) -> PyResult<Vec<u8>> {
    match seed.as_big() {
        Some(number) => Ok(int::magnitude(&number).to_le_bytes().into_vec()),
        None => Ok(UBig::from(vm.hash(seed)?.cast_unsigned()).to_le_bytes().into_vec()),
    }
}

/// The key of `random.seed(seed, version)`.
fn key_of(vm: &mut Vm, seed: &Value, version: i64) -> PyResult<Vec<u8>> {
    let (text, is_bytes) = (seed.downcast::<Str>(), seed.downcast::<Bytes>().is_some());
    let is_data = text.is_some() || is_bytes || seed.downcast::<ByteArray>().is_some();
    if !is_data && !seed.is_int() && seed.as_float().is_none() {
        return Err(type_error!("The only supported seed types are:\nNone, int, float, str, bytes, and bytearray."));
    }
    let data = match text {
        Some(text) => Some(Buffer::borrowed(text.to_str()?.as_bytes())),
        None => Buffer::of(vm, seed)?,
    };
    let number = match (data, version) {
        (Some(data), 2) => {
            let sha512 = vm.import_attr("hashlib", s!("sha512"))?;
            let hasher = vm.call(&sha512, &[Bytes::new(&data)?.into()])?;
            let digest = vm.call_method(&hasher, s!("digest"), &[])?;
            UBig::from_be_bytes(&[&data[..], &Buffer::require(vm, &digest)?].concat())
        }
        (Some(data), 1) if text.is_some() || is_bytes => {
            vm.charge_items(data.len())?;
            let points: Vec<u64> = match text {
                Some(text) => text.to_str()?.chars().map(u64::from).collect(),
                None => data.iter().map(|&byte| byte.into()).collect(),
            };
            let start = points.first().map_or(0, |first| first << 7);
            (points.iter().fold(start, |hash, point| hash.wrapping_mul(1_000_003) ^ point) ^ points.len() as u64).into()
        }
        _ => return key_of_number(vm, seed),
    };
    Ok(number.to_le_bytes().into_vec())
}

impl Generator {
    fn unseeded(is_shared: bool) -> Self {
        let _twister_size = Charge::new(size_of::<Twister>());
        Self {
            twister: RefCell::default(),
            _twister_size,
            gauss_next: Slot::default(),
            is_shared,
            is_patched: false.into(),
        }
    }

    pub(super) fn shared() -> Self {
        Self::unseeded(true)
    }

    fn start_from(&self, vm: &mut Vm, key: &[u8]) -> PyResult<()> {
        vm.charge(STATE_WORDS + key.len())?;
        self.twister.replace(Some(Box::new(Twister::from_key(key))));
        Ok(())
    }

    /// Seeds from where the policy says, and then makes the call `retry`, if there is one.
    fn start_from_entropy(vm: &mut Vm, this: &Ref<Self>, retry: Option<(Ref<Str>, OwnedArgs)>) -> Step {
        let key = match vm.config().os_policy.random_start.clone() {
            RandomStart::CallHost => {
                let step = ask_host(vm, OsFunction::Urandom, &[ENTROPY_BYTES.into()]);
                return vm.then(step, Entropy { generator: this.clone(), retry });
            }
            RandomStart::System => {
                let mut key = vec![0; ENTROPY_BYTES];
                vm.host().entropy(&mut key);
                key
            }
            RandomStart::Seed(seed) => {
                let mut key = unpack(vm, &seed).and_then(|seed| key_of(vm, &seed, 2))?;
                if !this.is_shared || retry.is_none() {
                    let started = vm.state::<Started>();
                    started.0.set(started.0.get().wrapping_add(1));
                    key.extend([0xff; 8].into_iter().chain(started.0.get().to_le_bytes()));
                }
                key
            }
        };
        Entropy { generator: this.clone(), retry }.resume(vm, Ok(Flow::ready(Bytes::new(&key)?)))
    }

    #[inline]
    fn seeded(&self) -> Option<RefMut<'_, Twister>> {
        RefMut::filter_map(self.twister.borrow_mut(), Option::as_deref_mut).ok()
    }

    /// Seeds the generator, and then calls its method again.
    #[cold]
    fn seed_and_retry(vm: &mut Vm, this: &Ref<Self>, method: &Ref<Str>, args: &[Value]) -> Step {
        Self::start_from_entropy(vm, this, Some((method.clone(), OwnedArgs::new(Args::new(args))?)))
    }

    /// The twister, if drawing from it directly is the same as calling the generator's methods.
    #[inline]
    pub(super) fn direct<'a>(vm: &mut Vm, this: &'a Ref<Self>) -> PyResult<Option<RefMut<'a, Twister>>> {
        if !this.as_value().has_class(&RANDOM) || this.is_patched.get() {
            return Ok(None);
        }
        if this.twister.borrow().is_none() && vm.config().os_policy.random_start != RandomStart::CallHost {
            let step = Self::seed_and_retry(vm, this, s!("getrandbits"), &[Value::int(0)]);
            vm.finish(step)?;
        }
        Ok(this.seeded())
    }
}

#[derive(State)]
struct Entropy {
    generator: Ref<Generator>,
    retry: Option<(Ref<Str>, OwnedArgs)>,
}

resumable!(Entropy, "random.entropy");

impl Sequel for Entropy {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let key = outcome?.value();
        let key = Buffer::require(vm, &key)?;
        self.generator.start_from(vm, &key)?;
        let Some((name, args)) = self.retry else { return Ok(Flow::ready(())) };
        let method = vm.get_attr(CORE.as_value(), &name)?;
        vm.start_call_bound(&method, self.generator.as_value(), args.args())
    }
}

#[members(CORE)]
impl CoreMethods {
    fn __new__(cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<Generator>> {
        Ref::with_class(cls, Generator::unseeded(false))
    }

    fn __init__(vm: &mut Vm, this: &Ref<Generator>, seed: Option<&Value>) -> Step {
        if seed.is_some() { Self::seed(vm, this, seed) } else { Ok(Flow::ready(())) }
    }

    /// Start from a number or a hash, or from entropy.
    fn seed(vm: &mut Vm, this: &Ref<Generator>, n: Option<&Value>) -> Step {
        let Some(n) = n else { return Generator::start_from_entropy(vm, this, None) };
        key_of_number(vm, n).and_then(|key| this.start_from(vm, &key)).map(Flow::ready)
    }

    /// Return a float in the interval [0, 1).
    fn random(vm: &mut Vm, this: &Ref<Generator>) -> Step {
        let drawn = this.seeded().map(|mut twister| Flow::ready(twister.unit()));
        drawn.map_or_else(|| Generator::seed_and_retry(vm, this, s!("random"), &[]), Ok)
    }

    /// Return an int with k random bits.
    fn getrandbits(vm: &mut Vm, this: &Ref<Generator>, k: IBig) -> Step {
        let count = k.as_ubig().ok_or_else(|| value_error!("Cannot convert negative int"))?;
        let count = u64::try_from(count).map_err(|_| overflow_error!("Python int too large for C uint64_t"))?;
        let Some(mut twister) = this.seeded() else {
            return Generator::seed_and_retry(vm, this, s!("getrandbits"), &[k.into()]);
        };
        if count <= 64 {
            return Ok(Flow::ready(twister.bits(count as u32)));
        }
        Ok(Flow::ready(IBig::from(vm.metered(|budget| twister.many_bits(count, budget))?)))
    }

    /// Return the state as a tuple of ints.
    fn getstate(vm: &mut Vm, this: &Ref<Generator>) -> Step {
        let Some(twister) = this.seeded() else { return Generator::seed_and_retry(vm, this, s!("getstate"), &[]) };
        Tuple::from_items(Vec::from(twister.clone())).map(Flow::ready)
    }

    /// Restore what getstate() returned.
    fn setstate(this: &Ref<Generator>, state: &Value) -> PyResult<()> {
        let state = state.downcast::<Tuple>().ok_or_else(|| type_error!("state vector must be a tuple"))?;
        if state.len() != STATE_WORDS + 1 {
            return Err(value_error!("state vector is the wrong size"));
        }
        let word = |(index, item): (usize, &Value)| match item.as_big().map(|number| u64::try_from(&*number)) {
            Some(Ok(word)) if index < STATE_WORDS => Ok(word as u32),
            Some(position) if index == STATE_WORDS => {
                Ok(position.map_or(u32::MAX, |it| it.min(u32::MAX.into()) as u32))
            }
            Some(_) => Err(overflow_error!("can't convert negative value to unsigned int")),
            None => Err(type_error!("an integer is required")),
        };
        let words = state.iter().enumerate().map(word).collect::<PyResult<Vec<_>>>()?;
        this.twister.replace(Some(Box::new(Twister::try_from(words).map_err(|problem| value_error!("{problem}"))?)));
        Ok(())
    }
}

/// Completes `Random.getstate`.
#[derive(State)]
struct Versioned(Value);

resumable!(Versioned, "random.getstate");

impl Sequel for Versioned {
    fn resume(self, _: &mut Vm, outcome: Step) -> Step {
        Ok(Flow::ready((VERSION, outcome?.value(), self.0)))
    }
}

#[members(RANDOM)]
impl StateMethods {
    #[constant]
    fn VERSION() -> i64 {
        VERSION
    }

    fn __init__(vm: &mut Vm, this: &Ref<Generator>, #[named] x: Option<&Value>) -> Step {
        if x.is_none() && this.as_value().has_class(&RANDOM) {
            this.twister.take();
            return Ok(Flow::ready(()));
        }
        let step = vm.start_call_method(this.as_value(), s!("seed"), &[x.into()]);
        vm.then_give(step, ())
    }

    /// Start from None (entropy), an int, a float, a str, bytes or a bytearray.
    fn seed(
        vm: &mut Vm,
        this: &Ref<Generator>,
        #[named] a: Option<&Value>,
        #[named]
        #[default(2)]
        version: i64,
    ) -> Step {
        this.gauss_next.set(Value::none());
        let Some(seed) = a else { return Generator::start_from_entropy(vm, this, None) };
        key_of(vm, seed, version).and_then(|key| this.start_from(vm, &key)).map(Flow::ready)
    }

    /// Return the state, which setstate() can restore.
    fn getstate(vm: &mut Vm, this: &Ref<Generator>) -> Step {
        let step = CoreMethods::getstate(vm, this);
        vm.then(step, Versioned(this.gauss_next.get()))
    }

    /// Restore what getstate() returned.
    fn setstate(vm: &mut Vm, this: &Ref<Generator>, #[named] state: &Value) -> PyResult<()> {
        let version = vm.get_item(state, &Value::int(0))?;
        if !matches!(version.as_i64(), Some(2 | VERSION)) {
            let version = vm.str(&version)?;
            return Err(value_error!("state with version {version} passed to Random.setstate() of version {VERSION}"));
        }
        let parts = vm.collect(state)?;
        let [_, words, gauss_next] = &parts[..] else {
            return Err(value_error!("state must have 3 items, not {}", parts.len()));
        };
        this.gauss_next.set(gauss_next.clone());
        if version.as_i64() == Some(VERSION) {
            return CoreMethods::setstate(this, words);
        }
        // Version 2 stored the words as signed.
        let unsigned = vm.collect(words)?.into_iter().map(|word| vm.binary(BinaryOp::Mod, &word, &Value::int(1 << 32)));
        CoreMethods::setstate(this, Tuple::from_slice(&unsigned.collect::<PyResult<Vec<_>>>()?)?.as_value())
    }

    fn __getstate__(vm: &mut Vm, this: &Value) -> Step {
        vm.start_call_method(this, s!("getstate"), &[])
    }

    fn __setstate__(vm: &mut Vm, this: &Value, state: Value) -> Step {
        vm.start_call_method(this, s!("setstate"), &[state])
    }

    fn __reduce__(vm: &mut Vm, this: &Value) -> PyResult<(Ref<Type>, Ref<Tuple>, Value)> {
        Ok((this.class(), Tuple::empty(), vm.call_method(this, s!("getstate"), &[])?))
    }

    #[getter]
    fn gauss_next(this: &Ref<Generator>) -> Value {
        this.gauss_next.get()
    }

    #[setter]
    fn set_gauss_next(this: &Ref<Generator>, value: Value) {
        this.gauss_next.set(value);
    }

    fn __setattr__(vm: &mut Vm, this: &Ref<Generator>, name: &Ref<Str>, value: Value) -> Step {
        this.is_patched.set(this.is_patched.get() || **name != *"gauss_next");
        vm.start_call_method(OBJECT.as_value(), s!("__setattr__"), &[this.into(), name.into(), value])
    }

    /// Lets a subclass that overrides only `random` draw its integers from that.
    fn __init_subclass__(vm: &mut Vm, cls: &Ref<Type>, #[kwargs] _kwargs: Keywords<'_>) -> Step {
        let class = vm.import_attr("_library_random", s!("Random"))?;
        let hook = vm.get_attr(&class, s!("__init_subclass__"))?;
        let function = vm.get_attr(&hook, s!("__func__"))?;
        vm.start_call(&function, &[cls.into()])
    }

    #[alias("_randbelow")]
    fn _randbelow_with_getrandbits(vm: &mut Vm, this: &Ref<Generator>, args: Args<'_>) -> Step {
        if let [bound] = args.values()
            && let Some(bound @ 1..) = bound.as_small_int()
            && let Some(mut twister) = Generator::direct(vm, this)?
        {
            return vm.metered(|budget| twister.below(bound as u64, budget)).map(Flow::ready);
        }
        in_library(vm, s!("_randbelow_with_getrandbits"), this.as_value(), args)
    }

    fn _randbelow_without_getrandbits(vm: &mut Vm, this: &Value, args: Args<'_>) -> Step {
        in_library(vm, s!("_randbelow_without_getrandbits"), this, args)
    }
}
