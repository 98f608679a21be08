// One real MongoDB for the tests of a file, from the binary that $LODEMAP_TEST_MONGOD names.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";

const POLL_MS = 50;

/** @type {ReturnType<typeof start> | undefined} */
let started;
let databases = 0;

/** The URI of a database that no other test uses. */
export async function newDatabase() {
  started ??= start();
  return `mongodb://127.0.0.1:${(await started).port}/page${++databases}`;
}

export async function stopMongod() {
  const running = await started?.catch(() => undefined);
  if (!running) return;
  if (running.mongod.kill("SIGKILL")) await once(running.mongod, "exit");
  rmSync(running.data, { recursive: true, maxRetries: 3 });
}

async function start() {
  const binary = process.env.LODEMAP_TEST_MONGOD;
  if (!binary) {
    throw new Error("this test needs MongoDB: set LODEMAP_TEST_MONGOD to a mongod, or LODEMAP_TEST_WITHOUT_MONGODB=1");
  }
  const port = await freePort();
  const data = mkdtempSync(join(tmpdir(), "lodemap-mongod-"));
  const options = ["--bind_ip=127.0.0.1", "--nounixsocket", "--wiredTigerCacheSizeGB=0.25"];
  // A pipe would fill, and stop the server, while a test runs commands one after another.
  const log = join(data, "log");
  writeFileSync(log, "");
  const places = [`--port=${port}`, `--dbpath=${data}`, `--logpath=${log}`, "--logappend"];
  const mongod = spawn(binary, [...options, ...places], { stdio: "ignore" });
  await once(mongod, "spawn");
  while (!readFileSync(log, "utf8").includes("Waiting for connections")) {
    if (mongod.exitCode !== null || mongod.signalCode) throw new Error(`mongod did not start:\n${readFileSync(log)}`);
    await setTimeout(POLL_MS);
  }
  return { mongod, port, data };
}

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
  await once(server.close(), "close");
  return port;
}
