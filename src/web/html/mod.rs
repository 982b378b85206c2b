//! The parts that pages are made of. `maud` escapes all text, and only [`Links`] turns a crawled
//! address into a link.

mod address;
mod direction;
pub(super) mod layout;
mod links;
mod location;
pub(super) mod paging;
mod parts;
pub(super) mod rows;
mod text;
mod written;

pub(super) use address::{address, cell_text, message, readable, title_or_address};
pub(super) use direction::{left_to_right, left_to_right_label};
pub(super) use links::Links;
pub(super) use location::{Location, href};
pub(super) use parts::{day, empty, moment, no_pages, tile};
pub(super) use text::{capitalised, sentence, shortened, status_name, text};
pub(super) use written::Written;
