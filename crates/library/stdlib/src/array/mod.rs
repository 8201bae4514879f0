//! `array`: numbers of one type, packed in a private `bytearray`.

mod methods;

use std::cell::Cell;
use std::ops::Range;

use montane_binary::layout::{self, Kind};
use montane_binary::scalar;
use montane_vm::prelude::sequence::reduce_at;
use montane_vm::prelude::text::code_point;
use montane_vm::prelude::*;

const TYPE_CODES: &str = "bBuwhHiIlLqQfd";

module!(ARRAYS = ModuleDef::new("array").lazy(&[("_array_pickles", &["_array_reconstructor"])]));

#[derive(State)]
#[state(check = Self::is_valid)]
struct Array {
    code: u8,
    memory: Ref<ByteArray>,
}

#[derive(State)]
struct ArrayIterator {
    array: Slot<Option<Ref<Array>>>,
    index: Cell<usize>,
}

class!(
    ARRAY: Array = ClassDef::new("array.array")
        .length(|this| Some(this.exact::<Array>()?.len()))
        .item(|this, index| this.exact::<Array>()?.number(index))
        .store(|this, index, value| this.exact::<Array>()?.set_number(index, value))
        .subclassable()
        .weak()
        .sequence()
);
class!(ARRAY_ITERATOR: ArrayIterator = ClassDef::new("array.arrayiterator").hidden());

/// Declares the direct ways to an item, given the type that each code stands for.
macro_rules! numbers {
    ($($ints:pat => $int:ty),*; $($floats:pat => $float:ty),*) => {
        impl Array {
            /// The number at a Python index.
            #[inline]
            fn number(&self, index: i64) -> Option<Value> {
                Some(match self.code {
                    $($ints => Value::int(<$int>::from_le_bytes(self.memory.packed_item(index)?).try_into().ok()?),)*
                    $($floats => Value::float(<$float>::from_le_bytes(self.memory.packed_item(index)?).into()),)*
                    _ => return None,
                })
            }

            /// Stores a number that needs no conversion.
            #[inline]
            fn set_number(&self, index: i64, value: &Value) -> Option<()> {
                match self.code {
                    $($ints => self.memory.set_packed_item(index, <$int>::try_from(value.as_small_int()?).ok()?.to_le_bytes()),)*
                    $($floats => self.memory.set_packed_item(index, (value.as_float()? as $float).to_le_bytes()),)*
                    _ => None,
                }
            }
        }
    };
}

numbers!(
    b'b' => i8, b'B' => u8, b'h' => i16, b'H' => u16, b'i' => i32, b'I' => u32, b'l' | b'q' => i64, b'L' | b'Q' => u64;
    b'f' => f32, b'd' => f64
);

impl Array {
    fn is_valid(&self) -> bool {
        TYPE_CODES.as_bytes().contains(&self.code)
    }

    /// How an item is stored. Characters are stored as their code points.
    #[inline]
    fn kind_and_size(&self) -> (Kind, usize) {
        layout::describe(self.code, true).unwrap_or((Kind::Unsigned, 4))
    }

    #[inline]
    fn item_size(&self) -> usize {
        self.kind_and_size().1
    }

    fn is_text(&self) -> bool {
        matches!(self.code, b'u' | b'w')
    }

    #[inline]
    fn len(&self) -> usize {
        self.memory.len() >> self.item_size().ilog2()
    }

    #[inline]
    fn place(&self, index: usize) -> Range<usize> {
        index.saturating_mul(self.item_size())..index.saturating_add(1).saturating_mul(self.item_size())
    }

    /// An array of the same type that holds `bytes`.
    fn like(&self, vm: &mut Vm, bytes: &[u8]) -> PyResult<Ref<Self>> {
        vm.charge_bytes(bytes.len())?;
        Ok(Ref::new(Self { code: self.code, memory: ByteArray::new(bytes)? }))
    }

    #[inline]
    fn get(&self, index: usize) -> PyResult<Option<Value>> {
        if let Some(number) = index.try_into().ok().and_then(|index| self.number(index)) {
            return Ok(Some(number));
        }
        let memory = self.memory.read();
        let Some(bytes) = memory.get(self.place(index)) else { return Ok(None) };
        if self.is_text() {
            character(bytes).map(|point| Str::from_char(point).into())
        } else {
            Scalar::native(self.kind_and_size().0).read(bytes)
        }
        .map(Some)
    }

