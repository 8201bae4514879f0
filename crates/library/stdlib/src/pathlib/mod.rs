//! `pathlib`. A POSIX path is its normalised text, and this native base computes with that. The classes over it, with
//! the methods that reach the host, are in `_pathlib.py`.

use montane_types::Kind;
use montane_vm::prelude::boundary::Crossing;
use montane_vm::prelude::objects::Native;
use montane_vm::prelude::*;

use crate::os::fspath;
use crate::os::path::{extension_start, root_of};

module!(
    PATHLIB = ModuleDef::new("pathlib").doc("Object-oriented filesystem paths.").package().lazy(&[
        ("_pathlib", &["Path", "PosixPath", "PurePath", "PurePosixPath", "UnsupportedOperation"]),
        ("_pathlib_windows", &["PureWindowsPath", "WindowsPath"]),
    ])
);

#[derive(Default, State)]
struct PathText {
    /// Without `.` components or spare slashes, and `.` if nothing else is left. A Windows path has none.
    text: Slot<Option<Ref<Str>>>,
}

class!(BASE: PathText = ClassDef::new("pathlib._PathText").subclassable());

/// The classes of `_pathlib.py`: each abstract one, with the concrete one that it makes.
#[derive(Default, State)]
struct Flavours {
    pure: Slot<Option<Ref<Type>>>,
    pure_posix: Slot<Option<Ref<Type>>>,
    path: Slot<Option<Ref<Type>>>,
    posix: Slot<Option<Ref<Type>>>,
}

class!(FLAVOURS: Flavours = ClassDef::new("pathlib._Flavours").hidden());

fn is(slot: &Slot<Option<Ref<Type>>>, class: &Ref<Type>) -> bool {
    slot.get().is_some_and(|known| known.is(class))
}

/// The text of a POSIX path.
fn text_of(value: &Value) -> Option<Ref<Str>> {
    value.downcast::<PathText>()?.text.get()
}

/// The text of a POSIX path whose class does not spell it in a way of its own.
pub(crate) fn text_of_plain(value: &Value) -> Option<Ref<Str>> {
    let inherits =
        |name: &Ref<Str>, member| value.class().lookup(name).is_some_and(|it| Native::is_member(&it, &BASE, member));
    text_of(value).filter(|_| inherits(s!("__fspath__"), "__fspath__") && inherits(s!("__str__"), "__str__"))
}

boundary::submit!(Crossing {
    kind: Kind::Path,
    export: |_, value| Ok(text_of(value).map(|text| vec![text.into()])),
    import: |vm, fields| vm.import_attr("_pathlib", s!("PosixPath")).and_then(|class| vm.call(&class, fields)),
});

fn text(path: &Ref<PathText>) -> PyResult<Ref<Str>> {
    path.text
        .get()
        .ok_or_else(|| attribute_error!("'{}' object has no attribute '_raw_paths'", path.as_value().type_name()))
}

/// The root, and the names after it.
fn split_root(path: &[u8]) -> (&[u8], &[u8]) {
    if path == b"." { (b"", b"") } else { path.split_at(root_of(path).len()) }
}

fn names(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.split(|&byte| byte == b'/').filter(|name| !matches!(*name, b"" | b"."))
}

/// The path without its last name, which may be empty, and that name.
fn split_name(path: &[u8]) -> (&[u8], &[u8]) {
    let (root, tail) = split_root(path);
    memchr::memrchr(b'/', tail).map_or((root, tail), |slash| (&path[..root.len() + slash], &tail[slash + 1..]))
}

fn finish(text: &[u8]) -> Ref<Str> {
    if text.is_empty() { s!(".").clone() } else { Str::from_text(text) }
}

fn segment_text(vm: &mut Vm, segment: &Value) -> PyResult<Ref<Str>> {
    if let Some(text) = segment.downcast().cloned().or_else(|| text_of(segment)) {
        return Ok(text);
    }
    let spelled = match segment.downcast::<PathText>() {
        Some(_) => vm.call_method(segment, s!("as_posix"), &[])?,
        None => fspath(vm, segment)
            .or_else(|error| if error.is(&exc::TYPE_ERROR) { Ok(segment.clone()) } else { Err(error) })?,
    };
    spelled.into_ref().map_err(|other| {
        type_error!(
            "argument should be a str or an os.PathLike object where __fspath__ returns a str, not '{}'",
            other.type_name()
        )
    })
}

