//! Moves a value to other tiles, filling in from the reference's map.

use cubecl::prelude::*;

use super::{
    buffer::{Buffer, Context, lanes},
    tile::{Tiles, spread},
};
use crate::engine::{backend::Launch, batch::Batch};

pub fn splice(context: &Context, launch: &Launch) -> Batch {
    let lanes = lanes(launch.channels());
    let vectors = launch.channels() / lanes;
    let (count, dim, tiles) = spread(launch, |[height, width]| height * width * vectors);
    let [input, reference] = [0, 1].map(|input| Buffer::of(&launch.inputs[input]).arg(lanes));
    let width = launch.reference_width();
    // SAFETY: the kernel stays within the tiles, and every tile lies within the reference's map.
    context.fill(launch.dims, |output| unsafe {
        let output = output.arg(lanes);
        copy::launch_unchecked(
            &context.client,
            count,
            dim,
            lanes,
            input,
            reference,
            output,
            tiles,
            width,
            vectors,
        );
    })
}

#[cube(launch_unchecked)]
fn copy<N: Size>(
    input: &[Vector<f32, N>],
    reference: &[Vector<f32, N>],
    output: &mut [Vector<f32, N>],
    tiles: &Tiles,
    width: usize,
    vectors: usize,
) {
    let (image, unit) = tiles.unit();
    let (source, target) = (tiles.source(image), tiles.target(image));
    let (pixel, channel) = (unit / vectors, unit % vectors);
    if pixel < target.height * target.width {
        let (y, x) = (target.top + pixel / target.width, target.left + pixel % target.width);
        let (row, column) = (y - source.top, x - source.left);
        let at = target.start * vectors + unit;
        if source.has(row, column) {
            output[at] = input[source.pixel(row, column) * vectors + channel];
        } else {
            output[at] = reference[(y * width + x) * vectors + channel];
        }
    }
}
