//! The grammar of a doctype and of the declarations in it. Nothing here has an effect: see [`super::doctype`].

use serde::{Deserialize, Serialize};
use xmlparser::XmlCharExt;

use super::{Error, Failure};

const SPACES: [char; 4] = [' ', '\t', '\r', '\n'];
const ATTRIBUTE_TYPES: [&str; 8] = ["CDATA", "ID", "IDREF", "IDREFS", "ENTITY", "ENTITIES", "NMTOKEN", "NMTOKENS"];

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ExternalId {
    pub system: Option<String>,
    pub public: Option<String>,
}

/// A node of a content model, in expat's codes. It follows its children.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Particle {
    pub kind: u8,
    pub quantity: u8,
    pub name: Option<String>,
    pub children: usize,
}

const EMPTY: u8 = 1;
const ANY: u8 = 2;
const MIXED: u8 = 3;
const NAME: u8 = 4;
const CHOICE: u8 = 5;
const SEQUENCE: u8 = 6;
const REPEATED: u8 = 2;

/// Text between quotes, and where it starts.
#[derive(Clone, Copy)]
pub struct Literal<'a> {
    pub text: &'a str,
    pub at: usize,
}

pub struct Attribute<'a> {
    pub name: &'a str,
    pub kind: String,
    pub default: Option<Literal<'a>>,
    pub is_required: bool,
}

pub struct Entity<'a> {
    pub name: &'a str,
    pub is_parameter: bool,
    pub value: Option<Literal<'a>>,
    pub id: ExternalId,
    pub notation: Option<&'a str>,
}

