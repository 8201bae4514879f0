//! `csv.reader`

use std::cell::Cell;

use montane_formats::csv::{Field, Parser};
use montane_vm::prelude::*;

use super::dialect::Dialect;
use super::{ERROR, Failure, NATIVE, field_limit};

#[derive(State)]
pub struct Reader {
    lines: Value,
    dialect: Ref<Dialect>,
    pub line_number: Cell<u64>,
    /// How many fields the last row had, which the next one probably has too.
    #[state(skip)]
    width: Cell<usize>,
}

class!(READER: Reader = ClassDef::new("_csv.reader").hidden());

impl Reader {
    pub fn create(vm: &mut Vm, source: &Value, dialect: Option<&Value>, keywords: Keywords<'_>) -> PyResult<Ref<Self>> {
        let (lines, dialect) = (vm.iter(source)?, Dialect::resolve(vm, dialect, keywords)?);
        Ok(Ref::new(Self { lines, dialect, line_number: Cell::new(0), width: Cell::new(0) }))
    }
}

#[derive(State)]
#[state(check = ReadRow::is_valid)]
struct ReadRow {
    reader: Ref<Reader>,
    #[state(serde)]
    parser: Parser,
    fields: HeapVec<Value>,
    /// Counts an unfinished field while the next line is fetched.
    #[state(charge = |this: &Self| this.parser.held_bytes())]
    held: Charge,
}

resumable!(ReadRow, "csv.read_row");

impl ReadRow {
    fn is_valid(&self) -> bool {
        self.parser.is_valid()
    }

    /// Tells whether the row is complete. No line means the end of the input.
    #[inline]
    fn feed(&mut self, vm: &mut Vm, line: Option<&Str>) -> PyResult<bool> {
        let (rules, limit, fields) = (&self.reader.dialect.rules, field_limit(vm), &mut self.fields);
        let length = line.map_or(0, Str::byte_len);
        vm.charge_items(length)?;
        reserve(self.parser.held_bytes().saturating_add(length))?;
        // A field that began on an earlier line may not be ASCII, though this line is.
        let ascii_line = line.filter(|line| line.is_ascii() && self.parser.held_bytes() == 0);
        let emit = |field: Field<'_>| {
            let value = match (field, ascii_line) {
                (Field::Text(text), Some(line)) => Ok(line.piece(text).into()),
                (Field::Text(text), None) => new_str(text).map(Value::from),
                (Field::Number(text), _) => {
                    new_str(text).and_then(|text| vm.to_float(text.as_value())).map(Value::from)
                }
                (Field::Null, _) => Ok(Value::none()),
            };
            value.and_then(|value| fields.add(value)).map_err(Failure)
        };
        let complete = match line {
            Some(line) => self.parser.feed(rules, limit, line.as_bytes(), emit),
            None => self.parser.finish(rules, limit, emit),
        };
        complete.map_err(|Failure(error)| error)
    }
}

impl Routine for ReadRow {
    type Output = Option<Value>;

    #[inline]
    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Option<Value>> {
        loop {
            let Some(line) = cx.next(vm, &self.reader.lines)? else {
                return Ok(self.feed(vm, None)?.then(|| std::mem::take(&mut self.fields).into()));
            };
            let Some(text) = line.downcast::<Str>() else {
                let advice = "(the file should be opened in text mode)";
                return Err(error!(ERROR, "iterator should return strings, not {} {advice}", line.type_name()).into());
            };
            self.reader.line_number.set(self.reader.line_number.get().wrapping_add(1));
            if self.feed(vm, Some(text))? {
                self.reader.width.set(self.fields.len().min(64));
                return Ok(Some(std::mem::take(&mut self.fields).into()));
            }
            self.held = Charge::new(self.parser.held_bytes());
        }
    }
}

#[members(READER)]
impl ReaderMethods {
    fn __iter__(this: Value) -> Value {
        this
    }

    fn __next__(vm: &mut Vm, this: &Ref<Reader>) -> Step {
        let fields = HeapVec::with_capacity(this.width.get());
        vm.run(ReadRow { reader: this.clone(), parser: Parser::default(), fields, held: Charge::default() })
    }

    #[getter]
    fn dialect(this: &Ref<Reader>) -> Ref<Dialect> {
        this.dialect.clone()
    }

    #[getter]
    fn line_num(this: &Ref<Reader>) -> u64 {
        this.line_number.get()
    }
}

#[members(NATIVE)]
impl ReaderFunction {
    /// Return an iterator over the rows of an iterable of lines.
    fn reader(
        vm: &mut Vm,
        iterable: &Value,
        dialect: Given<&Value>,
        #[kwargs] fmtparams: Keywords<'_>,
    ) -> PyResult<Ref<Reader>> {
        Reader::create(vm, iterable, dialect.0, fmtparams)
    }

    #[constant]
    #[name("Reader")]
    fn reader_class() -> &'static Class {
        &READER
    }
}
