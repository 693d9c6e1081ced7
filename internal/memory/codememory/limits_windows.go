package codememory

// maxPatchBytes fits into a command line of 32,767 characters, even if quoting doubles it and the prompt.
const maxPatchBytes = 10 << 10
