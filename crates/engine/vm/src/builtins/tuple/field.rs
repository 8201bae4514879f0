//! The descriptor that names an item of a tuple.

use crate::prelude::*;

/// The descriptor of one field of a named tuple.
#[derive(State)]
pub struct Field {
    pub(crate) index: usize,
    /// `None` stands for the usual one.
    doc: Slot<Option<Value>>,
}

class!(FIELD: Field = ClassDef::new("collections._tuplegetter"));

impl Field {
    /// A descriptor that reads the item at `index`.
    pub fn new(index: usize, doc: Option<Value>) -> Ref<Self> {
        Ref::new(Self { index, doc: Slot::new(doc) })
    }

    #[inline]
    pub(crate) fn get(&self, instance: &Value) -> PyResult<Value> {
        let Some(tuple) = instance.downcast::<Tuple>() else {
            let (index, name) = (self.index, instance.type_name());
            return Err(type_error!(
                "descriptor for index '{index}' for tuple subclasses doesn't apply to '{name}' object"
            ));
        };
        tuple.get(self.index).cloned().ok_or_else(|| index_error!("tuple index out of range"))
    }
}

#[members(FIELD)]
impl FieldMethods {
    fn __new__(_cls: &Ref<Type>, index: i64, doc: Value) -> Ref<Field> {
        Field::new(index.try_into().unwrap_or(usize::MAX), Some(doc))
    }

    fn __get__(this: &Ref<Field>, instance: Option<&Value>, _owner: Option<&Value>) -> PyResult<Value> {
        instance.map_or_else(|| Ok(this.into()), |instance| this.get(instance))
    }

    fn __set__(_this: &Value, _instance: &Value, _value: &Value) -> PyResult<()> {
        Err(attribute_error!("can't set attribute"))
    }

    fn __delete__(_this: &Value, _instance: &Value) -> PyResult<()> {
        Err(attribute_error!("can't delete attribute"))
    }

    #[getter]
    fn __doc__(this: &Ref<Field>) -> Value {
        this.doc.get().unwrap_or_else(|| format!("Alias for field number {}", this.index).into())
    }

    #[setter]
    fn set___doc__(this: &Ref<Field>, doc: Value) {
        this.doc.set(Some(doc));
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Field>) -> PyResult<String> {
        Ok(format!("_tuplegetter({}, {})", this.index, vm.repr(&Self::__doc__(this))?))
    }

    fn __reduce__(this: &Ref<Field>) -> Ref<Tuple> {
        tuple![&FIELD, (this.index, Self::__doc__(this))]
    }
}
