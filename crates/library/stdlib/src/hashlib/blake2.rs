//! `hashlib.blake2b` and `hashlib.blake2s`, which are classes with parameters.

use dashu_int::IBig;
use montane_binary::hash::{Algorithm, Blake2Parameters, Hasher};
use montane_vm::prelude::*;

use super::{HASH, HASHLIB, Hash};

fn limited<'a>(name: &str, data: &'a Given<Buffer<'_>>, most: usize) -> PyResult<&'a [u8]> {
    let data = data.0.as_deref().unwrap_or_default();
    if data.len() > most { Err(value_error!("maximum {name} length is {most} bytes")) } else { Ok(data) }
}

fn between(name: &str, value: i32, least: u8, most: usize, unit: &str) -> PyResult<u8> {
    let value = u8::try_from(value).ok().filter(|&value| value >= least && usize::from(value) <= most);
    value.ok_or_else(|| value_error!("{name} must be between {least} and {most}{unit}"))
}

fn unsigned(name: &str, value: &IBig, bits: u32) -> PyResult<u64> {
    if *value < IBig::ZERO {
        return Err(value_error!("Cannot convert negative int"));
    }
    u64::try_from(value)
        .ok()
        .filter(|value| value.unbounded_shr(bits) == 0)
        .ok_or_else(|| overflow_error!("{name} is too large"))
}

macro_rules! blake2 {
    ($class:ident $block:ident $name:literal $algorithm:ident $size:literal $offset_bits:literal) => {
        class!(pub(super) $class(HASH): Hash = ClassDef::new($name).hidden());

        #[members($class)]
        impl $block {
            #[expect(clippy::too_many_arguments, reason = "they are Python's")]
            fn __new__(
                vm: &mut Vm,
                _cls: &Ref<Type>,
                #[named] data: Given<&Value>,
                #[keyword] #[default($size)] digest_size: i32,
                #[keyword] key: Given<Buffer<'_>>,
                #[keyword] salt: Given<Buffer<'_>>,
                #[keyword] person: Given<Buffer<'_>>,
                #[keyword] #[default(1)] fanout: i32,
                #[keyword] #[default(1)] depth: i32,
                #[keyword] #[default(IBig::ZERO)] leaf_size: IBig,
                #[keyword] #[default(IBig::ZERO)] node_offset: IBig,
                #[keyword] #[default(0)] node_depth: i32,
                #[keyword] #[default(0)] inner_size: i32,
                #[keyword] #[default(false)] last_node: bool,
                #[keyword] _usedforsecurity: Given<bool>,
                #[keyword] string: Given<&Value>,
            ) -> PyResult<Ref<Hash>> {
                let parameters = Blake2Parameters {
                    digest_size: between(concat!("digest_size for ", stringify!($algorithm)), digest_size, 1, $size, &format!(" bytes, here it is {digest_size}"))?,
                    key: limited("key", &key, $size)?,
                    salt: limited("salt", &salt, $size / 4)?,
                    person: limited("person", &person, $size / 4)?,
                    fanout: between("fanout", fanout, 0, 255, "")?,
                    depth: between("depth", depth, 1, 255, "")?,
                    leaf_size: unsigned("leaf_size", &leaf_size, 32)? as u32,
                    node_offset: unsigned("node_offset", &node_offset, $offset_bits)?,
                    node_depth: between("node_depth", node_depth, 0, 255, "")?,
                    inner_size: between("inner_size", inner_size, 0, $size, "")?,
                    last_node,
                };
                Hash::start(vm, Hasher::blake2(Algorithm::$algorithm, &parameters), data, string)
            }

            #[constant]
            #[name("MAX_DIGEST_SIZE")]
            #[alias("MAX_KEY_SIZE")]
            fn max_digest_size() -> usize {
                $size
            }

            #[constant]
            #[name("SALT_SIZE")]
            #[alias("PERSON_SIZE")]
            fn salt_size() -> usize {
                $size / 4
            }
        }
    };
}

blake2!(BLAKE2B Blake2bMethods "_blake2.blake2b" Blake2b 64 64);
blake2!(BLAKE2S Blake2sMethods "_blake2.blake2s" Blake2s 32 48);

#[members(HASHLIB)]
impl Classes {
    #[constant]
    fn blake2b() -> Value {
        BLAKE2B.to_value()
    }

    #[constant]
    fn blake2s() -> Value {
        BLAKE2S.to_value()
    }
}
