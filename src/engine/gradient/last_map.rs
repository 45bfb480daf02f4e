//! Finds where Grad-CAM looks, from shapes and operations alone, so that it works on any model.

use keyhole_model::graph::{Op, Value};

use crate::engine::{
    batch::len,
    plan::{Kernel, Step, Work},
};

/// A value whose rows are pixels, or tokens of which a run are pixels.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct LastMap {
    pub value: Value,
    /// Height, width and channels.
    pub shape: [usize; 3],
    /// How many rows, such as a class token, come before the pixels.
    pub skipped: usize,
}

impl LastMap {
    /// The last value that still has the image's layout. Where a class token alone is read out, no
    /// gradient reaches that, so it is the last one that attention reads.
    pub fn find(steps: &[Step]) -> Option<Self> {
        let is_computed = |step: &Step| {
            !matches!(step.work, Work::Basic(Op::Reshape | Op::Permute { .. } | Op::Constant(_)))
        };
        let last = (0..steps.len())
            .rev()
            .filter(|&value| is_computed(&steps[value]))
            .find_map(|value| Self::at(steps, value))?;
        let has_extra_tokens = len(&steps[last.value].shape) > len(&last.shape);
        let attended = || Self::at(steps, attention_input(steps)?);
        Some(has_extra_tokens.then(attended).flatten().unwrap_or(last))
    }

    fn at(steps: &[Step], value: Value) -> Option<Self> {
        let (&channels, positions) = steps[value].shape.split_last()?;
        let found = |[height, width]: [usize; 2], skipped| {
            Some(Self { value, shape: [height, width, channels], skipped })
        };
        match positions.iter().copied().filter(|&side| side > 1).collect::<Vec<_>>()[..] {
            [height, width] if is_like_input(steps, [height, width]) => found([height, width], 0),
            [tokens] => {
                let (pixels, skipped) = patch_tokens(&steps[..=value], tokens, steps);
                found(grid(steps, pixels)?, skipped)
            }
            _ => None,
        }
    }
}

/// Whether a map of this size is the input's, scaled down and rounded.
fn is_like_input(steps: &[Step], [height, width]: [usize; 2]) -> bool {
    let (rows, columns) = (steps[0].shape[0], steps[0].shape[1]);
    height.min(width) > 1 && (height * columns).abs_diff(width * rows) < rows + columns
}

fn grid(steps: &[Step], pixels: usize) -> Option<[usize; 2]> {
    let (rows, columns) = (steps[0].shape[0], steps[0].shape[1]);
    (2..=pixels / 2)
        .filter(|&height| pixels.is_multiple_of(height))
        .map(|height| [height, pixels / height])
        .min_by_key(|[height, width]| (height * columns).abs_diff(width * rows))
        .filter(|&grid| is_like_input(steps, grid))
}

/// How many of these tokens come from the image, and how many learnt ones were put before them.
fn patch_tokens(earlier: &[Step], tokens: usize, steps: &[Step]) -> (usize, usize) {
    let joined = earlier.iter().find_map(|step| match step.work {
        Work::Basic(Op::Concat { axis }) if step.shape[axis] == tokens => {
            let parts = step.inputs.iter().map(|&input| &steps[input]);
            let learnt = parts.clone().take_while(|part| part.constant().is_some());
            let patches = parts.clone().find(|part| part.constant().is_none())?;
            Some((patches.shape[axis], learnt.map(|part| part.shape[axis]).sum()))
        }
        _ => None,
    });
    joined.unwrap_or((tokens, 0))
}

/// What the last attention's values are projected from.
fn attention_input(steps: &[Step]) -> Option<Value> {
    let mixes_tokens =
        |step: &&Step| matches!(step.work, Work::Kernel(Kernel::Attention { .. } | Kernel::MatMul));
    let mut step = &steps[*steps.iter().rfind(mixes_tokens)?.inputs.last()?];
    loop {
        let &input = step.inputs.iter().find(|&&input| steps[input].constant().is_none())?;
        if matches!(step.work, Work::Kernel(Kernel::Conv(_))) {
            return Some(input);
        }
        step = &steps[input];
    }
}
