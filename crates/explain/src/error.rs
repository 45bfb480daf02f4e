//! What can go wrong, as sentences that a person can act on.

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub enum Error {
    /// The device that runs the model failed, or cannot hold it.
    #[error("{0}")]
    Device(String),
}
