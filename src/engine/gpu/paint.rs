//! Masks, augments and normalises on the GPU. The twin of `keyhole_explain::probe::Renderer`.

use std::sync::{Arc, OnceLock};

use cubecl::prelude::*;
use keyhole_explain::{
    picture::Input,
    probe::{Baseline, Mask, Probe, Renderer, Transform},
};

use super::{
    buffer::Context,
    tile::{Tiles, spread},
};
use crate::engine::backend::Painter;

type Colour = Vector<f32, Const<4>>;

// The normalisation's rows come first, then a record per probe, then the transforms' tables.
const HEADER: usize = 12;
/// The baseline's colour, or [`BLURRED`].
const BASELINE: usize = 0;
/// The grid's side for patches, whose bits follow. Zero for a window, whose edges follow.
const GRID: usize = 3;
const MASK: usize = 4;
/// One of the kinds below, whose numbers follow.
const KIND: usize = 12;
const NUMBERS: usize = 13;
const RECORD: usize = 19;

const BLURRED: f32 = -1e9;
/// In place of a grid: the mask has a weight for each pixel, and their start follows.
const WEIGHTS: i32 = -1;

const UNCHANGED: i32 = 0;
const WARP: i32 = 1;
const TABLE: i32 = 2;
const SATURATE: i32 = 3;
const SHARPEN: i32 = 4;

pub fn painter(context: Context, renderer: Arc<Renderer>) -> Painter {
    let image = context.upload(pack(&renderer.input().picture.rgb));
    let blurred = OnceLock::new();
    Box::new(move |probes, transforms, launch| {
        if probes.iter().any(|probe| probe.baseline == Baseline::Blur) {
            blurred.get_or_init(|| {
                context.upload(pack(&renderer.baseline_picture(Baseline::Blur).rgb))
            });
        }
        let input = renderer.input();
        let records = context.upload(records(input, probes, transforms));
        let size = [input.picture.height, input.picture.width].map(|side| side as usize);
        let (count, dim, tiles) = spread(&launch, |[height, width]| height * width);
        let sources = SourcesLaunch::new(
            image.arg(1),
            blurred.get().unwrap_or(&image).arg(1),
            size[0],
            size[1],
        );
        // SAFETY: the kernel checks each pixel that it reads against the image.
        context.fill(launch.dims, |output| unsafe {
            let (records, output) = (records.arg(1), output.arg(1));
            paint::launch_unchecked(
                &context.client,
                count,
                dim,
                sources,
                records,
                output,
                tiles,
                launch.channels(),
            );
        })
    })
}

/// Four bytes to a word, for [`byte`] to read.
fn pack(bytes: &[u8]) -> Vec<i32> {
    bytemuck::pod_collect_to_vec(bytes)
}

#[cube]
fn byte(words: &[i32], index: usize) -> f32 {
    f32::cast_from(words[index / 4] >> (index % 4 * 8) as i32 & 255)
}

fn records(input: &Input, probes: &[Probe], transforms: &[Option<Transform>]) -> Vec<i32> {
    let mut words = pack(bytemuck::cast_slice(&input.channels));
    words.resize(HEADER + probes.len() * RECORD, 0);
    for (index, (probe, transform)) in probes.iter().zip(transforms).enumerate() {
        let mut record = [0; RECORD];
        let colour = match probe.baseline {
            Baseline::Black => [0.0; 3],
            Baseline::Mean => input.mean_rgb,
            Baseline::Blur => [BLURRED; 3],
        };
        record[BASELINE..GRID].copy_from_slice(bytemuck::cast_slice(&colour));
        match probe.mask {
            Mask::Whole => {}
            Mask::Window(rect) => {
                let edges = [rect.y, rect.x, rect.height, rect.width];
                record[MASK..][..4].copy_from_slice(&edges.map(u32::cast_signed));
            }
            Mask::Patches(set) => {
                record[GRID] = set.grid.into();
                record[MASK..KIND].copy_from_slice(&set.bits.map(u32::cast_signed));
            }
            Mask::Pixels(_) | Mask::Soft(_) => {
                (record[GRID], record[MASK]) = (WEIGHTS, words.len() as i32);
                let weights = probe.mask.weights(input.picture.width, input.picture.height);
                words.extend_from_slice(bytemuck::cast_slice(&weights));
            }
        }
        let (kind, numbers): (i32, &[i32]) = match transform {
            None => (UNCHANGED, &[]),
            Some(Transform::Warp(matrix)) => (WARP, matrix),
            Some(Transform::Saturate { per_mille }) => (SATURATE, &[*per_mille]),
            Some(Transform::Sharpen { per_mille }) => (SHARPEN, &[*per_mille]),
            Some(Transform::Table(table)) => {
                let start = 4 * words.len() as i32;
                words.extend(pack(table.as_flattened()));
                (TABLE, &[start])
            }
        };
        record[KIND] = kind;
        record[NUMBERS..][..numbers.len()].copy_from_slice(numbers);
        words[HEADER + index * RECORD..][..RECORD].copy_from_slice(&record);
    }
    words
}

