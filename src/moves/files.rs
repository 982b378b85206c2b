//! Finds the successor of a linked file. Its bytes are not stored, so its name, its size and the
//! text of a link to it are all the evidence.

use hashbrown::HashMap;

use super::inventory::LinkedFile;
use super::pairing::Successor;
use crate::site::Address;

/// Smaller files often have one size, as checksums and signatures do.
const MIN_TELLING_BYTES: i64 = 4096;

/// What two files may have in common.
#[derive(PartialEq, Eq, Hash)]
enum Likeness<'a> {
    NameAndSize(String, i64),
    LinkTextAndSize(&'a str, i64),
    Name(String),
}

/// The strongest first. A name alone is not sure: `2024/report.pdf` is not `2025/report.pdf`.
fn likenesses(file: &LinkedFile) -> impl Iterator<Item = Likeness<'_>> {
    let name = file.name();
    let size = file.bytes.filter(|&bytes| bytes > 0);
    let text = Some(file.text.as_str()).filter(|text| !text.is_empty());
    let by_name = size.map(|size| Likeness::NameAndSize(name.clone(), size));
    let by_text = text.zip(size).map(|(text, size)| Likeness::LinkTextAndSize(text, size));
    [by_name, by_text, Some(Likeness::Name(name))].into_iter().flatten()
}

/// The successor of each old file among the files at addresses that the old site did not have.
pub(super) fn successors(old: &[&LinkedFile], added: &[LinkedFile]) -> Vec<Option<Successor>> {
    let mut alike = HashMap::<_, (usize, Vec<usize>)>::new();
    for likeness in old.iter().flat_map(|file| likenesses(file)) {
        alike.entry(likeness).or_default().0 += 1;
    }
    for (position, file) in added.iter().enumerate() {
        likenesses(file).for_each(|likeness| alike.entry(likeness).or_default().1.push(position));
    }
    let by = |file: &LinkedFile, likeness: Likeness<'_>| {
        let (old_count, positions) = &alike[&likeness];
        let position = *positions.first()?;
        let without_digits =
            |file: &LinkedFile| Address::of(&file.address).path().replace(char::is_numeric, "");
        let is_telling = match likeness {
            Likeness::NameAndSize(_, size) => {
                size >= MIN_TELLING_BYTES
                    || without_digits(file) != without_digits(&added[position])
            }
            Likeness::LinkTextAndSize(_, size) => size >= MIN_TELLING_BYTES,
            Likeness::Name(_) => false,
        };
        let is_sure = is_telling && (*old_count, positions.len()) == (1, 1);
        Some(Successor { position, is_sure, text_survives: is_sure })
    };
    old.iter().map(|file| likenesses(file).find_map(|likeness| by(file, likeness))).collect()
}
