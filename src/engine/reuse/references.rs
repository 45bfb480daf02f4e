//! Remembers the activations of the references used last.

use std::sync::{Arc, Mutex, PoisonError};

use keyhole_explain::probe::Probe;
use keyhole_model::graph::Value;

use crate::engine::program::Maps;

/// A SAG search goes back and forth between two: the whole image and the wholly hidden one. The
/// store belongs to the engine, so memory does not grow with the number of subjects.
const KEPT: usize = 2;

/// A subject's number, and the probe of it that serves as the reference.
pub type Key = (u64, Probe);

/// The most recently used comes last.
#[derive(Default)]
pub struct References(Mutex<Vec<(Key, Arc<Maps>)>>);

impl References {
    pub fn has(&self, key: Key) -> bool {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).iter().any(|(known, _)| *known == key)
    }

    /// The reference's maps of at least these values. `compute` gives those that it is asked for.
    pub fn get(
        &self,
        key: Key,
        mut values: Vec<Value>,
        compute: impl FnOnce(&[Value]) -> Maps,
    ) -> Arc<Maps> {
        // The lock is held throughout, so that threads wait for one computation and share it.
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let position = kept.iter().position(|(known, _)| *known == key);
        let mut maps = position.map(|position| kept.remove(position).1).unwrap_or_default();
        if kept.len() == KEPT {
            kept.remove(0);
        }
        values.retain(|value| !maps.contains_key(value));
        if !values.is_empty() {
            Arc::make_mut(&mut maps).extend(compute(&values));
        }
        kept.push((key, maps.clone()));
        maps
    }
}
