//! Hashing. Numbers and tuples hash as in CPython, so sets of them iterate in the same order.

use crate::builtins::bytes::Bytes;
use crate::builtins::object::OBJECT;
use crate::builtins::tuple::TUPLE;
use crate::heap::{WEAK_REFERENCE, Weak, heap};
use crate::object::{Kind, Provider};
use crate::prelude::*;

pub const HASH_MODULUS: u64 = (1 << 61) - 1;
const NONE_HASH: i64 = 0xfca8_6420;
const QUICK_ITEMS: usize = 16;
const QUICK_DEPTH: u8 = 4;

fn not_minus_one(hash: i64) -> i64 {
    if hash == -1 { -2 } else { hash }
}

/// `hash(number)`
#[inline(always)]
pub fn hash_int(number: i64) -> i64 {
    if (number as u64) < HASH_MODULUS {
        return number;
    }
    not_minus_one((number.unsigned_abs() % HASH_MODULUS) as i64 * number.signum())
}

/// The xxHash rounds that CPython runs over the hashes of a tuple's items.
#[inline(always)]
fn hash_items<E>(items: &[Value], mut hash: impl FnMut(&Value) -> Result<i64, E>) -> Result<i64, E> {
    const PRIMES: [u64; 3] = [11400714785074694791, 14029467366897019727, 2870177450012600261];
    let mut state = PRIMES[2];
    for item in items {
        let lane = (hash(item)? as u64).wrapping_mul(PRIMES[1]);
        state = state.wrapping_add(lane).rotate_left(31).wrapping_mul(PRIMES[0]);
    }
    let hash = state.wrapping_add(items.len() as u64 ^ (PRIMES[2] ^ 3527539)) as i64;
    Ok(if hash == -1 { 1546275796 } else { hash })
}

#[inline(always)]
fn hash_atom(value: &Value) -> Option<i64> {
    match (value.as_small_int(), value.exact::<Str>()) {
        (Some(int), _) => Some(hash_int(int)),
        (_, Some(text)) => Some(text.hash()),
        _ if value.is_none() => Some(NONE_HASH),
        _ => value.as_bool().map(i64::from),
    }
}

/// The hash, when that runs no Python code and takes little time.
#[inline(always)]
pub fn quick_hash(value: &Value) -> Option<i64> {
    #[inline(never)]
    fn of_tuple(tuple: &Tuple) -> Option<i64> {
        hash_tuple(tuple, QUICK_DEPTH)
    }
    match hash_atom(value) {
        None if let Some(tuple) = value.exact::<Tuple>() => of_tuple(tuple),
        None if value.kind() == Kind::Instance && value.hooks().hash == Provider::Custom => None,
        None => hash_rare(value, QUICK_DEPTH),
        known => known,
    }
}

/// Tuples within it may nest to `depth`.
#[inline(always)]
fn hash_tuple(tuple: &Tuple, depth: u8) -> Option<i64> {
    tuple.known_hash().or_else(|| hash_few(tuple, depth).inspect(|&hash| tuple.keep_hash(hash)))
}

#[inline(always)]
fn hash_few(items: &[Value], depth: u8) -> Option<i64> {
    (items.len() <= QUICK_ITEMS).then_some(())?;
    hash_items(items, |item| hash_atom(item).or_else(|| hash_rare(item, depth)).ok_or(())).ok()
}

/// Of a float, or of an object that leaves its hash to a builtin.
#[inline(never)]
fn hash_rare(value: &Value, depth: u8) -> Option<i64> {
    if value.is_inline() {
        return montane_num::hash::of_f64(value.as_inline_float()?);
    }
    match value.hooks().hash {
        Provider::Object => value.issued_id().map(hash_id),
        Provider::Int => value.as_i64().map(hash_int),
        Provider::Str => value.downcast::<Str>().map(|text| text.hash()),
        Provider::Bytes => value.downcast::<Bytes>().map(|bytes| bytes.hash()),
        Provider::Tuple => hash_tuple(value.downcast::<Tuple>()?, depth.checked_sub(1)?),
        Provider::Weak => {
            let weak = value.downcast::<Weak>().filter(|_| value.is_instance(&WEAK_REFERENCE))?;
            let hash = weak.hash.get().or_else(|| hash_rare(&weak.get()?, depth.checked_sub(1)?))?;
            weak.hash.set(Some(hash));
            Some(hash)
        }
        Provider::Custom => None,
    }
}

