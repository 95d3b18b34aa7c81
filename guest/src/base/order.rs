//! Stable sorts that share one copy of the algorithm. The standard ones add 25 KB of machine code for each closure.

use std::cmp::Ordering;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl FnMut(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, mut key: impl FnMut(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }
}

/// For each place in the sorted list, where its item is now.
#[inline(never)]
fn sources(length: usize, compare: &mut dyn FnMut(usize, usize) -> Ordering) -> Vec<usize> {
    let mut sources = Vec::from_iter(0..length);
    sources.sort_by(|a, b| compare(*a, *b));
    sources
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, mut compare: impl FnMut(&T, &T) -> Ordering) {
        let mut sources = sources(self.len(), &mut |a, b| compare(&self[a], &self[b]));
        // Each cycle of moves is followed once. An item that is in its place names itself.
        for start in 0..self.len() {
            let mut place = start;
            while sources[place] != start {
                let source = std::mem::replace(&mut sources[place], place);
                self.swap(place, source);
                place = source;
            }
            sources[place] = place;
        }
    }
}

#[test]
fn it_sorts_as_the_standard_stable_sort_does() {
    let mut random = fastrand::Rng::with_seed(3);
    for length in 0..200 {
        let mut own: Vec<(u8, usize)> = (0..length).map(|place| (random.u8(..9), place)).collect();
        let mut standard = own.clone();
        own.order_by_key(|(key, _)| *key);
        standard.sort_by_key(|(key, _)| *key);
        assert_eq!(own, standard);
    }
}
