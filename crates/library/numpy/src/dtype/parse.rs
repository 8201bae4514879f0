//! The ways of spelling a dtype, but for lists and dicts of fields.

use montane_arrays::datetime::Unit;
use montane_vm::prelude::mapping::MappingProxy;

use super::{DTYPE, Descriptor, MAX_SIZE, classes, registry, structured};
use crate::arguments::Integers;
use crate::prelude::*;
use crate::{datetime, scalar};

/// Calls one of the helpers that numpy's Python has for its core.
pub(crate) fn call_internal(vm: &mut Vm, name: &Ref<Str>, args: &[Value]) -> PyResult<Value> {
    let function = vm.import_attr("numpy._core._internal", name)?;
    vm.call(&function, args)
}

impl DType {
    /// `np.dtype(value)`
    #[inline]
    pub fn parse(vm: &mut Vm, value: &Value) -> PyResult<Self> {
        Self::of_object(value).map_or_else(|| parse(vm, value, false), Ok)
    }

    /// A `dtype=` argument. It may also be a DType class, which leaves the size or the unit open.
    #[inline]
    pub fn requested(vm: &mut Vm, value: &Value) -> PyResult<Self> {
        match value.downcast::<Type>() {
            Some(class) if class.is(&DTYPE) => Err(type_error!("Cannot convert np.dtype into a dtype.")),
            Some(class) if class.is_subclass(&DTYPE) => classes::kind_of_class(value)
                .map(Self::plain)
                .ok_or_else(|| type_error!("{} is abstract: name one of its dtypes", class.message_name())),
            _ => Self::parse(vm, value),
        }
    }
}

pub(super) fn parse(vm: &mut Vm, value: &Value, align: bool) -> PyResult<DType> {
    if let Some(dtype) = DType::of_object(value) {
        Ok(dtype)
    } else if value.is_none() {
        Ok(Kind::Float64.into())
    } else if let Some(class) = value.downcast::<Type>() {
        of_class(vm, class)
    } else if let Some(text) = value.downcast::<Str>() {
        of_text(vm, text, align)
    } else if let Some(bytes) = value.downcast::<Bytes>() {
        let text = str::from_utf8(bytes).map_err(|_| type_error!("data type not understood"))?;
        of_text(vm, &new_str(text.as_bytes())?, align)
    } else if let Some(pair) = value.downcast::<Tuple>() {
        vm.guard_stack(|vm| of_pair(vm, pair, align))
    } else if value.downcast::<List>().is_some() {
        vm.guard_stack(|vm| structured::of_list(vm, value, align))
    } else if value.downcast::<Dict>().is_some() || value.downcast::<MappingProxy>().is_some() {
        vm.guard_stack(|vm| structured::of_mapping(vm, value, align))
    } else if value.downcast::<NdArray>().is_some() {
        Err(type_error!("Cannot construct a dtype from an array"))
    } else if let Some(dtype) = of_attribute(vm, value)? {
        Ok(dtype)
    } else {
        Err(type_error!("Cannot interpret '{}' as a data type", vm.repr(value)?))
    }
}

fn of_class(vm: &mut Vm, class: &Ref<Type>) -> PyResult<DType> {
    let builtins: [(&Ref<Type>, _); 8] = [
        (&FLOAT, Kind::Float64),
        (&INT, Kind::Int64),
        (&BOOL, Kind::Bool),
        (&OBJECT, Kind::Object),
        (&STR, Kind::Unicode),
        (&COMPLEX, Kind::Complex128),
        (&BYTES, Kind::Bytes),
        (&MEMORYVIEW, Kind::Void),
    ];
    let builtin = builtins.into_iter().find(|(builtin, _)| builtin.is(class)).map(|(_, kind)| kind);
    let scalars = || Kind::ALL.into_iter().filter(|kind| *kind != Kind::String);
    if let Some(kind) = builtin.or_else(|| scalars().find(|kind| scalar::class_of(*kind).is(class))) {
        return Ok(kind.into());
    }
    match scalars().find(|kind| class.is_subclass(scalar::class_of(*kind))) {
        Some(Kind::Void) => {
            let model = of_attribute(vm, class.as_value())?.filter(|dtype| dtype.kind() == Kind::Void);
            DType::described(Descriptor { class: Some(class.clone()), ..model.unwrap_or(Kind::Void.into()).draft() })
        }
        Some(kind) => Ok(kind.into()),
        None if class.is_subclass(&scalar::GENERIC) => Err(abstract_class(class)),
        None => Ok(of_attribute(vm, class.as_value())?.unwrap_or(Kind::Object.into())),
    }
}

