//! `sqlite3.Row`

use montane_vm::prelude::*;

use crate::SQLITE;
use crate::cursor::Cursor;

#[derive(State)]
#[state(name = "sqlite3.Row")]
pub struct Row {
    pub items: Ref<Tuple>,
    pub description: Option<Ref<Tuple>>,
}

class!(pub ROW: Row = ClassDef::new("sqlite3.Row").hidden().subclassable());

impl Row {
    fn names(&self) -> impl Iterator<Item = &Ref<Str>> {
        let columns = self.description.iter().flat_map(|columns| columns.iter());
        columns.filter_map(|column| column.downcast::<Tuple>()?.first()?.downcast())
    }

    fn named(&self, vm: &mut Vm, key: &Ref<Str>) -> PyResult<Value> {
        vm.charge_items(self.items.len())?;
        let matches = |name: &Ref<Str>| {
            name.equals(key) || key.is_ascii() && name.as_bytes().eq_ignore_ascii_case(key.as_bytes())
        };
        match self.names().position(matches) {
            Some(at) => self.items.get(at).cloned().ok_or_else(|| index_error!("tuple index out of range")),
            None if self.description.is_none() => Err(index_error!("No item with key {}", vm.repr(key.as_value())?)),
            None => Err(index_error!("No item with that key")),
        }
    }
}

#[members(SQLITE)]
impl Exported {
    #[constant]
    fn Row() -> &'static Class {
        &ROW
    }
}

#[members(ROW)]
impl RowMembers {
    fn __new__(cls: &Ref<Type>, cursor: &Ref<Cursor>, data: &Ref<Tuple>) -> PyResult<Ref<Row>> {
        Ref::with_class(cls, Row { items: data.clone(), description: cursor.description()? })
    }

    /// Returns the keys of the row.
    fn keys(this: &Ref<Row>) -> Vec<&Ref<Str>> {
        this.names().collect()
    }

    fn __len__(this: &Ref<Row>) -> usize {
        this.items.len()
    }

    fn __iter__(vm: &mut Vm, this: &Ref<Row>) -> Step {
        vm.start_iter(this.items.as_value())
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Row>, key: &Value) -> PyResult<Value> {
        match key.downcast::<Str>() {
            Some(name) => this.named(vm, name),
            None if vm.has_index(key) || key.exact::<Slice>().is_some() => vm.get_item(this.items.as_value(), key),
            None => Err(index_error!("Index must be int or string")),
        }
    }

    fn __hash__(vm: &mut Vm, this: &Ref<Row>) -> PyResult<i64> {
        Ok(vm.hash(&this.description.clone().into())? ^ vm.hash(this.items.as_value())?)
    }

    fn __eq__(vm: &mut Vm, this: &Ref<Row>, other: &Value) -> PyResult<Value> {
        let Some(other) = other.downcast::<Row>() else { return Ok(Value::not_implemented()) };
        let contents = |row: &Row| Value::from(tuple![row.description.clone(), &row.items]);
        vm.eq(&contents(this), &contents(other)).map(Value::from)
    }
}
