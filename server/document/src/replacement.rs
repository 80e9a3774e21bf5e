//! Replaces a file's bytes so that it is whole at every moment.

use std::fs::{self, File, Metadata};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;

/// A file that is to take another's place, through any symbolic link and with the same permissions. On Linux it has no
/// name until it is complete, so a killed run leaves no part of a note behind.
pub struct Replacement {
    path: PathBuf,
    file: AtomicWriteFile,
}

impl Replacement {
    pub fn of(path: &Path) -> io::Result<Self> {
        let path = fs::canonicalize(path)?;
        if fs::metadata(&path)?.permissions().readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        Ok(Self { file: AtomicWriteFile::open(&path)?, path })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// `opened` is what the old file was when it was read.
    pub fn commit(self, opened: &Metadata) -> io::Result<()> {
        // Only root may give a file away; anyone else keeps at least its group where they can.
        #[cfg(unix)]
        let _ = std::os::unix::fs::fchown(self.file(), None, Some(std::os::unix::fs::MetadataExt::gid(opened)));
        // The slow step comes before the last look at the old file.
        self.file().sync_all()?;
        if stamp(&fs::metadata(&self.path)?) != stamp(opened) {
            return Err(io::Error::other("it changed while it was being checked"));
        }
        self.file.commit()
    }
}

/// Writes a file whole or not at all, whether or not there was one.
pub fn write_whole(path: &Path, bytes: &[u8]) -> io::Result<()> {
    if path.exists() && !path.is_file() {
        return fs::write(path, bytes);
    }
    let mut file = AtomicWriteFile::open(fs::canonicalize(path).as_deref().unwrap_or(path))?;
    file.write_all(bytes)?;
    file.commit()
}

/// What any write to a file changes. A program can set the time of modification back, but not that of change.
fn stamp(file: &Metadata) -> impl PartialEq + use<> {
    #[cfg(unix)]
    let change = {
        use std::os::unix::fs::MetadataExt;
        (file.ino(), file.ctime(), file.ctime_nsec())
    };
    #[cfg(not(unix))]
    let change = ();
    (file.len(), file.modified().ok(), change)
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_file_that_changed_is_left_alone_though_its_length_and_time_are_the_same() {
        let folder = tempfile::tempdir().unwrap();
        let [path, saved] = ["a.note", "saved"].map(|name| folder.path().join(name));
        fs::write(&path, "older").unwrap();
        let (opened, replacement) = (path.metadata().unwrap(), Replacement::of(&path).unwrap());
        fs::write(&saved, "newer").unwrap();
        File::open(&saved).unwrap().set_modified(opened.modified().unwrap()).unwrap();
        fs::rename(saved, &path).unwrap();
        assert!(replacement.commit(&opened).unwrap_err().to_string().contains("changed"));
        assert_eq!(fs::read_to_string(&path).unwrap(), "newer");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
