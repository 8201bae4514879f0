//! `hashlib`

mod blake2;
mod keyed;

use std::cell::RefCell;

use montane_binary::hash::{Algorithm, Hasher};
use montane_vm::prelude::text::{PIECE, hex_of};
use montane_vm::prelude::*;

module!(HASHLIB = ModuleDef::new("hashlib").lazy(&[("_hashlib_files", &["file_digest"])]));

#[derive(State)]
struct Hash {
    #[state(serde)]
    hasher: RefCell<Hasher>,
}

class!(HASH: Hash = ClassDef::new("_hashlib.HASH").subclassable());
class!(HASH_XOF(HASH): Hash = ClassDef::new("_hashlib.HASHXOF").subclassable());

/// The bytes of what is to be hashed.
fn message<'a>(vm: &mut Vm, data: &'a Value) -> PyResult<Buffer<'a>> {
    if data.downcast::<Str>().is_some() {
        return Err(type_error!("Strings must be encoded before hashing"));
    }
    Buffer::of(vm, data)?.ok_or_else(|| type_error!("object supporting the buffer API required"))
}

fn absorb(vm: &mut Vm, hasher: &mut Hasher, data: &[u8]) -> PyResult<()> {
    data.chunks(PIECE).try_for_each(|piece| vm.charge(piece.len() / 4).map(|()| hasher.update(piece)))
}

fn hex_text(vm: &mut Vm, digest: &[u8]) -> PyResult<Ref<Str>> {
    new_str(&hex_of(vm, digest, None, 0)?)
}

fn algorithm_named(name: &str) -> PyResult<Algorithm> {
    Algorithm::named(name.as_bytes()).ok_or_else(|| value_error!("unsupported hash type {name}"))
}

impl Hash {
    /// The first data can be passed as `data` or, by its old name, as `string`.
    fn start(vm: &mut Vm, mut hasher: Hasher, data: Given<&Value>, string: Given<&Value>) -> PyResult<Ref<Self>> {
        if data.0.is_some() && string.0.is_some() {
            return Err(type_error!(
                "'data' and 'string' are mutually exclusive and support for 'string' keyword parameter is slated for removal in a future version."
            ));
        }
        if let Some(data) = data.0.or(string.0) {
            let data = message(vm, data)?;
            absorb(vm, &mut hasher, &data)?;
        }
        let class = match hasher.algorithm() {
            Algorithm::Shake128 | Algorithm::Shake256 => &HASH_XOF,
            Algorithm::Blake2b => &blake2::BLAKE2B,
            Algorithm::Blake2s => &blake2::BLAKE2S,
            _ => &HASH,
        };
        Ref::with_class(class, Self { hasher: RefCell::new(hasher) })
    }

    fn squeeze(&self, vm: &mut Vm, length: i64) -> PyResult<HeapVec<u8>> {
        let length = usize::try_from(length).map_err(|_| value_error!("negative digest length"))?;
        let (hasher, mut digest) = (self.hasher.borrow().clone(), HeapVec::new());
        digest.grow(length)?;
        digest.resize(length, 0);
        let (piece_size, mut output) = (256 * hasher.algorithm().block_size(), hasher.finish());
        digest
            .chunks_mut(piece_size)
            .try_for_each(|piece| vm.charge(piece.len() / 4).map(|()| output.squeeze(piece)))?;
        Ok(digest)
    }
}

macro_rules! constructors {
    ($($name:ident $algorithm:ident),*) => {
        #[members(HASHLIB)]
        impl Constructors {$(
            /// Return a hash object, with the data hashed.
            fn $name(
                vm: &mut Vm,
                #[named] data: Given<&Value>,
                #[keyword] _usedforsecurity: Given<bool>,
                #[keyword] string: Given<&Value>,
            ) -> PyResult<Ref<Hash>> {
                Hash::start(vm, Hasher::new(Algorithm::$algorithm), data, string)
            }
        )*}
    };
}

