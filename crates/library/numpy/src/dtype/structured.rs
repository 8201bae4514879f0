//! Dtypes with fields, and subarrays.

use montane_arrays::strided;

use super::parse::{call_internal, of_pair, parse, with_metadata};
use super::{Descriptor, Field, MAX_SIZE, Structure};
use crate::prelude::*;

impl Field {
    pub fn new(name: Ref<Str>, dtype: DType, offset: usize) -> Self {
        Self { name: Slot::new(name), title: None, dtype, offset }
    }

    /// The title, if it is one that the field can be looked up by.
    pub fn text_title(&self) -> Option<&Ref<Str>> {
        self.title.as_ref()?.downcast()
    }

    fn end(&self) -> usize {
        self.offset.saturating_add(self.dtype.size())
    }
}

impl DType {
    /// A structured type of `size` bytes, whose fields have their offsets.
    pub fn structured(fields: Vec<Field>, size: usize, is_aligned_struct: bool) -> PyResult<Self> {
        if fields.iter().any(|field| field.dtype.kind() == Kind::String) {
            return Err(type_error!(
                "numpy.dtypes.StringDType is not currently supported for structured dtype fields."
            ));
        }
        check_object_overlap(&fields)?;
        let alignment = if is_aligned_struct { strictest_alignment(&fields) } else { 1 };
        let structure = Structure::Fields(fields);
        Self::described(Descriptor { size, alignment, is_aligned_struct, structure, ..Descriptor::plain(Kind::Void) })
    }

    /// A structured type whose fields follow each other, whatever offsets they have now.
    pub fn packed(mut fields: Vec<Field>, align: bool) -> PyResult<Self> {
        lay_out(&mut fields, align);
        let size = least_size(&fields, align);
        Self::structured(fields, size, align)
    }

    /// A subarray, or `base` itself if the shape has no dimensions.
    pub fn repeated(base: Self, shape: &[usize]) -> PyResult<Self> {
        if shape.is_empty() {
            return Ok(base);
        }
        if base.kind() == Kind::String {
            return Err(type_error!("numpy.dtypes.StringDType is not currently supported within subarray dtypes."));
        }
        let size = strided::count(shape, base.size()).map(|count| count * base.size()).filter(|size| *size <= MAX_SIZE);
        let size = size.ok_or_else(|| {
            value_error!("invalid shape in fixed-type tuple: dtype size in bytes must fit into a C int.")
        })?;
        let (alignment, is_aligned_struct) = (base.alignment(), base.is_aligned_struct());
        let structure = Structure::Subarray(base, shape.to_vec());
        Self::described(Descriptor { size, alignment, is_aligned_struct, structure, ..Descriptor::plain(Kind::Void) })
    }

    /// The field that has this name or this title.
    pub fn field_named(&self, name: &Str) -> Option<&Field> {
        let is_it = |field: &&Field| {
            field.name.get().equals(name) || field.text_title().is_some_and(|title| title.equals(name))
        };
        self.fields()?.iter().find(is_it)
    }

    /// `dtype[["a", "b"]]`: those fields where they are, in an item of the same size.
    pub fn select_fields(&self, names: &[Value]) -> PyResult<Self> {
        let (mut fields, taken) = (Vec::new(), Dict::empty());
        for name in names {
            let found = name.downcast::<Str>().and_then(|text| Some((text, self.field_named(text)?)));
            let (name, field) = found.ok_or_else(|| PyErr::new(&exc::KEY_ERROR, name.clone()))?;
            if !field.name.get().equals(name) {
                return Err(error!(exc::KEY_ERROR, "cannot use field titles in multi-field index"));
            }
            if !claim(&taken, name)? {
                return Err(value_error!("duplicate field of name '{name}'"));
            }
            fields.push(field.clone());
        }
        let (size, is_aligned_struct, structure) = (self.size(), self.is_aligned_struct(), Structure::Fields(fields));
        Self::described(Descriptor { size, is_aligned_struct, structure, ..Descriptor::plain(Kind::Void) })
    }
}

/// Whether `name` was still free.
pub(super) fn claim(taken: &Dict, name: &Ref<Str>) -> PyResult<bool> {
    let before = taken.len();
    taken.set_name(name, Value::none()).map(|()| taken.len() > before)
}

fn claim_title(taken: &Dict, field: &Field) -> PyResult<()> {
    match field.text_title() {
        Some(title) if !claim(taken, title)? => Err(value_error!("title already used as a name or title.")),
        _ => Ok(()),
    }
}

