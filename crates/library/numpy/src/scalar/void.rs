//! `np.void`: raw bytes, or a view of one record of a structured array.

use std::fmt::Write;

use super::generic::{as_ndarray, decayed};
use super::{VOID, get, kind_of, write};
use crate::coerce;
use crate::dtype::Field;
use crate::prelude::*;
use crate::printing::shows_types;

#[derive(State)]
#[state(name = "numpy.Void", check = Self::is_valid)]
pub struct Void {
    array: Array,
    base: Option<Value>,
}

impl Void {
    fn is_valid(&self) -> bool {
        self.array.is_valid() && self.array.ndim() == 0 && self.array.kind() == Kind::Void
    }

    /// The scalar of an array of no dimensions. Raw bytes are copied.
    pub(super) fn of_item(vm: &mut Vm, array: Array, owner: Option<&Ref<NdArray>>) -> PyResult<Value> {
        let class = array.dtype().scalar_class();
        let this = match array.dtype().fields() {
            Some(_) => Self { array, base: owner.map(Value::from) },
            None => Self { array: array.copy(vm, Order::C)?, base: None },
        };
        Ref::with_class(&class, this).map(Value::from)
    }

    /// It has no dimensions.
    pub fn array(&self) -> &Array {
        &self.array
    }

    pub(super) fn base(&self) -> Option<&Value> {
        self.base.as_ref()
    }

    pub(super) fn view(vm: &mut Vm, this: &Ref<Self>) -> PyResult<Ref<NdArray>> {
        if this.array.dtype().fields().is_none() {
            return this.array.copy(vm, Order::C).map(NdArray::new);
        }
        NdArray::with_class(vm, &NDARRAY, this.array.clone(), Some(this.into()), &Value::none())
    }

    fn fields(&self) -> &[Field] {
        self.array.dtype().fields().unwrap_or_default()
    }

    /// The field that a name or a number picks. `None` for other keys, and for unknown names.
    fn field(&self, vm: &mut Vm, key: &Value) -> PyResult<Option<Array>> {
        let field = match key.downcast::<Str>() {
            Some(name) => self.array.dtype().field_named(name),
            None if self.array.dtype().fields().is_some() && is_position(key) => {
                let index = vm.to_i64(key)?;
                let index = if index < 0 { index + self.fields().len() as i64 } else { index };
                let field = usize::try_from(index).ok().and_then(|index| self.fields().get(index));
                Some(field.ok_or_else(|| index_error!("invalid index ({index})"))?)
            }
            None => None,
        };
        field.map(|field| self.array.field(field)).transpose()
    }

    fn text(vm: &mut Vm, this: &Ref<Self>, is_repr: bool) -> PyResult<Value> {
        if this.array.dtype().fields().is_some() {
            let show = vm.import_attr("numpy._core.arrayprint", s!("_void_scalar_to_string"))?;
            return vm.call(&show, &[this.into(), is_repr.into()]);
        }
        let size = this.array.item_size();
        reserve(size.saturating_mul(8))?;
        vm.charge_items(size)?;
        let mut escapes = String::with_capacity(4 * size);
        this.array.raw::<u8>(vm)?.iter().for_each(|byte| _ = write!(escapes, "\\x{byte:02X}"));
        Ok(Value::from(match is_repr {
            false => format!("b'{escapes}'"),
            true => format!("{}void(b'{escapes}')", if shows_types(vm)? { "np." } else { "" }),
        }))
    }
}

/// Whether it is an integer, Python's or numpy's.
fn is_position(value: &Value) -> bool {
    let is_single = |array: &Ref<NdArray>| array.borrow().ndim() == 0 && array.borrow().kind().is_integer();
    value.is_int() || kind_of(value).is_some_and(Kind::is_integer) || value.downcast().is_some_and(is_single)
}

#[members(VOID)]
impl VoidMethods {
    fn __new__(vm: &mut Vm, _cls: &Ref<Type>, data: &Value, #[named] dtype: Option<DType>) -> PyResult<Value> {
        let dtype = match dtype {
            None if is_position(data) => {
                let size = u32::try_from(vm.to_clamped_i64(data)?).ok().filter(|&size| size <= i32::MAX as u32);
                let most = i32::MAX;
                let size =
                    size.ok_or_else(|| overflow_error!("size must be non-negative and not greater than {most}"))?;
                return Array::zeros_of_size(&[], DType::sized(Kind::Void, size as usize)?, None)?.or_scalar(vm);
            }
            None => Kind::Void.into(),
            Some(dtype) if dtype.kind() == Kind::Void && dtype.subarray().is_none() => dtype,
            Some(dtype) => {
                let rule = "descr must be a `void` dtype that is not a subarray dtype (structured or unstructured)";
                return Err(type_error!("void: {rule}. Got '{}'.", dtype.repr(vm)?));
            }
        };
        let array = coerce::any_array(vm, data, Some(&dtype))?;
        NdArray::or_scalar(vm, array)
    }

    fn __len__(this: &Ref<Void>) -> usize {
        this.fields().len()
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Void>, key: &Value) -> PyResult<Value> {
        match this.field(vm, key)? {
            Some(field) if field.ndim() == 0 && field.kind() != Kind::Void => get(vm, &field, field.offset(), None),
            Some(field) => {
                let view = NdArray::with_class(vm, &NDARRAY, field, Some(this.into()), &Value::none())?;
                NdArray::or_scalar(vm, view)
            }
            None => {
                let array = as_ndarray(vm, this.as_value())?;
                let part = vm.get_item(array.as_value(), key)?;
                if key.is(&Value::ellipsis()) { Ok(part) } else { decayed(vm, part) }
            }
        }
    }

    fn __setitem__(vm: &mut Vm, this: &Ref<Void>, key: &Value, value: &Value) -> PyResult<()> {
        if this.array.dtype().fields().is_none() {
            return Err(index_error!("can't index void scalar without fields"));
        }
        match (this.field(vm, key)?, key.downcast::<Str>()) {
            (Some(field), _) => write::set_field(vm, &field, value),
            (None, Some(name)) => Err(value_error!("no field of name {name}")),
            (None, None) => Err(index_error!("invalid index")),
        }
    }

    fn __delitem__(_this: &Ref<Void>, _key: &Value) -> PyResult<()> {
        Err(value_error!("cannot delete scalar field"))
    }

    fn setfield(
        vm: &mut Vm,
        this: &Ref<Void>,
        #[named] value: &Value,
        #[named] dtype: &Value,
        #[named]
        #[default(0)]
        offset: i64,
    ) -> PyResult<()> {
        let array = NdArray::new(this.array.clone());
        let field = vm.call_method(array.as_value(), s!("getfield"), &[dtype.clone(), offset.into()])?;
        let field = coerce::array(vm, &field, None)?;
        write::set_field(vm, &field, value)
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Void>) -> PyResult<i64> {
        if this.array.is_writeable() {
            return Err(type_error!("unhashable type: 'writeable void-scalar'"));
        }
        let fields = vm.collect(this.as_value())?;
        vm.hash(Tuple::from_slice(&fields)?.as_value())
    }

    fn __str__(vm: &mut Vm, this: &Ref<Void>) -> PyResult<Value> {
        Void::text(vm, this, false)
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Void>) -> PyResult<Value> {
        Void::text(vm, this, true)
    }
}