constructors!(
    md5 Md5, sha1 Sha1, sha224 Sha224, sha256 Sha256, sha384 Sha384, sha512 Sha512, sha3_224 Sha3_224,
    sha3_256 Sha3_256, sha3_384 Sha3_384, sha3_512 Sha3_512, shake_128 Shake128, shake_256 Shake256
);

#[members(HASHLIB)]
impl Functions {
    /// Return a hash object of the algorithm with this name. The other arguments go to its constructor.
    #[name("new")]
    fn by_name(vm: &mut Vm, args: Args<'_>) -> Step {
        let mut rest = OwnedArgs::new(Args::new(args.positional().get(1..).unwrap_or_default()))?;
        let name = args.positional().first().or_else(|| args.keywords().get("name"));
        let name = name.ok_or_else(|| type_error!("new() missing 1 required positional argument: 'name'"))?;
        let algorithm =
            algorithm_named(name.downcast::<Str>().ok_or_else(|| type_error!("name must be a string"))?.to_str()?)?;
        for (keyword, value) in args.keywords().iter().filter(|(keyword, _)| keyword.as_bytes() != b"name") {
            rest.add_keyword(keyword, value.clone())?;
        }
        let constructor = HASHLIB.resolve(vm, &Str::new(algorithm.name()))?.unwrap_or_default();
        vm.start_call_with(&constructor, rest.args())
    }

    #[constant]
    #[alias("algorithms_available")]
    fn algorithms_guaranteed(vm: &mut Vm) -> PyResult<Value> {
        vm.call(SET.as_value(), &[Algorithm::all().map(Algorithm::name).collect::<Vec<_>>().into()])
    }
}

#[members(HASH)]
impl HashMethods {
    fn __repr__(this: &Ref<Hash>) -> String {
        let value = this.as_value();
        format!("<{} {} object @ {:#x}>", Self::name(this), value.type_name(), value.id())
    }

    /// Hash more data.
    fn update(vm: &mut Vm, this: &Ref<Hash>, obj: &Value) -> PyResult<()> {
        let data = message(vm, obj)?;
        absorb(vm, &mut this.hasher.borrow_mut(), &data)
    }

    /// Return the digest of the data so far.
    fn digest(vm: &mut Vm, this: &Ref<Hash>) -> PyResult<Ref<Bytes>> {
        vm.charge(32).and_then(|()| Bytes::new(&this.hasher.borrow().digest()))
    }

    /// Return the digest in hexadecimal.
    fn hexdigest(vm: &mut Vm, this: &Ref<Hash>) -> PyResult<Ref<Str>> {
        let digest = Self::digest(vm, this)?;
        hex_text(vm, &digest)
    }

    /// Return a copy of the hash object.
    fn copy(this: &Ref<Hash>) -> PyResult<Ref<Hash>> {
        Ref::with_class(&this.as_value().class(), Hash { hasher: this.hasher.clone() })
    }

    #[getter]
    fn name(this: &Ref<Hash>) -> &'static str {
        this.hasher.borrow().algorithm().name()
    }

    #[getter]
    fn digest_size(this: &Ref<Hash>) -> usize {
        this.hasher.borrow().digest_size()
    }

    #[getter]
    fn block_size(this: &Ref<Hash>) -> usize {
        this.hasher.borrow().algorithm().block_size()
    }
}

#[members(HASH_XOF)]
impl ExtendableMethods {
    /// Return a digest of this length.
    fn digest(vm: &mut Vm, this: &Ref<Hash>, #[named] length: i64) -> PyResult<Ref<Bytes>> {
        this.squeeze(vm, length).map(Bytes::from_vec)
    }

    /// Return a digest of this length, in hexadecimal.
    fn hexdigest(vm: &mut Vm, this: &Ref<Hash>, #[named] length: i64) -> PyResult<Ref<Str>> {
        let digest = this.squeeze(vm, length)?;
        hex_text(vm, &digest)
    }
}
