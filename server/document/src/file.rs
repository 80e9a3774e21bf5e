//! Replaces a file's bytes so that it is whole at every moment.

use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::{fs, io::ErrorKind};

use flate2::Compression;
use flate2::write::GzEncoder;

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
