//! The kinds of document that can be read, and how to tell one from a media type or a file name.

/// How a document's bytes are to be read.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    Html,
    Xhtml,
    Css,
}

/// Each format, with its media type and its file extensions.
const FORMATS: [(Format, &str, &[&str]); 3] = [
    (Format::Html, "text/html", &["html", "htm"]),
    (Format::Xhtml, "application/xhtml+xml", &["xhtml"]),
    (Format::Css, "text/css", &["css"]),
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

    /// The format of a server's answer for `path`. Without a stated type the extension decides,
    /// and a path without one is a page.
    pub(crate) fn of_response(content_type: &str, path: &str) -> Option<Self> {
        let file_name = path.rsplit('/').next().unwrap_or_default();
        match content_type {
            "" if file_name.contains('.') => Self::of_file_name(file_name),
            "" => Some(Self::Html),
            stated => Self::of_content_type(stated),
        }
    }

    pub(crate) fn media_type(self) -> &'static str {
        FORMATS.iter().find(|it| it.0 == self).map_or("", |it| it.1)
    }

    /// Whether a document of this format is indexed as a page.
    pub(crate) fn is_page(self) -> bool {
        self != Self::Css
    }
}

/// The media type of a `Content-Type` header, in lower case and without parameters.
pub(crate) fn media_type(content_type: &str) -> String {
    content_type.split([';', ',']).next().unwrap_or_default().trim().to_ascii_lowercase()
}
