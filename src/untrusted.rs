//! Care for files that may have come with a stranger's repository: such a file can be endless, or
//! a symbolic link to a secret.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use bytesize::ByteSize;

/// Reads a regular file of at most `max_bytes`.
pub(crate) fn read_file(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    // Before it is opened, since opening a pipe waits for a writer.
    if !fs::metadata(path)?.is_file() {
        return Err(io::Error::other("it is a folder, a device or a pipe; name a regular file"));
    }
    read_stream(File::open(path)?, max_bytes)
}

/// Reads a regular file of at most `max_bytes` as text.
pub(crate) fn read_text(path: &Path, max_bytes: u64) -> io::Result<String> {
    decode(&read_file(path, max_bytes)?)
}

/// The text of a small file, which may begin with a byte-order mark.
pub(crate) fn decode(bytes: &[u8]) -> io::Result<String> {
    match encoding_rs::UTF_8.decode(bytes) {
        // To SQLite a lone CR ends no comment.
        (text, _, false) if !text.contains('\n') => Ok(text.replace('\r', "\n")),
        (text, _, false) => Ok(text.into_owned()),
        _ => Err(io::Error::other("it is not UTF-8 text; save it as UTF-8")),
    }
}

/// Reads a stream that ends within `max_bytes`.
pub(crate) fn read_stream(stream: impl Read, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if stream.take(max_bytes + 1).read_to_end(&mut bytes)? as u64 > max_bytes {
        let limit = ByteSize(max_bytes).display().si();
        let problem = format!("it is larger than {limit}, the limit for such a file; shorten it");
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, problem));
    }
    Ok(bytes)
}

/// Whether `folder.join(path)` is inside the folder once symbolic links are resolved. It need not
/// exist yet.
///
/// CI jobs keep their tokens in hidden files of the checkout. So `.git` counts as outside, and so
/// does a hidden file or folder that `path` reaches only through a link.
pub(crate) fn stays_inside(folder: &Path, path: &Path) -> bool {
    let folder = Path::new(".").join(folder);
    let (Some(real_folder), Some(real)) = (real_path(&folder), real_path(&folder.join(path)))
    else {
        return false;
    };
    let is_allowed = |name: &std::ffi::OsStr| {
        let is_written = || path.iter().any(|part| part == name);
        !is_hidden(name.as_encoded_bytes()) || (!name.eq_ignore_ascii_case(".git") && is_written())
    };
    real.strip_prefix(real_folder).is_ok_and(|inside| inside.iter().all(is_allowed))
}

/// Whether the folder or file that a stored crawl names is in the current folder, or in that of the
/// crawl's own file. A stored one is a path, and never a `file:` address.
pub(crate) fn is_near_crawl(source: &str, db: &Path) -> bool {
    let folders = [Path::new("."), db.parent().unwrap_or(Path::new("."))];
    // A relative path starts from the current folder, whichever one it is judged against.
    let is_inside = |path: PathBuf| folders.iter().any(|folder| stays_inside(folder, &path));
    !source.contains("://") && std::path::absolute(source).is_ok_and(is_inside)
}

/// Whether a path names something in the current folder, but a symbolic link takes it elsewhere.
pub(crate) fn is_diverted(path: &Path) -> bool {
    // An absolute path may name it too, unless it is the root, which holds everything.
    let here = Path::new(".").canonicalize().ok().filter(|here| here.parent().is_some());
    let folder =
        path.ancestors().filter(|it| here.is_some() && it.canonicalize().ok() == here).last();
    let inside = folder.filter(|_| path.is_absolute()).and_then(|it| path.strip_prefix(it).ok());
    let path = inside.unwrap_or(path);
    let goes_down = |part| matches!(part, Component::Normal(_) | Component::CurDir);
    path.components().all(goes_down)
        && path.ancestors().any(Path::is_symlink)
        && !stays_inside(Path::new("."), path)
}

/// Whether a file or folder of this name is hidden. `..` counts too.
pub(crate) fn is_hidden(name: &[u8]) -> bool {
    name.starts_with(b".") && name != b"."
}

/// The path without symbolic links. `None` if it goes through a link that leads nowhere.
fn real_path(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let climbs = rest.components().any(|part| part == Component::ParentDir);
    Some(existing.canonicalize().ok()?.join(rest)).filter(|_| !climbs)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_path_leaves_its_folder_by_climbing_by_a_link_or_into_a_hidden_file() {
        let top = tempfile::tempdir().unwrap();
        let repo = top.path().join("repo");
        for folder in ["docs", ".git", ".vitepress/dist"] {
            fs::create_dir_all(repo.join(folder)).unwrap();
        }
        for (link, target) in
            [("alias", "docs"), ("up", ".."), ("peek", ".vitepress"), ("nowhere", "../missing")]
        {
            std::os::unix::fs::symlink(target, repo.join(link)).unwrap();
        }
        for path in [".", "docs/new", "alias/new", ".vitepress/dist", "../repo/docs", "up/repo"] {
            assert!(stays_inside(&repo, Path::new(path)), "{path}");
        }
        for path in ["..", "/etc", "up/new", "new/../../x", ".git/config", "peek/dist", "nowhere"] {
            assert!(!stays_inside(&repo, Path::new(path)), "{path}");
        }
    }
}
