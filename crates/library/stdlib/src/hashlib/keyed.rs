//! Hashing with keys: the derivation functions of `hashlib`, and `_hashlib`, on which the library's `hmac` is built.

use std::cell::RefCell;

use montane_binary::hash::{Algorithm, Hmac, scrypt_mix};
use montane_vm::prelude::*;

use super::{HASHLIB, absorb, algorithm_named, hex_text, message};

module!(NATIVE_HMAC = ModuleDef::new("_hashlib"));
class!(UNSUPPORTED(exc::VALUE_ERROR): Exception = exc::exception("_hashlib.UnsupportedDigestmodError"));

#[derive(State)]
struct KeyedHash {
    #[state(serde)]
    hmac: RefCell<Hmac>,
}

class!(HMAC: KeyedHash = ClassDef::new("_hashlib.HMAC"));

fn keyed(vm: &mut Vm, algorithm: Algorithm, key: &[u8]) -> PyResult<Hmac> {
    if algorithm.digest_size() == 0 {
        return Err(value_error!("{} has no fixed size, so it cannot be keyed", algorithm.name()));
    }
    vm.charge(64 + key.len() / 4).map(|()| Hmac::new(algorithm, key))
}

/// The algorithm that a name or one of `hashlib`'s constructors stands for.
fn algorithm_of(vm: &mut Vm, digest: &Value) -> PyResult<Algorithm> {
    let mut found = digest.downcast::<Str>().and_then(|name| Algorithm::named(name.as_bytes()));
    for algorithm in Algorithm::all().filter(|_| digest.downcast::<Str>().is_none()) {
        if HASHLIB.resolve(vm, &Str::new(algorithm.name()))?.is_some_and(|constructor| constructor.is(digest)) {
            found = Some(algorithm);
        }
    }
    found.ok_or_else(|| error!(UNSUPPORTED, "unsupported hash type"))
}

fn pbkdf2(vm: &mut Vm, keyed: &Hmac, salt: &[u8], iterations: i64, length: usize) -> PyResult<HeapVec<u8>> {
    let (mut salted, mut key) = (keyed.clone(), HeapVec::new());
    absorb(vm, &mut salted.inner, salt)?;
    key.grow(length)?;
    key.resize(length, 0);
    for (block, number) in key.chunks_mut(keyed.inner.digest_size()).zip(1u32..) {
        let mut link = number.to_be_bytes().to_vec();
        for round in 0..iterations {
            vm.charge(64)?;
            let mut hmac = if round == 0 { &salted } else { keyed }.clone();
            hmac.inner.update(&link);
            link = hmac.digest();
            block.iter_mut().zip(&link).for_each(|(byte, other)| *byte ^= other);
        }
    }
    Ok(key)
}

fn positive(value: i64, message: &str) -> PyResult<usize> {
    usize::try_from(value).ok().filter(|&value| value > 0).ok_or_else(|| value_error!("{message}"))
}

#[members(HASHLIB)]
impl Derivation {
    /// Derive a key from a password by PBKDF2 with HMAC.
    fn pbkdf2_hmac(
        vm: &mut Vm,
        #[named] hash_name: &str,
        #[named] password: Buffer<'_>,
        #[named] salt: Buffer<'_>,
        #[named] iterations: i64,
        #[named] dklen: Option<i64>,
    ) -> PyResult<Ref<Bytes>> {
        let hmac = keyed(vm, algorithm_named(hash_name)?, &password)?;
        positive(iterations, "iteration value must be greater than 0.")?;
        let length = dklen
            .map_or(Ok(hmac.inner.digest_size()), |length| positive(length, "key length must be greater than 0."))?;
        pbkdf2(vm, &hmac, &salt, iterations, length).map(Bytes::from_vec)
    }

    /// Derive a key from a password by scrypt.
    #[expect(clippy::too_many_arguments, reason = "they are Python's")]
    fn scrypt(
        vm: &mut Vm,
        #[named] password: Buffer<'_>,
        #[keyword] salt: Buffer<'_>,
        #[keyword] n: i64,
        #[keyword] r: i64,
        #[keyword] p: i64,
        #[keyword]
        #[default(0)]
        maxmem: i64,
        #[keyword]
        #[default(64)]
        dklen: i64,
    ) -> PyResult<Ref<Bytes>> {
        const INVALID: &str = "Invalid parameter combination for n, r, p, maxmem.";
        const DEFAULT_MEMORY: usize = 32 << 20;
        let cost = usize::try_from(n).ok().filter(|&cost| cost > 1 && cost.is_power_of_two());
        let cost = cost.ok_or_else(|| value_error!("n must be a power of 2."))?;
        let (block, lanes) = (positive(r, INVALID)?.saturating_mul(128), positive(p, INVALID)?);
        let length = positive(dklen, "dklen must be greater than 0 and smaller than 2147483647")?;
        let memory = block.saturating_mul(cost.saturating_add(lanes).saturating_add(2));
        if memory
            > if maxmem == 0 {
                DEFAULT_MEMORY
            } else {
                positive(maxmem, "maxmem must be positive and smaller than 2147483647")?
            }
        {
            return Err(value_error!("[digital envelope routines] memory limit exceeded"));
        }
        reserve(memory)?;
        let hmac = keyed(vm, Algorithm::Sha256, &password)?;
        let mut mixed = pbkdf2(vm, &hmac, &salt, 1, block * lanes)?;
        mixed.chunks_mut(block).try_for_each(|lane| scrypt_mix(lane, cost, |steps| vm.charge(steps)))?;
        pbkdf2(vm, &hmac, &mixed, 1, length).map(Bytes::from_vec)
    }
}

