//! Replaces a file's bytes so that it is whole at every moment.

use std::fs::{self, File, Metadata};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::write::GzEncoder;
use tempfile::NamedTempFile;

use crate::encoding::Storage;

/// The new bytes of a file, written piece by piece and stored as the old ones were.
pub struct Draft<W: Write> {
    storage: Storage,
    writer: Writer<BufWriter<W>>,
}

enum Writer<W: Write> {
    Plain(W),
    Gzip(GzEncoder<W>),
}

impl<W: Write> Draft<W> {
    pub fn new(target: W, storage: Storage) -> io::Result<Self> {
        let target = BufWriter::new(target);
        let writer = match storage.is_gzipped {
            true => Writer::Gzip(GzEncoder::new(target, Compression::default())),
            false => Writer::Plain(target),
        };
        let mut draft = Self { storage, writer };
        draft.write(storage.byte_order_mark())?;
        Ok(draft)
    }

    pub fn write(&mut self, pieces: &[u8]) -> io::Result<()> {
        let bytes = self.storage.encode(pieces);
        match &mut self.writer {
            Writer::Plain(writer) => writer.write_all(&bytes),
            Writer::Gzip(writer) => writer.write_all(&bytes),
        }
    }

    pub fn finish(self) -> io::Result<W> {
        let buffered = match self.writer {
            Writer::Plain(writer) => writer,
            Writer::Gzip(writer) => writer.finish()?,
        };
        Ok(buffered.into_inner()?)
    }
}

/// A file that is to take another's place, through any symbolic link and with the same permissions.
pub struct Replacement {
    path: PathBuf,
    file: NamedTempFile,
}

impl Replacement {
    pub fn of(path: &Path) -> io::Result<Self> {
        let path = fs::canonicalize(path)?;
        if fs::metadata(&path)?.permissions().readonly() {
            return Err(io::Error::new(ErrorKind::PermissionDenied, "it is read-only"));
        }
        let file = tempfile::Builder::new().prefix(".medrule-").tempfile_in(path.parent().unwrap_or(&path))?;
        Ok(Self { path, file })
    }

    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// `opened` is what the old file was when it was read.
    pub fn commit(self, opened: &Metadata) -> io::Result<()> {
        #[cfg(unix)]
        {
            use std::os::unix::fs::{MetadataExt, fchown};
            // Only root may give a file away; anyone else keeps at least its group where they can.
            let _ = fchown(self.file(), Some(opened.uid()), None);
            let _ = fchown(self.file(), None, Some(opened.gid()));
        }
        self.file().set_permissions(opened.permissions())?;
        self.file().sync_all()?;
        let now = fs::metadata(&self.path)?;
        if (now.len(), now.modified().ok()) != (opened.len(), opened.modified().ok()) {
            return Err(io::Error::other("it changed while it was being checked"));
        }
        self.file.persist(&self.path)?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_file_that_changed_is_left_alone() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.note");
        std::fs::write(&path, "older").unwrap();
        let (opened, replacement) = (path.metadata().unwrap(), super::Replacement::of(&path).unwrap());
        std::fs::write(&path, "the newer").unwrap();
        assert!(replacement.commit(&opened).unwrap_err().to_string().contains("changed"));
        assert_eq!(std::fs::read_to_string(&path).unwrap(), "the newer");
        assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
    }
}
