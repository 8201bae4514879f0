//! Findings about code that may well run.
//!
//! ty objects to whatever could fail for some value of a type: `re.match(…).group()`, or `row["age"] + 1` where the row
//! also holds a name. A feed is rejected only for what is wrong for every value. ty's relations between types are
//! private, so this goes by how it writes them.

use crate::context::Context;
use crate::database::Database;
use crate::keys;
use crate::outline::{ClassKind, Outline};
use ruff_db::diagnostic::Diagnostic;
use ruff_db::files::File;
use ruff_db::parsed::{ParsedModuleRef, parsed_module};
use ruff_python_ast::find_node::{CoveringNode, covering_node};
use ruff_python_ast::{self as ast, AnyNodeRef, Expr, ExprRef};
use ruff_text_size::Ranged;
use std::collections::BTreeSet;
use ty_python_semantic::{Db, HasType, SemanticModel};

/// The rules whose findings depend on the type of a value, and not only on names and counts.
const ABOUT_VALUES: [&str; 16] = [
    "call-non-callable",
    "index-out-of-bounds",
    "invalid-argument-type",
    "invalid-assignment",
    "invalid-await",
    "invalid-context-manager",
    "invalid-key",
    "invalid-raise",
    "invalid-return-type",
    "invalid-yield",
    "no-matching-overload",
    "not-iterable",
    "not-subscriptable",
    "unknown-argument",
    "unresolved-attribute",
    "unsupported-operator",
];

const MARK_THE_WHOLE: [&str; 2] = ["not-subscriptable", "unresolved-attribute"];

/// They take any item, whatever they held at first.
const CONTAINERS: [&str; 7] = ["list[", "set[", "dict[", "deque[", "defaultdict[", "Counter[", "OrderedDict["];

/// A `TypedDict` has them when the program runs, with any key.
const DICT_METHODS: [&str; 5] = ["update", "setdefault", "pop", "popitem", "clear"];

pub struct Doubter<'a> {
    database: &'a Database,
    model: SemanticModel<'a>,
    module: ParsedModuleRef,
    outline: &'a Outline,
    context: &'a Context,
    typed_dicts: BTreeSet<&'a str>,
}

/// Whether values of this type, or their parts, can be of different kinds. ty reads `float` as `int | float`.
fn is_mixed(written: &str) -> bool {
    let unquoted: String = written.split('"').step_by(2).collect();
    let plain = unquoted.replace("int | float", "float").replace("float | int", "float");
    plain.contains(" | ") || words(&plain).any(|word| word == "object")
}

fn without_brackets(written: &str) -> String {
    let mut depth = 0;
    let is_outside = |c: &char| {
        depth += i32::from("[(".contains(*c)) - i32::from("])".contains(*c));
        depth == 0
    };
    written.chars().filter(is_outside).collect()
}

fn words(written: &str) -> impl DoubleEndedIterator<Item = &str> {
    written.split(|c: char| c != '_' && !c.is_alphanumeric()).filter(|word| !word.is_empty())
}

/// The type that is expected, and the one that is found.
fn mismatch(finding: &Diagnostic) -> Option<(&str, &str)> {
    let note = finding.primary_annotation().and_then(|annotation| annotation.get_message()).unwrap_or_default();
    match (note.split('`').collect::<Vec<_>>(), finding.headline_message().split('`').collect::<Vec<_>>()) {
        (note, _) if let [_, expected, ", found ", found, ..] = note[..] => Some((expected, found)),
        (_, headline) if let [_, found, " is not assignable to ", expected, ..] = headline[..] => {
            Some((expected, found))
        }
        _ => None,
    }
}

/// Whether a value that has only the wider type could still be what is expected: a `str` one of some literals, a dict a
/// `TypedDict`, a `list[int]` a `list[float]`, or any value `Never`, in a clause that does not run.
fn may_fit(finding: &Diagnostic) -> bool {
    if finding.sub_diagnostics().iter().any(|detail| detail.headline_message().contains("invariant")) {
        return true;
    }
    let Some((expected, found)) = mismatch(finding) else { return false };
    let is_own_class = |word: &str| word.starts_with(char::is_uppercase) && word != "None" && word != "Literal";
    let wider: &[&str] = if expected.contains('"') { &["str", "LiteralString"] } else { &["int"] };
    found.contains("dict[") && words(expected).any(is_own_class)
        || expected.contains("Literal[") && words(found).next_back().is_some_and(|it| wider.contains(&it))
        || expected == "Never"
}

fn receiver(call: &ast::ExprCall) -> Option<&Expr> {
    call.func.as_attribute_expr().map(|method| &*method.value)
}

