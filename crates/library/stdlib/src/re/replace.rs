//! `sub` and `subn`.

use montane_regex::{Anchor, Captures, Kind, Template};
use montane_text::utf8;
use montane_vm::prelude::*;

use super::found::Match;
use super::pattern::Pattern;
use super::scan::{Place, Searcher, allowance};
use super::subject::{Subject, Window};

/// The new string so far.
#[derive(Default, State)]
pub struct Output {
    bytes: HeapVec<u8>,
    /// How many parts it has, which CPython counts in its errors.
    parts: u64,
    replaced: u64,
}

impl Output {
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    #[inline]
    fn push(&mut self, vm: &mut Vm, part: &[u8]) -> PyResult<()> {
        vm.charge_bytes(part.len())?;
        self.parts = self.parts.wrapping_add(u64::from(!part.is_empty()));
        self.bytes.add_all(part)
    }

    #[inline]
    pub fn expand(&mut self, vm: &mut Vm, template: &Template, subject: &[u8], captures: Captures<'_>) -> PyResult<()> {
        let mut parts = template.expand(subject, captures);
        vm.charge_items(parts.len())?;
        parts.try_for_each(|part| self.push(vm, part))
    }

    /// Copies what lies between the last match, which ended at `start`, and this one.
    #[inline]
    fn reach(&mut self, vm: &mut Vm, subject: &[u8], start: usize, captures: Captures<'_>) -> PyResult<()> {
        if self.replaced == 0 {
            self.bytes.grow(subject.len() + 16)?;
        }
        self.replaced = self.replaced.saturating_add(1);
        self.push(vm, subject.get(start..captures.span(0).unwrap_or_default().start).unwrap_or_default())
    }

    #[cold]
    fn mismatch(&self, kind: Kind, found: &Value) -> PyErr {
        let wanted = if kind == Kind::Text { "str instance" } else { "a bytes-like object" };
        type_error!("sequence item {}: expected {wanted}, {} found", self.parts, found.type_name())
    }

    fn finish(&mut self, vm: &mut Vm, subject: &Subject<'_>, start: usize, counted: bool) -> PyResult<Value> {
        let text = if self.replaced == 0 {
            subject.slice(vm, 0..subject.bytes().len())?
        } else {
            self.push(vm, &subject.bytes()[subject.boundary(start)..])?;
            subject.make(&self.bytes)?
        };
        Ok(if counted { (text, self.replaced).into() } else { text })
    }
}

/// With `counted`, the result is that of `subn`.
pub fn start(
    vm: &mut Vm,
    pattern: &Ref<Pattern>,
    replacement: &Value,
    string: &Value,
    limit: i64,
    counted: bool,
) -> Step {
    let (regex, limit) = (pattern.regex(vm)?, allowance(limit));
    if replacement.exact::<Str>().is_none() && vm.is_callable(replacement) {
        let (pattern, callback, string) = (pattern.clone(), replacement.clone(), string.clone());
        let (place, output) = ((0, false), Output::default());
        return vm.run(Replace { pattern, callback, string, limit, counted, place, output, found: None });
    }
    let undecodable = || type_error!("decoding to str: need a bytes-like object, {} found", replacement.type_name());
    let source = Subject::try_new(vm, replacement)?.ok_or_else(undecodable)?;
    let template = source.bytes().contains(&b'\\').then(|| pattern.template(vm, replacement, &source)).transpose()?;
    let subject = Subject::of_kind(vm, string, regex.kind())?;
    let mut searcher = Searcher::new(vm, regex, subject.search(Window::WHOLE, Anchor::None));
    let mut output = Output::default();
    while output.replaced < limit {
        let (start, _) = searcher.place();
        let replace = |vm: &mut Vm, captures: Captures<'_>| {
            output.reach(vm, subject.bytes(), start, captures)?;
            match &template {
                _ if source.kind() != subject.kind() => Err(output.mismatch(subject.kind(), replacement)),
                Some(template) => output.expand(vm, &template.0, subject.bytes(), captures),
                None => output.push(vm, source.bytes()),
            }
        };
        if searcher.next(vm, replace)?.is_none() {
            break;
        }
    }
    output.finish(vm, &subject, searcher.place().0, counted).map(Flow::ready)
}

#[derive(State)]
#[state(check = Replace::is_valid)]
struct Replace {
    pattern: Ref<Pattern>,
    callback: Value,
    string: Value,
    limit: u64,
    counted: bool,
    place: Place,
    output: Output,
    /// The match for which the callback is being called.
    found: Option<Value>,
}

resumable!(Replace, "re.sub");

impl Replace {
    fn is_valid(&self) -> bool {
        self.string.downcast::<Str>().is_none() || utf8::is_valid(&self.output.bytes)
    }
}

impl Routine for Replace {
    type Output = Value;

    fn run(&mut self, vm: &mut Vm, cx: &mut Cx) -> Poll<Value> {
        let regex = self.pattern.regex(vm)?;
        let subject = Subject::of_kind(vm, &self.string, regex.kind())?;
        let window = subject.fit(Window::WHOLE);
        let mut searcher = Searcher::new(vm, regex, subject.search(window, Anchor::None));
        searcher.go_to(&subject, self.place);
        loop {
            if self.found.is_none() && self.output.replaced < self.limit {
                let (start, _) = searcher.place();
                self.found = searcher.next(vm, |vm, captures| {
                    self.output.reach(vm, subject.bytes(), start, captures)?;
                    Ok(Match::new(&self.pattern, &self.string, window, captures).into())
                })?;
                self.place = searcher.place();
            }
            let Some(found) = &self.found else {
                return Ok(self.output.finish(vm, &subject, self.place.0, self.counted)?);
            };
            let replacement = cx.call(vm, &self.callback, std::slice::from_ref(found))?;
            self.found = None;
            match Subject::try_new(vm, &replacement)?.filter(|part| part.kind() == subject.kind()) {
                Some(part) => self.output.push(vm, part.bytes())?,
                None if replacement.is_none() => {}
                None => return Err(self.output.mismatch(subject.kind(), &replacement).into()),
            }
        }
    }
}
