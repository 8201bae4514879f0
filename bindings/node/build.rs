fn main() {
    if std::env::var("CARGO_CFG_TARGET_FAMILY").is_ok_and(|family| family != "wasm") {
        napi_build::setup();
    }
    // Node itself brings no C runtime on Windows.
    static_vcruntime::metabuild();
    println!("cargo::rerun-if-changed=build.rs");
}
