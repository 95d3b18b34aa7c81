//! The standard library's panic path reads a variable and writes to standard error. With these in place
//! of the C library's functions, nothing of WASI is imported, and a panic is a bare trap.

use std::ffi::{c_char, c_int, c_void};

#[unsafe(no_mangle)]
extern "C" fn getenv(_name: *const c_char) -> *mut c_char {
    std::ptr::null_mut()
}

#[unsafe(no_mangle)]
extern "C" fn write(_descriptor: c_int, _bytes: *const c_void, _length: usize) -> isize {
    std::arch::wasm32::unreachable()
}

#[unsafe(no_mangle)]
extern "C" fn writev(_descriptor: c_int, _buffers: *const c_void, _count: c_int) -> isize {
    std::arch::wasm32::unreachable()
}
