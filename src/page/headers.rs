//! What a response's headers add to its page.

use reqwest::header::{AsHeaderName, HeaderMap, LINK, REFRESH};
use xxhash_rust::xxh3::xxh3_64;

use super::limits::{Budget, TooComplex};
use super::reader::Head;
use super::references::{Reference, References};
use super::syntax::{self, Robots};
use super::{Kind, Selectors};

/// The parts of a response's headers that change its page's rows.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Headers {
    /// Its seconds and its address.
    refresh: Option<(u32, String)>,
    canonicals: Vec<String>,
    /// The language code and the address of each translation.
    translations: Vec<(String, String)>,
    robots: Robots,
    /// The name and value of each header that `--extract` asks for.
    pub(super) fields: Vec<(String, String)>,
}

impl Headers {
    pub(crate) fn read(all: &HeaderMap, selectors: &Selectors) -> Self {
        let mut headers = Self::default();
        for refresh in values(all, REFRESH).iter().take(1) {
            headers.refresh = syntax::refresh(refresh).map(|(delay, to)| (delay, to.to_owned()));
        }
        for link in values(all, LINK) {
            let canonicals = syntax::link_header(&link, "canonical");
            headers.canonicals.extend(canonicals.map(|(address, _)| address.to_owned()));
            for (address, code) in syntax::link_header(&link, "alternate") {
                headers.translations.extend(code.map(|code| (code.to_owned(), address.to_owned())));
            }
        }
        for directives in values(all, "x-robots-tag") {
            headers.robots.add(Robots::ALL, &directives);
        }
        for (field, header) in selectors.headers() {
            headers.fields.extend(values(all, header).into_iter().map(|it| (field.clone(), it)));
        }
        headers
    }

    /// A hash that is 0 if the headers say nothing, as for a file.
    pub(crate) fn digest(&self) -> u64 {
        if *self == Self::default() { 0 } else { xxh3_64(format!("{self:?}").as_bytes()) }
    }

    pub(super) fn add_to(
        &self,
        references: &mut References,
        head: &mut Head,
        budget: &Budget,
    ) -> Result<(), TooComplex> {
        head.robots.merge(self.robots);
        if let Some((delay, target)) = &self.refresh {
            head.refresh_delay.get_or_insert(*delay);
            references.add(target, Reference::new(Kind::Refresh, None), budget)?;
        }
        for canonical in &self.canonicals {
            references.add(canonical, Reference::new(Kind::Canonical, None), budget)?;
        }
        for (code, address) in &self.translations {
            head.add_translation(code, address, None);
            references.add(address, Reference::new(Kind::Alternate, None), budget)?;
        }
        Ok(())
    }
}

fn values(headers: &HeaderMap, name: impl AsHeaderName) -> Vec<String> {
    let values = headers.get_all(name).into_iter();
    values.map(|value| String::from_utf8_lossy(value.as_bytes()).trim().to_owned()).collect()
}
