/** A first lesson for each machine. */

import { builtIn, type Machine, newScene, type Scene } from "../scene";

export interface Step {
  title: string;
  text: string;
  /** The ID of what it is about. */
  target: string;
  /** The IDs of the buttons that "Show me" presses. */
  presses?: string[];
  /** The battle that it needs, if that is not the step before's. */
  scene?: () => Scene;
}

const PEBBLE = `;redcode
;name Pebble
;assert 1

step    equ     4

loop    add     #step, bomb   ; aim further
        mov     bomb, @bomb   ; throw
        jmp     loop
bomb    dat     0, 0
`;

const DUCK = `;redcode
;name Duck
;assert 1

sit     nop     0
        nop     0
        nop     0
        jmp     sit
`;

const SITTER = `# name Sitter

sit:    addi    $t0, $t0, 1
        nop
        nop
        j       sit
`;

const THROWER = `# name Thrower

        mfpc    $t0
        addi    $t0, $t0, 8
throw:  sw      $0, 0($t0)
        addi    $t0, $t0, 4
        # andi  $t0, $t0, 1023
        j       throw
`;

const scoring: Step = {
  title: "Score it",
  text: "One round is mostly luck. Score plays hundreds against each built-in warrior, and “Why does it lose?” finds the causes. Whatever you edit is kept in this browser.",
  target: "tab-score",
  presses: ["tab-score", "start-score"],
};

export const LESSONS: Record<Machine, Step[]> = {
  mars: [
    {
      title: "Two programs, one memory",
      text: "The grid is the core: a ring of 800 cells, each with one instruction. Pebble (A) and Duck (B) are loaded at random places, and take turns. The last one running wins. Point at a cell to read it.",
      target: "maps",
      scene: () =>
        newScene("mars", {
          preset: "tiny",
          warriors: [
            { file: "pebble.red", source: PEBBLE },
            { file: "duck.red", source: DUCK },
          ],
        }),
    },
    {
      title: "One instruction at a time",
      text: "Press Step a few times. The line above the core says what comes next, and the editor marks Pebble's place. Every address is relative: 3 means three cells ahead of the instruction that says it.",
      target: "step",
      presses: ["step"],
    },
    {
      title: "Let it run",
      text: "Pebble drops a DAT on every fourth cell, and a process that runs a DAT dies. Duck goes round four cells, so it cannot be missed. Run the round, or drag the timeline either way.",
      target: "run",
      presses: ["run"],
    },
    {
      title: "Why did it lose?",
      text: "This button goes to the instruction that killed Duck.",
      target: "why-lost",
      presses: ["why-lost"],
    },
    {
      title: "Who did it?",
      text: "Duck had no DAT of its own. This button goes back further, to the moment when that cell was written, and shows Pebble about to throw.",
      target: "who-wrote",
      presses: ["why-lost", "who-wrote"],
    },
    {
      title: "Make it better",
      text: "In pebble.red, change the step from 4 to 76, and run it again. The bombs still fall on every fourth cell, but they spread over the whole core at once. Point at any word for its meaning.",
      target: "editor",
    },
    scoring,
  ],
  rvm: [
    {
      title: "Memory that is owned",
      text: "DCoreWars is played on a small MIPS-like computer. Whoever writes a cell owns it, and a process halts if it runs a cell that is not its player's. Here Mortar (A) meets Sitter (B), in 1,000 words.",
      target: "maps",
      scene: () =>
        newScene("rvm", {
          settings: { core_size: 1000 },
          warriors: [builtIn("rvm/mortar.war"), { file: "sitter.war", source: SITTER }],
        }),
    },
    {
      title: "Registers",
      text: "Each process has 32 registers, and Inspect marks the one that it has just set. Step Mortar's process: it finds its own address, and then asks for the size of memory with a system call.",
      target: "step-process",
      presses: ["tab-inspect", "step-process"],
    },
    {
      title: "Take a cell",
      text: "With sw, Mortar takes every fourth cell, first above itself and then below. Run the round. To stop at each write, click beside an sw in the editor first.",
      target: "run",
      presses: ["run"],
    },
    {
      title: "Why did it lose?",
      text: "This button goes to the cell where Sitter halted. From there, “Who wrote this cell?” goes to the sw that took it.",
      target: "why-lost",
      presses: ["why-lost"],
    },
    {
      title: "A network",
      text: "Now there are three machines. Worm opens a socket, sends itself word by word through the other machine's buffer, and starts a process there. If both live to the end, the most cells win.",
      target: "network",
      presses: ["tab-inspect", "run"],
      scene: () => newScene("rvm", { settings: { rvms: 3, core_size: 2000 } }),
    },
    {
      title: "Make it better",
      text: "Thrower throws upwards until its address leaves memory, and that halts it. In thrower.war, take away the # before andi, so that the address wraps round the 1,024 words. Then run it again.",
      target: "editor",
      scene: () =>
        newScene("rvm", {
          settings: { core_size: 1024 },
          round: 2,
          warriors: [
            { file: "thrower.war", source: THROWER },
            { file: "sitter.war", source: SITTER },
          ],
        }),
    },
    scoring,
  ],
};
