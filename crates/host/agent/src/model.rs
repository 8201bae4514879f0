//! Tools and their types as Python sees them. This is also what the module `_tools` is given inside, as JSON.

use serde::Serialize;
use serde_json::Value as Json;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "is", content = "of", rename_all = "lowercase")]
pub enum Type {
    Any,
    /// `None`, or a builtin class such as `int`.
    Builtin(&'static str),
    /// One of [`LIBRARY_CLASSES`], by its name inside.
    Library(&'static str),
    Literal(Vec<Json>),
    /// A list, a set or a tuple of any length.
    Items(&'static str, Box<Type>),
    Tuple(Vec<Type>),
    Dict(Box<Type>, Box<Type>),
    Union(Vec<Type>),
    /// By its index in [`Namespace::classes`].
    Class(usize),
    /// Some of the members of an enum, by name.
    Members(usize, Vec<String>),
}

/// A schema's `format`, the name inside, and the module and name that it is imported from.
pub const LIBRARY_CLASSES: [(&str, &str, &str, &str); 10] = [
    ("date", "date", "datetime", "date"),
    ("date-time", "datetime", "datetime", "datetime"),
    // Under its own name it would pass for the module `time`.
    ("time", "time_of_day", "datetime", "time"),
    ("duration", "timedelta", "datetime", "timedelta"),
    ("decimal", "Decimal", "decimal", "Decimal"),
    ("path", "Path", "pathlib", "Path"),
    ("uuid", "UUID", "uuid", "UUID"),
    ("numpy.ndarray", "ndarray", "numpy", "ndarray"),
    ("pandas.DataFrame", "DataFrame", "pandas", "DataFrame"),
    ("pandas.Series", "Series", "pandas", "Series"),
];

impl Type {
    pub fn union(members: impl IntoIterator<Item = Self>) -> Self {
        let mut distinct = Vec::new();
        for member in members.into_iter().flat_map(|it| if let Self::Union(all) = it { all } else { vec![it] }) {
            if !distinct.contains(&member) {
                distinct.push(member);
            }
        }
        match distinct.len() {
            _ if distinct.is_empty() || distinct.contains(&Self::Any) => Self::Any,
            1 => distinct.remove(0),
            _ => Self::Union(distinct),
        }
    }

    /// Shows `visit` this type and those that it is written with.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Self)) {
        visit(self);
        match self {
            Self::Items(_, item) => item.walk(visit),
            Self::Tuple(parts) | Self::Union(parts) => parts.iter().for_each(|part| part.walk(visit)),
            Self::Dict(key, value) => [key, value].into_iter().for_each(|part| part.walk(visit)),
            _ => {}
        }
    }
}

/// A parameter, or a field of a class.
#[derive(Clone, Debug, Serialize)]
pub struct Field {
    /// In the data.
    pub key: String,
    /// In Python.
    pub name: String,
    #[serde(rename = "type")]
    pub ty: Type,
    pub required: bool,
    #[serde(skip)]
    pub default: Option<Json>,
    /// The host computes it, and does not take it back.
    pub read_only: bool,
    pub keyword_only: bool,
    #[serde(skip)]
    pub note: String,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Class {
    pub name: String,
    pub doc: String,
    /// `dataclass`, `frozen`, `TypedDict`, or a kind of enum.
    pub base: &'static str,
    pub fields: Vec<Field>,
    pub members: Vec<(String, Json)>,
    /// What tells it from another class of its name.
    #[serde(skip)]
    pub id: Option<String>,
}

impl Class {
    pub fn is_enum(&self) -> bool {
        !matches!(self.base, "dataclass" | "frozen" | "TypedDict")
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Exception {
    pub name: String,
    pub base: String,
    pub doc: String,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub key: String,
    pub name: String,
    pub doc: String,
    pub is_async: bool,
    pub parameters: Vec<Field>,
    /// The type of the keywords that it takes besides.
    pub more_keywords: Option<Type>,
    pub returns: Type,
    pub raises: Vec<String>,
}

impl Function {
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.parameters.iter().map(|parameter| &parameter.ty).chain(&self.more_keywords).chain([&self.returns])
    }
}

/// The globals, or one module.
#[derive(Clone, Debug, Default)]
pub struct Namespace {
    pub module: Option<String>,
    pub classes: Vec<Class>,
    pub exceptions: Vec<Exception>,
    pub functions: Vec<Function>,
}

impl Namespace {
    /// Every type that these functions are written with, or the classes that they lead to.
    pub fn reach<'a>(&'a self, functions: &[&'a Function]) -> Vec<&'a Type> {
        let (mut found, mut seen) = (Vec::new(), vec![false; self.classes.len()]);
        functions.iter().flat_map(|it| it.types()).for_each(|ty| ty.walk(&mut |part| found.push(part)));
        let mut next = 0;
        while let Some(&ty) = found.get(next) {
            next += 1;
            if let &Type::Class(index) = ty
                && !std::mem::replace(&mut seen[index], true)
            {
                self.classes[index].fields.iter().for_each(|field| field.ty.walk(&mut |part| found.push(part)));
            }
        }
        found
    }
}
