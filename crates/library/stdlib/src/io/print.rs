//! `print` and `input`.

use montane_vm::prelude::*;

use super::standard::{Channel, Standard};

/// Longer output is written piece by piece rather than copied into one line.
const MAX_JOINED_BYTES: usize = 1 << 16;

/// What `sys` has in place of a standard stream. `None` while that is still the original.
fn redirection(vm: &mut Vm, channel: Channel) -> Option<Value> {
    vm.modules().get_name(s!("sys"))?.downcast::<Module>()?.dict.get_name(channel.name())
}

fn current(vm: &mut Vm, channel: Channel) -> PyResult<Value> {
    redirection(vm, channel).map_or_else(|| channel.original(vm), Ok)
}

fn text_option<'a>(name: &str, given: Option<&'a Value>, default: &'a Ref<Str>) -> PyResult<&'a Ref<Str>> {
    let Some(given) = given else { return Ok(default) };
    given.downcast().ok_or_else(|| type_error!("{name} must be None or a string, not {}", given.type_name()))
}

/// The whole output as one text, if making it runs no Python code and so cannot be told from writing each piece.
fn join_plain(vm: &mut Vm, items: &[Value], sep: &Str, end: &Str) -> PyResult<Option<Vec<u8>>> {
    let mut line = Vec::with_capacity(128);
    for (index, item) in items.iter().enumerate() {
        line.add_all(if index > 0 { sep.as_bytes() } else { b"" })?;
        if let Some(number) = item.as_small_int() {
            montane_text::number::write_i64(&mut line, number);
        } else if let Some(text) = item.exact::<Str>().filter(|text| text.byte_len() < MAX_JOINED_BYTES) {
            line.extend_from_slice(text.as_bytes());
        } else if item.as_bool().is_some() || item.is_none() || item.has_class(&FLOAT) {
            line.extend_from_slice(vm.repr(item)?.as_bytes());
        } else {
            return Ok(None);
        }
        if line.len() > MAX_JOINED_BYTES {
            return Ok(None);
        }
    }
    line.add_all(end.as_bytes())?;
    Ok(Some(line))
}

/// Converts and writes each piece in turn, as CPython does.
#[derive(State)]
struct Print {
    file: Value,
    /// The next piece is last.
    pieces: HeapVec<Value>,
    converted: Option<Value>,
    flush: bool,
}

resumable!(Print, "print");

impl Routine for Print {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        while let Some(piece) = self.pieces.last() {
            let text = match &self.converted {
                Some(text) => text.clone(),
                None => self.converted.insert(cx.wait(vm, |vm| vm.start_str(piece))?).clone(),
            };
            cx.call_method(vm, &self.file, s!("write"), &[text])?;
            self.converted = None;
            self.pieces.pop();
        }
        if self.flush {
            cx.call_method(vm, &self.file, s!("flush"), &[])?;
        }
        Ok(Value::none())
    }
}

/// The steps of `input` after its prompt.
#[derive(State)]
enum Input {
    Prompted,
    Read,
}

resumable!(Input, "input");

impl Sequel for Input {
    fn resume(self, vm: &mut Vm, outcome: Step) -> Step {
        let outcome = outcome?.value();
        if let Self::Prompted = self {
            let stdin = current(vm, Channel::Stdin)?;
            let step = vm.start_call_method(&stdin, s!("readline"), &[]);
            return vm.then(step, Self::Read);
        }
        match outcome.downcast::<Str>() {
            None => Err(type_error!("object.readline() returned non-string")),
            Some(line) if line.is_empty() => Err(error!(exc::EOF_ERROR, "EOF when reading a line")),
            Some(line) => Ok(Flow::ready(line.piece(line.as_bytes().strip_suffix(b"\n").unwrap_or(line.as_bytes())))),
        }
    }
}

#[members(BUILTINS)]
impl Printing {
    /// Print the values to a stream, or to sys.stdout by default.
    fn print(
        vm: &mut Vm,
        #[rest] items: &[Value],
        #[keyword] sep: Option<&Value>,
        #[keyword] end: Option<&Value>,
        #[keyword] file: Option<Value>,
        #[keyword]
        #[default(false)]
        flush: bool,
    ) -> Step {
        let file = file.or_else(|| redirection(vm, Channel::Stdout));
        if file.as_ref().is_some_and(Value::is_none) {
            return Ok(Flow::ready(()));
        }
        let (sep, end) = (text_option("sep", sep, s!(" "))?, text_option("end", end, s!("\n"))?);
        vm.charge_items(items.len())?;
        let channel = file.as_ref().map_or(Some(Channel::Stdout), |file| file.exact::<Standard>()?.plain_channel());
        // A subclass of `str` is written as its `__str__` says.
        let are_plain = [sep, end].iter().all(|text| text.as_value().exact::<Str>().is_some());
        let joins = are_plain && (channel.is_some() || file.as_ref().is_some_and(super::is_of_io));
        let mut pieces = HeapVec::default();
        match (joins.then(|| join_plain(vm, items, sep, end)).transpose()?.flatten(), channel) {
            (Some(line), Some(channel)) => return channel.write(vm, &line).map(Flow::ready),
            (Some(line), None) => pieces.push(Str::from_text(&line).into()),
            (None, _) => {
                pieces.grow(2 * items.len() + 1)?;
                pieces.push(end.into());
                pieces.extend(items.iter().rev().flat_map(|item| [sep.into(), item.clone()]).skip(1));
            }
        }
        let file = file.map_or_else(|| Channel::Stdout.original(vm), Ok)?;
        vm.run(Print { file, pieces, converted: None, flush })
    }

    /// Read a line from sys.stdin, without its newline.
    fn input(vm: &mut Vm, prompt: Given<Value>) -> Step {
        let file = current(vm, Channel::Stdout)?;
        if file.is_none() || current(vm, Channel::Stdin)?.is_none() {
            return Err(runtime_error!("lost sys.{}", if file.is_none() { "stdout" } else { "stdin" }));
        }
        let mut pieces = HeapVec::default();
        pieces.extend(prompt.0);
        let step = vm.run(Print { file, pieces, converted: None, flush: false });
        vm.then(step, Input::Prompted)
    }
}
