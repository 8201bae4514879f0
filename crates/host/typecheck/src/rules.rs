//! Which of ty's findings reject a feed.

use ruff_db::diagnostic::{Diagnostic, Severity};
use ty_python_semantic::default_lint_registry;
use ty_python_semantic::lint::{LintSource, RuleSelection};

pub const UNRESOLVED_ATTRIBUTE: &str = "unresolved-attribute";
pub const UNRESOLVED_IMPORT: &str = "unresolved-import";
pub const UNRESOLVED_REFERENCE: &str = "unresolved-reference";

/// Why an error in some stretch of source is not a mistake.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Excuse {
    /// It is an annotation, which Python does not evaluate.
    Everything,
    Imports,
    Names,
    Attributes,
    Lookups,
    Types,
}

impl Excuse {
    /// A program that names one of these expects it. One that catches everything may well have a mistake, except in
    /// an import.
    pub fn for_catching(class: &str) -> Option<Self> {
        Some(match class {
            "ImportError" | "ModuleNotFoundError" | "Exception" | "BaseException" => Self::Imports,
            "NameError" | "UnboundLocalError" => Self::Names,
            "AttributeError" | "FrozenInstanceError" => Self::Attributes,
            "KeyError" | "IndexError" | "LookupError" => Self::Lookups,
            "TypeError" => Self::Types,
            _ => return None,
        })
    }

    pub fn covers(self, rule: &str) -> bool {
        self == Self::Everything || RULES.iter().any(|(name, excuses)| *name == rule && excuses.contains(&self))
    }
}

const TYPES: &[Excuse] = &[Excuse::Types];

/// The rules that foresee an exception, or find a value that contradicts an annotation. ty's others are about style,
/// and about what a checker can understand.
const RULES: &[(&str, &[Excuse])] = &[
    (UNRESOLVED_IMPORT, &[Excuse::Imports]),
    (UNRESOLVED_REFERENCE, &[Excuse::Names]),
    (UNRESOLVED_ATTRIBUTE, &[Excuse::Attributes]),
    ("invalid-assignment", &[Excuse::Attributes, Excuse::Types]),
    ("index-out-of-bounds", &[Excuse::Lookups]),
    ("invalid-key", &[Excuse::Lookups]),
    ("call-non-callable", TYPES),
    ("conflicting-metaclass", TYPES),
    ("dataclass-field-order", TYPES),
    ("duplicate-base", TYPES),
    ("inconsistent-mro", TYPES),
    ("instance-layout-conflict", TYPES),
    ("invalid-argument-type", TYPES),
    ("invalid-await", TYPES),
    ("invalid-context-manager", TYPES),
    ("invalid-exception-caught", TYPES),
    ("invalid-raise", TYPES),
    ("invalid-return-type", &[]),
    ("invalid-yield", &[]),
    ("isinstance-against-protocol", TYPES),
    ("isinstance-against-typed-dict", TYPES),
    ("missing-argument", TYPES),
    ("missing-typed-dict-key", &[]),
    ("no-matching-overload", TYPES),
    ("not-iterable", TYPES),
    ("not-subscriptable", TYPES),
    ("parameter-already-assigned", TYPES),
    ("positional-only-parameter-as-kwarg", TYPES),
    ("too-many-positional-arguments", TYPES),
    ("unknown-argument", TYPES),
    ("unsupported-operator", TYPES),
];

pub fn selection() -> RuleSelection {
    let mut selection = RuleSelection::default();
    for (name, _) in RULES {
        let lint = default_lint_registry().get(name).expect("ty has this rule");
        selection.enable(lint, Severity::Error, LintSource::Default);
    }
    selection
}

/// The compiler is the judge of syntax, and the interpreter of which modules there are.
pub fn is_for_ty_to_judge(diagnostic: &Diagnostic) -> bool {
    let is_about_a_module =
        diagnostic.id().is_lint_named(UNRESOLVED_IMPORT) && !diagnostic.headline_message().contains("has no member");
    diagnostic.id().is_lint() && !is_about_a_module
}
