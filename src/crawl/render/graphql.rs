//! Tells the one kind of POST that is sent: a GraphQL query, which by its protocol only reads.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

static QUERY_START: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?-u)^(?:\s|#(?u:.)*\n)*(?:\{|(?:query|fragment)\b)").expect("a valid pattern")
});
/// A field of such a name is taken for an operation too, which errs on the safe side.
static OTHER_OPERATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(?-u)\b(?:mutation|subscription)\b").expect("a valid pattern"));

/// Whether a request's body is a query, or a batch of nothing but queries.
pub(super) fn is_query(body: &str) -> bool {
    let only_reads = |operation: &Value| {
        let text = operation["query"].as_str().unwrap_or_default();
        QUERY_START.is_match(text) && !OTHER_OPERATION.is_match(text)
    };
    match serde_json::from_str(body) {
        Ok(Value::Array(batch)) => !batch.is_empty() && batch.iter().all(only_reads),
        Ok(operation) => only_reads(&operation),
        Err(_) => false,
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_body_that_cannot_change_anything_is_a_query() {
        for (body, expected) in [
            (r#"{"query": "{ posts { title } }"}"#, true),
            (r##"[{"query": "# all\nquery Posts { id }", "variables": {}}]"##, true),
            (r#"{"query": "query A { id } mutation B { delete }"}"#, false),
            (r#"[{"query": "{ id }"}, {"query": "mutation { delete }"}]"#, false),
            (r#"{"query": "walrus"}"#, false),
            ("[]", false),
            ("a=1", false),
        ] {
            assert_eq!(super::is_query(body), expected, "{body}");
        }
    }
}
