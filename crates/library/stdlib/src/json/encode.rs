//! From values to JSON text.

use montane_text::utf8;
use montane_vm::prelude::sequence::sort_values;
use montane_vm::prelude::*;

use super::write::{write_scalar, write_string};
use super::{ACCELERATOR, MAX_DEPTH};

/// A container is compared with this many of those around it, and with one further out, which finds longer cycles.
const NEAR_ANCESTORS: usize = 64;
/// A dict of at most this many strings is sorted in one go, which no limit can interrupt.
const QUICKLY_SORTED: usize = 4096;

#[derive(Clone, State)]
pub struct Options {
    skip_keys: bool,
    ensure_ascii: bool,
    check_circular: bool,
    allow_nan: bool,
    sort_keys: bool,
    indent: Option<Ref<Str>>,
    item_separator: Ref<Str>,
    key_separator: Ref<Str>,
    default: Option<Value>,
    /// Writes strings, in place of our own functions.
    string_encoder: Option<Value>,
}

class!(ENCODER: Options = ClassDef::new("_json.Encoder").hidden());

impl Options {
    /// `None` if the keywords need a custom class, or are not of the usual types.
    #[inline]
    pub fn from_keywords(vm: &mut Vm, keywords: Keywords<'_>) -> PyResult<Option<Self>> {
        let mut options = Self {
            skip_keys: false,
            ensure_ascii: true,
            check_circular: true,
            allow_nan: true,
            sort_keys: false,
            indent: None,
            item_separator: s!(", ").clone(),
            key_separator: s!(": ").clone(),
            default: None,
            string_encoder: None,
        };
        let mut separators = None;
        for (name, value) in keywords.iter() {
            match name.as_bytes() {
                b"skipkeys" => options.skip_keys = vm.truth(value)?,
                b"ensure_ascii" => options.ensure_ascii = vm.truth(value)?,
                b"check_circular" => options.check_circular = vm.truth(value)?,
                b"allow_nan" => options.allow_nan = vm.truth(value)?,
                b"sort_keys" => options.sort_keys = vm.truth(value)?,
                b"cls" | b"indent" | b"separators" | b"default" if value.is_none() => {}
                b"default" => options.default = Some(value.clone()),
                b"indent" if value.downcast::<Str>().is_some() => options.indent = value.downcast().cloned(),
                b"indent" if value.is_int() => {
                    let width = usize::try_from(vm.to_i64(value)?.max(0)).unwrap_or(usize::MAX);
                    options.indent = Some(Str::build(width, width, |spaces| spaces.repeat(b" ", width))?);
                }
                b"separators" => match value.exact::<Tuple>().map(|pair| &pair[..]) {
                    Some([item, key]) if item.exact::<Str>().and(key.exact::<Str>()).is_some() => {
                        separators = item.exact::<Str>().cloned().zip(key.exact::<Str>().cloned());
                    }
                    _ => return Ok(None),
                },
                _ => return Ok(None),
            }
        }
        match separators {
            Some(separators) => (options.item_separator, options.key_separator) = separators,
            None if options.indent.is_some() => options.item_separator = Str::from_ascii(b','),
            None => {}
        }
        Ok(Some(options))
    }
}

#[derive(Clone, State)]
pub enum Destination {
    Text,
    /// A tuple of the text, as `JSONEncoder.iterencode` wants it.
    Chunks,
    File(Value),
}

#[derive(State)]
enum Contents {
    Sequence,
    /// An exact dict, which is read in place.
    Entries,
    /// Keys and values in turn.
    Pairs(HeapVec<Value>),
    /// An object for which `default` gave a stand-in.
    Replaced,
    /// What a subclass of `list` or `tuple` gives to a loop.
    Iterated(Value),
}

/// Something whose contents are being written.
#[derive(State)]
struct Open {
    object: Value,
    contents: Contents,
    position: usize,
    has_items: bool,
    /// The key whose value is being written.
    key: Option<Value>,
}