/// The hash that a tuple of these items has, when that runs no Python code and takes little time.
#[inline(always)]
pub fn quick_hash_of_items(items: &[Value]) -> Option<i64> {
    hash_few(items, QUICK_DEPTH)
}

fn hash_id(id: u64) -> i64 {
    not_minus_one(id.rotate_right(4) as i64)
}

pub(crate) fn hash_identity(value: &Value) -> i64 {
    if value.is_none() { NONE_HASH } else { hash_id(value.id()) }
}

impl Vm {
    /// `hash(value)`
    #[inline]
    pub fn hash(&mut self, value: &Value) -> PyResult<i64> {
        quick_hash(value).map_or_else(|| self.hash_by_calling(value), Ok)
    }

    fn hash_by_calling(&mut self, value: &Value) -> PyResult<i64> {
        if value.hooks().hash == Provider::Object {
            return Ok(hash_identity(value));
        }
        let Some(method) =
            self.lookup_special(value, s!("__hash__")).filter(|method| !method.is_none() && !is_none_constant(method))
        else {
            return Err(type_error!("unhashable type: '{}'", value.type_name()));
        };
        let step = self.start_class_function(method, value, Args::default());
        let hash = self.finish(step)?;
        match hash.as_i64() {
            Some(hash) => Ok(not_minus_one(hash)),
            None if hash.is_int() => self.hash(&Value::from(hash.to_big_int())),
            None => Err(type_error!("__hash__ method should return an integer")),
        }
    }

    /// The hash of a `"dict key"` or a `"set element"`, whose error says which.
    #[inline(always)]
    pub fn hash_key(&mut self, key: &Value, role: &str) -> PyResult<i64> {
        hash_atom(key).map_or_else(|| self.hash_any_key(key, role), Ok)
    }

    #[inline(never)]
    fn hash_any_key(&mut self, key: &Value, role: &str) -> PyResult<i64> {
        self.hash(key).map_err(|error| self.unhashable(error, key, role))
    }

    #[cold]
    fn unhashable(&mut self, error: PyErr, key: &Value, role: &str) -> PyErr {
        if !error.exception().as_value().has_class(&exc::TYPE_ERROR) {
            return error;
        }
        match self.str(error.exception().as_value()) {
            Ok(reason) => type_error!("cannot use '{}' as a {role} ({reason})", key.class().full_name()),
            Err(error) => error,
        }
    }
}

/// A builtin class is unhashable if it declares `#[constant] fn __hash__() {}`.
fn is_none_constant(method: &Value) -> bool {
    method.exact::<crate::native::Native>().is_some_and(|native| native.def.role == crate::native::Role::Constant)
}

#[members(OBJECT)]
impl ObjectHash {
    fn __hash__(this: &Value) -> i64 {
        hash_identity(this)
    }
}

#[members(TUPLE)]
impl TupleHash {
    fn __hash__(vm: &mut Vm, this: &Ref<Tuple>) -> PyResult<i64> {
        if let Some(hash) = this.known_hash() {
            return Ok(hash);
        }
        // No dump holds the hash. So that a load changes no count of steps, a short tuple keeps only one that cost none.
        let before = vm.steps_taken();
        heap().note_work(size_of_val(&this[..]));
        match hash_items(this, |item| vm.hash(item)) {
            Ok(hash) if vm.steps_taken() == before || this.len() > QUICK_ITEMS => {
                this.keep_hash(hash);
                Ok(hash)
            }
            outcome => vm.charge(1 + this.len()).and(outcome),
        }
    }
}
