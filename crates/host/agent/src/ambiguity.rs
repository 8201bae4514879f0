//! An instance crosses as its data, so the members of a union must differ in their data.

use crate::model::{Class, Namespace, Type};

/// Two classes of `union` that one value could be an instance of.
pub fn confusable<'a>(namespace: &'a Namespace, union: &[Type]) -> Option<(&'a Class, &'a Class)> {
    let pairs = union.iter().enumerate().flat_map(|(at, a)| union[at + 1..].iter().map(move |b| (a, b)));
    pairs.into_iter().find_map(|(a, b)| confused(namespace, a, b))
}

fn confused<'a>(namespace: &'a Namespace, a: &Type, b: &Type) -> Option<(&'a Class, &'a Class)> {
    match (a, b) {
        (&Type::Class(a), &Type::Class(b)) if a != b => {
            let (a, b) = (&namespace.classes[a], &namespace.classes[b]);
            let are_dicts = a.base == "TypedDict" && b.base == "TypedDict";
            (!are_dicts && !a.is_enum() && classes_overlap(namespace, a, b, 0)).then_some((a, b))
        }
        (Type::Items(outer, a), Type::Items(other, b)) if outer == other => confused(namespace, a, b),
        (Type::Dict(_, a), Type::Dict(_, b)) => confused(namespace, a, b),
        _ => None,
    }
}

fn classes_overlap(namespace: &Namespace, a: &Class, b: &Class, depth: usize) -> bool {
    if a.is_enum() || b.is_enum() {
        return a.name == b.name;
    }
    let has_twin = |key: &str, ty| b.fields.iter().any(|it| it.key == key && overlap(namespace, ty, &it.ty, depth + 1));
    a.fields.len() == b.fields.len() && a.fields.iter().all(|field| has_twin(&field.key, &field.ty))
}

/// Whether some data could be of both types. In doubt, it could.
fn overlap(namespace: &Namespace, a: &Type, b: &Type, depth: usize) -> bool {
    match (a, b) {
        _ if depth > 3 => true,
        (Type::Union(all), other) | (other, Type::Union(all)) => {
            all.iter().any(|it| overlap(namespace, it, other, depth))
        }
        (Type::Literal(a), Type::Literal(b)) => a.iter().any(|value| b.contains(value)),
        (Type::Members(a, some), Type::Members(b, others)) => a == b && some.iter().any(|name| others.contains(name)),
        (&Type::Class(a), &Type::Class(b)) => {
            classes_overlap(namespace, &namespace.classes[a], &namespace.classes[b], depth)
        }
        (Type::Builtin(a) | Type::Library(a), Type::Builtin(b) | Type::Library(b)) => a == b,
        (Type::Builtin(_) | Type::Library(_), Type::Items(..) | Type::Dict(..) | Type::Tuple(_)) => false,
        (Type::Items(..) | Type::Dict(..) | Type::Tuple(_), Type::Builtin(_) | Type::Library(_)) => false,
        _ => true,
    }
}
