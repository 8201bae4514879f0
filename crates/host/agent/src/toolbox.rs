//! A sandbox's tools, checked and ready to be shown and installed.

use montane_types::{Feed, MontyObject};
use serde_json::{Value as Json, json};

use crate::ambiguity::confusable;
use crate::model::{Class, Exception, Field, Function, LIBRARY_CLASSES, Namespace, Type};
use crate::schema::{Classes, Reader};
use crate::source::identifier;
use crate::stubs::{RESERVED, is_keyword_only};
use crate::{Refusal, Tool, Wire};

/// The host function that every tool calls.
pub const CALL: &str = "__tool__";

/// Tools whose names and schemas fit together. Make it once, and share it between sandboxes.
#[derive(Debug)]
pub struct Toolbox {
    pub(crate) namespaces: Vec<Namespace>,
    /// What the module `_tools` reads inside.
    definitions: String,
}

impl Toolbox {
    /// Refuses two tools of one name, and types that could not cross faithfully. The refusal names the tool.
    pub fn new(tools: Vec<Tool>, wire: Wire) -> Result<Self, Refusal> {
        let mut groups: Vec<(Option<String>, Vec<Tool>)> = vec![(None, Vec::new())];
        for tool in tools {
            let module = tool.module.as_deref().map(identifier);
            match groups.iter_mut().find(|(known, _)| *known == module) {
                Some((_, group)) => group.push(tool),
                None => groups.push((module, vec![tool])),
            }
        }
        let namespaces = groups.into_iter().map(|(module, tools)| namespace(module, &tools, wire));
        let namespaces = namespaces.collect::<Result<Vec<_>, _>>()?;
        let described: Vec<_> = namespaces.iter().map(definitions).collect();
        Ok(Self { definitions: json!([wire == Wire::Json, described]).to_string(), namespaces })
    }

    /// The feed that defines the tools in a session. Fed again with other tools, it replaces them.
    pub fn setup(&self) -> Feed {
        let inputs = [("__tools__", self.definitions.as_str().into()), (CALL, MontyObject::host_function(CALL))];
        Feed {
            inputs: MontyObject::Dict(inputs.map(|(name, value)| (name.into(), value)).into()).pack(),
            skip_type_check: true,
            ..Feed::new(Self::SETUP_CODE)
        }
    }

    /// The code of [`setup`](Self::setup). Its inputs are `__tools__`, which is [`definitions`](Self::definitions),
    /// and the host function [`CALL`] under its own name.
    pub const SETUP_CODE: &str = "__import__('_tools').install(globals())";

    /// The tools as the sandbox reads them. If this text is the same, a loaded session needs no new setup.
    pub fn definitions(&self) -> &str {
        &self.definitions
    }

    /// The modules, with how many tools each has.
    pub fn modules(&self) -> impl Iterator<Item = (&str, usize)> {
        self.namespaces.iter().filter_map(|it| Some((it.module.as_deref()?, it.functions.len())))
    }

    /// The globals that the tools define. Classes are made on first use, so a type checker has to be told of them.
    pub fn names(&self) -> Vec<&str> {
        let globals = &self.namespaces[0];
        let classes = globals.classes.iter().map(|it| &it.name).chain(globals.exceptions.iter().map(|it| &it.name));
        let own = classes.chain(globals.functions.iter().map(|it| &it.name)).map(String::as_str);
        own.chain(library_classes(globals).map(|it| it.1)).collect()
    }

    /// The stubs of a module, or with `None` of the globals.
    pub fn stubs(&self, module: Option<&str>) -> String {
        let found = self.namespaces.iter().find(|it| it.module.as_deref() == module);
        found.map(|it| it.stubs(&Vec::from_iter(&it.functions))).unwrap_or_default()
    }

    /// The stubs of the `most` tools that best match the words of `query`, or nothing if none does.
    pub fn search(&self, query: &str, most: usize) -> String {
        let query = query.to_lowercase();
        let words: Vec<_> =
            query.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty()).take(32).collect();
        let score = |function: &Function| -> usize {
            let (key, doc) = (function.key.to_lowercase(), function.doc.to_lowercase());
            words.iter().map(|word| 3 * usize::from(key.contains(word)) + usize::from(doc.contains(word))).sum()
        };
        let all =
            self.namespaces.iter().enumerate().flat_map(|(at, it)| it.functions.iter().map(move |tool| (at, tool)));
        let mut found: Vec<_> = all.map(|(at, tool)| (score(tool), at, tool)).filter(|it| it.0 > 0).collect();
        found.sort_by_key(|it| std::cmp::Reverse(it.0));
        found.truncate(most);
        let section = |(at, namespace): (usize, &Namespace)| {
            let functions: Vec<_> = found.iter().filter(|it| it.1 == at).map(|it| it.2).collect();
            let heading = namespace.module.as_ref().map(|name| format!("# module {name}\n")).unwrap_or_default();
            (!functions.is_empty()).then(|| heading + &namespace.stubs(&functions))
        };
        self.namespaces.iter().enumerate().filter_map(section).collect::<Vec<_>>().join("\n")
    }
}

