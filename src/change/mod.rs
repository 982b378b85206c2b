//! What counts as a change between two versions of a site. `diff`, `report changes` and the history
//! all ask here. It does no I/O: the store reads the two versions as the types of `state.rs`.

mod addresses;
mod excerpt;
mod keys;
mod pages;
mod state;
mod tokens;

pub(crate) use self::addresses::Comparer;
pub(crate) use self::keys::Keys;
pub(crate) use self::state::{AddressState, Landing, Link, PageState, Role, WholePage};

/// One way in which a page, a linked file or an address of a list differs.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Difference {
    /// As the new crawl has it, or as the old one does if it is no page of the new.
    pub url: String,
    /// How it differs.
    pub change: Change,
}

/// How an address differs.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Change {
    /// Only the new crawl has it.
    Added,
    /// Only the old crawl has it.
    Removed,
    /// A field's name, and its value before and after.
    Changed(String, [Option<String>; 2]),
}

impl Change {
    /// `added`, `removed` or `changed`.
    pub fn as_str(&self) -> &'static str {
        match self {
            Self::Added => "added",
            Self::Removed => "removed",
            Self::Changed(..) => "changed",
        }
    }

    /// `None` if the values are equal.
    fn of(field: &str, values: [Option<String>; 2]) -> Option<Self> {
        (values[0] != values[1]).then(|| Self::Changed(field.to_owned(), values))
    }
}

impl Difference {
    /// Its `Url`, `Change`, `Field`, `Before` and `After`.
    pub(crate) fn cells(&self) -> [Option<&str>; 5] {
        let (field, [before, after]) = match &self.change {
            Change::Changed(field, values) => (Some(field.as_str()), values),
            _ => (None, &[None, None]),
        };
        [Some(&self.url), Some(self.change.as_str()), field, before.as_deref(), after.as_deref()]
    }
}
