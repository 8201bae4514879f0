//! Exceptions as CPython prints them. Nothing here fails: what cannot be shown is described instead.

use montane_types::Frame;
use rustc_hash::FxHashSet;

use super::details::detail;
use super::excerpt::Excerpt;
use super::{Exception, Traceback, group, hints, typos};
use crate::native::plural;
use crate::prelude::*;

const CAUSE: &str = "\nThe above exception was the direct cause of the following exception:\n\n";
const CONTEXT: &str = "\nDuring handling of the above exception, another exception occurred:\n\n";
const MAX_REPEATS: usize = 3;
const MAX_GROUP_WIDTH: usize = 15;
const MAX_GROUP_DEPTH: usize = 10;
/// A program can make a traceback, a chain or a tree of groups endless.
const MAX_ENTRIES: usize = 100_000;
const MAX_EXCEPTIONS: usize = 10_000;
/// A report that has grown this long quotes no more source, and shows no more chained or grouped exceptions.
const MAX_BYTES: usize = 4 << 20;
/// Of the line that a host is given with each frame.
const MAX_LINE_BYTES: usize = 2000;

/// The entries of the traceback that a program may see, outermost first.
pub(super) fn entries(exception: &Exception) -> impl Iterator<Item = Ref<Traceback>> + use<> {
    let all = std::iter::successors(exception.traceback.get(), |entry| entry.next.get());
    all.take(MAX_ENTRIES).filter(|entry| !entry.code.source.hidden)
}

/// The innermost entries whose names fit in a report, outermost first.
fn shown_entries(exception: &Exception) -> Vec<Ref<Traceback>> {
    let (mut entries, mut bytes): (Vec<_>, _) = (entries(exception).collect(), 0);
    let overflows = |entry: &Ref<Traceback>| {
        bytes += entry.code.source.filename.len() + entry.code.bytecode.name.len();
        bytes > MAX_BYTES
    };
    let first = entries.iter().rposition(overflows).unwrap_or(0);
    entries.split_off(first)
}

fn is_same_function(a: &Code, b: &Code) -> bool {
    a.bytecode.name == b.bytecode.name && a.source.filename == b.source.filename
}

/// The frames of the traceback, outermost first.
pub fn frames(exception: &Ref<Exception>) -> Vec<Frame> {
    let mut quoted = 0;
    let frame = |entry: Ref<Traceback>| {
        let (code, line) = (&entry.code, entry.code.span(entry.position).line);
        let (filename, function_name) = (code.source.filename.to_string(), Some(code.bytecode.name.to_string()));
        let bare = Frame { filename, line, column: 1, end_line: line, end_column: 1, function_name, source_line: None };
        let Some(Excerpt { lines, part }) = (quoted < MAX_BYTES).then(|| Excerpt::of(code, entry.position)).flatten()
        else {
            return bare;
        };
        quoted += lines.len();
        let column = |offset| 1 + lines[..offset].rsplit('\n').next().map_or(0, |start| start.chars().count()) as u32;
        let first = lines.lines().next().unwrap_or_default();
        Frame {
            column: column(part.start),
            end_line: line.saturating_add(lines.matches('\n').count() as u32),
            end_column: column(part.end),
            source_line: Some(first[..first.floor_char_boundary(MAX_LINE_BYTES)].to_owned()),
            ..bare
        }
    };
    shown_entries(exception).into_iter().map(frame).collect()
}

/// The class, as the last line of a traceback names it.
pub fn type_name(class: &Ref<Type>) -> String {
    match class.module().filter(|module| module.downcast::<Str>().is_some()) {
        Some(_) => class.full_name(),
        None => format!("<unknown>.{}", class.qualname()),
    }
}

/// A longer message is cut, because a report copies it several times outside the memory limit.
pub const MAX_MESSAGE_CHARS: usize = 1 << 20;

fn text_or(result: PyResult<Ref<Str>>, otherwise: &str) -> String {
    match result {
        Ok(text) if text.len() > MAX_MESSAGE_CHARS => format!("{}…", text.slice(0..MAX_MESSAGE_CHARS)),
        Ok(text) => text.to_string(),
        Err(_) => otherwise.to_owned(),
    }
}

/// `str(exception)`
pub fn message(vm: &mut Vm, exception: &Ref<Exception>) -> String {
    // A session that is over its memory limit can fail any call, and that must not hide why.
    if exception.as_value().has_class(&exc::MEMORY_ERROR)
        && let [only] = &exception.args.get()[..]
        && let Some(text) = only.exact::<Str>()
    {
        return text_or(Ok(text.clone()), "");
    }
    text_or(vm.str(exception.as_value()), "<exception str() failed>")
}

/// The whole traceback, with chained exceptions and the members of groups.
pub fn render(vm: &mut Vm, exception: &Ref<Exception>) -> String {
    pieces(vm, exception).concat()
}

