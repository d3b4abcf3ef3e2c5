//! Downloads, from local files only.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use tempfile::TempDir;
use xtask::data::{Cache, Dataset};

const SHA256_OF_ABC: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

/// A published file, and a cache that expects it to hold `abc`.
struct Site {
    published: PathBuf,
    cache: Cache,
    _folder: TempDir,
}

impl Site {
    fn publishing(contents: &str) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let published = folder.path().join("published.txt");
        fs::write(&published, contents).unwrap();
        let cache = Cache { folder: folder.path().join("cache") };
        Self { published, cache, _folder: folder }
    }

    fn fetch(&self) -> Result<PathBuf> {
        self.cache.fetch(&Dataset {
            file: "letters.txt",
            address: &format!("file://{}", self.published.display()),
            sha256: SHA256_OF_ABC,
            credit: "",
        })
    }

    fn cached_files(&self) -> usize {
        fs::read_dir(&self.cache.folder).unwrap().count()
    }
}

#[test]
fn a_file_is_downloaded_once() {
    let site = Site::publishing("abc");
    site.fetch().unwrap();
    fs::remove_file(&site.published).unwrap();
    assert_eq!(fs::read_to_string(site.fetch().unwrap()).unwrap(), "abc");
    assert_eq!(site.cached_files(), 1);
}

#[test]
fn a_wrong_or_failed_download_leaves_nothing() {
    let site = Site::publishing("abd");
    assert!(format!("{:#}", site.fetch().unwrap_err()).contains(SHA256_OF_ABC));
    fs::remove_file(&site.published).unwrap();
    assert!(site.fetch().unwrap_err().to_string().contains("LATENTIA_DATA"));
    assert_eq!(site.cached_files(), 0);
}

#[test]
fn an_altered_copy_is_refused_but_kept() {
    let site = Site::publishing("abc");
    let path = site.fetch().unwrap();
    fs::write(&path, "edited").unwrap();
    assert!(site.fetch().unwrap_err().to_string().contains("delete it"));
    assert_eq!(fs::read_to_string(path).unwrap(), "edited");
}
