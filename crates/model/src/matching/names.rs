//! Which class a name means.

use std::collections::HashMap;

use crate::labels::{IMAGENET, IMAGENET_CLASSES};
use crate::table::index;

/// The WordNet id of each of ImageNet's classes.
const SYNSETS: &str = include_str!("../../../../models/imagenet-synsets.txt");

/// Usually one, but classes may share a label. None, for a name that is not known.
pub type Classes = Vec<usize>;

pub struct Names {
    pub count: usize,
    classes: HashMap<String, Classes>,
}

impl Names {
    pub fn new(labels: &[String]) -> Self {
        let mut names = Self { count: labels.len(), classes: HashMap::new() };
        // ImageNet's labels are lists of synonyms, which people cut short.
        names.add(labels, |label| vec![label]);
        names.add(labels, |label| label.split(',').take(1).chain(synset(label)).collect());
        names.add(labels, |label| label.split(',').skip(1).collect());
        for (class, (synset, label)) in SYNSETS.lines().zip(IMAGENET.lines()).enumerate() {
            let mut classes = names.by_name(label);
            // Two of ImageNet's classes are called "crane", and labels may be translated.
            if labels.len() == IMAGENET_CLASSES && (classes.is_empty() || classes.contains(&class))
            {
                classes = vec![class];
            }
            names.classes.entry(synset.to_owned()).or_insert(classes);
        }
        names
    }

    /// Adds the names that `of` gives for each label, where they are still free.
    fn add(&mut self, labels: &[String], of: fn(&str) -> Vec<&str>) {
        let mut added = HashMap::<_, Classes>::new();
        for (class, label) in labels.iter().enumerate() {
            for name in of(label) {
                added.entry(key(name)).or_default().push(class);
            }
        }
        added.retain(|key, _| !key.is_empty() && !self.classes.contains_key(key));
        self.classes.extend(added);
    }

    /// The classes of each name. A list is all labels or all indices, so that labels which are
    /// numbers are not mistaken.
    pub fn read(&self, names: &[&str]) -> Vec<Classes> {
        let all = |read: fn(&Self, &str) -> Classes| -> Vec<Classes> {
            names.iter().map(|name| read(self, name)).collect()
        };
        let is_whole = |read: &[Classes]| {
            names.iter().zip(read).all(|(name, classes)| name.is_empty() || !classes.is_empty())
        };
        let (named, numbered) = (all(Self::by_name), all(Self::by_index));
        if !is_whole(&named) && is_whole(&numbered) { numbered } else { named }
    }

    /// Data sets also write `n01440764-tench` and `001.Black_footed_Albatross`.
    pub fn by_name(&self, name: &str) -> Classes {
        let unnumbered = name.trim_start_matches(|c: char| c.is_ascii_digit());
        let unnumbered = unnumbered.strip_prefix(['.', '_', '-', ' ']);
        let unnumbered = unnumbered.filter(|rest| rest.starts_with(char::is_alphabetic));
        [Some(name), synset(name), name.split(',').next(), unnumbered]
            .into_iter()
            .find_map(|name| self.classes.get(&key(name?)).filter(|classes| !classes.is_empty()))
            .cloned()
            .unwrap_or_default()
    }

    pub fn by_index(&self, name: &str) -> Classes {
        index(name).filter(|&index| index < self.count).into_iter().collect()
    }
}

/// The WordNet id that a name starts with.
pub fn synset(name: &str) -> Option<&str> {
    let digits = name.strip_prefix('n')?.bytes().take_while(u8::is_ascii_digit).count();
    (digits == 8).then(|| &name[..=digits])
}

/// Without what differs between a label and a folder named after it. A sign is kept.
fn key(name: &str) -> String {
    let words = name.split(|c: char| c.is_whitespace() || c == '_' || c == '-');
    let words: Vec<_> = words.filter(|word| !word.is_empty()).collect();
    let sign = if name.starts_with('-') || name.ends_with('-') { "-" } else { "" };
    words.join(" ").to_lowercase() + sign
}
