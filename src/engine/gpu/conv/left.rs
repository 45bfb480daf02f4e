//! The left side of a convolution's product, which is read from the input and never stored.
//!
//! Reading has no branches, so that a unit's loads are all in flight at once. With branches, an H100
//! ran at half the speed.

use cubecl::prelude::*;

use super::multiply::{Quad, Sizes};
use crate::engine::gpu::tile::{Slide, Tile, Tiles};

#[derive(CubeLaunch, CubeType)]
pub struct Windows {
    tiles: Tiles,
    down: Slide,
    across: Slide,
}

#[derive(CubeLaunch, CubeType)]
pub struct Left<I: Size> {
    input: Box<[Vector<f32, I>]>,
    gate: ComptimeOption<Box<[Vector<f32, I>]>>,
    windows: ComptimeOption<Windows>,
}

/// Where one row of the left side is found: a tile, and the window's first tap in it. Without a
/// window, the tile is the row's own pixel.
#[derive(CubeType)]
pub struct Row {
    top: usize,
    left: usize,
    tile: Tile,
}

#[cube]
impl<I: Size> Left<I> {
    pub fn row(&self, row: usize) -> Row {
        #[comptime]
        match &self.windows {
            ComptimeOption::Some(windows) => {
                let image = windows.tiles.image_of(row);
                let (source, target) = (windows.tiles.source(image), windows.tiles.target(image));
                let pixel = row - target.start;
                Row {
                    top: windows.down.first_tap(target.top + pixel / target.width, source.top),
                    left: windows.across.first_tap(target.left + pixel % target.width, source.left),
                    tile: source,
                }
            }
            ComptimeOption::None => Row {
                top: 0,
                left: 0,
                tile: Tile { start: row, top: 0, left: 0, height: 1, width: 1 },
            },
        }
    }

    /// One quad of a row's depth. Past the depth it repeats the end, which meets weights of zero.
    pub fn quad(&self, sizes: &Sizes, row: &Row, group: usize, quad: usize) -> Quad {
        let lanes = I::value().comptime();
        let pixel_len = sizes.groups * sizes.group_inputs;
        let mut result = Quad::new(0.0f32);
        #[unroll]
        for piece in 0..4 / lanes {
            let term = min(quad * comptime![4 / lanes] + piece, sizes.depth - 1);
            #[comptime]
            let mut values = match &self.windows {
                ComptimeOption::Some(windows) => {
                    let tap = term / sizes.group_inputs;
                    let tap_y = tap / windows.across.size;
                    let y = row.top + tap_y * windows.down.dilation;
                    let x =
                        row.left + (tap - tap_y * windows.across.size) * windows.across.dilation;
                    let inside = row.tile.has(y, x);
                    let pixel = select(inside, row.tile.pixel(y, x), 0);
                    let values =
                        self.input[pixel * pixel_len + (group - tap) * sizes.group_inputs + term];
                    select(inside, values, Vector::new(0.0f32))
                }
                ComptimeOption::None => {
                    self.input[row.tile.start * pixel_len + group * sizes.group_inputs + term]
                }
            };
            #[comptime]
            if let ComptimeOption::Some(gate) = &self.gate {
                values *= gate[row.tile.start / sizes.rows_per_gate * pixel_len + term];
            }
            #[unroll]
            for lane in 0..lanes {
                result.insert(piece * lanes + lane, values.extract(lane));
            }
        }
        result
    }
}