fn strictest_alignment(fields: &[Field]) -> usize {
    fields.iter().map(|field| field.dtype.alignment()).max().unwrap_or(1)
}

fn rounded_up(size: usize, alignment: usize) -> usize {
    size.checked_next_multiple_of(alignment).unwrap_or(usize::MAX)
}

fn lay_out(fields: &mut [Field], align: bool) {
    let mut end = 0;
    for field in fields {
        field.offset = rounded_up(end, if align { field.dtype.alignment() } else { 1 });
        end = field.end();
    }
}

fn least_size(fields: &[Field], align: bool) -> usize {
    rounded_up(fields.iter().map(Field::end).max().unwrap_or(0), if align { strictest_alignment(fields) } else { 1 })
}

fn check_object_overlap(fields: &[Field]) -> PyResult<()> {
    let mut in_order: Vec<_> = fields.iter().filter(|field| field.dtype.size() > 0).collect();
    in_order.sort_by_key(|field| field.offset);
    let (mut end, mut objects_end) = (0, 0);
    for field in in_order {
        if field.offset < if field.dtype.has_objects() { end } else { objects_end } {
            return Err(type_error!("Cannot create a NumPy dtype with overlapping object fields"));
        }
        end = end.max(field.end());
        if field.dtype.has_objects() {
            objects_end = end;
        }
    }
    Ok(())
}

fn default_name(index: usize) -> Ref<Str> {
    Str::new(&format!("f{index}"))
}

/// From the formats of `"i4, f8"`.
pub(super) fn of_formats(vm: &mut Vm, formats: &Value, align: bool) -> PyResult<DType> {
    let formats = vm.collect(formats)?;
    let field = |(index, format)| Ok(Field::new(default_name(index), parse(vm, format, align)?, 0));
    DType::packed(formats.iter().enumerate().map(field).collect::<PyResult<_>>()?, align)
}

/// From `[(name, format), ((title, name), format, shape)]`.
pub(super) fn of_list(vm: &mut Vm, entries: &Value, align: bool) -> PyResult<DType> {
    let (mut fields, taken) = (Vec::new(), Dict::empty());
    for (index, entry) in vm.collect(entries)?.iter().enumerate() {
        vm.charge(1)?;
        let Some([label, format @ ..]) = entry.downcast::<Tuple>().map(|it| &it[..]).filter(|it| it.len() > 1) else {
            return Err(type_error!("Field elements must be 2- or 3-tuples, got '{}'", vm.repr(entry)?));
        };
        let (name, title) = name_and_title(label, index)?;
        let dtype = match format {
            [format] => parse(vm, format, align)?,
            [_, _] => of_pair(vm, format, align)?,
            _ => {
                return Err(type_error!(
                    "Field elements must be tuples with at most 3 elements, got '{}'",
                    vm.repr(entry)?
                ));
            }
        };
        if !claim(&taken, &name)? {
            return Err(value_error!("field {} occurs more than once", vm.repr(name.as_value())?));
        }
        let field = Field { title, ..Field::new(name, dtype, 0) };
        claim_title(&taken, &field)?;
        fields.add(field)?;
    }
    DType::packed(fields, align)
}

fn name_and_title(label: &Value, index: usize) -> PyResult<(Ref<Str>, Option<Value>)> {
    if let Some(name) = label.downcast::<Str>() {
        return Ok((if name.is_empty() { default_name(index) } else { name.clone() }, None));
    }
    let pair = label.downcast::<Tuple>();
    let pair = pair.ok_or_else(|| type_error!("First element of field tuple is neither a tuple nor str"))?;
    let [title, name] = &pair[..] else {
        let count = pair.len();
        return Err(type_error!("If a tuple, the first element of a field tuple must have two elements, not {count}"));
    };
    let name = name.downcast::<Str>().ok_or_else(|| type_error!("Field name must be a str"))?;
    let name = [Some(name), title.downcast()].into_iter().flatten().find(|name| !name.is_empty());
    Ok((name.ok_or_else(|| type_error!("Field titles must be non-empty strings"))?.clone(), Some(title.clone())))
}

fn entry(vm: &mut Vm, mapping: &Value, key: &Ref<Str>) -> PyResult<Option<Value>> {
    match vm.get_item(mapping, key.as_value()) {
        Err(error) if error.is(&exc::KEY_ERROR) => Ok(None),
        outcome => outcome.map(Some),
    }
}

