//! Making a hill's site, and writing it to a folder.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use ferromars_asm::text;

use super::submission::strategy;
use super::{Folder, Hill, Member};
use crate::file::resolved;
use crate::html::{Profile, Site, is_a_page, without_addresses};
use crate::report::{RoundRobin, Standing};
use crate::{Error, Result, file};

/// What a site shows of its members' sources.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Sources {
    /// Nothing.
    Hidden,
    /// Each is on its member's page.
    Shown,
    /// The same, and match-ups link to the browser page at this address, which plays them. It is
    /// `http://` or `https://` and more, or a path from the site's top.
    Playable(String),
}

impl Sources {
    /// A link must not be able to run a script, and needs its fragment for the battle.
    fn check(&self) -> Result<()> {
        let Self::Playable(page) = self else {
            return Ok(());
        };
        let is_on_the_web = page.starts_with("http://") || page.starts_with("https://");
        if page.contains('#') || page.contains(':') && !is_on_the_web {
            let page = text::printable(page.as_bytes());
            return Err(Error::Input(format!(
                "cannot link to {page}: give a path, or an address that starts with https://, with no #"
            )));
        }
        Ok(())
    }
}

impl Folder {
    /// Reads a hill to publish it. It is locked if it can be, so that two sites are not written at
    /// once. `on_wait` is called if another process holds the lock.
    pub(super) fn open_to_publish(path: &Path, on_wait: impl FnOnce()) -> Result<(Self, Hill)> {
        let (mut folder, mut hill) = Self::open(path)?;
        if folder.take_lock(on_wait).is_ok() {
            (hill, _) = folder.read()?;
        }
        Ok((folder, hill))
    }

    /// The site of the hill, whose `standings` these are. It has no secret, and no source unless it is
    /// to show `sources`.
    pub(super) fn site(
        &self,
        hill: Hill,
        standings: RoundRobin,
        sources: &Sources,
        earlier: Option<&Site>,
    ) -> Result<Site> {
        sources.check()?;
        let profile = |standing: &Standing| {
            let member = &hill.members[standing.entrant];
            let digest = member.entrant.warrior.digest();
            let mut known = earlier.iter().flat_map(|site| &site.profiles);
            if let Some(known) =
                known.find(|it| (it.number, it.digest) == (member.number(), digest))
            {
                return known.clone();
            }
            let source = member.source_in(&self.path);
            Profile {
                number: member.number(),
                digest,
                strategy: strategy(&source, member.entrant.warrior.language()),
                source: (*sources != Sources::Hidden).then(|| hill.code_to_show(member, &source)),
            }
        };
        Ok(Site {
            title: hill.policy.title.as_deref().unwrap_or("Hill").into(),
            profiles: standings.standings.iter().map(profile).collect(),
            page: match sources {
                Sources::Playable(page) => Some(page.clone()),
                _ => None,
            },
            server: None,
            standings,
            hill,
        })
    }

    /// Writes a site to `out`. It fails if that holds anything but an earlier site and what a host
    /// needs, and it is then as it was.
    pub(super) fn publish(&self, site: &Site, out: &Path) -> Result<()> {
        let out = file::link_chain(out).last().unwrap_or(out.into());
        self.check_site_folder(&out)?;
        let pages = site.pages();
        // Windows cannot move a folder that a web server has open, and one that came from inside the
        // hill would stay as private as that is.
        if cfg!(windows) || has_the_host_s_files(&out) {
            return update_folder(&out, &pages);
        }

        // A draft inside the hill is never on the web, and whoever next opens the hill clears it away.
        let inside = self.path.join(format!("{}site", file::DRAFT_PREFIX));
        if self.lock.is_some() && replace_folder(&out, &inside, &pages).is_ok() {
            return Ok(());
        }
        let name = out.file_name().unwrap_or_default().display();
        let beside = file::folder_of(&out).join(format!("{}{name}", file::DRAFT_PREFIX));
        replace_folder(&out, &beside, &pages).map_err(Error::io("write", &out))
    }

    fn check_site_folder(&self, out: &Path) -> Result<()> {
        let refuse = |why: String| {
            Err(Error::Input(format!(
                "cannot publish to {}: {why}",
                file::name(out)
            )))
        };
        file::folder_of(out)
            .metadata()
            .map_err(Error::io("write", out))?;
        let real = resolved(file::folder_of(out)).join(out.file_name().unwrap_or_default());
        if out.file_name().is_none() || real.starts_with(resolved(&self.path)) {
            return refuse("name a folder outside the hill, which the site will replace".into());
        }
        let mut present = match out.exists() {
            true => files_of_site(out).map_err(Error::io("read", out))?,
            false => Vec::new(),
        };
        present.retain(|path| !is_a_draft(path.file_name().unwrap_or_default()));
        let is_ours = |path: &Path| !path.is_symlink() && path.is_file() && is_a_page(path);
        if let Some(stranger) = present.iter().find(|path| !is_ours(path)) {
            return refuse(format!(
                "a site replaces the whole folder, and {} is no part of one",
                file::name(stranger)
            ));
        }
        Ok(())
    }
}

