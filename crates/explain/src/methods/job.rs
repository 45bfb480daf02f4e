//! One run of a method: where it asks its questions, and where it reports what it has so far.

use std::time::Duration;

use web_time::Instant;

use super::target::Target;
use crate::picture::Picture;
use crate::probe::{Answer, Mask, Memory, Probe, Renderer};
use crate::report::{Album, Explanation, Heatmap, Sag, Statement, StatementKind, Unit};
use crate::{Classifier, Error, Progress, Result, Settings};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// Below this a class is no likelier than a blind guess among ImageNet's thousand.
const UNLIKELY: f32 = 1e-3;
/// Below this a class is out of the running, and its map would only show how odd a window looks.
const NEGLIGIBLE: f32 = 1e-6;

/// What a method has found.
#[derive(Default, Clone)]
pub(crate) struct Findings {
    pub passes: usize,
    pub heatmap: Option<Heatmap>,
    pub sag: Option<Sag>,
    pub statements: Vec<Statement>,
}

impl Findings {
    /// `passes` does not count the one that classified the image.
    pub fn of_map(heatmap: Heatmap, passes: usize) -> Self {
        Self { passes: passes + 1, heatmap: Some(heatmap), ..Self::default() }
    }
}

pub(crate) struct Job<'a, E> {
    pub memory: &'a Memory<E>,
    pub classifier: &'a Classifier,
    /// The result, but for the findings and the pictures.
    pub blank: Explanation,
    pub target: Target,
    /// The model's answer for the whole image.
    pub whole: Answer,
    album: &'a Album,
    on_progress: &'a mut dyn FnMut(Progress),
    last_report: Option<Instant>,
}

impl<'a, E> Job<'a, E> {
    pub fn new(
        memory: &'a Memory<E>,
        classifier: &'a Classifier,
        album: &'a Album,
        blank: Explanation,
        whole: Answer,
        on_progress: &'a mut dyn FnMut(Progress),
    ) -> Self {
        let target = Target::of(&blank);
        Self { memory, classifier, blank, target, whole, album, on_progress, last_report: None }
    }

    pub fn settings(&self) -> &Settings {
        &self.blank.settings
    }

    pub fn picture(&self) -> &Picture {
        &self.album.input().picture
    }

    pub fn renderer(&self) -> &Renderer {
        self.album.renderer()
    }

    /// The map of these values, which lie row by row in a grid of `[rows, columns]` over the image.
    /// A grid coarser than the pixels is enlarged bilinearly.
    pub fn heatmap(&self, shape: [usize; 2], values: &[f32], unit: Unit, signed: bool) -> Heatmap {
        let Picture { width, height, .. } = *self.picture();
        Heatmap::of_grid([height, width], shape, values, unit, signed)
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

    /// Makes a heatmap on the way to this job's own result, which spends `before` and `after` passes
    /// around it. Gives the map and its passes. Meanwhile this job's snapshots hold no findings.
    pub async fn part(
        &mut self,
        settings: Settings,
        before: usize,
        after: usize,
        method: impl AsyncFnOnce(&mut Job<'_, E>) -> Result<Findings>,
    ) -> Result<(Heatmap, usize)> {
        let Self { memory, classifier, album, .. } = *self;
        let whole = self.whole.clone();
        let blank = Explanation { method: settings.method, settings, ..self.blank.clone() };
        let mut on_progress = |Progress { done, total, .. }| {
            let findings = Findings { passes: before + done + 1, ..Findings::default() };
            self.report(before + done, before + total + after, findings);
        };
        let findings =
            method(&mut Job::new(memory, classifier, album, blank, whole, &mut on_progress))
                .await?;
        Ok((findings.heatmap.expect("a heatmap method gives a map"), findings.passes - 1))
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
        let is_lasting = |statement: &&Statement| statement.kind == StatementKind::NoFlip;
        statements.extend(self.blank.statements.iter().filter(is_lasting).cloned());
        let target = &self.blank.target;
        // Log-odds mean something as long as either class is in the running.
        let classes = || [target].into_iter().chain(&self.blank.against);
        let is_below = |limit| {
            self.blank.method.takes_class() && classes().all(|class| class.probability < limit)
        };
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
            if plain_image || is_below(NEGLIGIBLE) {
                heatmap.flat = true;
            } else if heatmap.flat && complete {
                statements.push(StatementKind::FlatMap.saying(match heatmap.windows.is_empty() {
                    true => "No region mattered more than any other to this method.",
                    false => {
                        "No region mattered: hiding any one window changed the model's answer \
                              by less than 0.1%. A larger window may show more."
                    }
                }));
            }
        }
        let pictures = self.album.pictures(self.settings().baseline);
        Explanation { passes, complete, statements, heatmap, sag, pictures, ..self.blank.clone() }
    }
}