/// The first `count` items of one of the lists in a mapping.
fn column(vm: &mut Vm, list: &Value, count: usize) -> PyResult<Vec<Value>> {
    if vm.len(list)? < count {
        return Err(value_error!("'names', 'formats', 'offsets', and 'titles' dict entries must have the same length"));
    }
    (0..count).map(|index| vm.charge(1).and_then(|()| vm.get_item(list, &index.into()))).collect()
}

/// From `{"names": [...], "formats": [...]}`, or from `{name: (format, offset)}`.
pub(super) fn of_mapping(vm: &mut Vm, spec: &Value, align: bool) -> PyResult<DType> {
    let (Some(names), Some(formats)) = (entry(vm, spec, s!("names"))?, entry(vm, spec, s!("formats"))?) else {
        let dtype = call_internal(vm, s!("_usefields"), &[spec.clone(), align.into()])?;
        return DType::parse(vm, &dtype);
    };
    let is_aligned = entry(vm, spec, s!("aligned"))?.map_or(Some(false), |flag| flag.as_bool()).ok_or_else(|| {
        value_error!("NumPy dtype descriptor includes 'aligned' entry, but its value is neither True nor False")
    })?;
    let align = align || is_aligned;
    let titles = entry(vm, spec, s!("titles"))?;
    let mut fields = named_fields(vm, [&names, &formats], titles.as_ref(), align)?;
    match entry(vm, spec, s!("offsets"))? {
        Some(offsets) => place(vm, &mut fields, &offsets, align)?,
        None => lay_out(&mut fields, align),
    }
    let size = match entry(vm, spec, s!("itemsize"))? {
        Some(size) => checked_size(vm.to_i64(&size)?, &fields, align)?,
        None => least_size(&fields, align),
    };
    let dtype = DType::structured(fields, size, align)?;
    match entry(vm, spec, s!("metadata"))?.as_ref().and_then(Value::downcast::<Dict>) {
        Some(metadata) => with_metadata(vm, &dtype, metadata),
        None => Ok(dtype),
    }
}

fn named_fields(
    vm: &mut Vm,
    [names, formats]: [&Value; 2],
    titles: Option<&Value>,
    align: bool,
) -> PyResult<Vec<Field>> {
    let count = vm.len(names)?;
    let titles = titles.map(|titles| column(vm, titles, count)).transpose()?.unwrap_or_default();
    let (mut fields, taken) = (Vec::new(), Dict::empty());
    for (index, (format, name)) in column(vm, formats, count)?.iter().zip(column(vm, names, count)?).enumerate() {
        let name = name.into_ref::<Str>().map_err(|_| value_error!("field names must be strings"))?;
        if !claim(&taken, &name)? {
            return Err(value_error!("name already used as a name or title"));
        }
        let title = titles.get(index).filter(|title| !title.is_none()).cloned();
        let field = Field { title, ..Field::new(name, parse(vm, format, align)?, 0) };
        claim_title(&taken, &field)?;
        fields.add(field)?;
    }
    Ok(fields)
}

fn place(vm: &mut Vm, fields: &mut [Field], offsets: &Value, align: bool) -> PyResult<()> {
    for (offset, field) in column(vm, offsets, fields.len())?.iter().zip(fields) {
        let (offset, alignment) = (vm.to_i64(offset)?, field.dtype.alignment());
        field.offset = usize::try_from(offset).map_err(|_| value_error!("offset {offset} cannot be negative"))?;
        if align && !field.offset.is_multiple_of(alignment) {
            return Err(value_error!(
                "offset {offset} for NumPy dtype with fields is not divisible by the field alignment {alignment} with \
                 align=True"
            ));
        }
    }
    Ok(())
}

fn checked_size(wanted: i64, fields: &[Field], align: bool) -> PyResult<usize> {
    let (least, alignment) = (least_size(fields, align), strictest_alignment(fields));
    let size = usize::try_from(wanted).ok().filter(|size| *size >= least).ok_or_else(|| {
        value_error!("NumPy dtype descriptor requires {least} bytes, cannot override to smaller itemsize of {wanted}")
    })?;
    if align && !size.is_multiple_of(alignment) {
        return Err(value_error!(
            "NumPy dtype descriptor requires alignment of {alignment} bytes, which is not divisible into the specified \
             itemsize {size}"
        ));
    }
    Ok(size)
}
