//! `csv.writer`

use montane_formats::csv::{FieldKind, Quoting, Record};
use montane_vm::prelude::*;

use super::dialect::Dialect;
use super::{ERROR, Failure, NATIVE};

#[derive(State)]
pub struct Writer {
    write: Value,
    dialect: Ref<Dialect>,
}

class!(WRITER: Writer = ClassDef::new("_csv.writer").hidden());

impl Writer {
    pub fn create(vm: &mut Vm, file: &Value, dialect: Option<&Value>, keywords: Keywords<'_>) -> PyResult<Ref<Self>> {
        let write = vm.find_attr(file, s!("write"))?.filter(|write| vm.is_callable(write));
        let write = write.ok_or_else(|| type_error!("argument 1 must have a \"write\" method"))?;
        Ok(Ref::new(Self { write, dialect: Dialect::resolve(vm, dialect, keywords)? }))
    }

    /// `field` gives the fields by index, since converting one can run code that changes the row.
    fn start_line(&self, vm: &mut Vm, field: impl Fn(usize) -> Option<Value>) -> Step {
        let rules = &self.dialect.rules;
        let mut line = Vec::with_capacity(128);
        let mut record = Record::new(rules, &mut line);
        let failed = |error| Failure::from(error).0;
        for value in (0..).map_while(field) {
            let (text, kind) = match value.downcast::<Str>() {
                Some(text) => (text.clone(), FieldKind::Text),
                None if value.is_none() => (Str::empty(), FieldKind::Null),
                None => {
                    let is_number = rules.quoting == Quoting::NonNumeric && is_number(vm, &value);
                    (vm.str(&value)?, if is_number { FieldKind::Number } else { FieldKind::Other })
                }
            };
            vm.charge(1 + text.byte_len().saturating_mul(rules.line_terminator.len().max(2)) / 16)?;
            reserve(record.size_with(text.byte_len()))?;
            record.push(text.as_bytes(), kind).map_err(failed)?;
        }
        record.finish().map_err(failed)?;
        vm.start_call(&self.write, &[new_str(&line)?.into()])
    }

    pub fn start_row(vm: &mut Vm, this: &Ref<Self>, row: &Value) -> Step {
        match (row.exact::<List>(), row.exact::<Tuple>()) {
            (Some(list), _) => this.start_line(vm, |index| list.get(index)),
            (_, Some(tuple)) => this.start_line(vm, |index| tuple.get(index).cloned()),
            _ if !vm.is_iterable(row) => Err(error!(ERROR, "iterable expected, not {}", row.type_name())),
            _ => {
                let step = vm.start_collect(row);
                vm.then(step, Collected(this.clone()))
            }
        }
    }
}

fn is_number(vm: &Vm, value: &Value) -> bool {
    vm.is_real_number(value) || value.downcast::<Complex>().is_some() || value.class().lookup(s!("__int__")).is_some()
}

#[derive(State)]
struct Collected(Ref<Writer>);

resumable!(Collected, "csv.write_row");

impl Sequel for Collected {
    fn resume(self, vm: &mut Vm, row: Step) -> Step {
        Writer::start_row(vm, &self.0, &row?.value())
    }
}

#[derive(State)]
struct WriteRows {
    /// A writer or a `DictWriter`.
    target: Value,
    rows: Value,
    row: Option<Value>,
}

resumable!(WriteRows, "csv.write_rows");

pub fn start_rows(vm: &mut Vm, target: &Value, rows: &Value) -> Step {
    let rows = vm.iter(rows)?;
    vm.run(WriteRows { target: target.clone(), rows, row: None })
}

impl Routine for WriteRows {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        loop {
            if self.row.is_none() {
                self.row = cx.next(vm, &self.rows)?;
            }
            let Some(row) = &self.row else { return Ok(Value::none()) };
            cx.wait(vm, |vm| match self.target.exact::<Writer>() {
                Some(writer) => Writer::start_row(vm, writer, row),
                None => super::dicts::start_dict_row(vm, &self.target, row),
            })?;
            self.row = None;
        }
    }
}

#[members(WRITER)]
impl WriterMethods {
    /// Write an iterable of fields as one line, and return what the file's write method does.
    fn writerow(vm: &mut Vm, this: &Ref<Writer>, row: &Value) -> Step {
        Writer::start_row(vm, this, row)
    }

    /// Write each of an iterable of rows.
    fn writerows(vm: &mut Vm, this: &Value, rows: &Value) -> Step {
        start_rows(vm, this, rows)
    }

    #[getter]
    fn dialect(this: &Ref<Writer>) -> Ref<Dialect> {
        this.dialect.clone()
    }
}

#[members(NATIVE)]
impl WriterFunction {
    /// Return an object that writes rows to a file.
    fn writer(
        vm: &mut Vm,
        fileobj: &Value,
        dialect: Given<&Value>,
        #[kwargs] fmtparams: Keywords<'_>,
    ) -> PyResult<Ref<Writer>> {
        Writer::create(vm, fileobj, dialect.0, fmtparams)
    }

    #[constant]
    #[name("Writer")]
    fn writer_class() -> &'static Class {
        &WRITER
    }
}
