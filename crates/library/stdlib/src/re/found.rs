//! `re.Match`

use std::ops::Range;

use montane_regex::{Anchor, Captures, Kind, UNSET};
use montane_vm::prelude::*;

use super::pattern::Pattern;
use super::replace::Output;
use super::scan::Searcher;
use super::subject::{Subject, Window};

#[derive(State)]
pub struct Match {
    pattern: Ref<Pattern>,
    string: Value,
    window: Window,
    /// Byte offsets of the start and the end of each group. No string is long enough to reach `u32::MAX`.
    offsets: HeapVec<u32>,
    last_closed: u32,
}

class!(MATCH: Match = ClassDef::new("re.Match"));
class_getitem!(MATCH, MatchSubscript);

impl Match {
    #[inline]
    pub fn new(pattern: &Ref<Pattern>, string: &Value, window: Window, captures: Captures<'_>) -> Ref<Self> {
        let mut offsets = HeapVec::with_capacity(captures.offsets.len());
        offsets.extend(captures.offsets.iter().map(|&offset| offset as u32));
        let last_closed = captures.last_closed as u32;
        Ref::new(Self { pattern: pattern.clone(), string: string.clone(), window, offsets, last_closed })
    }

    #[inline]
    pub fn find(
        vm: &mut Vm,
        pattern: &Ref<Pattern>,
        string: &Value,
        window: Window,
        anchor: Anchor,
    ) -> PyResult<Option<Ref<Self>>> {
        let regex = pattern.regex(vm)?;
        let subject = Subject::of_kind(vm, string, regex.kind())?;
        let mut searcher = Searcher::new(vm, regex, subject.search(window, anchor));
        searcher.next(vm, |_, captures| Ok(Self::new(pattern, string, subject.fit(window), captures)))
    }

    fn group_count(&self) -> usize {
        self.offsets.len() / 2
    }

    #[inline]
    fn offsets_of(&self, group: usize) -> Option<Range<usize>> {
        let &[start, end] = self.offsets.get(2 * group..)?.first_chunk()?;
        (start <= end && end != u32::MAX).then_some(start as usize..end as usize)
    }

    /// The number of a group that is given by its number or its name.
    #[inline]
    fn number(&self, vm: &mut Vm, group: &Value) -> PyResult<usize> {
        let number = match (group.as_small_int(), group.downcast::<Str>()) {
            (Some(number), _) => number.try_into().ok(),
            (_, Some(name)) => self.pattern.regex(vm)?.group_named(name.as_bytes()),
            _ if vm.has_index(group) => vm.to_clamped_i64(group)?.try_into().ok(),
            _ => None,
        };
        number.filter(|&number| number < self.group_count()).ok_or_else(|| index_error!("no such group"))
    }

    #[inline]
    fn text(&self, vm: &mut Vm, number: usize) -> PyResult<Option<Value>> {
        let Some(span) = self.offsets_of(number) else { return Ok(None) };
        let subject = Subject::new(vm, &self.string)?;
        subject.slice(vm, subject.boundary(span.start)..subject.boundary(span.end)).map(Some)
    }

    #[inline]
    fn group(&self, vm: &mut Vm, group: &Value) -> PyResult<Value> {
        let number = self.number(vm, group)?;
        self.text(vm, number).map(Value::from)
    }

    /// `edge` picks the start or the end.
    fn index(&self, number: usize, edge: fn(Range<usize>) -> usize) -> i64 {
        let index = |offset| self.string.downcast::<Str>().map_or(offset, |text| text.char_index(offset));
        self.offsets_of(number).map_or(-1, |span| index(edge(span)) as i64)
    }

    fn span(&self, number: usize) -> (i64, i64) {
        (self.index(number, |span| span.start), self.index(number, |span| span.end))
    }

    fn number_or_whole(&self, vm: &mut Vm, group: Given<&Value>) -> PyResult<usize> {
        group.0.map_or(Ok(0), |group| self.number(vm, group))
    }
}

/// A tuple whose items can fail to be made.
#[inline]
pub fn try_tuple(length: usize, mut item: impl FnMut(usize) -> PyResult<Value>) -> PyResult<Value> {
    let mut failure = None;
    let tuple = Tuple::from_fn(length, |index| match failure {
        None => item(index).map_err(|error| failure = Some(error)).unwrap_or_default(),
        Some(_) => Value::none(),
    })?;
    failure.map_or(Ok(tuple.into()), Err)
}

#[members(MATCH)]
impl MatchMethods {
    /// Return the text of a group, or a tuple of those of several. Group 0 is the whole match.
    fn group(vm: &mut Vm, this: &Ref<Match>, #[rest] groups: &[Value]) -> PyResult<Value> {
        match groups {
            [] => this.text(vm, 0).map(Value::from),
            [group] => this.group(vm, group),
            _ => try_tuple(groups.len(), |index| this.group(vm, &groups[index])),
        }
    }

