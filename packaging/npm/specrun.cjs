#!/usr/bin/env node
// Starts the program from this machine's package, and ends in the way that the program did.
"use strict";

const { spawn } = require("node:child_process");
const { signals } = require("node:os").constants;

/** @type {NodeJS.Signals[]} */
const PASSED_ON = ["SIGHUP", "SIGINT", "SIGQUIT", "SIGTERM"];

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`error: ${message}`);
  process.exit(4);
}

/** @returns {string} */
function findProgram() {
  const name = `specrun-${process.platform}-${process.arch}`;
  /** @type {{ name: string, optionalDependencies?: object }} Packaging adds the dependencies. */
  const { optionalDependencies = {} } = require("./package.json");
  if (!Object.hasOwn(optionalDependencies, name)) {
    fail(`this package of specrun has no program for ${process.platform} ${process.arch}; on Windows, use WSL`);
  }
  try {
    return require.resolve(`${name}/specrun`);
  } catch {
    fail(`the package ${name}, which holds the program, is not installed; install again with optional dependencies`);
  }
}

const program = findProgram();
// These come first, since a signal in between would end the launcher and leave the program running.
for (const signal of PASSED_ON) {
  process.on(signal, () => child.kill(signal));
}
const child = spawn(program, process.argv.slice(2), { stdio: "inherit" });
child.on("error", (cause) => fail(`cannot start ${program}: ${cause.message}`));
child.on("exit", (code, signal) => {
  // Node ignores some signals, such as SIGPIPE. The exit code then tells what happened.
  process.exitCode = signal ? 128 + signals[signal] : (code ?? 4);
  if (signal) {
    process.removeAllListeners(signal);
    process.kill(process.pid, signal);
  }
});
