//! Finding one match after another: `findall`, `split` and `finditer`.

use std::cell::Cell;

use montane_regex::{Anchor, Captures, Regex, Search};
use montane_vm::prelude::*;

use super::Engine;
use super::errors::Meter;
use super::found::{Match, try_tuple};
use super::pattern::Pattern;
use super::subject::{Subject, Window};

/// Where the next search starts, and whether an empty match has just ended there.
pub type Place = (usize, bool);

pub struct Searcher<'a> {
    engine: Ref<Engine>,
    regex: &'a Regex,
    search: Search<'a>,
}

impl<'a> Searcher<'a> {
    #[inline]
    pub fn new(vm: &mut Vm, regex: &'a Regex, search: Search<'a>) -> Self {
        Self { engine: vm.state(), regex, search }
    }

    #[inline]
    pub fn place(&self) -> Place {
        (self.search.start, self.search.must_advance)
    }

    #[inline]
    pub fn go_to(&mut self, subject: &Subject<'_>, (start, must_advance): Place) {
        (self.search.start, self.search.must_advance) = (subject.boundary(start), must_advance);
    }

    /// Gives the next match to `take`, which runs no Python code.
    #[inline]
    pub fn next<T>(
        &mut self,
        vm: &mut Vm,
        take: impl FnOnce(&mut Vm, Captures<'_>) -> PyResult<T>,
    ) -> PyResult<Option<T>> {
        let (mut matcher, mut meter) = (self.engine.matcher.borrow_mut(), Meter::new(vm));
        if !matcher.find(self.regex, &self.search, &mut meter).map_err(|_| meter.refusal())? {
            return Ok(None);
        }
        let captures = matcher.captures();
        let whole = captures.span(0).unwrap_or_default();
        (self.search.start, self.search.must_advance) = (whole.end, whole.is_empty());
        take(meter.vm, captures).map(Some)
    }
}

pub fn find_all(vm: &mut Vm, pattern: &Pattern, string: &Value, window: Window) -> PyResult<HeapVec<Value>> {
    let regex = pattern.regex(vm)?;
    let subject = Subject::of_kind(vm, string, regex.kind())?;
    let mut searcher = Searcher::new(vm, regex, subject.search(window, Anchor::None));
    let item = |vm: &mut Vm, captures: Captures<'_>| {
        let mut text = |group| subject.slice(vm, captures.span(group).unwrap_or_default());
        match regex.groups() {
            only @ (0 | 1) => text(only),
            groups => try_tuple(groups, |index| text(index + 1)),
        }
    };
    let mut items = HeapVec::new();
    while let Some(item) = searcher.next(vm, item)? {
        items.add(item)?;
    }
    Ok(items)
}

/// How many matches a `count` or a `maxsplit` allows.
pub fn allowance(limit: i64) -> u64 {
    if limit == 0 { u64::MAX } else { limit.max(0) as u64 }
}

pub fn split(vm: &mut Vm, pattern: &Pattern, string: &Value, limit: i64) -> PyResult<HeapVec<Value>> {
    let regex = pattern.regex(vm)?;
    let subject = Subject::of_kind(vm, string, regex.kind())?;
    let mut searcher = Searcher::new(vm, regex, subject.search(Window::WHOLE, Anchor::None));
    let mut parts = HeapVec::new();
    for _ in 0..allowance(limit) {
        let (start, _) = searcher.place();
        let cut = |vm: &mut Vm, captures: Captures<'_>| {
            parts.add(subject.slice(vm, start..captures.span(0).unwrap_or_default().start)?)?;
            (1..=regex.groups()).try_for_each(|group| {
                parts.add(captures.span(group).map(|span| subject.slice(vm, span)).transpose()?.into())
            })
        };
        if searcher.next(vm, cut)?.is_none() {
            break;
        }
    }
    parts.add(subject.slice(vm, searcher.place().0..subject.bytes().len())?)?;
    Ok(parts)
}

#[derive(State)]
pub struct Scanner {
    pattern: Ref<Pattern>,
    string: Value,
    window: Window,
    /// `None` once a search has failed.
    place: Cell<Option<Place>>,
}

class!(pub SCANNER: Scanner = ClassDef::new("_sre.SRE_Scanner").hidden());
class!(pub MATCH_ITERATOR(OBJECT): Scanner = ClassDef::new("re.callable_iterator").hidden());

impl Scanner {
    pub fn create(
        vm: &mut Vm,
        class: &Ref<Type>,
        pattern: &Ref<Pattern>,
        string: &Value,
        window: Window,
    ) -> PyResult<Ref<Self>> {
        let kind = pattern.regex(vm)?.kind();
        let subject = Subject::of_kind(vm, string, kind)?;
        let place = Cell::new(Some((subject.search(window, Anchor::None).start, false)));
        Ref::with_class(
            class,
            Self { pattern: pattern.clone(), string: string.clone(), window: subject.fit(window), place },
        )
    }

    fn advance(&self, vm: &mut Vm, anchor: Anchor) -> PyResult<Option<Ref<Match>>> {
        let Some(place) = self.place.get() else { return Ok(None) };
        let regex = self.pattern.regex(vm)?;
        let subject = Subject::of_kind(vm, &self.string, regex.kind())?;
        let mut searcher = Searcher::new(vm, regex, subject.search(self.window, anchor));
        searcher.go_to(&subject, place);
        let found =
            searcher.next(vm, |_, captures| Ok(Match::new(&self.pattern, &self.string, self.window, captures)))?;
        self.place.set(found.is_some().then(|| searcher.place()));
        Ok(found)
    }
}

#[members(SCANNER)]
impl ScannerMethods {
    fn search(vm: &mut Vm, this: &Ref<Scanner>) -> PyResult<Option<Ref<Match>>> {
        this.advance(vm, Anchor::None)
    }

    fn r#match(vm: &mut Vm, this: &Ref<Scanner>) -> PyResult<Option<Ref<Match>>> {
        this.advance(vm, Anchor::Start)
    }

    #[getter]
    fn pattern(this: &Ref<Scanner>) -> Ref<Pattern> {
        this.pattern.clone()
    }
}

#[members(MATCH_ITERATOR)]
impl IteratorMethods {
    fn __iter__(this: Value) -> Value {
        this
    }

    fn __next__(vm: &mut Vm, this: &Ref<Scanner>) -> PyResult<Option<Ref<Match>>> {
        this.advance(vm, Anchor::None)
    }
}