#[derive(CubeLaunch, CubeType)]
struct Sources {
    image: Box<[i32]>,
    blurred: Box<[i32]>,
    height: usize,
    width: usize,
}

#[cube(launch_unchecked)]
fn paint(sources: &Sources, records: &[i32], output: &mut [f32], tiles: &Tiles, channels: usize) {
    let (image, pixel) = tiles.unit();
    let target = tiles.target(image);
    if pixel >= target.height * target.width {
        terminate!();
    }
    let record = HEADER + image * RECORD;
    let (kind, numbers) = (records[record + KIND], record + NUMBERS);
    let mut y = target.top + pixel / target.width;
    let mut x = target.left + pixel % target.width;
    if kind == WARP {
        let (row, column) = (y as i32, x as i32);
        x = ((records[numbers] * column + records[numbers + 1] * row + records[numbers + 2]) >> 16)
            as usize;
        y = ((records[numbers + 3] * column + records[numbers + 4] * row + records[numbers + 5])
            >> 16) as usize;
    }

    // The pixel comes last of the nine, so that `colour` ends as its own.
    let smooths = kind == SHARPEN && y - 1 < sources.height - 2 && x - 1 < sources.width - 2;
    let mut colour = Colour::new(0.0f32);
    let mut sum = Colour::new(0.0f32);
    if y < sources.height && x < sources.width {
        for neighbour in select(smooths, 5usize, 13usize)..14usize {
            let (row, column) = (y + neighbour / 3 % 3 - 1, x + neighbour % 3 - 1);
            colour = hidden(sources, records, record, row, column);
            if kind != UNCHANGED {
                colour = (colour + Colour::new(0.5f32)).floor();
            }
            sum += colour;
        }
    }

    let (red, green, blue) = (
        colour.extract(0usize) as i32,
        colour.extract(1usize) as i32,
        colour.extract(2usize) as i32,
    );
    let grey = (19595 * red + 38470 * green + 7471 * blue + 32768) >> 16;
    #[unroll]
    for channel in 0..3usize {
        let value = colour.extract(channel) as i32;
        if kind == TABLE {
            let at = records[numbers] as usize + 256 * channel + value as usize;
            colour.insert(channel, byte(records, at));
        } else if kind == SATURATE || smooths {
            let base = select(smooths, (4 * value + sum.extract(channel) as i32 + 6) / 13, grey);
            let blend = (1000 * base + records[numbers] * (value - base)) / 1000;
            colour.insert(channel, f32::cast_from(clamp(blend, 0, 255)));
        }
    }

    for channel in 0..channels {
        let mut value = f32::reinterpret(records[4 * channel + 3]);
        #[unroll]
        for from in 0..3usize {
            value += f32::reinterpret(records[4 * channel + from]) * colour.extract(from);
        }
        output[(target.start + pixel) * channels + channel] = value;
    }
}

/// One pixel after masking, in 0..255.
#[cube]
fn hidden(sources: &Sources, records: &[i32], record: usize, y: usize, x: usize) -> Colour {
    let (grid, mask) = (records[record + GRID] as usize, record + MASK);
    let mut kept = 0.0f32;
    if records[record + GRID] == WEIGHTS {
        kept = f32::reinterpret(records[records[mask] as usize + y * sources.width + x]);
    } else if grid == 0 {
        let (row, column) = (y - records[mask] as usize, x - records[mask + 1] as usize);
        kept = select(
            row < records[mask + 2] as usize && column < records[mask + 3] as usize,
            0.0f32,
            1.0f32,
        );
    } else {
        let (top, down) = cell(y, sources.height, grid);
        let (left, across) = cell(x, sources.width, grid);
        for corner in 0..4usize {
            let patch = (top + corner / 2) * grid + left + corner % 2;
            if records[mask + patch / 32] >> (patch % 32) as i32 & 1 == 1 {
                kept += select(corner / 2 == 0, 1.0f32 - down, down)
                    * select(corner % 2 == 0, 1.0f32 - across, across);
            }
        }
    }
    let mut colour = Colour::new(0.0f32);
    #[unroll]
    for channel in 0..3usize {
        let at = 3 * (y * sources.width + x) + channel;
        let mut baseline = f32::reinterpret(records[record + BASELINE + channel]);
        if baseline == BLURRED {
            baseline = byte(&sources.blurred, at);
        }
        colour.insert(channel, kept * byte(&sources.image, at) + (1.0f32 - kept) * baseline);
    }
    colour
}

/// Along one axis, the patch whose peak is at or before this pixel, and how far on the pixel is
/// towards the next peak.
#[cube]
fn cell(position: usize, side: usize, grid: usize) -> (usize, f32) {
    let (scaled, span) = (position * (grid - 1), max(side - 1, 1));
    let first = min(scaled / span, grid - 2);
    (first, f32::cast_from(scaled - first * span) / f32::cast_from(span))
}
