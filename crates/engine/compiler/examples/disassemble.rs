//! Prints the bytecode of Python files, or with `--check` only their errors.

use montane_bytecode::{Code, verify};
use montane_compiler::{Options, compile, decode_source};

fn main() -> std::io::Result<()> {
    let check = std::env::args().any(|arg| arg == "--check");
    for path in std::env::args().skip(1).filter(|arg| arg != "--check") {
        match decode_source(&std::fs::read(&path)?, &path).and_then(|text| compile(&text, &path, Options::default())) {
            Ok(unit) if check => verify(&unit).unwrap_or_else(|invalid| println!("{path}: {invalid}")),
            Ok(unit) => show(&unit.code),
            Err(error) => println!("{error}"),
        }
    }
    Ok(())
}

fn show(code: &Code) {
    println!("{} ({} registers)\n  names {:?}\n  consts {:?}", code.qualname, code.registers, code.names, code.consts);
    for (at, (instr, span)) in code.instrs.iter().zip(&code.spans).enumerate() {
        println!("{:>5} {at:>4} {instr:?}", span.line);
    }
    code.handlers.iter().for_each(|handler| println!("  {handler:?}"));
    code.handling.iter().for_each(|handling| println!("  {handling:?}"));
    code.children.iter().for_each(|child| show(child));
}
