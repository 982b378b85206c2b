//! Turns the names in a plan into the audits to run.

use std::path::Path;

use super::confined::Confinement;
use super::plan::Use;
use super::{Audit, Gap, Plan};
use crate::Error;
use crate::site::SiteKind;
use crate::sort::IndirectSort;

/// What `check` runs when no audit is named.
pub(crate) const DEFAULT_AUDITS: [&str; 2] = ["broken-links", "broken-anchors"];
/// What it runs on a list, whose links are not followed.
pub(crate) const LISTED: &str = "listed";
/// What it adds if the plan names an older version of the site.
pub(super) const LOST_ADDRESSES: &str = "lost-addresses";
/// The name that stands for every built-in audit.
pub(crate) const ALL: &str = "all";

/// Whether a name is that of a user's own audit.
pub(crate) fn is_file_name(name: &str) -> bool {
    name.to_lowercase().ends_with(".sql")
}

/// Whether a plan may have this name among its audits.
pub(crate) fn is_audit_name(name: &str) -> bool {
    name == ALL || is_file_name(name) || Audit::named(name).is_ok()
}

/// The audits of a plan.
#[derive(Default)]
pub(super) struct Selection {
    /// Whether the default audits run too, since no others were named.
    pub(super) is_plain: bool,
    audits: Vec<Audit>,
    /// The user's own audits that could not be read. An overview goes on without them.
    pub(super) unread: Vec<Gap>,
    /// The ids of the audits that must run. Those that come only from `all` may be left out.
    required: Vec<String>,
    warnings: Vec<String>,
    confinement: Confinement,
}

impl Selection {
    pub(super) fn new(plan: &Plan, used_as: Use) -> Result<Self, Error> {
        let mut selection = Self { is_plain: plan.audits.is_empty(), ..Self::default() };
        let added = plan.since.as_ref().map(|_| LOST_ADDRESSES);
        for name in plan.audits.iter().map(String::as_str).chain(added) {
            let audits = selection.read(name, plan, used_as)?;
            selection.audits.extend(audits);
        }
        for name in &plan.warn {
            let audits = selection.read(name, plan, used_as)?;
            selection.warnings.extend(audits.iter().map(|audit| audit.id().to_owned()));
            selection.audits.extend(audits.into_iter().filter(|_| !plan.runs_named_audits_only));
        }
        Ok(selection)
    }

    /// The audits that one name stands for.
    fn read(&mut self, name: &str, plan: &Plan, used_as: Use) -> Result<Vec<Audit>, Error> {
        let audit = match name {
            ALL => {
                let mut all = Audit::all().to_vec();
                all.indirect_sort_by_key(|audit| {
                    (audit.severity, audit.name() != DEFAULT_AUDITS[0])
                });
                return Ok(all);
            }
            _ if is_file_name(name) => {
                let is_untrusted = plan.untrusted_audits.iter().any(|untrusted| untrusted == name);
                let confinement = is_untrusted.then(|| self.confinement.clone());
                match Audit::read(name) {
                    Err(error) if used_as == Use::Overview => {
                        self.unread.push(Gap::of_failed_audit(name, &error));
                        return Ok(Vec::new());
                    }
                    read => Audit { confinement, ..read? },
                }
            }
            _ => Audit::named(name)?.clone(),
        };
        self.required.push(audit.id().to_owned());
        Ok(vec![audit])
    }

    /// The audits for a crawl of this kind, each once.
    pub(super) fn audits(&self, kind: SiteKind) -> Vec<Audit> {
        let defaults: &[&str] = match kind {
            _ if !self.is_plain => &[],
            SiteKind::List => &[LISTED],
            _ => &DEFAULT_AUDITS,
        };
        let mut audits = Vec::<Audit>::new();
        for audit in defaults.iter().flat_map(|name| Audit::named(name)).chain(&self.audits) {
            if !audits.iter().any(|earlier| Path::new(earlier.name()) == audit.name()) {
                audits.push(audit.clone());
            }
        }
        audits
    }

    /// Whether it is an error that this audit cannot judge the crawl.
    pub(super) fn requires(&self, audit: &Audit) -> bool {
        (self.is_plain && DEFAULT_AUDITS.contains(&audit.name()))
            || self.required.iter().any(|id| id == audit.id())
    }

    pub(super) fn is_warning(&self, audit: &Audit) -> bool {
        self.warnings.iter().any(|id| id == audit.id())
    }
}