/// The same, in the pieces of `traceback.format_exception`.
pub fn pieces(vm: &mut Vm, exception: &Ref<Exception>) -> Vec<String> {
    let mut report = Report::default();
    report.chain(vm, exception);
    report.pieces
}

/// The last lines alone, in the pieces of `traceback.format_exception_only`.
pub fn summary(vm: &mut Vm, exception: &Ref<Exception>) -> Vec<String> {
    let mut report = Report::default();
    report.summary(vm, exception);
    report.pieces
}

#[derive(Default)]
struct Report {
    pieces: Vec<String>,
    bytes: usize,
    /// Of the exceptions so far. `kept` stops their addresses from being reused.
    seen: FxHashSet<u64>,
    kept: Vec<Ref<Exception>>,
    depth: usize,
    needs_closing: bool,
}

impl Report {
    fn push(&mut self, piece: String) {
        self.bytes += piece.len();
        self.pieces.push(piece);
    }

    fn emit_beside(&mut self, margin: char, text: &str) {
        let prefix = if self.depth == 0 { String::new() } else { format!("{}{margin} ", "  ".repeat(self.depth)) };
        self.push(text.split_inclusive('\n').flat_map(|line| [&prefix, line]).collect());
    }

    fn emit(&mut self, text: &str) {
        self.emit_beside('|', text);
    }

    fn is_full(&self) -> bool {
        self.bytes > MAX_BYTES || self.kept.len() > MAX_EXCEPTIONS
    }

    /// Whether the exception is new to the report.
    fn note(&mut self, exception: &Ref<Exception>) -> bool {
        self.kept.push(exception.clone());
        self.seen.insert(exception.as_value().bits())
    }

    fn chain(&mut self, vm: &mut Vm, exception: &Ref<Exception>) {
        self.note(exception);
        let (mut links, mut oldest) = (Vec::new(), exception.clone());
        while !self.is_full() {
            let context = || oldest.context.get().filter(|_| !oldest.suppress_context.get());
            let cause = oldest.cause.get().filter(|cause| self.note(cause)).map(|cause| (cause, CAUSE));
            let Some((older, link)) = cause.or_else(|| Some((context().filter(|it| self.note(it))?, CONTEXT))) else {
                break;
            };
            links.push((std::mem::replace(&mut oldest, older), link));
        }
        self.exception(vm, &oldest);
        for (index, (newer, link)) in links.iter().enumerate().rev() {
            if self.bytes <= MAX_BYTES || index == 0 {
                self.emit(link);
                self.exception(vm, newer);
            }
        }
    }

    fn exception(&mut self, vm: &mut Vm, exception: &Ref<Exception>) {
        let Some(members) = group::members_of(exception.as_value()) else {
            self.traceback(exception, '|', "Traceback");
            return self.summary(vm, exception);
        };
        if self.depth > MAX_GROUP_DEPTH {
            return self.emit(&format!("... (max_group_depth is {MAX_GROUP_DEPTH})\n"));
        }
        let outer_depth = self.depth;
        self.depth = outer_depth.max(1);
        self.traceback(exception, if outer_depth == 0 { '+' } else { '|' }, "Exception Group Traceback");
        self.summary(vm, exception);
        self.members(vm, &members);
        self.depth = outer_depth;
    }

    fn members(&mut self, vm: &mut Vm, members: &[Value]) {
        let members: Vec<&Ref<Exception>> = members.iter().filter_map(Value::downcast).collect();
        let width = if self.is_full() { 0 } else { MAX_GROUP_WIDTH };
        for member in members.iter().take(width) {
            self.note(member);
        }
        let count = members.len().min(width + 1);
        for (index, member) in members.iter().enumerate().take(count) {
            self.needs_closing = index + 1 == count;
            let title = if index < width { (index + 1).to_string() } else { "...".into() };
            let (indent, corner) = ("  ".repeat(self.depth), if index == 0 { "+-" } else { "  " });
            self.push(format!("{indent}{corner}+---------------- {title} ----------------\n"));
            self.depth += 1;
            match members.len() - index {
                _ if index < width => self.chain(vm, member),
                more => self.emit(&format!("and {more} more exception{}\n", plural(more))),
            }
            // A group that comes last draws the line for all that end with it.
            if index + 1 == count && std::mem::take(&mut self.needs_closing) {
                self.push(format!("{indent}  +------------------------------------\n"));
            }
            self.depth -= 1;
        }
    }