#[derive(State)]
#[state(check = Encode::is_valid)]
struct Encode {
    options: Options,
    destination: Destination,
    out: Vec<u8>,
    open: HeapVec<Open>,
    indent_level: usize,
    /// The value to write next.
    next: Option<Value>,
    /// The object for which `default` is being called.
    unknown: Option<Value>,
    /// Set once nothing is left but to deliver the text.
    outcome: Option<PyResult<()>>,
    /// Counts `out` while other code runs.
    #[state(charge = |this: &Self| this.out.capacity())]
    held: Charge,
}

resumable!(Encode, "json.encode");

pub fn start(vm: &mut Vm, value: &Value, options: Options, destination: Destination) -> Step {
    start_indented(vm, value, options, destination, 0)
}

fn start_indented(vm: &mut Vm, value: &Value, options: Options, destination: Destination, indent_level: usize) -> Step {
    let (out, open, next) = (Vec::with_capacity(512), HeapVec::new(), Some(value.clone()));
    vm.run(Encode {
        options,
        destination,
        out,
        open,
        indent_level,
        next,
        unknown: None,
        outcome: None,
        held: Charge::default(),
    })
}

impl Routine for Encode {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        if self.outcome.is_none() {
            self.outcome = Some(match self.write_all(vm, cx) {
                Ok(()) => Ok(()),
                Err(Stop::Error(error)) if !vm.is_aborting() => Err(self.annotate(vm, error)),
                Err(stop) => return Err(stop),
            });
        }
        let outcome = self.outcome.clone().unwrap_or(Ok(()));
        let Destination::File(file) = &self.destination else {
            let text = outcome.and_then(|()| new_str(&self.out))?;
            return Ok(if let Destination::Chunks = self.destination { (text,).into() } else { text.into() });
        };
        // As in CPython, what came before an error reaches the file.
        let out = &mut self.out;
        cx.wait(vm, |vm| match new_str(&std::mem::take(out))? {
            text if text.is_empty() => Ok(Flow::ready(())),
            text => vm.start_call_method(file, s!("write"), &[text.into()]),
        })?;
        Ok(outcome.map(Value::from)?)
    }
}

impl Encode {
    fn is_valid(&self) -> bool {
        utf8::is_valid(&self.out)
    }

