//! Links Keyhole into one WebAssembly module.
//!
//! Link-time optimisation runs at the last crate's `opt-level`. At `"s"` it unrolls no loop, not even
//! in the kernels, and a pass takes 40% longer. So the last crate is this empty one, built for speed.

#![cfg(target_arch = "wasm32")]

pub use keyhole::web::*;
