//! Where models and the runtime are kept, and which models can be pulled.

use std::env;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use crate::{Device, Error, Result};

/// The models that [`crate::pull`] knows, smallest first.
pub const MODELS: [&str; 3] = ["SmolLM2-135M-Instruct", "SmolLM2-360M-Instruct", "SmolLM2-1.7B-Instruct"];
pub const DEFAULT_MODEL: &str = MODELS[1];
pub(crate) const PUBLISHER: &str = "HuggingFaceTB";

/// Finds a model by its full name or a short one (`135m`, `smollm2-135m`), in any case.
pub(crate) fn known_model(name: &str) -> Result<&'static str> {
    fn size(name: &str) -> String {
        let name = name.to_lowercase();
        let name = name.trim_start_matches("huggingfacetb/").trim_start_matches("smollm2-");
        name.trim_end_matches("-instruct").to_owned()
    }
    MODELS.into_iter().find(|model| size(model) == size(name)).ok_or_else(|| Error::UnknownModel { name: name.into() })
}

#[derive(Clone, Debug)]
pub struct Cache {
    root: PathBuf,
}

impl Cache {
    pub fn at(root: impl Into<PathBuf>) -> Self {
        Self { root: root.into() }
    }

    /// `MEDRULE_CACHE_DIR`, or else `medrule` in the platform's cache folder.
    pub fn from_env() -> Result<Self> {
        let platform = || {
            if cfg!(windows) {
                path_from_env("LOCALAPPDATA")
            } else {
                let in_home = if cfg!(target_os = "macos") { "Library/Caches" } else { ".cache" };
                path_from_env("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(in_home)))
            }
        };
        let root = path_from_env("MEDRULE_CACHE_DIR").or_else(|| Some(platform()?.join("medrule")));
        root.map(Self::at).ok_or(Error::NoCacheFolder)
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder of a known model, whether or not it has been pulled.
    pub fn model(&self, name: &str) -> Result<PathBuf> {
        Ok(self.root.join("models").join(known_model(name)?))
    }

    /// Whether a pull of any model has begun.
    pub fn has_model(&self) -> bool {
        MODELS.iter().any(|name| self.model(name).is_ok_and(|folder| folder.exists()))
    }

    pub(crate) fn runtime(&self, device: Device) -> PathBuf {
        self.root.join("runtime").join(if device == Device::Cuda { "cuda" } else { "cpu" })
    }
}

pub(crate) fn path_from_env(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// Waits until no other process or thread does `job` in `folder`. Dropping the file ends the turn.
pub(crate) fn lock(folder: &Path, job: &str) -> Result<File> {
    fs::create_dir_all(folder).map_err(Error::io(folder))?;
    let path = folder.join(format!(".{job}.lock"));
    File::create(&path).and_then(|file| file.lock().map(|()| file)).map_err(Error::io(&path))
}
