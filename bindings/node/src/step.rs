//! What a session tells TypeScript. `lib/protocol.ts` gives the shape of each step.

use montane_driver::Question;
use montane_types::{Call, CallId, Frame, MontyException, ObjectId, Packed, Request, RequestKind, Stream, Writer};
use std::time::Duration;

/// A part of a step. A value of the program goes as bytes, so that TypeScript can read the step even if not the value.
pub trait Field {
    fn write(&self, out: &mut Writer);
}

macro_rules! fields {
    ($($type:ty => |$value:ident, $out:ident| $write:expr,)*) => {$(
        impl Field for $type {
            fn write(&self, $out: &mut Writer) {
                let $value = self;
                $write
            }
        }
    )*};
}

macro_rules! write_list {
    ($out:expr, $($field:expr),*) => {{
        let fields: &[&dyn $crate::step::Field] = &[$(&$field),*];
        $out.list(fields.len());
        fields.iter().for_each(|field| field.write($out));
    }};
}

pub(crate) use write_list;

macro_rules! step {
    ($($field:expr),*) => {
        Packed::build(|out| write_list!(out, $($field),*))
    };
}

fields! {
    bool => |flag, out| out.bool(*flag),
    i32 => |number, out| out.int((*number).into()),
    u32 => |number, out| out.int((*number).into()),
    u64 => |number, out| out.int(*number as i64),
    Duration => |length, out| out.float(length.as_secs_f64()),
    &str => |text, out| out.str(text),
    String => |text, out| out.str(text),
    &[u8] => |bytes, out| out.bytes(bytes),
    ObjectId => |id, out| out.bytes(id),
    Packed => |value, out| out.bytes(value.as_bytes()),
    (String, String) => |variable, out| write_list!(out, variable.0, variable.1),
    (CallId, Call) => |pending, out| write_list!(out, pending.0, pending.1.name, pending.1.args, pending.1.kwargs),
    Frame => |it, out| {
        write_list!(out, it.filename, it.line, it.column, it.end_line, it.end_column, it.function_name, it.source_line)
    },
    Question => |question, out| match question {
        Question::Function { call_id, call } => write_call(out, "function", *call_id, call),
        Question::Handler(call) => write_call(out, "os", 0, call),
        Question::AsyncHandler { call_id, call } => write_call(out, "asyncOs", *call_id, call),
        Question::Lookup { name, object } => write_list!(out, "lookup", *name, *object),
        Question::Image(image) => write_list!(out, "image", &image.data[..], image.media_type),
        Question::Module(name) => write_list!(out, "module", *name),
        Question::Stubs(names) => write_list!(out, "stubs", *names),
        Question::TypeHints { .. } => write_list!(out, "hints"),
        Question::Description { function, object } => write_list!(out, "description", *function, *object),
        Question::Futures { pending, timeout } => write_list!(out, "futures", *pending, *timeout),
    },
    Request => |request, out| match &request.kind {
        RequestKind::Function(call) => write_call(out, "function", request.call_id, call),
        RequestKind::Os(call) => write_call(out, "os", request.call_id, call),
        RequestKind::Lookup { name, object } => write_list!(out, "lookup", *name, *object),
        RequestKind::Futures { pending, timeout } => write_list!(out, "futures", *pending, *timeout),
    },
}

impl<T: Field> Field for Option<T> {
    fn write(&self, out: &mut Writer) {
        match self {
            Some(field) => field.write(out),
            None => out.none(),
        }
    }
}

impl<T: Field> Field for Vec<T> {
    fn write(&self, out: &mut Writer) {
        out.list(self.len());
        self.iter().for_each(|field| field.write(out));
    }
}

fn write_call(out: &mut Writer, tag: &str, id: CallId, call: &Call) {
    write_list!(out, tag, call.name, call.object, call.args, call.kwargs, id, call.eager_await);
}

/// A step of a tag and one field.
pub fn tagged(tag: &str, field: impl Field) -> Packed {
    step!(tag, field)
}

/// An order that runs no program has been carried out.
pub fn done(result: impl Field) -> Packed {
    tagged("done", result)
}

pub fn print(stream: Stream, text: &str) -> Packed {
    step!("print", stream.name(), text)
}

pub fn question(question: &Question) -> Packed {
    Packed::build(|out| question.write(out))
}

pub fn paused(request: Request, script_name: &str) -> Packed {
    let position = request.position.clone();
    step!("paused", request, script_name, &*position.filename, position.start, position.end)
}

pub fn raised(it: &MontyException) -> Packed {
    if it.from_type_checker {
        return step!("mistyped", it.message);
    }
    step!("raised", it.type_name, it.base, it.message, it.frames, it.rendered, it.host_id, it.at_compile_time)
}

pub fn misuse(reason: &str) -> Packed {
    tagged("misuse", reason)
}

pub fn misconfigured(reason: &str) -> Packed {
    tagged("misconfigured", reason)
}

pub fn crashed(reason: &str, timed_out: bool, exit_status: Option<i32>) -> Packed {
    step!("crashed", reason, timed_out, exit_status)
}
