//! The rules that drop findings. Each counts what it drops, so that none hides anything unseen.

use hashbrown::HashSet;
use regex::Regex;

use super::finding::Fault;
use super::header::id_of;
use super::{Audit, Plan};
use crate::Error;
use crate::counts::counted;
use crate::options::patterns;

/// A rule that drops the faults which match all of its parts.
#[derive(Debug, Clone, Default)]
pub(super) struct IgnoreRule {
    pub(super) target: Option<Regex>,
    pub(super) page: Option<Regex>,
    pub(super) audit: Option<String>,
    /// Its flag, or its `file:line` and reason.
    pub(super) label: String,
}

impl IgnoreRule {
    fn matches(&self, audit: &Audit, Fault { target, via, linking_page }: Fault<'_>) -> bool {
        let has_target = |pattern: &Regex| {
            pattern.is_match(target) || via.is_some_and(|via| pattern.is_match(via))
        };
        self.audit.as_ref().is_none_or(|name| id_of(name) == audit.id())
            && self.target.as_ref().is_none_or(has_target)
            && self
                .page
                .as_ref()
                .is_none_or(|pattern| pattern.is_match(linking_page.unwrap_or(target)))
    }
}

/// A plan's rules, each with the audits and targets of the findings that it has dropped.
pub(super) struct IgnoreRules(Vec<(IgnoreRule, HashSet<[String; 2]>)>);

impl IgnoreRules {
    pub(super) fn new(plan: &Plan) -> Result<Self, Error> {
        let mut rules = Vec::new();
        for pattern in patterns("--ignore-target", &plan.ignore_target)? {
            let label = format!("--ignore-target '{pattern}'");
            rules.push(IgnoreRule { target: Some(pattern), label, ..IgnoreRule::default() });
        }
        for pattern in patterns("--ignore-page", &plan.ignore_page)? {
            let label = format!("--ignore-page '{pattern}'");
            rules.push(IgnoreRule { page: Some(pattern), label, ..IgnoreRule::default() });
        }
        rules.extend(plan.ignore_rules.iter().cloned());
        Ok(Self(rules.into_iter().map(|rule| (rule, HashSet::new())).collect()))
    }

    pub(super) fn matches(&self, audit: &Audit, fault: Fault<'_>) -> bool {
        self.0.iter().any(|(rule, _)| rule.matches(audit, fault))
    }

    /// Like [`Self::matches`], and the first rule that matches counts the finding.
    pub(super) fn drops(&mut self, audit: &Audit, fault: Fault<'_>) -> bool {
        let first = self.0.iter_mut().find(|(rule, _)| rule.matches(audit, fault));
        first
            .map(|(_, dropped)| dropped.insert([audit.name(), fault.target].map(String::from)))
            .is_some()
    }

    /// A line for each rule that says what it has dropped.
    pub(super) fn tally(&self) -> impl Iterator<Item = String> {
        self.0.iter().map(|(rule, dropped)| match dropped.len() {
            0 => format!("Ignored: {} dropped nothing", rule.label),
            count => format!("Ignored: {} dropped {}", rule.label, counted(count, "finding")),
        })
    }
}
