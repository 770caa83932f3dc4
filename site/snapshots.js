// Python's memory once everything is imported, kept on the device so that a return visit imports nothing.
// Storage may be missing, blocked or full, and a start must not care.
const SHELF = "swarm-lab-snapshots";
const ADDRESS = new URL("../snapshot", import.meta.url); // one for each site, so the next build's replaces it

async function checksum(bytes) {
  return new Uint32Array(await crypto.subtle.digest("SHA-256", bytes)).join(" ");
}

/** `owner` names all that the memory depends on. Gives nothing unless the snapshot is that owner's, and whole. */
export async function read(owner) {
  try {
    const response = await caches.match(ADDRESS, { cacheName: SHELF });
    if (response?.headers.get("Owner") !== owner) return null;
    const bytes = new Uint8Array(await response.arrayBuffer());
    return (await checksum(bytes)) === response.headers.get("Checksum") ? bytes : null;
  } catch {
    return null;
  }
}

export async function write(owner, bytes) {
  try {
    const shelf = await caches.open(SHELF);
    await shelf.put(ADDRESS, new Response(bytes, { headers: { Owner: owner, Checksum: await checksum(bytes) } }));
  } catch {
    // The next start is an ordinary one.
  }
}
