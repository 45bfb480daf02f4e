//! What can go wrong, as sentences that a person can act on.

use serde::{Deserialize, Serialize};
use tsify::Tsify;

pub type Result<T> = std::result::Result<T, Error>;

/// Crosses into JavaScript, and between workers, as `{ kind, message }`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, Serialize, Deserialize, Tsify)]
#[serde(tag = "kind", content = "message", rename_all = "kebab-case")]
#[tsify(rename = "Failure")]
pub enum Error {
    /// A file is not an image that can be read.
    #[error("{0}")]
    Image(String),
    /// A setting is out of range, or does not fit this model or image.
    #[error("{0}")]
    Settings(String),
    /// An input is past one of the stated limits.
    #[error("{0}")]
    TooLarge(String),
    /// A model's files are damaged, or describe something unsupported.
    #[error("{0}")]
    Model(String),
    /// The model answered with NaN or infinity.
    #[error("{0}")]
    NotFinite(String),
    /// A file could not be fetched.
    #[error("{0}")]
    Download(String),
    /// A file could not be read or written.
    #[error("{0}")]
    File(String),
    /// A saved explanation is damaged, too new, or about another image or model.
    #[error("{0}")]
    Saved(String),
    /// The device that runs the model failed, or cannot hold it.
    #[error("{0}")]
    Device(String),
}

/// Returns this kind of error, with a formatted message, unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::Error::$kind(format!($($message)+)));
        }
    };
}
pub(crate) use ensure;
