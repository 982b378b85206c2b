//! Findings as rows, for the formats that all commands share.

use anyhow::Result;

use super::Shown;
use crate::query::audit::{Finding, Source};
use crate::table::{RowSink, Value};

pub(super) fn write(shown: &Shown<'_>, rows: &mut dyn RowSink) -> Result<()> {
    rows.start(&["Audit", "Target", "Problem", "Fix", "Count", "Pages", "Texts"])?;
    for &(audited, findings) in shown {
        for Finding { target, problem, fix, sources, .. } in findings {
            let list = |part: fn(&Source) -> &str| {
                serde_json::to_string(&sources.iter().map(part).collect::<Vec<_>>())
            };
            let (pages, texts) = (list(|it| &it.page)?, list(|it| &it.text)?);
            let [audit, target, problem, pages, texts] =
                [audited.audit.name(), target, problem, &pages, &texts].map(Value::Text);
            let count = Value::Integer(sources.len() as i64);
            let row = [audit, target, problem, fix.as_deref().into(), count, pages, texts];
            if rows.row(&row)?.is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}