fn abstract_class(class: &Ref<Type>) -> PyErr {
    let message = match class.builtin_name().and_then(|name| name.strip_prefix("numpy.")) {
        Some("number" | "inexact" | "floating") => "`np.inexact` or `np.floating` to a dtype not allowed",
        Some("integer" | "signedinteger") => "'np.integer' or 'np.signedinteger' to a dtype is not allowed",
        Some("unsignedinteger") => "`np.unsignedinteger` to a dtype is not allowed",
        Some("complexfloating") => "`np.complex` to a dtype is not allowed.",
        Some("character") => "`np.character` to a dtype is not allowed",
        _ => "`np.generic` to a dtype is not allowed.",
    };
    type_error!("Converting {message}")
}

fn of_attribute(vm: &mut Vm, value: &Value) -> PyResult<Option<DType>> {
    for name in [s!("__numpy_dtype__"), s!("dtype")] {
        let Some(found) = vm.find_attr(value, name)? else { continue };
        let is_for_instances = value.downcast::<Type>().is_some() && found.class().lookup(s!("__get__")).is_some();
        return match DType::of_object(&found) {
            None if !is_for_instances => {
                let (value, found) = (vm.repr(value)?, vm.repr(&found)?);
                Err(value_error!("Could not convert {value} to a NumPy dtype (via `.{name}` value {found})."))
            }
            dtype => Ok(dtype),
        };
    }
    Ok(None)
}

/// Whether it has several formats, or a shape before its format.
fn is_compound(text: &[u8]) -> bool {
    let bare = if matches!(text.first(), Some(b'<' | b'>' | b'=' | b'|')) { &text[1..] } else { text };
    let mut brackets = 0;
    let mut separates = |byte: &u8| {
        brackets += i64::from(*byte == b'[') - i64::from(*byte == b']');
        *byte == b',' && brackets == 0
    };
    bare.first().is_some_and(u8::is_ascii_digit) || bare.starts_with(b"()") || text.iter().any(&mut separates)
}

fn of_text(vm: &mut Vm, text: &Ref<Str>, align: bool) -> PyResult<DType> {
    if is_compound(text.as_bytes()) {
        let parts = call_internal(vm, s!("_commastring"), &[text.into()])?;
        return match parts.downcast::<List>() {
            Some(_) => structured::of_formats(vm, &parts, align),
            None => vm.guard_stack(|vm| parse(vm, &parts, align)),
        };
    }
    let spelling = text.as_str().unwrap_or_default();
    if let Some(dtype) = of_code(spelling.strip_prefix(['<', '>', '=', '|']).unwrap_or(spelling))? {
        let is_swapped = spelling.starts_with('>') && dtype.kind().has_byte_order();
        return if is_swapped { DType::described(Descriptor { swapped: true, ..dtype.draft() }) } else { Ok(dtype) };
    }
    match registry::class_named(vm, text) {
        Some(class) => vm.guard_stack(|vm| parse(vm, &class, align)),
        None if ["int0", "uint0", "void0", "object0", "str0", "bytes0", "bool8"].contains(&spelling) => {
            Err(type_error!("Alias '{spelling}' was removed in NumPy 2.0. Use a name without a digit at the end."))
        }
        None => Err(type_error!("data type {} not understood", vm.repr(text.as_value())?)),
    }
}

