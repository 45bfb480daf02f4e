//! The true classes of many images, and whether the model finds them.

use std::collections::{BTreeMap, BTreeSet};

use keyhole_explain::report::Prediction;
use serde::Serialize;
use tsify::Tsify;

use crate::matching::{Classes, Column, Entry, Names, is_image, match_paths, read_table, synset};
use crate::{Error, Result};

#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Tsify)]
pub struct Truth {
    /// For each image, the classes that count as right. None, if it has no label.
    pub classes: Vec<Vec<usize>>,
    /// The folders or labels that name none of the model's classes, sorted.
    pub unknown: Vec<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Tsify)]
pub struct Verdict {
    pub top: Prediction,
    /// The likeliest of the true classes, if the image has a label.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub truth: Option<Prediction>,
    /// The image has a label, and the top class is not it.
    pub mistake: bool,
}

impl Truth {
    /// An image is of the class that the nearest folder round it is named after, or else of the
    /// synset that its own name starts with.
    pub fn from_folders(paths: &[String], labels: &[String]) -> Self {
        let names = Names::new(labels);
        let parts: Vec<Vec<_>> = paths.iter().map(|path| path.split('/').collect()).collect();
        let parents: Vec<_> =
            parts.iter().map(|parts| parts.iter().rev().nth(1).copied().unwrap_or("")).collect();
        // A folder that holds all the others is the collection's name, even if that is "library".
        let is_shared =
            |level: &usize| parts.iter().all(|it| it.get(*level) == parts[0].get(*level));
        let shared = (0..parts.first().map_or(0, Vec::len)).take_while(is_shared).count();

        let mut truth = Self::default();
        for ((parts, parent), classes) in parts.iter().zip(&parents).zip(names.read(&parents)) {
            let further = parts.iter().skip(shared).rev().skip(2).copied();
            let others = further.chain(parts.last().and_then(|file| synset(file)));
            let mut found = [classes].into_iter().chain(others.map(|name| names.by_name(name)));
            let name = if parts.last().is_some_and(|file| is_image(file)) { parent } else { "" };
            truth.add(name, found.find(|classes| !classes.is_empty()).unwrap_or_default());
        }
        truth.sorted()
    }

    /// Reads a CSV with a column of image files and one of classes. An image may have several rows.
    pub fn from_table(name: &str, csv: &[u8], paths: &[String], labels: &[String]) -> Result<Self> {
        let mut rows = BTreeMap::<_, (String, Classes)>::new();
        for Entry { file, name, classes } in read_table(name, csv, Column::True, paths, labels)? {
            rows.entry(file).or_insert((name, Vec::new())).1.extend(classes);
        }
        let (files, rows): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        let images = match_paths(&files, paths);
        if images.iter().all(Option::is_none) {
            let cause = format!("it names none of these images, but others such as {}", files[0]);
            return Err(Error::bad_file(name, cause));
        }

        let mut truth = Self::default();
        for (image, row) in match_paths(paths, &files).into_iter().enumerate() {
            // A row for cats/1.jpg says nothing of dogs/1.jpg.
            let row = row.filter(|&row| images[row] == Some(image));
            let (name, classes) = row.map(|row| rows[row].clone()).unwrap_or_default();
            truth.add(&name, classes);
        }
        Ok(truth.sorted())
    }

    fn add(&mut self, name: &str, classes: Classes) {
        if classes.is_empty() && !name.is_empty() {
            self.unknown.push(name.to_owned());
        }
        self.classes.push(classes);
    }

    fn sorted(self) -> Self {
        Self { unknown: BTreeSet::from_iter(self.unknown).into_iter().collect(), ..self }
    }
}

impl Verdict {
    /// `ranked` has every class, likeliest first.
    pub fn new(ranked: &[Prediction], classes: &[usize]) -> Self {
        let truth = ranked.iter().find(|prediction| classes.contains(&prediction.index)).cloned();
        let mistake = truth.as_ref().is_some_and(|truth| truth.index != ranked[0].index);
        Self { top: ranked[0].clone(), truth, mistake }
    }
}
