// What the routes under /api/cloud give.

/**
 * @typedef {{agentId: string, launchedAt: string, repository: string, status: string, active: boolean} & Partial<{
 *   task: string, run: string, startingBranch: string, branch: string, model: string, url: string, held: boolean, stale: string,
 *   wantsPullRequest: boolean, pullRequest: string, retryOf: string, retriedBy: string[], foreign: boolean, outcome: string,
 *   step: string, cancelling: boolean,
 * }>} Agent
 */
/** @typedef {Agent & Partial<{reason: string, reply: string, failure: string, pull: Pull, warnings: string[], cleanups: Cleanup[]} & Formatted>} Detail */
/** @typedef {{replyHtml: string, reviewsHtml: Record<number, string>, commentsHtml: Record<number, string>}} Formatted */

/** @typedef {{branch: string, commit?: string, close?: number} & Partial<{event: string, at: string, closed: boolean, deleted: boolean}>} Cleanup */

/** @typedef {{used: number, cap: number, freeAt?: string}} Allowance */
/** @typedef {{active: Allowance, day: Allowance, minute: Allowance}} Capacity */
/** @typedef {{agents: Agent[], capacity: Capacity, more?: number, warning?: string}} Overview */
/** @typedef {{ok: boolean, text: string}} Health */
/** @typedef {{cursor: Health, github: Health, capacity: Capacity, stale: Agent[] | null}} Status */

/** @typedef {{name: string, result: string, raw: string, url?: string, title?: string, summary?: string}} PullCheck */
/** @typedef {{id: number, author: string, body: string, at?: string}} Remark */
/** @typedef {Remark & {path: string, line?: number, outdated?: boolean, diffHunk?: string, inReplyTo?: number}} Comment */
/**
 * @typedef {{url: string, number: number, title: string, state: string, draft?: boolean, mergeable: boolean | null, base: string, branch: string,
 *   result: string, checks: PullCheck[], statuses: PullCheck[], reviews: (Remark & {state: string})[], comments: Comment[]}} Pull
 */

export {};
