//! The preprocessing that people commonly train with.

use keyhole_explain::picture::{ChannelOrder, Fit, Preprocessing, ValueRange};

use crate::recipe;

/// A phrase for the user, and the change that it stands for.
type Change = (&'static str, fn(Preprocessing) -> Preprocessing);

const FITS: [Change; 4] = [
    ("the whole image squashed", |base| Preprocessing { fit: Fit::Squash, ..base }),
    ("a centre crop of 87.5%", |base| crop(base, 0.875)),
    ("the largest centre crop", |base| crop(base, 1.0)),
    ("the whole image padded", |base| Preprocessing { fit: Fit::Pad, ..base }),
];

const SCALES: [Change; 5] = [
    ("ImageNet's mean and deviation", |base| {
        let Preprocessing { range, mean, deviation, .. } = Preprocessing::default();
        Preprocessing { range, mean, deviation, ..base }
    }),
    ("colours in 0..1", |base| Preprocessing { range: ValueRange::Unit, ..recipe::unscaled(base) }),
    ("colours in -1..1", recipe::centred),
    ("colours in 0..255", recipe::unscaled),
    ("Caffe's colours (0..255 less ImageNet's mean)", |base| {
        let mut mean = [123.68, 116.779, 103.939];
        if base.order == ChannelOrder::Bgr {
            mean.reverse();
        }
        Preprocessing { mean, ..recipe::unscaled(base) }
    }),
];

const ORDERS: [Change; 2] = [
    ("RGB order", |base| Preprocessing { order: ChannelOrder::Rgb, ..base }),
    ("BGR order", |base| Preprocessing { order: ChannelOrder::Bgr, ..base }),
];

fn crop(base: Preprocessing, crop_pct: f64) -> Preprocessing {
    Preprocessing { fit: Fit::Crop, crop_pct, keep_aspect: true, ..base }
}

pub struct Candidate {
    pub preprocessing: Preprocessing,
    /// How it differs from the user's.
    pub changes: Vec<&'static str>,
}

/// Every other combination, those with the fewest changes first.
pub fn candidates(current: &Preprocessing) -> Vec<Candidate> {
    let orders = if current.order == ChannelOrder::Grey { &[][..] } else { &ORDERS };
    let mut all = vec![Candidate { preprocessing: current.clone(), changes: Vec::new() }];
    for changes in [orders, &SCALES, &FITS] {
        for index in 0..all.len() {
            for &(phrase, change) in changes {
                let preprocessing = change(all[index].preprocessing.clone());
                if preprocessing != all[index].preprocessing {
                    all.push(Candidate {
                        preprocessing,
                        changes: [&all[index].changes[..], &[phrase]].concat(),
                    });
                }
            }
        }
    }
    all.sort_by_key(|candidate| candidate.changes.len());
    all.split_off(1)
}
