//! `_xml_events`, the parser beneath `pyexpat`. It calls nothing: the embedded module passes its events to handlers.

mod element;
mod growth;
mod walk;

use std::cell::RefCell;

use montane_formats::xml::{Declaration, Doctype, Error, Event, ExternalId, Parser, Particle};
use montane_vm::prelude::*;

module!(XML_EVENTS = ModuleDef::new("_xml_events"));

#[derive(State)]
#[state(version = 2)]
struct Events {
    #[state(serde)]
    parser: RefCell<Parser>,
    #[state(serde, since = 2)]
    doctype: RefCell<Doctype>,
    #[state(charge = |this: &Self| this.parser.borrow().held_bytes())]
    held: RefCell<Charge>,
}

class!(EVENTS: Events = ClassDef::new("_xml_events.Events"));

impl Events {
    fn next(&self, vm: &mut Vm) -> PyResult<Result<Option<Event>, Error>> {
        let (mut parser, mut verdict) = (self.parser.borrow_mut(), Ok(()));
        let event = parser.next_event(&mut self.doctype.borrow_mut(), &mut |read, held| {
            verdict = vm.charge(1 + read / 16).and_then(|()| reserve(held));
            verdict.is_ok()
        });
        verdict?;
        self.held.borrow().resize(parser.held_bytes());
        Ok(event)
    }
}

/// The name of the handler for an event, and its arguments.
type Described = (&'static Ref<Str>, Ref<Tuple>);

/// An error is the event `_fail`, with its code.
fn describe(event: Result<Option<Event>, Error>) -> PyResult<Option<Described>> {
    event.map_or_else(|error| Ok(Some((s!("_fail"), tuple![error as u8]))), |it| it.map(describe_event).transpose())
}

/// Attributes are a list of names and values in turn.
fn describe_event(event: Event) -> PyResult<Described> {
    let text = |text: String| new_str(text.as_bytes());
    Ok(match event {
        Event::Declaration { version, encoding, standalone } => {
            (s!("XmlDeclHandler"), tuple![version, encoding, standalone.map_or(-1, i64::from)])
        }
        Event::StartDoctype { name, system, public, has_subset } => {
            (s!("StartDoctypeDeclHandler"), tuple![name, system, public, i64::from(has_subset)])
        }
        Event::Subset(subset) => (s!("DefaultHandler"), tuple![text(subset)?]),
        Event::EndDoctype => (s!("EndDoctypeDeclHandler"), tuple![]),
        Event::Instruction { target, data } => (s!("ProcessingInstructionHandler"), tuple![target, text(data)?]),
        Event::Comment(comment) => (s!("CommentHandler"), tuple![text(comment)?]),
        Event::StartNamespace { prefix, uri } => (s!("StartNamespaceDeclHandler"), tuple![prefix, uri]),
        Event::EndNamespace { prefix } => (s!("EndNamespaceDeclHandler"), tuple![prefix]),
        Event::Start { name, attributes } => {
            let attributes =
                attributes.into_iter().flat_map(<[String; 2]>::from).map(|part| text(part).map(Value::from));
            (s!("_start_element"), tuple![name, attributes.collect::<PyResult<HeapVec<_>>>()?])
        }
        Event::End { name } => (s!("EndElementHandler"), tuple![name]),
        Event::Text(characters) => (s!("CharacterDataHandler"), tuple![characters]),
        Event::StartCdata => (s!("StartCdataSectionHandler"), tuple![]),
        Event::EndCdata => (s!("EndCdataSectionHandler"), tuple![]),
        Event::Skipped(name) => (s!("_skip_entity"), tuple![name]),
        Event::Declared(declaration) => describe_declaration(*declaration),
    })
}

fn describe_declaration(declaration: Declaration) -> Described {
    match declaration {
        Declaration::Element { name, model } => {
            let node = |Particle { kind, quantity, name, children }| tuple![kind, quantity, name, children];
            (s!("_declare_element"), tuple![name, model.into_iter().map(node).collect::<Vec<_>>()])
        }
        Declaration::Attribute { element, name, kind, default, is_required } => {
            (s!("AttlistDeclHandler"), tuple![element, name, kind, default, i64::from(is_required)])
        }
        Declaration::Entity { name, is_parameter, value, id: ExternalId { system, public }, notation } => {
            (s!("_declare_entity"), tuple![name, i64::from(is_parameter), value, system, public, notation])
        }
        Declaration::Notation { name, id } => (s!("_declare_notation"), tuple![name, id.system, id.public]),
    }
}

#[members(EVENTS)]
impl EventsMethods {
    fn __new__(_cls: &Ref<Type>, separator: Option<&str>) -> Ref<Events> {
        let mut parser = Parser::default();
        parser.separator = separator.map(str::to_owned);
        Ref::new(Events { parser: RefCell::new(parser), doctype: RefCell::default(), held: RefCell::default() })
    }

    /// Asks for the events of declarations, and says what else a doctype is to do.
    fn heed_doctype(this: &Ref<Events>, reports_defaults: bool, parameter_parsing: i64) {
        let mut doctype = this.doctype.borrow_mut();
        (doctype.reports_declarations, doctype.reports_defaults) = (true, reports_defaults);
        doctype.parameter_parsing = parameter_parsing.clamp(0, 2) as u8;
    }

    fn feed(vm: &mut Vm, this: &Ref<Events>, text: &str, is_final: bool, reports_prefixes: bool) -> PyResult<()> {
        let mut parser = this.parser.borrow_mut();
        vm.charge_bytes(text.len())?;
        reserve(parser.growth_for(text.len()))?;
        parser.reports_prefixes = reports_prefixes;
        parser.feed(text, is_final);
        this.held.replace(Charge::new(parser.held_bytes()));
        Ok(())
    }

    fn __iter__(this: Value) -> Value {
        this
    }

    fn __next__(vm: &mut Vm, this: &Ref<Events>) -> PyResult<Option<Described>> {
        describe(this.next(vm)?)
    }

    /// The line, the column and the byte at which the latest event or error is.
    #[getter]
    fn place(this: &Ref<Events>) -> (u64, u64, u64) {
        let place = this.parser.borrow().place;
        (place.line, place.column, place.byte)
    }
}
