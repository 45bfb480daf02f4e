//! Dense convolutions and linear layers: their weights, and which kernel computes them.

mod left;
mod multiply;
mod product;
mod winograd;

use std::sync::Arc;

use self::product::{Matrix, Product, packed_rows};
use super::{
    BINDING_BYTES,
    buffer::{Buffer, Context},
};
use crate::engine::{backend::Layer, plan::FusedConv};

pub fn layer(context: Context, conv: &FusedConv, shape: &[usize]) -> Layer {
    let (spec, gated, has_residual) = (conv.spec, conv.gate, conv.residual);
    // Weights too large for one binding, like those of VGG's first dense layer, go in several.
    let group_outputs = spec.outputs / spec.groups;
    let column_bytes = 4 * spec.groups * packed_rows(&spec);
    let part_columns = (BINDING_BYTES as usize / column_bytes / 4).max(1) * 4;
    let part = |first_column: usize| {
        let columns = part_columns.min(group_outputs - first_column);
        Matrix { weights: context.upload(pack(conv, first_column, columns)), first_column, columns }
    };
    let parts: Vec<Matrix> = (0..group_outputs).step_by(part_columns).map(part).collect();
    if winograd::suits(&spec, shape) {
        return winograd::layer(context, spec, &parts[0].weights, &conv.bias);
    }

    Arc::new(move |launch| {
        let inputs: Vec<Buffer> = launch.inputs.iter().map(Buffer::of).collect();
        let product = Product {
            spec: &spec,
            input: &inputs[0],
            gate: (gated && !launch.bare).then(|| &inputs[1]),
            residual: (has_residual && !launch.bare).then(|| &inputs[inputs.len() - 1]),
        };
        context.fill(launch.dims, |output| {
            parts.iter().for_each(|part| product.queue(&context, &launch, part, output));
        })
    })
}

/// Some columns of each group's matrix, laid out as [`Matrix`] says.
fn pack(conv: &FusedConv, first_column: usize, columns: usize) -> Vec<f32> {
    let spec = &conv.spec;
    let (order, width) = (spec.weight_order(), columns.next_multiple_of(4));
    let mut packed = vec![0.0; spec.groups * packed_rows(spec) * width];
    for (group, matrix) in packed.chunks_exact_mut(packed_rows(spec) * width).enumerate() {
        let first = group * spec.outputs / spec.groups + first_column;
        matrix[..columns].copy_from_slice(&conv.bias[first..][..columns]);
        let weights = &conv.weight.data[first * order.len()..][..columns * order.len()];
        keyhole_kernels::transpose(weights, &order, &mut matrix[width..], width);
    }
    packed
}
