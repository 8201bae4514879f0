//! The keys that a program gives to dicts which may be `TypedDict`s.
//!
//! To ty a `TypedDict` keeps its keys and their types for ever, but when the program runs it is a dict. So ty is not
//! told the key of a subscript if the program stores under that key, and the item is then `Unknown`.

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextRange};
use std::collections::{BTreeMap, BTreeSet};

/// Stands for a key that is computed, and so may be any.
const ANY: &str = "[]";

const PLAIN_CLASSES: [&str; 7] = ["dict", "list", "set", "defaultdict", "Counter", "OrderedDict", "bytearray"];

#[derive(Default)]
pub struct Keys {
    /// Each is marked, so that one set can hold them beside the names of attributes.
    pub stored: BTreeSet<String>,
    /// The subscripts that are a string.
    pub subscripts: Vec<(String, TextRange)>,
}

fn marked(key: &str) -> String {
    format!("[{key:?}]")
}

pub fn is_among(stored: &BTreeSet<String>, key: &str) -> bool {
    stored.contains(ANY) || stored.contains(&marked(key))
}

impl Keys {
    /// `bindings` says how many times each name is bound, in any scope.
    pub fn of(body: &[Stmt], bindings: &BTreeMap<String, usize>) -> Self {
        let mut pass = Pass::default();
        pass.visit_body(body);
        let mut all = Self::default();
        for (owner, keys) in pass.by_owner {
            if owner.is_none_or(|name| pass.plain_bindings.get(name).is_none_or(|n| bindings.get(name) != Some(n))) {
                all.stored.extend(keys.stored);
                all.subscripts.extend(keys.subscripts);
            }
        }
        all
    }
}

#[derive(Default)]
struct Pass<'a> {
    /// By the variable that holds the container, if one does.
    by_owner: BTreeMap<Option<&'a str>, Keys>,
    /// How many times each name is given a container that is no `TypedDict`.
    plain_bindings: BTreeMap<&'a str, usize>,
}

fn is_plain_container(value: &Expr) -> bool {
    match value {
        Expr::Dict(_) | Expr::DictComp(_) | Expr::List(_) | Expr::ListComp(_) | Expr::Set(_) | Expr::SetComp(_) => true,
        Expr::BinOp(it) => it.left.is_list_expr(),
        Expr::Call(call) => crate::outline::last_name(&call.func).is_some_and(|name| PLAIN_CLASSES.contains(&name)),
        _ => false,
    }
}

impl<'a> Pass<'a> {
    fn keys(&mut self, owner: &'a Expr) -> &mut Keys {
        self.by_owner.entry(owner.as_name_expr().map(|name| name.id.as_str())).or_default()
    }

    fn store(&mut self, owner: &'a Expr, key: Option<&Expr>) {
        let key = match key {
            Some(Expr::StringLiteral(key)) => marked(key.value.to_str()),
            Some(Expr::NumberLiteral(_) | Expr::UnaryOp(_) | Expr::Slice(_) | Expr::Tuple(_)) => return,
            _ => ANY.to_owned(),
        };
        self.keys(owner).stored.insert(key);
    }

    fn merge(&mut self, owner: &'a Expr, other: &Expr) {
        match other {
            Expr::Dict(display) => display.iter_keys().for_each(|key| self.store(owner, key)),
            Expr::NumberLiteral(_) | Expr::Set(_) | Expr::SetComp(_) => {}
            _ => self.store(owner, None),
        }
    }

    fn call(&mut self, method: &'a ast::ExprAttribute, arguments: &ast::Arguments) {
        match method.attr.as_str() {
            "setdefault" => self.store(&method.value, arguments.args.first()),
            "update" => {
                arguments.args.iter().for_each(|other| self.merge(&method.value, other));
                for keyword in &arguments.keywords {
                    match &keyword.arg {
                        Some(name) => _ = self.keys(&method.value).stored.insert(marked(name)),
                        None => self.merge(&method.value, &keyword.value),
                    }
                }
            }
            _ => {}
        }
    }

    fn read(&mut self, item: &'a ast::ExprSubscript) {
        if let Expr::StringLiteral(key) = &*item.slice {
            self.keys(&item.value).subscripts.push((key.value.to_string(), key.range()));
        }
        self.visit_expr(&item.value);
        self.visit_expr(&item.slice);
    }
}

impl<'a> Visitor<'a> for Pass<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::Assign(it) if is_plain_container(&it.value) => {
                for name in it.targets.iter().filter_map(Expr::as_name_expr) {
                    *self.plain_bindings.entry(&name.id).or_default() += 1;
                }
            }
            Stmt::AugAssign(it) => {
                if it.op.is_bit_or() {
                    self.merge(&it.target, &it.value);
                }
                // It adds no key.
                if let Expr::Subscript(item) = &*it.target {
                    self.read(item);
                    return self.visit_expr(&it.value);
                }
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Subscript(item) => {
                if item.ctx.is_store() {
                    self.store(&item.value, Some(&item.slice));
                }
                return self.read(item);
            }
            Expr::Call(call) if let Expr::Attribute(method) = &*call.func => self.call(method, &call.arguments),
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }

    fn visit_annotation(&mut self, _: &'a Expr) {}
}
