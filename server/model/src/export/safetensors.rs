//! Reads one tensor at a time from safetensors files, so that a model is never in memory whole.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use serde::Deserialize;

use crate::{Error, Result};

#[derive(Deserialize)]
struct Entry {
    dtype: String,
    shape: Vec<usize>,
    data_offsets: (u64, u64),
}

struct Shard {
    path: PathBuf,
    data_start: u64,
    entries: HashMap<String, Entry>,
}

pub(super) struct Weights {
    folder: PathBuf,
    shards: Vec<Shard>,
}

impl Weights {
    pub fn open(folder: &Path) -> Result<Self> {
        let paths = fs::read_dir(folder).map_err(Error::io(folder))?.flatten().map(|entry| entry.path());
        let shards = paths
            .filter(|path| path.extension().is_some_and(|extension| extension == "safetensors"))
            .map(|path| Shard::open(&path).map_err(|cause| Error::broken(&path, cause)))
            .collect::<Result<_>>()?;
        Ok(Self { folder: folder.to_owned(), shards })
    }

    pub fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let found = self.shards.iter().find_map(|shard| Some((shard, shard.entries.get(name)?)));
        let (shard, entry) = found.ok_or_else(|| Error::broken(&self.folder, format!("no weights for {name}")))?;
        let broken = |cause: String| Error::broken(&shard.path, format!("{name}: {cause}"));
        if entry.shape != shape {
            return Err(broken(format!("its shape is {:?} where config.json implies {shape:?}", entry.shape)));
        }
        let bytes = shard.read(entry).map_err(|cause| broken(cause.to_string()))?;
        let values: Vec<f32> = match entry.dtype.as_str() {
            "BF16" => bytes.as_chunks().0.iter().map(|&value| bf16::from_le_bytes(value).to_f32()).collect(),
            "F16" => bytes.as_chunks().0.iter().map(|&value| f16::from_le_bytes(value).to_f32()).collect(),
            "F32" => bytes.as_chunks().0.iter().map(|&value| f32::from_le_bytes(value)).collect(),
            other => return Err(Error::unsupported(&shard.path, format!("{name} has the type {other}"))),
        };
        if Some(values.len()) != shape.iter().try_fold(1usize, |size, &side| size.checked_mul(side)) {
            return Err(broken("its data is cut short".into()));
        }
        Ok(values)
    }
}

impl Shard {
    fn open(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut length = [0; 8];
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        let mut header: serde_json::Map<_, _> = serde_json::from_reader(io::BufReader::new(file.take(length)))?;
        header.remove("__metadata__");
        let entries = serde_json::from_value(header.into())?;
        Ok(Self { path: path.to_owned(), data_start: length.saturating_add(8), entries })
    }

    fn read(&self, entry: &Entry) -> io::Result<Vec<u8>> {
        let (start, end) = entry.data_offsets;
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.data_start.saturating_add(start)))?;
        let mut bytes = Vec::new();
        file.take(end.saturating_sub(start)).read_to_end(&mut bytes)?;
        Ok(bytes)
    }
}
