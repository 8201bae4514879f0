//! Source of any shape compiles or is refused, on a small stack.

use montane_compiler::{ErrorKind, Mode, Options, compile};

fn outcome(source: String) -> Result<(), ErrorKind> {
    let run = move || compile(&source, "main.py", Options::new(Mode::Feed)).map(drop).map_err(|error| error.kind);
    std::thread::Builder::new().stack_size(256 << 10).spawn(run).unwrap().join().unwrap()
}

#[test]
fn deep_source_is_refused() {
    let shapes = [
        ("(", "1", ")"),
        ("[", "a", "]"),
        ("-", "x", ""),
        ("", "x", " + x"),
        ("", "x", ".y()"),
        ("", "x", "[0]"),
        ("lambda a, b: ", "1", ""),
        ("0 if x else ", "1", ""),
        ("x ** ", "1", ""),
        ("f'{", "1", "}'"),
    ];
    for (open, middle, close) in shapes {
        let nest = |depth: usize| [&open.repeat(depth), middle, &close.repeat(depth)].concat();
        assert_eq!(outcome(nest(50)), Ok(()), "{open}{middle}{close}");
        assert!(outcome(nest(20_000)).is_err(), "{open}{middle}{close}");
        for depth in [800, 2000] {
            _ = outcome(nest(depth));
            _ = outcome(nest(depth) + " = 1");
        }
    }
    let blocks = (0..1000).map(|depth| " ".repeat(depth) + "if 1:\n").collect::<String>();
    assert_eq!(outcome(blocks), Err(ErrorKind::IndentationError));
}

#[test]
fn long_flat_source_compiles() {
    assert_eq!(outcome("if x: pass\n".to_owned() + &"elif x: pass\n".repeat(20_000)), Ok(()));
    assert_eq!(outcome(format!("f([{0}], {0})", "g(x), ".repeat(40_000))), Ok(()));
    assert_eq!(outcome("x".to_owned() + &" + x".repeat(3000)), Ok(()));
}

#[test]
fn nested_finally_bodies_are_not_copied_without_end() {
    let nested = (0..60).map(|depth| format!("{0}try: x\n{0}finally:\n", " ".repeat(depth))).collect::<String>();
    assert_eq!(outcome(nested + &" ".repeat(60) + "x"), Err(ErrorKind::SyntaxError));
}