/// A type's character, or its family and its size, or a datetime with its unit.
fn of_code(text: &str) -> PyResult<Option<DType>> {
    let times = [
        ("M8", Kind::Datetime),
        ("m8", Kind::Timedelta),
        ("datetime64", Kind::Datetime),
        ("timedelta64", Kind::Timedelta),
    ];
    if let Some((suffix, kind)) = times.into_iter().find_map(|(name, kind)| Some((text.strip_prefix(name)?, kind))) {
        return DType::time(kind, Unit::parse_suffix(suffix).map_err(datetime::error)?).map(Some);
    }
    let (code, size) = match *text.as_bytes() {
        [b'c'] => {
            let character = Descriptor { size: 1, is_character: true, ..Descriptor::plain(Kind::Bytes) };
            return DType::described(character).map(Some);
        }
        [b'p' | b'n'] => return Ok(Some(Kind::Int64.into())),
        [b'P' | b'N'] => return Ok(Some(Kind::UInt64.into())),
        [b'T'] => return DType::strings(None, true).map(Some),
        [number @ ..24] => return Ok(Some(Kind::ALL[usize::from(number)].into())),
        [code] => return Ok(Kind::from_code(code).map(DType::plain)),
        [code @ ..128, ..] if let Ok(size) = text[1..].trim_ascii_start().parse::<usize>() => (code, size),
        _ => return Ok(None),
    };
    let fits = |kind: &Kind| match kind {
        Kind::Object => size == 4 || size == 8,
        _ if kind.is_flexible() => size <= MAX_SIZE / kind.alignment(),
        _ => kind.is_number() && kind.size() == size,
    };
    let kind = Kind::ALL.into_iter().find(|kind| kind.family() == code && fits(kind));
    kind.map(|kind| if kind.is_flexible() { DType::text_of(kind, size) } else { Ok(kind.into()) }).transpose()
}

/// A type with another one laid over it, with its size, with more metadata or with a shape.
pub(super) fn of_pair(vm: &mut Vm, pair: &[Value], align: bool) -> PyResult<DType> {
    let [base, detail] = pair else { return Err(type_error!("Tuple must have size 2, but has size {}", pair.len())) };
    let base = parse(vm, base, align)?;
    let is_shape = detail.is_int()
        || detail.downcast::<Tuple>().is_some_and(|items| items.iter().all(|item| vm.has_index(item)))
        || scalar::dtype_of(detail).is_some();
    match (!is_shape).then(|| parse(vm, detail, false)) {
        Some(Ok(overlay)) => return overlaid(&base, &overlay),
        Some(Err(error)) if vm.is_aborting() => return Err(error),
        _ => {}
    }
    if base.is_unsized() {
        let size =
            vm.to_i64(detail).ok().and_then(|width| usize::try_from(width).ok()?.checked_mul(base.kind().alignment()));
        let size = size.filter(|size| *size <= MAX_SIZE);
        let size = size.ok_or_else(|| value_error!("invalid itemsize in generic type tuple"))?;
        return DType::described(Descriptor { size, ..base.draft() });
    }
    if let Some(more) = detail.downcast::<Dict>().filter(|_| base.metadata().is_some()) {
        return with_metadata(vm, &base, more);
    }
    let lengths = match Integers::of(vm, detail) {
        Err(_) if !vm.is_aborting() => return Err(value_error!("invalid shape in fixed-type tuple.")),
        outcome => outcome?,
    };
    let shape = lengths.shape();
    DType::repeated(
        base,
        &shape.map_err(|_| value_error!("invalid shape in fixed-type tuple: dimension smaller then zero."))?,
    )
}

/// `base`, with the fields and the metadata of `overlay`.
fn overlaid(base: &DType, overlay: &DType) -> PyResult<DType> {
    let mut new = base.draft();
    let is_named_object =
        base.kind() == Kind::Object && matches!(overlay.fields(), Some([only]) if only.dtype.kind() == Kind::Object);
    if base.is_unsized() {
        new.size = overlay.size();
    } else if base.size() != overlay.size() {
        return Err(value_error!("mismatch in size of old and new data-descriptor"));
    } else if (base.has_objects() || overlay.has_objects()) && !is_named_object {
        return Err(value_error!(
            "dtypes of the form (old_dtype, new_dtype) containing the object dtype are not supported"
        ));
    }
    if overlay.fields().is_some() {
        new.structure = overlay.draft().structure;
        new.is_aligned_struct = overlay.is_aligned_struct();
        if base.kind() == Kind::Void {
            new.alignment = overlay.alignment();
        }
    }
    new.metadata = overlay.metadata().cloned().or(new.metadata);
    DType::described(new)
}

/// Entries that the dtype has already are kept.
pub(super) fn with_metadata(vm: &mut Vm, dtype: &DType, more: &Dict) -> PyResult<DType> {
    if dtype.kind() == Kind::String {
        return Err(type_error!("cannot attach metadata to new style DType"));
    }
    let metadata = Dict::empty();
    let own = dtype.metadata().map(|own| &**own);
    // Merging its own entries first gives them their place, and merging them last their values.
    own.into_iter().chain([more]).chain(own).try_for_each(|entries| metadata.merge(vm, entries))?;
    DType::described(Descriptor { metadata: Some(metadata), ..dtype.draft() })
}
