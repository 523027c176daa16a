// Where the boxes of a flame graph go. Rows are laid out as they are needed, and a box under a pixel
// wide is left out with everything below it, so the work is bounded by the screen.
import type { Branch } from "../model/branch";

export interface Box {
  readonly branch: Branch;
  readonly x: number;
  readonly width: number;
}

export class Layout {
  readonly rows: Box[][] = [];
  private readonly pixelsPerUnit: number;
  private isComplete = false;

  constructor(
    readonly zoomed: Branch,
    readonly value: number,
    readonly width: number,
  ) {
    for (let at: Branch | null = zoomed; at !== null; at = at.parent) {
      this.rows.push([{ branch: at, x: 0, width }]);
    }
    this.rows.reverse();
    this.pixelsPerUnit = width / zoomed.total[value];
  }

  extendTo(rowCount: number): void {
    while (this.rows.length < rowCount && !this.isComplete) {
      const row: Box[] = [];
      for (const box of this.rows[this.rows.length - 1]) this.addChildren(box, row);
      if (row.length === 0) this.isComplete = true;
      else this.rows.push(row);
    }
  }

  boxAt(depth: number, x: number): Box | undefined {
    this.extendTo(depth + 1);
    return this.rows[depth]?.find((box) => x >= box.x && x < box.x + box.width);
  }

  boxOf(branch: Branch): Box | undefined {
    this.extendTo(branch.depth + 1);
    return this.rows[branch.depth]?.find((box) => box.branch === branch);
  }

  private addChildren(parent: Box, row: Box[]): void {
    let x = parent.x;
    for (const branch of parent.branch.largestFirst(this.value)) {
      const width = branch.total[this.value] * this.pixelsPerUnit;
      if (!(width >= 1)) break;
      row.push({ branch, x, width });
      x += width;
    }
  }
}