fn join<'a>(vm: &mut Vm, segments: impl IntoIterator<Item = &'a Value>) -> PyResult<Ref<Str>> {
    let (mut joined, mut last) = (Vec::new(), None);
    for segment in segments {
        let segment = segment_text(vm, segment)?;
        vm.charge_items(1 + segment.byte_len())?;
        joined.grow(segment.byte_len() + 16)?;
        if let root @ [_, ..] = root_of(segment.as_bytes()) {
            joined.clear();
            joined.extend_from_slice(root);
        }
        for name in names(segment.as_bytes()) {
            if !matches!(joined[..], [] | [.., b'/']) {
                joined.push(b'/');
            }
            joined.extend_from_slice(name);
        }
        last = Some(segment);
    }
    let unchanged =
        last.filter(|last| !joined.is_empty() && last.as_bytes() == joined && last.as_value().exact::<Str>().is_some());
    Ok(unchanged.unwrap_or_else(|| finish(&joined)))
}

/// Whether a path's class is one whose instances are nothing but their text.
fn is_concrete(vm: &mut Vm, path: &Ref<PathText>) -> bool {
    let (flavours, class) = (vm.state::<Flavours>(), path.as_value().class());
    is(&flavours.posix, &class) || is(&flavours.pure_posix, &class)
}

fn of_same_class(like: &Ref<PathText>, text: Ref<Str>) -> Step {
    Ref::with_class(&like.as_value().class(), PathText { text: Slot::new(Some(text)) }).map(Flow::ready)
}

/// A path made from `like`. A subclass makes it with its `with_segments`.
fn derive(vm: &mut Vm, like: &Ref<PathText>, text: &[u8]) -> Step {
    vm.charge_bytes(text.len())?;
    if is_concrete(vm, like) {
        of_same_class(like, finish(text))
    } else {
        vm.start_call_method(like.as_value(), s!("with_segments"), &[Str::from_text(text).into()])
    }
}

fn derive_joined(vm: &mut Vm, like: &Ref<PathText>, segments: &[Value]) -> Step {
    if is_concrete(vm, like) {
        of_same_class(like, join(vm, segments)?)
    } else {
        vm.start_call_method(like.as_value(), s!("with_segments"), segments)
    }
}

fn divide(vm: &mut Vm, like: &Ref<PathText>, segments: [&Value; 2]) -> Step {
    let step = derive_joined(vm, like, &segments.map(Value::clone));
    vm.finish_flow(step).or_else(|error| {
        if error.is(&exc::TYPE_ERROR) { Ok(Flow::ready(Value::not_implemented())) } else { Err(error) }
    })
}

fn piece(vm: &mut Vm, path: &Ref<PathText>, choose: impl FnOnce(&[u8]) -> &[u8]) -> PyResult<Ref<Str>> {
    let text = text(path)?;
    vm.charge_bytes(text.byte_len())?;
    Ok(text.piece(choose(text.as_bytes())))
}

fn compare(vm: &mut Vm, op: CompareOp, this: &Ref<PathText>, other: &Value) -> PyResult<Option<bool>> {
    let (Some(left), Some(right)) = (this.text.get(), text_of(other)) else { return Ok(None) };
    vm.charge_items(left.byte_len().min(right.byte_len()))?;
    // Paths order by their components, which is the order of their bytes with the slash first.
    let rank = |&byte: &u8| if byte == b'/' { 0 } else { u16::from(byte) + 1 };
    Ok(Some(op.holds(Some(left.as_bytes().iter().map(rank).cmp(right.as_bytes().iter().map(rank))))))
}

crate::os::public_names!(PATHLIB, PathlibNames);

#[members(PATHLIB)]
impl PathlibMembers {
    fn _set_flavours(vm: &mut Vm, pure: &Ref<Type>, pure_posix: &Ref<Type>, path: &Ref<Type>, posix: &Ref<Type>) {
        let flavours = vm.state::<Flavours>();
        flavours.pure.set(Some(pure.clone()));
        flavours.pure_posix.set(Some(pure_posix.clone()));
        flavours.path.set(Some(path.clone()));
        flavours.posix.set(Some(posix.clone()));
    }
}

comparisons!(BASE, PathOrder, &Ref<PathText>, compare);

