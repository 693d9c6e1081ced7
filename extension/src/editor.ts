// What the extension needs to know of the editor: its settings, and where it runs.

import { homedir } from "node:os";
import * as vscode from "vscode";
import { type Program, findProgram } from "./program";

export function settings(): vscode.WorkspaceConfiguration {
  return vscode.workspace.getConfiguration("autocursor");
}

export function program(): Program {
  return findProgram(settings().get("program", "").trim(), settings().get("config", "").trim());
}

/** Whether this window's files and terminals are on another computer than the extension. */
function isRemote(): boolean {
  const self = vscode.extensions.getExtension("autocursor.autocursor");
  return vscode.env.remoteName !== undefined && self?.extensionKind === vscode.ExtensionKind.UI;
}

/** Runs the program in a terminal that stays open afterwards. No shell takes part. */
export async function inTerminal(command: string): Promise<void> {
  if (isRemote()) throw new Error(`This window's terminals are on another computer. Use a local window, or run "autocursor ${command}" in a local terminal.`);
  if (!vscode.workspace.isTrusted) throw new Error(`Terminals are off in a folder that is not trusted. Trust it, or run "autocursor ${command}" yourself.`);
  const { path, flags } = program();
  const execution = new vscode.ProcessExecution(path, [command, ...flags], { cwd: homedir() });
  const task = new vscode.Task({ type: "autocursor", command }, vscode.TaskScope.Workspace, command, "autocursor", execution, []);
  task.presentationOptions = { focus: true, clear: true, echo: false, showReuseMessage: false };
  await vscode.tasks.executeTask(task);
}

/** Black and white in any theme. A cell's lower half is its background, since a font's blocks leave gaps between lines. */
function paintBlocks(line: string): string {
  const shade = (light: boolean) => (light ? 231 : 16);
  const paint = (block: string) => `\x1b[48;5;${shade("█▄".includes(block))};38;5;${shade("█▀".includes(block))}m${"▀▄".includes(block) ? "▀" : " "}`;
  return [...line].map(paint).join("") + "\x1b[0m";
}

/** Shows what `autocursor pair` has printed. It gets a tab, since the panel is too low for a QR code. */
export function showPairing(printed: string): void {
  const output = new vscode.EventEmitter<string>();
  const text = printed.replace(/^[█▀▄][█▀▄ ]+$/gm, paintBlocks).replaceAll("\n", "\r\n");
  const pty = { onDidWrite: output.event, open: () => output.fire(text), close: () => output.dispose() };
  vscode.window.createTerminal({ name: "Pair a phone", pty, location: vscode.TerminalLocation.Editor, isTransient: true }).show();
}

/** Returns the folder that a run may work in, or nothing if the user backs out. */
export async function chooseFolder(): Promise<string | undefined> {
  if (!vscode.workspace.isTrusted) throw new Error("A run executes this project's tests, so trust the folder first.");
  const folders = vscode.workspace.workspaceFolders ?? [];
  if (folders.length === 0) throw new Error("Open the project's folder first.");
  const folder = folders.length === 1 ? folders[0] : await vscode.window.showWorkspaceFolderPick();
  if (folder && folder.uri.scheme !== "file") throw new Error("A run checks files on this computer, and this folder is elsewhere. Open a local one.");
  return folder?.uri.fsPath;
}
