// The files of a drop. Those from a folder carry it in their name, since cameras number their files alike.

const MAX_NAME_LENGTH = 255;

/** As { file, name }, in name order. */
export async function droppedFiles(transfer) {
  const items = [...transfer.items].filter(({ kind }) => kind === "file");
  const found = items.map((item) => {
    const entry = item.webkitGetAsEntry();
    return entry?.isDirectory ? filesUnder(entry) : named(item.getAsFile());
  });
  return (await Promise.all(found))
    .flat()
    .sort((a, b) => a.name.localeCompare(b.name, [], { numeric: true }));
}

export function named(file, path = file.name) {
  return { file, name: [...path].slice(-MAX_NAME_LENGTH).join("") };
}

async function filesUnder(entry) {
  if (entry.isFile) return named(await new Promise(entry.file.bind(entry)), entry.fullPath.slice(1));
  const reader = entry.createReader();
  const children = [];
  for (let batch; (batch = await new Promise(reader.readEntries.bind(reader))).length;)
    children.push(...batch);
  const visible = children.filter(({ name }) => !name.startsWith("."));
  return (await Promise.all(visible.map(filesUnder))).flat();
}
