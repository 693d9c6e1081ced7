// Follows whichever server there is, and keeps what this window knows of it.

import { setTimeout as sleep } from "node:timers/promises";
import { type Client, Refusal } from "./client";
import type { Keeper, Standing } from "./keeper";
import type { State } from "./state";
import { messageOf } from "./text";

export interface Sight {
  standing: Standing;
  state?: State;
}

const STARTING_MS = 400;
const WAITING_MS = 2000;
// The server shuts out an address after 10 wrong tokens in a minute.
const REFUSED_MS = 30_000;

export class Watch {
  sight: Sight = { standing: { role: "starting" } };
  private attentive = false;
  private closed = false;
  private turn = new AbortController();

  constructor(
    private readonly keeper: Keeper,
    private readonly client: Pick<Client, "follow">,
    private readonly changed: (now: Sight, before: Sight) => void,
    private readonly log: (line: string) => void,
  ) {}

  async run(): Promise<void> {
    while (!this.closed) {
      const { signal } = (this.turn = new AbortController());
      const standing = await this.keeper.step();
      if (this.closed) return;
      const same = JSON.stringify(standing) === JSON.stringify(this.sight.standing);
      this.see({ standing, state: same ? this.sight.state : undefined });
      const idle = standing.role === "starting" ? STARTING_MS : WAITING_MS;
      const pause = "server" in standing ? await this.follow(standing, signal) : idle;
      await sleep(pause, undefined, { signal }).catch(() => undefined);
    }
  }

  /** Only while the user looks does this window have Cursor read, which by screen may cost money. */
  attend(attentive: boolean): void {
    if (attentive !== this.attentive) this.turn.abort();
    this.attentive = attentive;
  }

  restart(): void {
    this.keeper.restart();
    this.turn.abort();
  }

  close(): void {
    this.closed = true;
    this.keeper.close();
    this.turn.abort();
  }

  /** Returns how long to wait before the next try. */
  private async follow(standing: Standing, signal: AbortSignal): Promise<number> {
    try {
      await this.client.follow(!this.attentive, signal, (state) => this.see({ standing, state }));
    } catch (error) {
      if (signal.aborted) return 0;
      this.log(`Lost the server: ${messageOf(error)}`);
      if (error instanceof Refusal) {
        this.see({ standing: { role: "failed", reason: error.message } });
        return REFUSED_MS;
      }
    }
    if (!signal.aborted) this.see({ standing });
    return STARTING_MS;
  }

  private see(now: Sight): void {
    const before = this.sight;
    this.sight = now;
    if (!this.closed && (now.state !== before.state || JSON.stringify(now.standing) !== JSON.stringify(before.standing))) this.changed(now, before);
  }
}