/// The values that an expression works on.
fn operands<'a>(node: AnyNodeRef<'a>) -> Vec<&'a Expr> {
    match node {
        AnyNodeRef::ExprAttribute(it) => vec![&it.value],
        AnyNodeRef::ExprAwait(it) => vec![&it.value],
        AnyNodeRef::ExprStarred(it) => vec![&it.value],
        AnyNodeRef::Keyword(it) => vec![&it.value],
        AnyNodeRef::ExprUnaryOp(it) => vec![&it.operand],
        AnyNodeRef::ExprSubscript(it) => vec![&it.value, &it.slice],
        AnyNodeRef::ExprBinOp(it) => vec![&it.left, &it.right],
        AnyNodeRef::StmtAssign(it) => vec![&it.value],
        AnyNodeRef::StmtAugAssign(it) => [operands((&*it.target).into()), vec![&it.target, &it.value]].concat(),
        AnyNodeRef::ExprCompare(it) => std::iter::once(&*it.left).chain(&it.comparators).collect(),
        AnyNodeRef::ExprCall(it) => {
            it.arguments.args.iter().chain(it.arguments.keywords.iter().map(|keyword| &keyword.value)).collect()
        }
        _ => Vec::new(),
    }
}

impl<'a> Doubter<'a> {
    pub fn new(database: &'a Database, file: File, outline: &'a Outline, context: &'a Context) -> Self {
        let model = SemanticModel::new(database, database.program_file(file));
        let earlier = context.feeds.values().map(|feed| &feed.source);
        let sources = earlier.chain(&context.stubs).chain(context.modules.values().filter_map(|it| it.source()));
        let classes = sources.filter_map(|source| source.outline()).chain([outline]).flat_map(|it| &it.classes);
        let typed_dicts = classes.filter(|(_, kind)| **kind == ClassKind::TypedDict).map(|(name, _)| name.as_str());
        let module = parsed_module(database, model.python_file()).load(database);
        Self { module, typed_dicts: typed_dicts.chain(["TypedDict"]).collect(), database, model, outline, context }
    }

