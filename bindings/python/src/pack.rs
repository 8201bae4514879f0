//! Python objects to [`Packed`].

use crate::errors::monty_error;
use montane_types::packed::{MAX_DEPTH, Seen};
use montane_types::{Kind, Packed, Writer};
use pyo3::exceptions::{PyException, PyRuntimeError, PyTypeError, PyValueError};
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{
    PyBool, PyByteArray, PyBytes, PyComplex, PyDict, PyFloat, PyFrozenSet, PyInt, PyList, PySet, PyString, PyTuple,
};

/// How many steps of the way to a refused value its error shows.
const SHOWN_STEPS: usize = 12;

/// Encodes `value`, which an error calls `root`. `values.export` takes apart the types that are not met here.
pub fn pack(values: &Bound<'_, PyAny>, value: &Bound<'_, PyAny>, root: &str) -> PyResult<Packed> {
    if value.is_none() {
        return Ok(Packed::NONE);
    }
    let mut packer =
        Packer { values: values.clone(), writer: Writer::new(), open: Vec::new(), kept: Vec::new(), way: Vec::new() };
    match packer.value(value, true) {
        Ok(()) => Ok(packer.writer.finish()),
        Err(cause) if cause.is_instance_of::<PyException>(values.py()) => {
            let mut place: String = packer.way.iter().rev().take(SHOWN_STEPS).map(String::as_str).collect();
            place += if packer.way.len() > SHOWN_STEPS { "..." } else { "" };
            let message = format!("cannot pass {root}{place} to the sandbox: {}", cause.value(values.py()));
            Err(monty_error(values.py(), "conversion_error", (message, cause.into_value(values.py()))))
        }
        Err(interrupt) => Err(interrupt),
    }
}

struct Packer<'py> {
    values: Bound<'py, PyAny>,
    writer: Writer,
    /// The addresses of the containers that are being written.
    open: Vec<usize>,
    /// The shared objects, whose addresses must not be reused.
    kept: Vec<Bound<'py, PyAny>>,
    /// After an error, the subscripts that lead to it, innermost first.
    way: Vec<String>,
}

fn changed_size() -> PyErr {
    PyRuntimeError::new_err("a container changed size while it was being copied")
}

impl<'py> Packer<'py> {
    /// Whether a reference to an earlier occurrence was written in place of `value`.
    fn written_before(&mut self, value: &Bound<'py, PyAny>, shared: bool) -> bool {
        if !shared {
            return false;
        }
        let before = self.writer.share(value.as_ptr() as usize) == Seen::Before;
        if !before {
            self.kept.push(value.clone());
        }
        before
    }

    fn child(&mut self, value: &Bound<'py, PyAny>) -> PyResult<()> {
        // An object that only its container and this iteration refer to cannot occur again.
        #[expect(unsafe_code)]
        // SAFETY: `value` is a live object, and the thread is attached.
        let references = unsafe { pyo3::ffi::Py_REFCNT(value.as_ptr()) };
        self.value(value, references > 2)
    }

    fn value(&mut self, value: &Bound<'py, PyAny>, shared: bool) -> PyResult<()> {
        if let Ok(text) = value.cast_exact::<PyString>() {
            if !self.written_before(value, shared) {
                self.text(text)?;
            }
        } else if value.is_exact_instance_of::<PyInt>() {
            match value.extract() {
                Ok(small) => self.writer.int(small),
                Err(_) => self.big_int(value)?,
            }
        } else if let Ok(float) = value.cast_exact::<PyFloat>() {
            self.writer.float(float.value());
        } else if let Ok(flag) = value.cast_exact::<PyBool>() {
            self.writer.bool(flag.is_true());
        } else if value.is_none() {
            self.writer.none();
        } else if !self.written_before(value, shared) {
            self.open.push(value.as_ptr() as usize);
            self.compound(value)?;
            self.open.pop();
        } else if self.open.contains(&(value.as_ptr() as usize)) {
            return Err(PyValueError::new_err("it contains itself"));
        }
        Ok(())
    }

    fn text(&mut self, text: &Bound<'py, PyString>) -> PyResult<()> {
        match text.to_str() {
            Ok(text) => self.writer.str(text),
            Err(_) => self.writer.text(text.call_method1("encode", ("utf-8", "surrogatepass"))?.extract()?),
        }
        Ok(())
    }

