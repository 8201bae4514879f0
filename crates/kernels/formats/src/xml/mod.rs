//! Expat's events and errors, on the tokens of [`xmlparser`]. Text can arrive in pieces, and all state is plain data.
//!
//! Entities can make output far larger than input, so this module, unlike its neighbours, takes a [`Budget`].

mod declarations;
mod doctype;
mod elements;
mod markup;
mod plain;
mod references;

use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

pub use declarations::{ExternalId, Particle};
pub use doctype::{Declaration, Doctype};
use serde::{Deserialize, Serialize};

/// An incomplete token of more bytes than this is read again only once the input has doubled, as in expat.
const PROMPTLY_RETRIED: usize = 4096;

/// Is told how many bytes were read and how many the parser is about to hold, and answers whether to go on.
pub type Budget<'a> = &'a mut dyn FnMut(usize, usize) -> bool;

/// Expat's error codes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    /// The budget refused.
    NoMemory = 1,
    Syntax = 2,
    NoElements = 3,
    InvalidToken = 4,
    UnclosedToken = 5,
    TagMismatch = 7,
    DuplicateAttribute = 8,
    JunkAfterDocument = 9,
    ParameterInValue = 10,
    UndefinedEntity = 11,
    RecursiveEntity = 12,
    AsynchronousEntity = 13,
    BadCharacterReference = 14,
    ExternalEntityInAttribute = 16,
    MisplacedDeclaration = 17,
    UnclosedCdata = 20,
    UnboundPrefix = 27,
    UndeclaringPrefix = 28,
    IncompleteParameter = 29,
    BadDeclaration = 30,
    PublicId = 32,
    Amplification = 43,
}

/// An error, and how far it lies beyond what has been consumed.
type Failure = (Error, usize);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Event {
    Declaration {
        version: String,
        encoding: Option<String>,
        standalone: Option<bool>,
    },
    StartDoctype {
        name: String,
        system: Option<String>,
        public: Option<String>,
        has_subset: bool,
    },
    /// The text between the brackets of a doctype.
    Subset(String),
    EndDoctype,
    Instruction {
        target: String,
        data: String,
    },
    Comment(String),
    StartNamespace {
        prefix: Option<String>,
        uri: Option<String>,
    },
    EndNamespace {
        prefix: Option<String>,
    },
    Start {
        name: String,
        attributes: Vec<(String, String)>,
    },
    End {
        name: String,
    },
    Text(String),
    StartCdata,
    EndCdata,
    /// A reference to an entity that is, or may be, defined outside the document.
    Skipped(String),
    Declared(Box<Declaration>),
}

/// A place as expat counts it: lines from 1, columns and bytes from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    pub line: u64,
    pub column: u64,
    pub byte: u64,
}

impl Default for Place {
    fn default() -> Self {
        Self { line: 1, column: 0, byte: 0 }
    }
}

impl Place {
    fn pass(&mut self, text: &[u8]) {
        self.byte = self.byte.saturating_add(text.len() as u64);
        if text.iter().fold(true, |is_plain, &byte| is_plain & (byte as i8 >= 0x20)) {
            self.column = self.column.saturating_add(text.len() as u64);
            return;
        }
        for (index, &byte) in text.iter().enumerate() {
            if byte == b'\n' || (byte == b'\r' && text.get(index + 1) != Some(&b'\n')) {
                (self.line, self.column) = (self.line.saturating_add(1), 0);
            } else if !montane_text::utf8::is_continuation(byte) {
                self.column = self.column.saturating_add(1);
            }
        }
    }
}

/// An entity whose text is being read in place of a reference.
#[derive(Clone, Serialize, Deserialize)]
struct Expansion {
    name: String,
    consumed: usize,
    /// How many elements were open at the reference. The entity must leave as many.
    depth: usize,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Parser {
    /// What joins a namespace to a local name. Without it, namespaces are not processed.
    pub separator: Option<String>,
    /// A name ends with its prefix too.
    pub reports_prefixes: bool,
    /// Where the latest event starts, or the error is.
    pub place: Place,
    input: String,
    consumed: usize,
    next_place: Place,
    is_final: bool,
    queue: VecDeque<Event>,
    open: Vec<elements::Open>,
    /// For each prefix in scope, its namespaces from the outermost in. The default namespace has an empty prefix.
    namespaces: BTreeMap<String, Vec<String>>,
    has_root: bool,
    has_doctype: bool,
    /// Entities may be defined where we do not look.
    has_external_subset: bool,
    /// `None` is an external entity.
    entities: BTreeMap<String, Option<Rc<str>>>,
    expansions: Vec<Expansion>,
    expanded_bytes: u64,
    /// About how many bytes the open elements and the entities hold.
    kept_bytes: usize,
    /// How much unread input makes it worth reading on.
    #[serde(skip)]
    awaited: usize,
}

impl Parser {
    /// Adds to the input. Empty text makes the parser catch up with what it has.
    pub fn feed(&mut self, text: &str, is_final: bool) {
        if self.consumed > 0 {
            self.input = self.input.get(self.consumed..).unwrap_or_default().to_owned();
        }
        self.input.push_str(text);
        if is_final || text.is_empty() {
            self.awaited = 0;
        }
        (self.consumed, self.is_final) = (0, is_final);
    }