    fn __getitem__(vm: &mut Vm, this: &Ref<Match>, group: &Value) -> PyResult<Value> {
        this.group(vm, group)
    }

    /// Return a tuple of the text of every group, with the default for those that did not match.
    fn groups(vm: &mut Vm, this: &Ref<Match>, #[named] default: Option<&Value>) -> PyResult<Value> {
        vm.charge(this.group_count())?;
        let text = |index: usize| Ok(this.text(vm, index + 1)?.unwrap_or_else(|| default.into()));
        try_tuple(this.group_count().saturating_sub(1), text)
    }

    /// Return a dict of the text of every named group, with the default for those that did not match.
    fn groupdict(vm: &mut Vm, this: &Ref<Match>, #[named] default: Option<&Value>) -> PyResult<Ref<Dict>> {
        let names = this.pattern.names(vm)?;
        vm.charge(names.len())?;
        let mut table = names.table().try_clone()?;
        for position in 0..table.end() {
            if let Some(value) = table.value_at_mut(position) {
                let number = value.as_small_int().unwrap_or_default() as usize;
                *value = this.text(vm, number)?.unwrap_or_else(|| default.into());
            }
        }
        Ok(Dict::from_table(table))
    }

    /// Return the index at which a group starts, or -1.
    fn start(vm: &mut Vm, this: &Ref<Match>, group: Given<&Value>) -> PyResult<i64> {
        Ok(this.index(this.number_or_whole(vm, group)?, |span| span.start))
    }

    /// Return the index at which a group ends, or -1.
    fn end(vm: &mut Vm, this: &Ref<Match>, group: Given<&Value>) -> PyResult<i64> {
        Ok(this.index(this.number_or_whole(vm, group)?, |span| span.end))
    }

    /// Return the start and the end of a group.
    fn span(vm: &mut Vm, this: &Ref<Match>, group: Given<&Value>) -> PyResult<(i64, i64)> {
        Ok(this.span(this.number_or_whole(vm, group)?))
    }

    /// Return the template with its backslash escapes replaced, as sub does.
    fn expand(vm: &mut Vm, this: &Ref<Match>, #[named] template: &Value) -> PyResult<Value> {
        let subject = Subject::new(vm, &this.string)?;
        let undecodable = || type_error!("decoding to str: need a bytes-like object, {} found", template.type_name());
        let source = Subject::try_new(vm, template)?.ok_or_else(undecodable)?;
        let parsed = this.pattern.template(vm, template, &source)?;
        if source.kind() != subject.kind() && parsed.0.has_groups() {
            let (wanted, found) =
                if source.kind() == Kind::Text { ("str instance", "bytes") } else { ("a bytes-like object", "str") };
            return Err(type_error!("sequence item 1: expected {wanted}, {found} found"));
        }
        let widen = |&offset| if offset == u32::MAX { UNSET } else { subject.boundary(offset as usize) };
        let offsets: Vec<_> = this.offsets.iter().map(widen).collect();
        let mut output = Output::default();
        output.expand(vm, &parsed.0, subject.bytes(), Captures { offsets: &offsets, last_closed: 0 })?;
        source.make(output.bytes())
    }

    #[getter]
    fn lastindex(this: &Ref<Match>) -> Option<u32> {
        Some(this.last_closed).filter(|&group| group > 0)
    }

    #[getter]
    fn lastgroup(vm: &mut Vm, this: &Ref<Match>) -> PyResult<Option<Value>> {
        let (names, last) = (this.pattern.names(vm)?, Value::from(this.last_closed));
        vm.charge_items(names.len())?;
        Ok(names.table().iter().find(|(_, number)| number.is(&last)).map(|(name, _)| name.clone()))
    }

    #[getter]
    fn regs(vm: &mut Vm, this: &Ref<Match>) -> PyResult<Ref<Tuple>> {
        vm.charge(this.group_count())?;
        Tuple::from_fn(this.group_count(), |number| this.span(number).into())
    }

    #[getter]
    fn re(this: &Ref<Match>) -> Ref<Pattern> {
        this.pattern.clone()
    }

    #[getter]
    fn string(this: &Ref<Match>) -> Value {
        this.string.clone()
    }

    #[getter]
    fn pos(this: &Ref<Match>) -> usize {
        this.window.pos
    }

    #[getter]
    fn endpos(this: &Ref<Match>) -> usize {
        this.window.endpos
    }

    fn __repr__(vm: &mut Vm, this: &Ref<Match>) -> PyResult<String> {
        let ((start, end), text) = (this.span(0), this.text(vm, 0)?.into());
        Ok(format!("<re.Match object; span=({start}, {end}), match={}>", vm.repr(&text)?.slice(0..50)))
    }

    fn __copy__(this: Value) -> Value {
        this
    }

    fn __deepcopy__(this: Value, _memo: &Value) -> Value {
        this
    }
}