    fn write_all(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<()> {
        loop {
            if let (Some(unknown), Some(default)) = (&self.unknown, &self.options.default) {
                self.held = Charge::new(self.out.capacity());
                let stand_in = cx.call(vm, default, std::slice::from_ref(unknown))?;
                self.held = Charge::default();
                let object = self.unknown.take().unwrap_or_default();
                self.enter(object, Contents::Replaced)?;
                self.next = Some(stand_in);
            }
            self.unknown = None;
            if let Some(value) = self.next.take() {
                self.write_value(vm, value)?;
            }
            while self.unknown.is_none() {
                vm.charge(2)?;
                match self.next_item(vm)? {
                    Some(value) => self.write_value(vm, value)?,
                    None if self.open.is_empty() => return Ok(()),
                    None => self.close(vm)?,
                }
            }
        }
    }

    /// Notes the path to the value that could not be written.
    #[cold]
    fn annotate(&mut self, vm: &mut Vm, error: PyErr) -> PyErr {
        let add_note = |vm: &mut Vm, open: Open| {
            let place = match (&open.contents, &open.key) {
                (Contents::Sequence | Contents::Iterated(_), _) => format!("item {}", open.position.saturating_sub(1)),
                (Contents::Replaced, _) => "object".to_owned(),
                (_, Some(key)) => format!("item {}", vm.repr(key)?),
                (_, None) => return Ok(()),
            };
            let note = format!("when serializing {} {place}", open.object.class().full_name());
            vm.call_method(error.exception().as_value(), s!("add_note"), &[note.into()]).map(drop)
        };
        let path = std::mem::take(&mut self.open).into_iter().rev().filter(|_| !error.is(&exc::RECURSION_ERROR));
        path.into_iter().try_for_each(|open| add_note(vm, open)).err().unwrap_or_else(|| error.clone())
    }

    #[inline(always)]
    fn write_value(&mut self, vm: &mut Vm, value: Value) -> PyResult<()> {
        if let Some(text) = value.downcast::<Str>() {
            return self.write_text(vm, text);
        }
        if write_scalar(vm, &mut self.out, &value, self.options.allow_nan)? {
            return Ok(());
        }
        self.write_compound(vm, value)
    }

    #[inline(always)]
    fn write_text(&mut self, vm: &mut Vm, text: &Ref<Str>) -> PyResult<()> {
        let Some(encoder) = &self.options.string_encoder else {
            return write_string(vm, &mut self.out, text.as_bytes(), self.options.ensure_ascii);
        };
        match vm.call(encoder, &[text.into()])?.into_ref::<Str>() {
            Ok(encoded) => self.out.add_all(encoded.as_bytes()),
            Err(other) => Err(type_error!("encoder() must return a string, not {}", other.type_name())),
        }
    }

    fn write_compound(&mut self, vm: &mut Vm, value: Value) -> PyResult<()> {
        if self.options.check_circular && self.is_inside(&value) {
            return Err(value_error!("Circular reference detected"));
        }
        let (bracket, contents) = match value.downcast::<Dict>() {
            Some(_) if value.exact::<Dict>().is_some() && !self.options.sort_keys => (b'{', Contents::Entries),
            Some(dict) if if self.is_streamed() { !vm.truth(&value)? } else { dict.is_empty() } => {
                (b'{', Contents::Pairs(HeapVec::new()))
            }
            Some(dict) => (b'{', Contents::Pairs(pairs(vm, dict, self.options.sort_keys)?)),
            None if value.exact::<List>().is_some() || value.exact::<Tuple>().is_some() => (b'[', Contents::Sequence),
            None if value.downcast::<List>().is_some() || value.downcast::<Tuple>().is_some() => {
                (b'[', self.subclass_contents(vm, &value)?)
            }
            None if self.options.default.is_some() => {
                self.unknown = Some(value);
                return Ok(());
            }
            None => return Err(type_error!("Object of type {} is not JSON serializable", value.class().name())),
        };
        self.indent_level = self.indent_level.saturating_add(1);
        self.out.add(bracket)?;
        self.enter(value, contents)
    }

    /// CPython's `dump` is a loop in Python, which asks a container for its truth and takes its items one at a time.
    fn is_streamed(&self) -> bool {
        matches!(self.destination, Destination::File(_))
    }

    fn subclass_contents(&self, vm: &mut Vm, sequence: &Value) -> PyResult<Contents> {
        let class = sequence.class();
        let items = match self.is_streamed() {
            true if !vm.truth(sequence)? => tuple![].into(),
            _ if !class.overrides(class.payload_class(), s!("__iter__")) => return Ok(Contents::Sequence),
            true => sequence.clone(),
            false => vm.collect(sequence)?.into(),
        };
        vm.iter(&items).map(Contents::Iterated)
    }

    fn is_inside(&self, value: &Value) -> bool {
        let far = self.open.len().checked_ilog2().and_then(|power| self.open.get((1 << power) - 1));
        self.open.iter().rev().take(NEAR_ANCESTORS).chain(far).any(|open| open.object.is(value))
    }

    fn enter(&mut self, object: Value, contents: Contents) -> PyResult<()> {
        if self.open.len() >= MAX_DEPTH {
            return Err(error!(exc::RECURSION_ERROR, "maximum recursion depth exceeded while encoding a JSON object"));
        }
        self.open.add(Open { object, contents, position: 0, has_items: false, key: None })
    }

    /// Writes what precedes the next value of the innermost container, and gives that value.
    #[inline(always)]
    fn next_item(&mut self, vm: &mut Vm) -> PyResult<Option<Value>> {
        loop {
            let Some(open) = self.open.last_mut() else { return Ok(None) };
            let Some((key, value)) = open.advance(vm)? else { return Ok(None) };
            if let Some(key) = &key
                && key.downcast::<Str>().is_none()
                && !(key.is_int() || key.is_none() || key.as_float().is_some() || key.downcast::<Float>().is_some())
            {
                open.key = None;
                if !self.options.skip_keys {
                    return Err(type_error!("keys must be str, int, float, bool or None, not {}", key.type_name()));
                }
                vm.charge(1)?;
                continue;
            }
            if std::mem::replace(&mut open.has_items, true) {
                write_separator(vm, &mut self.out, &self.options.item_separator)?;
            }
            self.break_line(vm)?;
            if let Some(key) = key {
                self.write_key(vm, key)?;
            }
            return Ok(Some(value));
        }
    }

    #[inline(always)]
    fn write_key(&mut self, vm: &mut Vm, key: Value) -> PyResult<()> {
        if let Some(text) = key.downcast::<Str>() {
            self.write_text(vm, text)?;
        } else {
            self.open.last_mut().and_then(|open| open.key.take());
            self.out.add(b'"')?;
            write_scalar(vm, &mut self.out, &key, self.options.allow_nan)?;
            self.out.add(b'"')?;
        }
        if let Some(open) = self.open.last_mut() {
            open.key = Some(key);
        }
        write_separator(vm, &mut self.out, &self.options.key_separator)
    }

    #[inline(always)]
    fn break_line(&mut self, vm: &mut Vm) -> PyResult<()> {
        let Some(indent) = &self.options.indent else { return Ok(()) };
        let width = indent.byte_len().saturating_mul(self.indent_level);
        vm.charge_items(width)?;
        self.out.grow(width.saturating_add(1))?;
        self.out.push(b'\n');
        match indent.as_bytes() {
            [byte, others @ ..] if others.iter().all(|other| other == byte) => {
                self.out.resize(self.out.len() + width, *byte)
            }
            bytes => self.out.extend(bytes.iter().cycle().take(width)),
        }
        Ok(())
    }

    fn close(&mut self, vm: &mut Vm) -> PyResult<()> {
        let (has_items, bracket) = match self.open.pop() {
            None | Some(Open { contents: Contents::Replaced, .. }) => return Ok(()),
            Some(Open { contents: Contents::Sequence | Contents::Iterated(_), has_items, .. }) => (has_items, b']'),
            Some(Open { has_items, .. }) => (has_items, b'}'),
        };
        self.indent_level = self.indent_level.saturating_sub(1);
        if has_items {
            self.break_line(vm)?;
        }
        self.out.add(bracket)
    }
}

#[inline(always)]
fn write_separator(vm: &mut Vm, out: &mut Vec<u8>, separator: &Str) -> PyResult<()> {
    // A copy of known length needs no call.
    match separator.as_bytes() {
        &[only] => out.add(only),
        &[first, second] => out.add_all(&[first, second]),
        longer => vm.charge_bytes(longer.len()).and_then(|()| out.add_all(longer)),
    }
}

impl Open {
    #[inline(always)]
    fn advance(&mut self, vm: &mut Vm) -> PyResult<Option<(Option<Value>, Value)>> {
        match (self.next_stored(), &self.contents) {
            (None, Contents::Iterated(iterator)) => {
                self.position = self.position.saturating_add(1);
                Ok(vm.next(iterator)?.map(|item| (None, item)))
            }
            (item, _) => Ok(item),
        }
    }

