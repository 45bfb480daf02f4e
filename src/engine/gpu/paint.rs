//! Masks, augments and normalises on the GPU. The twin of `keyhole_explain::probe::Renderer`.

use std::sync::{Arc, Mutex, PoisonError};

use cubecl::prelude::*;
use keyhole_explain::probe::{Baseline, Mask, Probe, Renderer, Transform};

use super::{
    buffer::{Buffer, Context},
    tile::{Tiles, spread},
};
use crate::engine::backend::Painter;

type Colour = Vector<f32, Const<4>>;

// A probe is a record of words. The transforms' tables follow the last record.
/// Which plane holds the baseline.
const PLANE: usize = 0;
/// The grid's side for patches, whose bits follow. Zero for a window, whose edges follow.
const GRID: usize = 1;
const MASK: usize = 2;
/// One of the kinds below, whose numbers follow.
const KIND: usize = 10;
const NUMBERS: usize = 11;
const RECORD: usize = 17;

const UNCHANGED: i32 = 0;
const WARP: i32 = 1;
const TABLE: i32 = 2;
const SATURATE: i32 = 3;
const SHARPEN: i32 = 4;

/// The normalisation's rows, then the image, then each baseline that has been needed so far.
struct Planes {
    baselines: Vec<Baseline>,
    buffer: Buffer,
}

pub fn painter(context: Context, renderer: Arc<Renderer>) -> Painter {
    let planes: Mutex<Option<Planes>> = Mutex::default();
    Box::new(move |probes, transforms, launch| {
        let mut planes = planes.lock().unwrap_or_else(PoisonError::into_inner);
        let planes = planes_for(probes, &mut planes, &context, &renderer);
        let records = context.upload(records(probes, transforms, &planes.baselines)).arg(1);
        let picture = &renderer.input().picture;
        let size = ImageSizeLaunch::new(
            picture.height as usize,
            picture.width as usize,
            launch.channels(),
        );
        let (count, dim, tiles) = spread(&launch, |[height, width]| height * width);
        // SAFETY: the kernel checks each pixel that it reads against the image.
        context.fill(launch.dims, |output| unsafe {
            paint::launch_unchecked(
                &context.client,
                count,
                dim,
                planes.buffer.arg(1),
                records,
                output.arg(1),
                tiles,
                size,
            );
        })
    })
}

fn planes_for<'a>(
    probes: &[Probe],
    planes: &'a mut Option<Planes>,
    context: &Context,
    renderer: &Renderer,
) -> &'a Planes {
    let mut baselines = planes.as_ref().map_or_else(Vec::new, |planes| planes.baselines.clone());
    for probe in probes {
        if !baselines.contains(&probe.baseline) {
            baselines.push(probe.baseline);
            *planes = None;
        }
    }
    planes.get_or_insert_with(|| {
        let input = renderer.input();
        let mut numbers = input.channels.concat();
        numbers.extend(input.picture.rgb.iter().map(|&value| f32::from(value)));
        for &baseline in &baselines {
            numbers.extend_from_slice(renderer.baseline(baseline));
        }
        Planes { baselines, buffer: context.upload(numbers) }
    })
}

fn records(probes: &[Probe], transforms: &[Option<Transform>], baselines: &[Baseline]) -> Vec<i32> {
    let mut words = vec![0; probes.len() * RECORD];
    for (index, (probe, transform)) in probes.iter().zip(transforms).enumerate() {
        let mut record = [0; RECORD];
        record[PLANE] =
            1 + baselines.iter().take_while(|&&known| known != probe.baseline).count() as i32;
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
        }
        let (kind, numbers): (i32, &[i32]) = match transform {
            None => (UNCHANGED, &[]),
            Some(Transform::Warp(matrix)) => (WARP, matrix),
            Some(Transform::Saturate { per_mille }) => (SATURATE, &[*per_mille]),
            Some(Transform::Sharpen { per_mille }) => (SHARPEN, &[*per_mille]),
            Some(Transform::Table(table)) => {
                let start = words.len() as i32;
                words.extend(
                    table.as_flattened().as_chunks().0.iter().map(|&four| i32::from_le_bytes(four)),
                );
                (TABLE, &[start])
            }
        };
        record[KIND] = kind;
        record[NUMBERS..][..numbers.len()].copy_from_slice(numbers);
        words[index * RECORD..][..RECORD].copy_from_slice(&record);
    }
    words
}

#[derive(CubeLaunch, CubeType)]
struct ImageSize {
    height: usize,
    width: usize,
    /// Of the model's input.
    channels: usize,
}

#[cube(launch_unchecked)]
fn paint(planes: &[f32], records: &[i32], output: &mut [f32], tiles: &Tiles, size: &ImageSize) {
    let (image, pixel) = tiles.unit();
    let target = tiles.target(image);
    if pixel >= target.height * target.width {
        terminate!();
    }
    let record = image * RECORD;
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
    let smooths = kind == SHARPEN && y - 1 < size.height - 2 && x - 1 < size.width - 2;
    let mut colour = Colour::new(0.0f32);
    let mut sum = Colour::new(0.0f32);
    if y < size.height && x < size.width {
        for neighbour in select(smooths, 5usize, 13usize)..14usize {
            let (row, column) = (y + neighbour / 3 % 3 - 1, x + neighbour % 3 - 1);
            colour = hidden(planes, records, record, size, row, column);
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
            let word = records[records[numbers] as usize + channel * 64 + value as usize / 4];
            colour.insert(channel, f32::cast_from(word >> (value % 4 * 8) & 255));
        } else if kind == SATURATE || smooths {
            let base = select(smooths, (4 * value + sum.extract(channel) as i32 + 6) / 13, grey);
            let blend = (1000 * base + records[numbers] * (value - base)) / 1000;
            colour.insert(channel, f32::cast_from(clamp(blend, 0, 255)));
        }
    }

    for channel in 0..size.channels {
        let mut value = planes[4 * channel + 3];
        #[unroll]
        for from in 0..3usize {
            value += planes[4 * channel + from] * colour.extract(from);
        }
        output[(target.start + pixel) * size.channels + channel] = value;
    }
}

/// One pixel after masking, in 0..255.
#[cube]
fn hidden(
    planes: &[f32],
    records: &[i32],
    record: usize,
    size: &ImageSize,
    y: usize,
    x: usize,
) -> Colour {
    let (grid, mask) = (records[record + GRID] as usize, record + MASK);
    let mut kept = 0.0f32;
    if grid == 0 {
        let (row, column) = (y - records[mask] as usize, x - records[mask + 1] as usize);
        kept = select(
            row < records[mask + 2] as usize && column < records[mask + 3] as usize,
            0.0f32,
            1.0f32,
        );
    } else {
        let (top, down) = cell(y, size.height, grid);
        let (left, across) = cell(x, size.width, grid);
        for corner in 0..4usize {
            let patch = (top + corner / 2) * grid + left + corner % 2;
            if records[mask + patch / 32] >> (patch % 32) as i32 & 1 == 1 {
                kept += select(corner / 2 == 0, 1.0f32 - down, down)
                    * select(corner % 2 == 0, 1.0f32 - across, across);
            }
        }
    }
    let at = 4 * size.channels + 3 * (y * size.width + x);
    let baseline = at + records[record + PLANE] as usize * 3 * size.height * size.width;
    let mut colour = Colour::new(0.0f32);
    #[unroll]
    for channel in 0..3usize {
        colour.insert(
            channel,
            kept * planes[at + channel] + (1.0f32 - kept) * planes[baseline + channel],
        );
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
