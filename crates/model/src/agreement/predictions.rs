//! A table of what the user's own code predicted.

use std::collections::HashMap;

use crate::file::{has_extension, text};
use crate::table::{Row, index, tables};
use crate::{Error, Result};

const IMAGE_EXTENSIONS: [&str; 11] =
    ["jpg", "jpeg", "jfif", "png", "webp", "gif", "bmp", "tif", "tiff", "avif", "heic"];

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
        let content = text(name, bytes)?;
        let table = tables(content).find_map(Table::find);
        let table = table.ok_or_else(|| {
            Error::bad_file(
                name,
                "expected rows with an image's file name and a class, such as dog.jpg,207",
            )
        })?;
        let classes = table
            .predictions(&Labels::new(labels))
            .map_err(|cause| Error::bad_file(name, cause))?;
        let row = |(row, classes): (&Row, _)| Prediction {
            file: row[table.file_column].clone(),
            classes,
        };
        Ok(Self { rows: table.rows.iter().zip(classes).map(row).collect() })
    }
}

struct Table {
    header: Row,
    rows: Vec<Row>,
    file_column: usize,
}

impl Table {
    /// The rows that name an image, and the last one before them.
    fn find(mut rows: Vec<Row>) -> Option<Self> {
        let is_image = |cell: &String| has_extension(cell, &IMAGE_EXTENSIONS);
        let (first, file_column) = rows
            .iter()
            .enumerate()
            .find_map(|(index, row)| Some((index, row.iter().position(is_image)?)))?;
        let header = first.checked_sub(1).map(|index| rows[index].clone()).unwrap_or_default();
        rows.retain(|row| row.get(file_column).is_some_and(is_image));
        Some(Self { header, rows, file_column })
    }

    /// The classes in the column that is called a prediction, or else in the only one that could be.
    fn predictions(&self, labels: &Labels) -> std::result::Result<Vec<Vec<usize>>, String> {
        let title = |column: usize| self.header.get(column).map(|title| title.to_lowercase());
        let says = |column, words: &[&str]| {
            title(column).is_some_and(|title| words.iter().any(|word| title.contains(word)))
        };
        let mut columns: Vec<_> =
            (0..self.rows[0].len()).filter(|&column| column != self.file_column).collect();
        // An untitled column under a header is the row number that pandas writes.
        columns.retain(|&column| title(column).is_none_or(|title| !title.is_empty()));
        columns.retain(|&column| {
            !says(
                column,
                &["prob", "score", "conf", "true", "truth", "actual", "target", "correct"],
            )
        });
        for words in [&["pred", "top1", "top_1", "top 1"][..], &["label", "class"]] {
            if columns.iter().any(|&column| says(column, words)) {
                columns.retain(|&column| says(column, words));
            }
        }
        let (read, unread): (Vec<_>, Vec<_>) = columns
            .iter()
            .map(|&column| self.classes(column, labels))
            .partition(|read| read.is_ok());
        if read.iter().any(|classes| *classes != read[0]) {
            return Err(
                "several columns could hold the predictions: title the right one “prediction”"
                    .to_owned(),
            );
        }
        read.into_iter()
            .chain(unread)
            .next()
            .unwrap_or_else(|| Err("no column is titled “prediction”".to_owned()))
    }

    /// A column is all labels or all indices, so that labels which are numbers are not mistaken.
    fn classes(
        &self,
        column: usize,
        labels: &Labels,
    ) -> std::result::Result<Vec<Vec<usize>>, String> {
        let cell = |row: &'_ Row| row.get(column).cloned().unwrap_or_default();
        let all = |read: fn(&Labels, &str) -> Option<Vec<usize>>| {
            self.rows.iter().map(|row| read(labels, &cell(row))).collect::<Option<_>>()
        };
        all(Labels::by_name).or_else(|| all(Labels::by_index)).ok_or_else(|| {
            let unknown =
                |row: &&Row| labels.by_name(&cell(row)).or(labels.by_index(&cell(row))).is_none();
            match self.rows.iter().find(unknown) {
                Some(row) => format!(
                    "“{}”, for {}, is neither one of the model's labels nor an index below {}",
                    cell(row),
                    row[self.file_column],
                    labels.count
                ),
                None => "the predictions mix labels and indices".to_owned(),
            }
        })
    }
}

struct Labels {
    count: usize,
    classes: HashMap<String, Vec<usize>>,
}

impl Labels {
    fn new(labels: &[String]) -> Self {
        let mut classes = HashMap::<_, Vec<_>>::new();
        for (class, label) in labels.iter().enumerate() {
            classes.entry(Self::key(label)).or_default().push(class);
        }
        // ImageNet's labels are lists of synonyms, which people cut short.
        for (class, label) in labels.iter().enumerate() {
            classes.entry(Self::key(Self::first_synonym(label))).or_insert_with(|| vec![class]);
        }
        Self { count: labels.len(), classes }
    }

    fn key(label: &str) -> String {
        label.replace('_', " ").split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
    }

    fn first_synonym(label: &str) -> &str {
        label.split(',').next().unwrap_or(label)
    }

    fn by_name(&self, cell: &str) -> Option<Vec<usize>> {
        [cell, Self::first_synonym(cell)]
            .iter()
            .find_map(|name| self.classes.get(&Self::key(name)))
            .cloned()
    }

    fn by_index(&self, cell: &str) -> Option<Vec<usize>> {
        index(cell).filter(|&index| index < self.count).map(|index| vec![index])
    }
}
