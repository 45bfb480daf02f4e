//! Follows a batch's regions of change through the Plan, and lists the calls that compute them.

use std::ops::Range;

use keyhole_kernels::{Tile, Window};
use keyhole_model::graph::{Op, Value};

use super::{Region, area, clip, whole};
use crate::engine::{
    batch::{self, Dims},
    plan::{Kernel, Plan, Step, Work},
};

/// A region that covers this much of its map is taken whole, which spares the splices.
const WHOLE_PERCENT: usize = 85;

/// What scheduling needs to know of a step.
pub struct Outline {
    pub inputs: Vec<Value>,
    pub shape: Vec<usize>,
    window: Option<Window>,
    reach: Reach,
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    /// The step does not depend on the image.
    Constant,
    /// It is a feature map, and each pixel depends on the same pixel of its inputs, or on a window.
    Local,
    Global,
}

impl Outline {
    pub fn of(plan: &Plan) -> Vec<Self> {
        let outline = |step: &Step| Self {
            inputs: step.inputs.clone(),
            shape: step.shape.clone(),
            window: step.window(),
            reach: match step.constant() {
                Some(_) => Reach::Constant,
                None if is_local(step, plan) => Reach::Local,
                None => Reach::Global,
            },
        };
        plan.steps.iter().map(outline).collect()
    }
}

fn is_local(step: &Step, plan: &Plan) -> bool {
    let mut inputs = step.inputs.iter().map(|&input| &plan.steps[input]);
    let same_pixels =
        |input: &Step| input.constant().is_none() && input.shape[..2] == step.shape[..2];
    step.shape.len() == 3
        && match &step.work {
            Work::Kernel(Kernel::Conv(conv)) => !conv.gate,
            Work::Kernel(Kernel::Pool { .. } | Kernel::LayerNorm { .. }) => true,
            Work::Basic(Op::Input | Op::Unary(_)) => true,
            Work::Basic(Op::Concat { axis: 2 }) => inputs.all(same_pixels),
            Work::Basic(Op::Binary(_)) => inputs.all(|input| {
                same_pixels(input) || input.constant().is_some() && input.shape[..2] == [1, 1]
            }),
            _ => false,
        }
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Action {
    /// Runs the step that makes this value.
    Compute(Value),
    /// Moves this value to other tiles, filling in from the reference.
    Splice(Value),
}

pub struct Call {
    pub action: Action,
    /// Earlier calls, whose results this one reads.
    pub inputs: Vec<usize>,
    /// The first input's tiles and the result's, in [`Schedule::tiles`]. Empty unless it is a map.
    pub source: Range<usize>,
    pub target: Range<usize>,
    /// Tiles smaller than their maps are stored as one image with a single column of pixels.
    pub dims: Dims,
}

pub struct Schedule {
    pub tiles: Vec<Tile>,
    /// The first computes the input.
    pub calls: Vec<Call>,
    /// The call that gives each wanted value, whole.
    pub results: Vec<usize>,
}

impl Schedule {
    /// `regions` say where each image of the batch differs from the reference.
    pub fn new(steps: &[Outline], regions: &[Region], wanted: &[Value]) -> Self {
        let schedule = Self { tiles: Vec::new(), calls: Vec::new(), results: Vec::new() };
        let mut builder = Builder { steps, images: regions.len(), schedule, computed: Vec::new() };
        builder.compute(0, partial(regions.to_vec(), &steps[0].shape));
        let last = wanted.iter().copied().max().unwrap_or(0);
        for (value, step) in steps[..=last].iter().enumerate().skip(1) {
            builder.compute(value, builder.changed(step));
        }
        let results = wanted.iter().map(|&value| builder.fetch(value, &None)).collect();
        Self { results, ..builder.schedule }
    }

    /// The values that must be known for the reference.
    pub fn spliced(&self) -> impl Iterator<Item = Value> {
        self.calls.iter().filter_map(|call| match call.action {
            Action::Splice(value) => Some(value),
            Action::Compute(_) => None,
        })
    }

    pub fn largest_bytes(&self) -> u64 {
        let bytes = |call: &Call| call.dims.iter().map(|&side| side as u64).product::<u64>() * 4;
        self.calls.iter().map(bytes).max().unwrap_or(0)
    }
}

/// One region per image, or `None` for all of every image.
type Regions = Option<Vec<Region>>;

struct Builder<'a> {
    steps: &'a [Outline],
    images: usize,
    schedule: Schedule,
    /// For each value so far, the calls that hold it and the regions that they hold. The first
    /// computed it, so its regions are those that changed.
    computed: Vec<Vec<(usize, Regions)>>,
}

