//! The addresses of the views: the one that was asked for, and those that a page links to.

use url::form_urlencoded;

/// A view's path and parameters.
pub(in crate::web) struct Location {
    pub(in crate::web) path: String,
    parameters: Vec<(String, String)>,
}

impl Location {
    /// `parameters` is a query string, or the body of a form.
    pub(in crate::web) fn new(path: &str, parameters: &[u8]) -> Self {
        // A browser sends each line break of a form as CR LF, even inside an SQL string.
        let pair = |(name, value): (String, String)| match name.as_str() {
            "q" => (name, value.replace("\r\n", "\n")),
            _ => (name, value),
        };
        let parameters = form_urlencoded::parse(parameters).into_owned().map(pair).collect();
        Self { path: path.to_owned(), parameters }
    }

    /// A parameter, or nothing if it is absent.
    pub(in crate::web) fn get(&self, name: &str) -> &str {
        self.parameters.iter().find(|(key, _)| key == name).map_or("", |(_, value)| value)
    }

    /// This address with one parameter changed.
    pub(in crate::web) fn with(&self, name: &str, value: &str) -> String {
        let pairs = self.parameters.iter().map(|(key, value)| (key.as_str(), value.as_str()));
        let others = pairs.filter(|(key, _)| *key != name);
        href(&self.path, &others.chain([(name, value)]).collect::<Vec<_>>())
    }
}

/// The address of a view. Empty parameters are left out.
pub(in crate::web) fn href(path: &str, parameters: &[(&str, &str)]) -> String {
    let given = parameters.iter().filter(|(_, value)| !value.is_empty());
    let query = form_urlencoded::Serializer::new(String::new()).extend_pairs(given).finish();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{query}") }
}
