//! Explains an image classifier by hiding parts of an image and asking again.
//!
//! Nothing here knows of tensors, devices or browsers: a method sends [`probe::Probe`]s to an
//! [`probe::Evaluator`] and reads the numbers that come back.

mod error;
pub mod picture;
pub mod probe;

pub use error::{Error, Result};
