//! The text of a run, kept to a size that a model can read.

use std::collections::VecDeque;

/// Room for the notice of what was left out.
const NOTICE_CHARS: usize = 60;

/// Keeps the start and the end of any amount of text, in bounded memory.
#[derive(Debug)]
pub struct Transcript {
    limit: usize,
    head: String,
    tail: VecDeque<char>,
    chars: usize,
}

impl Transcript {
    /// The limit, in characters, unless the host gives another.
    pub const DEFAULT_LIMIT: usize = 20_000;
    /// A lower limit is raised to this.
    pub const LEAST_LIMIT: usize = 100;

    /// One whose text is at most `limit` characters.
    pub fn new(limit: usize) -> Self {
        Self { limit: limit.max(Self::LEAST_LIMIT), head: String::new(), tail: VecDeque::new(), chars: 0 }
    }

    fn head_chars(&self) -> usize {
        (self.limit - NOTICE_CHARS) / 2
    }

    /// Adds output.
    pub fn push(&mut self, text: &str) {
        let room = self.head_chars().saturating_sub(self.chars);
        let (first, rest) = text.split_at(text.char_indices().nth(room).map_or(text.len(), |(at, _)| at));
        let (kept, rest_chars) = (self.limit - self.head_chars(), rest.chars().count());
        self.head += first;
        self.chars += first.chars().count() + rest_chars;
        self.tail.extend(rest.chars().skip(rest_chars.saturating_sub(kept)));
        self.tail.drain(..self.tail.len().saturating_sub(kept));
    }

    /// The output, and then on a line of its own the `ending`: a value, a traceback, or what waits for approval.
    pub fn finish(mut self, ending: &str) -> String {
        let last = self.tail.back().copied().or_else(|| self.head.chars().next_back());
        if !ending.is_empty() && last.is_some_and(|last| last != '\n') {
            self.push("\n");
        }
        self.push(ending);
        if self.chars > self.limit {
            self.tail.drain(..NOTICE_CHARS);
            let left_out = self.chars - self.head_chars() - self.tail.len();
            self.head += &format!("\n[... {left_out} characters left out ...]\n");
        }
        self.head.extend(self.tail);
        self.head
    }
}
