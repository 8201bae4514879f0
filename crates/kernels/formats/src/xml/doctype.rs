//! What the declarations of a doctype do: they define entities, and give attributes their defaults and their form.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};
use xmlparser::Tokenizer;

use super::declarations::{Attribute, Cursor, Entity, ExternalId, Item, Literal, Particle};
use super::markup::{miscellany, next_token};
use super::references::{MAX_ENTITY_NESTING, entity_text};
use super::{Budget, Error, Event, Failure, Parser};

/// The most memory that a byte of a subset takes while it is read.
const HELD_PER_BYTE: usize = 48;
/// What an entry of a map holds besides its text.
const OVERHEAD: usize = 128;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Declaration {
    Element { name: String, model: Vec<Particle> },
    Attribute { element: String, name: String, kind: String, default: Option<String>, is_required: bool },
    Entity { name: String, is_parameter: bool, value: Option<String>, id: ExternalId, notation: Option<String> },
    Notation { name: String, id: ExternalId },
}

/// The declared attributes of one element.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Attributes {
    /// Whether each is made of tokens, and so has its spaces collapsed.
    pub is_tokens: BTreeMap<String, bool>,
    pub defaults: Vec<(String, String)>,
}

/// What a [`Parser`] knows of the doctype besides the general entities, and what its owner wants of it.
#[derive(Default, Serialize, Deserialize)]
pub struct Doctype {
    pub reports_declarations: bool,
    pub reports_defaults: bool,
    /// Expat's `XML_ParamEntityParsing`: 0 for never, 1 unless standalone, 2 for always.
    pub parameter_parsing: u8,
    pub(super) is_standalone: bool,
    pub(super) attributes: BTreeMap<String, Attributes>,
    /// `None` is an external entity.
    parameters: BTreeMap<String, Option<Rc<str>>>,
    /// An entity that was not read may have overridden whatever follows it.
    ignores_the_rest: bool,
}

/// Leaves one space between tokens, and none around them.
pub(super) fn collapsed(value: &str) -> String {
    value.split(' ').filter(|token| !token.is_empty()).collect::<Vec<_>>().join(" ")
}

/// The items before a `]` or the end, each with its place.
fn items<'a>(cursor: &mut Cursor<'a>, budget: Budget<'_>) -> Result<Vec<(usize, Item<'a>)>, Failure> {
    let mut items = Vec::new();
    loop {
        cursor.skip_spaces();
        if cursor.rest().is_empty() || cursor.rest().starts_with(']') {
            return Ok(items);
        }
        // An item ends no sooner than at this bracket, and one that holds many parts ends there.
        let reach = cursor.at + cursor.rest().find(['>', ';']).unwrap_or(cursor.rest().len());
        if !budget(0, reach.saturating_mul(HELD_PER_BYTE)) {
            return Err((Error::NoMemory, 0));
        }
        items.push((cursor.at, cursor.item()?));
    }
}

impl Parser {
    /// Nothing has an effect until the whole doctype is there.
    pub(super) fn doctype(&mut self, text: &str, doctype: &mut Doctype, budget: Budget<'_>) -> Result<usize, Failure> {
        let mut cursor = Cursor::new(text);
        let (name, ExternalId { system, public }) = cursor.heading()?;
        let has_subset = cursor.take("[");
        let start = cursor.at;
        let declared = if has_subset { items(&mut cursor, budget)? } else { Vec::new() };
        let subset = &text[start..cursor.at];
        if has_subset {
            cursor.expect("]")?;
        }
        cursor.expect(">")?;
        self.has_doctype = true;
        self.has_external_subset = system.is_some() && !doctype.is_standalone;
        self.queue.push_back(Event::StartDoctype { name: name.to_owned(), system, public, has_subset });
        for (at, item) in declared {
            self.declare(item, at, doctype, &mut Vec::new(), budget)?;
        }
        self.queue.extend(has_subset.then(|| Event::Subset(subset.to_owned())));
        self.queue.push_back(Event::EndDoctype);
        Ok(cursor.at)
    }

