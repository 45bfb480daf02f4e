//! `keyhole_kernels`' tiles and windows, as a shader sees them.

use cubecl::prelude::*;
use keyhole_kernels::Window;

use super::buffer::{Buffer, cubes};
use crate::engine::backend::Launch;

const WORDS: usize = size_of::<keyhole_kernels::Tile>() / 4;

/// Units in each cube of a kernel that is spread over its target tiles.
const UNITS: usize = 128;

#[derive(CubeType, Clone, Copy)]
pub struct Tile {
    pub start: usize,
    pub top: usize,
    pub left: usize,
    pub height: usize,
    pub width: usize,
}

#[cube]
impl Tile {
    /// Rows and columns count from the tile's corner. One that is before it has wrapped round to a
    /// huge number, so a single comparison covers both sides.
    pub fn has(&self, row: usize, column: usize) -> bool {
        row < self.height && column < self.width
    }

    pub fn pixel(&self, row: usize, column: usize) -> usize {
        self.start + row * self.width + column
    }
}

/// The tiles that a call reads and writes, one of each per image.
#[derive(CubeLaunch, CubeType)]
pub struct Tiles {
    words: Box<[u32]>,
    source: usize,
    target: usize,
    pub images: usize,
    cubes_per_image: usize,
}

#[cube]
impl Tiles {
    pub fn source(&self, image: usize) -> Tile {
        self.tile(self.source + image)
    }

    pub fn target(&self, image: usize) -> Tile {
        self.tile(self.target + image)
    }

    fn tile(&self, index: usize) -> Tile {
        let at = index * WORDS;
        Tile {
            start: self.words[at] as usize,
            top: self.words[at + 1] as usize,
            left: self.words[at + 2] as usize,
            height: self.words[at + 3] as usize,
            width: self.words[at + 4] as usize,
        }
    }

    /// The image whose target tile has this pixel of the batch.
    pub fn image_of(&self, pixel: usize) -> usize {
        let mut low = 0usize;
        let mut high = self.images;
        while high - low > 1 {
            let middle = (low + high) / 2;
            if self.words[(self.target + middle) * WORDS] as usize <= pixel {
                low = middle;
            } else {
                high = middle;
            }
        }
        low
    }

    /// In a kernel launched by [`spread`], this unit's image and its number within the image.
    /// Spare cubes take the last image, with numbers beyond its end.
    pub fn unit(&self) -> (usize, usize) {
        let image = min(CUBE_POS / self.cubes_per_image, self.images - 1);
        (image, (CUBE_POS - image * self.cubes_per_image) * UNITS + UNIT_POS as usize)
    }
}

pub fn tiles(launch: &Launch) -> TilesLaunch {
    arguments(launch, 0)
}

/// Enough units for the target tile that needs most, for each image.
pub fn spread(
    launch: &Launch,
    units: impl Fn([usize; 2]) -> usize,
) -> (CubeCount, CubeDim, TilesLaunch) {
    let cubes_per_image = launch.target_sizes().map(units).max().unwrap_or(0).div_ceil(UNITS);
    (
        cubes(cubes_per_image * launch.target.len()),
        CubeDim::new_1d(UNITS as u32),
        arguments(launch, cubes_per_image),
    )
}

fn arguments(launch: &Launch, cubes_per_image: usize) -> TilesLaunch {
    let words = Buffer::of_ints(launch.device_tiles).arg(1);
    TilesLaunch::new(
        words,
        launch.source.start,
        launch.target.start,
        launch.target.len(),
        cubes_per_image,
    )
}

/// One axis of a window.
#[derive(CubeLaunch, CubeType)]
pub struct Slide {
    pub size: usize,
    pub stride: usize,
    pub dilation: usize,
    before: usize,
}

#[cube]
impl Slide {
    /// Where the first tap of the window at `position` lands, counted from `origin`. It may wrap.
    pub fn first_tap(&self, position: usize, origin: usize) -> usize {
        position * self.stride - self.before - origin
    }
}

/// The vertical axis and the horizontal one.
pub fn slides(window: &Window) -> [SlideLaunch; 2] {
    [0, 1].map(|axis| {
        SlideLaunch::new(
            window.size[axis],
            window.stride[axis],
            window.dilation[axis],
            window.before[axis],
        )
    })
}
