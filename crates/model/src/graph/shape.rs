//! The shape that each operation gives, or why its inputs do not fit it.

use super::{Array, Attention, Conv, Op, Window};

/// The shape, or a phrase that says what is wrong.
type Inferred = Result<Vec<usize>, String>;

/// The most that a window's size, stride, dilation or padding may be. It keeps the arithmetic on
/// them within 32 bits.
const MAX_WINDOW_PX: usize = 1 << 14;

macro_rules! require {
    ($condition:expr, $($problem:tt)*) => {
        if !$condition {
            return Err(format!($($problem)*));
        }
    };
}

/// `None` on overflow, even where an empty axis would make up for it.
pub fn element_count(shape: &[usize]) -> Option<usize> {
    shape.iter().try_fold(1_usize, |count, &length| count.checked_mul(length.max(1)))?;
    Some(shape.iter().product())
}

/// NumPy's rule: shapes line up at their ends, and an axis of length one stretches.
pub fn broadcast(a: &[usize], b: &[usize]) -> Inferred {
    let (long, short) = if a.len() < b.len() { (b, a) } else { (a, b) };
    let mut shape = long.to_vec();
    for (length, &other) in shape.iter_mut().rev().zip(short.iter().rev()) {
        require!(*length == other || *length == 1 || other == 1, "{a:?} does not fit {b:?}");
        *length = if *length == 1 { other } else { *length };
    }
    Ok(shape)
}

pub fn is_permutation(axes: &[usize], rank: usize) -> bool {
    axes.len() == rank && (0..rank).all(|axis| axes.contains(&axis))
}

pub fn infer(op: &Op, inputs: &[&[usize]]) -> Inferred {
    match (op, inputs) {
        (Op::Constant(array), []) => Ok(array.shape.clone()),
        (Op::Conv(conv), [x]) => convolve(conv, x),
        (Op::Linear { weight, bias }, [x @ [leading @ .., last]]) => {
            let fits = weight.shape.len() == 2 && weight.shape[1] == *last;
            require!(fits, "weights of {:?} do not fit an input of {x:?}", weight.shape);
            check_vector(bias.as_ref(), weight.shape[0])?;
            Ok([leading, &weight.shape[..1]].concat())
        }
        (Op::Pool(pool), [x]) => {
            let window = &pool.window;
            let touches =
                |axis: usize| window.before[axis].max(window.after[axis]) < window.size[axis];
            require!(window.dilation == [1, 1], "a pool cannot be dilated");
            require!(touches(0) && touches(1), "a pool's padding must be less than its window");
            slide(window, x, x[0])
        }
        (Op::Unary(_), [x]) => Ok(x.to_vec()),
        (Op::Binary(_), [a, b]) if a.len() == b.len() => broadcast(a, b),
        (Op::Reduce { axes, .. }, [x]) => {
            axes.iter().try_fold(x.to_vec(), |x, &axis| with_axis(&x, axis, 1))
        }
        (Op::LayerNorm { weight, bias, .. }, [x @ [.., last]]) => {
            check_vector(Some(weight), *last)?;
            check_vector(Some(bias), *last)?;
            Ok(x.to_vec())
        }
        (Op::Softmax { axis }, [x]) if *axis < x.len() => Ok(x.to_vec()),
        (Op::MatMul, [[a @ .., rows, inner], [b @ .., other_inner, columns]])
            if a.len() == b.len() && inner == other_inner =>
        {
            Ok([broadcast(a, b)?, vec![*rows, *columns]].concat())
        }
        (Op::Attention(attention), [q, k, v]) if q == k && q == v => attend(attention, q),
        (Op::Permute { axes }, [x]) if is_permutation(axes, x.len()) => {
            Ok(axes.iter().map(|&axis| x[axis]).collect())
        }
        (Op::Concat { axis }, [first, ..]) => {
            let rest = with_axis(first, *axis, 0)?;
            let fits = inputs.iter().all(|x| with_axis(x, *axis, 0).as_ref() == Ok(&rest));
            require!(fits, "{inputs:?} cannot be joined along axis {axis}");
            with_axis(first, *axis, inputs.iter().map(|x| x[*axis]).fold(0, usize::saturating_add))
        }
        (Op::Gather { axis, indices }, [x]) => {
            let shape = with_axis(x, *axis, indices.len())?;
            require!(indices.iter().all(|&index| index < x[*axis]), "an index is outside {x:?}");
            Ok(shape)
        }
        (Op::Pad { widths, .. }, [x]) if widths.len() == x.len() => {
            let padded = |(&length, [before, after]): (&usize, &[usize; 2])| {
                length.saturating_add(*before).saturating_add(*after)
            };
            Ok(x.iter().zip(widths).map(padded).collect())
        }
        _ => Err(format!("it cannot take inputs of {inputs:?}")),
    }
}

fn with_axis(shape: &[usize], axis: usize, length: usize) -> Inferred {
    require!(axis < shape.len(), "{shape:?} has no axis {axis}");
    Ok([&shape[..axis], &[length], &shape[axis + 1..]].concat())
}

fn check_vector(vector: Option<&Array>, length: usize) -> Result<(), String> {
    if let Some(Array { shape, .. }) = vector {
        require!(*shape == [length], "expected {length} numbers, but found {shape:?}");
    }
    Ok(())
}

fn convolve(Conv { weight, bias, window, groups }: &Conv, x: &[usize]) -> Inferred {
    let fits = matches!(weight.shape[..], [outputs, inputs, height, width]
        if inputs.checked_mul(*groups) == Some(x[0])
            && outputs % groups == 0
            && [height, width] == window.size);
    require!(fits, "weights of {:?} do not fit an input of {x:?}", weight.shape);
    check_vector(bias.as_ref(), weight.shape[0])?;
    slide(window, x, weight.shape[0])
}

fn slide(window: &Window, x: &[usize], channels: usize) -> Inferred {
    let &[_, height, width] = x else { return Err(format!("{x:?} is not an image")) };
    let Window { size, stride, dilation, before, after } = *window;
    let sound =
        [size, stride, dilation].as_flattened().iter().all(|n| (1..=MAX_WINDOW_PX).contains(n))
            && [before, after].as_flattened().iter().all(|&n| n <= MAX_WINDOW_PX);
    require!(sound, "its window has an impossible size, stride or padding");
    let [rows, columns] = window.output([height, width]);
    require!(
        rows > 0 && columns > 0,
        "the image is down to {width}×{height}, too small for this layer: try a larger input size"
    );
    Ok(vec![channels, rows, columns])
}

fn attend(Attention { heads, bias, .. }: &Attention, x: &[usize]) -> Inferred {
    let &[groups, tokens, width] = x else { return Err(format!("{x:?} is not a list of tokens")) };
    require!(width.is_multiple_of(*heads), "{width} channels do not split into {heads} heads");
    if let Some(Array { shape, .. }) = bias {
        let fits = [1, groups].iter().any(|&groups| *shape == [groups, *heads, tokens, tokens]);
        require!(fits, "a bias of {shape:?} does not fit tokens of {x:?}");
    }
    Ok(x.to_vec())
}
