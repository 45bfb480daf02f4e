//! A table of what the user's own code predicted.

use crate::Result;
use crate::matching::{Column, Entry, read_table};

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Predictions {
    pub rows: Vec<Prediction>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Prediction {
    pub file: String,
    /// Usually one, but classes may share a label.
    pub classes: Vec<usize>,
}

impl Predictions {
    /// Reads a CSV with a column of image files and a column of classes, by label or by index.
    pub fn parse(name: &str, bytes: &[u8], labels: &[String]) -> Result<Self> {
        let entries = read_table(name, bytes, Column::Predicted, &[], labels)?;
        let row = |Entry { file, classes, .. }| Prediction { file, classes };
        Ok(Self { rows: entries.into_iter().map(row).collect() })
    }
}
