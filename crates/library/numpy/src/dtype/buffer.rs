//! The formats in which buffers describe their items (PEP 3118).

use std::fmt::Write;

use super::{Field, call_internal};
use crate::prelude::*;

struct Format {
    text: String,
    /// The mark of byte order and alignment that is in force.
    mark: char,
    /// Of the next byte, within the whole item.
    offset: usize,
    item_size: usize,
}

impl Format {
    fn write(&mut self, vm: &mut Vm, dtype: &DType) -> PyResult<()> {
        vm.charge(1)?;
        let start = self.offset;
        if let Some((base, shape)) = dtype.subarray() {
            self.text += &format!("({})", shape.iter().map(usize::to_string).collect::<Vec<_>>().join(","));
            self.write(vm, base)?;
            self.offset = start + (self.offset - start) * shape.iter().product::<usize>();
        } else if let Some(fields) = dtype.fields() {
            self.text += "T{";
            fields.iter().try_for_each(|field| self.write_field(vm, field, start))?;
            self.text += "}";
        } else {
            self.write_plain(dtype)?;
            self.offset += dtype.size();
        }
        Ok(())
    }

    fn write_field(&mut self, vm: &mut Vm, field: &Field, start: usize) -> PyResult<()> {
        let padding = (start + field.offset).checked_sub(self.offset).ok_or_else(|| {
            value_error!(
                "dtypes with overlapping or out-of-order fields are not representable as buffers. Consider reordering \
                 the fields."
            )
        })?;
        let name = field.name.get();
        if name.as_bytes().contains(&b':') {
            return Err(value_error!("':' is not an allowed character in buffer field names"));
        }
        reserve(self.text.len() + padding + name.byte_len())?;
        self.text.extend(std::iter::repeat_n('x', padding));
        self.offset += padding;
        self.write(vm, &field.dtype)?;
        _ = write!(self.text, ":{name}:");
        Ok(())
    }

    fn write_plain(&mut self, dtype: &DType) -> PyResult<()> {
        let kind = dtype.kind();
        let is_aligned = [self.offset, self.item_size].iter().all(|bytes| bytes.is_multiple_of(dtype.alignment()));
        let mark = match dtype.order_sign() {
            b'|' => self.mark,
            b'>' => '>',
            _ if is_aligned => '@',
            _ => '=',
        };
        if std::mem::replace(&mut self.mark, mark) != mark {
            self.text.push(mark);
        }
        let code = char::from(kind.canonical().code());
        _ = match kind {
            Kind::Datetime | Kind::Timedelta => return Err(value_error!("cannot include dtype '{code}' in a buffer")),
            Kind::String => return Err(value_error!("cannot include dtype 'numpy.dtypes.StringDType' in a buffer")),
            Kind::Bytes => write!(self.text, "{}s", dtype.width()),
            Kind::Unicode => write!(self.text, "{}w", dtype.width()),
            Kind::Void => write!(self.text, "{}x", dtype.width()),
            Kind::Int64 if mark != '@' => write!(self.text, "q"),
            Kind::UInt64 if mark != '@' => write!(self.text, "Q"),
            _ if kind.is_complex() => write!(self.text, "Z{}", code.to_ascii_lowercase()),
            _ if kind.is_integer() => write!(self.text, "{}", char::from(kind.code())),
            _ => write!(self.text, "{code}"),
        };
        Ok(())
    }
}

impl DType {
    /// The `format` of a memoryview of such items.
    pub fn buffer_format(&self, vm: &mut Vm) -> PyResult<Ref<Str>> {
        let mut format = Format { text: String::new(), mark: '@', offset: 0, item_size: self.size() };
        format.write(vm, self)?;
        new_str(format.text.as_bytes())
    }

    /// The dtype of a buffer's items.
    pub fn of_buffer_format(vm: &mut Vm, format: &Ref<Str>, item_size: usize) -> PyResult<Self> {
        let plain = if let [code] = *format.as_bytes() { Kind::from_code(code) } else { None };
        let dtype = match plain.filter(|kind| kind.is_number()) {
            Some(kind) => kind.into(),
            None => match call_internal(vm, s!("_dtype_from_pep3118"), &[format.into()]) {
                Ok(dtype) => Self::parse(vm, &dtype)?,
                Err(cause) if vm.is_aborting() => return Err(cause),
                Err(cause) => {
                    return Err(
                        value_error!("'{format}' is not a valid PEP 3118 buffer format string").caused_by(cause)
                    );
                }
            },
        };
        if dtype.size() != item_size {
            let (code, size) = (char::from(dtype.kind().code()), dtype.size());
            return Err(runtime_error!(
                "Item size {item_size} for PEP 3118 buffer format string {format} does not match the dtype {code} item \
                 size {size}."
            ));
        }
        Ok(dtype)
    }
}
