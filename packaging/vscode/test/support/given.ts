/** A path that the script `check` passes to the tests. */
export function given(name: "VSIX" | "SPECRUN" | "CHROMIUM" | "CODE_SERVER"): string {
  const value = process.env[name];
  if (value === undefined) {
    throw new Error(`${name} is not set; start the tests with packaging/vscode/check`);
  }
  return value;
}
