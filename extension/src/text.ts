// Tasks, titles and the agent's words are shown, never obeyed.

/** Marks the characters that could hide or reorder a part of the text. Lines and tabs stay. */
export function visible(text: string): string {
  return text.replace(/\r\n/g, "\n").replace(/(?![\n\t])[\p{Cc}\p{Bidi_Control}]/gu, "\ufffd");
}

/** One line, in which the editor finds no [link](command:...) and no $(icon). */
export function plain(text: string, limit = 300): string {
  const letters = [...visible(text).replace(/\s+/g, " ").trim()];
  const line = letters.length > limit ? letters.slice(0, limit - 1).join("") + "…" : letters.join("");
  return line.replace(/([\]$])\(/g, "$1\u200b(");
}

/** Turns a name such as max_rounds into words. */
export function words(name: string): string {
  return name.replaceAll("_", " ");
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
