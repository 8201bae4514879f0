//! A number for each of an array's dimensions.
//!
//! Every view copies two of these, so they are small, and one that is short is cloned as plain bytes.

use std::ops::{Deref, DerefMut};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

const FEW: usize = 3;

/// A whole word, whose other values tell the variants of [`Storage`] apart.
#[derive(Clone, Copy)]
#[repr(usize)]
enum Count {
    Zero,
    One,
    Two,
    Three,
}

const COUNTS: [Count; FEW + 1] = [Count::Zero, Count::One, Count::Two, Count::Three];

enum Storage<T> {
    Few(Count, [T; FEW]),
    Many(Vec<T>),
}

pub struct Dimensions<T>(Storage<T>);

const _: () = assert!(size_of::<Dimensions<usize>>() == (FEW + 1) * size_of::<usize>());

impl<T: Copy + Default> Dimensions<T> {
    #[inline(always)]
    pub fn new() -> Self {
        Self::from_elem(T::default(), 0)
    }

    #[inline(always)]
    pub fn from_elem(item: T, len: usize) -> Self {
        Self(COUNTS.get(len).map_or_else(|| Storage::Many(vec![item; len]), |&count| Storage::Few(count, [item; FEW])))
    }

    #[inline(always)]
    pub fn from_slice(items: &[T]) -> Self {
        let spare = T::default();
        Self(match *items {
            [] => Storage::Few(Count::Zero, [spare; FEW]),
            [a] => Storage::Few(Count::One, [a, spare, spare]),
            [a, b] => Storage::Few(Count::Two, [a, b, spare]),
            [a, b, c] => Storage::Few(Count::Three, [a, b, c]),
            _ => Storage::Many(items.to_vec()),
        })
    }

    #[cold]
    fn spilled(&mut self) -> &mut Vec<T> {
        if let Storage::Few(..) = self.0 {
            self.0 = Storage::Many(self.to_vec());
        }
        let Storage::Many(items) = &mut self.0 else { unreachable!("it has just spilled") };
        items
    }

    #[inline(always)]
    pub fn push(&mut self, item: T) {
        match &mut self.0 {
            Storage::Few(count, items) if (*count as usize) < FEW => {
                (items[*count as usize], *count) = (item, COUNTS[*count as usize + 1]);
            }
            _ => self.spilled().push(item),
        }
    }

    #[inline(always)]
    pub fn truncate(&mut self, len: usize) {
        match &mut self.0 {
            Storage::Few(count, _) => *count = COUNTS[len.min(*count as usize)],
            Storage::Many(items) => items.truncate(len),
        }
    }

    #[inline]
    pub fn insert(&mut self, index: usize, mut item: T) {
        self[index..].iter_mut().for_each(|place| item = std::mem::replace(place, item));
        self.push(item);
    }

    #[inline(always)]
    pub fn remove(&mut self, index: usize) -> T {
        let removed = self[index..].iter_mut().rfold(T::default(), |later, place| std::mem::replace(place, later));
        self.truncate(self.len() - 1);
        removed
    }

    pub fn insert_from_slice(&mut self, index: usize, items: &[T]) {
        (index..).zip(items).for_each(|(index, &item)| self.insert(index, item));
    }

    #[inline]
    pub fn extend_from_slice(&mut self, items: &[T]) {
        self.extend(items.iter().copied());
    }
}

impl<T: Copy> Clone for Dimensions<T> {
    #[inline(always)]
    fn clone(&self) -> Self {
        Self(match self.0 {
            Storage::Few(count, items) => Storage::Few(count, items),
            Storage::Many(ref items) => {
                std::hint::cold_path();
                Storage::Many(items.clone())
            }
        })
    }
}

impl<T: Copy + Default> Default for Dimensions<T> {
    #[inline(always)]
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Deref for Dimensions<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        match &self.0 {
            Storage::Few(count, items) => &items[..*count as usize],
            Storage::Many(items) => {
                std::hint::cold_path();
                items
            }
        }
    }
}

impl<T> DerefMut for Dimensions<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        match &mut self.0 {
            Storage::Few(count, items) => &mut items[..*count as usize],
            Storage::Many(items) => {
                std::hint::cold_path();
                items
            }
        }
    }
}

/// `a == b`, without the call that comparing slices makes.
#[inline(always)]
pub fn are_equal<T: PartialEq>(a: &[T], b: &[T]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a == b)
}

impl<T: PartialEq> PartialEq for Dimensions<T> {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        are_equal(self, other)
    }
}

impl<T: Copy + Default> From<&[T]> for Dimensions<T> {
    #[inline(always)]
    fn from(items: &[T]) -> Self {
        Self::from_slice(items)
    }
}

impl<T: Copy + Default> Extend<T> for Dimensions<T> {
    #[inline(always)]
    fn extend<I: IntoIterator<Item = T>>(&mut self, items: I) {
        items.into_iter().for_each(|item| self.push(item));
    }
}

impl<T: Copy + Default> FromIterator<T> for Dimensions<T> {
    #[inline(always)]
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut all = Self::new();
        all.extend(items);
        all
    }
}

impl<T: Copy> IntoIterator for Dimensions<T> {
    type Item = T;
    type IntoIter = std::vec::IntoIter<T>;

    fn into_iter(self) -> Self::IntoIter {
        Vec::from(&*self).into_iter()
    }
}

impl<'a, T> IntoIterator for &'a Dimensions<T> {
    type Item = &'a T;
    type IntoIter = std::slice::Iter<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'a, T> IntoIterator for &'a mut Dimensions<T> {
    type Item = &'a mut T;
    type IntoIter = std::slice::IterMut<'a, T>;

    #[inline(always)]
    fn into_iter(self) -> Self::IntoIter {
        self.iter_mut()
    }
}

impl<T: Serialize> Serialize for Dimensions<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        self[..].serialize(out)
    }
}

impl<'de, T: Copy + Default + Deserialize<'de>> Deserialize<'de> for Dimensions<T> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        Vec::deserialize(input).map(|items| Self::from_slice(&items))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_changes_as_a_vector_does_on_both_sides_of_its_limit() {
        let (mut ours, mut plain) = (Dimensions::new(), Vec::new());
        for (item, index) in [0, 0, 1, 3, 2, 5].into_iter().enumerate() {
            ours.insert(index, item);
            plain.insert(index, item);
            let (mut shorter, mut expected) = (ours.clone(), plain.clone());
            assert_eq!((shorter.remove(index / 2), &*shorter), (expected.remove(index / 2), &*expected));
            assert_eq!(*ours, *plain);
        }
    }
}
