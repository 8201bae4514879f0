//! Start tags, end tags and namespaces.

use serde::{Deserialize, Serialize};
use xmlparser::{ElementEnd, Token, Tokenizer};

use super::doctype::{Attributes, collapsed};
use super::markup::next_token;
use super::{Budget, Doctype, Error, Event, Failure, Parser};

const XML_NAMESPACE: &str = "http://www.w3.org/XML/1998/namespace";
/// What an attribute or an open element holds besides its text.
const OVERHEAD: usize = 192;

/// A prefix, which may be empty, and a local name.
pub(super) type Name<'a> = (&'a str, &'a str);

/// An attribute, its value, and its place in the tag unless it is a default.
pub(super) type Given<'a> = (Name<'a>, String, Option<usize>);

/// A start tag that has been read.
pub(super) struct Tag<'a> {
    pub name: Name<'a>,
    pub given: Vec<Given<'a>>,
    /// Its length.
    pub end: usize,
    pub is_empty: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Open {
    written: String,
    reported: String,
    /// The prefixes that it declares.
    prefixes: Vec<String>,
    size: usize,
}

fn written((prefix, local): Name<'_>) -> String {
    if prefix.is_empty() { local.to_owned() } else { [prefix, ":", local].concat() }
}

fn unless_empty(text: &str) -> Option<String> {
    (!text.is_empty()).then(|| text.to_owned())
}

/// The index of an attribute whose name an earlier one has.
fn first_repeat(given: &[Given<'_>]) -> Option<usize> {
    const FEW: usize = 8;
    // Comparing an empty string is slow on some processors, so the local name goes first.
    let key = |at: usize| (given[at].0.1, given[at].0.0);
    if given.len() <= FEW {
        return (1..given.len()).find(|&at| (0..at).any(|earlier| key(earlier) == key(at)));
    }
    let mut seen = std::collections::BTreeSet::new();
    (0..given.len()).find(|&at| !seen.insert(key(at)))
}

/// Applies the declarations of an element's attributes, and tells how many bytes the defaults take.
fn complete<'a>(given: &mut Vec<Given<'a>>, declared: &'a Attributes) -> usize {
    let mut names = std::collections::BTreeSet::new();
    for (name, value, _) in given.iter_mut() {
        let name = written(*name);
        if declared.is_tokens.get(&name) == Some(&true) {
            *value = collapsed(value);
        }
        names.insert(name);
    }
    let mut bytes = 0;
    for (name, value) in declared.defaults.iter().filter(|(name, _)| !names.contains(name)) {
        let (prefix, local) = name.split_once(':').unwrap_or(("", name));
        bytes += name.len() + value.len() + OVERHEAD;
        given.push(((prefix, local), value.clone(), None));
    }
    bytes
}

