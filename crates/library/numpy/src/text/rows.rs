//! Splitting lines into rows of fields.

use crate::prelude::*;

/// As `str.isspace` has it.
#[inline]
pub fn is_space(character: char) -> bool {
    character.is_whitespace() || ('\x1c'..='\x1f').contains(&character)
}

#[derive(Clone, Copy)]
pub struct Syntax {
    /// `None` for any run of whitespace.
    delimiter: Option<char>,
    comment: Option<char>,
    quote: Option<char>,
}

/// From a tuple of the three, each a character or `None`.
impl FromValue<'_> for Syntax {
    fn from_value(_: &mut Vm, value: &Value, site: Site) -> PyResult<Self> {
        let character = |value: &Value| char::from_u32(value.downcast::<Str>()?.char_at(0)?);
        match value.downcast::<Tuple>().map(|items| &items[..]) {
            Some([a, b, c]) => Ok(Self { delimiter: character(a), comment: character(b), quote: character(c) }),
            _ => Err(site.wrong_type("a tuple of three", value)),
        }
    }
}

/// The fields of one row, which takes more than one line if a quote is open at the end of one.
pub struct Row {
    syntax: Syntax,
    text: String,
    ends: Vec<usize>,
    is_quoted: bool,
}

impl Row {
    pub fn new(syntax: Syntax) -> Self {
        Self { syntax, text: String::new(), ends: Vec::new(), is_quoted: false }
    }

    /// How many fields it has: none if its line was blank.
    pub fn width(&self) -> usize {
        self.ends.len()
    }

    pub fn field(&self, index: usize) -> &str {
        &self.text[index.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[index]]
    }

    /// Reads the row that starts at line `first`, and gives the number of the next line. Gives `None` if there is no such
    /// line, or if the row goes on beyond these lines and they are not the last.
    pub fn read(&mut self, vm: &mut Vm, lines: &[Value], first: usize, are_last: bool) -> PyResult<Option<usize>> {
        self.text.clear();
        self.ends.clear();
        self.is_quoted = false;
        for (number, line) in lines.iter().enumerate().skip(first) {
            let line = line.downcast::<Str>().ok_or_else(|| type_error!("non-string returned while reading data"))?;
            vm.charge(line.byte_len() / 4 + 2)?;
            if line.byte_len() > 1 << 12 {
                reserve(16 * line.byte_len())?;
            }
            self.add_line(line.to_str()?)?;
            if !self.is_quoted {
                return Ok(Some(number + 1));
            }
        }
        self.ends.push(self.text.len());
        Ok((self.is_quoted && are_last).then_some(lines.len()))
    }

    fn add_line(&mut self, mut rest: &str) -> PyResult<()> {
        let Syntax { delimiter, comment, quote } = self.syntax;
        let is_line_end = |it: char| it == '\n' || it == '\r' || Some(it) == comment;
        loop {
            if delimiter.is_none() && !self.is_quoted {
                rest = rest.trim_start_matches(|it| is_space(it) && !is_line_end(it));
            }
            if let Some(inside) = quote.filter(|_| !self.is_quoted).and_then(|quote| rest.strip_prefix(quote)) {
                (rest, self.is_quoted) = (inside, true);
            }
            let was_quoted = self.is_quoted;
            if let Some(quote) = quote.filter(|_| was_quoted) {
                let Some(after) = self.add_quoted(rest, quote) else { return Ok(()) };
                (rest, self.is_quoted) = (after, false);
            }
            let is_end =
                |it: char| is_line_end(it) || delimiter.map_or_else(|| is_space(it), |delimiter| it == delimiter);
            let (field, after) = rest.split_at(rest.find(is_end).unwrap_or(rest.len()));
            let end = after.chars().next().filter(|&end| !is_line_end(end));
            self.text.push_str(field);
            if end.is_some() || was_quoted || !field.is_empty() || delimiter.is_some() && !self.ends.is_empty() {
                self.ends.push(self.text.len());
            }
            let Some(end) = end else { return check_line_end(after) };
            rest = &after[end.len_utf8()..];
        }
    }

    /// Takes the text up to the closing quote and gives what follows, or else takes all. Two quotes stand for one.
    fn add_quoted<'a>(&mut self, mut rest: &'a str, quote: char) -> Option<&'a str> {
        while let Some((inside, after)) = rest.split_once(quote) {
            self.text.push_str(inside);
            let Some(more) = after.strip_prefix(quote) else { return Some(after) };
            self.text.push(quote);
            rest = more;
        }
        self.text.push_str(rest);
        None
    }
}

fn check_line_end(end: &str) -> PyResult<()> {
    if end.starts_with(['\n', '\r']) && !matches!(end, "\n" | "\r" | "\r\n") {
        return Err(value_error!(
            "Found an unquoted embedded newline within a single line of input.  This is currently not supported."
        ));
    }
    Ok(())
}
