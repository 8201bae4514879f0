//! Reads JSON Schemas as Python types. What Python's types cannot say becomes `Any`, and the host still validates it.

use std::collections::{HashMap, HashSet};

use serde_json::Value as Json;

use crate::model::{Class, Field, LIBRARY_CLASSES, Type};
use crate::source::{class_name, identifier, literal, one_line};
use crate::{Refusal, Wire};

const MAX_DEPTH: usize = 64;
/// References can make a small schema stand for a huge one.
const MAX_PARTS: usize = 20_000;
const CONSTRAINTS: &str = "minimum exclusiveMinimum maximum exclusiveMaximum multipleOf minLength maxLength pattern";
const BASES: [&str; 10] =
    ["dataclass", "frozen", "TypedDict", "Enum", "StrEnum", "IntEnum", "Flag", "IntFlag", "str, Enum", "int, Enum"];

type Read<T> = Result<T, Refusal>;

/// The classes of one namespace, and the names that are taken in it.
#[derive(Default)]
pub struct Classes {
    pub all: Vec<Class>,
    pub taken: HashSet<String>,
    /// The classes without an id that refer to no other part of their schema, by their text.
    self_contained: HashMap<String, usize>,
    /// The last number that was put after a name.
    numbered: HashMap<String, usize>,
}

impl Classes {
    fn free_name(&mut self, wanted: &str) -> String {
        let (mut name, number) = (wanted.to_owned(), self.numbered.entry(wanted.to_owned()).or_insert(1));
        while !self.taken.insert(name.clone()) {
            *number += 1;
            name = format!("{wanted}{number}");
        }
        name
    }
}

/// Reads one schema document.
pub struct Reader<'a> {
    root: &'a Json,
    wire: Wire,
    classes: &'a mut Classes,
    /// The classes of this document, by the address of their schema.
    met: HashMap<*const Json, usize>,
    /// The references that are being followed. One that leads back to itself without a class between is `Any`.
    following: Vec<&'a str>,
    depth: usize,
    parts: usize,
}

fn text<'a>(schema: &'a Json, key: &str) -> &'a str {
    schema[key].as_str().unwrap_or_default()
}

fn list<'a>(schema: &'a Json, key: &str) -> &'a [Json] {
    schema[key].as_array().map_or(&[], Vec::as_slice)
}

impl<'a> Reader<'a> {
    pub fn new(root: &'a Json, wire: Wire, classes: &'a mut Classes) -> Self {
        Self { root, wire, classes, met: HashMap::new(), following: Vec::new(), depth: 0, parts: 0 }
    }

