//! Tools as the Python source that the model and the type checker read.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value as Json;

use crate::model::{Class, Exception, Field, Function, LIBRARY_CLASSES, Namespace, Type};
use crate::source::{docstring, literal};

/// The names that stubs import for themselves.
pub const RESERVED: &str = "Any Literal NotRequired TypedDict dataclass Enum StrEnum IntEnum Flag IntFlag";

impl Namespace {
    pub fn annotation(&self, ty: &Type) -> String {
        let joined = |parts: &[Type], by| parts.iter().map(|part| self.annotation(part)).collect::<Vec<_>>().join(by);
        match ty {
            Type::Any => "Any".to_owned(),
            Type::Builtin(name) | Type::Library(name) => (*name).to_owned(),
            Type::Literal(values) => format!("Literal[{}]", values.iter().map(literal).collect::<Vec<_>>().join(", ")),
            Type::Items("tuple", item) => format!("tuple[{}, ...]", self.annotation(item)),
            Type::Items(container, item) => format!("{container}[{}]", self.annotation(item)),
            Type::Tuple(parts) => format!("tuple[{}]", joined(parts, ", ")),
            Type::Dict(key, value) => format!("dict[{}, {}]", self.annotation(key), self.annotation(value)),
            Type::Union(members) => joined(members, " | "),
            Type::Class(index) => self.classes[*index].name.clone(),
            Type::Members(index, names) => {
                let each = names.iter().map(|name| format!("{}.{name}", self.classes[*index].name));
                format!("Literal[{}]", each.collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// A field's default as source, which is `...` where only the host knows it. It names only what the tools define.
    pub fn default_of(&self, field: &Field) -> Option<String> {
        let shown = || field.default.as_ref().and_then(|value| self.value(&field.ty, value));
        (!field.required).then(|| shown().unwrap_or_else(|| "...".to_owned()))
    }

    fn value(&self, ty: &Type, value: &Json) -> Option<String> {
        match (ty, value) {
            (_, Json::Null) => Some(literal(value)),
            (Type::Union(members), _) => match &members[..] {
                [only, Type::Builtin("None")] => self.value(only, value),
                _ if members.iter().all(|member| self.value(member, value) == Some(literal(value))) => {
                    Some(literal(value))
                }
                _ => None,
            },
            (Type::Class(index) | Type::Members(index, _), _) => {
                let class = &self.classes[*index];
                class.members.iter().find(|(_, known)| known == value).map(|(name, _)| format!("{}.{name}", class.name))
            }
            (Type::Library("Decimal"), Json::String(_)) => Some(format!("Decimal({value})")),
            (Type::Items(container @ ("set" | "frozenset" | "tuple"), _), Json::Array(items)) => {
                items.is_empty().then(|| format!("{container}()"))
            }
            (Type::Items(_, item), Json::Array(items)) => Some(format!(
                "[{}]",
                items.iter().map(|it| self.value(item, it)).collect::<Option<Vec<_>>>()?.join(", ")
            )),
            (Type::Dict(..), Json::Object(pairs)) if pairs.is_empty() => Some(literal(value)),
            (Type::Builtin("bytes"), _) => None,
            (Type::Any | Type::Builtin(_) | Type::Literal(_), _) => Some(literal(value)),
            _ => None,
        }
    }

    fn declaration(&self, field: &Field) -> String {
        let default = self.default_of(field).map(|default| format!(" = {default}")).unwrap_or_default();
        format!("{}: {}{default}", field.name, self.annotation(&field.ty))
    }

    /// `(a: int, *, b: str = "") -> float`
    pub fn signature(&self, function: &Function) -> String {
        let mut parts: Vec<_> = function.parameters.iter().map(|parameter| self.declaration(parameter)).collect();
        if let Some(first) = function.parameters.iter().position(|parameter| parameter.keyword_only) {
            parts.insert(first, "*".to_owned());
        }
        parts.extend(function.more_keywords.iter().map(|ty| format!("**__more: {}", self.annotation(ty))));
        format!("({}) -> {}", parts.join(", "), self.annotation(&function.returns))
    }

    fn function(&self, function: &Function) -> String {
        let keyword = if function.is_async { "async def" } else { "def" };
        block(&format!("{keyword} {}{}", function.name, self.signature(function)), &function.doc, "")
    }

    fn class(&self, class: &Class) -> String {
        let line =
            |text: String, note: &str| format!("    {text}{}{note}\n", if note.is_empty() { "" } else { "  # " });
        let lines = |text: &dyn Fn(&Field) -> String| -> String {
            class.fields.iter().map(|field| line(text(field), &field.note)).collect()
        };
        let in_dict = |field: &Field| match self.annotation(&field.ty) {
            annotation if field.required => annotation,
            annotation => format!("NotRequired[{annotation}]"),
        };
        let name = &class.name;
        match class.base {
            "TypedDict" if class.fields.iter().any(|field| field.name != field.key) => {
                let entry = |field: &Field| format!("{}: {},", Json::from(&*field.key), Json::from(in_dict(field)));
                format!("{name} = TypedDict(\"{name}\", {{\n{}}})\n", lines(&entry))
            }
            "TypedDict" => {
                let entry = |field: &Field| format!("{}: {}", field.name, in_dict(field));
                block(&format!("class {name}(TypedDict)"), &class.doc, &lines(&entry))
            }
            "dataclass" | "frozen" => {
                let options = [("frozen=True", class.base == "frozen"), ("kw_only=True", is_keyword_only(class))];
                let options: Vec<_> = options.into_iter().filter_map(|(text, is_set)| is_set.then_some(text)).collect();
                let options = if options.is_empty() { String::new() } else { format!("({})", options.join(", ")) };
                block(&format!("@dataclass{options}\nclass {name}"), &class.doc, &lines(&|it| self.declaration(it)))
            }
            base => {
                let members =
                    class.members.iter().map(|(name, value)| line(format!("{name} = {}", literal(value)), ""));
                block(&format!("class {name}({base})"), &class.doc, &members.collect::<String>())
            }
        }
    }

    fn imports(&self, types: &[&Type], classes: &BTreeSet<usize>) -> String {
        let mut modules = BTreeMap::<&str, BTreeSet<String>>::new();
        let mut import = |module, name: &str| modules.entry(module).or_default().insert(name.to_owned());
        for ty in types {
            match ty {
                Type::Any => import("typing", "Any"),
                Type::Literal(_) | Type::Members(..) => import("typing", "Literal"),
                Type::Library(inside)
                    if let Some((_, _, module, name)) = LIBRARY_CLASSES.iter().find(|it| it.1 == *inside) =>
                {
                    import(module, &if name == inside { (*name).to_owned() } else { format!("{name} as {inside}") })
                }
                _ => false,
            };
        }
        for class in classes.iter().map(|&index| &self.classes[index]) {
            match class.base {
                "dataclass" | "frozen" => import("dataclasses", "dataclass"),
                "TypedDict" => import("typing", "TypedDict"),
                base => import("enum", base.rsplit(' ').next().unwrap_or(base)),
            };
            if class.base == "TypedDict" && class.fields.iter().any(|field| !field.required) {
                import("typing", "NotRequired");
            }
        }
        modules
            .into_iter()
            .map(|(module, names)| format!("from {module} import {}\n", Vec::from_iter(names).join(", ")))
            .collect()
    }

    /// These functions, after all that they mention.
    pub fn stubs(&self, functions: &[&Function]) -> String {
        let types = self.reach(functions);
        let classes = types
            .iter()
            .filter_map(|ty| if let Type::Class(index) | Type::Members(index, _) = ty { Some(*index) } else { None })
            .collect();
        let is_raised = |exception: &&Exception| functions.iter().any(|it| it.raises.contains(&exception.name));
        let exception = |it: &Exception| block(&format!("class {}({})", it.name, it.base), &it.doc, "");
        let mut parts = vec![self.imports(&types, &classes)];
        let (enums, records): (Vec<_>, Vec<_>) =
            classes.iter().map(|&at| &self.classes[at]).partition(|it| it.is_enum());
        parts.extend(enums.into_iter().chain(records).map(|class| self.class(class)));
        parts.extend(self.exceptions.iter().filter(is_raised).map(exception));
        parts.extend(functions.iter().map(|function| self.function(function)));
        parts.retain(|part| !part.is_empty());
        parts.join("\n")
    }
}

/// Whether a field without a default follows one with.
pub fn is_keyword_only(class: &Class) -> bool {
    !class.fields.is_sorted_by_key(|field| !field.required)
}

fn block(header: &str, doc: &str, body: &str) -> String {
    match (doc.trim(), body) {
        ("", "") => format!("{header}: ...\n"),
        ("", _) => format!("{header}:\n{body}"),
        _ => format!("{header}:\n{}{body}", docstring(doc)),
    }
}
