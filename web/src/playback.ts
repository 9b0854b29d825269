/** The round that is on show, and its passage through time. */

import { type Command, type Course, Session, type View } from "../generated/ferromars_web";
import { Signal } from "./signal";
import { messageOf } from "./words";
import type { Change, Workbench } from "./workbench";

/** In cycles a second. */
export const SPEEDS = [1, 3, 10, 30, 100, 300, 1000, 3000, 10_000, 30_000, 100_000, 1_000_000];
const LISTING_ROWS = 9;
const TYPING_PAUSE_MS = 300;

export type Direction = -1 | 0 | 1;

/** All that a panel needs to draw one frame. */
export interface Frame {
  session: Session;
  course: Course;
  view: View;
}

export class Playback {
  readonly loaded = new Signal<Course>();
  readonly drawn = new Signal<Frame | null>();
  /** A command or a breakpoint has moved the cursor. */
  readonly arrived = new Signal<Frame>();
  /** It did so to answer a question, and not by a step or by the passing of time. */
  readonly answered = new Signal<Frame>();
  direction: Direction = 0;
  /** An index into `SPEEDS`. */
  gear = 0;
  /** Why the workbench's battle cannot be played. Any round on show is then an earlier one. */
  problem: string | null = null;

  private round: { session: Session; course: Course } | null = null;
  private isFrameDue = false;
  private hasArrived = false;
  private hasAnswered = false;
  private lastFrameTime = 0;
  /** The part of a cycle that is owed. */
  private owed = 0;
  private reloadTimer?: number;

  constructor(private readonly workbench: Workbench) {
    workbench.changed.listen((change) => {
      clearTimeout(this.reloadTimer);
      this.reloadTimer = undefined;
      if (change !== "edit") this.load(change);
      else this.reloadTimer = setTimeout(() => this.load(change), TYPING_PAUSE_MS);
    });
  }

  get speed(): number {
    return SPEEDS[this.gear] ?? 1;
  }

  get frame(): Frame | null {
    return this.round && { ...this.round, view: this.round.session.view(LISTING_ROWS) };
  }

  /** Runs one way, from the other end if there is no further to go; or with 0 pauses. */
  run(direction: Direction): void {
    this.catchUp();
    const frame = this.frame;
    if (frame?.view.verdict && direction > 0) frame.session.obey({ seek: 0 });
    this.direction = frame ? direction : 0;
    this.lastFrameTime = performance.now();
    this.owed = 1;
    this.redraw();
  }

  shift(gear: number): void {
    this.gear = Math.max(0, Math.min(gear, SPEEDS.length - 1));
    this.redraw();
  }

  /** Pauses, carries out a command, and shows where it leads. */
  go(command: Command): void {
    this.direction = 0;
    this.look(command);
  }

  /** The same for a command whose answer is in words and in a source, which must come into view. */
  ask(command: Command): void {
    this.hasAnswered = true;
    this.go(command);
  }

  /** Carries out a command without pausing, and shows where it leads. */
  look(command: Command): void {
    this.catchUp();
    this.hasArrived = true;
    this.adjust(command);
  }

  /** Carries out a command that moves nothing into view. */
  adjust(command: Command): void {
    const round = this.round;
    round?.session.obey(command);
    if (round && command === "extraCycle") round.course = round.session.survey();
    this.redraw();
  }

  /** Sets or clears a breakpoint that is on no line. */
  changeStops(command: Command): void {
    this.adjust(command);
    if (this.round) this.workbench.note({ stops: this.round.session.stops });
  }

  redraw(): void {
    if (this.isFrameDue) return;
    this.isFrameDue = true;
    requestAnimationFrame(() => this.drawFrame());
  }

  /** Takes in an edit without waiting for the typing to pause. */
  private catchUp(): void {
    if (this.reloadTimer !== undefined) this.load("edit");
  }

  private load(change: Change): void {
    clearTimeout(this.reloadTimer);
    this.reloadTimer = undefined;
    const earlier = this.round;
    try {
      const session = new Session(this.workbench.json);
      session.stops = this.workbench.scene.stops ?? "";
      if (earlier && change !== "scene") session.inherit(earlier.session);
      this.round = { session, course: session.survey() };
      this.problem = null;
      if (change === "scene") this.gear = gearFor(this.round.course);
      this.loaded.emit(this.round.course);
    } catch (error) {
      this.problem = messageOf(error);
      if (change !== "edit") this.round = null;
    }
    if (earlier !== this.round) earlier?.session.free();
    if (this.problem !== null || change === "scene") this.direction = 0;
    this.redraw();
  }

  private drawFrame(): void {
    this.isFrameDue = false;
    if (this.direction !== 0) this.keepPace();
    const frame = this.frame;
    this.drawn.emit(frame);
    if (frame && this.hasArrived) this.arrived.emit(frame);
    if (frame && this.hasAnswered) this.answered.emit(frame);
    this.hasArrived = this.hasAnswered = false;
    if (this.direction !== 0) this.redraw();
  }

  private keepPace(): void {
    // A hidden tab gets no frames, and should not leap ahead when it is shown again.
    const LONGEST_FRAME_MS = 100;
    const now = performance.now();
    this.owed += (Math.min(now - this.lastFrameTime, LONGEST_FRAME_MS) / 1000) * this.speed;
    this.lastFrameTime = now;
    const cycles = Math.floor(this.owed);
    this.owed -= cycles;
    if (cycles > 0 && !this.round?.session.run(cycles * this.direction)) {
      this.direction = 0;
      this.hasArrived = true;
      // Only a breakpoint leaves a message.
      this.hasAnswered = Boolean(this.frame?.view.message);
    }
  }
}

/** The lowest speed at which a whole round takes under a minute. */
function gearFor(course: Course): number {
  const gear = SPEEDS.findIndex((speed) => course.cycles / speed < 60);
  return gear < 0 ? SPEEDS.length - 1 : gear;
}