impl Parser {
    /// `tokens` has just given the name.
    pub(super) fn start_tag<'a>(
        &mut self,
        name: Name<'a>,
        mut tokens: Tokenizer<'a>,
        text: &str,
        doctype: &'a Doctype,
        budget: Budget<'_>,
    ) -> Result<usize, Failure> {
        let (mut given, mut held) = (Vec::new(), 0);
        let (end, is_empty) = loop {
            match next_token(&mut tokens, text)? {
                Token::Attribute { prefix, local, value, span } => {
                    held += span.len() + OVERHEAD;
                    let value = self.attribute_value(value, held, budget)?;
                    held += value.len();
                    given.push(((prefix.as_str(), local.as_str()), value, Some(span.start())));
                }
                token => break (token.span().end(), matches!(token, Token::ElementEnd { end: ElementEnd::Empty, .. })),
            }
        };
        self.open_element(Tag { name, given, end, is_empty }, doctype, budget)
    }

    pub(super) fn open_element<'a>(
        &mut self,
        Tag { name, mut given, end, is_empty }: Tag<'a>,
        doctype: &'a Doctype,
        budget: Budget<'_>,
    ) -> Result<usize, Failure> {
        let mut held = given.iter().map(|(_, value, _)| value.len() + OVERHEAD).sum::<usize>();
        if let Some(index) = first_repeat(&given) {
            return Err((Error::DuplicateAttribute, given[index].2.unwrap_or(0)));
        }
        if !doctype.attributes.is_empty()
            && let Some(declared) = doctype.attributes.get(&written(name))
        {
            let added = complete(&mut given, declared);
            held += added;
            if !budget(added, held) {
                return Err((Error::NoMemory, 0));
            }
        }
        let (mut prefixes, mut size, has_namespaces) = (Vec::new(), OVERHEAD, self.separator.is_some());
        let declares = |((prefix, local), ..): &mut Given<'_>| {
            has_namespaces && (*prefix == "xmlns" || (prefix.is_empty() && *local == "xmlns"))
        };
        for ((prefix, local), uri, _) in given.extract_if(.., declares) {
            let prefix = if prefix.is_empty() { "" } else { local };
            if uri.is_empty() && !prefix.is_empty() {
                return Err((Error::UndeclaringPrefix, 0));
            }
            size += 2 * prefix.len() + uri.len() + OVERHEAD;
            self.queue.push_back(Event::StartNamespace { prefix: unless_empty(prefix), uri: unless_empty(&uri) });
            self.namespaces.entry(prefix.to_owned()).or_default().push(uri);
            prefixes.push(prefix.to_owned());
        }
        let mut attributes = Vec::with_capacity(given.len());
        for (name, value, _) in given.into_iter().filter(|(.., at)| at.is_some() || doctype.reports_defaults) {
            let name = self.reported(name, false)?;
            held += name.len();
            if !budget(name.len(), held) {
                return Err((Error::NoMemory, 0));
            }
            attributes.push((name, value));
        }
        let (written, reported) = (written(name), self.reported(name, true)?);
        size += written.len() + reported.len();
        self.kept_bytes = self.kept_bytes.saturating_add(size);
        self.queue.push_back(Event::Start { name: reported.clone(), attributes });
        self.open.push(Open { written, reported, prefixes, size });
        self.has_root = true;
        if is_empty {
            self.close_element();
        }
        Ok(end)
    }

    /// The default namespace applies to elements, but not to attributes.
    fn reported(&self, name: Name<'_>, is_element: bool) -> Result<String, Failure> {
        let (prefix, local) = name;
        let Some(separator) = self.separator.as_deref().filter(|_| is_element || !prefix.is_empty()) else {
            return Ok(written(name));
        };
        // Comparing an empty string is slow on some processors, and it would sort first anyway.
        let default = || self.namespaces.first_key_value().filter(|(key, _)| key.is_empty()).map(|(_, uris)| uris);
        let uri = if prefix.is_empty() { default() } else { self.namespaces.get(prefix) }
            .and_then(|uris| uris.last())
            .map(String::as_str);
        Ok(match uri.or((prefix == "xml").then_some(XML_NAMESPACE)).filter(|uri| !uri.is_empty()) {
            None if prefix.is_empty() => local.to_owned(),
            None => return Err((Error::UnboundPrefix, 0)),
            Some(uri) if self.reports_prefixes && !prefix.is_empty() => [uri, local, prefix].join(separator),
            Some(uri) => [uri, local].join(separator),
        })
    }

    /// If `text` is the rest of the innermost element's end tag, with no space, closes that and gives the length.
    pub(super) fn close_plainly(&mut self, text: &[u8]) -> Option<usize> {
        let name = self.open.last().filter(|_| self.expansions.is_empty())?.written.as_bytes();
        let length = text.strip_prefix(name)?.starts_with(b">").then_some(name.len() + 1)?;
        self.close_element();
        Some(length)
    }

    /// `tag` is all of an end tag.
    pub(super) fn end_tag(&mut self, tag: &str) -> Result<(), Failure> {
        let name = tag.trim_start_matches("</").trim_end_matches('>').trim_end();
        if self.expansions.last().is_some_and(|entity| entity.depth == self.open.len()) {
            return Err((Error::AsynchronousEntity, 0));
        }
        if self.open.last().is_none_or(|open| open.written != name) {
            return Err((Error::TagMismatch, 2));
        }
        self.close_element();
        Ok(())
    }

    fn close_element(&mut self) {
        let Some(Open { reported, prefixes, size, .. }) = self.open.pop() else { return };
        self.kept_bytes = self.kept_bytes.saturating_sub(size);
        self.queue.push_back(Event::End { name: reported });
        for prefix in prefixes.into_iter().rev() {
            if self.namespaces.get_mut(&prefix).is_some_and(|uris| uris.pop().is_some() && uris.is_empty()) {
                self.namespaces.remove(&prefix);
            }
            self.queue.push_back(Event::EndNamespace { prefix: unless_empty(&prefix) });
        }
    }
}
