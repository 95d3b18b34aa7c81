//! The automata that the build script made from `patterns.rs`.

use std::ops::Range;

use regex_automata::dfa::{Automaton, dense, sparse};
use regex_automata::util::lazy::Lazy;
use regex_automata::util::wire::AlignAs;
use regex_automata::{Anchored, Input};

type Forward = dense::DFA<&'static [u32]>;
type Reverse = sparse::DFA<&'static [u8]>;

/// Each pattern is a constant and `is_match` is inlined, so a pattern that is only tested never names
/// its reverse automaton, and the linker leaves that out.
#[derive(Clone, Copy)]
pub struct Pattern {
    forward: fn() -> &'static Forward,
    reverse: fn() -> &'static Reverse,
}

fn accepts(forward: &Forward, text: &str) -> bool {
    forward.try_search_fwd(&Input::new(text).earliest(true)).is_ok_and(|found| found.is_some())
}

impl Pattern {
    #[inline(always)]
    pub fn is_match(self, text: &str) -> bool {
        accepts((self.forward)(), text)
    }

    /// The first match at or after byte `start`, widened to whole characters.
    pub fn find_from(self, text: &str, start: usize) -> Option<Range<usize>> {
        let end = (self.forward)().try_search_fwd(&Input::new(text).range(start..)).ok()??.offset();
        let matched = Input::new(text).range(start..end).anchored(Anchored::Yes);
        let start = (self.reverse)().try_search_rev(&matched).ok()??.offset();
        Some(text.floor_char_boundary(start)..text.ceil_char_boundary(end))
    }

    /// The matches, left to right. No pattern matches the empty string.
    pub fn ranges(self, text: &str) -> impl Iterator<Item = Range<usize>> {
        std::iter::successors(self.find_from(text, 0), move |last| self.find_from(text, last.end))
    }

    pub fn find_all(self, text: &str) -> impl Iterator<Item = &str> {
        self.ranges(text).map(move |range| &text[range])
    }

    pub fn replace(self, text: &str, with: &str) -> String {
        splice(text, self.ranges(text), with)
    }
}

/// Puts `~` for anyone's home folder. A folder named `home` within another path is none.
pub fn without_homes(text: &str) -> String {
    let starts_path = |place: &Range<usize>| {
        let before = &text[..place.start];
        let earlier = before.trim_end_matches(|c: char| c.is_alphanumeric() || "_.-".contains(c));
        // A flag such as `-I`, or an escape such as `\n`, may stand right before a path.
        earlier.len() == before.len() || before[earlier.len()..].starts_with('-') || earlier.ends_with('\\')
    };
    splice(text, HOME_FOLDER.ranges(text).filter(starts_path), "~")
}

/// Replaces ranges that are sorted by their start. Overlapping ones become one.
pub fn splice(text: &str, ranges: impl IntoIterator<Item = Range<usize>>, with: &str) -> String {
    let mut result = String::with_capacity(text.len());
    let mut copied = 0;
    for range in ranges {
        if range.start >= copied {
            result.push_str(&text[copied..range.start]);
            result.push_str(with);
        }
        copied = copied.max(range.end);
    }
    result + &text[copied..]
}

macro_rules! automaton {
    ($name:ident, $direction:literal, $form:ident) => {{
        static BYTES: &AlignAs<[u8], u32> = &AlignAs {
            _align: [],
            bytes: *include_bytes!(concat!(env!("OUT_DIR"), "/", stringify!($name), ".", $direction)),
        };
        static AUTOMATON: Lazy<$form> = Lazy::new(|| {
            // SAFETY: the build script serialised these bytes with the same library. Checking them would
            // read every page of every table in each hook process.
            unsafe { $form::from_bytes_unchecked(&BYTES.bytes) }.expect("the build script wrote an automaton").0
        });
        fn load() -> &'static $form {
            Lazy::get(&AUTOMATON)
        }
        load
    }};
}

macro_rules! pattern {
    ($name:ident) => {
        pub const $name: Pattern =
            Pattern { forward: automaton!($name, "forward", Forward), reverse: automaton!($name, "reverse", Reverse) };
    };
}

include!(concat!(env!("OUT_DIR"), "/patterns.rs"));

#[test]
fn a_home_is_hidden_only_where_a_path_begins() {
    let homes = r"/home/ann/a -I/Users/bo/b x\n/var/home/cy file:///home/di C:\Users\ed\c";
    assert_eq!(without_homes(homes), r"~/a -I~/b x\n~ file://~ ~\c");
    let others = "src/pages/home/index.tsx ./home/page.ts /srv/shop/home/banner";
    assert_eq!(without_homes(others), others);
}