impl Builder<'_> {
    /// Where the step's result can differ from the reference's.
    fn changed(&self, step: &Outline) -> Regions {
        if step.reach != Reach::Local {
            return None;
        }
        let mut changed: Option<Vec<Region>> = None;
        for (index, &input) in step.inputs.iter().enumerate() {
            if self.steps[input].reach == Reach::Constant {
                continue;
            }
            let regions =
                self.computed[input][0].1.as_ref()?.iter().map(|region| match step.window {
                    Some(window) if index == 0 => affected(&window, region, &step.shape),
                    _ => region.clone(),
                });
            changed = Some(match changed {
                Some(others) => regions.zip(others).map(|(a, b)| hull(&a, &b)).collect(),
                None => regions.collect(),
            });
        }
        partial(changed?, &step.shape)
    }

    fn compute(&mut self, value: Value, regions: Regions) {
        let step = &self.steps[value];
        let fetch = |(index, &input): (usize, &Value)| match (step.window, &regions) {
            (Some(window), Some(regions)) if index == 0 => {
                let shape = &self.steps[input].shape;
                let read = regions.iter().map(|region| needed(&window, region, shape)).collect();
                self.fetch(input, &Some(read))
            }
            _ if self.steps[input].reach == Reach::Constant => self.fetch(input, &None),
            _ => self.fetch(input, &regions),
        };
        let inputs = step.inputs.iter().enumerate().map(fetch).collect();
        let call = self.push(Action::Compute(value), inputs, &step.shape, &regions);
        self.computed.push(vec![(call, regions)]);
    }

    /// A call that holds exactly these regions of the value.
    fn fetch(&mut self, value: Value, regions: &Regions) -> usize {
        let holders = &self.computed[value];
        if let Some(&(call, _)) = holders.iter().find(|(_, held)| held == regions) {
            return call;
        }
        let call =
            self.push(Action::Splice(value), vec![holders[0].0], &self.steps[value].shape, regions);
        self.computed[value].push((call, regions.clone()));
        call
    }

    fn push(
        &mut self,
        action: Action,
        inputs: Vec<usize>,
        shape: &[usize],
        regions: &Regions,
    ) -> usize {
        let source =
            inputs.first().map_or(0..0, |&input| self.schedule.calls[input].target.clone());
        let (target, dims) = match regions {
            Some(regions) => {
                let pixels = regions.iter().map(area).sum();
                (self.tile(regions), batch::dims(1, &[pixels, 1, shape[2]]))
            }
            None if shape.len() == 3 => {
                (self.tile(&vec![whole(shape); self.images]), batch::dims(self.images, shape))
            }
            None => (0..0, batch::dims(self.images, shape)),
        };
        self.schedule.calls.push(Call { action, inputs, source, target, dims });
        self.schedule.calls.len() - 1
    }

    fn tile(&mut self, regions: &[Region]) -> Range<usize> {
        let mut start = 0;
        let tile = |region: &Region| {
            let [origin, size] =
                [[region[0].start, region[1].start], [region[0].len(), region[1].len()]]
                    .map(|pair| pair.map(|value| value as u32));
            let tile = Tile { start, origin, size };
            start = tile.end() as u32;
            tile
        };
        let new: Vec<Tile> = regions.iter().map(tile).collect();
        let tiles = &mut self.schedule.tiles;
        let index =
            tiles.chunks_exact(new.len()).position(|known| known == new).unwrap_or_else(|| {
                tiles.extend_from_slice(&new);
                tiles.len() / new.len() - 1
            });
        index * new.len()..(index + 1) * new.len()
    }
}

fn partial(regions: Vec<Region>, shape: &[usize]) -> Regions {
    let covered =
        regions.iter().map(|region| area(region) as u64).sum::<u64>() / regions.len() as u64;
    (covered * 100 < (area(&whole(shape)) * WHOLE_PERCENT) as u64).then_some(regions)
}

fn hull(a: &Region, b: &Region) -> Region {
    [0, 1].map(|axis| a[axis].start.min(b[axis].start)..a[axis].end.max(b[axis].end))
}

/// The stride, the padding before, and the distance from a window's first tap to its last.
fn along(window: &Window, axis: usize) -> [isize; 3] {
    [window.stride[axis], window.before[axis], (window.size[axis] - 1) * window.dilation[axis]]
        .map(|value| value as isize)
}

/// The outputs whose windows touch this region of the input.
fn affected(window: &Window, region: &Region, output: &[usize]) -> Region {
    [0, 1].map(|axis| {
        let [stride, before, reach] = along(window, axis);
        let [start, end] =
            [region[axis].start, region[axis].end].map(|edge| edge as isize + before);
        clip((start - reach + stride - 1).div_euclid(stride), (end - 1) / stride + 1, output[axis])
    })
}

/// The inputs that the windows of this region of the output touch.
fn needed(window: &Window, region: &Region, input: &[usize]) -> Region {
    [0, 1].map(|axis| {
        let [stride, before, reach] = along(window, axis);
        let [first, last] =
            [region[axis].start, region[axis].end - 1].map(|at| at as isize * stride - before);
        clip(first, last + reach + 1, input[axis])
    })
}
