//! Decides whether one operation may jump straight to the next.

fn main() {
    let var = |name: &str| std::env::var(name).unwrap_or_default();
    // Only here does LLVM turn a call in tail position into a jump. Elsewhere the calls would pile up on the stack.
    let is_optimised = matches!(&*var("OPT_LEVEL"), "2" | "3") && std::env::var("CARGO_CFG_DEBUG_ASSERTIONS").is_err();
    // The counters of `profile-generate` come before a call and so leave it a jump, as a profile needs to fit the build.
    let is_instrumented = ["sanitize", "instrument"].iter().any(|flag| var("CARGO_ENCODED_RUSTFLAGS").contains(flag));
    let has_registers =
        matches!(&*var("CARGO_CFG_TARGET_ARCH"), "x86_64" | "aarch64") && var("CARGO_CFG_TARGET_FAMILY") == "unix";
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(tail_calls)");
    if is_optimised && !is_instrumented && has_registers {
        println!("cargo::rustc-cfg=tail_calls");
    }
}
