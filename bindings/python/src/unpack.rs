//! [`Packed`] to Python objects.

use crate::errors::monty_error;
use montane_types::packed::Text;
use montane_types::{Item, Packed, PackedError, Reader};
use pyo3::exceptions::{PyException, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyComplex, PyDict, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple};
use pyo3::{IntoPyObjectExt, intern};

/// Decodes a value from the worker. `values.restore` builds the records.
pub fn unpack<'py>(values: &Bound<'py, PyAny>, packed: &Packed) -> PyResult<Bound<'py, PyAny>> {
    let py = values.py();
    let mut unpacker = Unpacker { values, reader: packed.reader(), slots: Vec::new() };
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
    slots: Vec<Bound<'py, PyAny>>,
}

impl<'py> Unpacker<'_, 'py> {
    fn fill(&mut self, slot: Option<usize>, value: &Bound<'py, PyAny>) {
        if let Some(slot) = slot {
            self.slots[slot] = value.clone();
        }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> PyResult<T>) -> PyResult<T> {
        self.reader.enter().map_err(malformed)?;
        read(self).inspect(|_| self.reader.leave())
    }

    fn items(&mut self, len: usize) -> PyResult<Vec<Bound<'py, PyAny>>> {
        self.nested(|this| {
            let mut items = Vec::with_capacity(len);
            for _ in 0..len {
                items.push(this.value(None)?);
            }
            Ok(items)
        })
    }

    fn text(&self, text: Text<'_>) -> PyResult<Bound<'py, PyAny>> {
        let py = self.values.py();
        PyString::from_bytes(py, text.as_bytes())
            .map(Bound::into_any)
            .or_else(|_| PyBytes::new(py, text.as_bytes()).call_method1("decode", ("utf-8", "surrogatepass")))
    }

    fn value(&mut self, slot: Option<usize>) -> PyResult<Bound<'py, PyAny>> {
        let py = self.values.py();
        Ok(match self.reader.item().map_err(malformed)? {
            Item::None => py.None().into_bound(py),
            Item::Ellipsis => py.Ellipsis().into_bound(py),
            Item::Bool(value) => value.into_bound_py_any(py)?,
            Item::Int(value) => value.into_bound_py_any(py)?,
            Item::BigInt { negative, magnitude } => {
                let value = py.get_type::<PyInt>().call_method1("from_bytes", (magnitude, "little"))?;
                if negative { value.neg()? } else { value }
            }
            Item::Float(value) => value.into_bound_py_any(py)?,
            Item::Complex(real, imag) => PyComplex::from_doubles(py, real, imag).into_any(),
            Item::Str(text) => self.text(text)?,
            Item::Bytes(bytes) => PyBytes::new(py, bytes).into_any(),
            Item::ByteArray(bytes) => PyByteArray::new(py, bytes).into_any(),
            Item::List(len) if slot.is_none() => PyList::new(py, self.items(len)?)?.into_any(),
            Item::List(len) => {
                let list = PyList::empty(py);
                self.fill(slot, &list);
                self.nested(|this| (0..len).try_for_each(|_| list.append(this.value(None)?)))?;
                list.into_any()
            }
            Item::Tuple(len) => PyTuple::new(py, self.items(len)?)?.into_any(),
            Item::Set(len) => PySet::new(py, self.items(len)?)?.into_any(),
            Item::FrozenSet(len) => PyFrozenSet::new(py, self.items(len)?)?.into_any(),
            Item::Dict(len) => {
                let dict = PyDict::new(py);
                self.fill(slot, &dict);
                self.nested(|this| (0..len).try_for_each(|_| dict.set_item(this.value(None)?, this.value(None)?)))?;
                dict.into_any()
            }
            Item::Record(kind) => {
                let fields = self.items(kind.fields().len())?;
                self.values.call_method1(intern!(py, "restore"), (kind.name(), fields))?
            }
            Item::Define => {
                let slot = Some(self.slots.len());
                self.slots.push(py.Ellipsis().into_bound(py));
                self.value(slot).inspect(|value| self.fill(slot, value))?
            }
            Item::Ref(slot) => self.slots[slot].clone(),
        })
    }
}
