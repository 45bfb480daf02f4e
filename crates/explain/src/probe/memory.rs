//! Remembers a model's answers about one image, so that no probe is run twice.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use futures::channel::oneshot;
use futures::future::{FutureExt, Shared, join_all};
use futures::{Stream, StreamExt, stream};
use wide::f32x4;

use super::{Derivative, Evaluator, Gradient, Mask, PASSES_PER_GRADIENT, Probe, Readout};
use crate::Result;
use crate::error::ensure;

/// One call runs while the next waits in the device's queue and the last is being read.
const CALLS_IN_FLIGHT: usize = 3;

/// Features, or for [`Readout::Logits`] the logarithm of each class's probability.
pub(crate) type Answer = Rc<Vec<f32>>;

/// Resolves once the call that runs a probe has ended, be it answered, failed or dropped.
type Ended = Shared<oneshot::Receiver<()>>;

enum Slot {
    Asked(Ended),
    Known(Answer),
}

pub(crate) struct Memory<E> {
    evaluator: E,
    slots: RefCell<HashMap<(Probe, Readout), Slot>>,
    /// The length of every answer, per readout, once one has come.
    lengths: [Cell<Option<usize>>; 2],
    passes: Cell<usize>,
}

impl<E: Evaluator> Memory<E> {
    pub fn new(evaluator: E) -> Self {
        let (slots, lengths, passes) = Default::default();
        Self { evaluator, slots, lengths, passes }
    }

    /// How many probes the model has answered.
    pub fn passes(&self) -> usize {
        self.passes.get()
    }

    /// The answers in order, a batch at a time. A batch follows the evaluator's size, which may adapt.
    /// An unmasked probe starts a new one, since an engine reuses one view's activations per batch.
    pub fn batches(
        &self,
        mut probes: &[Probe],
        readout: Readout,
    ) -> impl Stream<Item = Result<Vec<Answer>>> {
        let next_batch = move || {
            let others = probes.get(1..)?.iter().take(self.evaluator.batch_size().max(1) - 1);
            probes.split_off(..=others.take_while(|probe| probe.mask != Mask::Whole).count())
        };
        stream::iter(std::iter::from_fn(next_batch))
            .map(move |batch| self.answers(batch, readout))
            .buffered(CALLS_IN_FLIGHT)
    }

    /// Runs the probes that nobody has asked, and waits for those that another job is running.
    pub async fn answers(&self, probes: &[Probe], readout: Readout) -> Result<Vec<Answer>> {
        loop {
            let (running, ended) = oneshot::channel();
            let ended = ended.shared();
            let (mut known, mut ours, mut theirs) = (Vec::new(), Vec::new(), Vec::new());
            for probe in probes {
                let key = (probe.clone(), readout);
                let mut slots = self.slots.borrow_mut();
                match slots.get(&key) {
                    Some(Slot::Known(answer)) => known.push(answer.clone()),
                    Some(Slot::Asked(call)) if call.clone().now_or_never().is_none() => {
                        theirs.push(call.clone());
                    }
                    _ => {
                        slots.insert(key, Slot::Asked(ended.clone()));
                        ours.push(probe.clone());
                    }
                }
            }
            if known.len() == probes.len() {
                return Ok(known);
            }
            if !ours.is_empty() {
                self.run(&ours, readout).await?;
            }
            drop(running);
            join_all(theirs).await;
        }
    }

    /// The images' gradients in order, a batch at a time. They are large, so none is remembered, and
    /// an image is taken from `images` only when its batch is sent.
    pub fn gradients(
        &self,
        mut images: impl Iterator<Item = Vec<f32>>,
        derivative: Derivative,
    ) -> impl Stream<Item = Result<Vec<Gradient>>> {
        let next_batch = move || {
            let size = self.evaluator.batch_size().div_ceil(PASSES_PER_GRADIENT + 1).max(1);
            Some(images.by_ref().take(size).collect::<Vec<_>>()).filter(|batch| !batch.is_empty())
        };
        stream::iter(std::iter::from_fn(next_batch))
            .map(move |batch| self.differentiate(batch, derivative))
            .buffered(CALLS_IN_FLIGHT)
    }

    pub async fn gradient(&self, image: Vec<f32>, derivative: Derivative) -> Result<Gradient> {
        Ok(self.differentiate(vec![image], derivative).await?.remove(0))
    }

    async fn differentiate(&self, images: Vec<Vec<f32>>, of: Derivative) -> Result<Vec<Gradient>> {
        let gradients = self.evaluator.differentiate(&images, of).await?;
        ensure!(gradients.len() == images.len(), Device, "The device left some images unanswered.");
        self.passes.set(self.passes.get() + PASSES_PER_GRADIENT * images.len());
        for Gradient { slopes, activations, .. } in &gradients {
            check_finite(slopes).and(check_finite(activations))?;
        }
        Ok(gradients)
    }

    async fn run(&self, probes: &[Probe], readout: Readout) -> Result<()> {
        let answers = self.evaluator.evaluate(probes, readout).await?;
        ensure!(answers.len() == probes.len(), Device, "The device left some images unanswered.");
        self.passes.set(self.passes.get() + probes.len());
        for (probe, mut values) in probes.iter().zip(answers) {
            let length = self.lengths[readout as usize].replace(Some(values.len()));
            ensure!(
                !values.is_empty() && length.is_none_or(|length| length == values.len()),
                Device,
                "The device gave an answer of the wrong length."
            );
            check_finite(&values)?;
            if readout == Readout::Logits {
                log_softmax(&mut values);
            }
            self.slots.borrow_mut().insert((probe.clone(), readout), Slot::Known(Rc::new(values)));
        }
        Ok(())
    }
}

fn check_finite(values: &[f32]) -> Result<()> {
    ensure!(
        values.iter().fold(true, |finite, value| finite & value.is_finite()),
        NotFinite,
        "The model answered with NaN or infinity. Check its weights and preprocessing."
    );
    Ok(())
}

/// Four lanes at a time: a thousand plain `exp` calls take a tenth of a GPU's pass.
fn log_softmax(logits: &mut [f32]) {
    let (lanes, rest) = logits.as_chunks::<4>();
    let lanes = || lanes.iter().map(|&lane| f32x4::from(lane));
    let tops = lanes().fold(f32x4::splat(f32::MIN), f32x4::fast_max).to_array();
    let top = tops.iter().chain(rest).copied().fold(f32::MIN, f32::max);
    let exp = |lane: f32x4| (lane - top).fast_max(f32x4::splat(-80.0)).exp();
    let total = lanes().map(exp).sum::<f32x4>().reduce_add()
        + rest.iter().map(|logit| (logit - top).exp()).sum::<f32>();
    let log_total = total.ln();
    logits.iter_mut().for_each(|logit| *logit = *logit - top - log_total);
}