    /// The bytes that store `value`, of which the first [`Self::item_size`] count.
    #[inline]
    fn encode(&self, vm: &mut Vm, value: &Value) -> PyResult<[u8; 8]> {
        let (kind, size) = self.kind_and_size();
        let bits = match value.downcast::<Str>() {
            _ if self.code == b'f' => (vm.to_f64(value)? as f32).to_bits().into(),
            _ if !self.is_text() => {
                Scalar::native(kind).bits(vm, value, size)?.map_or_else(|| self.overflow(vm, value), Ok)?
            }
            Some(text) if text.len() == 1 => text.char_at(0).unwrap_or(0).into(),
            Some(text) => {
                return Err(type_error!(
                    "array item must be a unicode character, not a string of length {}",
                    text.len()
                ));
            }
            None => return Err(type_error!("array item must be a unicode character, not {}", value.type_name())),
        };
        Ok(bits.to_le_bytes())
    }

    #[cold]
    fn overflow(&self, vm: &mut Vm, value: &Value) -> PyResult<u64> {
        let is_low = vm.to_clamped_i64(value)? < 0;
        let name = match self.code {
            b'b' => "signed char",
            b'B' => "unsigned byte integer",
            b'h' => "signed short integer",
            b'H' => "unsigned short",
            b'i' => "signed integer",
            b'I' if !is_low => "unsigned int",
            b'I' | b'L' if is_low => return Err(overflow_error!("can't convert negative value to unsigned int")),
            b'Q' if is_low => return Err(overflow_error!("can't convert negative int to unsigned")),
            b'l' => return Err(overflow_error!("Python int too large to convert to C long")),
            b'L' => return Err(overflow_error!("Python int too large to convert to C unsigned long")),
            _ => return Err(overflow_error!("int too big to convert")),
        };
        Err(overflow_error!("{name} is {}", if is_low { "less than minimum" } else { "greater than maximum" }))
    }

    /// The memory, for a change of its size.
    fn resizable(&self) -> PyResult<&ByteArray> {
        if self.memory.is_pinned() {
            return Err(error!(exc::BUFFER_ERROR, "cannot resize an array that is exporting buffers"));
        }
        Ok(&self.memory)
    }

    fn push(&self, vm: &mut Vm, value: &Value) -> PyResult<()> {
        let item = self.encode(vm, value)?;
        self.resizable()?.extend(&item[..self.item_size()])
    }

    fn push_bytes(&self, vm: &mut Vm, bytes: &[u8]) -> PyResult<()> {
        if !bytes.len().is_multiple_of(self.item_size()) {
            return Err(value_error!("bytes length not a multiple of item size"));
        }
        vm.charge_bytes(bytes.len())?;
        if bytes.is_empty() { Ok(()) } else { self.resizable()?.extend(bytes) }
    }
}

fn character(bytes: &[u8]) -> PyResult<u32> {
    let stored = scalar::read_unsigned(bytes, false);
    code_point(stored as i64).ok_or_else(|| value_error!("character U+{stored:x} is not in range [U+0000; U+10ffff]"))
}

/// Appends the items of an iterable, and gives `result`.
#[derive(State)]
struct Extend {
    array: Ref<Array>,
    iterable: Value,
    iterator: Option<Value>,
    result: Value,
}

resumable!(Extend, "array.extend");

impl Routine for Extend {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let iterator = match &self.iterator {
            Some(iterator) => iterator,
            None => self.iterator.insert(cx.wait(vm, |vm| vm.start_iter(&self.iterable))?),
        };
        while let Some(item) = cx.next(vm, iterator)? {
            self.array.push(vm, &item)?;
        }
        Ok(self.result.clone())
    }
}

#[members(ARRAYS)]
impl Constants {
    #[constant]
    fn typecodes() -> &'static str {
        TYPE_CODES
    }

    #[constant]
    fn ArrayType() -> Value {
        ARRAY.to_value()
    }
}

#[members(ARRAY_ITERATOR)]
impl ArrayIteratorMethods {
    fn __next__(this: &Ref<ArrayIterator>) -> PyResult<Option<Value>> {
        let index = this.index.replace(this.index.get().saturating_add(1));
        let item = this.array.get().map(|array| array.get(index)).transpose()?.flatten();
        if item.is_none() {
            this.array.take();
        }
        Ok(item)
    }

    fn __reduce__(vm: &mut Vm, this: &Ref<ArrayIterator>) -> PyResult<Value> {
        reduce_at(
            vm,
            s!("iter"),
            this.array.get().map(Value::from).ok_or_else(|| Tuple::empty().into()),
            this.index.get(),
        )
    }

    fn __setstate__(this: &Ref<ArrayIterator>, state: i64) {
        this.index.set(usize::try_from(state).unwrap_or(0).min(this.array.get().map_or(0, |array| array.len())));
    }
}

iterator!(ARRAY_ITERATOR, ArrayIteratorIsIterable);
class_getitem!(ARRAY, ArrayIsGeneric);
