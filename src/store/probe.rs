//! What `--probe-404` got.

use super::Writer;

/// The site's response for an address that cannot exist.
pub(crate) struct Probe {
    pub(crate) url: String,
    /// After redirects. `None` if the request failed or was not allowed.
    pub(crate) status: Option<u16>,
    /// Of a page that came with a good status: its title with its first heading, and its main text.
    pub(crate) label_and_text: Option<(String, String)>,
}

impl Writer {
    /// Replaces the stored probe.
    pub(crate) fn put_probe(&self, probe: Option<Probe>) -> rusqlite::Result<()> {
        self.connection().execute("DELETE FROM _probes", [])?;
        let Some(Probe { url, status, label_and_text }) = probe else { return Ok(()) };
        let (label, text) = label_and_text.unzip();
        let statement = "INSERT INTO _probes VALUES (?, ?, ?, ?)";
        self.connection().execute(statement, (url, status, label, text)).map(drop)
    }
}
