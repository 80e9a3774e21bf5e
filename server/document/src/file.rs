//! Replaces a file's bytes so that it is whole at every moment.

use std::io::{self, Write};
use std::path::Path;
use std::{fs, io::ErrorKind};

/// Writes `new` in place of `old`, through any symbolic link and with the same permissions.
pub fn replace(path: &Path, old: &[u8], new: &[u8]) -> io::Result<()> {
    let path = fs::canonicalize(path)?;
    let metadata = fs::metadata(&path)?;
    if metadata.permissions().readonly() {
        return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
    }
    let mut draft = tempfile::Builder::new().prefix(".medrule-").tempfile_in(path.parent().unwrap_or(&path))?;
    draft.write_all(new)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        // Only root may give a file away; anyone else keeps at least its group where they can.
        let _ = fchown(draft.as_file(), Some(metadata.uid()), None);
        let _ = fchown(draft.as_file(), None, Some(metadata.gid()));
    }
    draft.as_file().set_permissions(metadata.permissions())?;
    draft.as_file().sync_all()?;
    if fs::read(&path)? != old {
        return Err(io::Error::other("it changed while it was being checked"));
    }
    draft.persist(&path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_that_changed_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.note");
        std::fs::write(&path, "newer").unwrap();
        assert!(super::replace(&path, b"older", b"fixed").unwrap_err().to_string().contains("changed"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "newer");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
