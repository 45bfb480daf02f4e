//! Where probes differ from a reference, in the image.

use keyhole_explain::probe::{Mask, PatchSet, Probe, Renderer, Transform};

use super::{Region, area, clip, whole};

/// A batch's regions of change from one reference.
pub struct Change {
    pub reference: Probe,
    pub regions: Vec<Region>,
    /// How much need not be computed, in whole images.
    pub saving: f32,
}

impl Change {
    /// Tries each reference that one of the probes suggests. `transforms` are the probes' own.
    pub fn candidates(
        renderer: &Renderer,
        probes: &[Probe],
        transforms: &[Option<Transform>],
    ) -> Vec<Self> {
        let mut references = Vec::new();
        // Probes come in runs of one kind, so those at the ends speak for the rest.
        for probe in [probes.first(), probes.last()].into_iter().flatten() {
            let unmasked = Probe { augmentation: probe.augmentation, ..Probe::default() };
            let hidden = match probe.mask {
                Mask::Patches(set) => {
                    Probe { mask: Mask::Patches(PatchSet { bits: [0; 8], ..set }), ..probe.clone() }
                }
                _ => unmasked.clone(),
            };
            for reference in [unmasked, hidden] {
                if !references.contains(&reference) {
                    references.push(reference);
                }
            }
        }
        references
            .into_iter()
            .map(|reference| Self::new(renderer, reference, probes, transforms))
            .collect()
    }

    fn new(
        renderer: &Renderer,
        reference: Probe,
        probes: &[Probe],
        transforms: &[Option<Transform>],
    ) -> Self {
        let picture = &renderer.input().picture;
        let size = [picture.height as usize, picture.width as usize];
        let shared = renderer.transform(&reference);
        let region = |(probe, transform): (&Probe, &Option<Transform>)| {
            masked(probe, &reference, size)
                .filter(|_| *transform == shared)
                .and_then(|region| transformed(region, transform.as_ref(), size))
                .unwrap_or_else(|| whole(&size))
        };
        let regions: Vec<Region> = probes.iter().zip(transforms).map(region).collect();
        let changed = regions.iter().map(area).sum::<usize>() as f32 / area(&whole(&size)) as f32;
        Self { reference, saving: probes.len() as f32 - changed, regions }
    }
}

/// Where the two differ before augmentation; `None` if that may be anywhere.
fn masked(probe: &Probe, reference: &Probe, size: [usize; 2]) -> Option<Region> {
    match (&probe.mask, &reference.mask) {
        (Mask::Whole, Mask::Whole) => Some([0..1, 0..1]),
        (Mask::Window(rect), Mask::Whole) => Some(
            [(rect.y, rect.height), (rect.x, rect.width)]
                .map(|(start, len)| start as usize..(start + len.max(1)) as usize),
        ),
        (Mask::Patches(set), Mask::Whole) => Some(patches(*set, false, size)),
        (Mask::Patches(set), Mask::Patches(empty))
            if set.grid == empty.grid && probe.baseline == reference.baseline =>
        {
            Some(patches(*set, true, size))
        }
        _ => None,
    }
}

/// The pixels that the set's members (or non-members) touch. A patch fades out at its neighbours' peaks.
fn patches(set: PatchSet, members: bool, size: [usize; 2]) -> Region {
    let grid = usize::from(set.grid);
    let chosen = (0..grid * grid).filter(|&patch| set.contains(patch as u8) == members);
    [0, 1].map(|axis| {
        let lines = chosen.clone().map(|patch| [patch / grid, patch % grid][axis] as isize);
        let peak = |line: isize| line * (size[axis] as isize - 1) / (grid as isize - 1);
        match (lines.clone().min(), lines.max()) {
            (Some(first), Some(last)) => clip(peak(first - 1), peak(last + 1) + 1, size[axis]),
            _ => 0..1,
        }
    })
}

/// Where a change within `region` can show after the transform.
fn transformed(region: Region, transform: Option<&Transform>, size: [usize; 2]) -> Option<Region> {
    let bounds = match transform {
        None | Some(Transform::Table(_) | Transform::Saturate { .. }) => return Some(region),
        Some(Transform::Sharpen { .. }) => region.map(|span| [span.start as f64, span.end as f64]),
        Some(Transform::Warp(fixed)) => {
            // The warp leads from output to input, so the corners go through its inverse.
            let [a, b, c, d, e, f] = fixed.map(|value| f64::from(value) / 65536.0);
            let determinant = Some(a * e - b * d).filter(|value| value.abs() > 1e-3)?;
            let mut bounds = [[f64::INFINITY, f64::NEG_INFINITY]; 2];
            for y in [region[0].start, region[0].end].map(|y| y as f64 - f) {
                for x in [region[1].start, region[1].end].map(|x| x as f64 - c) {
                    let corner = [a * y - d * x, e * x - b * y].map(|value| value / determinant);
                    bounds = [0, 1].map(|axis| {
                        [bounds[axis][0].min(corner[axis]), bounds[axis][1].max(corner[axis])]
                    });
                }
            }
            bounds
        }
    };
    // One pixel more on each side is the smoothing's reach, and covers the warp's rounding.
    Some([0, 1].map(|axis| {
        clip(bounds[axis][0].ceil() as isize - 1, bounds[axis][1].floor() as isize + 1, size[axis])
    }))
}