    fn big_int(&mut self, value: &Bound<'py, PyAny>) -> PyResult<()> {
        let size = value.call_method0("bit_length")?.extract::<usize>()?.div_ceil(8);
        let magnitude = value.abs()?.call_method1("to_bytes", (size, "little"))?;
        self.writer.big_int(value.lt(0)?, magnitude.extract()?);
        Ok(())
    }

    fn compound(&mut self, value: &Bound<'py, PyAny>) -> PyResult<()> {
        if self.open.len() > MAX_DEPTH {
            return Err(PyValueError::new_err(format!("it is nested more than {MAX_DEPTH} levels deep")));
        }
        if let Ok(dict) = value.cast_exact::<PyDict>() {
            return self.dict(dict);
        } else if let Ok(list) = value.cast_exact::<PyList>() {
            return self.items(Writer::list, list.iter());
        } else if let Ok(tuple) = value.cast_exact::<PyTuple>() {
            return self.items(Writer::tuple, tuple.iter());
        } else if let Ok(set) = value.cast_exact::<PySet>() {
            return self.items(Writer::set, set.iter().collect::<Vec<_>>().into_iter());
        } else if let Ok(set) = value.cast_exact::<PyFrozenSet>() {
            return self.items(Writer::frozen_set, set.iter());
        } else if let Ok(bytes) = value.cast_exact::<PyBytes>() {
            self.writer.bytes(bytes.as_bytes());
        } else if let Ok(bytes) = value.cast_exact::<PyByteArray>() {
            #[expect(unsafe_code)]
            // SAFETY: no Python code runs, and so nothing resizes it, while it is copied.
            self.writer.byte_array(unsafe { bytes.as_bytes() });
        } else if let Ok(complex) = value.cast_exact::<PyComplex>() {
            self.writer.complex(complex.real(), complex.imag());
        } else if value.is(value.py().Ellipsis()) {
            self.writer.ellipsis();
        } else {
            return self.exported(value);
        }
        Ok(())
    }

    fn items(
        &mut self,
        header: fn(&mut Writer, usize),
        mut items: impl ExactSizeIterator<Item = Bound<'py, PyAny>>,
    ) -> PyResult<()> {
        let len = items.len();
        header(&mut self.writer, len);
        for index in 0..len {
            let item = items.next().ok_or_else(changed_size)?;
            self.child(&item).inspect_err(|_| self.way.push(format!("[{index}]")))?;
        }
        Ok(())
    }

    fn dict(&mut self, dict: &Bound<'py, PyDict>) -> PyResult<()> {
        let (len, mut pairs) = (dict.len(), dict.iter());
        self.writer.dict(len);
        for _ in 0..len {
            let (key, value) = (dict.len() == len).then(|| pairs.next()).flatten().ok_or_else(changed_size)?;
            self.child(&key).inspect_err(|_| self.way.push(".keys()".to_owned()))?;
            self.child(&value).inspect_err(|_| self.way.push(format!("[{key:?}]")))?;
        }
        Ok(())
    }

    /// `export` gives the name of a [`Kind`] and its fields, or `None` and a plain value to write in its place.
    fn exported(&mut self, value: &Bound<'py, PyAny>) -> PyResult<()> {
        let exporters = self.values.getattr(intern!(value.py(), "exporters"))?.cast_into::<PyDict>()?;
        let exported = match exporters.get_item(value.get_type())? {
            Some(export) => export.call1((value,))?,
            None => self.values.call_method1(intern!(value.py(), "export"), (value,))?,
        };
        let (name, fields): (Option<Bound<'py, PyString>>, Bound<'py, PyAny>) = exported.extract()?;
        let Some(name) = name else { return self.value(&fields, false) };
        let fields = fields.cast_into::<PyTuple>()?;
        let kind = Kind::from_name(name.to_str()?).filter(|kind| kind.fields().len() == fields.len());
        let kind = kind.ok_or_else(|| PyTypeError::new_err(format!("{name} with these fields is not a record")))?;
        self.writer.record(kind);
        for (field, name) in fields.iter().zip(kind.fields()) {
            self.child(&field).inspect_err(|_| self.way.push(format!(".{name}")))?;
        }
        Ok(())
    }
}
