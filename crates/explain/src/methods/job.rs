//! One run of a method: where it asks its questions, and where it reports what it has so far.

use std::time::Duration;

use web_time::Instant;

use crate::picture::Picture;
use crate::probe::{Mask, Memory, Probe};
use crate::report::{Album, Explanation, Heatmap, Sag, Statement, StatementKind};
use crate::{Error, Progress, Result, Settings};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// Below this a class is no likelier than a blind guess among ImageNet's thousand.
const UNLIKELY: f32 = 1e-3;
/// Below this a class is out of the running, and its map would only show how odd a window looks.
const NEGLIGIBLE: f32 = 1e-6;

/// What a method has found.
#[derive(Default)]
pub(crate) struct Findings {
    pub passes: usize,
    pub heatmap: Option<Heatmap>,
    pub sag: Option<Sag>,
    pub statements: Vec<Statement>,
}

pub(crate) struct Job<'a, E> {
    pub memory: &'a Memory<E>,
    /// The result, but for the findings and the pictures.
    pub blank: Explanation,
    /// The logarithm of the target's probability in the whole image.
    pub log_target: f32,
    album: &'a Album,
    on_progress: &'a mut dyn FnMut(Progress),
    last_report: Option<Instant>,
}

impl<'a, E> Job<'a, E> {
    pub fn new(
        memory: &'a Memory<E>,
        album: &'a Album,
        blank: Explanation,
        log_target: f32,
        on_progress: &'a mut dyn FnMut(Progress),
    ) -> Self {
        Self { memory, blank, log_target, album, on_progress, last_report: None }
    }

    pub fn settings(&self) -> &Settings {
        &self.blank.settings
    }

    pub fn picture(&self) -> &Picture {
        &self.album.input().picture
    }

    /// The probe that hides what this mask hides, on the job's baseline.
    pub fn probe(&self, mask: Mask) -> Probe {
        match mask {
            Mask::Whole => Probe::default(),
            _ => Probe { mask, baseline: self.settings().baseline, augmentation: None },
        }
    }

    /// Whether it is time to [`Self::report`] again.
    pub fn report_is_due(&self) -> bool {
        self.last_report.is_none_or(|last| last.elapsed() >= REPORT_INTERVAL)
    }

    pub fn report(&mut self, done: usize, total: usize, findings: Findings) {
        let explanation = self.explanation(findings, false);
        (self.on_progress)(Progress { done, total, explanation });
        self.last_report = Some(Instant::now());
    }

    /// The result. A model that breaks down on hidden images is a finding, not a failure.
    pub fn finish(&self, outcome: Result<Findings>) -> Result<Explanation> {
        let findings = match outcome {
            Err(Error::NotFinite(_)) => Findings {
                passes: 1,
                statements: vec![StatementKind::NotFinite.saying(
                    "The model answered with NaN or infinity when part of the image was hidden, so \
                     there is nothing to show. Another baseline may work.",
                )],
                ..Findings::default()
            },
            outcome => outcome?,
        };
        Ok(self.explanation(findings, true))
    }

    fn explanation(&self, findings: Findings, complete: bool) -> Explanation {
        let Findings { passes, mut heatmap, sag, mut statements } = findings;
        let target = &self.blank.target;
        let is_below = |limit| self.blank.method.takes_class() && target.probability < limit;
        if is_below(UNLIKELY) {
            statements.push(StatementKind::UnlikelyTarget.saying(format!(
                "The model gives “{}” less than 0.1%, so nothing in this image is real evidence \
                 for it.",
                target.label
            )));
        }
        let plain_image = self.picture().pixels().windows(2).all(|pair| pair[0] == pair[1]);
        if plain_image {
            statements.push(
                StatementKind::PlainImage
                    .saying("The image is all one colour, so no region of it can matter more."),
            );
        }
        if let Some(heatmap) = &mut heatmap {
            heatmap.flat |= plain_image || is_below(NEGLIGIBLE);
        }
        let pictures = self.album.pictures(self.settings().baseline);
        Explanation { passes, complete, statements, heatmap, sag, pictures, ..self.blank.clone() }
    }
}