/// What a subset is made of.
pub enum Item<'a> {
    Element(&'a str, Vec<Particle>),
    Attributes(&'a str, Vec<Attribute<'a>>),
    Entity(Entity<'a>),
    Notation(&'a str, ExternalId),
    /// A reference to a parameter entity.
    Reference(&'a str),
    /// A comment or a processing instruction, whole.
    Miscellany(&'a str),
}

/// Text that ends early is an [`Error::UnclosedToken`].
pub struct Cursor<'a> {
    text: &'a str,
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0 }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn unexpected(&self) -> Failure {
        match self.rest().chars().next() {
            None => (Error::UnclosedToken, 0),
            Some(next) if next.is_xml_name() || "\"'[]()|,<>%#".contains(next) => (Error::Syntax, self.at),
            Some(_) => (Error::InvalidToken, self.at),
        }
    }

    pub fn take(&mut self, start: &str) -> bool {
        let is_there = self.rest().starts_with(start);
        self.at += if is_there { start.len() } else { 0 };
        is_there
    }

    pub fn expect(&mut self, symbol: &str) -> Result<(), Failure> {
        self.skip_spaces();
        if self.take(symbol) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub fn skip_spaces(&mut self) -> bool {
        let length = self.rest().len() - self.rest().trim_start_matches(SPACES).len();
        self.at += length;
        length > 0
    }

    fn spaces(&mut self) -> Result<(), Failure> {
        if self.skip_spaces() { Ok(()) } else { Err(self.unexpected()) }
    }

    fn token(&mut self) -> Result<&'a str, Failure> {
        let rest = self.rest();
        match rest.find(|symbol: char| !symbol.is_xml_name()) {
            None => Err((Error::UnclosedToken, 0)),
            Some(0) => Err(self.unexpected()),
            Some(length) => {
                self.at += length;
                Ok(&rest[..length])
            }
        }
    }

    fn name(&mut self) -> Result<&'a str, Failure> {
        if self.rest().starts_with(|symbol: char| symbol.is_xml_name_start()) {
            self.token()
        } else {
            Err(self.unexpected())
        }
    }

    /// One of these words, which belongs to a token that starts at `start`.
    fn keyword(&mut self, start: usize, words: &[&str]) -> Result<&'a str, Failure> {
        Some(self.name()?).filter(|word| words.contains(word)).ok_or((Error::Syntax, start))
    }

    /// All that precedes `end`, which is passed too.
    fn until(&mut self, end: &str) -> Result<Literal<'a>, Failure> {
        let (text, _) = self.rest().split_once(end).ok_or((Error::UnclosedToken, 0))?;
        if let Some(offset) = text.find(|symbol: char| !symbol.is_xml_char()) {
            return Err((Error::InvalidToken, self.at + offset));
        }
        let at = self.at;
        self.at += text.len() + end.len();
        Ok(Literal { text, at })
    }

    fn is_at_literal(&self) -> bool {
        self.rest().starts_with(['"', '\''])
    }

    fn literal(&mut self) -> Result<Literal<'a>, Failure> {
        let quote = ["\"", "'"].into_iter().find(|quote| self.take(quote));
        self.until(quote.ok_or_else(|| self.unexpected())?)
    }

    /// Only a notation can do without a system identifier.
    fn external_id(&mut self, needs_system: bool) -> Result<ExternalId, Failure> {
        let mut id = ExternalId::default();
        if self.keyword(self.at, &["SYSTEM", "PUBLIC"])? == "PUBLIC" {
            self.spaces()?;
            let Literal { text, at } = self.literal()?;
            let belongs = |symbol: char| symbol.is_ascii_alphanumeric() || " \r\n-'()+,./:=?;!*#@$_%".contains(symbol);
            if let Some(offset) = text.find(|symbol| !belongs(symbol)) {
                return Err((Error::PublicId, at + offset));
            }
            id.public = Some(text.split_ascii_whitespace().collect::<Vec<_>>().join(" "));
            if !needs_system && !self.rest().trim_start_matches(SPACES).starts_with(['"', '\'']) {
                return Ok(id);
            }
        }
        self.spaces()?;
        id.system = Some(self.literal()?.text.to_owned());
        Ok(id)
    }

    /// A doctype, up to its subset or its end.
    pub fn heading(&mut self) -> Result<(&'a str, ExternalId), Failure> {
        self.take("<!");
        self.keyword(0, &["DOCTYPE"])?;
        self.spaces()?;
        let name = self.name()?;
        self.skip_spaces();
        let id = if self.rest().starts_with(['[', '>']) { ExternalId::default() } else { self.external_id(true)? };
        self.skip_spaces();
        Ok((name, id))
    }

    pub fn item(&mut self) -> Result<Item<'a>, Failure> {
        let start = self.at;
        if self.take("%") {
            let name = self.name()?;
            return if self.take(";") { Ok(Item::Reference(name)) } else { Err((Error::InvalidToken, self.at)) };
        }
        if let Some((_, end)) = [("<!--", "-->"), ("<?", "?>")].into_iter().find(|(opening, _)| self.take(opening)) {
            return self.until(end).map(|_| Item::Miscellany(&self.text[start..self.at]));
        }
        if "<!-".starts_with(self.rest()) {
            return Err((Error::UnclosedToken, 0));
        } else if !self.take("<!") {
            return Err(self.unexpected());
        }
        let keyword = self.keyword(start, &["ELEMENT", "ATTLIST", "ENTITY", "NOTATION"])?;
        self.spaces()?;
        let is_parameter = keyword == "ENTITY" && self.take("%");
        if is_parameter {
            self.spaces()?;
        }
        let name = self.name()?;
        let item = match keyword {
            "ATTLIST" => Item::Attributes(name, self.attributes()?),
            "ELEMENT" => Item::Element(name, self.spaces().and_then(|()| self.content_model())?),
            "ENTITY" => Item::Entity(self.spaces().and_then(|()| self.entity(name, is_parameter))?),
            _ => Item::Notation(name, self.spaces().and_then(|()| self.external_id(false))?),
        };
        self.expect(">").map(|()| item)
    }

    fn entity(&mut self, name: &'a str, is_parameter: bool) -> Result<Entity<'a>, Failure> {
        let mut entity = Entity { name, is_parameter, value: None, id: ExternalId::default(), notation: None };
        if self.is_at_literal() {
            entity.value = Some(self.literal()?);
            return Ok(entity);
        }
        entity.id = self.external_id(true)?;
        if self.skip_spaces() && !is_parameter && !self.rest().starts_with('>') {
            self.keyword(self.at, &["NDATA"])?;
            self.spaces()?;
            entity.notation = Some(self.name()?);
        }
        Ok(entity)
    }

    fn attributes(&mut self) -> Result<Vec<Attribute<'a>>, Failure> {
        let mut attributes = Vec::new();
        while self.skip_spaces() && !self.rest().starts_with('>') {
            let name = self.name()?;
            self.spaces()?;
            let kind = self.attribute_type()?;
            self.spaces()?;
            let start = self.at;
            let presence =
                self.take("#").then(|| self.keyword(start, &["IMPLIED", "REQUIRED", "FIXED"])).transpose()?;
            let default = match presence {
                None => Some(self.literal()?),
                Some("FIXED") => Some(self.spaces().and_then(|()| self.literal())?),
                Some(_) => None,
            };
            attributes.push(Attribute { name, kind, default, is_required: presence.is_some_and(|it| it != "IMPLIED") });
        }
        Ok(attributes)
    }

    fn attribute_type(&mut self) -> Result<String, Failure> {
        let prefix = if self.take("NOTATION") { "NOTATION" } else { "" };
        if "NOTATION".starts_with(self.rest()) {
            return Err((Error::UnclosedToken, 0));
        } else if prefix.is_empty() && !self.rest().starts_with('(') {
            return self.keyword(self.at, &ATTRIBUTE_TYPES).map(str::to_owned);
        }
        self.expect("(")?;
        let mut choices = Vec::new();
        while choices.is_empty() || self.take("|") {
            self.skip_spaces();
            choices.push(self.token()?);
            self.skip_spaces();
        }
        self.expect(")").map(|()| format!("{prefix}({})", choices.join("|")))
    }

    fn quantity(&mut self) -> u8 {
        ["?", "*", "+"].into_iter().position(|sign| self.take(sign)).map_or(0, |index| index as u8 + 1)
    }

    fn content_model(&mut self) -> Result<Vec<Particle>, Failure> {
        if !self.take("(") {
            let kind = if self.keyword(self.at, &["EMPTY", "ANY"])? == "ANY" { ANY } else { EMPTY };
            return Ok(vec![Particle { kind, quantity: 0, name: None, children: 0 }]);
        }
        self.skip_spaces();
        if self.take("#") { self.mixed_content() } else { self.element_content() }
    }

    fn mixed_content(&mut self) -> Result<Vec<Particle>, Failure> {
        self.keyword(self.at - 1, &["PCDATA"])?;
        let mut model = Vec::new();
        self.skip_spaces();
        while self.take("|") {
            self.skip_spaces();
            model.push(Particle { kind: NAME, quantity: 0, name: Some(self.name()?.to_owned()), children: 0 });
            self.skip_spaces();
        }
        self.expect(")")?;
        let quantity = if self.take("*") { REPEATED } else { 0 };
        if quantity == 0 && !model.is_empty() {
            return Err(if self.rest().is_empty() { self.unexpected() } else { (Error::Syntax, self.at - 1) });
        }
        model.push(Particle { kind: MIXED, quantity, name: None, children: model.len() });
        Ok(model)
    }

    fn element_content(&mut self) -> Result<Vec<Particle>, Failure> {
        // For each open group, what joins its children, and how many it has.
        let (mut model, mut groups) = (Vec::new(), vec![(None, 0)]);
        loop {
            self.skip_spaces();
            if self.take("(") {
                groups.push((None, 0));
                continue;
            }
            let name = Some(self.name()?.to_owned());
            model.push(Particle { kind: NAME, quantity: self.quantity(), name, children: 0 });
            loop {
                let Some((joint, children)) = groups.pop() else { return Ok(model) };
                self.skip_spaces();
                let allowed = ["|", ","].into_iter().filter(|&sign| joint.is_none_or(|joint| joint == sign));
                if let Some(sign) = { allowed }.find(|sign| self.take(sign)) {
                    groups.push((Some(sign), children + 1));
                    break;
                }
                self.expect(")")?;
                let kind = if joint == Some("|") { CHOICE } else { SEQUENCE };
                model.push(Particle { kind, quantity: self.quantity(), name: None, children: children + 1 });
            }
        }
    }
}
