// What the user is in the middle of, which new data must not cut short.

const REST_MS = 1000;

export class Hands {
  private isPressing = false;
  private usedAt = -Infinity;
  private pointer: PointerEvent | null = null;

  constructor() {
    const notePointer = (event: PointerEvent): void => {
      this.isPressing = event.buttons !== 0;
      this.pointer = event;
    };
    for (const type of ["pointerdown", "pointermove", "pointerup", "pointercancel"] as const) {
      addEventListener(type, notePointer, true);
    }
    document.documentElement.addEventListener("pointerleave", () => (this.pointer = null));
    for (const type of ["keydown", "wheel"]) {
      addEventListener(type, () => (this.usedAt = performance.now()), true);
    }
  }

  get areBusy(): boolean {
    // In :is, a browser passes over what it does not know.
    const hasMenu = document.querySelector("select:is(:open)") !== null;
    return this.isPressing || hasMenu || performance.now() - this.usedAt < REST_MS;
  }

  get haveSelectedText(): boolean {
    return getSelection()?.isCollapsed === false;
  }

  /** Brings back the tooltip of whatever is under the pointer now. */
  pointAgain(): void {
    if (this.pointer === null) return;
    const { clientX, clientY } = this.pointer;
    const event = new PointerEvent("pointermove", { clientX, clientY });
    document.elementFromPoint(clientX, clientY)?.dispatchEvent(event);
  }
}
