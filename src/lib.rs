//! Keyhole's engine, and its binding to JavaScript.

pub mod engine;
#[cfg(target_arch = "wasm32")]
pub mod web;
