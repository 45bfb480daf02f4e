//! Keyhole's engine, and its binding to JavaScript.

pub mod engine;
