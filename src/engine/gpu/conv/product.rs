//! Launches a convolution as a matrix product. Rows are output pixels, columns are output channels,
//! and the depth runs over taps and input channels.

use cubecl::prelude::*;
use keyhole_kernels::ConvSpec;

use super::{
    left::{LeftLaunch, WindowsLaunch},
    multiply::{ACROSS, Block, DOWN, SLAB, SizesLaunch, UNITS, multiply},
};
use crate::engine::{
    backend::Launch,
    gpu::{
        activation::finish,
        buffer::{Buffer, Context, cubes, lanes},
        tile::{slides, tiles},
    },
};

impl Block {
    /// Of eight shapes tried on an H100, the best or nearly so on wide layers, at 42 TFLOP/s.
    const WIDE: Self = Self { rows: 8, quads: 2 };
    /// The best there on 160 columns: 27 TFLOP/s against 16.
    const NARROW: Self = Self { rows: 8, quads: 1 };
    const SMALL: Self = Self { rows: 2, quads: 1 };

    fn count(self, rows: usize, columns: usize) -> usize {
        rows.div_ceil(DOWN * self.rows) * columns.div_ceil(4 * ACROSS * self.quads)
    }

    /// A large block, if that leaves enough cubes to fill a large GPU. Every other choice is another
    /// shader to compile, so a layer has only one large block, and a first layer no small one.
    fn choose(spec: &ConvSpec, rows: usize, columns: usize) -> Self {
        let wide_columns = columns.next_multiple_of(4 * ACROSS * Self::WIDE.quads);
        let wastes_little = 8 * wide_columns <= 9 * columns.next_multiple_of(4 * ACROSS);
        let large = if wastes_little { Self::WIDE } else { Self::NARROW };
        let fills = 2 * rows > DOWN * large.rows && spec.groups * large.count(rows, columns) >= 128;
        if fills || spec.inputs <= 3 { large } else { Self::SMALL }
    }
}

/// Some columns of each group's weights. A group has [`packed_rows`] rows, padded to whole quads.
pub struct Matrix {
    pub weights: Buffer,
    pub first_column: usize,
    pub columns: usize,
}

/// The bias, then the depth padded with zeros to whole slabs.
pub fn packed_rows(spec: &ConvSpec) -> usize {
    1 + spec.depth().next_multiple_of(SLAB)
}

pub struct Product<'a> {
    pub spec: &'a ConvSpec,
    pub input: &'a Buffer,
    pub gate: Option<&'a Buffer>,
    pub residual: Option<&'a Buffer>,
}

impl Product<'_> {
    /// Fills the matrix's columns of `output`. `launch` gives the tiles, if there is a window.
    pub fn queue(&self, context: &Context, launch: &Launch, matrix: &Matrix, output: &Buffer) {
        let Self { spec, input, gate, residual } = *self;
        let [inputs, outputs] = [spec.inputs, spec.outputs].map(|channels| channels / spec.groups);
        let (input_lanes, output_lanes) = (lanes(inputs), lanes(outputs));
        let rows = output.len / spec.outputs;
        let block = Block::choose(spec, rows, matrix.columns);
        let windows = spec.window.map(|window| {
            let [down, across] = slides(&window);
            WindowsLaunch::new(tiles(launch), down, across)
        });
        let sizes = SizesLaunch::new(
            rows,
            spec.depth() / input_lanes,
            spec.groups,
            inputs / input_lanes,
            outputs,
            matrix.first_column,
            matrix.columns,
            gate.map_or(1, |gate| input.len / gate.len),
        );
        // SAFETY: the kernel keeps to the rows, the columns and the depth that `sizes` gives.
        unsafe {
            multiply::launch_unchecked(
                &context.client,
                cubes(spec.groups * block.count(rows, matrix.columns)),
                CubeDim::new_1d(UNITS as u32),
                input_lanes,
                output_lanes,
                LeftLaunch::new(
                    input.arg(input_lanes),
                    gate.map(|gate| gate.arg(input_lanes)).into(),
                    windows.into(),
                ),
                matrix.weights.arg(4),
                // Without a residual this is never read, but one shader serves both cases.
                residual.unwrap_or(input).arg(output_lanes),
                output.arg(output_lanes),
                sizes,
                finish(launch.activation(spec.activation), residual.is_some()),
                block,
            );
        }
    }
}
