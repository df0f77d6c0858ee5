debian clang lld
provide clang wasm-ld