    /// The most memory that feeding so many bytes takes anew.
    pub fn growth_for(&self, bytes: usize) -> usize {
        let fits = self.consumed == 0 && bytes <= self.input.capacity() - self.input.len();
        if fits { 0 } else { 2 * self.input.len().saturating_sub(self.consumed) + bytes }
    }

    /// About how much memory it holds. Even for a parser that was deserialised, this is small enough to add to.
    pub fn held_bytes(&self) -> usize {
        self.input.capacity() + self.kept_bytes.min(usize::MAX / 8)
    }

    /// The next event, or `None` if the text so far has no more.
    pub fn next_event(&mut self, doctype: &mut Doctype, budget: Budget<'_>) -> Result<Option<Event>, Error> {
        while self.queue.is_empty() {
            self.place = self.next_place;
            if !if self.expansions.is_empty() {
                self.read_input(doctype, budget)
            } else {
                self.read_entity(doctype, budget)
            }? {
                break;
            }
        }
        Ok(self.queue.pop_front())
    }

    /// Reads one piece of markup or text, and tells whether there was a whole one.
    fn read_input(&mut self, doctype: &mut Doctype, budget: Budget<'_>) -> Result<bool, Error> {
        if self.input.len().saturating_sub(self.consumed) < self.awaited {
            return Ok(false);
        }
        let input = std::mem::take(&mut self.input);
        let rest = input.get(self.consumed..).unwrap_or_default();
        let outcome = match rest {
            "" if self.is_final && !(self.has_root && self.open.is_empty()) => Err((Error::NoElements, 0)),
            "" => Ok(0),
            _ => self.read(rest, self.is_final, doctype, budget),
        };
        let (Ok(length) | Err((_, length))) = outcome;
        self.next_place.pass(rest.as_bytes().get(..length).unwrap_or_default());
        let scanned = if length == 0 { rest.len() } else { length };
        self.awaited = if length == 0 && scanned > PROMPTLY_RETRIED { 2 * scanned } else { 0 };
        (self.consumed, self.input) = (self.consumed.saturating_add(length), input);
        if let Err((error, _)) = outcome {
            self.place = self.next_place;
            self.queue.clear();
            return Err(error);
        }
        if budget(scanned, 0) { Ok(length > 0) } else { Err(Error::NoMemory) }
    }

    fn read_entity(&mut self, doctype: &mut Doctype, budget: Budget<'_>) -> Result<bool, Error> {
        let level = self.expansions.len() - 1;
        let Expansion { name, consumed, depth } = &self.expansions[level];
        let (text, depth) = (self.entities.get(name).cloned().flatten().unwrap_or_default(), *depth);
        match text.get(*consumed..).unwrap_or_default() {
            "" if self.open.len() != depth => return Err(Error::AsynchronousEntity),
            "" => drop(self.expansions.pop()),
            rest => {
                let length = self.read(rest, true, doctype, budget).map_err(|(error, _)| error)?;
                self.expansions[level].consumed += length;
                self.count_expansion(length, 0, budget)?;
            }
        }
        Ok(true)
    }

    /// As in expat, entities may not make more than 8 MiB and more than a hundred times the input.
    fn count_expansion(&mut self, bytes: usize, held: usize, budget: Budget<'_>) -> Result<(), Error> {
        self.expanded_bytes = self.expanded_bytes.saturating_add(bytes as u64);
        if self.expanded_bytes > 8 << 20 && self.expanded_bytes / 100 > self.next_place.byte {
            return Err(Error::Amplification);
        }
        if budget(bytes + self.expansions.len(), held) { Ok(()) } else { Err(Error::NoMemory) }
    }
}

/// Turns each `\r\n` and `\r` into `\n`.
fn with_plain_newlines(text: &str) -> String {
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.to_owned() }
}
