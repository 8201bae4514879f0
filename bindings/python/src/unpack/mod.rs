//! [`Packed`] to Python objects.

mod allowance;
mod keys;
mod records;

use crate::errors::monty_error;
use allowance::{Allowance, Weight};
use keys::Keys;
use montane_types::packed::Text;
use montane_types::{Item, Kind, Packed, PackedError, Reader};
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::frozenset::PyFrozenSetBuilder;
use pyo3::types::{PyByteArray, PyBytes, PyComplex, PyDict, PyInt, PyList, PySet, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

/// About the bytes of an item that is a number or a short string, with its place in a list and in a table.
const ITEM_BYTES: usize = 40;
const KEY_BYTES: usize = 80;

/// Decodes a value from the worker. `values.restore` builds the records.
pub fn unpack<'py>(values: &Bound<'py, PyAny>, packed: &Packed) -> PyResult<Bound<'py, PyAny>> {
    let py = values.py();
    let allowance = Allowance::new(values, packed.as_bytes().len());
    let mut unpacker =
        Unpacker { values, reader: packed.reader(), slots: Vec::new(), allowance, weight: Weight::SCALAR };
    let value = unpacker.value(None).and_then(|value| unpacker.reader.finish().map(|()| value).map_err(malformed));
    value.map_err(|cause| {
        if !cause.is_instance_of::<PyException>(py) {
            return cause;
        }
        let message = format!("cannot take a value from the sandbox: {}", cause.value(py));
        monty_error(py, "conversion_error", (message, cause.into_value(py)))
    })
}

fn malformed(error: PackedError) -> PyErr {
    PyValueError::new_err(error.to_string())
}

struct Unpacker<'a, 'py> {
    values: &'a Bound<'py, PyAny>,
    reader: Reader<'a>,
    /// A list or a dict fills its slot before its items are read. Other values cannot close a cycle, and leave `...`.
    slots: Vec<(Bound<'py, PyAny>, Weight)>,
    allowance: Allowance<'a, 'py>,
    /// Of the value that was read last.
    weight: Weight,
}

impl<'py> Unpacker<'_, 'py> {
    fn fill(&mut self, slot: Option<usize>, value: &Bound<'py, PyAny>, weight: Weight) {
        if let Some(slot) = slot {
            self.slots[slot] = (value.clone(), weight);
        }
    }

    /// Reads the children of a container of about `bytes`, and gives their weight.
    #[inline]
    fn each(
        &mut self,
        len: usize,
        bytes: usize,
        mut take: impl FnMut(&mut Self, Bound<'py, PyAny>) -> PyResult<()>,
    ) -> PyResult<Weight> {
        self.reader.enter().map_err(malformed)?;
        self.allowance.allocate(bytes)?;
        let mut contents = Weight::SCALAR;
        for _ in 0..len {
            let child = self.value(None)?;
            contents.include(self.weight);
            take(self, child)?;
        }
        self.reader.leave();
        self.allowance.greatest_depth = self.allowance.greatest_depth.max(contents.depth);
        Ok(contents)
    }

    fn items(&mut self, len: usize) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.allowance.allocate(len * ITEM_BYTES)?;
        let mut items = Vec::with_capacity(len);
        self.weight = self.each(len, 24, |_, item| {
            items.push(item);
            Ok(())
        })?;
        Ok(items)
    }