    fn traceback(&mut self, exception: &Exception, margin: char, title: &str) {
        let entries = shown_entries(exception);
        if !entries.is_empty() {
            self.emit_beside(margin, &format!("{title} (most recent call last):\n"));
        }
        let line = |entry: &Traceback| entry.code.span(entry.position).line;
        let repeats = |a: &Ref<Traceback>, b: &Ref<Traceback>| line(a) == line(b) && is_same_function(&a.code, &b.code);
        for run in entries.chunk_by(repeats) {
            for entry in run.iter().take(MAX_REPEATS) {
                let (file, line, name) = (&*entry.code.source.filename, line(entry), &entry.code.bytecode.name);
                let is_quoted = self.bytes <= MAX_BYTES && file != "<string>";
                let excerpt = is_quoted.then(|| Excerpt::of(&entry.code, entry.position)).flatten();
                self.bytes += excerpt.as_ref().map_or(0, |excerpt| excerpt.lines.len());
                let source = excerpt.map(|excerpt| excerpt.render()).unwrap_or_default();
                self.emit(&format!("  File \"{file}\", line {line}, in {name}\n{source}"));
            }
            if let more @ 1.. = run.len().saturating_sub(MAX_REPEATS) {
                self.emit(&format!("  [Previous line repeated {more} more time{}]\n", plural(more)));
            }
        }
    }

    fn summary(&mut self, vm: &mut Vm, exception: &Ref<Exception>) {
        let name = type_name(&exception.as_value().class());
        if exception.as_value().is_instance(&exc::SYNTAX_ERROR) {
            self.syntax_error(vm, exception.as_value(), &name);
        } else {
            let text = message(vm, exception) + &hints::hint(vm, exception).unwrap_or_default();
            self.emit(&if text.is_empty() { format!("{name}\n") } else { format!("{name}: {text}\n") });
        }
        self.notes(vm, exception.as_value());
    }

    fn notes(&mut self, vm: &mut Vm, exception: &Value) {
        const UNSHOWN: &str = "<__notes__ repr() failed>";
        match vm.find_attr(exception, s!("__notes__")) {
            Ok(Some(notes)) if notes.class().traits().has(crate::object::Traits::SEQUENCE) => {
                for note in vm.collect(&notes).unwrap_or_default() {
                    if self.bytes <= MAX_BYTES {
                        text_or(vm.str(&note), "<note str() failed>")
                            .split('\n')
                            .for_each(|line| self.emit(&format!("{line}\n")));
                    }
                }
            }
            Ok(Some(other)) if !other.is_none() => self.emit(&(text_or(vm.repr(&other), UNSHOWN) + "\n")),
            Ok(_) => {}
            Err(error) => {
                self.emit(&format!("Ignored error getting __notes__: {}\n", text_or(vm.repr(&error.into()), UNSHOWN)));
            }
        }
    }

    fn syntax_error(&mut self, vm: &mut Vm, error: &Value, name: &str) {
        let [mut message, file, line, mut offset, text, mut end_line, mut end_offset] =
            std::array::from_fn(|member| detail(error, member));
        if let Some(typo) = typos::keyword_typo(vm, error) {
            (message, end_line) = (typo.message.into(), line.clone());
            (offset, end_offset) = (typo.column.into(), typo.end_column.into());
        }
        let mut show = |value: &Value| (!value.is_none()).then(|| text_or(vm.str(value), "?"));
        let mut suffix = String::new();
        match (show(&file), show(&line)) {
            (file, Some(line)) => {
                self.emit(&format!(
                    "  File \"{}\", line {line}\n",
                    file.filter(|it| !it.is_empty()).as_deref().unwrap_or("<string>")
                ));
            }
            (Some(file), None) => suffix = format!(" ({file})"),
            (None, None) => {}
        }
        if let Some(text) = text.downcast::<Str>().map(|text| text.to_str_lossy()) {
            let whole = text.trim_end_matches('\n');
            let shown = whole.trim_start_matches([' ', '\n', '\x0c']);
            self.emit(&format!("    {shown}\n"));
            let (past_end, cut) = (whole.chars().count() as i64 + 1, (whole.len() - shown.len()) as i64);
            let start = offset.as_i64().unwrap_or(0).min(past_end);
            let end = if line.is(&end_line) { end_offset.as_i64().unwrap_or(0).min(past_end) } else { past_end };
            if start > cut {
                let before =
                    shown.chars().take((start - 1 - cut) as usize).map(|it| if it.is_whitespace() { it } else { ' ' });
                let carets = "^".repeat(end.saturating_sub(start).max(1) as usize);
                self.emit(&format!("    {}{carets}\n", before.collect::<String>()));
            }
        }
        let message = show(&message).filter(|message| !message.is_empty());
        self.emit(&format!("{name}: {}{suffix}\n", message.as_deref().unwrap_or("<no detail available>")));
    }
}

/// The traceback and last lines of one exception, without those chained to it.
pub(super) fn render_alone(vm: &mut Vm, exception: &Ref<Exception>) -> String {
    let mut report = Report::default();
    report.traceback(exception, '|', "Traceback");
    report.summary(vm, exception);
    report.pieces.concat()
}

/// Writes to `sys.stderr`, if there is one.
pub fn write_to_stderr(vm: &mut Vm, text: String) -> Step {
    match vm.sys_attr(s!("stderr"))?.filter(|stream| !stream.is_none()) {
        Some(stream) => vm.call_method(&stream, s!("write"), &[text.into()]).map(|_| Flow::ready(())),
        None => Ok(Flow::ready(())),
    }
}
