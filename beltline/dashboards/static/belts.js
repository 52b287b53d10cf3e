// Live pictures of the belts. New material enters on the right.

import { box, element } from "./elements.js";

const EVERY_MS = 500;
const PICTURE_COLUMNS = 200; // as in the result's schema

export class Belts {
  colours = {};
  #belts = new Map();
  #after = "";

  constructor(cameras, fetchJson) {
    this.cameras = new Map(Object.entries(cameras));
    this.fetchJson = fetchJson;
    this.#poll();
  }

  viewOf(line) {
    if (!this.cameras.has(line)) return null;
    if (!this.#belts.has(line)) {
      this.#belts.set(line, { view: box("belt", element("canvas")), strips: new Map() });
      this.#after = "";
    }
    return this.#belts.get(line).view;
  }

  materialsOn(line) {
    return new Set([...this.#belts.get(line).strips.values()].flatMap(strip => strip.materials));
  }

  clear() {
    this.#belts.clear();
  }

  async #poll() {
    const [lines, after] = [[...this.#belts.keys()], this.#after];
    if (lines.length && !document.hidden) {
      const asked = [["after", after], ...lines.map(line => ["line", line])];
      const strips = await this.fetchJson("api/pictures", asked).catch(() => []);
      const unchanged = String(lines) === String([...this.#belts.keys()]) && after === this.#after;
      for (const strip of unchanged ? strips : []) {
        const bytes = Uint8Array.from(atob(strip.picture), sign => sign.charCodeAt(0));
        const belt = this.#belts.get(strip.line);
        if (belt.run !== strip.run) belt.strips.clear();
        belt.strips.set(strip.slot, { ...strip, runs: new Int32Array(bytes.buffer) });
        belt.run = strip.run;
        this.#after = strip.stored_at;
      }
      for (const [line, belt] of this.#belts) this.#draw(belt, this.cameras.get(line));
    }
    setTimeout(() => this.#poll(), EVERY_MS);
  }

  #draw(belt, camera) {
    const { view, strips } = belt;
    if (!strips.size || !view.clientHeight) return;
    const newest = [...strips.values()].reduce((a, b) => (a.end_row > b.end_row ? a : b));
    const rowMm = (1000 * camera.belt_speed_m_s * newest.duration_s) / (newest.end_row - newest.first_row);
    const across = view.clientHeight / newest.columns;
    const along = (across * rowMm) / camera.pixel_width_mm;
    const step = Math.max(1, Math.floor(newest.columns / PICTURE_COLUMNS));
    const moved = Math.min(Math.max(newest.end_row - (belt.endRow ?? Infinity), 0) * along, view.clientWidth);
    belt.endRow = newest.end_row;

    // The canvas is wider by what the belt has moved, and slides that far.
    const canvas = view.firstChild;
    const width = view.clientWidth + moved;
    Object.assign(canvas, { width: width * devicePixelRatio, height: view.clientHeight * devicePixelRatio });
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    // Belt is drawn only where there is a picture of it, so that no data never looks like no load.
    const shown = [...strips.values()].filter(strip => (newest.end_row - strip.end_row) * along <= width);
    pen.fillStyle = getComputedStyle(view).getPropertyValue("--night");
    for (const { first_row, end_row } of shown) {
      pen.fillRect(width - (newest.end_row - first_row) * along, 0, (end_row - first_row) * along + 1, view.clientHeight);
    }
    for (const { runs, materials, first_row } of shown) {
      for (let n = 0; n < runs.length; n += 4) {
        const x = width - (newest.end_row - first_row - runs[n]) * along;
        pen.fillStyle = this.colours[materials[runs[n + 3]]] ?? this.colours.unknown;
        pen.fillRect(x, runs[n + 1] * across, step * along + 0.7, (runs[n + 2] - runs[n + 1]) * across);
      }
    }
    const duration = matchMedia("(prefers-reduced-motion)").matches ? 0 : EVERY_MS;
    canvas.animate({ translate: ["0", `${-moved}px`] }, { duration, fill: "forwards" });
  }
}
