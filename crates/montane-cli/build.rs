//! Links the tables of builtins so that all workers share them, where each would otherwise spend a millisecond and a
//! megabyte on a copy: they hold tens of thousands of pointers, which only a fixed address spares from relocation.

fn main() {
    let target = |part: &str| std::env::var(format!("CARGO_CFG_TARGET_{part}")).unwrap_or_default();
    if target("OS") == "linux" && target("ENV") == "gnu" && !target("FEATURE").contains("crt-static") {
        let folder = std::env::var("CARGO_MANIFEST_DIR").expect("cargo names the package's folder");
        println!("cargo::rustc-link-arg-bins=-no-pie");
        println!("cargo::rustc-link-arg-bins=-T{folder}/registrations.ld");
    }
    println!("cargo::rerun-if-changed=registrations.ld");
}
