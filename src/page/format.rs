//! The kinds of document that can be read, and how to tell one from a media type or a file name.

use serde::{Deserialize, Serialize};

/// A kind of document besides HTML that a crawl can be asked to read.
#[derive(
    Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum DocumentKind {
    /// PDF, which needs Poppler's tools
    Pdf,
    /// GitHub's Markdown, and MDX
    #[value(alias = "md")]
    Markdown,
}

/// How a document's bytes are to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Html,
    Xhtml,
    Css,
    Markdown,
    Pdf,
}

/// Each format, with its media type and its file extensions.
const FORMATS: [(Format, &str, &[&str]); 5] = [
    (Format::Html, "text/html", &["html", "htm"]),
    (Format::Xhtml, "application/xhtml+xml", &["xhtml"]),
    (Format::Css, "text/css", &["css"]),
    (Format::Markdown, "text/markdown", &["md", "markdown", "mdx"]),
    (Format::Pdf, "application/pdf", &["pdf"]),
];

/// What servers call a Markdown or PDF file when they do not know its extension.
const VAGUE_TYPES: [&str; 6] = [
    "text/plain",
    "text/mdx",
    "text/x-markdown",
    "application/octet-stream",
    "binary/octet-stream",
    "application/x-pdf",
];

impl Format {
    /// The format that a `Content-Type` header announces.
    pub(crate) fn of_content_type(content_type: &str) -> Option<Self> {
        let announced = media_type(content_type);
        FORMATS.iter().find(|(_, media_type, _)| *media_type == announced).map(|it| it.0)
    }

    pub(crate) fn of_file_name(name: &str) -> Option<Self> {
        let (_, extension) = name.rsplit_once('.')?;
        let is_among = |known: &[&str]| known.iter().any(|it| it.eq_ignore_ascii_case(extension));
        FORMATS.iter().find(|(_, _, extensions)| is_among(extensions)).map(|it| it.0)
    }

    /// The format of a server's response for `path`. Without a stated type the extension decides,
    /// and a path without one is a page.
    pub(crate) fn of_response(content_type: &str, path: &str) -> Option<Self> {
        let file_name = path.rsplit('/').next().unwrap_or_default();
        match content_type {
            "" if file_name.contains('.') => Self::of_file_name(file_name),
            "" => Some(Self::Html),
            vague if VAGUE_TYPES.contains(&vague) => {
                Self::of_file_name(file_name).filter(|it| it.document_kind().is_some())
            }
            stated => Self::of_content_type(stated),
        }
    }

    pub(crate) fn media_type(self) -> &'static str {
        FORMATS.iter().find(|it| it.0 == self).map_or("", |it| it.1)
    }

    pub(crate) fn is_html(self) -> bool {
        matches!(self, Self::Html | Self::Xhtml)
    }

    /// Whether a document of this format is indexed as a page by a crawl with this `--read`.
    pub(crate) fn is_page(self, read: &[DocumentKind]) -> bool {
        self.is_html() || self.document_kind().is_some_and(|kind| read.contains(&kind))
    }

    /// The flag without which a document of this format is no page.
    pub(crate) fn flag(self) -> Option<&'static str> {
        self.document_kind().map(|kind| match kind {
            DocumentKind::Markdown => "--read markdown",
            DocumentKind::Pdf => "--read pdf",
        })
    }

    fn document_kind(self) -> Option<DocumentKind> {
        match self {
            Self::Markdown => Some(DocumentKind::Markdown),
            Self::Pdf => Some(DocumentKind::Pdf),
            Self::Html | Self::Xhtml | Self::Css => None,
        }
    }
}

/// Whether a Markdown file of this name is MDX.
pub(crate) fn is_mdx(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case("mdx"))
}

/// The media type of a `Content-Type` header, in lower case and without parameters.
pub(crate) fn media_type(content_type: &str) -> String {
    content_type.trim().split([';', ',', ' ', '\t']).next().unwrap_or_default().to_ascii_lowercase()
}
