//! The folder that a local deployment keeps its data in.

use std::fs::{self, DirBuilder, File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use moratus_store::random;

/// Locked for as long as it is held. The system releases the lock when the process dies.
pub struct DataDir {
    path: PathBuf,
    lock: File,
}

impl Drop for DataDir {
    /// A child that is just being started shares the descriptor, so closing it is not enough.
    fn drop(&mut self) {
        self.lock.unlock().ok();
    }
}

impl DataDir {
    pub fn open(path: &Path) -> Result<DataDir> {
        let unusable = || format!("the data folder {} cannot be used", path.display());
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        folder.recursive(true).create(path).with_context(unusable)?;
        let lock = File::create(path.join("lock")).with_context(unusable)?;
        match lock.try_lock() {
            Err(TryLockError::WouldBlock) => bail!(
                "the data folder {} is in use by another moratus: stop it, or pass --server or another --data",
                path.display()
            ),
            locked => locked.with_context(unusable)?,
        }
        Ok(DataDir {
            path: path.to_owned(),
            lock,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The key of this machine's user, made on first use.
    pub fn own_key(&self) -> Result<String> {
        self.secret("key")
    }

    /// What connected apps' tokens are encrypted with, made on first use.
    pub fn vault_key(&self) -> Result<String> {
        self.secret("vault-key")
    }

    /// What links to files are signed with, made on first use.
    pub fn link_key(&self) -> Result<String> {
        self.secret("link-key")
    }

    fn secret(&self, name: &str) -> Result<String> {
        let file = self.path.join(name);
        if !file.exists() {
            // Renamed into place, so that a crash never leaves an empty key.
            let new = file.with_extension("new");
            fs::write(&new, "")?;
            #[cfg(unix)]
            fs::set_permissions(&new, std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
            fs::write(&new, random::secret())?;
            fs::rename(new, &file)?;
        }
        Ok(fs::read_to_string(file)?.trim().to_owned())
    }
}
