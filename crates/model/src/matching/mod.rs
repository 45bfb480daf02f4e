//! Matching what people call their images and classes to the files and to a model's classes.

mod names;
mod paths;
mod table;

pub use names::{Classes, Names, synset};
pub use paths::match_paths;
pub use table::{Column, Entry, is_image, read_table};