#[members(BASE)]
impl PathMethods {
    fn __new__(vm: &mut Vm, cls: &Ref<Type>, _args: Args<'_>) -> PyResult<Ref<PathText>> {
        let flavours = vm.state::<Flavours>();
        let concrete = match cls {
            _ if is(&flavours.path, cls) => flavours.posix.get(),
            _ if is(&flavours.pure, cls) => flavours.pure_posix.get(),
            _ => None,
        };
        Ref::with_class(concrete.as_ref().unwrap_or(cls), PathText::default())
    }

    fn __init__(vm: &mut Vm, this: &Ref<PathText>, #[rest] segments: &[Value]) -> PyResult<()> {
        this.text.set(Some(join(vm, segments)?));
        Ok(())
    }

    fn __str__(this: &Ref<PathText>) -> PyResult<Ref<Str>> {
        text(this)
    }

    #[alias("as_posix")]
    fn __fspath__(vm: &mut Vm, this: &Value) -> Step {
        vm.start_str(this)
    }

    fn __hash__(this: &Ref<PathText>) -> PyResult<i64> {
        Ok(text(this)?.hash())
    }

    /// A path of the same kind. Every derived path is made through this, so a subclass can override it.
    fn with_segments(vm: &mut Vm, this: &Ref<PathText>, #[rest] segments: &[Value]) -> Step {
        if is_concrete(vm, this) {
            of_same_class(this, join(vm, segments)?)
        } else {
            vm.start_call(this.as_value().class().as_value(), segments)
        }
    }

    fn joinpath(vm: &mut Vm, this: &Ref<PathText>, #[rest] segments: &[Value]) -> Step {
        derive_joined(vm, this, &[&[this.to_value()], segments].concat())
    }

    fn __truediv__(vm: &mut Vm, this: &Ref<PathText>, key: &Value) -> Step {
        divide(vm, this, [this.as_value(), key])
    }

    fn __rtruediv__(vm: &mut Vm, this: &Ref<PathText>, key: &Value) -> Step {
        divide(vm, this, [key, this.as_value()])
    }

    fn is_absolute(this: &Ref<PathText>) -> PyResult<bool> {
        Ok(text(this)?.as_bytes().starts_with(b"/"))
    }

    #[getter]
    fn drive(_this: &Ref<PathText>) -> Ref<Str> {
        Str::empty()
    }

    #[getter]
    #[alias("anchor")]
    fn root(vm: &mut Vm, this: &Ref<PathText>) -> PyResult<Ref<Str>> {
        piece(vm, this, |path| split_root(path).0)
    }

    #[getter]
    fn parts(vm: &mut Vm, this: &Ref<PathText>) -> PyResult<Ref<Tuple>> {
        let (text, mut parts) = (text(this)?, HeapVec::default());
        let (root, tail) = split_root(text.as_bytes());
        for part in (!root.is_empty()).then_some(root).into_iter().chain(names(tail)) {
            vm.charge(1)?;
            parts.add(text.piece(part).into())?;
        }
        Tuple::from_slice(&parts)
    }

    #[getter]
    fn name(vm: &mut Vm, this: &Ref<PathText>) -> PyResult<Ref<Str>> {
        piece(vm, this, |path| split_name(path).1)
    }

    #[getter]
    fn stem(vm: &mut Vm, this: &Ref<PathText>) -> PyResult<Ref<Str>> {
        piece(vm, this, |path| &split_name(path).1[..extension_start(split_name(path).1)])
    }

    #[getter]
    fn suffix(vm: &mut Vm, this: &Ref<PathText>) -> PyResult<Ref<Str>> {
        piece(vm, this, |path| &path[extension_start(path)..])
    }

    #[getter]
    fn parent(vm: &mut Vm, this: &Ref<PathText>) -> Step {
        match split_name(text(this)?.as_bytes()) {
            (_, []) => Ok(Flow::ready(this)),
            (parent, _) => derive(vm, this, parent),
        }
    }

    fn with_name(vm: &mut Vm, this: &Ref<PathText>, #[named] name: &Ref<Str>) -> Step {
        if matches!(name.as_bytes(), b"" | b".") || name.as_bytes().contains(&b'/') {
            return Err(value_error!("Invalid name {}", vm.repr(name.as_value())?));
        }
        let text = text(this)?;
        match split_name(text.as_bytes()) {
            (_, []) => Err(value_error!("{} has an empty name", vm.repr(this.as_value())?)),
            (_, old) => derive(vm, this, &[&text.as_bytes()[..text.byte_len() - old.len()], name.as_bytes()].concat()),
        }
    }
}
