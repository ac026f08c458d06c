// Shared by the workers that run Python.

/** Writes the files of a pack (see tools/pack_inside.py). @param {any} FS @param {ArrayBuffer} pack */
export function unpack(FS, pack) {
  const bytes = new Uint8Array(pack);
  let start = bytes.indexOf(10) + 1;
  const lengths = JSON.parse(new TextDecoder().decode(bytes.subarray(0, start)));
  for (const [path, length] of Object.entries(lengths)) {
    FS.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    FS.writeFile(path, bytes.subarray(start, (start += length)), { canOwn: true });
  }
}
