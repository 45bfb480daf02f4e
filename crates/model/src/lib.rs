//! Every model as one [`graph::Graph`], and the readers that make one from a checkpoint.

pub mod graph;
