//! The attributes and methods of `np.dtype`.

use montane_vm::prelude::mapping::MappingProxy;
use montane_vm::prelude::objects::GenericAlias;

use super::parse::{call_internal, parse, with_metadata};
use super::structured::claim;
use super::{ByteOrder, DTYPE, Descriptor, Field, classes};
use crate::prelude::*;

type This = Ref<Descriptor>;

fn of(this: &This) -> DType {
    DType::of_descriptor(this)
}

impl DType {
    /// `dtype.flags`
    pub(super) fn flags(&self) -> i64 {
        const INHERITED: i64 = 0b1_1011;
        const NEEDS_PYTHON: i64 = 16;
        let own = match (self.kind, self.fields(), self.subarray()) {
            (Kind::Object, ..) => 63,
            (Kind::String, ..) => 107,
            (Kind::Unicode, ..) => 8,
            (Kind::Void, Some(fields), _) => {
                fields.iter().fold(NEEDS_PYTHON, |flags, field| flags | field.dtype.flags() & INHERITED)
            }
            (_, _, Some((base, _))) => base.flags(),
            _ => 0,
        };
        own | i64::from(self.is_aligned_struct()) << 7
    }

    /// `dtype.names`
    pub fn names(&self) -> PyResult<Option<Ref<Tuple>>> {
        self.fields().map(|fields| Tuple::from_items(fields.iter().map(|field| field.name.get()))).transpose()
    }

    /// What `dtype.fields` shows.
    pub(super) fn field_table(&self, vm: &mut Vm) -> PyResult<Option<Ref<Dict>>> {
        let Some(fields) = self.fields() else { return Ok(None) };
        vm.charge(fields.len())?;
        let table = Dict::empty();
        for field in fields {
            let entry = match (field.dtype.object(vm)?, field.title.clone()) {
                (dtype, Some(title)) => tuple![dtype, field.offset, title],
                (dtype, None) => tuple![dtype, field.offset],
            };
            [Some(&field.name.get()), field.text_title()]
                .into_iter()
                .flatten()
                .try_for_each(|key| table.set_name(key, &entry))?;
        }
        Ok(Some(table))
    }

    /// `dtype.subdtype`
    pub(super) fn subarray_pair(&self, vm: &mut Vm) -> PyResult<Option<Ref<Tuple>>> {
        let pair =
            |(base, shape): (&Self, &[usize])| Ok(tuple![base.object(vm)?, Tuple::from_items(shape.iter().copied())?]);
        self.subarray().map(pair).transpose()
    }

    /// `dtype.name`
    pub fn name(&self) -> Ref<Str> {
        let stem = match self.kind {
            Kind::Void => self.scalar_class().name(),
            kind => kind.name().clone(),
        };
        match self.kind {
            Kind::Datetime | Kind::Timedelta => Str::new(&format!("{stem}{}", self.unit())),
            kind if kind.is_number() || kind == Kind::Object || self.size() == 0 => stem,
            _ => Str::new(&format!("{stem}{}", self.size() as u64 * 8)),
        }
    }
}

/// Calls a function of the module in which numpy spells dtypes.
fn spell(vm: &mut Vm, function: &Ref<Str>, this: &This) -> PyResult<Value> {
    let function = vm.import_attr("numpy._core._dtype", function)?;
    vm.call(&function, &[this.into()])
}

fn alignment_flag(vm: &mut Vm, align: &Value) -> PyResult<bool> {
    if align.as_bool().is_none() && crate::scalar::dtype_of(align).is_none_or(|dtype| dtype.kind() != Kind::Bool) {
        let message = format!(
            "dtype(): align should be passed as Python or NumPy boolean but got `align={}`. Did you mean to pass a tuple \
             to create a subarray type? (Deprecated NumPy 2.4)",
            vm.repr(align)?
        );
        super::warn(vm, s!("VisibleDeprecationWarning"), &message)?;
    }
    vm.truth(align)
}

