//! The state of a bit generator, and the hash that seeds it.

use std::cell::RefCell;

use montane_sampling::{Stream, seeding};

use super::{BLOCK, SAMPLING, shape_of};
use crate::prelude::*;

/// The bytes of the largest state, which is MT19937's.
const STATE_BYTES: usize = 2560;

/// What a `BitGenerator` keeps as `_stream`, and shares with the generators that draw from it.
#[derive(State)]
#[state(name = "numpy.random.Bits")]
pub struct Bits {
    /// `None` until it is seeded.
    #[state(serde)]
    stream: RefCell<Option<Box<Stream>>>,
    #[state(charge = |_| STATE_BYTES)]
    _size: Charge,
}

class!(BITS: Bits = ClassDef::new("_numpy_sampling.Bits"));

impl Bits {
    /// `draw` runs no Python code.
    #[inline]
    pub fn with_stream<R>(&self, draw: impl FnOnce(&mut Stream) -> R) -> PyResult<R> {
        self.stream.borrow_mut().as_deref_mut().map(draw).ok_or_else(|| value_error!("the bit generator has no state"))
    }

    fn set(&self, stream: Option<Stream>) -> PyResult<()> {
        self.stream.replace(Some(Box::new(stream.ok_or_else(|| value_error!("invalid state for a bit generator"))?)));
        Ok(())
    }
}

#[members(BITS)]
impl BitsMethods {
    fn __new__(cls: &Ref<Type>) -> PyResult<Ref<Bits>> {
        Ref::with_class(cls, Bits { stream: RefCell::default(), _size: Charge::new(STATE_BYTES) })
    }

    /// Become the generator of this name, in the state that `words` gave.
    fn load(vm: &mut Vm, this: &Ref<Bits>, name: &str, words: &Value) -> PyResult<()> {
        let words = crate::coerce::array(vm, words, Some(&Kind::UInt64.into()))?.elements::<u64>(vm)?;
        this.set(Stream::from_words(name, &words[..words.len().min(STATE_BYTES)]))
    }

    fn words(this: &Ref<Bits>) -> PyResult<Array> {
        Array::from_slice(&this.with_stream(|stream| stream.words())?)
    }

    /// Become MT19937, seeded from one word.
    fn seed_from_word(vm: &mut Vm, this: &Ref<Bits>, word: i64) -> PyResult<()> {
        vm.charge(200)?;
        this.set(Stream::twister_from_word(word as u32))
    }

    /// Become MT19937, seeded from an array of words.
    fn seed_from_key(vm: &mut Vm, this: &Ref<Bits>, key: Array) -> PyResult<()> {
        let key = key.elements::<u32>(vm)?;
        vm.charge(600 + key.len())?;
        this.set(Some(Stream::twister_from_key(bytemuck::cast_slice(&key))))
    }

    /// Move MT19937 on by 2**128 words.
    fn jump(vm: &mut Vm, this: &Ref<Bits>) -> PyResult<()> {
        vm.charge(200_000)?;
        this.set(this.with_stream(|stream| stream.jumped_twister())?)
    }

    fn raw(vm: &mut Vm, this: &Ref<Bits>, size: Option<&Value>) -> PyResult<Value> {
        let Some(shape) = shape_of(vm, size)? else { return this.with_stream(Stream::next_raw).map(Value::from) };
        let fill = |block: &mut [u64]| {
            vm.charge(block.len() / 4)?;
            this.with_stream(|stream| block.fill_with(|| stream.next_raw()))
        };
        Array::build(&shape, |out| out.chunks_mut(BLOCK).try_for_each(fill)).map(Value::from)
    }
}

fn words_of(vm: &mut Vm, words: &Value) -> PyResult<Elements<u32>> {
    crate::coerce::array(vm, words, Some(&Kind::UInt32.into()))?.elements(vm)
}

#[members(SAMPLING)]
impl Seeding {
    /// The pool of a `SeedSequence`.
    fn mix(vm: &mut Vm, entropy: &Value, size: i64) -> PyResult<Array> {
        let (entropy, size) = (words_of(vm, entropy)?, usize::try_from(size).unwrap_or(usize::MAX));
        let hashes = size.saturating_mul(size.max(entropy.len()));
        vm.charge_ahead(hashes / 4, std::time::Duration::from_nanos(hashes as u64))?;
        Array::build(&[size], |pool| {
            seeding::mix(&entropy, pool);
            Ok(())
        })
    }

    /// `count` words from the pool of a `SeedSequence`.
    fn expand(vm: &mut Vm, pool: &Value, count: &Value) -> PyResult<Array> {
        let (pool, shape) = (words_of(vm, pool)?, shape_of(vm, Some(count))?.unwrap_or_default());
        let mut words = seeding::expand(&pool);
        Array::build(&shape, |out: &mut [u32]| {
            out.chunks_mut(BLOCK).try_for_each(|block| {
                block.iter_mut().zip(&mut words).for_each(|(place, word)| *place = word);
                vm.charge(block.len() / 4)
            })
        })
    }
}
