//! A jagged array, whose items are in one allocation.

use std::ops::{Index, Range};

use serde::{Deserialize, Serialize};

/// A list of lists, stored contiguously.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct JaggedArray<T> {
    offsets: Vec<usize>,
    items: Vec<T>,
}

impl<T> Default for JaggedArray<T> {
    fn default() -> Self {
        Self { offsets: vec![0], items: Vec::new() }
    }
}

impl<T> JaggedArray<T> {
    /// Groups `(list_index, item)` pairs into `list_count` lists, preserving input order.
    pub fn from_indexed_items(
        list_count: usize,
        pairs: impl IntoIterator<Item = (usize, T)>,
    ) -> Self {
        let mut pairs: Vec<_> = pairs.into_iter().collect();
        pairs.sort_by_key(|pair| pair.0);
        let mut offsets = vec![0; list_count + 1];
        pairs.iter().for_each(|pair| offsets[pair.0 + 1] += 1);
        (0..list_count).for_each(|list_index| offsets[list_index + 1] += offsets[list_index]);
        Self { offsets, items: pairs.into_iter().map(|pair| pair.1).collect() }
    }

    /// Splits `items` into consecutive lists of the given `lengths`.
    pub fn from_lengths(lengths: impl IntoIterator<Item = usize>, items: Vec<T>) -> Self {
        let mut offsets = vec![0];
        lengths.into_iter().for_each(|length| offsets.push(offsets[offsets.len() - 1] + length));
        assert_eq!(offsets.last(), Some(&items.len()), "`lengths` must sum to the item count");
        Self { offsets, items }
    }

    /// Equivalent to [`from_indexed_items`](Self::from_indexed_items), but runs in linear time.
    /// Iterates over `pairs` twice.
    pub fn from_repeatable_items(
        list_count: usize,
        pairs: impl Iterator<Item = (usize, T)> + Clone,
    ) -> Self
    where
        T: Clone + Default,
    {
        // During insertion, `offsets[index + 1]` is the current end offset of the list at `index`.
        let mut offsets = vec![0; list_count + 2];
        pairs.clone().for_each(|(list_index, _)| offsets[list_index + 2] += 1);
        (2..offsets.len()).for_each(|index| offsets[index] += offsets[index - 1]);
        let mut items = vec![T::default(); offsets.pop().unwrap_or(0)];
        pairs.for_each(|(list_index, item)| {
            items[offsets[list_index + 1]] = item;
            offsets[list_index + 1] += 1;
        });
        Self { offsets, items }
    }

    /// Returns the list at `list_index` as a mutable slice.
    #[inline]
    pub fn get_mut(&mut self, list_index: usize) -> &mut [T] {
        let range = self.get_range(list_index);
        &mut self.items[range]
    }

    /// Appends `list`.
    pub fn push(&mut self, list: impl IntoIterator<Item = T>) {
        self.items.extend(list);
        self.offsets.push(self.items.len());
    }

    /// Returns the number of lists.
    pub fn len(&self) -> usize {
        self.offsets.len() - 1
    }

    /// Returns whether there is no list.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Iterates over the lists.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[T]> + Clone {
        (0..self.len()).map(|list_index| &self[list_index])
    }

    /// Returns the concatenated items of all lists.
    pub fn get_items(&self) -> &[T] {
        &self.items
    }

    /// Returns the range of list `list_index` in [`get_items`](Self::get_items).
    #[inline]
    pub fn get_range(&self, list_index: usize) -> Range<usize> {
        self.offsets[list_index]..self.offsets[list_index + 1]
    }
}

impl<T> Index<usize> for JaggedArray<T> {
    type Output = [T];

    #[inline]
    fn index(&self, list_index: usize) -> &[T] {
        &self.items[self.get_range(list_index)]
    }
}

impl<T, L: IntoIterator<Item = T>> FromIterator<L> for JaggedArray<T> {
    fn from_iter<I: IntoIterator<Item = L>>(lists: I) -> Self {
        let mut array = Self::default();
        lists.into_iter().for_each(|list| array.push(list));
        array
    }
}
