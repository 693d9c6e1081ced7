// Package cursor is the vocabulary that every way of reaching Cursor shares.
//
// A [Channel] yields a [State] and takes a [Command], whether pixels, the DOM
// or a protocol are behind it. A [Marker] names each prompt, so that a prompt
// sent on one channel can be found on another.
package cursor