    fn written<'e>(&self, expression: impl Into<ExprRef<'e>>) -> String {
        let found = expression.into().inferred_type(&self.model);
        found.map(|it| it.display(self.database, &self.model.program_environment()).to_string()).unwrap_or_default()
    }

    fn is_of_several_classes(&self, expression: &Expr) -> bool {
        is_mixed(&without_brackets(&self.written(expression)))
    }

    /// Whether only ty's inference, and no annotation, says what the container holds.
    fn is_open_container(&self, expression: &Expr) -> bool {
        let is_annotated =
            expression.as_name_expr().is_some_and(|name| self.outline.annotated.contains(name.id.as_str()));
        let written = self.written(expression);
        !is_annotated && CONTAINERS.iter().any(|class| written.starts_with(class))
    }

    fn is_typed_dict(&self, expression: &Expr) -> bool {
        words(&self.written(expression)).next().is_some_and(|class| self.typed_dicts.contains(class))
    }

    /// Whether the finding is only that a `TypedDict` is used as the dict that it is.
    fn is_about_a_dict(&self, node: AnyNodeRef<'_>, covering: &CoveringNode<'_>, finding: &Diagnostic) -> bool {
        let (rule, headline) = (finding.id().as_str(), finding.headline_message());
        let holds_one = |written: &str| words(written).any(|class| self.typed_dicts.contains(class));
        let takes_a_dict = |written: &str| words(written).any(|it| matches!(it, "dict" | "Mapping" | "MutableMapping"));
        // Only the argument of `update` and of `|` has a class without a name.
        let is_a_change = headline.starts_with("Cannot delete required key") || headline.contains("TypedDict `<");
        if is_a_change || mismatch(finding).is_some_and(|(expected, found)| takes_a_dict(expected) && holds_one(found))
        {
            return true;
        }
        if let AnyNodeRef::ExprSubscript(item) = node
            && (self.is_typed_dict(&item.value) || rule == "invalid-key")
        {
            let is_never_a_key = item.slice.is_literal_expr() || item.slice.is_slice_expr();
            let is_wrong = is_never_a_key && (item.ctx.is_load() || headline.starts_with("Unknown key"));
            return !is_wrong || self.is_of_several_classes(&item.value);
        }
        let changes_one = |outer: AnyNodeRef<'_>| match outer {
            AnyNodeRef::ExprCall(call) => Some(call.func.as_attribute_expr().is_some_and(|method| {
                let has_no_default = method.attr.as_str() == "pop" && call.arguments.len() == 1;
                let would_raise = has_no_default && headline.starts_with("Unknown key") && !self.is_stored(call);
                DICT_METHODS.contains(&method.attr.as_str()) && self.is_typed_dict(&method.value) && !would_raise
            })),
            AnyNodeRef::StmtAugAssign(it) => Some(it.op.is_bit_or() && self.is_typed_dict(&it.target)),
            _ => (outer.is_expr_subscript() || outer.is_expr_bin_op()).then_some(false),
        };
        // The finding may be about an argument which is itself a call.
        let skipped = usize::from(
            !matches!(rule, "no-matching-overload" | "call-non-callable") && covering.node().is_expr_call(),
        );
        let is_of_an_attribute = rule == "unresolved-attribute" && !DICT_METHODS.iter().any(|it| headline.contains(it));
        !is_of_an_attribute && covering.ancestors().skip(skipped).find_map(changes_one).unwrap_or(false)
    }

    /// Whether the program stores under the key that is the call's first argument.
    fn is_stored(&self, call: &ast::ExprCall) -> bool {
        let stores = [&self.outline.keys.stored, &self.context.added_attributes];
        let key = call.arguments.args.first().and_then(Expr::as_string_literal_expr);
        key.is_none_or(|key| stores.iter().any(|stored| keys::is_among(stored, key.value.to_str())))
    }

    pub fn doubts(&self, finding: &Diagnostic) -> bool {
        let (rule, root) = (finding.id().as_str(), self.module.syntax());
        let range = finding.range().filter(|range| ABOUT_VALUES.contains(&rule) && root.range().contains_range(*range));
        let Some(covering) = range.map(|range| covering_node(root.into(), range)) else { return false };
        // For some rules ty marks only a part of the subscript or the attribute.
        let whole = covering
            .parent()
            .filter(|it| (it.is_expr_subscript() || it.is_expr_attribute()) && !MARK_THE_WHOLE.contains(&rule));
        whole
            .into_iter()
            .chain([covering.node()])
            .any(|node| self.is_about_a_dict(node, &covering, finding) || self.doubts_at(node, &covering, finding))
    }

    fn doubts_at(&self, node: AnyNodeRef<'_>, covering: &CoveringNode<'_>, finding: &Diagnostic) -> bool {
        let rule = finding.id().as_str();
        let is_itself_mixed = || covering.node().as_expr_ref().is_some_and(|it| is_mixed(&self.written(it)));
        let has_mixed_operand = || operands(node).into_iter().any(|operand| is_mixed(&self.written(operand)));
        let is_loose = |owner: &Expr| self.is_of_several_classes(owner) || self.is_open_container(owner);
        match (rule, node) {
            ("invalid-key" | "unknown-argument", _) => false,
            ("unresolved-attribute", AnyNodeRef::ExprAttribute(it)) => {
                let name = it.attr.as_str();
                let is_added =
                    self.outline.added_attributes.contains(name) || self.context.added_attributes.contains(name);
                // ty says so only if some of the classes have it.
                is_added || finding.headline_message().contains(" in union ") || self.written(&*it.value) == "object"
            }
            ("invalid-argument-type", _) if finding.headline_message().starts_with("Argument") => {
                let call = covering.ancestors().skip(1).find_map(|outer| outer.expr_call());
                let is_keyword = matches!(node, AnyNodeRef::Keyword(_));
                is_itself_mixed()
                    || is_keyword && has_mixed_operand()
                    || may_fit(finding)
                    || call.is_some_and(|call| {
                        self.is_of_several_classes(&call.func) || receiver(call).is_some_and(is_loose)
                    })
            }
            ("invalid-argument-type" | "invalid-assignment", AnyNodeRef::ExprSubscript(it)) if is_loose(&it.value) => {
                // A list takes any item, but not any index.
                rule == "invalid-assignment" || !self.written(&*it.value).starts_with("list[") || has_mixed_operand()
            }
            // One of the targets, whose value has no expression.
            ("not-iterable", AnyNodeRef::ExprTuple(it)) if it.ctx.is_store() => true,
            ("not-subscriptable" | "index-out-of-bounds", AnyNodeRef::ExprSubscript(it)) => {
                self.is_of_several_classes(&it.value)
            }
            ("call-non-callable", AnyNodeRef::ExprCall(it)) => self.is_of_several_classes(&it.func),
            ("invalid-assignment" | "invalid-return-type" | "invalid-yield", _) => {
                is_itself_mixed()
                    || may_fit(finding)
                    || has_mixed_operand()
                    || assigns_loosely(covering.ancestors(), &|owner| is_loose(owner) || self.is_typed_dict(owner))
            }
            _ => is_itself_mixed() || has_mixed_operand(),
        }
    }
}

/// Whether the innermost statement stores an item in such a container.
fn assigns_loosely<'n>(mut around: impl Iterator<Item = AnyNodeRef<'n>>, is_loose: &dyn Fn(&Expr) -> bool) -> bool {
    let targets = match around.find(|node| node.is_statement()) {
        Some(AnyNodeRef::StmtAssign(it)) => &it.targets[..],
        Some(AnyNodeRef::StmtAugAssign(it)) => std::slice::from_ref(&*it.target),
        _ => &[],
    };
    targets.iter().filter_map(Expr::as_subscript_expr).any(|item| is_loose(&item.value))
}
