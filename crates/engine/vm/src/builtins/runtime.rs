//! Small services for compiled code and for the embedded library.

use montane_bytecode::Instr;

use super::INTRINSICS;
use super::compile::with_compiler;
use crate::prelude::*;

module!(pub RUNTIME = ModuleDef::new("_runtime"));

#[members(INTRINSICS)]
impl RareSyntax {
    fn print_expression(vm: &mut Vm, value: &Value) -> Step {
        let hook = vm.sys_attr(s!("displayhook"))?.ok_or_else(|| runtime_error!("lost sys.displayhook"))?;
        vm.start_call(&hook, std::slice::from_ref(value))
    }

    fn setup_annotations(vm: &mut Vm, namespace: Option<Value>) -> PyResult<()> {
        let (namespace, key) = (namespace.unwrap_or_else(|| vm.globals().into()), s!("__annotations__").as_value());
        match vm.get_item(&namespace, key) {
            Err(error) if error.is(&exc::KEY_ERROR) => vm.set_item(&namespace, key, Dict::empty().into()),
            other => other.map(drop),
        }
    }

    fn unsupported_format() -> PyResult<()> {
        Err(PyErr::with_args(&exc::NOT_IMPLEMENTED_ERROR, Tuple::empty()))
    }

    fn sequence_length(vm: &mut Vm, sequence: &Value) -> Step {
        vm.start_len(sequence)
    }
}

#[members(RUNTIME)]
impl LibrarySupport {
    /// The text that a code object was compiled from, or that of the running code with this filename.
    fn source_text(vm: &mut Vm, of: &Value) -> PyResult<Option<Ref<Str>>> {
        let running = || {
            let filename = of.downcast::<Str>()?;
            vm.frames().map(|frame| frame.code_ref()).find(|code| **filename == *code.source.filename)
        };
        let Some(code) = of.exact::<Code>().cloned().or_else(running) else { return Ok(None) };
        vm.charge_bytes(code.text().len())?;
        Ok(Some(Str::new(code.text())))
    }

    /// The globals and the attributes that a code object reads.
    fn names_read(vm: &mut Vm, code: &Ref<Code>) -> PyResult<(Vec<Value>, Vec<Value>)> {
        let (code, mut globals, mut attributes) = (&code.bytecode, Vec::new(), Vec::new());
        vm.charge_items(code.instrs.len())?;
        for instr in &code.instrs {
            match instr {
                Instr::LoadGlobal { name, .. } => globals.add((*code.names[name.0 as usize]).into())?,
                Instr::GetAttr { name, .. } | Instr::LoadMethod { name, .. } => {
                    attributes.add((*code.names[name.0 as usize]).into())?
                }
                _ => {}
            }
        }
        Ok((globals, attributes))
    }

    /// The name of each token, and its range of UTF-8 bytes.
    fn tokenize(vm: &mut Vm, text: &str) -> PyResult<Ref<List>> {
        let tokens = List::empty();
        for token in with_compiler(vm, text, || montane_compiler::tokens::tokenize(text))? {
            vm.charge(1)?;
            tokens.push(token.into())?;
        }
        Ok(tokens)
    }
}
