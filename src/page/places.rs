//! Turns byte offsets into the lines and columns that an editor shows.

use hashbrown::HashMap;
use memchr::{memchr, memchr_iter, memrchr2};

/// A line and a column in characters, both from 1.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Place {
    pub(crate) line: u32,
    pub(crate) col: u32,
}

/// What is true of a whole source, and spares a pass over each piece of it.
#[derive(Clone, Copy)]
struct Traits {
    is_ascii: bool,
    has_returns: bool,
}

impl Place {
    const START: Self = Self { line: 1, col: 1 };

    /// The place at the end of `text`, which begins here. A line ends in LF, CR LF or CR.
    fn after(self, text: &str, traits: Traits) -> Self {
        let bytes = text.as_bytes();
        let width =
            |text: &str| if traits.is_ascii { text.len() } else { text.chars().count() } as u32;
        let Some(last_end) = memrchr2(b'\n', b'\r', bytes) else {
            return Self { col: self.col + width(text), ..self };
        };
        let mut ends = memchr_iter(b'\n', bytes).count();
        if traits.has_returns {
            ends +=
                memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n')).count();
        }
        Self { line: self.line + ends as u32, col: 1 + width(&text[last_end + 1..]) }
    }
}

/// The place of each offset, in one pass over the source.
pub(super) fn locate(
    source: &str,
    offsets: impl ExactSizeIterator<Item = Option<usize>>,
) -> Vec<Option<Place>> {
    let mut places = vec![None; offsets.len()];
    let mut sorted: Vec<(usize, usize)> =
        offsets.enumerate().filter_map(|(index, offset)| Some((offset?, index))).collect();
    sorted.sort_unstable();
    let has_returns = memchr(b'\r', source.as_bytes()).is_some();
    let traits = Traits { is_ascii: source.is_ascii(), has_returns };
    let (mut reached, mut place) = (0, Place::START);
    for (offset, index) in sorted {
        if let Some(between) = source.get(reached..offset) {
            (reached, place) = (offset, place.after(between, traits));
            places[index] = Some(place);
        }
    }
    places
}

/// The inverse of [`locate`]: the offset of each of these places that the source has.
pub(crate) fn offsets_of(source: &str, mut places: Vec<Place>) -> HashMap<Place, usize> {
    places.sort_unstable();
    let (mut wanted, mut offsets) = (places.into_iter().peekable(), HashMap::new());
    let mut place = Place::START;
    for (offset, sign) in source.char_indices() {
        while let Some(next) = wanted.next_if(|next| *next <= place) {
            offsets.extend((next == place).then_some((place, offset)));
        }
        let ends_line = sign == '\n' || sign == '\r' && !source[offset + 1..].starts_with('\n');
        place = if ends_line {
            Place { line: place.line + 1, col: 1 }
        } else {
            Place { col: place.col + 1, ..place }
        };
    }
    offsets
}