impl Member {
    /// What it was submitted as to the hill in this `folder`, or if that was an image or is gone, its
    /// disassembly.
    pub(crate) fn source_in(&self, folder: &Path) -> Vec<u8> {
        let source = text::read(&folder.join(&self.entrant.path)).ok();
        let source = source.filter(|source| !text::normalize(source).contains(&0));
        source.unwrap_or_else(|| self.entrant.warrior.to_source())
    }
}

impl Hill {
    /// A member's `source` without the mail that it may have come in, and without addresses.
    fn code_to_show(&self, member: &Member, source: &[u8]) -> String {
        let warrior = &member.entrant.warrior;
        let text = text::normalize(source);
        let assembly = self.setup.loader().assemble(source).ok();
        let own = assembly.filter(|assembly| assembly.warrior.digest() == warrior.digest());
        let code = own.map_or_else(|| warrior.to_source(), |own| text[own.map.extent].into());
        without_addresses(&text::decode(&code))
    }
}

/// Whether a name is one that a site's host needs, such as `.git`, `.nojekyll` or `CNAME`.
fn is_the_host_s(name: &OsStr) -> bool {
    let is_hidden = name.as_encoded_bytes().starts_with(b".") && !is_a_draft(name);
    is_hidden
        || ["CNAME", "web.config", "desktop.ini"]
            .map(OsStr::new)
            .contains(&name)
}

fn has_the_host_s_files(folder: &Path) -> bool {
    let mut entries = folder.read_dir().into_iter().flatten().flatten();
    entries.any(|entry| is_the_host_s(&entry.file_name()) || has_the_host_s_files(&entry.path()))
}

fn is_a_draft(name: &OsStr) -> bool {
    name.to_string_lossy().starts_with(file::DRAFT_PREFIX)
}

/// The files in or below a folder, but not the host's.
fn files_of_site(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in folder.read_dir()? {
        let entry = entry?;
        if entry.file_type()?.is_dir() && !is_the_host_s(&entry.file_name()) {
            files.extend(files_of_site(&entry.path())?);
        } else if !is_the_host_s(&entry.file_name()) {
            files.push(entry.path());
        }
    }
    Ok(files)
}

/// Replaces the pages one by one. To replace the folder, the host's files would have to be moved, and
/// a crash could then lose them.
fn update_folder(out: &Path, pages: &[(String, String)]) -> Result<()> {
    fs::create_dir_all(out).map_err(Error::io("write", out))?;
    let mut stale = files_of_site(out).map_err(Error::io("read", out))?;
    // The index is last, so that it never links to what is not yet there.
    for (name, page) in pages.iter().rev() {
        let path = out.join(name);
        fs::create_dir_all(file::folder_of(&path)).map_err(Error::io("write", &path))?;
        file::write(&path, page.as_bytes())?;
        stale.retain(|old| *old != path);
    }
    let remove = |path: &PathBuf| {
        file::patiently(|| fs::remove_file(path)).map_err(Error::io("remove", path))
    };
    stale.iter().try_for_each(remove)
}

fn replace_folder(out: &Path, draft: &Path, pages: &[(String, String)]) -> io::Result<()> {
    _ = fs::remove_dir_all(draft);
    let replaced = write_pages(draft, pages).and_then(|()| swap(draft, out));
    file::sync_folder(file::folder_of(out));
    _ = fs::remove_dir_all(draft);
    replaced
}

fn write_pages(draft: &Path, pages: &[(String, String)]) -> io::Result<()> {
    for (name, page) in pages {
        let path = draft.join(name);
        fs::create_dir_all(file::folder_of(&path))?;
        fs::write(&path, page)?;
        fs::File::options().write(true).open(&path)?.sync_all()?;
    }
    Ok(())
}

/// Puts `draft` in the place of `out`, and leaves nothing but the old site in its own.
fn swap(draft: &Path, out: &Path) -> io::Result<()> {
    let Ok(old) = out.metadata() else {
        return fs::rename(draft, out);
    };
    fs::set_permissions(draft, old.permissions())?;
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        match renameat_with(CWD, draft, CWD, out, RenameFlags::EXCHANGE) {
            Err(
                rustix::io::Errno::INVAL | rustix::io::Errno::NOSYS | rustix::io::Errno::NOTSUP,
            ) => {}
            outcome => return Ok(outcome?),
        }
    }
    // Where two folders cannot be exchanged, there is no site for a moment.
    let aside = draft.with_extension("old");
    _ = fs::remove_dir_all(&aside);
    fs::rename(out, &aside)?;
    fs::rename(draft, out).or_else(|error| fs::rename(&aside, out).and(Err(error)))?;
    fs::rename(aside, draft)
}