    #[inline(always)]
    fn next_stored(&mut self) -> Option<(Option<Value>, Value)> {
        let position = self.position;
        let item = match &self.contents {
            Contents::Entries => {
                let table = self.object.exact::<Dict>()?.table();
                return table
                    .next_entry(&mut self.position)
                    .map(|entry| (Some(entry.key.clone()), entry.value.clone()));
            }
            Contents::Sequence => match self.object.downcast::<List>() {
                Some(list) => (None, list.get(position)?),
                None => (None, self.object.downcast::<Tuple>()?.get(position)?.clone()),
            },
            Contents::Pairs(pairs) => {
                pairs.as_chunks().0.get(position).cloned().map(|[key, value]| (Some(key), value))?
            }
            Contents::Replaced | Contents::Iterated(_) => return None,
        };
        self.position += 1;
        Some(item)
    }
}

/// The keys and values of a dict, in turn.
fn pairs(vm: &mut Vm, dict: &Ref<Dict>, sorted: bool) -> PyResult<HeapVec<Value>> {
    let mut pairs = HeapVec::new();
    let is_plain =
        dict.as_value().exact::<Dict>().is_some() && dict.table().iter().all(|(key, _)| key.exact::<Str>().is_some());
    if is_plain && dict.len() <= QUICKLY_SORTED {
        pairs.grow(2 * dict.len())?;
        pairs.extend(dict.table().iter().flat_map(|(key, value)| [key.clone(), value.clone()]));
        let longest = dict.table().iter().filter_map(|(key, _)| key.exact::<Str>()).map(|key| key.byte_len()).max();
        vm.charge_items(dict.len() * (16 + longest.unwrap_or(0) / 8))?;
        fn text([key, _]: &[Value; 2]) -> Option<&[u8]> {
            key.exact::<Str>().map(|key| key.as_bytes())
        }
        if sorted {
            pairs.as_chunks_mut().0.sort_unstable_by(|a, b| text(a).cmp(&text(b)));
        }
        return Ok(pairs);
    }
    let items = vm.call_method(dict.as_value(), s!("items"), &[])?;
    let mut items = vm.collect(&items)?;
    if sorted {
        sort_values(vm, &mut items)?;
    }
    for item in &items {
        let pair = item.downcast::<Tuple>().filter(|pair| pair.len() == 2);
        pairs.add_all(pair.ok_or_else(|| value_error!("items must return 2-tuples"))?)?;
    }
    Ok(pairs)
}

#[members(ENCODER)]
impl EncoderMethods {
    #[allow(clippy::too_many_arguments)]
    fn __new__(
        vm: &mut Vm,
        _cls: &Ref<Type>,
        #[named] markers: Option<&Value>,
        #[named] default: Value,
        #[named] encoder: Value,
        #[named] indent: Option<&Ref<Str>>,
        #[named] key_separator: &Ref<Str>,
        #[named] item_separator: &Ref<Str>,
        #[named] sort_keys: bool,
        #[named] skipkeys: bool,
        #[named] allow_nan: bool,
    ) -> PyResult<Ref<Options>> {
        if let Some(markers) = markers.filter(|markers| markers.downcast::<Dict>().is_none()) {
            return Err(type_error!("make_encoder() argument 1 must be dict or None, not {}", markers.type_name()));
        }
        let mut is_ours = |name| ACCELERATOR.resolve(vm, name).map(|ours| ours.is_some_and(|ours| ours.is(&encoder)));
        let (ensure_ascii, keeps_unicode) =
            (is_ours(s!("encode_basestring_ascii"))?, is_ours(s!("encode_basestring"))?);
        Ok(Ref::new(Options {
            skip_keys: skipkeys,
            ensure_ascii,
            check_circular: markers.is_some(),
            allow_nan,
            sort_keys,
            indent: indent.cloned(),
            item_separator: item_separator.clone(),
            key_separator: key_separator.clone(),
            default: Some(default),
            string_encoder: Some(encoder).filter(|_| !ensure_ascii && !keeps_unicode),
        }))
    }

    fn __call__(vm: &mut Vm, this: &Ref<Options>, #[named] obj: &Value, #[named] current_indent_level: i64) -> Step {
        let level = usize::try_from(current_indent_level).unwrap_or(0);
        start_indented(vm, obj, Options::clone(this), Destination::Chunks, level)
    }
}

#[members(ACCELERATOR)]
impl Encoding {
    #[constant]
    fn make_encoder() -> &'static Class {
        &ENCODER
    }
}