#[members(NATIVE_HMAC)]
impl Functions {
    /// `hmac` takes the type of this for the type of all native constructors.
    #[constant]
    fn openssl_sha256(vm: &mut Vm) -> PyResult<Option<Value>> {
        HASHLIB.resolve(vm, s!("sha256"))
    }

    fn hmac_new(
        vm: &mut Vm,
        #[named] key: Buffer<'_>,
        #[named] msg: Option<&Value>,
        #[named] digestmod: &Value,
    ) -> PyResult<Ref<KeyedHash>> {
        let algorithm = algorithm_of(vm, digestmod)?;
        let hash = Ref::new(KeyedHash { hmac: RefCell::new(keyed(vm, algorithm, &key)?) });
        msg.map_or(Ok(()), |msg| KeyedMethods::update(vm, &hash, msg)).map(|()| hash)
    }

    fn hmac_digest(
        vm: &mut Vm,
        #[named] key: Buffer<'_>,
        #[named] msg: &Value,
        #[named] digest: &Value,
    ) -> PyResult<Ref<Bytes>> {
        KeyedMethods::digest(&Self::hmac_new(vm, key, Some(msg), digest)?)
    }

    /// Return a == b, in a time that does not depend on where they differ.
    fn compare_digest(vm: &mut Vm, a: &Value, b: &Value) -> PyResult<bool> {
        let (left, right) = match (a.downcast::<Str>(), b.downcast::<Str>()) {
            (Some(a), Some(b)) if a.is_ascii() && b.is_ascii() => {
                (Buffer::borrowed(a.as_bytes()), Buffer::borrowed(b.as_bytes()))
            }
            (Some(_), Some(_)) => {
                return Err(type_error!("comparing strings with non-ASCII characters is not supported"));
            }
            _ if Buffer::of(vm, a)?.is_none() && Buffer::of(vm, b)?.is_none() => {
                let (a, b) = (a.type_name(), b.type_name());
                return Err(type_error!("unsupported operand types(s) or combination of types: '{a}' and '{b}'"));
            }
            _ => (Buffer::require(vm, a)?, Buffer::require(vm, b)?),
        };
        vm.charge(left.len() / 8)?;
        let differ = |(a, b): (&[u8], &[u8])| a.iter().zip(b).fold(0, |sum, (a, b)| sum | a ^ b);
        let difference =
            left.chunks(32).zip(right.chunks(32)).fold(0, |sum, pair| std::hint::black_box(sum | differ(pair)));
        Ok(difference == 0 && left.len() == right.len())
    }
}

#[members(HMAC)]
impl KeyedMethods {
    fn update(vm: &mut Vm, this: &Ref<KeyedHash>, #[named] msg: &Value) -> PyResult<()> {
        let data = message(vm, msg)?;
        absorb(vm, &mut this.hmac.borrow_mut().inner, &data)
    }

    fn digest(this: &Ref<KeyedHash>) -> PyResult<Ref<Bytes>> {
        Bytes::new(&this.hmac.borrow().digest())
    }

    fn hexdigest(vm: &mut Vm, this: &Ref<KeyedHash>) -> PyResult<Ref<Str>> {
        hex_text(vm, &Self::digest(this)?)
    }

    fn copy(this: &Ref<KeyedHash>) -> Ref<KeyedHash> {
        Ref::new(KeyedHash { hmac: this.hmac.clone() })
    }

    #[getter]
    fn name(this: &Ref<KeyedHash>) -> String {
        format!("hmac-{}", this.hmac.borrow().inner.algorithm().name())
    }

    #[getter]
    fn digest_size(this: &Ref<KeyedHash>) -> usize {
        this.hmac.borrow().inner.digest_size()
    }

    #[getter]
    fn block_size(this: &Ref<KeyedHash>) -> usize {
        this.hmac.borrow().inner.algorithm().block_size()
    }
}