    fn target(&self, reference: &str) -> Option<&'a Json> {
        self.root.pointer(reference.strip_prefix('#')?)
    }

    /// The parameters that the document describes, and the type of any further keywords.
    pub fn parameters(&mut self, tool: &str) -> Read<(Vec<Field>, Option<Type>)> {
        let schema = self.target(text(self.root, "$ref")).unwrap_or(self.root);
        let mut fields = self.fields(schema, tool)?;
        if self.wire == Wire::Json {
            fields.sort_by_key(|field| !field.required);
        }
        let more = schema.get("additionalProperties").filter(|more| **more != false);
        Ok((fields, more.map(|more| self.read(more, tool)).transpose()?))
    }

    /// `hint` names a class that has no name of its own.
    pub fn read(&mut self, schema: &'a Json, hint: &str) -> Read<Type> {
        self.parts += 1;
        if self.depth >= MAX_DEPTH || self.parts > MAX_PARTS {
            return Err(Refusal(format!("its schema is over {MAX_DEPTH} levels deep, or has over {MAX_PARTS} parts")));
        }
        self.depth += 1;
        let ty = self.read_within_limits(schema, hint)?;
        self.depth -= 1;
        Ok(if schema["nullable"] == true { Type::union([ty, Type::Builtin("None")]) } else { ty })
    }

    fn read_all(&mut self, schemas: &'a [Json], hint: &str) -> Read<Vec<Type>> {
        schemas.iter().map(|schema| self.read(schema, hint)).collect()
    }

    fn read_within_limits(&mut self, schema: &'a Json, hint: &str) -> Read<Type> {
        if let Some(&index) = self.met.get(&std::ptr::from_ref(schema)) {
            return Ok(Type::Class(index));
        }
        if let Some(reference) = schema["$ref"].as_str() {
            return self.follow(reference, hint);
        }
        if self.wire == Wire::Native && schema["x-class"].is_object() {
            let only = list(schema, "x-only").iter().map(|name| identifier(name.as_str().unwrap_or_default()));
            return Ok(match (self.class(schema, hint)?, only.collect::<Vec<_>>()) {
                (Type::Class(index), only) if !only.is_empty() => Type::Members(index, only),
                (class, _) => class,
            });
        }
        let values = schema.get("const").map_or(list(schema, "enum"), std::slice::from_ref);
        if !values.is_empty() && values.iter().all(|it| !(it.is_array() || it.is_object() || it.is_f64())) {
            return Ok(Type::Literal(values.to_vec()));
        }
        let choices = ["anyOf", "oneOf"].into_iter().map(|key| list(schema, key)).find(|all| !all.is_empty());
        match (&schema["type"], choices, list(schema, "allOf")) {
            (Json::String(kind), None, _) => self.of_kind(kind, schema, hint),
            _ if schema["properties"].is_object() && !schema["type"].is_array() => self.class(schema, hint),
            (_, Some(choices), _) => self.read_all(choices, hint).map(Type::union),
            (Json::Array(kinds), ..) => {
                let kinds: HashSet<_> = kinds.iter().filter_map(Json::as_str).collect();
                let known = ["object", "array", "string", "integer", "number", "boolean", "null"];
                let each =
                    known.iter().filter(|kind| kinds.contains(*kind)).map(|kind| self.of_kind(kind, schema, hint));
                each.collect::<Read<Vec<_>>>().map(Type::union)
            }
            (_, _, [only]) => self.read(only, hint),
            _ => Ok(Type::Any),
        }
    }

    fn follow(&mut self, reference: &'a str, hint: &str) -> Read<Type> {
        let Some(target) = self.target(reference) else { return Ok(Type::Any) };
        if self.following.contains(&reference) && !self.met.contains_key(&std::ptr::from_ref(target)) {
            return Ok(Type::Any);
        }
        self.following.push(reference);
        let ty = self.read(target, reference.rsplit_once('/').map_or(hint, |(_, name)| name));
        self.following.pop();
        ty
    }

    fn of_kind(&mut self, kind: &str, schema: &'a Json, hint: &str) -> Read<Type> {
        let format = if self.wire == Wire::Native { text(schema, "format") } else { "" };
        Ok(match kind {
            "null" => Type::Builtin("None"),
            "boolean" => Type::Builtin("bool"),
            "integer" => Type::Builtin("int"),
            "number" => Type::Builtin("float"),
            "string" if format == "binary" => Type::Builtin("bytes"),
            "string" | "object" if let Some(class) = LIBRARY_CLASSES.iter().find(|it| it.0 == format) => {
                Type::Library(class.1)
            }
            "string" => Type::Builtin("str"),
            "array" => self.array(schema, hint)?,
            "object" if schema["properties"].as_object().is_some_and(|all| !all.is_empty()) => {
                self.class(schema, hint)?
            }
            "object" => {
                let keys = schema.get("x-keys").map_or(Ok(Type::Builtin("str")), |keys| self.read(keys, hint))?;
                Type::Dict(keys.into(), self.read(&schema["additionalProperties"], hint)?.into())
            }
            _ => Type::Any,
        })
    }

    fn array(&mut self, schema: &'a Json, hint: &str) -> Read<Type> {
        let (first, hint) = (self.read_all(list(schema, "prefixItems"), hint)?, format!("{hint} item"));
        let container = ["tuple", "set", "frozenset"].into_iter().find(|name| schema["x-container"] == *name);
        let rest = schema.get("items").filter(|rest| **rest != false).map(|rest| self.read(rest, &hint)).transpose()?;
        Ok(match (self.wire, rest) {
            (Wire::Native, None) if !first.is_empty() => Type::Tuple(first),
            (_, rest) => Type::Items(container.unwrap_or("list"), Type::union(first.into_iter().chain(rest)).into()),
        })
    }

    fn fields(&mut self, schema: &'a Json, owner: &str) -> Read<Vec<Field>> {
        let required: HashSet<_> = list(schema, "required").iter().filter_map(Json::as_str).collect();
        let (mut fields, mut names) = (Vec::new(), Classes::default());
        for (key, property) in schema["properties"].as_object().into_iter().flatten() {
            let read_only = property["readOnly"] == true;
            fields.push(Field {
                key: key.clone(),
                name: names.free_name(&identifier(key)),
                ty: self.read(property, &format!("{owner} {key}"))?,
                // A program that makes an instance leaves out what the host computes.
                required: required.contains(key.as_str()) && !(read_only && self.wire == Wire::Native),
                default: property.get("default").cloned(),
                read_only,
                keyword_only: property["x-keyword-only"] == true,
                note: self.note(property),
            });
        }
        Ok(fields)
    }

    /// What a field's type does not say.
    fn note(&self, schema: &Json) -> String {
        let keys = CONSTRAINTS.split(' ').chain((self.wire == Wire::Json).then_some("format"));
        let rules: Vec<_> = keys.filter_map(|key| Some(format!("{key} {}", literal(schema.get(key)?)))).collect();
        let rules = if rules.is_empty() { String::new() } else { format!("({})", rules.join(", ")) };
        one_line(&format!("{} {rules}", text(schema, "description")))
    }

    fn class(&mut self, schema: &'a Json, hint: &str) -> Read<Type> {
        let marked = Some(&schema["x-class"]).filter(|it| self.wire == Wire::Native && it.is_object());
        let (index, is_new) = marked.map_or(Ok(None), |marked| self.declared(marked).map(Some))?.unwrap_or_else(|| {
            let name = class_name(schema["title"].as_str().unwrap_or(hint));
            self.anonymous(schema, &name.chars().take(60).collect::<String>())
        });
        self.met.insert(schema, index);
        let name = self.classes.all[index].name.clone();
        let fields = self.fields(schema, &name)?;
        let class = &mut self.classes.all[index];
        if is_new {
            let names = list(schema, "x-members").iter().map(|name| identifier(name.as_str().unwrap_or_default()));
            class.members = names.zip(list(schema, "enum").iter().cloned()).collect();
            (class.fields, class.doc) = (fields, text(schema, "description").to_owned());
        } else if marked.is_some() {
            merge(&mut class.fields, fields);
        }
        Ok(Type::Class(index))
    }

    /// The index of a class that the host named, and whether it is new.
    fn declared(&mut self, marked: &Json) -> Read<(usize, bool)> {
        let (name, id) = (identifier(text(marked, "name")), Some(text(marked, "id").to_owned()));
        if let Some(index) = self.classes.all.iter().position(|class| class.id == id && class.name == name) {
            return Ok((index, false));
        }
        if !self.classes.taken.insert(name.clone()) {
            return Err(Refusal(format!(
                "it uses a class {name}, and another class or a tool has that name: rename one"
            )));
        }
        let base = BASES.into_iter().find(|base| marked["base"] == *base).unwrap_or("TypedDict");
        self.classes.all.push(Class { name, id, base, ..Class::default() });
        Ok((self.classes.all.len() - 1, true))
    }

    fn anonymous(&mut self, schema: &Json, name: &str) -> (usize, bool) {
        let (next, text) = (self.classes.all.len(), schema.to_string());
        if !text.contains("\"$ref\"") {
            let index = *self.classes.self_contained.entry(text).or_insert(next);
            if index < next {
                return (index, false);
            }
        }
        let name = self.classes.free_name(name);
        self.classes.all.push(Class { name, base: "TypedDict", ..Class::default() });
        (next, true)
    }
}

/// A class can differ between an argument and a result, as with a computed field. Inside it is one class.
fn merge(known: &mut Vec<Field>, other: Vec<Field>) {
    known.iter_mut().for_each(|field| field.required &= other.iter().any(|it| it.key == field.key && it.required));
    for field in other {
        match known.iter_mut().find(|it| it.key == field.key) {
            Some(twin) => twin.ty = Type::union([twin.ty.clone(), field.ty]),
            None => known.push(Field { required: false, ..field }),
        }
    }
}
