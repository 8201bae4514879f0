//! The syntax tree in the shape of Python's `ast`, as steps for a stack machine, so that nothing nests.

mod expressions;
mod statements;

use montane_bytecode::Const;
use ruff_python_ast::{Identifier, Mod};
use ruff_text_size::{Ranged, TextRange};

use crate::error::Res;
use crate::source::{self, Lines};
use crate::{CompileError, Mode, parse};

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    /// Pushes a value, which is never a tuple or set.
    Value(Const),
    /// Replaces that many values with a list of them.
    List(usize),
    /// Replaces the values of a class's fields with an instance. The position is line, column, end
    /// line and end column, with columns in bytes.
    Node(&'static str, Option<[u32; 4]>),
}

/// Parses source. The steps leave its root node on the stack.
pub fn steps(text: &str, filename: &str, mode: Mode) -> Result<Vec<Step>, CompileError> {
    let text = source::normalize(text);
    let mut writer = Writer { text: &text, lines: Lines::new(&text), steps: Vec::new() };
    parse::parse(&text, mode, |parsed| writer.root(parsed.syntax(), mode))
        .map_err(|failure| failure.locate(&text, filename))?;
    Ok(writer.steps)
}

struct Writer<'a> {
    text: &'a str,
    lines: Lines,
    steps: Vec<Step>,
}

impl Writer<'_> {
    fn root(&mut self, tree: &Mod, mode: Mode) -> Res {
        match tree {
            Mod::Expression(it) => self.expr(&it.body)?.bare("Expression"),
            Mod::Module(it) if mode == Mode::Single => self.body(&it.body)?.bare("Interactive"),
            Mod::Module(it) => self.body(&it.body)?.push(Step::List(0)).bare("Module"),
        };
        Ok(())
    }

    fn push(&mut self, step: Step) -> &mut Self {
        self.steps.push(step);
        self
    }

    fn value(&mut self, value: Const) -> &mut Self {
        self.push(Step::Value(value))
    }

    fn none(&mut self) -> &mut Self {
        self.value(Const::None)
    }

    fn int(&mut self, value: impl Into<i64>) -> &mut Self {
        self.value(Const::Int(value.into()))
    }

    fn name(&mut self, name: &str) -> &mut Self {
        self.value(Const::Str(name.as_bytes().into()))
    }

    fn optional_name(&mut self, name: &Option<Identifier>) -> &mut Self {
        self.value(name.as_ref().map_or(Const::None, |name| Const::Str(name.as_bytes().into())))
    }

    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Self, T) -> Res<&mut Self>,
    ) -> Res<&mut Self> {
        let mut len = 0;
        for item in items {
            write(self, item)?;
            len += 1;
        }
        Ok(self.push(Step::List(len)))
    }

    /// A node without a position.
    fn bare(&mut self, class: &'static str) -> &mut Self {
        self.push(Step::Node(class, None))
    }

    fn node(&mut self, class: &'static str, at: impl Ranged) -> &mut Self {
        let range: TextRange = at.range();
        let [(line, column), (end_line, end_column)] = [range.start(), range.end()].map(u32::from).map(|offset| {
            let line = self.lines.line(offset);
            (line, offset - self.lines.start(line))
        });
        self.push(Step::Node(class, Some([line, column, end_line, end_column])))
    }
}