    fn list(&mut self, len: usize, slot: Option<usize>) -> PyResult<Bound<'py, PyAny>> {
        let list = if slot.is_none() {
            PyList::new(self.values.py(), self.items(len)?)?
        } else {
            let list = PyList::empty(self.values.py());
            self.fill(slot, &list, Weight::UNKNOWN);
            self.weight = self.each(len, 24 + len * ITEM_BYTES, |_, item| list.append(item))?;
            list
        };
        self.weight = self.weight.never_rehashed();
        Ok(list.into_any())
    }

    fn members(&mut self, len: usize, mut add: impl FnMut(Bound<'py, PyAny>) -> PyResult<()>) -> PyResult<()> {
        let mut keys = Keys::new(|key, ()| add(key));
        let take = |this: &mut Self, key| keys.add(&mut this.allowance, key, this.weight, ());
        let contents = self.each(len, 200 + len * KEY_BYTES, take)?;
        self.weight = keys.finish(&mut self.allowance, contents)?.never_rehashed();
        Ok(())
    }

    fn dict(&mut self, len: usize, slot: Option<usize>) -> PyResult<Bound<'py, PyAny>> {
        let dict = PyDict::new(self.values.py());
        self.fill(slot, &dict, Weight::UNKNOWN);
        let (mut keys, mut values) = (Keys::new(|key, value| dict.set_item(key, value)), Weight::SCALAR);
        let mut contents = self.each(len, 100 + len * KEY_BYTES, |this, key| {
            let (weight, value) = (this.weight, this.value(None)?);
            values.include(this.weight);
            keys.add(&mut this.allowance, key, weight, value)
        })?;
        // The attributes of a dataclass are a dict, and its hash takes them in.
        contents.include(values);
        self.weight = keys.finish(&mut self.allowance, contents)?;
        Ok(dict.into_any())
    }

    fn record(&mut self, kind: Kind) -> PyResult<Bound<'py, PyAny>> {
        let fields = self.items(kind.fields().len())?;
        records::pay_for(&mut self.allowance, kind, &fields, self.weight)?;
        self.weight = records::weight(kind, &fields, self.weight);
        self.values.call_method1(intern!(self.values.py(), "restore"), (kind.name(), fields))
    }

    fn big_int(&mut self, negative: bool, magnitude: &[u8]) -> PyResult<Bound<'py, PyAny>> {
        let work = (1 + magnitude.len() / 8) as f64;
        (self.weight, self.allowance.largest_int) = (Weight::flat(work, work), self.allowance.largest_int.max(work));
        let value = self.values.py().get_type::<PyInt>().call_method1("from_bytes", (magnitude, "little"))?;
        if negative { value.neg() } else { Ok(value) }
    }

    fn blob<'b>(&mut self, bytes: &'b [u8]) -> &'b [u8] {
        self.weight = Weight::of_blob(bytes.len());
        bytes
    }

    fn text(&mut self, text: Text<'_>) -> PyResult<Bound<'py, PyAny>> {
        let py = self.values.py();
        PyString::from_bytes(py, self.blob(text.as_bytes()))
            .map(Bound::into_any)
            .or_else(|_| PyBytes::new(py, text.as_bytes()).call_method1("decode", ("utf-8", "surrogatepass")))
    }

    fn value(&mut self, slot: Option<usize>) -> PyResult<Bound<'py, PyAny>> {
        let py = self.values.py();
        self.weight = Weight::SCALAR;
        Ok(match self.reader.item().map_err(malformed)? {
            Item::None => py.None().into_bound(py),
            Item::Ellipsis => py.Ellipsis().into_bound(py),
            Item::Bool(value) => value.into_bound_py_any(py)?,
            Item::Int(value) => value.into_bound_py_any(py)?,
            Item::BigInt { negative, magnitude } => self.big_int(negative, magnitude)?,
            Item::Float(value) => value.into_bound_py_any(py)?,
            Item::Complex(real, imag) => PyComplex::from_doubles(py, real, imag).into_any(),
            Item::Str(text) => self.text(text)?,
            Item::Bytes(bytes) => PyBytes::new(py, self.blob(bytes)).into_any(),
            Item::ByteArray(bytes) => PyByteArray::new(py, self.blob(bytes)).into_any(),
            Item::List(len) => self.list(len, slot)?,
            Item::Tuple(len) => PyTuple::new(py, self.items(len)?)?.into_any(),
            Item::Set(len) => {
                let set = PySet::empty(py)?;
                self.members(len, |key| set.add(key))?;
                set.into_any()
            }
            Item::FrozenSet(len) => {
                let mut set = PyFrozenSetBuilder::new(py)?;
                self.members(len, |key| set.add(key))?;
                set.finalize().into_any()
            }
            Item::Dict(len) => self.dict(len, slot)?,
            Item::Record(kind) => self.record(kind)?,
            Item::Define => {
                let slot = Some(self.slots.len());
                self.slots.push((py.Ellipsis().into_bound(py), Weight::SCALAR));
                self.value(slot).inspect(|value| self.fill(slot, value, self.weight))?
            }
            Item::Ref(slot) => {
                self.weight = self.slots[slot].1;
                self.slots[slot].0.clone()
            }
        })
    }
}
