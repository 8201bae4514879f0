//! The search for a module that is not bundled: the host's modules, then each candidate file.

use crate::mounts::Mounts;
use crate::routing::{Action, Question};
use montane_types::{Answer, Call, Candidate, Errno, ModuleSearch, MontyException, MontyObject, OsFunction, Packed};

/// The errors with which a handler has a candidate skipped.
const SKIPPING: [&str; 4] = ["FileNotFoundError", "NotADirectoryError", "IsADirectoryError", "PermissionError"];

/// Whether a handler only says that it has no such file, which leaves the candidate to the mounts.
fn leaves_to_mounts(answer: &Answer) -> bool {
    match answer {
        Answer::Raise(error) => {
            error.os.as_ref().is_some_and(|os| matches!(Errno(os.errno), Errno::ENOENT | Errno::ENOTDIR))
        }
        other => matches!(other, Answer::NotFound),
    }
}

pub(crate) struct ImportSearch {
    search: ModuleSearch,
    remaining: std::vec::IntoIter<Candidate>,
    /// What the handler is being asked for; `None` while the host's modules are.
    current: Option<Candidate>,
    /// A directory whose files the handler keeps back must not pass for an empty namespace package.
    was_refused: bool,
    pub found_in_mount: bool,
}

impl ImportSearch {
    /// The search for the call `import(name, [directories])`, and its first question.
    pub fn start(call: &Call) -> Option<(Self, Question)> {
        let search = ModuleSearch::of(call)?;
        let (remaining, question) = (search.candidates().into_iter(), Question::Module(search.name.clone()));
        Some((Self { search, remaining, current: None, was_refused: false, found_in_mount: false }, question))
    }

    pub fn is_at_a_file(&self) -> bool {
        self.current.is_some()
    }

    /// Takes the host's answer to the last question.
    pub fn advance(&mut self, answer: Answer, mounts: &Mounts) -> Action {
        match (self.current.take(), answer) {
            (None, Answer::NotFound) => {}
            (Some(candidate), answer) if leaves_to_mounts(&answer) => {
                if let Some(read) = mounts.read_source(&candidate.path) {
                    self.found_in_mount = true;
                    return Action::Answer(read.map_or_else(|error| error, |s| candidate.found(MontyObject::Bytes(s))));
                }
            }
            (Some(_), Answer::Raise(error)) if SKIPPING.contains(&error.base.as_str()) => self.was_refused = true,
            (Some(candidate), Answer::Return(source)) => {
                return Action::Answer(match source.to_object() {
                    Ok(source @ (MontyObject::String(_) | MontyObject::Bytes(_))) => candidate.found(source),
                    _ => Answer::Raise(MontyException::new("TypeError", "the reply to Path.read_text must be a str")),
                });
            }
            (_, answer) => return Action::Answer(answer),
        }
        self.current = self.remaining.next();
        let Some(candidate) = &self.current else {
            let is_portion = |path: &str| !self.was_refused && mounts.0.is_directory(path.as_bytes());
            return Action::Answer(self.search.without_file(is_portion));
        };
        let args = Packed::build(|writer| {
            writer.tuple(1);
            writer.path(&candidate.path);
        });
        Action::Ask(Question::Handler(Call::new(OsFunction::ReadText.name(), args)))
    }
}
