//! Where pixels lie. A batch of feature maps is a list of tiles, one per image, stored one after
//! another. A tile may be its whole map, or only the part that a mask has changed.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// One image's rectangle of a feature map. Each pair is `[vertical, horizontal]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Tile {
    /// How many pixels come before this tile in the batch.
    pub start: u32,
    pub origin: [u32; 2],
    pub size: [u32; 2],
}

impl Tile {
    /// The rows (axis 0) or columns (axis 1) of the map that the tile covers.
    #[inline(always)]
    pub fn span(&self, axis: usize) -> Range<usize> {
        self.origin[axis] as usize..(self.origin[axis] + self.size[axis]) as usize
    }

    /// The place in the batch of a pixel of the map, which must lie in the tile.
    #[inline(always)]
    pub fn pixel(&self, y: usize, x: usize) -> usize {
        let (y, x) = (y - self.origin[0] as usize, x - self.origin[1] as usize);
        self.start as usize + y * self.size[1] as usize + x
    }

    /// How many pixels come before the next tile.
    pub fn end(&self) -> usize {
        (self.start + self.size[0] * self.size[1]) as usize
    }
}

/// A sliding window. Each pair is `[vertical, horizontal]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Window {
    pub size: [usize; 2],
    pub stride: [usize; 2],
    pub dilation: [usize; 2],
    /// Padding above and to the left.
    pub before: [usize; 2],
}

impl Window {
    pub fn taps(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// Along one axis, the taps of the window at `position` that land in `source`, and where in the
    /// map the first of them lands.
    #[inline(always)]
    pub(crate) fn clip(
        &self,
        axis: usize,
        position: usize,
        source: &Tile,
    ) -> (Range<usize>, usize) {
        // Positions count from the start of the padding here, so that none is negative.
        let (before, dilation) = (self.before[axis], self.dilation[axis]);
        let first = position * self.stride[axis];
        let taps_below = |edge: usize| {
            let room = (edge + before).saturating_sub(first);
            // Division is slow, and dilation rare.
            (if dilation == 1 { room } else { room.div_ceil(dilation) }).min(self.size[axis])
        };
        let span = source.span(axis);
        let taps = taps_below(span.start)..taps_below(span.end);
        let landing = (first + taps.start * dilation).max(span.start + before) - before;
        (taps, landing)
    }
}

/// Which pixels a kernel reads and which it writes. A tap outside `source` counts as padding.
#[derive(Debug, Clone, Copy)]
pub struct Geometry<'a> {
    pub source: &'a [Tile],
    pub target: &'a [Tile],
}

impl<'a> Geometry<'a> {
    /// Each output pixel in order, as its image's source tile and its row and column in the map.
    pub(crate) fn outputs(self) -> impl Iterator<Item = (&'a Tile, usize, usize)> {
        self.images().flat_map(|(source, target)| {
            target.span(0).flat_map(move |y| target.span(1).map(move |x| (source, y, x)))
        })
    }

    pub(crate) fn images(self) -> impl Iterator<Item = (&'a Tile, &'a Tile)> {
        self.source.iter().zip(self.target)
    }
}

/// Fills each target tile from its source tile where they overlap, and elsewhere from `reference`,
/// one whole map that is `width` pixels wide.
pub fn splice(
    geometry: Geometry,
    [width, channels]: [usize; 2],
    input: &[f32],
    reference: &[f32],
    output: &mut [f32],
) {
    for (source, target) in geometry.images() {
        let columns = target.span(1);
        let within = |x: usize| x.clamp(columns.start, columns.end);
        let shared = within(source.span(1).start)..within(source.span(1).end);
        for y in target.span(0) {
            let mut copy = |from: &[f32], pixel: usize, run: Range<usize>| {
                let len = run.len() * channels;
                output[target.pixel(y, run.start) * channels..][..len]
                    .copy_from_slice(&from[pixel * channels..][..len]);
            };
            if shared.is_empty() || !source.span(0).contains(&y) {
                copy(reference, y * width + columns.start, columns.clone());
            } else {
                copy(reference, y * width + columns.start, columns.start..shared.start);
                copy(input, source.pixel(y, shared.start), shared.clone());
                copy(reference, y * width + shared.end, shared.end..columns.end);
            }
        }
    }
}
