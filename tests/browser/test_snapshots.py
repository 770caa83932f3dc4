"""Return visits. Python salts its hashes as it starts, so they repeat only in resumed memory."""

import json

import lab

STORED = "caches.match('lab-files/snapshot').then(Boolean)"
SPOIL = """async how => {
    const shelf = await caches.open("swarm-lab-snapshots");
    const stored = await shelf.match("lab-files/snapshot");
    const [bytes, headers] = [new Uint8Array(await stored.arrayBuffer()), new Headers(stored.headers)];
    if (how === "another build's") headers.set("Owner", "another");
    else bytes[how === "damaged" ? bytes.length >> 1 : 0] ^= 1;
    if (how === "refused by Pyodide") {
        headers.set("Checksum", new Uint32Array(await crypto.subtle.digest("SHA-256", bytes)).join(" "));
    }
    await shelf.put("lab-files/snapshot", new Response(bytes, { headers: [...headers, ["Spoilt", "yes"]] }));
}"""
MENDED = "caches.match('lab-files/snapshot').then(stored => !stored.headers.has('Spoilt'))"
HOLDS = """async words => {
    const bytes = await (await caches.match("lab-files/snapshot")).arrayBuffer();
    const text = new TextDecoder("latin1").decode(bytes);
    return words.map(word => text.includes(word));
}"""
DRAWS = "hash('salt'), random.random(), secrets.token_hex(), uuid.uuid4().hex"


def wait_until(reader, promise):
    """`wait_for_function` would take any promise for a yes."""
    reader.page.evaluate(
        f"async () => {{ while (!(await {promise})) await new Promise(requestAnimationFrame); }}"
    )


def draws(reader):
    code = f"import json, random, secrets, uuid; json.dumps([{DRAWS}])"
    return json.loads(reader.page.workers[-1].evaluate("code => pyodide.runPython(code)", code))


def come_back(reader, link):
    reader.page.goto("about:blank")
    reader.load(link)
    return draws(reader)


def test_a_return_visit_resumes_with_new_luck_and_nothing_of_the_last_reader(visit, site):
    reader = visit("#v=2&tools=zebra-crossing", address=site)
    assert "zebra-crossing" in reader.text("#notice")
    salt, *luck = draws(reader)
    wait_until(reader, STORED)
    assert reader.page.evaluate(HOLDS, ["zebra-crossing", "lab.ui.bridge"]) == [False, True]
    resumed_salt, *resumed_luck = come_back(reader, "#v=2&bench=control")
    assert resumed_salt == salt
    assert not set(luck) & set(resumed_luck)
    assert reader.digest == lab.run("control").digest


def test_a_snapshot_that_does_not_fit_leads_to_an_ordinary_start_and_is_replaced(visit, site):
    reader = visit(address=site)
    salts = [draws(reader)[0]]
    wait_until(reader, STORED)
    for how in "damaged", "another build's", "refused by Pyodide":
        reader.page.evaluate(SPOIL, how)
        salts.append(come_back(reader, "#v=2&tools=256")[0])
        assert reader.digest == lab.run(tools=256).digest
        wait_until(reader, MENDED)
    assert len(set(salts)) == 4
