//! The way back from a text that was made from another to the place that each piece came from.

/// Its pieces are added in the order of the text that is made.
#[derive(Default)]
pub(super) struct OffsetMap(Vec<Piece>);

struct Piece {
    made: usize,
    source: usize,
    /// Whether it was copied byte for byte. Otherwise all of it stands for the one place.
    is_copy: bool,
}

impl OffsetMap {
    /// For a text that is the source from `start` on.
    pub(super) fn of_copy_from(start: usize) -> Self {
        Self(vec![Piece { made: 0, source: start, is_copy: true }])
    }

    /// Notes that what is written from `made` on comes from `source`.
    pub(super) fn add(&mut self, made: usize, source: usize, is_copy: bool) {
        let goes_on = is_copy
            && self.0.last().is_some_and(|last| last.is_copy && self.source_of(made) == source);
        if !goes_on {
            self.0.push(Piece { made, source, is_copy });
        }
    }

    /// An offset before the first piece stays as it is.
    pub(super) fn source_of(&self, made: usize) -> usize {
        let before = self.0.partition_point(|piece| piece.made <= made);
        let offset =
            |piece: &Piece| piece.source + if piece.is_copy { made - piece.made } else { 0 };
        self.0[..before].last().map_or(made, offset)
    }
}
