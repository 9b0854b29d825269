//! Writing a hill's site, whole or not at all.

use std::path::{Path, PathBuf};
use std::{fs, io};

use ferromars_asm::text;

use super::submission::strategy;
use super::{Folder, Hill, Member};
use crate::file::resolved;
use crate::html::site::{self, Profile, Site};
use crate::html::without_addresses;
use crate::report::RoundRobin;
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

    /// Makes `out` the site of the hill, whose `standings` these are. It has no secret, and no
    /// source unless it is to show `sources`.
    /// It fails if `out` holds anything but an earlier site, and that is then as it was.
    pub(super) fn publish(
        &self,
        hill: &Hill,
        standings: &RoundRobin,
        title: &str,
        sources: &Sources,
        out: &Path,
    ) -> Result<()> {
        let out = file::link_chain(out).last().unwrap_or(out.into());
        self.check_site_folder(&out)?;
        sources.check()?;
        let mut profiles = Vec::new();
        for standing in &standings.standings {
            let member = &hill.members[standing.entrant];
            let source = self.source_of(member);
            profiles.push(Profile {
                number: member.number(),
                strategy: strategy(&source, member.entrant.warrior.language()),
                source: (*sources != Sources::Hidden).then(|| hill.code_to_show(member, &source)),
                match_ups: standings.results_of(standing.entrant),
            });
        }
        let site = Site {
            title,
            standings,
            profiles: &profiles,
            history: &hill.history,
            contest: hill.contest(),
            page: match sources {
                Sources::Playable(page) => Some(page),
                _ => None,
            },
        };
        let pages = site.pages();

        // A draft inside the hill is never on the web, and whoever next opens the hill clears it away.
        let inside = self.path.join(format!("{}site", file::DRAFT_PREFIX));
        if self.lock.is_some() && replace_folder(&out, &inside, &pages).is_ok() {
            return Ok(());
        }
        let name = out.file_name().unwrap_or_default().display();
        let beside = file::folder_of(&out).join(format!("{}{name}", file::DRAFT_PREFIX));
        replace_folder(&out, &beside, &pages).map_err(Error::io("write", &out))
    }

    /// What a member was submitted as, or if that was an image or is gone, its disassembly.
    fn source_of(&self, member: &Member) -> Vec<u8> {
        let Member { entrant, .. } = member;
        let source = text::read(&self.path.join(&entrant.path)).ok();
        let source = source.filter(|source| !text::normalize(source).contains(&0));
        source.unwrap_or_else(|| entrant.warrior.to_source())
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
        if out.exists()
            && let Some(stranger) = find_stranger(out).map_err(Error::io("read", out))?
        {
            return refuse(format!(
                "a site replaces the whole folder, and {} is no part of one",
                file::name(&stranger)
            ));
        }
        Ok(())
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

/// The first file in or below a folder that is not a page of ours.
fn find_stranger(folder: &Path) -> io::Result<Option<PathBuf>> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        let stranger = if entry.file_type()?.is_dir() {
            find_stranger(&entry.path())?
        } else {
            let is_ours = entry.file_type()?.is_file() && site::is_a_page(&entry.path());
            (!is_ours).then(|| entry.path())
        };
        if stranger.is_some() {
            return Ok(stranger);
        }
    }
    Ok(None)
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
