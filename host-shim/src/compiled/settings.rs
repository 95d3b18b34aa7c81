//! The engine's settings. The compiler includes this file too, since code loads only under those that made it.

use wasmtime::Config;

pub fn config(target: &str) -> Config {
    let mut config = Config::new();
    // With relaxed SIMD off, and NaNs made canonical by the compiler, every machine computes the same bits.
    config.wasm_relaxed_simd(false).epoch_interruption(true);
    // Only debuggers and profilers read these, and Windows, which demands unwind tables.
    config.generate_address_map(false).debug_symbols(false).native_unwind_info(target.contains("windows"));
    // Mapping a memory's image needs a file of its own, and wasmtime would write one in every process.
    config.memory_init_cow(false);
    config
}
