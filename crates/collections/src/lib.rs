//! Contiguous containers for many short lists.
//!
//! ```
//! use cokin_collections::JaggedArray;
//!
//! let neighbors = JaggedArray::from_indexed_items(3, [(2, 'a'), (0, 'b'), (2, 'c')]);
//! assert_eq!(neighbors.iter().collect::<Vec<_>>(), [&['b'][..], &[], &['a', 'c']]);
//! ```

mod jagged_array;

pub use jagged_array::JaggedArray;