    /// `within` has the parameter entities that are being read.
    fn declare(
        &mut self,
        item: Item<'_>,
        at: usize,
        doctype: &mut Doctype,
        within: &mut Vec<String>,
        budget: Budget<'_>,
    ) -> Result<(), Failure> {
        match item {
            Item::Element(name, model) => self.report(doctype, Declaration::Element { name: name.to_owned(), model }),
            Item::Notation(name, id) => self.report(doctype, Declaration::Notation { name: name.to_owned(), id }),
            Item::Attributes(..) | Item::Entity(_) if doctype.ignores_the_rest => {}
            Item::Attributes(element, attributes) => {
                for attribute in attributes {
                    self.declare_attribute(element, attribute, doctype, budget)?;
                }
            }
            Item::Entity(entity) => self.declare_entity(entity, doctype)?,
            Item::Reference(name) => self.include(name, doctype, within, budget).map_err(|error| (error, at))?,
            Item::Miscellany(text) => {
                let token = next_token(&mut Tokenizer::from_fragment(text, 0..text.len()), text);
                self.queue.extend(miscellany(token.map_err(|(error, offset)| (error, at + offset))?));
            }
        }
        Ok(())
    }

    fn report(&mut self, doctype: &Doctype, declaration: Declaration) {
        if doctype.reports_declarations {
            self.queue.push_back(Event::Declared(Box::new(declaration)));
        }
    }

    fn keep(&mut self, bytes: usize) {
        self.kept_bytes = self.kept_bytes.saturating_add(bytes + OVERHEAD);
    }

    fn declare_attribute(
        &mut self,
        element: &str,
        Attribute { name, kind, default, is_required }: Attribute<'_>,
        doctype: &mut Doctype,
        budget: Budget<'_>,
    ) -> Result<(), Failure> {
        let is_tokens = kind != "CDATA";
        let expand = |Literal { text, at }| {
            let value = self.attribute_value(text.into(), self.held_bytes(), budget);
            value.map(|value| if is_tokens { collapsed(&value) } else { value }).map_err(|(error, by)| (error, at + by))
        };
        let default = default.map(expand).transpose()?;
        // The element's name is counted for the event, which repeats it.
        self.keep(element.len() + 2 * (name.len() + default.as_ref().map_or(0, String::len)));
        if !budget(element.len(), self.held_bytes()) {
            return Err((Error::NoMemory, 0));
        }
        let known = doctype.attributes.entry(element.to_owned()).or_default();
        if !known.is_tokens.contains_key(name) {
            known.is_tokens.insert(name.to_owned(), is_tokens);
            known.defaults.extend(default.clone().map(|value| (name.to_owned(), value)));
        }
        let (element, name) = (element.to_owned(), name.to_owned());
        self.report(doctype, Declaration::Attribute { element, name, kind, default, is_required });
        Ok(())
    }

    fn declare_entity(&mut self, entity: Entity<'_>, doctype: &mut Doctype) -> Result<(), Failure> {
        let Entity { name, is_parameter, value, id, notation } = entity;
        let value = value.map(|it| entity_text(it.text).map_err(|(error, by)| (error, it.at + by))).transpose()?;
        let known = if is_parameter { &mut doctype.parameters } else { &mut self.entities };
        if known.contains_key(name) || (!is_parameter && matches!(name, "amp" | "apos" | "gt" | "lt" | "quot")) {
            return Ok(());
        }
        known.insert(name.to_owned(), value.as_deref().map(Rc::from));
        self.keep(name.len() + value.as_ref().map_or(0, String::len));
        let (name, notation) = (name.to_owned(), notation.map(str::to_owned));
        self.report(doctype, Declaration::Entity { name, is_parameter, value, id, notation });
        Ok(())
    }

    /// Reads a parameter entity in place of a reference, if it is internal and the owner wants that.
    fn include(
        &mut self,
        name: &str,
        doctype: &mut Doctype,
        within: &mut Vec<String>,
        budget: Budget<'_>,
    ) -> Result<(), Error> {
        self.has_external_subset = !doctype.is_standalone;
        let is_wanted = doctype.parameter_parsing > u8::from(doctype.is_standalone);
        let Some(text) = doctype.parameters.get(name).cloned().flatten().filter(|_| is_wanted) else {
            doctype.ignores_the_rest = !doctype.is_standalone;
            return Ok(());
        };
        if within.len() >= MAX_ENTITY_NESTING || within.iter().any(|outer| outer == name) {
            return Err(Error::RecursiveEntity);
        }
        self.keep(text.len().saturating_mul(HELD_PER_BYTE));
        self.count_expansion(text.len() + 1, self.held_bytes(), budget)?;
        let mut cursor = Cursor::new(&text);
        let incomplete = |(error, _)| if error == Error::UnclosedToken { Error::IncompleteParameter } else { error };
        let declared = items(&mut cursor, budget).map_err(incomplete)?;
        if !cursor.rest().is_empty() {
            return Err(Error::Syntax);
        }
        within.push(name.to_owned());
        for (at, item) in declared {
            self.declare(item, at, doctype, within, budget).map_err(incomplete)?;
        }
        within.pop();
        Ok(())
    }
}
