/** The files that have been dropped, with those in any folders. */

export interface Found {
  /** Its path within the folder that was dropped. */
  path: string;
  file: File;
}

/** What was dropped can be asked for only during the event, so this does that before it first waits. */
export async function filesIn(
  transfer: DataTransfer,
): Promise<{ found: Found[]; hasFolder: boolean }> {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const dropped = items.map((item) => ({ entry: item.webkitGetAsEntry(), file: item.getAsFile() }));
  const found: Found[] = [];
  for (const { entry, file } of dropped) {
    if (entry?.isDirectory) found.push(...(await walk(entry, "")));
    else if (file) found.push({ path: file.name, file });
  }
  return { found, hasFolder: dropped.some(({ entry }) => entry?.isDirectory) };
}

async function walk(folder: FileSystemEntry, prefix: string): Promise<Found[]> {
  const reader = (folder as FileSystemDirectoryEntry).createReader();
  const found: Found[] = [];
  // A reader gives only some entries at a time.
  for (;;) {
    const entries = await new Promise<FileSystemEntry[]>((done, failed) =>
      reader.readEntries(done, failed),
    );
    if (entries.length === 0) return found;
    for (const entry of entries.filter(({ name }) => !name.startsWith("."))) {
      const path = prefix + entry.name;
      if (entry.isDirectory) found.push(...(await walk(entry, `${path}/`)));
      else
        found.push({
          path,
          file: await new Promise((done, failed) =>
            (entry as FileSystemFileEntry).file(done, failed),
          ),
        });
    }
  }
}