fn namespace(module: Option<String>, tools: &[Tool], wire: Wire) -> Result<Namespace, Refusal> {
    let (mut namespace, mut classes) = (Namespace { module, ..Namespace::default() }, Classes::default());
    if let Some(repeated) = tools.iter().find(|tool| !classes.taken.insert(identifier(&tool.name))) {
        return Err(Refusal(format!("two tools are named {}", identifier(&repeated.name))));
    }
    classes.taken.extend(RESERVED.split(' ').map(String::from));
    let about = |key: &str, problem: Refusal| Refusal(format!("the tool {key} cannot be used: {problem}"));
    for tool in tools {
        let function = declare_raised(tool, &mut namespace.exceptions, &mut classes)
            .and_then(|()| function(tool, wire, &mut classes));
        namespace.functions.push(function.map_err(|problem| about(&tool.key(), problem))?);
    }
    namespace.classes = classes.all;
    if wire == Wire::Native {
        namespace
            .functions
            .iter()
            .try_for_each(|it| check_types(&namespace, it).map_err(|problem| about(&it.key, problem)))?;
    }
    Ok(namespace)
}

fn declare_raised(tool: &Tool, known: &mut Vec<Exception>, classes: &mut Classes) -> Result<(), Refusal> {
    for raised in &tool.raises {
        let (name, base) = (identifier(&raised.name), identifier(&raised.base));
        if known.iter().any(|it| it.name == name && it.base == base) {
            continue;
        }
        if !classes.taken.insert(name.clone()) {
            return Err(Refusal(format!("it raises {name}, and another class or a tool has that name: rename one")));
        }
        known.push(Exception { name, base, doc: raised.description.clone() });
    }
    Ok(())
}

fn function(tool: &Tool, wire: Wire, classes: &mut Classes) -> Result<Function, Refusal> {
    let (parameters, more_keywords) = Reader::new(&tool.parameters, wire, classes).parameters(&tool.name)?;
    let returns = Reader::new(&tool.returns, wire, classes).read(&tool.returns, &format!("{} result", tool.name))?;
    let raises: Vec<_> = tool.raises.iter().map(|raised| identifier(&raised.name)).collect();
    let described = parameters.iter().filter(|it| !it.note.is_empty());
    let mut notes: Vec<_> = described.map(|it| format!("{}: {}", it.name, it.note)).collect();
    notes.extend((!raises.is_empty()).then(|| format!("Raises {}.", raises.join(", "))));
    notes.extend(
        tool.needs_approval.then(|| "May wait for approval, and raises PermissionError if refused.".to_owned()),
    );
    let doc = [tool.description.trim(), &notes.join("\n")].join("\n\n").trim().to_owned();
    let (key, name, is_async) = (tool.key(), identifier(&tool.name), tool.is_async);
    Ok(Function { key, name, doc, is_async, parameters, more_keywords, returns, raises })
}

fn check_types(namespace: &Namespace, function: &Function) -> Result<(), Refusal> {
    for ty in namespace.reach(&[function]) {
        match ty {
            Type::Union(members) if let Some((a, b)) = confusable(namespace, members) => {
                let cure = "give each a Literal field that names its kind";
                return Err(Refusal(format!("{} and {} have the same data; {cure}", a.name, b.name)));
            }
            Type::Library(name)
                if namespace.classes.iter().any(|it| it.name == *name)
                    || namespace.functions.iter().any(|it| it.name == *name) =>
            {
                return Err(Refusal(format!(
                    "it uses the library's {name}, and a class or a tool has that name: rename it"
                )));
            }
            _ => {}
        }
    }
    Ok(())
}

fn library_classes(
    namespace: &Namespace,
) -> impl Iterator<Item = (&'static str, &'static str, &'static str, &'static str)> {
    let types = namespace.reach(&Vec::from_iter(&namespace.functions));
    LIBRARY_CLASSES.into_iter().filter(move |it| types.contains(&&Type::Library(it.1)))
}

/// Each definition is JSON text of its own, which the sandbox reads only when a program uses it.
fn definitions(namespace: &Namespace) -> Json {
    let class = |class: &Class| {
        let source = |field: &Field| json!([namespace.annotation(&field.ty), namespace.default_of(field)]);
        let sources: Vec<_> = class.fields.iter().map(source).collect();
        json!([class.name, json!([class, sources, is_keyword_only(class)]).to_string()])
    };
    let function = |it: &Function| {
        let details = json!([it.parameters, it.more_keywords, it.returns, namespace.signature(it)]).to_string();
        json!([it.name, it.key, it.doc, it.is_async, details])
    };
    json!({
        "module": namespace.module,
        "imports": library_classes(namespace).map(|(_, inside, module, name)| [inside, module, name]).collect::<Vec<_>>(),
        "classes": namespace.classes.iter().map(class).collect::<Vec<_>>(),
        "exceptions": namespace.exceptions,
        "functions": namespace.functions.iter().map(function).collect::<Vec<_>>(),
    })
}
