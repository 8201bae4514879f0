//! The engine's budget and errors, in the interpreter's terms.

use montane_regex::{Budget, Error, Exhausted};
use montane_vm::prelude::*;

class!(pub PATTERN_ERROR(exc::EXCEPTION): Exception = exc::exception("re.PatternError"));

/// Pays the engine's costs from the session's limits, and keeps the error of the one that runs out.
pub struct Meter<'a> {
    pub vm: &'a mut Vm,
    refusal: Option<PyErr>,
}

impl<'a> Meter<'a> {
    #[inline]
    pub fn new(vm: &'a mut Vm) -> Self {
        Self { vm, refusal: None }
    }

    fn keep(&mut self, result: PyResult<()>) -> Result<(), Exhausted> {
        self.refusal = result.err();
        if self.refusal.is_some() { Err(Exhausted) } else { Ok(()) }
    }

    #[cold]
    pub fn refusal(&mut self) -> PyErr {
        self.refusal.take().unwrap_or_else(|| system_error!("a regular expression was stopped for no reason"))
    }

    /// The exception for a bad pattern or template.
    #[cold]
    pub fn raise(&mut self, error: Error, source: &Value) -> PyErr {
        match error {
            Error::Pattern { message, position } => {
                let args = [message.into(), position.map(|_| source).into(), position.into()];
                self.vm.instantiate_error(&PATTERN_ERROR, &args)
            }
            Error::Flags(message) => PyErr::new(&exc::VALUE_ERROR, message),
            Error::Overflow(message) => PyErr::new(&exc::OVERFLOW_ERROR, message),
            Error::UnknownGroup(message) => PyErr::new(&exc::INDEX_ERROR, message),
            Error::TooDeep => error!(exc::RECURSION_ERROR, "maximum recursion depth exceeded"),
            Error::Exhausted => self.refusal(),
        }
    }
}

impl Budget for Meter<'_> {
    fn charge(&mut self, steps: usize) -> Result<(), Exhausted> {
        let result = self.vm.charge(steps);
        self.keep(result)
    }

    fn reserve(&mut self, bytes: usize) -> Result<(), Exhausted> {
        self.keep(reserve(bytes))
    }
}

/// The line and the column of a position in a pattern, and whether the pattern has more than one line.
fn locate(pattern: &Value, position: usize) -> Option<(usize, usize, bool)> {
    let text = pattern.downcast::<Str>();
    let source = text.map(|text| text.as_bytes()).or_else(|| pattern.downcast::<Bytes>().map(|bytes| &bytes[..]))?;
    let before = &source[..text.map_or(position.min(source.len()), |text| text.byte_offset(position))];
    let line_start = memchr::memrchr(b'\n', before).map_or(0, |newline| newline + 1);
    let column = position - text.map_or(line_start, |text| text.char_index(line_start));
    Some((memchr::memchr_iter(b'\n', before).count() + 1, column + 1, source.contains(&b'\n')))
}

#[members(PATTERN_ERROR)]
impl PatternErrorMethods {
    fn __init__(
        vm: &mut Vm,
        this: &Ref<Exception>,
        #[named] msg: &Value,
        #[named] pattern: Option<&Value>,
        #[named] pos: Option<i64>,
    ) -> PyResult<()> {
        let place = pattern.zip(pos).and_then(|(pattern, pos)| Some((pos, locate(pattern, pos.try_into().ok()?)?)));
        let message = match place {
            Some((pos, (line, column, true))) => {
                format!("{} at position {pos} (line {line}, column {column})", vm.str(msg)?).into()
            }
            Some((pos, _)) => format!("{} at position {pos}", vm.str(msg)?).into(),
            None => msg.clone(),
        };
        this.args.set(Tuple::from_array([message]));
        let attributes: [(_, Value); 5] = [
            (s!("msg"), msg.into()),
            (s!("pattern"), pattern.into()),
            (s!("pos"), pos.into()),
            (s!("lineno"), place.map(|(_, (line, ..))| line).into()),
            (s!("colno"), place.map(|(_, (_, column, _))| column).into()),
        ];
        attributes.into_iter().try_for_each(|(name, value)| vm.set_attr(this.as_value(), name, value))
    }
}
