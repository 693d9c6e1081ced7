import * as vscode from "vscode";
import type { Row } from "./describe";
import { plain, visible } from "./text";

const COLORS = { good: "testing.iconPassed", bad: "testing.iconFailed", warning: "list.warningForeground" };
const MAX_TOOLTIP = 2000;

export class Sidebar implements vscode.TreeDataProvider<Row> {
  private rows: Row[] = [];
  private readonly changes = new vscode.EventEmitter<void>();
  readonly onDidChangeTreeData = this.changes.event;

  show(rows: Row[]): void {
    if (JSON.stringify(rows) === JSON.stringify(this.rows)) return;
    this.rows = rows;
    this.changes.fire();
  }

  getChildren(parent?: Row): Row[] {
    return parent ? (parent.children ?? []).map((row) => ({ ...row, key: `${parent.key}/${row.key}` })) : this.rows;
  }

  getTreeItem(row: Row): vscode.TreeItem {
    const { Expanded, None } = vscode.TreeItemCollapsibleState;
    const folds = Boolean(row.children?.length);
    return {
      // A row that gains children gets a new id, and so shows them.
      id: `${row.key} ${folds}`,
      label: plain(row.label),
      description: row.detail && plain(row.detail),
      // A string, unlike a MarkdownString, is shown as it is.
      tooltip: visible((row.tooltip || [row.label, row.detail].filter(Boolean).join(": ")).slice(0, MAX_TOOLTIP)),
      iconPath: new vscode.ThemeIcon(row.icon, row.tone && new vscode.ThemeColor(COLORS[row.tone])),
      collapsibleState: folds ? Expanded : None,
      command: row.click && { title: "", command: `autocursor.${row.click[0]}`, arguments: row.click.slice(1) },
    };
  }
}