#[members(DTYPE)]
impl DTypeMembers {
    fn __new__(
        vm: &mut Vm,
        cls: &Ref<Type>,
        #[named] dtype: Given<&Value>,
        #[named] align: Given<&Value>,
        #[named] copy: Given<&Value>,
        #[named] metadata: Given<&Value>,
    ) -> PyResult<This> {
        if !cls.is(&DTYPE) {
            let given: Vec<Value> = [dtype.0, align.0, metadata.0].into_iter().flatten().cloned().collect();
            return classes::instantiate(vm, cls, Args::new(&given))?.object(vm);
        }
        // Pickles from Python 2 spell the flags as numbers.
        let is_old_pickle = [align.0, copy.0].map(|flag| flag.and_then(Value::as_small_int)) == [Some(0), Some(1)];
        let copy = copy.0.map_or(Ok(false), |copy| vm.truth(copy))?;
        let spec = dtype.0.ok_or_else(|| type_error!("dtype() missing required argument 'dtype' (pos 1)"))?;
        if let (Some(object), false, None) = (spec.downcast(), copy, metadata.0) {
            return Ok(Ref::clone(object));
        }
        let align = align.0.filter(|_| !is_old_pickle).map_or(Ok(false), |align| alignment_flag(vm, align))?;
        let dtype = parse(vm, spec, align)?;
        match metadata.0.map(|metadata| metadata.downcast::<Dict>().ok_or(metadata)) {
            Some(Ok(metadata)) => with_metadata(vm, &dtype, metadata)?.object(vm),
            Some(Err(other)) => Err(type_error!("dtype() argument 4 must be dict, not {}", other.type_name())),
            None if copy && dtype.descriptor().is_none() => dtype.draft().into_object(),
            None => dtype.object(vm),
        }
    }

    fn __class_getitem__(cls: &Ref<Type>, item: &Value) -> PyResult<Value> {
        match item.downcast::<Tuple>().map_or(1, |items| items.len()) {
            1 => Ok(GenericAlias::of(cls.into(), item)),
            count => {
                Err(type_error!("Too {} arguments for {}", if count > 1 { "many" } else { "few" }, cls.message_name()))
            }
        }
    }

    fn __repr__(vm: &mut Vm, this: &This) -> PyResult<Value> {
        spell(vm, s!("__repr__"), this)
    }

    fn __str__(vm: &mut Vm, this: &This) -> PyResult<Value> {
        match of(this) {
            dtype if dtype.fields().is_some() || dtype.subarray().is_some() => spell(vm, s!("__str__"), this),
            dtype if dtype.kind().is_flexible() || dtype.is_swapped() => Ok(dtype.type_string().into()),
            dtype => Ok(dtype.name().into()),
        }
    }

    fn __bool__(_this: &This) -> bool {
        true
    }

    fn __len__(this: &This) -> usize {
        of(this).fields().map_or(0, <[_]>::len)
    }

    fn __getitem__(vm: &mut Vm, this: &This, key: &Value) -> PyResult<This> {
        let dtype = of(this);
        let Some(fields) = dtype.fields() else {
            return Err(error!(exc::KEY_ERROR, "There are no fields in dtype {}.", dtype.text(vm)?));
        };
        let names = key.downcast::<List>().map(|names| names.items().to_vec());
        if let Some(names) = names.filter(|names| names.iter().all(|name| name.downcast::<Str>().is_some())) {
            return dtype.select_fields(&names)?.object(vm);
        }
        let field = if let Some(name) = key.downcast::<Str>() {
            dtype.field_named(name).ok_or_else(|| error!(exc::KEY_ERROR, "Field named '{name}' not found."))?
        } else if vm.has_index(key) {
            let index = vm.to_i64(key)?;
            let position = sequence::position(index, fields.len());
            &fields[position.ok_or_else(|| index_error!("Field index {index} out of range."))?]
        } else {
            return Err(type_error!(
                "Field key must be an integer field offset, single field name, or list of field names."
            ));
        };
        field.dtype.object(vm)
    }

    #[alias("__rmul__")]
    fn __mul__(vm: &mut Vm, this: &This, count: &Value) -> PyResult<Value> {
        if !vm.has_index(count) {
            return Ok(Value::not_implemented());
        }
        match vm.to_i64(count)? {
            count @ ..0 => Err(value_error!("Array length must be >= 0, not {count}")),
            count => Ok(parse(vm, &(this.clone(), count).into(), false)?.object(vm)?.into()),
        }
    }

    /// A copy with another byte order, in all its fields too.
    fn newbyteorder(vm: &mut Vm, this: &This, new_order: Given<ByteOrder>) -> PyResult<This> {
        if this.kind == Kind::String {
            return Err(type_error!("Cannot use DescrNewByteOrder for this new style DTypes."));
        }
        of(this).with_order(new_order.0.unwrap_or(ByteOrder::Opposite))?.object(vm)
    }
}

#[members(DTYPE)]
impl DTypeAttributes {
    #[getter]
    #[name("type")]
    fn scalar_type(this: &This) -> Ref<Type> {
        of(this).scalar_class()
    }

    #[getter]
    fn kind(this: &This) -> Ref<Str> {
        Str::from_ascii(this.kind.family())
    }

    #[getter]
    #[name("char")]
    fn code(this: &This) -> Ref<Str> {
        Str::from_ascii(if this.is_character { b'c' } else { this.kind.code() })
    }

