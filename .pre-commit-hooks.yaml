- id: crawlite
  name: crawlite
  description: Checks the links and anchors in Markdown and MDX files. pre-commit builds crawlite with Rust.
  entry: crawlite check
  language: rust
  files: (?i)\.(md|markdown|mdx)$
  require_serial: true

- id: crawlite-system
  name: crawlite
  description: The same, with the crawlite that is on PATH.
  entry: crawlite check
  language: system
  files: (?i)\.(md|markdown|mdx)$
  require_serial: true
