//! One run of a method: where it asks its questions, and where it reports what it has so far.

use std::time::Duration;

use futures::TryStreamExt;
use web_time::Instant;

use super::target::Target;
use crate::error::ensure;
use crate::picture::Picture;
use crate::probe::{Answer, Evaluator, Mask, Memory, Probe, Readout, Renderer};
use crate::report::{Album, Explanation, Heatmap, Metrics, Sag, Statement, StatementKind, Unit};
use crate::{Classifier, Error, Progress, Result, Settings};

const REPORT_INTERVAL: Duration = Duration::from_millis(100);
/// Devices differ by up to 1e-4, so scores below this are no evidence.
pub(super) const FLAT: f32 = 1e-3;

/// What a method has found.
#[derive(Default, Clone)]
pub(crate) struct Findings {
    pub passes: usize,
    pub heatmap: Option<Heatmap>,
    pub metrics: Option<Metrics>,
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
    /// The passes that will follow the present stage, for progress reports.
    pub later: usize,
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
        Self {
            memory,
            classifier,
            blank,
            target,
            whole,
            later: 0,
            album,
            on_progress,
            last_report: None,
        }
    }

    pub fn settings(&self) -> &Settings {
        &self.blank.settings
    }

    pub fn picture(&self) -> &Picture {
        &self.album.input().picture
    }

    /// The picture's height and width.
    pub fn size_px(&self) -> [u32; 2] {
        [self.picture().height, self.picture().width]
    }

    pub fn renderer(&self) -> &Renderer {
        self.album.renderer()
    }

    /// The map of these values, which lie row by row in a grid of `[rows, columns]` over the image.
    /// A grid coarser than the pixels is enlarged bilinearly.
    pub fn heatmap(&self, shape: [usize; 2], values: &[f32], unit: Unit, signed: bool) -> Heatmap {
        Heatmap::of_grid(self.size_px(), shape, values, unit, signed)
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
        (self.on_progress)(Progress { done, total: total + self.later, explanation });
        self.last_report = Some(Instant::now());
    }

    /// Reports findings that count their own passes, with this many `left` in the present stage.
    pub fn report_with(&mut self, left: usize, findings: Findings) {
        let done = findings.passes.saturating_sub(self.blank.passes.max(1));
        self.report(done, done + left, findings);
    }

    /// The score of each probe's answer. Meanwhile reports the `snapshot` of the scores so far.
    pub async fn sweep(
        &mut self,
        probes: &[Probe],
        readout: Readout,
        score: impl Fn(&[f32]) -> f32,
        mut snapshot: impl FnMut(&[f32]) -> Findings,
    ) -> Result<Vec<f32>>
    where
        E: Evaluator,
    {
        let mut scores = Vec::with_capacity(probes.len());
        let mut batches = self.memory.batches(probes, readout);
        while let Some(batch) = batches.try_next().await? {
            scores.extend(batch.iter().map(|answer| score(answer)));
            if self.report_is_due() {
                self.report_with(probes.len() - scores.len(), snapshot(&scores));
            }
        }
        Ok(scores)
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
        let blank =
            Explanation { method: settings.method, settings, passes: 0, ..self.blank.clone() };
        let mut on_progress = |Progress { done, total, .. }| {
            let findings = Findings { passes: before + done + 1, ..Findings::default() };
            self.report(before + done, before + total + after, findings);
        };
        let findings =
            method(&mut Job::new(memory, classifier, album, blank, whole, &mut on_progress))
                .await?;
        Ok((findings.heatmap.expect("a heatmap method gives a map"), findings.passes - 1))
    }

    /// The findings of the earlier result that this job takes further, if that is a whole heatmap.
    pub fn take_finished_map(&mut self) -> Result<Findings> {
        let Explanation { passes, complete, heatmap, metrics, statements, .. } = &mut self.blank;
        ensure!(
            *complete && heatmap.is_some(),
            Saved,
            "This explanation is not a finished heatmap."
        );
        let (heatmap, metrics, statements) = (heatmap.take(), metrics.take(), statements.clone());
        Ok(Findings { passes: *passes, heatmap, metrics, sag: None, statements })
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

    fn explanation(&self, mut findings: Findings, complete: bool) -> Explanation {
        self.add_caveats(&mut findings, complete);
        let Findings { passes, heatmap, metrics, sag, statements } = findings;
        let pictures = self.album.pictures(self.settings().baseline);
        let blank = self.blank.clone();
        Explanation { passes, complete, statements, heatmap, metrics, sag, pictures, ..blank }
    }
}