    #[getter]
    fn num(this: &This) -> i64 {
        if this.kind == Kind::String { 2056 } else { this.kind as i64 }
    }

    #[getter]
    fn byteorder(this: &This) -> Ref<Str> {
        let sign = of(this).order_sign();
        Str::from_ascii(if sign == b'<' && !this.spells_order { b'=' } else { sign })
    }

    #[getter]
    fn itemsize(this: &This) -> usize {
        of(this).size()
    }

    #[getter]
    fn alignment(this: &This) -> usize {
        of(this).alignment()
    }

    #[getter]
    fn flags(this: &This) -> i64 {
        of(this).flags()
    }

    #[getter]
    fn name(this: &This) -> Ref<Str> {
        of(this).name()
    }

    #[getter]
    #[name("str")]
    fn type_string(vm: &mut Vm, this: &This) -> PyResult<Ref<Str>> {
        if this.kind == Kind::String { vm.repr(this.as_value()) } else { Ok(Str::new(&of(this).type_string())) }
    }

    #[getter]
    fn descr(vm: &mut Vm, this: &This) -> PyResult<Value> {
        match of(this).fields() {
            Some(_) => call_internal(vm, s!("_array_descr"), &[this.into()]),
            None => Ok(vec![Value::from(("", vm.get_attr(this.as_value(), s!("str"))?))].into()),
        }
    }

    #[getter]
    fn base(vm: &mut Vm, this: &This) -> PyResult<This> {
        of(this).subarray().map_or_else(|| Ok(this.clone()), |(base, _)| base.object(vm))
    }

    #[getter]
    fn shape(this: &This) -> PyResult<Ref<Tuple>> {
        Tuple::from_items(of(this).subarray().map_or(&[][..], |(_, shape)| shape).iter().copied())
    }

    #[getter]
    fn ndim(this: &This) -> usize {
        of(this).subarray().map_or(0, |(_, shape)| shape.len())
    }

    #[getter]
    fn subdtype(vm: &mut Vm, this: &This) -> PyResult<Option<Ref<Tuple>>> {
        of(this).subarray_pair(vm)
    }

    #[getter]
    fn isbuiltin(this: &This) -> i64 {
        (this.is_builtin && this.kind != Kind::String).into()
    }

    #[getter]
    fn isnative(this: &This) -> bool {
        of(this).is_native()
    }

    #[getter]
    fn isalignedstruct(this: &This) -> bool {
        of(this).is_aligned_struct()
    }

    #[getter]
    fn hasobject(this: &This) -> bool {
        of(this).has_objects()
    }

    #[getter]
    fn metadata(this: &This) -> Option<Ref<MappingProxy>> {
        of(this).metadata().map(|metadata| MappingProxy::new(metadata.into()))
    }

    #[getter]
    fn fields(vm: &mut Vm, this: &This) -> PyResult<Option<Ref<MappingProxy>>> {
        let dtype = of(this);
        let Some(cache) = dtype.descriptor().map(|descriptor| &descriptor.field_table) else { return Ok(None) };
        if cache.get().is_none() {
            cache.set(dtype.field_table(vm)?);
        }
        Ok(cache.get().map(|table| MappingProxy::new(table.into())))
    }

    #[getter]
    fn names(this: &This) -> PyResult<Option<Ref<Tuple>>> {
        of(this).names()
    }

    #[setter]
    fn set_names(vm: &mut Vm, this: &This, names: Given<&Value>) -> PyResult<()> {
        let names = names.0.ok_or_else(|| attribute_error!("Cannot delete dtype names attribute"))?;
        let dtype = of(this);
        rename(vm, dtype.fields().ok_or_else(|| value_error!("there are no fields defined"))?, names)?;
        dtype.descriptor().inspect(|descriptor| descriptor.field_table.set(None));
        Ok(())
    }
}

fn rename(vm: &mut Vm, fields: &[Field], names: &Value) -> PyResult<()> {
    let names = crate::coerce::is_sequence(names).then(|| vm.collect(names)).transpose()?;
    let Some(names) = names.filter(|names| names.len() == fields.len()) else {
        return Err(value_error!("must replace all names at once with a sequence of length {}", fields.len()));
    };
    let (mut checked, taken) = (Vec::new(), Dict::empty());
    for (index, name) in names.iter().enumerate() {
        let not_text = || value_error!("item #{index} of names is of type {} and not string", name.type_name());
        let name = name.downcast::<Str>().ok_or_else(not_text)?;
        if !claim(&taken, name)? {
            return Err(value_error!("Duplicate field names given."));
        }
        checked.push(name.clone());
    }
    fields.iter().zip(checked).for_each(|(field, name)| field.name.set(name));
    Ok(())
}
